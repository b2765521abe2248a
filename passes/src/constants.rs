//! Keeps one op per constant, at the start of the scope.

use std::collections::hash_map::Entry;

use purlin_ir::{Attr, Block, EntitySet, Ir, Location, Op, OpKind, Point, Rewriter, Traits, Type};
use rustc_hash::FxHashMap;

/// The block at whose start the constants of `block` belong.
pub(crate) fn home_of(ir: &Ir, block: Block) -> Block {
    // An unregistered op might be isolated, so nothing moves out of one.
    let is_outermost = |op: Op| op.might_have(ir, Traits::ISOLATED) || op.parent_op(ir).is_none();
    let mut regions = block.parent_region(ir).into_iter().flat_map(|region| region.ancestors(ir));
    regions.find(|region| region.parent_op(ir).is_none_or(is_outermost)).map_or(block, |region| region.entry(ir))
}

/// The constants seen in one sweep.
#[derive(Default)]
pub(crate) struct Constants {
    first: FxHashMap<(Block, OpKind, Attr, Type), Op>,
    kept: EntitySet<Op>,
}

impl Constants {
    /// Replaces a constant op by an equal one, or else keeps it and moves it up. Returns whether it is kept.
    pub fn share(&mut self, rw: &mut Rewriter, op: Op, value: Attr) -> bool {
        let Some(home) = op.parent_block(rw).map(|block| home_of(rw, block)) else { return true };
        match self.first.entry((home, op.kind(rw), value, op.result(rw, 0).ty(rw))) {
            Entry::Occupied(first) => {
                if first.get().location(rw) != op.location(rw) {
                    rw.set_location(*first.get(), Location::UNKNOWN);
                }
                rw.replace_op_with(op, *first.get());
                return false;
            }
            Entry::Vacant(entry) => entry.insert(op),
        };
        if op.parent_block(rw) != Some(home) || op.prev(rw).is_some_and(|prev| !self.kept.contains(prev)) {
            rw.move_op(op, Point::start(rw, home));
            rw.set_location(op, Location::UNKNOWN);
        }
        self.kept.insert(op);
        true
    }
}
