//! Running programs.
#![allow(missing_docs, reason = "criterion declares the entry points")]

use criterion::{Criterion, criterion_group, criterion_main};
use purlin_benches::{on_module, settings, shapes};
use purlin_interfaces::Function;
use purlin_interpreter::{Budget, Machine};
use purlin_ir::number::{ApInt, Scalar};

fn suite(c: &mut Criterion) {
    for (name, shape) in [
        ("scalars", shapes::one_function as fn(_) -> _),
        ("blocks", shapes::many_blocks),
        ("calls", shapes::many_calls),
    ] {
        on_module(c, &format!("run {name}"), shape, |ir, root| {
            let entry = Function::all_in(ir, root).pop().unwrap();
            let mut machine = Machine::new(ir, root, Budget { steps: u64::MAX, elements: 1 << 24 });
            assert!(machine.call(entry, [Scalar::Int(ApInt::new(32, 3)).into()].into_iter().collect()).is_ok());
        });
    }
}

criterion_group!(name = benches; config = settings(); targets = suite);
criterion_main!(benches);
