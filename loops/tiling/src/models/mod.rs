//! The stock ops' models of [`Tiling`].

mod packing;
mod pad;
mod structured;

use purlin_interfaces::{Slice, TiledOp, Tiling};
use purlin_ir::{Context, Mapping, Op, Rewriter, Value};
use purlin_linalg::{Pack, Softmax, Structured, Unpack};

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Tiling, Structured>(&structured::StructuredTiling);
    ctx.attach::<dyn Tiling, Softmax>(&structured::SoftmaxTiling);
    ctx.attach::<dyn Tiling, Pack>(&packing::PackTiling);
    ctx.attach::<dyn Tiling, Unpack>(&packing::UnpackTiling);
    ctx.attach::<dyn Tiling, purlin_tensor::Pad>(&pad::PadTiling);
}

/// Builds a part of a tensor or a buffer.
fn part_of(rw: &mut Rewriter, whole: Value, part: &Slice) -> Value {
    let op = if whole.ty(rw).is_memref(rw) {
        purlin_memref::SubView::of(rw, whole, part).0
    } else {
        purlin_tensor::ExtractSlice::of(rw, whole, part).0
    };
    op.result(rw, 0)
}

/// Builds a copy of a destination-style op on parts of its first operands. `None` leaves an operand whole.
fn on_parts(rw: &mut Rewriter, op: Op, parts: &[Option<Slice>]) -> TiledOp {
    let cut = |(position, part): (usize, &Option<Slice>)| {
        Some((position, part_of(rw, op.operand(rw, position), part.as_ref()?)))
    };
    let cut: Vec<(usize, Value)> = parts.iter().enumerate().filter_map(cut).collect();
    on_operands(rw, op, &cut)
}

/// Builds a copy of a destination-style op with other operands at some positions.
fn on_operands(rw: &mut Rewriter, op: Op, operands: &[(usize, Value)]) -> TiledOp {
    let copy = rw.clone_op(op, &mut Mapping::default());
    for &(position, value) in operands {
        rw.set_operand(copy, position, value);
        if let Some(result) = purlin_interfaces::tied_result(rw, copy.operand_use(rw, position)) {
            rw.set_type(result, value.ty(rw));
        }
    }
    TiledOp {
        op: copy,
        values: copy.results(rw).into(),
        slices: operands.iter().filter_map(|(_, value)| value.defining_op(rw)).collect(),
    }
}
