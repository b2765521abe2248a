// RUN: --allow-unregistered-dialect --mlir-print-local-scope

// CHECK-LABEL: @transfers {
// CHECK: affine.dma_start %0[%3 + 1], %1[0], %2[0], %6, %5, %4 : memref<8xi32>, memref<8xi32, 1>, memref<1xi32>
// CHECK: affine.dma_wait %2[0], %6 : memref<1xi32>
module @transfers {
  %a = "test.value"() : () -> memref<8xi32>
  %b = "test.value"() : () -> memref<8xi32, 1>
  %tag = "test.value"() : () -> memref<1xi32>
  %n = "test.value"() : () -> index
  %c1 = "test.value"() : () -> index
  %c2 = "test.value"() : () -> index
  %c4 = "test.value"() : () -> index
  affine.dma_start %a[%n + 1], %b[0], %tag[0], %c4, %c2, %c1 : memref<8xi32>, memref<8xi32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %c4 : memref<1xi32>
}

// CHECK-LABEL: @hints {
// CHECK: affine.prefetch %0[2], read, locality<3>, data
// CHECK: affine.prefetch %0[2], write, locality<0>, instr
module @hints {
  %a = "test.value"() : () -> memref<8xi32>
  affine.prefetch %a[2], read, locality<3>, data : memref<8xi32>
  affine.prefetch %a[2], write, locality<0>, instr : memref<8xi32>
}

// CHECK-LABEL: @reductions {
// CHECK: step (2) reduce ("addi") -> (i32)
// CHECK: affine.vector_load %0[%arg0] : memref<8xi32>, vector<2xi32>
module @reductions {
  %a = "test.value"() : () -> memref<8xi32>
  %r = affine.parallel (%i) = (0) to (8) step (2) reduce ("addi") -> i32 {
    %v = affine.vector_load %a[%i] : memref<8xi32>, vector<2xi32>
    %e = affine.load %a[%i] : memref<8xi32>
    affine.yield %e : i32
  }
}
