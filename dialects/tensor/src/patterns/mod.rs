//! The canonical forms.

mod casts;
mod elements;
mod pads;
mod reshapes;
mod slices;

pub use casts::absorb_tensor_casts;
use purlin_ir::Context;
use purlin_passes::PatternSet;

pub(crate) fn register(ctx: &mut Context) {
    PatternSet::register_folds(ctx, |set, ctx| {
        set.add(ctx, elements::dim_of_forgetful_cast);
        set.add(ctx, reshapes::reshape_of_reshape);
        set.add(ctx, slices::overwritten_insert);
    });
    PatternSet::register_canonical(ctx, |set, ctx| {
        for add in [casts::add, elements::add, pads::add, reshapes::add, slices::add] {
            add(set, ctx);
        }
    });
}
