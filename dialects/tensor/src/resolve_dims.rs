//! `--resolve-shaped-type-result-dims`.

use purlin_interfaces::{LoopLike, PatternSet, ReifyShape};
use purlin_ir::pass::{PassDef, PassOption, from_local_fn};
use purlin_ir::{Op, Rewriter, ensure};
use purlin_passes::{GreedyOptions, apply_patterns};

use crate::ops::Dim;

pub(crate) static PASS: PassDef = PassDef {
    name: "resolve-shaped-type-result-dims",
    summary: "Compute the sizes of results from the operands of their ops",
    anchor: None,
    options: &[PassOption::new("error-on-pattern-iteration-limit", "true", "Fail if the rewrites do not come to rest")],
    build: |ctx, options| {
        let must_converge = options.flag("error-on-pattern-iteration-limit")?;
        let mut patterns = PatternSet::default();
        patterns.add_for(ctx, &[Dim::DEF, purlin_memref::Dim::DEF], dim_of_result);
        patterns.add(ctx, dim_of_shared_output);
        from_local_fn(move |rw, root| {
            let converged = apply_patterns(rw, root, &patterns, GreedyOptions::for_cleanup())?;
            ensure!(converged || !must_converge, "has sizes whose resolution does not come to rest");
            Ok(())
        })
    },
};

fn dim_of_result(rw: &mut Rewriter, query: Op) -> Option<()> {
    let (source, dim) = purlin_shaped::queried_dim(rw, query)?;
    let producer = source.defining_op(rw)?;
    let size = producer.model::<dyn ReifyShape>(rw)?.reify_dim(rw, producer, source.position(rw), dim)?.materialize(rw);
    rw.replace_op(query, &[size]);
    Some(())
}

/// The iterations of a parallel loop yield no new tensor, so its shared outputs keep their sizes.
fn dim_of_shared_output(rw: &mut Rewriter, query: Dim) -> Option<()> {
    let (source, owner) = (query.source(rw), query.source(rw).argument_of(rw)?.parent_op(rw)?);
    let carried = owner.model::<dyn LoopLike>(rw)?.carried(rw, owner);
    let shared = carried.into_iter().find(|carried| carried.argument == source && carried.yielded.is_none())?;
    query.set_source(rw, shared.init.value(rw));
    Some(())
}
