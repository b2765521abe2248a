//! `--affine-simplify-min-max`.

use purlin_ir::Ir;
use purlin_ir::affine::AffineMap;
use purlin_ir::pass::{PassDef, from_fn};
use purlin_value_bounds::{Analysis, Comparison, Term};

use crate::{AppliedMap, Apply, MapOp, Min};

pub(crate) static PASS: PassDef = PassDef {
    name: "affine-simplify-min-max",
    summary: "Drop the results of affine.min and affine.max that value bounds show never to be picked",
    anchor: None,
    options: &[],
    build: |_, _| {
        from_fn(|rw, root| {
            // No rewrite changes a value, so all questions can come first and share one analysis.
            let analysis = &mut Analysis::default();
            let extrema = root.walk(rw).filter_map(|op| op.cast::<MapOp>(rw)).filter(|op| !op.0.is::<Apply>(rw));
            for (op, map) in extrema.filter_map(|op| Some((op, needed_results(rw, analysis, op)?))).collect::<Vec<_>>()
            {
                rw.before(op.0);
                let applied = AppliedMap::new(&map, op.arguments(rw));
                let def = if map.num_results() == 1 { Apply::DEF } else { op.0.def(rw) };
                let value = applied.build_composed(rw, def).materialize(rw);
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

/// The op's map without the results that another always beats, if there are any.
fn needed_results(ir: &Ir, analysis: &mut Analysis, op: MapOp) -> Option<AffineMap> {
    let (map, beats) = (op.map(ir), if op.0.is::<Min>(ir) { Comparison::Le } else { Comparison::Ge });
    let term = |result| Term::of_map(map, result, op.arguments(ir));
    let mut kept: Vec<usize> = (0..map.num_results()).collect();
    for result in (0..map.num_results()).rev() {
        if kept.iter().any(|&other| other != result && analysis.proves(ir, term(other), beats, term(result))) {
            kept.retain(|&other| other != result);
        }
    }
    (kept.len() < map.num_results())
        .then(|| map.with_results(kept.into_iter().map(|result| map.results()[result].clone())))
}
