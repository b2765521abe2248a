//! What a value holds at run time.

use std::sync::Arc;

use purlin_ir::number::{ApInt, Scalar};
use purlin_ir::{Location, Op, Shape, Type};
use smallvec::SmallVec;

/// What a value, or an element of one, holds.
#[derive(Clone, Debug)]
pub enum Datum {
    /// An integer, an index or a float.
    Scalar(Scalar),
    /// Poison or uninitialised data, with the place that it came from. It may be passed on, but not looked at.
    Undefined(Location),
    /// A tensor, a vector, or the two parts of a complex number.
    Array(Arc<Array>),
    /// A memref.
    Buffer(Arc<View>),
    /// A function.
    Function(Op),
    /// A value of a user's own type.
    Custom(Arc<dyn crate::CustomValue>),
    /// A value of a type that the machine does not know, which equals only itself.
    Opaque(u64),
}

/// A short list of data.
pub type Data = SmallVec<[Datum; 2]>;

/// Elements, row by row.
#[derive(Clone, Debug)]
pub struct Array {
    /// The sizes.
    pub shape: Shape,
    /// As many as the sizes multiply to.
    pub elements: Vec<Datum>,
}

/// A way to index an allocation.
#[derive(Clone, Debug)]
pub struct View {
    /// The number of the allocation.
    pub allocation: usize,
    /// For a view of raw bytes as other elements: their type, and the byte at which element 0 starts.
    pub reinterpreted: Option<(Type, i64)>,
    /// For a view that `vector.type_cast` made: the type of the allocation's cells, which `reinterpreted` regroups.
    pub cells: Option<Type>,
    /// The position of the first element.
    pub offset: i64,
    /// The size of each dimension.
    pub sizes: Shape,
    /// The distance between neighbours in each dimension.
    pub strides: Shape,
}

impl View {
    /// The position in the allocation of the element at an index.
    #[inline]
    pub fn position(&self, index: &[i64]) -> i64 {
        let distances = index.iter().zip(&self.strides).map(|(at, stride)| at.saturating_mul(*stride));
        distances.fold(self.offset, i64::saturating_add)
    }
}

impl From<Scalar> for Datum {
    fn from(scalar: Scalar) -> Self {
        Datum::Scalar(scalar)
    }
}

impl From<Array> for Datum {
    fn from(array: Array) -> Self {
        Datum::Array(Arc::new(array))
    }
}

impl From<View> for Datum {
    fn from(view: View) -> Self {
        Datum::Buffer(Arc::new(view))
    }
}

impl From<Datum> for Data {
    fn from(datum: Datum) -> Self {
        smallvec::smallvec![datum]
    }
}

impl Default for Datum {
    fn default() -> Self {
        Datum::Undefined(Location::UNKNOWN)
    }
}

impl Datum {
    /// An `index`.
    pub fn index(value: i64) -> Self {
        Scalar::Int(ApInt::new(64, value)).into()
    }

    /// An `i1`.
    pub fn bool(value: bool) -> Self {
        Scalar::Int(ApInt::from_bool(value)).into()
    }

    /// The number, if this is a defined one.
    pub fn as_scalar(&self) -> Option<&Scalar> {
        if let Datum::Scalar(scalar) = self { Some(scalar) } else { None }
    }

    /// The view, if this is a buffer.
    pub fn as_view(&self) -> Option<&View> {
        if let Datum::Buffer(view) = self { Some(view) } else { None }
    }

    /// The function, if this is one.
    pub fn as_function(&self) -> Option<Op> {
        if let Datum::Function(function) = self { Some(*function) } else { None }
    }

    /// Whether this is an array or a buffer.
    pub fn is_shaped(&self) -> bool {
        matches!(self, Datum::Array(_) | Datum::Buffer(_))
    }

    /// The sizes of an array or a buffer; none for anything else.
    pub fn shape(&self) -> &[i64] {
        match self {
            Datum::Array(array) => &array.shape,
            Datum::Buffer(view) => &view.sizes,
            _ => &[],
        }
    }
}
