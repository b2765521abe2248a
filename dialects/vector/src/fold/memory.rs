//! Transfers, and the bases of accesses.

use purlin_interfaces::{CompareSlices, Fold, Folded, Syntactic, require};
use purlin_ir::{Attr, Context, DYNAMIC, Ir, Op, OpView, Rewriter, Type, Value};
use purlin_passes::PatternSet;

use purlin_shaped::UPDATE_CHAIN;

use purlin_tensor::{ExtractSlice, InsertSlice};

use crate::*;

pub(super) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Fold, TransferRead>(&read_what_was_written);
    PatternSet::register_folds(ctx, |set, ctx| {
        set.add(ctx, mark_in_bounds);
        set.add(ctx, drop_full_mask);
        set.add_for(ctx, &[&[Load::DEF, Store::DEF], Transfer::DEFS, LaneAccess::DEFS].concat(), skip_cast_of_base);
        set.add(ctx, write_what_was_read);
    });
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add(ctx, skip_overwritten_write);
        set.add(ctx, rearrange_what_was_written);
        set.add(ctx, write_into_destination_slice);
    });
}

/// Whether two transfers relate the same elements of a vector and of a base.
fn is_same_access(ir: &Ir, a: Transfer, b: Transfer) -> bool {
    a.indices(ir) == b.indices(ir)
        && a.mask(ir) == b.mask(ir)
        && [a, b].iter().all(|transfer| Mask::around(ir, transfer.0).is_none())
        && a.vector(ir).ty(ir) == b.vector(ir).ty(ir)
        && a.permutation_map(ir) == b.permutation_map(ir)
}

/// The writes that made the base of a transfer, latest first, up to the first that may touch the same elements.
fn earlier_writes(ir: &Ir, transfer: Transfer) -> impl Iterator<Item = Transfer> {
    let (writer, own) = (|tensor: Value| tensor.defined_by::<TransferWrite>(ir), transfer.footprint(ir));
    let misses = move |write: Transfer| {
        own.as_ref().zip(write.footprint(ir)).is_some_and(|(own, other)| Syntactic.are_disjoint(ir, own, &other))
    };
    let before = move |write: &TransferWrite| writer(write.base(ir)).filter(|_| misses(Transfer(write.0)));
    UPDATE_CHAIN.take(std::iter::successors(writer(transfer.base(ir)), before)).map(|write| Transfer(write.0))
}

fn read_what_was_written(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    let write = earlier_writes(ir, Transfer(op)).last()?;
    (write.is_complete(ir) && is_same_access(ir, write, Transfer(op))).then(|| write.vector(ir).into())
}

/// A read of just the elements that were written, in another order or with repeats, rearranges the written vector.
fn rearrange_what_was_written(rw: &mut Rewriter, op: TransferRead) -> Option<()> {
    let (read, write) = (Transfer(op.0), Transfer(op.base(rw).defined_by::<TransferWrite>(rw)?.0));
    require(read.is_complete(rw) && write.is_complete(rw) && read.indices(rw) == write.indices(rw))?;
    require(read.extents(rw) == write.extents(rw))?;
    require(!read.base(rw).ty(rw).element(rw).is_vector(rw))?;
    let (ty, written) = (read.vector(rw).ty(rw), write.permutation_map(rw));
    // The broadcast puts the repeats first, before the dimensions of the written vector.
    let results = read.permutation_map(rw).results();
    let repeats = results.len().checked_sub(written.num_results())? as i64;
    let mut next_repeat = 0..repeats;
    let mut permutation = Vec::new();
    for result in results {
        let along = result.as_dim().and_then(|dim| written.result_of_dim(dim));
        permutation.push(along.map(|dim| dim as i64 + repeats).or_else(|| next_repeat.next())?);
    }
    super::replace(rw, op, |rw| {
        let repeated = Broadcast::to(rw, transposed_type(rw, ty, &inverse(&permutation)), write.vector(rw));
        Transpose::of(rw, repeated, &permutation)
    })
}

/// A write that fills a scratch tensor, whose leading part is then inserted elsewhere, can go to that place itself:
///
/// ```mlir
/// %full = vector.transfer_write %v, %scratch[0, 0]           %part = tensor.extract_slice %dest[%i, %j] [%m, %n]
/// %part = tensor.extract_slice %full[0, 0] [%m, %n]     ->   %full = vector.transfer_write %v, %part[0, 0]
/// tensor.insert_slice %part into %dest[%i, %j] [%m, %n]      tensor.insert_slice %full into %dest[%i, %j] [%m, %n]
/// ```
fn write_into_destination_slice(rw: &mut Rewriter, insert: InsertSlice) -> Option<()> {
    let (part, place) = (insert.source(rw), insert.slice(rw));
    let extract = part.defined_by::<ExtractSlice>(rw).filter(|_| part.only_use(rw).is_some())?;
    let full = extract.source(rw);
    let write = Transfer(full.defined_by::<TransferWrite>(rw).filter(|_| full.only_use(rw).is_some())?.0);
    let taken = extract.slice(rw);
    require(
        write.overwrites_all(rw)
            && purlin_shaped::is_leading(rw, &taken)
            && part.ty(rw).rank(rw) == full.ty(rw).rank(rw),
    )?;
    require(taken.folded(rw).sizes == place.folded(rw).sizes && write.permutation_map(rw).is_permutation())?;
    let target = ExtractSlice::typed(rw, part.ty(rw), insert.dest(rw), &place).result(rw);
    let (indices, map) = (purlin_ir::Values::from_slice(write.indices(rw)), write.permutation_map(rw).clone());
    let moved = TransferWrite::of(rw, write.vector(rw), target, &indices, &map, &vec![false; map.num_results()]);
    insert.set_source(rw, moved.0.result(rw, 0));
    Some(())
}

fn drop_full_mask(rw: &mut Rewriter, transfer: Transfer) -> Option<()> {
    uniform_mask(rw, transfer.mask(rw)?)?.then(|| rw.set_operand_group(transfer.0, 3, &[]))
}

/// Marks the dimensions that constants keep inside the base. A broadcast one is inside when all others are.
fn mark_in_bounds(rw: &mut Rewriter, transfer: Transfer) -> Option<()> {
    let old: Vec<bool> = transfer.in_bounds(rw).collect();
    require(old.contains(&false))?;
    let (results, shape) = (transfer.permutation_map(rw).results(), transfer.base(rw).ty(rw).shape(rw));
    let fits = |dim: usize, (size, scalable): (i64, bool)| {
        let end = transfer.indices(rw)[dim]
            .constant_int(rw)
            .filter(|start| *start >= 0)
            .and_then(|start| start.checked_add(size));
        !scalable && shape[dim] != DYNAMIC && end.is_some_and(|end| end <= shape[dim])
    };
    let along = results.iter().zip(dimensions(rw, transfer.vector(rw).ty(rw))).zip(&old);
    let inside: Vec<Option<bool>> =
        along.map(|((result, size), &known)| result.as_dim().map(|dim| known || fits(dim, size))).collect();
    let is_all_inside = !inside.contains(&Some(false));
    let new: Vec<bool> =
        inside.iter().zip(&old).map(|(inside, &known)| inside.unwrap_or(known || is_all_inside)).collect();
    require(new != old)?;
    rw.set_attr(transfer.0, "in_bounds", Attr::array(rw, new.into_iter().map(Attr::bool)));
    Some(())
}

/// A base that was cast from another ranked memref, or for a read from a tensor that knows more, is used directly.
fn skip_cast_of_base(rw: &mut Rewriter, op: Op) -> Option<()> {
    let operand = op.operand_use(rw, usize::from(op.is::<Store>(rw) || op.is::<TransferWrite>(rw)));
    let cast = operand.value(rw).defining_op(rw).filter(|cast| cast.operands(rw).len() == 1)?;
    let (from, to) = (cast.operand(rw, 0).ty(rw), operand.value(rw).ty(rw));
    let keeps_unit_stride = || op.is::<Transfer>(rw) || from.has_unit_inner_stride(rw);
    let is_memref_cast = cast.is::<purlin_memref::Cast>(rw) && from.is_ranked(rw) && keeps_unit_stride();
    let is_tensor_cast = cast.is::<purlin_tensor::Cast>(rw) && purlin_tensor::types::refines(rw, from, to);
    require(is_memref_cast || (is_tensor_cast && op.is::<TransferRead>(rw)))?;
    rw.set_use(operand, cast.operand(rw, 0));
    Some(())
}

/// Writing back what was just read changes nothing, and writing all of one tensor over another gives the first.
fn write_what_was_read(rw: &mut Rewriter, op: TransferWrite) -> Option<()> {
    let (write, ty) = (Transfer(op.0), op.result(rw)?.ty(rw));
    let read = Transfer(write.vector(rw).defined_by::<TransferRead>(rw)?.0);
    require(is_same_access(rw, read, write) && read.base(rw).ty(rw) == ty)?;
    let covers_all = || {
        let starts_at_zero = write.indices(rw).iter().all(|index| index.constant_int(rw) == Some(0));
        let is_complete = read.is_complete(rw) && write.is_complete(rw) && write.permutation_map(rw).is_identity();
        starts_at_zero && is_complete && write.vector(rw).ty(rw) == Type::vector(rw, ty.shape(rw), ty.element(rw))
    };
    require(read.base(rw) == write.base(rw) || covers_all())?;
    rw.replace_op(op.0, &[read.base(rw)]);
    Some(())
}

/// A write that nothing sees before this one covers it is left out of the chain.
fn skip_overwritten_write(rw: &mut Rewriter, op: TransferWrite) -> Option<()> {
    let (mut later, mut overwritten) = (Transfer(op.0), None);
    for earlier in earlier_writes(rw, later) {
        if is_same_access(rw, earlier, Transfer(op.0)) {
            overwritten = Some(earlier);
            break;
        }
        earlier.0.result(rw, 0).only_use(rw)?;
        later = earlier;
    }
    rw.set_use(later.base_use(rw), overwritten?.base(rw));
    Some(())
}
