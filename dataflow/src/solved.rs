//! One analysis with its solution, as the analysis manager keeps it.

use std::ops::Deref;

use purlin_ir::{Ir, Op, OpAnalysis, Value};

use crate::{Key, Scope, Solution, Solver, SparseForward};

/// The facts of `A` in an op, across calls: `ir.analysis::<Solved<IntRanges>>(module)`.
pub struct Solved<A> {
    solution: Solution,
    key: Key<A>,
}

impl<A: SparseForward + Default> OpAnalysis for Solved<A> {
    fn compute(ir: &Ir, root: Op) -> Self {
        let mut solver = Solver::new(ir, root, Scope::AcrossCalls);
        let key = solver.add(A::default());
        Self { solution: solver.solve(), key }
    }
}

impl<A: SparseForward> Solved<A> {
    /// The fact of a value; `None` if no run reaches it.
    pub fn fact(&self, value: Value) -> Option<&A::Fact> {
        self.solution.get(self.key, value)
    }
}

impl<A> Deref for Solved<A> {
    type Target = Solution;

    fn deref(&self) -> &Solution {
        &self.solution
    }
}
