// RUN: --remove-proven-checks=explain --verify-diagnostics

func.func @one_too_far(%x: index) {
  %c8 = arith.constant 8 : index
  %c7 = arith.constant 7 : index
  %lane = arith.remui %x, %c8 : index
  // expected-remark @+1 {{the left side is from 0 to 7, the right side is 7, and left minus right is from -7 to 0}}
  %ok = arith.cmpi slt, %lane, %c7 : index
  // expected-remark @+1 {{this assertion stays: the left side is from 0 to 7}}
  cf.assert %ok, "lane"
  %never = arith.cmpi sgt, %lane, %c8 : index
  // expected-remark @+1 {{it always fails}}
  cf.assert %never, "never"
  return
}
