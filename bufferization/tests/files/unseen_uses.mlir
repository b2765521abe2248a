// RUN: --buffer-deallocation-pipeline --split-input-file --verify-diagnostics --allow-unregistered-dialect

// CHECK-LABEL: @marked
// CHECK-NOT: memref.dealloc
// CHECK: return
func.func @marked() {
  %m = memref.alloc() {bufferization.manual_deallocation} : memref<2xi32>
  "user.takes_over"(%m) : (memref<2xi32>) -> ()
  return
}

// CHECK-LABEL: @address_in_a_branch
// CHECK-NOT: memref.dealloc
// CHECK: "user.read"
// CHECK: memref.dealloc
func.func @address_in_a_branch(%c: i1) {
  %m = memref.alloc() : memref<2xi32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<2xi32> -> index
  cf.cond_br %c, ^uses, ^end
^uses:
  "user.read"(%address) : (index) -> ()
  cf.br ^end
^end:
  return
}

// CHECK-LABEL: @transfer
// CHECK: memref.dma_wait
// CHECK: memref.dealloc
func.func @transfer(%from: memref<2xi32, 1>, %tag: memref<1xi32>, %i: index) {
  %m = memref.alloc() : memref<2xi32>
  memref.dma_start %from[%i], %m[%i], %i, %tag[%i] : memref<2xi32, 1>, memref<2xi32>, memref<1xi32>
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  return
}

// -----

func.func @yielded_to_an_unknown_op() {
  "user.region"() ({
    // expected-note @below {{defined here}}
    %m = memref.alloc() : memref<2xi32>
    // expected-error @below {{bufferization.manual_deallocation}}
    "user.yield"(%m) : (memref<2xi32>) -> ()
  }) : () -> ()
  return
}
