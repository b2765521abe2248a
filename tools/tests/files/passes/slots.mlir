// RUN: --sroa --mem2reg --split-input-file --allow-unregistered-dialect

// CHECK-LABEL: @structured
// CHECK-NOT: memref
// CHECK: %[[SUM:.*]] = scf.for {{.*}} iter_args(%[[OLD:.*]] = %arg1)
// CHECK-NEXT: %[[NEW:.*]] = scf.if
// CHECK-NEXT: arith.addi %[[OLD]], %[[OLD]]
// CHECK: else
// CHECK-NEXT: scf.yield %[[OLD]]
// CHECK: scf.yield %[[NEW]]
// CHECK: return %[[SUM]]
func.func @structured(%n: index, %x: i32, %c: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pair = memref.alloca() : memref<2xi32>
  memref.store %x, %pair[%c1] : memref<2xi32>
  scf.for %i = %c0 to %n step %c1 {
    scf.if %c {
      %old = affine.load %pair[1] : memref<2xi32>
      %new = arith.addi %old, %old : i32
      memref.store %new, %pair[%c1] : memref<2xi32>
    }
  }
  %result = memref.load %pair[%c1] : memref<2xi32>
  return %result : i32
}

// -----

// Only the variable that is read after the join gets an argument.
// CHECK-LABEL: @branches
// CHECK: cf.cond_br %arg0, ^bb1, ^bb2(%{{.*}} : i32)
// CHECK: ^bb2(%[[X:[0-9]+]]: i32):
// CHECK-NEXT: return %[[X]]
func.func @branches(%c: i1, %x: i32) -> i32 {
  %read = memref.alloca() : memref<i32>
  %unread = memref.alloca() : memref<i32>
  cf.cond_br %c, ^set, ^join
^set:
  memref.store %x, %read[] : memref<i32>
  memref.store %x, %unread[] : memref<i32>
  cf.br ^join
^join:
  %result = memref.load %read[] : memref<i32>
  return %result : i32
}

// -----

// A store by threads, a load that may run later, and elements that share memory all keep their slots.
// CHECK-LABEL: @kept
// CHECK-COUNT-2: memref.alloca() : memref<i32>
// CHECK: memref.alloca() : memref<2xi32, strided<[0]>>
func.func @kept(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %shared = memref.alloca() : memref<i32>
  %captured = memref.alloca() : memref<i32>
  %folded = memref.alloca() : memref<2xi32, strided<[0]>>
  scf.forall (%i) in (1) {
    memref.store %x, %shared[] : memref<i32>
  }
  "some.closure"() ({
    %later = memref.load %captured[] : memref<i32>
    "some.end"(%later) : (i32) -> ()
  }) : () -> ()
  memref.store %x, %folded[%c0] : memref<2xi32, strided<[0]>>
  %result = memref.load %folded[%c1] : memref<2xi32, strided<[0]>>
  return %result : i32
}
