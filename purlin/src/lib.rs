//! MLIR's middle end in pure Rust. This crate gathers Purlin's layers and dialects, each behind the feature of its name.
//!
//! ```
//! use purlin::prelude::*;
//!
//! let mut ir = Ir::new(purlin::context());
//! let module = ir.parse(
//!     "func.func @exp(%t: tensor<8xf32>) -> tensor<8xf32> {
//!        %r = math.exp %t : tensor<8xf32>
//!        return %r : tensor<8xf32>
//!      }",
//! )?;
//! Pipeline::parse(&ir, "builtin.module(tensors-to-buffers)")?.run(&mut ir, module, &mut ())?;
//! assert!(module.to_text(&ir).contains("@exp(%arg0: memref<8xf32>) -> memref<8xf32>"));
//! # Ok::<(), Diagnostic>(())
//! ```
//!
//! All features are on by default. With `default-features = false` there are only [`ir`] and [`interfaces`], and each
//! feature that you name brings those that it stands on. `threads` runs passes on functions side by side, and
//! `large-stack`, which needs a C compiler, lets IR nest deeply on any thread.

pub use purlin_interfaces as interfaces;
pub use purlin_ir as ir;
pub use purlin_ir::{ops, types};

#[cfg(feature = "affine")]
pub use purlin_affine as affine;
#[cfg(feature = "bufferization")]
pub use purlin_bufferization as bufferization;
#[cfg(feature = "bytecode")]
pub use purlin_bytecode as bytecode;
#[cfg(feature = "codegen")]
pub use purlin_codegen as codegen;
#[cfg(feature = "conversion")]
pub use purlin_conversion as conversion;
#[cfg(feature = "dataflow")]
pub use purlin_dataflow as dataflow;
#[cfg(feature = "driver")]
pub use purlin_driver as driver;
#[cfg(feature = "filetest")]
pub use purlin_filetest as filetest;
#[cfg(feature = "fusion")]
pub use purlin_fusion as fusion;
#[cfg(feature = "in-place")]
pub use purlin_in_place as in_place;
#[cfg(feature = "interpreter")]
pub use purlin_interpreter as interpreter;
#[cfg(feature = "loops")]
pub use purlin_loops as loops;
#[cfg(feature = "lowering")]
pub use purlin_lowering as lowering;
#[cfg(feature = "passes")]
pub use purlin_passes as passes;
#[cfg(feature = "polyhedral")]
pub use purlin_polyhedral as polyhedral;
#[cfg(feature = "presburger")]
pub use purlin_presburger as presburger;
#[cfg(feature = "tiling")]
pub use purlin_tiling as tiling;
#[cfg(feature = "transform")]
pub use purlin_transform as transform;
#[cfg(feature = "value-bounds")]
pub use purlin_value_bounds as value_bounds;
#[cfg(feature = "vectorize")]
pub use purlin_vectorize as vectorize;

/// The stock dialects. That of `affine` is a layer of its own.
pub mod dialects {
    #[cfg(feature = "arith")]
    pub use purlin_arith as arith;
    #[cfg(feature = "bufferization-ops")]
    pub use purlin_bufferization_ops as bufferization_ops;
    #[cfg(feature = "cf")]
    pub use purlin_cf as cf;
    #[cfg(feature = "complex")]
    pub use purlin_complex as complex;
    #[cfg(feature = "func")]
    pub use purlin_func as func;
    #[cfg(feature = "index")]
    pub use purlin_index as index;
    #[cfg(feature = "linalg")]
    pub use purlin_linalg as linalg;
    #[cfg(feature = "math")]
    pub use purlin_math as math;
    #[cfg(feature = "memref")]
    pub use purlin_memref as memref;
    #[cfg(feature = "ml-program")]
    pub use purlin_ml_program as ml_program;
    #[cfg(feature = "scf")]
    pub use purlin_scf as scf;
    #[cfg(feature = "tensor")]
    pub use purlin_tensor as tensor;
    #[cfg(feature = "tm-tensor")]
    pub use purlin_tm_tensor as tm_tensor;
    #[cfg(feature = "ub")]
    pub use purlin_ub as ub;
    #[cfg(feature = "vector")]
    pub use purlin_vector as vector;
}

/// What most files of a compiler use: `use purlin::prelude::*`.
pub mod prelude {
    #[cfg(feature = "conversion")]
    pub use purlin_conversion::{Conversion, Lowering, Target, TypeConverter};
    pub use purlin_interfaces::{Fold, Folded, require};
    // The derive of `PassOptions` names this crate.
    #[doc(hidden)]
    pub use purlin_ir;
    pub use purlin_ir::pass::{Pass, PassDef, PassOptions, Pipeline, from_fn};
    pub use purlin_ir::{
        Attr, Block, Context, Diagnostic, Ir, Location, Mapping, Op, OpView, Region, Result, Rewriter, Severity, Type,
        Types, Use, Value, Values, ensure, ops, types,
    };
    #[cfg(feature = "passes")]
    pub use purlin_passes::{PatternSet, Rewritten};
}

/// A context with the dialects, models and passes of every feature that is on.
pub fn context() -> ir::Context {
    let mut ctx = ir::Context::new();
    ctx.register_upstream_names(include_str!("upstream.txt"));
    #[cfg(feature = "passes")]
    purlin_passes::register(&mut ctx);
    #[cfg(feature = "arith")]
    purlin_arith::register(&mut ctx);
    #[cfg(feature = "cf")]
    purlin_cf::register(&mut ctx);
    #[cfg(feature = "func")]
    purlin_func::register(&mut ctx);
    #[cfg(feature = "index")]
    purlin_index::register(&mut ctx);
    #[cfg(feature = "math")]
    purlin_math::register(&mut ctx);
    #[cfg(feature = "vector")]
    purlin_vector::register(&mut ctx);
    #[cfg(feature = "ml-program")]
    purlin_ml_program::register(&mut ctx);
    #[cfg(feature = "tm-tensor")]
    purlin_tm_tensor::register(&mut ctx);
    #[cfg(feature = "scf")]
    purlin_scf::register(&mut ctx);
    #[cfg(feature = "linalg")]
    purlin_linalg::register(&mut ctx);
    #[cfg(feature = "bufferization-ops")]
    purlin_bufferization_ops::register(&mut ctx);
    #[cfg(feature = "loops")]
    purlin_loops::register(&mut ctx);
    #[cfg(feature = "lowering")]
    purlin_lowering::register(&mut ctx);
    #[cfg(feature = "polyhedral")]
    purlin_polyhedral::register(&mut ctx);
    #[cfg(feature = "fusion")]
    purlin_fusion::register(&mut ctx);
    #[cfg(feature = "interpreter")]
    purlin_interpreter::register(&mut ctx);
    #[cfg(feature = "bufferization")]
    purlin_bufferization::register(&mut ctx);
    #[cfg(feature = "transform")]
    purlin_transform::register(&mut ctx);
    #[cfg(feature = "affine")]
    purlin_affine::register(&mut ctx);
    #[cfg(feature = "tiling")]
    purlin_tiling::register(&mut ctx);
    #[cfg(feature = "vectorize")]
    purlin_vectorize::register(&mut ctx);
    #[cfg(feature = "complex")]
    purlin_complex::register(&mut ctx);
    #[cfg(feature = "memref")]
    purlin_memref::register(&mut ctx);
    #[cfg(feature = "tensor")]
    purlin_tensor::register(&mut ctx);
    #[cfg(feature = "ub")]
    purlin_ub::register(&mut ctx);
    #[cfg(feature = "codegen")]
    purlin_codegen::register(&mut ctx);
    ctx
}
