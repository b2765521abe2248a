//! The folds and canonical forms.

mod fills;
mod moves;
mod packs;
mod shapes;

use purlin_interfaces::{Fold, Folded, folded_index};
use purlin_ir::{Attr, Context, Ir, Op, OpView};
use purlin_passes::PatternSet;
use purlin_shaped::fold_splat_source;

use crate::Structured;
use crate::ops::{Index, Pack, Softmax, Transpose, Unpack};

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Fold, Index>(&index_of_unit_loop);
    ctx.attach::<dyn Fold, Transpose>(&identity_transpose);
    ctx.attach_to::<dyn Fold>(&[Pack::DEF, Unpack::DEF], &repacked_splat);
    let on_buffers = [Structured::DEFS, &[Softmax::DEF]].concat();
    PatternSet::register_folds(ctx, |set, ctx| set.add_for(ctx, &on_buffers, shapes::absorb_buffer_casts));
    PatternSet::register_canonical(ctx, |set, ctx| {
        for add in [moves::add, fills::add, packs::add, shapes::add] {
            add(set, ctx);
        }
    });
}

fn index_of_unit_loop(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    let extents = op.parent_op(ir)?.cast::<Structured>(ir)?.static_extents(ir);
    (extents.get(Index(op).dim(ir) as usize) == Some(&1)).then(|| folded_index(ir, 0.into()))
}

fn identity_transpose(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    let is_identity = Transpose(op).permutation(ir).is_sorted() && Structured(op).only_moves_input(ir);
    (is_identity && !op.results(ir).is_empty()).then(|| op.operand(ir, 0).into())
}

fn repacked_splat(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    if let Some(padding) = op.cast::<Pack>(ir).and_then(|pack| pack.padding_value(ir)) {
        let element = Attr::scalar(ir, padding.ty(ir), constants[0]?.as_splat(ir)?);
        constants[2].filter(|&padding| padding == element)?;
    }
    fold_splat_source(ir, op, constants)
}
