//! The folds and canonical forms of the ops that have maps.

use purlin_interfaces::{Fold, Folded, FoldedResults, buffer_definition, folded_index, poison, require};
use purlin_ir::Limit;
use purlin_ir::affine::{AffineExpr, FlatExpr, Flattener, Variable};
use purlin_ir::{Attr, Context, Ir, Op, OpDef, Rewriter};
use purlin_passes::{PatternSet, replace_by_block};

use crate::applied::has_divisor;
use crate::builders::extreme;
use crate::ops::*;
use crate::{Access, AppliedMap, Roles};

/// The results of an `affine.min` or `affine.max` that is merged into another. Past it, they stay apart.
const MERGED_RESULTS: Limit = Limit::new("merged-extrema", 15);

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Fold, MapOp>(&fold_map);
    ctx.attach::<dyn Fold, Load>(&load_of_constant);
    ctx.attach::<dyn Fold, For>(&TrivialLoop);
    let in_place = [Min::DEF, Max::DEF, For::DEF, Parallel::DEF, If::DEF, Load::DEF, Store::DEF, Prefetch::DEF];
    PatternSet::register_folds(ctx, |set, ctx| set.add_for(ctx, &in_place, fold_in_place));
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add(ctx, simplify_map);
        set.add(ctx, simplify_subscripts);
        set.add(ctx, inline_decided_branch);
        set.add(ctx, remove_empty_else);
    });
}

/// Simplifies the bounds of a loop or the set of a condition, or lets a scalar access see through a cast. It is `None`
/// if that changes nothing.
pub fn fold_in_place(rw: &mut Rewriter, op: Op) -> Option<()> {
    match op.def(rw) {
        def if def == For::DEF => simplify_loop_bounds(rw, For(op)),
        def if def == Parallel::DEF => simplify_parallel_bounds(rw, Parallel(op)),
        def if def == Apply::DEF => rebind_dims(rw, MapOp(op), &mut Roles::default()),
        def if def == If::DEF => simplify_condition(rw, If(op)),
        def if def == Min::DEF || def == Max::DEF => fold_constant_results(rw, MapOp(op)),
        def if [Load::DEF, Store::DEF, Prefetch::DEF].contains(&def) => access_through_cast(rw, op),
        _ => None,
    }
}

/// An `affine.apply` may take any index as a symbol but a dimension, which an operand can become when it is simplified.
pub(crate) fn rebind_dims(rw: &mut Rewriter, op: MapOp, roles: &mut Roles) -> Option<()> {
    let symbols = &op.0.operands(rw)[op.map(rw).num_dims()..];
    require(symbols.iter().any(|&symbol| roles.own_role(rw, symbol) == crate::Role::Dim))?;
    let old = op.applied(rw);
    let new = Some(old.canonical(rw, roles)).filter(|new| *new != old)?;
    op.set_applied(rw, &new);
    Some(())
}

fn fold_constant_results(rw: &mut Rewriter, op: MapOp) -> Option<()> {
    let applied = op.applied(rw);
    let folded = applied.with_constant_results(rw);
    (folded.map != applied.map).then(|| op.set_applied(rw, &folded))
}

fn fold_map(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let map = MapOp(op).map(ir);
    if let [result] = map.results()
        && let Some(variable) = result.as_variable()
    {
        return Some(op.operand(ir, variable.operand_index(map.num_dims())).into());
    }
    let constant = &mut |variable: Variable| constants[variable.operand_index(map.num_dims())]?.as_i64(ir);
    let results: Option<Vec<_>> = map.results().iter().map(|result| result.evaluate_with(constant)).collect();
    let Some(results) = results else {
        require(constants.iter().all(Option::is_some))?;
        let is_zero = &mut |divisor: &AffineExpr| divisor.evaluate_with(constant) == Some(0);
        return has_divisor(&map.results()[0], is_zero).then(|| poison(ir).map(Folded::Attr))?;
    };
    Some(folded_index(ir, extreme(op.def(ir), results)?.into()))
}

fn load_of_constant(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    let (definition, model) = buffer_definition(ir, Access(op).memref(ir))?;
    let elements = model.constant_contents(ir, definition)?;
    let value = elements.as_splat(ir).or_else(|| elements.element_at(ir, &Access(op).subscripts(ir).evaluate(ir)?))?;
    Some(Attr::scalar(ir, op.result(ir, 0).ty(ir), value).into())
}

/// Folds a loop that never runs, or whose body only yields.
struct TrivialLoop;

impl Fold for TrivialLoop {
    fn fold(&self, ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<FoldedResults> {
        require(!op.results(ir).is_empty())?;
        let (op, inits) = (For(op), For(op).inits(ir));
        let trips = op.plain_trip_count(ir);
        if trips == Some(0) {
            return Some(inits.iter().map(|&init| init.into()).collect());
        }
        require(op.body(ir).first_op(ir) == Some(op.terminator(ir)))?;
        let result = |(position, &yielded): (usize, &purlin_ir::Value)| {
            if !yielded.is_defined_inside(ir, op.0) {
                return trips.map(|_| yielded.into());
            }
            let carried = yielded.position(ir).checked_sub(1)?;
            (carried == position || trips == Some(1)).then(|| inits[carried].into())
        };
        op.terminator(ir).operands(ir).iter().enumerate().map(result).collect()
    }
}

fn simplified(ir: &Ir, applied: &AppliedMap) -> AppliedMap {
    let roles = &mut Roles::default();
    applied.composed(ir, roles).simplified_by_loops(ir).canonical(ir, roles)
}

/// Replaces each result of a `min` that is itself a `min` by that one's results, and likewise for `max`.
fn merge_nested(ir: &Ir, def: &OpDef, applied: AppliedMap) -> AppliedMap {
    let producer = |result: &AffineExpr| {
        let inner = applied.operand(result.as_variable()?).defined_by::<MapOp>(ir)?;
        (inner.0.def(ir) == def && MERGED_RESULTS.allows(inner.map(ir).num_results())).then_some(inner)
    };
    let nested: Vec<_> = applied.map.results().iter().filter_map(producer).map(|inner| inner.applied(ir)).collect();
    let own = applied.with_results(applied.map.results().iter().filter(|result| producer(result).is_none()).cloned());
    AppliedMap::concat([&own].into_iter().chain(&nested))
}

/// Drops repeated results, and sorts them by their coefficients if all are linear.
fn in_canonical_order(applied: AppliedMap) -> AppliedMap {
    let map = &applied.map;
    let mut seen = rustc_hash::FxHashSet::default();
    let mut results: Vec<AffineExpr> = map.results().iter().filter(|result| seen.insert(*result)).cloned().collect();
    let mut flattener = Flattener::new(map.num_dims(), map.num_symbols());
    if results.iter().all(|result| flattener.flatten(result).is_some()) && flattener.locals().is_empty() {
        // This sorts as the dense row of coefficients would: a positive one counts the more, and a negative one the
        // less, the earlier its column is.
        let term = |&(column, factor): &(usize, i64)| (factor.signum(), -factor.signum() * column as i64, factor);
        let row = |flat: FlatExpr| (flat.terms.iter().map(term).chain([(0, 0, 0)]).collect::<Vec<_>>(), flat.constant);
        results.sort_by_cached_key(|result| flattener.flatten(result).map(row));
    }
    applied.with_results(results)
}

/// Composes and simplifies the map of an `apply`, `min` or `max`. It is `None` if that changes nothing.
pub fn simplify_map(rw: &mut Rewriter, op: MapOp) -> Option<()> {
    let (old, def) = (op.applied(rw), op.0.def(rw));
    let new = match def == Apply::DEF {
        true => simplified(rw, &old),
        false => in_canonical_order(simplified(rw, &merge_nested(rw, def, old.clone()))),
    };
    if def != Apply::DEF && new.map.num_results() == 1 {
        let value = new.build(rw, Apply::DEF);
        rw.replace_op(op.0, &[value]);
    } else {
        require(new != old)?;
        op.set_applied(rw, &new);
        rw.set_discardable_dictionary(op.0, Attr::EMPTY_DICTIONARY);
    }
    Some(())
}

fn simplify_subscripts(rw: &mut Rewriter, access: Access) -> Option<()> {
    let old = access.subscripts(rw);
    let new = Some(simplified(rw, &old)).filter(|new| *new != old)?;
    access.set_subscripts(rw, &new);
    Some(())
}

fn access_through_cast(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (cast, model) = buffer_definition(rw, Access(op).memref(rw))?;
    rw.set_operand(op, Access(op).memref_position(rw), model.uncast(rw, cast)?);
    Some(())
}

fn simplify_loop_bounds(rw: &mut Rewriter, op: For) -> Option<()> {
    let (old, roles) = ([op.lower(rw), op.upper(rw)], &mut Roles::default());
    let new =
        [0, 1].map(|side| old[side].composed(rw, roles).without_dominated_results(rw, side == 0).canonical(rw, roles));
    require(new != old)?;
    op.set_lower(rw, &new[0]);
    op.set_upper(rw, &new[1]);
    Some(())
}

fn simplify_parallel_bounds(rw: &mut Rewriter, op: Parallel) -> Option<()> {
    let old = op.joined_bounds(rw);
    let new = old.each_ref().map(|bounds| bounds.composed(rw, &mut Roles::default()));
    require(new != old)?;
    op.set_joined_bounds(rw, &new);
    Some(())
}

fn simplify_condition(rw: &mut Rewriter, op: If) -> Option<()> {
    let (old, roles) = (op.tested(rw), &mut Roles::default());
    let has_applies = old.operands.iter().any(|operand| operand.defined_by::<Apply>(rw).is_some());
    let new = if has_applies { old.composed(rw, roles) } else { old.canonical(rw, roles) };
    require(new != old)?;
    op.set_tested(rw, &new);
    Some(())
}

/// Replaces a conditional whose set is everything or nothing by the branch that runs.
pub fn inline_decided_branch(rw: &mut Rewriter, op: If) -> Option<()> {
    let set = op.condition(rw);
    let always = matches!(set.constraints(), [only] if only.is_equality && only.expr.as_const() == Some(0));
    require(always || set.is_canonical_empty())?;
    match op.0.region(rw, usize::from(!always)).first_block(rw) {
        Some(block) => replace_by_block(rw, op.0, block, &[])?,
        None => rw.erase_op(op.0),
    }
    Some(())
}

/// Removes an else branch that does nothing.
pub fn remove_empty_else(rw: &mut Rewriter, op: If) -> Option<()> {
    require(op.0.results(rw).is_empty() && op.else_region(rw).ops(rw).take(2).count() == 1)?;
    rw.clear_region(op.else_region(rw));
    Some(())
}
