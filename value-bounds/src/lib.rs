//! Bounds and comparisons of indices and of the sizes of shaped values.
//!
//! Ops state facts through [`ValueBounds`], and an [`Analysis`] answers questions from them. An answer is proven or it
//! is `None`. Affine arithmetic does not overflow; a plain sum or product counts as linear only where it is shown to fit.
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
//! [`Analysis::at`] asks at a place, where the conditions of the [`Guard`]s that dominate it are facts too, and a
//! [`Place`] takes the caller's own assumptions. [`Analysis::edit`] keeps the analysis across a change.
//!
//! The work goes in four steps, and the first two are remembered for each value:
//! 1. Equalities become linear forms over the values that have none. A sum that may wrap has one only once it is shown
//!    to fit.
//! 2. Each value gets an interval, and a constant distance range from a linear form, along the definitions.
//! 3. If that leaves the question open, conditions and definitions are subtracted from it, one at a time.
//! 4. Last, the facts nearest to it go to `purlin-presburger`, with a case split for each minimum, maximum, choice or
//!    overflow that matters, under a work budget.

mod analysis;
mod chain;
mod condition;
mod describe;
mod edits;
mod facts;
mod graph;
mod implication;
mod integers;
mod interval;
mod known;
mod place;
mod quantity;
mod recurrence;
mod sample;
mod scopes;
mod slices;
mod solve;
mod steps;
mod summary;
mod symbolic;
mod wrapping;

pub use analysis::{Analysis, Comparison, Side};
pub use condition::{Assertion, Condition, Guard, Predicate, TwoWay, switch_condition};
pub use facts::{Facts, ValueBounds};
pub use place::Place;
pub use quantity::{Quantity, Term};
pub use symbolic::independent_of;
