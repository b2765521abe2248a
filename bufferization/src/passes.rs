//! This crate's functions as passes, under MLIR's names and with its options.

use purlin_ir::pass::{self, PassDef, PassOption, from_fn};
use purlin_ir::{Context, Op, Result, Rewriter, ensure};
use purlin_passes::{canonicalize, eliminate_common_subexpressions};

use crate::analysis::{Annotations, annotate};
use crate::buffers::{self, OutParams, StackLimits};
use crate::dealloc::{lower_deallocations, simplify_deallocations};
use crate::{Analysis, Layout, MemorySpace, Options, Order, bufferize, deallocate};

/// A pass with no options that cannot fail.
macro_rules! plain_pass {
    ($name:literal, $run:expr, $summary:literal) => {
        PassDef {
            name: $name,
            summary: $summary,
            anchor: None,
            options: &[],
            build: |_, _| {
                from_fn(|rw, op| {
                    $run(rw, op);
                    Ok(())
                })
            },
        }
    };
}
#[cfg(feature = "tensor")]
pub(crate) use plain_pass;

pub(crate) fn register(ctx: &mut Context) {
    PASSES.iter().for_each(|pass| ctx.register_pass(pass));
    #[cfg(feature = "tensor")]
    crate::lean::PASSES.iter().for_each(|pass| ctx.register_pass(pass));
}

const OWNERSHIP: &[PassOption] = &[PassOption::new(
    "private-function-dynamic-ownership",
    "false",
    "Accepted; all functions keep the one calling convention",
)];

static PASSES: &[PassDef] = &[
    ONE_SHOT_BUFFERIZE,
    PassDef {
        name: "buffer-deallocation-pipeline",
        summary: "Free each buffer right after its last use, and tidy up",
        anchor: None,
        options: OWNERSHIP,
        build: |_, _| from_fn(deallocation_pipeline),
    },
    PassDef {
        name: "ownership-based-buffer-deallocation",
        summary: "Free each buffer right after its last use",
        anchor: None,
        options: OWNERSHIP,
        build: |_, _| from_fn(deallocate),
    },
    plain_pass!(
        "buffer-deallocation-simplification",
        simplify_deallocations,
        "Drop decided comparisons from bufferization.dealloc"
    ),
    plain_pass!(
        "bufferization-lower-deallocations",
        lower_deallocations,
        "Lower bufferization.dealloc to memref.dealloc"
    ),
    plain_pass!(
        "buffer-hoisting",
        buffers::hoist_allocations,
        "Move allocations up to a block that dominates their aliases"
    ),
    plain_pass!(
        "buffer-loop-hoisting",
        buffers::hoist_allocations_from_loops,
        "Move allocations out of sequential loops"
    ),
    plain_pass!("optimize-allocation-liveness", buffers::free_early, "Move each free up to its buffer's last use"),
    plain_pass!("plan-memory", crate::plan_memory, "Pack each function's static temporaries into one allocation"),
    plain_pass!("explain-copies", report_copies, "Give a remark for each copy, with its size and its reason"),
    PassDef {
        name: "drop-equivalent-buffer-results",
        summary: "Remove results that are always one of the function's arguments",
        anchor: None,
        options: &[],
        build: |_, _| from_fn(buffers::drop_equivalent_results),
    },
    PassDef {
        name: "convert-bufferization-to-memref",
        summary: "Lower bufferization.clone and bufferization.dealloc to memref ops",
        anchor: None,
        options: &[],
        build: |_, _| {
            from_fn(|rw, op| {
                lower_deallocations(rw, op);
                buffers::lower_clones(rw, op)
            })
        },
    },
    PassDef {
        name: "expand-realloc",
        summary: "Expand memref.realloc to an allocation and a copy where the buffer grows",
        anchor: None,
        options: &[PassOption::new("emit-deallocs", "true", "Free the old buffer")],
        build: |_, options| {
            let frees = options.flag("emit-deallocs")?;
            from_fn(move |rw, op| {
                buffers::expand_reallocs(rw, op, |_| frees);
                Ok(())
            })
        },
    },
    PassDef {
        name: "promote-buffers-to-stack",
        summary: "Turn small allocations that stay in their scope into stack allocations",
        anchor: None,
        options: &[
            PassOption::new("max-alloc-size-in-bytes", "1024", "The largest static buffer to promote"),
            PassOption::new("max-rank-of-allocated-memref", "1", "The highest rank of a dynamic buffer to promote"),
        ],
        build: |_, options| {
            let limits = StackLimits {
                bytes: options.number("max-alloc-size-in-bytes")?,
                rank: options.number("max-rank-of-allocated-memref")?,
            };
            from_fn(move |rw, op| {
                buffers::promote_to_stack(rw, op, limits);
                Ok(())
            })
        },
    },
    PassDef {
        name: "buffer-results-to-out-params",
        summary: "Turn memref results into arguments that the caller allocates",
        anchor: None,
        options: &[
            PassOption::new("add-result-attr", "false", "Mark the new arguments with bufferize.result"),
            PassOption::new("hoist-static-allocs", "false", "Compute a static result straight in its argument"),
            PassOption::new("hoist-dynamic-allocs", "false", "Do so too where the sizes are arguments"),
            PassOption::new("modify-public-functions", "false", "Change public functions too"),
        ],
        build: |_, options| {
            let choices = OutParams {
                marks: options.flag("add-result-attr")?,
                hoists_static: options.flag("hoist-static-allocs")?,
                hoists_dynamic: options.flag("hoist-dynamic-allocs")?,
                changes_public: options.flag("modify-public-functions")?,
            };
            from_fn(move |rw, op| buffers::results_to_out_params(rw, op, choices))
        },
    },
];

fn report_copies(rw: &mut Rewriter, root: Op) {
    crate::warn_of_tensors(
        rw,
        root,
        "copies of tensors are not decided yet; put --explain-copies after the pass that bufferizes",
    );
    crate::explain_copies(rw, root).into_iter().for_each(|remark| rw.report(remark));
}

fn deallocation_pipeline(rw: &mut Rewriter, root: Op) -> Result {
    lower_deallocations(rw, root);
    canonicalize(rw, root)?;
    deallocate(rw, root)?;
    eliminate_common_subexpressions(rw, root);
    canonicalize(rw, root)
}

const ONE_SHOT_BUFFERIZE: PassDef = PassDef {
    name: "one-shot-bufferize",
    summary: "Turn tensors into buffers, in place wherever that is safe",
    anchor: None,
    options: &[
        PassOption::new("bufferize-function-boundaries", "false", "Bufferize signatures and calls too"),
        PassOption::new(
            "function-boundary-type-conversion",
            "infer-layout-map",
            "Or identity-layout-map, fully-dynamic-layout-map",
        ),
        PassOption::new(
            "unknown-type-conversion",
            "fully-dynamic-layout-map",
            "Or identity-layout-map: for tensors that remain",
        ),
        PassOption::new("allow-unknown-ops", "false", "Leave ops that have no model on tensors"),
        PassOption::new("allow-return-allocs-from-loops", "true", "Accepted; a loop may always yield another buffer"),
        PassOption::new("dialect-filter", "", "Bufferize only ops of these dialects"),
        PassOption::new("copy-before-write", "false", "Give every write a new buffer"),
        PassOption::new("no-analysis-func-filter", "", "Do so only in these functions"),
        PassOption::new("check-parallel-regions", "true", "Keep parallel iterations from writing to one buffer"),
        PassOption::new("must-infer-memory-space", "false", "Fail where no op gives a memory space"),
        PassOption::new("use-encoding-for-memory-space", "false", "Take memory spaces from tensor encodings"),
        PassOption::new("buffer-alignment", "64", "The alignment of new buffers"),
        PassOption::new("analysis-heuristic", "bottom-up", "Or top-down, bottom-up-from-terminators, fuzzer"),
        PassOption::new("analysis-fuzzer-seed", "0", "The seed of the fuzzer's order"),
        PassOption::new("test-analysis-only", "false", "Only mark each operand as in place or not"),
        PassOption::new("print-conflicts", "false", "Mark the ops of each conflict too"),
        PassOption::new("dump-alias-sets", "false", "Mark each tensor with those that may share its buffer"),
    ],
    build: |_, given| {
        let options = read_options(given)?;
        let (conflicts, alias_sets) = (given.flag("print-conflicts")?, given.flag("dump-alias-sets")?);
        if !given.flag("test-analysis-only")? {
            ensure!(!conflicts && !alias_sets, "'print-conflicts' and 'dump-alias-sets' need 'test-analysis-only'");
            return from_fn(move |rw, op| bufferize(rw, op, &options));
        }
        ensure!(!options.copy_before_write, "'copy-before-write' leaves no analysis for 'test-analysis-only' to show");
        from_fn(move |rw, op| {
            let analysis = Analysis::new(rw, op, &options)?;
            annotate(rw, op, &analysis, Annotations { summaries: options.function_boundaries, conflicts, alias_sets });
            Ok(())
        })
    },
};

fn read_options(given: &pass::Options) -> Result<Options> {
    let layouts = [
        ("identity-layout-map", Layout::Identity),
        ("fully-dynamic-layout-map", Layout::FullyDynamic),
        ("infer-layout-map", Layout::Infer),
    ];
    let orders = [
        ("bottom-up", Order::BottomUp),
        ("top-down", Order::TopDown),
        ("bottom-up-from-terminators", Order::FromTerminators),
        ("fuzzer", Order::Random(given.number("analysis-fuzzer-seed")?)),
    ];
    let memory_space = match (given.flag("must-infer-memory-space")?, given.flag("use-encoding-for-memory-space")?) {
        (true, true) => {
            purlin_ir::bail!("'must-infer-memory-space' and 'use-encoding-for-memory-space' exclude each other")
        }
        (true, false) => MemorySpace::MustInfer,
        (false, true) => MemorySpace::Encoding,
        (false, false) => MemorySpace::Default,
    };
    given.flag("allow-return-allocs-from-loops")?;
    Ok(Options {
        function_boundaries: given.flag("bufferize-function-boundaries")?,
        // As in MLIR, where a nested module is often a kernel that has a pipeline of its own.
        nested_modules: !given.flag("bufferize-function-boundaries")?,
        boundary_layout: given.choice("function-boundary-type-conversion", &layouts)?,
        unknown_layout: given.choice("unknown-type-conversion", &layouts[..2])?,
        allow_unknown_ops: given.flag("allow-unknown-ops")?,
        dialects: given.list("dialect-filter")?,
        copy_before_write: given.flag("copy-before-write")?,
        unanalysed_functions: given.list("no-analysis-func-filter")?,
        check_parallel_regions: given.flag("check-parallel-regions")?,
        order: given.choice("analysis-heuristic", &orders)?,
        memory_space,
        alignment: given.number("buffer-alignment")?,
        ..Options::default()
    })
}
