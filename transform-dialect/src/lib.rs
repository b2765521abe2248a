//! The transform dialect: scripts that pick ops of a payload through handles, and transform them.

mod effects;
mod handles;
mod ops;
mod syntax;
mod verify;

pub use effects::{HANDLE_MAPPING, HandleEffects, PAYLOAD, Payload, consumes, is_transform_op};
pub use handles::*;
pub use ops::*;
use purlin_ir::Context;

/// Adds the dialect to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("transform") {
        return;
    }
    handles::register(ctx);
    ctx.register_attr(&syntax::PARAM_OPERAND);
    for defs in ops::ALL {
        ctx.register_ops(defs);
    }
    effects::register(ctx);
}
