//! `--resolve-shaped-type-result-dims`.

use std::collections::hash_map::Entry;

use purlin_interfaces::{ReifyShape, carried_as, index_constant, queried_dim};
use purlin_ir::pass::{PassDef, PassOptions, per_function};
use purlin_ir::{Context, Op, Point, Rewriter, Value, ensure};
use purlin_passes::{GreedyOptions, PatternSet, apply_patterns};
use rustc_hash::FxHashMap;

use crate::ops::Dim;

#[derive(PassOptions)]
struct ResolveOptions {
    /// Fail if the rewrites do not come to rest.
    #[option(name = "error-on-pattern-iteration-limit", default = "true")]
    must_converge: bool,
}

pub(crate) static PASS: PassDef = PassDef {
    name: "resolve-shaped-type-result-dims",
    summary: "Compute the sizes of results from the operands of their ops",
    anchor: None,
    options: ResolveOptions::DECLARED,
    build,
};

pub(crate) static RANKED_PASS: PassDef = PassDef {
    name: "resolve-ranked-shaped-type-result-dims",
    summary: "Compute the sizes of ranked results from the operands of their ops",
    anchor: None,
    options: ResolveOptions::DECLARED,
    build,
};

fn build(ctx: &Context, options: &purlin_ir::pass::Options) -> purlin_ir::Result<Box<dyn purlin_ir::pass::Pass>> {
    let ResolveOptions { must_converge } = options.read()?;
    let mut patterns = PatternSet::default();
    add_dim_resolution(&mut patterns, ctx);
    per_function(move |rw, root| {
        skip_size_keeping_ops(rw, root);
        let converged = apply_patterns(rw, root, &patterns, GreedyOptions::for_cleanup())?;
        ensure!(converged || !must_converge, "has sizes whose resolution does not come to rest");
        Ok(())
    })
}

/// Adds the patterns that compute the size of a result from the operands of its op.
pub fn add_dim_resolution(patterns: &mut PatternSet, ctx: &Context) {
    patterns.add_for(ctx, &[Dim::DEF, purlin_memref::Dim::DEF], dim_of_result);
    patterns.add(ctx, dim_of_shared_output);
}

/// Points each query at the earliest tensor that has the same size. Origins are remembered, so that many queries along
/// one chain of ops take linear time.
pub fn skip_size_keeping_ops(rw: &mut Rewriter, root: Op) {
    let mut origins = FxHashMap::default();
    for query in root.walk(rw).filter_map(|op| op.cast::<Dim>(rw)).collect::<Vec<_>>() {
        let Some(asked) = queried_dim(rw, query.0) else { continue };
        let (mut origin, mut path) = (asked, Vec::new());
        rw.before(query.0);
        // Each step is recorded at once, which ends a cycle in a graph region.
        while let Entry::Vacant(entry) = origins.entry(origin) {
            entry.insert(origin);
            path.push(origin);
            origin = same_size_operand(rw, origin).unwrap_or(origin);
        }
        origin = origins[&origin];
        origins.extend(path.into_iter().map(|step| (step, origin)));
        if origin != asked {
            let index = if origin.1 == asked.1 { query.index(rw) } else { index_constant(rw, origin.1 as i64) };
            rw.set_operands(query.0, &[origin.0, index]);
        }
    }
}

/// The size that the producer of a tensor merely passes on. Whatever asking it builds is erased again.
fn same_size_operand(rw: &mut Rewriter, (tensor, dim): (Value, usize)) -> Option<(Value, usize)> {
    let (Point::Before(place), producer) = (rw.point, tensor.defining_op(rw)?) else { return None };
    let last = place.prev(rw);
    let size = producer.model::<dyn ReifyShape>(rw)?.reify_dim(rw, producer, tensor.position(rw), dim)?;
    let query = size
        .as_value()
        .and_then(|size| size.defined_by::<Dim>(rw))
        .filter(|query| Some(query.0) != last && query.0.next(rw) == Some(place));
    let operand = query.and_then(|query| queried_dim(rw, query.0));
    while let Some(built) = place.prev(rw).filter(|&built| Some(built) != last) {
        rw.erase_op(built);
    }
    operand
}

fn dim_of_result(rw: &mut Rewriter, query: Op) -> Option<()> {
    let (source, dim) = queried_dim(rw, query)?;
    let producer = source.defining_op(rw)?;
    let size = producer.model::<dyn ReifyShape>(rw)?.reify_dim(rw, producer, source.position(rw), dim)?.materialize(rw);
    rw.replace_op(query, &[size]);
    Some(())
}

/// The iterations of a parallel loop yield no new tensor, so its shared outputs keep their sizes.
fn dim_of_shared_output(rw: &mut Rewriter, query: Dim) -> Option<()> {
    let shared = carried_as(rw, query.source(rw)).filter(|carried| carried.yielded.is_none())?;
    query.set_source(rw, shared.init.value(rw));
    Some(())
}
