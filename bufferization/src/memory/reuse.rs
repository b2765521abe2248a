//! Lets an allocation take over a dead buffer of its type, where holding on to that does not raise the peak.

use std::collections::VecDeque;

use purlin_interfaces::Call;
use purlin_ir::{Block, Ir, Op, Rewriter, Type};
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

/// A type and an alignment.
type Kind = (Type, Option<i64>);

/// Dead buffers that are held for a later allocation, as positions among the lifetimes.
#[derive(Default)]
struct Spares {
    /// The latest last. This and the next may still list buffers that are no longer held.
    by_kind: FxHashMap<Kind, Vec<usize>>,
    /// The earliest first.
    by_age: VecDeque<usize>,
    is_held: Vec<bool>,
}

impl Spares {
    fn hold(&mut self, dead: usize, kind: Kind) {
        self.is_held[dead] = true;
        self.by_kind.entry(kind).or_default().push(dead);
        self.by_age.push_back(dead);
    }

    fn take_latest(&mut self, kind: Kind, suits: impl Fn(usize) -> bool) -> Option<usize> {
        let spares = self.by_kind.get_mut(&kind)?;
        std::iter::from_fn(|| spares.pop()).find(|&dead| suits(dead) && std::mem::take(&mut self.is_held[dead]))
    }

    fn take_oldest(&mut self) -> Option<usize> {
        std::iter::from_fn(|| self.by_age.pop_front()).find(|&dead| std::mem::take(&mut self.is_held[dead]))
    }
}

fn reuse_in(rw: &mut Rewriter, block: Block) {
    let mut all = lifetimes(rw, block);
    let kinds: Vec<Kind> = all.iter().map(|life| (life.buffer.ty(rw), life.allocation.alignment(rw))).collect();
    // The temporaries' own peak must not rise either, since that is what `plan_memory` has to hold.
    let temporaries: Vec<_> = all.iter().copied().filter(|life| life.free.is_some()).collect();
    let (limit, limit_of_temporaries) = (peak(&all).1, peak(&temporaries).1);
    // Memory that has no known size comes and goes unseen, so nothing is held across an op that may use some.
    let unseen: Vec<usize> =
        block.ops(rw).enumerate().filter(|(_, op)| may_allocate_unseen(rw, *op)).map(|(time, _)| time).collect();
    let mut spares = Spares { is_held: vec![false; all.len()], ..Spares::default() };
    let (mut in_use, mut in_results) = (0u64, 0u64);
    for (time, position, starts) in events(&all) {
        let (life, kind) = (all[position], kinds[position]);
        if !starts {
            if life.free.is_some() {
                spares.hold(position, kind);
            }
            continue;
        }
        let since = unseen[..unseen.partition_point(|other| *other < time)].last().copied().unwrap_or(0);
        if let Some(dead) = life.free.and_then(|_| spares.take_latest(kind, |dead| all[dead].end >= since)) {
            rw.erase_op(all[dead].free.expect("only a buffer that is freed is held"));
            all[position].buffer = all[dead].buffer;
            rw.replace_op(life.allocation.op(), &[all[dead].buffer]);
            rw.count("buffers reused", 1);
            continue;
        }
        in_use = in_use.saturating_add(life.bytes);
        in_results = in_results.saturating_add(if life.free.is_none() { life.bytes } else { 0 });
        while in_use > limit.min(limit_of_temporaries.saturating_add(in_results))
            && let Some(oldest) = spares.take_oldest()
        {
            in_use -= all[oldest].bytes;
        }
    }
}

fn may_allocate_unseen(ir: &Ir, op: Op) -> bool {
    let is_static = op.is::<Alloc>(ir) && op.operands(ir).is_empty();
    !is_static && op.walk(ir).any(|nested| nested.is::<Alloc>(ir) || nested.model::<dyn Call>(ir).is_some())
}
