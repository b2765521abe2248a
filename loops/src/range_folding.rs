//! `--scf-for-loop-range-folding`: a loop that only uses `%i + %c` or `%i * %c` counts in that.

use purlin_arith::{AddI, MulI};
use purlin_interfaces::{defined_range, require};
use purlin_ir::pass::{PassDef, per_function};
use purlin_ir::{Ir, Op, Rewriter, Type, Value};
use purlin_scf::For;

pub(crate) static PASS: PassDef = PassDef {
    name: "scf-for-loop-range-folding",
    summary: "Fold a sum or a product of the induction variable into the bounds of its scf.for",
    anchor: None,
    options: &[],
    build: |_, _| {
        per_function(|rw, root| {
            for op in root.walk_post_order(rw).filter_map(|op| op.cast::<For>(rw)).collect::<Vec<_>>() {
                while fold_into_range(rw, op).is_some() {}
            }
            Ok(())
        })
    },
};

fn fold_into_range(rw: &mut Rewriter, op: For) -> Option<()> {
    let variable = op.induction_variable(rw);
    let operand = variable.only_use(rw)?;
    let user = Some(operand.user(rw)).filter(|user| user.is::<AddI>(rw) || user.is::<MulI>(rw))?;
    let other = user.operand(rw, 1 - operand.position(rw));
    require(!other.is_defined_inside(rw, op.0) && !op.unsigned_cmp(rw) && keeps_order(rw, op, user, other))?;
    rw.before(op.0);
    let is_product = user.is::<MulI>(rw);
    for position in 0..if is_product { 3 } else { 2 } {
        let old = op.0.operand(rw, position);
        let new =
            if is_product { MulI::build(rw, old, other).result(rw) } else { AddI::build(rw, old, other).result(rw) };
        rw.set_operand(op.0, position, new);
    }
    rw.replace_op(user, &[variable]);
    Some(())
}

/// The new bounds must not wrap around, and a factor must be positive.
fn keeps_order(ir: &Ir, op: For, user: Op, other: Value) -> bool {
    let ends = |value: Value| {
        let [low, high] = defined_range(ir, value)?.bounds(true).map(|end| end.to_i64().map(i128::from));
        Some([low?, high?])
    };
    let is_product = user.is::<MulI>(ir);
    let ty = other.ty(ir);
    let limit = 1i128 << (ty.bit_width(ir).unwrap_or(64).clamp(1, 64) - 1);
    let fits = |&bound: &Value| {
        let combine = |a: i128, b: i128| if is_product { a * b } else { a + b };
        ends(bound).zip(ends(other)).is_some_and(|(own, others)| {
            own.iter().all(|&a| others.iter().all(|&b| (-limit..limit).contains(&combine(a, b))))
        })
    };
    let changed = &op.0.operands(ir)[..if is_product { 3 } else { 2 }];
    let is_promised = ty == Type::INDEX && ir.assume_no_index_wrap && !purlin_interfaces::may_be_poison(ir, other);
    (!is_product || ends(other).is_some_and(|[low, _]| low > 0)) && (is_promised || changed.iter().all(fits))
}
