// RUN: --split-input-file --verify-diagnostics

ml_program.func @f(%x: i32) -> i64 {
  // expected-error @+1 {{gives (i32), but @f gives (i64)}}
  ml_program.return %x : i32
}

// -----

ml_program.global private mutable @counter : i32
func.func @f() {
  // expected-error @+1 {{for a constant, but it is mutable}}
  %n = ml_program.global_load_const @counter : i32
  return
}

// -----

// expected-error @+1 {{'public', 'private' or 'nested'}}
ml_program.global @counter : i32
