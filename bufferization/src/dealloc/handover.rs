//! What becomes of the owners that end at an edge: an operand of the edge takes over, or they are freed.

use purlin_ir::{Ir, Op, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::address::Address;
use super::ownership::{Extras, Owners, Ownership, Pointee, Receivers, include, starts_owned};

/// Positions among the slots of a handover.
type Slots = SmallVec<[usize; 2]>;

/// Each owner that ends at an edge, with what becomes of it.
type Disposals = Vec<(Value, Disposal)>;

/// One operand that travels along an edge.
pub(super) struct Slot {
    pub value: Value,
    /// The arguments and results that receive it; none for a function's result.
    pub receivers: SmallVec<[Value; 2]>,
}

/// What becomes of an owner that does not outlive an edge.
pub(super) enum Disposal {
    /// No slot points into it.
    Freed,
    /// This slot is its buffer, and takes over.
    ///
    /// ```mlir
    /// %m = memref.alloc()
    /// %v = memref.cast %m
    /// scf.yield %v                // The result that receives %v owns the buffer.
    /// ```
    Taken(usize),
    /// The first of these slots that turns out to be its buffer takes over. If none is, it is freed.
    ///
    /// ```mlir
    /// %m = memref.alloc()
    /// %s = arith.select %c, %m, %argument
    /// scf.yield %s                // With a flag: whether the addresses of %s and %m are equal.
    /// ```
    Compared(Slots),
}

/// Which edge a handover is on.
#[derive(Clone, Copy)]
pub(super) enum Edge {
    /// Into an op's regions, or out of one of them.
    Region,
    /// To this successor of a branch.
    Branch(usize),
    Return,
}

pub(super) struct Handover {
    pub op: Op,
    pub edge: Edge,
    pub slots: Vec<Slot>,
    pub disposals: Disposals,
}

/// What the receivers of one slot learn.
pub(super) struct Arrival {
    pub extras: Extras,
    /// The owners that outlive the edge, and that it may point into.
    pub borrowed: Owners,
    /// The other slots that may take over its buffer.
    pub siblings: Slots,
}

/// Decides the disposal of each `ending` owner, given what each slot points into. The error is an owner that may leave
/// in a slot of which nothing can tell the allocation.
pub(super) fn decide(
    ir: &Ir,
    receivers: &Receivers,
    slots: &[Slot],
    pointees: &[&Pointee],
    ending: &[Value],
) -> Result<(Disposals, Vec<Arrival>), Value> {
    let mut pointing: FxHashMap<Value, Slots> = ending.iter().map(|owner| (*owner, Slots::new())).collect();
    let mut arrivals = Vec::with_capacity(slots.len());
    for (position, (slot, pointee)) in slots.iter().zip(pointees).enumerate() {
        let mut borrowed = Owners::new();
        for owner in &pointee.owners {
            match pointing.get_mut(owner) {
                Some(candidates) => candidates.push(position),
                None => borrowed.push(*owner),
            }
        }
        let address = if slot.value.ty(ir).is_memref(ir) { pointee.address } else { Address::Lost };
        let extras = Extras { ownership: Ownership::Never, address };
        arrivals.push(Arrival { extras, borrowed, siblings: Slots::new() });
    }
    let mut disposals = Vec::new();
    for &owner in ending {
        let candidates = &pointing[&owner];
        let disposal = match candidates.iter().copied().find(|slot| pointees[*slot].base == Some(owner)) {
            Some(slot) if slots[slot].value.ty(ir).is_memref(ir) => Disposal::Taken(slot),
            None if candidates.is_empty() => Disposal::Freed,
            None if candidates.iter().all(|&slot| arrivals[slot].extras.address != Address::Lost) => {
                Disposal::Compared(candidates.clone())
            }
            _ => return Err(owner),
        };
        let always_owns = starts_owned(ir, owner) || receivers.extras(owner).ownership == Ownership::Always;
        announce(&disposal, always_owns, candidates, &mut arrivals);
        disposals.push((owner, disposal));
    }
    Ok((disposals, arrivals))
}

/// Tells the slots that may take over a buffer that they own it, and the other `candidates` who then does.
fn announce(disposal: &Disposal, always_owns: bool, candidates: &[usize], arrivals: &mut [Arrival]) {
    let (takers, is_sure) = match disposal {
        Disposal::Freed => return,
        Disposal::Taken(slot) => (std::slice::from_ref(slot), always_owns),
        Disposal::Compared(slots) => (&slots[..], false),
    };
    for &slot in takers {
        let gets = &mut arrivals[slot].extras.ownership;
        *gets = if is_sure || *gets == Ownership::Always { Ownership::Always } else { Ownership::Sometimes };
    }
    for &slot in candidates {
        arrivals[slot].siblings.extend(takers.iter().copied().filter(|taker| *taker != slot));
    }
}

/// Lets each memref slot bring whatever any of them brings, which is always safe. News then need not move through a
/// loop that rotates many buffers by one slot in each sweep.
pub(super) fn widen(ir: &Ir, slots: &[Slot], arrivals: &mut [Arrival]) {
    let (mut borrowed, mut address) = (Owners::new(), Address::Own);
    for arrival in &*arrivals {
        include(&mut borrowed, &arrival.borrowed);
        address = address.max(arrival.extras.address.min(Address::Carried));
    }
    for (_, arrival) in slots.iter().zip(arrivals).filter(|(slot, _)| slot.value.ty(ir).is_memref(ir)) {
        arrival.extras = Extras { ownership: Ownership::Sometimes, address: arrival.extras.address.max(address) };
        arrival.borrowed = borrowed.clone();
    }
}
