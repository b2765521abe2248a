// RUN: --canonicalize --check-by-running

// CHECK: @merged_constants
// CHECK-NEXT: arith.constant 7 : i32
// CHECK-NEXT: arith.addi %arg0, %c7_i32 overflow<nsw>
func.func @merged_constants(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %a = arith.addi %three, %x overflow<nsw> : i32
  %b = arith.addi %a, %four overflow<nsw> : i32
  return %b : i32
}

// 100 + 100 wraps, so the merged addition may too.
// CHECK: @merged_constants_overflow
// CHECK: arith.addi %arg0, %c-56_i8 : i8
func.func @merged_constants_overflow(%x: i8) -> i8 {
  %hundred = arith.constant 100 : i8
  %a = arith.addi %x, %hundred overflow<nsw> : i8
  %b = arith.addi %a, %hundred overflow<nsw> : i8
  return %b : i8
}

// CHECK: @undefined_division_stays
// CHECK: arith.divsi
func.func @undefined_division_stays() -> i8 {
  %min = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %q = arith.divsi %min, %minus_one : i8
  return %q : i8
}

// CHECK: @lossy_round_trip
// CHECK-NEXT: index to i8
// CHECK-NEXT: i8 to index
func.func @lossy_round_trip(%i: index) -> index {
  %narrow = arith.index_cast %i : index to i8
  %wide = arith.index_cast %narrow : i8 to index
  return %wide : index
}

// Only adding a negative zero leaves every float as it is.
// CHECK: @signed_zeros
// CHECK: %0 = arith.addf
// CHECK-NEXT: return %0, %arg0
func.func @signed_zeros(%x: f32) -> (f32, f32) {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %a = arith.addf %x, %plus : f32
  %b = arith.addf %x, %minus : f32
  return %a, %b : f32, f32
}

// CHECK: @wide_and_dense
// CHECK-NEXT: dense<[18446744073709551616, 9]> : vector<2xi80>
func.func @wide_and_dense() -> vector<2xi80> {
  %v = arith.constant dense<[4294967296, -3]> : vector<2xi80>
  %square = arith.muli %v, %v : vector<2xi80>
  return %square : vector<2xi80>
}

// An i32 that f32 rounds is infinite in f16 either way, but not in bf16.
// CHECK: func.func @through_f32
// CHECK: arith.sitofp %arg0 : i32 to f16
// CHECK-NEXT: arith.truncf
func.func @through_f32(%x: i32) -> (f16, bf16) {
  %wide = arith.sitofp %x : i32 to f32
  %half = arith.truncf %wide : f32 to f16
  %brain = arith.truncf %wide : f32 to bf16
  return %half, %brain : f16, bf16
}
