// RUN: --buffer-hoisting --buffer-loop-hoisting --promote-buffers-to-stack --optimize-allocation-liveness --allow-unregistered-dialect

// Nothing leaks here, so no deallocation is to come that would free what a move leaves behind.

// CHECK: @returned_from_either_arm
// CHECK-NEXT: scf.if
// CHECK-NEXT: memref.alloc()
func.func @returned_from_either_arm(%c: i1) -> memref<4xf32> {
  %r = scf.if %c -> memref<4xf32> {
    %a = memref.alloc() : memref<4xf32>
    scf.yield %a : memref<4xf32>
  } else {
    %b = memref.alloc() : memref<4xf32>
    scf.yield %b : memref<4xf32>
  }
  return %r : memref<4xf32>
}

func.func private @frees(%buffer: memref<4xf32>) {
  memref.dealloc %buffer : memref<4xf32>
  return
}

// CHECK: @freed_by_a_callee
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.alloc()
func.func @freed_by_a_callee(%from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
    %a = memref.alloc() : memref<4xf32>
    func.call @frees(%a) : (memref<4xf32>) -> ()
  }
  return
}

// CHECK: @used_through_what_an_unknown_op_yields
// CHECK: "other.use"
// CHECK-NEXT: memref.dealloc
func.func @used_through_what_an_unknown_op_yields() {
  %a = memref.alloc() : memref<4xf32>
  %pointer = "other.scope"() ({
    "other.yield"(%a) : (memref<4xf32>) -> ()
  }) : () -> !other.pointer
  "other.use"(%pointer) : (!other.pointer) -> ()
  "other.work"() : () -> ()
  memref.dealloc %a : memref<4xf32>
  return
}
