//! Masks that are constant, parts of masks, and masks that hide nothing.

use purlin_arith::{CmpI, Constant, MulI, Select, SubI};
use purlin_interfaces::{Fold, Folded, Mixed, MixedList, folded, require};
use purlin_ir::number::ApInt;
use purlin_ir::{Attr, Context, Ir, Op, Point, Rewriter, Type, Value, Values};
use purlin_passes::PatternSet;

use super::replace;
use crate::mask::build_constant_mask;
use crate::*;

pub(super) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Fold, ConstantMask>(&fold_constant_mask);
    PatternSet::register_folds(ctx, |set, ctx| set.add(ctx, remove_needless_mask));
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add(ctx, constant_bounds_to_constant_mask);
        set.add(ctx, part_of_mask);
        set.add(ctx, block_of_mask);
        set.add(ctx, transpose_of_mask);
        set.add(ctx, mask_without_trailing_units);
        set.add(ctx, compare_steps);
    });
}

fn uniform(rw: &mut Rewriter, ty: Type, is_set: bool) -> Value {
    Constant::of(rw, Attr::splat(rw, ty, is_set.into()))
}

fn fold_constant_mask(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    let mask = op.result(ir, 0);
    Some(Attr::splat(ir, mask.ty(ir), uniform_mask(ir, mask)?.into()).into())
}

/// The `n` of a value that is `n * vscale`.
pub fn vscale_multiple(ir: &Ir, value: Value) -> Option<i64> {
    let is_vscale = |value: Value| value.defined_by::<VScale>(ir).is_some();
    if is_vscale(value) {
        return Some(1);
    }
    let product = value.defined_by::<MulI>(ir)?;
    let (lhs, rhs) = (product.lhs(ir), product.rhs(ir));
    if is_vscale(lhs) { rhs.constant_int(ir) } else { lhs.constant_int(ir).filter(|_| is_vscale(rhs)) }
}

fn constant_bounds_to_constant_mask(rw: &mut Rewriter, op: CreateMask) -> Option<()> {
    let ty = op.result(rw).ty(rw);
    let bound = |(&bound, (size, scalable)): (&Value, Dimension)| match bound.constant_int(rw) {
        Some(constant) => (!scalable || constant <= 0).then_some(constant),
        None => vscale_multiple(rw, bound).filter(|&multiple| multiple >= size),
    };
    let bounds: Vec<i64> =
        op.bounds(rw).iter().zip(dimensions(rw, ty).chain([UNIT])).map(bound).collect::<Option<_>>()?;
    replace(rw, op, |rw| build_constant_mask(rw, ty, &bounds))
}

/// The bounds of either kind of mask. Those of a constant mask are static, and count `vscale` times if scalable.
fn bounds_of(ir: &Ir, mask: Value) -> Option<MixedList> {
    match mask.defined_by::<ConstantMask>(ir) {
        Some(constant) => Some(constant.mask_dim_sizes(ir).iter().map(|&size| size.into()).collect()),
        None => mask_bounds(ir, mask),
    }
}

/// Replaces an op by the mask whose bounds are derived from those that [`bounds_of`] gave.
fn replace_by_mask(rw: &mut Rewriter, op: Op, bounds: &[Mixed]) -> Option<()> {
    let (ty, (statics, values)) = (op.result(rw, 0).ty(rw), Mixed::split(bounds));
    replace(
        rw,
        op,
        |rw| if values.is_empty() { build_constant_mask(rw, ty, &statics) } else { build_mask(rw, ty, bounds) },
    )
}

fn part_of_mask(rw: &mut Rewriter, op: Extract) -> Option<()> {
    let (bounds, ty, position) = (bounds_of(rw, op.source(rw))?, op.result(rw).ty(rw), op.position(rw));
    let is_constant_mask = op.source(rw).defined_by::<ConstantMask>(rw).is_some();
    require(!position.is_empty() && (is_constant_mask || ty.is_vector(rw)))?;
    let mut is_clear = uniform_mask(rw, op.source(rw)) == Some(false);
    let mut is_known = true;
    for ((index, bound), (size, scalable)) in position.iter().zip(&bounds).zip(dimensions(rw, op.source(rw).ty(rw))) {
        match (index.constant(rw), bound.constant(rw)) {
            (_, Some(bound)) if bound >= size && (is_constant_mask || !scalable) => {}
            (Some(index), Some(bound)) => is_clear |= index >= bound,
            _ => is_known = false,
        }
    }
    require(is_clear || is_known)?;
    if is_clear || position.len() == bounds.len() {
        return replace(rw, op, |rw| uniform(rw, ty, !is_clear));
    }
    replace_by_mask(rw, op.0, &bounds[position.len()..])
}

fn block_of_mask(rw: &mut Rewriter, op: ExtractStridedSlice) -> Option<()> {
    let mut bounds = bounds_of(rw, op.source(rw))?;
    for (bound, offset) in bounds.iter_mut().zip(op.offsets(rw)) {
        *bound = match *bound {
            Mixed::Static(bound) => (bound - offset).into(),
            Mixed::Dynamic(value) => {
                let offset = Constant::index(rw, offset);
                let difference = SubI::build(rw, value, offset);
                folded(rw, difference).into()
            }
        };
    }
    replace_by_mask(rw, op.0, &bounds)
}

fn transpose_of_mask(rw: &mut Rewriter, op: Transpose) -> Option<()> {
    let bounds = bounds_of(rw, op.source(rw)).filter(|_| !op.permutation(rw).is_empty())?;
    replace_by_mask(rw, op.0, &op.permutation(rw).iter().map(|&dim| bounds[dim as usize]).collect::<MixedList>())
}

fn mask_without_trailing_units(rw: &mut Rewriter, op: ShapeCast) -> Option<()> {
    let (bounds, (from, to)) = (bounds_of(rw, op.source(rw))?, purlin_shaped::conversion_types(rw, op.0));
    let kept = to.rank(rw);
    require(kept > 0 && kept < from.rank(rw) && dimensions(rw, from).take(kept).eq(dimensions(rw, to)))?;
    require(bounds[kept..].iter().all(|bound| bound.constant(rw).is_some_and(|bound| bound >= 1)))?;
    replace_by_mask(rw, op.0, &bounds[..kept])
}

/// A comparison of `0, 1, 2, ...` with a constant that has one answer for all lanes.
fn compare_steps(rw: &mut Rewriter, compare: CmpI) -> Option<()> {
    let (steps, ty) = (compare.lhs(rw).defined_by::<Step>(rw)?, compare.result(rw).ty(rw));
    let limit = compare.rhs(rw).constant(rw)?.as_splat(rw)?.as_int()?.clone();
    let last = ApInt::new(64, steps.result(rw).ty(rw).shape(rw)[0] - 1);
    // The answer can change only at the limit, so the two ends and the lane nearest to the limit decide it.
    let lanes = [ApInt::zero(64), limit.umin(&last), last];
    let answers = lanes.map(|lane| compare.predicate(rw).comparison().holds(&lane, &limit));
    require(!is_scalable(rw, ty) && answers == [answers[0]; 3])?;
    replace(rw, compare, |rw| uniform(rw, ty, answers[0]))
}

fn remove_needless_mask(rw: &mut Rewriter, op: Mask) -> Option<()> {
    let (mask, mut values) = (op.mask(rw), Values::from_slice(op.terminator(rw).operands(rw)));
    match (op.masked_op(rw), op.passthru(rw)) {
        (Some(masked), _) => {
            require(uniform_mask(rw, mask)?)?;
            rw.move_op(masked, Point::Before(op.0));
        }
        (None, Some(passthru)) => {
            require(passthru.ty(rw).with_element(rw, Type::I1) == mask.ty(rw))?;
            values[0] = Select::build(rw, mask, values[0], passthru).result(rw);
        }
        (None, None) => {}
    }
    rw.replace_op(op.0, &values);
    Some(())
}
