//! Dense analyses, which carry one state through the ops in either direction.
//!
//! A *stretch* is a run of ops that control enters only at the first and leaves only after the last. Only the state at
//! one end of each stretch is stored; a [`Cursor`] replays the transfer function to reach the points inside.

use purlin_ir::{Ir, Op};

use crate::lattice::Cell;
use crate::tables::Worklist;
use crate::{Edge, EdgeKind, Lattice, Solution, Target};

/// Which way a state travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// With control.
    Forward,
    /// Against control.
    Backward,
}

/// An analysis that finds a state for each point between ops.
pub trait Dense {
    /// What is known at one point.
    type State: Lattice;

    /// Which way the state travels.
    const DIRECTION: Direction;

    /// The state where control comes from unknown code (forward) or goes to it (backward).
    fn boundary(&self) -> Self::State;

    /// Moves the state across one op. It is not asked about ops whose regions or callee the solver follows itself.
    fn transfer(&self, ir: &Ir, op: Op, state: &mut Self::State);
}

/// The result of a dense analysis.
pub struct DenseStates<'a, A: Dense> {
    ir: &'a Ir,
    solution: &'a Solution,
    analysis: &'a A,
    /// The ops of each stretch, in the order in which the state meets them.
    stretches: Vec<Vec<Op>>,
    /// For each op by number: its stretch, and how many ops the state meets there before it.
    places: Vec<(u32, u32)>,
    /// The state on entering each stretch.
    cells: Vec<Cell<A::State>>,
}

impl Solution {
    /// Runs a dense analysis along the edges that may be taken.
    pub fn dense<'a, A: Dense>(&'a self, ir: &'a Ir, analysis: &'a A) -> DenseStates<'a, A> {
        let mut states = DenseStates::new(ir, self, analysis);
        let mut pending = Worklist::new(states.stretches.len());
        for stretch in 0..states.stretches.len() {
            if states.starts_at_boundary(stretch) {
                states.cells[stretch].absorb(&analysis.boundary(), false);
                pending.push(stretch);
            }
        }
        while let Some(stretch) = pending.pop() {
            let Some(mut state) = states.cells[stretch].fact.clone() else { continue };
            states.stretches[stretch].iter().for_each(|&op| states.cross(op, &mut state));
            for next in states.neighbours(stretch) {
                if states.cells[next].absorb(&state, next <= stretch) {
                    pending.push(next);
                }
            }
        }
        states
    }
}

impl<'a, A: Dense> DenseStates<'a, A> {
    fn new(ir: &'a Ir, solution: &'a Solution, analysis: &'a A) -> Self {
        let graph = &solution.graph;
        let starts = graph.ops[1..]
            .iter()
            .filter(|op| solution.may_run(**op) && op.prev(ir).is_none_or(|prev| graph.is_join(prev)));
        let stretch = |&first: &Op| {
            std::iter::successors(Some(first), |&op| op.next(ir).filter(|_| !graph.is_join(op))).collect()
        };
        let mut stretches: Vec<Vec<Op>> = starts.map(stretch).collect();
        if A::DIRECTION == Direction::Backward {
            stretches.reverse();
            stretches.iter_mut().for_each(|ops| ops.reverse());
        }
        let mut places = vec![(u32::MAX, 0); graph.ops.len()];
        for (ops, stretch) in stretches.iter().zip(0..) {
            ops.iter()
                .filter_map(|&op| graph.op_number(op))
                .zip(0..)
                .for_each(|(number, offset)| places[number] = (stretch, offset));
        }
        Self { ir, solution, analysis, cells: vec![Cell::default(); stretches.len()], stretches, places }
    }

    fn place(&self, op: Op) -> Option<(usize, usize)> {
        let (stretch, offset) = self.places[self.solution.graph.op_number(op)?];
        (stretch != u32::MAX).then_some((stretch as usize, offset as usize))
    }

    fn cross(&self, op: Op, state: &mut A::State) {
        if !self.solution.graph.is_join(op) {
            self.analysis.transfer(self.ir, op, state);
        }
    }

    /// For each way into the stretch that starts at `first`, the stretch that it comes from; `None` for unknown code.
    fn before(&self, first: Op) -> Vec<Option<usize>> {
        let block = first.parent_block(self.ir).map(Target::Block);
        let edges = first
            .prev(self.ir)
            .map(Target::After)
            .or(block)
            .into_iter()
            .flat_map(|target| self.solution.predecessors(target));
        let is_followed = |edge: &&Edge| {
            edge.kind != EdgeKind::Opaque && (edge.kind != EdgeKind::Call || self.solution.graph.is_join(edge.source))
        };
        edges.map(|edge| Some(self.place(Some(edge).filter(is_followed)?.source)?.0)).collect()
    }

    /// The same for each way out of the stretch that ends at `last`.
    fn after(&self, last: Op) -> Vec<Option<usize>> {
        let arrival = |target| match target {
            Target::Block(block) => block.first_op(self.ir),
            Target::After(op) => op.next(self.ir),
        };
        let is_followed =
            |edge: &&Edge| !matches!(edge.kind, EdgeKind::Opaque | EdgeKind::Call) || self.solution.graph.is_join(last);
        let mut ways: Vec<_> = self
            .solution
            .successors(last)
            .filter(is_followed)
            .map(|edge| Some(self.place(arrival(edge.target)?)?.0))
            .collect();
        if ways.is_empty() || self.solution.graph.is_open_return(last) {
            ways.push(None);
        }
        ways
    }

    fn starts_at_boundary(&self, stretch: usize) -> bool {
        let start = self.stretches[stretch][0];
        if A::DIRECTION == Direction::Forward { self.before(start) } else { self.after(start) }.contains(&None)
    }

    /// The stretches that the state goes on to.
    fn neighbours(&self, stretch: usize) -> impl Iterator<Item = usize> + use<A> {
        let end = self.stretches[stretch][self.stretches[stretch].len() - 1];
        if A::DIRECTION == Direction::Forward { self.after(end) } else { self.before(end) }.into_iter().flatten()
    }

    /// A reader of the states.
    pub fn cursor(&self) -> Cursor<'_, 'a, A> {
        Cursor { states: self, at: None }
    }
}

/// Reads the states of a dense analysis. Asking about ops in the analysis's own direction costs one transfer each.
pub struct Cursor<'s, 'a, A: Dense> {
    states: &'s DenseStates<'a, A>,
    /// A stretch, how many of its ops have been crossed, and the state there.
    at: Option<(usize, usize, A::State)>,
}

impl<A: Dense> Cursor<'_, '_, A> {
    /// The state just before an op runs; `None` if none gets there.
    pub fn before(&mut self, op: Op) -> Option<&A::State> {
        let (stretch, offset) = self.states.place(op)?;
        self.seek(stretch, offset + usize::from(A::DIRECTION == Direction::Backward))
    }

    /// The state just after an op, with its regions or callee, has run; `None` if none gets there.
    pub fn after(&mut self, op: Op) -> Option<&A::State> {
        if self.states.solution.graph.is_join(op) {
            return self.before(op.next(self.states.ir)?);
        }
        let (stretch, offset) = self.states.place(op)?;
        self.seek(stretch, offset + usize::from(A::DIRECTION == Direction::Forward))
    }

    fn seek(&mut self, stretch: usize, crossed: usize) -> Option<&A::State> {
        let (from, mut state) = match self.at.take() {
            Some((current, from, state)) if current == stretch && from <= crossed => (from, state),
            _ => (0, self.states.cells[stretch].fact.clone()?),
        };
        self.states.stretches[stretch][from..crossed].iter().for_each(|&op| self.states.cross(op, &mut state));
        Some(&self.at.insert((stretch, crossed, state)).2)
    }
}
