//! The conditions that branches and assertions make sure of, for value bounds.

use purlin_ir::{Context, Ir, Op};
use purlin_value_bounds::{Assertion, Condition, Guard, Quantity, TwoWay, switch_condition};

use crate::{Assert, CondBr, Switch};

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Guard, Assert>(&Assertion);
    ctx.attach::<dyn Guard, CondBr>(&TwoWay);
    ctx.attach::<dyn Guard, Switch>(&SwitchGuard);
}

struct SwitchGuard;

impl Guard for SwitchGuard {
    fn along_edge(&self, ir: &Ir, op: Op, successor: usize) -> Option<Condition> {
        let flag = Quantity::of_integer(ir, Switch(op).flag(ir))?.value();
        let taken = match successor.checked_sub(1) {
            Some(case) => Some(Switch(op).case_values(ir)?.as_dense(ir)?.get(case).as_int()?.to_i64()?),
            None => None,
        };
        Some(switch_condition(flag, Switch(op).values(ir).filter_map(|case| case.to_i64()), taken))
    }
}
