//! The ranges of integer results.

use purlin_interfaces::{InferIntRange, IntRange};
use purlin_ir::number::{ApInt, IntOperation, NoWrap};
use purlin_ir::{Context, Ir, Op};

use crate::conversion::Conversion;
use crate::semantics::ops_with_row;
use crate::{CmpI, Constant, Select, Wrapping};

type Ranges<'a> = &'a [Option<IntRange>];

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach_to::<dyn InferIntRange>(&ops_with_row::<IntOperation>(), &binary);
    ctx.attach_to::<dyn InferIntRange>(&ops_with_row::<Conversion>(), &cast);
    ctx.attach::<dyn InferIntRange, Constant>(&constant);
    ctx.attach::<dyn InferIntRange, CmpI>(&comparison);
    ctx.attach::<dyn InferIntRange, Select>(&select);
}

fn constant(ir: &Ir, op: Op, _: Ranges) -> Option<IntRange> {
    let value = Constant(op).value(ir);
    if let Some(uniform) = value.as_scalar_or_splat(ir) {
        return Some(IntRange::constant(uniform.to_bits()));
    }
    value.as_dense(ir)?.iter().map(|element| IntRange::constant(element.to_bits())).reduce(|all, next| all.union(&next))
}

fn binary(ir: &Ir, op: Op, operands: Ranges) -> Option<IntRange> {
    let no_wrap = op.cast::<Wrapping>(ir).map_or(NoWrap::default(), |op| op.overflow_flags(ir).into());
    Some(op.def(ir).row::<IntOperation>()?.range(operands[0].as_ref()?, operands[1].as_ref()?, no_wrap))
}

fn cast(ir: &Ir, op: Op, operands: Ranges) -> Option<IntRange> {
    let signed = match Conversion::of(ir, op)? {
        Conversion::ExtendInt { signed } | Conversion::Index { signed } => signed,
        Conversion::TruncateInt => false,
        _ => return None,
    };
    Some(operands[0].as_ref()?.cast(IntRange::width_of(ir, op.result(ir, 0).ty(ir))?, signed))
}

fn comparison(ir: &Ir, op: Op, operands: Ranges) -> Option<IntRange> {
    let answer = CmpI(op).predicate(ir).comparison().decide(operands[0].as_ref()?, operands[1].as_ref()?)?;
    Some(IntRange::constant(ApInt::from_bool(answer)))
}

fn select(_: &Ir, _: Op, operands: Ranges) -> Option<IntRange> {
    match operands[0].as_ref()?.as_constant() {
        Some(condition) => operands[if condition.is_zero() { 2 } else { 1 }].clone(),
        None => Some(operands[1].as_ref()?.union(operands[2].as_ref()?)),
    }
}
