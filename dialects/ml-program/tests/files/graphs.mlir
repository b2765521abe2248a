// RUN: --canonicalize

// CHECK: #extern = #ml_program.extern : tensor<4xf32>
// CHECK: ml_program.global private mutable @table(#extern) : tensor<?xf32>
ml_program.global private mutable @table(#ml_program.extern : tensor<4xf32>) : tensor<?xf32>

// CHECK-LABEL: ml_program.subgraph @ordered
// CHECK: %[[START:.*]] = ml_program.token
// CHECK: %result, %produceToken = ml_program.global_load_graph @table ordering(%[[START]] -> !ml_program.token)
// CHECK: ml_program.global_store_graph @table = %result ordering(%produceToken -> !ml_program.token)
// CHECK: ml_program.global_store_graph @table = %result ordering(() -> !ml_program.token)
ml_program.subgraph @ordered() -> (!ml_program.token, !ml_program.token) {
  %start = ml_program.token
  %old, %read = ml_program.global_load_graph @table ordering(%start -> !ml_program.token) : tensor<?xf32>
  %later = ml_program.global_store_graph @table = %old ordering(%read -> !ml_program.token) : tensor<?xf32>
  %any_time = ml_program.global_store_graph @table = %old ordering(() -> !ml_program.token) : tensor<?xf32>
  ml_program.output %later, %any_time : !ml_program.token, !ml_program.token
}
