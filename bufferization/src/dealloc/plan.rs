//! Follows the owners through a function, and decides where each is freed or handed over.

use purlin_dataflow::BlockLiveness;
use purlin_interfaces::{Branch, Function, RegionBranch, has_moved_pointer, is_repetitive, view_source};
use purlin_ir::{Block, DominatorTree, Ir, Limit, Op, Region, Result, Traits, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::address::Address;
use super::handover::{self, Disposal, Edge, Handover, Slot};
use super::liveness::{self, Held, Moment, operand_moment, region_moment};
use super::ownership::{Owners, Ownership, Pointee, Receivers, include, starts_owned};
use super::unmanaged::{Unmanaged, cannot_follow};
use crate::lifecycle::is_return;
use purlin_dataflow::{may_point, pointers};
use purlin_interfaces::all_edges;

/// The sweeps over a function in which deallocation follows each loop-carried buffer exactly. Past it, the buffers of
/// an edge that still changes all get ownership flags.
const OWNERSHIP_SWEEPS: Limit = Limit::new("ownership-sweeps", 8);

#[derive(Default)]
pub(super) struct Plan {
    /// Owners to free in a block: after an op, or else at the start.
    pub frees: Vec<(Block, Option<Op>, Value)>,
    pub handovers: Vec<Handover>,
    /// The arguments and results that need a flag, in their order within each block and op.
    pub flagged: Vec<Value>,
    /// Whether any comparison needs an address that is [`Address::Carried`].
    pub carries_addresses: bool,
    /// The arguments and results that would then need one, in the same order.
    pub addressed: Vec<Value>,
    /// Likewise the results of selects and unknown ops, each with the moved pointers that it may be, and after those.
    pub choices: Vec<(Value, Values)>,
    /// Returned values that the input has made the caller's own.
    pub trusted: FxHashSet<Value>,
}

pub(super) fn plan(ir: &Ir, function: Function, unmanaged: &Unmanaged) -> Result<Plan> {
    let Some(body) = function.body(ir) else { return Ok(Plan::default()) };
    let (receivers, pointees, entered, plan) = Default::default();
    let mut planner = Planner { ir, unmanaged, receivers, pointees, entered, plan, is_stale: true, sweeps: 0 };
    while std::mem::take(&mut planner.is_stale) {
        (planner.plan, planner.entered) = Default::default();
        planner.sweeps += 1;
        planner.region(body, Owners::new())?;
    }
    let mut entered: Vec<Value> = planner.entered.into_iter().collect();
    entered.sort_unstable_by_key(|value| (value.position(ir), *value));
    let extras = |value: &Value| planner.receivers.extras(*value);
    let flagged = entered.iter().copied().filter(|value| extras(value).ownership == Ownership::Sometimes).collect();
    let addressed = entered.iter().copied().filter(|value| extras(value).address == Address::Carried).collect();
    Ok(Plan { flagged, addressed, ..planner.plan })
}

struct Planner<'a> {
    ir: &'a Ir,
    unmanaged: &'a Unmanaged,
    receivers: Receivers,
    pointees: Pointees,
    /// The receivers that this sweep has defined. News about one of them makes the sweep stale.
    entered: FxHashSet<Value>,
    plan: Plan,
    is_stale: bool,
    sweeps: usize,
}

#[derive(Default)]
struct Pointees {
    known: FxHashMap<Value, Pointee>,
    nothing: Pointee,
}

impl Pointees {
    fn of(&self, value: Value) -> &Pointee {
        self.known.get(&value).unwrap_or(&self.nothing)
    }
}

/// What the blocks of one region tell each other.
#[derive(Default)]
struct Blocks {
    liveness: BlockLiveness,
    /// The owners that each block takes over from those before it.
    inherited: FxHashMap<Block, Owners>,
}

impl Planner<'_> {
    /// `moved` are the owners that the region takes over from the block around it.
    fn region(&mut self, region: Region, moved: Owners) -> Result {
        let (ir, mut blocks) = (self.ir, Blocks::default());
        if let Some(block) = region.only_block(ir) {
            return self.block(block, moved, &mut blocks);
        }
        let tree = DominatorTree::new(ir, region);
        blocks.liveness = liveness::pointer_liveness(ir, region, &tree);
        blocks.inherited.extend(region.first_block(ir).map(|entry| (entry, moved)));
        for block in tree.reverse_post_order() {
            self.block(block, blocks.inherited.remove(&block).unwrap_or_default(), &mut blocks)?;
        }
        Ok(())
    }

    /// Frees each owner after the last use of anything that points into it.
    ///
    /// ```mlir
    /// %m = memref.alloc()
    /// %v = memref.subview %m[...]
    /// %x = memref.load %v[...]    // The last use of %v keeps %m alive.
    /// memref.dealloc %m           // Added.
    /// ```
    fn block(&mut self, block: Block, inherited: Owners, blocks: &mut Blocks) -> Result {
        let ir = self.ir;
        let ops: SmallVec<[Op; 8]> = block.ops(ir).collect();
        let Some(&last) = ops.last() else { return Ok(()) };
        let mut held = Held::new(ir, &ops, block.successors(ir).iter().flat_map(|next| blocks.liveness.live_in(*next)));
        if !inherited.is_empty() {
            inherited.into_iter().for_each(|owner| held.hold(owner, 0));
            let is_from_before = |value: &Value| value.parent_block(ir) != Some(block);
            for value in held.last_uses.keys().copied().filter(is_from_before).collect::<Vec<_>>() {
                held.keep_for(value, self.pointees.of(value));
            }
        }
        self.define(&mut held, block.arguments(ir), 0, None)?;
        self.plan.frees.extend(held.take(0, |_| true).into_iter().map(|owner| (block, None, owner)));
        let terminator = Some(last).filter(|last| last.might_have(ir, Traits::TERMINATOR));
        for (position, &op) in ops.iter().enumerate().filter(|(_, op)| Some(**op) != terminator) {
            self.op(&mut held, op, position)?;
            for moment in [operand_moment(position), region_moment(position)] {
                self.plan.frees.extend(held.take(moment, |_| true).into_iter().map(|owner| (block, Some(op), owner)));
            }
        }
        terminator.map_or(Ok(()), |terminator| self.terminator(terminator, held.into_owners(), blocks))
    }

    /// `op` is given for results that no edge reaches.
    fn define(&mut self, held: &mut Held, values: &[Value], moment: Moment, op: Option<Op>) -> Result {
        let ir = self.ir;
        for value in pointers(ir, values) {
            let pointee = match op {
                _ if starts_owned(ir, value) && self.unmanaged.contains(value) => {
                    self.unmanaged.check_not_lost(ir, value)?;
                    Pointee::default()
                }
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
            self.pointees.known.insert(value, pointee);
        }
        pointers(ir, values).for_each(|value| held.keep_for(value, self.pointees.of(value)));
        Ok(())
    }

    /// A view points where its source does. Any other result may point wherever the op could look.
    fn derived(&mut self, op: Op, result: Value) -> Pointee {
        let ir = self.ir;
        if let Some(source) = view_source(ir, result) {
            let source = self.pointees.of(source);
            let least = if has_moved_pointer(ir, result) { Address::Carried } else { Address::Own };
            return Pointee { address: source.address.max(least), ..source.clone() };
        }
        let (mut pointee, mut moved) = (Pointee::default(), Values::new());
        for value in op.walk(ir).flat_map(|user| pointers(ir, user.operands(ir))) {
            let seen = self.pointees.of(value);
            include(&mut pointee.owners, &seen.owners);
            pointee.address = pointee.address.max(seen.address);
            moved.extend((seen.address == Address::Carried).then_some(value));
        }
        if pointee.address == Address::Carried {
            if result.ty(ir).is_memref(ir) && !moved.iter().any(|value| value.is_defined_inside(ir, op)) {
                self.plan.choices.push((result, moved));
            } else {
                pointee.address = Address::Lost;
            }
        }
        pointee
    }

    fn op(&mut self, held: &mut Held, op: Op, position: usize) -> Result {
        let ir = self.ir;
        let takes_pointers = pointers(ir, op.operands(ir)).next().is_some();
        let has_edges = op.model::<dyn RegionBranch>(ir).is_some()
            && if takes_pointers { receives_pointers(ir, op) } else { pointers(ir, op.results(ir)).next().is_some() };
        let edges = if has_edges { all_edges(ir, op) } else { SmallVec::new() };
        let slots = self.region_slots(op, op);
        let mut moved = Owners::new();
        if !slots.is_empty() {
            self.pass_into_regions(held, op, position, slots)?;
        } else if !edges.is_empty() && !takes_pointers && can_take_over(ir, op, &edges) {
            moved = held.take(region_moment(position), |_| true);
        }
        // Most regions are scalar bodies, in which there is nothing to own.
        let is_involved = || !moved.is_empty() || op.walk(ir).any(|nested| receives_pointers(ir, nested));
        if !op.regions(ir).is_empty() && is_involved() && Function::of(ir, op).is_none() {
            op.regions(ir).iter().try_for_each(|region| self.region(*region, moved.clone()))?;
        }
        let is_reached = edges.iter().any(|(_, edge)| edge.target.is_none() && !edge.inputs.is_empty());
        self.define(held, op.results(ir), region_moment(position), (!is_reached).then_some(op))
    }

    /// An owner whose last use is as a loop's init passes to the loop.
    ///
    /// ```mlir
    /// %m = memref.alloc()
    /// %r = scf.for ... iter_args(%a = %m) {
    ///   %next = memref.alloc()
    ///   memref.dealloc %a         // Added: %a owns %m, and later each %next.
    ///   scf.yield %next
    /// }
    /// ```
    ///
    /// An owner that a slot points into untraceably stays here, where the op's results keep it alive.
    fn pass_into_regions(&mut self, held: &mut Held, op: Op, position: usize, slots: Vec<Slot>) -> Result {
        let mut passed = FxHashSet::<Value>::default();
        let mut untraceable = FxHashSet::<Value>::default();
        for slot in &slots {
            let pointee = self.pointees.of(slot.value);
            let is_traceable = slot.value.ty(self.ir).is_memref(self.ir) && pointee.address != Address::Lost;
            if is_traceable { &mut passed } else { &mut untraceable }.extend(&pointee.owners);
        }
        let ending =
            held.take(operand_moment(position), |owner| passed.contains(&owner) && !untraceable.contains(&owner));
        self.hand_over(op, Edge::Region, slots, &ending)
    }

    /// The operands that `source` passes along the edges of `op`, in their order.
    fn region_slots(&mut self, op: Op, source: Op) -> Vec<Slot> {
        let ir = self.ir;
        if op.regions(ir).is_empty() || pointers(ir, source.operands(ir)).next().is_none() || !receives_pointers(ir, op)
        {
            return Vec::new();
        }
        let edges = purlin_interfaces::edges_from(ir, op, source).into_iter();
        let mut flows: Vec<_> =
            edges.flat_map(|edge| edge.flows(ir, op, source)).filter(|(_, to)| may_point(ir, to.ty(ir))).collect();
        flows.sort_by_key(|(operand, _)| *operand);
        let slots = flows.chunk_by(|a, b| a.0 == b.0).map(|flows| {
            let (operand, first) = flows[0];
            flows.iter().for_each(|(_, receiver)| self.receivers.link(first, *receiver));
            Slot { value: operand.value(ir), receivers: flows.iter().map(|(_, receiver)| *receiver).collect() }
        });
        slots.collect()
    }

    fn terminator(&mut self, op: Op, held: Owners, blocks: &mut Blocks) -> Result {
        let ir = self.ir;
        op.regions(ir).iter().try_for_each(|region| self.region(*region, Owners::new()))?;
        if !op.successors(ir).is_empty() {
            return (0..op.successors(ir).len()).try_for_each(|successor| self.branch(op, successor, &held, blocks));
        }
        if is_return(ir, op) {
            let returned = op.operands(ir).iter().copied().filter(|value| value.ty(ir).is_memref(ir));
            self.plan.trusted.extend(returned.clone().filter(|value| self.unmanaged.is_returned_by_hand(*value)));
            let slots = returned.map(|value| Slot { value, receivers: SmallVec::new() }).collect();
            self.hand_over(op, Edge::Return, slots, &held)
        } else {
            let slots = self.region_slots(op.parent_op(ir).expect("the terminator is in an op"), op);
            self.hand_over(op, Edge::Region, slots, &held)
        }
    }

    /// The successor inherits the owners that its live values point into. The others end at the edge.
    ///
    /// ```mlir
    /// cf.cond_br %c, ^uses_m, ^does_not    // %m is freed on the second edge, in a new block.
    /// ```
    fn branch(&mut self, op: Op, successor: usize, held: &[Value], blocks: &mut Blocks) -> Result {
        let (ir, block) = (self.ir, op.successors(self.ir)[successor]);
        let needed: FxHashSet<&Value> =
            blocks.liveness.live_in(block).flat_map(|live| &self.pointees.of(live).owners).collect();
        let (kept, ending): (Owners, Owners) = held.iter().copied().partition(|owner| needed.contains(owner));
        blocks.inherited.insert(block, kept);
        if !ending.is_empty() || block.arguments(ir).iter().any(|argument| argument.ty(ir).is_memref(ir)) {
            let passed = &op.operands(ir)[op.require::<dyn Branch>(ir)?.forwarded(ir, op, successor)];
            let flows = passed.iter().zip(block.arguments(ir)).filter(|(value, _)| may_point(ir, value.ty(ir)));
            let slots = flows.map(|(&value, &receiver)| Slot { value, receivers: SmallVec::from_slice(&[receiver]) });
            self.hand_over(op, Edge::Branch(successor), slots.collect(), &ending)?;
        }
        Ok(())
    }

    /// Decides what becomes of the owners that end at an edge, and tells the receivers.
    fn hand_over(&mut self, op: Op, edge: Edge, slots: Vec<Slot>, ending: &[Value]) -> Result {
        let pointees: Vec<&Pointee> = slots.iter().map(|slot| self.pointees.of(slot.value)).collect();
        let decided = handover::decide(self.ir, &self.receivers, &slots, &pointees, ending);
        let (disposals, mut arrivals) = decided.map_err(|owner| cannot_follow(self.ir, owner, op))?;
        let is_carried = |slot: &usize| pointees[*slot].address == Address::Carried;
        let needs_address =
            |(_, disposal): &(Value, Disposal)| matches!(disposal, Disposal::Compared(to) if to.iter().any(is_carried));
        self.plan.carries_addresses |= disposals.iter().any(needs_address);
        if self.tell_receivers(&slots, &arrivals) {
            self.is_stale = true;
            if !OWNERSHIP_SWEEPS.allows(self.sweeps) {
                handover::widen(self.ir, &slots, &mut arrivals);
                self.tell_receivers(&slots, &arrivals);
            }
        }
        if !slots.is_empty() || !disposals.is_empty() {
            self.plan.handovers.push(Handover { op, edge, slots, disposals });
        }
        Ok(())
    }

    /// Returns whether any is told news after this sweep has defined it.
    fn tell_receivers(&mut self, slots: &[Slot], arrivals: &[handover::Arrival]) -> bool {
        let mut is_late = false;
        for (slot, arrival) in slots.iter().zip(arrivals) {
            for (edge, &receiver) in slot.receivers.iter().enumerate() {
                let beside = arrival.siblings.iter().filter_map(|sibling| slots[*sibling].receivers.get(edge));
                let owners: Owners = arrival.borrowed.iter().chain(beside).copied().collect();
                let is_news = self.receivers.receive(receiver, arrival.extras, &owners);
                is_late |= is_news && slot.receivers.iter().any(|receiver| self.entered.contains(receiver));
            }
        }
        is_late
    }
}

/// If exactly one region of an op runs, once, it can take over the owners that die in the op, and free each early or
/// yield it.
///
/// ```mlir
/// %r = scf.if %c {
///   scf.yield %m              // %r takes over.
/// } else {
///   memref.dealloc %m         // Added, before the next allocation.
///   %other = memref.alloc()
///   scf.yield %other
/// }
/// ```
fn can_take_over(ir: &Ir, op: Op, edges: &[(Op, purlin_interfaces::RegionEdge)]) -> bool {
    let runs_one = edges.iter().all(|(source, edge)| (*source == op) == edge.target.is_some());
    runs_one
        && pointers(ir, op.results(ir)).all(|result| result.ty(ir).is_memref(ir))
        && !op.regions(ir).iter().any(|region| is_repetitive(ir, *region))
}

/// Whether a result of an op, or an argument of one of its blocks, may point into a buffer.
fn receives_pointers(ir: &Ir, op: Op) -> bool {
    let has_pointers = |values| pointers(ir, values).next().is_some();
    let region_has = |region: &Region| region.blocks(ir).any(|block| has_pointers(block.arguments(ir)));
    has_pointers(op.results(ir)) || op.regions(ir).iter().any(region_has)
}
