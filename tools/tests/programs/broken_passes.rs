//! The check by running can fail: it catches passes that are wrong on purpose.

use purlin_ir::pass::from_fn;
use purlin_ir::{Op, Point, Rewriter};

use crate::harness::{pipeline, run_checked};

const KEEPS_BOTH: &str = "
    func.func @keeps_both(%x: i32) -> (i32, i32) {
      %c0 = arith.constant 0 : index
      %old = tensor.from_elements %x, %x : tensor<2xi32>
      %square = arith.muli %x, %x : i32
      %new = tensor.insert %square into %old[%c0] : tensor<2xi32>
      %kept = tensor.extract %old[%c0] : tensor<2xi32>
      %c1 = arith.constant 1 : index
      %other = tensor.extract %new[%c1] : tensor<2xi32>
      %changed = tensor.extract %new[%c0] : tensor<2xi32>
      %sum = arith.addi %other, %changed : i32
      return %kept, %sum : i32, i32
    }";

/// The error after `passes` and then a pass that does `damage` to the first op of a name.
fn caught(passes: &str, victim: &'static str, damage: fn(&mut Rewriter, Op)) -> String {
    let mut pipeline = pipeline(passes);
    let broken = from_fn(move |rw, root| {
        let op = root.walk(rw).find(|op| op.name(rw) == victim).expect("the victim is there");
        damage(rw, op);
        Ok(())
    });
    pipeline.push("broken", broken.unwrap());
    let error = run_checked(KEEPS_BOTH, &pipeline).err().expect("the damage is noticed");
    assert!(
        error.contains("the pass 'broken' changed what @keeps_both does") && error.contains("with the arguments ("),
        "{error}"
    );
    error
}

const BUFFERIZE: &str = "one-shot-bufferize, ownership-based-buffer-deallocation";

#[test]
fn a_dropped_copy() {
    assert!(caught(BUFFERIZE, "memref.copy", |rw, copy| rw.erase_op(copy)).contains("is now undefined"));
}

#[test]
fn an_early_free() {
    let hurry = |rw: &mut Rewriter, free: Op| rw.move_op(free, Point::after_definition(rw, free.operand(rw, 0)));
    assert!(caught(BUFFERIZE, "memref.dealloc", hurry).contains("is a use after free"));
}

#[test]
fn a_dropped_free() {
    assert!(caught(BUFFERIZE, "memref.dealloc", |rw, free| rw.erase_op(free)).contains("is never freed"));
}

#[test]
fn a_wrong_fold() {
    assert!(
        caught("cse", "arith.muli", |rw, square| rw.replace_op(square, &[square.operand(rw, 0)]))
            .contains("result #1 was")
    );
}
