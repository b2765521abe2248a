// RUN: --split-input-file --verify-diagnostics

func.func @calls_nothing() {
  // expected-error @below {{@missing}}
  call @missing() : () -> ()
  return
}

// -----

func.func @returns_too_little() -> i32 {
  // expected-error @below {{'func.return' op}}
  return
}

// -----

// expected-error @below {{'func.func' op}}
func.func @public_declaration()
