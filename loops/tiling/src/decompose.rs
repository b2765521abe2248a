//! Ops as simpler structured ones: convolutions, softmax, and the tensor ops that have no destination.

use purlin_arith::{AddF, Constant, DivF, MaxNumF, SubF};
use purlin_interfaces::{MixedList, Slice, reify_sizes, sizes_of};
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::{Attr, Mapping, Op, Region, Result, Rewriter, Shape, Value, Values};
use purlin_linalg::{CopyElements, Fill, Index, IteratorKind, Softmax, Structured, build_named};
use purlin_shaped::Reassociation;
use purlin_tensor::{Empty, ExtractSlice, FromElements, Generate, InsertSlice, Pad};

use crate::Combiner;
use crate::build::*;

/// The two dimensions of an input that are windows: for each, the loops over the image and over the filter.
fn windows(rw: &Rewriter, op: Structured) -> Option<[(usize, usize, usize); 2]> {
    purlin_interfaces::require(op.0.operands(rw).len() == 3 && op.num_inputs(rw) == 2 && !op.is_on_buffers(rw))?;
    let window = |(dim, expr): (usize, &AffineExpr)| {
        let loop_in = |operand| op.map(rw, operand).dim_positions()?.into_iter().find(|&it| expr.uses_dim(it));
        expr.as_dim().is_none().then(|| Some((dim, loop_in(2)?, loop_in(1)?)))?
    };
    op.map(rw, 0).results().iter().enumerate().filter_map(window).collect::<Vec<_>>().try_into().ok()
}

/// Rewrites a 2-D convolution or pooling whose filter and result have one row, or one column, as a 1-D one.
pub fn drop_unit_window(rw: &mut Rewriter, op: Structured) -> Result<Structured> {
    let refusal = |rw: &Rewriter| {
        op.0.error(rw, "is no 2-D convolution or pooling on tensors with a window of one row or column")
    };
    let (windows, extents) = (windows(rw, op).ok_or_else(|| refusal(rw))?, op.static_extents(rw));
    let which = windows.iter().position(|it| extents[it.1] == 1 && extents[it.2] == 1).ok_or_else(|| refusal(rw))?;
    let name = op.0.name(rw).split_once("2d").map(|(kind, layout)| format!("{kind}1d{}", layout.replace("hw", "w")));
    let name = name.unwrap_or_else(|| op.0.name(rw).replace("hw", "w"));
    let def = rw.op_defs().find(|def| def.name == name && name != op.0.name(rw)).ok_or_else(|| refusal(rw))?;
    let (dim, image, filter) = windows[which];
    let dims = [Some(dim), op.map(rw, 1).result_of_dim(filter), op.map(rw, 2).result_of_dim(image)];
    rw.before(op.0);
    let parts = [0, 1, 2].map(|position| {
        let (operand, dim) = (op.0.operand(rw, position), dims[position].expect("a window's loops index these"));
        let (mut part, mut shape) = (from_origin(sizes_of(rw, operand)), Shape::from(operand.ty(rw).shape(rw)));
        part.sizes[dim] = 1.into();
        shape.remove(dim);
        ExtractSlice::typed(rw, operand.ty(rw).with_shape(rw, &shape), operand, &part)
    });
    let kept = |name: &'static str| {
        let steps = op.0.attr(rw, name)?.as_elements(rw)?;
        let ty = purlin_ir::Type::vector(rw, &[1], purlin_ir::Type::I64);
        Some((name, Attr::splat(rw, ty, steps.get(1 - which))))
    };
    let properties: Vec<_> = ["strides", "dilations"].into_iter().filter_map(kept).collect();
    let [input, filter, init] = parts.map(|it| it.result(rw));
    let new = build_named(rw, def, &[input, filter], init, &properties)?;
    let inserted = InsertSlice::of(rw, new.0.result(rw, 0), op.inits(rw)[0], &parts[2].slice(rw));
    rw.replace_op_with(op.0, inserted);
    Ok(new)
}

/// Rewrites a 2-D convolution of static shape as a copy of its windows into columns, and a contraction. Returns the
/// copy and the op that gives the result.
pub fn convolution_to_columns(rw: &mut Rewriter, op: Structured) -> Result<(Op, Op)> {
    let is_static = op.0.operands(rw).iter().all(|it| it.ty(rw).is_tensor(rw) && it.ty(rw).has_static_shape(rw));
    let windows = windows(rw, op).filter(|_| is_static && op.index_ops(rw).next().is_none());
    let windows = windows.ok_or_else(|| op.0.error(rw, "is no 2-D convolution on tensors of static shape"))?;
    refuse_unless(rw, op.0, !crate::nest::has_empty_operand(rw, op.0), "has an operand with no elements")?;
    let (maps, extents, iterators) = (all_maps(rw, op), op.static_extents(rw), op.iterators(rw));
    let [filter, output] = [1, 2].map(|it| maps[it].dim_positions().unwrap_or_default());
    // The new loops: the result's, with the image as one, and then all the reductions as one.
    let (image, reduced) = (
        vec![windows[0].1, windows[1].1],
        filter.iter().copied().filter(|&it| iterators[it] == IteratorKind::Reduction),
    );
    let mut groups: Vec<Vec<usize>> = output
        .iter()
        .filter(|&&it| it != image[1])
        .map(|&it| if it == image[0] { image.clone() } else { vec![it] })
        .collect();
    groups.push(reduced.collect());
    let group_of = |axis: usize| groups.iter().position(|group| group.contains(&axis));
    let grouped = |loops: &[usize]| {
        let mut order: Vec<usize> = loops.iter().map(|&it| group_of(it)).collect::<Option<_>>()?;
        order.dedup();
        order.iter().flat_map(|&it| &groups[it]).eq(loops).then_some(order)
    };
    let layouts =
        grouped(&filter).zip(grouped(&output)).filter(|_| (0..extents.len()).all(|it| group_of(it).is_some()));
    let (filter, output) =
        layouts.ok_or_else(|| op.0.error(rw, "has a layout in which the windows are not contiguous"))?;
    let (sum, pixels) = (groups.len() - 1, group_of(image[0]).unwrap_or(0));
    let indexes_input = |group: &usize| maps[0].results().iter().any(|expr| expr.uses_dim(groups[*group][0]));
    let mut columns: Vec<usize> = (0..sum).filter(indexes_input).collect();
    columns.insert(if pixels == sum - 1 { columns.len() - 1 } else { columns.len() }, sum);
    let size = |group: &[usize]| group.iter().map(|&it| extents[it]).product::<i64>();
    let mut indices = vec![AffineExpr::from(0); extents.len()];
    for (dim, &group) in columns.iter().enumerate() {
        for (level, &axis) in groups[group].iter().enumerate() {
            let within = if level == 0 {
                AffineExpr::dim(dim)
            } else {
                AffineExpr::dim(dim).modulo(size(&groups[group][level..]))
            };
            indices[axis] = within.floor_div(size(&groups[group][level + 1..]));
        }
    }
    rw.before(op.0);
    let regroup = |order: &[usize]| Reassociation::from_lengths(order.iter().map(|&it| groups[it].len()));
    let [input, weights, init] = [0, 1, 2].map(|it| op.0.operand(rw, it));
    let (weights, flat) = (collapse(rw, weights, &regroup(&filter)), collapse(rw, init, &regroup(&output)));
    let sizes: MixedList = columns.iter().map(|&it| size(&groups[it]).into()).collect();
    let empty = Empty::of(rw, &sizes, input.ty(rw).element(rw));
    let gathering =
        vec![maps[0].compose(&AffineMap::new(columns.len(), 0, indices)), AffineMap::identity(columns.len())];
    let copy = generic(rw, &[input, empty], gathering, |_, it| it[0]);
    let mut maps = [&columns, &filter, &output].map(|order| AffineMap::projection(groups.len(), order.iter().copied()));
    let mut operands = [copy.result(rw, 0), weights, flat];
    // As in a matmul, the factor that gives the rows of the result comes first.
    if pixels == sum - 1 && has_symmetric_body(rw, op) {
        maps.swap(0, 1);
        operands.swap(0, 1);
    }
    let kinds = (0..=sum).map(|it| if it == sum { IteratorKind::Reduction } else { IteratorKind::Parallel }).collect();
    let product = with_body_of(rw, op, &operands, maps.into(), kinds);
    if let Some(Combiner { op, contribution, .. }) = Combiner::of(rw, product, 0) {
        rw.set_operands(op, &[contribution, product.body(rw).argument(rw, 2)]);
    }
    let sizes = sizes_of(rw, init);
    let result = expand(rw, product.0.result(rw, 0), &sizes, &regroup(&output));
    rw.replace_op(op.0, &[result]);
    Ok((copy, result.defining_op(rw).unwrap_or(product.0)))
}

/// Whether the two inputs of an op only meet in one commutative op, so that they may change places.
fn has_symmetric_body(rw: &Rewriter, op: Structured) -> bool {
    let [first, second] = [0, 1].map(|input| op.body(rw).argument(rw, input).only_use(rw).map(|it| it.user(rw)));
    first == second && first.is_some_and(|user| user.has(rw, purlin_ir::Traits::COMMUTATIVE))
}

/// Rewrites a softmax on tensors as a maximum, exponentials, a sum and a division. Returns the last of them.
pub fn decompose_softmax(rw: &mut Rewriter, op: Softmax) -> Result<Op> {
    let (input, output, axis) = (op.input(rw), op.output(rw), op.dimension(rw) as usize);
    let (element, rank) = (input.ty(rw).element(rw), input.ty(rw).rank(rw));
    let is_plain = input.ty(rw).is_tensor(rw)
        && output.ty(rw).is_tensor(rw)
        && element.is_float(rw)
        && output.ty(rw).element(rw) == element;
    refuse_unless(rw, op.0, is_plain, "is not on tensors of one type of float")?;
    rw.before(op.0);
    let mut sizes = sizes_of(rw, input);
    sizes.remove(axis);
    let (all, rows) = (AffineMap::identity(rank), AffineMap::projection(rank, (0..rank).filter(|&it| it != axis)));
    let empty = Empty::of(rw, &sizes, element);
    let reduce = |rw: &mut Rewriter, source: Value, start: f64, combine: fn(&mut Rewriter, &[Value]) -> Value| {
        let start = Constant::float(rw, element, start);
        let filled = Fill::of(rw, start, empty).0.result(rw, 0);
        generic(rw, &[source, filled], vec![all.clone(), rows.clone()], combine).result(rw, 0)
    };
    let greatest = reduce(rw, input, f64::NAN, |rw, it| MaxNumF::build(rw, it[0], it[1]).result(rw));
    let maps = vec![all.clone(), rows.clone(), all.clone()];
    let powers = generic(rw, &[input, greatest, output], maps.clone(), |rw, it| {
        let difference = SubF::build(rw, it[0], it[1]).result(rw);
        purlin_math::Exp::build(rw, difference).result(rw)
    });
    let sum = reduce(rw, powers.result(rw, 0), 0.0, |rw, it| AddF::build(rw, it[0], it[1]).result(rw));
    let shares =
        generic(rw, &[powers.result(rw, 0), sum, output], maps, |rw, it| DivF::build(rw, it[0], it[1]).result(rw));
    rw.replace_op_with(op.0, shares);
    Ok(shares)
}

/// Sets each element of a tensor or a buffer to what a region yields for its indices.
pub(super) fn fill_by_index(rw: &mut Rewriter, region: Region, dest: Value) -> Op {
    let rank = dest.ty(rw).rank(rw);
    generic(rw, &[dest], vec![AffineMap::identity(rank)], |rw, _| {
        let indices: Values = (0..rank).map(|dim| Index::build(rw, dim as i64).result(rw)).collect();
        let ops: Vec<Op> = region.ops(rw).collect();
        let (end, ops) = ops.split_last().expect("the region yields");
        let mut mapping = Mapping::of(end.parent_block(rw).expect("it is in the region").arguments(rw), &indices);
        ops.iter().for_each(|&op| _ = rw.clone_op(op, &mut mapping));
        mapping.value(end.operand(rw, 0))
    })
}

/// Sets each element of `dest` to what a pad would put there.
pub(super) fn fill_with_padding(rw: &mut Rewriter, pad: Pad, dest: Value) -> Op {
    match pad.uniform_value(rw).filter(|it| it.constant(rw).is_some() || !it.is_defined_inside(rw, pad.0)) {
        Some(padding) => {
            let padding = padding.constant(rw).map_or(padding, |value| Constant::of(rw, value));
            Fill::of(rw, padding, dest).0
        }
        None => fill_by_index(rw, pad.0.region(rw, 0), dest),
    }
}

/// Checks that a pad can be a fill and a copy.
pub(super) fn check_fillable(rw: &Rewriter, pad: Pad) -> Result {
    let is_total =
        pad.0.region(rw, 0).ops(rw).all(|op| op.next(rw).is_none() || purlin_interfaces::can_run_unasked(rw, op));
    let crops = pad.low_sizes(rw).iter().chain(&pad.high_sizes(rw)).any(|it| it.constant(rw).is_some_and(|it| it < 0));
    refuse_unless(rw, pad.0, is_total && !crops, "crops, or has padding that cannot be computed everywhere")
}

/// Rewrites a `tensor.from_elements`, a `tensor.generate` or a `tensor.pad` as writes into an empty tensor. Returns the
/// last of them.
pub fn give_destination(rw: &mut Rewriter, op: Op) -> Result<Op> {
    let is_known = op.is::<FromElements>(rw) || op.is::<Generate>(rw) || op.is::<Pad>(rw);
    refuse_unless(rw, op, is_known, "is no 'tensor.from_elements', 'tensor.generate' or 'tensor.pad'")?;
    op.cast(rw).map_or(Ok(()), |pad| check_fillable(rw, pad))?;
    rw.before(op);
    let (ty, operands) = (op.result(rw, 0).ty(rw), Values::from(op.operands(rw)));
    let result = if let Some(pad) = op.cast::<Pad>(rw) {
        let sizes = reify_sizes(rw, pad.result(rw)).expect("a pad knows its sizes");
        let open: Vec<usize> = ty.dynamic_dims(rw).collect();
        let dynamic: Values = open.into_iter().map(|dim| sizes[dim].materialize(rw)).collect();
        if pad.nofold(rw) && pad.low_sizes(rw).iter().chain(&pad.high_sizes(rw)).all(|it| it.constant(rw) == Some(0)) {
            let fresh = purlin_bufferization_ops::AllocTensor::build(rw, ty, &dynamic, None, None).result(rw);
            CopyElements::of(rw, operands[0], fresh).0.result(rw, 0)
        } else {
            let empty = Empty::build(rw, ty, &dynamic).result(rw);
            let (filled, inner) = (fill_with_padding(rw, pad, empty).result(rw, 0), sizes_of(rw, operands[0]));
            InsertSlice::of(rw, operands[0], filled, &Slice::dense(pad.low_sizes(rw), inner)).result(rw)
        }
    } else if op.is::<Generate>(rw) {
        let empty = Empty::build(rw, ty, &operands).result(rw);
        fill_by_index(rw, op.region(rw, 0), empty).result(rw, 0)
    } else {
        let (empty, shape) = (Empty::build(rw, ty, &[]).result(rw), Shape::from(ty.shape(rw)));
        let numbers: Values = (0..shape.iter().copied().max().unwrap_or(0)).map(|it| Constant::index(rw, it)).collect();
        purlin_vector::indices_of(&shape).zip(operands).fold(empty, |tensor, (position, element)| {
            let indices: Values = position.iter().map(|&it| numbers[it as usize]).collect();
            purlin_tensor::Insert::build(rw, element, tensor, &indices).result(rw)
        })
    };
    rw.replace_op(op, &[result]);
    Ok(result.defining_op(rw).expect("it was just built"))
}
