// RUN: --canonicalize --linalg-fold-unit-extent-dims --expand-realloc --lower-affine --lower-vector-multi-reduction --check-by-running

// CHECK-LABEL: @unsigned_sums(
// CHECK: vector.reduction
// CHECK: vector.multi_reduction
func.func @unsigned_sums(%v: vector<1xui8>, %x: ui8) -> (ui8, vector<1xui8>) {
  %sum = vector.reduction <add>, %v, %x : vector<1xui8> into ui8
  %each = vector.multi_reduction <mul>, %v, %v [] : vector<1xui8> to vector<1xui8>
  return %sum, %each : ui8, vector<1xui8>
}

// CHECK-LABEL: @uncountable_splat(
// CHECK: dense<3> : vector<4294967296x4294967296xi8>
func.func @uncountable_splat() -> vector<4294967296x4294967296xi8> {
  %three = arith.constant 3 : i8
  %all = vector.broadcast %three : i8 to vector<4294967296x4294967296xi8>
  return %all : vector<4294967296x4294967296xi8>
}

// CHECK-LABEL: @window_that_stops_early(
// CHECK: tensor.extract_slice %arg0[0] [3] [1]
func.func @window_that_stops_early(%in: tensor<7xi32>, %filter: tensor<1xi32>, %out: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%in, %filter : tensor<7xi32>, tensor<1xi32>) outs(%out : tensor<3xi32>) {
  ^bb0(%x: i32, %w: i32, %old: i32):
    %product = arith.muli %x, %w : i32
    linalg.yield %product : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}

// CHECK-LABEL: @window_that_may_stop_early(
// CHECK: %[[EXTENT:.*]] = tensor.dim %arg2
// CHECK: tensor.extract_slice %arg0[0] [%[[EXTENT]]] [1]
func.func @window_that_may_stop_early(%in: tensor<?xi32>, %filter: tensor<1xi32>, %out: tensor<?xi32>) -> tensor<?xi32> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%in, %filter : tensor<?xi32>, tensor<1xi32>) outs(%out : tensor<?xi32>) {
  ^bb0(%x: i32, %w: i32, %old: i32):
    %product = arith.muli %x, %w : i32
    linalg.yield %product : i32
  } -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// CHECK-LABEL: @window_too_wide_behind_a_cast(
// CHECK: memref.cast
func.func @window_too_wide_behind_a_cast(%in: memref<3xf32>, %filter: memref<3xf32>, %out: memref<3xf32>, %never: i1) {
  %open = memref.cast %in : memref<3xf32> to memref<?xf32>
  scf.if %never {
    linalg.conv_1d ins(%open, %filter : memref<?xf32>, memref<3xf32>) outs(%out : memref<3xf32>)
  }
  return
}

// CHECK-LABEL: @shrunk_to_nothing(
// CHECK-NOT: memref.copy
// CHECK: return
func.func @shrunk_to_nothing(%m: memref<?xi32>) -> memref<0xi32> {
  %none = memref.realloc %m : memref<?xi32> to memref<0xi32>
  return %none : memref<0xi32>
}

// The size of a leading digit does not count, and is not there yet where the digits are made.
// CHECK-LABEL: @leading_size_is_a_later_digit(
// CHECK: return
func.func @leading_size_is_a_later_digit(%x: index, %y: index) -> index {
  %digits:3 = affine.delinearize_index %x into (5, 3) : index, index, index
  %r = affine.linearize_index [%digits#0, %digits#1, %y] by (%digits#2, 5, 7) : index
  return %r : index
}
