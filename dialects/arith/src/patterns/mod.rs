//! The canonical forms.

mod arithmetic;
mod casts;
mod compare;
mod select;

use purlin_ir::Context;
use purlin_passes::PatternSet;

use crate::ops::*;

pub(crate) fn register(ctx: &mut Context) {
    PatternSet::register_folds(ctx, |set, ctx| {
        set.add(ctx, compare::move_constant_right);
        set.add_for(ctx, &[ExtSI::DEF, ExtUI::DEF, TruncI::DEF, TruncF::DEF], casts::merge_casts);
    });
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add_for(ctx, &[AddI::DEF, SubI::DEF], arithmetic::merge_added_constants);
        set.add(ctx, arithmetic::add_negated_product);
        set.add(ctx, arithmetic::subtract_minuend);
        set.add(ctx, arithmetic::merge_constant_factors);
        set.add(ctx, arithmetic::drop_unused_carry);
        set.add(ctx, arithmetic::drop_unused_high_half);
        set.add(ctx, arithmetic::signed_product_with_one);
        set.add(ctx, compare::negate_comparison);
        set.add_for(ctx, &[AndI::DEF, OrI::DEF, XOrI::DEF], casts::narrow_bitwise_op);
        set.add_for(ctx, &[MulF::DEF, DivF::DEF], arithmetic::cancel_negations);
        set.add_for(ctx, &[IndexCast::DEF, IndexCastUI::DEF, Bitcast::DEF], casts::merge_casts);
        set.add(ctx, casts::truncated_shift_ignores_sign);
        set.add(ctx, compare::compare_before_extension);
        set.add(ctx, compare::compare_before_conversion);
        set.add(ctx, select::skip_nested_select);
        set.add(ctx, select::select_on_negation);
        set.add(ctx, select::select_of_bits);
    });
}
