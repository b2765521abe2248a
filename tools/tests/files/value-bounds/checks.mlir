// RUN: --remove-proven-checks --split-input-file

// The next index is at most the size, and so cannot wrap.
// CHECK-LABEL: @loop_to_a_size
// CHECK-NOT: {{cmpi|assert}}
func.func @loop_to_a_size(%m: memref<?x?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?x?xf32>
  %last = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %last step %c1 {
    %next = arith.addi %i, %c1 : index
    %ok = arith.cmpi ult, %next, %n : index
    cf.assert %ok, "row"
    %mirrored = arith.subi %last, %i : index
    %also = arith.cmpi ult, %mirrored, %n : index
    cf.assert %also, "mirrored row"
  }
  return
}

// -----

// CHECK-LABEL: @tiles
// CHECK-NOT: {{cmpi|assert}}
func.func @tiles(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  scf.for %i = %c0 to %n step %c16 {
    %next = arith.addi %i, %c16 : index
    %end = arith.minsi %next, %n : index
    %size = arith.subi %end, %i : index
    %fits = arith.cmpi ule, %size, %c16 : index
    cf.assert %fits, "tile"
    scf.for %j = %c0 to %size step %c1 {
      %at = arith.addi %i, %j : index
      %ok = arith.cmpi ult, %at, %n : index
      cf.assert %ok, "element"
    }
  }
  return
}

// -----

// A count of kept elements never overtakes the counter.
// CHECK-LABEL: @compaction
// CHECK-NOT: assert
func.func @compaction(%flags: memref<?xi1>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %flags, %c0 : memref<?xi1>
  %kept = scf.for %i = %c0 to %n step %c1 iter_args(%k = %c0) -> index {
    %ok = arith.cmpi ult, %k, %n : index
    cf.assert %ok, "room"
    %keep = memref.load %flags[%i] : memref<?xi1>
    %more = arith.addi %k, %c1 : index
    %then = arith.select %keep, %more, %k : index
    scf.yield %then : index
  }
  return
}

// -----

// CHECK-LABEL: @loop_of_branches
// CHECK-NOT: assert
func.func @loop_of_branches(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^head(%c0 : index)
^head(%i: index):
  %goes_on = arith.cmpi slt, %i, %n : index
  cf.cond_br %goes_on, ^body, ^exit
^body:
  %ok = arith.cmpi ult, %i, %n : index
  cf.assert %ok, "element"
  %next = arith.addi %i, %c1 : index
  cf.br ^head(%next : index)
^exit:
  return
}

// -----

// The sum is computed before the test that keeps it from wrapping, and the sign of the length is unknown.
// CHECK-LABEL: @tested_later
// CHECK-COUNT-1: cf.assert
// CHECK-NOT: cf.assert
func.func @tested_later(%i: index, %n: index) {
  %c1 = arith.constant 1 : index
  %next = arith.addi %i, %c1 : index
  %fits = arith.cmpi sle, %next, %n : index
  %inside = arith.cmpi slt, %i, %n : index
  scf.if %inside {
    cf.assert %fits, "next"
  }
  %below = arith.cmpi ult, %i, %n : index
  cf.assert %below, "stays"
  %again = arith.cmpi ugt, %n, %i : index
  cf.assert %again, "repeated"
  return
}

// -----

// CHECK-LABEL: @may_wrap
// CHECK: cf.assert %{{.*}}, "grows"
// CHECK: cf.assert %{{.*}}, "narrow"
// CHECK-NOT: cf.assert
func.func @may_wrap(%i: index, %byte: i8, %a: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %next = arith.addi %i, %c1 : index
  %grows = arith.cmpi sgt, %next, %i : index
  cf.assert %grows, "grows"
  %signed = arith.index_cast %byte : i8 to index
  %narrow = arith.cmpi ult, %signed, %c256 : index
  cf.assert %narrow, "narrow"
  %unsigned = arith.index_castui %byte : i8 to index
  %entry = arith.cmpi ult, %unsigned, %c256 : index
  cf.assert %entry, "table"
  return
}

// -----

// A sum of two sizes that is itself a size has not wrapped.
// CHECK-LABEL: @used_as_a_size
// CHECK-NOT: assert
func.func @used_as_a_size(%a: index, %b: index) -> (memref<?xi8>, memref<?xi8>, memref<?xi8>) {
  %first = memref.alloc(%a) : memref<?xi8>
  %second = memref.alloc(%b) : memref<?xi8>
  %sum = arith.addi %a, %b : index
  %both = memref.alloc(%sum) : memref<?xi8>
  %ok = arith.cmpi sle, %a, %sum : index
  cf.assert %ok, "prefix"
  return %first, %second, %both : memref<?xi8>, memref<?xi8>, memref<?xi8>
}

// -----

// CHECK-LABEL: @switches_and_sets
// CHECK-NOT: assert
func.func @switches_and_sets(%i: index, %flag: i32) {
  %c3 = arith.constant 3 : index
  %is_three = arith.cmpi eq, %i, %c3 : index
  %is_other = arith.cmpi ne, %i, %c3 : index
  scf.index_switch %i case 3 {
    cf.assert %is_three, "case"
    scf.yield
  } default {
    cf.assert %is_other, "default"
  }
  affine.if affine_set<()[s0] : (s0 - 4 >= 0)>()[%i] {
    cf.assert %is_other, "set"
  }
  cf.switch %flag : i32, [default: ^exit, 7: ^seven]
^seven:
  %c9 = arith.constant 9 : i32
  %small = arith.cmpi ult, %flag, %c9 : i32
  cf.assert %small, "edge"
  cf.br ^exit
^exit:
  return
}
