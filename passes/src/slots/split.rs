//! Scalar replacement of aggregates.

use std::collections::hash_map::Entry;

use purlin_interfaces::{MemorySlot, SlotAccess, slot_access};
use purlin_ir::{Ir, Op, Rewriter, Value};
use rustc_hash::FxHashMap;

/// Gives each part of an allocation in `root` a slot of its own, if every use is an access to one known part.
pub fn split_aggregates(rw: &mut Rewriter, root: Op) {
    let aggregates: Vec<Op> = root.walk(rw).filter(|&op| is_splittable(rw, op)).collect();
    // The latest access comes first, and the order of the text makes the output independent of that of the uses.
    let mut accesses: FxHashMap<Value, Vec<Op>> = aggregates.iter().map(|op| (op.result(rw, 0), Vec::new())).collect();
    for op in root.walk(rw) {
        let slot = op.model::<dyn SlotAccess>(rw).map(|access| access.slot(rw, op).value(rw));
        slot.and_then(|slot| accesses.get_mut(&slot)).into_iter().for_each(|list| list.push(op));
    }
    for aggregate in aggregates {
        split(rw, aggregate, &accesses[&aggregate.result(rw, 0)]);
    }
}

fn is_splittable(ir: &Ir, op: Op) -> bool {
    let names_part =
        |operand| slot_access(ir, operand).is_some_and(|access| access.part(ir, operand.user(ir)).is_some());
    op.model::<dyn MemorySlot>(ir).is_some_and(|slot| slot.held_type(ir, op).is_none())
        && op.result(ir, 0).uses(ir).all(names_part)
}

fn split(rw: &mut Rewriter, aggregate: Op, accesses: &[Op]) -> Option<()> {
    let mut parts = FxHashMap::default();
    let mut redirections = Vec::new();
    rw.before(aggregate);
    for &op in accesses.iter().rev() {
        let access = op.model::<dyn SlotAccess>(rw)?;
        let part = access.part(rw, op)?;
        if let Entry::Vacant(entry) = parts.entry(part) {
            entry.insert(aggregate.model::<dyn MemorySlot>(rw)?.build_part(rw, aggregate, part)?);
        }
        redirections.push((op, access, parts[&part]));
    }
    for (op, access, slot) in redirections {
        access.redirect(rw, op, slot);
    }
    rw.erase_op(aggregate);
    rw.count("aggregates split", 1);
    Some(())
}
