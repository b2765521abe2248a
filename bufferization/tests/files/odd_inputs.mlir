// RUN: --tensors-to-buffers --check-by-running

// CHECK-LABEL: @empty_part
func.func @empty_part(%a: tensor<2x0xi32>, %b: tensor<2x3xi32>) -> (tensor<2x3xi32>, tensor<4x0xi32>) {
  %wide = tensor.concat dim(1) %b, %a : (tensor<2x3xi32>, tensor<2x0xi32>) -> tensor<2x3xi32>
  %tall = tensor.concat dim(0) %a, %a : (tensor<2x0xi32>, tensor<2x0xi32>) -> tensor<4x0xi32>
  return %wide, %tall : tensor<2x3xi32>, tensor<4x0xi32>
}

// CHECK-LABEL: @unsigned_elements
func.func @unsigned_elements(%x: ui16, %i: index) -> tensor<3xui16> {
  %k = arith.constant dense<7> : tensor<3xui16>
  %r = tensor.insert %x into %k[%i] : tensor<3xui16>
  return %r : tensor<3xui16>
}

// CHECK-LABEL: @any_rank
// CHECK: memref.reshape
func.func @any_rank(%t: tensor<*xi32>) {
  call @may_write(%t) : (tensor<*xi32>) -> ()
  return
}
func.func private @may_write(tensor<*xi32>)

// CHECK-LABEL: @transposed_into_known_size
func.func @transposed_into_known_size(%t: tensor<?x?xi32>, %n: index) -> tensor<?x?xi32> {
  %c2 = arith.constant 2 : index
  %e = tensor.empty(%n, %c2) : tensor<?x?xi32>
  %r = linalg.transpose ins(%t : tensor<?x?xi32>) outs(%e : tensor<?x?xi32>) permutation = [1, 0]
  return %r : tensor<?x?xi32>
}

// CHECK-LABEL: @freed_while_a_slice_lives
func.func @freed_while_a_slice_lives(%t: tensor<4xi32>, %x: i32, %i: index) -> (i32, i32) {
  %own = bufferization.alloc_tensor() copy(%t) : tensor<4xi32>
  %changed = tensor.insert %x into %own[%i] : tensor<4xi32>
  %part = tensor.extract_slice %own[1] [3] [1] : tensor<4xi32> to tensor<3xi32>
  bufferization.dealloc_tensor %own : tensor<4xi32>
  %a = func.call @first(%changed) : (tensor<4xi32>) -> i32
  %b = tensor.extract %part[%i] : tensor<3xi32>
  return %a, %b : i32, i32
}
func.func private @first(%t: tensor<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %x = tensor.extract %t[%c0] : tensor<4xi32>
  return %x : i32
}

// CHECK-LABEL: @scratch_of_a_loop_that_may_not_run
// CHECK: arith.maxsi
// CHECK-NEXT: memref.alloc
func.func @scratch_of_a_loop_that_may_not_run(%x: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %t = tensor.splat %x[%n] : tensor<?xi32>
    %u = tensor.insert %x into %t[%c0] : tensor<?xi32>
    %y = tensor.extract %u[%i] : tensor<?xi32>
    vector.print %y : i32
  }
  return
}

// CHECK-LABEL: @one_start_for_two
// CHECK: memref.copy
// CHECK-NOT: memref.copy
func.func @one_start_for_two(%x: i32, %n: index) -> (tensor<?xi32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = tensor.generate %n {
  ^bb0(%i: index):
    %y = arith.index_cast %i : index to i32
    tensor.yield %y : i32
  } : tensor<?xi32>
  %r:2 = scf.for %i = %c1 to %n step %c1 iter_args(%a = %start, %b = %start) -> (tensor<?xi32>, tensor<?xi32>) {
    %c = tensor.insert %x into %a[%i] : tensor<?xi32>
    %d = tensor.insert %x into %b[%c0] : tensor<?xi32>
    scf.yield %c, %d : tensor<?xi32>, tensor<?xi32>
  }
  return %r#0, %r#1 : tensor<?xi32>, tensor<?xi32>
}
