// RUN: --test-affine-reify-value-bounds --verify-diagnostics

// The two sides of the minimum are related only case by case.
func.func @cases(%a: index, %b: index) {
  %low = affine.min affine_map<()[a, b] -> (a, b)>()[%a, %b]
  %high = arith.maxsi %a, %b : index
  %sorted = arith.addi %low, %high overflow<nsw> : index
  %sum = arith.addi %a, %b overflow<nsw> : index
  // expected-remark @+1 {{true}}
  "test.compare"(%sorted, %sum) : (index, index) -> ()
  return
}

// That a size is not negative in one branch says nothing outside it.
func.func @branch(%n: index, %c: i1) {
  %zero = arith.constant 0 : index
  %r = scf.if %c -> index {
    %t = tensor.empty(%n) : tensor<?xf32>
    %size = tensor.dim %t, %zero : tensor<?xf32>
    scf.yield %size : index
  } else {
    scf.yield %zero : index
  }
  // expected-remark @+1 {{true}}
  "test.compare"(%r, %zero) {cmp = "GE"} : (index, index) -> ()
  // expected-error @+1 {{unknown}}
  "test.compare"(%r, %n) {cmp = "LE"} : (index, index) -> ()
  return
}

// A counter that only grows stays above its start, however often the loop runs.
func.func @counter(%start: index, %from: index, %to: index) {
  %one = arith.constant 1 : index
  %r = scf.for %i = %from to %to step %one iter_args(%count = %start) -> index {
    // expected-remark @+1 {{false}}
    "test.compare"(%count, %start) {cmp = "LT"} : (index, index) -> ()
    %next = arith.addi %count, %one overflow<nsw> : index
    scf.yield %next : index
  }
  // expected-remark @+1 {{true}}
  "test.compare"(%r, %start) {cmp = "GE"} : (index, index) -> ()
  return
}

// No run in which the loop's bound is the least integer may count against the second claim.
func.func @counter_between_its_bounds(%from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
    // expected-remark @+1 {{true}}
    "test.compare"(%i, %from) {cmp = "GE"} : (index, index) -> ()
    // expected-remark @+1 {{true}}
    "test.compare"(%i, %to) {cmp = "LT"} : (index, index) -> ()
  }
  return
}
