//! A user's own step with a region, and what the effect queries say of it and of the stock ops.

use purlin_ir::{Context, Ir, Op, SymbolTables};
use purlin_transform::*;

purlin_ir::ops! {
    /// Runs its body on the ops that are directly in the target, and gives what that yields.
    op InChildren "transform.in_children" (target: OP_HANDLE) -> (found: OP_HANDLE) {
        row: &READS;
        regions: (body: block);
    }
}

fn in_children(step: &mut Step) -> Outcome {
    let op = InChildren(step.op);
    let target = step.only_op(op.target(step))?;
    let children = target.region(step, 0).ops(step).map(Entity::Op).collect();
    let yielded = step.run_region(op.body(step), vec![children])?;
    step.give(0, yielded.concat());
    Ok(())
}

fn parse(steps: &str) -> (Ir, Op) {
    let mut ctx = Context::new();
    register(&mut ctx);
    register_transform(&mut ctx, InChildren::DEF, &in_children);
    let mut ir = Ir::new(ctx);
    let text = format!("transform.sequence failures(propagate) {{\n^bb0(%root: H):\n{steps}\n}}");
    let script = ir.parse(&text.replace('H', "!transform.any_op")).unwrap();
    let entry = script.region(&ir, 0).entry(&ir).first_op(&ir).unwrap();
    (ir, entry)
}

/// Runs `in_children` with this body on two modules, and returns the names of those that it yields.
fn yielded_by(body: &str) -> Outcome<Vec<String>> {
    let (mut ir, entry) = parse(&format!(
        r#"%found = "transform.in_children"(%root) ({{ {body} }}) : (H) -> H
           transform.annotate %found "found" : H"#
    ));
    let payload = ir.parse("module { module @first {} module @second {} }").unwrap();
    Script::new(entry).apply(&mut ir.rewriter(), payload)?;
    let found = payload.walk(&ir).filter(|op| op.attr(&ir, "found").is_some());
    Ok(found.filter_map(|op| Some(op.symbol_name(&ir)?.as_str(&ir).to_owned())).collect())
}

#[test]
fn a_region_gets_its_arguments_and_gives_what_it_yields() {
    let body = "^bb0(%all: H): %a, %b = transform.split_handle %all : (H) -> (H, H) transform.yield %b : H";
    assert_eq!(yielded_by(body).unwrap(), ["second"]);
}

#[test]
fn a_failure_in_the_region_is_passed_on() {
    let body = "^bb0(%all: H): %a:3 = transform.split_handle %all : (H) -> (H, H, H) transform.yield %all : H";
    let failure = yielded_by(body).unwrap_err();
    assert!(failure.is_silenceable);
    assert!(failure.to_string().contains("needs a handle with 3 items, found 2"), "{failure}");
}

#[test]
fn a_region_with_other_arguments_is_a_definite_failure() {
    let failure = yielded_by("^bb0(%a: H, %b: H): transform.yield %a : H").unwrap_err();
    assert!(!failure.is_silenceable);
    assert!(failure.to_string().contains("needs a region of one block with 1 arguments"), "{failure}");
}

#[test]
fn effects_are_those_of_the_op_itself() {
    let (ir, entry) = parse(
        r#"%both = transform.merge_handles %root, %root : H
           %own = "transform.in_children"(%root) ({ ^bb0(%all: H): transform.yield %all : H }) : (H) -> H
           transform.apply_cse to %own : H
           transform.sequence %own : H failures(propagate) {
           ^bb0(%inner: H):
             %new = transform.apply_registered_pass "cse" to %inner : (H) -> H
           }"#,
    );
    let (steps, symbols) = (Vec::from_iter(entry.region(&ir, 0).ops(&ir).take(4)), &mut SymbolTables::default());
    let ask = |query: fn(&Ir, Op) -> bool| steps.iter().map(|&step| query(&ir, step)).collect::<Vec<_>>();
    assert_eq!(ask(reads_payload), [false, true, true, false]);
    assert_eq!(ask(modifies_payload), [false, false, true, false]);
    // A sequence consumes what its body does.
    assert_eq!(Vec::from_iter(consumers(&ir, steps[1].result(&ir, 0), symbols)), [steps[3]]);
    assert!(!is_consumed(&ir, steps[2].operand_use(&ir, 0), symbols));
}
