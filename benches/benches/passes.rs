//! The pattern driver and the other passes that name no dialect.
#![allow(missing_docs, reason = "criterion declares the entry points")]

use criterion::{Criterion, criterion_group, criterion_main};
use purlin_benches::{on_module, on_passes, settings, shapes};
use purlin_conversion::{Conversion, Lowering, Target, TypeConverter};
use purlin_ir::{TypeData, Types};
use purlin_passes::{GreedyOptions, PatternSet, apply_patterns};

fn suite(c: &mut Criterion) {
    let none = PatternSet::default();
    on_module(c, "driver, folds only", shapes::one_function, |ir, root| {
        apply_patterns(&mut ir.rewriter(), root, &none, GreedyOptions::default()).unwrap()
    });
    on_passes(c, "canonicalize scalars", shapes::one_function, "canonicalize");
    on_passes(c, "canonicalize tensors", shapes::tensor_layers, "canonicalize");
    on_passes(c, "canonicalize blocks", shapes::many_blocks, "canonicalize");
    on_passes(c, "cse", shapes::one_function, "cse");
    on_passes(c, "inline", shapes::many_calls, "inline");
    on_passes(c, "hoist", shapes::deep_nests, "loop-invariant-code-motion");
    on_passes(c, "remove proven checks", shapes::guarded_accesses, "remove-proven-checks");
    let splitting = splitting();
    on_module(c, "conversion", shapes::complex_chain, |ir, root| {
        splitting.apply_partial(&mut ir.rewriter(), root).unwrap()
    });
}

/// Each complex number becomes its two parts.
fn splitting() -> Conversion {
    let parts = TypeConverter::default().with(|_, ctx, ty| match ty.data(ctx) {
        TypeData::Complex(part) => Some(Types::from_slice(&[*part, *part])),
        _ => None,
    });
    Conversion::new(parts, Target::default().illegal_dialect("complex"))
        .with(|cx: &mut Lowering, op: purlin_complex::Create| cx.replace(op, &cx.all(op.op().operands(cx))))
        .with(|cx: &mut Lowering, op: purlin_complex::Im| cx.replace(op, &cx.all(op.op().operands(cx))[1..]))
}

criterion_group!(name = benches; config = settings(); targets = suite);
criterion_main!(benches);
