//! `--affine-loop-coalescing`: one loop in place of a perfect nest, with the iterations in the same order.

use purlin_affine::{AppliedMap, Apply, DelinearizeIndex, For, Max, Min, Role, Roles, apply, max};
use purlin_arith as arith;
use purlin_interfaces::{Mixed, MixedList, folded, require};
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::pass::{PassDef, from_local_fn};
use purlin_ir::{Ir, Op, Point, Rewriter, Type, Value, Values};
use purlin_scf as scf;

pub(crate) static PASS: PassDef = PassDef {
    name: "affine-loop-coalescing",
    summary: "Turn each perfect nest of affine.for or scf.for with independent bounds into one loop",
    anchor: Some("func.func"),
    options: &[],
    build: |_, _| {
        from_local_fn(|rw, root| {
            let is_loop = |op: &Op| op.is::<For>(rw) || op.is::<scf::For>(rw);
            for op in root.walk(rw).filter(is_loop).collect::<Vec<_>>() {
                coalesce_from(rw, op);
            }
            Ok(())
        })
    },
};

/// Coalesces an `affine.for` or an `scf.for` with as many of the loops inside it as can be.
fn coalesce_from(rw: &mut Rewriter, op: Op) -> Option<()> {
    require(!op.is_erased(rw))?;
    let is_affine = op.is::<For>(rw);
    let suits = |inner: Op| match is_affine {
        true => has_symbolic_bounds(rw, For(inner)),
        false => inner.operand(rw, 0).ty(rw) == op.operand(rw, 0).ty(rw) && !scf::For(inner).unsigned_cmp(rw),
    };
    require(suits(op))?;
    let next =
        |outer: &Op| only_inner_loop(rw, *outer).filter(|&inner| suits(inner) && has_bounds_from_before(rw, inner, op));
    let nest: Vec<Op> = std::iter::successors(Some(op), next).collect();
    require(nest.len() > 1)?;
    if is_affine { coalesce(rw, &nest.into_iter().map(For).collect::<Vec<_>>()) } else { coalesce_scf(rw, &nest) }
}

/// Makes one loop of each run of perfectly nested ones from `op` in, where the inner bounds do not depend on the outer
/// loops. Counters that are not indices need constant bounds, with a count of all iterations that fits their type.
pub fn coalesce_scf_nests(rw: &mut Rewriter, op: scf::For) -> purlin_ir::Result {
    let (mut next, mut has_changed) = (Some(op), false);
    while let Some(top) = next {
        has_changed |= coalesce_from(rw, top.0).is_some();
        let mut loops = top.body(rw).ops(rw).filter_map(|op| op.cast(rw));
        next = loops.next().filter(|_| loops.next().is_none());
    }
    if has_changed { Ok(()) } else { Err(op.0.error(rw, "holds no perfect nest of loops with independent bounds")) }
}

fn body(ir: &Ir, looping: Op) -> purlin_ir::Block {
    looping.region(ir, 0).entry(ir)
}

fn bounds(ir: &Ir, looping: Op) -> &[Value] {
    &looping.operands(ir)[..looping.operands(ir).len() - looping.results(ir).len()]
}

fn inits(ir: &Ir, looping: Op) -> &[Value] {
    &looping.operands(ir)[bounds(ir, looping).len()..]
}

/// The loop that is all of a body, if it takes the carried values over and gives them back, and nothing else reads them.
fn only_inner_loop(ir: &Ir, outer: Op) -> Option<Op> {
    let block = body(ir, outer);
    let inner = block.first_op(ir).filter(|inner| inner.def(ir) == outer.def(ir))?;
    let terminator = inner.next(ir).filter(|next| next.next(ir).is_none())?;
    let carried = &block.arguments(ir)[1..];
    let passes_through = inits(ir, inner) == carried && terminator.operands(ir) == inner.results(ir);
    (passes_through && carried.iter().all(|value| value.only_use(ir).is_some())).then_some(inner)
}

fn has_bounds_from_before(ir: &Ir, inner: Op, outermost: Op) -> bool {
    bounds(ir, inner).iter().all(|bound| !bound.is_defined_inside(ir, outermost))
}

/// A map can divide only by symbols.
fn has_symbolic_bounds(ir: &Ir, op: For) -> bool {
    let is_symbol =
        |&value: &Value| Roles::default().role(ir, value, purlin_affine::scope_of(ir, op.0)) == Role::Symbol;
    bounds(ir, op.0).iter().all(is_symbol)
}

/// Makes the outermost loop run the body of the innermost, whose variables have been replaced.
fn splice_bodies(rw: &mut Rewriter, nest: &[Op]) {
    for pair in nest.windows(2).rev() {
        let (arguments, inner) = (Values::from_slice(body(rw, pair[0]).arguments(rw)), pair[1]);
        purlin_passes::replace_by_block(rw, inner, body(rw, inner), &arguments);
    }
}

/// Replaces the variable of each loop by what `original` builds from the outermost one, which now counts iterations.
fn replace_variables(rw: &mut Rewriter, nest: &[Op], mut original: impl FnMut(&mut Rewriter, usize, Value) -> Value) {
    let variables: Values = nest.iter().map(|&op| body(rw, op).argument(rw, 0)).collect();
    let uses: Vec<Vec<_>> = variables.iter().map(|variable| variable.uses(rw).collect()).collect();
    rw.point = Point::start(rw, body(rw, nest[nest.len() - 1]));
    for (level, uses) in uses.into_iter().enumerate().filter(|(_, uses)| !uses.is_empty()) {
        let value = original(rw, level, variables[0]);
        uses.into_iter().for_each(|operand| rw.set_use(operand, value));
    }
}

fn start_and_trips(rw: &mut Rewriter, op: For) -> (Mixed, Mixed) {
    if let Some(((lower, _), trips)) = op.constant_bounds(rw).zip(op.trip_count(rw)) {
        return (lower.into(), (trips as i64).into());
    }
    let lower = op.lower(rw).build_composed(rw, Max::DEF);
    let upper = op.upper(rw).build_composed(rw, Min::DEF);
    let distance = AffineExpr::Symbol(1) - AffineExpr::Symbol(0);
    (lower, max(rw, [distance.ceil_div(op.step(rw)), 0.into()], &[lower, upper]))
}

/// Makes the first of a perfect nest of loops, whose bounds are symbols, do the work of all. It is `None`, and nothing
/// has changed, if their constant trip counts have no product.
pub fn coalesce(rw: &mut Rewriter, nest: &[For]) -> Option<()> {
    nest.iter().try_fold(1i64, |all, op| all.checked_mul(op.trip_count(rw).unwrap_or(1).max(1).try_into().ok()?))?;
    let [s0, s1] = [0, 1].map(AffineExpr::symbol);
    rw.before(nest[0].0);
    let mut lowers = MixedList::new();
    let mut trips = MixedList::new();
    for op in nest {
        let (lower, count) = start_and_trips(rw, *op);
        lowers.push(lower);
        trips.push(count);
    }
    let mut strides = MixedList::from_elem(Mixed::Static(1), nest.len() + 1);
    for level in (0..nest.len()).rev() {
        strides[level] = match [trips[level], strides[level + 1]] {
            [Mixed::Static(own), Mixed::Static(inner)] => own.saturating_mul(inner).into(),
            factors => apply(rw, &s0 * &s1, &factors),
        };
    }
    let ops: Vec<Op> = nest.iter().map(|op| op.0).collect();
    replace_variables(rw, &ops, |rw, level, counter| {
        if trips.contains(&Mixed::Static(0)) {
            return counter;
        }
        let mut symbols = Values::new();
        let [stride, count, lower] = [strides[level + 1], trips[level], lowers[level]].map(|number| match number {
            Mixed::Static(constant) => AffineExpr::from(constant),
            Mixed::Dynamic(value) => {
                symbols.push(value);
                AffineExpr::symbol(symbols.len() - 1)
            }
        });
        let quotient = AffineExpr::Dim(0).floor_div(stride);
        let iteration = if level == 0 { quotient } else { quotient.modulo(count) };
        let map = AffineMap::new(1, symbols.len(), [iteration * nest[level].step(rw) + lower]);
        symbols.insert(0, counter);
        Apply::build(rw, &symbols, &map).result(rw)
    });
    splice_bodies(rw, &ops);
    nest[0].set_lower(rw, &AppliedMap::constant(0));
    nest[0].set_upper(rw, &AppliedMap::of_mixed(&AffineMap::symbol_identity(), &strides[..1]));
    nest[0].set_step(rw, 1);
    rw.count("nests coalesced", 1);
    Some(())
}

/// Builds a binary op of `arith`, and folds it.
macro_rules! build {
    ($rw:ident, $op:ident, $lhs:expr, $rhs:expr) => {{
        let (lhs, rhs) = ($lhs, $rhs);
        let op = arith::$op::build($rw, lhs, rhs);
        folded($rw, op)
    }};
}

/// Builds how often an `scf.for` runs. Unless `is_exact`, a loop that does not run may get a negative count.
fn scf_trips(rw: &mut Rewriter, [lower, upper, step]: [Value; 3], is_exact: bool) -> Value {
    let is_plain = lower.constant_int(rw) == Some(0) && step.constant_int(rw) == Some(1);
    if is_plain && !is_exact {
        return upper;
    }
    // The step of an inner loop may be 0 where that loop is never reached.
    let divisor = build!(rw, MaxSI, step, arith::Constant::index(rw, 1));
    build!(rw, CeilDivUI, build!(rw, SubI, build!(rw, MaxSI, upper, lower), lower), divisor)
}

/// Builds the iteration that each loop is in, from the count of all iterations so far.
fn digits(rw: &mut Rewriter, counter: Value, trips: &[Mixed]) -> Values {
    let ty = counter.ty(rw);
    if trips.len() == 1 {
        return Values::from_elem(counter, 1);
    } else if ty == Type::INDEX {
        let (basis, dynamic) = Mixed::split(trips);
        return DelinearizeIndex::build(rw, &vec![ty; trips.len()], counter, &dynamic, &basis).0.results(rw).into();
    }
    let mut digits = Values::from_elem(counter, trips.len());
    for level in (1..trips.len()).rev() {
        let count = arith::Constant::int(rw, ty, trips[level].or_dynamic());
        digits[level - 1] = build!(rw, DivUI, digits[level], count);
        digits[level] = build!(rw, RemUI, digits[level], count);
    }
    digits
}

fn coalesce_scf(rw: &mut Rewriter, nest: &[Op]) -> Option<()> {
    let (outermost, ty) = (scf::For(nest[0]), nest[0].operand(rw, 0).ty(rw));
    let bounds: Vec<[Value; 3]> = nest.iter().map(|op| [0, 1, 2].map(|at| op.operand(rw, at))).collect();
    let known: Vec<Option<u64>> = nest.iter().map(|&op| scf::For(op).trips(rw, &|value| value.constant(rw))).collect();
    let fixed = known.iter().flatten().try_fold(1i64, |all, &trips| all.checked_mul(trips.try_into().ok()?))?;
    // The product of narrow trip counts could overflow.
    let fits = |width: u32| known.iter().all(Option::is_some) && i64::BITS - fixed.leading_zeros() < width;
    require(fixed > 0 && (ty == Type::INDEX || ty.bit_width(rw).is_some_and(fits)))?;
    let repeating: Vec<usize> = (0..nest.len()).filter(|&level| known[level] != Some(1)).collect();
    rw.before(nest[0]);
    let [zero, one] = [0, 1].map(|value| arith::Constant::int(rw, ty, value));
    let mut count = |&level: &usize| match known[level] {
        Some(trips) => Mixed::Static(trips as i64),
        None => scf_trips(rw, bounds[level], repeating.len() > 1).into(),
    };
    let trips: MixedList = repeating.iter().map(&mut count).collect();
    let mut factors: Values = trips.iter().filter_map(|count| count.as_value()).collect();
    if fixed > 1 || factors.is_empty() {
        factors.push(arith::Constant::int(rw, ty, fixed));
    }
    let total = factors[1..].iter().fold(factors[0], |all, &count| build!(rw, MulI, all, count));
    let mut iterations = None;
    replace_variables(rw, nest, |rw, level, counter| {
        let [lower, _, step] = bounds[level];
        let Some(position) = repeating.iter().position(|&it| it == level) else { return lower };
        let iteration = iterations.get_or_insert_with(|| digits(rw, counter, &trips))[position];
        build!(rw, AddI, build!(rw, MulI, iteration, step), lower)
    });
    splice_bodies(rw, nest);
    outermost.set_lower_bound(rw, zero);
    outermost.set_upper_bound(rw, total);
    outermost.set_step(rw, one);
    rw.count("nests coalesced", 1);
    Some(())
}
