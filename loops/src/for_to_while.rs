//! `--scf-for-to-while`.

use purlin_arith::{AddI, CmpI, CmpIPredicate};
use purlin_ir::pass::PassDef;
use purlin_ir::{Rewriter, Value, Values};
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

/// Replaces a counted loop by one that carries its counter first.
pub fn for_to_while(rw: &mut Rewriter, op: For) -> While {
    let (body, terminator, step) = (op.body(rw), op.terminator(rw).0, op.step(rw));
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
    let next = AddI::build(rw, counter, step).result(rw);
    rw.set_operands(terminator, &[&[next], terminator.operands(rw)].concat());
    rw.move_block(body, new.after(rw), None);
    rw.replace_op(op.0, &Values::from_slice(&new.results(rw)[1..]));
    new
}
