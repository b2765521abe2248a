//! The stock dialects' models. `scf` needs none: its other interfaces say all that there is to know.

#[cfg(feature = "affine")]
mod affine;
#[cfg(feature = "arith")]
mod arith;
#[cfg(feature = "bufferization")]
mod bufferization;
#[cfg(feature = "linalg")]
mod linalg;
#[cfg(feature = "memref")]
mod memref;
#[cfg(any(feature = "memref", feature = "tensor"))]
mod shaped;
#[cfg(feature = "tensor")]
mod tensor;

#[allow(unused_variables, reason = "with no feature there is no model")]
pub fn register(ctx: &mut purlin_ir::Context) {
    #[cfg(feature = "affine")]
    affine::register(ctx);
    #[cfg(feature = "arith")]
    arith::register(ctx);
    #[cfg(feature = "bufferization")]
    bufferization::register(ctx);
    #[cfg(feature = "linalg")]
    linalg::register(ctx);
    #[cfg(feature = "memref")]
    memref::register(ctx);
    #[cfg(feature = "tensor")]
    tensor::register(ctx);
}
