// RUN: --duplicate-function-elimination --check-by-running

// The two outer functions are equal only once their callees are merged. A public duplicate stays for its other callers.
// CHECK: @double(
// CHECK-NOT: @twice
// CHECK: @square(
// CHECK: @outer(
// CHECK-NOT: @other_outer
// CHECK: func.func @exported(
// CHECK: @main
// CHECK-NEXT: call @outer
// CHECK-NEXT: call @outer
// CHECK-NEXT: call @square
// CHECK-NEXT: call @double
func.func private @double(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  cf.br ^done(%y : i32)
^done(%r: i32):
  return %r : i32
}

func.func private @twice(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  cf.br ^done(%y : i32)
^done(%r: i32):
  return %r : i32
}

func.func private @square(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  cf.br ^done(%y : i32)
^done(%r: i32):
  return %r : i32
}

func.func private @outer(%x: i32) -> i32 {
  %y = call @double(%x) : (i32) -> i32
  cf.br ^done(%y : i32)
^done(%r: i32):
  return %r : i32
}

func.func private @other_outer(%x: i32) -> i32 {
  %y = call @twice(%x) : (i32) -> i32
  cf.br ^done(%y : i32)
^done(%r: i32):
  return %r : i32
}

func.func @exported(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  cf.br ^done(%y : i32)
^done(%r: i32):
  return %r : i32
}

func.func @main(%x: i32) -> i32 {
  %a = call @outer(%x) : (i32) -> i32
  %b = call @other_outer(%a) : (i32) -> i32
  %c = call @square(%b) : (i32) -> i32
  %d = call @exported(%c) : (i32) -> i32
  return %d : i32
}
