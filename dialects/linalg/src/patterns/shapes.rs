//! Spreading what is known of sizes between an op's operands and results.

use purlin_interfaces::{is_sure_to_follow, require};
use purlin_ir::{Context, DYNAMIC, Ir, Point, Rewriter, Shape, Type, Types, Value, Values};
use purlin_passes::PatternSet;
use purlin_shaped::rebuild;
use purlin_shaped::sizes::{compatible, known};
use purlin_tensor::{self as tensor, Cast};

use crate::ops::Softmax;
use crate::structured::Form;
use crate::verify::subscripts_in_bounds;
use crate::{Structured, indexed_shape};

pub(super) fn add(set: &mut PatternSet, ctx: &Context) {
    set.add(ctx, infer_static_sizes);
    set.add(ctx, absorb_operand_casts);
    set.add_for(ctx, &[Softmax::DEF], tensor::absorb_tensor_casts);
    set.add(ctx, cast_of_result);
}

/// Replaces `op` by one whose operands have these types, which differ only in what they know.
fn retype(rw: &mut Rewriter, op: Structured, operands: &[Value], types: &[Type]) -> Structured {
    let operands: Values = operands.iter().zip(types).map(|(&operand, &ty)| Cast::to(rw, ty, operand)).collect();
    let new = rebuild(rw, op.0, &operands, &types[op.num_inputs(rw)..]);
    let results = Values::from_slice(new.results(rw));
    Cast::replace(rw, op.0, &results);
    Structured(new)
}

/// The types that the operands have behind their casts.
fn uncast_types(ir: &Ir, op: Structured) -> Types {
    op.0.operands(ir).iter().map(|&operand| tensor::more_static_source(ir, operand).unwrap_or(operand).ty(ir)).collect()
}

/// The extent of each loop that operands of these types show. It is `None` if they contradict each other, which only
/// code that never runs may do, and which the verifier would refuse once it could see it.
fn extents_for(ir: &Ir, op: Structured, types: &[Type]) -> Option<Shape> {
    let mut extents = Shape::from_elem(DYNAMIC, op.num_loops(ir));
    for (map, &ty) in op.maps(ir).iter().zip(types) {
        for (subscript, &size) in map.results().iter().zip(indexed_shape(ir, ty)) {
            let Some(dim) = subscript.as_dim() else { continue };
            require(compatible(extents[dim], size))?;
            extents[dim] = known(size).unwrap_or(extents[dim]);
        }
    }
    // An op with no iterations touches nothing, but the verifier holds its subscripts to the same rule.
    let is_exempt = extents.contains(&0) && extents.contains(&DYNAMIC);
    require(is_exempt || subscripts_in_bounds(ir, &op.maps(ir), types.iter().copied(), &extents).is_ok())?;
    Some(extents)
}

impl Structured {
    /// Whether the static sizes of the operands agree. The verifier asks that only once every loop has a static
    /// extent, so an op for which this fails must not learn more sizes.
    pub fn has_consistent_sizes(self, ir: &Ir) -> bool {
        extents_for(ir, self, &self.0.operand_types(ir)).is_some()
    }
}

/// `types`, with each dynamic size that a loop indexes directly replaced by that loop's extent.
fn with_extents(ir: &Ir, op: Structured, types: &[Type], extents: &[i64]) -> Types {
    let refine = |(map, &ty): (&&purlin_ir::affine::AffineMap, &Type)| {
        let shape = indexed_shape(ir, ty);
        let sizes = map.results().iter().zip(shape);
        let sizes: Shape = sizes.map(|(at, &size)| at.as_dim().map_or(size, |dim| extents[dim])).collect();
        if sizes[..] == *shape { ty } else { ty.with_shape(ir, &sizes) }
    };
    op.maps(ir).iter().zip(types).map(refine).collect()
}

/// The verifiers of these ops take `?` to equal only `?`, so one operand cannot learn a size without the others.
fn needs_equal_shapes(ir: &Ir, op: Structured) -> bool {
    matches!(op.form(ir), Form::Map | Form::Reduce | Form::Transpose | Form::Broadcast)
}

/// Gives each dynamic dimension the static size that another operand has for the same loop.
fn infer_static_sizes(rw: &mut Rewriter, op: Structured) -> Option<()> {
    let is_dynamic = |operand: &Value| indexed_shape(rw, operand.ty(rw)).contains(&DYNAMIC);
    require(op.0.operands(rw).iter().any(is_dynamic) && !op.is_on_buffers(rw))?;
    require(op.maps(rw).iter().all(|map| map.is_projected_permutation(false)))?;
    let old = op.0.operand_types(rw);
    let new = with_extents(rw, op, &old, &extents_for(rw, op, &uncast_types(rw, op))?);
    require(new != old)?;
    retype(rw, op, &Values::from_slice(op.0.operands(rw)), &new);
    Some(())
}

fn absorb_operand_casts(rw: &mut Rewriter, op: Structured) -> Option<()> {
    op.0.operands(rw).iter().find_map(|&operand| tensor::more_static_source(rw, operand))?;
    require(can_take(rw, op, &uncast_types(rw, op)))?;
    tensor::absorb_tensor_casts(rw, op.0)
}

/// Makes an op on buffers use the memrefs that its operands are casts of.
pub(super) fn absorb_buffer_casts(rw: &mut Rewriter, op: purlin_ir::Op) -> Option<()> {
    let source = |operand: Value| {
        let (cast, model) = purlin_interfaces::buffer_definition(rw, operand)?;
        model.uncast(rw, cast)
    };
    op.operands(rw).iter().find_map(|&operand| source(operand))?;
    let types: Types = op.operands(rw).iter().map(|&operand| source(operand).unwrap_or(operand).ty(rw)).collect();
    require(op.cast(rw).is_none_or(|op| can_take(rw, op, &types)))?;
    purlin_memref::absorb_memref_casts(rw, op)
}

/// Whether the op is valid with operands of these types, which know more sizes than its own.
fn can_take(ir: &Ir, op: Structured, types: &[Type]) -> bool {
    let fits = |extents: Shape| !needs_equal_shapes(ir, op) || with_extents(ir, op, types, &extents)[..] == *types;
    extents_for(ir, op, types).is_some_and(fits)
}

/// Moves a cast of a result to its init, if what it says holds wherever the op runs.
fn cast_of_result(rw: &mut Rewriter, cast: Cast) -> Option<()> {
    let (result, ty) = (cast.source(rw), cast.dest(rw).ty(rw));
    let (op, position) = (result.defined_by::<Structured>(rw)?, result.position(rw));
    require(tensor::types::refines(rw, ty, result.ty(rw)) && is_sure_to_follow(rw, op.0, cast.0))?;
    let mut types = op.0.operand_types(rw);
    types[op.num_inputs(rw) + position] = ty;
    let extents = extents_for(rw, op, &types)?;
    if needs_equal_shapes(rw, op) {
        types = with_extents(rw, op, &types, &extents);
    }
    (rw.point, rw.location) = (Point::Before(op.0), op.0.location(rw));
    let new = retype(rw, op, &Values::from_slice(op.0.operands(rw)), &types);
    rw.replace_op(cast.0, &[new.0.result(rw, position)]);
    Some(())
}
