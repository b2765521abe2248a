//! Folds: identities that need no new op, and then evaluation of constants.

use purlin_interfaces::{Fold, Folded, FoldedResults, ScalarFunction, fold_elementwise};
use purlin_ir::number::{ApInt, Float, IntOperation, Scalar};
use purlin_ir::{Attr, Context, Ir, Op, OpView, Type, Value};
use purlin_ub::{fold_poison, is_poison};

use crate::conversion::Conversion;
use crate::matchers::{converted, extended, float, int, is_negation};
use crate::semantics::{FloatOperation, convert, ops_with_row};
use crate::*;

type Constants<'a> = &'a [Option<Attr>];

/// Tries an op's identities, and then its [`ScalarFunction`].
struct Identities(fn(&Ir, Op, Constants) -> Option<Folded>);

impl Fold for Identities {
    fn fold(&self, ir: &Ir, op: Op, constants: Constants) -> Option<FoldedResults> {
        self.0(ir, op, constants)
            .map(|folded| FoldedResults::from_slice(&[folded]))
            .or_else(|| evaluate(ir, op, constants))
    }
}

fn evaluate(ir: &Ir, op: Op, constants: Constants) -> Option<FoldedResults> {
    if constants.iter().all(Option::is_none) {
        return None;
    }
    // A select does not depend on the operand that it leaves, and a comparison of floats is never poison in MLIR.
    if !op.is::<Select>(ir)
        && !op.is::<CmpF>(ir)
        && let Some(poison) = fold_poison(ir, op, constants)
    {
        return Some(poison);
    }
    let function: &dyn ScalarFunction =
        if op.is::<TruncF>(ir) || op.is::<ExtF>(ir) { &convert_exactly } else { op.model(ir)? };
    fold_elementwise(ir, op, constants, function)
}

/// Only an exact conversion of a float folds, since the rounding mode may be the target's to choose.
fn convert_exactly(ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalar> {
    operands[0].as_float()?.convert_exactly(op.result(ir, 0).ty(ir).element(ir).float_format(ir)?)?;
    convert(ir, op, operands)
}

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach_to::<dyn Fold>(&ops_with_row::<IntOperation>(), &Identities(int_binary));
    ctx.attach_to::<dyn Fold>(&ops_with_row::<Conversion>(), &Identities(cast));
    ctx.attach::<dyn Fold, FloatBinary>(&Identities(float_binary));
    ctx.attach::<dyn Fold, NegF>(&Identities(|_, _, _| None));
    ctx.attach::<dyn Fold, CmpI>(&Identities(compare_ints));
    ctx.attach::<dyn Fold, CmpF>(&Identities(compare_floats));
    ctx.attach::<dyn Fold, Select>(&Identities(select));
    ctx.attach::<dyn Fold, AddUIExtended>(&ExtendedFold);
    ctx.attach::<dyn Fold, MulExtended>(&ExtendedFold);
}

fn splat_result(ir: &Ir, op: Op, result: usize, value: i64) -> Option<Folded> {
    Attr::splat_of(ir, op.result(ir, result).ty(ir), value).map(Folded::Attr)
}

fn int_binary(ir: &Ir, op: Op, constants: Constants) -> Option<Folded> {
    let operation = *op.def(ir).row::<IntOperation>()?;
    int(ir, constants[1])
        .and_then(|right| with_constant(ir, op, operation, &right))
        .or_else(|| with_related(ir, op, operation))
}

/// A right operand that changes nothing, or decides everything.
fn with_constant(ir: &Ir, op: Op, operation: IntOperation, right: &ApInt) -> Option<Folded> {
    use IntOperation::*;
    let (is_neutral, is_absorbing) = match operation {
        Add | Sub | Xor | Shl | ShrS | ShrU => (right.is_zero(), false),
        Mul => (right.is_one(), right.is_zero()),
        DivS | DivU | CeilDivS | CeilDivU | FloorDivS => (right.is_one(), false),
        RemS | RemU => return if right.is_one() { splat_result(ir, op, 0, 0) } else { None },
        And | MinU => (right.is_all_ones(), right.is_zero()),
        Or | MaxU => (right.is_zero(), right.is_all_ones()),
        MinS => (right.is_signed_max(), right.is_signed_min()),
        MaxS => (right.is_signed_min(), right.is_signed_max()),
    };
    (is_neutral || is_absorbing).then(|| op.operand(ir, usize::from(!is_neutral)).into())
}

/// The other operand of the commutative `V` that defines `value`, if one of its operands is `known`.
fn other_operand<V: OpView>(ir: &Ir, value: Value, known: Value) -> Option<Value> {
    match *value.defined_by::<V>(ir)?.into().operands(ir) {
        [a, b] if b == known => Some(a),
        [a, b] if a == known => Some(b),
        _ => None,
    }
}

/// Operands that are the same, or of which one is computed from the other.
fn with_related(ir: &Ir, op: Op, operation: IntOperation) -> Option<Folded> {
    use IntOperation::*;
    let (a, b) = (op.operand(ir, 0), op.operand(ir, 1));
    let either_way = |find: &dyn Fn(Value, Value) -> Option<Value>| find(a, b).or_else(|| find(b, a));
    let exact_factor = |flag| {
        a.defined_by::<MulI>(ir).filter(|product| product.overflow_flags(ir).contains(flag))?;
        other_operand::<MulI>(ir, a, b)
    };
    let value = match operation {
        Sub | Xor if a == b => return splat_result(ir, op, 0, 0),
        MinS | MinU | MaxS | MaxU if a == b => Some(a),
        And if is_negation(ir, a, b) => return splat_result(ir, op, 0, 0),
        Or if is_negation(ir, a, b) => return splat_result(ir, op, 0, -1),
        Add => either_way(&|x, y| x.defined_by::<SubI>(ir).filter(|sub| sub.rhs(ir) == y).map(|sub| sub.lhs(ir))),
        Sub => other_operand::<AddI>(ir, a, b),
        Xor => either_way(&|x, y| other_operand::<XOrI>(ir, x, y)),
        And => either_way(&|x, y| other_operand::<AndI>(ir, x, y).map(|_| x)),
        DivS => exact_factor(Overflow::NSW),
        DivU => exact_factor(Overflow::NUW),
        _ => None,
    };
    value.map(Folded::Value)
}

struct ExtendedFold;

impl Fold for ExtendedFold {
    fn fold(&self, ir: &Ir, op: Op, constants: Constants) -> Option<FoldedResults> {
        let low = match int(ir, constants[1]) {
            Some(right) if right.is_zero() && op.is::<MulExtended>(ir) => op.operand(ir, 1),
            Some(right) if right.is_zero() || (right.is_one() && op.is::<MulUIExtended>(ir)) => op.operand(ir, 0),
            _ => return evaluate(ir, op, constants),
        };
        Some(FoldedResults::from_slice(&[low.into(), splat_result(ir, op, 1, 0)?]))
    }
}

fn float_binary(ir: &Ir, op: Op, constants: Constants) -> Option<Folded> {
    use FloatOperation::*;
    let (operation, view) = (*op.def(ir).row::<FloatOperation>()?, FloatBinary(op));
    if view.lhs(ir) == view.rhs(ir) && matches!(operation, Minimum | Maximum | MinNum | MaxNum) {
        return Some(view.lhs(ir).into());
    }
    let right = float(ir, constants[1])?;
    let is_neutral = match operation {
        Add => right.is_zero() && right.is_negative(),
        Sub => right.is_zero() && !right.is_negative(),
        Mul if right.is_zero() && view.fastmath(ir).contains(FastMath::NNAN | FastMath::NSZ) => {
            return Some(view.rhs(ir).into());
        }
        Mul | Div => right == Float::from_f64(right.format(), 1.0),
        Minimum => right.is_infinite() && !right.is_negative(),
        Maximum => right.is_infinite() && right.is_negative(),
        MinNum | MaxNum => right.is_nan(),
        Rem => false,
    };
    is_neutral.then(|| view.lhs(ir).into())
}

/// A cast that undoes the cast of its operand.
fn cast(ir: &Ir, op: Op, _: Constants) -> Option<Folded> {
    let (input, ty) = (op.operand(ir, 0), op.result(ir, 0).ty(ir));
    if input.ty(ir) == ty {
        return Some(input.into());
    }
    let (inner, source) = converted(ir, input).filter(|(_, source)| source.ty(ir) == ty)?;
    let undoes = match (inner, Conversion::of(ir, op)?) {
        (Conversion::ExtendInt { .. }, Conversion::TruncateInt) => true,
        (Conversion::ExtendFloat, Conversion::TruncateFloat) => is_exact_extension(ir, ty, input.ty(ir)),
        (Conversion::TruncateFloat, Conversion::ExtendFloat) => {
            let flags = [input.defined_by::<TruncF>(ir)?.fastmath(ir), ExtF(op).fastmath(ir)];
            flags.iter().all(|flags| flags.is_some_and(|flags| flags.contains(FastMath::CONTRACT)))
        }
        _ => false,
    };
    undoes.then_some(source.into())
}

/// Whether every element of one float type is also one of another.
pub(crate) fn is_exact_extension(ir: &Ir, from: Type, to: Type) -> bool {
    let format = |ty: Type| ty.element(ir).float_format(ir);
    format(from).zip(format(to)).is_some_and(|(from, to)| from.is_subset_of(to))
}

fn compare_ints(ir: &Ir, op: Op, constants: Constants) -> Option<Folded> {
    let (compare, predicate) = (CmpI(op), CmpI(op).predicate(ir));
    let lhs = compare.lhs(ir);
    if lhs == compare.rhs(ir) {
        return splat_result(ir, op, 0, predicate.comparison().is_reflexive().into());
    }
    let (right, is_flag) = (int(ir, constants[1])?, |value: &Value| value.ty(ir).element(ir) == Type::I1);
    let flag = match predicate {
        CmpIPredicate::Ne if right.is_zero() => extended(ir, lhs).map_or(lhs, |(narrow, _)| narrow),
        CmpIPredicate::Eq if right.is_one() => lhs,
        _ => return None,
    };
    is_flag(&flag).then_some(flag.into())
}

/// One NaN decides a comparison.
fn compare_floats(ir: &Ir, op: Op, constants: Constants) -> Option<Folded> {
    constants.iter().find(|&&constant| float(ir, constant).is_some_and(Float::is_nan))?;
    splat_result(ir, op, 0, CmpF(op).predicate(ir).holds(None).into())
}

fn select(ir: &Ir, op: Op, constants: Constants) -> Option<Folded> {
    let [condition, if_true, if_false] = *op.operands(ir) else { return None };
    let is_poisoned = |position: usize| constants[position].is_some_and(|constant| is_poison(ir, constant));
    let is_bit = |position: usize, bit| int(ir, constants[position]) == Some(ApInt::from_bool(bit));
    let chosen = if if_true == if_false || is_bit(0, true) {
        if_true
    } else if is_bit(0, false) || is_poisoned(1) {
        if_false
    } else if is_poisoned(2) {
        if_true
    } else if is_bit(1, true) && is_bit(2, false) && condition.ty(ir) == if_true.ty(ir) {
        condition
    } else {
        // Where the two choices are equal, it does not matter which is picked.
        let compare = condition.defined_by::<CmpI>(ir)?;
        let compared = [compare.lhs(ir), compare.rhs(ir)];
        match compare.predicate(ir) {
            _ if compared != [if_true, if_false] && compared != [if_false, if_true] => return None,
            CmpIPredicate::Eq => if_false,
            CmpIPredicate::Ne => if_true,
            _ => return None,
        }
    };
    Some(chosen.into())
}
