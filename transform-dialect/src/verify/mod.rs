//! The ops' verifiers.

pub mod matchers;
mod options;
pub mod schedules;
mod script;

pub use options::*;
use purlin_interfaces::{EffectKind, own_effects};
use purlin_ir::{Attr, AttrHost, Ir, Op, Result, Traits, Type, bail, ensure};
use rustc_hash::FxHashSet;
pub use script::*;

use crate::HandleKind;
use crate::effects::{PAYLOAD, runs_steps};

/// Checks that a transform op says what it does to each of its handles.
pub fn effects(ir: &Ir, op: Op) -> Result {
    if runs_steps(ir, op) {
        return Ok(());
    }
    let Some(effects) = own_effects(ir, op) else { bail!("is a transform op, so it must state its effects") };
    let stated: FxHashSet<_> = effects.iter().filter_map(|effect| effect.value).collect();
    let with = |kind| effects.iter().filter(|it| it.kind == kind).filter_map(|it| it.value).collect::<FxHashSet<_>>();
    let (allocated, freed) = (with(EffectKind::Allocate), with(EffectKind::Free));
    let modifies = effects.iter().any(|effect| effect.kind == EffectKind::Write && effect.resource == PAYLOAD);
    for (position, operand) in op.operands(ir).iter().enumerate() {
        ensure!(stated.contains(operand), "must state an effect on its operand #{position}");
        ensure!(!allocated.contains(operand), "cannot allocate its operand #{position}");
        ensure!(
            modifies || !freed.contains(operand),
            "consumes its operand #{position}, so it must modify the payload"
        );
    }
    match op.results(ir).iter().position(|result| !allocated.contains(result)) {
        Some(position) => bail!("must state that it allocates its result #{position}"),
        None => Ok(()),
    }
}

/// Checks that two lists of handles have one length and hold the same kinds of thing.
fn same_kinds(ir: &Ir, (what, found): (&str, &[Type]), (other, wanted): (&str, &[Type])) -> Result {
    let kinds = |types: &[Type]| types.iter().map(|&ty| HandleKind::of(ir, ty)).collect::<Vec<_>>();
    if kinds(found) != kinds(wanted) {
        bail!(
            "needs {what} {} to be the same kinds of handle as {other} {}",
            ir.display_types(found),
            ir.display_types(wanted)
        );
    }
    Ok(())
}

/// Checks a `transform.*` attribute of any op.
pub fn mark(ir: &Ir, op: Op, host: AttrHost, name: &str, value: Attr) -> Result {
    match name {
        _ if host != AttrHost::Op => {}
        "with_named_sequence" => {
            ensure!(op.has(ir, Traits::SYMBOL_TABLE), "is no symbol table, so it cannot hold named sequences")
        }
        "target_tag" => ensure!(value.as_str(ir).is_some(), "needs a string for 'transform.target_tag'"),
        "silence_tracking_failures" | "consumed" | "readonly" => {
            ensure!(value == Attr::UNIT, "needs no value for 'transform.{name}'")
        }
        _ => bail!("has the unknown attribute 'transform.{name}'"),
    }
    Ok(())
}
