//! The queries that no probe op asks.

use purlin_interfaces::{CompareSlices, Mixed, Slice};
use purlin_ir::{Context, Ir, Value};
use purlin_value_bounds::{Analysis, Quantity, Side, Term, independent_of};

/// The IR, and its unknown `n`, loop variable `i`, `min(8, n - i)` and `i + 8`.
fn tile_loop() -> (Ir, [Value; 4]) {
    let mut ctx = Context::new();
    purlin_arith::register(&mut ctx);
    purlin_affine::register(&mut ctx);
    let mut ir = Ir::new(ctx);
    let text = "%n = builtin.unrealized_conversion_cast to index
                affine.for %i = 0 to %n step 8 {
                  %size = affine.min affine_map<(i)[n] -> (8, n - i)>(%i)[%n]
                  %next = affine.apply affine_map<(i) -> (i + 8)>(%i)
                }";
    let ops: Vec<_> = ir.parse(text).unwrap().walk(&ir).collect();
    let values = [ops[1].result(&ir, 0), ops[3].operand(&ir, 0), ops[3].result(&ir, 0), ops[4].result(&ir, 0)];
    (ir, values)
}

fn slice(offset: Value, size: impl Into<Mixed>) -> Slice {
    Slice::dense([offset.into()].into_iter().collect(), [size.into()].into_iter().collect())
}

#[test]
fn a_tile_ends_before_the_next() {
    let (ir, [_, i, size, next]) = tile_loop();
    let analysis = &mut Analysis::default();
    assert!(analysis.are_disjoint(&ir, &slice(i, size), &slice(next, 8)));
    assert_eq!(analysis.overlap(&ir, &slice(i, 9), &slice(next, size)), Some(true));
    assert!(!analysis.are_same(&ir, &slice(i, size), &slice(i, 8)));
}

#[test]
fn a_bound_can_avoid_the_loop_variable() {
    let (ir, [n, i, _, next]) = tile_loop();
    let bound = Analysis::default().bound(&ir, next, Side::Upper, independent_of(&ir, &[i]));
    assert_eq!(bound, Some(Term::from(Quantity::Index(n)).plus(7)));
}

#[test]
fn answers_follow_a_change() {
    let (mut ir, [n, i, _, next]) = tile_loop();
    let analysis = &mut Analysis::default();
    assert_eq!(analysis.difference(&ir, next, i), Some(8));
    assert!(analysis.explain(&ir, next).contains("argument 0 of 'affine.for'"));
    let apply = next.defining_op(&ir).unwrap();
    ir.rewriter().set_operand(apply, 0, n);
    assert_eq!(analysis.difference(&ir, next, i), None);
}
