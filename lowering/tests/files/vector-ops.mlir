// RUN: --lower-vectors=scalarize --check-by-running --mlir-print-local-scope
// RUN: --lower-vectors=scalarize --split-vectors-into-rows --mlir-print-local-scope

// CHECK-LABEL: @scans(
// CHECK-NOT: vector.scan
// CHECK: arith.addi
// CHECK: arith.maxsi
func.func @scans(%a: vector<2x3xi32>, %b: vector<2xi32>, %l: vector<3xi32>, %z: vector<i32>) -> (vector<2x3xi32>, vector<2xi32>, vector<3xi32>, vector<i32>) {
  %r, %s = vector.scan <add>, %a, %b {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  %u, %w = vector.scan <maxsi>, %l, %z {inclusive = true, reduction_dim = 0} : vector<3xi32>, vector<i32>
  return %r, %s, %u, %w : vector<2x3xi32>, vector<2xi32>, vector<3xi32>, vector<i32>
}

// CHECK-LABEL: @masked_rows_are_reduced_lane_by_lane(
// CHECK-NOT: reduction
// CHECK-COUNT-6: arith.muli
func.func @masked_rows_are_reduced_lane_by_lane(%a: vector<2x3xi32>, %b: vector<2xi32>, %k: vector<2x3xi1>) -> vector<2xi32> {
  %r = vector.mask %k { vector.multi_reduction <mul>, %a, %b [1] : vector<2x3xi32> to vector<2xi32> } : vector<2x3xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}

// CHECK-LABEL: @a_reduction_starts_from_its_neutral_value(
// CHECK-NOT: vector.reduction
// CHECK: arith.minsi
func.func @a_reduction_starts_from_its_neutral_value(%a: vector<3xi32>) -> i32 {
  %r = vector.reduction <minsi>, %a : vector<3xi32> into i32
  return %r : i32
}

// CHECK-LABEL: @narrow_factors(
// CHECK-NOT: vector.contract
// CHECK: arith.extsi
func.func @narrow_factors(%a: vector<2x2xi8>, %b: vector<2x2xi8>, %o: vector<2x2xi32>) -> vector<2x2xi32> {
  %r = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %o : vector<2x2xi8>, vector<2x2xi8> into vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// CHECK-LABEL: @narrow_floats(
// CHECK: arith.extf
// CHECK-COUNT-4: vector.fma
func.func @narrow_floats(%a: vector<2x2xf16>, %b: vector<2x2xf16>, %o: vector<2x2xf32>) -> vector<2x2xf32> {
  %r = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %o : vector<2x2xf16>, vector<2x2xf16> into vector<2x2xf32>
  return %r : vector<2x2xf32>
}

// CHECK-LABEL: @dot_product(
// CHECK: arith.muli {{.*}} : vector<3xi32>
// CHECK-COUNT-3: arith.addi
func.func @dot_product(%a: vector<3xi32>, %x: i32) -> i32 {
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %a, %x : vector<3xi32>, vector<3xi32> into i32
  return %r : i32
}

// CHECK-LABEL: @offsets_run_into_the_next_row(
// CHECK-NOT: vector.gather
// CHECK: floordiv 4
// CHECK: memref.load
// CHECK: memref.store
func.func @offsets_run_into_the_next_row(%m: memref<3x4xi32>, %k: vector<2x2xi1>, %a: vector<2x2xi32>) -> vector<2x2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %o = arith.constant dense<[[0, 5], [9, 2]]> : vector<2x2xi32>
  %r = vector.gather %m[%c0, %c1] [%o], %k, %a : memref<3x4xi32>, vector<2x2xi32>, vector<2x2xi1>, vector<2x2xi32> into vector<2x2xi32>
  vector.scatter %m[%c0, %c0] [%o], %k, %a : memref<3x4xi32>, vector<2x2xi32>, vector<2x2xi1>, vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// CHECK-LABEL: @packed_lanes(
// CHECK-COUNT-2: scf.for
func.func @packed_lanes(%m: memref<8xi32>, %k: vector<3xi1>, %a: vector<3xi32>) -> vector<3xi32> {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = vector.expandload %m[%c1], %k, %a : memref<8xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.compressstore %m[%c4], %k, %r : memref<8xi32>, vector<3xi1>, vector<3xi32>
  return %r : vector<3xi32>
}

// CHECK-LABEL: @rows_of_a_load(
// CHECK-COUNT-2: vector.load
// CHECK-COUNT-2: vector.store
func.func @rows_of_a_load(%m: memref<4x4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %v = vector.load %m[%c0, %c1] : memref<4x4xi32>, vector<2x2xi32>
  vector.store %v, %m[%c2, %c0] : memref<4x4xi32>, vector<2x2xi32>
  return
}

// CHECK-LABEL: @two_masks_and_a_default(
// CHECK-COUNT-2: arith.andi
// CHECK: arith.select
func.func @two_masks_and_a_default(%m: memref<4xi32>, %k: vector<3xi1>, %q: vector<3xi1>, %a: vector<3xi32>, %x: i32) -> vector<3xi32> {
  %c2 = arith.constant 2 : index
  %r = vector.mask %k, %a { vector.transfer_read %m[%c2], %x, %q : memref<4xi32>, vector<3xi32> } : vector<3xi1> -> vector<3xi32>
  return %r : vector<3xi32>
}

// CHECK-LABEL: @masks(
// CHECK-NOT: vector.create_mask
// CHECK: arith.cmpi
func.func @masks(%n: index) -> (vector<3x2xi1>, vector<i1>) {
  %c2 = arith.constant 2 : index
  %r = vector.create_mask %c2, %n : vector<3x2xi1>
  %s = vector.create_mask %n : vector<i1>
  return %r, %s : vector<3x2xi1>, vector<i1>
}

// CHECK-LABEL: @rank_zero(
// CHECK: memref.load
// CHECK: arith.addi {{.*}} : i32
func.func @rank_zero(%m: memref<i32>, %x: i32) -> vector<i32> {
  %v = vector.transfer_read %m[], %x : memref<i32>, vector<i32>
  %r = arith.addi %v, %v : vector<i32>
  return %r : vector<i32>
}

// CHECK-LABEL: @halves_of_a_row(
// CHECK: [0, 2]
// CHECK: [1, 3]
func.func @halves_of_a_row(%a: vector<4xi32>) -> (vector<2xi32>, vector<2xi32>) {
  %r, %s = vector.deinterleave %a : vector<4xi32> -> vector<2xi32>
  return %r, %s : vector<2xi32>, vector<2xi32>
}

// CHECK-LABEL: @printing(
// CHECK-COUNT-2: punctuation <open>
// CHECK: vector.print {{.*}} : i32
func.func @printing(%a: vector<2x2xi32>, %z: vector<i32>) {
  vector.print %a : vector<2x2xi32>
  vector.print %z : vector<i32>
  return
}

// CHECK-LABEL: @scalable_rows(
// CHECK-NOT: vector.broadcast
// CHECK: vector.vscale
// CHECK: scf.for
func.func @scalable_rows(%a: vector<[2]xi32>) -> (vector<2x[2]xi32>, i32) {
  %r = vector.broadcast %a : vector<[2]xi32> to vector<2x[2]xi32>
  %s = vector.reduction <add>, %a : vector<[2]xi32> into i32
  return %r, %s : vector<2x[2]xi32>, i32
}
