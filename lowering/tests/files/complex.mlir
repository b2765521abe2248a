// RUN: --convert-complex-to-standard --check-by-running --mlir-print-local-scope
// RUN: --convert-complex-to-standard=complex-range=basic

// CHECK-LABEL: @neg(
// CHECK-NOT: complex.neg 
// CHECK: complex.create
func.func @neg(%a: complex<f32>) -> complex<f32> {
  %r = complex.neg %a : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @conj(
// CHECK-NOT: complex.conj 
// CHECK: complex.create
func.func @conj(%a: complex<f32>) -> complex<f32> {
  %r = complex.conj %a : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @sign(
// CHECK-NOT: complex.sign 
// CHECK: complex.create
func.func @sign(%a: complex<f32>) -> complex<f32> {
  %r = complex.sign %a : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @exp(
// CHECK-NOT: complex.exp 
// CHECK: complex.create
func.func @exp(%a: complex<f32>) -> complex<f32> {
  %r = complex.exp %a : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @expm1(
// CHECK-NOT: complex.expm1 
// CHECK: complex.create
func.func @expm1(%a: complex<f32>) -> complex<f32> {
  %r = complex.expm1 %a : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @log(
// CHECK-NOT: complex.log 
// CHECK: complex.create
func.func @log(%a: complex<f32>) -> complex<f32> {
  %r = complex.log %a : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @log1p(
// CHECK-NOT: complex.log1p 
// CHECK: complex.create
func.func @log1p(%a: complex<f32>) -> complex<f32> {
  %r = complex.log1p %a : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @sqrt(
// CHECK-NOT: complex.sqrt 
// CHECK: complex.create
func.func @sqrt(%a: complex<f32>) -> complex<f32> {
  %r = complex.sqrt %a : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @rsqrt(
// CHECK-NOT: complex.rsqrt 
// CHECK: complex.create
func.func @rsqrt(%a: complex<f32>) -> complex<f32> {
  %r = complex.rsqrt %a : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @sin(
// CHECK-NOT: complex.sin 
// CHECK: complex.create
func.func @sin(%a: complex<f32>) -> complex<f32> {
  %r = complex.sin %a : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @cos(
// CHECK-NOT: complex.cos 
// CHECK: complex.create
func.func @cos(%a: complex<f32>) -> complex<f32> {
  %r = complex.cos %a : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @tan(
// CHECK-NOT: complex.tan 
// CHECK: complex.create
func.func @tan(%a: complex<f32>) -> complex<f32> {
  %r = complex.tan %a : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @tanh(
// CHECK-NOT: complex.tanh 
// CHECK: complex.create
func.func @tanh(%a: complex<f32>) -> complex<f32> {
  %r = complex.tanh %a : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @add(
// CHECK-NOT: complex.add 
// CHECK: complex.create
func.func @add(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %r = complex.add %a, %b : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @sub(
// CHECK-NOT: complex.sub 
// CHECK: complex.create
func.func @sub(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %r = complex.sub %a, %b : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @mul(
// CHECK-NOT: complex.mul 
// CHECK: complex.create
func.func @mul(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %r = complex.mul %a, %b : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @div(
// CHECK-NOT: complex.div 
// CHECK: complex.create
func.func @div(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %r = complex.div %a, %b : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @pow(
// CHECK-NOT: complex.pow 
// CHECK: complex.create
func.func @pow(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %r = complex.pow %a, %b : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @atan2(
// CHECK-NOT: complex.atan2 
// CHECK: complex.create
func.func @atan2(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %r = complex.atan2 %a, %b : complex<f32>
  return %r : complex<f32>
}

// CHECK-LABEL: @polar(
// CHECK: math.sqrt
// CHECK: math.atan2
func.func @polar(%a: complex<f32>) -> (f32, f32) {
  %r = complex.abs %a : complex<f32>
  %s = complex.angle %a : complex<f32>
  return %r, %s : f32, f32
}

// CHECK-LABEL: @comparisons(
// CHECK-COUNT-4: arith.cmpf oeq
func.func @comparisons(%a: complex<f32>, %b: complex<f32>) -> (i1, i1) {
  %r = complex.eq %a, %b : complex<f32>
  %s = complex.neq %a, %b : complex<f32>
  return %r, %s : i1, i1
}

// CHECK-LABEL: @whole_power(
// CHECK-NOT: complex.powi
func.func @whole_power(%a: complex<f32>) -> complex<f32> {
  %n = arith.constant 2 : i32
  %r = complex.powi %a, %n : complex<f32>, i32
  return %r : complex<f32>
}

// CHECK-LABEL: @halves_are_computed_in_singles(
// CHECK: math.exp {{.*}} : f32
func.func @halves_are_computed_in_singles(%a: complex<f16>) -> complex<f16> {
  %r = complex.exp %a : complex<f16>
  return %r : complex<f16>
}
