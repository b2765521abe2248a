//! Transformations of `scf` loops as plain functions: peeling, unrolling and outlining, and `purlin-tiling` beside them.
//!
//! Tiling and fusion work on any op that has a model of [`Tiling`](purlin_interfaces::Tiling). A function that cannot
//! keep the results says so, and changes nothing.
//!
//! ```
//! use purlin_ir::{Context, Ir};
//! use purlin_loops::{Fusion, fuse_producers, tile_to_for};
//!
//! let mut ctx = Context::new();
//! purlin_loops::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "func.func @f(%a: tensor<100xf32>, %out: tensor<100xf32>) -> tensor<100xf32> {
//!        %abs = linalg.abs ins(%a : tensor<100xf32>) outs(%out : tensor<100xf32>) -> tensor<100xf32>
//!        %log = linalg.log ins(%abs : tensor<100xf32>) outs(%out : tensor<100xf32>) -> tensor<100xf32>
//!        return %log : tensor<100xf32>
//!      }",
//! )?;
//!
//! let find = |ir: &Ir, name| module.walk(ir).find(|op| op.name(ir) == name).unwrap();
//! let rw = &mut ir.rewriter();
//! let nest = tile_to_for(rw, find(rw, "linalg.log"), &[32.into()], &[])?;
//! fuse_producers(rw, &nest, Fusion::default());
//! assert!(nest.loops[0].contains(rw, find(rw, "linalg.abs")));
//!
//! // 32 does not divide 100, so the last tile gets a loop of its own.
//! assert!(purlin_loops::peel_partial_iteration(rw, nest.loops[0].cast(rw).unwrap()).is_some());
//! purlin_ir::verify(rw, module)?;
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod for_to_while;
mod grid_to_for;
mod loop_canonicalization;
mod outline;
mod parallel_fusion;
mod parallel_tiling;
mod peel;
mod range_folding;
mod siblings;
mod unroll;

pub use for_to_while::{for_to_while, is_below_bound, next_counter};
pub use grid_to_for::{forall_to_for, parallel_to_for};
pub use loop_canonicalization::add_loop_canonicalization;
pub use outline::outline;
pub use peel::{peel_first_iteration, peel_partial_iteration};
pub use purlin_tiling::{
    Fusion, Split, TiledNest, fuse_into, fuse_producers, normalize_forall, tile_to_for, tile_to_forall,
};
pub use siblings::fuse_siblings;
pub use unroll::{promote_single_iteration, unroll, unroll_and_jam};

/// Registers the passes of this crate, and the dialects that they build.
pub fn register(ctx: &mut purlin_ir::Context) {
    purlin_func::register(ctx);
    purlin_tiling::register(ctx);
    for pass in [
        &for_to_while::SCF_FOR_TO_WHILE,
        &grid_to_for::SCF_FORALL_TO_FOR,
        &loop_canonicalization::SCF_FOR_LOOP_CANONICALIZATION,
        &parallel_fusion::PASS,
        &parallel_tiling::PASS,
        &range_folding::PASS,
        &peel::SCF_FOR_LOOP_PEELING,
    ] {
        ctx.register_pass(pass);
    }
}
