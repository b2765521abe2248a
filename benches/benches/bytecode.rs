//! Reading and writing bytecode.
#![allow(missing_docs, reason = "criterion declares the entry points")]

use criterion::{Criterion, criterion_group, criterion_main};
use purlin_benches::{CONTEXT, measure, on_module, parse, settings, shapes};
use purlin_ir::Ir;

fn suite(c: &mut Criterion) {
    for (name, shape) in [("scalars", shapes::one_function as fn(_) -> _), ("tensors", shapes::tensor_layers)] {
        on_module(c, &format!("write {name}"), shape, |ir, root| purlin_bytecode::write(ir, root).to_vec());
        let prepare = |text: &str| {
            let (ir, root) = parse(text);
            (Ir::new(CONTEXT.clone()), std::sync::Arc::new(purlin_bytecode::write(&ir, root).to_vec()))
        };
        measure(c, &format!("read {name}"), shape, prepare, |(mut ir, file)| {
            (purlin_bytecode::read(&mut ir.rewriter(), "input", file).unwrap(), ir)
        });
    }
}

criterion_group!(name = benches; config = settings(); targets = suite);
criterion_main!(benches);
