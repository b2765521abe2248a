//! This crate's rewrites as passes, under MLIR's names and with its options.

use purlin_interfaces::{MixedList, Slice, reify_sizes, require, sizes_of};
use purlin_ir::pass::{PassDef, PassOptions, from_local_fn};
use purlin_ir::{Context, OpDef, Rewriter, Values};
use purlin_linalg::{Fill, Generic, Structured};
use purlin_passes::{GreedyOptions, Growth, PatternSet, apply_patterns, pattern_pass};
use purlin_tensor::{CollapseShape, Empty, ExpandShape, Generate, InsertSlice, Pad};

use crate::constants::fold_constant_op;
use crate::expansion::{absorb_collapse, absorb_expansion};
use crate::nest::payload;
use crate::operands::{detach_inits, inline_uniform_inputs, move_read_inits_to_inputs};
use crate::specialize::unfold_maps;
use crate::{RankReduction, add_unit_dim_cleanup, add_unit_dim_removal, fuse_producer, specialize};

#[derive(PassOptions)]
struct UnitDimOptions {
    /// Drop dimensions by slices, not by reshapes.
    use_rank_reducing_slices: bool,
}

/// A pass with no options that applies the patterns which a function adds.
macro_rules! patterns {
    ($name:literal, $add:expr, $summary:literal) => {
        PassDef {
            name: $name,
            summary: $summary,
            anchor: None,
            options: &[],
            build: |ctx, _| {
                let mut patterns = PatternSet::default();
                $add(&mut patterns, ctx);
                pattern_pass(patterns)
            },
        }
    };
}

pub(crate) static PASSES: &[PassDef] = &[
    PassDef {
        name: "optimize-tensors",
        summary: "Fuse, fold, order and tile ops on tensors, for fewer sweeps and a lower peak of memory",
        anchor: None,
        options: &[],
        build: |_, _| from_local_fn(crate::optimize_tensors),
    },
    patterns!("linalg-fuse-elementwise-ops", add_elementwise_fusion, "Fuse each linalg.generic into its only user"),
    patterns!(
        "linalg-inline-scalar-operands",
        crate::add_scalar_inlining,
        "Read inputs of one element inside the body"
    ),
    patterns!("fold-tensor-subset-ops", crate::add_subset_folds, "Fold slices into transfers and insertions"),
    patterns!("convert-tensor-to-linalg", add_pad_decomposition, "Rewrite tensor.pad as a fill and an insertion"),
    PassDef {
        name: "linalg-specialize-generic-ops",
        summary: "Rewrite each linalg.generic as the named op that it spells out",
        anchor: None,
        options: &[],
        build: |_, _| {
            from_local_fn(|rw, root| {
                for op in root.walk(rw).filter_map(|op| op.cast::<Generic>(rw)).collect::<Vec<_>>() {
                    let op = unfold_maps(rw, op).unwrap_or(op);
                    specialize(rw, op);
                }
                apply_patterns(rw, root, &PatternSet::default(), GreedyOptions::for_cleanup()).map(drop)
            })
        },
    },
    PassDef {
        name: "linalg-fold-unit-extent-dims",
        summary: "Remove loops that run once, and dimensions of size 1",
        anchor: None,
        options: UnitDimOptions::DECLARED,
        build: |ctx, options| {
            let UnitDimOptions { use_rank_reducing_slices } = options.read()?;
            let by = if use_rank_reducing_slices { RankReduction::Slices } else { RankReduction::Reshapes };
            let mut patterns = PatternSet::default();
            add_unit_dim_removal(&mut patterns, ctx, by);
            patterns.add(ctx, move_read_inits_to_inputs);
            add_unit_dim_cleanup(&mut patterns, ctx, by);
            from_local_fn(move |rw, root| {
                purlin_tensor::skip_size_keeping_ops(rw, root);
                apply_patterns(rw, root, &patterns, GreedyOptions::for_cleanup()).map(drop)
            })
        },
    },
];

/// Adds those patterns of `--canonicalize` for some ops that `keep` picks by name.
pub(crate) fn add_canonical(
    patterns: &mut PatternSet,
    ctx: &Context,
    defs: &[&'static OpDef],
    keep: impl Fn(&str) -> bool,
) {
    let canonical = PatternSet::canonical(ctx);
    for &def in defs {
        let all = ctx.kind_of(def).map_or(&[][..], |kind| canonical.for_kind(kind));
        for pattern in all.iter().filter(|pattern| keep(pattern.name)) {
            let apply = pattern.apply.clone();
            patterns.add_for(ctx, &[def], move |rw, op| apply(rw, op));
        }
    }
}

/// Adds the patterns of `--linalg-fuse-elementwise-ops`.
pub fn add_elementwise_fusion(patterns: &mut PatternSet, ctx: &Context) {
    let tidied = [purlin_affine::Apply::DEF, ExpandShape::DEF, CollapseShape::DEF];
    add_canonical(patterns, ctx, &tidied, |_| true);
    patterns.add(ctx, fuse_sole_producer);
    patterns.add(ctx, |rw, op: Generic| inline_uniform_inputs(rw, Structured(op.0)));
    patterns.add(ctx, |rw, op: Generic| detach_inits(rw, Structured(op.0), |_, _| true));
    crate::add_unused_operand_removal(patterns, ctx);
    patterns.add(ctx, absorb_sole_collapse);
    patterns.add(ctx, |rw, reshape: ExpandShape| {
        reshape.0.operand(rw, 0).only_use(rw)?;
        absorb_expansion(rw, reshape).map(drop)
    });
    patterns.add(ctx, |rw, op: Structured| {
        require(payload(rw, op).next().is_none())?;
        fold_constant_op(rw, op, &mut Growth::default())
    });
    add_canonical(patterns, ctx, <Structured as purlin_ir::OpView>::DEFS, |name| !name.contains("fill"));
}

fn fuse_sole_producer(rw: &mut Rewriter, op: Generic) -> Option<()> {
    let is_sole = |operand: &purlin_ir::Use| {
        let producer = operand.value(rw).defined_by::<Generic>(rw);
        producer.is_some_and(|it| it.0.results(rw).iter().flat_map(|result| result.uses(rw)).nth(1).is_none())
    };
    let operand = op.0.operand_uses(rw).filter(is_sole).find(|&operand| crate::can_fuse(rw, operand))?;
    fuse_producer(rw, operand).map(drop)
}

fn absorb_sole_collapse(rw: &mut Rewriter, op: Structured) -> Option<()> {
    let is_sole = |operand: &purlin_ir::Use| {
        operand.value(rw).defined_by::<CollapseShape>(rw).is_some() && operand.value(rw).only_use(rw).is_some()
    };
    let collapsed: Vec<_> = op.0.operand_uses(rw).filter(is_sole).collect();
    collapsed.into_iter().find_map(|operand| absorb_collapse(rw, operand)).map(drop)
}

/// Adds the pattern that rewrites `tensor.pad` as the insertion of its source into a filled tensor.
pub fn add_pad_decomposition(patterns: &mut PatternSet, ctx: &Context) {
    patterns.add(ctx, decompose_pad);
}

fn decompose_pad(rw: &mut Rewriter, pad: Pad) -> Option<()> {
    let (source, ty, body) = (pad.0.operand(rw, 0), pad.result(rw).ty(rw), pad.0.region(rw, 0));
    // The body would run for the source's indices too.
    require(body.ops(rw).all(|op| op.next(rw).is_none() || purlin_interfaces::can_run_unasked(rw, op)))?;
    let crops = |amount: &i64| *amount < 0 && *amount != purlin_ir::DYNAMIC;
    require(!source.ty(rw).shape(rw).contains(&0) && !pad.static_low(rw).iter().chain(pad.static_high(rw)).any(crops))?;
    let sizes = reify_sizes(rw, pad.result(rw))?;
    let open: Vec<usize> = ty.dynamic_dims(rw).collect();
    let dynamic: Values = open.into_iter().map(|dim| sizes[dim].materialize(rw)).collect();
    let padding = pad.uniform_value(rw).filter(|it| it.constant(rw).is_some() || !it.is_defined_inside(rw, pad.0));
    let filled = match padding {
        Some(padding) => {
            let empty = Empty::build(rw, ty, &dynamic).result(rw);
            let padding = padding.constant(rw).map_or(padding, |value| purlin_arith::Constant::of(rw, value));
            Fill::of(rw, padding, empty).0.result(rw, 0)
        }
        None => {
            let generate = Generate::build(rw, ty, &dynamic);
            rw.move_blocks(body, generate.0.region(rw, 0), None);
            generate.result(rw)
        }
    };
    let inner: MixedList = sizes_of(rw, source);
    let part = Slice::dense(pad.low_sizes(rw), inner);
    let inserted = InsertSlice::of(rw, source, filled, &part);
    rw.replace_op_with(pad.0, inserted);
    Some(())
}
