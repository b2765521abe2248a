//! The first two steps: what follows for each node from the summaries of its inputs alone.

use purlin_ir::Limit;
use purlin_ir::affine::BinaryKind;
use purlin_presburger::{Int, Linear, Var};

use crate::Quantity;
use crate::graph::{Graph, Operation};
use crate::interval::Interval;

/// The terms of a sum that is kept as one linear form. Past it, the sum stands for itself.
const TERMS: Limit = Limit::new("terms-of-a-sum", 16);

#[derive(Clone, Debug, Default)]
pub(crate) struct Summary {
    /// What the node equals, over atoms: the nodes that are their own exact form.
    pub exact: Linear,
    /// The node is `anchor` plus something in `offset`. This survives a choice between nearby values.
    pub anchor: Linear,
    pub offset: Interval,
    pub range: Interval,
}

impl Summary {
    pub fn unknown(var: Var) -> Self {
        Self { exact: var.into(), anchor: var.into(), offset: Interval::point(0), range: Interval::ALL }
    }
}

fn coefficient(factor: &Int) -> Interval {
    Interval::point(factor.to_i64())
}

impl Graph {
    pub fn exact_of(&self, form: &Linear) -> Linear {
        let terms = form.terms().iter();
        terms.fold(form.constant().clone().into(), |sum: Linear, (var, factor)| {
            sum.add_scaled(&self.nodes[var.0].summary.exact, factor)
        })
    }

    /// An anchor without a constant term, and the offset of `form` from it.
    fn anchored(&self, form: &Linear) -> (Linear, Interval) {
        form.terms().iter().fold(
            (Linear::default(), coefficient(form.constant())),
            |(anchor, offset), (var, factor)| {
                let summary = &self.nodes[var.0].summary;
                (anchor.add_scaled(&summary.anchor, factor), offset + summary.offset * coefficient(factor))
            },
        )
    }

    fn sum_of_ranges(&self, form: &Linear) -> Interval {
        let terms = form.terms().iter();
        terms.fold(coefficient(form.constant()), |sum, (var, factor)| {
            sum + self.nodes[var.0].summary.range * coefficient(factor)
        })
    }

    /// The interval of a form, from the best of its three readings.
    pub fn range_of(&self, form: &Linear) -> Interval {
        let plain = self.sum_of_ranges(form);
        if form.terms().len() < 2 {
            return plain;
        }
        let (anchor, offset) = self.anchored(form);
        plain.meet(self.sum_of_ranges(&self.exact_of(form))).meet(self.sum_of_ranges(&anchor) + offset)
    }

    pub fn summarize(&mut self, var: Var) {
        self.discharge_premises(var);
        let mut summary = Summary::unknown(var);
        if let Some(operation) = self.nodes[var.0].operation.clone() {
            summary.range = self.expand_operation(var, *operation);
        }
        let node = &self.nodes[var.0];
        if let Some(Quantity::Size(..)) = node.quantity {
            summary.range.low = Some(0);
        }
        if let Some([low, high]) = node.machine.filter(|[low, _]| *low > i64::MIN) {
            summary.range = summary.range.meet(Interval { low: Some(low), high: Some(high) });
        }
        // Equal operations share a node, so that one may rely only on the exact forms of its operands.
        let read = |form: &Linear| match node.operation {
            Some(_) => self.range_of(&self.exact_of(form)),
            None => self.range_of(form),
        };
        let cases = node.equal.as_ref().map_or(&node.cases[..], |equal| std::slice::from_ref(&equal.1));
        if let Some((first, others)) = cases.split_first() {
            summary.range = summary.range.meet(others.iter().fold(read(first), |hull, case| hull.hull(read(case))));
            let exact = self.exact_of(first);
            let is_plain = node.rows.is_empty() || !node.cases.is_empty();
            if is_plain && TERMS.allows(exact.terms().len()) && others.iter().all(|case| self.exact_of(case) == exact) {
                summary.exact = exact;
            }
            let (anchor, offset) = self.anchored(first);
            let widen = |hull: Interval, case| {
                Some(self.anchored(case)).filter(|case| case.0 == anchor).map(|case| hull.hull(case.1))
            };
            if let Some(offset) =
                others.iter().try_fold(offset, widen).filter(|_| (1..=TERMS.get()).contains(&anchor.terms().len()))
            {
                (summary.anchor, summary.offset) = (anchor, offset);
            }
        }
        for row in &node.rows {
            let (Some(factor), Some(most)) = (row.coefficient(var).and_then(Int::to_i64), read(&row.without(var)).high)
            else {
                continue;
            };
            summary.range = summary.range.meet(Interval::solutions(factor, most));
        }
        if let Some(constant) = summary.range.as_point() {
            summary = Summary { exact: constant.into(), anchor: Linear::default(), offset: summary.range, ..summary };
        }
        self.nodes[var.0].summary = summary;
    }

    /// Gives the node of an operation the linear facts that its operands allow, and returns what else bounds it.
    fn expand_operation(&mut self, var: Var, (kind, lhs, rhs): Operation) -> Interval {
        let (left, right) = (self.exact_of(&lhs), self.exact_of(&rhs));
        let (left_range, right_range, own) = (self.range_of(&left), self.range_of(&right), Linear::from(var));
        let first = self.of_operation.entry((kind, left.clone(), right.clone())).or_insert(var);
        if self.nodes[first.0].is_forgotten {
            *first = var;
        }
        let first = *first;
        let node = &mut self.nodes[var.0];
        (node.equal, node.rows) = match (kind, left.as_constant(), right.as_constant()) {
            (BinaryKind::Mul, _, Some(factor)) => (Some((None, lhs.scaled(factor))), Vec::new()),
            (BinaryKind::Mul, Some(factor), _) => (Some((None, rhs.scaled(factor))), Vec::new()),
            _ if first != var => (Some((None, first.into())), Vec::new()),
            (BinaryKind::FloorDiv, _, Some(divisor)) if *divisor >= Int::ONE => {
                let remainder = lhs - own.scaled(divisor);
                (None, vec![Linear::from(divisor.clone()) - 1 - &remainder, remainder])
            }
            (BinaryKind::FloorDiv, ..) if right_range.low >= Some(1) && left_range.low >= Some(0) => {
                (None, vec![lhs - &own, own])
            }
            (BinaryKind::Mod, ..) => (None, vec![rhs - 1 - &own, own]),
            _ => (None, Vec::new()),
        };
        if kind == BinaryKind::Mul { left_range * right_range } else { Interval::ALL }
    }
}
