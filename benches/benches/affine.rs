//! Presburger questions, dependences and the affine passes.
#![allow(missing_docs, reason = "criterion declares the entry points")]

use criterion::{Criterion, criterion_group, criterion_main};
use purlin_affine::For;
use purlin_benches::{on_module, on_passes, settings, shapes};
use purlin_polyhedral::Dependences;
use purlin_presburger::{Budget, Linear, System};

/// The points of a nest of `depth` tiled loops, and the row-major index that they reach.
fn tiled_nest(depth: usize) -> (System, Linear) {
    let (mut system, mut index) = (System::default(), Linear::default());
    for _ in 0..depth {
        let position = system.add_variable();
        system.require_at_most(0, position);
        system.require_less(position, 100);
        let within_tile = system.modulo(position, 8);
        system.require_at_most(within_tile, 2);
        index = index * 100 + position;
    }
    (system, index)
}

fn suite(c: &mut Criterion) {
    for depth in [2, 6] {
        let ((system, index), budget) = (tiled_nest(depth), Budget::default);
        c.bench_function(&format!("sample/{depth}"), |b| b.iter(|| system.sample(&mut budget())));
        c.bench_function(&format!("maximum/{depth}"), |b| b.iter(|| system.maximum(&index, &mut budget())));
        c.bench_function(&format!("project/{depth}"), |b| b.iter(|| system.project(|var| var.0 == 0, &mut budget())));
    }
    on_module(c, "dependences", shapes::affine_nests, |ir, root| {
        let mut dependences = Dependences::assuming_apart();
        root.walk(ir).filter_map(|op| op.cast::<For>(ir)).filter(|&op| dependences.is_parallel(ir, op)).count()
    });
    on_passes(c, "compose", shapes::apply_chain, "canonicalize");
    on_passes(c, "tile", shapes::affine_nests, "func.func(affine-loop-tile{tile-size=8})");
    on_passes(c, "replace scalars", shapes::affine_body, "func.func(affine-scalrep)");
    on_passes(c, "lower", shapes::affine_nests, "lower-affine");
}

criterion_group!(name = benches; config = settings(); targets = suite);
criterion_main!(benches);
