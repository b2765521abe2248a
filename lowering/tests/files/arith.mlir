// RUN: "--arith-expand=include-bf16 include-f8e8m0 include-f4e2m1" --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @ceildivui(
// CHECK-NOT: arith.ceildivui 
// CHECK: arith.select
func.func @ceildivui(%a: i8, %b: i8) -> i8 {
  %r = arith.ceildivui %a, %b : i8
  return %r : i8
}

// CHECK-LABEL: @ceildivsi(
// CHECK-NOT: arith.ceildivsi 
// CHECK: arith.select
func.func @ceildivsi(%a: i8, %b: i8) -> i8 {
  %r = arith.ceildivsi %a, %b : i8
  return %r : i8
}

// CHECK-LABEL: @floordivsi(
// CHECK-NOT: arith.floordivsi 
// CHECK: arith.select
func.func @floordivsi(%a: i8, %b: i8) -> i8 {
  %r = arith.floordivsi %a, %b : i8
  return %r : i8
}

// CHECK-LABEL: @maxsi(
// CHECK-NOT: arith.maxsi 
// CHECK: arith.select
func.func @maxsi(%a: i8, %b: i8) -> i8 {
  %r = arith.maxsi %a, %b : i8
  return %r : i8
}

// CHECK-LABEL: @minsi(
// CHECK-NOT: arith.minsi 
// CHECK: arith.select
func.func @minsi(%a: i8, %b: i8) -> i8 {
  %r = arith.minsi %a, %b : i8
  return %r : i8
}

// CHECK-LABEL: @maxui(
// CHECK-NOT: arith.maxui 
// CHECK: arith.select
func.func @maxui(%a: i8, %b: i8) -> i8 {
  %r = arith.maxui %a, %b : i8
  return %r : i8
}

// CHECK-LABEL: @minui(
// CHECK-NOT: arith.minui 
// CHECK: arith.select
func.func @minui(%a: i8, %b: i8) -> i8 {
  %r = arith.minui %a, %b : i8
  return %r : i8
}

// CHECK-LABEL: @maximumf(
// CHECK-NOT: arith.maximumf 
// CHECK: arith.select
func.func @maximumf(%a: vector<2xf32>, %b: vector<2xf32>) -> vector<2xf32> {
  %r = arith.maximumf %a, %b : vector<2xf32>
  return %r : vector<2xf32>
}

// CHECK-LABEL: @minimumf(
// CHECK-NOT: arith.minimumf 
// CHECK: arith.select
func.func @minimumf(%a: vector<2xf32>, %b: vector<2xf32>) -> vector<2xf32> {
  %r = arith.minimumf %a, %b : vector<2xf32>
  return %r : vector<2xf32>
}

// CHECK-LABEL: @maxnumf(
// CHECK-NOT: arith.maxnumf 
// CHECK: arith.select
func.func @maxnumf(%a: vector<2xf32>, %b: vector<2xf32>) -> vector<2xf32> {
  %r = arith.maxnumf %a, %b : vector<2xf32>
  return %r : vector<2xf32>
}

// CHECK-LABEL: @minnumf(
// CHECK-NOT: arith.minnumf 
// CHECK: arith.select
func.func @minnumf(%a: vector<2xf32>, %b: vector<2xf32>) -> vector<2xf32> {
  %r = arith.minnumf %a, %b : vector<2xf32>
  return %r : vector<2xf32>
}

// CHECK-LABEL: @from_bf16(
// CHECK-NOT: arith.extf
// CHECK: arith.shli
func.func @from_bf16(%a: bf16) -> f32 {
  %r = arith.extf %a : bf16 to f32
  return %r : f32
}

// CHECK-LABEL: @to_bf16(
// CHECK-NOT: arith.truncf
// CHECK: arith.shrui
func.func @to_bf16(%a: f32) -> bf16 {
  %r = arith.truncf %a : f32 to bf16
  return %r : bf16
}

// CHECK-LABEL: @from_an_exponent(
// CHECK-NOT: arith.extf
// CHECK: arith.shli
func.func @from_an_exponent(%a: f8E8M0FNU) -> f32 {
  %r = arith.extf %a : f8E8M0FNU to f32
  return %r : f32
}

// CHECK-LABEL: @to_an_exponent(
// CHECK-NOT: arith.truncf
// CHECK: i8 to f8E8M0FNU
func.func @to_an_exponent(%a: f32) -> f8E8M0FNU {
  %r = arith.truncf %a : f32 to f8E8M0FNU
  return %r : f8E8M0FNU
}

// CHECK-LABEL: @from_four_bits(
// CHECK-NOT: arith.extf
// CHECK: arith.uitofp
func.func @from_four_bits(%a: f4E2M1FN) -> f32 {
  %r = arith.extf %a : f4E2M1FN to f32
  return %r : f32
}

// CHECK-LABEL: @to_four_bits(
// CHECK-NOT: arith.truncf
// CHECK: i4 to f4E2M1FN
func.func @to_four_bits(%a: f32) -> f4E2M1FN {
  %r = arith.truncf %a : f32 to f4E2M1FN
  return %r : f4E2M1FN
}

// CHECK-LABEL: @other_formats_stay(
// CHECK: arith.extf
func.func @other_formats_stay(%a: f16) -> f32 {
  %r = arith.extf %a : f16 to f32
  return %r : f32
}

// CHECK-LABEL: @scaled_up(
// CHECK-NOT: arith.scaling_extf
// CHECK: arith.mulf
func.func @scaled_up(%a: f4E2M1FN, %k: f8E8M0FNU) -> f32 {
  %r = arith.scaling_extf %a, %k : f4E2M1FN, f8E8M0FNU to f32
  return %r : f32
}

// CHECK-LABEL: @scaled_down(
// CHECK-NOT: arith.scaling_truncf
// CHECK: arith.divf
func.func @scaled_down(%a: f32, %k: f32) -> f4E2M1FN {
  %r = arith.scaling_truncf %a, %k : f32, f32 to f4E2M1FN
  return %r : f4E2M1FN
}
