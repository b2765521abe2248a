//! What bounds are of, and what they are written in.

use purlin_interfaces::{Mixed, size_of};
use purlin_ir::affine::{AffineExpr, AffineMap, Variable};
use purlin_ir::{Ir, Rewriter, Type, Value, Values};

/// An integer that a program computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    /// A value of type `index`, or a signless integer of 2 to 64 bits, read as signed.
    Index(Value),
    /// The size of one dimension of a ranked value.
    Size(Value, usize),
}

impl Quantity {
    /// The index, or the shaped value.
    pub fn value(self) -> Value {
        match self {
            Self::Index(value) | Self::Size(value, _) => value,
        }
    }

    /// The quantity of a value that is an index, or an integer that the analysis follows.
    pub fn of_integer(ir: &Ir, value: Value) -> Option<Self> {
        integer_width(ir, value.ty(ir)).map(|_| Self::Index(value))
    }

    /// The same aspect of another value.
    pub fn of(self, other: Value) -> Self {
        match self {
            Self::Index(_) => Self::Index(other),
            Self::Size(_, dim) => Self::Size(other, dim),
        }
    }
}

/// The number of bits of an index, or of an integer that the analysis follows.
pub(crate) fn integer_width(ir: &Ir, ty: Type) -> Option<u32> {
    if ty == Type::INDEX {
        return Some(64);
    }
    ty.is_signless_int(ir).then(|| ty.bit_width(ir))?.filter(|width| (2..=64).contains(width))
}

/// An affine expression of quantities. Constants, values, quantities and [`Mixed`] indices convert to one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// An expression whose symbols are the `inputs`.
    pub expr: AffineExpr,
    /// What each symbol stands for.
    pub inputs: Vec<Quantity>,
}

impl Term {
    /// A result of `map`, applied to indices.
    pub fn of_map(map: &AffineMap, result: usize, operands: &[Value]) -> Self {
        let expr = map.results()[result].substitute(|input| AffineExpr::symbol(input.operand_index(map.num_dims())));
        Self { expr, inputs: operands.iter().map(|&operand| Quantity::Index(operand)).collect() }
    }

    /// `combine` applied to the expressions of two terms.
    pub fn zip(self, other: impl Into<Self>, combine: impl FnOnce(AffineExpr, AffineExpr) -> AffineExpr) -> Self {
        let other = other.into();
        let expr = combine(self.expr, other.expr.shift(0, self.inputs.len()));
        Self { expr, inputs: [self.inputs, other.inputs].concat() }
    }

    /// The term plus a constant. Adding 1 makes an upper bound open.
    pub fn plus(self, constant: i64) -> Self {
        Self { expr: self.expr + constant, ..self }
    }

    /// Builds the value of each input at the insertion point.
    pub fn build_inputs(&self, rw: &mut Rewriter) -> Values {
        let build = |&input: &Quantity| match input {
            Quantity::Index(value) => value,
            Quantity::Size(value, dim) => size_of(rw, value, dim).materialize(rw),
        };
        self.inputs.iter().map(build).collect()
    }

    /// The term simplified, without the inputs that it does not use.
    pub(crate) fn simplified(self) -> Self {
        let expr = self.expr.simplify(0, self.inputs.len());
        let used: Vec<_> = (0..self.inputs.len()).filter(|&input| expr.uses(Variable::Symbol(input))).collect();
        let expr =
            expr.substitute(|old| AffineExpr::symbol(used.partition_point(|&input| input < old.operand_index(0))));
        Self { expr, inputs: used.into_iter().map(|input| self.inputs[input]).collect() }
    }
}

impl From<i64> for Term {
    fn from(constant: i64) -> Self {
        Self { expr: constant.into(), inputs: Vec::new() }
    }
}

impl From<Quantity> for Term {
    fn from(quantity: Quantity) -> Self {
        Self { expr: AffineExpr::Symbol(0), inputs: vec![quantity] }
    }
}

impl From<Value> for Term {
    fn from(index: Value) -> Self {
        Quantity::Index(index).into()
    }
}

impl From<Mixed> for Term {
    fn from(index: Mixed) -> Self {
        index.as_value().map_or_else(|| index.or_dynamic().into(), Self::from)
    }
}
