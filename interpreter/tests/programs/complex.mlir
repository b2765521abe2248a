// The expected values are those of Python's cmath.

func.func private @show(%z: complex<f64>) {
  %re = complex.re %z : complex<f64>
  %im = complex.im %z : complex<f64>
  vector.print %re : f64
  vector.print %im : f64
  return
}

// GIVES: 3.5 3
func.func @add() {
  %z = complex.constant [3.0, 4.0] : complex<f64>
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.add %z, %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 2.5 5
func.func @sub() {
  %z = complex.constant [3.0, 4.0] : complex<f64>
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.sub %z, %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 5.5 -1
func.func @mul() {
  %z = complex.constant [3.0, 4.0] : complex<f64>
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.mul %z, %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: -2 4
func.func @div() {
  %z = complex.constant [3.0, 4.0] : complex<f64>
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.div %z, %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 2.33048 -5.1492
func.func @pow() {
  %z = complex.constant [3.0, 4.0] : complex<f64>
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.pow %z, %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 1.67454 0.200587
func.func @atan2() {
  %z = complex.constant [3.0, 4.0] : complex<f64>
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.atan2 %z, %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: -0.5 1
func.func @neg() {
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.neg %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 0.5 1
func.func @conj() {
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.conj %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 0.447214 -0.894427
func.func @sign() {
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.sign %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 0.890808 -1.38735
func.func @exp() {
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.exp %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: -0.109192 -1.38735
func.func @expm1() {
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.expm1 %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 0.111572 -1.10715
func.func @log() {
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.log %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 0.589327 -0.588003
func.func @log1p() {
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.log1p %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 0.899454 -0.555893
func.func @sqrt() {
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.sqrt %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 0.804496 0.497206
func.func @rsqrt() {
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.rsqrt %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 0.739792 -1.03134
func.func @sin() {
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.sin %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 1.35418 0.563421
func.func @cos() {
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.cos %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 0.195577 -0.842966
func.func @tan() {
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.tan %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: 1.04283 -0.806877
func.func @tanh() {
  %w = complex.constant [0.5, -1.0] : complex<f64>
  %r = complex.tanh %w : complex<f64>
  call @show(%r) : (complex<f64>) -> ()
  return
}

// GIVES: -7 24 5 0.927295 0 1
func.func @from_parts() -> (f64, f64, i1, i1) {
  %three = arith.constant 3.0 : f64
  %four = arith.constant 4.0 : f64
  %two = arith.constant 2 : i32
  %z = complex.create %three, %four : complex<f64>
  %square = complex.powi %z, %two : complex<f64>, i32
  call @show(%square) : (complex<f64>) -> ()
  %size = complex.abs %z : complex<f64>
  %angle = complex.angle %z : complex<f64>
  %same = complex.eq %z, %square : complex<f64>
  %differs = complex.neq %z, %square : complex<f64>
  return %size, %angle, %same, %differs : f64, f64, i1, i1
}

// The real part is the low half.
// GIVES: 1065353216 1
func.func @as_bits() -> (i64, f32) {
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %bits = complex.bitcast %one : complex<f32> to i64
  %back = complex.bitcast %bits : i64 to complex<f32>
  %re = complex.re %back : complex<f32>
  return %bits, %re : i64, f32
}
