// RUN: --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{but the function has type () -> ()}}
  %f = constant @f : (i32) -> ()
  return
}
