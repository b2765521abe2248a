// RUN: --canonicalize

// CHECK-LABEL: @parts_of_a_new_number
// CHECK-NEXT: return %arg1, %arg0
func.func @parts_of_a_new_number(%re: f32, %im: f32) -> (f32, f32) {
  %z = complex.create %re, %im : complex<f32>
  %0 = complex.im %z : complex<f32>
  %1 = complex.re %z : complex<f32>
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @conjugated_twice
// CHECK-NEXT: return %arg0
func.func @conjugated_twice(%z: complex<f32>) -> complex<f32> {
  %0 = complex.conj %z : complex<f32>
  %1 = complex.conj %0 : complex<f32>
  return %1 : complex<f32>
}

// The logarithm wraps the imaginary part.
// CHECK-LABEL: @logarithm_of_exponential
// CHECK-NEXT: complex.exp
// CHECK-NEXT: complex.log
func.func @logarithm_of_exponential(%z: complex<f32>) -> complex<f32> {
  %0 = complex.exp %z : complex<f32>
  %1 = complex.log %0 : complex<f32>
  return %1 : complex<f32>
}
