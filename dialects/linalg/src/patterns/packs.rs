//! The canonical forms of `pack` and `unpack`.

use purlin_interfaces::{Mixed, is_sure_to_follow, require, tied_init};
use purlin_ir::{Attr, Context, Ir, Op, Rewriter, Shape, Type, Value};
use purlin_passes::PatternSet;
use purlin_shaped::sizes::known;
use purlin_tensor::{self as tensor, Cast};

use crate::Packing;
use crate::ops::{Pack, Unpack};

pub(super) fn add(set: &mut PatternSet, ctx: &Context) {
    let both = [Pack::DEF, Unpack::DEF];
    set.add_for(ctx, &both, cancel_inverse);
    set.add(ctx, drop_needless_padding);
    set.add(ctx, unpack_over_written_dest);
    set.add(ctx, slice_of_unpack);
    set.add_for(ctx, &both, share_untiled_sizes);
    set.add_for(ctx, &both, absorb_packing_casts);
}

fn cancel_inverse(rw: &mut Rewriter, op: Op) -> Option<()> {
    let inverse = if op.is::<Pack>(rw) { Unpack::DEF } else { Pack::DEF };
    let inner = op.operand(rw, 0).defining_op(rw).filter(|inner| inner.def(rw) == inverse)?;
    let pads = [op, inner].iter().any(|op| op.cast::<Pack>(rw).is_some_and(|pack| pack.padding_value(rw).is_some()));
    let layout = |op| {
        let packing = Packing::of(rw, op);
        (packing.outer_dims, packing.tiled_dims, packing.tiles.iter().map(|tile| tile.folded(rw)).collect::<Vec<_>>())
    };
    let source = inner.operand(rw, 0);
    require(!pads && source.ty(rw) == op.result(rw, 0).ty(rw) && layout(op) == layout(inner))?;
    // An unpack may drop the tail of the last tile, and equal dynamic types do not show that it keeps all.
    let keeps_all = |&dim: &usize| have_same_size(rw, (source, dim), (op.operand(rw, 1), dim));
    require(op.is::<Pack>(rw) || Packing::of(rw, op).tiled_dims.iter().all(keeps_all))?;
    rw.replace_op(op, &[source]);
    Some(())
}

fn have_same_size(ir: &Ir, (a, a_dim): (Value, usize), (b, b_dim): (Value, usize)) -> bool {
    let size = known(a.ty(ir).shape(ir)[a_dim]);
    (a, a_dim) == (b, b_dim) || (size.is_some() && size == known(b.ty(ir).shape(ir)[b_dim]))
}

fn drop_needless_padding(rw: &mut Rewriter, pack: Pack) -> Option<()> {
    pack.padding_value(rw)?;
    let packing = Packing::of(rw, pack.0);
    let is_static = packing.tiled_dims.iter().all(|&dim| known(packing.plain.ty(rw).shape(rw)[dim]).is_some());
    require(is_static && pack.inner_tiles(rw).is_empty() && !packing.has_partial_tiles(rw))?;
    pack.set_padding_value(rw, None);
    Some(())
}

/// An unpack overwrites all of its destination, so whatever wrote to that was in vain.
fn unpack_over_written_dest(rw: &mut Rewriter, unpack: Unpack) -> Option<()> {
    unpack.set_dest(rw, tied_init(rw, unpack.dest(rw))?.value(rw));
    Some(())
}

/// Unpacks straight into a slice that only trims the last tiles.
fn slice_of_unpack(rw: &mut Rewriter, unpack: Unpack) -> Option<()> {
    let extract = unpack.result(rw).only_use(rw)?.user(rw).cast::<tensor::ExtractSlice>(rw)?;
    let (slice, ty, packing) = (extract.slice(rw), extract.result(rw).ty(rw), Packing::of(rw, unpack.0));
    require(ty.rank(rw) == slice.sizes.len() && ty.has_static_shape(rw) && purlin_shaped::is_leading(rw, &slice))?;
    require(
        *packing.packed_shape(ty.shape(rw)) == *packing.packed.ty(rw).shape(rw)
            && packing.packed.ty(rw).has_static_shape(rw),
    )?;
    require(unpack.dest(rw).ty(rw).has_static_shape(rw) || is_sure_to_follow(rw, unpack.0, extract.0))?;
    let dest = tensor::ExtractSlice::of(rw, unpack.dest(rw), &slice.folded(rw)).result(rw);
    unpack.set_dest(rw, dest);
    rw.set_type(unpack.result(rw), ty);
    rw.replace_op(extract.0, &[unpack.result(rw)]);
    Some(())
}

/// Gives `op` a source and a destination whose types may know more, and casts its result back.
fn set_tensors(rw: &mut Rewriter, op: Op, source: Value, dest: Value) {
    let mut operands = purlin_ir::Values::from_slice(op.operands(rw));
    operands[..2].copy_from_slice(&[source, dest]);
    let new = purlin_shaped::rebuild(rw, op, &operands, &[dest.ty(rw)]).result(rw, 0);
    Cast::replace(rw, op, &[new]);
}

/// A dimension that is not tiled has one size on both sides.
fn share_untiled_sizes(rw: &mut Rewriter, op: Op) -> Option<()> {
    let packing = Packing::of(rw, op);
    let shape = |ir: &Ir, value: Value| Shape::from_slice(value.ty(ir).shape(ir));
    let (mut plain, mut packed) = (shape(rw, packing.plain), shape(rw, packing.packed));
    for (outer, &dim) in packing.outer_dims.iter().enumerate().filter(|(_, dim)| packing.tile_of(**dim).is_none()) {
        plain[dim] = known(plain[dim]).unwrap_or(packed[outer]);
        packed[outer] = plain[dim];
    }
    require(plain != shape(rw, packing.plain) || packed != shape(rw, packing.packed))?;
    let shapes = if op.is::<Pack>(rw) { [plain, packed] } else { [packed, plain] };
    let [source, dest] =
        [0, 1].map(|at| Cast::to(rw, op.operand(rw, at).ty(rw).with_shape(rw, &shapes[at]), op.operand(rw, at)));
    set_tensors(rw, op, source, dest);
    Some(())
}

/// Tile sizes that the packed type then knows become static too.
fn absorb_packing_casts(rw: &mut Rewriter, op: Op) -> Option<()> {
    let sources = [0, 1].map(|at| tensor::more_static_source(rw, op.operand(rw, at)));
    sources[0].or(sources[1])?;
    let [source, dest] = [0, 1].map(|at| sources[at].unwrap_or(op.operand(rw, at)));
    let mut packing = Packing::of(rw, op);
    (packing.plain, packing.packed) = if op.is::<Pack>(rw) { (source, dest) } else { (dest, source) };
    let typed = &packing.packed.ty(rw).shape(rw)[packing.outer_dims.len()..];
    packing.tiles.iter_mut().zip(typed).for_each(|(tile, &typed)| *tile = known(typed).map_or(*tile, Mixed::Static));
    let lacks_padding =
        op.cast::<Pack>(rw).is_some_and(|pack| pack.padding_value(rw).is_none()) && packing.has_partial_tiles(rw);
    let implied = packing.packed_shape(packing.plain.ty(rw).shape(rw));
    require(!lacks_padding && purlin_ir::compatible_sizes(&implied, packing.packed.ty(rw).shape(rw)))?;
    let (sizes, operands) = Mixed::split(&packing.tiles);
    rw.set_attr(op, "static_inner_tiles", Attr::int_array(rw, Type::I64, &sizes));
    rw.set_operand_group(op, op.def(rw).signature.operands.len() - 1, &operands);
    set_tensors(rw, op, source, dest);
    Some(())
}
