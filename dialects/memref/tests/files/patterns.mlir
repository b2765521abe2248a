// RUN: --canonicalize --check-by-running

// CHECK-LABEL: func.func @constant_sizes(
// CHECK: memref.alloc() {alignment = 32 : i64} : memref<4xf32>
// CHECK: memref.view %arg0[%arg1][] : memref<64xi8> to memref<4xf32>
func.func @constant_sizes(%raw: memref<64xi8>, %shift: index) -> (memref<?xf32>, memref<?xf32>) {
  %four = arith.constant 4 : index
  %m = memref.alloc(%four) {alignment = 32} : memref<?xf32>
  %v = memref.view %raw[%shift][%four] : memref<64xi8> to memref<?xf32>
  return %m, %v : memref<?xf32>, memref<?xf32>
}

// CHECK-LABEL: func.func @size_of_a_reshape(
// CHECK: %[[SIZE:.*]] = memref.load %arg1[%c1]
// CHECK-NEXT: arith.index_cast %[[SIZE]]
func.func @size_of_a_reshape(%m: memref<12xf32>, %shape: memref<2xi32>) -> index {
  %c1 = arith.constant 1 : index
  %r = memref.reshape %m(%shape) : (memref<12xf32>, memref<2xi32>) -> memref<?x?xf32>
  %size = memref.dim %r, %c1 : memref<?x?xf32>
  return %size : index
}

// CHECK-LABEL: func.func @a_scope_with_no_allocation(
// CHECK-NEXT: arith.addi
// CHECK-NEXT: return
func.func @a_scope_with_no_allocation(%x: i32) -> i32 {
  %r = memref.alloca_scope -> i32 {
    %sum = arith.addi %x, %x : i32
    memref.alloca_scope.return %sum : i32
  }
  return %r : i32
}

// CHECK-LABEL: func.func @a_scope_that_frees_early(
// CHECK: memref.alloca_scope -> (i32) {
// CHECK-NEXT: memref.alloca
func.func @a_scope_that_frees_early(%m: memref<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %first = memref.alloca_scope -> i32 {
    %own = memref.alloca() : memref<4xi32>
    memref.copy %m, %own : memref<4xi32> to memref<4xi32>
    %x = memref.load %own[%c0] : memref<4xi32>
    memref.alloca_scope.return %x : i32
  }
  %twice = arith.addi %first, %first : i32
  return %twice : i32
}

// CHECK-LABEL: func.func @transposed_twice(
// CHECK-NEXT: memref.transpose %arg0 (d0, d1, d2) -> (d2, d0, d1)
// CHECK-NEXT: return
func.func @transposed_twice(%m: memref<2x3x4xf32>) -> memref<4x2x3xf32, strided<[1, 12, 4]>> {
  %a = memref.transpose %m (i, j, k) -> (j, k, i) : memref<2x3x4xf32> to memref<3x4x2xf32, strided<[4, 1, 12]>>
  %b = memref.transpose %a (i, j, k) -> (j, k, i) : memref<3x4x2xf32, strided<[4, 1, 12]>> to memref<4x2x3xf32, strided<[1, 12, 4]>>
  return %b : memref<4x2x3xf32, strided<[1, 12, 4]>>
}

// CHECK-LABEL: func.func @spaces_and_promises(
// CHECK: memref.memory_space_cast %arg0 : memref<4xf32> to memref<4xf32, 2>
// CHECK-NEXT: %[[ALIGNED:.*]] = memref.assume_alignment %arg1, 16
// CHECK-NEXT: memref.distinct_objects %[[ALIGNED]]
func.func @spaces_and_promises(%m: memref<4xf32>, %other: memref<4xf32>) -> (memref<4xf32, 2>, memref<4xf32>) {
  %one = memref.memory_space_cast %m : memref<4xf32> to memref<4xf32, 1>
  %two = memref.memory_space_cast %one : memref<4xf32, 1> to memref<4xf32, 2>
  %aligned = memref.assume_alignment %other, 16 : memref<4xf32>
  %again = memref.assume_alignment %aligned, 16 : memref<4xf32>
  %apart:2 = memref.distinct_objects %again, %m : memref<4xf32>, memref<4xf32>
  return %two, %apart#0 : memref<4xf32, 2>, memref<4xf32>
}

// CHECK-LABEL: func.func @views_of_casts(
// CHECK-DAG: memref.collapse_shape %arg0
// CHECK-DAG: memref.subview %arg0[1, 1] [2, 2] [1, 1]
func.func @views_of_casts(%m: memref<4x6xf32>) -> (memref<?xf32>, memref<2x2xf32, strided<[?, 1], offset: ?>>) {
  %open = memref.cast %m : memref<4x6xf32> to memref<?x?xf32>
  %flat = memref.collapse_shape %open [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %part = memref.subview %open[1, 1] [2, 2] [1, 1] : memref<?x?xf32> to memref<2x2xf32, strided<[?, 1], offset: ?>>
  return %flat, %part : memref<?xf32>, memref<2x2xf32, strided<[?, 1], offset: ?>>
}

// CHECK-LABEL: func.func @rebuilt_from_its_own_layout(
// CHECK-NEXT: return %arg0
func.func @rebuilt_from_its_own_layout(%m: memref<?xf32, strided<[?], offset: ?>>) -> memref<?xf32, strided<[?], offset: ?>> {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m
      : memref<?xf32, strided<[?], offset: ?>> -> memref<f32>, index, index, index
  %same = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size], strides: [%stride]
      : memref<f32> to memref<?xf32, strided<[?], offset: ?>>
  return %same : memref<?xf32, strided<[?], offset: ?>>
}

// CHECK-LABEL: func.func @reinterpreted_twice(
// CHECK: memref.reinterpret_cast %arg0 to offset: [0], sizes: [2], strides: [2]
// CHECK: return %{{.*}}, %c8
func.func @reinterpreted_twice(%m: memref<8xf32>) -> (memref<?xf32, strided<[?]>>, index) {
  %two = arith.constant 2 : index
  %a = memref.reinterpret_cast %m to offset: [1], sizes: [4], strides: [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: 1>>
  %b = memref.reinterpret_cast %a to offset: [0], sizes: [%two], strides: [%two]
      : memref<4xf32, strided<[1], offset: 1>> to memref<?xf32, strided<[?]>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : memref<8xf32> -> memref<f32>, index, index, index
  return %b, %size : memref<?xf32, strided<[?]>>, index
}

// CHECK-LABEL: func.func @split_and_partly_joined(
// CHECK: %[[ROWS:.*]] = arith.muli %arg1, %c2
// CHECK-NEXT: memref.expand_shape %arg0 {{.*}} output_shape [%[[ROWS]], 3]
func.func @split_and_partly_joined(%m: memref<?xf32>, %n: index) -> memref<?x3xf32> {
  %split = memref.expand_shape %m [[0, 1, 2]] output_shape [%n, 2, 3] : memref<?xf32> into memref<?x2x3xf32>
  %joined = memref.collapse_shape %split [[0, 1], [2]] : memref<?x2x3xf32> into memref<?x3xf32>
  return %joined : memref<?x3xf32>
}
