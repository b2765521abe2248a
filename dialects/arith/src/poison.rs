//! When a result is poison.

use purlin_interfaces::{CreatesPoison, local_range};
use purlin_ir::number::{ApInt, IntOperation, Scalar};
use purlin_ir::{Context, Ir, Op, OpView};

use crate::matchers::width;
use crate::*;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach_to::<dyn CreatesPoison>(&[Wrapping::DEFS, Dividing::DEFS, TruncI::DEFS].concat(), &Flagged);
    ctx.attach_to::<dyn CreatesPoison>(&[FPToSI::DEF, FPToUI::DEF], &|_: &Ir, _| true);
}

/// The ops that may have `nsw`, `nuw` or `exact`.
struct Flagged;

fn overflow_flags(ir: &Ir, op: Op) -> Overflow {
    let of_truncation = || op.cast::<TruncI>(ir).map(|op| op.overflow_flags(ir));
    op.cast::<Wrapping>(ir).map(|op| op.overflow_flags(ir)).or_else(of_truncation).unwrap_or(Overflow::NONE)
}

fn is_exact(ir: &Ir, op: Op) -> bool {
    op.cast::<Dividing>(ir).is_some_and(|op| op.is_exact(ir))
}

fn may_shift_too_far(ir: &Ir, op: Op) -> bool {
    use IntOperation::*;
    if !matches!(op.def(ir).row(), Some(Shl | ShrS | ShrU)) {
        return false;
    }
    let amount = op.operand(ir, 1);
    let most = local_range(ir, amount).and_then(|range| range.umax.to_u64());
    most.is_none_or(|most| most >= width(ir, amount).into())
}

impl CreatesPoison for Flagged {
    fn may_create_poison(&self, ir: &Ir, op: Op) -> bool {
        overflow_flags(ir, op) != Overflow::NONE || is_exact(ir, op) || may_shift_too_far(ir, op)
    }

    fn breaks_promise(&self, ir: &Ir, op: Op, operands: &[Scalar]) -> bool {
        let flags = overflow_flags(ir, op);
        if flags == Overflow::NONE && !is_exact(ir, op) {
            return false;
        }
        let (Some(a), Some(b)) = (operands[0].as_int(), operands[operands.len() - 1].as_int()) else { return false };
        let wraps = |signed: Option<ApInt>, unsigned: Option<ApInt>| {
            flags.contains(Overflow::NSW) && signed.is_none() || flags.contains(Overflow::NUW) && unsigned.is_none()
        };
        match op.def(ir).row() {
            Some(IntOperation::Add) => wraps(a.checked_sadd(b), a.checked_uadd(b)),
            Some(IntOperation::Sub) => wraps(a.checked_ssub(b), a.checked_usub(b)),
            Some(IntOperation::Mul) => wraps(a.checked_smul(b), a.checked_umul(b)),
            Some(IntOperation::Shl) => wraps(a.checked_sshl(b), a.checked_ushl(b)),
            Some(IntOperation::DivS) => a.srem(b).is_some_and(|rest| !rest.is_zero()),
            Some(IntOperation::DivU) => a.urem(b).is_some_and(|rest| !rest.is_zero()),
            Some(_) => !a.is_zero() && b.to_u64().is_none_or(|shift| shift > a.trailing_zeros().into()),
            None => {
                let narrow = a.zext_or_trunc(width(ir, op.result(ir, 0)));
                let unchanged = |back: ApInt| (back == *a).then_some(back);
                wraps(unchanged(narrow.sext_or_trunc(a.width())), unchanged(narrow.zext_or_trunc(a.width())))
            }
        }
    }
}
