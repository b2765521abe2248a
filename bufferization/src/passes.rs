//! This crate's functions as passes, under MLIR's names and with its options.

use purlin_ir::pass::{PassDef, PassOptions, from_fn};
use purlin_ir::{Context, Op, Result, Rewriter};
use purlin_passes::{canonicalize, eliminate_common_subexpressions};

use crate::buffers::{self, OutParams, StackLimits};
use crate::dealloc::{lower_deallocations, simplify_deallocations};
use crate::deallocate;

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
    ctx.register_pass(&crate::one_shot::ONE_SHOT_BUFFERIZE);
    PASSES.iter().for_each(|pass| ctx.register_pass(pass));
    #[cfg(feature = "tensor")]
    crate::prepare::PASSES.iter().for_each(|pass| ctx.register_pass(pass));
}

#[derive(PassOptions)]
struct DeallocationOptions {
    /// Accepted; all functions keep the one calling convention.
    #[option(name = "private-function-dynamic-ownership")]
    _dynamic_ownership: bool,
}

#[derive(PassOptions)]
struct ReallocOptions {
    /// Free the old buffer.
    #[option(default = "true")]
    emit_deallocs: bool,
}

static PASSES: &[PassDef] = &[
    PassDef {
        name: "buffer-deallocation-pipeline",
        summary: "Free each buffer right after its last use, and tidy up",
        anchor: None,
        options: DeallocationOptions::DECLARED,
        build: |_, _| from_fn(deallocation_pipeline),
    },
    PassDef {
        name: "ownership-based-buffer-deallocation",
        summary: "Free each buffer right after its last use",
        anchor: None,
        options: DeallocationOptions::DECLARED,
        build: |_, _| from_fn(deallocate),
    },
    plain_pass!(
        "buffer-deallocation-simplification",
        simplify_deallocations,
        "Drop decided comparisons from bufferization.dealloc"
    ),
    PassDef {
        name: "bufferization-lower-deallocations",
        summary: "Lower bufferization.dealloc to memref.dealloc",
        anchor: None,
        options: &[],
        build: |_, _| from_fn(lower_deallocations),
    },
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
        build: |_, _| from_fn(buffers::lower_to_memrefs),
    },
    PassDef {
        name: "expand-realloc",
        summary: "Expand memref.realloc to an allocation and a copy where the buffer grows",
        anchor: None,
        options: ReallocOptions::DECLARED,
        build: |_, options| {
            let ReallocOptions { emit_deallocs: frees } = options.read()?;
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
        options: StackLimits::DECLARED,
        build: |_, options| {
            let limits: StackLimits = options.read()?;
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
        options: OutParams::DECLARED,
        build: |_, options| {
            let choices: OutParams = options.read()?;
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
    lower_deallocations(rw, root)?;
    canonicalize(rw, root)?;
    deallocate(rw, root)?;
    eliminate_common_subexpressions(rw, root);
    canonicalize(rw, root)
}
