//! The files under `tests/files`. `purlin-filetest` describes their comments.

fn main() {
    purlin_filetest::run_folder("tests/files", |ctx| {
        purlin_affine::register(ctx);
        purlin_bufferization::register(ctx);
        purlin_arith::register(ctx);
        purlin_bufferization_ops::register(ctx);
        purlin_cf::register(ctx);
        purlin_func::register(ctx);
        purlin_linalg::register(ctx);
        purlin_math::register(ctx);
        purlin_memref::register(ctx);
        purlin_ml_program::register(ctx);
        purlin_scf::register(ctx);
        purlin_tensor::register(ctx);
        purlin_vector::register(ctx);
        purlin_passes::register(ctx);
    })
}
