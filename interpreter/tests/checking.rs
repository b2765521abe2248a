//! What the check by running takes for a change, and what for none.
#![cfg(feature = "default")]

use purlin_interpreter::{CheckOptions, Checker, Data, Datum, Machine, register_host_function};
use purlin_ir::pass::Observer;
use purlin_ir::{Attr, Context, Ir, Result};

/// The checker's summary after a pass that replaces some text of a module.
fn check(pass: &'static str, text: &str, old: &str, new: &str) -> Result<String> {
    assert!(text.contains(old));
    let mut ctx = Context::new();
    ctx.allow_unregistered_dialects = true;
    purlin_interpreter::register(&mut ctx);
    register_host_function(&mut ctx, "wrap", |m: &mut Machine, arguments: Data| {
        Ok(Datum::custom(m.int_of(&arguments[0])?.to_i64()).into())
    });
    let mut ir = Ir::new(ctx);
    let (before, after) = (ir.parse(text)?, ir.parse(&text.replace(old, new))?);
    let mut checker = Checker::new(CheckOptions { steps: 100_000, ..CheckOptions::default() });
    checker.before_pass(&mut ir, pass, before)?;
    // The checker passes over a pass that has changed nothing.
    ir.rewriter().set_attr(after, "test.edited", Attr::UNIT);
    checker.after_pass(&mut ir, pass, after)?;
    Ok(checker.summary())
}

const EVERYTHING: &str = r#"
    memref.global @total : memref<f32> = dense<0.0>
    memref.global @elsewhere : memref<9xf32>
    func.func private @first(i32)
    func.func private @second(i32)
    func.func private @wrap(i32) -> !test.box
    func.func @f(%n: i32, %x: f32, %m: memref<9xf32>, %thing: !test.thing) -> (f32, !test.box, !test.thing, tensor<9xf32>) {
      %factor = arith.constant 3.0 : f32
      %one = arith.constant 1 : i32
      %y = arith.mulf %x, %factor : f32
      %total = memref.get_global @total : memref<f32>
      memref.store %x, %total[] : memref<f32>
      %elsewhere = memref.get_global @elsewhere : memref<9xf32>
      memref.copy %elsewhere, %m : memref<9xf32> to memref<9xf32>
      vector.print %n : i32
      call @first(%n) : (i32) -> ()
      call @second(%n) : (i32) -> ()
      "test.early"(%n) : (i32) -> () "test.late"(%n) : (i32) -> ()
      %box = call @wrap(%one) : (i32) -> !test.box
      %sparse = arith.constant sparse<[[2]], [5.0]> : tensor<9xf32>
      return %y, %box, %thing, %sparse : f32, !test.box, !test.thing, tensor<9xf32>
    }"#;

#[test]
fn each_thing_that_a_caller_can_see_is_compared() {
    for (old, new, complaint) in [
        ("3.0 :", "3.01 :", "result #0 was"),
        ("@wrap(%one)", "@wrap(%n)", "result #1 was Some(1)"),
        ("sparse<[[2]]", "sparse<[[3]]", "result #3 at element 2 was 5 and is now 0"),
        ("store %x", "store %y", "what is left in @total"),
        ("copy %elsewhere, %m", "copy %m, %m", "what is left in argument #2"),
        ("print %n : i32", "print str \"none\"", "line 1 of the output"),
        ("call @first", "call @second", "it used 'first' where it now uses 'second'"),
        ("@second(%n)", "@second(%one)", "in a use of 'second', operand #0"),
    ] {
        let error = check("edit", EVERYTHING, old, new).unwrap_err();
        assert!(
            error.message.starts_with("the pass 'edit' changed what @f does") && error.message.contains(complaint),
            "{error}"
        );
    }
}

#[test]
fn rounding_and_the_order_of_unknown_ops_may_change() -> Result {
    let [early, late] = ["early", "late"].map(|name| format!(r#""test.{name}"(%n) : (i32) -> ()"#));
    for (old, new) in [("3.0 :", "3.000001 :"), (&format!("{early} {late}"), &format!("{late} {early}"))] {
        assert_eq!(check("edit", EVERYTHING, old, new)?, "checked 1 of 1 functions by running");
    }
    Ok(())
}

#[test]
fn a_structured_op_promises_no_order_of_its_calls() -> Result {
    let text = "func.func private @visit(i32)
        func.func @f(%m: memref<3x3xi32>) {
          linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = [\"parallel\", \"parallel\"]}
              outs(%m : memref<3x3xi32>) {
          ^bb0(%x: i32):
            func.call @visit(%x) : (i32) -> ()
            linalg.yield %x : i32
          }
          return
        }";
    check("interchange", text, "-> (i, j)", "-> (j, i)").map(drop)
}

#[test]
fn a_hang_and_a_leak_are_faults_but_a_huge_tile_is_not() -> Result {
    let text = "func.func @f() {\n%m = memref.alloc() : memref<4xf32>\nmemref.dealloc %m : memref<4xf32>\nreturn\n}";
    let complaint = |pass, old, new| check(pass, text, old, new).unwrap_err().to_string();
    assert!(complaint("edit", "return", "cf.br ^again\n^again:\ncf.br ^again").contains("is still running"));
    assert!(complaint("edit", "return", "func.call @f() : () -> ()\nreturn").contains("calls and regions deep"));
    assert!(complaint("tensors-to-buffers", "memref.dealloc %m : memref<4xf32>", "").contains("is a leak"));
    assert!(
        complaint("edit", "return", "affine.for %i = 0 to 2 { memref.alloca() : memref<f32> }\nreturn")
            .contains("stack now grows")
    );
    for (old, new) in [("4xf32", "4000000000xf32"), ("return", "scf.forall (%i) in (4000000000) {}\nreturn")] {
        assert!(check("tile", text, old, new)?.ends_with("1 over the budget"));
    }
    Ok(())
}

#[test]
fn a_leak_of_the_programs_own_doing_is_no_fault_of_deallocation() -> Result {
    let text = "func.func @f(%frees: i1) {
        %m = memref.alloc() : memref<4xf32>
        scf.if %frees { memref.dealloc %m : memref<4xf32> }
        return
    }";
    assert!(check("buffer-deallocation-pipeline", text, "%m", "%same")?.starts_with("checked 1 of 1"));
    let lost = check("buffer-deallocation-pipeline", text, "memref.dealloc %m : memref<4xf32>", "");
    assert!(lost.unwrap_err().to_string().contains("is a leak"));
    Ok(())
}

#[test]
fn a_function_that_frees_its_argument_may_return_it_instead() -> Result {
    let copies = "%new = bufferization.clone %m : memref<3xi8> to memref<3xi8>
        memref.dealloc %m : memref<3xi8>
        return %new";
    let text = format!("func.func @f(%m: memref<3xi8>) -> memref<3xi8> {{\n{copies} : memref<3xi8>\n}}");
    assert!(check("buffer-deallocation-pipeline", &text, copies, "return %m")?.starts_with("checked 1 of 1"));
    Ok(())
}

#[test]
fn a_part_of_a_complex_number_may_differ_by_a_little_of_the_other() -> Result {
    let text = "func.func @f() -> complex<f32> {\n%z = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>\nreturn %z : complex<f32>\n}";
    check("edit", text, "0.0 :", "1.0e-7 :")?;
    assert!(check("edit", text, "0.0 :", "1.0e-3 :").is_err());
    Ok(())
}

#[test]
fn absent_data_is_made_up_by_name() -> Result {
    let text = "func.func @f() -> tensor<9xf32> {\n%w = arith.constant dense_resource<a> : tensor<9xf32>\nreturn %w : tensor<9xf32>\n}";
    check("edit", text, "%w", "%renamed")?;
    assert!(check("edit", text, "<a>", "<b>").is_err());
    Ok(())
}
