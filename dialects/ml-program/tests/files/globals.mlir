// RUN: --cse

// CHECK: ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>
ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>

// CHECK-LABEL: @a_store_parts_two_loads
// CHECK-NEXT: ml_program.global_load @seed
// CHECK-NEXT: ml_program.global_store @seed
// CHECK-NEXT: ml_program.global_load @seed
func.func @a_store_parts_two_loads(%new: tensor<i64>) -> (tensor<i64>, tensor<i64>) {
  %0 = ml_program.global_load @seed : tensor<i64>
  ml_program.global_store @seed = %new : tensor<i64>
  %1 = ml_program.global_load @seed : tensor<i64>
  return %0, %1 : tensor<i64>, tensor<i64>
}
