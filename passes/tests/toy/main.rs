//! Each pass on a dialect that it cannot know. `purlin-filetest` describes the comments of the files beside this one.

mod dialect;

fn main() {
    purlin_filetest::run_folder("tests/toy", |ctx| {
        dialect::register(ctx);
        purlin_passes::register(ctx);
    })
}
