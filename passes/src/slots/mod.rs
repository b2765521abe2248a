//! Variables in memory: `--sroa` splits an aggregate into a slot for each part, and `--mem2reg` turns slots into values.

mod joins;
mod promote;
mod split;

use purlin_ir::pass::{PassDef, PassOptions, per_function};

pub use promote::promote_slots;
pub use split::split_aggregates;

#[derive(PassOptions)]
struct PromotionOptions {
    /// Accepted; blocks are never merged or erased.
    #[option(name = "region-simplify", default = "true")]
    _region_simplify: bool,
}

/// `--mem2reg`.
pub static MEM2REG: PassDef = PassDef {
    name: "mem2reg",
    summary: "Turn stack slots that are only loaded and stored into values, also across loops and conditionals",
    anchor: None,
    options: PromotionOptions::DECLARED,
    build: |_, options| {
        options.read::<PromotionOptions>()?;
        per_function(promote_slots)
    },
};

/// `--sroa`.
pub static SROA: PassDef = PassDef {
    name: "sroa",
    summary: "Split a stack allocation that is only accessed at constant indices into one for each element",
    anchor: None,
    options: &[],
    build: |_, _| {
        per_function(|rw, root| {
            split_aggregates(rw, root);
            Ok(())
        })
    },
};
