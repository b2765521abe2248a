// RUN: --split-input-file --verify-diagnostics

// Code that never runs may use a value before its definition.
func.func @out_of_order() {
  return
^never:
  %twice = arith.addi %one, %one : i32
  %one = arith.constant 1 : i32
  return
}

// -----

func.func @from_another_function() -> i32 {
  %zero = arith.constant 0 : i32
  return %zero : i32
^never:
  // expected-error @below {{is not defined on every path to this use}}
  return %one : i32
}
func.func private @other() {
  %one = arith.constant 1 : i32
  return
}

// -----

func.func @from_a_nested_region(%condition: i1) {
  return
^never:
  // expected-error @below {{is not defined on every path to this use}}
  %twice = arith.addi %one, %one : i32
  scf.if %condition {
    %one = arith.constant 1 : i32
  }
  return
}
