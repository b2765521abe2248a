//! Constants that are rearranged, or read as other elements.

use purlin_interfaces::{Folded, is_small_enough_to_fold, require};
use purlin_ir::number::{ApInt, Float, Scalar};
use purlin_ir::{Attr, Context, Ir, Limit, Op, Type};
use purlin_ub::is_poison;

use crate::*;

/// The elements of a constant that folding an insertion copies. Past it, that is done only for its last use.
pub(super) const COPIED_VECTOR_CONSTANT: Limit = Limit::new("copied-vector-constant", 256);

/// The result of an op whose only operand is a splat or poison.
pub(super) fn fold_uniform(ir: &Ir, op: Op, source: Option<Attr>) -> Option<Folded> {
    if is_poison(ir, source?) {
        return source.map(Folded::Attr);
    }
    Some(Attr::splat(ir, op.result(ir, 0).ty(ir), source?.as_scalar_or_splat(ir)?).into())
}

/// The result of a [`Rearranging`] op on constants. Poison may be any value, so it takes that of another element.
pub(super) fn fold_rearranged(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let ty = op.result(ir, 0).ty(ir);
    require(!constants.contains(&None) && !is_scalable(ir, ty) && is_small_enough_to_fold(ir, ty))?;
    let element =
        |constant: Attr, index: &[i64]| constant.as_scalar_or_splat(ir).or_else(|| constant.element_at(ir, index));
    let Some(&defined) = constants.iter().flatten().find(|&&constant| !is_poison(ir, constant)) else {
        return constants[0].map(Folded::Attr);
    };
    let filler = element(defined, &vec![0; defined.ty(ir)?.rank(ir)])?;
    let mut elements = Vec::new();
    for index in indices_of(ty.shape(ir)) {
        elements.push(match Rearranging(op).origin(ir, 0, &index) {
            Some((operand, at)) if !is_poison(ir, constants[operand]?) => element(constants[operand]?, &at)?,
            _ => filler.clone(),
        });
    }
    Some(Attr::dense_from_scalars(ir, ty, elements).into())
}

/// The bits of a row of numbers, lowest first, as numbers of another type.
pub fn bitcast_row(ctx: &Context, row: &[Scalar], element: Type) -> Option<Vec<Scalar>> {
    let (from, to) = (row.first()?.to_bits().width(), element.bit_width(ctx).filter(|&width| width > 0)?);
    let (total, common) = (u64::from(from) * row.len() as u64, from + to);
    let mut numbers = Vec::new();
    for start in (0..total).step_by(to as usize) {
        let mut bits = ApInt::zero(common);
        for position in start / u64::from(from)..(start + u64::from(to)).div_ceil(from.into()) {
            let (piece, piece_start) =
                (row.get(position as usize)?.to_bits().zext_or_trunc(common), position * u64::from(from));
            let placed = match piece_start.checked_sub(start) {
                Some(above) => piece.shl(above as u32),
                None => piece.lshr((start - piece_start) as u32),
            };
            bits = bits.or(&placed);
        }
        let bits = bits.zext_or_trunc(to);
        numbers.push(match element.float_format(ctx) {
            Some(format) => Float::from_bits(format, bits.to_u128()?).into(),
            None => bits.into(),
        });
    }
    Some(numbers)
}
