use purlin::dialects::arith::{AddI, MulI, SubI};
use purlin::passes::pattern_pass;
use purlin::prelude::*;

use crate::{assert_says, parse};

const SUM: &str = "func.func @f(%a: i32, %b: i32) -> i32 {\n  %sum = arith.addi %a, %b : i32\n  return %sum : i32\n}";

/// The output, or the error.
fn rewrite(fill: impl Fn(&mut PatternSet, &Context)) -> String {
    let (mut ir, module) = parse(SUM);
    let (mut patterns, mut pipeline) = (PatternSet::default(), Pipeline::new(None));
    fill(&mut patterns, &ir);
    pipeline.push("mine", pattern_pass(patterns).unwrap());
    match pipeline.run(&mut ir, module, &mut ()) {
        Ok(()) => module.to_text(&ir),
        Err(error) => error.render(&ir, false),
    }
}

#[test]
fn a_pattern_that_changes_and_declines_is_named() {
    fn hesitate(rw: &mut Rewriter, op: AddI) -> Rewritten {
        MulI::build(rw, op.lhs(rw), op.rhs(rw));
        Err("on second thoughts".into())
    }
    let error = rewrite(|set, ctx| set.add(ctx, hesitate));
    assert_says(&error, &[":2:10", "'hesitate' on 'arith.addi' changed the IR, and then declined"]);
}

#[test]
fn a_pattern_that_succeeds_idly_is_named() {
    fn boast(_: &mut Rewriter, _: AddI) -> Option<()> {
        Some(())
    }
    assert_says(&rewrite(|set, ctx| set.add(ctx, boast)), &["'boast' on 'arith.addi' succeeded, but changed nothing"]);
}

#[test]
fn a_panic_names_the_pass_the_pattern_and_the_line() {
    fn overreach(rw: &mut Rewriter, op: AddI) -> Option<()> {
        require(op.op().operands(rw)[2] == op.lhs(rw))
    }
    assert_says(&rewrite(|set, ctx| set.add(ctx, overreach)), &["'mine'", "'overreach'", ":2:10", "out of bounds"]);
}

#[test]
fn more_benefit_goes_first() {
    fn to_product(rw: &mut Rewriter, op: AddI) -> Option<()> {
        let product = MulI::build(rw, op.lhs(rw), op.rhs(rw)).result(rw);
        rw.replace_op(op.op(), &[product]);
        Some(())
    }
    fn to_difference(rw: &mut Rewriter, op: AddI) -> Option<()> {
        let difference = SubI::build(rw, op.lhs(rw), op.rhs(rw)).result(rw);
        rw.replace_op(op.op(), &[difference]);
        Some(())
    }
    for (benefit, winner) in [(0, "arith.muli"), (5, "arith.subi")] {
        let output = rewrite(|set, ctx| {
            set.add(ctx, to_product);
            set.add_with_benefit(ctx, benefit, to_difference);
        });
        assert_says(&output, &[winner]);
    }
}
