//! Sparse backward analyses.

use purlin_interfaces::region_exits;
use purlin_ir::{Ir, Op, Owner, Use, Value};

use crate::lattice::Cell;
use crate::tables::Worklist;
use crate::{Lattice, Solution, Target};

/// An analysis that finds a fact for each value from how it is used.
///
/// An operand that is forwarded along an edge gets the fact of the input that receives it, with no help from here.
pub trait SparseBackward {
    /// What is known of one value. The default is the fact of a value that nothing uses.
    type Fact: Lattice + Default;

    /// What holds for a value that is returned to unknown code.
    fn escaped(&self, ir: &Ir, value: Value) -> Self::Fact;

    /// What one use that is not forwarded says of its value. It runs again when a fact changes of a result of the user
    /// or, for a terminator, of a result of the op around it.
    fn transfer(&self, ir: &Ir, operand: Use, facts: &BackwardFacts<Self::Fact>) -> Self::Fact;
}

/// The facts of a sparse backward analysis.
pub struct BackwardFacts<'s, L> {
    solution: &'s Solution,
    cells: Vec<Cell<L>>,
    unused: L,
}

impl<L> BackwardFacts<'_, L> {
    /// The fact of a value.
    pub fn get(&self, value: Value) -> &L {
        self.solution
            .graph
            .value_number(value)
            .and_then(|number| self.cells[number].fact.as_ref())
            .unwrap_or(&self.unused)
    }

    /// What is reachable.
    pub fn solution(&self) -> &Solution {
        self.solution
    }
}

impl Solution {
    /// Runs a sparse backward analysis over the ops that may run.
    pub fn backward<A: SparseBackward>(&self, ir: &Ir, analysis: &A) -> BackwardFacts<'_, A::Fact> {
        let facts = BackwardFacts {
            solution: self,
            cells: vec![Cell::default(); self.graph.value_count],
            unused: A::Fact::default(),
        };
        let mut run = Run { ir, facts, pending: Worklist::new(self.graph.ops.len()), changed: Vec::new() };
        self.graph.ops.iter().for_each(|&op| run.schedule(op));
        while let Some(from_end) = run.pending.pop() {
            let op = self.graph.ops[self.graph.ops.len() - 1 - from_end];
            for operand in op.operand_uses(ir) {
                if self.graph.is_open_return(op) {
                    run.absorb(operand.value(ir), &analysis.escaped(ir, operand.value(ir)), false);
                } else if !self.graph.is_forwarded(ir, operand) {
                    run.absorb(operand.value(ir), &analysis.transfer(ir, operand, &run.facts), false);
                }
            }
            while let Some(value) = run.changed.pop() {
                run.notify_sources(value);
            }
        }
        run.facts
    }
}

struct Run<'a, 's, L> {
    ir: &'a Ir,
    facts: BackwardFacts<'s, L>,
    /// Ops, counted from the last.
    pending: Worklist,
    changed: Vec<Value>,
}

impl<L: Lattice + Default> Run<'_, '_, L> {
    fn schedule(&mut self, op: Op) {
        let solution = self.facts.solution;
        if let Some(number) = solution.graph.op_number(op).filter(|_| solution.may_run(op)) {
            self.pending.push(solution.graph.ops.len() - 1 - number);
        }
    }

    fn absorb(&mut self, value: Value, fact: &L, on_back_edge: bool) {
        let Some(number) = self.facts.solution.graph.value_number(value).filter(|_| *fact != self.facts.unused) else {
            return;
        };
        if self.facts.cells[number].absorb(fact, on_back_edge) {
            self.changed.push(value);
        }
    }

    fn notify_sources(&mut self, value: Value) {
        let (ir, solution, fact) = (self.ir, self.facts.solution, self.facts.get(value).clone());
        let target = match value.owner(ir) {
            Owner::Block(block) => Target::Block(block),
            Owner::Op(op) => {
                self.schedule(op);
                op.regions(ir).iter().flat_map(|&region| region_exits(ir, region)).for_each(|exit| self.schedule(exit));
                Target::After(op)
            }
        };
        for edge in solution.predecessors(target) {
            if let Some(operand) = edge.operand_for(ir, value.position(ir)) {
                self.absorb(operand.value(ir), &fact, solution.graph.is_back_edge(ir, edge));
            }
        }
    }
}
