//! `--affine-loop-coalescing`: one loop in place of a perfect nest, with the iterations in the same order.

use purlin_affine::{AppliedMap, Apply, For, Max, Min, Role, Roles, apply, max};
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
    let suits =
        |inner: Op| if is_affine { has_symbolic_bounds(rw, For(inner)) } else { is_over_indices(rw, scf::For(inner)) };
    require(suits(op))?;
    let next =
        |outer: &Op| only_inner_loop(rw, *outer).filter(|&inner| suits(inner) && has_bounds_from_before(rw, inner, op));
    let nest: Vec<Op> = std::iter::successors(Some(op), next).collect();
    require(nest.len() > 1)?;
    if is_affine { coalesce(rw, &nest.into_iter().map(For).collect::<Vec<_>>()) } else { coalesce_scf(rw, &nest) }
}

fn body(ir: &Ir, looping: Op) -> purlin_ir::Block {
    looping.region(ir, 0).entry(ir)
}

fn inits(ir: &Ir, looping: Op) -> &[Value] {
    let operands = looping.operands(ir);
    &operands[operands.len() - looping.results(ir).len()..]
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
    let operands = inner.operands(ir);
    operands[..operands.len() - inner.results(ir).len()].iter().all(|bound| !bound.is_defined_inside(ir, outermost))
}

/// A map can divide only by symbols.
fn has_symbolic_bounds(ir: &Ir, op: For) -> bool {
    let scope = purlin_affine::scope_of(ir, op.0);
    let bounds = [op.lower(ir), op.upper(ir)];
    bounds
        .iter()
        .flat_map(|bound| &bound.operands)
        .all(|&value| Roles::default().role(ir, value, scope) == Role::Symbol)
}

/// The product of narrow trip counts could overflow.
fn is_over_indices(ir: &Ir, op: scf::For) -> bool {
    op.step(ir).ty(ir) == Type::INDEX && !op.unsigned_cmp(ir)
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

fn coalesce_scf(rw: &mut Rewriter, nest: &[Op]) -> Option<()> {
    let outermost = scf::For(nest[0]);
    // The step of an inner loop may be 0 where that loop is never reached.
    let divisor = |rw: &mut Rewriter, step: Value| {
        let one = arith::Constant::index(rw, 1);
        let positive = arith::MaxSI::build(rw, step, one);
        folded(rw, positive)
    };
    let bounds: Vec<[Value; 3]> = nest.iter().map(|op| [0, 1, 2].map(|at| op.operand(rw, at))).collect();
    rw.before(nest[0]);
    let [zero, one] = [0, 1].map(|value| arith::Constant::index(rw, value));
    let mut trips = Values::new();
    for &[lower, upper, step] in &bounds {
        let end = arith::MaxSI::build(rw, upper, lower);
        let end = folded(rw, end);
        let distance = arith::SubI::build(rw, end, lower);
        let (distance, step) = (folded(rw, distance), divisor(rw, step));
        let count = arith::CeilDivUI::build(rw, distance, step);
        trips.push(folded(rw, count));
    }
    let mut strides = Values::from_elem(one, nest.len() + 1);
    for level in (0..nest.len()).rev() {
        let product = arith::MulI::build(rw, trips[level], strides[level + 1]);
        strides[level] = folded(rw, product);
    }
    replace_variables(rw, nest, |rw, level, counter| {
        let quotient = arith::DivUI::build(rw, counter, strides[level + 1]);
        let mut iteration = folded(rw, quotient);
        if level > 0 {
            iteration = arith::RemUI::build(rw, iteration, trips[level]).result(rw);
        }
        let scaled = arith::MulI::build(rw, iteration, bounds[level][2]);
        let scaled = folded(rw, scaled);
        let shifted = arith::AddI::build(rw, scaled, bounds[level][0]);
        folded(rw, shifted)
    });
    splice_bodies(rw, nest);
    outermost.set_lower_bound(rw, zero);
    outermost.set_upper_bound(rw, strides[0]);
    outermost.set_step(rw, one);
    rw.count("nests coalesced", 1);
    Some(())
}
