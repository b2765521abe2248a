// RUN: "--print-analysis=last-write aliases view-flow dependences" --verify-diagnostics

func.func @memory(%c: i1, %outside: memref<i32>, %x: i32) -> i32 {
  // expected-remark @below {{may overlap none}}
  %a = memref.alloc() : memref<i32>
  // expected-remark @below {{may overlap none}}
  %b = memref.alloc() : memref<i32>
  // expected-remark @below {{may overlap result #0 on line 5, result #0 on line 7}}
  // expected-remark @below {{comes from result #0 on line 5, result #0 on line 7}}
  %either = arith.select %c, %a, %b : memref<i32>
  memref.store %x, %a[] : memref<i32>
  // expected-remark @below {{writes after the write of memref.store on line 11}}
  scf.if %c {
    memref.store %x, %a[] : memref<i32>
  }
  memref.store %x, %outside[] : memref<i32>
  // expected-remark @below {{memref.store on line 11, memref.store on line 14}}
  // expected-remark @below {{reads after the write of scf.if on line 13}}
  %v = memref.load %a[] : memref<i32>
  return %v : i32
}
