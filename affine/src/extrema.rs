//! Which results of an `affine.min` or `affine.max` can win, and `--affine-simplify-min-max`.

use purlin_ir::pass::{PassDef, from_fn};
use purlin_ir::{Ir, Limit, Op, Rewriter};
use purlin_value_bounds::{Analysis, Comparison, Place, Term};

use crate::{AppliedMap, Apply, MapOp, Max};

/// The results of a minimum or maximum that are compared with each other. Past it, all stay.
const COMPARED_RESULTS: Limit = Limit::new("compared-results", 32);

pub(crate) static PASS: PassDef = PassDef {
    name: "affine-simplify-min-max",
    summary: "Drop the results of affine.min and affine.max that value bounds show never to be picked",
    anchor: None,
    options: &[],
    build: |_, _| {
        from_fn(|rw, root| {
            // No rewrite changes a value, so all questions can come first and share one analysis.
            let mut analysis = Analysis::take_cached(rw, root);
            let mut simplified = Vec::new();
            for op in extrema_in(rw, root) {
                let old = op.applied(rw);
                let new = old.contenders(&mut analysis.at(rw, op.0), op.0.is::<Max>(rw));
                if new.map.num_results() < old.map.num_results() {
                    simplified.push((op, new.map));
                }
            }
            rw.keep_analysis(root, analysis);
            for (op, map) in simplified {
                rw.before(op.0);
                let def = if map.num_results() == 1 { Apply::DEF } else { op.0.def(rw) };
                let value = AppliedMap::new(&map, op.arguments(rw)).build_composed(rw, def).materialize(rw);
                rw.replace_op(op.0, &[value]);
            }
            let roles = &mut crate::Roles::default();
            for op in root.walk(rw).filter(|op| op.is::<Apply>(rw)).collect::<Vec<_>>() {
                crate::canonical::rebind_dims(rw, MapOp(op), roles);
            }
            Ok(())
        })
    },
};

/// Every `affine.min` and `affine.max` in `root`.
pub fn extrema_in(ir: &Ir, root: Op) -> Vec<MapOp> {
    root.walk(ir).filter(|op| !op.is::<Apply>(ir)).filter_map(|op| op.cast(ir)).collect()
}

impl AppliedMap {
    /// The map without the results that, at a place, another is always as small as; or as large as, with `is_max`.
    /// Of equal results, a constant or else the first stays.
    pub fn contenders(&self, place: &mut Place, is_max: bool) -> Self {
        let (results, beats) = (self.map.results(), if is_max { Comparison::Ge } else { Comparison::Le });
        if !COMPARED_RESULTS.allows(results.len()) {
            return self.clone();
        }
        let term = |result| Term::of_map(&self.map, result, &self.operands);
        let mut kept: Vec<usize> = (0..results.len()).collect();
        let mut losing_order = kept.clone();
        losing_order.sort_by_key(|&result| (results[result].as_const().is_some(), std::cmp::Reverse(result)));
        for result in losing_order {
            if kept.iter().any(|&other| other != result && place.proves(term(other), beats, term(result))) {
                kept.retain(|&other| other != result);
            }
        }
        self.with_results(kept.into_iter().map(|result| results[result].clone()))
    }
}

impl MapOp {
    /// The one result of a minimum or maximum that always wins at a place, if there is one.
    pub fn winner(self, ir: &Ir, place: &mut Place) -> Option<AppliedMap> {
        Some(self.applied(ir).contenders(place, self.0.is::<Max>(ir))).filter(|left| left.map.num_results() == 1)
    }

    /// Replaces the op by the value of a map with one result.
    pub fn replace_by(self, rw: &mut Rewriter, winner: &AppliedMap) {
        let winner = winner.canonical(rw, &mut crate::Roles::default()).simplified();
        rw.before(self.0);
        let value = match winner.as_mixed() {
            Some(plain) => plain.materialize(rw),
            None => winner.build(rw, Apply::DEF),
        };
        rw.replace_op(self.0, &[value]);
    }
}
