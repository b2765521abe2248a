// RUN: --linalg-fuse-elementwise-ops --check-by-running

#each = affine_map<(i) -> (i)>

// The elements that the op skips keep what the init had.
// CHECK-LABEL: @every_other
// CHECK-NOT: tensor.empty
func.func @every_other(%x: tensor<3xi32>, %init: tensor<6xi32>) -> tensor<6xi32> {
  %r = linalg.generic {indexing_maps = [#each, affine_map<(i) -> (2 * i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<3xi32>) outs(%init : tensor<6xi32>) {
  ^bb0(%a: i32, %old: i32):
    linalg.yield %a : i32
  } -> tensor<6xi32>
  return %r : tensor<6xi32>
}

// CHECK-LABEL: @reversed_indices
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
func.func @reversed_indices(%init: tensor<5xindex>) -> tensor<5xindex> {
  %iota = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%init : tensor<5xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  } -> tensor<5xindex>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (4 - i)>, #each], iterator_types = ["parallel"]}
      ins(%iota : tensor<5xindex>) outs(%init : tensor<5xindex>) {
  ^bb0(%a: index, %old: index):
    %s = arith.addi %a, %old : index
    linalg.yield %s : index
  } -> tensor<5xindex>
  return %r : tensor<5xindex>
}
