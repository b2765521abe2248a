//! The tensor ops that make a tensor, touch single elements, or see a tensor under another type.

use purlin_arith::AddI;
use purlin_interfaces::{Mixed, MixedList, Slice, folded, index_constant};
use purlin_ir::{Context, Ir, Op, Region, Result, Rewriter, Type, Use, Value, Values};
use purlin_linalg as linalg;
use purlin_memref::{self as memref, types};
use purlin_shaped::Reassociation;
use purlin_tensor as tensor;

use super::Reader;
use super::bufferization::allocate_with;
use crate::explain::give_reason;
use crate::{BufferRoles, BufferTypes, Bufferizable, Buffers, OperandRole, Relation, Summaries, ValueRole, emit};

pub fn register(ctx: &mut Context) {
    tensor::register(ctx);
    ctx.attach::<dyn Bufferizable, tensor::Empty>(&EmptyModel);
    ctx.attach::<dyn Bufferizable, tensor::FromElements>(&Reader(from_elements));
    ctx.attach::<dyn Bufferizable, tensor::Splat>(&Reader(splat));
    ctx.attach::<dyn Bufferizable, tensor::Generate>(&Reader(generate));
    ctx.attach::<dyn Bufferizable, tensor::Pad>(&InSourceSpace(pad));
    ctx.attach::<dyn Bufferizable, tensor::Concat>(&InSourceSpace(concat));
    ctx.attach::<dyn Bufferizable, tensor::Extract>(&Reader(extract));
    ctx.attach::<dyn Bufferizable, tensor::Insert>(&InsertModel);
    ctx.attach_to::<dyn Bufferizable>(&[tensor::Dim::DEF, tensor::Rank::DEF], &ShapeQueryModel);
    ctx.attach::<dyn Bufferizable, tensor::Cast>(&CastModel);
    ctx.attach_to::<dyn Bufferizable>(
        &[tensor::ExpandShape::DEF, tensor::CollapseShape::DEF, tensor::Reshape::DEF],
        &ReshapeModel,
    );
    super::tensor_slices::register(ctx);
    super::rearranging::register(ctx);
}

struct EmptyModel;

impl BufferRoles for EmptyModel {
    fn value_role(&self, _: &Ir, _: &Summaries, _: Value) -> ValueRole {
        ValueRole { undefined: true, ..ValueRole::default() }
    }
}

impl Bufferizable for EmptyModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let sizes = Values::from_slice(op.operands(rw));
        let buffer = allocate_with(rw, buffers, op.result(rw, 0), &sizes);
        buffers.replace(rw, op, &[buffer])
    }
}

fn from_elements(rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
    let buffer = allocate_with(rw, buffers, op.result(rw, 0), &[]);
    let shape = buffer.ty(rw).shape(rw).to_vec();
    let longest = shape.iter().copied().max().unwrap_or(0).min(op.operands(rw).len() as i64);
    let numbers: Vec<Value> = (0..longest).map(|number| index_constant(rw, number)).collect();
    let strides = purlin_ir::row_major_strides(&shape);
    for position in 0..op.operands(rw).len() {
        let index = |(stride, size): (&i64, &i64)| numbers[(position as i64 / stride % size) as usize];
        let indices: Values = strides.iter().zip(&shape).map(index).collect();
        memref::Store::build(rw, op.operand(rw, position), buffer, &indices);
    }
    buffers.replace(rw, op, &[buffer])
}

/// Sets each element of a buffer to what `element` builds from its indices' `linalg.index` ops.
fn fill_with(rw: &mut Rewriter, buffer: Value, element: impl FnOnce(&mut Rewriter) -> Value) {
    let map = linalg::MapElements::build(rw, &[], &[], buffer);
    rw.build_block(map.op().region(rw, 0), &[buffer.ty(rw).element(rw)], |rw, _| {
        let value = element(rw);
        linalg::Yield::build(rw, &[value]);
    });
}

/// Sets each element of a buffer to what a region, which this empties, yields for its indices.
fn fill_from_region(rw: &mut Rewriter, buffer: Value, region: Region) {
    fill_with(rw, buffer, |rw| {
        let indices = own_indices(rw, buffer);
        inline_element(rw, region, &indices)
    });
}

fn own_indices(rw: &mut Rewriter, buffer: Value) -> Values {
    (0..buffer.ty(rw).rank(rw) as i64).map(|dim| linalg::Index::build(rw, dim).result(rw)).collect()
}

/// Moves the ops of a region to the insertion point, and returns what it yields for these indices.
fn inline_element(rw: &mut Rewriter, region: Region, indices: &[Value]) -> Value {
    let body = region.entry(rw);
    let end = body.last_op(rw).expect("the body ends in a yield");
    rw.inline_block(body, rw.point, indices);
    let value = end.operand(rw, 0);
    rw.erase_op(end);
    value
}

/// Fills a padded buffer element by element, so that the region runs only for the padding. A mirror, for one, would
/// read outside its source at the other indices.
fn pad_each_element(rw: &mut Rewriter, source: Value, buffer: Value, low: &[Mixed], region: Region) {
    let sizes = emit::sizes(rw, source);
    fill_with(rw, buffer, |rw| {
        let indices = own_indices(rw, buffer);
        let mut inner = Values::new();
        let mut is_inside = purlin_arith::Constant::bool(rw, true);
        for (dim, &index) in indices.iter().enumerate() {
            let [low, size] = [low[dim], sizes[dim]].map(|number| number.materialize(rw));
            inner.push(purlin_arith::SubI::build(rw, index, low).result(rw));
            let fits = purlin_arith::CmpI::build(rw, inner[dim], size, purlin_arith::CmpIPredicate::Ult).result(rw);
            is_inside = purlin_arith::AndI::build(rw, is_inside, fits).result(rw);
        }
        let element = buffer.ty(rw).element(rw);
        let choice = purlin_scf::If::create(rw, &[element], is_inside, |rw, is_inside| {
            let value = if is_inside {
                memref::Load::build(rw, source, &inner).result(rw)
            } else {
                inline_element(rw, region, &indices)
            };
            Values::from_slice(&[value])
        });
        choice.op().result(rw, 0)
    });
}

fn splat(rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
    let sizes = Values::from_slice(&op.operands(rw)[1..]);
    let buffer = allocate_with(rw, buffers, op.result(rw, 0), &sizes);
    fill_with(rw, buffer, |rw| op.operand(rw, 0));
    buffers.replace(rw, op, &[buffer])
}

fn generate(rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
    let sizes = Values::from_slice(op.operands(rw));
    let buffer = allocate_with(rw, buffers, op.result(rw, 0), &sizes);
    fill_from_region(rw, buffer, op.region(rw, 0));
    buffers.replace(rw, op, &[buffer])
}

/// The sum of two indices.
fn add(rw: &mut Rewriter, a: Mixed, b: Mixed) -> Mixed {
    match (a.constant(rw), b.constant(rw)) {
        (Some(a), Some(b)) => a.wrapping_add(b).into(),
        (Some(0), _) => b,
        (_, Some(0)) => a,
        _ => {
            let (a, b) = (a.materialize(rw), b.materialize(rw));
            let sum = AddI::build(rw, a, b);
            folded(rw, sum).into()
        }
    }
}

/// For an op that reads its operands into a new buffer in the memory space of the first.
struct InSourceSpace(fn(&mut Rewriter, &mut Buffers, Op) -> Result);

impl BufferRoles for InSourceSpace {}

impl Bufferizable for InSourceSpace {
    fn buffer_type(&self, types: &BufferTypes, value: Value) -> Result<Option<Type>> {
        Ok(Some(emit::contiguous_type(types, value.ty(types), source_type(types, value)?.memory_space(types))))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        self.0(rw, buffers, op)
    }
}

/// The buffer type of the first operand of a result's op.
pub(super) fn source_type(types: &BufferTypes, result: Value) -> Result<Type> {
    types.of_operand(result.owner_op(types).expect("a result has an op").operand_use(types, 0))
}

fn copy_into_part(rw: &mut Rewriter, source: Value, whole: Value, offsets: MixedList, because: &str) -> MixedList {
    let (sizes, shape) = (emit::sizes(rw, source), source.ty(rw).shape(rw).to_vec());
    if shape.contains(&0) || whole.ty(rw).shape(rw).contains(&0) {
        return sizes;
    }
    let offsets = purlin_shaped::offsets_past_the_end_as_values(rw, &offsets, whole);
    let part = emit::subview(rw, whole, &Slice::dense(offsets, sizes.clone()), &shape);
    let copy = emit::copy(rw, source, part);
    give_reason(rw, copy, because);
    sizes
}

fn pad(rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
    let (pad, source) = (tensor::Pad(op), op.operand(rw, 0));
    let (low, high) = (Mixed::join(pad.static_low(rw), pad.low(rw)), Mixed::join(pad.static_high(rw), pad.high(rw)));
    let buffer = buffers.allocate(rw, op.result(rw, 0), |rw, dim| {
        let (inner, padding) = (emit::size(rw, source, dim), add(rw, low[dim], high[dim]));
        add(rw, inner, padding)
    });
    let region = op.region(rw, 0);
    let crops = low.iter().chain(&high).any(|amount| amount.constant(rw).is_some_and(|amount| amount < 0));
    if !crops
        && region.ops(rw).all(|nested| nested.next(rw).is_none() || purlin_interfaces::can_run_unasked(rw, nested))
    {
        fill_from_region(rw, buffer, region);
        copy_into_part(rw, source, buffer, low, "the padded value was not computed inside its padding");
    } else {
        pad_each_element(rw, source, buffer, &low, region);
    }
    buffers.replace(rw, op, &[buffer])
}

fn concat(rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
    let (inputs, axis) = (Values::from_slice(op.operands(rw)), tensor::Concat(op).dim(rw) as usize);
    let buffer = buffers.allocate(rw, op.result(rw, 0), |rw, dim| {
        let summed = if dim == axis { &inputs[..] } else { &inputs[..1] };
        summed.iter().fold(Mixed::Static(0), |sum, input| {
            let size = emit::size(rw, *input, dim);
            add(rw, sum, size)
        })
    });
    let mut offsets = MixedList::from_elem(Mixed::Static(0), buffer.ty(rw).rank(rw));
    for input in inputs {
        let sizes = copy_into_part(
            rw,
            input,
            buffer,
            offsets.clone(),
            "a part of a concatenation was not computed in its place",
        );
        offsets[axis] = add(rw, offsets[axis], sizes[axis]);
    }
    buffers.replace(rw, op, &[buffer])
}

fn extract(rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
    let operands = Values::from_slice(op.operands(rw));
    let element = memref::Load::build(rw, operands[0], &operands[1..]).result(rw);
    buffers.replace(rw, op, &[element])
}

struct InsertModel;

impl BufferRoles for InsertModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        OperandRole::destination(operand.user(ir).result(ir, 0), true)
    }
}

impl Bufferizable for InsertModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let operands = Values::from_slice(op.operands(rw));
        memref::Store::build(rw, operands[0], operands[1], &operands[2..]);
        buffers.replace(rw, op, &[operands[1]])
    }
}

struct ShapeQueryModel;

impl BufferRoles for ShapeQueryModel {
    fn operand_role(&self, _: &Ir, _: &Summaries, _: Use) -> OperandRole {
        OperandRole::default()
    }
}

impl Bufferizable for ShapeQueryModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let answer = match *op.operands(rw) {
            [buffer, dim] => memref::Dim::build(rw, buffer, dim).result(rw),
            _ => memref::Rank::build(rw, op.operand(rw, 0)).result(rw),
        };
        buffers.replace(rw, op, &[answer])
    }
}

struct CastModel;

impl BufferRoles for CastModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        OperandRole::view(operand.user(ir).result(ir, 0), Relation::Same)
    }
}

impl Bufferizable for CastModel {
    fn buffer_type(&self, types: &BufferTypes, value: Value) -> Result<Option<Type>> {
        let (source, tensor) = (source_type(types, value)?, value.ty(types));
        Ok(Some(match tensor.ranked_shape(types).filter(|_| source.is_ranked(types)) {
            Some(shape) => source.with_shape(types, shape),
            None => emit::dynamic_type(types, tensor, source.memory_space(types)),
        }))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let buffer = memref::Cast::to(rw, buffers.ty(rw, op.result(rw, 0)), op.operand(rw, 0));
        buffers.replace(rw, op, &[buffer])
    }
}

/// A buffer whose layout does not allow the new shape is first copied to a contiguous one.
struct ReshapeModel;

/// The groups of an expansion or a collapse.
fn groups(ir: &Ir, op: Op) -> Option<Reassociation> {
    Reassociation::from_attr(ir, op.attr(ir, "reassociation")?)
}

impl ReshapeModel {
    /// The type of the view that the op takes of a buffer of type `source`, if it can take one.
    fn view_type(ir: &Ir, op: Op, source: Type) -> Option<Type> {
        let tensor = op.result(ir, 0).ty(ir);
        match groups(ir, op) {
            Some(groups) if op.is::<tensor::ExpandShape>(ir) => {
                source.strides_and_offset(ir).map(|_| types::expanded(ir, source, tensor.shape(ir), &groups))
            }
            Some(groups) if source.layout(ir).is_none() || types::is_collapsible(ir, source, &groups) => {
                types::collapsed(ir, source, &groups)
            }
            None if source.layout(ir).is_none() => Some(emit::contiguous_type(ir, tensor, source.memory_space(ir))),
            _ => None,
        }
    }
}

impl BufferRoles for ReshapeModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        match operand.position(ir) {
            0 => OperandRole::view(operand.user(ir).result(ir, 0), Relation::Reshape),
            _ => OperandRole::read(),
        }
    }
}

impl Bufferizable for ReshapeModel {
    fn buffer_type(&self, types: &BufferTypes, value: Value) -> Result<Option<Type>> {
        let source = source_type(types, value)?;
        let view = value.defining_op(types).and_then(|op| Self::view_type(types, op, source));
        Ok(view.or(Some(emit::contiguous_type(types, value.ty(types), source.memory_space(types)))))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let (mut source, ty) = (op.operand(rw, 0), buffers.ty(rw, op.result(rw, 0)));
        if Self::view_type(rw, op, source.ty(rw)).is_none() {
            let contiguous = emit::contiguous_type(rw, source.ty(rw), ty.memory_space(rw));
            source = buffers.convert(rw, source, contiguous);
        }
        // Only a type that says that its sizes are 1 may be collapsed to rank 0.
        if ty.rank(rw) == 0 && op.is::<tensor::CollapseShape>(rw) {
            let unit = source.ty(rw).with_shape(rw, &vec![1; source.ty(rw).rank(rw)]);
            source = memref::Cast::to(rw, unit, source);
        }
        // The memref ops have the operands and properties of the tensor ops.
        let def = match groups(rw, op) {
            Some(_) if op.is::<tensor::ExpandShape>(rw) => memref::ExpandShape::DEF,
            Some(_) => memref::CollapseShape::DEF,
            None => memref::Reshape::DEF,
        };
        let mut state = purlin_ir::OpState::like(rw, op);
        (state.def, state.operands[0], state.result_types[0]) = (def, source, ty);
        state.attrs.clear();
        if let Some(expand) = op.cast::<tensor::ExpandShape>(rw) {
            let (sizes, _) = Mixed::split(&expand.result_sizes(rw));
            let listed = <purlin_ir::property::I64Array as purlin_ir::property::Property>::write(rw, &sizes);
            state.set_attr(rw, "static_output_shape", listed);
        }
        let view = rw.create(state).result(rw, 0);
        buffers.replace(rw, op, &[view])
    }
}
