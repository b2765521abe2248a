// RUN: --canonicalize --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @constant_bounds(
// CHECK-DAG: vector.constant_mask [2, 4]
// CHECK-DAG: dense<false>
func.func @constant_bounds() -> (vector<3x4xi1>, vector<4xi1>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %r = vector.create_mask %c2, %c9 : vector<3x4xi1>
  %s = vector.create_mask %c0 : vector<4xi1>
  return %r, %s : vector<3x4xi1>, vector<4xi1>
}

// CHECK-LABEL: @scalable_bounds(
// CHECK: dense<true>
func.func @scalable_bounds() -> vector<[4]xi1> {
  %c4 = arith.constant 4 : index
  %v = vector.vscale
  %n = arith.muli %v, %c4 : index
  %r = vector.create_mask %n : vector<[4]xi1>
  return %r : vector<[4]xi1>
}

// CHECK-LABEL: @rows_of_a_mask(
// CHECK-DAG: dense<false>
// CHECK-DAG: arith.constant true
// CHECK: vector.create_mask %arg0 : vector<4xi1>
func.func @rows_of_a_mask(%n: index) -> (vector<4xi1>, vector<4xi1>, i1) {
  %c2 = arith.constant 2 : index
  %k = vector.create_mask %c2, %n : vector<3x4xi1>
  %r = vector.extract %k[1] : vector<4xi1> from vector<3x4xi1>
  %s = vector.extract %k[2] : vector<4xi1> from vector<3x4xi1>
  %q = vector.constant_mask [2, 3] : vector<3x4xi1>
  %u = vector.extract %q[1, 2] : i1 from vector<3x4xi1>
  return %r, %s, %u : vector<4xi1>, vector<4xi1>, i1
}

// CHECK-LABEL: @blocks_of_masks(
// CHECK: vector.constant_mask [1, 2]
func.func @blocks_of_masks() -> vector<2x2xi1> {
  %k = vector.constant_mask [2, 3] : vector<3x4xi1>
  %r = vector.extract_strided_slice %k {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<3x4xi1> to vector<2x2xi1>
  return %r : vector<2x2xi1>
}

// CHECK-LABEL: @block_of_a_dynamic_mask(
// CHECK: arith.subi
// CHECK: vector.create_mask {{.*}} : vector<2xi1>
func.func @block_of_a_dynamic_mask(%x: i8) -> vector<2xi1> {
  %n = arith.index_cast %x : i8 to index
  %k = vector.create_mask %n : vector<4xi1>
  %r = vector.extract_strided_slice %k {offsets = [1], sizes = [2], strides = [1]} : vector<4xi1> to vector<2xi1>
  return %r : vector<2xi1>
}

// CHECK-LABEL: @rearranged_masks(
// CHECK-NEXT: vector.create_mask %arg1, %arg0
// CHECK-NEXT: vector.create_mask %arg0 : vector<3xi1>
func.func @rearranged_masks(%i: index, %j: index) -> (vector<4x3xi1>, vector<3xi1>) {
  %c1 = arith.constant 1 : index
  %k = vector.create_mask %i, %j : vector<3x4xi1>
  %r = vector.transpose %k, [1, 0] : vector<3x4xi1> to vector<4x3xi1>
  %q = vector.create_mask %i, %c1 : vector<3x1xi1>
  %s = vector.shape_cast %q : vector<3x1xi1> to vector<3xi1>
  return %r, %s : vector<4x3xi1>, vector<3xi1>
}

// CHECK-LABEL: @steps_against_a_constant(
// CHECK: dense<true>
// CHECK: arith.cmpi eq
func.func @steps_against_a_constant() -> (vector<4xi1>, vector<4xi1>) {
  %p = vector.step : vector<4xindex>
  %k = arith.constant dense<4> : vector<4xindex>
  %r = arith.cmpi ult, %p, %k : vector<4xindex>
  %n = arith.constant dense<2> : vector<4xindex>
  %s = arith.cmpi eq, %p, %n : vector<4xindex>
  return %r, %s : vector<4xi1>, vector<4xi1>
}

// CHECK-LABEL: @masks_that_hide_nothing(
// CHECK-NOT: vector.mask
// CHECK: arith.select %arg2, %arg0, %arg1
func.func @masks_that_hide_nothing(%a: vector<2xi32>, %b: vector<2xi32>, %q: vector<2xi1>) -> (i32, vector<2xi32>, vector<2xi32>) {
  %k = vector.constant_mask [2] : vector<2xi1>
  %r = vector.mask %k { vector.reduction <add>, %a : vector<2xi32> into i32 } : vector<2xi1> -> i32
  %s = vector.mask %q, %b { vector.yield %a : vector<2xi32> } : vector<2xi1> -> vector<2xi32>
  %u = vector.mask %q { vector.yield %a : vector<2xi32> } : vector<2xi1> -> vector<2xi32>
  return %r, %s, %u : i32, vector<2xi32>, vector<2xi32>
}

// CHECK-LABEL: @no_lane(
// CHECK-NEXT: return %arg1
func.func @no_lane(%m: memref<4xi32>, %a: vector<2xi32>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %k = arith.constant dense<false> : vector<2xi1>
  %r = vector.maskedload %m[%c0], %k, %a : memref<4xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  vector.compressstore %m[%c0], %k, %a : memref<4xi32>, vector<2xi1>, vector<2xi32>
  return %r : vector<2xi32>
}

// CHECK-LABEL: @all_lanes(
// CHECK: vector.load
// CHECK: vector.store
func.func @all_lanes(%m: memref<4xi32>, %a: vector<2xi32>) -> vector<2xi32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k = vector.constant_mask [2] : vector<2xi1>
  %r = vector.expandload %m[%c1], %k, %a : memref<4xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  vector.maskedstore %m[%c2], %k, %a : memref<4xi32>, vector<2xi1>, vector<2xi32>
  return %r : vector<2xi32>
}

// CHECK-LABEL: @consecutive_lanes(
// CHECK: vector.maskedload
// CHECK: vector.maskedstore
func.func @consecutive_lanes(%m: memref<4xi32>, %a: vector<2xi32>, %k: vector<2xi1>) -> vector<2xi32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %p = vector.step : vector<2xindex>
  %o = arith.constant dense<[0, 1]> : vector<2xi32>
  %r = vector.gather %m[%c1] [%p], %k, %a : memref<4xi32>, vector<2xindex>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  vector.scatter %m[%c2] [%o], %k, %a : memref<4xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32>
  return %r : vector<2xi32>
}
