//! The files under `tests/files`. `purlin-filetest` describes their comments.

fn main() {
    purlin_filetest::run_folder("tests/files", |ctx| {
        purlin_lowering::register(ctx);
        purlin_passes::register(ctx);
        purlin_polyhedral::register(ctx);
        purlin_transform::register(ctx);
    })
}
