// RUN: --transform-interpreter --verify-diagnostics --split-input-file

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
    %v = transform.get_operand %op[except(1)] : (!transform.any_op) -> !transform.any_value
    %d = transform.get_defining_op %v : (!transform.any_value) -> !transform.any_op
    transform.match.operation_name %d ["arith.subi", "arith.addi"] : !transform.any_op
    %u = transform.get_consumers_of_result %d[0] : (!transform.any_op) -> !transform.any_op
    %all = transform.merge_handles deduplicate %u, %op, %d : !transform.any_op
    %n = transform.num_associations %all : (!transform.any_op) -> !transform.param<i64>
    // expected-remark @below {{2 : i64}}
    transform.debug.emit_param_as_remark %n : !transform.param<i64>
    %r = transform.get_result %op[all] : (!transform.any_op) -> !transform.any_value
    %t = transform.get_type elemental %r : (!transform.any_value) -> !transform.type
    // expected-remark @below {{i32}}
    transform.debug.emit_param_as_remark %t : !transform.type
    %s = transform.select "arith.subi" in %all : (!transform.any_op) -> !transform.any_op
    transform.match.operation_empty %s : !transform.any_op
    %many = transform.replicate num(%all) %all : !transform.any_op, !transform.any_op
    %k = transform.num_associations %many : (!transform.any_op) -> !transform.param<i64>
    // expected-remark @below {{4 : i64}}
    transform.debug.emit_param_as_remark %k : !transform.param<i64>
    transform.match.param.cmpi ne %n, %k : !transform.param<i64>
    transform.match.param.cmpi lt %n, %k : !transform.param<i64>
    transform.match.param.cmpi le %n, %k : !transform.param<i64>
    transform.match.param.cmpi ge %k, %n : !transform.param<i64>
    // expected-error @below {{needs a parameter equal to 4 : i64, found 2 : i64}}
    transform.match.param.cmpi eq %n, %k : !transform.param<i64>
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
    %f = transform.get_parent_op %op {isolated_from_above, nth_parent = 2, deduplicate} : (!transform.any_op) -> !transform.any_op
    %m = transform.cast %f : !transform.any_op to !transform.op<"builtin.module">
    %none = transform.get_parent_op %op {op_name = "scf.for", allow_empty_results} : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{found no parent}}
    %l = transform.get_parent_op %op {op_name = "scf.for"} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
    %v = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    // expected-error @below {{found a block argument}}
    %d = transform.get_defining_op %v : (!transform.any_value) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{needs distinct positions}}
    %v = transform.get_operand %op[1, -1] : (!transform.any_op) -> !transform.any_value
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{needs an empty handle}}
    transform.match.operation_empty %op : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{needs a handle with 2 items, found 1}}
    %a, %b = transform.split_handle %op : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{arith.addi}}
    %a = transform.cast %op : !transform.any_op to !transform.op<"arith.addi">
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
    %typed = transform.structured.match filter_result_type = i32 filter_operand_types = [i32] in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.num_associations %typed : (!transform.any_op) -> !transform.param<i64>
    // expected-remark @below {{2 : i64}}
    transform.debug.emit_param_as_remark %n : !transform.param<i64>
    transform.yield
  }
}

// -----

// CHECK-LABEL: @marked_by_an_action(
// CHECK: arith.muli {{.*}} {rank = 7 : i64}
func.func @marked_by_an_action(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @matches(%it: !transform.any_op {transform.readonly}, %n: !transform.param<i64> {transform.readonly}) -> (!transform.any_op, !transform.param<i64>) {
    transform.match.operation_name %it ["arith.muli"] : !transform.any_op
    transform.yield %it, %n : !transform.any_op, !transform.param<i64>
  }
  transform.named_sequence @is_product(%it: !transform.any_op {transform.readonly}) -> (!transform.any_op) {
    transform.match.operation_name %it ["arith.muli"] : !transform.any_op
    transform.yield %it : !transform.any_op
  }
  transform.named_sequence @mark(%it: !transform.any_op {transform.readonly}, %n: !transform.param<i64> {transform.readonly}) -> (!transform.any_op) {
    transform.annotate %it "rank" = %n : !transform.any_op, !transform.param<i64>
    transform.yield %it : !transform.any_op
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %n = transform.param.constant 7 -> !transform.param<i64>
    %ps = transform.collect_matching @is_product in %root : (!transform.any_op) -> !transform.any_op
    %new, %done = transform.foreach_match in %root, %n @matches -> @mark : (!transform.any_op, !transform.param<i64>) -> (!transform.any_op, !transform.any_op)
    transform.verify %new : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @is_product(%it: !transform.any_op {transform.readonly}) -> (!transform.any_op) {
    transform.match.operation_name %it ["arith.muli"] : !transform.any_op
    transform.yield %it : !transform.any_op
  }
  transform.named_sequence @refuse(%it: !transform.any_op {transform.readonly}) {
    transform.match.operation_empty %it : !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{ran actions that failed}}
    %new = transform.foreach_match restrict_root in %root @is_product -> @refuse : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @is_product(%it: !transform.any_op {transform.readonly}) -> (!transform.any_op) {
    transform.match.operation_name %it ["arith.muli"] : !transform.any_op
    transform.yield %it : !transform.any_op
  }
  transform.named_sequence @takes_two(%it: !transform.any_op {transform.readonly}, %other: !transform.any_op {transform.readonly}) {
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{the action's arguments}}
    %new = transform.foreach_match in %root @is_product -> @takes_two : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @each_with_its_own(
// CHECK: arith.addi {{.*}} {place = 1 : i64}
// CHECK-NOT: {place
func.func @each_with_its_own(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %ops = transform.structured.match ops{["arith.addi", "arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.param.constant 1 -> !transform.param<i64>
    %done = transform.foreach %ops, %n with_zip_shortest : !transform.any_op, !transform.param<i64> -> !transform.any_op {
    ^bb0(%it: !transform.any_op, %k: !transform.param<i64>):
      transform.annotate %it "place" = %k : !transform.any_op, !transform.param<i64>
      transform.yield %it : !transform.any_op
    }
    transform.sequence %done, %n : (!transform.any_op, !transform.param<i64>) failures(propagate) {
    ^bb0(%it: !transform.any_op, %k: !transform.param<i64>):
      transform.verify %it : !transform.any_op
    }
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
    %two = transform.merge_handles %op, %op : !transform.any_op
    // expected-error @below {{needs handles of one length}}
    transform.foreach %op, %two : !transform.any_op, !transform.any_op {
    ^bb0(%a: !transform.any_op, %b: !transform.any_op):
    }
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @again(%it: !transform.any_op {transform.readonly}) {
    transform.yield
  }
  transform.named_sequence @unused(%it: !transform.any_op {transform.consumed}) {
    transform.yield
  }
  // expected-error @below {{transform.made_up}}
  transform.named_sequence @odd() attributes {transform.made_up} {
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.include @again failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{can hold only ops that name patterns}}
    transform.apply_patterns to %op {
      transform.verify %op : !transform.any_op
    } : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["arith.muli"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{consumed more than once}}
    transform.sequence %op : !transform.any_op failures(propagate) {
    ^bb0(%it: !transform.any_op):
      transform.loop.unroll %it {factor = 2} : !transform.any_op
      transform.loop.unroll %it {factor = 2} : !transform.any_op
    }
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @wrong(%it: !transform.any_op {transform.readonly}) -> (!transform.any_op) {
    // expected-error @below {{needs operands of the sequence's result types}}
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %z = arith.constant 0 : i32
  %r = arith.addi %x, %z : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["arith.addi"]} in %root : (!transform.any_op) -> !transform.any_op
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.canonicalization
    } {transform.silence_tracking_failures} : !transform.any_op
    %n = transform.num_associations %op : (!transform.any_op) -> !transform.param<i64>
    // expected-remark @below {{0 : i64}}
    transform.debug.emit_param_as_remark %n : !transform.param<i64>
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> i32 {
  %z = arith.constant 0 : i32
  %r = arith.addi %x, %z : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["arith.addi"]} in %root : (!transform.any_op) -> !transform.any_op
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{by something of another kind}}
    transform.apply_patterns to %f {
      transform.apply_patterns.canonicalization
    } : !transform.any_op
    transform.verify %op : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %x, %m[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %l = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %two = transform.merge_handles %l, %l : !transform.any_op
    // expected-error @below {{holds one payload entity twice}}
    transform.loop.unroll %two {factor = 2} : !transform.any_op
    transform.yield
  }
}
