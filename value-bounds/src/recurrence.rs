//! Bounds of the values that loops carry, from what one iteration can add.

use purlin_ir::Ir;
use purlin_presburger::{Linear, Var};

use crate::Quantity;
use crate::graph::Graph;
use crate::interval::Interval;
use crate::known::Known;
use crate::steps::ShortProof;

/// No update of a carried value is followed through more sums and choices than this.
const DEPTH: usize = 6;

/// A quantity that starts as `init`, and changes from `argument` to `yielded` in each iteration of a loop.
#[derive(Clone, Debug)]
pub(crate) struct Recurrence {
    pub init: Linear,
    pub argument: Quantity,
    pub yielded: Quantity,
    /// The number of iterations, if that has an expression.
    pub trips: Option<Linear>,
}

impl Graph {
    pub fn recurrence_inputs(&mut self, ir: &Ir, var: Var) -> Vec<Var> {
        let Some(recurrence) = self.nodes[var.0].recurrence.clone() else { return Vec::new() };
        let mut forms: Vec<_> = [recurrence.init].into_iter().chain(recurrence.trips).collect();
        if self.nodes[var.0].quantity != Some(recurrence.argument) {
            forms.extend([recurrence.argument, recurrence.yielded].map(|quantity| self.form_of(ir, quantity)));
        }
        forms.iter().flat_map(|form| form.terms().iter().map(|term| term.0)).collect()
    }

    /// Bounds a loop's argument or result by what one iteration can add. Returns whether that gave any fact.
    pub fn solve_recurrence(&mut self, ir: &Ir, var: Var, recurrence: &Recurrence, is_argument: bool) -> bool {
        let [yielded, argument] = [recurrence.yielded, recurrence.argument].map(|quantity| self.form_of(ir, quantity));
        let rests_on = [&yielded, &recurrence.init].into_iter().chain(&recurrence.trips).flat_map(Linear::terms);
        self.hidden_edges.extend(rests_on.map(|(input, _)| (*input, var)));
        let mut step = self.range_of(&(&yielded - &argument));
        if !step.is_bounded() {
            step = step.meet(self.step_if_nothing_wraps(var, recurrence, &yielded, &argument).unwrap_or_default());
        }
        let init = &recurrence.init;
        // An argument has seen from none to all but one of the iterations, and a result has seen all.
        let reach = |per_trip: i64, outwards: bool| match &recurrence.trips {
            _ if per_trip == 0 || (is_argument && !outwards) => Some(init.clone()),
            Some(trips) => Some(init + (trips - i64::from(is_argument)) * per_trip),
            None => (!outwards).then(|| init.clone()),
        };
        let low = step.low.and_then(|per_trip| reach(per_trip, per_trip < 0));
        let high = step.high.and_then(|per_trip| reach(per_trip, per_trip > 0));
        let (node, has_facts) = (&mut self.nodes[var.0], low.is_some() || high.is_some());
        if low == high {
            node.equal = low.map(|form| (None, form));
        } else {
            node.rows.extend(low.map(|low| Linear::from(var) - low).into_iter().chain(high.map(|high| high - var)));
        }
        has_facts
    }

    /// What an iteration adds, by induction: if no sum has wrapped so far, the next is close enough to `init` not to.
    ///
    /// ```mlir
    /// scf.for %i = %c0 to %n step %c1 iter_args(%count = %c0) -> index {
    ///   %more = arith.addi %count, %c1 : index    // at most 0 + n * 1, which fits
    /// ```
    fn step_if_nothing_wraps(
        &mut self,
        var: Var,
        recurrence: &Recurrence,
        yielded: &Linear,
        argument: &Linear,
    ) -> Option<Interval> {
        let (trips, machine @ [least, most]) = (recurrence.trips.as_ref()?, self.nodes[var.0].machine?);
        let mut sums = Interval::point(0);
        let step = self.distance(yielded, argument, machine, DEPTH, &mut sums)?;
        let extremes = sums.hull(step);
        let lowest = &recurrence.init + trips * extremes.low?;
        let highest = &recurrence.init + trips * extremes.high?;
        let known = Known::default();
        let mut proof = ShortProof::new(self, &known, false);
        (proof.shows(&(lowest - least)) && proof.shows(&(Linear::from(most) - highest))).then_some(step)
    }

    /// The range of `form - base` if no sum of the type with the range `machine` wraps. `sums` grows to hold the
    /// distance of each sum that this relies on.
    fn distance(
        &self,
        form: &Linear,
        base: &Linear,
        machine: [i64; 2],
        depth: usize,
        sums: &mut Interval,
    ) -> Option<Interval> {
        let (plain, exact) = (self.range_of(&(form - base)), self.exact_of(form));
        if plain.is_bounded() {
            return Some(plain);
        }
        let (latest, factor) = exact.terms().iter().max_by_key(|(atom, _)| self.nodes[atom.0].depth)?;
        purlin_interfaces::require(depth > 0 && factor.to_i64() == Some(1))?;
        let node = &self.nodes[latest.0];
        let mut own: Option<Interval> = None;
        let unwrapped = node.unwrapped().filter(|_| node.machine == Some(machine));
        for case in unwrapped.into_iter().chain(node.cases.iter().take(if node.cases.len() > 2 { 0 } else { 2 })) {
            let next = self.distance(case, base, machine, depth - 1, sums)?;
            own = Some(own.map_or(next, |own| own.hull(next)));
        }
        *sums = sums.hull(own?);
        Some(own? + self.range_of(&exact.without(*latest))).filter(|whole| whole.is_bounded())
    }
}
