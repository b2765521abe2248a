//! Questions about the last values of a long chain, which summarize all of it once.
#![allow(missing_docs, reason = "criterion declares the entry points")]

use criterion::{Criterion, criterion_group, criterion_main};
use purlin_benches::{on_module, settings, shapes};
use purlin_ir::{Ir, Op, Type, Value};
use purlin_value_bounds::{Analysis, Comparison, Side};

const QUESTIONS: usize = 30;

fn ask_each<T>(c: &mut Criterion, name: &str, ask: impl Fn(&mut Analysis, &Ir, Op, Value) -> Option<T>) {
    on_module(c, name, shapes::bounded_sizes, |ir, root| {
        let (analysis, ir) = (&mut Analysis::default(), &*ir);
        let indices =
            root.walk(ir).filter(|op| !op.operands(ir).is_empty() && op.result_types(ir)[..] == [Type::INDEX]);
        let indices: Vec<Op> = indices.collect();
        indices.into_iter().rev().take(QUESTIONS).filter_map(|op| ask(analysis, ir, op, op.result(ir, 0))).count()
    });
}

fn suite(c: &mut Criterion) {
    ask_each(c, "constant bound", |analysis, ir, _, value| analysis.constant_bound(ir, value, Side::Upper));
    ask_each(c, "compare", |analysis, ir, op, value| {
        analysis.compare(ir, value, Comparison::Le, *op.operands(ir).last()?)
    });
    ask_each(c, "symbolic bound", |analysis, ir, _, value| {
        analysis.bound(ir, value, Side::Upper, |other| other.value() != value)
    });
}

criterion_group!(name = benches; config = settings(); targets = suite);
criterion_main!(benches);
