//! `--scf-forall-to-parallel`.

use purlin_ir::pass::{PassDef, per_function};
use purlin_ir::{Point, Result, Rewriter, Values};
use purlin_scf::{Forall, Parallel};

pub(crate) static SCF_FORALL_TO_PARALLEL: PassDef = PassDef {
    name: "scf-forall-to-parallel",
    summary: "Turn each scf.forall on buffers into an scf.parallel",
    anchor: None,
    options: &[],
    build: |_, _| {
        per_function(|rw, root| {
            let grids: Vec<Forall> = root.walk_post_order(rw).filter_map(|op| op.cast(rw)).collect();
            grids.into_iter().try_for_each(|op| forall_to_parallel(rw, op).map(drop))
        })
    },
};

/// Replaces an `scf.forall` that shares no tensors by an `scf.parallel`, which keeps its `mapping`.
pub fn forall_to_parallel(rw: &mut Rewriter, op: Forall) -> Result<Parallel> {
    if !op.outputs(rw).is_empty() {
        return Err(op.0.error(rw, "has shared outputs, which 'scf.parallel' cannot have; bufferize it first"));
    }
    let mut bounds = op.bounds(rw);
    if bounds[2].iter().any(|step| step.constant(rw).is_some_and(|step| step <= 0)) {
        return Err(op.0.error(rw, "has a step that is not positive, which 'scf.parallel' cannot have"));
    }
    rw.before(op.0);
    // An `scf.parallel` needs at least one loop.
    bounds
        .iter_mut()
        .zip([0, 1, 1])
        .filter(|(list, _)| list.is_empty())
        .for_each(|(list, only)| list.push(only.into()));
    let [lower, upper, steps]: [Values; 3] =
        bounds.map(|list| list.into_iter().map(|bound| bound.materialize(rw)).collect());
    let new = Parallel::create(rw, [&lower, &upper, &steps], |_, _| {});
    rw.set_attr(new.0, "mapping", op.0.attr(rw, "mapping"));
    rw.erase_op(op.terminator(rw).0);
    let variables = Values::from_slice(&new.induction_variables(rw)[..op.rank(rw)]);
    rw.inline_block(op.body(rw), Point::Before(new.terminator(rw).0), &variables);
    rw.erase_op(op.0);
    Ok(new)
}
