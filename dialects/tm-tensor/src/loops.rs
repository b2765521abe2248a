//! The loops that compute each op on buffers.

use purlin_arith::{self as arith, CmpI, CmpIPredicate, Constant, Select};
use purlin_interfaces::{folded, size_of};
use purlin_ir::{DYNAMIC, Mapping, Op, Rewriter, Type, Value, Values};
use purlin_memref::{Alloc, Dealloc, Load, Store};
use purlin_scf::{Condition, For, If, While};

use crate::*;

/// Replaces each op of the dialect in `root` that works on buffers by loops. They free what they allocate.
pub fn lower_to_loops(rw: &mut Rewriter, root: Op) {
    let on_buffers = |op: &Op| op.is::<Kernel>(rw) && op.results(rw).is_empty();
    for op in root.walk_post_order(rw).filter(on_buffers).collect::<Vec<_>>() {
        rw.before(op);
        let buffers = Values::from_slice(op.operands(rw));
        if let Some(view) = op.cast(rw) {
            scan(rw, view, &buffers);
        } else if let Some(view) = op.cast(rw) {
            sort(rw, view, &buffers);
        } else if let Some(view) = op.cast(rw) {
            top_k(rw, view, &buffers);
        } else if let Some(view) = op.cast(rw) {
            scatter(rw, view, &buffers);
        } else {
            attention(rw, &buffers);
        }
        rw.erase_op(op);
    }
}

/// The one result of a new op.
macro_rules! value {
    ($rw:ident, $op:ty $(, $operand:expr)*) => {{
        let op = <$op>::build($rw $(, $operand)*);
        folded($rw, op)
    }};
}

fn size(rw: &mut Rewriter, buffer: Value, dim: usize) -> Value {
    size_of(rw, buffer, dim).materialize(rw)
}

/// The sizes of the dimensions of a buffer that `keep` picks.
fn sizes(rw: &mut Rewriter, buffer: Value, keep: impl Fn(&usize) -> bool) -> Values {
    (0..buffer.ty(rw).rank(rw)).filter(keep).map(|dim| size(rw, buffer, dim)).collect()
}

fn load(rw: &mut Rewriter, buffer: Value, index: &[Value]) -> Value {
    Load::build(rw, buffer, index).result(rw)
}

/// An index with one more coordinate, in dimension `dim`.
fn with(index: &[Value], dim: usize, coordinate: Value) -> Values {
    let mut longer = Values::from_slice(index);
    longer.insert(dim, coordinate);
    longer
}

/// Builds a loop from `start` up to `end` that carries values, and returns their last ones.
fn fold_range(
    rw: &mut Rewriter,
    [start, end]: [Value; 2],
    inits: &[Value],
    body: impl FnOnce(&mut Rewriter, Value, &[Value]) -> Values,
) -> Values {
    let one = Constant::index(rw, 1);
    For::create(rw, [start, end, one], inits, body).0.results(rw).into()
}

/// Builds a nest of loops from zero up to `sizes`.
fn nest(rw: &mut Rewriter, sizes: &[Value], body: &mut dyn FnMut(&mut Rewriter, &[Value])) {
    let Some((&size, inner)) = sizes.split_first() else { return body(rw, &[]) };
    let zero = Constant::index(rw, 0);
    fold_range(rw, [zero, size], &[], |rw, outer, _| {
        nest(rw, inner, &mut |rw, index| body(rw, &with(index, 0, outer)));
        Values::new()
    });
}

/// Builds a copy of the op's region on these arguments, and returns what it yields.
fn apply_region(rw: &mut Rewriter, op: Op, arguments: &[Value]) -> Value {
    let block = op.region(rw, 0).entry(rw);
    let mut mapping = Mapping::of(block.arguments(rw), arguments);
    let mut ops: Vec<Op> = block.ops(rw).collect();
    let terminator = ops.pop().expect("a verified region yields");
    for nested in ops {
        rw.clone_op(nested, &mut mapping);
    }
    mapping.value(terminator.operand(rw, 0))
}

fn scratch_row(rw: &mut Rewriter, like: Value, length: Value) -> Value {
    let ty = Type::memref(rw, &[DYNAMIC], like.ty(rw).element(rw), None, None);
    Alloc::build(rw, ty, &[length], &[]).memref(rw)
}

fn scan(rw: &mut Rewriter, op: Scan, buffers: &[Value]) {
    let (input, output, totals) = (buffers[0], buffers[1], buffers[2]);
    let (dim, is_inclusive) = (op.dimension(rw) as usize, op.inclusive(rw));
    let (rows, length) = (sizes(rw, input, |other| *other != dim), size(rw, input, dim));
    let [zero, one] = [0, 1].map(|value| Constant::index(rw, value));
    let has_elements = value!(rw, CmpI, length, zero, CmpIPredicate::Sgt);
    If::when(rw, has_elements, |rw| {
        nest(rw, &rows, &mut |rw, row| {
            let first = if is_inclusive { load(rw, input, &with(row, dim, zero)) } else { load(rw, totals, row) };
            Store::build(rw, first, output, &with(row, dim, zero));
            let last = fold_range(rw, [one, length], &[first], |rw, at, total| {
                let source = if is_inclusive { at } else { value!(rw, arith::SubI, at, one) };
                let element = load(rw, input, &with(row, dim, source));
                let total = apply_region(rw, op.0, &[total[0], element]);
                Store::build(rw, total, output, &with(row, dim, at));
                Values::from_elem(total, 1)
            });
            Store::build(rw, last[0], totals, row);
        });
    });
}

/// A merge sort from the bottom up: runs of 1, 2, 4, ... elements are merged into scratch rows, and copied back.
fn sort(rw: &mut Rewriter, op: Sort, buffers: &[Value]) {
    let dim = op.dimension(rw) as usize;
    let (rows, length) = (sizes(rw, buffers[0], |other| *other != dim), size(rw, buffers[0], dim));
    let scratch: Values = buffers.iter().map(|&buffer| scratch_row(rw, buffer, length)).collect();
    let [zero, one] = [0, 1].map(|value| Constant::index(rw, value));
    nest(rw, &rows, &mut |rw, row| {
        let doubling = While::build(rw, &[Type::INDEX], &[one]);
        rw.build_block(doubling.0.region(rw, 0), &[Type::INDEX], |rw, run| {
            let is_short = value!(rw, CmpI, run[0], length, CmpIPredicate::Slt);
            Condition::build(rw, is_short, run);
        });
        rw.build_block(doubling.0.region(rw, 1), &[Type::INDEX], |rw, run| {
            let pair = value!(rw, arith::AddI, run[0], run[0]);
            For::create(rw, [zero, length, pair], &[], |rw, start, _| {
                let [middle, end] = [run[0], pair].map(|count| {
                    let unclamped = value!(rw, arith::AddI, start, count);
                    value!(rw, arith::MinSI, unclamped, length)
                });
                merge_runs(rw, op, row, [start, middle, end], &scratch);
                Values::new()
            });
            nest(rw, &[length], &mut |rw, at| {
                for (&buffer, &merged) in buffers.iter().zip(&scratch) {
                    let element = load(rw, merged, at);
                    Store::build(rw, element, buffer, &with(row, dim, at[0]));
                }
            });
            purlin_scf::Yield::build(rw, &[pair]);
        });
    });
    scratch.into_iter().for_each(|row| _ = Dealloc::build(rw, row));
}

fn merge_runs(rw: &mut Rewriter, op: Sort, row: &[Value], [start, middle, end]: [Value; 3], scratch: &[Value]) {
    let (buffers, dim, one) = (Values::from_slice(op.outputs(rw)), op.dimension(rw) as usize, Constant::index(rw, 1));
    fold_range(rw, [start, end], &[start, middle], |rw, target, heads| {
        let (left, right) = (heads[0], heads[1]);
        let has_left = value!(rw, CmpI, left, middle, CmpIPredicate::Slt);
        let has_right = value!(rw, CmpI, right, end, CmpIPredicate::Slt);
        let has_both = value!(rw, arith::AndI, has_left, has_right);
        let choice = If::create(rw, &[Type::I1], has_both, |rw, has_both| {
            if !has_both {
                return Values::from_elem(has_left, 1);
            }
            let pairs: Values = buffers
                .iter()
                .flat_map(|&buffer| [left, right].map(|at| load(rw, buffer, &with(row, dim, at))))
                .collect();
            Values::from_elem(apply_region(rw, op.0, &pairs), 1)
        });
        let takes_left = choice.0.result(rw, 0);
        let source = value!(rw, Select, takes_left, left, right);
        for (&buffer, &merged) in buffers.iter().zip(scratch) {
            let element = load(rw, buffer, &with(row, dim, source));
            Store::build(rw, element, merged, &[target]);
        }
        let next = value!(rw, arith::AddI, source, one);
        [value!(rw, Select, takes_left, next, left), value!(rw, Select, takes_left, right, next)].into_iter().collect()
    });
}

/// Each element sinks through the best ones so far, and pushes those that it beats one place down.
fn top_k(rw: &mut Rewriter, op: TopK, buffers: &[Value]) {
    let (input, best, positions, dim) = (buffers[0], op.outputs(rw)[0], op.outputs(rw)[1], op.dimension(rw) as usize);
    let (all, places) = (sizes(rw, input, |_| true), [Constant::index(rw, 0), size(rw, best, dim)]);
    nest(rw, &all, &mut |rw, index| {
        let position = if buffers.len() == 4 {
            load(rw, buffers[1], index)
        } else {
            value!(rw, arith::IndexCast, Type::I32, index[dim])
        };
        let candidate = [load(rw, input, index), position];
        fold_range(rw, places, &candidate, |rw, place, candidate| {
            let mut at = Values::from_slice(index);
            at[dim] = place;
            let held = [load(rw, best, &at), load(rw, positions, &at)];
            let beats = apply_region(rw, op.0, &[candidate[0], held[0]]);
            let is_beaten = apply_region(rw, op.0, &[held[0], candidate[0]]);
            let ties = value!(rw, CmpI, beats, is_beaten, CmpIPredicate::Eq);
            let is_earlier = value!(rw, CmpI, candidate[1], held[1], CmpIPredicate::Slt);
            let wins_tie = value!(rw, arith::AndI, ties, is_earlier);
            let swaps = [beats, value!(rw, arith::OrI, beats, wins_tie)];
            let exchange = |(part, buffer): (usize, Value)| {
                let kept = value!(rw, Select, swaps[part], candidate[part], held[part]);
                Store::build(rw, kept, buffer, &at);
                value!(rw, Select, swaps[part], held[part], candidate[part])
            };
            [best, positions].into_iter().enumerate().map(exchange).collect()
        });
    });
}

fn scatter(rw: &mut Rewriter, op: Scatter, buffers: &[Value]) {
    let (updates, indices, output, map) = (buffers[0], buffers[1], buffers[2], op.dimension_map(rw).to_vec());
    let (all, zero) = (sizes(rw, updates, |_| true), Constant::index(rw, 0));
    nest(rw, &all, &mut |rw, index| {
        let mut target = Values::from_elem(zero, output.ty(rw).rank(rw) + 1 - index.len());
        target.extend_from_slice(&index[1..]);
        for (column, &dim) in map.iter().enumerate() {
            let column = Constant::index(rw, column as i64);
            let start = load(rw, indices, &[index[0], column]);
            let start = value!(rw, arith::IndexCast, Type::INDEX, start);
            target[dim as usize] = value!(rw, arith::AddI, start, target[dim as usize]);
        }
        let pair = [load(rw, updates, index), load(rw, output, &target)];
        let combined = apply_region(rw, op.0, &pair);
        Store::build(rw, combined, output, &target);
    });
}

/// Builds the sum of `term` over the indices below `count`.
fn sum(rw: &mut Rewriter, ty: Type, count: Value, term: impl FnOnce(&mut Rewriter, Value) -> Value) -> Value {
    let (range, zero) = ([Constant::index(rw, 0), count], Constant::float(rw, ty, 0.0));
    fold_range(rw, range, &[zero], |rw, at, total| {
        let term = term(rw, at);
        Values::from_elem(value!(rw, arith::AddF, total[0], term), 1)
    })[0]
}

/// One query at a time, with its weight for each key in a scratch row.
fn attention(rw: &mut Rewriter, buffers: &[Value]) {
    let (query, key, values, output) = (buffers[0], buffers[1], buffers[2], buffers[buffers.len() - 1]);
    let (ty, last) = (query.ty(rw).element(rw), query.ty(rw).rank(rw) - 1);
    let (rows, [depth, width]) = (sizes(rw, query, |dim| *dim < last), [query, values].map(|it| size(rw, it, last)));
    let keys = [Constant::index(rw, 0), size(rw, key, last - 1)];
    let weights = scratch_row(rw, query, keys[1]);
    let [zero, lowest] = [0.0, f64::NEG_INFINITY].map(|value| Constant::float(rw, ty, value));
    let count = value!(rw, arith::IndexCast, Type::I64, depth);
    let count = value!(rw, arith::SIToFP, ty, count);
    let scale = value!(rw, purlin_math::Sqrt, count);
    nest(rw, &rows, &mut |rw, row| {
        let of_key = |key: Value, column: Value| [&row[..last - 1], &[key, column]].concat();
        let highest = fold_range(rw, keys, &[lowest], |rw, at, highest| {
            let product = sum(rw, ty, depth, |rw, column| {
                let factors = [load(rw, query, &with(row, last, column)), load(rw, key, &of_key(at, column))];
                value!(rw, arith::MulF, factors[0], factors[1])
            });
            let mut score = value!(rw, arith::DivF, product, scale);
            if buffers.len() == 5 {
                let mask = load(rw, buffers[3], &with(row, last, at));
                score = if mask.ty(rw) == ty {
                    value!(rw, arith::AddF, score, mask)
                } else {
                    value!(rw, Select, mask, score, lowest)
                };
            }
            Store::build(rw, score, weights, &[at]);
            Values::from_elem(value!(rw, arith::MaximumF, highest[0], score), 1)
        })[0];
        let total = sum(rw, ty, keys[1], |rw, at| {
            let score = load(rw, weights, &[at]);
            let below = value!(rw, arith::SubF, score, highest);
            let weight = value!(rw, purlin_math::Exp, below);
            Store::build(rw, weight, weights, &[at]);
            weight
        });
        let has_no_key = value!(rw, arith::CmpF, highest, lowest, arith::CmpFPredicate::Oeq);
        nest(rw, &[width], &mut |rw, column| {
            let weighted = sum(rw, ty, keys[1], |rw, at| {
                let factors = [load(rw, weights, &[at]), load(rw, values, &of_key(at, column[0]))];
                value!(rw, arith::MulF, factors[0], factors[1])
            });
            let mean = value!(rw, arith::DivF, weighted, total);
            let element = value!(rw, Select, has_no_key, zero, mean);
            Store::build(rw, element, output, &with(row, last, column[0]));
        });
    });
    Dealloc::build(rw, weights);
}
