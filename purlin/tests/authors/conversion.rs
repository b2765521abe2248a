use purlin::dialects::{arith, complex};
use purlin::ir::TypeData;
use purlin::prelude::*;

use crate::{assert_says, parse};

/// A complex number becomes its two parts, and `none` becomes nothing.
fn splitting(target: Target) -> Conversion {
    let types = TypeConverter::default().with(|_, ctx, ty: Type| match ty.data(ctx) {
        TypeData::Complex(part) => Some(Types::from_slice(&[*part, *part])),
        TypeData::None => Some(Types::new()),
        _ => None,
    });
    Conversion::new(types, target)
        .with(|cx: &mut Lowering, op: complex::Create| cx.replace(op, &cx.all(op.op().operands(cx))))
        .with(|cx: &mut Lowering, op: complex::Im| cx.replace(op, &cx.all(op.op().operands(cx))[1..]))
}

fn partial() -> Conversion {
    splitting(Target::default().illegal_dialect("complex"))
}

/// The output, or the error.
fn convert(conversion: Conversion, is_full: bool, text: &str) -> String {
    let (mut ir, module) = parse(text);
    let apply = if is_full { Conversion::apply_full } else { Conversion::apply_partial };
    match apply(&conversion, &mut ir.rewriter(), module).and_then(|()| purlin::ir::verify(&ir, module)) {
        Ok(()) => module.to_text(&ir),
        Err(error) => error.render(&ir, false),
    }
}

#[test]
fn signatures_and_all_control_flow_need_no_patterns() {
    let text = "func.func private @other(none, complex<f32>) -> (complex<f32>, none)
        func.func @f(%c: i1, %n: index, %unit: none, %z: complex<f32>, %x: f32) -> f32 {
          %made = complex.create %x, %x : complex<f32>
          %chosen = arith.select %c, %z, %made : complex<f32>
          %called:2 = call @other(%unit, %chosen) : (none, complex<f32>) -> (complex<f32>, none)
          %counted = scf.for %i = %n to %n step %n iter_args(%so_far = %called#0) -> complex<f32> {
            %next = scf.if %c -> complex<f32> { scf.yield %so_far : complex<f32> } else { scf.yield %z : complex<f32> }
            scf.yield %next : complex<f32>
          }
          %waited = scf.while (%now = %counted, %u = %called#1) : (complex<f32>, none) -> complex<f32> {
            scf.condition(%c) %now : complex<f32>
          } do {
          ^bb0(%then: complex<f32>):
            scf.yield %then, %unit : complex<f32>, none
          }
          cf.cond_br %c, ^end(%waited, %unit : complex<f32>, none), ^end(%z, %unit : complex<f32>, none)
        ^end(%last: complex<f32>, %nothing: none):
          %imaginary = complex.im %last : complex<f32>
          return %imaginary : f32
        }";
    let output = convert(partial(), false, text);
    assert!(["complex", "none", "cast", "error"].iter().all(|word| !output.contains(word)), "{output}");
    assert_says(&output, &["@other(f32, f32) -> (f32, f32)", ":2 = scf.for", ":2 = scf.while"]);
    assert_eq!(output.matches("arith.select").count(), 2);
}

const NEGATION: &str = "func.func @f(%z: complex<f32>) -> complex<f32> {
  %minus = complex.neg %z : complex<f32>
  return %minus : complex<f32>
}";

#[test]
fn a_failure_names_the_op_and_each_reason() {
    fn only_doubles(_: &mut Lowering, _: complex::Neg) -> Rewritten {
        Err("the parts are not f64".into())
    }
    fn never(_: &mut Lowering, _: complex::Neg) -> Option<()> {
        None
    }
    assert_says(&convert(partial(), false, NEGATION), &[":2:12", "'complex.neg' op is not legal, and no pattern"]);
    let error = convert(partial().with(only_doubles).with(never), false, NEGATION);
    assert_says(
        &error,
        &["could not be converted", "'only_doubles' declined: the parts are not f64", "'never' declined"],
    );
}

#[test]
fn an_op_that_stays_needs_its_old_types() {
    let keeping = || splitting(Target::default().legal_dialects(&["complex"]));
    assert_says(&convert(keeping(), false, NEGATION), &["'complex.neg' op needs an argument in 'func.func'"]);
    assert_eq!(convert(keeping().keeping_casts(), false, NEGATION).matches("unrealized_conversion_cast").count(), 2);
}

#[test]
fn a_full_conversion_leaves_only_what_is_legal() {
    let text = "func.func @f(%a: i8) -> i8 {\n%b = arith.addi %a, %a : i8\nreturn %b : i8\n}";
    let target = || Target::default().legal_dialects(&["func"]);
    assert_says(&convert(splitting(target()), false, text), &["return %0"]);
    assert_says(&convert(splitting(target()), true, text), &["'arith.addi' op is not legal"]);
    let narrow = target().legal_if(|ir, op: arith::AddI| op.result(ir).ty(ir) == Type::I8);
    assert_says(&convert(splitting(narrow), true, text), &["return %0"]);
}
