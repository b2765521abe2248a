// RUN: --test-affine-reify-value-bounds

// Four times the scale is at most 64, and so is tighter than the constant.
// CHECK: affine_map<()[s0] -> (s0 * 4)>
func.func @tile_size(%left: index) -> index {
  %scale = vector.vscale
  %size = affine.min affine_map<()[left, scale] -> (left, scale * 4, 100)>()[%left, %scale]
  %bound = "test.reify_bound"(%size) {type = "UB", scalable, vscale_min = 1, vscale_max = 16} : (index) -> index
  return %bound : index
}
