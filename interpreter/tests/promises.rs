//! What the machine makes of broken promises, and what the checker counts.

use purlin_interfaces::Function;
use purlin_interpreter::{Budget, CheckOptions, Checker, Data, Machine, Stop};
use purlin_ir::pass::Observer;
use purlin_ir::{Context, Ir, Op};

fn parse(text: &str) -> (Ir, Op) {
    let mut ctx = Context::new();
    purlin_interpreter::register(&mut ctx);
    let mut ir = Ir::new(ctx);
    let module = ir.parse(text).unwrap();
    (ir, module)
}

/// Whether a function with this body has undefined behaviour.
fn is_undefined(body: &str) -> bool {
    let (ir, module) = parse(&format!("func.func @main() {{\n{body}\nreturn\n}}"));
    let mut machine = Machine::new(&ir, module, Budget { steps: 10_000_000, elements: 1 << 24 });
    matches!(machine.call(Function::all_in(&ir, module)[0], Data::new()), Err(Stop::Undefined(_)))
}

fn prints_poison(op: &str, a: i64, b: i64, flags: &str) -> bool {
    is_undefined(&format!(
        "%a = arith.constant {a} : i8\n%b = arith.constant {b} : i8\n%r = arith.{op} %a, %b {flags} : i8\nvector.print %r : i8"
    ))
}

#[test]
fn a_broken_flag_gives_poison() {
    assert!(prints_poison("addi", 100, 100, "overflow<nsw>"));
    assert!(!prints_poison("addi", 100, 100, "overflow<nuw>"));
    assert!(prints_poison("subi", 1, 2, "overflow<nuw>"));
    assert!(prints_poison("divsi", 7, 2, "exact"));
    assert!(!prints_poison("divsi", 8, 2, "exact"));
}

#[test]
fn a_wide_counter_must_not_overflow() {
    let counting = |ty: &str, most: i64| {
        format!(
            "%upper = arith.constant {most} : {ty}\n%lower = arith.constant {} : {ty}\n%step = arith.constant 5 : {ty}
             scf.for %i = %lower to %upper step %step : {ty} {{\n}}",
            most - 2
        )
    };
    assert!(is_undefined(&counting("i64", i64::MAX)));
    assert!(!is_undefined(&counting("i8", 127)));
}

#[test]
fn a_function_that_no_caller_runs_is_not_counted_as_checked() {
    let (mut ir, module) = parse(
        "func.func private @helper() { return }
         func.func @caller() {
           %no = arith.constant false
           scf.if %no { func.call @helper() : () -> () }
           return
         }",
    );
    let mut checker = Checker::new(CheckOptions::default());
    checker.before_pass(&mut ir, "nothing", module).unwrap();
    checker.after_pass(&mut ir, "nothing", module).unwrap();
    assert_eq!(checker.tally().0, 1);
}

#[test]
fn distinct_objects_must_not_overlap() {
    let halves = |start: i64| {
        format!(
            "%m = memref.alloca() : memref<6xi8>
             %a = memref.subview %m[0] [3] [1] : memref<6xi8> to memref<3xi8, strided<[1]>>
             %b = memref.subview %m[{start}] [3] [1] : memref<6xi8> to memref<3xi8, strided<[1], offset: {start}>>
             %apart:2 = memref.distinct_objects %a, %b
               : memref<3xi8, strided<[1]>>, memref<3xi8, strided<[1], offset: {start}>>"
        )
    };
    assert!(is_undefined(&halves(2)));
    assert!(!is_undefined(&halves(3)));
}

#[test]
fn a_buffer_of_rank_zero_has_one_lane() {
    let store = |lanes: i64| {
        format!(
            "%m = memref.alloca() : memref<i8>
             %ones = arith.constant dense<1> : vector<3xi8>
             %mask = vector.constant_mask [{lanes}] : vector<3xi1>
             vector.maskedstore %m[], %mask, %ones : memref<i8>, vector<3xi1>, vector<3xi8>"
        )
    };
    assert!(is_undefined(&store(2)));
    assert!(!is_undefined(&store(1)));
}
