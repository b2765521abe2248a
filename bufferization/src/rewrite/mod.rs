//! Turns tensors into buffers as the analysis decided: first all types, then each op in the order of definition.

mod buffers;
mod types;

use purlin_ir::{Op, Result, Rewriter, Use};
use rustc_hash::FxHashMap;

pub use buffers::Buffers;
pub use types::BufferTypes;

use crate::{Analysis, Options, OutOfPlace};

type Moved = FxHashMap<Use, OutOfPlace>;

/// Bufferizes `root` and all that it holds. On an error the IR may be left half done.
pub fn bufferize(rw: &mut Rewriter, root: Op, options: &Options) -> Result {
    purlin_ir::on_large_stack(|| {
        crate::erase_unreachable_blocks(rw, root);
        let analysis = tracing::info_span!("analyse").in_scope(|| Analysis::new(rw, root, options))?;
        tracing::info_span!("rewrite").in_scope(|| rewrite(rw, analysis, options))
    })
}

/// Carries out an analysis of the IR as it stands, which must have no unreachable block that holds tensors.
pub fn rewrite(rw: &mut Rewriter, analysis: Analysis, options: &Options) -> Result {
    let moved: Moved = analysis.out_of_place().map(|moved| (moved.operand, *moved)).collect();
    let (scopes, summaries) = analysis.into_parts();
    let plan = BufferTypes::plan(rw, &scopes, options, &summaries, &moved)?;
    rw.count("operands out of place", moved.len() as u64);
    Buffers::new(rw, options, plan, moved).rewrite_all(rw)
}
