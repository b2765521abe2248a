// RUN: --canonicalize --check-by-running
// RUN: --sccp --canonicalize

// CHECK-LABEL: @fold_add
// CHECK-NEXT: index.constant 12{{$}}
// CHECK-NEXT: return
func.func @fold_add() -> (index) {
  %a = index.constant 17
  %b = index.constant -5
  %r0 = index.add %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_sub
// CHECK-NEXT: index.constant 22{{$}}
// CHECK-NEXT: return
func.func @fold_sub() -> (index) {
  %a = index.constant 17
  %b = index.constant -5
  %r0 = index.sub %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_mul
// CHECK-NEXT: index.constant -85{{$}}
// CHECK-NEXT: return
func.func @fold_mul() -> (index) {
  %a = index.constant 17
  %b = index.constant -5
  %r0 = index.mul %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_divs
// CHECK-NEXT: index.constant -3{{$}}
// CHECK-NEXT: return
func.func @fold_divs() -> (index) {
  %a = index.constant 17
  %b = index.constant -5
  %r0 = index.divs %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_divu
// CHECK-NEXT: index.constant 3{{$}}
// CHECK-NEXT: return
func.func @fold_divu() -> (index) {
  %a = index.constant 17
  %b = index.constant 5
  %r0 = index.divu %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_ceildivs
// CHECK-NEXT: index.constant -3{{$}}
// CHECK-NEXT: return
func.func @fold_ceildivs() -> (index) {
  %a = index.constant 17
  %b = index.constant -5
  %r0 = index.ceildivs %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_ceildivu
// CHECK-NEXT: index.constant 4{{$}}
// CHECK-NEXT: return
func.func @fold_ceildivu() -> (index) {
  %a = index.constant 17
  %b = index.constant 5
  %r0 = index.ceildivu %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_floordivs
// CHECK-NEXT: index.constant -4{{$}}
// CHECK-NEXT: return
func.func @fold_floordivs() -> (index) {
  %a = index.constant 17
  %b = index.constant -5
  %r0 = index.floordivs %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_rems
// CHECK-NEXT: index.constant 2{{$}}
// CHECK-NEXT: return
func.func @fold_rems() -> (index) {
  %a = index.constant 17
  %b = index.constant -5
  %r0 = index.rems %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_remu
// CHECK-NEXT: index.constant 2{{$}}
// CHECK-NEXT: return
func.func @fold_remu() -> (index) {
  %a = index.constant 17
  %b = index.constant 5
  %r0 = index.remu %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_maxs
// CHECK-NEXT: index.constant 17{{$}}
// CHECK-NEXT: return
func.func @fold_maxs() -> (index) {
  %a = index.constant 17
  %b = index.constant -5
  %r0 = index.maxs %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_maxu
// CHECK-NEXT: index.constant 17{{$}}
// CHECK-NEXT: return
func.func @fold_maxu() -> (index) {
  %a = index.constant 17
  %b = index.constant 5
  %r0 = index.maxu %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_mins
// CHECK-NEXT: index.constant -5{{$}}
// CHECK-NEXT: return
func.func @fold_mins() -> (index) {
  %a = index.constant 17
  %b = index.constant -5
  %r0 = index.mins %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_minu
// CHECK-NEXT: index.constant 5{{$}}
// CHECK-NEXT: return
func.func @fold_minu() -> (index) {
  %a = index.constant 17
  %b = index.constant 5
  %r0 = index.minu %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_shl
// CHECK-NEXT: index.constant 136{{$}}
// CHECK-NEXT: return
func.func @fold_shl() -> (index) {
  %a = index.constant 17
  %b = index.constant 3
  %r0 = index.shl %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_shrs
// CHECK-NEXT: index.constant -3{{$}}
// CHECK-NEXT: return
func.func @fold_shrs() -> (index) {
  %a = index.constant -17
  %b = index.constant 3
  %r0 = index.shrs %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_shru
// CHECK-NEXT: index.constant 2{{$}}
// CHECK-NEXT: return
func.func @fold_shru() -> (index) {
  %a = index.constant 17
  %b = index.constant 3
  %r0 = index.shru %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_and
// CHECK-NEXT: index.constant 1{{$}}
// CHECK-NEXT: return
func.func @fold_and() -> (index) {
  %a = index.constant 17
  %b = index.constant 5
  %r0 = index.and %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_or
// CHECK-NEXT: index.constant 21{{$}}
// CHECK-NEXT: return
func.func @fold_or() -> (index) {
  %a = index.constant 17
  %b = index.constant 5
  %r0 = index.or %a, %b
  return %r0 : index
}

// CHECK-LABEL: @fold_xor
// CHECK-NEXT: index.constant 20{{$}}
// CHECK-NEXT: return
func.func @fold_xor() -> (index) {
  %a = index.constant 17
  %b = index.constant 5
  %r0 = index.xor %a, %b
  return %r0 : index
}

// CHECK-LABEL: @compare_eq
// CHECK-NEXT: constant false
func.func @compare_eq() -> (i1) {
  %a = index.constant -2
  %b = index.constant 3
  %r0 = index.cmp eq(%a, %b)
  return %r0 : i1
}

// CHECK-LABEL: @compare_ne
// CHECK-NEXT: constant true
func.func @compare_ne() -> (i1) {
  %a = index.constant -2
  %b = index.constant 3
  %r0 = index.cmp ne(%a, %b)
  return %r0 : i1
}

// CHECK-LABEL: @compare_slt
// CHECK-NEXT: constant true
func.func @compare_slt() -> (i1) {
  %a = index.constant -2
  %b = index.constant 3
  %r0 = index.cmp slt(%a, %b)
  return %r0 : i1
}

// CHECK-LABEL: @compare_sle
// CHECK-NEXT: constant true
func.func @compare_sle() -> (i1) {
  %a = index.constant -2
  %b = index.constant 3
  %r0 = index.cmp sle(%a, %b)
  return %r0 : i1
}

// CHECK-LABEL: @compare_sgt
// CHECK-NEXT: constant false
func.func @compare_sgt() -> (i1) {
  %a = index.constant -2
  %b = index.constant 3
  %r0 = index.cmp sgt(%a, %b)
  return %r0 : i1
}

// CHECK-LABEL: @compare_sge
// CHECK-NEXT: constant false
func.func @compare_sge() -> (i1) {
  %a = index.constant -2
  %b = index.constant 3
  %r0 = index.cmp sge(%a, %b)
  return %r0 : i1
}

// CHECK-LABEL: @compare_ult
// CHECK-NEXT: constant false
func.func @compare_ult() -> (i1) {
  %a = index.constant -2
  %b = index.constant 3
  %r0 = index.cmp ult(%a, %b)
  return %r0 : i1
}

// CHECK-LABEL: @compare_ule
// CHECK-NEXT: constant false
func.func @compare_ule() -> (i1) {
  %a = index.constant -2
  %b = index.constant 3
  %r0 = index.cmp ule(%a, %b)
  return %r0 : i1
}

// CHECK-LABEL: @compare_ugt
// CHECK-NEXT: constant true
func.func @compare_ugt() -> (i1) {
  %a = index.constant -2
  %b = index.constant 3
  %r0 = index.cmp ugt(%a, %b)
  return %r0 : i1
}

// CHECK-LABEL: @compare_uge
// CHECK-NEXT: constant true
func.func @compare_uge() -> (i1) {
  %a = index.constant -2
  %b = index.constant 3
  %r0 = index.cmp uge(%a, %b)
  return %r0 : i1
}

// These depend on the width of an index, or are undefined.
// CHECK-LABEL: @wider_than_32_bits
// CHECK: index.divu
// CHECK: index.cmp
func.func @wider_than_32_bits() -> (index, i1) {
  %a = index.constant 8589934592
  %b = index.constant 3
  %r0 = index.divu %a, %b
  %r1 = index.cmp ult(%a, %b)
  return %r0, %r1 : index, i1
}

// CHECK-LABEL: @shift_by_40
// CHECK: index.shl
func.func @shift_by_40() -> (index) {
  %a = index.constant 1
  %b = index.constant 40
  %r0 = index.shl %a, %b
  return %r0 : index
}

// CHECK-LABEL: @by_zero
// CHECK: index.divs
func.func @by_zero() -> (index) {
  %a = index.constant 1
  %b = index.constant 0
  %r0 = index.divs %a, %b
  return %r0 : index
}

// CHECK-LABEL: @casts
// CHECK-DAG: -3 : i16
// CHECK-DAG: index.constant 253
// CHECK-DAG: index.constant -3
// CHECK-DAG: -3 : i8
func.func @casts() -> (i16, index, index, i8) {
  %a = index.constant -3
  %b = arith.constant -3 : i8
  %r0 = index.casts %a : index to i16
  %r1 = index.castu %b : i8 to index
  %r2 = index.casts %b : i8 to index
  %r3 = index.castu %a : index to i8
  return %r0, %r1, %r2, %r3 : i16, index, index, i8
}

// CHECK-LABEL: @neutral_operands
// CHECK-NEXT: return %arg0
func.func @neutral_operands(%x: index) -> index {
  %zero = index.constant 0
  %one = index.constant 1
  %a = index.add %x, %zero
  %b = index.mul %a, %one
  %c = index.sub %b, %zero
  return %c : index
}

// CHECK-LABEL: @constants_meet
// CHECK: index.constant 12
// CHECK: index.mul %arg0
// CHECK-NOT: index.mul
func.func @constants_meet(%x: index) -> index {
  %three = index.constant 3
  %four = index.constant 4
  %a = index.mul %three, %x
  %b = index.mul %a, %four
  return %b : index
}

// CHECK-LABEL: @compared_with_a_limit
// CHECK-NOT: index.cmp
func.func @compared_with_a_limit(%x: index) -> (i1, i1, i1) {
  %zero = index.constant 0
  %nine = index.constant 9
  %most = index.maxs %x, %nine
  %least = index.minu %x, %zero
  %a = index.cmp sgt(%most, %zero)
  %b = index.cmp ult(%least, %nine)
  %c = index.cmp sle(%x, %x)
  return %a, %b, %c : i1, i1, i1
}

// CHECK-LABEL: @difference_is_zero
// CHECK-NEXT: index.cmp eq(%arg0, %arg1)
func.func @difference_is_zero(%x: index, %y: index) -> i1 {
  %zero = index.constant 0
  %d = index.sub %x, %y
  %r = index.cmp eq(%d, %zero)
  return %r : i1
}
