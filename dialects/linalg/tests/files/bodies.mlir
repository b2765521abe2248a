// RUN: --linalg-generalize-named-ops --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @unary(
// CHECK: math.ceil
// CHECK: math.floor
// CHECK: math.round
// CHECK: math.sqrt
// CHECK: math.rsqrt
// CHECK: math.erf
// CHECK: math.log
// CHECK: arith.divf
func.func @unary(%v0: tensor<2xf32>) -> tensor<2xf32> {
  %v1 = linalg.ceil ins(%v0 : tensor<2xf32>) outs(%v0 : tensor<2xf32>) -> tensor<2xf32>
  %v2 = linalg.floor ins(%v1 : tensor<2xf32>) outs(%v0 : tensor<2xf32>) -> tensor<2xf32>
  %v3 = linalg.round ins(%v2 : tensor<2xf32>) outs(%v0 : tensor<2xf32>) -> tensor<2xf32>
  %v4 = linalg.sqrt ins(%v3 : tensor<2xf32>) outs(%v0 : tensor<2xf32>) -> tensor<2xf32>
  %v5 = linalg.rsqrt ins(%v4 : tensor<2xf32>) outs(%v0 : tensor<2xf32>) -> tensor<2xf32>
  %v6 = linalg.erf ins(%v5 : tensor<2xf32>) outs(%v0 : tensor<2xf32>) -> tensor<2xf32>
  %v7 = linalg.log ins(%v6 : tensor<2xf32>) outs(%v0 : tensor<2xf32>) -> tensor<2xf32>
  %v8 = linalg.reciprocal ins(%v7 : tensor<2xf32>) outs(%v0 : tensor<2xf32>) -> tensor<2xf32>
  return %v8 : tensor<2xf32>
}

// CHECK-LABEL: @on_floats(
// CHECK: arith.divf
// CHECK: arith.maximumf
// CHECK: arith.minimumf
// CHECK: math.powf
func.func @on_floats(%v0: tensor<2xf32>) -> tensor<2xf32> {
  %v1 = linalg.div ins(%v0, %v0 : tensor<2xf32>, tensor<2xf32>) outs(%v0 : tensor<2xf32>) -> tensor<2xf32>
  %v2 = linalg.max ins(%v1, %v0 : tensor<2xf32>, tensor<2xf32>) outs(%v0 : tensor<2xf32>) -> tensor<2xf32>
  %v3 = linalg.min ins(%v2, %v0 : tensor<2xf32>, tensor<2xf32>) outs(%v0 : tensor<2xf32>) -> tensor<2xf32>
  %v4 = linalg.powf ins(%v3, %v0 : tensor<2xf32>, tensor<2xf32>) outs(%v0 : tensor<2xf32>) -> tensor<2xf32>
  return %v4 : tensor<2xf32>
}

// CHECK-LABEL: @on_integers(
// CHECK: arith.maxsi
// CHECK: arith.minsi
// CHECK: arith.divsi
// CHECK: arith.divui
func.func @on_integers(%v0: tensor<2xi32>) -> tensor<2xi32> {
  %v1 = linalg.max ins(%v0, %v0 : tensor<2xi32>, tensor<2xi32>) outs(%v0 : tensor<2xi32>) -> tensor<2xi32>
  %v2 = linalg.min ins(%v1, %v0 : tensor<2xi32>, tensor<2xi32>) outs(%v0 : tensor<2xi32>) -> tensor<2xi32>
  %v3 = linalg.div ins(%v2, %v0 : tensor<2xi32>, tensor<2xi32>) outs(%v0 : tensor<2xi32>) -> tensor<2xi32>
  %v4 = linalg.div_unsigned ins(%v3, %v0 : tensor<2xi32>, tensor<2xi32>) outs(%v0 : tensor<2xi32>) -> tensor<2xi32>
  return %v4 : tensor<2xi32>
}

// CHECK-LABEL: @on_complex_numbers(
// CHECK: complex.add
// CHECK: complex.sub
// CHECK: complex.mul
// CHECK: complex.div
func.func @on_complex_numbers(%v0: tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>> {
  %v1 = linalg.add ins(%v0, %v0 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) outs(%v0 : tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %v2 = linalg.sub ins(%v1, %v0 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) outs(%v0 : tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %v3 = linalg.mul ins(%v2, %v0 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) outs(%v0 : tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %v4 = linalg.div ins(%v3, %v0 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) outs(%v0 : tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  return %v4 : tensor<2xcomplex<f32>>
}

// CHECK-LABEL: @conversions(
// CHECK: arith.sitofp
// CHECK: arith.fptosi
// CHECK: arith.extf
// CHECK: arith.truncf
// CHECK: arith.trunci
func.func @conversions(%a: tensor<2xi32>, %f: tensor<2xf32>, %h: tensor<2xf16>, %b: tensor<2xi8>) -> (tensor<2xi32>, tensor<2xf32>, tensor<2xf16>, tensor<2xi8>) {
  %p = linalg.copy ins(%a : tensor<2xi32>) outs(%f : tensor<2xf32>) -> tensor<2xf32>
  %r = linalg.copy ins(%p : tensor<2xf32>) outs(%a : tensor<2xi32>) -> tensor<2xi32>
  %s = linalg.copy ins(%h : tensor<2xf16>) outs(%f : tensor<2xf32>) -> tensor<2xf32>
  %u = linalg.copy ins(%f : tensor<2xf32>) outs(%h : tensor<2xf16>) -> tensor<2xf16>
  %w = linalg.copy ins(%a : tensor<2xi32>) outs(%b : tensor<2xi8>) -> tensor<2xi8>
  return %r, %s, %u, %w : tensor<2xi32>, tensor<2xf32>, tensor<2xf16>, tensor<2xi8>
}

// CHECK-LABEL: @conversions_to_complex(
// CHECK: arith.sitofp
// CHECK: complex.create
// CHECK: complex.re
// CHECK: complex.im
// CHECK-COUNT-2: arith.extf
func.func @conversions_to_complex(%a: tensor<2xi32>, %c: tensor<2xcomplex<f32>>, %d: tensor<2xcomplex<f64>>) -> tensor<2xcomplex<f64>> {
  %p = linalg.copy ins(%a : tensor<2xi32>) outs(%c : tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %r = linalg.copy ins(%p : tensor<2xcomplex<f32>>) outs(%d : tensor<2xcomplex<f64>>) -> tensor<2xcomplex<f64>>
  return %r : tensor<2xcomplex<f64>>
}

// CHECK-LABEL: @selection(
// CHECK: arith.select
// CHECK: arith.maxui
func.func @selection(%k: tensor<2xi1>, %a: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %r = linalg.select ins(%k, %a, %a : tensor<2xi1>, tensor<2xi32>, tensor<2xi32>) outs(%a : tensor<2xi32>) -> tensor<2xi32>
  %s = linalg.elementwise kind=#linalg.elementwise_kind<max_unsigned> ins(%a, %r : tensor<2xi32>, tensor<2xi32>) outs(%a : tensor<2xi32>) -> tensor<2xi32>
  return %r, %s : tensor<2xi32>, tensor<2xi32>
}

// CHECK-LABEL: @zero_points(
// CHECK-COUNT-2: arith.subi
// CHECK: arith.muli
func.func @zero_points(%a: tensor<2x2xi8>, %z: i32, %o: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.quantized_matmul ins(%a, %a, %z, %z : tensor<2x2xi8>, tensor<2x2xi8>, i32, i32) outs(%o : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// CHECK-LABEL: @pooling(
// CHECK: d1 * 2 + d3
// CHECK: arith.minui
func.func @pooling(%a: tensor<1x5x1xi32>, %k: tensor<2xi32>, %o: tensor<1x2x1xi32>) -> tensor<1x2x1xi32> {
  %r = linalg.pooling_nwc_min_unsigned {strides = dense<2> : tensor<1xi64>} ins(%a, %k : tensor<1x5x1xi32>, tensor<2xi32>) outs(%o : tensor<1x2x1xi32>) -> tensor<1x2x1xi32>
  return %r : tensor<1x2x1xi32>
}
