//! Affine maps, accesses and control flow.

use purlin_affine::*;
use purlin_ir::affine::{AffineExpr, AffineMap, BinaryKind};
use purlin_ir::{Context, Op, Shape};

use super::memref::combine;
use super::models;
use super::shared::{nothing, one};
use super::vector::{load_at, store_at};
use crate::{Data, Datum, Machine, Run};

pub fn register(ctx: &mut Context) {
    purlin_affine::register(ctx);
    models!(ctx, MapOp => apply, Load | Store | VectorLoad | VectorStore => access, Prefetch | DmaWait => nothing, DmaStart => start_transfer);
    models!(ctx, For => run_for, If => run_if, Parallel => parallel, DelinearizeIndex => delinearize, LinearizeIndex => linearize);
}

/// The dialect lets a pass take a symbol that divides to be positive, so no other run is fit to compare with.
fn check_divisors<'a>(
    m: &Machine,
    exprs: impl IntoIterator<Item = &'a AffineExpr>,
    (dims, symbols): (&[i64], &[i64]),
) -> Run<()> {
    if !m.world.is_baseline || symbols.iter().chain(dims).all(|input| *input >= 0) {
        return Ok(());
    }
    let mut is_negative = false;
    for expr in exprs {
        expr.walk(&mut |part| {
            if let Some((BinaryKind::FloorDiv | BinaryKind::CeilDiv, _, divisor)) = part.as_binary() {
                is_negative |= divisor.as_const().is_none() && divisor.evaluate(dims, symbols).is_some_and(|it| it < 0);
            }
        });
    }
    m.require(!is_negative, format_args!("divides by a negative symbol"))
}

fn evaluate(m: &Machine, map: &AffineMap, operands: &[purlin_ir::Value]) -> Run<Shape> {
    let inputs = m.ints(operands)?;
    let (dims, symbols) = inputs.split_at(map.num_dims());
    check_divisors(m, map.results(), (dims, symbols))?;
    let results: Option<Shape> = map.results().iter().map(|result| result.evaluate(dims, symbols)).collect();
    results.ok_or_else(|| m.undefined("overflows, or divides by a number that is not positive"))
}

/// The largest result of a lower bound, or the smallest of an upper one.
fn bound(m: &Machine, bound: &AppliedMap, is_lower: bool) -> Run<i64> {
    let results = evaluate(m, &bound.map, &bound.operands)?.into_iter();
    if is_lower { results.max() } else { results.min() }.ok_or_else(|| m.undefined("has a bound with no result"))
}

fn apply(m: &mut Machine, op: Op) -> Run<Data> {
    let results = evaluate(m, MapOp(op).map(m.ir), op.operands(m.ir));
    // Where such an op may run anywhere, it gives poison if it has no value.
    let results = if purlin_interfaces::is_speculatable(m.ir, op) { results } else { Ok(results?) };
    let result =
        results.ok().and_then(|all| if op.is::<Max>(m.ir) { all.into_iter().max() } else { all.into_iter().min() });
    one(result.map_or(m.poison(), Datum::index))
}

/// A scalar access is one of a vector that is a whole element.
fn access(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, access) = (m.ir, Access(op));
    let index = evaluate(m, access.map(ir), access.indices(ir))?;
    match access.stored(ir) {
        Some(value) => store_at(m, access.memref(ir), &index, value),
        None => load_at(m, access.memref(ir), &index, op.result(ir, 0).ty(ir)),
    }
}

fn start_transfer(m: &mut Machine, op: Op) -> Run<Data> {
    let operands = Dma(op).operands(m.ir).ok_or_else(|| m.unsupported("has operands that do not add up"))?;
    let place = |position: usize| {
        let (buffer, subscripts) = &operands.places[position];
        Ok((*buffer, evaluate(m, &subscripts.map, &subscripts.operands)?))
    };
    super::memref::move_elements(m, [place(0)?, place(1)?], &m.ints(operands.counts)?)
}

fn run_for(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, view) = (m.ir, For(op));
    let range = bound(m, &view.lower(ir), true)?..bound(m, &view.upper(ir), false)?;
    let mut carried: Data = op.operand_range(ir, 2).map(|position| m.take(op.operand_use(ir, position))).collect();
    for index in range.step_by(view.step(ir).max(1) as usize) {
        m.require(index.checked_add(view.step(ir)).is_some(), format_args!("has a counter that overflows"))?;
        carried.insert(0, Datum::index(index));
        carried = m.run_body(op.region(ir, 0), carried)?;
    }
    Ok(carried)
}

fn run_if(m: &mut Machine, op: Op) -> Run<Data> {
    let (condition, inputs) = (If(op).condition(m.ir), m.ints(op.operands(m.ir))?);
    check_divisors(m, condition.constraints().iter().map(|each| &each.expr), inputs.split_at(condition.num_dims()))?;
    let holds = condition.contains(&inputs).ok_or_else(|| m.undefined("has a condition with no value"))?;
    m.run_body(op.region(m.ir, usize::from(!holds)), Data::new())
}

fn parallel(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, view) = (m.ir, Parallel(op));
    let lower = view.lower_bounds(ir).iter().map(|lower| bound(m, lower, true)).collect::<Run<Shape>>()?;
    let upper = view.upper_bounds(ir).iter().map(|upper| bound(m, upper, false)).collect::<Run<Shape>>()?;
    let kinds = view.reductions(ir);
    let identity = |(kind, result): (&purlin_memref::AtomicRmwKind, &purlin_ir::Value)| {
        kind.identity(ir, result.ty(ir)).and_then(|identity| identity.as_scalar(ir)).map_or(m.poison(), Datum::from)
    };
    let mut totals: Data = kinds.iter().zip(op.results(ir)).map(identity).collect();
    m.run_grid([&lower, &upper, &view.steps(ir)], |m, indices| {
        let values = m.run_body(op.region(ir, 0), indices)?;
        for ((total, kind), value) in totals.iter_mut().zip(kinds.iter()).zip(values) {
            *total = combine(*kind, total, &value);
        }
        Ok(())
    })?;
    Ok(totals)
}

/// The last `count - 1` entries of a basis, after checking that all are positive.
fn inner_basis(m: &Machine, basis: &[purlin_interfaces::Mixed], count: usize) -> Run<Shape> {
    let basis = m.mixed(basis)?;
    m.require(basis.iter().all(|size| *size > 0), format_args!("has a basis that is not positive"))?;
    let inner = &basis[basis.len() + 1 - count..];
    let stride = inner.iter().try_fold(1i64, |stride, size| stride.checked_mul(*size));
    m.require(stride.is_some(), format_args!("has a basis whose product overflows"))?;
    Ok(inner.into())
}

fn delinearize(m: &mut Machine, op: Op) -> Run<Data> {
    let (count, mut rest) = (op.results(m.ir).len(), m.int(op.operand(m.ir, 0))?);
    let (basis, mut indices) = (DelinearizeIndex(op).basis(m.ir), Data::new());
    for size in inner_basis(m, &basis, count)?.into_iter().rev() {
        indices.insert(0, Datum::index(rest.rem_euclid(size)));
        rest = rest.div_euclid(size);
    }
    // A basis that has an entry for the outermost index promises that the index is below it.
    let is_promised = basis.len() < count || (0..m.mixed(&basis[..1])?[0]).contains(&rest);
    if !is_promised {
        return Ok((0..count).map(|_| m.poison()).collect());
    }
    indices.insert(0, Datum::index(rest));
    Ok(indices)
}

fn linearize(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, op) = (m.ir, LinearizeIndex(op));
    let (indices, basis) = (m.ints(op.multi_index(ir))?, op.basis(ir));
    // The op only multiplies and adds, so a bad basis cannot stop the program.
    let Ok(inner) = inner_basis(m, &basis, indices.len()) else { return one(m.poison()) };
    let is_disjoint = indices.iter().rev().zip(m.mixed(&basis)?.iter().rev()).all(|(at, size)| (0..*size).contains(at));
    let sum =
        indices[1..].iter().zip(inner).try_fold(indices[0], |sum, (at, size)| sum.checked_mul(size)?.checked_add(*at));
    one(sum.filter(|_| is_disjoint || !op.disjoint(ir)).map_or(m.poison(), Datum::index))
}
