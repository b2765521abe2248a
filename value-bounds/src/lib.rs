//! Bounds and comparisons of indices and of the sizes of shaped values.
//!
//! Ops state facts through [`ValueBounds`], and an [`Analysis`] answers questions from them. An answer is proven or it
//! is `None`. As in MLIR, index arithmetic is taken not to wrap.
//!
//! ```
//! use purlin_ir::{Context, Ir};
//! use purlin_value_bounds::{Analysis, Comparison, Side};
//!
//! let mut ctx = Context::new();
//! purlin_value_bounds::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "affine.for %i = 0 to 100 step 16 {
//!        %size = affine.min affine_map<(d0) -> (16, 100 - d0)>(%i)
//!      }",
//! )?;
//! let size = module.walk(&ir).find(|op| op.name(&ir) == "affine.min").unwrap().result(&ir, 0);
//!
//! let mut analysis = Analysis::default();
//! assert_eq!(analysis.constant_bound(&ir, size, Side::Lower), Some(4));
//! assert_eq!(analysis.compare(&ir, size, Comparison::Gt, 16), Some(false));
//! assert_eq!(analysis.compare(&ir, size, Comparison::Eq, 16), None);
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```
//!
//! The work goes in three steps, and the first two are remembered for each value:
//! 1. Equalities become linear forms over the values that have none.
//! 2. Each value gets an interval, and a constant distance range from a linear form, along the definitions.
//! 3. If that leaves the question open, the facts nearest to it go to `purlin-presburger`, with a case split for each
//!    minimum, maximum, choice or branch that matters, under a work budget.

mod analysis;
mod facts;
mod graph;
mod interval;
mod models;
mod quantity;
#[cfg(all(feature = "affine", feature = "arith"))]
mod reify;
mod sample;
#[cfg(feature = "affine")]
mod simplify_extrema;
mod slices;
mod solve;
mod summary;
mod symbolic;

pub use analysis::{Analysis, Comparison, Side};
pub use facts::{Facts, ValueBounds};
pub use quantity::{Quantity, Term};
pub use symbolic::independent_of;

/// Adds the models of the enabled dialects, and those dialects, to a context. It also makes [`Analysis`] the context's
/// comparison of slices.
pub fn register(ctx: &mut purlin_ir::Context) {
    models::register(ctx);
    purlin_interfaces::register_slice_comparer(ctx, || Box::new(Analysis::default()));
    #[cfg(feature = "affine")]
    ctx.register_pass(&simplify_extrema::PASS);
}
