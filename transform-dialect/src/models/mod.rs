//! What the stock transform ops do. Only the modules behind features know a payload dialect.

#[cfg(feature = "bufferization")]
mod bufferization;
mod control;
#[cfg(feature = "loops")]
mod loops;
#[cfg(feature = "loops")]
mod matchers;
mod navigation;
#[cfg(feature = "loops")]
mod patterns;
mod reporting;
mod rewriting;
#[cfg(feature = "loops")]
mod schedules;
#[cfg(feature = "loops")]
mod structured;

use purlin_ir::{Context, OpDef};

use crate::Transform;

type Models<'a> = &'a [(&'static OpDef, &'static dyn Transform)];

fn attach(ctx: &mut Context, models: Models) {
    models.iter().for_each(|&(def, model)| ctx.attach_to::<dyn Transform>(&[def], model));
}

pub(crate) fn register(ctx: &mut Context) {
    control::register(ctx);
    navigation::register(ctx);
    reporting::register(ctx);
    rewriting::register(ctx);
    #[cfg(feature = "loops")]
    {
        purlin_loops::register(ctx);
        loops::register(ctx);
        matchers::register(ctx);
        patterns::register(ctx);
        schedules::register(ctx);
        structured::register(ctx);
    }
    #[cfg(feature = "bufferization")]
    bufferization::register(ctx);
}
