// RUN: --mlir-print-local-scope

// CHECK-LABEL: @memory(
// CHECK: vector.type_cast %arg0 : memref<2x3xi32> to memref<vector<2x3xi32>>
// CHECK: vector.scatter {{.*}} -> tensor<4xi32>
// CHECK: vector.print str "done"
// CHECK: vector.print punctuation <comma>
func.func @memory(%m: memref<2x3xi32>, %k: vector<2xi1>, %a: vector<2xi32>, %t: tensor<4xi32>, %o: vector<2xindex>) {
  %c0 = arith.constant 0 : index
  %p = vector.type_cast %m : memref<2x3xi32> to memref<vector<2x3xi32>>
  %q = vector.scatter %t[%c0] [%o], %k, %a : tensor<4xi32>, vector<2xindex>, vector<2xi1>, vector<2xi32> -> tensor<4xi32>
  vector.print str "done"
  vector.print punctuation <comma>
  return
}

// CHECK-LABEL: @scalable(
// CHECK: vector.scalable.insert %arg1, %arg0[4]
// CHECK: vector.scalable.extract %0[0]
// CHECK: vector.deinterleave %arg0 : vector<[4]xi32> -> vector<[2]xi32>
func.func @scalable(%a: vector<[4]xi32>, %b: vector<4xi32>) {
  %p = vector.scalable.insert %b, %a[4] : vector<4xi32> into vector<[4]xi32>
  %q = vector.scalable.extract %p[0] : vector<4xi32> from vector<[4]xi32>
  %e, %o = vector.deinterleave %a : vector<[4]xi32> -> vector<[2]xi32>
  return
}

// CHECK-LABEL: @outer_products(
// CHECK: vector.outerproduct %arg0, %arg1 : vector<2xi32>, i32
// CHECK: {kind = #vector.kind<xor>}
func.func @outer_products(%a: vector<2xi32>, %x: i32) {
  %p = vector.outerproduct %a, %x : vector<2xi32>, i32
  %q = vector.outerproduct %a, %x, %p {kind = #vector.kind<xor>} : vector<2xi32>, i32
  return
}
