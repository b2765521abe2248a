//! The ops' verifiers.

use purlin_interfaces::Mixed;
use purlin_ir::{DYNAMIC, Ir, Op, Result, Shape, Type, bail, ensure};
use purlin_shaped::sizes::{compatible, spell};
use purlin_shaped::{conversion_types, slice_lists, verify};

use crate::ops::*;
use crate::types;

pub(crate) fn from_elements(ir: &Ir, op: Op) -> Result {
    let (ty, elements) = (op.result(ir, 0).ty(ir), op.operands(ir));
    let wanted = ty.element_count(ir).unwrap_or(DYNAMIC);
    ensure!(wanted == elements.len() as i64, "needs {} elements, found {}", spell(wanted), elements.len());
    elements.iter().try_for_each(|element| verify::expected_type(ir, "elements", ty.element(ir), element.ty(ir)))
}

/// Checks a body that maps indices to an element of the result.
pub(crate) fn element_body(ir: &Ir, op: Op) -> Result {
    let (ty, body) = (op.result(ir, 0).ty(ir), op.region(ir, 0));
    let (rank, indices) = (ty.rank(ir), body.arguments(ir));
    let takes_indices = indices.len() == rank && indices.iter().all(|index| index.ty(ir) == Type::INDEX);
    ensure!(takes_indices, "needs a body with {rank} arguments of type index");
    match body.entry(ir).last_op(ir).and_then(|last| last.cast::<Yield>(ir)) {
        Some(last) => verify::expected_type(ir, "to yield an element", ty.element(ir), last.value(ir).ty(ir)),
        None => bail!("must end in 'tensor.yield'"),
    }
}

pub(crate) fn pad(ir: &Ir, op: Op) -> Result {
    let ((from, to), op) = (conversion_types(ir, op), Pad(op));
    Mixed::verify_list("low paddings", from.rank(ir), op.static_low(ir), op.low(ir))?;
    Mixed::verify_list("high paddings", from.rank(ir), op.static_high(ir), op.high(ir))?;
    let shape = types::padded_shape(from.shape(ir), op.static_low(ir), op.static_high(ir));
    let agrees = |(&inferred, &size): (&i64, &i64)| inferred == DYNAMIC || inferred == size;
    if shape.len() != to.rank(ir) || !shape.iter().zip(to.shape(ir)).all(agrees) {
        return verify::expected_type(ir, "a result", from.with_shape(ir, &shape), to);
    }
    for (dim, (&padded, &size)) in shape.iter().zip(to.shape(ir)).enumerate() {
        let is_static = [from.shape(ir), op.static_low(ir), op.static_high(ir)].iter().all(|list| list[dim] != DYNAMIC);
        ensure!(!is_static || padded == size || size == DYNAMIC, "pads dimension {dim} to a size that overflows");
    }
    verify::same_element(ir, from, to)
}

pub(crate) fn concat(ir: &Ir, op: Op) -> Result {
    let (result, dim, inputs) = (op.result(ir, 0).ty(ir), Concat(op).dim(ir), op.operand_types(ir));
    ensure!(!inputs.is_empty(), "needs at least one input");
    ensure!(
        (0..result.rank(ir) as i64).contains(&dim),
        "joins along dimension {dim}, which {} lacks",
        result.display(ir)
    );
    for &input in &inputs {
        ensure!(
            input.rank(ir) == result.rank(ir),
            "needs inputs of rank {}, found {}",
            result.rank(ir),
            input.display(ir)
        );
        verify::same_element(ir, input, result)?;
    }
    let mut sizes = inputs.iter().map(|input| input.shape(ir)[dim as usize]).filter(|&size| size != DYNAMIC);
    ensure!(sizes.try_fold(0, i64::checked_add).is_some(), "joins more than 2^63 indices along dimension {dim}");
    match types::concatenated_shape(ir, &inputs, dim as usize) {
        Some(shape) => verify::compatible_shapes(ir, result.with_shape(ir, &shape), result),
        None => bail!("needs inputs that differ only in dimension {dim}, found {}", ir.display_types(&inputs)),
    }
}

pub(crate) fn extract_slice(ir: &Ir, op: Op) -> Result {
    let (whole, part) = conversion_types(ir, op);
    verify::slice(ir, slice_lists(ir, op), whole, part)
}

pub(crate) fn insert_slice(ir: &Ir, op: Op) -> Result {
    verify::slice(ir, slice_lists(ir, op), op.operand(ir, 1).ty(ir), op.operand(ir, 0).ty(ir))
}

/// Checks that `slices` is the type of what the coordinates in `indices` pick along `dims` of `whole`.
fn coordinates(ir: &Ir, whole: Type, indices: Type, dims: &[i64], slices: Type) -> Result {
    let in_order = !dims.is_empty() && dims.is_sorted_by(|a, b| a < b);
    let in_range = dims.iter().all(|dim| (0..whole.rank(ir) as i64).contains(dim));
    ensure!(in_order && in_range, "needs increasing dimensions of {}, found {dims:?}", whole.display(ir));
    let Some((_, batch)) = indices.shape(ir).split_last().filter(|(length, _)| **length == dims.len() as i64) else {
        bail!("needs indices whose last dimension has size {}, found {}", dims.len(), indices.display(ir));
    };
    let ty = |unit: Option<i64>| {
        let sizes = whole
            .shape(ir)
            .iter()
            .zip(0..)
            .filter_map(|(&size, dim)| if dims.contains(&dim) { unit } else { Some(size) });
        whole.with_shape(ir, &batch.iter().copied().chain(sizes).collect::<Shape>())
    };
    if slices == ty(None) { Ok(()) } else { verify::expected_type(ir, "slices", ty(Some(1)), slices) }
}

pub(crate) fn gather(ir: &Ir, op: Op) -> Result {
    let ((whole, slices), op) = (conversion_types(ir, op), Gather(op));
    coordinates(ir, whole, op.indices(ir).ty(ir), op.gather_dims(ir), slices)
}

pub(crate) fn scatter(ir: &Ir, op: Op) -> Result {
    let op = Scatter(op);
    ensure!(op.unique(ir), "needs the 'unique' keyword: overlapping writes have no defined result");
    coordinates(ir, op.dest(ir).ty(ir), op.indices(ir).ty(ir), op.scatter_dims(ir), op.source(ir).ty(ir))
}

pub(crate) fn cast(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    verify::same_element(ir, from, to)?;
    verify::compatible_shapes(ir, from, to)
}

pub(crate) fn bitcast(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    let same_width = from.element(ir).bit_width(ir) == to.element(ir).bit_width(ir);
    ensure!(same_width, "needs elements of one width, found {} and {}", from.display(ir), to.display(ir));
    verify::compatible_shapes(ir, from, to)
}

pub(crate) fn reshape(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    verify::same_element(ir, from, to)?;
    let [old, new] = [from, to].map(|ty| ty.element_count(ir).unwrap_or(DYNAMIC));
    ensure!(compatible(old, new), "cannot reshape {old} elements into {new}");
    verify::shape_operand(ir, op.operand(ir, 1).ty(ir), to)
}

pub(crate) fn expand_shape(ir: &Ir, op: Op) -> Result {
    let ((from, to), op) = (conversion_types(ir, op), ExpandShape(op));
    Mixed::verify_list("output sizes", to.rank(ir), op.static_output_shape(ir), op.output_shape(ir))?;
    verify::reshape(ir, op.reassociation(ir), to, from).map(drop)
}

pub(crate) fn collapse_shape(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    verify::reshape(ir, CollapseShape(op).reassociation(ir), from, to).map(drop)
}
