//! Where values that may point into buffers are last used, and so how long a block holds each owner.

use purlin_dataflow::{BlockLiveness, Origin, may_point};
use purlin_interfaces::exposed_by;
use purlin_ir::{Block, DominatorTree, Ir, Op, Region, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ownership::{Owners, Pointee, starts_owned};
use purlin_dataflow::pointers;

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
    /// The order in which the owners came, which is the order of their frees at one moment.
    ranks: FxHashMap<Value, usize>,
}

impl Held {
    /// For a block that has these ops, and after which the values `live_out` are still used.
    pub fn new(ir: &Ir, ops: &[Op], live_out: impl Iterator<Item = Value>) -> Self {
        let mut last_uses = FxHashMap::default();
        let mut exposed = Vec::new();
        for (position, &op) in ops.iter().enumerate() {
            for user in op.walk(ir).filter(|user| pointers(ir, user.operands(ir)).next().is_some()) {
                let moment = if user == op { operand_moment(position) } else { region_moment(position) };
                last_uses.extend(pointers(ir, user.operands(ir)).map(|value| (value, moment)));
                exposed.extend(exposed_by(ir, user));
            }
        }
        let end = region_moment(ops.len() - 1);
        last_uses.extend(exposed.into_iter().chain(live_out).map(|value| (value, end)));
        Self { last_uses, until: FxHashMap::default(), ending: FxHashMap::default(), ranks: FxHashMap::default() }
    }

    pub fn hold(&mut self, owner: Value, moment: Moment) {
        self.ranks.insert(owner, self.ranks.len());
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
        taken.sort_unstable_by_key(|owner| self.ranks[owner]);
        taken
    }

    /// The owners that last until the block's end.
    pub fn into_owners(self) -> Owners {
        let mut left: Owners = self.until.into_keys().collect();
        left.sort_unstable_by_key(|owner| self.ranks[owner]);
        left
    }
}

/// Whether a value plainly points into no owner: it is a borrowed argument or a global, or a view of one.
fn is_ownerless(ir: &Ir, value: Value) -> bool {
    match Origin::of(ir, value) {
        Origin::Argument(argument) => !starts_owned(ir, argument),
        Origin::Global(_) => true,
        Origin::Allocation(_) | Origin::Unknown(_) => false,
    }
}

/// The liveness, in the blocks of a region, of the values that may point into an owner.
///
/// An exposed buffer can be used without being named, so it stays live for as long as its definition dominates:
///
/// ```mlir
///   %address = memref.extract_aligned_pointer_as_index %m
///   cf.br ^later
/// ^later:
///   call @kernel(%address)    // %m is live here.
/// ```
pub(super) fn pointer_liveness(ir: &Ir, region: Region, tree: &DominatorTree) -> BlockLiveness {
    let is_tracked = |value: Value| may_point(ir, value.ty(ir)) && !is_ownerless(ir, value);
    let mut liveness = BlockLiveness::of_region(ir, region, is_tracked);
    let mut reached = FxHashSet::default();
    for block in region.blocks(ir) {
        for value in block.walk(ir).flat_map(|op| exposed_by(ir, op)).filter(|&value| is_tracked(value)) {
            let Some(home) = value.parent_block(ir) else { continue };
            let is_visible = |later: Block| match home.parent_region(ir) {
                Some(own) if own == region => later != home && tree.dominates(home, later),
                other => other.is_some_and(|outer| outer.contains(ir, region)),
            };
            let mut pending = block.successors(ir).to_vec();
            while let Some(later) = pending.pop() {
                if is_visible(later) && reached.insert((value, later)) {
                    liveness.add_use(ir, value, later);
                    pending.extend(later.successors(ir));
                }
            }
        }
    }
    liveness
}
