// RUN: --canonicalize --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @constants(
// CHECK-DAG: dense<{{.}}[1, 2], [3, 4]]>
// CHECK-DAG: ub.poison : vector<3x2xi32>
// CHECK-DAG: dense<16843009>
func.func @constants() -> (vector<2x2xi32>, vector<3x2xi32>, vector<1xi32>) {
  %k = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %r = vector.shape_cast %k : vector<4xi32> to vector<2x2xi32>
  %p = ub.poison : vector<2x3xi32>
  %s = vector.transpose %p, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %b = arith.constant dense<1> : vector<4xi8>
  %u = vector.bitcast %b : vector<4xi8> to vector<1xi32>
  return %r, %s, %u : vector<2x2xi32>, vector<3x2xi32>, vector<1xi32>
}

// CHECK-LABEL: @two_bit_casts(
// CHECK-NEXT: vector.bitcast %arg0 : vector<2xi32> to vector<2xf32>
func.func @two_bit_casts(%a: vector<2xi32>) -> vector<2xf32> {
  %p = vector.bitcast %a : vector<2xi32> to vector<8xi8>
  %r = vector.bitcast %p : vector<8xi8> to vector<2xf32>
  return %r : vector<2xf32>
}

// CHECK-LABEL: @two_broadcasts(
// CHECK-NEXT: vector.broadcast %arg0 : vector<3xi32> to vector<4x2x3xi32>
func.func @two_broadcasts(%a: vector<3xi32>) -> vector<4x2x3xi32> {
  %p = vector.broadcast %a : vector<3xi32> to vector<2x3xi32>
  %r = vector.broadcast %p : vector<2x3xi32> to vector<4x2x3xi32>
  return %r : vector<4x2x3xi32>
}

// CHECK-LABEL: @leading_units_before_a_broadcast(
// CHECK-NEXT: vector.broadcast %arg0 : vector<3xi32> to vector<2x3xi32>
func.func @leading_units_before_a_broadcast(%a: vector<3xi32>) -> vector<2x3xi32> {
  %p = vector.shape_cast %a : vector<3xi32> to vector<1x3xi32>
  %r = vector.broadcast %p : vector<1x3xi32> to vector<2x3xi32>
  return %r : vector<2x3xi32>
}

// CHECK-LABEL: @regrouped_repeats(
// CHECK: vector.broadcast %arg0 : vector<3xi32> to vector<2x2x3xi32>
// CHECK: vector.shape_cast %arg0 : vector<3xi32> to vector<3x1xi32>
// CHECK: vector.shape_cast {{.*}} vector<4x3xi32> to vector<3x4xi32>
func.func @regrouped_repeats(%a: vector<3xi32>) -> (vector<2x2x3xi32>, vector<3x1xi32>, vector<3x4xi32>) {
  %p = vector.broadcast %a : vector<3xi32> to vector<4x3xi32>
  %r = vector.shape_cast %p : vector<4x3xi32> to vector<2x2x3xi32>
  %q = vector.broadcast %a : vector<3xi32> to vector<1x3xi32>
  %s = vector.shape_cast %q : vector<1x3xi32> to vector<3x1xi32>
  %u = vector.shape_cast %p : vector<4x3xi32> to vector<3x4xi32>
  return %r, %s, %u : vector<2x2x3xi32>, vector<3x1xi32>, vector<3x4xi32>
}

// CHECK-LABEL: @transpositions_that_keep_the_order(
// CHECK-NOT: vector.transpose
func.func @transpositions_that_keep_the_order(%a: vector<4xi32>, %b: vector<1x4xi32>) -> (vector<4x1xi32>, vector<2x2xi32>) {
  %p = vector.shape_cast %a : vector<4xi32> to vector<1x4xi32>
  %r = vector.transpose %p, [1, 0] : vector<1x4xi32> to vector<4x1xi32>
  %q = vector.transpose %b, [1, 0] : vector<1x4xi32> to vector<4x1xi32>
  %s = vector.shape_cast %q : vector<4x1xi32> to vector<2x2xi32>
  return %r, %s : vector<4x1xi32>, vector<2x2xi32>
}

// CHECK-LABEL: @two_transpositions(
// CHECK-NEXT: vector.transpose %arg0, [2, 1, 0]
func.func @two_transpositions(%a: vector<2x3x4xi32>) -> vector<4x3x2xi32> {
  %p = vector.transpose %a, [1, 2, 0] : vector<2x3x4xi32> to vector<3x4x2xi32>
  %r = vector.transpose %p, [1, 0, 2] : vector<3x4x2xi32> to vector<4x3x2xi32>
  return %r : vector<4x3x2xi32>
}

// CHECK-LABEL: @transposed_repeats(
// CHECK-NOT: vector.transpose
func.func @transposed_repeats(%a: vector<4xi32>, %x: i32) -> (vector<3x2x4xi32>, vector<3x2xi32>) {
  %p = vector.broadcast %a : vector<4xi32> to vector<2x3x4xi32>
  %r = vector.transpose %p, [1, 0, 2] : vector<2x3x4xi32> to vector<3x2x4xi32>
  %q = vector.broadcast %x : i32 to vector<2x3xi32>
  %s = vector.transpose %q, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  return %r, %s : vector<3x2x4xi32>, vector<3x2xi32>
}

// CHECK-LABEL: @blocks_of_constants(
// CHECK-DAG: dense<[2, 3]>
// CHECK-DAG: dense<[1, 2, 8, 9]>
func.func @blocks_of_constants() -> (vector<2xi32>, vector<4xi32>) {
  %k = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %r = vector.extract_strided_slice %k {offsets = [1], sizes = [2], strides = [1]} : vector<4xi32> to vector<2xi32>
  %n = arith.constant dense<[8, 9]> : vector<2xi32>
  %s = vector.insert_strided_slice %n, %k {offsets = [2], strides = [1]} : vector<2xi32> into vector<4xi32>
  return %r, %s : vector<2xi32>, vector<4xi32>
}

// CHECK-LABEL: @whole_blocks(
// CHECK-NEXT: return %arg0, %arg1, %arg0
func.func @whole_blocks(%a: vector<4xi32>, %b: vector<4xi32>) -> (vector<4xi32>, vector<4xi32>, vector<4xi32>) {
  %r = vector.extract_strided_slice %a {offsets = [0], sizes = [4], strides = [1]} : vector<4xi32> to vector<4xi32>
  %s = vector.insert_strided_slice %b, %a {offsets = [0], strides = [1]} : vector<4xi32> into vector<4xi32>
  %p = vector.extract_strided_slice %a {offsets = [1], sizes = [2], strides = [1]} : vector<4xi32> to vector<2xi32>
  %u = vector.insert_strided_slice %p, %a {offsets = [1], strides = [1]} : vector<2xi32> into vector<4xi32>
  return %r, %s, %u : vector<4xi32>, vector<4xi32>, vector<4xi32>
}

// CHECK-LABEL: @block_of_an_earlier_insertion(
// CHECK-NEXT: vector.extract_strided_slice %arg0 {offsets = [1]
func.func @block_of_an_earlier_insertion(%a: vector<3xi32>, %b: vector<8xi32>) -> vector<2xi32> {
  %p = vector.insert_strided_slice %a, %b {offsets = [1], strides = [1]} : vector<3xi32> into vector<8xi32>
  %q = vector.insert_strided_slice %a, %p {offsets = [5], strides = [1]} : vector<3xi32> into vector<8xi32>
  %r = vector.extract_strided_slice %q {offsets = [2], sizes = [2], strides = [1]} : vector<8xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

// CHECK-LABEL: @block_of_a_broadcast(
// CHECK-NEXT: vector.extract_strided_slice %arg0 {offsets = [1], sizes = [2]
// CHECK-NEXT: vector.broadcast
func.func @block_of_a_broadcast(%a: vector<4xi32>) -> vector<2x2xi32> {
  %p = vector.broadcast %a : vector<4xi32> to vector<3x4xi32>
  %r = vector.extract_strided_slice %p {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<3x4xi32> to vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// CHECK-LABEL: @block_that_is_a_row(
// CHECK-NEXT: vector.extract %arg0[2]
func.func @block_that_is_a_row(%a: vector<3x4xi32>) -> vector<1x4xi32> {
  %r = vector.extract_strided_slice %a {offsets = [2], sizes = [1], strides = [1]} : vector<3x4xi32> to vector<1x4xi32>
  return %r : vector<1x4xi32>
}

// CHECK-LABEL: @shuffles(
// CHECK-NEXT: vector.interleave
// CHECK-NEXT: vector.broadcast %arg2
// CHECK-NEXT: return %arg1
func.func @shuffles(%a: vector<2xi32>, %b: vector<2xi32>, %z: vector<i32>) -> (vector<2xi32>, vector<4xi32>, vector<1xi32>) {
  %r = vector.shuffle %a, %b [2, 3] : vector<2xi32>, vector<2xi32>
  %s = vector.shuffle %a, %b [0, 2, 1, 3] : vector<2xi32>, vector<2xi32>
  %u = vector.shuffle %z, %z [1] : vector<i32>, vector<i32>
  return %r, %s, %u : vector<2xi32>, vector<4xi32>, vector<1xi32>
}

// CHECK-LABEL: @shuffled_constants(
// CHECK-DAG: dense<[6, 5, 5]>
// CHECK-DAG: ub.poison
func.func @shuffled_constants() -> (vector<3xi32>, vector<2xi32>) {
  %k = arith.constant dense<[5, 6]> : vector<2xi32>
  %p = ub.poison : vector<2xi32>
  %r = vector.shuffle %k, %p [1, 2, 0] : vector<2xi32>, vector<2xi32>
  %s = vector.shuffle %p, %p [1, 2] : vector<2xi32>, vector<2xi32>
  return %r, %s : vector<3xi32>, vector<2xi32>
}

// CHECK-LABEL: @reduction_of_one(
// CHECK-NOT: vector.reduction
// CHECK: arith.mulf
// CHECK: arith.maxnumf
// CHECK: arith.select
func.func @reduction_of_one(%a: vector<1xf32>, %x: f32, %k: vector<1xi1>) -> (f32, f32, f32) {
  %r = vector.reduction <add>, %a : vector<1xf32> into f32
  %s = vector.reduction <mul>, %a, %x : vector<1xf32> into f32
  %u = vector.mask %k { vector.reduction <maxnumf>, %a, %x : vector<1xf32> into f32 } : vector<1xi1> -> f32
  return %r, %s, %u : f32, f32, f32
}

// CHECK-LABEL: @reduced_unit_dimension(
// CHECK: arith.minui
// CHECK: arith.select
func.func @reduced_unit_dimension(%a: vector<1x3xi32>, %b: vector<3xi32>, %k: vector<1x3xi1>) -> vector<3xi32> {
  %r = vector.mask %k { vector.multi_reduction <minui>, %a, %b [0] : vector<1x3xi32> to vector<3xi32> } : vector<1x3xi1> -> vector<3xi32>
  return %r : vector<3xi32>
}

// CHECK-LABEL: @sum_after_a_contraction(
// CHECK: vector.contract {{.*}} %arg0, %arg0, %arg1
// CHECK-NOT: arith.addi
func.func @sum_after_a_contraction(%a: vector<3xi32>, %x: i32) -> i32 {
  %z = arith.constant 0 : i32
  %p = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %a, %z : vector<3xi32>, vector<3xi32> into i32
  %r = arith.addi %x, %p : i32
  return %r : i32
}
