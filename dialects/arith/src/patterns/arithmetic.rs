//! The canonical forms of sums and products.

use purlin_interfaces::require;
use purlin_ir::number::ApInt;
use purlin_ir::{Attr, Ir, Op, OpDef, Rewriter, Type, Value};

use crate::matchers::{is_int, scalar_constant, splat};
use crate::*;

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
pub(super) fn merge_added_constants(rw: &mut Rewriter, op: Op) -> Option<()> {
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
pub(super) fn add_negated_product(rw: &mut Rewriter, add: AddI) -> Option<()> {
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
pub(super) fn subtract_minuend(rw: &mut Rewriter, outer: SubI) -> Option<()> {
    let inner = outer.lhs(rw).defined_by::<SubI>(rw).filter(|inner| inner.lhs(rw) == outer.rhs(rw))?;
    let (y, flags) = (inner.rhs(rw), inner.overflow_flags(rw) & outer.overflow_flags(rw));
    let zero = splat(rw, y.ty(rw), 0)?;
    replace_wrapping(rw, outer.into(), SubI::DEF, [zero, y], flags);
    Some(())
}

/// `(x * 2) * 3` is `x * 6`.
pub(super) fn merge_constant_factors(rw: &mut Rewriter, outer: MulI) -> Option<()> {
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

pub(super) fn drop_unused_carry(rw: &mut Rewriter, op: AddUIExtended) -> Option<()> {
    keep_first_result(rw, op.0, AddI::DEF)
}

pub(super) fn drop_unused_high_half(rw: &mut Rewriter, op: MulExtended) -> Option<()> {
    keep_first_result(rw, op.0, MulI::DEF)
}

/// The high half of `x * 1` is the sign of `x`.
pub(super) fn signed_product_with_one(rw: &mut Rewriter, op: MulSIExtended) -> Option<()> {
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

/// `-x * -y` is `x * y`, and likewise for division.
pub(super) fn cancel_negations(rw: &mut Rewriter, op: Op) -> Option<()> {
    let [x, y] =
        [0, 1].map(|position| op.operand(rw, position).defined_by::<NegF>(rw).map(|negation| negation.operand(rw)));
    rw.set_operands(op, &[x?, y?]);
    Some(())
}
