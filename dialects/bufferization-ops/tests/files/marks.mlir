// RUN: --split-input-file --verify-diagnostics

// expected-error @+1 {{needs true or false for 'bufferization.writable', found "false"}}
func.func @quoted(%t: tensor<2xf32> {bufferization.writable = "false"}) {
  return
}

// -----

// expected-error @+1 {{'bufferization.writeable', which is unknown}}
func.func @misspelled(%t: tensor<2xf32> {bufferization.writeable = false}) {
  return
}
