//! Making and reading constants of shaped types.

use crate::number::{ApInt, Float, Scalar};
use crate::{Attr, AttrData, Blob, Context, Result, Type, TypeData, bail, ensure};

/// A view of the numbers in a `dense<...>` attribute or a `dense_resource` with data, in row-major order.
///
/// A complex element is two numbers, its real part first.
#[derive(Clone, Copy, Debug)]
pub struct Elements<'c> {
    number: &'c TypeData,
    /// Not dereferenced until a number is asked for, since that may decode it.
    bytes: &'c Blob,
    number_size: usize,
    len: usize,
    /// How many numbers are stored: `len`, or one element's worth for a splat.
    stored: usize,
}

impl<'c> Elements<'c> {
    fn new(ctx: &'c Context, ty: Type, bytes: &'c Blob, splat: bool) -> Option<Self> {
        let (number, parts) = ty.element(ctx).number_parts(ctx);
        let number_size = number.byte_size(ctx)? as usize;
        let len = usize::try_from(saturating_count(ctx, ty)?).ok()?.checked_mul(parts)?;
        let stored = if splat { parts } else { len };
        let view = Self { number: number.data(ctx), bytes, number_size, len, stored };
        (stored.checked_mul(number_size)? == bytes.len()).then_some(view)
    }

    /// How many numbers there are.
    pub fn len(self) -> usize {
        self.len
    }

    /// The bytes of all numbers, or of one element's for a splat. Each number is little-endian, in whole bytes.
    pub fn stored_bytes(self) -> &'c [u8] {
        self.bytes
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The number at a row-major position below [`Elements::len`].
    pub fn get(self, position: usize) -> Scalar {
        let bytes = &self.bytes[position % self.stored * self.number_size..][..self.number_size];
        match *self.number {
            TypeData::Float(format) => Float::from_le_bytes(format, bytes).into(),
            TypeData::Integer { width, .. } => ApInt::from_le_bytes(width, bytes).into(),
            _ => ApInt::from_le_bytes(64, bytes).into(),
        }
    }

    /// All numbers.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Scalar> + Clone + 'c {
        (0..self.len).map(move |position| self.get(position))
    }
}

/// The number of elements of a static shape. A splat may have more than can be counted, and then this is the most.
pub(crate) fn saturating_count(ctx: &Context, ty: Type) -> Option<i64> {
    let count = || ty.shape(ctx).iter().fold(1i64, |count, &size| count.saturating_mul(size));
    ty.has_static_shape(ctx).then(count)
}

/// The position of an element among those of a shape. `None` out of bounds.
pub fn row_major_position(shape: &[i64], indices: &[i64]) -> Option<i64> {
    shape.iter().zip(indices).try_fold(0i64, |position, (&size, &index)| {
        (0..size).contains(&index).then_some(position)?.checked_mul(size)?.checked_add(index)
    })
}

impl Type {
    /// The type of the numbers in an element, and how many it has: two for a complex type, and otherwise one.
    pub fn number_parts(self, ctx: &Context) -> (Type, usize) {
        match self.data(ctx) {
            TypeData::Complex(part) => (*part, 2),
            _ => (self, 1),
        }
    }
}

impl Attr {
    /// A `dense` constant from the little-endian bytes of one element (a splat) or of all.
    pub fn dense_from_bytes(ctx: &Context, ty: Type, mut bytes: Vec<u8>) -> Attr {
        bytes.shrink_to_fit();
        Attr::dense_from_blob(ctx, ty, Blob::new(bytes))
    }

    fn dense_from_blob(ctx: &Context, ty: Type, mut data: Blob) -> Attr {
        let size = ty.element(ctx).byte_size(ctx).expect("dense elements are numbers") as usize;
        let splat = size > 0 && !data.is_empty() && data.repeats_every(size);
        if splat && data.len() > size {
            let mut element = vec![0; size];
            data.read(0, &mut element);
            data = Blob::new(element);
        }
        ctx.intern_attr(AttrData::Dense { ty, data, splat })
    }

    /// A `dense` constant from data as files have it: one element or all, with booleans packed eight to a byte.
    pub fn dense_from_raw(ctx: &Context, ty: Type, raw: Blob) -> Result<Attr> {
        let element = ty.element(ctx);
        let (Some(count), Some(width)) = (saturating_count(ctx, ty), element.number_parts(ctx).0.bit_width(ctx)) else {
            bail!("expected numbers in a static shape, found {}", ty.display(ctx));
        };
        let (is_packed, size) = (element.bit_width(ctx) == Some(1), element.byte_size(ctx).unwrap_or(0));
        let needed = if is_packed { (count as u64).div_ceil(8) } else { (count as u64).saturating_mul(size) };
        let is_splat = if is_packed { raw.len() == 1 && matches!(raw[0], 0 | 0xFF) } else { raw.len() as u64 == size };
        ensure!(
            is_splat || raw.len() as u64 == needed,
            "expected {needed} bytes for {}, found {}",
            ty.display(ctx),
            raw.len()
        );
        if width % 8 == 0 {
            return Ok(Attr::dense_from_blob(ctx, ty, raw));
        }
        let unpacked = || (0..count as usize).map(|bit| raw[bit / 8] >> (bit % 8) & 1).collect();
        let (mut bytes, size): (Vec<u8>, _) =
            (if is_packed && !is_splat { unpacked() } else { raw.to_vec() }, width.div_ceil(8) as usize);
        // Equal constants must have equal bytes, so the unused top bits of each number are cleared.
        bytes.chunks_mut(size).for_each(|number| number[size - 1] &= (1 << (width % 8)) - 1);
        Ok(Attr::dense_from_bytes(ctx, ty, bytes))
    }

    /// The data of a `dense` constant of numbers, as [`Attr::dense_from_raw`] takes it.
    pub fn raw_dense_data(self, ctx: &Context) -> Option<Blob> {
        let AttrData::Dense { ty, data, splat } = self.data(ctx) else { return None };
        if ty.element(ctx).bit_width(ctx) != Some(1) {
            return Some(data.clone());
        }
        let pack =
            |bits: &[u8]| if *splat { bits[0] * 0xFF } else { bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit) };
        Some(Blob::new(data.chunks(8).map(pack).collect()))
    }

    /// A `dense` constant from the numbers of one element (a splat) or of all.
    pub fn dense_from_scalars(ctx: &Context, ty: Type, numbers: impl IntoIterator<Item = Scalar>) -> Attr {
        let mut bytes = Vec::new();
        numbers.into_iter().for_each(|number| number.write_le_bytes(&mut bytes));
        Attr::dense_from_bytes(ctx, ty, bytes)
    }

    /// `value` everywhere in a statically shaped type; for a scalar type, `value` itself.
    pub fn splat(ctx: &Context, ty: Type, value: Scalar) -> Attr {
        if ty.is_shaped(ctx) { Attr::dense_from_scalars(ctx, ty, [value]) } else { Attr::scalar(ctx, ty, value) }
    }

    /// [`Attr::splat`] of a small whole number, for integers and floats. `None` if `ty` can have no such constant.
    pub fn splat_of(ctx: &Context, ty: Type, value: i64) -> Option<Attr> {
        let element = ty.element(ctx);
        let number = match element.float_format(ctx) {
            Some(format) => Float::from_f64(format, value as f64).into(),
            None => ApInt::new(element.bit_width(ctx)?, value).into(),
        };
        (element == ty || ty.has_static_shape(ctx)).then(|| Attr::splat(ctx, ty, number))
    }

    /// The numbers of a `dense` constant.
    pub fn as_dense(self, ctx: &Context) -> Option<Elements<'_>> {
        match self.data(ctx) {
            AttrData::Dense { ty, data, splat } => Elements::new(ctx, *ty, data, *splat),
            _ => None,
        }
    }

    /// The numbers of a `dense` constant, or of a `dense_resource` whose data is present and of the right size.
    pub fn as_elements(self, ctx: &Context) -> Option<Elements<'_>> {
        match self.data(ctx) {
            AttrData::DenseResource { ty, resource } => Elements::new(ctx, *ty, &resource.data(ctx)?.bytes, false),
            _ => self.as_dense(ctx),
        }
    }

    /// Whether this is a `dense` constant whose elements are all the same.
    pub fn is_splat(self, ctx: &Context) -> bool {
        match self.data(ctx) {
            AttrData::Dense { splat, .. } => *splat,
            AttrData::DenseStrings { values, .. } => values.len() == 1,
            _ => false,
        }
    }

    /// The one number of a splat of integers or floats.
    pub fn as_splat(self, ctx: &Context) -> Option<Scalar> {
        match self.data(ctx) {
            AttrData::Dense { ty, data, splat: true } if ty.element(ctx).bit_width(ctx).is_some() => {
                let number = ty.element(ctx).data(ctx);
                Some(Elements { number, bytes: data, number_size: data.len(), len: 1, stored: 1 }.get(0))
            }
            _ => None,
        }
    }

    /// The number of an integer, a float, or a splat of either.
    pub fn as_scalar_or_splat(self, ctx: &Context) -> Option<Scalar> {
        self.as_scalar(ctx).or_else(|| self.as_splat(ctx))
    }

    /// The number at `indices` of a dense or sparse constant of integers or floats. `None` out of bounds.
    pub fn element_at(self, ctx: &Context, indices: &[i64]) -> Option<Scalar> {
        let ty = self.ty(ctx)?;
        ty.element(ctx).bit_width(ctx)?;
        let shape = ty.ranked_shape(ctx).filter(|shape| shape.len() == indices.len())?;
        let position = row_major_position(shape, indices)?;
        let AttrData::Sparse { indices: listed, values, .. } = self.data(ctx) else {
            return Some(self.as_elements(ctx)?.get(position as usize));
        };
        let (listed, values) = (listed.as_dense(ctx)?, values.as_dense(ctx)?);
        let is_wanted = |entry: usize| {
            let coordinate = |dim| listed.get(entry * shape.len() + dim).as_int().and_then(ApInt::to_i64);
            indices.iter().enumerate().all(|(dim, &index)| coordinate(dim) == Some(index))
        };
        match (0..values.len()).find(|&entry| is_wanted(entry)) {
            Some(entry) => Some(values.get(entry)),
            None => Attr::splat_of(ctx, ty.element(ctx), 0)?.as_scalar(ctx),
        }
    }

    /// A `dense` constant under another static shape or equally wide element type, sharing its data.
    ///
    /// `None` for other attributes, or if the numbers of elements differ and this is no splat.
    pub fn reshaped(self, ctx: &Context, ty: Type) -> Option<Attr> {
        let fits = saturating_count(ctx, ty)? == saturating_count(ctx, self.ty(ctx)?)? || self.is_splat(ctx);
        let data = match self.data(ctx) {
            AttrData::Dense { data, splat, .. } if fits => AttrData::Dense { ty, data: data.clone(), splat: *splat },
            AttrData::DenseStrings { values, .. } if fits => AttrData::DenseStrings { ty, values: values.clone() },
            _ => return None,
        };
        Some(ctx.intern_attr(data))
    }
}
