// RUN: --canonicalize --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @constant_row(
// CHECK: dense<[3, 4]>
func.func @constant_row() -> vector<2xi32> {
  %c1 = arith.constant 1 : index
  %k = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %r = vector.extract %k[%c1] : vector<2xi32> from vector<2x2xi32>
  return %r : vector<2xi32>
}

// CHECK-LABEL: @into_a_constant(
// CHECK: dense<{{.}}[0, 0], [7, 0]]>
func.func @into_a_constant() -> vector<2x2xi32> {
  %k = arith.constant dense<0> : vector<2x2xi32>
  %x = arith.constant 7 : i32
  %r = vector.insert %x, %k[1, 0] : i32 into vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// CHECK-LABEL: @poison_position(
// CHECK-COUNT-2: ub.poison
func.func @poison_position(%a: vector<3xi32>, %x: i32) -> (i32, vector<3xi32>) {
  %r = vector.extract %a[-1] : i32 from vector<3xi32>
  %s = vector.insert %x, %a[-1] : i32 into vector<3xi32>
  return %r, %s : i32, vector<3xi32>
}

// CHECK-LABEL: @empty_position(
// CHECK-NEXT: return %arg0, %arg1
func.func @empty_position(%a: vector<3xi32>, %b: vector<3xi32>) -> (vector<3xi32>, vector<3xi32>) {
  %r = vector.extract %a[] : vector<3xi32> from vector<3xi32>
  %s = vector.insert %b, %a[] : vector<3xi32> into vector<3xi32>
  return %r, %s : vector<3xi32>, vector<3xi32>
}

// CHECK-LABEL: @nested_extractions(
// CHECK-NEXT: vector.extract %arg0[1, 2, 3]
func.func @nested_extractions(%a: vector<2x3x4xi32>) -> i32 {
  %p = vector.extract %a[1] : vector<3x4xi32> from vector<2x3x4xi32>
  %r = vector.extract %p[2, 3] : i32 from vector<3x4xi32>
  return %r : i32
}

// CHECK-LABEL: @past_and_inside_an_insertion(
// CHECK-NEXT: vector.extract %arg0[0, 2]
// CHECK-NEXT: vector.extract %arg1[2]
func.func @past_and_inside_an_insertion(%a: vector<2x3xi32>, %b: vector<3xi32>) -> (i32, i32) {
  %p = vector.insert %b, %a[1] : vector<3xi32> into vector<2x3xi32>
  %r = vector.extract %p[0, 2] : i32 from vector<2x3xi32>
  %s = vector.extract %p[1, 2] : i32 from vector<2x3xi32>
  return %r, %s : i32, i32
}

// CHECK-LABEL: @part_of_a_broadcast(
// CHECK-NEXT: vector.extract %arg0[0, 2]
// CHECK-NEXT: vector.broadcast %arg1 : i32 to vector<3xi32>
func.func @part_of_a_broadcast(%a: vector<1x3xi32>, %x: i32) -> (i32, vector<3xi32>) {
  %p = vector.broadcast %a : vector<1x3xi32> to vector<2x4x3xi32>
  %r = vector.extract %p[1, 3, 2] : i32 from vector<2x4x3xi32>
  %q = vector.broadcast %x : i32 to vector<2x3xi32>
  %s = vector.extract %q[1] : vector<3xi32> from vector<2x3xi32>
  return %r, %s : i32, vector<3xi32>
}

// CHECK-LABEL: @row_of_an_inserted_block(
// CHECK-NEXT: vector.extract %arg0[1]
func.func @row_of_an_inserted_block(%a: vector<2x3xi32>, %b: vector<4x3xi32>) -> vector<3xi32> {
  %p = vector.insert_strided_slice %a, %b {offsets = [1, 0], strides = [1, 1]} : vector<2x3xi32> into vector<4x3xi32>
  %r = vector.extract %p[2] : vector<3xi32> from vector<4x3xi32>
  return %r : vector<3xi32>
}

// CHECK-LABEL: @all_of_a_shape_cast(
// CHECK-NEXT: vector.shape_cast %arg0 : vector<6xi32> to vector<2x3xi32>
func.func @all_of_a_shape_cast(%a: vector<6xi32>) -> vector<2x3xi32> {
  %p = vector.shape_cast %a : vector<6xi32> to vector<1x2x3xi32>
  %r = vector.extract %p[0] : vector<2x3xi32> from vector<1x2x3xi32>
  return %r : vector<2x3xi32>
}

// CHECK-LABEL: @overwritten_element(
// CHECK-NEXT: vector.insert %arg2, %arg0 [1]
// CHECK-NEXT: return
func.func @overwritten_element(%a: vector<3xi32>, %x: i32, %y: i32) -> vector<3xi32> {
  %p = vector.insert %x, %a[1] : i32 into vector<3xi32>
  %r = vector.insert %y, %p[1] : i32 into vector<3xi32>
  return %r : vector<3xi32>
}

// CHECK-LABEL: @same_scalar_among_its_repeats(
// CHECK-NOT: vector.insert
func.func @same_scalar_among_its_repeats(%x: i32) -> vector<3xi32> {
  %p = vector.broadcast %x : i32 to vector<3xi32>
  %r = vector.insert %x, %p[1] : i32 into vector<3xi32>
  return %r : vector<3xi32>
}

// CHECK-LABEL: @only_row(
// CHECK-NEXT: vector.broadcast %arg1
func.func @only_row(%a: vector<1x3xi32>, %b: vector<3xi32>) -> vector<1x3xi32> {
  %r = vector.insert %b, %a[0] : vector<3xi32> into vector<1x3xi32>
  return %r : vector<1x3xi32>
}

// CHECK-LABEL: @elements_there_and_back(
// CHECK-NEXT: return %arg0, %arg2
func.func @elements_there_and_back(%a: vector<2xi32>, %x: i32, %y: i32) -> (vector<2xi32>, i32) {
  %e:2 = vector.to_elements %a : vector<2xi32>
  %r = vector.from_elements %e#0, %e#1 : vector<2xi32>
  %p = vector.from_elements %x, %y : vector<2xi32>
  %f:2 = vector.to_elements %p : vector<2xi32>
  return %r, %f#1 : vector<2xi32>, i32
}

// CHECK-LABEL: @elements_of_repeats(
// CHECK-NEXT: vector.to_elements %arg0
// CHECK-NEXT: return %0#1, %arg1
func.func @elements_of_repeats(%a: vector<2xi32>, %x: i32) -> (i32, i32) {
  %p = vector.broadcast %a : vector<2xi32> to vector<2x2xi32>
  %e:4 = vector.to_elements %p : vector<2x2xi32>
  %q = vector.broadcast %x : i32 to vector<2xi32>
  %f:2 = vector.to_elements %q : vector<2xi32>
  return %e#3, %f#0 : i32, i32
}

// CHECK-LABEL: @listed_row(
// CHECK-NEXT: vector.extract %arg0[1]
// CHECK-NEXT: vector.shape_cast
func.func @listed_row(%a: vector<2x2xi32>) -> vector<2x1xi32> {
  %x = vector.extract %a[1, 0] : i32 from vector<2x2xi32>
  %y = vector.extract %a[1, 1] : i32 from vector<2x2xi32>
  %r = vector.from_elements %x, %y : vector<2x1xi32>
  return %r : vector<2x1xi32>
}

// CHECK-LABEL: @rearranged_list(
// CHECK-NEXT: from_elements %arg0, %arg2, %arg1, %arg0
// CHECK-NEXT: from_elements %arg2, %arg0
func.func @rearranged_list(%x: i32, %y: i32, %z: i32) -> (vector<2x2xi32>, vector<2xi32>) {
  %p = vector.from_elements %x, %y, %z, %x : vector<2x2xi32>
  %r = vector.transpose %p, [1, 0] : vector<2x2xi32> to vector<2x2xi32>
  %s = vector.extract %p[1] : vector<2xi32> from vector<2x2xi32>
  return %r, %s : vector<2x2xi32>, vector<2xi32>
}

// CHECK-LABEL: @constant_list(
// CHECK: dense<[1, 2]>
func.func @constant_list() -> vector<2xi32> {
  %x = arith.constant 1 : i32
  %y = arith.constant 2 : i32
  %r = vector.from_elements %x, %y : vector<2xi32>
  return %r : vector<2xi32>
}
