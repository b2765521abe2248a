//! Promotion of slots to values, for all slots of a function in one walk of its dominator trees.
//!
//! A block where two stored values meet gets an argument, and an op whose regions store gets a result:
//!
//! ```mlir
//! scf.if %c {                             %x = scf.if %c -> i32 {
//!   memref.store %one, %slot[]              scf.yield %one
//! }                                       } else {
//! %x = memref.load %slot[]                  scf.yield %old
//!                                         }
//! ```

use purlin_interfaces::{Branch, MemorySlot, PassThrough, RegionBranch, SlotAccess};
use purlin_interfaces::{build_poison, erase_block_arguments, forwarded_values, region_exits, require};
use purlin_interfaces::{set_forwarded_values, slot_access};
use purlin_ir::{Block, Dominance, Ir, Op, Region, Result, Rewriter, Traits, Type, Value, Values, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use super::joins::Frontiers;

/// Replaces each slot in `root` that is only loaded and stored by the values that it holds. A load before any store
/// gives poison.
pub fn promote_slots(rw: &mut Rewriter, root: Op) -> Result {
    // A slot whose address was only stored in another is free once that one has gone.
    loop {
        let mut plan = Plan::default();
        let candidates = root.walk(rw).filter_map(|op| Some((op, op.model::<dyn MemorySlot>(rw)?.held_type(rw, op)?)));
        for (op, ty) in candidates {
            plan.add_slot(rw, op, ty);
        }
        if plan.slots.is_empty() {
            return Ok(());
        }
        rw.count("slots promoted", plan.slots.len() as u64);
        let holds_addresses = plan.slots.iter().any(|slot| !slot.ty.is_int(rw) && !slot.ty.is_float(rw));
        Renamer::new(rw, plan)?.finish(rw, root);
        if !holds_addresses {
            return Ok(());
        }
    }
}

struct Slot {
    op: Op,
    ty: Type,
}

/// The slots that can be promoted, by number, and where each needs a new value.
#[derive(Default)]
struct Plan {
    slots: Vec<Slot>,
    number_of: FxHashMap<Value, usize>,
    /// The slots from outside that the regions of an op store to.
    stored_in: FxHashMap<Op, Vec<usize>>,
    /// The slots for which a block needs an argument.
    joined_in: FxHashMap<Block, Vec<usize>>,
    dominance: Dominance,
    frontiers: FxHashMap<Region, Frontiers>,
}

impl Plan {
    /// Changes nothing unless the slot can be promoted.
    fn add_slot(&mut self, ir: &Ir, op: Op, ty: Type) -> Option<()> {
        let (address, home) = (op.result(ir, 0), op.parent_region(ir)?);
        require(!home.is_graph(ir))?;
        let mut storing_ops = FxHashSet::default();
        let mut storing_blocks: FxHashMap<Region, Vec<Block>> = FxHashMap::default();
        for operand in address.uses(ir) {
            let mut user = operand.user(ir);
            let is_store = slot_access(ir, operand)?.stored(ir, user).is_some();
            loop {
                let region = user.parent_region(ir)?;
                if is_store && region.only_block(ir).is_none() {
                    storing_blocks.entry(region).or_default().push(user.parent_block(ir)?);
                }
                if region == home {
                    break;
                }
                user = region.parent_op(ir)?;
                require(!region.is_graph(ir) && lets_values_in(ir, user, is_store))?;
                if is_store && !storing_ops.insert(user) {
                    break;
                }
            }
        }
        let mut joins = Vec::new();
        for (region, stores) in storing_blocks {
            let tree = self.dominance.tree(ir, region);
            let frontiers = self.frontiers.entry(region).or_insert_with(|| Frontiers::new(ir, tree));
            let start = op.parent_block(ir).filter(|_| region == home);
            let is_in_scope = |block| start.is_none_or(|start| start != block && tree.dominates(start, block));
            joins.extend(frontiers.joins(&stores, is_in_scope));
        }
        let takes_values = |branch: &Op| branch.model::<dyn Branch>(ir).is_some();
        require(joins.iter().all(|block| block.incoming_branches(ir).iter().all(takes_values)))?;

        let number = self.slots.len();
        self.slots.push(Slot { op, ty });
        self.number_of.insert(address, number);
        storing_ops.into_iter().for_each(|op| self.stored_in.entry(op).or_default().push(number));
        joins.into_iter().for_each(|block| self.joined_in.entry(block).or_default().push(number));
        Some(())
    }
}

/// Whether an op's regions run while it does, so that they see the slot as it is then; and can hand back a store.
fn lets_values_in(ir: &Ir, op: Op, is_store: bool) -> bool {
    if is_store {
        return op.model::<dyn PassThrough>(ir).is_some();
    }
    op.model::<dyn RegionBranch>(ir).is_some() || op.has(ir, Traits::RECURSIVE_EFFECTS)
}

struct Renamer {
    plan: Plan,
    /// What each slot holds before any store.
    undefined: Vec<Value>,
    /// What each slot holds at the op that the walk has reached.
    current: Vec<Value>,
    /// Each change to `current`, with the value that it replaced.
    history: Vec<(usize, Value)>,
    /// The blocks that got arguments, with how many they had.
    extended: Vec<(Block, usize)>,
}

impl Renamer {
    fn new(rw: &mut Rewriter, plan: Plan) -> Result<Self> {
        let mut undefined = Vec::new();
        for slot in &plan.slots {
            rw.before(slot.op);
            let Some(poison) = build_poison(rw, slot.ty) else {
                return Err(slot.op.error(rw, "cannot be promoted with no dialect that has poison; register 'ub'"));
            };
            undefined.push(poison);
        }
        Ok(Self { plan, current: undefined.clone(), undefined, history: Vec::new(), extended: Vec::new() })
    }

    fn finish(mut self, rw: &mut Rewriter, root: Op) {
        for position in 0..root.regions(rw).len() {
            self.rename_region(rw, root.region(rw, position), &[]);
        }
        erase_dead_arguments(rw, &self.extended);
        for (slot, undefined) in self.plan.slots.iter().zip(&self.undefined) {
            rw.erase_op(slot.op);
            undefined.defining_op(rw).filter(|op| op.is_unused(rw)).into_iter().for_each(|op| rw.erase_op(op));
        }
    }

    fn set(&mut self, slot: usize, value: Value) {
        self.history.push((slot, std::mem::replace(&mut self.current[slot], value)));
    }

    fn undo_to(&mut self, length: usize) {
        for (slot, value) in self.history.drain(length..).rev() {
            self.current[slot] = value;
        }
    }

    /// Renames in each block after the one that dominates it. The region's exits pass on the slots of `passed`.
    fn rename_region(&mut self, rw: &mut Rewriter, region: Region, passed: &[usize]) {
        let exits: FxHashSet<Op> = region_exits(rw, region).filter(|_| !passed.is_empty()).collect();
        let order = self.blocks_in_order(rw, region);
        for &(block, _) in &order {
            self.add_arguments(rw, block);
        }
        let start = self.history.len();
        let mut open: Vec<(Block, usize)> = Vec::new();
        for (block, dominator) in order {
            while open.last().is_some_and(|(outer, _)| Some(*outer) != dominator) {
                open.pop();
            }
            self.undo_to(open.last().map_or(start, |(_, length)| *length));
            let joined = self.plan.joined_in.get(&block).cloned().unwrap_or_default();
            self.set_to_last(&joined, block.arguments(rw));
            self.rename_ops(rw, block);
            if let Some(last) = block.last_op(rw) {
                self.pass_to_successors(rw, last);
                if exits.contains(&last) {
                    let values = passed.iter().map(|&slot| self.current[slot]);
                    rw.set_operands(last, &last.operands(rw).iter().copied().chain(values).collect::<Values>());
                }
            }
            open.push((block, self.history.len()));
        }
        self.undo_to(start);
    }

    /// Each block with its immediate dominator, in a preorder of the tree. Blocks that never run come last, alone.
    fn blocks_in_order(&mut self, ir: &Ir, region: Region) -> Vec<(Block, Option<Block>)> {
        if region.first_block(ir) == region.last_block(ir) {
            return region.blocks(ir).map(|block| (block, None)).collect();
        }
        let tree = self.plan.dominance.tree(ir, region);
        let blocks = tree.preorder().into_iter().chain(region.blocks(ir).filter(|&block| !tree.is_reachable(block)));
        blocks.map(|block| (block, tree.immediate_dominator(block))).collect()
    }

    fn add_arguments(&mut self, rw: &mut Rewriter, block: Block) {
        let Some(slots) = self.plan.joined_in.get(&block) else { return };
        self.extended.push((block, block.arguments(rw).len()));
        for &slot in slots {
            rw.location = self.plan.slots[slot].op.location(rw);
            rw.add_argument(block, self.plan.slots[slot].ty);
        }
    }

    /// The last of `values` are now what `slots` hold.
    fn set_to_last(&mut self, slots: &[usize], values: &[Value]) {
        for (&slot, &value) in slots.iter().zip(&values[values.len() - slots.len()..]) {
            self.set(slot, value);
        }
    }

    fn rename_ops(&mut self, rw: &mut Rewriter, block: Block) {
        let mut next = block.first_op(rw);
        while let Some(op) = next {
            next = op.next(rw);
            let access = op.model::<dyn SlotAccess>(rw);
            let slot = access.and_then(|access| self.plan.number_of.get(&access.slot(rw, op).value(rw)).copied());
            match (slot, access.and_then(|access| access.stored(rw, op))) {
                (Some(slot), Some(value)) => {
                    self.set(slot, value);
                    rw.erase_op(op);
                }
                (Some(slot), None) => rw.replace_op(op, &[self.current[slot]]),
                (None, _) if op.regions(rw).is_empty() => {}
                (None, _) => with_stack(|| self.rename_inside(rw, op)),
            }
        }
    }

    fn rename_inside(&mut self, rw: &mut Rewriter, op: Op) {
        let stored = self.plan.stored_in.remove(&op).unwrap_or_default();
        let inits: Values = stored.iter().map(|&slot| self.current[slot]).collect();
        let model = op.model::<dyn PassThrough>(rw).filter(|_| !stored.is_empty());
        rw.location = op.location(rw);
        let has_arguments = model.is_some_and(|model| model.make_room(rw, op, &inits));
        for position in 0..op.regions(rw).len() {
            let (region, before) = (op.region(rw, position), self.history.len());
            if has_arguments {
                self.set_to_last(&stored, region.arguments(rw));
            }
            self.rename_region(rw, region, &stored);
            self.undo_to(before);
        }
        if !stored.is_empty() {
            rw.add_results(op, &rw.types_of(&inits));
            self.set_to_last(&stored, op.results(rw));
        }
    }

    fn pass_to_successors(&self, rw: &mut Rewriter, branch: Op) {
        let successors = branch.successors(rw);
        let Some(model) = branch.model::<dyn Branch>(rw) else { return };
        let mut edges = Vec::new();
        for (position, forwarded) in model.all_forwarded(rw, branch).into_iter().enumerate() {
            let Some(slots) = self.plan.joined_in.get(&successors[position]) else { continue };
            let old = branch.operands(rw)[forwarded].iter().copied();
            edges.push(((branch, position), old.chain(slots.iter().map(|&slot| self.current[slot])).collect()));
        }
        set_forwarded_values(rw, edges);
    }
}

/// Erases the new block arguments that only feed each other. `extended` gives each block's first new one.
fn erase_dead_arguments(rw: &mut Rewriter, extended: &[(Block, usize)]) {
    let mut sources: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    let mut forwarding_uses: FxHashMap<Value, usize> = FxHashMap::default();
    for &(block, first) in extended {
        for edge in block.incoming_edges(rw) {
            let passed = forwarded_values(rw, edge).unwrap_or_default();
            for (&argument, &value) in block.arguments(rw).iter().zip(passed).skip(first) {
                sources.entry(argument).or_default().push(value);
                *forwarding_uses.entry(value).or_default() += 1;
            }
        }
    }
    let is_read = |argument: &Value| argument.uses(rw).count() > forwarding_uses.get(argument).copied().unwrap_or(0);
    let mut pending: Vec<Value> = sources.keys().copied().filter(is_read).collect();
    let mut live = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if live.insert(value) {
            pending.extend(sources.get(&value).into_iter().flatten());
        }
    }
    let flags = |&(block, first): &(Block, usize)| {
        let arguments = block.arguments(rw).iter().enumerate();
        (block, arguments.map(|(position, argument)| position >= first && !live.contains(argument)).collect())
    };
    erase_block_arguments(rw, &extended.iter().map(flags).collect::<Vec<_>>());
}
