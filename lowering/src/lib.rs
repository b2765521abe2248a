//! Lowerings of each stock dialect to the ones below it.
//!
//! ```
//! use purlin_ir::pass::Pipeline;
//! use purlin_ir::{Context, Ir};
//!
//! let mut ctx = Context::new();
//! purlin_lowering::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "func.func @clear(%buffer: memref<8xf32>, %zero: f32) {
//!        linalg.fill ins(%zero : f32) outs(%buffer : memref<8xf32>)
//!        return
//!      }",
//! )?;
//!
//! let pipeline = Pipeline::parse(&ir, "builtin.module(convert-linalg-to-loops, convert-scf-to-cf)")?;
//! pipeline.run(&mut ir, module, &mut ())?;
//! assert!(module.to_text(&ir).contains("cf.cond_br"));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod affine;
mod approximations;
mod arith;
mod complex;
mod formula;
mod linalg;
mod math;
mod memref;
mod parallel;
mod scf;
pub mod vector;

pub use affine::{expand_expr, expand_map, expand_to_arith, lower_affine};
pub use approximations::vector_math_approximations;
pub use arith::{NarrowFloats, arith_expansions};
pub use complex::{ComplexRange, complex_expansions};
pub use linalg::{LoopKind, structured_to_loops};
pub use math::math_expansions;
pub use memref::{StridedLayout, alias_folds, expand_reshape, expand_view, metadata_expansions};
pub use parallel::forall_to_parallel;
pub use scf::lower_to_branches;

use purlin_ir::pass::{Pass, PassDef, from_fn, per_function};
use purlin_ir::{Location, Op, Result, Rewriter};
use purlin_passes::PatternSet;

static STRIP_DEBUGINFO: PassDef = PassDef {
    name: "strip-debuginfo",
    summary: "Make every location unknown",
    anchor: None,
    options: &[],
    build: |_, _| {
        from_fn(|rw, root| {
            strip_locations(rw, root);
            Ok(())
        })
    },
};

/// Makes the location of every op and block argument in `root` unknown.
pub fn strip_locations(rw: &mut Rewriter, root: Op) {
    for op in root.walk(rw).collect::<Vec<_>>() {
        rw.set_location(op, Location::UNKNOWN);
        for block in op.blocks(rw).collect::<Vec<_>>() {
            (0..block.arguments(rw).len())
                .for_each(|position| rw.set_argument_location(block, position, Location::UNKNOWN));
        }
    }
}

/// Applies patterns that each replace an op by new ones just before it, to those too, and changes nothing else.
pub fn expand_ops(rw: &mut Rewriter, root: Op, patterns: &PatternSet) {
    let mut pending: Vec<Op> = root.walk(rw).filter(|op| !patterns.for_kind(op.kind(rw)).is_empty()).collect();
    while let Some(op) = pending.pop() {
        let (previous, next, Some(block)) = (op.prev(rw), op.next(rw), op.parent_block(rw)) else { continue };
        rw.before(op);
        if patterns.for_kind(op.kind(rw)).iter().any(|pattern| (pattern.apply)(rw, op).is_ok()) {
            let first = previous.map_or(block.first_op(rw), |previous| previous.next(rw));
            pending.extend(std::iter::successors(first, |new| new.next(rw)).take_while(|&new| Some(new) != next));
        }
    }
}

fn expansion_pass(patterns: PatternSet) -> Result<Box<dyn Pass>> {
    per_function(move |rw, root| {
        expand_ops(rw, root, &patterns);
        Ok(())
    })
}

/// Registers the passes of this crate, and the dialects that they read and build.
pub fn register(ctx: &mut purlin_ir::Context) {
    purlin_func::register(ctx);
    purlin_linalg::register(ctx);
    purlin_scf::register(ctx);
    purlin_vector::register(ctx);
    for pass in [
        &affine::LOWER_AFFINE,
        &affine::digits::TO_AFFINE,
        &affine::digits::TO_ARITH,
        &linalg::CONVERT_LINALG_TO_AFFINE_LOOPS,
        &linalg::CONVERT_LINALG_TO_LOOPS,
        &linalg::CONVERT_LINALG_TO_PARALLEL_LOOPS,
        &scf::CONVERT_SCF_TO_CF,
        &arith::ARITH_EXPAND,
        &complex::CONVERT_COMPLEX_TO_STANDARD,
        &math::MATH_EXPAND_OPS,
        &parallel::SCF_FORALL_TO_PARALLEL,
        &STRIP_DEBUGINFO,
    ]
    .into_iter()
    .chain(&memref::PASSES)
    .chain(&vector::PASSES)
    {
        ctx.register_pass(pass);
    }
}
