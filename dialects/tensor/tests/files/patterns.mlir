// RUN: --canonicalize --check-by-running

// CHECK-LABEL: func.func @listed_elements(
// CHECK-DAG: %[[SEVENS:.*]] = arith.constant dense<7>
// CHECK-DAG: %[[ROW:.*]] = tensor.from_elements %arg0, %arg1 : tensor<1x2xi32>
// CHECK: return %arg1, %[[SEVENS]], %[[ROW]]
func.func @listed_elements(%x: i32, %y: i32) -> (i32, tensor<2xi32>, tensor<1x2xi32>) {
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %pair = tensor.from_elements %x, %y : tensor<2xi32>
  %second = tensor.extract %pair[%c1] : tensor<2xi32>
  %sevens = tensor.from_elements %seven, %seven : tensor<2xi32>
  %same = tensor.insert %seven into %sevens[%c1] : tensor<2xi32>
  %row = tensor.expand_shape %pair [[0, 1]] output_shape [1, 2] : tensor<2xi32> into tensor<1x2xi32>
  return %second, %same, %row : i32, tensor<2xi32>, tensor<1x2xi32>
}

// CHECK-LABEL: func.func @one_element_of_many(
// CHECK-NEXT: arith.muli %arg1, %arg1
// CHECK-NEXT: tensor.extract %arg0[%arg1]
// CHECK-NEXT: arith.index_cast %{{.*}} : i32 to index
// CHECK-NEXT: tensor.extract %arg0[%arg1]
func.func @one_element_of_many(%t: tensor<4xi32>, %i: index) -> (index, index, i32) {
  %squares = tensor.generate {
^bb0(%j: index):
    %square = arith.muli %j, %j : index
    tensor.yield %square : index
  } : tensor<100xindex>
  %a = tensor.extract %squares[%i] : tensor<100xindex>
  %indices = arith.index_cast %t : tensor<4xi32> to tensor<4xindex>
  %b = tensor.extract %indices[%i] : tensor<4xindex>
  %open = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
  %c = tensor.extract %open[%i] : tensor<?xi32>
  return %a, %b, %c : index, index, i32
}

// CHECK-LABEL: func.func @reshapes(
// CHECK-DAG: %[[ONCE:.*]] = tensor.reshape %arg0(%arg2)
// CHECK-DAG: tensor.extract %arg2[%c0]
// CHECK: return %arg0, %[[ONCE]]
func.func @reshapes(%t: tensor<?x4xf32>, %first: tensor<3xi32>, %second: tensor<2xi32>) -> (tensor<?x4xf32>, tensor<?x?xf32>, index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %rows = tensor.dim %t, %c0 : tensor<?x4xf32>
  %own = tensor.from_elements %rows, %c4 : tensor<2xindex>
  %same = tensor.reshape %t(%own) : (tensor<?x4xf32>, tensor<2xindex>) -> tensor<?x4xf32>
  %a = tensor.reshape %t(%first) : (tensor<?x4xf32>, tensor<3xi32>) -> tensor<?x?x?xf32>
  %b = tensor.reshape %a(%second) : (tensor<?x?x?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  %size = tensor.dim %b, %c0 : tensor<?x?xf32>
  return %same, %b, %size : tensor<?x4xf32>, tensor<?x?xf32>, index
}

// CHECK-LABEL: func.func @casts_give_way(
// CHECK-DAG: tensor.collapse_shape %arg0 {{.*}} into tensor<6xi32>
// CHECK-DAG: tensor.concat dim(0) %arg0, %{{.*}} -> tensor<?x3xi32>
// CHECK-DAG: tensor.expand_shape %arg0 {{.*}} into tensor<2x3x1xi32>
func.func @casts_give_way(%t: tensor<2x3xi32>) -> (tensor<?xi32>, tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?x?xi32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %open = tensor.cast %t : tensor<2x3xi32> to tensor<?x?xi32>
  %flat = tensor.collapse_shape %open [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %alone = tensor.concat dim(0) %t : (tensor<2x3xi32>) -> tensor<?x?xi32>
  %twice = tensor.concat dim(0) %t, %open : (tensor<2x3xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %deep = tensor.expand_shape %open [[0], [1, 2]] output_shape [%c2, %c3, %c1] : tensor<?x?xi32> into tensor<?x?x?xi32>
  return %flat, %alone, %twice, %deep : tensor<?xi32>, tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?x?xi32>
}

// CHECK-LABEL: func.func @bitcasts_and_empties(
// CHECK-NEXT: tensor.bitcast %arg0 : tensor<4xi32> to tensor<4xf32>
// CHECK-NEXT: tensor.empty() : tensor<4xf32>
func.func @bitcasts_and_empties(%t: tensor<4xi32>, %n: index) -> (tensor<4xf32>, tensor<4xf32>) {
  %unsigned = tensor.bitcast %t : tensor<4xi32> to tensor<4xui32>
  %floats = tensor.bitcast %unsigned : tensor<4xui32> to tensor<4xf32>
  %empty = tensor.empty(%n) : tensor<?xf32>
  %known = tensor.cast %empty : tensor<?xf32> to tensor<4xf32>
  return %floats, %known : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: func.func @padding_by_nothing(
// CHECK-NOT: tensor.pad
// CHECK: tensor.cast %arg0
func.func @padding_by_nothing(%t: tensor<4xf32>, %x: f32) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %padded = tensor.pad %t low[%c0] high[%c0] {
^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<?xf32>
  return %padded : tensor<?xf32>
}

// CHECK-LABEL: func.func @padding_of_a_known_size(
// CHECK: } : tensor<?xf32> to tensor<8xf32>
// CHECK-NEXT: return
func.func @padding_of_a_known_size(%t: tensor<?xf32>, %x: f32) -> tensor<8xf32> {
  %padded = tensor.pad %t low[3] high[1] {
^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  %known = tensor.cast %padded : tensor<?xf32> to tensor<8xf32>
  return %known : tensor<8xf32>
}

// CHECK-LABEL: func.func @rows_and_then_columns_are_padded(
// CHECK: tensor.extract_slice %arg0[5, 6] [3, 2] [1, 1]
// CHECK-NEXT: tensor.pad %{{.*}} low[0, 0] high[1, 2]
// CHECK-NOT: tensor.pad
func.func @rows_and_then_columns_are_padded(%t: tensor<9x9xf32>) -> tensor<4x4xf32> {
  %zero = arith.constant 0.0 : f32
  %rows = tensor.extract_slice %t[5, 0] [3, 9] [1, 1] : tensor<9x9xf32> to tensor<3x9xf32>
  %taller = tensor.pad %rows low[0, 0] high[1, 0] {
^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<3x9xf32> to tensor<4x9xf32>
  %columns = tensor.extract_slice %taller[0, 6] [4, 2] [1, 1] : tensor<4x9xf32> to tensor<4x2xf32>
  %wider = tensor.pad %columns low[0, 0] high[0, 2] {
^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<4x2xf32> to tensor<4x4xf32>
  return %wider : tensor<4x4xf32>
}

// CHECK-LABEL: func.func @a_slice_that_is_overwritten(
// CHECK-NEXT: tensor.insert_slice %arg2 into %arg0[3]
func.func @a_slice_that_is_overwritten(%t: tensor<8xf32>, %a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<8xf32> {
  %first = tensor.insert_slice %a into %t[3] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %second = tensor.insert_slice %b into %first[3] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %second : tensor<8xf32>
}

// CHECK-LABEL: func.func @joined_and_split_again(
// CHECK-NEXT: tensor.collapse_shape %arg0 {{.*}} into tensor<6x4x5xf32>
// CHECK-NEXT: tensor.expand_shape %arg0 {{.*}} into tensor<2x3x2x2x5xf32>
// CHECK-NEXT: tensor.collapse_shape %arg0 {{.*}} into tensor<120xf32>
func.func @joined_and_split_again(%t: tensor<2x3x4x5xf32>) -> (tensor<6x4x5xf32>, tensor<2x3x2x2x5xf32>, tensor<120xf32>) {
  %joined = tensor.collapse_shape %t [[0, 1], [2, 3]] : tensor<2x3x4x5xf32> into tensor<6x20xf32>
  %fewer = tensor.expand_shape %joined [[0], [1, 2]] output_shape [6, 4, 5] : tensor<6x20xf32> into tensor<6x4x5xf32>
  %more = tensor.expand_shape %joined [[0, 1], [2, 3, 4]] output_shape [2, 3, 2, 2, 5] : tensor<6x20xf32> into tensor<2x3x2x2x5xf32>
  %flat = tensor.collapse_shape %joined [[0, 1]] : tensor<6x20xf32> into tensor<120xf32>
  return %fewer, %more, %flat : tensor<6x4x5xf32>, tensor<2x3x2x2x5xf32>, tensor<120xf32>
}
