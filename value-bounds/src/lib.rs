//! Bounds and comparisons of indices and of the sizes of shaped values.
//!
//! Ops state facts through [`ValueBounds`], and an [`Analysis`] answers questions from them. An answer is proven or it
//! is `None`. As in MLIR, index arithmetic is taken not to wrap.
//!
//! ```
//! use purlin_ir::constraint::INDEX;
//! use purlin_ir::{Context, Ir, Op};
//! use purlin_value_bounds::{Analysis, Comparison, Facts, Quantity, Side, ValueBounds};
//!
//! purlin_ir::ops! {
//!     /// Throws a die.
//!     op Throw "dice.throw" () -> (eyes: INDEX) {}
//! }
//!
//! fn one_to_six(facts: &mut Facts, _: Op, _: Quantity) {
//!     facts.at_least(1.into());
//!     facts.at_most(6.into());
//! }
//!
//! let mut ctx = Context::new();
//! ctx.register_dialect("dice");
//! ctx.register_ops(OPS);
//! ctx.attach::<dyn ValueBounds, Throw>(&one_to_six);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(r#"%eyes = "dice.throw"() : () -> index"#)?;
//! let eyes = module.walk(&ir).last().unwrap().result(&ir, 0);
//!
//! let mut analysis = Analysis::default();
//! assert_eq!(analysis.constant_bound(&ir, eyes, Side::Lower), Some(1));
//! assert_eq!(analysis.compare(&ir, eyes, Comparison::Gt, 6), Some(false));
//! assert_eq!(analysis.compare(&ir, eyes, Comparison::Eq, 6), None);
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
mod quantity;
mod sample;
mod slices;
mod solve;
mod summary;
mod symbolic;

pub use analysis::{Analysis, Comparison, Side};
pub use facts::{Facts, ValueBounds};
pub use quantity::{Quantity, Term};
pub use symbolic::independent_of;
