// RUN: --loop-invariant-code-motion --check-by-running

// The loop may not run, and only the first element and the checked read are sure to be there.
// CHECK: func.func @may_not_run
// CHECK-NEXT: arith.constant
// CHECK-NEXT: tensor.extract %arg0[%c1]
// CHECK-NEXT: vector.transfer_read
// CHECK-NEXT: scf.for
// CHECK-NEXT: tensor.extract %arg0[%arg2]
// CHECK-NEXT: tensor.extract_slice
// CHECK-NEXT: in_bounds
// CHECK-NEXT: vector.transfer_read %arg1[%arg2]
// CHECK-NEXT: linalg.abs
func.func @may_not_run(%t: tensor<4xf32>, %any: tensor<?xf32>, %at: index, %n: index) {
  %one = arith.constant 1 : index
  scf.for %i = %one to %n step %one {
    %known = tensor.extract %t[%one] : tensor<4xf32>
    %element = tensor.extract %t[%at] : tensor<4xf32>
    %part = tensor.extract_slice %any[0] [5] [1] : tensor<?xf32> to tensor<5xf32>
    %checked = vector.transfer_read %any[%one], %known : tensor<?xf32>, vector<4xf32>
    %promised = vector.transfer_read %any[%one], %known {in_bounds = [true]} : tensor<?xf32>, vector<4xf32>
    %may_be_negative = vector.transfer_read %any[%at], %known : tensor<?xf32>, vector<4xf32>
    %abs = linalg.abs ins(%any : tensor<?xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  }
  return
}

// This loop runs, but the second element is read only if the assertion holds.
// CHECK: func.func @guarded
// CHECK: tensor.extract %arg0[%arg1]
// CHECK-NEXT: affine.for
// CHECK-NEXT: cf.assert
// CHECK-NEXT: tensor.extract %arg0[%arg2]
func.func @guarded(%t: tensor<4xf32>, %first: index, %second: index, %is_inside: i1) {
  affine.for %i = 0 to 3 {
    %a = tensor.extract %t[%first] : tensor<4xf32>
    cf.assert %is_inside, "outside"
    %b = tensor.extract %t[%second] : tensor<4xf32>
  }
  return
}
