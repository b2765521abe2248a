// RUN: "--print-analysis=constants liveness" --verify-diagnostics

func.func @values(%x: i8) -> i8 {
  %yes = arith.constant true
  // expected-remark @below {{result #0 is dead}}
  %unused = arith.muli %x, %x : i8
  // expected-remark @below {{result #0 is}}
  %zero = arith.subi %x, %x : i8
  %r = arith.select %yes, %x, %zero : i8
  return %r : i8
}
