//! What each op computes on values, in 64 bits, and on ranges, in either width.

use purlin_interfaces::{CreatesPoison, InferIntRange, IntRange, ScalarFunction};
use purlin_ir::number::{ApInt, IntComparison, IntOperation, NoWrap, Scalar};
use purlin_ir::{Context, Ir, Op};

use crate::*;

type Ranges<'a> = &'a [Option<IntRange>];

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn ScalarFunction, Binary>(&binary);
    ctx.attach::<dyn ScalarFunction, Cast>(&cast);
    ctx.attach::<dyn ScalarFunction, Cmp>(&compare);
    ctx.attach::<dyn ScalarFunction, SizeOf>(&|_: &Ir, _, _: &[Scalar]| Some(ApInt::new(WIDE, WIDE.into()).into()));
    let may_shift_too_far = &|ir: &Ir, op: Op| !matches!(op.operand(ir, 1).constant_int(ir), Some(0..32));
    ctx.attach_to::<dyn CreatesPoison>(&[Shl::DEF, ShrS::DEF, ShrU::DEF], may_shift_too_far);
    ctx.attach::<dyn InferIntRange, Binary>(&binary_range);
    ctx.attach::<dyn InferIntRange, Cast>(&cast_range);
    ctx.attach::<dyn InferIntRange, Cmp>(&compare_range);
    ctx.attach::<dyn InferIntRange, SizeOf>(&|_: &Ir, _, _: Ranges| {
        Some(IntRange::of_indices(NARROW.into(), WIDE.into()))
    });
    ctx.attach_to::<dyn InferIntRange>(&[Constant::DEF, BoolConstant::DEF], &constant_range);
}

fn binary(ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalar> {
    Some(op.def(ir).row::<IntOperation>()?.apply(operands[0].as_int()?, operands[1].as_int()?)?.into())
}

/// An integer in another width, extended as the cast `op` does.
pub(crate) fn resize(ir: &Ir, op: Op, value: &ApInt, width: u32) -> ApInt {
    if op.is::<CastS>(ir) { value.sext_or_trunc(width) } else { value.zext_or_trunc(width) }
}

fn cast(ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalar> {
    Some(resize(ir, op, operands[0].as_int()?, op.result(ir, 0).ty(ir).bit_width(ir)?).into())
}

fn compare(ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalar> {
    Some(Cmp(op).pred(ir).holds(operands[0].as_int()?, operands[1].as_int()?).into())
}

fn constant_range(ir: &Ir, op: Op, _: Ranges) -> Option<IntRange> {
    Some(IntRange::constant(op.constant(ir)?.as_int(ir)?.clone()))
}

fn narrowed(range: &IntRange) -> IntRange {
    range.cast(NARROW, false)
}

/// The wide range, if that also describes the narrow computation; otherwise one that holds both.
fn binary_range(ir: &Ir, op: Op, operands: Ranges) -> Option<IntRange> {
    use IntOperation::*;
    let (operation, a, b) = (*op.def(ir).row::<IntOperation>()?, operands[0].as_ref()?, operands[1].as_ref()?);
    let wide = operation.range(a, b, NoWrap::default());
    let narrow = operation.range(&narrowed(a), &narrowed(b), NoWrap::default());
    let agree = |signed| narrowed(&wide).bounds(signed) == narrow.bounds(signed);
    let is_width_independent = match operation {
        Add | Sub | Mul | Shl => agree(true) && agree(false),
        DivS | CeilDivS | FloorDivS | RemS | MinS | MaxS | ShrS => agree(true),
        _ => agree(false),
    };
    if is_width_independent {
        return Some(wide);
    }
    let (unsigned, signed) = (narrow.cast(WIDE, false), narrow.cast(WIDE, true));
    Some(wide.union(&IntRange { umin: unsigned.umin, umax: unsigned.umax, smin: signed.smin, smax: signed.smax }))
}

fn cast_range(ir: &Ir, op: Op, operands: Ranges) -> Option<IntRange> {
    let (input, signed, to) = (operands[0].as_ref()?, op.is::<CastS>(ir), op.result(ir, 0).ty(ir));
    let width = IntRange::width_of(ir, to)?;
    let through_narrow = input.cast(NARROW, signed).cast(width, signed);
    Some(input.cast(width, signed).union(&through_narrow))
}

/// The answer, if it is the same for all operands in these ranges and in both widths.
pub(crate) fn decide(comparison: IntComparison, wide: [&IntRange; 2], narrow: [&IntRange; 2]) -> Option<bool> {
    comparison.decide(wide[0], wide[1]).filter(|&answer| comparison.decide(narrow[0], narrow[1]) == Some(answer))
}

fn compare_range(ir: &Ir, op: Op, operands: Ranges) -> Option<IntRange> {
    let wide = [operands[0].as_ref()?, operands[1].as_ref()?];
    let answer = decide(Cmp(op).pred(ir), wide, wide.map(narrowed).each_ref())?;
    Some(IntRange::constant(ApInt::from_bool(answer)))
}
