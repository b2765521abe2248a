// RUN: --inline --check-by-running

func.func private @scratch(%x: i32) -> i32 {
  %m = memref.alloca() : memref<i32>
  memref.store %x, %m[] : memref<i32>
  %y = memref.load %m[] : memref<i32>
  return %y : i32
}

// The stack would grow with each iteration.
// CHECK-LABEL: @in_a_loop
// CHECK: func.call @scratch
func.func @in_a_loop(%x: i32) {
  affine.for %i = 0 to 4 {
    %y = func.call @scratch(%x) : (i32) -> i32
    vector.print %y : i32
  }
  return
}
