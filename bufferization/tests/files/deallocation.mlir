// RUN: --ownership-based-buffer-deallocation --check-by-running

!row = memref<4xf32>

// CHECK: @right_after_the_last_use
// CHECK: memref.copy %alloc, %alloc_0
// CHECK-NEXT: memref.dealloc %alloc :
// CHECK-NEXT: memref.copy %alloc_0, %arg1
// CHECK-NEXT: memref.dealloc %alloc_0
func.func @right_after_the_last_use(%in: memref<4xf32>, %out: memref<4xf32>) {
  %a = memref.alloc() : memref<4xf32>
  memref.copy %in, %a : memref<4xf32> to memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  memref.copy %a, %b : memref<4xf32> to memref<4xf32>
  memref.copy %b, %out : memref<4xf32> to memref<4xf32>
  return
}

// CHECK: @paths_agree
// CHECK: scf.if %arg1 -> (memref<4xf32>) {
// CHECK: memref.dealloc %0
func.func @paths_agree(%out: memref<4xf32>, %c: i1) {
  %r = scf.if %c -> memref<4xf32> {
    %a = memref.alloc() : memref<4xf32>
    scf.yield %a : memref<4xf32>
  } else {
    %b = memref.alloc() : memref<4xf32>
    scf.yield %b : memref<4xf32>
  }
  memref.copy %out, %r : memref<4xf32> to memref<4xf32>
  return
}

// CHECK: @paths_disagree
// CHECK: scf.if %arg1 -> (memref<4xf32>, i1) {
// CHECK: scf.if %0#1 {
// CHECK-NEXT: memref.dealloc %0#0
func.func @paths_disagree(%out: memref<4xf32>, %c: i1) {
  %r = scf.if %c -> memref<4xf32> {
    %a = memref.alloc() : memref<4xf32>
    scf.yield %a : memref<4xf32>
  } else {
    scf.yield %out : memref<4xf32>
  }
  memref.copy %out, %r : memref<4xf32> to memref<4xf32>
  return
}

// CHECK: @escapes_into_memory
// CHECK-NOT: memref.dealloc
func.func @escapes_into_memory(%slot: memref<memref<4xf32>>) {
  %a = memref.alloc() : memref<4xf32>
  memref.store %a, %slot[] : memref<memref<4xf32>>
  return
}

// A view moves the aligned pointer, so the pointer from before the view goes around the loop.
// CHECK: @view_behind_a_select
// CHECK: -> (memref<4xf32>, i1, index)
// CHECK: memref.dealloc
func.func @view_behind_a_select(%out: memref<4xf32>, %c: i1, %n: index) -> memref<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %out) -> memref<4xf32> {
    %bytes = memref.alloc() : memref<32xi8>
    %new = memref.view %bytes[%c16][] : memref<32xi8> to memref<4xf32>
    memref.copy %old, %new : memref<4xf32> to memref<4xf32>
    %either = arith.select %c, %new, %old : memref<4xf32>
    scf.yield %either : memref<4xf32>
  }
  return %last : memref<4xf32>
}

// The new buffer takes more sweeps to reach the last place than are made exactly.
// CHECK: @long_rotation
// CHECK: memref.dealloc
func.func @long_rotation(%o: !row) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c30 = arith.constant 30 : index
  %r:12 = scf.for %i = %c0 to %c30 step %c1
      iter_args(%a = %o, %b = %o, %c = %o, %d = %o, %e = %o, %f = %o, %g = %o, %h = %o, %j = %o, %k = %o, %l = %o, %m = %o)
      -> (!row, !row, !row, !row, !row, !row, !row, !row, !row, !row, !row, !row) {
    %new = memref.alloc() : !row
    memref.copy %m, %new : !row to !row
    scf.yield %new, %a, %b, %c, %d, %e, %f, %g, %h, %j, %k, %l
      : !row, !row, !row, !row, !row, !row, !row, !row, !row, !row, !row, !row
  }
  memref.copy %r#11, %o : !row to !row
  return
}

// CHECK: @view_behind_an_unknown_cast
// CHECK: memref.dealloc
func.func @view_behind_an_unknown_cast(%out: !row) {
  %c4 = arith.constant 4 : index
  %bytes = memref.alloc() : memref<32xi8>
  %view = memref.view %bytes[%c4][] : memref<32xi8> to !row
  memref.copy %out, %view : !row to !row
  %same = builtin.unrealized_conversion_cast %view : !row to !row
  cf.br ^next(%same : !row)
^next(%row: !row):
  memref.copy %row, %out : !row to !row
  return
}
