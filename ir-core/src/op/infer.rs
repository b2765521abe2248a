//! Working out result types from a declaration's rules.

use super::format::Slot;
use crate::{Arity, Ir, Op, Result, TypeRule, Types, bail};

/// The types that an existing op has at a slot of its declaration.
pub(crate) fn slot_types(ir: &Ir, op: Op, slot: Slot) -> Types {
    match slot {
        Slot::Property(_) => Types::from_slice(op.properties(ir)[slot.index()].and_then(|attr| attr.ty(ir)).as_slice()),
        _ => ir.types_of(op.slot_values(ir, slot)),
    }
}

/// The result types of an op that has no results yet.
pub(crate) fn infer_result_types(ir: &Ir, op: Op) -> Result<Types> {
    let def = op.def(ir);
    if let Some(infer) = def.hooks.infer {
        return infer(ir, op);
    }
    let mut types = Types::new();
    for result in def.signature.results {
        if let (Arity::One, Some(only)) = (result.arity, result.constraint.only)
            && !matches!(result.rule, TypeRule::Derived(..))
        {
            types.push(only);
            continue;
        }
        let sources = match (result.rule, result.constraint.only) {
            (TypeRule::Derived(Slot::ResultType(earlier), _), _) => {
                types.get(usize::from(earlier)).copied().into_iter().collect()
            }
            (TypeRule::Derived(slot, _), _) => slot_types(ir, op, slot),
            (_, only) => only.into_iter().collect(),
        };
        if result.arity == Arity::One && sources.is_empty() {
            bail!("has nothing to infer the type of its result '{}' from", result.name);
        }
        for source in sources.into_iter().take(if result.arity == Arity::One { 1 } else { usize::MAX }) {
            match if let TypeRule::Derived(_, derive) = result.rule { derive(ir, source) } else { Some(source) } {
                Some(ty) => types.push(ty),
                None => bail!("cannot infer the type of its result '{}' from {}", result.name, source.display(ir)),
            }
        }
    }
    Ok(types)
}
