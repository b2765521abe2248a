//! Canonical forms: those that any op with region edges has, and each op's own.

mod conditional;
mod grid;
mod tensors;
mod while_loop;

use purlin_interfaces::{Function, region_exits, require};
use purlin_ir::{Context, Op, Rewriter, Values};
use purlin_passes::{PatternSet, add_region_input_patterns, inline_only_path};

pub use grid::{promote_forall, promote_parallel};

use crate::*;

pub(crate) fn register(ctx: &mut Context) {
    PatternSet::register_folds(ctx, |set, ctx| {
        set.add(ctx, conditional::swap_negated_sides);
        set.add(ctx, grid::poison_bad_steps);
    });
    PatternSet::register_canonical(ctx, |set, ctx| {
        conditional::add(set, ctx);
        while_loop::add(set, ctx);
        tensors::add(set, ctx);
        grid::add(set, ctx);
        set.add(ctx, splice_blocks);
        add_region_input_patterns(set, ctx, &[For::DEF, If::DEF, While::DEF, IndexSwitch::DEF, ExecuteRegion::DEF]);
        set.add_for(ctx, &[If::DEF, IndexSwitch::DEF, ExecuteRegion::DEF], inline_decided_op);
        set.add(ctx, inline_short_loop);
    });
}

fn inline_decided_op(rw: &mut Rewriter, op: Op) -> Option<()> {
    require(op.cast::<ExecuteRegion>(rw).is_none_or(|region| !region.no_inline(rw)))?;
    inline_only_path(rw, op, &[])
}

/// A loop that runs once or never.
fn inline_short_loop(rw: &mut Rewriter, op: For) -> Option<()> {
    if op.lower_bound(rw) == op.upper_bound(rw) {
        rw.replace_op(op.0, &Values::from_slice(op.inits(rw)));
        return Some(());
    }
    inline_only_path(rw, op.0, &[op.lower_bound(rw)])
}

/// Where the region around an `scf.execute_region` may have several blocks, its blocks become part of that.
fn splice_blocks(rw: &mut Rewriter, op: ExecuteRegion) -> Option<()> {
    let parent = op.0.parent_op(rw)?;
    require(!op.no_inline(rw) && (Function::of(rw, parent).is_some() || parent.is::<ExecuteRegion>(rw)))?;
    require(op.region(rw).only_block(rw).is_none())?;
    op.splice(rw);
    Some(())
}

impl ExecuteRegion {
    /// Replaces the op by its blocks, joined by branches to the code around it. That region must allow several blocks.
    pub fn splice(self, rw: &mut Rewriter) {
        let (region, before) = (self.region(rw), self.0.parent_block(rw).expect("the op is in a block"));
        let after = rw.split_block_before(self.0);
        let results: Values = self.0.result_types(rw).into_iter().map(|ty| rw.add_argument(after, ty)).collect();
        for exit in region_exits(rw, region).collect::<Vec<_>>() {
            rw.before(exit);
            rw.create(purlin_cf::Br::state(rw, exit.operands(rw), after));
            rw.erase_op(exit);
        }
        rw.before(self.0);
        rw.at_end(before);
        rw.create(purlin_cf::Br::state(rw, &[], region.entry(rw)));
        rw.move_blocks(region, before.parent_region(rw).expect("the block is in a region"), Some(after));
        rw.replace_op(self.0, &results);
    }
}
