// RUN: --int-range-optimizations --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @ranges_pass_through_lanes(
// CHECK-NOT: arith.cmpi
func.func @ranges_pass_through_lanes() -> (i1, i1) {
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %p = vector.step : vector<4xindex>
  %q = vector.insert %c7, %p[1] : index into vector<4xindex>
  %b = vector.broadcast %q : vector<4xindex> to vector<2x4xindex>
  %e = vector.extract %b[1, 2] : index from vector<2x4xindex>
  %r = arith.cmpi ule, %e, %c7 : index
  %v = vector.vscale
  %s = arith.cmpi sge, %v, %c1 : index
  return %r, %s : i1, i1
}
