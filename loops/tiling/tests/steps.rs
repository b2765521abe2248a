//! The steps of a schedule as plain functions.
//!
//! Each test has `CHECK` comments, which `purlin-filetest` describes. The transform dialect's tests also run the results.

use purlin_ir::{Context, Ir, Op, Result, Rewriter};
use purlin_linalg::Structured;
use purlin_tiling::*;

/// Applies a step to the last op called `name`. Returns the new text, or the reason why the step changed nothing.
fn apply<T>(text: &str, name: &str, step: impl FnOnce(&mut Rewriter, Op) -> Result<T>) -> Result<String, String> {
    let mut ctx = Context::new();
    purlin_func::register(&mut ctx);
    register(&mut ctx);
    let mut ir = Ir::new(ctx);
    let module = ir.parse(text).unwrap();
    let (before, op) = (module.to_text(&ir), module.walk(&ir).filter(|op| op.name(&ir) == name).last().unwrap());
    let outcome = step(&mut ir.rewriter(), op);
    purlin_ir::verify(&ir, module).unwrap();
    assert!(outcome.is_ok() || module.to_text(&ir) == before, "a refusal changed the IR");
    outcome.map(|_| module.to_text(&ir)).map_err(|error| error.message.to_string())
}

#[track_caller]
fn check(outcome: Result<String, String>, checks: &str) {
    let output = outcome.unwrap();
    purlin_filetest::check_output(checks, &output).unwrap_or_else(|problem| panic!("{problem}\n{output}"));
}

#[track_caller]
fn check_refusal(outcome: Result<String, String>, reason: &str) {
    let message = outcome.unwrap_err();
    assert!(message.contains(reason), "{message}");
}

const MATMUL: &str = r#"
    func.func @f(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
      %f = linalg.copy ins(%a : tensor<3x4xi32>) outs(%a : tensor<3x4xi32>) -> tensor<3x4xi32>
      %r = linalg.matmul ins(%f, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
      return %r : tensor<3x5xi32>
    }
"#;

const MAXIMUM: &str = r#"
    func.func @f(%a: tensor<6xi32>, %o: tensor<i32>) -> tensor<i32> {
      %r = linalg.generic {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
        iterator_types = ["reduction"]} ins(%a : tensor<6xi32>) outs(%o : tensor<i32>) {
      ^bb0(%e0: i32, %e1: i32):
        %y = arith.maxsi %e0, %e1 : i32
        linalg.yield %y : i32
      } -> tensor<i32>
      return %r : tensor<i32>
    }
"#;

#[test]
fn the_last_tile_is_smaller() {
    let outcome = apply(MATMUL, "linalg.matmul", |rw, op| tile_to_for(rw, op, &[2.into(), 5.into()], &[]));
    check(
        outcome,
        "// CHECK: scf.for
         // CHECK: affine.min
         // CHECK: linalg.matmul {{.*}} -> tensor<?x5xi32>",
    );
}

#[test]
fn a_producer_joins_the_loop() {
    let outcome = apply(MATMUL, "linalg.matmul", |rw, op| {
        let nest = tile_to_for(rw, op, &[1.into()], &[])?;
        fuse_producers(rw, &nest, Fusion::default());
        Ok(())
    });
    check(
        outcome,
        "// CHECK: scf.for
         // CHECK: linalg.copy {{.*}} -> tensor<1x4xi32>
         // CHECK: linalg.matmul",
    );
}

#[test]
fn an_op_splits_in_two() {
    let outcome = apply(MATMUL, "linalg.matmul", |rw, op| split(rw, Structured(op), 1, 2.into()));
    check(
        outcome,
        "// CHECK: -> tensor<3x2xi32>
         // CHECK: -> tensor<3x3xi32>",
    );
}

#[test]
fn a_sum_is_padded_with_zeros() {
    let how = Padding { loops: vec![(2, 3)], ..Padding::default() };
    let outcome = apply(MATMUL, "linalg.matmul", |rw, op| pad(rw, Structured(op), &how));
    check(
        outcome,
        "// CHECK-COUNT-2: tensor.pad
         // CHECK: linalg.matmul {{.*}} : tensor<3x6xi32>, tensor<6x5xi32>)",
    );
}

#[test]
fn a_maximum_is_not() {
    let how = Padding { loops: vec![(0, 4)], ..Padding::default() };
    let outcome = apply(MAXIMUM, "linalg.generic", |rw, op| pad(rw, Structured(op), &how));
    check_refusal(outcome, "the padding is not neutral");
}

#[test]
fn operands_are_packed_into_tiles() {
    let outcome = apply(MATMUL, "linalg.matmul", |rw, op| pack(rw, Structured(op), &[3.into(), 0.into(), 2.into()]));
    check(
        outcome,
        "// CHECK: linalg.pack {{.*}} -> tensor<1x2x3x2xi32>
         // CHECK: linalg.generic
         // CHECK: linalg.unpack",
    );
}

#[test]
fn partial_results_start_from_the_neutral_value() {
    let how = ReductionSplit { factor: 2, position: 0, partition: Partition::Blocks, allocates: false };
    let outcome = apply(MAXIMUM, "linalg.generic", |rw, op| split_reduction(rw, Structured(op), how));
    check(
        outcome,
        "// CHECK: into tensor<2x3xi32>
         // CHECK: arith.constant -2147483648
         // CHECK-COUNT-2: arith.maxsi",
    );
}

#[test]
fn each_thread_has_a_partial_result() {
    let outcome = apply(MAXIMUM, "linalg.generic", |rw, op| {
        tile_reduction_to_forall(rw, Structured(op), Split::Threads(&[3.into()]), &[], &[])
    });
    check(
        outcome,
        "// CHECK: linalg.fill {{.*}} -> tensor<3xi32>
         // CHECK: scf.forall
         // CHECK: linalg.reduce",
    );
}

#[test]
fn a_destination_gets_a_buffer() {
    let outcome = apply(MATMUL, "linalg.matmul", |rw, op| give_buffer(rw, op, NewBuffer::default(), false));
    check(
        outcome,
        "// CHECK: memref.alloc() : memref<3x5xi32>
         // CHECK: bufferization.to_tensor
         // CHECK: linalg.matmul",
    );
}

#[test]
fn only_subviews_are_promoted() {
    let outcome = apply(MATMUL, "linalg.matmul", |rw, op| promote(rw, Structured(op), &Promotion::default()));
    check_refusal(outcome, "has no subview");
}
