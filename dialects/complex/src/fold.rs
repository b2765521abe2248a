//! Folds and canonical forms.
//!
//! Identities of the complex numbers fail for floats: `(a - b) + b` rounds twice, and `z * 1` has `inf * 0` in it if a
//! part of `z` is infinite. So each of them needs the fast-math flags that excuse its failures.

use purlin_arith::{self as arith, FastMath, NegF};
use purlin_interfaces::{Fold, Folded, register_materializer, require};
use purlin_ir::number::Float;
use purlin_ir::{Attr, Context, Ir, Op, Rewriter, Type, Value};
use purlin_passes::PatternSet;

use crate::*;

pub(crate) fn register(ctx: &mut Context) {
    register_materializer(ctx, "complex", materialize);
    // An element of a constant tensor may be complex.
    register_materializer(ctx, "tensor", materialize);
    ctx.attach::<dyn Fold, Create>(&fold_create);
    ctx.attach_to::<dyn Fold>(&[Re::DEF, Im::DEF], &fold_part);
    ctx.attach::<dyn Fold, Unary>(&fold_exact);
    ctx.attach::<dyn Fold, Binary>(&|ir: &Ir, op, constants: &[Option<Attr>]| {
        fold_exact(ir, op, constants).or_else(|| fold_identity(ir, Binary(op), constants[1]).map(Folded::Value))
    });
    ctx.attach::<dyn Fold, Bitcast>(&|ir: &Ir, op: Op, _: &[Option<Attr>]| Some(op.operand(ir, 0).into()));
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add_for(ctx, &[Re::DEF, Im::DEF], part_of_negation);
        set.add_for(ctx, &[Bitcast::DEF, arith::Bitcast::DEF], merge_bitcasts);
    });
}

fn materialize(rw: &mut Rewriter, value: Attr, ty: Type) -> Option<Value> {
    let parts = value.as_array(rw).filter(|_| part_type(rw, ty).is_some())?.to_vec();
    Some(Constant::build(rw, ty, &parts).result(rw))
}

fn fold_create(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    let whole = Create(op).real(ir).defined_by::<Re>(ir)?.operand(ir);
    (Create(op).imaginary(ir).defined_by::<Im>(ir)?.operand(ir) == whole).then_some(whole.into())
}

fn fold_part(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let part = usize::from(op.is::<Im>(ir));
    match constants[0].and_then(|constant| constant.as_array(ir)) {
        Some(parts) => Some(parts[part].into()),
        None => Some(op.operand(ir, 0).defined_by::<Create>(ir)?.0.operand(ir, part).into()),
    }
}

fn fold_exact(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let operands: Vec<[Float; 2]> =
        constants.iter().map(|&constant| constant_parts(ir, constant?)).collect::<Option<_>>()?;
    let ty = part_type(ir, op.result(ir, 0).ty(ir))?;
    Some(Attr::array(ir, exact_result(ir, op, &operands)?.map(|part| Attr::scalar(ir, ty, part.into()))).into())
}

fn fold_identity(ir: &Ir, op: Binary, constant: Option<Attr>) -> Option<Value> {
    let (lhs, rhs, flags) = (op.lhs(ir), op.rhs(ir), op.fastmath(ir));
    let finite = FastMath::NNAN | FastMath::NINF | FastMath::NSZ;
    let is_sum = op.0.is::<Add>(ir);
    if let Some([real, imaginary]) = constant.and_then(|constant| constant_parts(ir, constant)) {
        let is_neutral =
            |part: Float| part.is_zero() && (part.is_negative() == is_sum || flags.contains(FastMath::NSZ));
        let adds_zero = (is_sum || op.0.is::<Sub>(ir)) && is_neutral(real) && is_neutral(imaginary);
        let is_one = real == Float::from_f64(real.format(), 1.0) && imaginary.is_zero();
        if adds_zero || is_one && flags.contains(finite) && (op.0.is::<Mul>(ir) || op.0.is::<Div>(ir)) {
            return Some(lhs);
        }
    }
    require(flags.contains(finite | FastMath::REASSOC))?;
    let undone = |inner: Binary, by: Value| (inner.rhs(ir) == by).then(|| inner.lhs(ir));
    if is_sum {
        let difference = |value: Value, by| undone(*value.defined_by::<Sub>(ir)?, by);
        return difference(lhs, rhs).or_else(|| difference(rhs, lhs));
    }
    undone(*lhs.defined_by::<Add>(ir).filter(|_| op.0.is::<Sub>(ir))?, rhs)
}

fn part_of_negation(rw: &mut Rewriter, op: Op) -> Option<()> {
    let parts = op.operand(rw, 0).defined_by::<Neg>(rw)?.operand(rw).defined_by::<Create>(rw)?;
    let negated = NegF::build(rw, parts.0.operand(rw, op.is::<Im>(rw).into()));
    rw.replace_op_with(op, negated);
    Some(())
}

/// Two bit casts in a row, of which one is complex, are one.
fn merge_bitcasts(rw: &mut Rewriter, outer: Op) -> Option<()> {
    let inner = outer.operand(rw, 0).defining_op(rw)?;
    require(inner.is::<Bitcast>(rw) || inner.is::<arith::Bitcast>(rw) && outer.is::<Bitcast>(rw))?;
    let (source, to) = (inner.operand(rw, 0), outer.result(rw, 0).ty(rw));
    let types = [source.ty(rw), to];
    let merged: Op = match types.map(|ty| part_type(rw, ty).is_some()) {
        [false, false] if types.iter().all(|ty| ty.is_float(rw) || ty.is_signless_int(rw)) => {
            arith::Bitcast::build(rw, to, source).into()
        }
        [first, second] if first != second || types[0] == to => Bitcast::build(rw, to, source).into(),
        _ => return None,
    };
    rw.replace_op_with(outer, merged);
    Some(())
}
