// RUN: --canonicalize --check-by-running

// CHECK-LABEL: func.func @constants_meet(
// CHECK-DAG: arith.muli %arg0, %c15_i32
// CHECK-DAG: arith.subi %c8_i32, %arg0
// CHECK-DAG: arith.addi %arg0, %c2_i32
func.func @constants_meet(%x: i32) -> (i32, i32, i32) {
  %three = arith.constant 3 : i32
  %five = arith.constant 5 : i32
  %tripled = arith.muli %x, %three : i32
  %a = arith.muli %tripled, %five : i32
  %less = arith.subi %x, %three : i32
  %b = arith.subi %five, %less : i32
  %c = arith.addi %less, %five : i32
  return %a, %b, %c : i32, i32, i32
}

// CHECK-LABEL: func.func @negations(
// CHECK-DAG: arith.subi %arg0, %arg1
// CHECK-DAG: arith.subi %c0_i32, %arg1
func.func @negations(%x: i32, %y: i32) -> (i32, i32) {
  %minus_one = arith.constant -1 : i32
  %negated = arith.muli %y, %minus_one : i32
  %a = arith.addi %x, %negated : i32
  %difference = arith.subi %x, %y : i32
  %b = arith.subi %difference, %x : i32
  return %a, %b : i32, i32
}

// CHECK-LABEL: func.func @unused_halves(
// CHECK-NEXT: arith.addi %arg0, %arg1
// CHECK-NEXT: arith.muli %arg0, %arg1
func.func @unused_halves(%x: i8, %y: i8) -> (i8, i8) {
  %sum, %carry = arith.addui_extended %x, %y : i8, i1
  %low, %high = arith.mului_extended %x, %y : i8
  return %sum, %low : i8, i8
}

// CHECK-LABEL: func.func @both_halves(
// CHECK: %sum, %overflow = arith.addui_extended
// CHECK: %low, %high = arith.mului_extended
// CHECK: arith.cmpi slt, %arg0
// CHECK-NEXT: arith.extsi
func.func @both_halves(%x: i8, %y: i8) -> (i1, i8, i8, i8) {
  %one = arith.constant 1 : i8
  %sum, %carry = arith.addui_extended %x, %y : i8, i1
  %low, %high = arith.mului_extended %x, %y : i8
  %same, %sign = arith.mulsi_extended %x, %one : i8
  return %carry, %high, %same, %sign : i1, i8, i8, i8
}

// CHECK-LABEL: func.func @work_before_extending(
// CHECK-DAG: arith.andi %arg0, %arg1 : i8
// CHECK-DAG: arith.cmpi eq, %arg0, %arg1 : i8
func.func @work_before_extending(%x: i8, %y: i8) -> (i32, i1) {
  %a = arith.extui %x : i8 to i32
  %b = arith.extui %y : i8 to i32
  %both = arith.andi %a, %b : i32
  %same = arith.cmpi eq, %a, %b : i32
  return %both, %same : i32, i1
}

// CHECK-LABEL: func.func @chains_of_casts(
// CHECK-DAG: arith.extui %arg0 : i8 to i64
// CHECK-DAG: arith.extui %arg0 : i8 to i16
// CHECK-DAG: arith.trunci %arg1 : i64 to i8
// CHECK-DAG: arith.truncf %arg2 : f32 to f16
// CHECK-DAG: arith.shrui %arg1
// CHECK: return %{{.*}}, %{{.*}}, %arg0, %{{.*}}, %{{.*}}, %arg2,
func.func @chains_of_casts(%x: i8, %w: i64, %d: f32) -> (i64, i16, i8, i8, f16, f32, i32) {
  %wide = arith.extui %x : i8 to i32
  %a = arith.extsi %wide : i32 to i64
  %b = arith.trunci %wide : i32 to i16
  %c = arith.trunci %wide : i32 to i8
  %half = arith.trunci %w : i64 to i32
  %e = arith.trunci %half : i32 to i8
  %double = arith.extf %d : f32 to f64
  %f = arith.truncf %double : f64 to f16
  %g = arith.truncf %double : f64 to f32
  %places = arith.constant 32 : i64
  %shifted = arith.shrsi %w, %places : i64
  %h = arith.trunci %shifted : i64 to i32
  return %a, %b, %c, %e, %f, %g, %h : i64, i16, i8, i8, f16, f32, i32
}

// CHECK-LABEL: func.func @integers_against_floats(
// CHECK-DAG: arith.cmpi sle, %arg0, %c2_i8
// CHECK-DAG: arith.cmpi sgt, %arg0, %c2_i8
// CHECK-DAG: arith.cmpi sge, %arg0, %c-2_i8
// CHECK-DAG: arith.cmpi eq, %arg0, %c3_i8
// CHECK-DAG: arith.cmpi ult, %arg0, %c3_i8
// CHECK: return %{{.*}}, %false, %true
func.func @integers_against_floats(%x: i8) -> (i1, i1, i1, i1, i1, i1, i1) {
  %signed = arith.sitofp %x : i8 to f32
  %unsigned = arith.uitofp %x : i8 to f32
  %between = arith.constant 2.5 : f32
  %negative = arith.constant -2.5 : f32
  %whole = arith.constant 3.0 : f32
  %a = arith.cmpf olt, %signed, %between : f32
  %b = arith.cmpf oge, %signed, %between : f32
  %c = arith.cmpf ogt, %signed, %negative : f32
  %d = arith.cmpf oeq, %signed, %whole : f32
  %e = arith.cmpf olt, %unsigned, %whole : f32
  %f = arith.cmpf oeq, %signed, %between : f32
  %g = arith.cmpf ogt, %unsigned, %negative : f32
  return %a, %b, %c, %d, %e, %f, %g : i1, i1, i1, i1, i1, i1, i1
}

// Two integers round to this float.
// CHECK-LABEL: func.func @a_conversion_that_rounds(
// CHECK: arith.cmpf oeq
func.func @a_conversion_that_rounds(%x: i32) -> i1 {
  %float = arith.sitofp %x : i32 to f32
  %bound = arith.constant 16777216.0 : f32
  %same = arith.cmpf oeq, %float, %bound : f32
  return %same : i1
}

// CHECK-LABEL: func.func @neutral_floats(
// CHECK: return %arg0, %arg0, %arg0, %arg0, %true
func.func @neutral_floats(%x: f32) -> (f32, f32, f32, f32, i1) {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %infinity = arith.constant 0x7F800000 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %a = arith.subf %x, %zero : f32
  %b = arith.divf %x, %one : f32
  %c = arith.minimumf %x, %infinity : f32
  %d = arith.maxnumf %x, %nan : f32
  %e = arith.cmpf ult, %x, %nan : f32
  return %a, %b, %c, %d, %e : f32, f32, f32, f32, i1
}

// A truncation that rounds is left for run time.
// CHECK-LABEL: func.func @float_constants(
// CHECK-DAG: arith.constant 3.500000e+00 : f32
// CHECK-DAG: arith.constant 1.000000e+00 : f32
// CHECK-DAG: arith.constant 2.000000e+00 : f32
// CHECK-DAG: arith.constant 2.050000e+03 : f16
// CHECK-DAG: arith.truncf %{{.*}} upward
// CHECK-DAG: arith.constant 7 : i8
// CHECK-DAG: arith.constant 5.000000e-01 : f32
func.func @float_constants() -> (f32, f32, f32, f16, f16, i8, f32) {
  %seven = arith.constant 7.0 : f32
  %two = arith.constant 2.0 : f32
  %odd = arith.constant 2049.0 : f32
  %bits = arith.constant 0x3F000000 : i32
  %quotient = arith.divf %seven, %two : f32
  %rest = arith.remf %seven, %two : f32
  %least = arith.minnumf %seven, %two : f32
  %even = arith.constant 2050.0 : f32
  %down = arith.truncf %even downward : f32 to f16
  %up = arith.truncf %odd upward : f32 to f16
  %whole = arith.fptosi %seven : f32 to i8
  %half = arith.bitcast %bits : i32 to f32
  return %quotient, %rest, %least, %down, %up, %whole, %half : f32, f32, f32, f16, f16, i8, f32
}

// CHECK-LABEL: func.func @selects(
// CHECK-DAG: %[[TURNED:.*]] = arith.select %arg0, %arg2, %arg1
// CHECK-DAG: %[[BIT:.*]] = arith.extui %arg0
// CHECK: return %[[TURNED]], %[[BIT]], %arg1
func.func @selects(%c: i1, %x: i32, %y: i32) -> (i32, i32, i32) {
  %yes = arith.constant true
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %not = arith.xori %c, %yes : i1
  %a = arith.select %not, %x, %y : i32
  %b = arith.select %c, %one, %zero : i32
  %differ = arith.cmpi ne, %x, %y : i32
  %d = arith.select %differ, %x, %y : i32
  return %a, %b, %d : i32, i32, i32
}

// CHECK-LABEL: func.func @scaling(
// CHECK-NEXT: arith.scaling_extf %arg0, %arg2
// CHECK-NEXT: arith.scaling_truncf %arg1, %arg2
func.func @scaling(%narrow: f4E2M1FN, %wide: f32, %scale: f8E8M0FNU) -> (f32, f4E2M1FN) {
  %a = arith.scaling_extf %narrow, %scale : f4E2M1FN, f8E8M0FNU to f32
  %b = arith.scaling_truncf %wide, %scale : f32, f8E8M0FNU to f4E2M1FN
  return %a, %b : f32, f4E2M1FN
}
