//! A type, an attribute and the ops. These declarations give the text form, the verifier and the Rust API.

use purlin_ir::constraint::{ANY, INDEX, TENSOR, TENSOR_OR_MEMREF, TypeConstraint, same};
use purlin_ir::text::{Parser, Printer, Token};
use purlin_ir::{Attr, Context, Ir, Op, ParametricDef, Params, Result, Type, Value, ensure};

/// `!toy.ring<7>`: the integers modulo a number from 1 to 64.
static RING_TYPE: ParametricDef =
    ParametricDef { name: "toy.ring", parse: |p| parse_number(p, 1..=64), print: print_number };

/// `#toy.residue<3>`: one of those.
static RESIDUE: ParametricDef =
    ParametricDef { name: "toy.residue", parse: |p| parse_number(p, 0..=63), print: print_number };

fn parse_number(p: &mut Parser, allowed: std::ops::RangeInclusive<i64>) -> Result<Params> {
    p.expect(Token::Less)?;
    let number = p.integer()?;
    p.expect(Token::Greater)?;
    ensure!(allowed.contains(&number), "expected a number in {allowed:?}, found {number}");
    Ok(Params::from_iter([Attr::int(p.ctx, Type::I64, number)]))
}

fn print_number(p: &mut Printer, params: &[Attr]) {
    p.write(&format!("<{}>", params[0].as_i64(p.ctx).unwrap_or_default()));
}

/// The modulus of a value's type, if that is a ring.
pub fn modulus(ir: &Ir, value: Value) -> Option<i64> {
    value.ty(ir).params(ir, &RING_TYPE)?[0].as_i64(ir)
}

/// The attribute `#toy.residue<number>`.
pub fn residue(ctx: &Context, number: i64) -> Attr {
    Attr::dialect(ctx, &RESIDUE, &[Attr::int(ctx, Type::I64, number)])
}

/// The number in such an attribute.
pub fn as_residue(ctx: &Context, attr: Attr) -> Option<i64> {
    attr.params(ctx, &RESIDUE)?[0].as_i64(ctx)
}

const RING: TypeConstraint = TypeConstraint::new("a ring", |ctx, ty| ty.params(ctx, &RING_TYPE).is_some());

purlin_ir::property_kinds! {
    /// A property that holds a residue, which Rust sees as a number.
    pub Residue "a #toy.residue" -> i64, |ctx, attr| as_residue(ctx, attr), |ctx, number| residue(ctx, number);
}

purlin_ir::ops! {
    /// A known residue.
    op Constant "toy.constant" () -> (result: RING) {
        traits: CONSTANT;
        properties: (value: Residue);
        format: "$value attr-dict `:` type($result)";
        verify: |ir, op| {
            ensure!(Some(Constant(op).value(ir)) < modulus(ir, op.result(ir, 0)), "needs a value below the modulus");
            Ok(())
        };
    }

    /// Arithmetic in a ring.
    family Binary (lhs: RING = same(result), rhs: RING = same(result)) -> (result: RING = same(lhs)) {
        traits: PURE | COMMUTATIVE;
        format: "$lhs `,` $rhs attr-dict `:` type($result)";
    } {
        /// The sum.
        Add "toy.add";
        /// The product.
        Mul "toy.mul";
    }

    /// The residue of an index.
    op Wrap "toy.wrap" (input: INDEX = _) -> (result: RING) {
        traits: PURE;
        format: "$input attr-dict `:` type($result)";
    }

    /// The least index that is not negative and has a residue.
    op Lift "toy.lift" (input: RING) -> (result: INDEX = _) {
        traits: PURE;
        format: "$input attr-dict `:` type($input)";
    }

    /// Runs its body `count` times. The body takes the number of the round, and the values that it yielded last.
    op Repeat "toy.repeat" (count: INDEX = _, inits: [ANY]) -> (results: [ANY] = same(inits)) {
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (body: block);
        terminator: Yield::DEF;
        format: "$count (`with` $inits^ `:` type($inits))? $body attr-dict";
        verify: |ir, op| {
            let round = Repeat(op).body(ir).arguments(ir).first();
            ensure!(round.is_some_and(|round| round.ty(ir) == Type::INDEX), "needs a body that takes an index first");
            Ok(())
        };
    }

    /// Ends a round.
    op Yield "toy.yield" (values: [ANY]) {
        traits: PURE | RETURN_LIKE;
        parents: &["toy.repeat"];
        format: "attr-dict ($values^ `:` type($values))?";
    }

    /// Goes to the first block if a residue is zero, and else to the second.
    op IfZero "toy.if_zero" (input: RING, if_zero: [ANY], otherwise: [ANY]) {
        traits: PURE | TERMINATOR;
        successors: (zero, other);
        format: "$input `:` type($input) `,` $zero (`(` $if_zero^ `:` type($if_zero) `)`)? `,`
                 $other (`(` $otherwise^ `:` type($otherwise) `)`)? attr-dict";
    }

    /// Adds one to a residue's count. On a memref it does so in place, and has no result.
    op Tally "toy.tally" (bucket: RING, counts: TENSOR_OR_MEMREF) -> (updated: TENSOR?) {
        format: "$bucket `in` $counts attr-dict `:` type($bucket) `,` type($counts) (`->` type($updated)^)?";
        verify: verify_tally;
    }
}

fn verify_tally(ir: &Ir, op: Op) -> Result {
    let (counts, buckets) = (Tally(op).counts(ir).ty(ir), modulus(ir, Tally(op).bucket(ir)));
    let fits = counts.ranked_shape(ir) == Some(buckets.as_slice()) && counts.element(ir) == Type::I32;
    ensure!(fits, "needs an i32 count for each residue, found {}", counts.display(ir));
    Ok(())
}

impl Binary {
    /// What the op gives for two residues.
    pub fn compute(self, ir: &Ir, lhs: i64, rhs: i64) -> i64 {
        reduce(ir, self.op(), if self.op().is::<Add>(ir) { lhs + rhs } else { lhs * rhs })
    }
}

/// A number's residue in the ring of an op's result.
pub fn reduce(ir: &Ir, op: Op, number: i64) -> i64 {
    number.rem_euclid(modulus(ir, op.result(ir, 0)).expect("the op gives a residue"))
}

pub(crate) fn register(ctx: &mut Context) {
    ctx.register_dialect("toy");
    ctx.register_type(&RING_TYPE);
    ctx.register_attr(&RESIDUE);
    ctx.register_ops(OPS);
}
