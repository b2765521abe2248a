//! The in-place analysis, the rewrite and deallocation, each alone.
#![allow(missing_docs, reason = "criterion declares the entry points")]

use criterion::{Criterion, criterion_group, criterion_main};
use purlin_benches::{measure, on_module, parse, settings, shapes};
use purlin_bufferization::{Analysis, Options, deallocate, rewrite};

fn suite(c: &mut Criterion) {
    let options = Options::default();
    for (name, shape) in [("layers", shapes::tensor_layers as fn(_) -> _), ("loops", shapes::tiled_loops)] {
        on_module(c, &format!("analyze {name}"), shape, |ir, root| Analysis::new(ir, root, &options).unwrap());
        let analyzed = |text: &str| {
            let (ir, root) = parse(text);
            (Analysis::new(&ir, root, &options).unwrap(), ir)
        };
        measure(c, &format!("rewrite {name}"), shape, analyzed, |(analysis, mut ir)| {
            (rewrite(&mut ir.rewriter(), analysis, &options).unwrap(), ir)
        });
    }
    for (name, shape) in [("regions", shapes::buffers as fn(_) -> _), ("blocks", shapes::many_blocks)] {
        on_module(c, &format!("deallocate {name}"), shape, |ir, root| deallocate(&mut ir.rewriter(), root).unwrap());
    }
}

criterion_group!(name = benches; config = settings(); targets = suite);
criterion_main!(benches);
