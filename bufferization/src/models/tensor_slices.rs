//! Slices become subviews, and an insertion copies into one unless its source is there already.

use purlin_interfaces::{CompareSlices, Slice, Subset, Syntactic, carried_into};
use purlin_ir::Limit;
use purlin_ir::{Context, Ir, Op, Result, Rewriter, Type, Use, Value};
use purlin_memref as memref;
use purlin_tensor::{ExtractSlice, InsertSlice, ParallelInsertSlice};

use super::tensor::source_type;
use crate::explain::give_reason;
use crate::{BufferRoles, BufferTypes, Bufferizable, Buffers, OperandRole, Relation, Summaries, ValueRole, emit};
use purlin_in_place::compose_slices;

pub fn register(ctx: &mut Context) {
    ctx.attach::<dyn Bufferizable, ExtractSlice>(&ExtractModel);
    ctx.attach_to::<dyn Bufferizable>(&[InsertSlice::DEF, ParallelInsertSlice::DEF], &InsertModel);
}

fn slice_of(ir: &Ir, op: Op) -> Slice {
    op.model::<dyn Subset>(ir).and_then(|model| model.slice(ir, op)).expect("the slice ops are subsets")
}

struct ExtractModel;

impl BufferRoles for ExtractModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        let op = operand.user(ir);
        OperandRole::view(op.result(ir, 0), Relation::Slice(Box::new(slice_of(ir, op))))
    }

    /// In a view that repeats an element, a write at one index would show at others.
    fn value_role(&self, ir: &Ir, _: &Summaries, value: Value) -> ValueRole {
        let read_only = value.defining_op(ir).is_some_and(|op| slice_of(ir, op).may_repeat(ir));
        ValueRole { read_only, ..ValueRole::default() }
    }
}

impl Bufferizable for ExtractModel {
    fn buffer_type(&self, types: &BufferTypes, value: Value) -> Result<Option<Type>> {
        let source = source_type(types, value)?;
        Ok(value
            .defining_op(types)
            .map(|op| emit::subview_type(types, source, &slice_of(types, op), value.ty(types).shape(types))))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let (slice, shape) = (slice_of(rw, op), op.result(rw, 0).ty(rw).shape(rw).to_vec());
        let view = emit::subview(rw, op.operand(rw, 0), &slice, &shape);
        buffers.replace(rw, op, &[view])
    }
}

struct InsertModel;

impl BufferRoles for InsertModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        let op = operand.user(ir);
        if operand.position(ir) == 0 {
            return OperandRole::read();
        }
        let (slice, shape) = (slice_of(ir, op), operand.value(ir).ty(ir).shape(ir));
        let is_whole = |dim: usize| {
            [&slice.offsets, &slice.sizes, &slice.strides].map(|list| list[dim].constant(ir))
                == [Some(0), Some(shape[dim]), Some(1)]
        };
        let role = match op.results(ir) {
            [result] => OperandRole::destination(*result, !(0..shape.len()).all(is_whole)),
            _ => OperandRole { writes: true, must_be_in_place: true, ..OperandRole::default() },
        };
        OperandRole { part: Some(Box::new(slice)), replacement: Some(op.operand(ir, 0)), ..role }
    }
}

impl Bufferizable for InsertModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let (source, dest, slice) = (op.operand(rw, 0), op.operand(rw, 1), slice_of(rw, op));
        if let Some(terminator) = op.parent_op(rw).filter(|_| op.results(rw).is_empty()) {
            rw.point = purlin_ir::Point::Before(terminator);
        }
        if !is_at(rw, source, dest, &slice) {
            let shape = source.ty(rw).shape(rw).to_vec();
            let part = emit::subview(rw, dest, &slice, &shape);
            let copy = emit::copy(rw, source, part);
            give_reason(rw, copy, "the inserted value was not computed in its place");
        }
        buffers.replace(rw, op, &[dest][..op.results(rw).len()])
    }
}

/// The views that are looked through to see that a slice is already in its place. Past it, the slice is copied.
const SAME_VIEW_SEARCH: Limit = Limit::new("same-view-search", 16);

/// The buffer behind casts and behind loops that hand a buffer back as they got it.
fn plain(ir: &Ir, buffer: Value) -> Value {
    let step = |value: &Value| {
        if let Some(cast) = value.defined_by::<memref::Cast>(ir) {
            return Some(cast.source(ir));
        }
        let carried = carried_into(ir, *value)?;
        (plain(ir, carried.yielded?.value(ir)) == carried.argument).then(|| carried.init.value(ir))
    };
    SAME_VIEW_SEARCH.take(std::iter::successors(Some(buffer), step)).last().unwrap_or(buffer)
}

/// Whether a buffer is a view of exactly this part of `whole`, with its elements in the same order.
fn is_at(ir: &Ir, buffer: Value, whole: Value, part: &Slice) -> bool {
    let is_reshape = |op: &Op| op.is::<memref::ExpandShape>(ir) || op.is::<memref::CollapseShape>(ir);
    let reshaped = std::iter::successors(Some(plain(ir, buffer)), |value| {
        Some(plain(ir, value.defining_op(ir).filter(is_reshape)?.operand(ir, 0)))
    });
    let (mut current, whole) = (SAME_VIEW_SEARCH.take(reshaped).last().unwrap_or(buffer), plain(ir, whole));
    let mut found: Option<Slice> = None;
    for _ in SAME_VIEW_SEARCH.take(0..) {
        let Some(view) = current.defined_by::<memref::SubView>(ir) else { break };
        let outer = view.slice(ir);
        let Some(composed) = found.map_or(Some(outer.clone()), |inner| compose_slices(ir, &outer, &inner)) else {
            break;
        };
        current = plain(ir, view.source(ir));
        if current == whole {
            return Syntactic.are_same(ir, &composed, part);
        }
        found = Some(composed);
    }
    false
}
