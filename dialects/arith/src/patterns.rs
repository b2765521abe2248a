//! The canonical forms of arithmetic, casts and selects.

use purlin_interfaces::{PatternSet, require};
use purlin_ir::number::ApInt;
use purlin_ir::{Attr, Context, Ir, Op, OpDef, Rewriter, Type, Value};

use crate::conversion::Conversion;
use crate::fold::is_exact_extension;
use crate::matchers::{converted, extended, is_int, negated_operand, splat, width};
use crate::*;

pub(crate) fn register(ctx: &mut Context) {
    PatternSet::register_folds(ctx, |set, ctx| {
        set.add(ctx, compare::move_constant_right);
        set.add_for(ctx, &[ExtSI::DEF, ExtUI::DEF, TruncI::DEF, TruncF::DEF], merge_casts);
    });
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add_for(ctx, &[AddI::DEF, SubI::DEF], merge_added_constants);
        set.add(ctx, add_negated_product);
        set.add(ctx, subtract_minuend);
        set.add(ctx, merge_constant_factors);
        set.add(ctx, drop_unused_carry);
        set.add(ctx, drop_unused_high_half);
        set.add(ctx, signed_product_with_one);
        set.add(ctx, compare::negate_comparison);
        set.add_for(ctx, &[AndI::DEF, OrI::DEF, XOrI::DEF], narrow_bitwise_op);
        set.add_for(ctx, &[MulF::DEF, DivF::DEF], cancel_negations);
        set.add_for(ctx, &[IndexCast::DEF, IndexCastUI::DEF, Bitcast::DEF], merge_casts);
        set.add(ctx, truncated_shift_ignores_sign);

        set.add(ctx, compare::compare_before_extension);
        set.add(ctx, compare::compare_before_conversion);
        set.add(ctx, skip_nested_select);
        set.add(ctx, select_on_negation);
        set.add(ctx, select_of_bits);
    });
}

fn scalar_constant(ir: &Ir, value: Value) -> Option<ApInt> {
    value.constant(ir)?.as_int(ir).cloned()
}

/// Replaces `op` by a [`Wrapping`] op with these flags.
fn replace_wrapping(rw: &mut Rewriter, op: Op, def: &'static OpDef, [lhs, rhs]: [Value; 2], flags: Overflow) {
    let new = Wrapping::build(rw, def, lhs, rhs);
    new.set_overflow_flags(rw, flags);
    rw.replace_op_with(op, new);
}

/// The flags that both ops have, without those that combining their constants would break.
fn shared_flags(ir: &Ir, ops: [Op; 2], signed: Option<ApInt>, unsigned: Option<ApInt>) -> Overflow {
    let mut flags = Wrapping(ops[0]).overflow_flags(ir) & Wrapping(ops[1]).overflow_flags(ir);
    flags.set(Overflow::NSW, flags.contains(Overflow::NSW) && signed.is_some());
    flags.set(Overflow::NUW, flags.contains(Overflow::NUW) && unsigned.is_some());
    flags
}

/// An addition or subtraction with one constant operand.
struct Offset {
    variable: Value,
    constant: ApInt,
    variable_is_subtracted: bool,
    constant_is_subtracted: bool,
}

impl Offset {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let subtracts = op.is::<SubI>(ir);
        require(subtracts || op.is::<AddI>(ir))?;
        let (lhs, rhs) = (op.operand(ir, 0), op.operand(ir, 1));
        if let Some(constant) = scalar_constant(ir, rhs) {
            return Some(Self {
                variable: lhs,
                constant,
                variable_is_subtracted: false,
                constant_is_subtracted: subtracts,
            });
        }
        let constant = scalar_constant(ir, lhs).filter(|_| subtracts)?;
        Some(Self { variable: rhs, constant, variable_is_subtracted: true, constant_is_subtracted: false })
    }
}

/// `(x + 1) + 2` is `x + 3`, and so on for every mix of additions and subtractions.
fn merge_added_constants(rw: &mut Rewriter, op: Op) -> Option<()> {
    let outer = Offset::of(rw, op)?;
    let inner_op = outer.variable.defining_op(rw).filter(|&inner| inner != op)?;
    let inner = Offset::of(rw, inner_op)?;
    let variable_is_subtracted = inner.variable_is_subtracted != outer.variable_is_subtracted;
    let inner_is_subtracted = inner.constant_is_subtracted != outer.variable_is_subtracted;
    let (first, second) =
        if inner_is_subtracted { (&outer.constant, &inner.constant) } else { (&inner.constant, &outer.constant) };
    let (constant, flags) = if inner_is_subtracted == outer.constant_is_subtracted {
        (first.add(second), shared_flags(rw, [op, inner_op], first.checked_sadd(second), first.checked_uadd(second)))
    } else {
        (first.sub(second), shared_flags(rw, [op, inner_op], first.checked_ssub(second), first.checked_usub(second)))
    };
    let constant = Constant::of(rw, Attr::scalar(rw, inner.variable.ty(rw), constant.into()));
    let (def, operands) = match (variable_is_subtracted, inner_is_subtracted && outer.constant_is_subtracted) {
        (true, _) => (SubI::DEF, [constant, inner.variable]),
        (false, true) => (SubI::DEF, [inner.variable, constant]),
        (false, false) => (AddI::DEF, [inner.variable, constant]),
    };
    replace_wrapping(rw, op, def, operands, flags);
    Some(())
}

/// `x + y * -1` is `x - y`.
fn add_negated_product(rw: &mut Rewriter, add: AddI) -> Option<()> {
    let negated = |value: Value| {
        value
            .defined_by::<MulI>(rw)
            .filter(|product| is_int(rw, product.rhs(rw), ApInt::is_all_ones))
            .map(|product| product.lhs(rw))
    };
    let (lhs, rhs) = (add.lhs(rw), add.rhs(rw));
    let operands = negated(rhs).map(|y| [lhs, y]).or_else(|| negated(lhs).map(|y| [rhs, y]))?;
    replace_wrapping(rw, add.into(), SubI::DEF, operands, Overflow::NONE);
    Some(())
}

/// `(x - y) - x` is `0 - y`.
fn subtract_minuend(rw: &mut Rewriter, outer: SubI) -> Option<()> {
    let inner = outer.lhs(rw).defined_by::<SubI>(rw).filter(|inner| inner.lhs(rw) == outer.rhs(rw))?;
    let (y, flags) = (inner.rhs(rw), inner.overflow_flags(rw) & outer.overflow_flags(rw));
    let zero = splat(rw, y.ty(rw), 0)?;
    replace_wrapping(rw, outer.into(), SubI::DEF, [zero, y], flags);
    Some(())
}

/// `(x * 2) * 3` is `x * 6`.
fn merge_constant_factors(rw: &mut Rewriter, outer: MulI) -> Option<()> {
    let inner = outer.lhs(rw).defined_by::<MulI>(rw)?;
    let (a, b, x) = (scalar_constant(rw, inner.rhs(rw))?, scalar_constant(rw, outer.rhs(rw))?, inner.lhs(rw));
    let flags = shared_flags(rw, [outer.into(), inner.into()], a.checked_smul(&b), a.checked_umul(&b));
    let product = Constant::of(rw, Attr::scalar(rw, x.ty(rw), a.mul(&b).into()));
    replace_wrapping(rw, outer.into(), MulI::DEF, [x, product], flags);
    Some(())
}

fn keep_first_result(rw: &mut Rewriter, op: Op, plain: &'static OpDef) -> Option<()> {
    require(op.result(rw, 1).is_unused(rw))?;
    let (lhs, rhs) = (op.operand(rw, 0), op.operand(rw, 1));
    let first = Wrapping::build(rw, plain, lhs, rhs).result(rw);
    rw.replace_all_uses(op.result(rw, 0), first);
    rw.erase_op(op);
    Some(())
}

fn drop_unused_carry(rw: &mut Rewriter, op: AddUIExtended) -> Option<()> {
    keep_first_result(rw, op.0, AddI::DEF)
}

fn drop_unused_high_half(rw: &mut Rewriter, op: MulExtended) -> Option<()> {
    keep_first_result(rw, op.0, MulI::DEF)
}

/// The high half of `x * 1` is the sign of `x`.
fn signed_product_with_one(rw: &mut Rewriter, op: MulSIExtended) -> Option<()> {
    let x = op.lhs(rw);
    require(
        is_int(rw, op.rhs(rw), |factor| factor.is_one() && factor.is_positive()) && x.ty(rw).element(rw) != Type::INDEX,
    )?;
    let zero = splat(rw, x.ty(rw), 0)?;
    let is_negative = CmpI::build(rw, x, zero, CmpIPredicate::Slt).result(rw);
    let sign = ExtSI::build(rw, x.ty(rw), is_negative).result(rw);
    rw.replace_op(op.into(), &[x, sign]);
    Some(())
}

fn extension(signed: bool) -> &'static OpDef {
    if signed { ExtSI::DEF } else { ExtUI::DEF }
}

/// `ext(x) & ext(y)` is `ext(x & y)`.
fn narrow_bitwise_op(rw: &mut Rewriter, op: Op) -> Option<()> {
    let ((x, signed), (y, other)) = (extended(rw, op.operand(rw, 0))?, extended(rw, op.operand(rw, 1))?);
    require(signed == other && x.ty(rw) == y.ty(rw))?;
    let narrow = IntBinary::build(rw, op.def(rw), x, y).result(rw);
    let wide = Cast::build(rw, extension(signed), op.result(rw, 0).ty(rw), narrow);
    rw.replace_op_with(op, wide);
    Some(())
}

/// `-x * -y` is `x * y`, and likewise for division.
fn cancel_negations(rw: &mut Rewriter, op: Op) -> Option<()> {
    let [x, y] =
        [0, 1].map(|position| op.operand(rw, position).defined_by::<NegF>(rw).map(|negation| negation.operand(rw)));
    rw.set_operands(op, &[x?, y?]);
    Some(())
}

/// Two casts in a row that one can do.
fn merge_casts(rw: &mut Rewriter, op: Op) -> Option<()> {
    use Conversion::*;
    let (middle, result) = (op.operand(rw, 0), op.result(rw, 0));
    let (inner, source) = converted(rw, middle)?;
    let narrows = width(rw, source) > width(rw, result);
    let def = match (inner, Conversion::of(rw, op)?) {
        (ExtendInt { signed: false }, ExtendInt { signed: true }) => ExtUI::DEF,
        (ExtendInt { signed }, ExtendInt { signed: again } | Index { signed: again }) if signed == again => op.def(rw),
        (ExtendInt { signed }, TruncateInt) if !narrows => extension(signed),
        (ExtendInt { .. } | TruncateInt, TruncateInt) => {
            // What the flags promise of the middle value says nothing of the source's dropped bits.
            TruncI(op).set_overflow_flags(
                rw,
                middle
                    .defined_by::<TruncI>(rw)
                    .map_or(Overflow::NONE, |first| first.overflow_flags(rw) & TruncI(op).overflow_flags(rw)),
            );
            TruncI::DEF
        }
        (ExtendFloat, TruncateFloat) if narrows && is_exact_extension(rw, source.ty(rw), middle.ty(rw)) => TruncF::DEF,
        // Only if the first conversion is exact does the second round as a direct one would.
        (IntToFloat { signed }, TruncateFloat) if TruncF(op).roundingmode(rw).is_none() => {
            require(middle.ty(rw).element(rw).float_format(rw)?.precision() >= width(rw, source))?;
            if signed { SIToFP::DEF } else { UIToFP::DEF }
        }
        (Bits, Bits) => Bitcast::DEF,
        // A round trip is the identity only if the type in the middle drops no bit.
        (Index { signed }, Index { signed: again }) if signed == again && source.ty(rw) == result.ty(rw) => {
            require(width(rw, middle) >= width(rw, source))?;
            rw.replace_op(op, &[source]);
            return Some(());
        }
        _ => return None,
    };
    if def == op.def(rw) {
        rw.set_operand(op, 0, source);
    } else {
        let merged = Cast::build(rw, def, result.ty(rw), source);
        rw.replace_op_with(op, merged);
    }
    Some(())
}

/// A truncation that drops just the bits that a signed shift filled does not need them to be the sign.
fn truncated_shift_ignores_sign(rw: &mut Rewriter, truncation: TruncI) -> Option<()> {
    let shift = truncation.input(rw).defined_by::<ShRSI>(rw)?;
    let (x, amount) = (shift.lhs(rw), shift.rhs(rw));
    let dropped = width(rw, x) - width(rw, truncation.result(rw));
    require(matchers::int(rw, amount.constant(rw))?.to_u64() == Some(dropped.into()))?;
    let unsigned = ShRUI::build(rw, x, amount);
    unsigned.set_is_exact(rw, shift.is_exact(rw));
    truncation.set_overflow_flags(rw, Overflow::NONE);
    truncation.set_input(rw, unsigned.result(rw));
    Some(())
}

/// A select inside one with the same condition always picks the same side.
fn skip_nested_select(rw: &mut Rewriter, select: Select) -> Option<()> {
    let (side, inner) = [2, 1].into_iter().find_map(|side| {
        let inner = select.0.operand(rw, side).defined_by::<Select>(rw)?;
        (inner != select && inner.condition(rw) == select.condition(rw)).then_some((side, inner))
    })?;
    rw.set_operand(select.0, side, inner.0.operand(rw, side));
    Some(())
}

fn select_on_negation(rw: &mut Rewriter, select: Select) -> Option<()> {
    let condition = negated_operand(rw, select.condition(rw))?;
    rw.set_operands(select.0, &[condition, select.false_value(rw), select.true_value(rw)]);
    Some(())
}

/// Choosing between one and zero is the condition, or its negation, extended.
fn select_of_bits(rw: &mut Rewriter, select: Select) -> Option<()> {
    let (ty, mut bit) = (select.result(rw).ty(rw), select.condition(rw));
    require(ty.is_signless_int(rw))?;
    let (if_true, if_false) =
        (scalar_constant(rw, select.true_value(rw))?, scalar_constant(rw, select.false_value(rw))?);
    require((if_true.is_one() && if_false.is_zero()) || (if_true.is_zero() && if_false.is_one()))?;
    if if_true.is_zero() {
        let one = Constant::bool(rw, true);
        bit = XOrI::build(rw, bit, one).result(rw);
    }
    if ty != Type::I1 {
        bit = ExtUI::build(rw, ty, bit).result(rw);
    }
    rw.replace_op(select.0, &[bit]);
    Some(())
}
