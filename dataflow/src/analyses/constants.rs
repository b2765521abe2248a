//! Constant propagation, through each op's fold.

use purlin_interfaces::{Folded, fold_with};
use purlin_ir::{Attr, Ir, Op, Value};
use smallvec::SmallVec;

use crate::{Facts, Lattice, SparseForward};

/// Finds the values that are the same constant whenever they exist. It never changes the IR.
#[derive(Clone, Copy, Debug, Default)]
pub struct ConstantPropagation;

/// What [`ConstantPropagation`] knows of a value.
#[derive(Clone, Copy, Debug)]
pub enum Constant {
    /// It is always this attribute, which an op folded to. That op's dialect can build the constant.
    Is(Attr, Op),
    /// It may vary.
    Varies,
}

impl Constant {
    /// The attribute, unless the value may vary.
    pub fn attr(self) -> Option<Attr> {
        if let Constant::Is(attr, _) = self { Some(attr) } else { None }
    }
}

impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        self.attr() == other.attr()
    }
}

impl Lattice for Constant {
    fn join(&mut self, other: &Self) {
        if self != other {
            *self = Constant::Varies;
        }
    }
}

impl SparseForward for ConstantPropagation {
    type Fact = Constant;

    fn unknown(&self, _: &Ir, _: Value) -> Constant {
        Constant::Varies
    }

    fn transfer(&self, ir: &Ir, op: Op, facts: &Facts<Self>, results: &mut Vec<Constant>) {
        let constants: SmallVec<[Option<Attr>; 8]> = facts.operands().map(|operand| operand.attr()).collect();
        let folded = op.regions(ir).is_empty().then(|| fold_with(ir, op, &constants)).flatten();
        results.extend(folded.into_iter().flatten().map(|folded| match folded {
            Folded::Attr(attr) => Constant::Is(attr, op),
            Folded::Value(value) => facts.of(value).copied().unwrap_or(Constant::Varies),
        }));
    }

    fn constant(&self, _: &Ir, _: Value, fact: &Constant) -> Option<Attr> {
        fact.attr()
    }
}
