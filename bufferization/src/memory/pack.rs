//! Gives buffers offsets in one allocation, such that two that are live together never overlap.

use std::cmp::Reverse;

use purlin_interfaces::{Function, index_constant};
use purlin_ir::{Ir, Limit, Op, Rewriter, Type};
use purlin_memref::{Dealloc, ExtractAlignedPointerAsIndex, View};

use super::{Lifetime, lifetimes};
use crate::emit;

/// The buffers for which several orders of packing are tried. Past it, the largest go first.
const PACKED_BUFFERS: Limit = Limit::new("packed-buffers", 2048);
const ALIGNMENT: u64 = 64;
/// No machine holds a larger buffer.
const MOST_BYTES: u64 = 1 << 48;

/// Replaces the temporaries of each function's entry block by views of one allocation. A temporary has a static
/// shape and the default memory space, and is freed in that block, so deallocation must have run.
pub fn plan_memory(rw: &mut Rewriter, root: Op) {
    for body in Function::all_in(rw, root).into_iter().filter_map(|function| function.body(rw)).collect::<Vec<_>>() {
        let mut temporaries = lifetimes(rw, body.entry(rw));
        temporaries.retain(|life| can_be_a_view(rw, life));
        if temporaries.len() > 1 {
            replace_by_views(rw, &temporaries);
        }
    }
}

fn can_be_a_view(ir: &Ir, life: &Lifetime) -> bool {
    let (ty, alignment) = (life.buffer.ty(ir), life.allocation.alignment(ir).unwrap_or(1) as u64);
    // Other elements take more room in memory than their bits do, and views of one allocation compare equal.
    let is_packed = ty.element(ir).bit_width(ir).is_some_and(|bits| bits == 1 || bits.is_power_of_two() && bits >= 8);
    let is_compared = life.buffer.users(ir).any(|user| user.is::<ExtractAlignedPointerAsIndex>(ir));
    let fits = ty.memory_space(ir).is_none() && alignment <= ALIGNMENT && life.bytes < MOST_BYTES;
    life.free.is_some() && fits && is_packed && !is_compared
}

fn replace_by_views(rw: &mut Rewriter, temporaries: &[Lifetime]) {
    let (offsets, total) = pack(temporaries);
    let free_of = |life: &Lifetime| life.free.expect("a temporary is freed");
    rw.before(temporaries[0].allocation.op());
    let arena = emit::allocate(rw, Type::memref(rw, &[total as i64], Type::I8, None, None), ALIGNMENT, |_, _| 0.into());
    rw.after(free_of(temporaries.iter().max_by_key(|life| life.end).unwrap_or(&temporaries[0])));
    Dealloc::build(rw, arena);
    for (life, offset) in temporaries.iter().zip(offsets) {
        rw.erase_op(free_of(life));
        rw.before(life.allocation.op());
        let offset = index_constant(rw, offset as i64);
        let view = View::build(rw, life.buffer.ty(rw), arena, offset, &[]);
        rw.replace_op_with(life.allocation.op(), view);
    }
    rw.count("buffers packed", temporaries.len() as u64);
    rw.count("bytes planned", total);
}

/// An offset for each buffer, and the bytes that all need: the best of a few greedy orders.
pub(super) fn pack(lifetimes: &[Lifetime]) -> (Vec<u64>, u64) {
    type Priority = fn(&Lifetime) -> (u128, usize);
    let keys: [Priority; 3] = [
        |life| (life.bytes.into(), usize::MAX - life.start),
        |life| (u128::from(life.bytes) * (life.end - life.start) as u128, 0),
        |life| ((life.end - life.start) as u128, life.bytes as usize),
    ];
    let attempts =
        keys.into_iter().take(if PACKED_BUFFERS.allows(lifetimes.len()) { usize::MAX } else { 1 }).map(|key| {
            let mut order: Vec<usize> = (0..lifetimes.len()).collect();
            order.sort_by_key(|position| Reverse(key(&lifetimes[*position])));
            place_in_order(lifetimes, &order)
        });
    attempts.min_by_key(|(_, total)| *total).unwrap_or_default()
}

/// Puts each buffer at the lowest offset that is free throughout its life.
fn place_in_order(lifetimes: &[Lifetime], order: &[usize]) -> (Vec<u64>, u64) {
    let mut taken = Occupancy::new(lifetimes.iter().map(|life| life.end).max().unwrap_or(0) + 1);
    let (mut offsets, mut total) = (vec![0; lifetimes.len()], 0);
    for &position in order {
        let Lifetime { start, end, bytes, .. } = lifetimes[position];
        let (size, mut offset) = (bytes.next_multiple_of(ALIGNMENT), 0u64);
        for (from, to) in taken.during(start, end) {
            if from >= offset.saturating_add(size) {
                break;
            }
            offset = offset.max(to);
        }
        taken.add(start, end, (offset, offset.saturating_add(size)));
        (offsets[position], total) = (offset, total.max(offset.saturating_add(size)));
    }
    (offsets, total)
}

/// Sorted ranges of bytes, with neighbours joined.
type Ranges = Vec<(u64, u64)>;

/// A segment tree over time of the bytes that are taken. Joining neighbours keeps many long lives from costing
/// their number squared.
struct Occupancy {
    leaves: usize,
    /// For each node: what is taken for all of its time, and what is taken for any of it.
    nodes: Vec<[Ranges; 2]>,
}

impl Occupancy {
    fn new(times: usize) -> Self {
        let leaves = times.next_power_of_two();
        Self { leaves, nodes: vec![Default::default(); 2 * leaves] }
    }

    /// The nodes that make up `start..=end`, marked `true`, and the nodes above its two ends.
    fn cover(&self, start: usize, end: usize) -> Vec<(usize, bool)> {
        let above =
            |leaf: usize| std::iter::successors(Some(leaf + self.leaves), |node| (*node > 1).then_some(node / 2));
        let mut nodes: Vec<_> = above(start).chain(above(end)).map(|node| (node, false)).collect();
        let (mut low, mut high) = (start + self.leaves, end + self.leaves + 1);
        while low < high {
            nodes.extend((low % 2 == 1).then_some((low, true)));
            nodes.extend((high % 2 == 1).then_some((high - 1, true)));
            (low, high) = (low.div_ceil(2), high / 2);
        }
        nodes
    }

    fn during(&self, start: usize, end: usize) -> Ranges {
        let lists = self.cover(start, end).into_iter().map(|(node, is_part)| &self.nodes[node][usize::from(is_part)]);
        let mut ranges: Ranges = lists.flatten().copied().collect();
        // This sort merges the runs that are in order already.
        ranges.sort();
        ranges
    }

    fn add(&mut self, start: usize, end: usize, range: (u64, u64)) {
        for (node, is_part) in self.cover(start, end) {
            for ranges in &mut self.nodes[node][usize::from(!is_part)..] {
                let touched = ranges.partition_point(|other| other.1 < range.0)
                    ..ranges.partition_point(|other| other.0 <= range.1);
                let joined =
                    ranges[touched.clone()].iter().fold(range, |all, other| (all.0.min(other.0), all.1.max(other.1)));
                ranges.splice(touched, [joined]);
            }
        }
    }
}
