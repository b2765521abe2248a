//! Linear facts that hold under linear premises, which is what every comparison and every wrapping sum comes to.

use purlin_ir::Ir;
use purlin_ir::number::IntComparison;
use purlin_presburger::Linear;

use crate::graph::Graph;
use crate::{Condition, Term};

/// If no premise is negative, then `row` is not.
#[derive(Clone, Debug)]
pub(crate) struct Implication {
    pub premises: Vec<Linear>,
    pub row: Linear,
}

impl Implication {
    pub fn always(row: Linear) -> Self {
        Self { premises: Vec::new(), row }
    }

    pub fn given(premise: Linear, row: Linear) -> Self {
        Self { premises: vec![premise], row }
    }

    pub fn forms(&self) -> impl Iterator<Item = &Linear> {
        self.premises.iter().chain([&self.row])
    }
}

impl Graph {
    /// Implications that together say exactly what a comparison does.
    pub fn implications_of(&mut self, ir: &Ir, comparison: IntComparison, lhs: &Term, rhs: &Term) -> Vec<Implication> {
        use IntComparison::*;
        if matches!(comparison, Sgt | Sge | Ugt | Uge) {
            return self.implications_of(ir, comparison.swapped(), rhs, lhs);
        }
        let [lhs, rhs] = [lhs, rhs].map(|term| self.form_of_term(ir, term));
        let gap = &rhs - &lhs;
        let ordered = &gap - i64::from(matches!(comparison, Slt | Ult));
        match comparison {
            Eq => vec![Implication::always(-&gap), Implication::always(gap)],
            Ne => vec![Implication::given(-&gap, -&gap - 1), Implication::given(gap.clone(), gap - 1)],
            Slt | Sle => vec![Implication::always(ordered)],
            // Read as unsigned, the negative numbers come after all others, and keep their order.
            _ => vec![
                Implication::given(rhs.clone(), lhs.clone()),
                Implication::given(rhs, ordered.clone()),
                Implication::given(-lhs - 1, ordered),
            ],
        }
    }

    /// The implications of those conjuncts that are comparisons.
    pub fn implications_of_all(&mut self, ir: &Ir, conjuncts: &[Condition]) -> Vec<Implication> {
        let mut all = Vec::new();
        for conjunct in conjuncts {
            if let Condition::Compare(comparison, lhs, rhs) = conjunct {
                all.extend(self.implications_of(ir, *comparison, lhs, rhs));
            }
        }
        all
    }
}
