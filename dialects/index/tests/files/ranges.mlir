// RUN: --int-range-optimizations --check-by-running

// In each function %x is from 0 to 15, and the result is below its limit.

// CHECK-LABEL: @after_add
// CHECK-NOT: index.cmp
func.func @after_add(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 3
  %limit = index.constant 19
  %y = index.add %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_mul
// CHECK-NOT: index.cmp
func.func @after_mul(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 3
  %limit = index.constant 46
  %y = index.mul %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_divs
// CHECK-NOT: index.cmp
func.func @after_divs(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 4
  %limit = index.constant 4
  %y = index.divs %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_divu
// CHECK-NOT: index.cmp
func.func @after_divu(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 4
  %limit = index.constant 4
  %y = index.divu %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_ceildivs
// CHECK-NOT: index.cmp
func.func @after_ceildivs(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 4
  %limit = index.constant 5
  %y = index.ceildivs %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_ceildivu
// CHECK-NOT: index.cmp
func.func @after_ceildivu(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 4
  %limit = index.constant 5
  %y = index.ceildivu %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_floordivs
// CHECK-NOT: index.cmp
func.func @after_floordivs(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 4
  %limit = index.constant 4
  %y = index.floordivs %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_rems
// CHECK-NOT: index.cmp
func.func @after_rems(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 4
  %limit = index.constant 4
  %y = index.rems %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_remu
// CHECK-NOT: index.cmp
func.func @after_remu(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 4
  %limit = index.constant 4
  %y = index.remu %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_maxs
// CHECK-NOT: index.cmp
func.func @after_maxs(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 20
  %limit = index.constant 21
  %y = index.maxs %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_maxu
// CHECK-NOT: index.cmp
func.func @after_maxu(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 20
  %limit = index.constant 21
  %y = index.maxu %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_mins
// CHECK-NOT: index.cmp
func.func @after_mins(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 4
  %limit = index.constant 5
  %y = index.mins %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_minu
// CHECK-NOT: index.cmp
func.func @after_minu(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 4
  %limit = index.constant 5
  %y = index.minu %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_shl
// CHECK-NOT: index.cmp
func.func @after_shl(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 1
  %limit = index.constant 31
  %y = index.shl %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_shrs
// CHECK-NOT: index.cmp
func.func @after_shrs(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 1
  %limit = index.constant 8
  %y = index.shrs %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_shru
// CHECK-NOT: index.cmp
func.func @after_shru(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 1
  %limit = index.constant 8
  %y = index.shru %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_and
// CHECK-NOT: index.cmp
func.func @after_and(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 3
  %limit = index.constant 4
  %y = index.and %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_or
// CHECK-NOT: index.cmp
func.func @after_or(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 3
  %limit = index.constant 16
  %y = index.or %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_xor
// CHECK-NOT: index.cmp
func.func @after_xor(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 3
  %limit = index.constant 16
  %y = index.xor %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @after_sub
// CHECK-NOT: index.cmp
func.func @after_sub(%bits: i4) -> i1 {
  %x = index.castu %bits : i4 to index
  %k = index.constant 3
  %limit = index.constant 13
  %y = index.sub %x, %k
  %r = index.cmp slt(%y, %limit)
  return %r : i1
}

// CHECK-LABEL: @width_of_an_index
// CHECK-NOT: index.cmp
func.func @width_of_an_index(%bits: i4) -> (i1, i1) {
  %width = index.sizeof
  %x = index.casts %bits : i4 to index
  %limit = index.constant 65
  %a = index.cmp ult(%width, %limit)
  %b = index.cmp slt(%x, %limit)
  return %a, %b : i1, i1
}
