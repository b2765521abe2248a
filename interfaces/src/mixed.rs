//! Indices that are either constants or values, and how ops store lists of them.

use purlin_ir::{Attr, DYNAMIC, Ir, Result, Rewriter, Shape, Type, Value, Values, ensure};
use smallvec::SmallVec;

use crate::{Folded, index_constant};

/// An index that is written in the op, or is an operand. MLIR calls it `OpFoldResult`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mixed {
    /// A constant.
    Static(i64),
    /// A value, which may still be defined by a constant op.
    Dynamic(Value),
}

/// A short list of mixed indices.
pub type MixedList = SmallVec<[Mixed; 4]>;

impl From<i64> for Mixed {
    fn from(value: i64) -> Self {
        Mixed::Static(value)
    }
}

impl From<Value> for Mixed {
    fn from(value: Value) -> Self {
        Mixed::Dynamic(value)
    }
}

impl Mixed {
    /// The constant, also of a value that a constant op defines.
    pub fn constant(self, ir: &Ir) -> Option<i64> {
        match self {
            Mixed::Static(constant) => Some(constant),
            Mixed::Dynamic(value) => value.constant_int(ir),
        }
    }

    /// The value, unless the index is static.
    pub fn as_value(self) -> Option<Value> {
        if let Mixed::Dynamic(value) = self { Some(value) } else { None }
    }

    /// Static if it is a constant.
    pub fn folded(self, ir: &Ir) -> Mixed {
        self.folded_if(ir, |_| true)
    }

    /// Static if it is a constant that the op which stores it would accept.
    pub fn folded_if(self, ir: &Ir, is_valid: impl FnOnce(i64) -> bool) -> Mixed {
        self.constant(ir).filter(|&constant| constant != DYNAMIC && is_valid(constant)).map_or(self, Mixed::Static)
    }

    /// The static index, or [`DYNAMIC`].
    pub fn or_dynamic(self) -> i64 {
        if let Mixed::Static(constant) = self { constant } else { DYNAMIC }
    }

    /// The index as a value, which for a static one is a new constant.
    pub fn materialize(self, rw: &mut Rewriter) -> Value {
        self.as_value().unwrap_or_else(|| index_constant(rw, self.or_dynamic()))
    }

    /// The list that an op stores as numbers, with [`DYNAMIC`] wherever the next value stands.
    pub fn join(statics: &[i64], values: &[Value]) -> MixedList {
        let mut values = values.iter().copied();
        let next =
            |&number: &i64| if number == DYNAMIC { values.next().map(Mixed::Dynamic) } else { Some(number.into()) };
        statics.iter().filter_map(next).collect()
    }

    /// The reverse of [`Mixed::join`].
    pub fn split(list: &[Mixed]) -> (Shape, Values) {
        let (mut statics, mut values) = (Shape::new(), Values::new());
        for item in list {
            statics.push(item.or_dynamic());
            if let Mixed::Dynamic(value) = item {
                values.push(*value);
            }
        }
        (statics, values)
    }

    /// Checks that a stored list has `length` entries and a value for each dynamic one. `what` is a plural.
    pub fn verify_list(what: &str, length: usize, statics: &[i64], values: &[Value]) -> Result {
        ensure!(statics.len() == length, "needs {length} {what}, found {}", statics.len());
        let dynamic = statics.iter().filter(|number| **number == DYNAMIC).count();
        ensure!(dynamic == values.len(), "has {dynamic} dynamic {what}, but {} operands for them", values.len());
        Ok(())
    }
}

/// What an index folds to.
pub fn folded_index(ir: &Ir, index: Mixed) -> Folded {
    index.as_value().map_or_else(|| Attr::int(ir, Type::INDEX, index.or_dynamic()).into(), Folded::Value)
}
