memref.global "private" constant @six : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global "private" @sevens : memref<3xi16> = dense<7>

// GIVES: ( ( 1, 4 ), ( 2, 5 ), ( 3, 6 ) ) ( 4, 6 ) ( 1, 2, 3, 4, 5, 6 ) ( ( 2, 3 ), ( 4, 5 ) )
func.func @views() -> (memref<3x2xi32, strided<[1, 3]>>, memref<2xi32, strided<[2], offset: 3>>, memref<6xi32>,
                       memref<2x2xi32, strided<[2, 1], offset: 1>>) {
  %m = memref.get_global @six : memref<2x3xi32>
  %t = memref.transpose %m (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  %s = memref.subview %m[1, 0] [1, 2] [1, 2] : memref<2x3xi32> to memref<2xi32, strided<[2], offset: 3>>
  %c = memref.collapse_shape %m [[0, 1]] : memref<2x3xi32> into memref<6xi32>
  %r = memref.reinterpret_cast %m to offset: [1], sizes: [2, 2], strides: [2, 1]
      : memref<2x3xi32> to memref<2x2xi32, strided<[2, 1], offset: 1>>
  return %t, %s, %c, %r : memref<3x2xi32, strided<[1, 3]>>, memref<2xi32, strided<[2], offset: 3>>, memref<6xi32>,
                          memref<2x2xi32, strided<[2, 1], offset: 1>>
}

// GIVES: 2 3 ( ( 1, 2, 3 ), ( 4, 5, 6 ) )
func.func @unranked_copies() -> (index, index, memref<2x3xi32>) {
  %one = arith.constant 1 : index
  %m = memref.get_global @six : memref<2x3xi32>
  %between = memref.alloca() : memref<2x3xi32>
  %out = memref.alloc() : memref<2x3xi32>
  %from = memref.cast %m : memref<2x3xi32> to memref<*xi32>
  %to = memref.cast %between : memref<2x3xi32> to memref<*xi32>
  memref.copy %from, %to : memref<*xi32> to memref<*xi32>
  memref.copy %to, %out : memref<*xi32> to memref<2x3xi32>
  %rank = memref.rank %to : memref<*xi32>
  %size = memref.dim %to, %one : memref<*xi32>
  return %rank, %size, %out : index, index, memref<2x3xi32>
}

memref.global "private" constant @three_by_two : memref<2xi32> = dense<[3, 2]>

// GIVES: ( ( 1, 2 ), ( 3, 4 ), ( 5, 6 ) ) ( ( 1, 2 ), ( 3, 4 ), ( 5, 6 ) )
func.func @unranked_reshapes() -> (memref<?x?xi32>, memref<3x2xi32>) {
  %m = memref.get_global @six : memref<2x3xi32>
  %shape = memref.get_global @three_by_two : memref<2xi32>
  %any = memref.cast %m : memref<2x3xi32> to memref<*xi32>
  %a = memref.reshape %any(%shape) : (memref<*xi32>, memref<2xi32>) -> memref<?x?xi32>
  %open = memref.cast %shape : memref<2xi32> to memref<?xi32>
  %b = memref.reshape %m(%open) : (memref<2x3xi32>, memref<?xi32>) -> memref<*xi32>
  %known = memref.cast %b : memref<*xi32> to memref<3x2xi32>
  return %a, %known : memref<?x?xi32>, memref<3x2xi32>
}

// GIVES: ( 1, 2, 4, 5 ) ( 3, 4 )
func.func @dma() -> (memref<4xi32>, memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %m = memref.get_global @six : memref<2x3xi32>
  %tag = memref.alloca() : memref<1xi32>
  %spaced = memref.alloc() : memref<4xi32>
  memref.dma_start %m[%c0, %c0], %spaced[%c0], %c4, %tag[%c0], %c3, %c2 : memref<2x3xi32>, memref<4xi32>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  %plain = memref.alloc() : memref<2xi32>
  affine.dma_start %m[0, 2], %plain[0], %tag[0], %c2 : memref<2x3xi32>, memref<2xi32>, memref<1xi32>
  affine.dma_wait %tag[0], %c2 : memref<1xi32>
  return %spaced, %plain : memref<4xi32>, memref<2xi32>
}

// GIVES: 4 5 2 ( ( 1, 2, 3 ), ( 4, 5, 6 ) )
func.func @allocation_with_a_layout() -> (index, index, index, memref<?x3xi32, strided<[?, 2], offset: 4>>) {
  %rows = arith.constant 2 : index
  %m = memref.get_global @six : memref<2x3xi32>
  %a = memref.alloc(%rows)[%rows] : memref<?x3xi32, strided<[?, 2], offset: 4>>
  memref.copy %m, %a : memref<2x3xi32> to memref<?x3xi32, strided<[?, 2], offset: 4>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %a
      : memref<?x3xi32, strided<[?, 2], offset: 4>> -> memref<i32>, index, index, index, index, index
  return %offset, %strides#0, %strides#1, %a : index, index, index, memref<?x3xi32, strided<[?, 2], offset: 4>>
}

// GIVES: 7 10 -3 7 ( 10, -3, 49 )
func.func @atomics() -> memref<3xi16> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %three = arith.constant 3 : i16
  %minus_three = arith.constant -3 : i16
  %m = memref.get_global @sevens : memref<3xi16>
  %a = memref.atomic_rmw addi %three, %m[%c0] : (i16, memref<3xi16>) -> i16
  %b = memref.atomic_rmw maxs %three, %m[%c0] : (i16, memref<3xi16>) -> i16
  %c = memref.atomic_rmw assign %minus_three, %m[%c1] : (i16, memref<3xi16>) -> i16
  %d = memref.atomic_rmw maxu %three, %m[%c1] : (i16, memref<3xi16>) -> i16
  %e = memref.generic_atomic_rmw %m[%c2] : memref<3xi16> {
  ^bb0(%old: i16):
    %square = arith.muli %old, %old : i16
    memref.atomic_yield %square : i16
  }
  vector.print %a : i16
  vector.print %b : i16
  vector.print %d : i16
  vector.print %e : i16
  return %m : memref<3xi16>
}

// GIVES: 1065353216 63
func.func @bytes() -> (i32, i8) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %one = arith.constant 1.0 : f32
  %raw = memref.alloca() : memref<8xi8>
  %floats = memref.view %raw[%c4][] : memref<8xi8> to memref<1xf32>
  %ints = memref.view %raw[%c4][] : memref<8xi8> to memref<1xi32>
  memref.store %one, %floats[%c0] : memref<1xf32>
  %bits = memref.load %ints[%c0] : memref<1xi32>
  %top = memref.load %raw[%c7] : memref<8xi8>
  return %bits, %top : i32, i8
}

// GIVES: 5 5
func.func @growing_and_scopes() -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %five = arith.constant 5 : i32
  %small = memref.alloc() : memref<1xi32>
  memref.store %five, %small[%c0] : memref<1xi32>
  %large = memref.realloc %small(%c9) : memref<1xi32> to memref<?xi32>
  memref.prefetch %large[%c0], read, locality<3>, data : memref<?xi32>
  %kept = memref.load %large[%c0] : memref<?xi32>
  %copied = memref.alloca_scope -> i32 {
    %first = memref.alloca(%c9) : memref<?xi32>
    %second = memref.alloca() : memref<2000xi32>
    memref.store %kept, %first[%c0] : memref<?xi32>
    %value = memref.load %first[%c0] : memref<?xi32>
    memref.store %value, %second[%c9] : memref<2000xi32>
    %again = memref.load %second[%c9] : memref<2000xi32>
    memref.alloca_scope.return %again : i32
  }
  memref.dealloc %large : memref<?xi32>
  return %kept, %copied : i32, i32
}

// GIVES: 6
func.func @a_memref_in_a_memref() -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %m = memref.get_global @six : memref<2x3xi32>
  %open = memref.cast %m : memref<2x3xi32> to memref<?x?xi32>
  %shelf = memref.alloca() : memref<2xmemref<?x?xi32>>
  memref.store %open, %shelf[%c1] : memref<2xmemref<?x?xi32>>
  %taken = memref.load %shelf[%c1] : memref<2xmemref<?x?xi32>>
  %last = memref.load %taken[%c1, %c2] : memref<?x?xi32>
  return %last : i32
}

// GIVES: 1 0 ( ( 1, 2, 3 ), ( 4, 5, 6 ) )
func.func @ownership() -> (i1, i1, memref<2x3xi32>) {
  %yes = arith.constant true
  %m = memref.get_global @six : memref<2x3xi32>
  %a = bufferization.clone %m : memref<2x3xi32> to memref<2x3xi32>
  %b = bufferization.clone %a : memref<2x3xi32> to memref<2x3xi32>
  %owns:2 = bufferization.dealloc (%a, %b : memref<2x3xi32>, memref<2x3xi32>) if (%yes, %yes)
      retain (%b, %m : memref<2x3xi32>, memref<2x3xi32>)
  return %owns#0, %owns#1, %b : i1, i1, memref<2x3xi32>
}

// FAILS: out of bounds of its allocation
// NATIVELY: 'memref.reinterpret_cast' op is out of bounds of its buffer
func.func @reinterpreting_past_the_end() -> i32 {
  %c3 = arith.constant 3 : index
  %m = memref.get_global @six : memref<2x3xi32>
  %r = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [2] : memref<2x3xi32> to memref<4xi32, strided<[2]>>
  %x = memref.load %r[%c3] : memref<4xi32, strided<[2]>>
  return %x : i32
}

// FAILS: out of bounds of its allocation
// NATIVELY: is out of bounds of its buffer
func.func @reinterpreting_with_a_stride_that_wraps() -> i32 {
  %c1 = arith.constant 1 : index
  %far = arith.constant 0x4000000000000000 : index
  %m = memref.alloca() : memref<8xi32>
  %r = memref.reinterpret_cast %m to offset: [0], sizes: [5], strides: [%far] : memref<8xi32> to memref<5xi32, strided<[?]>>
  %x = memref.load %r[%c1] : memref<5xi32, strided<[?]>>
  return %x : i32
}

// FAILS: out of bounds of its allocation
// NATIVELY: is out of bounds of its buffer
func.func @reinterpreting_before_the_start() -> i32 {
  %c2 = arith.constant 2 : index
  %m = memref.alloca() : memref<8xi32>
  %r = memref.reinterpret_cast %m to offset: [1], sizes: [3], strides: [-1]
      : memref<8xi32> to memref<3xi32, strided<[-1], offset: 1>>
  %x = memref.load %r[%c2] : memref<3xi32, strided<[-1], offset: 1>>
  return %x : i32
}

// FAILS: not adjacent in memory
// NATIVELY: joins dimensions that have gaps
func.func @collapsing_over_a_gap() -> memref<?xi32, strided<[?]>> {
  %c2 = arith.constant 2 : index
  %m = memref.get_global @six : memref<2x3xi32>
  %s = memref.subview %m[0, 0] [2, %c2] [1, 1] : memref<2x3xi32> to memref<2x?xi32, strided<[3, 1]>>
  %c = memref.collapse_shape %s [[0, 1]] : memref<2x?xi32, strided<[3, 1]>> into memref<?xi32, strided<[?]>>
  return %c : memref<?xi32, strided<[?]>>
}

// FAILS: do not fit memref<?x?xi32>
// NATIVELY: does not fit memref<?x?xi32>
func.func @casting_a_gap_away() -> memref<?x?xi32> {
  %c2 = arith.constant 2 : index
  %m = memref.get_global @six : memref<2x3xi32>
  %s = memref.subview %m[0, 0] [%c2, %c2] [1, 1] : memref<2x3xi32> to memref<?x?xi32, strided<[3, 1]>>
  %dense = memref.cast %s : memref<?x?xi32, strided<[3, 1]>> to memref<?x?xi32>
  return %dense : memref<?x?xi32>
}

// FAILS: uninitialised data or poison
// NATIVELY: uses a memref that is poison or uninitialised
func.func @a_poison_memref() -> i32 {
  %m = ub.poison : memref<i32>
  %x = memref.load %m[] : memref<i32>
  return %x : i32
}

// FAILS: uninitialised data or poison
// NATIVELY: uses a memref that is poison or uninitialised
func.func @an_uninitialised_memref() {
  %one = arith.constant 1.0 : f32
  %shelf = memref.alloc() : memref<memref<64xf32>>
  %m = memref.load %shelf[] : memref<memref<64xf32>>
  linalg.fill ins(%one : f32) outs(%m : memref<64xf32>)
  return
}

// FAILS: out of bounds of its allocation
// NATIVELY: is out of bounds of its buffer
func.func @a_dma_that_is_too_long() {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %m = memref.get_global @six : memref<2x3xi32>
  %to = memref.alloca() : memref<4xi32>
  memref.dma_start %m[%c0, %c0], %to[%c0], %c5, %to[%c0] : memref<2x3xi32>, memref<4xi32>, memref<4xi32>
  return
}

func.func private @leave_the_frame() -> memref<i32> {
  %m = memref.alloca() : memref<i32>
  return %m : memref<i32>
}

// FAILS: is a use after free
func.func @a_frame_that_has_ended() {
  %one = arith.constant 1 : i32
  %m = call @leave_the_frame() : () -> memref<i32>
  memref.store %one, %m[] : memref<i32>
  return
}

// FAILS: writes to a constant
func.func @writing_to_a_constant() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %m = memref.get_global @six : memref<2x3xi32>
  memref.store %one, %m[%c0, %c0] : memref<2x3xi32>
  return
}

// FAILS: is a double free
func.func @freeing_twice() {
  %m = memref.alloc() : memref<i32>
  memref.dealloc %m : memref<i32>
  memref.dealloc %m : memref<i32>
  return
}

memref.global "private" constant @nothing : memref<3x0xf32> = dense<>

// GIVES: 3
func.func @empty_global_in_a_loop() -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %start = memref.get_global @nothing : memref<3x0xf32>
  %last = scf.for %i = %c0 to %c5 step %c1 iter_args(%old = %start) -> memref<3x0xf32> {
    func.call @takes_nothing(%old) : (memref<3x0xf32>) -> ()
    scf.yield %start : memref<3x0xf32>
  }
  %rows = memref.dim %last, %c0 : memref<3x0xf32>
  return %rows : index
}

func.func private @takes_nothing(%empty: memref<3x0xf32>) {
  return
}
