// GIVES: ( ( 0, 1, 2 ), ( 10, 11, 12 ) ) ( ( 9, 1, 2 ), ( 9, 11, 12 ), ( 9, 9, 9 ) ) ( 0, 1, 2, 10, 11, 12, 9, 9 ) 2
func.func @building() -> (tensor<2x3xindex>, tensor<3x3xindex>, tensor<8xindex>, index) {
  %nine = arith.constant 9 : index
  %t = tensor.generate {
  ^bb0(%i: index, %j: index):
    %number = affine.apply affine_map<(i, j) -> (10 * i + j)>(%i, %j)
    tensor.yield %number : index
  } : tensor<2x3xindex>
  %right = tensor.extract_slice %t[0, 1] [2, 2] [1, 1] : tensor<2x3xindex> to tensor<2x2xindex>
  %padded = tensor.pad %right low[0, 1] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : index
  } : tensor<2x2xindex> to tensor<3x3xindex>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<2x3xindex> into tensor<6xindex>
  %nines = tensor.splat %nine : tensor<2xindex>
  %joined = tensor.concat dim(0) %flat, %nines : (tensor<6xindex>, tensor<2xindex>) -> tensor<8xindex>
  %rank = tensor.rank %t : tensor<2x3xindex>
  return %t, %padded, %joined, %rank : tensor<2x3xindex>, tensor<3x3xindex>, tensor<8xindex>, index
}

// GIVES: ( ( 1, 7 ), ( 3, 8 ) ) ( ( 1 ), ( 2 ), ( 3 ), ( 4 ) ) ( 1065353216 )
func.func @reshaping() -> (tensor<2x2xi32>, tensor<?x?xi32>, tensor<1xi32>) {
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %column = arith.constant dense<[7, 8]> : tensor<2xi32>
  %square = tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  %changed = tensor.insert_slice %column into %square[0, 1] [2, 1] [1, 1] : tensor<2xi32> into tensor<2x2xi32>
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %shape = tensor.from_elements %c4, %c1 : tensor<2xindex>
  %tall = tensor.reshape %t(%shape) : (tensor<4xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %one = arith.constant dense<1.0> : tensor<1xf32>
  %bits = tensor.bitcast %one : tensor<1xf32> to tensor<1xi32>
  return %changed, %tall, %bits : tensor<2x2xi32>, tensor<?x?xi32>, tensor<1xi32>
}

// GIVES: ( ( 5, 6 ), ( 1, 2 ) ) ( ( 5, 6 ), ( 3, 4 ), ( 1, 2 ) )
func.func @gathering_and_scattering() -> (tensor<2x2xi32>, tensor<3x2xi32>) {
  %t = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %from = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
  %to = arith.constant dense<[[0], [2]]> : tensor<2x1xindex>
  %rows = tensor.gather %t[%from] gather_dims([0]) : (tensor<3x2xi32>, tensor<2x1xindex>) -> tensor<2x2xi32>
  %swapped = tensor.scatter %rows into %t[%to] scatter_dims([0]) unique
      : (tensor<2x2xi32>, tensor<3x2xi32>, tensor<2x1xindex>) -> tensor<3x2xi32>
  return %rows, %swapped : tensor<2x2xi32>, tensor<3x2xi32>
}

// GIVES: ( ( 1, 2 ), ( 3, 0 ) ) ( 1, 2, 3 ) ( 0.25, 0.25, 0.25, 0.25 )
func.func @packing_and_softmax() -> (tensor<2x2xf32>, tensor<3xf32>, tensor<4xf32>) {
  %t = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %zero = arith.constant 0.0 : f32
  %tiles = tensor.empty() : tensor<2x2xf32>
  %packed = linalg.pack %t padding_value(%zero : f32) inner_dims_pos = [0] inner_tiles = [2] into %tiles
      : tensor<3xf32> -> tensor<2x2xf32>
  %row = bufferization.alloc_tensor() : tensor<3xf32>
  %plain = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [2] into %row : tensor<2x2xf32> -> tensor<3xf32>
  %scores = arith.constant dense<500.0> : tensor<4xf32>
  %shares = linalg.softmax dimension(0) ins(%scores : tensor<4xf32>) outs(%scores : tensor<4xf32>) -> tensor<4xf32>
  return %packed, %plain, %shares : tensor<2x2xf32>, tensor<3xf32>, tensor<4xf32>
}

// GIVES: ( 0, 1, 4 )
func.func @shared_outputs() -> tensor<3xindex> {
  %empty = tensor.empty() : tensor<3xindex>
  %squares = scf.forall (%i) in (3) shared_outs(%all = %empty) -> tensor<3xindex> {
    %square = arith.muli %i, %i : index
    %one = tensor.from_elements %square : tensor<1xindex>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %all[%i] [1] [1] : tensor<1xindex> into tensor<3xindex>
    }
  }
  return %squares : tensor<3xindex>
}

// GIVES: ( 3, 4, 8 ) ( 0, 3, 4 )
func.func @scans() -> (tensor<3xi32>, tensor<3xi32>) {
  %t = arith.constant dense<[3, 1, 4]> : tensor<3xi32>
  %zero = arith.constant dense<0> : tensor<i32>
  %with:2 = tm_tensor.scan dimension(0) inclusive(true) ins(%t : tensor<3xi32>) outs(%t, %zero : tensor<3xi32>, tensor<i32>) {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    tm_tensor.yield %sum : i32
  } -> tensor<3xi32>, tensor<i32>
  %without:2 = tm_tensor.scan dimension(0) inclusive(false) ins(%t : tensor<3xi32>) outs(%t, %zero : tensor<3xi32>, tensor<i32>) {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    tm_tensor.yield %sum : i32
  } -> tensor<3xi32>, tensor<i32>
  return %with#0, %without#0 : tensor<3xi32>, tensor<3xi32>
}

// GIVES: ( 1, 2, 3, 4, 5 ) ( 1, 4, 0, 2, 3 )
func.func @sorting() -> (tensor<5xi32>, tensor<5xi32>) {
  %keys = arith.constant dense<[3, 1, 4, 5, 2]> : tensor<5xi32>
  %places = arith.constant dense<[0, 1, 2, 3, 4]> : tensor<5xi32>
  %sorted:2 = tm_tensor.sort dimension(0) outs(%keys, %places : tensor<5xi32>, tensor<5xi32>) {
  ^bb0(%a: i32, %b: i32, %i: i32, %j: i32):
    %in_order = arith.cmpi sle, %a, %b : i32
    tm_tensor.yield %in_order : i1
  } -> tensor<5xi32>, tensor<5xi32>
  return %sorted#0, %sorted#1 : tensor<5xi32>, tensor<5xi32>
}

// GIVES: ( 7, 5 ) ( 3, 0 )
func.func @the_two_largest() -> (tensor<2xf32>, tensor<2xi32>) {
  %t = arith.constant dense<[5.0, 1.0, 5.0, 7.0]> : tensor<4xf32>
  %lowest = arith.constant dense<-100.0> : tensor<2xf32>
  %nowhere = arith.constant dense<99> : tensor<2xi32>
  %top:2 = tm_tensor.topk dimension(0) ins(%t : tensor<4xf32>) outs(%lowest, %nowhere : tensor<2xf32>, tensor<2xi32>) {
  ^bb0(%a: f32, %b: f32):
    %beats = arith.cmpf ogt, %a, %b : f32
    tm_tensor.yield %beats : i1
  } -> tensor<2xf32>, tensor<2xi32>
  return %top#0, %top#1 : tensor<2xf32>, tensor<2xi32>
}

// GIVES: ( 2, 0, 5 )
func.func @a_histogram() -> tensor<3xi32> {
  %counts = arith.constant dense<[1, 2, 4]> : tensor<3xi32>
  %bins = arith.constant dense<[[2], [0], [2]]> : tensor<3x1xi32>
  %zeros = arith.constant dense<0> : tensor<3xi32>
  %sums = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%counts, %bins : tensor<3xi32>, tensor<3x1xi32>) outs(%zeros : tensor<3xi32>) {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    tm_tensor.yield %sum : i32
  } -> tensor<3xi32>
  return %sums : tensor<3xi32>
}

// Equal keys give the mean of the values that the mask lets through.
// GIVES: ( ( ( 3 ), ( 2 ) ) )
func.func @attention() -> tensor<1x2x1xf32> {
  %ones = arith.constant dense<1.0> : tensor<1x2x4xf32>
  %values = arith.constant dense<[[[2.0], [4.0]]]> : tensor<1x2x1xf32>
  %mask = arith.constant dense<[[[true, true], [true, false]]]> : tensor<1x2x2xi1>
  %empty = tensor.empty() : tensor<1x2x1xf32>
  %mixed = tm_tensor.attention ins(%ones, %ones, %values, %mask : tensor<1x2x4xf32>, tensor<1x2x4xf32>, tensor<1x2x1xf32>, tensor<1x2x2xi1>)
      outs(%empty : tensor<1x2x1xf32>) -> tensor<1x2x1xf32>
  return %mixed : tensor<1x2x1xf32>
}

ml_program.global private mutable @state(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>
ml_program.global private @step(dense<10> : tensor<2xi32>) : tensor<2xi32>

// GIVES: ( 1, 2 ) ( 11, 12 )
func.func @globals() -> (tensor<2xi32>, tensor<2xi32>) {
  %old = ml_program.global_load @state : tensor<2xi32>
  %step = ml_program.global_load_const @step : tensor<2xi32>
  %sum = arith.addi %old, %step : tensor<2xi32>
  ml_program.global_store @state = %sum : tensor<2xi32>
  %new = ml_program.global_load @state : tensor<2xi32>
  return %old, %new : tensor<2xi32>, tensor<2xi32>
}

// FAILS: writes element [0] twice
func.func @scattering_twice() -> tensor<2xi32> {
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %to = arith.constant dense<0> : tensor<2x1xindex>
  %r = tensor.scatter %t into %t[%to] scatter_dims([0]) unique : (tensor<2xi32>, tensor<2xi32>, tensor<2x1xindex>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// The loop may move what it carries, but not the tensor that it starts from, which is read again.
// GIVES: 5 9 5
func.func @updates_in_a_cycle_of_blocks() -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %five = arith.constant 5 : i32
  %nine = arith.constant 9 : i32
  %start = tensor.splat %five : tensor<3xi32>
  cf.br ^head(%c0, %start : index, tensor<3xi32>)
^head(%i: index, %carried: tensor<3xi32>):
  %goes_on = arith.cmpi slt, %i, %c2 : index
  cf.cond_br %goes_on, ^body, ^exit
^body:
  %unused = tensor.insert %nine into %start[%c0] : tensor<3xi32>
  %new = tensor.insert %nine into %carried[%i] : tensor<3xi32>
  %next = arith.addi %i, %c1 : index
  cf.br ^head(%next, %new : index, tensor<3xi32>)
^exit:
  %old = tensor.extract %start[%c0] : tensor<3xi32>
  %changed = tensor.extract %carried[%c1] : tensor<3xi32>
  %kept = tensor.extract %carried[%c2] : tensor<3xi32>
  return %old, %changed, %kept : i32, i32, i32
}
