//! `--scf-for-to-while`.

use purlin_arith::{AddI, CmpI, CmpIPredicate, MinUI, SubI};
use purlin_interfaces::local_range;
use purlin_ir::pass::PassDef;
use purlin_ir::{Ir, Rewriter, Type, Value, Values};
use purlin_passes::{PatternSet, pattern_pass};
use purlin_scf::{Condition, For, While};

pub(crate) static SCF_FOR_TO_WHILE: PassDef = PassDef {
    name: "scf-for-to-while",
    summary: "Turn each scf.for into an scf.while",
    anchor: None,
    options: &[],
    build: |ctx, _| {
        let mut patterns = PatternSet::default();
        patterns.add(ctx, |rw, op: For| Some(_ = for_to_while(rw, op)));
        pattern_pass(patterns)
    },
};

/// Builds the test of whether a loop goes on with this value of its counter.
pub fn is_below_bound(rw: &mut Rewriter, op: For, counter: Value) -> Value {
    let (upper, predicate) =
        (op.upper_bound(rw), if op.unsigned_cmp(rw) { CmpIPredicate::Ult } else { CmpIPredicate::Slt });
    CmpI::build(rw, counter, upper, predicate).result(rw)
}

/// Builds the counter of the next iteration. A narrow one that could wrap around stops at the upper bound instead.
pub fn next_counter(rw: &mut Rewriter, op: For, counter: Value) -> Value {
    let mut step = op.step(rw);
    if may_wrap(rw, op) {
        let upper = op.upper_bound(rw);
        let left = SubI::build(rw, upper, counter).result(rw);
        step = MinUI::build(rw, step, left).result(rw);
    }
    AddI::build(rw, counter, step).result(rw)
}

/// Whether the step after the last iteration may pass the largest value of the counter's type. With 64 bits or more,
/// a loop that gets there is undefined.
fn may_wrap(ir: &Ir, op: For) -> bool {
    let ty = op.step(ir).ty(ir);
    let Some(width) = ty.bit_width(ir).filter(|&width| width < 64 && ty != Type::INDEX) else { return false };
    let is_signed = !op.unsigned_cmp(ir);
    let largest = (1i128 << (width - u32::from(is_signed))) - 1;
    let most = |value: Value| {
        let known = local_range(ir, value).and_then(|range| {
            let most = &range.bounds(is_signed)[1];
            if is_signed { most.to_i64().map(i128::from) } else { most.to_u64().map(i128::from) }
        });
        known.unwrap_or(largest)
    };
    most(op.upper_bound(ir)) - 1 + most(op.step(ir)) > largest
}

/// Replaces a counted loop by one that carries its counter first.
pub fn for_to_while(rw: &mut Rewriter, op: For) -> While {
    let body = op.body(rw);
    let terminator = op.terminator(rw).0;
    let inits = [&[op.lower_bound(rw)], op.inits(rw)].concat();
    let types = rw.types_of(&inits);
    rw.before(op.0);
    let new = While::build(rw, &types, &inits);
    rw.set_discardable_dictionary(new.0, op.0.discardable_dictionary(rw));
    rw.build_block(new.before(rw), &types, |rw, carried| {
        let goes_on = is_below_bound(rw, op, carried[0]);
        Condition::build(rw, goes_on, carried);
    });
    let counter = op.induction_variable(rw);
    rw.at_start(body);
    let next = next_counter(rw, op, counter);
    rw.set_operands(terminator, &[&[next], terminator.operands(rw)].concat());
    rw.move_block(body, new.after(rw), None);
    rw.replace_op(op.0, &Values::from_slice(&new.results(rw)[1..]));
    new
}
