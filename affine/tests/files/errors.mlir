// RUN: --allow-unregistered-dialect --verify-diagnostics --split-input-file

module @f {
  %a = "test.value"() : () -> memref<8xi32>
  %c1 = "test.value"() : () -> index
  // expected-error @below {{needs a number of elements}}
  affine.dma_wait %a[0], %c1, %c1 : memref<8xi32>
}

// -----

module @f {
  %a = "test.value"() : () -> memref<8x8xi32>
  %c1 = "test.value"() : () -> index
  // expected-error @below {{needs a memref of rank 1}}
  affine.dma_wait %a[0], %c1 : memref<8x8xi32>
}

// -----

module @f {
  %a = "test.value"() : () -> memref<8xi32>
  // expected-error @below {{'write' or 'read'}}
  affine.prefetch %a[2], fetch, locality<3>, data : memref<8xi32>
}

// -----

module @f {
  %a = "test.value"() : () -> memref<8x8xi32>
  // expected-error @below {{subscripts}}
  %r = affine.load %a[0] : memref<8x8xi32>
}

// -----

module @f {
  %a = "test.value"() : () -> memref<8xi32>
  affine.for %i = 0 to 4 {
    // expected-error @below {{as a symbol}}
    %r = affine.load %a[symbol(%i)] : memref<8xi32>
  }
}

// -----

module @f {
  %x = "test.value"() : () -> f32
  // expected-error @below {{cannot reduce f32 by 'addi'}}
  %r = affine.parallel (%i) = (0) to (8) reduce ("addi") -> f32 {
    affine.yield %x : f32
  }
}

// -----

module @f {
  %x = "test.value"() : () -> f32
  // expected-error @below {{reduction}}
  %r = affine.parallel (%i) = (0) to (8) -> f32 {
    affine.yield %x : f32
  }
}

// -----

module @f {
  // expected-error @below {{as a loop bound}}
  affine.for %i = 0 to "many" {
  }
}
