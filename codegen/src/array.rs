//! The values that go into native code and come out of it.

use purlin_interpreter::Datum;
use purlin_ir::number::{ApInt, Float, FloatFormat, Scalar};
use purlin_ir::{Context, Diagnostic, Result, Shape, Type, ensure};

/// A Rust number that native code shares its layout with. An `index` is an `i64`, and an `i1` is a `u8`.
pub trait Number: bytemuck::Pod {
    /// Its format, if it is a float.
    const FORMAT: Option<FloatFormat> = None;
}

macro_rules! integers {
    ($($ty:ty),*) => { $(impl Number for $ty {})* };
}
integers!(i8, u8, i16, u16, i32, u32, i64, u64, i128, u128);

impl Number for f32 {
    const FORMAT: Option<FloatFormat> = Some(FloatFormat::F32);
}

impl Number for f64 {
    const FORMAT: Option<FloatFormat> = Some(FloatFormat::F64);
}

/// What can be told of a number from its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kind {
    pub format: Option<FloatFormat>,
    pub size: usize,
}

impl Kind {
    fn of<T: Number>() -> Self {
        Self { format: T::FORMAT, size: size_of::<T>() }
    }
}

/// The type of the numbers in a value, and the dimensions that each of its elements adds to its shape.
pub(crate) fn number_and_cell(ctx: &Context, ty: Type) -> (Type, Shape) {
    let element = if ty.is_vector(ctx) { ty } else { ty.element(ctx) };
    let (number, parts) = element.element(ctx).number_parts(ctx);
    (number, element.shape(ctx).iter().copied().chain((parts == 2).then_some(2)).collect())
}

pub(crate) fn kind_in(ctx: &Context, ty: Type) -> Kind {
    let (number, _) = number_and_cell(ctx, ty);
    Kind { format: number.float_format(ctx), size: number.byte_size(ctx).unwrap_or_default() as usize }
}

/// How many elements a buffer needs for a view with positions that are never negative; `None` if some are.
pub(crate) fn span(sizes: &[i64], strides: &[i64], offset: i64) -> Option<i64> {
    let reach = |last: i64, (&size, &stride): (&i64, &i64)| {
        last.checked_add((stride >= 0).then(|| stride.checked_mul((size - 1).max(0)))??)
    };
    sizes.iter().zip(strides).try_fold((offset >= 0).then_some(offset)?, reach)?.checked_add(1)
}

#[derive(Debug)]
enum Bytes<'a> {
    Shared(&'a [u8]),
    Exclusive(&'a mut [u8]),
    /// Wide words keep any number aligned.
    Owned(Vec<u128>, usize),
}

/// Numbers in row-major order, with a shape: a tensor, a memref, a vector, or with no dimensions one number. Complex
/// elements add a last dimension of two, and vector elements their own.
#[derive(Debug)]
pub struct Array<'a> {
    pub(crate) kind: Kind,
    shape: Shape,
    bytes: Bytes<'a>,
}

impl<'a> Array<'a> {
    /// Borrows numbers. If they are not as many as the shape says, a call with the array is an error.
    pub fn new<T: Number>(shape: &[i64], numbers: &'a [T]) -> Self {
        Self { kind: Kind::of::<T>(), shape: shape.into(), bytes: Bytes::Shared(bytemuck::cast_slice(numbers)) }
    }

    /// Like [`Array::new`], for a memref argument, whose changes are then left in the slice.
    pub fn mutable<T: Number>(shape: &[i64], numbers: &'a mut [T]) -> Self {
        Self { kind: Kind::of::<T>(), shape: shape.into(), bytes: Bytes::Exclusive(bytemuck::cast_slice_mut(numbers)) }
    }

    /// One number.
    pub fn number<T: Number>(number: T) -> Self {
        Self::owning(Kind::of::<T>(), &[], bytemuck::bytes_of(&number))
    }

    /// Copies the bytes of the numbers of an MLIR type, which may be one that Rust lacks, such as `f16`.
    pub fn from_bytes(ctx: &Context, ty: Type, shape: &[i64], bytes: &[u8]) -> Self {
        Self::owning(kind_in(ctx, ty), shape, bytes)
    }

    fn owning(kind: Kind, shape: &[i64], bytes: &[u8]) -> Self {
        let mut words = vec![0u128; bytes.len().div_ceil(16)];
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        Self { kind, shape: shape.into(), bytes: Bytes::Owned(words, bytes.len()) }
    }

    pub(crate) fn zeros(kind: Kind, shape: &[i64]) -> Self {
        let length = kind.size * shape.iter().product::<i64>() as usize;
        Self { kind, shape: shape.into(), bytes: Bytes::Owned(vec![0; length.div_ceil(16)], length) }
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[i64] {
        &self.shape
    }

    /// The numbers, if they are of this type.
    pub fn numbers<T: Number>(&self) -> Option<&[T]> {
        bytemuck::try_cast_slice(self.bytes()).ok().filter(|_| self.kind == Kind::of::<T>())
    }

    /// The same, to change them, unless they are only borrowed to be read.
    pub fn numbers_mut<T: Number>(&mut self) -> Option<&mut [T]> {
        let is_kind = self.kind == Kind::of::<T>();
        bytemuck::try_cast_slice_mut(self.bytes_mut()?).ok().filter(|_| is_kind)
    }

    /// The bytes of the numbers.
    pub fn bytes(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Shared(bytes) => bytes,
            Bytes::Exclusive(bytes) => bytes,
            Bytes::Owned(words, length) => &bytemuck::cast_slice(words)[..*length],
        }
    }

    pub(crate) fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        match &mut self.bytes {
            Bytes::Shared(_) => None,
            Bytes::Exclusive(bytes) => Some(bytes),
            Bytes::Owned(words, length) => Some(&mut bytemuck::cast_slice_mut(words)[..*length]),
        }
    }

    /// A view of this array that cannot change it.
    pub fn shared(&self) -> Array<'_> {
        Array { kind: self.kind, shape: self.shape.clone(), bytes: Bytes::Shared(self.bytes()) }
    }

    /// The sizes that the array has as a value of a type, without those of its elements; or why it is no such value.
    pub(crate) fn sizes_as(&self, ctx: &Context, ty: Type) -> Result<&[i64]> {
        let describe = |kind: Kind| match kind.format {
            Some(format) => Type::float(ctx, format).display(ctx).to_string(),
            None => format!("integers of {} bits", 8 * kind.size),
        };
        ensure!(self.kind == kind_in(ctx, ty), "expected {}, found {}", ty.display(ctx), describe(self.kind));
        let length =
            self.shape.iter().try_fold(self.kind.size, |length, &size| length.checked_mul(size.try_into().ok()?));
        ensure!(
            length == Some(self.bytes().len()),
            "the shape {:?} does not match the {} bytes of data",
            self.shape,
            self.bytes().len()
        );
        let fits = |sizes: &&[i64]| match ty.ranked_shape(ctx) {
            _ if !ty.is_memref(ctx) && !ty.is_tensor(ctx) => sizes.is_empty(),
            wanted => wanted.is_none_or(|wanted| purlin_ir::compatible_sizes(wanted, sizes)),
        };
        let misfit =
            || Diagnostic::unlocated(format!("expected the shape of {}, found {:?}", ty.display(ctx), self.shape));
        self.shape.strip_suffix(&number_and_cell(ctx, ty).1[..]).filter(fits).ok_or_else(misfit)
    }

    /// The array as the interpreter holds a value of a type. For a memref, that is its contents.
    pub fn to_datum(&self, ctx: &Context, ty: Type) -> Result<Datum> {
        let (sizes, (number, cell)) = (self.sizes_as(ctx, ty)?, number_and_cell(ctx, ty));
        let scalar = |bytes| match self.kind.format {
            Some(format) => Scalar::Float(Float::from_le_bytes(format, bytes)),
            None => Scalar::Int(ApInt::from_le_bytes(number.bit_width(ctx).unwrap_or_default(), bytes)),
        };
        let mut data: Vec<Datum> = self.bytes().chunks(self.kind.size).map(|bytes| scalar(bytes).into()).collect();
        let nested = |shape: &[i64], elements: &[Datum]| {
            purlin_interpreter::Array { shape: shape.into(), elements: elements.into() }.into()
        };
        if !cell.is_empty() || ty.is_vector(ctx) {
            data = data.chunks(cell.iter().product::<i64>() as usize).map(|elements| nested(&cell, elements)).collect();
        }
        Ok(if ty.is_memref(ctx) || ty.is_tensor(ctx) { nested(sizes, &data) } else { data.swap_remove(0) })
    }

    /// The inverse of [`Array::to_datum`]. What is undefined becomes zero.
    pub fn from_datum(ctx: &Context, ty: Type, datum: &Datum) -> Self {
        fn flatten(datum: &Datum, undefined_size: usize, out: &mut Vec<u8>) {
            match datum {
                Datum::Scalar(scalar) => scalar.write_le_bytes(out),
                Datum::Array(array) => {
                    array.elements.iter().for_each(|it| flatten(it, undefined_size / array.elements.len(), out))
                }
                _ => out.resize(out.len() + undefined_size, 0),
            }
        }
        let mut bytes = Vec::new();
        let outer = if ty.is_memref(ctx) || ty.is_tensor(ctx) { datum.shape() } else { &[] };
        let (kind, shape) = (kind_in(ctx, ty), [outer, &number_and_cell(ctx, ty).1].concat());
        flatten(datum, kind.size * shape.iter().product::<i64>() as usize, &mut bytes);
        Self::owning(kind, &shape, &bytes)
    }
}
