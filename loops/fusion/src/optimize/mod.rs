//! `--optimize-tensors`.

mod cost;
mod fuse;
mod schedule;
mod tile;

pub use cost::is_contraction;
use purlin_interfaces::Function;
use purlin_ir::{Block, Ir, Op, Result, Rewriter};
use purlin_linalg::Structured;
use purlin_passes::{GreedyOptions, Growth, PatternSet, apply_patterns, eliminate_common_subexpressions};
use tracing::info_span;

/// Rewrites the ops on tensors in `root` so that they need fewer sweeps over memory, and less of it at once.
///
/// 1. What depends only on constants is computed.
/// 2. Transpositions, broadcasts and fills go into the maps and bodies of their users.
/// 3. Elementwise ops are fused with each other, into reductions and through reshapes. Nothing costly is computed twice.
/// 4. Independent ops are ordered to lower the peak.
/// 5. A chain with a large intermediate is tiled, so that the intermediate never exists whole.
///
/// Contractions and convolutions keep their bodies and their reduction loops, and no arithmetic is reordered. A
/// function that has memrefs is only canonicalized: there, the moment at which a tensor is read matters.
pub fn optimize_tensors(rw: &mut Rewriter, root: Op) -> Result {
    optimize(rw, root, Aim::LowPeak)
}

/// [`optimize_tensors`] for a back end whose contractions pack their own operands. It leaves out the last step, which
/// makes contractions smaller and slower, and does not transpose a large weight that only contractions read.
pub fn fuse_tensors(rw: &mut Rewriter, root: Op) -> Result {
    optimize(rw, root, Aim::FastKernels)
}

#[derive(Clone, Copy, PartialEq)]
enum Aim {
    LowPeak,
    FastKernels,
}

fn optimize(rw: &mut Rewriter, root: Op, aim: Aim) -> Result {
    let mut tidying = PatternSet::default();
    tidying.extend(rw, &PatternSet::canonical(rw));
    crate::add_empty_folds(&mut tidying, rw);
    crate::add_unused_operand_removal(&mut tidying, rw);
    let tidy = |rw: &mut Rewriter, op: Op| {
        let once = GreedyOptions { max_sweeps: Some(1), ..GreedyOptions::default() };
        info_span!("tidy").in_scope(|| apply_patterns(rw, op, &tidying, once).map(drop))
    };
    for function in Function::all_in(rw, root).into_iter().map(Function::op) {
        if has_buffers(rw, function) {
            purlin_passes::canonicalize(rw, function)?;
            continue;
        }
        purlin_linalg::elementwise_to_linalg(rw, function);
        tidy(rw, function)?;
        eliminate_common_subexpressions(rw, function);
        let mut growth = Growth::of(rw, function);
        info_span!("fuse").in_scope(|| fuse::fuse_all(rw, function, aim, &mut growth))?;
        tidy(rw, function)?;
        let mut is_tiled = false;
        for block in tensor_blocks(rw, function) {
            let peak = info_span!("schedule").in_scope(|| schedule::reorder(rw, block));
            is_tiled |= aim == Aim::LowPeak && info_span!("tile").in_scope(|| tile::tile_large_chains(rw, block, peak));
        }
        if is_tiled {
            tidy(rw, function)?;
        }
    }
    Ok(())
}

fn has_buffers(ir: &Ir, function: Op) -> bool {
    function.walk(ir).flat_map(|op| op.operands(ir)).any(|operand| operand.ty(ir).is_memref(ir))
}

/// The structured ops in `root`, in the order of the text.
fn structured_ops(ir: &Ir, root: Op) -> Vec<Structured> {
    root.walk(ir).filter_map(|op| op.cast(ir)).collect()
}

/// The blocks that hold structured ops, inner ones first.
fn tensor_blocks(ir: &Ir, root: Op) -> Vec<Block> {
    let blocks = root.walk_post_order(ir).filter(|op| !op.is::<Structured>(ir)).flat_map(|op| op.blocks(ir));
    blocks.filter(|block| block.ops(ir).any(|op| op.is::<Structured>(ir))).collect()
}
