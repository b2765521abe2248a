// RUN: --canonicalize --check-by-running

// CHECK-LABEL: func.func @constants(
// CHECK-DAG: complex.constant [-2.000000e+00 : f32, -2.000000e+00 : f32]
// CHECK-DAG: complex.constant [-5.000000e+00 : f32, 1.000000e+01 : f32]
// CHECK-DAG: arith.constant 4.000000e+00 : f32
// CHECK-NOT: complex.mul
func.func @constants() -> (complex<f32>, complex<f32>, f32) {
  %a = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %b = complex.constant [3.0 : f32, 4.0 : f32] : complex<f32>
  %difference = complex.sub %a, %b : complex<f32>
  %product = complex.mul %a, %b : complex<f32>
  %im = complex.im %b : complex<f32>
  return %difference, %product, %im : complex<f32>, complex<f32>, f32
}

// CHECK-LABEL: func.func @taken_apart_and_joined(
// CHECK-NEXT: return %arg0
func.func @taken_apart_and_joined(%z: complex<f64>) -> complex<f64> {
  %re = complex.re %z : complex<f64>
  %im = complex.im %z : complex<f64>
  %same = complex.create %re, %im : complex<f64>
  return %same : complex<f64>
}

// Adding +0 would turn a part of -0 into +0.
// CHECK-LABEL: func.func @zeros(
// CHECK: %[[SUM:.*]] = complex.add %arg0
// CHECK-NEXT: return %arg0, %arg0, %[[SUM]]
func.func @zeros(%z: complex<f64>) -> (complex<f64>, complex<f64>, complex<f64>) {
  %positive = complex.constant [0.0, 0.0] : complex<f64>
  %negative = complex.constant [-0.0, -0.0] : complex<f64>
  %a = complex.sub %z, %positive : complex<f64>
  %b = complex.add %z, %negative : complex<f64>
  %c = complex.add %z, %positive : complex<f64>
  return %a, %b, %c : complex<f64>, complex<f64>, complex<f64>
}

// An infinite part times zero is NaN, so this needs the flags.
// CHECK-LABEL: func.func @times_one(
// CHECK: %[[PRODUCT:.*]] = complex.mul %arg0
// CHECK-NEXT: return %arg0, %[[PRODUCT]]
func.func @times_one(%z: complex<f64>) -> (complex<f64>, complex<f64>) {
  %one = complex.constant [1.0, 0.0] : complex<f64>
  %fast = complex.mul %z, %one fastmath<fast> : complex<f64>
  %exact = complex.mul %z, %one : complex<f64>
  return %fast, %exact : complex<f64>, complex<f64>
}

// CHECK-LABEL: func.func @undone(
// CHECK-NEXT: return %arg0, %arg0
func.func @undone(%a: complex<f64>, %b: complex<f64>) -> (complex<f64>, complex<f64>) {
  %difference = complex.sub %a, %b fastmath<fast> : complex<f64>
  %first = complex.add %b, %difference fastmath<fast> : complex<f64>
  %sum = complex.add %a, %b fastmath<fast> : complex<f64>
  %second = complex.sub %sum, %b fastmath<fast> : complex<f64>
  return %first, %second : complex<f64>, complex<f64>
}

// CHECK-LABEL: func.func @part_of_a_negation(
// CHECK-NEXT: arith.negf %arg1
func.func @part_of_a_negation(%re: f32, %im: f32) -> f32 {
  %z = complex.create %re, %im : complex<f32>
  %negated = complex.neg %z : complex<f32>
  %part = complex.im %negated : complex<f32>
  return %part : f32
}

// CHECK-LABEL: func.func @bitcasts(
// CHECK-DAG: arith.bitcast %arg0 : i64 to f64
// CHECK-DAG: complex.bitcast %arg0 : i64 to complex<f32>
func.func @bitcasts(%bits: i64) -> (f64, complex<f32>) {
  %z = complex.bitcast %bits : i64 to complex<f32>
  %double = complex.bitcast %z : complex<f32> to f64
  %float = arith.bitcast %bits : i64 to f64
  %again = complex.bitcast %float : f64 to complex<f32>
  return %double, %again : f64, complex<f32>
}

// CHECK: #complex.number<:f32 1.500000e+00, -2.000000e+00> : complex<f32>
func.func private @attribute() attributes {test.number = #complex.number<:f32 1.5, -2.0> : complex<f32>}
