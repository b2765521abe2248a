//! Lets an allocation take over a dead buffer of its type, where holding on to that does not raise the peak.

use std::collections::VecDeque;

use purlin_ir::{Block, Op, Rewriter};
use purlin_memref::Alloc;
use rustc_hash::FxHashMap;

use super::{events, lifetimes, peak};

pub(crate) fn reuse_buffers(rw: &mut Rewriter, root: Op) {
    let mut blocks: Vec<Block> =
        crate::all_of::<Alloc>(rw, root).into_iter().filter_map(|op| op.op().parent_block(rw)).collect();
    blocks.sort_unstable();
    blocks.dedup();
    blocks.into_iter().for_each(|block| reuse_in(rw, block));
}

fn reuse_in(rw: &mut Rewriter, block: Block) {
    let mut all = lifetimes(rw, block);
    // The temporaries' own peak must not rise either, since that is what `plan_memory` has to hold.
    let temporaries: Vec<_> = all.iter().copied().filter(|life| life.free.is_some()).collect();
    let (limit, limit_of_temporaries, mut in_results) = (peak(&all).1, peak(&temporaries).1, 0u64);
    // Dead buffers that are being held: by kind with the latest last, and all of them with the earliest first.
    let (mut by_kind, mut by_age) = (FxHashMap::<_, Vec<usize>>::default(), VecDeque::new());
    let (mut is_held, mut in_use) = (vec![false; all.len()], 0u64);
    let kinds: Vec<_> = all.iter().map(|life| (life.buffer.ty(rw), life.allocation.alignment(rw))).collect();
    // Memory that has no known size comes and goes unseen, so nothing is held across an op that may use some.
    let unseen: Vec<usize> =
        block.ops(rw).enumerate().filter(|(_, op)| may_allocate_unseen(rw, *op)).map(|(time, _)| time).collect();
    for (time, position, starts) in events(&all) {
        let life = all[position];
        if !starts {
            is_held[position] = life.free.is_some();
            by_kind.entry(kinds[position]).or_default().push(position);
            by_age.push_back(position);
            continue;
        }
        let held_since = unseen[..unseen.partition_point(|other| *other < time)].last().copied().unwrap_or(0);
        let mut candidates = std::iter::from_fn(|| life.free.and(by_kind.get_mut(&kinds[position]))?.pop());
        if let Some(dead) = candidates.find(|dead| is_held[*dead] && all[*dead].end >= held_since) {
            is_held[dead] = false;
            all[dead].free.into_iter().for_each(|free| rw.erase_op(free));
            all[position].buffer = all[dead].buffer;
            rw.replace_op(life.allocation.op(), &[all[dead].buffer]);
            rw.count("buffers reused", 1);
            continue;
        }
        in_use = in_use.saturating_add(life.bytes);
        in_results = in_results.saturating_add(if life.free.is_none() { life.bytes } else { 0 });
        while in_use > limit.min(limit_of_temporaries.saturating_add(in_results))
            && let Some(oldest) = by_age.pop_front()
        {
            in_use -= if std::mem::take(&mut is_held[oldest]) { all[oldest].bytes } else { 0 };
        }
    }
}

fn may_allocate_unseen(ir: &purlin_ir::Ir, op: Op) -> bool {
    let is_static = op.is::<Alloc>(ir) && op.operands(ir).is_empty();
    !is_static
        && op.walk(ir).any(|nested| nested.is::<Alloc>(ir) || nested.model::<dyn purlin_interfaces::Call>(ir).is_some())
}
