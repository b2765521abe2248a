//! The range of an `affine.apply`.

use purlin_interfaces::{InferIntRange, IntRange};
use purlin_ir::affine::{AffineExpr, BinaryKind};
use purlin_ir::number::{IntOperation, NoWrap};
use purlin_ir::{Context, Ir, Op};

use crate::Apply;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn InferIntRange, Apply>(&applied_range);
}

fn applied_range(ir: &Ir, op: Op, operands: &[Option<IntRange>]) -> Option<IntRange> {
    let map = crate::MapOp(op).map(ir);
    range_of(&map.results()[0], map.num_dims(), operands)
}

fn range_of(expr: &AffineExpr, num_dims: usize, operands: &[Option<IntRange>]) -> Option<IntRange> {
    let Some((kind, lhs, rhs)) = expr.as_binary() else {
        return match expr.as_variable() {
            Some(variable) => operands[variable.operand_index(num_dims)].clone(),
            None => expr.as_const().map(|value| IntRange::of_indices(value, value)),
        };
    };
    let (lhs, rhs) = (range_of(lhs, num_dims, operands)?, range_of(rhs, num_dims, operands)?);
    let operation = match kind {
        BinaryKind::Add => IntOperation::Add,
        BinaryKind::Mul => IntOperation::Mul,
        BinaryKind::FloorDiv => IntOperation::FloorDivS,
        BinaryKind::CeilDiv => IntOperation::CeilDivS,
        BinaryKind::Mod if lhs.is_non_negative() && rhs.smin.is_positive() => IntOperation::RemU,
        // A modulus is positive, and a remainder is never negative.
        BinaryKind::Mod => return Some(IntRange::of_indices(0, rhs.smax.to_i64()?.max(1) - 1)),
    };
    Some(operation.range(&lhs, &rhs, NoWrap::default()))
}
