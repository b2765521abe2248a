//! The folds.

use purlin_interfaces::{Fold, Folded, folded_index, require};
use purlin_ir::{Attr, Context, Ir, Op, Value};
use purlin_shaped::sizes::known;
use purlin_shaped::{conversion_types, fold_rank, is_leading, slice_lists};

use crate::ops::*;
use crate::{RESHAPES, given_size};

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Fold, Dim>(&dim);
    ctx.attach::<dyn Fold, Rank>(&fold_rank);
    ctx.attach::<dyn Fold, AssumeAlignment>(&repeated_assumption);
    ctx.attach::<dyn Fold, SubView>(&whole_subview);
    ctx.attach::<dyn Fold, ReinterpretCast>(&same_layout);
    ctx.attach::<dyn Fold, Transpose>(&identity_transpose);
    ctx.attach::<dyn Fold, View>(&whole_view);
    ctx.attach_to::<dyn Fold>(&[Cast::DEF, MemorySpaceCast::DEF], &unchanged_type);
    ctx.attach_to::<dyn Fold>(&[ExpandShape::DEF, CollapseShape::DEF], &reshape);
}

/// The source, which the driver takes only if it has the result's type.
fn unchanged_type(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    Some(op.operand(ir, 0).into())
}

fn reshape(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    RESHAPES.fold(ir, op, None)
}

fn dim(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let (source, dim) = (op.operand(ir, 0), usize::try_from(constants[1]?.as_i64(ir)?).ok()?);
    Some(folded_index(ir, given_size(ir, source, dim)?))
}

/// The elements of the constant global that `buffer` is.
pub fn constant_contents(ir: &Ir, buffer: Value) -> Option<Attr> {
    let access = buffer.defined_by::<GetGlobal>(ir)?;
    let mut globals = access.0.symbol_scope(ir)?.members(ir).filter_map(|op| op.cast::<Global>(ir));
    let name = Some(Attr::string(ir, access.name(ir).as_str(ir)));
    let global = globals.find(|global| global.0.properties(ir)[0] == name)?;
    global.initial_value(ir).filter(|elements| global.constant(ir) && elements.as_dense(ir).is_some())
}

fn repeated_assumption(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    let earlier = op.operand(ir, 0).defined_by::<AssumeAlignment>(ir)?;
    (earlier.alignment(ir) == AssumeAlignment(op).alignment(ir)).then(|| earlier.result(ir).into())
}

fn whole_subview(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    let ((from, to), source) = (conversion_types(ir, op), op.operand(ir, 0));
    require(from == to)?;
    let is_static =
        |(strides, offset): (purlin_ir::Shape, i64)| strides.into_iter().chain([offset]).all(|x| known(x).is_some());
    if to.has_static_shape(ir) && to.strides_and_offset(ir).is_some_and(is_static) {
        return Some(source.into());
    }
    let (inner, slice) = (source.defined_by::<SubView>(ir)?, SubView(op).slice(ir));
    (is_leading(ir, &slice) && slice.sizes == inner.slice(ir).sizes).then_some(source.into())
}

/// The source has the result's type, and that says all about the layout. A dynamic offset equals nothing.
fn same_layout(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    let [offsets, ..] = slice_lists(ir, op);
    let ty = op.result(ir, 0).ty(ir);
    let (strides, offset) = ty.strides_and_offset(ir)?;
    require(offsets.0 == [0] && offset == 0)?;
    require(ty.has_static_shape(ir) && strides.iter().all(|&stride| known(stride).is_some()))?;
    Some(op.operand(ir, 0).into())
}

fn identity_transpose(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    Transpose(op).permutation(ir).is_identity().then(|| op.operand(ir, 0).into())
}

fn whole_view(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let is_whole = op.result(ir, 0).ty(ir).has_static_shape(ir) && constants[1]?.as_i64(ir) == Some(0);
    is_whole.then(|| op.operand(ir, 0).into())
}
