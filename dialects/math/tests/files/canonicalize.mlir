// RUN: --canonicalize

// CHECK: arith.constant 3.000000e+00 : f32
// CHECK: arith.constant 29 : i32
// CHECK: math.sqrt
func.func @folds() -> (f32, i32, f32) {
  %nine = arith.constant 9.0 : f32
  %root = math.sqrt %nine : f32
  %five = arith.constant 5 : i32
  %zeros = math.ctlz %five : i32
  %negative = arith.constant -1.0 : f32
  %no_root = math.sqrt %negative : f32
  return %root, %zeros, %no_root : f32, i32, f32
}
