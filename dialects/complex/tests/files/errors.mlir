// RUN: --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{complex<f32>}}
  %z = complex.constant [1.0, 2.0] : complex<f32>
  return
}

// -----

func.func @f(%bits: i32) {
  // expected-error @+1 {{i32}}
  %z = complex.bitcast %bits : i32 to complex<f32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{complex}}
  %r = "complex.neg"(%x) : (f32) -> f32
  return
}

// -----

// expected-error @+1 {{expected parts of a float type}}
func.func private @f() attributes {test.number = #complex.number<:i32 1, 2>}

// -----

// expected-error @+1 {{to have the type complex<f32>}}
func.func private @f() attributes {test.number = #complex.number<:f32 1.0, 2.0> : complex<f64>}
