// RUN: --canonicalize

// A fold must hold for a 32-bit and for a 64-bit index.
// CHECK: index.constant 4294967298
// CHECK: index.divu
// CHECK-NOT: index.add
func.func @either_width() -> (index, index) {
  %big = index.constant 4294967296
  %two = index.constant 2
  %quotient = index.divu %big, %two
  %sum = index.add %big, %two
  return %sum, %quotient : index, index
}
