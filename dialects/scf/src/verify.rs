//! What the declarations and the check of region edges leave open.

use purlin_interfaces::{Mixed, Subset};
use purlin_ir::{Ir, Op, OpView, Region, Result, Type, Value, bail, ensure};
use rustc_hash::FxHashSet;

use crate::*;

fn same_types(ir: &Ir, what: &str, found: &[Value], wanted: &[Type]) -> Result {
    let found = ir.types_of(found);
    ensure!(
        found[..] == *wanted,
        "needs {what} to be {}, found {}",
        ir.display_types(wanted),
        ir.display_types(&found)
    );
    Ok(())
}

/// The terminator of a region of one block.
fn ends_with<V: OpView>(ir: &Ir, region: Region) -> Result<V> {
    let last = region.entry(ir).last_op(ir);
    let Some(terminator) = last.and_then(|last| last.cast(ir)) else {
        let found = last.map_or("nothing", |last| last.name(ir));
        bail!("needs region #{} to end with '{}', found {found}", region.position(ir), V::DEFS[0].name);
    };
    Ok(terminator)
}

/// Checks that the body takes `indices` and then the carried values, and that those are the results.
fn loop_signature(ir: &Ir, op: Op, indices: &[Type], inits: &[Value]) -> Result {
    let carried = ir.types_of(inits);
    same_types(ir, "its results, like the values that it starts with,", op.results(ir), &carried)?;
    same_types(ir, "the arguments of its body", op.region(ir, 0).arguments(ir), &[indices, &carried].concat())
}

pub(crate) fn for_loop(ir: &Ir, op: Op) -> Result {
    loop_signature(ir, op, &[For(op).lower_bound(ir).ty(ir)], For(op).inits(ir))?;
    ends_with::<Yield>(ir, op.region(ir, 0)).map(drop)
}

pub(crate) fn conditional(ir: &Ir, op: Op) -> Result {
    ensure!(
        op.results(ir).is_empty() || !If(op).else_region(ir).is_empty(ir),
        "has results, so needs an 'else' region"
    );
    Ok(())
}

pub(crate) fn while_loop(ir: &Ir, op: Op) -> Result {
    ends_with::<Condition>(ir, While(op).before(ir))?;
    ends_with::<Yield>(ir, While(op).after(ir)).map(drop)
}

pub(crate) fn execute_region(ir: &Ir, op: Op) -> Result {
    ensure!(!op.region(ir, 0).is_empty(ir), "needs at least one block");
    Ok(())
}

pub(crate) fn index_switch(ir: &Ir, op: Op) -> Result {
    let (cases, regions) = (IndexSwitch(op).cases(ir), IndexSwitch(op).case_regions(ir));
    ensure!(cases.len() == regions.len(), "has {} case values, but {} case regions", cases.len(), regions.len());
    let mut seen = FxHashSet::default();
    if let Some(repeated) = cases.iter().find(|&&case| !seen.insert(case)) {
        bail!("has two cases for {repeated}");
    }
    op.regions(ir).iter().try_for_each(|&region| ends_with::<Yield>(ir, region).map(drop))
}

pub(crate) fn parallel(ir: &Ir, op: Op) -> Result {
    let view = Parallel(op);
    let rank = view.steps(ir).len();
    // MLIR lets surplus bounds pass, and ignores them.
    let is_even = view.lower_bounds(ir).len() >= rank && view.upper_bounds(ir).len() >= rank;
    ensure!(rank > 0 && is_even, "needs at least one dimension, with two bounds and a step for each");
    ensure!(
        view.steps(ir).iter().all(|step| step.constant_int(ir).is_none_or(|step| step > 0)),
        "needs positive steps"
    );
    same_types(ir, "the arguments of its body", view.induction_variables(ir), &vec![Type::INDEX; rank])?;
    let (reduce, results) = (ends_with::<Reduce>(ir, view.region(ir))?, op.result_types(ir));
    let reductions = reduce.values(ir).len();
    ensure!(results.len() == reductions, "has {} results, but {reductions} reductions", results.len());
    same_types(ir, "its initial values, like its results,", view.inits(ir), &results)?;
    same_types(ir, "its operands, like the loop's results,", reduce.values(ir), &results)
        .map_err(|error| reduce.0.blame(ir, error))
}

pub(crate) fn reduce(ir: &Ir, op: Op) -> Result {
    let (values, regions) = (op.operands(ir), op.regions(ir));
    ensure!(values.len() == regions.len(), "has {} operands, but {} regions", values.len(), regions.len());
    for (value, &region) in values.iter().zip(regions) {
        same_types(ir, "the arguments of a reduction", region.arguments(ir), &[value.ty(ir); 2])?;
        ends_with::<ReduceReturn>(ir, region)?;
    }
    Ok(())
}

pub(crate) fn reduce_return(ir: &Ir, op: Op) -> Result {
    let reduced = op.parent_region(ir).and_then(|region| region.arguments(ir).first());
    reduced.map_or(Ok(()), |reduced| {
        same_types(ir, "its operand, like the values that it combines,", op.operands(ir), &[reduced.ty(ir)])
    })
}

pub(crate) fn forall(ir: &Ir, op: Op) -> Result {
    let view = Forall(op);
    let rank = view.rank(ir);
    Mixed::verify_list("lower bounds", rank, view.static_lower_bound(ir), view.dynamic_lower_bounds(ir))?;
    Mixed::verify_list("upper bounds", rank, view.static_upper_bound(ir), view.dynamic_upper_bounds(ir))?;
    Mixed::verify_list("steps", rank, view.static_step(ir), view.dynamic_steps(ir))?;
    loop_signature(ir, op, &vec![Type::INDEX; rank], view.outputs(ir))?;
    // A mapping may also hold a mask, which stands for no dimension.
    let mapped = view.mapping(ir).map_or(0, <[_]>::len);
    ensure!(mapped == 0 || (rank..=rank + 1).contains(&mapped), "has {rank} dimensions, but maps {mapped}");
    ends_with::<InParallel>(ir, view.region(ir)).map(drop)
}

pub(crate) fn in_parallel(ir: &Ir, op: Op) -> Result {
    let shared = op.enclosing::<Forall>(ir).map_or(&[][..], |forall| forall.shared_outs(ir));
    let indices = op.enclosing::<Forall>(ir).map_or(0, |forall| forall.rank(ir));
    let is_shared =
        |value: Value| value.position(ir).checked_sub(indices).and_then(|at| shared.get(at)) == Some(&value);
    for write in op.region(ir, 0).ops(ir) {
        let Some(subset) = write.model::<dyn Subset>(ir).filter(|_| write.results(ir).is_empty()) else {
            bail!("can only hold parallel insertions, found '{}'", write.name(ir));
        };
        if !is_shared(subset.container(ir, write).value(ir)) {
            return Err(write.error(ir, "can only insert into one of the loop's 'shared_outs'"));
        }
    }
    Ok(())
}
