// RUN: --split-input-file --verify-diagnostics --affine-loop-normalize --tensors-to-buffers

// A step of 0 is undefined only if the loop runs, so the output must stay valid.
// CHECK-LABEL: @step_folds_to_zero
// CHECK: %[[STEP:.*]] = ub.poison : index
// CHECK: scf.parallel {{.*}} step (%[[STEP]])
func.func @step_folds_to_zero(%n: index, %out: memref<?xindex>) {
  %zero = arith.subi %n, %n : index
  scf.parallel (%i) = (%zero) to (%n) step (%zero) {
    memref.store %i, %out[%i] : memref<?xindex>
  }
  return
}

// -----

// CHECK-LABEL: @span_overflows
// CHECK: affine.for %{{.*}} = 5 to -9223372036854775807
func.func private @effect()
func.func @span_overflows() {
  affine.for %i = 5 to -9223372036854775807 {
    func.call @effect() : () -> ()
  }
  return
}

// -----

// CHECK-LABEL: @collapse_to_a_scalar
// CHECK: memref.collapse_shape %{{.*}} [] : memref<1x1xf32> into memref<f32>
func.func @collapse_to_a_scalar(%t: tensor<?x?xf32>) -> f32 {
  %scalar = tensor.collapse_shape %t [] : tensor<?x?xf32> into tensor<f32>
  %x = tensor.extract %scalar[] : tensor<f32>
  return %x : f32
}

// -----

// CHECK-LABEL: @named_op_on_indices
// CHECK: linalg.max
func.func @named_op_on_indices(%a: memref<3xindex>, %b: memref<3xindex>) {
  linalg.max ins(%a, %a : memref<3xindex>, memref<3xindex>) outs(%b : memref<3xindex>)
  return
}

// -----

func.func @constant_of_no_known_size(%i: index) -> i8 {
  // expected-error @+1 {{has no static shape}}
  %weights = arith.constant dense_resource<absent> : tensor<?xi8>
  %x = tensor.extract %weights[%i] : tensor<?xi8>
  return %x : i8
}

// -----

func.func @padding_overflows(%t: tensor<9xi8>, %zero: i8) -> tensor<4xi8> {
  // expected-error @+1 {{pads dimension 0 to a size that overflows}}
  %padded = tensor.pad %t low[9223372036854775807] high[0] {
  ^bb0(%i: index):
    tensor.yield %zero : i8
  } : tensor<9xi8> to tensor<4xi8>
  return %padded : tensor<4xi8>
}
