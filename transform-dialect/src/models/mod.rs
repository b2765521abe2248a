//! What the stock transform ops do. Only the modules behind features know a payload dialect.

#[cfg(feature = "bufferization")]
mod bufferization;
mod control;
#[cfg(feature = "loops")]
mod loops;
mod navigation;
mod reporting;
mod rewriting;
#[cfg(feature = "loops")]
mod structured;

use purlin_ir::{Context, OpDef};

use crate::Transform;

type Models<'a> = &'a [(&'static OpDef, &'static dyn Transform)];

fn attach(ctx: &mut Context, models: Models) {
    models.iter().for_each(|&(def, model)| ctx.attach_to::<dyn Transform>(&[def], model));
}

pub(crate) fn register(ctx: &mut Context) {
    for def in crate::ops::ALL[4..].iter().copied().flatten() {
        if def.name.starts_with("transform.apply_patterns.") {
            ctx.attach_to::<dyn crate::PatternGroup>(
                &[def],
                &|_: &purlin_ir::Ir, _, _: &mut purlin_passes::PatternSet| {},
            );
        } else {
            attach(ctx, &[(def, &|_: &mut crate::Step| crate::abort!("is not implemented"))]);
        }
    }
    control::register(ctx);
    navigation::register(ctx);
    reporting::register(ctx);
    rewriting::register(ctx);
    #[cfg(feature = "loops")]
    {
        purlin_loops::register(ctx);
        loops::register(ctx);
        structured::register(ctx);
    }
    #[cfg(feature = "bufferization")]
    bufferization::register(ctx);
}
