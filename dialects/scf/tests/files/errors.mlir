// RUN: --split-input-file --verify-diagnostics

func.func @f(%n: index) {
  // expected-error @+1 {{has two cases for 2}}
  scf.index_switch %n
  case 2 { scf.yield }
  case 2 { scf.yield }
  default { scf.yield }
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  %r = scf.forall (%i) in (1) shared_outs(%shared = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      // expected-error @+1 {{can only insert into one of the loop's 'shared_outs'}}
      tensor.parallel_insert_slice %t into %t[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  return
}
