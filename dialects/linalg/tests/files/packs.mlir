// RUN: --canonicalize --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @there_and_back(
// CHECK-NEXT: return %arg0, %arg1
func.func @there_and_back(%a: tensor<4xi32>, %b: tensor<2x2xi32>, %o: tensor<4xi32>) -> (tensor<4xi32>, tensor<2x2xi32>) {
  %p = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4xi32> -> tensor<2x2xi32>
  %r = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [2] into %o : tensor<2x2xi32> -> tensor<4xi32>
  %q = linalg.unpack %b inner_dims_pos = [0] inner_tiles = [2] into %o : tensor<2x2xi32> -> tensor<4xi32>
  %s = linalg.pack %q inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4xi32> -> tensor<2x2xi32>
  return %r, %s : tensor<4xi32>, tensor<2x2xi32>
}

// CHECK-LABEL: @padding_that_is_never_used(
// CHECK: linalg.pack %arg0 inner_dims_pos
func.func @padding_that_is_never_used(%a: tensor<4xi32>, %b: tensor<2x2xi32>, %x: i32) -> tensor<2x2xi32> {
  %r = linalg.pack %a padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4xi32> -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// CHECK-LABEL: @filled_destination(
// CHECK-NOT: linalg.fill
// CHECK: into %arg1
func.func @filled_destination(%b: tensor<2x2xi32>, %o: tensor<4xi32>, %x: i32) -> tensor<4xi32> {
  %f = linalg.fill ins(%x : i32) outs(%o : tensor<4xi32>) -> tensor<4xi32>
  %r = linalg.unpack %b inner_dims_pos = [0] inner_tiles = [2] into %f : tensor<2x2xi32> -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// CHECK-LABEL: @slice_that_drops_padding(
// CHECK: linalg.unpack {{.*}} -> tensor<3xi32>
func.func @slice_that_drops_padding(%b: tensor<2x2xi32>, %o: tensor<4xi32>) -> tensor<3xi32> {
  %p = linalg.unpack %b inner_dims_pos = [0] inner_tiles = [2] into %o : tensor<2x2xi32> -> tensor<4xi32>
  %r = tensor.extract_slice %p[0] [3] [1] : tensor<4xi32> to tensor<3xi32>
  return %r : tensor<3xi32>
}

// CHECK-LABEL: @size_known_on_one_side(
// CHECK: linalg.pack {{.*}} -> tensor<2x3x2xi32>
func.func @size_known_on_one_side(%a: tensor<4x3xi32>, %b: tensor<2x?x2xi32>) -> tensor<2x?x2xi32> {
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4x3xi32> -> tensor<2x?x2xi32>
  return %r : tensor<2x?x2xi32>
}

// CHECK-LABEL: @casts_that_lose_sizes(
// CHECK: linalg.pack %arg0 {{.*}} : tensor<4xi32> -> tensor<2x2xi32>
func.func @casts_that_lose_sizes(%a: tensor<4xi32>, %b: tensor<2x2xi32>) -> tensor<?x2xi32> {
  %p = tensor.cast %a : tensor<4xi32> to tensor<?xi32>
  %q = tensor.cast %b : tensor<2x2xi32> to tensor<?x2xi32>
  %r = linalg.pack %p inner_dims_pos = [0] inner_tiles = [2] into %q : tensor<?xi32> -> tensor<?x2xi32>
  return %r : tensor<?x2xi32>
}

// CHECK-LABEL: @splats(
// CHECK: dense<5> : tensor<2x2xi32>
// CHECK: linalg.pack
// CHECK-NOT: linalg.pack
func.func @splats(%b: tensor<2x2xi32>) -> (tensor<2x2xi32>, tensor<2x2xi32>) {
  %k = arith.constant dense<5> : tensor<3xi32>
  %x = arith.constant 5 : i32
  %y = arith.constant 0 : i32
  %r = linalg.pack %k padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<3xi32> -> tensor<2x2xi32>
  %s = linalg.pack %k padding_value(%y : i32) inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<3xi32> -> tensor<2x2xi32>
  return %r, %s : tensor<2x2xi32>, tensor<2x2xi32>
}

// CHECK-LABEL: @transposed_broadcast(
// CHECK: linalg.transpose {{.*}} permutation = [1, 0]
// CHECK: linalg.broadcast {{.*}} dimensions = [2]
func.func @transposed_broadcast(%a: tensor<2x3xi32>, %b: tensor<2x4x3xi32>, %o: tensor<3x2x4xi32>) -> tensor<3x2x4xi32> {
  %p = linalg.broadcast ins(%a : tensor<2x3xi32>) outs(%b : tensor<2x4x3xi32>) dimensions = [1]
  %r = linalg.transpose ins(%p : tensor<2x4x3xi32>) outs(%o : tensor<3x2x4xi32>) permutation = [2, 0, 1]
  return %r : tensor<3x2x4xi32>
}

// CHECK-LABEL: @two_broadcasts(
// CHECK-NEXT: linalg.broadcast ins(%arg0 {{.*}} dimensions = [0, 2]
func.func @two_broadcasts(%a: tensor<2xi32>, %b: tensor<2x3xi32>, %o: tensor<4x2x3xi32>) -> tensor<4x2x3xi32> {
  %p = linalg.broadcast ins(%a : tensor<2xi32>) outs(%b : tensor<2x3xi32>) dimensions = [1]
  %r = linalg.broadcast ins(%p : tensor<2x3xi32>) outs(%o : tensor<4x2x3xi32>) dimensions = [0]
  return %r : tensor<4x2x3xi32>
}

// CHECK-LABEL: @copy_onto_itself(
// CHECK-NEXT: return
func.func @copy_onto_itself(%m: memref<2xi32>) {
  linalg.copy ins(%m : memref<2xi32>) outs(%m : memref<2xi32>)
  return
}

// CHECK-LABEL: @padding_inserted_into_the_same_value(
// CHECK-NOT: tensor.pad
// CHECK: [2] [2] [1]
func.func @padding_inserted_into_the_same_value(%a: tensor<2xi32>, %o: tensor<8xi32>, %x: i32) -> tensor<8xi32> {
  %f = linalg.fill ins(%x : i32) outs(%o : tensor<8xi32>) -> tensor<8xi32>
  %g = tensor.insert_slice %a into %f[6] [2] [1] : tensor<2xi32> into tensor<8xi32>
  %p = tensor.pad %a low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<4xi32>
  %r = tensor.insert_slice %p into %g[1] [4] [1] : tensor<4xi32> into tensor<8xi32>
  return %r : tensor<8xi32>
}
