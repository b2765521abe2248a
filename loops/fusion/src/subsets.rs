//! Folds a slice of a tensor into the transfer or the insertion beside it.

use purlin_interfaces::{Mixed, MixedList, Slice, require};
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::{Context, Ir, Rewriter, Values};
use purlin_passes::PatternSet;
use purlin_shaped::sizes::without_dropped;
use purlin_tensor::{ExtractSlice, InsertSlice, Insertion};
use purlin_vector::{Access, Transfer, TransferRead, TransferWrite};

/// Adds the patterns of `--fold-tensor-subset-ops`.
pub fn add_subset_folds(patterns: &mut PatternSet, ctx: &Context) {
    patterns.add(ctx, read_of_slice);
    patterns.add(ctx, insertion_of_write);
    patterns.add(ctx, insertion_of_insertion);
}

/// A transfer that may run over the end of a slice would go on in the whole tensor.
fn stays_in_slice(ir: &Ir, transfer: Transfer, slice: &Slice) -> bool {
    !transfer.is_masked(ir) && transfer.in_bounds(ir).all(|is| is) && purlin_shaped::are_all(ir, &slice.strides, 1)
}

/// The same access, made on the tensor that its base is a slice of.
fn in_whole(rw: &mut Rewriter, access: Access, whole: purlin_ir::Value, slice: &Slice, dropped: &[bool]) -> Access {
    let mut inner = access.indices.iter();
    let index = |(&offset, &is_dropped): (&Mixed, &bool)| {
        let within = if is_dropped { None } else { inner.next() };
        let sum = AffineExpr::Symbol(0) + AffineExpr::Symbol(1);
        within.map_or(offset, |&within| purlin_affine::apply(rw, sum, &[offset, within.into()])).materialize(rw)
    };
    let indices: Values = slice.offsets.iter().zip(dropped).map(index).collect();
    let kept = AffineMap::projection(dropped.len(), (0..dropped.len()).filter(|&dim| !dropped[dim]));
    Access { base: whole, indices, map: access.map.compose(&kept), ..access }
}

fn read_of_slice(rw: &mut Rewriter, read: TransferRead) -> Option<()> {
    let transfer = Transfer(read.0);
    let extraction: ExtractSlice = transfer.base(rw).defined_by(rw)?;
    let slice = extraction.slice(rw);
    require(stays_in_slice(rw, transfer, &slice))?;
    let access = in_whole(rw, transfer.access(rw), extraction.source(rw), &slice, &extraction.dropped_dims(rw));
    let new = transfer.rebuild(rw, None, transfer.vector(rw).ty(rw), &access);
    rw.replace_op_with(read.0, new.0);
    Some(())
}

/// The write must leave nothing of its base, since the insertion copies that too.
fn insertion_of_write(rw: &mut Rewriter, op: InsertSlice) -> Option<()> {
    let insertion = Insertion(op.0);
    let transfer = Transfer(insertion.source(rw).defined_by::<TransferWrite>(rw)?.0);
    let slice = insertion.slice(rw);
    require(stays_in_slice(rw, transfer, &slice) && transfer.overwrites_all(rw))?;
    let access = in_whole(rw, transfer.access(rw), insertion.dest(rw), &slice, &insertion.dropped_dims(rw));
    let vector = transfer.vector(rw);
    let new = transfer.rebuild(rw, Some(vector), vector.ty(rw), &access);
    rw.replace_op_with(op.0, new.0);
    Some(())
}

/// An insertion that is as large as its destination replaces all of it.
fn insertion_of_insertion(rw: &mut Rewriter, outer: Insertion) -> Option<()> {
    let inner = Insertion(outer.source(rw).defined_by::<InsertSlice>(rw)?.0);
    let [part, whole] = [inner, outer].map(|op| op.slice(rw).folded(rw));
    let kept: MixedList = without_dropped(&whole.sizes, &outer.dropped_dims(rw));
    require(part.sizes == kept && purlin_shaped::are_all(rw, &part.strides, 1))?;
    let sizes: purlin_ir::Shape = outer.slice(rw).sizes.iter().map(|size| size.or_dynamic()).collect();
    purlin_shaped::sizes::dropped_units(&sizes, inner.source(rw).ty(rw).shape(rw), false)?;
    rw.set_operand(outer.0, 0, inner.source(rw));
    Some(())
}
