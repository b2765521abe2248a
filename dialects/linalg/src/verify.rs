//! The ops' verifiers.

use purlin_ir::affine::AffineMap;
use purlin_ir::{DYNAMIC, Ir, Op, Result, Type, TypeData, Types, Value, bail, ensure};
use purlin_shaped::verify as shaped;

use crate::body::Scalar;
use crate::indexing::Indexing;
use crate::ops::*;
use crate::structured::{Form, MEMOIZED_MAPS, Structured, default_maps, indexed_element, indexed_shape};
use crate::structured::{loop_sources, static_extent};

pub(crate) fn structured(ir: &Ir, op: Op) -> Result {
    let (view, operands) = (Structured(op), op.operands(ir));
    let (mut has_tensor, mut has_memref, mut has_unranked) = (false, false, false);
    for ty in operands.iter().map(|operand| operand.ty(ir).data(ir)) {
        has_tensor |= matches!(ty, TypeData::Tensor { .. } | TypeData::UnrankedTensor { .. });
        has_memref |= matches!(ty, TypeData::MemRef { .. } | TypeData::UnrankedMemRef { .. });
        has_unranked |= matches!(ty, TypeData::UnrankedTensor { .. } | TypeData::UnrankedMemRef { .. });
    }
    ensure!(operands.is_empty() || has_tensor != has_memref, "must work on either tensors or memrefs");
    ensure!(!has_unranked, "needs operands of known rank");
    if let Some(scalar) = Scalar::of(ir, op.def(ir), |name| op.attr(ir, name)) {
        let (wanted, inputs, inits) = (scalar.num_inputs(), view.inputs(ir).len(), view.inits(ir).len());
        ensure!((inputs, inits) == (wanted, 1), "needs {wanted} inputs and one output, found {inputs} and {inits}");
    }
    if matches!(view.form(ir), Form::Fixed(..)) && !op.is::<Contraction>(ir) {
        let implied = default_maps(ir, op.def(ir), operands, |name| op.attr(ir, name));
        ensure!(op.attr(ir, MEMOIZED_MAPS) == implied, "has a '{MEMOIZED_MAPS}' that is not the one that it implies");
    }
    maps(ir, view)?;
    let last = view.body(ir).last_op(ir);
    ensure!(last.is_some_and(|last| last.is::<Yield>(ir)), "needs a body that ends with 'linalg.yield'");
    body_arguments(ir, op)
}

fn body_arguments(ir: &Ir, op: Op) -> Result {
    let operands = op.operands(ir);
    let is_right = are_elements_of(ir, op.region(ir, 0).arguments(ir), operands);
    ensure!(is_right, "needs a body that takes {}", display_elements(ir, operands));
    Ok(())
}

/// Whether each scalar has the type in which the body sees the operand at its position.
fn are_elements_of(ir: &Ir, scalars: &[Value], operands: &[Value]) -> bool {
    let is_element = |(scalar, operand): (&Value, &Value)| scalar.ty(ir) == indexed_element(ir, operand.ty(ir));
    scalars.len() == operands.len() && scalars.iter().zip(operands).all(is_element)
}

fn display_elements(ir: &Ir, operands: &[Value]) -> String {
    ir.display_types(&operands.iter().map(|operand| indexed_element(ir, operand.ty(ir))).collect::<Types>())
}

type Extents = smallvec::SmallVec<[i64; 8]>;

fn maps(ir: &Ir, op: Structured) -> Result {
    let (maps, operands, loops) = (op.maps(ir), op.0.operands(ir), op.num_loops(ir));
    ensure!(
        maps.len() == operands.len(),
        "needs a map for each of its {} operands, found {}",
        operands.len(),
        maps.len()
    );
    for (position, (map, operand)) in maps.iter().zip(operands).enumerate() {
        let rank = indexed_shape(ir, operand.ty(ir)).len();
        let fits = (map.num_dims(), map.num_symbols(), map.num_results()) == (loops, 0, rank);
        ensure!(fits, "needs a map from {loops} loops to the {rank} dimensions of operand {position}, found {map}");
    }
    let extents: Extents = loop_sources(operands, &maps).iter().map(|source| static_extent(ir, source)).collect();
    ensure!(extents.len() == loops, "has no operand whose size gives the extent of loop {}", extents.len());
    if extents.contains(&DYNAMIC) {
        return Ok(());
    }
    subscripts_in_bounds(ir, &maps, operands.iter().map(|operand| operand.ty(ir)), &extents)
}

/// Checks that each subscript whose loops have static extents stays inside its operand, for operands of these types.
pub(crate) fn subscripts_in_bounds(
    ir: &Ir,
    maps: &[&AffineMap],
    types: impl IntoIterator<Item = Type>,
    extents: &[i64],
) -> Result {
    for (position, (map, ty)) in maps.iter().zip(types).enumerate() {
        let dims = map.results().iter().zip(indexed_shape(ir, ty)).enumerate();
        for (dim, (subscript, &size)) in dims.filter(|(_, (_, size))| **size > 0) {
            let is_open = || (0..extents.len()).any(|it| extents[it] == DYNAMIC && subscript.uses_dim(it));
            if subscript.as_dim().is_some_and(|walked| extents[walked] == size) || is_open() {
                continue;
            }
            let (first, last): (Extents, Extents) = extents.iter().map(|extent| (0, extent.max(&0) - 1)).unzip();
            let (Some(start), Some(end)) = (subscript.evaluate(&first, &[]), subscript.evaluate(&last, &[])) else {
                bail!("indexes dimension {dim} of operand {position} at {subscript}, which overflows or divides by 0");
            };
            ensure!(start.min(end) >= 0, "indexes dimension {dim} of operand {position} at {}", start.min(end));
            let needed = start.max(end).saturating_add(1);
            let fits = if subscript.as_dim().is_some() { needed == size } else { needed <= size };
            ensure!(fits, "needs dimension {dim} of operand {position} to have size {needed}, found {size}");
        }
    }
    Ok(())
}

fn enclosing(ir: &Ir, op: Op) -> Result<Structured> {
    match op.parent_op(ir).and_then(|parent| parent.cast(ir)) {
        Some(parent) => Ok(parent),
        None => bail!("must be directly in a structured op, such as 'linalg.generic'"),
    }
}

pub(crate) fn yielded(ir: &Ir, op: Op) -> Result {
    let inits = enclosing(ir, op)?.inits(ir);
    ensure!(
        are_elements_of(ir, op.operands(ir), inits),
        "needs an element of each output, {}, found {}",
        display_elements(ir, inits),
        ir.display_types(&op.operand_types(ir))
    );
    Ok(())
}

pub(crate) fn index(ir: &Ir, op: Op) -> Result {
    let (dim, loops) = (Index(op).dim(ir), enclosing(ir, op)?.num_loops(ir));
    ensure!((0..loops as i64).contains(&dim), "names loop {dim}, but the enclosing op has {loops} loops");
    Ok(())
}

pub(crate) fn fill(ir: &Ir, op: Op) -> Result {
    let &[value, output] = op.operands(ir) else { bail!("needs one input and one output") };
    shaped::expected_type(ir, "a value", output.ty(ir).element(ir), value.ty(ir))
}

pub(crate) fn windows(ir: &Ir, op: Op) -> Result {
    let Form::Fixed(indexing, _) = Structured(op).form(ir) else { return Ok(()) };
    let wanted = Indexing(indexing).num_windows();
    for (name, steps) in [("strides", Windowed(op).strides(ir)), ("dilations", Windowed(op).dilations(ir))] {
        let Some(steps) = steps else { continue };
        ensure!(steps.len() == wanted && !steps.contains(&0), "needs {wanted} {name} other than 0, found {steps:?}");
    }
    Ok(())
}

fn contraction_maps(ir: &Ir, op: Op) -> Result<[&AffineMap; 3]> {
    let Ok(maps) = <[&AffineMap; 3]>::try_from(&Structured(op).maps(ir)[..]) else {
        bail!("needs three indexing maps")
    };
    match maps.iter().find(|map| !map.is_projected_permutation(false) || map.num_dims() != maps[0].num_dims()) {
        Some(map) => bail!("needs maps that pick distinct dimensions of one iteration space, found {map}"),
        None => Ok(maps),
    }
}

/// Checks that maps other than the usual ones only transpose or broadcast an input.
pub(crate) fn matmul(ir: &Ir, op: Op) -> Result {
    let Form::Fixed(indexing, _) = Structured(op).form(ir) else { return Ok(()) };
    let maps = contraction_maps(ir, op)?;
    if Indexing(indexing).has_maps(&maps) {
        return Ok(());
    }
    let usual = Indexing(indexing).maps(|_| (1, 1));
    let is_batched = usual[0].num_results() == 3;
    for (position, (map, usual)) in maps.iter().zip(&usual).enumerate().take(2) {
        let (dims, usual_dims) = (map.results(), usual.results());
        let in_usual_order =
            dims.iter().map(|dim| usual_dims.iter().position(|usual| usual == dim)).collect::<Option<Vec<_>>>();
        let is_allowed = in_usual_order.is_some_and(|order| match dims.len() == usual_dims.len() {
            true => !is_batched || order[0] == 0,
            false => order.is_sorted() && map.result_of_dim(usual.num_dims() - 1).is_some(),
        });
        ensure!(is_allowed, "needs a transpose or broadcast of {usual} for input {position}, found {map}");
    }
    ensure!(!is_batched || *maps[2] == usual[2], "needs {} for its output, found {}", usual[2], maps[2]);
    Ok(())
}

pub(crate) fn contract(ir: &Ir, op: Op) -> Result {
    let maps = contraction_maps(ir, op)?;
    for dim in 0..maps[0].num_dims() {
        let [lhs, rhs, output] = maps.map(|map| map.result_of_dim(dim).is_some());
        ensure!(output || (lhs && rhs), "needs loop {dim} to index the output or both inputs");
    }
    ensure!(maps[2].num_results() < maps[2].num_dims(), "needs at least one dimension to sum over");
    Ok(())
}

fn ranked_shapes(ir: &Ir, op: Op) -> Result<Vec<&[i64]>> {
    match op.operands(ir).iter().map(|operand| operand.ty(ir).ranked_shape(ir)).collect() {
        Some(shapes) => Ok(shapes),
        None => bail!("needs operands of known rank"),
    }
}

pub(crate) fn map(ir: &Ir, op: Op) -> Result {
    let shapes = ranked_shapes(ir, op)?;
    ensure!(shapes.iter().all(|shape| *shape == shapes[0]), "needs operands of one shape");
    body_arguments(ir, op)
}

/// Checks that `narrow` is `wide` without the listed dimensions.
fn without_dimensions(wide: &[i64], dimensions: &[i64], narrow: &[i64]) -> Result {
    let in_range = dimensions.iter().all(|dim| (0..wide.len() as i64).contains(dim));
    ensure!(in_range, "needs dimensions below {}, found {dimensions:?}", wide.len());
    let kept = wide.iter().zip(0..).filter(|(_, dim)| !dimensions.contains(dim)).map(|(size, _)| size);
    let agree = narrow.len() + dimensions.len() == wide.len() && kept.eq(narrow);
    ensure!(agree, "needs an input and an init whose shapes differ by exactly the dimensions {dimensions:?}");
    Ok(())
}

pub(crate) fn reduce(ir: &Ir, op: Op) -> Result {
    let (shapes, dimensions) = (ranked_shapes(ir, op)?, Reduce(op).dimensions(ir));
    ensure!(!shapes.is_empty() && shapes.len() % 2 == 0, "needs as many inits as inputs, and at least one");
    ensure!(dimensions.is_sorted_by(|a, b| a < b), "needs increasing dimensions, found {dimensions:?}");
    let (inputs, inits) = shapes.split_at(shapes.len() / 2);
    let alike = |shapes: &[&[i64]]| shapes.iter().all(|shape| *shape == shapes[0]);
    ensure!(alike(inputs) && alike(inits), "needs inputs of one shape and inits of one shape");
    without_dimensions(inputs[0], dimensions, inits[0])?;
    body_arguments(ir, op)
}

pub(crate) fn broadcast(ir: &Ir, op: Op) -> Result {
    let shapes = ranked_shapes(ir, op)?;
    without_dimensions(shapes[1], Broadcast(op).dimensions(ir), shapes[0])
}

/// Whether `list` holds distinct numbers below `limit`.
pub(crate) fn are_distinct_dims(list: &[i64], limit: usize) -> bool {
    list.iter().enumerate().all(|(at, dim)| (0..limit as i64).contains(dim) && !list[..at].contains(dim))
}

pub(crate) fn transpose(ir: &Ir, op: Op) -> Result {
    let (shapes, permutation) = (ranked_shapes(ir, op)?, Transpose(op).permutation(ir));
    let rank = shapes[0].len();
    let is_permutation = permutation.len() == rank && are_distinct_dims(permutation, rank);
    ensure!(is_permutation, "needs a permutation of {rank} dimensions, found {permutation:?}");
    let permuted = permutation.iter().map(|&dim| &shapes[0][dim as usize]);
    ensure!(permuted.eq(shapes[1]), "needs an init whose shape is the input's, permuted by {permutation:?}");
    Ok(())
}

pub(crate) fn softmax(ir: &Ir, op: Op) -> Result {
    let (rank, view) = (ranked_shapes(ir, op)?[0].len(), Softmax(op));
    shaped::compatible_shapes(ir, view.input(ir).ty(ir), view.output(ir).ty(ir))?;
    ensure!(
        (0..rank as i64).contains(&view.dimension(ir)),
        "needs a dimension below {rank}, found {}",
        view.dimension(ir)
    );
    Ok(())
}
