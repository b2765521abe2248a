//! The conditions under which regions run, for value bounds. The other interfaces say the rest.

use purlin_ir::{Context, Ir, Op, Region};
use purlin_value_bounds::{Condition, Facts, Guard, Quantity, TwoWay, ValueBounds, switch_condition};

use crate::{If, IndexSwitch, While};

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Guard, If>(&TwoWay);
    ctx.attach::<dyn Guard, IndexSwitch>(&SwitchGuard);
    ctx.attach::<dyn Guard, While>(&WhileGuard);
    ctx.attach::<dyn ValueBounds, While>(&forwarded);
}

struct SwitchGuard;

impl Guard for SwitchGuard {
    fn inside(&self, ir: &Ir, op: Op, region: Region) -> Option<Condition> {
        let cases = IndexSwitch(op).cases(ir);
        let taken = region.position(ir).checked_sub(1).map(|case| cases[case]);
        Some(switch_condition(IndexSwitch(op).argument(ir), cases.iter().copied(), taken))
    }
}

/// The condition speaks of the first region's values, as its latest run left them.
struct WhileGuard;

impl Guard for WhileGuard {
    fn inside(&self, ir: &Ir, op: Op, region: Region) -> Option<Condition> {
        (region == While(op).after(ir)).then(|| Condition::Is(While(op).condition_op(ir).condition(ir), true))
    }

    fn after(&self, ir: &Ir, op: Op) -> Option<Condition> {
        Some(Condition::Is(While(op).condition_op(ir).condition(ir), false))
    }
}

/// The second region's arguments, and the results, are what the latest run of the first region passed on.
fn forwarded(facts: &mut Facts, op: Op, subject: Quantity) {
    let (ir, op, value) = (facts.ir, While(op), subject.value());
    if value.parent_region(ir) != Some(op.before(ir)) {
        facts.is(subject.of(op.condition_op(ir).arguments(ir)[value.position(ir)]));
    }
}
