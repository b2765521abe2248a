//! To the stock dialects. A residue becomes an index, and a tuple its items. Functions, calls and returns need nothing.

use purlin::dialects::{arith, cf, memref, scf, tensor};
use purlin::prelude::*;

use crate::dialect::*;

pub(crate) static LOWER: PassDef = PassDef {
    name: "toy-lower",
    summary: "Lower the toy dialect to arith, cf, scf, tensor and memref",
    anchor: None,
    options: &[],
    build: |_, _| conversion().into_pass(),
};

fn conversion() -> Conversion {
    let types = TypeConverter::default()
        .with(|_, ctx, ty| Ring::of(ctx, ty).map(|_| Types::from_slice(&[Type::INDEX])))
        .with(|types, ctx, ty| Some(types.convert_all(ctx, &Tuple::of(ctx, ty)?.items(ctx))));
    Conversion::new(types, Target::default().illegal_dialect("toy"))
        .with(|cx: &mut Lowering, op: Pack| cx.replace(op, &cx.all(op.items(cx))))
        .with(|cx: &mut Lowering, op: Unpack| cx.replace(op, &cx.parts(op.tuple(cx))))
        .with(|cx: &mut Lowering, op: Lift| cx.replace(op, &cx.parts(op.input(cx))))
        .with(lower_constant)
        .with(lower_binary)
        .with(lower_wrap)
        .with(lower_repeat)
        .with(lower_yield)
        .with(lower_if_zero)
        .with(lower_tally)
}

fn lower_constant(cx: &mut Lowering, op: Constant) -> Rewritten {
    let number = op.number(cx);
    let index = arith::Constant::index(cx, number);
    cx.replace(op, &[index])
}

fn modulus_of(cx: &mut Lowering, residue: Value) -> Value {
    let number = Ring(residue.ty(cx)).modulus(cx);
    arith::Constant::index(cx, number)
}

fn lower_binary(cx: &mut Lowering, op: Binary) -> Rewritten {
    let (lhs, rhs, modulus) = (cx.one(op.lhs(cx)), cx.one(op.rhs(cx)), modulus_of(cx, op.result(cx)));
    let whole = if op.op().is::<Add>(cx) {
        arith::AddI::build(cx, lhs, rhs).op()
    } else {
        arith::MulI::build(cx, lhs, rhs).op()
    };
    let whole = whole.result(cx, 0);
    let reduced = arith::RemUI::build(cx, whole, modulus);
    cx.replace_with(op, reduced)
}

/// The signed remainder may be negative, so the modulus is added and divided out again.
fn lower_wrap(cx: &mut Lowering, op: Wrap) -> Rewritten {
    let (input, modulus) = (op.input(cx), modulus_of(cx, op.result(cx)));
    let signed = arith::RemSI::build(cx, input, modulus).result(cx);
    let raised = arith::AddI::build(cx, signed, modulus).result(cx);
    let reduced = arith::RemUI::build(cx, raised, modulus);
    cx.replace_with(op, reduced)
}

/// The new loop still carries the toy's types. The conversion knows `scf.for` by its interfaces, and converts them next.
fn lower_repeat(cx: &mut Lowering, op: Repeat) -> Rewritten {
    let (count, inits, body) = (op.count(cx), Values::from_slice(op.inits(cx)), op.body(cx));
    let (zero, one, types) = (arith::Constant::index(cx, 0), arith::Constant::index(cx, 1), cx.types_of(&inits));
    let new = scf::For::build(cx, &types, zero, count, one, &inits);
    let region = new.region(cx);
    cx.move_blocks(body, region, None);
    cx.replace_with(op, new)
}

fn lower_yield(cx: &mut Lowering, op: Yield) -> Rewritten {
    let values = Values::from_slice(op.values(cx));
    let new = scf::Yield::build(cx, &values);
    cx.replace_with(op, new)
}

fn lower_if_zero(cx: &mut Lowering, op: IfZero) -> Rewritten {
    let (input, zero) = (cx.one(op.input(cx)), arith::Constant::index(cx, 0));
    let is_zero = arith::CmpI::build(cx, input, zero, arith::CmpIPredicate::Eq).result(cx);
    let (if_zero, otherwise, blocks) = (cx.all(op.if_zero(cx)), cx.all(op.otherwise(cx)), [op.zero(cx), op.other(cx)]);
    let new = cf::CondBr::build(cx, is_zero, &if_zero, &otherwise, blocks[0], blocks[1]);
    cx.replace_with(op, new)
}

fn lower_tally(cx: &mut Lowering, op: Tally) -> Rewritten {
    let (at, counts, one) = ([cx.one(op.bucket(cx))], op.counts(cx), arith::Constant::int(cx, Type::I32, 1));
    let is_tensor = op.updated(cx).is_some();
    let old = if is_tensor {
        tensor::Extract::build(cx, counts, &at).op()
    } else {
        memref::Load::build(cx, counts, &at).op()
    };
    let old = old.result(cx, 0);
    let new = arith::AddI::build(cx, old, one).result(cx);
    let write = if is_tensor {
        tensor::Insert::build(cx, new, counts, &at).op()
    } else {
        memref::Store::build(cx, new, counts, &at).op()
    };
    cx.replace_with(op, write)
}
