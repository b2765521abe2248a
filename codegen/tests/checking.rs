//! The check by running, where the interpreter's budget is too small.

use purlin_interpreter::{CheckOptions, Checker};
use purlin_ir::pass::Observer;
use purlin_ir::{Attr, Context, Ir, Result};

/// The checker's summary after a pass that turns one text into another.
fn check(before: &str, after: &str) -> Result<String> {
    let mut ctx = Context::new();
    purlin_codegen::register(&mut ctx);
    let mut ir = Ir::new(ctx);
    let (before, after) = (ir.parse(before)?, ir.parse(after)?);
    let mut checker = Checker::new(CheckOptions { steps: 20_000, ..CheckOptions::default() });
    checker.before_pass(&mut ir, "edit", before)?;
    // The checker passes over a pass that has changed nothing.
    ir.rewriter().set_attr(after, "test.edited", Attr::UNIT);
    checker.after_pass(&mut ir, "edit", after)?;
    Ok(checker.summary())
}

const CHECKED: &str = "checked 1 of 1 functions by running; 1 checked natively";

const LAYER: &str = "
    func.func @layer(%x: tensor<?x96xf32>) -> tensor<?x96xf32> {
      %w = arith.constant dense_resource<weights> : tensor<96x96xf32>
      %y = linalg.matmul ins(%x, %w : tensor<?x96xf32>, tensor<96x96xf32>) outs(%x : tensor<?x96xf32>) -> tensor<?x96xf32>
      %r = arith.addf %y, %x : tensor<?x96xf32>
      return %r : tensor<?x96xf32>
    }";

#[test]
fn absent_weights_are_made_up_by_their_names() -> Result {
    assert_eq!(check(LAYER, &LAYER.replace("addf %y, %x", "addf %x, %y"))?, CHECKED);
    let error = check(LAYER, &LAYER.replace("addf", "subf")).unwrap_err();
    assert!(error.message.contains("the pass 'edit' changed what @layer does: result #0 at element 0 was"), "{error}");
    let reshaped = "%flat = arith.constant dense_resource<weights> : tensor<9216xf32>
                    %w = tensor.expand_shape %flat [[0, 1]] output_shape [96, 96] : tensor<9216xf32> into";
    assert_eq!(check(LAYER, &LAYER.replace("%w = arith.constant dense_resource<weights> :", reshaped))?, CHECKED);
    Ok(())
}

#[test]
fn what_is_left_in_a_buffer_counts_and_so_does_a_new_failure() {
    let fill = "func.func @fill(%m: memref<30000xi8>, %i: index) {
                  %one = arith.constant 1 : i8
                  affine.for %j = 0 to 30000 { affine.store %one, %m[%j] : memref<30000xi8> }
                  return
                }";
    let complaint = |new: &str| check(fill, &fill.replace("0 to 30000", new)).unwrap_err().to_string();
    assert!(complaint("0 to 29000").contains("what is left in argument #0 at element 29"));
    assert!(complaint("0 to 30001").contains("is out of bounds"));
}

#[test]
fn undefined_data_may_become_anything() -> Result {
    let partial = "func.func @partial(%x: tensor<20000xf16>) -> tensor<30000xf16> {
                     %rest = tensor.empty() : tensor<30000xf16>
                     %r = tensor.insert_slice %x into %rest[0] [20000] [1] : tensor<20000xf16> into tensor<30000xf16>
                     return %r : tensor<30000xf16>
                   }";
    assert_eq!(check(partial, &partial.replace("tensor.empty()", "arith.constant dense<5.0>"))?, CHECKED);
    assert!(check(partial, &partial.replace("%rest[0]", "%rest[1]")).is_err());
    Ok(())
}

/// The sum of a million equal terms is a percent off in their own order, and far less by lanes.
#[test]
fn a_long_sum_may_be_taken_in_any_order() -> Result {
    let function = |sum: &str| {
        format!(
            "func.func @sum(%x: f32) -> f32 {{
               %tenth = arith.constant 0.1 : f32
               {sum}
               return %sum : f32
             }}"
        )
    };
    let at_once = "%start = tensor.from_elements %x : tensor<f32>
                   %all = tensor.splat %tenth : tensor<1000000xf32>
                   %total = linalg.reduce { arith.addf } ins(%all : tensor<1000000xf32>) outs(%start : tensor<f32>) dimensions = [0]
                   %sum = tensor.extract %total[] : tensor<f32>";
    let in_order = "%sum = affine.for %i = 0 to 1000000 iter_args(%so_far = %x) -> f32 {
                      %next = arith.addf %so_far, %tenth : f32
                      affine.yield %next : f32
                    }";
    check(&function(at_once), &function(in_order)).map(drop)
}

#[test]
fn what_native_code_cannot_finish_or_judge_is_not_checked() -> Result {
    for (body, reason) in [
        ("cf.br ^again\n^again:\ncf.br ^again", "1 over the budget"),
        ("%m = memref.alloc() : memref<100000000xf32>\nreturn", "1 over the budget"),
        ("cf.br ^again\n^again:\n%m = memref.alloc() : memref<0xf32>\ncf.br ^again", "1 over the budget"),
        (
            "%w = arith.constant dense_resource<w> : tensor<4611686018427387904xi64>
             affine.for %i = 0 to 100000 { vector.print %i : index }\nreturn",
            "1 over the budget",
        ),
        ("scf.forall (%i) in (100000) {}\nreturn", "not fit for native code"),
        ("affine.for %i = 0 to 100000 {}\nreturn", "no result that is steady enough"),
        ("affine.for %i = 0 to 100000 {}\nub.unreachable", "undefined on every input tried"),
    ] {
        let text = format!("func.func @f() {{\n{body}\n}}");
        let summary = check(&text, &text)?;
        assert!(summary.starts_with("checked 0 of 1") && summary.contains(reason), "{body}: {summary}");
    }
    let slow = LAYER.replace("%r =", "%m = memref.alloca() : memref<index>\naffine.for %i = 0 to 100000000 { affine.store %i, %m[] : memref<index> }\n%r =");
    assert!(check(LAYER, &slow)?.ends_with("1 over the budget"));
    Ok(())
}

/// These are a few instructions for each product, but each of them calls the interpreter.
#[test]
fn arithmetic_that_native_code_leaves_to_the_interpreter_counts_in_full() -> Result {
    let text = LAYER.replace("f32", "f8E5M2");
    assert!(check(&text, &text)?.ends_with("1 over the budget"));
    Ok(())
}

#[test]
fn narrow_floats_are_made_up_too() -> Result {
    let text = LAYER.replace("f32", "f16");
    assert_eq!(check(&text, &text)?, CHECKED);
    assert!(check(&text, &text.replace("arith.addf", "arith.subf")).is_err());
    Ok(())
}

/// The first two kinds of input fail the assertion, and so are not tried again after the pass.
#[test]
fn a_trial_leaves_nothing_in_the_globals() -> Result {
    let counter = "memref.global @calls : memref<i32> = dense<0>
                   func.func @count(%t: tensor<?xi8>) -> i32 {
                     affine.for %i = 0 to 100000 {}
                     %one = arith.constant 1 : i32
                     %calls = memref.get_global @calls : memref<i32>
                     %earlier = memref.atomic_rmw addi %one, %calls[] : (i32, memref<i32>) -> i32
                     %c0 = arith.constant 0 : index
                     %c5 = arith.constant 5 : index
                     %size = tensor.dim %t, %c0 : tensor<?xi8>
                     %is_short = arith.cmpi ult, %size, %c5 : index
                     cf.assert %is_short, \"too long\"
                     return %earlier : i32
                   }";
    assert_eq!(check(counter, counter)?, CHECKED);
    Ok(())
}
