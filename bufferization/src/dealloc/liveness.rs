//! Where values that may point into buffers are last used.

use purlin_ir::{Block, Ir, Op, Region, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::may_point;

/// A moment in a block: 0 is its start, then each op has one for its own operands and a later one for its regions.
pub(super) type Moment = usize;

pub(super) fn operand_moment(position: usize) -> Moment {
    2 * position + 1
}

pub(super) fn region_moment(position: usize) -> Moment {
    2 * position + 2
}

/// The values that an op's regions use.
pub(super) fn captured(ir: &Ir, op: Op) -> impl Iterator<Item = Value> {
    let operands = op.walk(ir).skip(1).flat_map(|nested| nested.operands(ir));
    operands.copied().filter(|value| may_point(ir, value.ty(ir)))
}

/// The last use in a block of each value that it uses.
pub(super) fn last_uses(ir: &Ir, ops: &[Op]) -> FxHashMap<Value, Moment> {
    let mut last = FxHashMap::default();
    let mut pinned = Vec::new();
    for (position, &op) in ops.iter().enumerate() {
        for user in op.walk(ir) {
            for &value in user.operands(ir).iter().filter(|value| may_point(ir, value.ty(ir))) {
                last.insert(value, if user == op { operand_moment(position) } else { region_moment(position) });
                pinned.extend(exposes_address(ir, user).then_some(value));
            }
        }
    }
    last.extend(pinned.into_iter().map(|value| (value, region_moment(ops.len() - 1))));
    last
}

/// An address that is not just compared can be used unseen, so its buffer lives to the end of the block.
fn exposes_address(ir: &Ir, op: Op) -> bool {
    op.is::<purlin_memref::ExtractAlignedPointerAsIndex>(ir)
        && op.result(ir, 0).users(ir).any(|user| !user.is::<purlin_arith::CmpI>(ir))
}

/// For each block of a region, the values from other blocks, or from outside, that it or a later block uses.
pub(super) fn live_in(ir: &Ir, region: Region) -> FxHashMap<Block, Vec<Value>> {
    let (mut live, mut seen) = (FxHashMap::<Block, Vec<Value>>::default(), FxHashSet::default());
    for user in region.blocks(ir) {
        let used = user.walk(ir).flat_map(|op| op.operands(ir)).filter(|value| may_point(ir, value.ty(ir)));
        for &value in used {
            let is_nested = || value.parent_region(ir).is_some_and(|home| home != region && region.contains(ir, home));
            let mut pending = if value.parent_block(ir) == Some(user) || is_nested() { Vec::new() } else { vec![user] };
            while let Some(block) = pending.pop() {
                if value.parent_block(ir) != Some(block) && seen.insert((block, value)) {
                    live.entry(block).or_default().push(value);
                    pending.extend(block.predecessors(ir));
                }
            }
        }
    }
    live
}
