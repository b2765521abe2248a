//! Vectorization as plain functions.
//!
//! Each test has `CHECK` comments, which `purlin-filetest` describes. The transform dialect's tests also run the results.

use purlin_filetest::Applied;
use purlin_ir::Context;
use purlin_vectorize::*;

fn context() -> Context {
    let mut ctx = Context::new();
    purlin_func::register(&mut ctx);
    register(&mut ctx);
    ctx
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
    let outcome =
        Applied::new(context(), MAXIMUM, "linalg.generic", |rw, op| vectorize(rw, op, Vectorization::default()));
    outcome.check(
        "// CHECK-NOT: vector.mask
         // CHECK: vector.multi_reduction <maxsi>",
    );
}

#[test]
fn integers_with_a_sign_are_padded_with_poison() {
    let text = "func.func @f(%a: memref<?xui8>, %b: memref<?xui8>) {
      linalg.copy ins(%a : memref<?xui8>) outs(%b : memref<?xui8>)
      return
    }";
    let how = Vectorization { sizes: &[4], ..Vectorization::default() };
    Applied::new(context(), text, "linalg.copy", |rw, op| vectorize(rw, op, how)).check("// CHECK: ub.poison : ui8");
}

#[test]
fn a_copy_that_no_vector_holds_stays_as_it_is() {
    let ty = "memref<4611686018427387904x4xi8>";
    let text = format!("func.func @f(%a: {ty}, %b: {ty}) {{\n memref.copy %a, %b : {ty} to {ty}\n return\n}}");
    let outcome = Applied::new(context(), &text, "func.func", |rw, op| {
        vectorize_all(rw, op, Vectorization::default(), true);
        Ok(())
    });
    outcome.check("// CHECK-NOT: linalg\n// CHECK: memref.copy");
}

#[test]
fn masks_cover_the_idle_lanes() {
    let how = Vectorization { sizes: &[4, 8, 4], contracts: true, ..Vectorization::default() };
    let outcome = Applied::new(context(), MATMUL, "linalg.matmul", |rw, op| vectorize(rw, op, how));
    outcome.check(
        "// CHECK: vector.constant_mask [3, 5, 4]
         // CHECK: vector.mask {{.*}} vector.contract",
    );
}

#[test]
fn too_few_lanes_are_refused() {
    let how = Vectorization { sizes: &[4], ..Vectorization::default() };
    let outcome = Applied::new(context(), MAXIMUM, "linalg.generic", |rw, op| vectorize(rw, op, how));
    outcome.check_refusal("less than its loop's extent");
}

#[test]
fn every_op_of_a_function() {
    let outcome = Applied::new(context(), MATMUL, "func.func", |rw, op| {
        vectorize_all(rw, op, Vectorization::default(), false);
        Ok(())
    });
    outcome.check(
        "// CHECK-NOT: linalg.
         // CHECK-COUNT-2: vector.transfer_write",
    );
}

#[test]
fn an_update_leaves_its_loop() {
    let outcome = Applied::new(context(), UPDATE, "func.func", |rw, op| {
        hoist_transfers(rw, op, true);
        Ok(())
    });
    outcome.check(
        "// CHECK: vector.transfer_read
         // CHECK: scf.for {{.*}} -> (vector<2xi32>)
         // CHECK: scf.yield
         // CHECK: vector.transfer_write",
    );
}
