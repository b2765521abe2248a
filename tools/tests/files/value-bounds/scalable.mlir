// RUN: --test-affine-reify-value-bounds --check-by-running

// Four times the scale is at most 64, and so is tighter than the constant.
// CHECK: affine_map<()[s0] -> (s0 * 4)>
func.func @tile_size(%left: index) -> index {
  %scale = vector.vscale
  %size = affine.min affine_map<()[left, scale] -> (left, scale * 4, 100)>()[%left, %scale]
  %bound = "test.reify_bound"(%size) {type = "UB", scalable, vscale_min = 1, vscale_max = 16} : (index) -> index
  return %bound : index
}

// The scale is promised to be 3, so a run at a scale of one shows nothing.
// CHECK: arith.constant 3 : index
func.func @promised_scale() -> index {
  %scale = vector.vscale
  %bound = "test.reify_bound"(%scale) {scalable, vscale_min = 3, vscale_max = 3} : (index) -> index
  return %bound : index
}
