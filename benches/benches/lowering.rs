//! Each dialect to simpler ones.
#![allow(missing_docs, reason = "criterion declares the entry points")]

use criterion::{Criterion, criterion_group, criterion_main};
use purlin_benches::{on_passes, settings, shapes};

fn suite(c: &mut Criterion) {
    on_passes(
        c,
        "arithmetic",
        shapes::compound_arithmetic,
        "arith-expand, math-expand-ops, convert-complex-to-standard",
    );
    on_passes(c, "views", shapes::strided_views, "expand-strided-metadata");
    on_passes(c, "vectors", shapes::vector_kernels, "lower-vectors");
    on_passes(c, "structured ops", shapes::buffers, "convert-linalg-to-loops, convert-scf-to-cf");
}

criterion_group!(name = benches; config = settings(); targets = suite);
criterion_main!(benches);
