//! Orders the ops of a block so that fewer bytes of tensors are live at once.
//!
//! Finding the best order is NP-hard. A few orders are tried against an estimate of what bufferization will allocate,
//! and the text's own wins a tie.

use purlin_interfaces::{can_run_unasked, is_effect_free, tied_init};
use purlin_ir::{Block, Ir, Op, Point, Rewriter, Value};
use purlin_linalg::Structured;
use rustc_hash::FxHashMap;

use super::cost::{own_bytes, viewed};

/// The ops of a block but its terminator, by their positions in the text.
struct Graph {
    ops: Vec<Op>,
    nodes: Vec<Node>,
    /// The bytes of each buffer, and how many ops and terminators use it.
    buffers: Vec<(u64, usize)>,
    /// The ops that the terminator needs.
    roots: Vec<usize>,
}

#[derive(Default)]
struct Node {
    /// The ops that must come before.
    needs: Vec<usize>,
    /// The ops that must come after.
    enables: Vec<usize>,
    uses: Vec<usize>,
    /// The buffers of its results.
    makes: Vec<usize>,
    /// The buffers that a result can take over, if they die here.
    may_overwrite: Vec<usize>,
}

/// Puts the ops of a block in the best order found, and returns the estimate of its peak in bytes.
pub(super) fn reorder(rw: &mut Rewriter, block: Block) -> u64 {
    let graph = Graph::new(rw, block);
    let written: Vec<usize> = (0..graph.ops.len()).collect();
    let on_demand = graph.on_demand();
    let candidates = [graph.releasing_early(&written), graph.releasing_early(&on_demand), on_demand];
    let own = graph.peak(&written);
    let best = candidates.iter().map(|order| (graph.peak(order), order)).min_by_key(|(peak, _)| *peak);
    let Some((peak, order)) = best.filter(|(peak, _)| *peak < own) else { return own };
    let end = block.last_op(rw).expect("the block has ops");
    order.iter().for_each(|&position| rw.move_op(graph.ops[position], Point::Before(end)));
    rw.count("blocks reordered", 1);
    peak
}

impl Graph {
    fn new(ir: &Ir, block: Block) -> Self {
        let mut ops: Vec<Op> = block.ops(ir).collect();
        let positions: FxHashMap<Op, usize> = ops.iter().copied().zip(0..).collect();
        let mut graph = Self { ops: Vec::new(), nodes: Vec::new(), buffers: Vec::new(), roots: Vec::new() };
        let mut buffer_of = FxHashMap::default();
        let mut last_effect = None;
        for (position, &op) in ops.iter().enumerate() {
            let operands = || op.walk(ir).flat_map(|nested| nested.operands(ir));
            let mut node = Node::default();
            node.needs.extend(operands().filter_map(|operand| positions.get(&operand.defining_op(ir)?)));
            // An assertion may be what makes a later op valid.
            if last_effect.is_some() && !can_run_unasked(ir, op) {
                node.needs.extend(last_effect);
            }
            if !is_effect_free(ir, op) {
                last_effect = Some(position);
            }
            node.uses.extend(operands().filter_map(|operand| buffer_of.get(operand)));
            for list in [&mut node.needs, &mut node.uses] {
                list.sort_unstable();
                list.dedup();
            }
            node.needs.retain(|&need| need < position);
            graph.add_results(ir, op, &mut node, &mut buffer_of);
            node.uses.iter().for_each(|&buffer| graph.buffers[buffer].1 += 1);
            graph.nodes.push(node);
        }
        ops.pop();
        graph.roots = graph.nodes.pop().map(|terminator| terminator.needs).unwrap_or_default();
        for position in 0..ops.len() {
            for need in graph.nodes[position].needs.clone() {
                graph.nodes[need].enables.push(position);
            }
        }
        Self { ops, ..graph }
    }

    fn add_results(&mut self, ir: &Ir, op: Op, node: &mut Node, buffer_of: &mut FxHashMap<Value, usize>) {
        for &result in op.results(ir) {
            if let Some(source) = viewed(ir, result) {
                let buffer = buffer_of.get(&source).copied();
                buffer_of.extend(buffer.map(|buffer| (result, buffer)));
            } else if own_bytes(ir, result) > 0 {
                let elementwise = op.cast::<Structured>(ir).filter(|op| op.is_all_parallel(ir));
                let alike =
                    elementwise.into_iter().flat_map(|op| op.inputs(ir)).filter(|it| it.ty(ir) == result.ty(ir));
                let sources = alike.copied().chain(tied_init(ir, result).map(|init| init.value(ir)));
                node.may_overwrite.extend(sources.filter_map(|source| buffer_of.get(&source)));
                node.makes.push(self.buffers.len());
                buffer_of.insert(result, self.buffers.len());
                self.buffers.push((own_bytes(ir, result), 0));
            }
        }
    }

    fn made(&self, position: usize) -> u64 {
        self.nodes[position].makes.iter().map(|&buffer| self.buffers[buffer].0).sum()
    }

    fn uses_left(&self) -> Vec<usize> {
        self.buffers.iter().map(|&(_, uses)| uses).collect()
    }

    /// The bytes of those of `buffers` that have only one use left.
    fn dying<'a>(&'a self, buffers: &'a [usize], uses_left: &'a [usize]) -> impl Iterator<Item = u64> {
        buffers.iter().filter(|&&buffer| uses_left[buffer] == 1).map(|&buffer| self.buffers[buffer].0)
    }

    fn peak(&self, order: &[usize]) -> u64 {
        let mut uses_left = self.uses_left();
        let (mut live, mut peak) = (0, 0);
        for &position in order {
            let node = &self.nodes[position];
            let reused = self.dying(&node.may_overwrite, &uses_left).max().unwrap_or(0);
            live += self.made(position);
            peak = peak.max(live - reused);
            live -= self.dying(&node.uses, &uses_left).sum::<u64>();
            node.uses.iter().for_each(|&buffer| uses_left[buffer] -= 1);
        }
        peak
    }

    /// Each op just before the first that needs it, depth first. Of the ops that one needs, the latest in the text goes
    /// first: it tends to be the end of the longest chain, across which the others need then not be held.
    fn on_demand(&self) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.ops.len());
        let mut is_seen = vec![false; self.ops.len()];
        let mut ends: Vec<usize> = (0..self.ops.len()).filter(|&at| self.nodes[at].enables.is_empty()).collect();
        ends.extend(&self.roots);
        ends.sort_unstable();
        let mut pending: Vec<(usize, bool)> = ends.into_iter().rev().map(|end| (end, false)).collect();
        while let Some((position, is_ready)) = pending.pop() {
            if is_ready {
                order.push(position);
            } else if !std::mem::replace(&mut is_seen[position], true) {
                pending.push((position, true));
                pending.extend(self.nodes[position].needs.iter().map(|&need| (need, false)));
            }
        }
        order
    }

    /// The given order, except that an op which frees at least what it allocates runs as soon as it can.
    fn releasing_early(&self, given: &[usize]) -> Vec<usize> {
        let mut users = vec![Vec::new(); self.buffers.len()];
        for (position, node) in self.nodes.iter().enumerate() {
            node.uses.iter().for_each(|&buffer| users[buffer].push(position));
        }
        let mut waiting_for: Vec<usize> = self.nodes.iter().map(|node| node.needs.len()).collect();
        let mut uses_left = self.uses_left();
        let mut is_done = vec![false; self.ops.len()];
        let mut order = Vec::with_capacity(given.len());
        // Ops that take no memory and use none, such as constants, never hold another back.
        let is_free = |position: &usize| self.nodes[*position].needs.is_empty() && self.made(*position) == 0;
        for next in given.iter().copied().filter(is_free).chain(given.iter().copied()) {
            let mut candidates = vec![next];
            while let Some(position) = candidates.pop() {
                let node = &self.nodes[position];
                let releases = || self.dying(&node.uses, &uses_left).sum::<u64>() >= self.made(position);
                if is_done[position] || waiting_for[position] > 0 || (position != next && !releases()) {
                    continue;
                }
                is_done[position] = true;
                order.push(position);
                for &buffer in &node.uses {
                    uses_left[buffer] -= 1;
                    if uses_left[buffer] == 1 {
                        candidates.extend(&users[buffer]);
                    }
                }
                node.enables.iter().for_each(|&later| waiting_for[later] -= 1);
                candidates.extend(node.enables.iter().rev());
            }
        }
        order
    }
}
