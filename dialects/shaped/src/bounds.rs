//! The models of `ValueBounds` that `memref` and `tensor` share.

use purlin_ir::affine::AffineExpr;
use purlin_ir::number::IntComparison;
use purlin_ir::{Ir, Op, Value, Values};
use purlin_value_bounds::{Condition, Facts, Guard, Quantity};

use crate::reshape::{groups_of, output_sizes};

/// For an op that reads a size.
pub fn dim(facts: &mut Facts, op: Op, _: Quantity) {
    match purlin_interfaces::queried_dim(facts.ir, op) {
        Some((source, dim)) => facts.is(Quantity::Size(source, dim)),
        None => facts.at_least(0.into()),
    }
}

/// For an op that reads a rank.
pub fn rank(facts: &mut Facts, op: Op, _: Quantity) {
    match op.operand(facts.ir, 0).ty(facts.ir).ranked_shape(facts.ir) {
        Some(shape) => facts.is(shape.len() as i64),
        None => facts.at_least(0.into()),
    }
}

/// For an op whose result has the shape of its first operand.
pub fn same_shape(facts: &mut Facts, op: Op, subject: Quantity) {
    let source = op.operand(facts.ir, 0);
    if source.ty(facts.ir).is_ranked(facts.ir) {
        facts.is(subject.of(source));
    }
}

/// For an op that splits dimensions.
pub fn expanded(facts: &mut Facts, op: Op, subject: Quantity) {
    if let Quantity::Size(_, dim) = subject {
        facts.is(output_sizes(facts.ir, op)[dim]);
    }
}

/// For an op that merges dimensions.
pub fn collapsed(facts: &mut Facts, op: Op, subject: Quantity) {
    if let Quantity::Size(_, dim) = subject {
        let (source, group) = (op.operand(facts.ir, 0), groups_of(facts.ir, op)[dim].clone());
        let product = group.fold(1.into(), |product: AffineExpr, dim| product * facts.size(source, dim));
        facts.equals(product);
    }
}

/// The model of `Guard` for an op that is undefined unless each operand that the function gives is at least 0.
/// So a sum of two sizes that is used as a size has not wrapped.
pub struct NotNegative(pub fn(&Ir, Op) -> Values);

impl Guard for NotNegative {
    fn after(&self, ir: &Ir, op: Op) -> Option<Condition> {
        let is_not_negative = |&operand: &Value| Condition::compare(operand, IntComparison::Sge, 0);
        let operands = self.0(ir, op);
        (!operands.is_empty()).then(|| Condition::All(operands.iter().map(is_not_negative).collect()))
    }
}

/// The dynamic sizes of a slice, and its dynamic offsets if it is sure to have an element.
pub fn slice_sizes_and_offsets(ir: &Ir, op: Op) -> Values {
    let slice = crate::slice_of(ir, op);
    let has_element = slice.sizes.iter().all(|size| size.constant(ir) > Some(0));
    let offsets = slice.offsets.iter().filter(|_| has_element);
    slice.sizes.iter().chain(offsets).filter_map(|index| index.as_value()).collect()
}
