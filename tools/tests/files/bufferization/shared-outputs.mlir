// RUN: --one-shot-bufferize=bufferize-function-boundaries --check-by-running

// CHECK-LABEL: @row_as_scratch(
// CHECK: scf.forall
// CHECK: %[[SCRATCH:.*]] = memref.alloc() {{.*}} memref<3xi32>
// CHECK: linalg.fill {{.*}} outs(%[[SCRATCH]] :
func.func @row_as_scratch(%t: tensor<2x3xi32>, %x: i32) -> tensor<2x3xi32> {
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<2x3xi32> {
    %row = tensor.extract_slice %out[%i, 0] [1, 3] [1, 1] : tensor<2x3xi32> to tensor<3xi32>
    %filled = linalg.fill ins(%x : i32) outs(%row : tensor<3xi32>) -> tensor<3xi32>
    %first = tensor.extract_slice %filled[0] [1] [1] : tensor<3xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %first into %out[%i, 0] [1, 1] [1, 1] : tensor<1xi32> into tensor<2x3xi32>
    }
  }
  return %r : tensor<2x3xi32>
}

// CHECK-LABEL: @vector_in_the_inserted_part(
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @vector_in_the_inserted_part(%t: tensor<6xi32>, %v: vector<3xi32>) -> tensor<6xi32> {
  %r = scf.forall (%i) = (0) to (6) step (3) shared_outs(%out = %t) -> tensor<6xi32> {
    %new = vector.transfer_write %v, %out[%i] {in_bounds = [true]} : vector<3xi32>, tensor<6xi32>
    %part = tensor.extract_slice %new[%i] [3] [1] : tensor<6xi32> to tensor<3xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [3] [1] : tensor<3xi32> into tensor<6xi32>
    }
  }
  return %r : tensor<6xi32>
}

// CHECK-LABEL: @all_is_replaced(
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @all_is_replaced(%t: tensor<?xi32>, %size: index, %x: i32) -> tensor<?xi32> {
  %r = scf.forall (%i) in (1) shared_outs(%out = %t) -> tensor<?xi32> {
    %new = linalg.fill ins(%x : i32) outs(%out : tensor<?xi32>) -> tensor<?xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[0] [%size] [1] : tensor<?xi32> into tensor<?xi32>
    }
  }
  return %r : tensor<?xi32>
}
