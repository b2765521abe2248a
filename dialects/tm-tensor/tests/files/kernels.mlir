// RUN: --tm-tensor-to-loops --check-by-running

// A merge sort, with a row of scratch for each operand.
// CHECK-LABEL: func.func @sort(
// CHECK: memref.alloc(%{{.*}}) : memref<?xi32>
// CHECK: memref.alloc(%{{.*}}) : memref<?xf32>
// CHECK: scf.while
// CHECK: arith.cmpi sle
// CHECK: memref.dealloc
// CHECK: memref.dealloc
// CHECK-NOT: tm_tensor
func.func @sort(%keys: memref<2x?xi32>, %values: memref<2x?xf32>) {
  tm_tensor.sort dimension(1) outs(%keys, %values : memref<2x?xi32>, memref<2x?xf32>) {
^bb0(%a: i32, %b: i32, %x: f32, %y: f32):
    %in_order = arith.cmpi sle, %a, %b : i32
    tm_tensor.yield %in_order : i1
  }
  return
}

// CHECK-LABEL: func.func @top_k(
// CHECK: arith.index_cast
// CHECK: arith.cmpf ogt
// CHECK: memref.load %arg1
// CHECK: arith.cmpf olt
// CHECK-NOT: tm_tensor
func.func @top_k(%in: memref<3x?xf32>, %given: memref<3x?xi32>, %best: memref<3x2xf32>, %places: memref<3x2xi32>) {
  tm_tensor.topk dimension(1) ins(%in : memref<3x?xf32>) outs(%best, %places : memref<3x2xf32>, memref<3x2xi32>) {
^bb0(%a: f32, %b: f32):
    %beats = arith.cmpf ogt, %a, %b : f32
    tm_tensor.yield %beats : i1
  }
  tm_tensor.topk dimension(1) ins(%in, %given : memref<3x?xf32>, memref<3x?xi32>) outs(%best, %places : memref<3x2xf32>, memref<3x2xi32>) {
^bb0(%a: f32, %b: f32):
    %beats = arith.cmpf olt, %a, %b : f32
    tm_tensor.yield %beats : i1
  }
  return
}

// CHECK-LABEL: func.func @scatter(
// CHECK: memref.load %arg1
// CHECK: arith.subi
// CHECK-NEXT: memref.store %{{.*}}, %arg2
func.func @scatter(%updates: memref<3x2xi32>, %rows: memref<3x1xi32>, %out: memref<8x2xi32>) {
  tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%updates, %rows : memref<3x2xi32>, memref<3x1xi32>) outs(%out : memref<8x2xi32>) {
^bb0(%new: i32, %old: i32):
    %difference = arith.subi %old, %new : i32
    tm_tensor.yield %difference : i32
  }
  return
}

// A mask of floats is added to the scores, and one of bits selects them.
// CHECK-LABEL: func.func @attention(
// CHECK: arith.divf
// CHECK: memref.load %arg2
// CHECK-NEXT: arith.addf
// CHECK: math.exp
// CHECK: memref.load %arg3
// CHECK-NEXT: arith.select
// CHECK-NOT: tm_tensor
func.func @attention(%q: memref<2x3x4xf64>, %v: memref<2x3x5xf64>, %bias: memref<2x3x3xf64>, %mask: memref<2x3x3xi1>, %out: memref<2x3x5xf64>) {
  tm_tensor.attention ins(%q, %q, %v, %bias : memref<2x3x4xf64>, memref<2x3x4xf64>, memref<2x3x5xf64>, memref<2x3x3xf64>)
      outs(%out : memref<2x3x5xf64>)
  tm_tensor.attention ins(%q, %q, %v, %mask : memref<2x3x4xf64>, memref<2x3x4xf64>, memref<2x3x5xf64>, memref<2x3x3xi1>)
      outs(%out : memref<2x3x5xf64>)
  return
}
