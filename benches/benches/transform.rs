//! The interpreter of transform scripts.
#![allow(missing_docs, reason = "criterion declares the entry points")]

use criterion::{Criterion, criterion_group, criterion_main};
use purlin_benches::{on_passes, settings, shapes};

fn suite(c: &mut Criterion) {
    on_passes(c, "tile by script", shapes::tiling_script, "transform-interpreter");
}

criterion_group!(name = benches; config = settings(); targets = suite);
criterion_main!(benches);
