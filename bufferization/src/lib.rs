//! One-shot bufferization: from tensors, which are values, to memrefs, which are memory.
//!
//! [`tensors_to_buffers`] is the whole job:
//!
//! ```
//! use purlin_bufferization::{Analysis, Conflict, Options, tensors_to_buffers};
//! use purlin_ir::{Context, Ir};
//!
//! let mut ctx = Context::new();
//! purlin_bufferization::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "func.func @swap_in(%t: tensor<4xf32>, %x: f32, %i: index, %j: index) -> (tensor<4xf32>, f32) {
//!        %new = tensor.insert %x into %t[%i] : tensor<4xf32>
//!        %old = tensor.extract %t[%j] : tensor<4xf32>
//!        return %new, %old : tensor<4xf32>, f32
//!      }",
//! )?;
//!
//! // The analysis changes nothing, and says why an operand needs a new buffer.
//! let analysis = Analysis::new(&ir, module, &Options { function_boundaries: true, ..Options::default() })?;
//! let Conflict::ReadAfterWrite { write, read } = analysis.out_of_place().next().unwrap().conflict else { panic!() };
//! assert_eq!([write, read].map(|operand| operand.user(&ir).name(&ir)), ["tensor.insert", "tensor.extract"]);
//!
//! tensors_to_buffers(&mut ir.rewriter(), module, false)?;
//! assert!(module.to_text(&ir).contains("memref.copy %arg0, %alloc"));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```
//!
//! Its steps are public too:
//!
//! | Step | Function |
//! |---|---|
//! | Decide which operands are in place | [`Analysis::new`] |
//! | Rewrite to buffers | [`rewrite`], or [`bufferize`] for both |
//! | Free each buffer after its last use | [`deallocate`] |
//! | Pack temporaries into one allocation | [`plan_memory`] |
//!
//! The algorithms know ops only through [`BufferRoles`] and [`Bufferizable`]. Most ops can use one of the [`models`] as it is.

mod buffers;
mod dealloc;
pub mod emit;
mod explain;
mod interface;
mod lifecycle;
mod memory;
pub mod models;
mod one_shot;
mod passes;
#[cfg(feature = "tensor")]
mod prepare;
mod rewrite;

pub use buffers::{expand_reallocs, hoist_allocations, hoist_allocations_from_loops, lower_to_memrefs};
pub use dealloc::{DONATED, deallocate};
pub use explain::{explain_copies, give_reason};
pub use interface::Bufferizable;
pub use memory::{memory_chart, plan_memory};
#[cfg(feature = "tensor")]
pub use prepare::{eliminate_empty_tensors, empty_tensors_to_alloc_tensors, tensors_to_buffers};
pub use purlin_in_place::{
    Analysis, Annotations, BufferRoles, Conflict, Layout, MemorySpace, OpFilter, OperandRole, Options, Order,
    OutOfPlace, Relation, ResultSummary, Summaries, Summary, ValueRole, annotate,
};
pub use rewrite::{BufferTypes, Buffers, bufferize, rewrite};

use purlin_ir::{Context, Diagnostic, Ir, Op, OpView, Region, Rewriter, Severity};

/// Registers the dialects that bufferization writes, the models of the enabled stock dialects, and the passes.
/// Every elementwise op gets [`models::ELEMENTWISE_MODEL`], unless it has a model.
pub fn register(ctx: &mut Context) {
    purlin_bufferization_ops::register(ctx);
    purlin_cf::register(ctx);
    purlin_scf::register(ctx);
    models::register(ctx);
    passes::register(ctx);
}

/// Every `V` in `root`, collected so that the caller may change the IR.
fn all_of<V: OpView>(ir: &Ir, root: Op) -> Vec<V> {
    root.walk(ir).filter_map(|op| op.cast(ir)).collect()
}

/// No order of definitions holds in unreachable code, and nothing in it needs a buffer.
fn erase_unreachable_blocks(rw: &mut Rewriter, root: Op) {
    let regions = root.walk(rw).flat_map(|op| op.regions(rw)).copied();
    let branching: Vec<Region> = regions.filter(|region| region.first_block(rw) != region.last_block(rw)).collect();
    // Inner regions first, since erasing a block erases those in it.
    branching.into_iter().rev().for_each(|region| _ = purlin_passes::erase_unreachable_blocks(rw, region));
}

/// Warns at the first op that makes a tensor.
fn warn_of_tensors(rw: &mut Rewriter, root: Op, message: &str) {
    let first = root.walk(rw).find(|op| op.results(rw).iter().any(|result| result.ty(rw).is_tensor(rw)));
    first.into_iter().for_each(|op| rw.report(Diagnostic::new(Severity::Warning, op.location(rw), message)));
}
