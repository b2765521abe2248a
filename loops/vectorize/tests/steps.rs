//! Vectorization as plain functions.
//!
//! Each test has `CHECK` comments, which `purlin-filetest` describes. The transform dialect's tests also run the results.

use purlin_ir::{Context, Ir, Op, Result, Rewriter};
use purlin_vectorize::*;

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

const UPDATE: &str = r#"
    func.func @f(%m: memref<4xi32>, %x: i32) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      scf.for %i = %c0 to %c4 step %c1 {
        %v = vector.transfer_read %m[%c1], %x {in_bounds = [true]} : memref<4xi32>, vector<2xi32>
        %w = arith.addi %v, %v : vector<2xi32>
        vector.transfer_write %w, %m[%c1] {in_bounds = [true]} : vector<2xi32>, memref<4xi32>
      }
      return
    }
"#;

#[test]
fn a_reduction_keeps_its_kind() {
    let outcome = apply(MAXIMUM, "linalg.generic", |rw, op| vectorize(rw, op, Vectorization::default()));
    check(
        outcome,
        "// CHECK-NOT: vector.mask
         // CHECK: vector.multi_reduction <maxsi>",
    );
}

#[test]
fn masks_cover_the_idle_lanes() {
    let how = Vectorization { sizes: &[4, 8, 4], contracts: true, ..Vectorization::default() };
    let outcome = apply(MATMUL, "linalg.matmul", |rw, op| vectorize(rw, op, how));
    check(
        outcome,
        "// CHECK: vector.constant_mask [3, 5, 4]
         // CHECK: vector.mask {{.*}} vector.contract",
    );
}

#[test]
fn too_few_lanes_are_refused() {
    let how = Vectorization { sizes: &[4], ..Vectorization::default() };
    let outcome = apply(MAXIMUM, "linalg.generic", |rw, op| vectorize(rw, op, how));
    check_refusal(outcome, "less than its loop's extent");
}

#[test]
fn every_op_of_a_function() {
    let outcome = apply(MATMUL, "func.func", |rw, op| {
        vectorize_all(rw, op, Vectorization::default(), false);
        Ok(())
    });
    check(
        outcome,
        "// CHECK-NOT: linalg.
         // CHECK-COUNT-2: vector.transfer_write",
    );
}

#[test]
fn an_update_leaves_its_loop() {
    let outcome = apply(UPDATE, "func.func", |rw, op| {
        hoist_transfers(rw, op, true);
        Ok(())
    });
    check(
        outcome,
        "// CHECK: vector.transfer_read
         // CHECK: scf.for {{.*}} -> (vector<2xi32>)
         // CHECK: scf.yield
         // CHECK: vector.transfer_write",
    );
}
