//! Dataflow analyses that follow block branches, region control flow and calls, in any dialect.
//!
//! An analysis is a [`Lattice`] and a transfer function. The [`Solver`] does the rest: it finds what is reachable,
//! carries facts along every edge, and widens on cycles so that it ends. This one finds the values that depend on an
//! op's `secret` attribute:
//!
//! ```
//! use purlin_dataflow::{Facts, Lattice, Scope, Solver, SparseForward};
//! use purlin_ir::{Context, Ir, Op, Value};
//!
//! #[derive(Clone, PartialEq, Debug)]
//! struct Tainted(bool);
//!
//! impl Lattice for Tainted {
//!     fn join(&mut self, other: &Self) {
//!         self.0 |= other.0;
//!     }
//! }
//!
//! struct Taint;
//!
//! impl SparseForward for Taint {
//!     type Fact = Tainted;
//!
//!     fn unknown(&self, _: &Ir, _: Value) -> Tainted {
//!         Tainted(true)
//!     }
//!
//!     fn transfer(&self, ir: &Ir, op: Op, facts: &Facts<Self>, results: &mut Vec<Tainted>) {
//!         let tainted = op.attr(ir, "secret").is_some() || facts.operands().any(|operand| operand.0);
//!         results.resize(op.results(ir).len(), Tainted(tainted));
//!     }
//! }
//!
//! let mut ctx = Context::new();
//! ctx.allow_unregistered_dialects = true;
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(r#"
//!     %key = "my.read"() {secret} : () -> i32
//!     %salt = "my.read"() : () -> i32
//!     %hash = "my.mix"(%key, %salt) : (i32, i32) -> i32
//! "#)?;
//!
//! let mut solver = Solver::new(&ir, module, Scope::AcrossCalls);
//! let taint = solver.add(Taint);
//! let solution = solver.solve();
//! let found: Vec<_> = module.walk(&ir).skip(1).map(|op| solution.get(taint, op.result(&ir, 0)).unwrap().0).collect();
//! assert_eq!(found, [true, false, true]);
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```
//!
//! | Kind | Trait | Run by | Stock analyses |
//! |---|---|---|---|
//! | A fact per value, from operands to results | [`SparseForward`] | [`Solver`] | [`ConstantPropagation`], [`IntRanges`] |
//! | A fact per value, from results to operands | [`SparseBackward`] | [`Solution::backward`] | [`Liveness`] |
//! | A state per point, in either direction | [`Dense`] | [`Solution::dense`] | [`LastWrite`], [`NextAccess`] |
//!
//! Forward sparse analyses run together and may read each other's facts, and their constants decide which edges are
//! taken. The other kinds run afterwards, over what that found reachable.
//!
//! [`BlockLiveness`], [`Origins`], [`ViewFlow`], [`Aliases`] and [`dependence_graph`] need no solver.

mod analyses;
mod backward;
mod dense;
mod edge;
mod forward;
mod graph;
mod lattice;
mod memory;
mod solved;
mod solver;
mod tables;

pub use analyses::{BlockLiveness, Constant, ConstantPropagation, IntRanges, Liveness};
pub use backward::{BackwardFacts, SparseBackward};
pub use dense::{Cursor, Dense, DenseStates, Direction};
pub use edge::{Edge, EdgeKind, Target};
pub use forward::{Facts, Key, SparseForward};
pub use graph::{FlowGraph, Scope};
pub use lattice::Lattice;
pub use memory::{
    Accesses, Alias, Aliases, Dependence, LastWrite, Link, ModRef, NextAccess, Origin, Origins, ViewFlow,
    dependence_graph, is_allocation, may_point, pointers, view_root,
};
pub use solved::Solved;
pub use solver::{Solution, Solver};
