// RUN: --lower-affine --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @addf(
// CHECK: scf.reduce
// CHECK: arith.addf
func.func @addf(%m: memref<5xf32>) -> f32 {
  %r = affine.parallel (%i) = (0) to (5) reduce ("addf") -> f32 {
    %e = affine.load %m[%i] : memref<5xf32>
    affine.yield %e : f32
  }
  return %r : f32
}

// CHECK-LABEL: @mulf(
// CHECK: scf.reduce
// CHECK: arith.mulf
func.func @mulf(%m: memref<5xf32>) -> f32 {
  %r = affine.parallel (%i) = (0) to (5) reduce ("mulf") -> f32 {
    %e = affine.load %m[%i] : memref<5xf32>
    affine.yield %e : f32
  }
  return %r : f32
}

// CHECK-LABEL: @maximumf(
// CHECK: scf.reduce
// CHECK: arith.maximumf
func.func @maximumf(%m: memref<5xf32>) -> f32 {
  %r = affine.parallel (%i) = (0) to (5) reduce ("maximumf") -> f32 {
    %e = affine.load %m[%i] : memref<5xf32>
    affine.yield %e : f32
  }
  return %r : f32
}

// CHECK-LABEL: @minimumf(
// CHECK: scf.reduce
// CHECK: arith.minimumf
func.func @minimumf(%m: memref<5xf32>) -> f32 {
  %r = affine.parallel (%i) = (0) to (5) reduce ("minimumf") -> f32 {
    %e = affine.load %m[%i] : memref<5xf32>
    affine.yield %e : f32
  }
  return %r : f32
}

// CHECK-LABEL: @maxnumf(
// CHECK: scf.reduce
// CHECK: arith.maxnumf
func.func @maxnumf(%m: memref<5xf32>) -> f32 {
  %r = affine.parallel (%i) = (0) to (5) reduce ("maxnumf") -> f32 {
    %e = affine.load %m[%i] : memref<5xf32>
    affine.yield %e : f32
  }
  return %r : f32
}

// CHECK-LABEL: @minnumf(
// CHECK: scf.reduce
// CHECK: arith.minnumf
func.func @minnumf(%m: memref<5xf32>) -> f32 {
  %r = affine.parallel (%i) = (0) to (5) reduce ("minnumf") -> f32 {
    %e = affine.load %m[%i] : memref<5xf32>
    affine.yield %e : f32
  }
  return %r : f32
}

// CHECK-LABEL: @addi(
// CHECK: scf.reduce
// CHECK: arith.addi
func.func @addi(%m: memref<5xi32>) -> i32 {
  %r = affine.parallel (%i) = (0) to (5) reduce ("addi") -> i32 {
    %e = affine.load %m[%i] : memref<5xi32>
    affine.yield %e : i32
  }
  return %r : i32
}

// CHECK-LABEL: @muli(
// CHECK: scf.reduce
// CHECK: arith.muli
func.func @muli(%m: memref<5xi32>) -> i32 {
  %r = affine.parallel (%i) = (0) to (5) reduce ("muli") -> i32 {
    %e = affine.load %m[%i] : memref<5xi32>
    affine.yield %e : i32
  }
  return %r : i32
}

// CHECK-LABEL: @andi(
// CHECK: scf.reduce
// CHECK: arith.andi
func.func @andi(%m: memref<5xi32>) -> i32 {
  %r = affine.parallel (%i) = (0) to (5) reduce ("andi") -> i32 {
    %e = affine.load %m[%i] : memref<5xi32>
    affine.yield %e : i32
  }
  return %r : i32
}

// CHECK-LABEL: @maxs(
// CHECK: scf.reduce
// CHECK: arith.maxsi
func.func @maxs(%m: memref<5xi32>) -> i32 {
  %r = affine.parallel (%i) = (0) to (5) reduce ("maxs") -> i32 {
    %e = affine.load %m[%i] : memref<5xi32>
    affine.yield %e : i32
  }
  return %r : i32
}

// CHECK-LABEL: @mins(
// CHECK: scf.reduce
// CHECK: arith.minsi
func.func @mins(%m: memref<5xi32>) -> i32 {
  %r = affine.parallel (%i) = (0) to (5) reduce ("mins") -> i32 {
    %e = affine.load %m[%i] : memref<5xi32>
    affine.yield %e : i32
  }
  return %r : i32
}

// CHECK-LABEL: @minu(
// CHECK: scf.reduce
// CHECK: arith.minui
func.func @minu(%m: memref<5xi32>) -> i32 {
  %r = affine.parallel (%i) = (0) to (5) reduce ("minu") -> i32 {
    %e = affine.load %m[%i] : memref<5xi32>
    affine.yield %e : i32
  }
  return %r : i32
}

// CHECK-LABEL: @vectors_and_hints(
// CHECK: memref.prefetch
// CHECK: vector.load
// CHECK: vector.store
func.func @vectors_and_hints(%m: memref<8xi32>) {
  affine.prefetch %m[4], read, locality<1>, data : memref<8xi32>
  %v = affine.vector_load %m[1] : memref<8xi32>, vector<2xi32>
  affine.vector_store %v, %m[5] : memref<8xi32>, vector<2xi32>
  return
}

// CHECK-LABEL: @transfers(
// CHECK: memref.dma_start
// CHECK: memref.dma_wait
func.func @transfers(%a: memref<8xi32>, %b: memref<8xi32, 1>, %tag: memref<1xi32>) {
  %c4 = arith.constant 4 : index
  affine.dma_start %a[1], %b[0], %tag[0], %c4 : memref<8xi32>, memref<8xi32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %c4 : memref<1xi32>
  return
}

// CHECK-LABEL: @negative_divisors(
// CHECK: arith.floordivsi
// CHECK: arith.ceildivsi
func.func @negative_divisors(%any: index) -> (index, index) {
  %seven = arith.constant 7 : index
  %high_bits = arith.constant -8 : index
  %negative = arith.ori %any, %high_bits : index
  %down = affine.apply affine_map<(x)[n] -> (x floordiv n)>(%seven)[%negative]
  %up = affine.apply affine_map<(x)[n] -> (x ceildiv n)>(%seven)[%negative]
  return %down, %up : index, index
}
