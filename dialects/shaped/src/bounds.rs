//! The models of `ValueBounds` that `memref` and `tensor` share.

use purlin_ir::Op;
use purlin_ir::affine::AffineExpr;
use purlin_value_bounds::{Facts, Quantity};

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
