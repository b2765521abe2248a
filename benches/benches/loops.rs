//! Fusing ops on tensors and loops on buffers, and vectorizing.
#![allow(missing_docs, reason = "criterion declares the entry points")]

use criterion::{Criterion, criterion_group, criterion_main};
use purlin_benches::{on_module, on_passes, settings, shapes};

fn suite(c: &mut Criterion) {
    on_module(c, "optimize tensors", shapes::elementwise_layers, |ir, root| {
        purlin_fusion::optimize_tensors(&mut ir.rewriter(), root).unwrap()
    });
    on_passes(c, "fuse elementwise ops", shapes::elementwise_layers, "linalg-fuse-elementwise-ops");
    on_passes(c, "fuse affine loops", shapes::sweeps, "func.func(affine-loop-fusion)");
    on_passes(c, "unroll and jam", shapes::kernels, "func.func(affine-loop-unroll-jam)");
    on_passes(c, "vectorize by script", shapes::vectorizing_script, "transform-interpreter");
}

criterion_group!(name = benches; config = settings(); targets = suite);
criterion_main!(benches);
