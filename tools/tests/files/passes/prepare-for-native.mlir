// RUN: --prepare-for-native --check-by-running --split-input-file --verify-diagnostics

// CHECK-LABEL: module @inner
// CHECK-NOT: call
// CHECK: memref.store
module @outer {
  module @inner {
    func.func @clear(%m: memref<5xi32>, %x: i32) {
      linalg.fill ins(%x : i32) outs(%m : memref<5xi32>)
      return
    }
  }
}

// -----

// CHECK-LABEL: @many_empty_rows(
// CHECK-NEXT: return
func.func @many_empty_rows(%m: memref<4294967296x0xi32>, %x: i32) {
  linalg.fill ins(%x : i32) outs(%m : memref<4294967296x0xi32>)
  return
}

// -----

// CHECK-LABEL: @zero_to_a_negative_power(
func.func @zero_to_a_negative_power(%base: i16, %m: memref<i16>) {
  %zero = arith.subi %base, %base : i16
  %negative = arith.constant -1 : i16
  %poison = math.ipowi %zero, %negative : i16
  memref.store %poison, %m[] : memref<i16>
  return
}

// -----

// expected-error @+1 {{has a vector<512x512xf80>, which is too large for native code}}
func.func @huge_vector(%v: vector<512x512xf80>) {
  return
}

// -----

// CHECK-LABEL: @lanes_of_another_type(
// CHECK: vector.transfer_write
func.func @lanes_of_another_type(%v: vector<3xf32>, %m: memref<?xi32>, %i: index) {
  vector.transfer_write %v, %m[%i] : vector<3xf32>, memref<?xi32>
  return
}
