//! The files under `tests/files`. `purlin-filetest` describes their comments.

fn main() {
    purlin_filetest::run_folder("tests/files", |ctx| {
        purlin_affine::register(ctx);
        purlin_arith::register(ctx);
        purlin_func::register(ctx);
        purlin_memref::register(ctx);
        purlin_passes::register(ctx);
    })
}
