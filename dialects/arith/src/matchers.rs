//! Small questions that folds and patterns share.

use purlin_ir::number::{ApInt, Float, Scalar};
use purlin_ir::{Attr, Ir, Rewriter, Type, Value};

use crate::conversion::Conversion;
use crate::{Constant, XOrI};

/// The integer of a scalar or splat constant.
pub(crate) fn int(ir: &Ir, constant: Option<Attr>) -> Option<ApInt> {
    match constant?.as_scalar_or_splat(ir)? {
        Scalar::Int(value) => Some(value),
        Scalar::Float(_) => None,
    }
}

/// The integer of a value that is a scalar constant.
pub(crate) fn scalar_constant(ir: &Ir, value: Value) -> Option<ApInt> {
    value.constant(ir)?.as_int(ir).cloned()
}

/// The float of a scalar or splat constant.
pub(crate) fn float(ir: &Ir, constant: Option<Attr>) -> Option<Float> {
    constant?.as_scalar_or_splat(ir)?.as_float()
}

/// Whether a value is an integer constant, scalar or splat, that passes a test.
pub(crate) fn is_int(ir: &Ir, value: Value, test: fn(&ApInt) -> bool) -> bool {
    int(ir, value.constant(ir)).is_some_and(|value| test(&value))
}

/// The `x` of a value that is `x` with every bit flipped.
pub fn negated_operand(ir: &Ir, value: Value) -> Option<Value> {
    value.defined_by::<XOrI>(ir).filter(|xor| is_int(ir, xor.rhs(ir), ApInt::is_all_ones)).map(|xor| xor.lhs(ir))
}

/// Whether one of two values is the other with every bit flipped.
pub fn is_negation(ir: &Ir, a: Value, b: Value) -> bool {
    negated_operand(ir, a) == Some(b) || negated_operand(ir, b) == Some(a)
}

/// The cast that defines a value, and its operand.
pub(crate) fn converted(ir: &Ir, value: Value) -> Option<(Conversion, Value)> {
    let op = value.defining_op(ir)?;
    Some((Conversion::of(ir, op)?, op.operand(ir, 0)))
}

/// The operand of a value that is an extended integer, and whether the extension is signed.
pub(crate) fn extended(ir: &Ir, value: Value) -> Option<(Value, bool)> {
    match converted(ir, value)? {
        (Conversion::ExtendInt { signed }, narrow) => Some((narrow, signed)),
        _ => None,
    }
}

/// The bits in each element of a value.
pub(crate) fn width(ir: &Ir, value: Value) -> u32 {
    value.ty(ir).element(ir).bit_width(ir).unwrap_or(0)
}

/// Builds a scalar or splat constant, if the type can have one.
pub(crate) fn splat(rw: &mut Rewriter, ty: Type, value: i64) -> Option<Value> {
    Attr::splat_of(rw, ty, value).map(|value| Constant::of(rw, value))
}
