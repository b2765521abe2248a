//! Exact reasoning about systems of linear constraints over the integers. This crate knows no IR.
//!
//! A [`System`] is a conjunction of equalities and inequalities, with local variables for floor division and modulo.
//! Every question takes a [`Budget`], and the answer is right or it is [`OutOfBudget`]. Coefficients are [`Int`]s, so
//! nothing overflows.
//!
//! ```
//! use purlin_presburger::{Budget, Extremum, Linear, System};
//!
//! // 0 <= i <= 99 and i mod 8 == 5
//! let mut system = System::default();
//! let i = system.add_variable();
//! system.require_at_most(0, i);
//! system.require_at_most(i, 99);
//! let remainder = system.modulo(i, 8);
//! system.require_equal(remainder, 5);
//!
//! let budget = &mut Budget::default();
//! assert_eq!(system.maximum(&Linear::from(i), budget)?, Extremum::Finite(93.into()));
//! assert!(system.implies(&(Linear::from(i) - 5), budget)?);
//! # Ok::<(), purlin_presburger::OutOfBudget>(())
//! ```
//!
//! Emptiness is decided by the Omega test (Pugh, 1991), and the other exact answers are built on it.

mod bounds;
mod budget;
mod eliminate;
mod int;
mod linear;
mod omega;
mod system;

pub use bounds::{Extremum, Projection, Quotient, SymbolicBounds};
pub use budget::{Budget, OutOfBudget};
pub use int::Int;
pub use linear::{Linear, Point, Var};
pub use system::{Division, System};
