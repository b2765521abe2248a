// RUN: --math-expand-ops --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @sinh(
// CHECK-NOT: math.sinh 
// CHECK: math.expm1
func.func @sinh(%a: f32) -> f32 {
  %r = math.sinh %a : f32
  return %r : f32
}

// CHECK-LABEL: @cosh(
// CHECK-NOT: math.cosh 
// CHECK: math.exp
func.func @cosh(%a: f32) -> f32 {
  %r = math.cosh %a : f32
  return %r : f32
}

// CHECK-LABEL: @tan(
// CHECK-NOT: math.tan 
// CHECK: math.cos
func.func @tan(%a: f32) -> f32 {
  %r = math.tan %a : f32
  return %r : f32
}

// CHECK-LABEL: @tanh(
// CHECK-NOT: math.tanh 
// CHECK: math.expm1
func.func @tanh(%a: f32) -> f32 {
  %r = math.tanh %a : f32
  return %r : f32
}

// CHECK-LABEL: @asinh(
// CHECK-NOT: math.asinh 
// CHECK: math.log1p
func.func @asinh(%a: f32) -> f32 {
  %r = math.asinh %a : f32
  return %r : f32
}

// CHECK-LABEL: @acosh(
// CHECK-NOT: math.acosh 
// CHECK: math.log1p
func.func @acosh(%a: f32) -> f32 {
  %r = math.acosh %a : f32
  return %r : f32
}

// CHECK-LABEL: @atanh(
// CHECK-NOT: math.atanh 
// CHECK: math.log1p
func.func @atanh(%a: f32) -> f32 {
  %r = math.atanh %a : f32
  return %r : f32
}

// CHECK-LABEL: @ceil(
// CHECK-NOT: math.ceil 
// CHECK: math.floor
func.func @ceil(%a: f32) -> f32 {
  %r = math.ceil %a : f32
  return %r : f32
}

// CHECK-LABEL: @round(
// CHECK-NOT: math.round 
// CHECK: math.floor
func.func @round(%a: f32) -> f32 {
  %r = math.round %a : f32
  return %r : f32
}

// CHECK-LABEL: @roundeven(
// CHECK-NOT: math.roundeven 
// CHECK: math.floor
func.func @roundeven(%a: f32) -> f32 {
  %r = math.roundeven %a : f32
  return %r : f32
}

// CHECK-LABEL: @exp2(
// CHECK-NOT: math.exp2 
// CHECK: math.exp
func.func @exp2(%a: f32) -> f32 {
  %r = math.exp2 %a : f32
  return %r : f32
}

// CHECK-LABEL: @rsqrt(
// CHECK-NOT: math.rsqrt 
// CHECK: math.sqrt
func.func @rsqrt(%a: f32) -> f32 {
  %r = math.rsqrt %a : f32
  return %r : f32
}

// CHECK-LABEL: @powf(
// CHECK-NOT: math.powf 
// CHECK: math.log
// CHECK: math.exp
func.func @powf(%a: f32, %b: f32) -> f32 {
  %r = math.powf %a, %b : f32
  return %r : f32
}

// CHECK-LABEL: @ctlz(
// CHECK-NOT: math.ctlz 
// CHECK: arith.shrui
func.func @ctlz(%a: i32) -> i32 {
  %r = math.ctlz %a : i32
  return %r : i32
}

// CHECK-LABEL: @clamp(
// CHECK: arith.minimumf
// CHECK: arith.maximumf
func.func @clamp(%a: f32) -> f32 {
  %l = arith.constant -1.0 : f32
  %h = arith.constant 2.0 : f32
  %r = math.clampf %a to [%l, %h] : f32
  return %r : f32
}

// CHECK-LABEL: @small_powers_are_products(
// CHECK-NOT: math.
// CHECK-COUNT-3: arith.mulf
// CHECK: arith.divf
// CHECK-NOT: math.
func.func @small_powers_are_products(%a: f32) -> (f32, f32) {
  %k = arith.constant 3.0 : f32
  %n = arith.constant -2 : i32
  %r = math.powf %a, %k : f32
  %s = math.fpowi %a, %n : f32, i32
  return %r, %s : f32, f32
}

// CHECK-LABEL: @only_a_contracted_fma_may_round_twice(
// CHECK: math.fma
// CHECK: arith.mulf
// CHECK: arith.addf
func.func @only_a_contracted_fma_may_round_twice(%a: f32) -> (f32, f32) {
  %r = math.fma %a, %a, %a : f32
  %s = math.fma %a, %a, %a fastmath<contract> : f32
  return %r, %s : f32, f32
}

// CHECK-LABEL: @narrow_floats_round_once(
// CHECK: math.sqrt {{.*}} : vector<7xf32>
// CHECK: arith.truncf
func.func @narrow_floats_round_once(%x: vector<7xf8E5M2>, %y: f16) -> (vector<7xf8E5M2>, f16) {
  %inverse_root = math.rsqrt %x : vector<7xf8E5M2>
  %power = math.exp2 %y : f16
  return %inverse_root, %power : vector<7xf8E5M2>, f16
}
