// RUN: --eliminate-empty-tensors --tensors-to-buffers --check-by-running

// CHECK-LABEL: @grown_in_a_loop(
// CHECK: memref.alloc() {{.*}} memref<2xi32>
func.func @grown_in_a_loop(%whole: tensor<8xi32>, %step: tensor<1xi32>, %x: i32) -> tensor<8xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %empty = tensor.empty() : tensor<2xi32>
  %start = linalg.fill ins(%x : i32) outs(%empty : tensor<2xi32>) -> tensor<2xi32>
  %open = tensor.cast %start : tensor<2xi32> to tensor<?xi32>
  %grown = scf.for %i = %c0 to %c3 step %c1 iter_args(%so_far = %open) -> tensor<?xi32> {
    %longer = tensor.concat dim(0) %step, %so_far : (tensor<1xi32>, tensor<?xi32>) -> tensor<?xi32>
    scf.yield %longer : tensor<?xi32>
  }
  %part = tensor.cast %grown : tensor<?xi32> to tensor<5xi32>
  %r = tensor.insert_slice %part into %whole[1] [5] [1] : tensor<5xi32> into tensor<8xi32>
  return %r : tensor<8xi32>
}

// The place has the size of `%first` only if that branch is taken.
// CHECK-LABEL: @computed_before_its_branch(
func.func @computed_before_its_branch(%whole: tensor<8xi32>, %other: tensor<3xi32>, %x: i32, %n: index, %p: i1)
    -> (tensor<8xi32>, tensor<?xi32>) {
  %c3 = arith.constant 3 : index
  %size = arith.select %p, %n, %c3 : index
  %empty = tensor.empty(%n) : tensor<?xi32>
  %first = linalg.fill ins(%x : i32) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
  %part = scf.if %p -> tensor<?xi32> {
    scf.yield %first : tensor<?xi32>
  } else {
    %open = tensor.cast %other : tensor<3xi32> to tensor<?xi32>
    scf.yield %open : tensor<?xi32>
  }
  %r = tensor.insert_slice %part into %whole[0] [%size] [1] : tensor<?xi32> into tensor<8xi32>
  return %r, %first : tensor<8xi32>, tensor<?xi32>
}

// CHECK-LABEL: @static_in_one_branch(
func.func @static_in_one_branch(%whole: tensor<8xi32>, %other: tensor<3xi32>, %x: i32, %p: i1) -> tensor<8xi32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %size = arith.select %p, %c2, %c3 : index
  %empty = tensor.empty() : tensor<2xi32>
  %part = scf.if %p -> tensor<?xi32> {
    %first = linalg.fill ins(%x : i32) outs(%empty : tensor<2xi32>) -> tensor<2xi32>
    %open = tensor.cast %first : tensor<2xi32> to tensor<?xi32>
    scf.yield %open : tensor<?xi32>
  } else {
    %open = tensor.cast %other : tensor<3xi32> to tensor<?xi32>
    scf.yield %open : tensor<?xi32>
  }
  %r = tensor.insert_slice %part into %whole[0] [%size] [1] : tensor<?xi32> into tensor<8xi32>
  return %r : tensor<8xi32>
}

// CHECK-LABEL: @cast_only_in_its_branch(
func.func @cast_only_in_its_branch(%whole: tensor<8xi32>, %other: tensor<3xi32>, %x: i32, %n: index)
    -> (tensor<8xi32>, tensor<?xi32>) {
  %c3 = arith.constant 3 : index
  %is_three = arith.cmpi eq, %n, %c3 : index
  %empty = tensor.empty(%n) : tensor<?xi32>
  %first = linalg.fill ins(%x : i32) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
  %part = scf.if %is_three -> tensor<3xi32> {
    %three = tensor.cast %first : tensor<?xi32> to tensor<3xi32>
    scf.yield %three : tensor<3xi32>
  } else {
    scf.yield %other : tensor<3xi32>
  }
  %r = tensor.insert_slice %part into %whole[0] [3] [1] : tensor<3xi32> into tensor<8xi32>
  return %r, %first : tensor<8xi32>, tensor<?xi32>
}

// CHECK-LABEL: @inserted_only_where_it_fits(
// CHECK-NOT: memref.subview
// CHECK: scf.if
func.func @inserted_only_where_it_fits(%whole: tensor<4xi32>, %x: i32, %at: index) -> tensor<4xi32> {
  %c3 = arith.constant 3 : index
  %fits = arith.cmpi ult, %at, %c3 : index
  %empty = tensor.empty() : tensor<2xi32>
  %part = linalg.fill ins(%x : i32) outs(%empty : tensor<2xi32>) -> tensor<2xi32>
  %r = scf.if %fits -> tensor<4xi32> {
    %new = tensor.insert_slice %part into %whole[%at] [2] [1] : tensor<2xi32> into tensor<4xi32>
    scf.yield %new : tensor<4xi32>
  } else {
    scf.yield %whole : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}

// CHECK-LABEL: @sizes_that_contradict(
func.func @sizes_that_contradict(%whole: tensor<4xi32>, %x: i32, %never: i1) -> tensor<4xi32> {
  %r = scf.if %never -> tensor<4xi32> {
    %empty = tensor.empty() : tensor<2xi32>
    %two = linalg.fill ins(%x : i32) outs(%empty : tensor<2xi32>) -> tensor<2xi32>
    %open = tensor.cast %two : tensor<2xi32> to tensor<?xi32>
    %three = tensor.cast %open : tensor<?xi32> to tensor<3xi32>
    %new = tensor.insert_slice %three into %whole[0] [3] [1] : tensor<3xi32> into tensor<4xi32>
    scf.yield %new : tensor<4xi32>
  } else {
    scf.yield %whole : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}

// CHECK-LABEL: @inserted_after_an_assertion(
// CHECK-NOT: memref.subview
// CHECK: cf.assert
func.func @inserted_after_an_assertion(%whole: tensor<4xi32>, %x: i32, %at: index) -> tensor<4xi32> {
  %c3 = arith.constant 3 : index
  %empty = tensor.empty() : tensor<2xi32>
  %part = linalg.fill ins(%x : i32) outs(%empty : tensor<2xi32>) -> tensor<2xi32>
  %fits = arith.cmpi ult, %at, %c3 : index
  cf.assert %fits, "the part does not fit"
  %r = tensor.insert_slice %part into %whole[%at] [2] [1] : tensor<2xi32> into tensor<4xi32>
  return %r : tensor<4xi32>
}
