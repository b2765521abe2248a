//! Builds what the plan decided: flags, frees, and copies of results that are not the function's to give.

use purlin_interfaces::Branch;
use purlin_ir::{Op, Owner, Point, Result, Rewriter, Type, Value, Values};
use rustc_hash::FxHashMap;

use super::address::Addresses;
use super::flag::Flag;
use super::handover::{Disposal, Edge, Handover, Slot};
use super::plan::Plan;
use crate::emit;
use crate::explain::give_reason;

/// The flag of each owner that has one. All other owners always own their buffer.
struct Flags(FxHashMap<Value, Value>);

impl Flags {
    fn of(&self, owner: Value) -> Flag {
        self.0.get(&owner).map_or(Flag::Known(true), |flag| Flag::Computed(*flag))
    }
}

pub(super) fn apply(rw: &mut Rewriter, plan: Plan) -> Result {
    let flags = Flags(add_beside(rw, &plan.flagged, Type::I1));
    rw.count("ownership flags", plan.flagged.len() as u64);
    let carried = plan.carries_addresses.then(|| add_beside(rw, &plan.addressed, Type::INDEX));
    let mut addresses = Addresses(carried);
    for &(block, after, owner) in plan.frees.iter().rev() {
        rw.point = after.map_or(Point::start(rw, block), |op| Point::after(rw, op));
        rw.location = owner.location(rw);
        free(rw, owner, flags.of(owner));
    }
    if plan.carries_addresses {
        plan.choices.iter().for_each(|(result, choices)| addresses.carry_to(rw, *result, choices));
    }
    for handover in &plan.handovers {
        rw.before(handover.op);
        let op = own_edge(rw, handover)?;
        let owned = settle(rw, handover, &flags, &addresses);
        let needs =
            |slot: &Slot, extra: &FxHashMap<Value, Value>| slot.receivers.iter().any(|it| extra.contains_key(it));
        let flagged = handover.slots.iter().zip(&owned).filter(|(slot, _)| needs(slot, &flags.0));
        let mut extras: Values = flagged.map(|(_, flag)| flag.value(rw)).collect();
        let addressed = handover.slots.iter().filter(|slot| addresses.0.as_ref().is_some_and(|all| needs(slot, all)));
        extras.extend(addressed.map(|slot| addresses.of(rw, slot.value)));
        match handover.edge {
            Edge::Return => give_results(rw, op, &owned, |value| plan.trusted.contains(&value)),
            _ if extras.is_empty() => {}
            Edge::Region => {
                let last = op.def(rw).signature.operands.len() - 1;
                rw.set_operand_group(op, last, &[op.operand_group(rw, last), &extras].concat());
            }
            Edge::Branch(successor) => {
                let (model, successor) = (op.require::<dyn Branch>(rw)?, if op == handover.op { successor } else { 0 });
                let operands = [&op.operands(rw)[model.forwarded(rw, op, successor)], &extras].concat();
                model.set_forwarded(rw, op, successor, &operands);
            }
        }
    }
    Ok(())
}

/// Adds an argument or a result of a type for each receiver, after all others of its block or op.
fn add_beside(rw: &mut Rewriter, receivers: &[Value], ty: Type) -> FxHashMap<Value, Value> {
    let add = |&receiver: &Value| match receiver.owner(rw) {
        Owner::Op(op) => (receiver, rw.add_results(op, &[ty])[0]),
        Owner::Block(block) => (receiver, rw.add_argument(block, ty)),
    };
    receivers.iter().map(add).collect()
}

fn free(rw: &mut Rewriter, owner: Value, flag: Flag) {
    flag.when(rw, |rw| emit::free(rw, owner));
    rw.count("frees", 1);
}

/// The op that takes the handover's edge and no other. If that needs a new block, building goes on there.
fn own_edge(rw: &mut Rewriter, handover: &Handover) -> Result<Op> {
    let op = handover.op;
    let has_work = handover.disposals.iter().any(|(_, disposal)| !matches!(disposal, Disposal::Taken(_)));
    let (Edge::Branch(successor), true, 2..) = (handover.edge, has_work, op.successors(rw).len()) else {
        return Ok(op);
    };
    let (model, target) = (op.require::<dyn Branch>(rw)?, op.successors(rw)[successor]);
    let passed = Values::from_slice(&op.operands(rw)[model.forwarded(rw, op, successor)]);
    let (between, home) = (rw.new_detached_block(&[]), op.parent_block(rw).expect("a branch is in a block"));
    rw.move_block(between, home.parent_region(rw).expect("its block is in a region"), home.next(rw));
    model.set_forwarded(rw, op, successor, &[]);
    rw.set_successor(op, successor, between);
    rw.at_end(between);
    let jump = purlin_cf::Br::build(rw, &passed, target).op();
    rw.before(jump);
    Ok(jump)
}

/// Frees what nothing takes over, and returns whether each slot owns its buffer.
fn settle(rw: &mut Rewriter, handover: &Handover, flags: &Flags, addresses: &Addresses) -> Vec<Flag> {
    let (mut owned, mut unclaimed) = (vec![Flag::Known(false); handover.slots.len()], Vec::new());
    for (owner, disposal) in &handover.disposals {
        let mut left = flags.of(*owner);
        match disposal {
            Disposal::Freed => {}
            Disposal::Taken(slot) => {
                owned[*slot] = owned[*slot].or(rw, std::mem::replace(&mut left, Flag::Known(false)))
            }
            Disposal::Compared(slots) => {
                for &slot in slots {
                    let is_same = Flag::same_allocation(rw, addresses, *owner, handover.slots[slot].value);
                    let taken = left.and(rw, is_same);
                    (owned[slot], left) = (owned[slot].or(rw, taken), left.and_not(rw, is_same));
                }
            }
        }
        unclaimed.extend((left != Flag::Known(false)).then_some((*owner, left)));
    }
    unclaimed.into_iter().for_each(|(owner, left)| free(rw, owner, left));
    owned
}

const NOT_OWNED: &str = "the caller owns each result, and this buffer is an argument, a constant or another result";

/// Copies each returned buffer that the function does not own.
///
/// ```mlir
/// return %argument, %m, %m    // The first and the third are copied, so that the caller can free all three.
/// ```
fn give_results(rw: &mut Rewriter, exit: Op, owned: &[Flag], is_trusted: impl Fn(Value) -> bool) {
    let returned: Vec<_> = exit.operand_uses(rw).filter(|operand| operand.value(rw).ty(rw).is_memref(rw)).collect();
    for (operand, owned) in returned.into_iter().zip(owned) {
        let (buffer, ty) = (operand.value(rw), operand.value(rw).ty(rw));
        let duplicate = |rw: &mut Rewriter| {
            let (new, copy) = emit::duplicate(rw, buffer, ty, crate::Options::default().alignment);
            give_reason(rw, copy, NOT_OWNED);
            new
        };
        let given = match *owned {
            _ if is_trusted(buffer) => buffer,
            Flag::Known(true) => buffer,
            Flag::Known(false) => duplicate(rw),
            Flag::Computed(owned) => {
                let side =
                    |rw: &mut Rewriter, owned: bool| [if owned { buffer } else { duplicate(rw) }].as_slice().into();
                purlin_scf::If::create(rw, &[ty], owned, side).op().result(rw, 0)
            }
        };
        rw.set_use(operand, given);
    }
}
