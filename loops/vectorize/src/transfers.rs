//! Simpler forms of transfers.

use purlin_interfaces::{Mixed, Slice, require};
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::{Context, Rewriter, Shape, Value, Values};
use purlin_passes::PatternSet;
use purlin_tensor::{ExtractSlice, InsertSlice, Insertion};
use purlin_vector::*;

use crate::replace;

/// Adds the patterns by which a transfer leaves its permutation to a transposition, and its repeats to a broadcast.
pub fn add_permutation_lowering(patterns: &mut PatternSet, ctx: &Context) {
    patterns.add(ctx, order_dimensions);
}

/// Adds the patterns that fold slices of tensors into the transfers on them.
pub fn add_slice_folds(patterns: &mut PatternSet, ctx: &Context) {
    patterns.add(ctx, read_from_source);
    patterns.add(ctx, write_to_destination);
}

/// Makes a transfer run along its base in order, with a transposition and a broadcast for what its map did besides.
pub fn order_dimensions(rw: &mut Rewriter, op: Transfer) -> Option<()> {
    require(Mask::around(rw, op.0).is_none())?;
    let (mut access, ty) = (op.access(rw), op.vector(rw).ty(rw));
    let sources: Vec<Option<usize>> = access.map.results().iter().map(AffineExpr::as_dim).collect();
    // The repeated dimensions come first. A mask is already in the order of the others.
    let mut order: Shape = (0..sources.len() as i64).collect();
    order.sort_by_key(|&dim| sources[dim as usize]);
    let repeats = sources.iter().filter(|it| it.is_none()).count();
    require(repeats > 0 || !order.is_sorted())?;
    require(repeats < sources.len() || access.mask.is_none())?;
    let (ordered, kept) = (transposed_type(rw, ty, &order), &order[repeats..]);
    access.map = access.map.with_results(kept.iter().map(|&dim| access.map.results()[dim as usize].clone()));
    access.in_bounds = kept.iter().map(|&dim| access.in_bounds[dim as usize]).collect();
    if op.is_write(rw) {
        let vector = Transpose::of(rw, op.vector(rw), &order);
        let new = op.rebuild(rw, Some(vector), ordered, &access);
        rw.replace_op_with(op.0, new.0);
        return Some(());
    }
    let plain = vector_of(rw, dimensions(rw, ordered).skip(repeats), ty.element(rw));
    let read = op.rebuild(rw, None, plain, &access).vector(rw);
    let repeated = Broadcast::to(rw, ordered, read);
    let result = if order.is_sorted() { repeated } else { Transpose::of(rw, repeated, &inverse(&order)) };
    replace(rw, op.0, &[result])
}

/// The access to `whole` that a transfer makes through a slice of it, if it stays within that.
fn through_slice(rw: &mut Rewriter, op: Transfer, whole: Value, slice: &Slice, dropped: &[bool]) -> Option<Access> {
    let mut access = op.access(rw);
    require(!access.in_bounds.contains(&false) && slice.strides.iter().all(|it| it.constant(rw) == Some(1)))?;
    let kept: Vec<usize> = (0..dropped.len()).filter(|&dim| !dropped[dim]).collect();
    let mut starts = slice.offsets.clone();
    for (&dim, &index) in kept.iter().zip(&access.indices) {
        starts[dim] =
            purlin_affine::apply(rw, AffineExpr::Symbol(0) + AffineExpr::Symbol(1), &[starts[dim], Mixed::from(index)]);
    }
    access.indices = starts.iter().map(|start| start.materialize(rw)).collect::<Values>();
    access.map = access.map.compose(&AffineMap::projection(dropped.len(), kept));
    access.base = whole;
    Some(access)
}

fn read_from_source(rw: &mut Rewriter, read: TransferRead) -> Option<()> {
    let op = Transfer(read.0);
    let slice: ExtractSlice = op.base(rw).defining_op(rw)?.cast(rw)?;
    require(op.in_bounds(rw).all(|it| it))?;
    let masked = MaybeMasked::enter(rw, op.0);
    let access = through_slice(rw, op, slice.0.operand(rw, 0), &slice.slice(rw), &slice.dropped_dims(rw))?;
    let new = op.rebuild(rw, None, op.vector(rw).ty(rw), &access);
    let result = Mask::apply(rw, new.0, masked.mask).result(rw, 0);
    replace(rw, masked.root, &[result])
}

/// The write must leave nothing of its base, since the insertion copies that too.
fn write_to_destination(rw: &mut Rewriter, insert: InsertSlice) -> Option<()> {
    let insertion = Insertion(insert.0);
    let op = Transfer(insertion.source(rw).defining_op(rw)?.cast::<TransferWrite>(rw)?.0);
    require(op.overwrites_all(rw))?;
    let access = through_slice(rw, op, insertion.dest(rw), &insertion.slice(rw), &insertion.dropped_dims(rw))?;
    let new = op.rebuild(rw, Some(op.vector(rw)), op.vector(rw).ty(rw), &access);
    rw.replace_op_with(insert.0, new.0);
    Some(())
}
