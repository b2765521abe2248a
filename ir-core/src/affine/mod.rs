//! Affine expressions, maps and integer sets.
//!
//! These are plain values that need no context. The operators simplify as they build, so two spellings of one sum
//! often compare equal; [`AffineExpr::simplify`] goes further by flattening. No rewrite changes an expression's value
//! where that is defined, and a constant that would overflow is left unfolded.
//!
//! ```
//! use purlin_ir::affine::{AffineExpr, AffineMap};
//!
//! let (i, n) = (AffineExpr::Dim(0), AffineExpr::Symbol(0));
//! let map = AffineMap::new(1, 1, [n + i.clone() * 4, (i * 8 + 3).modulo(4)]);
//! assert_eq!(map.to_string(), "(d0)[s0] -> (d0 * 4 + s0, 3)");
//! assert_eq!(map.evaluate(&[2, 1]), Some(vec![9, 3]));
//! ```

mod construct;
mod display;
mod expr;
mod flatten;
mod map;
mod set;
mod simplify;
#[cfg(test)]
mod tests;

pub use display::Named;
pub use expr::{AffineExpr, BinaryExpr, BinaryKind, Variable, ceil_div, floor_div};
pub use flatten::{FlatExpr, Flattener, Local};
pub use map::AffineMap;
pub use set::{Constraint, IntegerSet};
