//! Scans, sorts, scatters and attention, on tensors and on buffers alike.

use purlin_ir::number::{ApInt, Float, Scalar};
use purlin_ir::{Context, Op, Shape};
use purlin_tm_tensor::*;

use super::models;
use crate::{Data, Datum, Machine, Run, for_each_index};

pub fn register(ctx: &mut Context) {
    purlin_tm_tensor::register(ctx);
    models!(ctx, Kernel => run);
}

fn run(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, mut inputs) = (m.ir, m.take_operands(op));
    if let Some(other) = inputs.iter().find(|operand| !operand.is_shaped()) {
        return Err(m.not_a_number(other));
    }
    let mut outputs: Data = inputs.drain(Kernel(op).inputs(ir).len()..).collect();
    if let Some(view) = op.cast(ir) {
        scan(m, view, &inputs[0], &mut outputs)?;
    } else if let Some(view) = op.cast(ir) {
        sort(m, view, &mut outputs)?;
    } else if let Some(view) = op.cast(ir) {
        top_k(m, view, &inputs, &mut outputs)?;
    } else if let Some(view) = op.cast(ir) {
        scatter(m, view, &inputs, &mut outputs[0])?;
    } else {
        attention(m, op, &inputs, &mut outputs[0])?;
    }
    Ok(outputs)
}

fn apply(m: &mut Machine, op: Op, arguments: Data) -> Run<Datum> {
    Ok(m.run_body(op.region(m.ir, 0), arguments)?.remove(0))
}

fn holds(m: &mut Machine, op: Op, arguments: Data) -> Run<bool> {
    let answer = apply(m, op, arguments)?;
    Ok(!m.int_of(&answer)?.is_zero())
}

fn without(index: &[i64], dim: usize) -> Shape {
    [&index[..dim], &index[dim + 1..]].concat().into()
}

fn with(index: &[i64], dim: usize, coordinate: i64) -> Shape {
    [&index[..dim], &[coordinate], &index[dim..]].concat().into()
}

fn require_sizes(m: &Machine, operand: &Datum, wanted: &[i64]) -> Run {
    m.require(operand.shape() == wanted, format_args!("needs the sizes {wanted:?}, found {:?}", operand.shape()))
}

fn scan(m: &mut Machine, op: Scan, input: &Datum, outputs: &mut [Datum]) -> Run {
    let (dim, lag) = (op.dimension(m.ir) as usize, i64::from(!op.inclusive(m.ir)));
    require_sizes(m, &outputs[0], input.shape())?;
    require_sizes(m, &outputs[1], &without(input.shape(), dim))?;
    m.count(input.shape())?;
    for_each_index(input.shape(), |index| {
        let row = without(index, dim);
        let total = match index[dim] {
            0 if lag == 0 => m.read(input, index)?,
            0 => m.read(&outputs[1], &row)?,
            at => {
                let pair = [m.read(&outputs[1], &row)?, m.read(input, &with(&row, dim, at - lag))?];
                apply(m, op.0, pair.into())?
            }
        };
        m.write(&mut outputs[1], &row, total.clone())?;
        m.write(&mut outputs[0], index, total)
    })
}

/// A merge sort from the bottom up, as the loops are, so that both agree even where the order is not a total one.
fn sort(m: &mut Machine, op: Sort, outputs: &mut [Datum]) -> Run {
    let (dim, shape) = (op.dimension(m.ir) as usize, Shape::from_slice(outputs[0].shape()));
    outputs.iter().try_for_each(|output| require_sizes(m, output, &shape))?;
    if m.count(&shape)? == 0 {
        return Ok(());
    }
    for_each_index(&without(&shape, dim), |row| {
        let entry = |at| outputs.iter().map(|output| m.read(output, &with(row, dim, at))).collect::<Run<Data>>();
        let (mut entries, mut run) = ((0..shape[dim]).map(entry).collect::<Run<Vec<Data>>>()?, 1);
        while run < entries.len() {
            let mut merged = Vec::new();
            for both in entries.chunks(2 * run) {
                let (mut left, mut right) = both.split_at(run.min(both.len()));
                while let (Some(earlier), Some(later)) = (left.first(), right.first()) {
                    let pairs = earlier.iter().zip(later).flat_map(|(a, b)| [a.clone(), b.clone()]).collect();
                    let side = if holds(m, op.0, pairs)? { &mut left } else { &mut right };
                    merged.extend(side.split_off_first().cloned());
                }
                merged.extend(left.iter().chain(right).cloned());
            }
            (entries, run) = (merged, 2 * run);
        }
        for (entry, at) in entries.into_iter().zip(0..) {
            for (output, element) in outputs.iter_mut().zip(entry) {
                m.write(output, &with(row, dim, at), element)?;
            }
        }
        Ok(())
    })
}

fn top_k(m: &mut Machine, op: TopK, inputs: &[Datum], outputs: &mut [Datum]) -> Run {
    let dim = op.dimension(m.ir) as usize;
    m.count(inputs[0].shape())?;
    for_each_index(inputs[0].shape(), |index| {
        let own_position = || Ok(Scalar::Int(ApInt::new(32, index[dim])).into());
        let mut candidate =
            [m.read(&inputs[0], index)?, inputs.get(1).map_or_else(own_position, |given| m.read(given, index))?];
        for place in 0..outputs[0].shape()[dim] {
            let at = with(&without(index, dim), dim, place);
            let held = [m.read(&outputs[0], &at)?, m.read(&outputs[1], &at)?];
            let beats = holds(m, op.0, [candidate[0].clone(), held[0].clone()].into())?;
            let ties = beats == holds(m, op.0, [held[0].clone(), candidate[0].clone()].into())?;
            let swaps = [beats, beats || ties && m.int_of(&candidate[1])?.scmp(m.int_of(&held[1])?).is_lt()];
            for (part, held) in held.into_iter().enumerate().filter(|(part, _)| swaps[*part]) {
                m.write(&mut outputs[part], &at, std::mem::replace(&mut candidate[part], held))?;
            }
        }
        Ok(())
    })
}

fn scatter(m: &mut Machine, op: Scatter, inputs: &[Datum], output: &mut Datum) -> Run {
    m.count(inputs[0].shape())?;
    for_each_index(inputs[0].shape(), |index| {
        let mut target = Shape::from_elem(0, output.shape().len() + 1 - index.len());
        target.extend_from_slice(&index[1..]);
        for (&dim, column) in op.dimension_map(m.ir).iter().zip(0..) {
            let start = m.read(&inputs[1], &[index[0], column])?;
            target[dim as usize] = target[dim as usize].saturating_add(m.int_of(&start)?.to_i64().unwrap_or(-1));
        }
        let pair = [m.read(&inputs[0], index)?, m.read(output, &target)?];
        let combined = apply(m, op.0, pair.into())?;
        m.write(output, &target, combined)
    })
}

/// Each step is rounded to the elements' format, in the order of the loops.
fn attention(m: &mut Machine, op: Op, inputs: &[Datum], output: &mut Datum) -> Run {
    let format = op.operand(m.ir, 0).ty(m.ir).element(m.ir).float_format(m.ir).expect("attention is on floats");
    let (last, number) = (inputs[0].shape().len() - 1, |value: f64| Float::from_f64(format, value));
    let (depth, keys, width) = (inputs[0].shape()[last], inputs[1].shape()[last - 1], inputs[2].shape()[last]);
    let (rows, lowest) = (&inputs[0].shape()[..last], number(f64::NEG_INFINITY));
    require_sizes(m, output, &with(rows, last, width))?;
    m.count(&[rows, &[keys.max(1), depth.saturating_add(width).max(1)]].concat())?;
    let float = |m: &mut Machine, operand: usize, index: &[i64]| match m.read(&inputs[operand], index)? {
        Datum::Scalar(Scalar::Float(value)) => Ok(value),
        Datum::Scalar(flag) => Ok(if flag.to_bits().is_zero() { lowest } else { number(0.0) }),
        other => Err(m.not_a_number(&other)),
    };
    for_each_index(rows, |row| {
        let of_key = |key: i64, column: i64| [&row[..last - 1], &[key, column]].concat();
        let mut scores = Vec::new();
        for key in 0..keys {
            let mut product = number(0.0);
            for column in 0..depth {
                product = product + float(m, 0, &with(row, last, column))? * float(m, 1, &of_key(key, column))?;
            }
            let mask = if inputs.len() == 4 { float(m, 3, &with(row, last, key))? } else { number(0.0) };
            scores.push(product / number(number(depth as f64).to_f64().sqrt()) + mask);
        }
        let highest = scores.iter().fold(lowest, |highest, &score| highest.maximum(score));
        let weights: Vec<Float> = scores.iter().map(|&score| number((score - highest).to_f64().exp())).collect();
        let total = weights.iter().fold(number(0.0), |total, &weight| total + weight);
        for column in 0..width {
            let mut weighted = number(0.0);
            for (&weight, key) in weights.iter().zip(0..) {
                weighted = weighted + weight * float(m, 2, &of_key(key, column))?;
            }
            let mean = if highest == lowest { number(0.0) } else { weighted / total };
            m.write(output, &with(row, last, column), Scalar::Float(mean).into())?;
        }
        Ok(())
    })
}
