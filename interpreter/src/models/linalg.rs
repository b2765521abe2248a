//! Linalg's ops, on tensors and buffers alike.

use purlin_ir::number::{Float, Scalar};
use purlin_ir::{Context, Op, Shape};
use purlin_linalg::{CopyElements, Index, Pack, Packing, Softmax, Structured, Unpack};

use super::models;
use super::shared::one;
use super::tensor::tensor;
use crate::{Data, Datum, Machine, Run, for_each_index};

pub fn register(ctx: &mut Context) {
    purlin_linalg::register(ctx);
    models!(ctx, Structured => structured, Index => index, Softmax => softmax, Pack => pack, Unpack => unpack);
}

/// The op around it has set the result for this iteration.
fn index(m: &mut Machine, op: Op) -> Run<Data> {
    one(m.get(op.result(m.ir, 0)).clone())
}

fn structured(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, view) = (m.ir, Structured(op));
    let (maps, first_init, mut operands) = (view.maps(ir), view.num_inputs(ir), m.take_operands(op));
    let is_indexed: Vec<bool> =
        op.operand_types(ir).into_iter().map(|ty| purlin_linalg::indexed_element(ir, ty) != ty).collect();
    let mut extents = Shape::from_elem(-1, view.num_loops(ir));
    for ((operand, map), _) in operands.iter().zip(&maps).zip(&is_indexed).filter(|(_, is_indexed)| **is_indexed) {
        if !operand.is_shaped() {
            return Err(m.not_a_number(operand));
        }
        for (dim, &size) in
            map.results().iter().zip(operand.shape()).filter_map(|(index, size)| Some((index.as_dim()?, size)))
        {
            m.require(
                extents[dim] < 0 || extents[dim] == size,
                format_args!("has the sizes {} and {size} for loop {dim}", extents[dim]),
            )?;
            extents[dim] = size;
        }
    }
    let (index_ops, arguments) = (view.index_ops(ir).collect::<Vec<_>>(), view.body(ir).arguments(ir));
    let subscripts = |m: &Machine, position: usize, point: &[i64]| {
        let indices = maps[position].results().iter().map(|index| index.evaluate(point, &[]));
        indices.collect::<Option<Shape>>().ok_or_else(|| m.undefined("has an index with no value"))
    };
    m.afford(&extents, (view.body(ir).ops(ir).count() + arguments.len()) as u64)?;
    // Tiling may change the order of the iterations, and so that of their calls, and how a reduction is rounded.
    m.world.unordered_ops += 1;
    if !view.is_all_parallel(ir) {
        view.inits(ir).iter().for_each(|init| m.note_reduction(init.ty(ir).element(ir)));
    }
    let outcome = for_each_index(&extents, |point| {
        m.spend(arguments.len() as u64)?;
        index_ops.iter().for_each(|index| m.set(index.result(ir), Datum::index(point[index.dim(ir) as usize])));
        let element = |position: usize| match is_indexed[position] {
            _ if arguments[position].is_unused(ir) => Ok(Datum::default()),
            true => m.read(&operands[position], &subscripts(m, position, point)?),
            false => Ok(operands[position].clone()),
        };
        let elements = (0..arguments.len()).map(element).collect::<Run<Data>>()?;
        for (position, value) in (first_init..).zip(m.run_body(op.region(ir, 0), elements)?) {
            m.write(&mut operands[position], &subscripts(m, position, point)?, value)?;
        }
        Ok(())
    });
    m.world.unordered_ops -= 1;
    outcome?;
    if op.is::<CopyElements>(ir) && view.is_on_buffers(ir) {
        m.count_copy(&extents, view.inits(ir)[0].ty(ir).element(ir));
    }
    Ok(operands.drain(first_init..).collect())
}

fn softmax(m: &mut Machine, op: Op) -> Run<Data> {
    let ([input, mut output], axis) =
        ([0, 1].map(|position| m.take(op.operand_use(m.ir, position))), Softmax(op).dimension(m.ir) as usize);
    m.require(
        input.shape() == output.shape() && axis < input.shape().len(),
        format_args!("has operands of different sizes"),
    )?;
    m.count(input.shape())?;
    m.note_reduction(op.operand(m.ir, 0).ty(m.ir).element(m.ir));
    let mut rows = Shape::from_slice(input.shape());
    let length = std::mem::replace(&mut rows[axis], 1);
    for_each_index(&rows, |row| {
        let at =
            |position: i64| (0..row.len()).map(|dim| if dim == axis { position } else { row[dim] }).collect::<Shape>();
        let elements = (0..length).map(|position| m.read(&input, &at(position))).collect::<Run<Vec<_>>>()?;
        let floats: Option<Vec<Float>> = elements.iter().map(|element| element.as_scalar()?.as_float()).collect();
        let largest = floats.iter().flatten().map(|float| float.to_f64()).fold(f64::NEG_INFINITY, f64::max);
        let weight = |float: &Float| libm::exp(float.to_f64() - largest);
        let sum: f64 = floats.iter().flatten().map(weight).sum();
        (0..length).try_for_each(|position| {
            let share = floats
                .as_ref()
                .map(|all| all[position as usize])
                .map(|float| Float::from_f64(float.format(), weight(&float) / sum));
            m.write(&mut output, &at(position), share.map_or(m.poison(), |share| Scalar::Float(share).into()))
        })
    })?;
    one(output)
}

/// Calls `visit` with each packed index, and the plain index that it stands for unless that is padding.
fn for_each_packed(
    m: &mut Machine,
    op: Op,
    plain: &[i64],
    packed: &[i64],
    mut visit: impl FnMut(&mut Machine, &[i64], Option<&[i64]>) -> Run,
) -> Run {
    let layout = Packing::of(m.ir, op);
    let (tiles, mut tile_of) = (m.mixed(&layout.tiles)?, Shape::from_elem(1, plain.len()));
    m.require(
        tiles.iter().all(|tile| *tile > 0) && tiles[..] == packed[plain.len()..],
        format_args!("has tiles of other sizes than it says"),
    )?;
    layout.tiled_dims.iter().zip(&tiles).for_each(|(dim, tile)| tile_of[*dim] = *tile);
    let covers = layout
        .outer_dims
        .iter()
        .zip(packed)
        .all(|(dim, count)| (plain[*dim] as u64).div_ceil(tile_of[*dim] as u64) == *count as u64);
    m.require(covers, format_args!("has the packed sizes {packed:?} for {plain:?}"))?;
    m.count(packed)?;
    for_each_index(packed, |index| {
        let mut source = Shape::from_elem(0, plain.len());
        layout.outer_dims.iter().zip(index).for_each(|(dim, at)| source[*dim] = at * tile_of[*dim]);
        layout.tiled_dims.iter().zip(&index[plain.len()..]).for_each(|(dim, at)| source[*dim] += at);
        visit(m, index, source.iter().zip(plain).all(|(at, size)| at < size).then_some(&source))
    })
}

fn pack(m: &mut Machine, op: Op) -> Run<Data> {
    let (source, mut dest, padding) = (tensor(m, op, 0)?, tensor(m, op, 1)?, Pack(op).padding_value(m.ir));
    for_each_packed(m, op, source.shape(), &Shape::from_slice(dest.shape()), |m, packed, plain| {
        let element = match (plain, padding) {
            (Some(plain), _) => m.read(&source, plain)?,
            (None, Some(padding)) => m.get(padding).clone(),
            (None, None) => return Err(m.undefined("has a partial tile and no padding value")),
        };
        m.write(&mut dest, packed, element)
    })?;
    one(dest)
}

fn unpack(m: &mut Machine, op: Op) -> Run<Data> {
    let (source, mut dest) = (tensor(m, op, 0)?, tensor(m, op, 1)?);
    for_each_packed(m, op, &Shape::from_slice(dest.shape()), source.shape(), |m, packed, plain| {
        plain.map_or(Ok(()), |plain| m.read(&source, packed).and_then(|element| m.write(&mut dest, plain, element)))
    })?;
    one(dest)
}
