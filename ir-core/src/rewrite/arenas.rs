//! Moving isolated ops between arenas, so that threads can change them at the same time.

use rustc_hash::FxHashMap;

use crate::storage::{BlockData, Extras, Link, NO_EXTRAS, OpData, RegionData, Span, ValueData};
use crate::{Block, Ir, Op, OpState, Owner, Point, Region, Rewriter, Use, Value, with_stack};

#[derive(Default)]
struct Copies {
    ops: FxHashMap<Op, Op>,
    values: Vec<(Value, Value)>,
    blocks: FxHashMap<Block, Block>,
}

impl Rewriter<'_> {
    /// A detached copy of an op of another arena that uses no value from outside itself.
    /// Uses keep their order, so a pass does to the copy just what it would do to the original.
    pub fn import(&mut self, from: &Ir, op: Op) -> Op {
        let mut copies = Copies::default();
        let copy = self.import_op(from, op, Point::Detached, &mut copies);
        for &(old, new) in &copies.values {
            let mut prev = None;
            for operand in old.uses(from) {
                let at = copies.ops[&operand.user(from)].operand_use(self, operand.position(from));
                let ir = &mut *self.ir;
                (ir.operand_pool[at], ir.links[at].prev) = (new, prev);
                *prev.map_or(&mut ir.values[new].first_use, |prev: Use| &mut ir.links[prev].next) = Some(at);
                prev = Some(at);
            }
        }
        copy
    }

    /// Operands get their slots here, and their values and links once all values exist.
    fn import_op(&mut self, from: &Ir, op: Op, point: Point, copies: &mut Copies) -> Op {
        let mut state = OpState::like(from, op);
        state.operands.clear();
        state.successors.iter_mut().for_each(|block| *block = copies.blocks[block]);
        state.regions =
            op.regions(from).iter().map(|region| with_stack(|| self.import_region(from, *region, copies))).collect();
        let copy = self.create_as_given(state, point);
        let ir = &mut *self.ir;
        ir.ops[copy].operands = Span::push(&mut ir.operand_pool.entries, op.operands(from).iter().copied());
        ir.links.entries.resize(ir.operand_pool.len(), Link { user: copy, prev: None, next: None });
        copies.ops.insert(op, copy);
        copies.values.extend(op.results(from).iter().copied().zip(copy.results(self).iter().copied()));
        copy
    }

    fn import_region(&mut self, from: &Ir, region: Region, copies: &mut Copies) -> Region {
        let copy = self.new_region();
        for block in region.blocks(from) {
            let new = self.new_block(copy, &[]);
            copies.blocks.insert(block, new);
            for &argument in block.arguments(from) {
                self.location = argument.location(from);
                copies.values.push((argument, self.add_argument(new, argument.ty(from))));
            }
        }
        for block in region.blocks(from) {
            block.ops(from).for_each(|op| _ = self.import_op(from, op, Point::End(copies.blocks[&block]), copies));
        }
        // The order of a block's incoming branches is that of their creation, which here is not the original's.
        for block in region.blocks(from) {
            let target = &mut self.ir.blocks[copies.blocks[&block]];
            (target.branches, target.edges) = Default::default();
            for (branch, position) in block.incoming_edges(from) {
                let branch = copies.ops[&branch];
                self.ir.link_edge(self.extras(branch).successors.start as usize + position, branch);
            }
        }
        copy
    }

    /// Takes over everything in another arena of the same context. Returns what each of its ops is called here.
    pub(crate) fn absorb(&mut self, mut other: Ir) -> impl Fn(Op) -> Op + use<> {
        let ir = &mut *self.ir;
        let (op, value, block) = (ir.ops.appended(), ir.values.appended(), ir.blocks.appended());
        let (region, operand, uses) = (ir.regions.appended(), ir.links.appended(), ir.links.len());
        let span = |old: Span, start: usize| Span { start: old.start + start as u32, ..old };
        ir.ops.entries.extend(other.ops.entries.into_iter().map(|old| OpData {
            parent: old.parent.map(block),
            prev: old.prev.map(op),
            next: old.next.map(op),
            operands: span(old.operands, uses),
            results: span(old.results, ir.result_pool.len()),
            extras: if old.extras == NO_EXTRAS { NO_EXTRAS } else { old.extras + ir.extras.len() as u32 },
            properties: old.properties + ir.property_pool.len() as u32,
            ..old
        }));
        ir.extras.extend(other.extras.into_iter().map(|old| Extras {
            regions: span(old.regions, ir.region_pool.len()),
            successors: span(old.successors, ir.successor_pool.len()),
            ..old
        }));
        let owner = |old: Owner| match old {
            Owner::Op(old) => Owner::Op(op(old)),
            Owner::Block(old) => Owner::Block(block(old)),
        };
        ir.values.entries.extend(other.values.entries.into_iter().map(|old| ValueData {
            first_use: old.first_use.map(operand),
            owner: old.owner.map(owner),
            ..old
        }));
        ir.blocks.entries.extend(other.blocks.entries.into_iter().map(|old| BlockData {
            parent: old.parent.map(region),
            prev: old.prev.map(block),
            next: old.next.map(block),
            first: old.first.map(op),
            last: old.last.map(op),
            arguments: old.arguments.iter().copied().map(value).collect(),
            branches: old.branches.iter().copied().map(op).collect(),
            edges: old.edges.iter().map(|edge| edge + ir.successor_pool.len() as u32).collect(),
            ..old
        }));
        let moved_region = |old: RegionData| RegionData {
            parent: old.parent.map(op),
            first: old.first.map(block),
            last: old.last.map(block),
            ..old
        };
        ir.regions.entries.extend(other.regions.entries.into_iter().map(moved_region));
        ir.links.entries.extend(other.links.entries.into_iter().map(|old| Link {
            user: op(old.user),
            prev: old.prev.map(operand),
            next: old.next.map(operand),
        }));
        ir.operand_pool.entries.extend(other.operand_pool.entries.into_iter().map(value));
        ir.result_pool.extend(other.result_pool.into_iter().map(value));
        ir.region_pool.extend(other.region_pool.into_iter().map(region));
        ir.successor_pool.extend(other.successor_pool.into_iter().map(block));
        ir.edge_positions.append(&mut other.edge_positions);
        ir.property_pool.append(&mut other.property_pool);
        ir.diagnostics.append(&mut other.diagnostics);
        other.statistics.into_iter().for_each(|(statistic, amount)| self.count(statistic, amount));
        op
    }
}
