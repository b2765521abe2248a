//! Views of memrefs, as arithmetic on offsets, sizes, strides and indices.

mod aliases;
mod metadata;

pub use aliases::alias_folds;
pub use metadata::{StridedLayout, expand_reshape, expand_view, metadata_expansions};
use purlin_ir::pass::PassDef;
use purlin_passes::{PatternSet, pattern_pass};

pub(crate) static PASSES: [PassDef; 3] = [
    PassDef {
        name: "memref-expand",
        summary: "Rewrite memref.reshape to a known rank as memref.reinterpret_cast",
        anchor: None,
        options: &[],
        build: |ctx, _| {
            let mut patterns = PatternSet::default();
            patterns.add(ctx, expand_reshape);
            crate::expansion_pass(patterns)
        },
    },
    PassDef {
        name: "expand-strided-metadata",
        summary: "Rewrite each view as its base buffer with an offset, sizes and strides that are computed",
        anchor: None,
        options: &[],
        build: |ctx, _| pattern_pass(metadata_expansions(ctx)),
    },
    PassDef {
        name: "fold-memref-alias-ops",
        summary: "Make loads, stores and subviews of a view use its source",
        anchor: None,
        options: &[],
        build: |ctx, _| pattern_pass(alias_folds(ctx)),
    },
];
