// RUN: --allow-unregistered-dialect

// Names become numbers, and a value may be used in a block that the text puts before its definition.
// CHECK: "toy.graph"() <{depth = 2 : i32}> ({
// CHECK-NEXT: ^bb0(%arg0: f32):
// CHECK-NEXT: "toy.jump"()[^bb2]
// CHECK-NEXT: ^bb1:  // pred: ^bb2
// CHECK-NEXT: "toy.stop"(%0#1, %arg0)
// CHECK-NEXT: ^bb2:  // pred: ^bb0
// CHECK-NEXT: %0:2 = "toy.pair"()
"toy.graph"() <{depth = 2 : i32}> ({
^start(%seed: f32):
  "toy.jump"()[^middle] : () -> ()
^last:
  "toy.stop"(%second, %seed) : (i1, f32) -> ()
^middle:
  %first, %second = "toy.pair"() : () -> (i8, i1)
  "toy.jump"()[^last] : () -> ()
}) : () -> ()
