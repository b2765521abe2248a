//! The types, an attribute and the ops. These declarations give the text form, the verifier and the Rust API.

use purlin::ir::constraint::{ANY, INDEX, TENSOR, TENSOR_OR_MEMREF, TypeConstraint, same};
use purlin::ir::property::{Int64, TypeList};
use purlin::prelude::*;

types! {
    /// `!toy.ring<7>`: the integers modulo a number.
    type Ring "toy.ring" (modulus: Int64) {
        verify: |ctx, ring| Ok(ensure!((1..=64).contains(&ring.modulus(ctx)), "needs a modulus from 1 to 64"));
    }
    /// `!toy.tuple<!toy.ring<7>, !toy.ring<3>>`: some residues side by side.
    type Tuple "toy.tuple" (items: TypeList) {
        verify: |ctx, tuple| Ok(ensure!(tuple.items(ctx).iter().all(|&ty| Ring::of(ctx, ty).is_some()), "holds rings"));
    }
    /// `#toy.residue<3>`: a member of a ring.
    attr Residue "toy.residue" (number: Int64);
}

const RING: TypeConstraint = Ring::CONSTRAINT;
const TUPLE: TypeConstraint = Tuple::CONSTRAINT;

/// The modulus of a value's type, if that is a ring.
pub fn modulus(ir: &Ir, value: Value) -> Option<i64> {
    Ring::of(ir, value.ty(ir)).map(|ring| ring.modulus(ir))
}

/// The number in a `#toy.residue`.
pub fn as_residue(ctx: &Context, attr: Attr) -> Option<i64> {
    Residue::of(ctx, attr).map(|residue| residue.number(ctx))
}

ops! {
    /// A known residue.
    op Constant "toy.constant" () -> (result: RING) {
        traits: CONSTANT;
        properties: (value: Residue);
        format: "$value attr-dict `:` type($result)";
        verify: |ir, op| {
            let number = Constant(op).number(ir);
            ensure!(number == reduce(ir, op, number), "needs a value from 0 to below the modulus");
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

    /// Makes a tuple.
    op Pack "toy.pack" (items: [RING]) -> (tuple: TUPLE) {
        traits: PURE;
        format: "$items attr-dict `:` functional-type($items, $tuple)";
        verify: |ir, op| {
            let packed = Tuple::get(ir, op.operands(ir).iter().map(|item| item.ty(ir)).collect());
            let _: () = ensure!(op.result(ir, 0).ty(ir) == packed, "needs the result type {}", packed.display(ir));
            Ok(())
        };
    }

    /// Takes a tuple apart.
    op Unpack "toy.unpack" (tuple: TUPLE) -> (items: [RING]) {
        traits: PURE;
        format: "$tuple attr-dict `:` functional-type($tuple, $items)";
        verify: |ir, op| {
            let packed = Tuple::get(ir, op.results(ir).iter().map(|item| item.ty(ir)).collect());
            let _: () = ensure!(Unpack(op).tuple(ir).ty(ir) == packed, "needs an operand of type {}", packed.display(ir));
            Ok(())
        };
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

impl Constant {
    /// The number in the op's `#toy.residue`.
    pub fn number(self, ir: &Ir) -> i64 {
        self.value(ir).number(ir)
    }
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
    register_types(ctx);
    ctx.register_ops(OPS);
}
