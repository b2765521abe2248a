//! What the ops say about indices and sizes, for value bounds.

use purlin_ir::affine::AffineExpr;
use purlin_ir::{Context, Op};
use purlin_value_bounds::{Facts, Quantity, ValueBounds};

use crate::*;

pub(crate) fn register(ctx: &mut Context) {
    let binary = [AddI::DEF, SubI::DEF, MulI::DEF, FloorDivSI::DEF, CeilDivSI::DEF, MinSI::DEF, MaxSI::DEF];
    ctx.attach_to::<dyn ValueBounds>(&binary, &arithmetic);
}

fn arithmetic(facts: &mut Facts, op: Op, subject: Quantity) {
    let ir = facts.ir;
    if let Quantity::Size(..) = subject {
        return facts.is(subject.of(op.operand(ir, 0)));
    }
    let [lhs, rhs]: [AffineExpr; 2] = [0, 1].map(|position| facts.of(op.operand(ir, position)));
    let value = match op.def(ir) {
        def if def == AddI::DEF => lhs + rhs,
        def if def == SubI::DEF => lhs - rhs,
        def if def == MulI::DEF => lhs * rhs,
        def if def == MinSI::DEF => facts.min([lhs, rhs]),
        def if def == MaxSI::DEF => facts.max([lhs, rhs]),
        // An affine division needs a positive divisor.
        _ if rhs.as_const() < Some(1) => return,
        def if def == FloorDivSI::DEF => lhs.floor_div(rhs),
        _ => lhs.ceil_div(rhs),
    };
    facts.equals(value);
}
