//! Buffers' lifetimes once they are freed: reusing dead buffers, packing them, and drawing them.

mod chart;
mod pack;
#[cfg(feature = "tensor")]
mod reuse;

pub use chart::memory_chart;
pub use pack::plan_memory;
#[cfg(feature = "tensor")]
pub(crate) use reuse::reuse_buffers;

use purlin_ir::{Block, Ir, Op, Value};
use purlin_memref::{Alloc, Dealloc};
use rustc_hash::FxHashMap;

/// An allocation of a known size that is directly in a block. Times count the block's ops.
#[derive(Clone, Copy)]
struct Lifetime {
    allocation: Alloc,
    buffer: Value,
    bytes: u64,
    start: usize,
    /// The time of the free, or the end of the block.
    end: usize,
    /// The free, if it is directly in the block.
    free: Option<Op>,
}

/// In the order of allocation.
fn lifetimes(ir: &Ir, block: Block) -> Vec<Lifetime> {
    let (mut all, mut open, mut now) = (Vec::<Lifetime>::new(), FxHashMap::default(), 0);
    for op in block.ops(ir) {
        if let Some(allocation) = op.cast::<Alloc>(ir)
            && let buffer = allocation.memref(ir)
            && let Some(bytes) = buffer.ty(ir).byte_size(ir).filter(|_| buffer.ty(ir).layout(ir).is_none())
        {
            open.insert(buffer, all.len());
            all.push(Lifetime { allocation, buffer, bytes, start: now, end: now, free: None });
        } else if let Some(position) = op.cast::<Dealloc>(ir).and_then(|free| open.remove(&free.memref(ir))) {
            (all[position].end, all[position].free) = (now, Some(op));
        }
        now += 1;
    }
    open.into_values().for_each(|position| all[position].end = now);
    all
}

/// Each start and end in the order of time: the time, the lifetime's position, and whether it starts.
fn events(lifetimes: &[Lifetime]) -> Vec<(usize, usize, bool)> {
    let both = lifetimes
        .iter()
        .enumerate()
        .flat_map(|(position, life)| [(life.start, position, true), (life.end, position, false)]);
    let mut events: Vec<_> = both.collect();
    events.sort_unstable();
    events
}

/// The live bytes after each event, with its time.
fn live_bytes(lifetimes: &[Lifetime]) -> impl Iterator<Item = (usize, u64)> {
    events(lifetimes).into_iter().scan(0u64, |live, (time, position, starts)| {
        let bytes = lifetimes[position].bytes;
        *live = if starts { live.saturating_add(bytes) } else { live.saturating_sub(bytes) };
        Some((time, *live))
    })
}

/// The first time at which the most bytes are live, and those bytes.
fn peak(lifetimes: &[Lifetime]) -> (usize, u64) {
    live_bytes(lifetimes).fold((0, 0), |peak, now| if now.1 > peak.1 { now } else { peak })
}
