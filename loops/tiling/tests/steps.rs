//! The steps of a schedule as plain functions.
//!
//! Each test has `CHECK` comments, which `purlin-filetest` describes. The transform dialect's tests also run the results.

use purlin_filetest::Applied;
use purlin_ir::Context;
use purlin_linalg::Structured;
use purlin_tiling::*;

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

#[test]
fn the_last_tile_is_smaller() {
    let outcome =
        Applied::new(context(), MATMUL, "linalg.matmul", |rw, op| tile_to_for(rw, op, &[2.into(), 5.into()], &[]));
    outcome.check(
        "// CHECK: scf.for
         // CHECK: affine.min
         // CHECK: linalg.matmul {{.*}} -> tensor<?x5xi32>",
    );
}

#[test]
fn a_producer_joins_the_loop() {
    let outcome = Applied::new(context(), MATMUL, "linalg.matmul", |rw, op| {
        let nest = tile_to_for(rw, op, &[1.into()], &[])?;
        fuse_producers(rw, &nest, Fusion::default());
        Ok(())
    });
    outcome.check(
        "// CHECK: scf.for
         // CHECK: linalg.copy {{.*}} -> tensor<1x4xi32>
         // CHECK: linalg.matmul",
    );
}

#[test]
fn an_op_splits_in_two() {
    let outcome = Applied::new(context(), MATMUL, "linalg.matmul", |rw, op| split(rw, Structured(op), 1, 2.into()));
    outcome.check(
        "// CHECK: -> tensor<3x2xi32>
         // CHECK: -> tensor<3x3xi32>",
    );
}

#[test]
fn a_sum_is_padded_with_zeros() {
    let how = Padding { loops: vec![(2, 3)], ..Padding::default() };
    let outcome = Applied::new(context(), MATMUL, "linalg.matmul", |rw, op| pad(rw, Structured(op), &how));
    outcome.check(
        "// CHECK-COUNT-2: tensor.pad
         // CHECK: linalg.matmul {{.*}} : tensor<3x6xi32>, tensor<6x5xi32>)",
    );
}

#[test]
fn a_maximum_is_not() {
    let how = Padding { loops: vec![(0, 4)], ..Padding::default() };
    let outcome = Applied::new(context(), MAXIMUM, "linalg.generic", |rw, op| pad(rw, Structured(op), &how));
    outcome.check_refusal("the padding is not neutral");
}

#[test]
fn operands_are_packed_into_tiles() {
    let outcome = Applied::new(context(), MATMUL, "linalg.matmul", |rw, op| {
        pack(rw, Structured(op), &[3.into(), 0.into(), 2.into()])
    });
    outcome.check(
        "// CHECK: linalg.pack {{.*}} -> tensor<1x2x3x2xi32>
         // CHECK: linalg.generic
         // CHECK: linalg.unpack",
    );
}

#[test]
fn partial_results_start_from_the_neutral_value() {
    let how = ReductionSplit { factor: 2, position: 0, partition: Partition::Blocks, allocates: false };
    let outcome = Applied::new(context(), MAXIMUM, "linalg.generic", |rw, op| split_reduction(rw, Structured(op), how));
    outcome.check(
        "// CHECK: into tensor<2x3xi32>
         // CHECK: arith.constant -2147483648
         // CHECK-COUNT-2: arith.maxsi",
    );
}

#[test]
fn each_thread_has_a_partial_result() {
    let outcome = Applied::new(context(), MAXIMUM, "linalg.generic", |rw, op| {
        tile_reduction_to_forall(rw, Structured(op), Split::Threads(&[3.into()]), &[], &[])
    });
    outcome.check(
        "// CHECK: linalg.fill {{.*}} -> tensor<3xi32>
         // CHECK: scf.forall
         // CHECK: linalg.reduce",
    );
}

#[test]
fn a_destination_gets_a_buffer() {
    let outcome =
        Applied::new(context(), MATMUL, "linalg.matmul", |rw, op| give_buffer(rw, op, NewBuffer::default(), false));
    outcome.check(
        "// CHECK: memref.alloc() : memref<3x5xi32>
         // CHECK: bufferization.to_tensor
         // CHECK: linalg.matmul",
    );
}

#[test]
fn only_subviews_are_promoted() {
    let outcome =
        Applied::new(context(), MATMUL, "linalg.matmul", |rw, op| promote(rw, Structured(op), &Promotion::default()));
    outcome.check_refusal("has no subview");
}
