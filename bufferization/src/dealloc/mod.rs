//! Frees each buffer right after its last use.
//!
//! Every allocation has one *owner* at a time: a value that must free it. That is the result of the allocation or
//! call, or else a block argument or a region's result to which an edge handed it over. All other values only point
//! into owners and keep them alive. An `i1` flag travels with an argument or result only if it owns its buffer on some
//! paths and not on others.
//!
//! [`unmanaged`] finds what is not ours to free, [`plan`] decides without touching the IR, and [`apply`] builds it.

mod address;
mod apply;
mod flag;
mod handover;
mod liveness;
mod lower;
mod ownership;
mod plan;
mod unmanaged;

pub(crate) use lower::{lower_deallocations, simplify_deallocations};
use purlin_interfaces::Function;
use purlin_ir::{Op, Result, Rewriter};
pub(crate) use unmanaged::Unmanaged;

/// Marks an argument whose buffer the function owns, and so must free or return.
pub const DONATED: &str = "purlin.donated";

/// Adds the frees to every function in `root`.
///
/// A function borrows its arguments, unless they are marked [`DONATED`], and its caller owns each result. So a result
/// that the function does not own, or returns twice, is copied. A buffer that the input frees itself, whose
/// descriptor it stores in memory, or whose op is marked `bufferization.manual_deallocation`, is left alone. Any other
/// buffer that cannot be freed is an error.
pub fn deallocate(rw: &mut Rewriter, root: Op) -> Result {
    crate::warn_of_tensors(rw, root, "tensors remain, and deallocation covers only buffers; bufferize first");
    deallocate_within(rw, root, &[root])
}

/// [`deallocate`] for the functions in some `parts` of `root`.
pub(crate) fn deallocate_within(rw: &mut Rewriter, root: Op, parts: &[Op]) -> Result {
    parts.iter().for_each(|&part| crate::erase_unreachable_blocks(rw, part));
    let mut unmanaged = Unmanaged::new(rw, root);
    let revision = rw.revision();
    // The old buffer of a reallocation is ours to free, unless the input frees the new one.
    parts.iter().for_each(|&part| crate::buffers::expand_reallocs(rw, part, |new| unmanaged.contains(new)));
    if rw.revision() != revision {
        unmanaged = Unmanaged::new(rw, root);
    }
    let functions: Vec<_> = parts.iter().flat_map(|part| part.walk(rw)).filter_map(|op| Function::of(rw, op)).collect();
    purlin_ir::on_large_stack(|| {
        functions.into_iter().try_for_each(|function| {
            let plan = plan::plan(rw, function, &unmanaged)?;
            apply::apply(rw, plan)
        })
    })
}
