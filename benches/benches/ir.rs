//! Storage, text, the verifier and interface lookup.
#![allow(missing_docs, reason = "criterion declares the entry points")]

use criterion::{Criterion, criterion_group, criterion_main};
use purlin_arith::AddI;
use purlin_benches::{CONTEXT, measure, on_module, parse, settings, shapes};
use purlin_interfaces::Fold;
use purlin_ir::{Ir, Op};

fn additions(ir: &Ir, root: Op) -> Vec<AddI> {
    root.walk(ir).filter_map(|op| op.cast(ir)).collect()
}

/// Times `change` on each addition of a large function, with the rewriter before it.
fn on_additions(c: &mut Criterion, name: &str, change: impl Fn(&mut purlin_ir::Rewriter, AddI)) {
    let prepare = |text: &str| {
        let (ir, root) = parse(text);
        (additions(&ir, root), ir)
    };
    measure(c, name, shapes::one_function, prepare, |(ops, mut ir)| {
        let rw = &mut ir.rewriter();
        for op in ops {
            rw.before(op.into());
            change(rw, op);
        }
        ir
    });
}

fn suite(c: &mut Criterion) {
    on_additions(c, "create", |rw, op| _ = AddI::build(rw, op.lhs(rw), op.rhs(rw)));
    on_additions(c, "replace", |rw, op| rw.replace_all_uses(op.result(rw), op.lhs(rw)));
    on_additions(c, "replace and erase", |rw, op| rw.replace_op(op.into(), &[op.lhs(rw)]));
    on_module(c, "walk", shapes::one_function, |ir, root| root.walk(ir).count());
    on_module(c, "find a model", shapes::one_function, |ir, root| {
        root.walk(ir).filter_map(|op| op.model::<dyn Fold>(ir)).count()
    });
    for (name, shape) in [
        ("scalars", shapes::one_function as fn(_) -> _),
        ("tensors", shapes::tensor_layers),
        ("blocks", shapes::many_blocks),
    ] {
        measure(
            c,
            &format!("parse {name}"),
            shape,
            |text| (Ir::new(CONTEXT.clone()), text.to_owned()),
            |(mut ir, text)| (ir.parse(&text).unwrap(), ir),
        );
        on_module(c, &format!("verify {name}"), shape, |ir, root| purlin_ir::verify(ir, root).unwrap());
        on_module(c, &format!("print {name}"), shape, |ir, root| root.to_text(ir));
    }
}

criterion_group!(name = benches; config = settings(); targets = suite);
criterion_main!(benches);
