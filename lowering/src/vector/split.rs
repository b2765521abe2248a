//! Each vector of several dimensions as one value for each of its rows.

use purlin_arith::{AndI, CmpI, CmpIPredicate, Constant, Select};
use purlin_conversion::{Conversion, Lowering, Target, TypeConverter};
use purlin_interfaces::Mixed;
use purlin_ir::{Attr, Context, Rewriter, Shape, Type, Types, Value, Values};
use purlin_passes::Rewritten;
use purlin_ub::Poison;
use purlin_vector::{Extract, Insert, dimensions, indices_of, is_scalable, part_type};

use super::transfers::insert_at;
use super::{assemble, unrollable};

/// The sizes of all but the last dimension of a type that is split.
fn row_sizes(ctx: &Context, ty: Type) -> Option<Shape> {
    let is_split = ty.is_vector(ctx) && ty.rank(ctx) > 1 && !is_scalable(ctx, ty);
    is_split.then(|| unrollable(dimensions(ctx, ty).take(ty.rank(ctx) - 1)))?
}

/// The conversion that splits each vector of rank 2 or more into its rows, in control flow and in signatures too.
/// After [`row_lowerings`](super::row_lowerings), no such vector is left. An op that still needs one has it assembled.
pub fn row_conversion() -> Conversion {
    let types = TypeConverter::default()
        .with(|_, ctx, ty: Type| {
            let sizes = row_sizes(ctx, ty)?;
            Some(Types::from_elem(part_type(ctx, ty, sizes.len()), sizes.iter().product::<i64>() as usize))
        })
        .with_materialization(|rw, values, wanted| {
            if let Some(sizes) = row_sizes(rw, *wanted.first()?) {
                let mut rows = values.iter();
                return Some(Values::from_elem(
                    assemble(rw, wanted[0], &sizes, |_, _| *rows.next().expect("one for each")),
                    1,
                ));
            }
            let sizes = row_sizes(rw, values.first()?.ty(rw))?;
            Some(indices_of(&sizes).map(|position| Extract::of(rw, values[0], &position)).collect())
        });
    Conversion::new(types, Target::default()).with(constant).with(poison).with(extract).with(insert)
}

const STAYS: &str = "its vector is not split";

fn constant(cx: &mut Lowering, op: Constant) -> Rewritten {
    let ty = op.result(cx).ty(cx);
    let row = part_type(cx, ty, row_sizes(cx, ty).ok_or(STAYS)?.len());
    let numbers: Vec<_> = op.value(cx).as_elements(cx).ok_or("its elements are unknown")?.iter().collect();
    let rows: Vec<Attr> =
        numbers.chunks(row.shape(cx)[0] as usize).map(|it| Attr::dense_from_scalars(cx, row, it.to_vec())).collect();
    let rows: Values = rows.into_iter().map(|row| Constant::of(cx, row)).collect();
    cx.replace(op, &rows)
}

fn poison(cx: &mut Lowering, op: Poison) -> Rewritten {
    let ty = op.result(cx).ty(cx);
    row_sizes(cx, ty).ok_or(STAYS)?;
    let rows = cx.convert(ty);
    let row = Poison::build(cx, rows[0]).result(cx);
    cx.replace(op, &vec![row; rows.len()])
}

/// For each run of rows that a position may name, where it starts, and the condition unless it is sure to be named.
fn runs(rw: &mut Rewriter, sizes: &[i64], position: &[Mixed]) -> Vec<(usize, Option<Value>)> {
    let length: i64 = sizes[position.len()..].iter().product();
    let mut runs = Vec::new();
    for (number, index) in indices_of(&sizes[..position.len()]).enumerate() {
        if position.iter().zip(&index).any(|(&given, &own)| matches!(given, Mixed::Static(given) if given != own)) {
            continue;
        }
        let mut condition = None;
        for (given, own) in position.iter().zip(index).filter_map(|(given, own)| Some((given.as_value()?, own))) {
            let own = Constant::index(rw, own);
            let is_equal = CmpI::build(rw, given, own, CmpIPredicate::Eq).result(rw);
            condition = Some(condition.map_or(is_equal, |earlier| AndI::build(rw, earlier, is_equal).result(rw)));
        }
        runs.push((number * length as usize, condition));
    }
    runs
}

fn choose(rw: &mut Rewriter, condition: Option<Value>, new: Value, old: Value) -> Value {
    condition.filter(|_| new != old).map_or(new, |condition| Select::build(rw, condition, new, old).result(rw))
}

/// The sizes of a vector's rows, unless it stays or the position is poison.
fn checked_sizes(ctx: &Context, ty: Type, position: &[Mixed]) -> Option<Shape> {
    row_sizes(ctx, ty).filter(|_| !position.contains(&Mixed::Static(purlin_vector::POISON_INDEX)))
}

fn extract(cx: &mut Lowering, op: Extract) -> Rewritten {
    let (source, position) = (op.source(cx), op.position(cx));
    let sizes = checked_sizes(cx, source.ty(cx), &position).ok_or(STAYS)?;
    let (rows, (outer, lane)) = (cx.parts(source), position.split_at(position.len().min(sizes.len())));
    let (runs, length) = (runs(cx, &sizes, outer), sizes[outer.len()..].iter().product::<i64>() as usize);
    let mut chosen = Values::from(&rows[runs[0].0..][..length]);
    for (start, condition) in runs {
        chosen.iter_mut().zip(&rows[start..]).for_each(|(old, &new)| *old = choose(cx, condition, new, *old));
    }
    if !lane.is_empty() {
        chosen[0] = Extract::at(cx, chosen[0], lane);
    }
    cx.replace(op, &chosen)
}

fn insert(cx: &mut Lowering, op: Insert) -> Rewritten {
    let (dest, position) = (op.dest(cx), op.position(cx));
    let sizes = checked_sizes(cx, dest.ty(cx), &position).ok_or(STAYS)?;
    let (mut rows, parts) = (cx.parts(dest), cx.parts(op.value(cx)));
    let (outer, lane) = position.split_at(position.len().min(sizes.len()));
    for (start, condition) in runs(cx, &sizes, outer) {
        for (old, &part) in rows[start..].iter_mut().zip(&parts) {
            let new = if lane.is_empty() { part } else { insert_at(cx, part, *old, lane) };
            *old = choose(cx, condition, new, *old);
        }
    }
    cx.replace(op, &rows)
}
