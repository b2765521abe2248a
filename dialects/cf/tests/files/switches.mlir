// RUN: --canonicalize --check-by-running

// CHECK-LABEL: func.func @cases_like_the_default(
// CHECK: cf.switch %arg0 : i32, [
// CHECK-NEXT: default:
// CHECK-NEXT: 2:
// CHECK-NEXT: ]
func.func @cases_like_the_default(%n: i32, %x: i32) -> i32 {
  cf.switch %n : i32, [default: ^end(%x : i32), 1: ^end(%x : i32), 2: ^end(%n : i32)]
^end(%r: i32):
  return %r : i32
}

// CHECK-LABEL: func.func @a_flag_that_an_earlier_case_gives(
// CHECK: cf.switch
// CHECK: 1: ^bb{{.}}(%arg2 : i32)
// CHECK-NOT: cf.switch
func.func @a_flag_that_an_earlier_case_gives(%n: i32, %x: i32, %y: i32) -> i32 {
  cf.switch %n : i32, [default: ^end(%n : i32), 1: ^is_one]
^is_one:
  cf.switch %n : i32, [default: ^end(%x : i32), 1: ^end(%y : i32)]
^end(%r: i32):
  return %r : i32
}

// CHECK-LABEL: func.func @a_case_that_an_earlier_one_took(
// CHECK: 1: ^
// CHECK: cf.switch
// CHECK-NEXT: default:
// CHECK-NEXT: 2: ^
func.func @a_case_that_an_earlier_one_took(%n: i32, %x: i32, %y: i32) -> i32 {
  cf.switch %n : i32, [default: ^is_other, 1: ^end(%n : i32)]
^is_other:
  cf.switch %n : i32, [default: ^end(%n : i32), 1: ^end(%x : i32), 2: ^end(%y : i32)]
^end(%r: i32):
  return %r : i32
}
