//! Making one loop of several: of two side by side, of a nest, and of the copies that unrolling makes.

use purlin_arith::{AddI, CeilDivSI, Constant, DivSI, MaxSI, MulI, RemSI, SubI};
use purlin_interfaces::{EffectKind, LoopLike, Mixed, all_effects, folded, is_effect_free};
use purlin_ir::{Ir, Limit, Mapping, Op, Point, Result, Rewriter, Value, Values};
use purlin_scf::{For, Forall};

/// The ops that unrolling and jamming may add. Past it, the loop stays.
const JAMMED_OPS: Limit = Limit::new("jammed-ops", 1 << 16);

fn later_ops(ir: &Ir, op: Op) -> impl Iterator<Item = Op> {
    std::iter::successors(op.next(ir), |op| op.next(ir))
}

fn only_reads(ir: &Ir, op: Op) -> bool {
    all_effects(ir, op, |_, effect| effect.kind == EffectKind::Read)
}

fn bounds(ir: &Ir, op: Op) -> Option<Vec<[Option<Mixed>; 3]>> {
    let inductions = op.model::<dyn LoopLike>(ir)?.inductions(ir, op);
    Some(inductions.iter().map(|it| [it.lower, it.upper, Some(it.step)].map(|it| it.map(|it| it.folded(ir)))).collect())
}

/// Fuses two `scf.for`, or two `scf.forall`, of one block that have the same bounds and do not depend on each other.
/// The new loop takes the place of `source`, and gives the results of `target` first.
pub fn fuse_siblings(rw: &mut Rewriter, target: Op, source: Op) -> Result<Op> {
    let is_before = later_ops(rw, target).any(|op| op == source);
    if !is_before && !later_ops(rw, source).any(|op| op == target) {
        return Err(target.error(rw, "is not another op in the block of the loop that it is to join"));
    }
    let (first, last) = if is_before { (target, source) } else { (source, target) };
    let passed: Vec<Op> = later_ops(rw, first).take_while(|&op| op != last).chain([source]).collect();
    let uses = |user: Op, maker: Op| {
        user.walk(rw).any(|op| op.operands(rw).iter().any(|it| it.defining_op(rw) == Some(maker)))
    };
    if passed.iter().any(|&op| if is_before { uses(op, target) } else { uses(target, op) }) {
        return Err(target.error(rw, "depends on the other loop or on an op between them, or one of those on it"));
    }
    let commutes =
        |&op: &Op| is_effect_free(rw, target) || is_effect_free(rw, op) || only_reads(rw, target) && only_reads(rw, op);
    if !passed.iter().all(commutes) {
        return Err(target.error(rw, "has effects whose order would change"));
    }
    let is_same = |name: &str| target.attr(rw, name) == source.attr(rw, name);
    let is_loop = target.is::<For>(rw) || target.is::<Forall>(rw);
    if !is_loop
        || target.name(rw) != source.name(rw)
        || bounds(rw, target) != bounds(rw, source)
        || !is_same("mapping")
        || !is_same("unsignedCmp")
    {
        return Err(target.error(rw, "is not a loop of the same kind, bounds and mapping as the other"));
    }
    let carried = |op: Op| &op.operands(rw)[op.operands(rw).len() - op.results(rw).len()..];
    let inits: Values = [carried(target), carried(source)].concat().into();
    rw.before(source);
    let fused = match source.cast::<Forall>(rw) {
        Some(forall) => Forall::create(rw, forall.bounds(rw).each_ref().map(|it| &it[..]), &inits).0,
        None => For::create(rw, [0, 1, 2].map(|it| source.operand(rw, it)), &inits, |_, _, carried| carried.into()).0,
    };
    ["mapping", "unsignedCmp"].into_iter().for_each(|name| rw.set_attr(fused, name, source.attr(rw, name)));
    let body = |rw: &Rewriter, op: Op| op.region(rw, 0).blocks(rw).next().expect("a loop has a body");
    let (arguments, end) = (Values::from(body(rw, fused).arguments(rw)), body(rw, fused).last_op(rw).expect("it ends"));
    let (variables, mut rest) = arguments.split_at(arguments.len() - inits.len());
    let (mut yielded, results) = (Values::new(), Values::from(fused.results(rw)));
    for old in [target, source] {
        let (own, first) = (
            rest.split_off(..old.results(rw).len()).expect("there is one for each result"),
            results.len() - rest.len(),
        );
        let old_end = body(rw, old).last_op(rw).expect("it ends");
        rw.inline_block(body(rw, old), Point::Before(end), &[variables, own].concat());
        yielded.extend_from_slice(old_end.operands(rw));
        if old.is::<Forall>(rw) {
            rw.inline_block(body(rw, old_end), Point::End(body(rw, end)), &[]);
        }
        rw.erase_op(old_end);
        rw.replace_op(old, &results[first - own.len()..first]);
    }
    rw.set_operands(end, &yielded);
    Ok(fused)
}

/// The loop that is all of a loop's body, takes and gives just what that carries, and has bounds from outside `top`.
fn only_inner(ir: &Ir, op: For, top: For) -> Option<For> {
    let inner: For = op.body(ir).first_op(ir)?.cast(ir)?;
    let (bounds, inits) = inner.0.operands(ir).split_at(3);
    let is_perfect = inner.0.next(ir) == Some(op.terminator(ir).0)
        && inits == op.iter_args(ir)
        && inits.iter().all(|it| it.uses(ir).count() == 1)
        && inner.results(ir) == op.terminator(ir).0.operands(ir);
    let is_alike = bounds[0].ty(ir) == top.induction_variable(ir).ty(ir)
        && [inner, top].iter().all(|it| it.0.attr(ir, "unsignedCmp").is_none());
    (is_perfect && is_alike && !bounds.iter().any(|it| it.is_defined_inside(ir, top.0))).then_some(inner)
}

/// Makes one loop of each run of perfectly nested ones from `op` in, where the inner bounds do not depend on the outer
/// loops. The count of all their iterations must fit their type.
pub fn coalesce(rw: &mut Rewriter, op: For) -> Result {
    let (mut next, mut is_done) = (Some(op), false);
    while let Some(top) = next {
        let nest: Vec<For> = std::iter::successors(Some(top), |&op| only_inner(rw, op, top)).collect();
        if nest.len() > 1 {
            coalesce_nest(rw, &nest);
            is_done = true;
        }
        let mut loops = top.body(rw).ops(rw).filter_map(|op| op.cast::<For>(rw));
        next = loops.next().filter(|_| loops.next().is_none());
    }
    if is_done { Ok(()) } else { Err(op.0.error(rw, "holds no perfect nest of loops with independent bounds")) }
}

macro_rules! arith {
    ($rw:ident, $op:ident, $lhs:expr, $rhs:expr) => {{
        let (lhs, rhs) = ($lhs, $rhs);
        let op = $op::build($rw, lhs, rhs);
        folded($rw, op)
    }};
}

fn coalesce_nest(rw: &mut Rewriter, nest: &[For]) {
    let (top, innermost) = (nest[0], nest[nest.len() - 1]);
    rw.before(top.0);
    let [zero, one] = [0, 1].map(|it| Constant::int(rw, top.induction_variable(rw).ty(rw), it));
    let bounds: Vec<[Value; 3]> = nest.iter().map(|op| [0, 1, 2].map(|it| op.0.operand(rw, it))).collect();
    // An inner loop that is never reached may have any step.
    let count = |&[lower, upper, step]: &[Value; 3]| {
        arith!(rw, MaxSI, arith!(rw, CeilDivSI, arith!(rw, SubI, upper, lower), arith!(rw, MaxSI, step, one)), zero)
    };
    let counts: Values = bounds.iter().map(count).collect();
    let total = counts[1..].iter().fold(counts[0], |total, &count| arith!(rw, MulI, total, count));
    let (end, carried) = (top.terminator(rw), Values::from(top.iter_args(rw)));
    let uses: Vec<_> = top.induction_variable(rw).uses(rw).collect();
    rw.before(nest[1].0);
    let mut rest = top.induction_variable(rw);
    for (level, op) in nest.iter().enumerate().rev() {
        let trip = if level == 0 { rest } else { arith!(rw, RemSI, rest, counts[level]) };
        let variable = arith!(rw, AddI, arith!(rw, MulI, trip, bounds[level][2]), bounds[level][0]);
        if level == 0 {
            uses.iter().for_each(|&operand| rw.set_use(operand, variable));
        } else {
            rw.replace_all_uses(op.induction_variable(rw), variable);
            rest = arith!(rw, DivSI, rest, counts[level]);
        }
    }
    let inner_end = innermost.terminator(rw).0;
    rw.inline_block(innermost.body(rw), Point::Before(end.0), &[&[zero], &carried[..]].concat());
    end.set_values(rw, &Values::from(inner_end.operands(rw)));
    rw.erase_op(inner_end);
    rw.erase_op(nest[1].0);
    [zero, total, one].into_iter().enumerate().for_each(|(position, bound)| rw.set_operand(top.0, position, bound));
}

/// Unrolls a loop by a factor that divides its constant trip count, and fuses the copies of the loops in it. The loop
/// must carry nothing and write nothing, if it holds a loop, as iterations change their order.
pub fn unroll_and_jam(rw: &mut Rewriter, op: For, factor: u64) -> Result {
    let trips =
        op.trips(rw, &|value| value.constant(rw)).ok_or_else(|| op.0.error(rw, "has no constant trip count"))?;
    let (factor, inner) =
        (factor.min(trips), op.0.walk(rw).skip(1).filter_map(|it| it.cast::<For>(rw)).collect::<Vec<_>>());
    if factor <= 1 {
        return Ok(());
    }
    let is_invariant = |it: &For| !it.0.operands(rw)[..3].iter().any(|it| it.is_defined_inside(rw, op.0));
    let writes = !inner.is_empty() && !only_reads(rw, op.0);
    if trips % factor != 0
        || !op.results(rw).is_empty()
        || writes
        || !inner.iter().all(is_invariant)
        || !JAMMED_OPS.allows(op.0.walk(rw).count().saturating_mul(factor as usize))
    {
        return Err(op.0.error(rw, format!("cannot be unrolled and jammed by {factor}")));
    }
    let (variable, step) = (op.induction_variable(rw), op.0.operand(rw, 2));
    let times =
        |rw: &mut Rewriter, count: u64| arith!(rw, MulI, step, Constant::int(rw, variable.ty(rw), count as i64));
    rw.before(op.0);
    let (offsets, wide): (Values, _) = ((1..factor).map(|it| times(rw, it)).collect(), times(rw, factor));
    let originals: Vec<Op> = op.body(rw).ops(rw).collect();
    rw.before(originals[0]);
    let mut copies: Vec<Mapping> =
        offsets.iter().map(|&it| Mapping::of(&[variable], &[arith!(rw, AddI, variable, it)])).collect();
    jam(rw, &originals, &mut copies);
    rw.set_operand(op.0, 2, wide);
    promote_single_iteration(rw, op);
    Ok(())
}

/// Copies each run of ops between loops once for each mapping, and lets each loop carry the copies' values too.
fn jam(rw: &mut Rewriter, ops: &[Op], copies: &mut [Mapping]) {
    let ends: Vec<usize> = (0..ops.len()).filter(|&it| ops[it].is::<For>(rw) || it + 1 == ops.len()).collect();
    for (start, &end) in [0].into_iter().chain(ends.iter().map(|end| end + 1)).zip(&ends) {
        rw.before(ops[end]);
        copies.iter_mut().for_each(|copy| ops[start..end].iter().for_each(|&op| _ = rw.clone_op(op, copy)));
        let Some(model) = ops[end].model::<dyn LoopLike>(rw) else { continue };
        let (own, mut added) = (model.carried(rw, ops[end]), Vec::new());
        for (index, copy) in copies.iter_mut().enumerate() {
            for old in &own {
                model.add_carried(rw, ops[end], copy.value(old.init.value(rw)));
                let new = model.carried(rw, ops[end]).pop().expect("it was just added");
                copy.insert(old.argument, new.argument);
                copy.insert_all(old.result.as_slice(), new.result.as_slice());
                added.extend(old.yielded.zip(new.yielded).map(|it| (index, it)));
            }
        }
        jam(rw, &For(ops[end]).body(rw).ops(rw).collect::<Vec<_>>(), copies);
        added.into_iter().for_each(|(index, (old, new))| rw.set_use(new, copies[index].value(old.value(rw))));
    }
}

/// Replaces an `scf.for` that runs once by its body.
pub fn promote_single_iteration(rw: &mut Rewriter, op: For) -> Option<()> {
    purlin_interfaces::require(op.trips(rw, &|value| value.constant(rw)) == Some(1))?;
    let (end, arguments) = (op.terminator(rw).0, [&op.0.operands(rw)[..1], &op.0.operands(rw)[3..]].concat());
    rw.inline_block(op.body(rw), Point::Before(op.0), &arguments);
    rw.replace_op(op.0, &Values::from(end.operands(rw)));
    rw.erase_op(end);
    Some(())
}
