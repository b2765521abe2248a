// RUN: "--one-shot-bufferize=bufferize-function-boundaries test-analysis-only"

// CHECK: @old_contents_are_read_later
// CHECK: tensor.insert %arg1 into %arg0[%arg2] {__inplace_operands_attr__ = ["none", "false", "none"]}
func.func @old_contents_are_read_later(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  %old = tensor.extract %t[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

// CHECK: @read_in_the_other_branch
// CHECK: tensor.insert %arg1 into %arg0[%arg2] {__inplace_operands_attr__ = ["none", "true", "none"]}
func.func @read_in_the_other_branch(%t: tensor<4xf32>, %x: f32, %i: index, %c: i1) -> tensor<4xf32> {
  %r = scf.if %c -> tensor<4xf32> {
    %new = tensor.insert %x into %t[%i] : tensor<4xf32>
    scf.yield %new : tensor<4xf32>
  } else {
    scf.yield %t : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// The same two branches conflict once a loop can take one after the other.
// CHECK: @branches_in_a_loop
// CHECK: tensor.insert %arg1 into %arg0[%arg4] {__inplace_operands_attr__ = ["none", "false", "none"]}
func.func @branches_in_a_loop(%t: tensor<4xf32>, %x: f32, %n: index, %c: i1) {
  affine.for %i = 0 to %n {
    %r = scf.if %c -> tensor<4xf32> {
      %new = tensor.insert %x into %t[%i] : tensor<4xf32>
      scf.yield %new : tensor<4xf32>
    } else {
      scf.yield %t : tensor<4xf32>
    }
    %seen = tensor.extract %r[%i] : tensor<4xf32>
    vector.print %seen : f32
  }
  return
}

// CHECK: @read_only_argument(%arg0: tensor<4xf32> {bufferization.access = "none"
// CHECK: linalg.fill {__inplace_operands_attr__ = ["none", "false"]}
func.func @read_only_argument(%t: tensor<4xf32> {bufferization.writable = false}, %x: f32) -> tensor<4xf32> {
  %new = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %new : tensor<4xf32>
}

// A loop owns the buffer of its init while it runs, also when the init's contents are undefined.
// CHECK: @empty_shared_with_a_loop
// CHECK: linalg.fill {__inplace_operands_attr__ = ["none", "true"]} ins(%arg0 : f32) outs(%arg4
// CHECK: linalg.fill {__inplace_operands_attr__ = ["none", "false"]} ins(%arg1 : f32) outs(%0
func.func @empty_shared_with_a_loop(%x: f32, %y: f32, %n: index) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %r = affine.for %i = 0 to %n iter_args(%carried = %empty) -> tensor<4xf32> {
    %kept = linalg.fill ins(%x : f32) outs(%carried : tensor<4xf32>) -> tensor<4xf32>
    %scratch = linalg.fill ins(%y : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
    %seen = tensor.extract %scratch[%i] : tensor<4xf32>
    vector.print %seen : f32
    affine.yield %kept : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}
