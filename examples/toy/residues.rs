//! An analysis of our own: the set of residues that each value may hold.

use purlin::dataflow::{Facts, Lattice, Scope, Solver, SparseForward};
use purlin::prelude::*;

use crate::dialect::{Binary, Constant, Lift, Residue, modulus};

/// Bit `n` is set if the value may be `n`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Set(u64);

impl Set {
    /// The residues in order.
    pub fn members(self) -> impl Iterator<Item = i64> {
        (0..64).filter(move |number| self.0 >> number & 1 == 1)
    }
}

impl Lattice for Set {
    fn join(&mut self, other: &Self) {
        self.0 |= other.0;
    }
}

/// Finds a [`Set`] for each value. That of a value which is not in a ring is empty.
pub struct Residues;

impl SparseForward for Residues {
    type Fact = Set;

    fn unknown(&self, ir: &Ir, value: Value) -> Set {
        Set(modulus(ir, value).map_or(0, |modulus| u64::MAX >> (64 - modulus)))
    }

    fn transfer(&self, ir: &Ir, op: Op, facts: &Facts<Self>, results: &mut Vec<Set>) {
        if let Some(constant) = op.cast::<Constant>(ir) {
            results.push(Set(1 << constant.number(ir)));
        } else if let (Some(op), [lhs, rhs]) = (op.cast::<Binary>(ir), &facts.operands().collect::<Vec<_>>()[..]) {
            let all = lhs.members().flat_map(|lhs| rhs.members().map(move |rhs| op.compute(ir, lhs, rhs)));
            results.push(Set(all.fold(0, |set, number| set | 1 << number)));
        }
    }

    /// This lets the solver rule out branches.
    fn constant(&self, ir: &Ir, _: Value, fact: &Set) -> Option<Attr> {
        fact.0.is_power_of_two().then(|| Residue::get(ir, fact.0.trailing_zeros().into()))
    }
}

static SHOW_RESIDUES: PassDef = PassDef {
    name: "toy-show-residues",
    summary: "Say what each toy.lift may give",
    anchor: None,
    options: &[],
    build: |_, _| from_fn(show),
};

fn show(rw: &mut Rewriter, root: Op) -> Result {
    let mut solver = Solver::new(rw, root, Scope::AcrossCalls);
    let residues = solver.add(Residues);
    let solution = solver.solve();
    for lift in root.walk(rw).filter_map(|op| op.cast::<Lift>(rw)).collect::<Vec<_>>() {
        let members: Vec<_> = solution.get(residues, lift.input(rw)).iter().flat_map(|set| set.members()).collect();
        rw.report(Diagnostic::new(Severity::Remark, lift.op().location(rw), format!("one of {members:?}")));
    }
    Ok(())
}

pub(crate) fn register(ctx: &mut Context) {
    ctx.register_pass(&SHOW_RESIDUES);
}
