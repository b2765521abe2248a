//! Where values that may point into buffers are last used, and so how long a block holds each owner.

use purlin_interfaces::view_source;
use purlin_ir::{Block, Ir, Op, Region, Value};
use rustc_hash::FxHashMap;

use super::ownership::{Owners, Pointee, starts_owned};
use crate::flow::pointers;

/// A moment in a block: 0 is its start, then each op has one for its own operands and a later one for its regions.
pub(super) type Moment = usize;

pub(super) fn operand_moment(position: usize) -> Moment {
    2 * position + 1
}

pub(super) fn region_moment(position: usize) -> Moment {
    2 * position + 2
}

/// The owners that one block holds, each with the last moment at which something points into it.
pub(super) struct Held {
    pub last_uses: FxHashMap<Value, Moment>,
    until: FxHashMap<Value, Moment>,
    /// Owners under a moment that is no later than their last. They move on when that moment is asked for.
    ending: FxHashMap<Moment, Owners>,
}

impl Held {
    /// For a block that has these ops, and after which the values `live_out` are still used.
    pub fn new(ir: &Ir, ops: &[Op], live_out: impl Iterator<Item = Value>) -> Self {
        let (mut last_uses, mut pinned) = (FxHashMap::default(), Vec::new());
        for (position, &op) in ops.iter().enumerate() {
            for user in op.walk(ir) {
                for value in pointers(ir, user.operands(ir)) {
                    let moment = if user == op { operand_moment(position) } else { region_moment(position) };
                    last_uses.insert(value, moment);
                    pinned.extend(exposes_address(ir, user).then_some(value));
                }
            }
        }
        last_uses.extend(pinned.into_iter().chain(live_out).map(|value| (value, region_moment(ops.len() - 1))));
        Self { last_uses, until: FxHashMap::default(), ending: FxHashMap::default() }
    }

    pub fn hold(&mut self, owner: Value, moment: Moment) {
        self.until.insert(owner, moment);
        self.ending.entry(moment).or_default().push(owner);
    }

    /// Holds what a value points into until its last use.
    pub fn keep_for(&mut self, value: Value, pointee: &Pointee) {
        let Some(&moment) = self.last_uses.get(&value) else { return };
        for owner in &pointee.owners {
            if let Some(until) = self.until.get_mut(owner) {
                *until = moment.max(*until);
            }
        }
    }

    /// Gives up the owners that end at a moment and that `pick` picks. Moments are asked for in order.
    pub fn take(&mut self, moment: Moment, pick: impl Fn(Value) -> bool) -> Owners {
        let mut taken = Owners::new();
        for owner in self.ending.remove(&moment).unwrap_or_default() {
            let Some(&until) = self.until.get(&owner) else { continue };
            if until == moment && pick(owner) {
                self.until.remove(&owner);
                taken.push(owner);
            } else {
                self.ending.entry(until).or_default().push(owner);
            }
        }
        taken.sort_unstable();
        taken
    }

    /// The owners that last until the block's end.
    pub fn into_owners(self) -> Owners {
        let mut left: Owners = self.until.into_keys().collect();
        left.sort_unstable();
        left
    }
}

/// An address that is not just compared can be used unseen, so its buffer lives to the end of the block.
fn exposes_address(ir: &Ir, op: Op) -> bool {
    op.is::<purlin_memref::ExtractAlignedPointerAsIndex>(ir)
        && op.result(ir, 0).users(ir).any(|user| !user.is::<purlin_arith::CmpI>(ir))
}

/// Whether a value plainly points into no owner: it is a borrowed argument or a global, or a view of one.
fn is_ownerless(ir: &Ir, value: Value) -> bool {
    const MOST_VIEWS: usize = 8;
    let is_root = |value: Value| match value.defining_op(ir) {
        Some(op) => op.operands(ir).is_empty() && op.regions(ir).is_empty(),
        None => value.argument_of(ir).is_some_and(|block| {
            block.is_entry(ir)
                && block.parent_op(ir).is_some_and(|op| purlin_interfaces::Function::of(ir, op).is_some())
        }),
    };
    let mut sources = std::iter::successors(Some(value), |view| view_source(ir, *view)).take(MOST_VIEWS);
    sources.any(|source| is_root(source) && !starts_owned(ir, source))
}

/// For each block of a region, the values from other blocks, or from outside, that it or a later block uses and that
/// may point into an owner.
pub(super) fn live_in(ir: &Ir, region: Region) -> FxHashMap<Block, Vec<Value>> {
    let mut users = FxHashMap::<Value, Vec<Block>>::default();
    for block in region.blocks(ir) {
        for value in block.walk(ir).flat_map(|op| pointers(ir, op.operands(ir))) {
            let is_nested = || value.parent_region(ir).is_some_and(|home| home != region && region.contains(ir, home));
            if value.parent_block(ir) != Some(block) && !is_nested() {
                users.entry(value).or_default().push(block);
            }
        }
    }
    let mut live = FxHashMap::<Block, Vec<Value>>::default();
    for (value, mut pending) in users.into_iter().filter(|(value, _)| !is_ownerless(ir, *value)) {
        let home = value.parent_block(ir);
        while let Some(block) = pending.pop() {
            let values = live.entry(block).or_default();
            if home != Some(block) && values.last() != Some(&value) {
                values.push(value);
                pending.extend(block.predecessors(ir));
            }
        }
    }
    live
}
