//! What follows from the edges of the ops.

use purlin_interfaces::{are_mutually_exclusive, enclosing_repetitive_region};
use purlin_ir::{Context, Ir, Op};

#[test]
fn the_sides_of_a_conditional_exclude_each_other_but_not_those_of_a_loop() {
    let mut ctx = Context::new();
    ctx.allow_unregistered_dialects = true;
    purlin_scf::register(&mut ctx);
    let mut ir = Ir::new(ctx);
    let text = r#"%c = "my.outside"() : () -> i1
        scf.while : () -> () {
          "my.before"() : () -> ()
          scf.condition(%c)
        } do {
          scf.if %c { "my.then"() : () -> () } else { "my.else"() : () -> () }
          scf.yield
        }"#;
    let module = ir.parse(text).unwrap();
    let [outside, before, then, otherwise] = ["my.outside", "my.before", "my.then", "my.else"]
        .map(|name| module.walk(&ir).find(|op| op.name(&ir) == name).unwrap());

    assert!(are_mutually_exclusive(&ir, then, otherwise));
    assert!(!are_mutually_exclusive(&ir, before, then));
    assert!(!are_mutually_exclusive(&ir, outside, then));

    let repeating = |op: Op| enclosing_repetitive_region(&ir, op.parent_region(&ir).unwrap());
    assert_eq!(repeating(then), then.parent_op(&ir).unwrap().parent_region(&ir));
    assert_eq!(repeating(outside), None);
}
