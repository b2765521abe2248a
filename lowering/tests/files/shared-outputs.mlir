// RUN: --scf-forall-to-parallel --verify-diagnostics --split-input-file

func.func @f(%t: tensor<2xi32>) {
  // expected-error @below {{bufferize it first}}
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi32> {
    scf.forall.in_parallel {
    }
  }
  return
}

// -----

func.func @standing_still(%n: index) {
  // expected-error @below {{has a step that is not positive}}
  scf.forall (%i) = (0) to (%n) step (0) {
  }
  return
}
