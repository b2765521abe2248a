//! The op declarations. The row of an op says what it computes.

use purlin_ir::constraint::{ANY, BOOL_LIKE, FLOAT_LIKE, INT_LIKE, bool_like, same};
use purlin_ir::format::{Custom, Slot};
use purlin_ir::number::IntOperation;
use purlin_ir::property::{TypedAttr, Unit};
use purlin_ir::text::Token;
use purlin_ir::{Attr, AttrData, Ir, NameValue, Op, Result, Rewriter, Type, Value, ensure, ops};

use crate::conversion::{Conversion, verify_conversion};
use crate::semantics::FloatOperation;
use crate::{CmpFPredicate, CmpIPredicate, FastMath, Overflow, RoundingMode};

ops! {
    /// An integer, a float, or a vector or tensor of them.
    op Constant "arith.constant" () -> (result: ANY = same(value)) {
        properties: (value: TypedAttr);
        traits: CONSTANT;
        format: "attr-dict $value";
        verify: verify_constant;
        name_values: name_constant;
    }

    /// An integer operation that wraps around, unless its flags make that poison.
    family Wrapping (lhs: INT_LIKE = same(result), rhs: INT_LIKE = same(result)) -> (result: INT_LIKE = same(lhs)) {
        properties: (overflowFlags: Overflow = Overflow::NONE);
        traits: PURE | ELEMENTWISE;
        format: "$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)";
    } {
        /// Adds.
        AddI "arith.addi" { traits: COMMUTATIVE; row: &IntOperation::Add; }
        /// Subtracts.
        SubI "arith.subi" { row: &IntOperation::Sub; }
        /// Multiplies.
        MulI "arith.muli" { name_values: name_scaled_constant; traits: COMMUTATIVE; row: &IntOperation::Mul; }
        /// Shifts left.
        ShLI "arith.shli" { row: &IntOperation::Shl; }
    }

    /// A division or right shift, which is poison if it is marked `exact` and drops a set bit.
    family Dividing (lhs: INT_LIKE = same(result), rhs: INT_LIKE = same(result)) -> (result: INT_LIKE = same(lhs)) {
        properties: (isExact: Unit);
        traits: NO_EFFECTS | ELEMENTWISE;
        format: "$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)";
    } {
        /// Divides signed integers, rounding toward zero.
        DivSI "arith.divsi" { row: &IntOperation::DivS; }
        /// Divides unsigned integers, rounding down.
        DivUI "arith.divui" { row: &IntOperation::DivU; }
        /// Shifts right, filling with the sign.
        ShRSI "arith.shrsi" { traits: PURE; row: &IntOperation::ShrS; }
        /// Shifts right, filling with zeros.
        ShRUI "arith.shrui" { traits: PURE; row: &IntOperation::ShrU; }
    }

    /// An integer operation that has no flags.
    family IntBinary (lhs: INT_LIKE = same(result), rhs: INT_LIKE = same(result)) -> (result: INT_LIKE = same(lhs)) {
        traits: NO_EFFECTS | ELEMENTWISE;
        format: "$lhs `,` $rhs attr-dict `:` type($result)";
    } {
        /// Divides signed integers, rounding up.
        CeilDivSI "arith.ceildivsi" { row: &IntOperation::CeilDivS; }
        /// Divides unsigned integers, rounding up.
        CeilDivUI "arith.ceildivui" { row: &IntOperation::CeilDivU; }
        /// Divides signed integers, rounding down.
        FloorDivSI "arith.floordivsi" { row: &IntOperation::FloorDivS; }
        /// The remainder of `arith.divsi`.
        RemSI "arith.remsi" { row: &IntOperation::RemS; }
        /// The remainder of `arith.divui`.
        RemUI "arith.remui" { row: &IntOperation::RemU; }
        /// Bitwise and.
        AndI "arith.andi" { traits: PURE | COMMUTATIVE | IDEMPOTENT; row: &IntOperation::And; }
        /// Bitwise or.
        OrI "arith.ori" { traits: PURE | COMMUTATIVE | IDEMPOTENT; row: &IntOperation::Or; }
        /// Bitwise exclusive or.
        XOrI "arith.xori" { traits: PURE | COMMUTATIVE; row: &IntOperation::Xor; }
        /// The smaller signed integer.
        MinSI "arith.minsi" { traits: PURE | COMMUTATIVE; row: &IntOperation::MinS; }
        /// The smaller unsigned integer.
        MinUI "arith.minui" { traits: PURE | COMMUTATIVE; row: &IntOperation::MinU; }
        /// The larger signed integer.
        MaxSI "arith.maxsi" { traits: PURE | COMMUTATIVE; row: &IntOperation::MaxS; }
        /// The larger unsigned integer.
        MaxUI "arith.maxui" { traits: PURE | COMMUTATIVE; row: &IntOperation::MaxU; }
    }

    /// Adds unsigned integers, and also gives the carry.
    op AddUIExtended "arith.addui_extended" (lhs: INT_LIKE = same(sum), rhs: INT_LIKE = same(sum))
        -> (sum: INT_LIKE = same(lhs), overflow: BOOL_LIKE = bool_like(lhs)) {
        traits: PURE | ELEMENTWISE | COMMUTATIVE;
        format: "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)";
        name_values: |ir, op, name| name_results(ir, op, name, ["sum", "overflow"]);
    }

    /// A multiplication that gives both halves of the product.
    family MulExtended (lhs: INT_LIKE = same(low), rhs: INT_LIKE = same(lhs))
        -> (low: INT_LIKE = same(lhs), high: INT_LIKE = same(lhs)) {
        traits: PURE | ELEMENTWISE | COMMUTATIVE;
        format: "$lhs `,` $rhs attr-dict `:` type($lhs)";
        name_values: |ir, op, name| name_results(ir, op, name, ["low", "high"]);
    } {
        /// Multiplies signed integers.
        MulSIExtended "arith.mulsi_extended";
        /// Multiplies unsigned integers.
        MulUIExtended "arith.mului_extended";
    }

    /// Flips the sign of a float.
    op NegF "arith.negf" (operand: FLOAT_LIKE = same(result)) -> (result: FLOAT_LIKE = same(operand)) {
        properties: (fastmath: FastMath = FastMath::NONE);
        traits: PURE | ELEMENTWISE | INVOLUTION;
        format: "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)";
    }

    /// An operation on two floats.
    family FloatBinary (lhs: FLOAT_LIKE = same(result), rhs: FLOAT_LIKE = same(result))
        -> (result: FLOAT_LIKE = same(lhs)) {
        properties: (fastmath: FastMath = FastMath::NONE);
        traits: PURE | ELEMENTWISE;
        format: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)";
    } {
        /// Adds.
        AddF "arith.addf" { traits: COMMUTATIVE; row: &FloatOperation::Add; }
        /// Subtracts.
        SubF "arith.subf" { row: &FloatOperation::Sub; }
        /// Multiplies.
        MulF "arith.mulf" { traits: COMMUTATIVE; row: &FloatOperation::Mul; }
        /// Divides.
        DivF "arith.divf" { row: &FloatOperation::Div; }
        /// The remainder, with the sign of the dividend.
        RemF "arith.remf" { row: &FloatOperation::Rem; }
        /// The smaller; a NaN if either is.
        MinimumF "arith.minimumf" { traits: COMMUTATIVE; row: &FloatOperation::Minimum; }
        /// The larger; a NaN if either is.
        MaximumF "arith.maximumf" { traits: COMMUTATIVE; row: &FloatOperation::Maximum; }
        /// The smaller, ignoring a NaN.
        MinNumF "arith.minnumf" { traits: COMMUTATIVE; row: &FloatOperation::MinNum; }
        /// The larger, ignoring a NaN.
        MaxNumF "arith.maxnumf" { traits: COMMUTATIVE; row: &FloatOperation::MaxNum; }
    }

    /// A conversion that has no flags.
    family Cast (input: ANY) -> (result: ANY) {
        traits: PURE | ELEMENTWISE;
        format: "$input attr-dict `:` type($input) `to` type($result)";
        verify: verify_conversion;
    } {
        /// Widens an integer, filling with the sign.
        ExtSI "arith.extsi" { row: &Conversion::ExtendInt { signed: true }; }
        /// Widens an integer, filling with zeros.
        ExtUI "arith.extui" { row: &Conversion::ExtendInt { signed: false }; }
        /// The float nearest to a signed integer.
        SIToFP "arith.sitofp" { row: &Conversion::IntToFloat { signed: true }; }
        /// The float nearest to an unsigned integer.
        UIToFP "arith.uitofp" { row: &Conversion::IntToFloat { signed: false }; }
        /// Rounds a float toward zero, to a signed integer.
        FPToSI "arith.fptosi" { row: &Conversion::FloatToInt { signed: true }; }
        /// Rounds a float toward zero, to an unsigned integer.
        FPToUI "arith.fptoui" { row: &Conversion::FloatToInt { signed: false }; }
        /// Converts between `index` and an integer, extending with the sign.
        IndexCast "arith.index_cast" { row: &Conversion::Index { signed: true }; }
        /// Converts between `index` and an integer, extending with zeros.
        IndexCastUI "arith.index_castui" { row: &Conversion::Index { signed: false }; }
        /// Reads the same bits as another type.
        Bitcast "arith.bitcast" { row: &Conversion::Bits; }
    }

    /// Drops the high bits of an integer.
    op TruncI "arith.trunci" (input: INT_LIKE) -> (result: INT_LIKE) {
        properties: (overflowFlags: Overflow = Overflow::NONE);
        traits: PURE | ELEMENTWISE;
        format: "$input (`overflow` `` $overflowFlags^)? attr-dict `:` type($input) `to` type($result)";
        verify: verify_conversion;
        row: &Conversion::TruncateInt;
    }

    /// Converts a float to a wider format.
    op ExtF "arith.extf" (input: FLOAT_LIKE) -> (result: FLOAT_LIKE) {
        properties: (fastmath: FastMath?);
        traits: PURE | ELEMENTWISE;
        format: "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)";
        verify: verify_conversion;
        row: &Conversion::ExtendFloat;
    }

    /// Rounds a float to a narrower format.
    op TruncF "arith.truncf" (input: FLOAT_LIKE) -> (result: FLOAT_LIKE) {
        properties: (roundingmode: RoundingMode?, fastmath: FastMath?);
        traits: PURE | ELEMENTWISE;
        format: "$input ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)";
        verify: verify_conversion;
        row: &Conversion::TruncateFloat;
    }

    /// Converts a float to a wider format, and multiplies it by the power of two in its scale.
    op ScalingExtF "arith.scaling_extf" (input: FLOAT_LIKE, scale: FLOAT_LIKE) -> (result: FLOAT_LIKE) {
        properties: (fastmath: FastMath?);
        traits: PURE | ELEMENTWISE;
        format: "$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `,` type($scale) `to` type($result)";
        verify: crate::scaling::verify;
    }

    /// Divides a float by the power of two in its scale, and rounds it to a narrower format.
    op ScalingTruncF "arith.scaling_truncf" (input: FLOAT_LIKE, scale: FLOAT_LIKE) -> (result: FLOAT_LIKE) {
        properties: (roundingmode: RoundingMode?, fastmath: FastMath?);
        traits: PURE | ELEMENTWISE;
        format: "$input `,` $scale ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `,` type($scale) `to` type($result)";
        verify: crate::scaling::verify;
    }

    /// Compares integers.
    op CmpI "arith.cmpi" (lhs: INT_LIKE, rhs: INT_LIKE = same(lhs)) -> (result: BOOL_LIKE = bool_like(lhs)) {
        properties: (predicate: CmpIPredicate);
        traits: PURE | ELEMENTWISE;
        format: "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)";
    }

    /// Compares floats.
    op CmpF "arith.cmpf" (lhs: FLOAT_LIKE, rhs: FLOAT_LIKE = same(lhs)) -> (result: BOOL_LIKE = bool_like(lhs)) {
        properties: (predicate: CmpFPredicate, fastmath: FastMath = FastMath::NONE);
        traits: PURE | ELEMENTWISE;
        format: "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)";
    }

    /// Picks one of two values: as a whole by an `i1`, or element by element.
    op Select "arith.select" (condition: BOOL_LIKE, true_value: ANY = same(result), false_value: ANY = same(result))
        -> (result: ANY = same(true_value)) {
        traits: PURE | ELEMENTWISE;
        format: "$condition `,` $true_value `,` $false_value attr-dict `:` custom<SELECT_TYPES>(type($condition), type($result))";
        verify: verify_select;
    }
}

impl Constant {
    /// Creates an `index` constant.
    pub fn index(rw: &mut Rewriter, value: i64) -> Value {
        Self::int(rw, Type::INDEX, value)
    }

    /// Creates `true` or `false`.
    pub fn bool(rw: &mut Rewriter, value: bool) -> Value {
        Self::of(rw, Attr::bool(value))
    }

    /// Creates a constant of an integer or index type.
    pub fn int(rw: &mut Rewriter, ty: Type, value: i64) -> Value {
        Self::of(rw, Attr::int(rw, ty, value))
    }

    /// Creates a constant of a float type.
    pub fn float(rw: &mut Rewriter, ty: Type, value: f64) -> Value {
        Self::of(rw, Attr::float(rw, ty, value))
    }

    /// Creates the constant for a typed attribute.
    pub fn of(rw: &mut Rewriter, value: Attr) -> Value {
        Self::build(rw, value).result(rw)
    }

    /// Whether an `arith.constant` can hold this attribute.
    pub fn can_hold(ir: &Ir, value: Attr) -> bool {
        match value.data(ir) {
            AttrData::Integer { ty, .. } => *ty == Type::INDEX || ty.is_signless_int(ir),
            AttrData::Float { .. } => true,
            AttrData::Dense { ty, .. }
            | AttrData::DenseStrings { ty, .. }
            | AttrData::DenseResource { ty, .. }
            | AttrData::Sparse { ty, .. } => value.is_splat(ir) || !ty.scalable_dims(ir).contains(&true),
            _ => false,
        }
    }
}

fn verify_constant(ir: &Ir, op: Op) -> Result {
    let value = Constant(op).value(ir);
    let wanted = "a signless integer, a float, or elements (one for all, in a scalable vector)";
    ensure!(Constant::can_hold(ir, value), "needs {wanted}, found {}", value.display(ir));
    Ok(())
}

fn name_constant(ir: &Ir, op: Op, name: NameValue) {
    let result = op.result(ir, 0);
    match Constant(op).value(ir).data(ir) {
        AttrData::Integer { value, ty: Type::I1 } => name(result, if value.is_zero() { "false" } else { "true" }),
        AttrData::Integer { value, ty } => {
            let mut text = String::with_capacity(32);
            text.push('c');
            match value.to_i64() {
                Some(small) => text += itoa::Buffer::new().format(small),
                None => text += &value.to_string(),
            }
            if *ty != Type::INDEX {
                text.extend(["_i", itoa::Buffer::new().format(value.width())]);
            }
            name(result, &text);
        }
        _ => name(result, "cst"),
    }
}

/// A multiple of the vector scale is named like `%c4_vscale`. That op's dialect builds on this one, so it goes by name.
fn name_scaled_constant(ir: &Ir, op: Op, name: NameValue) {
    let is_scale = |value: Value| value.defining_op(ir).is_some_and(|scale| scale.name(ir) == "vector.vscale");
    for (factor, scale) in [(0, 1), (1, 0)] {
        if let Some(factor) = op.operand(ir, factor).constant_int(ir).filter(|_| is_scale(op.operand(ir, scale))) {
            name(op.result(ir, 0), &format!("c{factor}_vscale"));
        }
    }
}

fn name_results(ir: &Ir, op: Op, name: NameValue, names: [&str; 2]) {
    op.results(ir).iter().zip(names).for_each(|(&result, text)| name(result, text));
}

/// `condition-type, result-type`, where a condition of type `i1` is left out.
static SELECT_TYPES: Custom = Custom {
    parse: |p, draft, slots: &[Slot]| {
        let first = p.ty()?;
        let (condition, result) = if p.eat(Token::Comma) { (first, p.ty()?) } else { (Type::I1, first) };
        draft.push_type(slots[0], condition);
        draft.push_type(slots[1], result);
        Ok(())
    },
    print: |p, op, _| {
        let (condition, result) = (op.operand(p.ir, 0).ty(p.ir), op.result(p.ir, 0).ty(p.ir));
        p.types((condition != Type::I1).then_some(condition).into_iter().chain([result]));
    },
};

fn verify_select(ir: &Ir, op: Op) -> Result {
    let (condition, wanted) = (Select(op).condition(ir).ty(ir), op.result(ir, 0).ty(ir).with_element(ir, Type::I1));
    let is_suitable = condition == Type::I1 || condition == wanted;
    ensure!(is_suitable, "needs a condition of type i1 or {}, found {}", wanted.display(ir), condition.display(ir));
    Ok(())
}
