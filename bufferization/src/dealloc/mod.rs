//! Frees each buffer right after its last use.
//!
//! Every allocation has one *owner* at a time: a value that must free it. That is the result of the allocation or
//! call, or else a block argument or a region's result to which an edge handed it over. All other values only point
//! into owners and keep them alive. An `i1` flag travels with an argument or result only if it owns its buffer on some
//! paths and not on others.
//!
//! [`unmanaged`] finds what is not ours to free, [`plan`] decides without touching the IR, and [`apply`] builds it.

mod apply;
mod flag;
mod liveness;
pub(crate) mod lower;
mod ownership;
mod plan;
pub(crate) mod simplify;
mod unmanaged;

pub(crate) use ownership::is_allocated;
use purlin_interfaces::Function;
use purlin_ir::{Ir, Op, Result, Rewriter, Type};

/// Marks an argument whose buffer the function owns, and so must free or return.
pub const DONATED: &str = "purlin.donated";

/// Adds the frees to every function in `root`.
///
/// A function borrows its arguments, unless they are marked [`DONATED`], and its caller owns each result. So a result
/// that the function does not own, or returns twice, is copied. A buffer that the input frees itself, or whose
/// descriptor it stores in memory, is left alone.
pub fn deallocate(rw: &mut Rewriter, root: Op) -> Result {
    purlin_ir::on_large_stack(|| {
        let functions: Vec<Function> = root.walk(rw).filter_map(|op| Function::of(rw, op)).collect();
        crate::erase_unreachable_blocks(rw, root);
        crate::buffers::expand_reallocs(rw, root, freed_by_hand(rw, root));
        crate::warn_of_tensors(rw, root, "tensors remain, and deallocation covers only buffers; bufferize first");
        let unmanaged = unmanaged::Unmanaged::new(rw, root);
        for function in functions {
            let plan = plan::plan(rw, function, &unmanaged)?;
            apply::apply(rw, plan)?;
        }
        Ok(())
    })
}

/// Whether a value of this type might point into a buffer.
fn may_point(ir: &Ir, ty: Type) -> bool {
    ty.bit_width(ir).is_none() && !ty.is_vector(ir) && !matches!(ty.data(ir), purlin_ir::TypeData::Complex(_))
}

/// Tells whether the input itself frees a buffer, or something that the buffer becomes.
fn freed_by_hand(ir: &Ir, root: Op) -> impl Fn(purlin_ir::Value) -> bool + use<> {
    let is_needed = root.walk(ir).any(|op| op.is::<purlin_memref::Realloc>(ir));
    let unmanaged = if is_needed { unmanaged::Unmanaged::new(ir, root) } else { Default::default() };
    move |buffer| unmanaged.contains(buffer)
}
