//! The `bufferization.*` attributes that other ops may carry.

use purlin_interfaces::{EffectKind, own_effects};
use purlin_ir::{Attr, AttrHost, Ir, Op, Result, bail, ensure};

pub(crate) fn verify(ir: &Ir, op: Op, host: AttrHost, name: &str, value: Attr) -> Result {
    match (host, name) {
        (AttrHost::Argument, "writable") => {
            ensure!(
                value.as_bool().is_some(),
                "needs true or false for 'bufferization.writable', found {}",
                value.display(ir)
            );
            ensure!(!op.region(ir, 0).is_empty(ir), "has no body, so its arguments cannot be 'bufferization.writable'");
        }
        (AttrHost::Argument, "access") => {
            let is_known = matches!(value.as_str(ir), Some("none" | "read" | "write" | "read-write"));
            ensure!(
                is_known,
                "needs \"none\", \"read\", \"write\" or \"read-write\" for 'bufferization.access', found {}",
                value.display(ir)
            );
        }
        (AttrHost::Argument, "buffer_layout") => {
            let is_layout = value.layout_rank(ir).is_some();
            ensure!(is_layout, "needs a memref layout for 'bufferization.buffer_layout', found {}", value.display(ir));
        }
        (AttrHost::Op, "manual_deallocation") => {
            let mut effects = own_effects(ir, op).into_iter().flatten();
            let manages_memory = effects.any(|effect| matches!(effect.kind, EffectKind::Allocate | EffectKind::Free));
            ensure!(
                manages_memory,
                "neither allocates nor frees, so it cannot have 'bufferization.manual_deallocation'"
            );
        }
        (AttrHost::Result, _) => {}
        _ => bail!("has the attribute 'bufferization.{name}', which is unknown in this place"),
    }
    Ok(())
}
