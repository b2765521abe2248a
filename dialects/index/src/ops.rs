//! The op declarations.

use purlin_ir::constraint::{I1, INDEX, TypeConstraint};
use purlin_ir::number::{IntComparison, IntOperation};
use purlin_ir::property::{Bool, IndexAttr, Property, PropertyKind};
use purlin_ir::text::{Parser, Printer};
use purlin_ir::{Attr, Context, EnumDef, Ir, Op, ParametricDef, Params, Result, Type, ensure, ops};

const INT_OR_INDEX: TypeConstraint =
    TypeConstraint::new("an integer or index", |ctx, ty| ty == Type::INDEX || ty.is_int(ctx));

ops! {
    /// An operation on two indices.
    family Binary (lhs: INDEX = _, rhs: INDEX = _) -> (result: INDEX = _) {
        traits: NO_EFFECTS;
        format: "$lhs `,` $rhs attr-dict";
    } {
        /// Adds.
        Add "index.add" { traits: PURE | COMMUTATIVE; row: &IntOperation::Add; }
        /// Subtracts.
        Sub "index.sub" { traits: PURE; row: &IntOperation::Sub; }
        /// Multiplies.
        Mul "index.mul" { traits: PURE | COMMUTATIVE; row: &IntOperation::Mul; }
        /// Divides as signed, rounding toward zero.
        DivS "index.divs" { row: &IntOperation::DivS; }
        /// Divides as unsigned, rounding down.
        DivU "index.divu" { row: &IntOperation::DivU; }
        /// Divides as signed, rounding up.
        CeilDivS "index.ceildivs" { row: &IntOperation::CeilDivS; }
        /// Divides as unsigned, rounding up.
        CeilDivU "index.ceildivu" { row: &IntOperation::CeilDivU; }
        /// Divides as signed, rounding down.
        FloorDivS "index.floordivs" { row: &IntOperation::FloorDivS; }
        /// The remainder of `index.divs`.
        RemS "index.rems" { row: &IntOperation::RemS; }
        /// The remainder of `index.divu`.
        RemU "index.remu" { row: &IntOperation::RemU; }
        /// The larger, as signed.
        MaxS "index.maxs" { traits: PURE | COMMUTATIVE; row: &IntOperation::MaxS; }
        /// The larger, as unsigned.
        MaxU "index.maxu" { traits: PURE | COMMUTATIVE; row: &IntOperation::MaxU; }
        /// The smaller, as signed.
        MinS "index.mins" { traits: PURE | COMMUTATIVE; row: &IntOperation::MinS; }
        /// The smaller, as unsigned.
        MinU "index.minu" { traits: PURE | COMMUTATIVE; row: &IntOperation::MinU; }
        /// Shifts left.
        Shl "index.shl" { traits: PURE; row: &IntOperation::Shl; }
        /// Shifts right, filling with the sign.
        ShrS "index.shrs" { traits: PURE; row: &IntOperation::ShrS; }
        /// Shifts right, filling with zeros.
        ShrU "index.shru" { traits: PURE; row: &IntOperation::ShrU; }
        /// Bitwise and.
        And "index.and" { traits: PURE | COMMUTATIVE; row: &IntOperation::And; }
        /// Bitwise or.
        Or "index.or" { traits: PURE | COMMUTATIVE; row: &IntOperation::Or; }
        /// Bitwise exclusive or.
        Xor "index.xor" { traits: PURE | COMMUTATIVE; row: &IntOperation::Xor; }
    }

    /// A conversion between `index` and an integer.
    family Cast (input: INT_OR_INDEX) -> (result: INT_OR_INDEX) {
        traits: PURE;
        format: "$input attr-dict `:` type($input) `to` type($result)";
        verify: verify_cast;
    } {
        /// Extends with the sign.
        CastS "index.casts";
        /// Extends with zeros.
        CastU "index.castu";
    }

    /// Compares two indices.
    op Cmp "index.cmp" (lhs: INDEX = _, rhs: INDEX = _) -> (result: I1 = _) {
        properties: (pred: Predicate);
        traits: PURE;
        format: "$pred `(` $lhs `,` $rhs `)` attr-dict";
    }

    /// The number of bits in an index on the target.
    op SizeOf "index.sizeof" () -> (result: INDEX = _) {
        traits: PURE;
        format: "attr-dict";
    }

    /// An index.
    op Constant "index.constant" () -> (result: INDEX = _) {
        properties: (value: IndexAttr);
        traits: CONSTANT;
        format: "attr-dict $value";
        name_values: |ir, op, name| name(op.result(ir, 0), &format!("idx{}", Constant(op).value(ir)));
    }

    /// `true` or `false`.
    op BoolConstant "index.bool.constant" () -> (result: I1 = _) {
        properties: (value: Bool);
        traits: CONSTANT;
        format: "attr-dict $value";
        name_values: |ir, op, name| name(op.result(ir, 0), if BoolConstant(op).value(ir) { "true" } else { "false" });
    }
}

fn verify_cast(ir: &Ir, op: Op) -> Result {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    let has_one_index = (from == Type::INDEX) != (to == Type::INDEX);
    ensure!(has_one_index, "converts between index and an integer, not {} to {}", from.display(ir), to.display(ir));
    Ok(())
}

/// The kind of the property of `index.cmp`, which the generic form spells `#index<cmp_predicate slt>`.
pub struct Predicate;

/// The keywords of [`IntComparison::ALL`].
static KEYWORDS: EnumDef = EnumDef {
    name: "index.cmp_predicate",
    cases: &[
        ("eq", 0),
        ("ne", 1),
        ("slt", 2),
        ("sle", 3),
        ("sgt", 4),
        ("sge", 5),
        ("ult", 6),
        ("ule", 7),
        ("ugt", 8),
        ("uge", 9),
    ],
    separator: None,
};

pub(crate) static PREDICATE: ParametricDef = ParametricDef {
    name: KEYWORDS.name,
    parse: parse_keyword,
    print: |p, params| {
        p.write(" ");
        print_keyword(p, params);
    },
};

fn parse_keyword(p: &mut Parser) -> Result<Params> {
    Ok(Params::from_slice(&[Attr::int(p.ctx, Type::I32, KEYWORDS.parse_value(p)? as i64)]))
}

fn print_keyword(p: &mut Printer, params: &[Attr]) {
    KEYWORDS.print_value(p, params[0].as_i64(p.ctx).unwrap_or_default() as u64);
}

impl Property for Predicate {
    const KIND: PropertyKind = PropertyKind {
        parse: |p| Ok(Attr::dialect(p.ctx, &PREDICATE, &parse_keyword(p)?)),
        print: |p, attr| print_keyword(p, attr.params(p.ctx, &PREDICATE).unwrap_or_default()),
        ..PropertyKind::new("an #index<cmp_predicate ...>", |ctx, attr| Self::read(ctx, attr).is_some())
    };

    type Value<'a> = IntComparison;

    fn read(ctx: &Context, attr: Attr) -> Option<IntComparison> {
        IntComparison::ALL.get(attr.params(ctx, &PREDICATE)?.first()?.as_i64(ctx)? as usize).copied()
    }

    fn write(ctx: &Context, comparison: IntComparison) -> Attr {
        Attr::dialect(ctx, &PREDICATE, &[Attr::int(ctx, Type::I32, comparison as i64)])
    }
}
