// RUN: --tensors-to-buffers --explain-copies --verify-diagnostics

func.func @both_versions(%x: f32, %i: index, %j: index) -> (tensor<2xf32>, f32) {
  %y = arith.negf %x : f32
  // expected-note @below {{the contents are defined here}}
  %old = tensor.from_elements %x, %y : tensor<2xf32>
  // expected-remark @below {{copies 8 bytes (tensor<2xf32>) because its old contents are read after the write}}
  // expected-note @below {{this would overwrite them}}
  %new = tensor.insert %x into %old[%i] : tensor<2xf32>
  // expected-note @below {{and this reads them later}}
  %kept = tensor.extract %old[%j] : tensor<2xf32>
  return %new, %kept : tensor<2xf32>, f32
}
