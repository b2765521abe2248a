//! Ops that several rewrites build.

use purlin_interfaces::{Mixed, MixedList, Slice};
use purlin_ir::affine::AffineMap;
use purlin_ir::{Attr, Ir, Mapping, Op, Result, Rewriter, Shape, Type, Value, Values};
use purlin_linalg::{Generic, IteratorKind, Structured, Transpose, Yield, build_named, indexed_element};
use purlin_shaped::Reassociation;
use purlin_tensor::{CollapseShape, ExpandShape, Pad};

pub(super) fn refuse_unless(ir: &Ir, op: Op, holds: bool, reason: &str) -> Result {
    if holds { Ok(()) } else { Err(op.error(ir, reason.to_owned())) }
}

/// Refuses a size that is a value which code in the place of `op` cannot use.
pub(super) fn check_available(ir: &Ir, op: Op, sizes: &[Mixed]) -> Result {
    let mut dominance = purlin_ir::Dominance::default();
    let scope = op.ancestors(ir).skip(1).find(|around| around.has(ir, purlin_ir::Traits::ISOLATED));
    let are_available = sizes.iter().filter_map(|size| size.as_value()).all(|size| {
        size.ty(ir) == purlin_ir::Type::INDEX
            && scope.is_none_or(|scope| size.is_defined_inside(ir, scope))
            && dominance.value_dominates(ir, size, op)
    });
    refuse_unless(ir, op, are_available, "is given a size that is not an index which is defined before it")
}

/// A tile size or a number of threads. One that is not positive at run time would make the loops undefined, so it
/// counts as 1.
pub(super) fn at_least_one(rw: &mut Rewriter, size: Mixed) -> Mixed {
    let is_positive =
        |size| purlin_value_bounds::Analysis::local().proves(rw, size, purlin_value_bounds::Comparison::Gt, 0);
    if size.constant(rw).is_some() || is_positive(size) { size } else { crate::index::max(rw, Mixed::Static(1), size) }
}

pub(super) fn from_origin(sizes: MixedList) -> Slice {
    Slice::dense(MixedList::from_elem(Mixed::Static(0), sizes.len()), sizes)
}

pub(super) fn all_maps(ir: &Ir, op: Structured) -> Vec<AffineMap> {
    op.maps(ir).into_iter().cloned().collect()
}

/// Gives an op a body that yields what `compute` makes of the elements of these operands.
pub(super) fn give_body(rw: &mut Rewriter, op: Op, compute: impl FnOnce(&mut Rewriter, &[Value]) -> Values) {
    let types: Vec<Type> = op.operands(rw).iter().map(|it| indexed_element(rw, it.ty(rw))).collect();
    let block = rw.new_block(op.region(rw, 0), &types);
    rw.at(purlin_ir::Point::End(block), |rw| {
        let values = compute(rw, &Values::from(block.arguments(rw)));
        Yield::build(rw, &values);
    });
}

/// A generic op with one result. A loop that does not index the init is a reduction.
pub(super) fn generic(
    rw: &mut Rewriter,
    operands: &[Value],
    maps: Vec<AffineMap>,
    compute: impl FnOnce(&mut Rewriter, &[Value]) -> Value,
) -> Op {
    let (inputs, init) = operands.split_at(operands.len() - 1);
    let written = &maps[inputs.len()];
    let kind =
        |dim| if written.result_of_dim(dim).is_some() { IteratorKind::Parallel } else { IteratorKind::Reduction };
    let iterators = (0..written.num_dims()).map(kind).collect();
    let op = Generic::of(rw, inputs, init, maps, iterators).0;
    give_body(rw, op, |rw, elements| Values::from_slice(&[compute(rw, elements)]));
    op
}

/// A generic op with the body of `like`.
pub(super) fn with_body_of(
    rw: &mut Rewriter,
    like: Structured,
    operands: &[Value],
    maps: Vec<AffineMap>,
    iterators: Vec<IteratorKind>,
) -> Structured {
    let (inputs, inits) = operands.split_at(like.num_inputs(rw));
    let new = Generic::of(rw, inputs, inits, maps, iterators).0;
    rw.clone_region(like.0.region(rw, 0), new.region(rw, 0), None, &mut Mapping::default());
    Structured(new)
}

/// A copy of an op on operands of other shapes.
pub(super) fn on_operands(rw: &mut Rewriter, op: Structured, operands: &[Value]) -> Structured {
    let new = rw.clone_op(op.0, &mut Mapping::default());
    rw.set_operands(new, operands);
    for (result, init) in new.results(rw).to_vec().into_iter().zip(&operands[op.num_inputs(rw)..]) {
        rw.set_type(result, init.ty(rw));
    }
    Structured(new)
}

pub(super) fn transpose(rw: &mut Rewriter, input: Value, init: Value, permutation: &[usize]) -> Result<Op> {
    let permutation = Attr::int_array(rw, Type::I64, &permutation.iter().map(|&dim| dim as i64).collect::<Shape>());
    Ok(build_named(rw, Transpose::DEF, &[input], init, &[("permutation", permutation)])?.0)
}

pub(super) fn expand(rw: &mut Rewriter, source: Value, sizes: &[Mixed], groups: &Reassociation) -> Value {
    let (shape, dynamic) = Mixed::split(sizes);
    ExpandShape::build(rw, source.ty(rw).with_shape(rw, &shape), source, &dynamic, groups.to_attr(rw), &shape)
        .result(rw)
}

pub(super) fn collapse(rw: &mut Rewriter, source: Value, groups: &Reassociation) -> Value {
    let ty = source.ty(rw).with_shape(rw, &groups.collapse(source.ty(rw).shape(rw)));
    CollapseShape::build(rw, ty, source, groups.to_attr(rw)).result(rw)
}

/// Pads a tensor at its far ends with one value.
pub(super) fn pad_high(rw: &mut Rewriter, shape: &[i64], source: Value, high: &[Mixed], padding: Value) -> Pad {
    let pad = Pad::with_sizes(rw, source.ty(rw).with_shape(rw, shape), source, &vec![0.into(); high.len()], high);
    let block = rw.new_block(pad.0.region(rw, 0), &vec![Type::INDEX; high.len()]);
    rw.at(purlin_ir::Point::End(block), |rw| purlin_tensor::Yield::build(rw, padding));
    pad
}
