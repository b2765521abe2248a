//! Follows the owners through a function, and decides where each is freed or handed over.

use purlin_interfaces::{Branch, Function, RegionBranch, is_repetitive, view_source};
use purlin_ir::{Block, DominatorTree, Ir, Op, Region, Result, Traits, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::liveness::{self, Moment, operand_moment, region_moment};
use super::may_point;
use super::ownership::{Owners, Ownership, Pointee, Receivers, starts_owned};
use super::unmanaged::Unmanaged;
use crate::edges::all_edges;

/// One operand that travels along an edge.
pub(super) struct Slot {
    pub value: Value,
    /// The arguments and results that receive it; none for a function's result.
    pub receivers: SmallVec<[Value; 2]>,
}

/// What becomes of an owner that does not outlive an edge.
pub(super) enum Fate {
    Freed,
    /// This slot is its buffer, and takes over.
    Taken(usize),
    /// The first of these slots that turns out to be its buffer takes over. If none is, it is freed.
    Compared(SmallVec<[usize; 2]>),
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
    pub fates: Vec<(Value, Fate)>,
}

#[derive(Default)]
pub(super) struct Plan {
    /// Owners to free in a block: after an op, or else at the start.
    pub frees: Vec<(Block, Option<Op>, Value)>,
    pub handovers: Vec<Handover>,
    /// The arguments and results that need a flag, in their order within each block and op.
    pub flagged: Vec<Value>,
    /// Returned values that the input has made the caller's own.
    pub trusted: FxHashSet<Value>,
}

pub(super) fn plan(ir: &Ir, function: Function, unmanaged: &Unmanaged) -> Result<Plan> {
    let Some(body) = function.body(ir) else { return Ok(Plan::default()) };
    let (receivers, pointees, entered, plan) = Default::default();
    let mut planner = Planner { ir, unmanaged, receivers, pointees, entered, plan, is_stale: true };
    while std::mem::take(&mut planner.is_stale) {
        (planner.plan, planner.entered) = Default::default();
        planner.region(body, Owners::new())?;
    }
    let mut flagged: Vec<Value> = planner
        .entered
        .into_iter()
        .filter(|value| planner.receivers.ownership(*value) == Ownership::Sometimes)
        .collect();
    flagged.sort_unstable_by_key(|value| (value.position(ir), *value));
    Ok(Plan { flagged, ..planner.plan })
}

struct Planner<'a> {
    ir: &'a Ir,
    unmanaged: &'a Unmanaged,
    receivers: Receivers,
    pointees: FxHashMap<Value, Pointee>,
    /// The receivers that this sweep has defined. News about one of them makes the sweep stale.
    entered: FxHashSet<Value>,
    plan: Plan,
    is_stale: bool,
}

/// The owners that one block holds, each with the last moment at which something points into it.
#[derive(Default)]
struct Held {
    last_uses: FxHashMap<Value, Moment>,
    until: FxHashMap<Value, Moment>,
    /// Owners under each moment that they have had; only the latest counts.
    ending: FxHashMap<Moment, Owners>,
}

impl Held {
    fn hold(&mut self, owner: Value, moment: Moment) {
        self.until.insert(owner, moment);
        self.ending.entry(moment).or_default().push(owner);
    }

    fn keep_for(&mut self, value: Value, pointee: &Pointee) {
        let Some(&moment) = self.last_uses.get(&value) else { return };
        for &owner in &pointee.owners {
            if self.until.get(&owner).is_some_and(|until| *until < moment) {
                self.hold(owner, moment);
            }
        }
    }

    /// Gives up the owners that end at a moment and that `pick` picks.
    fn take(&mut self, moment: Moment, pick: impl Fn(Value) -> bool) -> Owners {
        let ending = self.ending.get(&moment).into_iter().flatten().copied();
        let mut taken: Owners = ending.filter(|owner| self.until.get(owner) == Some(&moment) && pick(*owner)).collect();
        taken.sort_unstable();
        taken.iter().for_each(|owner| _ = self.until.remove(owner));
        taken
    }
}

impl Planner<'_> {
    fn pointee(&self, value: Value) -> Pointee {
        self.pointees.get(&value).cloned().unwrap_or_default()
    }

    /// `moved` are the owners that the region takes over from the block around it.
    fn region(&mut self, region: Region, moved: Owners) -> Result {
        let ir = self.ir;
        if let Some(block) = region.only_block(ir) {
            return self.block(block, moved, &FxHashMap::default(), &mut FxHashMap::default());
        }
        let live_in = liveness::live_in(ir, region);
        let mut inherited: FxHashMap<Block, Owners> =
            region.first_block(ir).map(|entry| (entry, moved)).into_iter().collect();
        for block in DominatorTree::new(ir, region).reverse_post_order() {
            self.block(block, inherited.remove(&block).unwrap_or_default(), &live_in, &mut inherited)?;
        }
        Ok(())
    }

    fn block(
        &mut self,
        block: Block,
        owners: Owners,
        live_in: &FxHashMap<Block, Vec<Value>>,
        inherited: &mut FxHashMap<Block, Owners>,
    ) -> Result {
        let ir = self.ir;
        let ops: SmallVec<[Op; 8]> = block.ops(ir).collect();
        let Some((&last, body)) = ops.split_last() else { return Ok(()) };
        let mut held = Held { last_uses: liveness::last_uses(ir, &ops), ..Held::default() };
        let live_out = block.successors(ir).iter().filter_map(|next| live_in.get(next)).flatten();
        held.last_uses.extend(live_out.map(|value| (*value, region_moment(body.len()))));
        if !owners.is_empty() {
            owners.into_iter().for_each(|owner| held.hold(owner, 0));
            let from_before: Vec<Value> =
                held.last_uses.keys().copied().filter(|value| value.parent_block(ir) != Some(block)).collect();
            from_before.into_iter().for_each(|value| held.keep_for(value, &self.pointee(value)));
        }
        self.define(&mut held, block.arguments(ir), 0, None);
        self.plan.frees.extend(held.take(0, |_| true).into_iter().map(|owner| (block, None, owner)));
        let ends_open = !last.might_have(ir, Traits::TERMINATOR);
        for (position, &op) in ops.iter().enumerate().take(body.len() + usize::from(ends_open)) {
            self.op(&mut held, op, position)?;
            for moment in [operand_moment(position), region_moment(position)] {
                self.plan.frees.extend(held.take(moment, |_| true).into_iter().map(|owner| (block, Some(op), owner)));
            }
        }
        if ends_open {
            return Ok(());
        }
        last.regions(ir).iter().try_for_each(|region| self.region(*region, Owners::new()))?;
        let mut left: Owners = held.until.into_keys().collect();
        left.sort_unstable();
        self.terminator(last, left, live_in, inherited)
    }

    /// `op` is given for results that no edge reaches.
    fn define(&mut self, held: &mut Held, values: &[Value], moment: Moment, op: Option<Op>) {
        let ir = self.ir;
        let values: Values = values.iter().copied().filter(|value| may_point(ir, value.ty(ir))).collect();
        for &value in &values {
            let pointee = match op {
                _ if starts_owned(ir, value) && self.unmanaged.contains(value) => Pointee::default(),
                _ if starts_owned(ir, value) => Pointee::own(value),
                Some(op) => self.derived(op, value),
                None => {
                    self.entered.insert(value);
                    self.receivers.pointee(value)
                }
            };
            if pointee.base == Some(value) {
                held.hold(value, moment);
            }
            self.pointees.insert(value, pointee);
        }
        values.into_iter().for_each(|value| held.keep_for(value, &self.pointees[&value]));
    }

    /// A view points where its source does. Any other result may point wherever the op could look.
    fn derived(&self, op: Op, result: Value) -> Pointee {
        let ir = self.ir;
        if let Some(source) = view_source(ir, result) {
            let source = self.pointee(source);
            return Pointee { is_shifted: source.is_shifted || op.is::<purlin_memref::View>(ir), ..source };
        }
        let mut pointee = Pointee::default();
        for seen in op
            .operands(ir)
            .iter()
            .copied()
            .chain(liveness::captured(ir, op))
            .filter_map(|value| self.pointees.get(&value))
        {
            pointee.include(&seen.owners, seen.is_shifted);
        }
        pointee
    }

    fn op(&mut self, held: &mut Held, op: Op, position: usize) -> Result {
        let ir = self.ir;
        let has_edges = op.model::<dyn RegionBranch>(ir).is_some()
            && op.results(ir).iter().chain(op.operands(ir)).any(|v| may_point(ir, v.ty(ir)));
        let edges = if has_edges { all_edges(ir, op) } else { SmallVec::new() };
        let slots = self.region_slots(op, op);
        let mut moved = Owners::new();
        if !slots.is_empty() {
            let passed: Owners = slots.iter().flat_map(|slot| self.pointee(slot.value).owners).collect();
            let ending = held.take(operand_moment(position), |owner| passed.contains(&owner));
            self.hand_over(op, Edge::Region, slots, ending);
        } else if !edges.is_empty() && op.operands(ir).iter().all(|operand| !may_point(ir, operand.ty(ir))) {
            // If exactly one region runs, once, it can take over what dies here, and free it early or yield it.
            let runs_one = edges.iter().all(|(source, edge)| (*source == op) == edge.target.is_some());
            if runs_one && !op.regions(ir).iter().any(|region| is_repetitive(ir, *region)) {
                moved = held.take(region_moment(position), |_| true);
            }
        }
        // Most regions are scalar bodies, in which there is nothing to own.
        let has_buffers = || {
            let arguments = |op: Op| op.blocks(ir).flat_map(|block| block.arguments(ir));
            let mut defined = op.walk(ir).flat_map(|nested| nested.results(ir).iter().chain(arguments(nested)));
            defined.any(|value| may_point(ir, value.ty(ir)))
        };
        let is_involved = || !moved.is_empty() || has_buffers();
        if !op.regions(ir).is_empty() && is_involved() && Function::of(ir, op).is_none() {
            op.regions(ir).iter().try_for_each(|region| self.region(*region, moved.clone()))?;
        }
        let is_reached = edges.iter().any(|(_, edge)| edge.target.is_none() && !edge.inputs.is_empty());
        self.define(held, op.results(ir), region_moment(position), (!is_reached).then_some(op));
        Ok(())
    }

    /// The operands that `source` passes along the edges of `op`, in their order.
    fn region_slots(&mut self, op: Op, source: Op) -> Vec<Slot> {
        let ir = self.ir;
        if op.regions(ir).is_empty() || !source.operands(ir).iter().any(|operand| may_point(ir, operand.ty(ir))) {
            return Vec::new();
        }
        let edges = all_edges(ir, op).into_iter().filter(|(from, _)| *from == source);
        let mut flows: Vec<_> =
            edges.flat_map(|(_, edge)| edge.flows(ir, op, source)).filter(|(_, to)| may_point(ir, to.ty(ir))).collect();
        flows.sort_by_key(|(operand, _)| *operand);
        let slots = flows.chunk_by(|a, b| a.0 == b.0).map(|flows| {
            flows.iter().for_each(|(_, receiver)| self.receivers.link(flows[0].1, *receiver));
            Slot { value: flows[0].0.value(ir), receivers: flows.iter().map(|(_, receiver)| *receiver).collect() }
        });
        slots.collect()
    }

    fn terminator(
        &mut self,
        op: Op,
        held: Owners,
        live_in: &FxHashMap<Block, Vec<Value>>,
        inherited: &mut FxHashMap<Block, Owners>,
    ) -> Result {
        let ir = self.ir;
        let parent = op.parent_op(ir).expect("the terminator is in an op");
        for (successor, &block) in op.successors(ir).iter().enumerate() {
            let needed: FxHashSet<Value> =
                live_in.get(&block).into_iter().flatten().flat_map(|value| self.pointee(*value).owners).collect();
            let (kept, ending): (Owners, Owners) = held.iter().copied().partition(|owner| needed.contains(owner));
            inherited.insert(block, kept);
            if !ending.is_empty() || block.arguments(ir).iter().any(|argument| argument.ty(ir).is_memref(ir)) {
                let passed = &op.operands(ir)[op.require::<dyn Branch>(ir)?.forwarded(ir, op, successor)];
                let flows = passed.iter().zip(block.arguments(ir)).filter(|(value, _)| may_point(ir, value.ty(ir)));
                let slots =
                    flows.map(|(&value, &receiver)| Slot { value, receivers: [receiver].as_slice().into() }).collect();
                self.hand_over(op, Edge::Branch(successor), slots, ending);
            }
        }
        if !op.successors(ir).is_empty() {
            return Ok(());
        }
        if Function::of(ir, parent).is_some() && op.has(ir, Traits::RETURN_LIKE) {
            let returned = op.operands(ir).iter().copied().filter(|value| value.ty(ir).is_memref(ir));
            self.plan.trusted.extend(returned.clone().filter(|value| self.unmanaged.is_returned_by_hand(*value)));
            self.hand_over(
                op,
                Edge::Return,
                returned.map(|value| Slot { value, receivers: SmallVec::new() }).collect(),
                held,
            );
        } else {
            let slots = self.region_slots(parent, op);
            self.hand_over(op, Edge::Region, slots, held);
        }
        Ok(())
    }

    /// Decides what becomes of the owners that end at an edge, and tells the receivers.
    fn hand_over(&mut self, op: Op, edge: Edge, slots: Vec<Slot>, ending: Owners) {
        let ir = self.ir;
        let pointees: Vec<Pointee> = slots.iter().map(|slot| self.pointee(slot.value)).collect();
        let mut pointing =
            FxHashMap::<Value, SmallVec<[usize; 2]>>::from_iter(ending.iter().map(|owner| (*owner, SmallVec::new())));
        let mut borrowed = vec![Owners::new(); slots.len()];
        for (slot, pointee) in pointees.iter().enumerate() {
            for owner in &pointee.owners {
                pointing.get_mut(owner).map_or_else(|| borrowed[slot].push(*owner), |slots| slots.push(slot));
            }
        }
        let (mut gets, mut siblings) =
            (vec![Ownership::Never; slots.len()], vec![SmallVec::<[usize; 2]>::new(); slots.len()]);
        let mut fates = Vec::new();
        for owner in ending {
            let candidates = pointing.remove(&owner).unwrap_or_default();
            let certain = candidates.iter().copied().find(|slot| pointees[*slot].base == Some(owner));
            let takers = certain.map_or(candidates.clone(), |slot| [slot].as_slice().into());
            let is_traceable = |slot: &usize| {
                slots[*slot].value.ty(ir).is_memref(ir) && (certain.is_some() || !pointees[*slot].is_shifted)
            };
            if !takers.iter().all(is_traceable) {
                // Nothing can tell where it goes, and never freeing is the safe side.
                continue;
            }
            let is_sure =
                certain.is_some() && (starts_owned(ir, owner) || self.receivers.ownership(owner) == Ownership::Always);
            for &slot in &takers {
                gets[slot] =
                    if is_sure || gets[slot] == Ownership::Always { Ownership::Always } else { Ownership::Sometimes };
            }
            candidates
                .iter()
                .for_each(|slot| siblings[*slot].extend(takers.iter().copied().filter(|taker| taker != slot)));
            fates.push((
                owner,
                certain.map_or(if takers.is_empty() { Fate::Freed } else { Fate::Compared(takers) }, Fate::Taken),
            ));
        }
        for (position, slot) in slots.iter().enumerate() {
            for (edge, &receiver) in slot.receivers.iter().enumerate() {
                let beside = siblings[position].iter().filter_map(|sibling| slots[*sibling].receivers.get(edge));
                let owners: Owners = borrowed[position].iter().chain(beside).copied().collect();
                let is_news = self.receivers.receive(receiver, gets[position], &owners, pointees[position].is_shifted);
                self.is_stale |= is_news && slot.receivers.iter().any(|receiver| self.entered.contains(receiver));
            }
        }
        if !slots.is_empty() || !fates.is_empty() {
            self.plan.handovers.push(Handover { op, edge, slots, fates });
        }
    }
}
