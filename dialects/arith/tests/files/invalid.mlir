// RUN: --split-input-file --verify-diagnostics

func.func @extension_narrows(%x: i32) {
  // expected-error @below {{'arith.extsi' op}}
  %y = arith.extsi %x : i32 to i8
  return
}

// -----

func.func @bitcast_changes_width(%x: f32) {
  // expected-error @below {{'arith.bitcast' op}}
  %y = arith.bitcast %x : f32 to i64
  return
}

// -----

// expected-error @below {{'arith.constant' op}}
%signed = arith.constant 1 : si32
