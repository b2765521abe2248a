//! `--lower-affine`.

pub(crate) mod digits;
mod expr;

pub use digits::expand_to_arith;
pub use expr::{expand_expr, expand_map};
use purlin_affine::{self as affine, Access, AppliedMap, MapOp};
use purlin_arith::{AndI, CmpI, CmpIPredicate, Constant, IntBinary, MaxSI, MinSI};
use purlin_interfaces::{Folded, FoldedResults, build_folded, fold, try_fold};
use purlin_ir::pass::{PassDef, per_function};
use purlin_ir::{Op, OpDef, OpState, Region, Result, Rewriter, Value, Values, bail};
use purlin_memref as memref;
use purlin_passes::PatternSet;
use purlin_scf as scf;

pub(crate) static LOWER_AFFINE: PassDef = PassDef {
    name: "lower-affine",
    summary: "Lower affine ops to scf, memref, vector and arith ops",
    anchor: None,
    options: &[],
    build: |_, _| per_function(lower_affine),
};

/// Replaces every affine op in `root`. As in MLIR, ops of dialects that it does not lower to are folded on the way.
pub fn lower_affine(rw: &mut Rewriter, root: Op) -> Result {
    let is_target =
        |op: Op| ["arith", "memref", "scf", "vector"].contains(&op.dialect(rw)) || op.is::<affine::Yield>(rw);
    let ops: Vec<Op> = root.walk(rw).filter(|&op| op != root && !is_target(op)).collect();
    // Applies stay until the end, so that the bounds and conditions that use them can still be composed.
    let (mut applies, in_place) = (Vec::new(), PatternSet::folds(rw));
    for op in ops {
        if op.is_erased(rw) {
            continue;
        }
        if op.dialect(rw) != "affine" {
            fold_on_the_way(rw, op, &in_place);
            continue;
        }
        rw.before(op);
        while affine::fold_in_place(rw, op).is_some() {}
        let results = build_folded(rw, op).map_or_else(|| lower(rw, op), Ok).map_err(|error| op.blame(rw, error))?;
        if op.is::<affine::Apply>(rw) { applies.push((op, results)) } else { rw.replace_op(op, &results) }
    }
    // An apply may have become another's result, so later ones go first. Those in an erased loop are gone already.
    for (op, results) in applies.into_iter().rev() {
        if !op.is_erased(rw) && !results[0].is_erased(rw) {
            let loops: Vec<Op> = op.result(rw, 0).users(rw).filter(|user| user.is::<scf::Parallel>(rw)).collect();
            rw.replace_op(op, &results);
            // A step that has become a constant may need mending.
            loops.into_iter().for_each(|parallel| fold_on_the_way(rw, parallel, &in_place));
        } else if !op.is_erased(rw) {
            bail!("cannot lower an 'affine.apply' that comes before the definition of its operand");
        }
    }
    Ok(())
}

/// Folds an op of another dialect, unless that would make `index` constants, which are no more lowered than the op.
fn fold_on_the_way(rw: &mut Rewriter, op: Op, in_place: &PatternSet) {
    rw.before(op);
    let has_changed = in_place.for_kind(op.kind(rw)).iter().any(|fold| (fold.apply)(rw, op).is_ok());
    let makes_constant = |results: FoldedResults| results.iter().any(|result| matches!(result, Folded::Attr(_)));
    if !(has_changed || op.dialect(rw) == "index" && fold(rw, op).is_some_and(makes_constant)) {
        try_fold(rw, op);
    }
}

fn lower(rw: &mut Rewriter, op: Op) -> Result<Values> {
    let new = match op.def(rw) {
        def if def == affine::For::DEF => lower_for(rw, affine::For(op))?,
        def if def == affine::If::DEF => lower_if(rw, affine::If(op))?,
        def if def == affine::Parallel::DEF => lower_parallel(rw, affine::Parallel(op))?,
        _ if op.is::<affine::Dma>(rw) => lower_dma(rw, affine::Dma(op))?,
        _ if op.is::<Access>(rw) => lower_access(rw, Access(op))?,
        def if op.is::<MapOp>(rw) => {
            let combiner = if def == affine::Max::DEF { MaxSI::DEF } else { MinSI::DEF };
            return Ok(Values::from_slice(&[extreme(rw, &MapOp(op).applied(rw).with_constant_results(rw), combiner)?]));
        }
        _ => return Ok(expand_to_arith(rw, op)),
    };
    Ok(new.results(rw).into())
}

/// Combines the results of a map, of which there is at least one.
fn extreme(rw: &mut Rewriter, applied: &AppliedMap, combiner: &'static OpDef) -> Result<Value> {
    let values = expand_map(rw, applied)?;
    Ok(values[1..].iter().fold(values[0], |best, &next| IntBinary::build(rw, combiner, best, next).result(rw)))
}

/// Moves a body into an `scf` op, and returns what it yielded, with the rewriter in the place of its terminator.
fn take_body(rw: &mut Rewriter, from: Region, to: Region) -> Option<Values> {
    let block = from.first_block(rw)?;
    rw.move_blocks(from, to, None);
    let terminator = block.terminator(rw)?;
    let yielded = Values::from_slice(terminator.operands(rw));
    rw.location = terminator.location(rw);
    rw.erase_op(terminator);
    rw.at_end(block);
    Some(yielded)
}

fn take_yielding_bodies(rw: &mut Rewriter, from: Op, to: Op) -> Op {
    for position in 0..from.regions(rw).len() {
        take_body(rw, from.region(rw, position), to.region(rw, position))
            .map(|yielded| scf::Yield::build(rw, &yielded));
    }
    to
}

fn lower_for(rw: &mut Rewriter, op: affine::For) -> Result<Op> {
    let (lower, upper) = (extreme(rw, &op.lower(rw), MaxSI::DEF)?, extreme(rw, &op.upper(rw), MinSI::DEF)?);
    let (step, inits) = (Constant::index(rw, op.step(rw)), Values::from_slice(op.inits(rw)));
    let new = scf::For::build(rw, &op.0.result_types(rw), lower, upper, step, &inits);
    Ok(take_yielding_bodies(rw, op.0, new.0))
}

fn lower_if(rw: &mut Rewriter, op: affine::If) -> Result<Op> {
    let (tested, zero, mut all) = (op.tested(rw), Constant::index(rw, 0), None);
    for constraint in op.condition(rw).constraints().to_vec() {
        let value = expand_expr(rw, &tested, &constraint.expr)?;
        let predicate = if constraint.is_equality { CmpIPredicate::Eq } else { CmpIPredicate::Sge };
        let holds = CmpI::build(rw, value, zero, predicate).result(rw);
        all = Some(all.map_or(holds, |all| AndI::build(rw, all, holds).result(rw)));
    }
    let condition = all.unwrap_or_else(|| Constant::bool(rw, true));
    let new = scf::If::build(rw, &op.0.result_types(rw), condition);
    Ok(take_yielding_bodies(rw, op.0, new.0))
}

fn lower_parallel(rw: &mut Rewriter, op: affine::Parallel) -> Result<Op> {
    let (mut lower, mut upper) = (Values::new(), Values::new());
    for (from, to) in op.lower_bounds(rw).iter().zip(&op.upper_bounds(rw)) {
        lower.push(extreme(rw, from, MaxSI::DEF)?);
        upper.push(extreme(rw, to, MinSI::DEF)?);
    }
    let steps: Values = op.steps(rw).into_iter().map(|step| Constant::index(rw, step)).collect();
    let (types, mut combiners, mut inits) = (op.0.result_types(rw), Vec::new(), Values::new());
    for (kind, &ty) in op.reductions(rw).into_iter().zip(&types) {
        let Some((combiner, identity)) = purlin_memref::combiner(kind).zip(kind.identity(rw, ty)) else {
            bail!("cannot reduce by '{}'", kind.keyword())
        };
        combiners.push(combiner);
        inits.push(Constant::of(rw, identity));
    }
    purlin_ir::ensure!(!steps.is_empty(), "has no loops, which 'scf.parallel' cannot express");
    let new = scf::Parallel::build(rw, &types, &lower, &upper, &steps, &inits);
    let yielded = take_body(rw, op.region(rw), new.0.region(rw, 0)).unwrap_or_default();
    let mut reduce = scf::Reduce::state(rw, &yielded);
    for (combiner, ty) in combiners.into_iter().zip(types) {
        let region = rw.new_region();
        rw.build_block(region, &[ty, ty], |rw, arguments| {
            let mut combined = OpState::new(combiner);
            (combined.operands, combined.infer_results) = (arguments.into(), true);
            let value = rw.create(combined).result(rw, 0);
            scf::ReduceReturn::build(rw, value);
        });
        reduce.regions.push(region);
    }
    rw.create(reduce);
    Ok(new.0)
}

fn lower_dma(rw: &mut Rewriter, dma: affine::Dma) -> Result<Op> {
    let operands = dma.operands(rw).expect("a verified op has its operands");
    let (places, counts, mut lowered) = (operands.places, operands.counts.to_vec(), Vec::new());
    for (buffer, subscripts) in places {
        lowered.push([&[buffer], &expand_map(rw, &subscripts)?[..]].concat());
    }
    Ok(match &lowered[..] {
        [source, target, tag] => {
            memref::DmaStart::build(rw, &[source, target, &counts[..1], tag, &counts[1..]].concat()).0
        }
        _ => memref::DmaWait::build(rw, lowered[0][0], &lowered[0][1..], counts[0]).0,
    })
}

fn lower_access(rw: &mut Rewriter, access: Access) -> Result<Op> {
    let (buffer, indices, op) = (access.memref(rw), expand_map(rw, &access.subscripts(rw))?, access.0);
    Ok(match (access.stored(rw), access.loaded(rw)) {
        (Some(value), _) if op.is::<affine::Store>(rw) => memref::Store::build(rw, value, buffer, &indices).0,
        (Some(value), _) => purlin_vector::Store::build(rw, value, buffer, &indices).0,
        _ if op.is::<affine::Load>(rw) => memref::Load::build(rw, buffer, &indices).0,
        (_, Some(value)) => purlin_vector::Load::build(rw, value.ty(rw), buffer, &indices).0,
        (None, None) => {
            let hint = affine::Prefetch(op);
            let (is_write, locality, is_data) = (hint.is_write(rw), hint.locality_hint(rw), hint.is_data_cache(rw));
            memref::Prefetch::build(rw, buffer, &indices, is_write, locality, is_data).0
        }
    })
}
