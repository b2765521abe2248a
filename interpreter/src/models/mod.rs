//! What the stock dialects' ops mean.

#[cfg(feature = "affine")]
mod affine;
#[cfg(feature = "bufferization-ops")]
mod bufferization;
#[cfg(feature = "complex")]
mod complex;
#[cfg(feature = "linalg")]
mod linalg;
#[cfg(feature = "memref")]
mod memref;
#[cfg(feature = "memref")]
mod memref_views;
#[cfg(feature = "ml-program")]
mod ml_program;
mod scalar;
#[cfg(feature = "scf")]
mod scf;
mod shared;
#[cfg(feature = "tensor")]
mod tensor;
#[cfg(feature = "tm-tensor")]
mod tm_tensor;
#[cfg(feature = "vector")]
mod vector;
#[cfg(feature = "vector")]
mod vector_lanes;

use purlin_ir::Context;
#[cfg(feature = "vector")]
pub use vector::print_ending;

/// Attaches a function to each list of ops: `models!(ctx, Load | Extract => load, Store => store)`.
macro_rules! models {
    ($ctx:expr, $($($op:ty)|+ => $model:expr),* $(,)?) => {$(
        let model: &'static fn(&mut $crate::Machine, ::purlin_ir::Op) -> $crate::Run<$crate::Data> = &const { $model as _ };
        $($ctx.attach::<dyn $crate::Execute, $op>(model);)+
    )*};
}
use models;

pub fn register(ctx: &mut Context) {
    scalar::register(ctx);
    #[cfg(feature = "affine")]
    affine::register(ctx);
    #[cfg(feature = "bufferization-ops")]
    bufferization::register(ctx);
    #[cfg(feature = "linalg")]
    linalg::register(ctx);
    #[cfg(feature = "memref")]
    memref::register(ctx);
    #[cfg(feature = "scf")]
    scf::register(ctx);
    #[cfg(feature = "tensor")]
    tensor::register(ctx);
    #[cfg(feature = "vector")]
    vector::register(ctx);
    #[cfg(feature = "complex")]
    complex::register(ctx);
    #[cfg(feature = "ml-program")]
    ml_program::register(ctx);
    #[cfg(feature = "tm-tensor")]
    tm_tensor::register(ctx);
}
