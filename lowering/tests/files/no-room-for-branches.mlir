// RUN: --convert-scf-to-cf --verify-diagnostics

func.func @in_an_affine_loop(%c: i1) {
  affine.for %i = 0 to 4 {
    // expected-error @below {{cannot become branches}}
    scf.if %c {}
  }
  return
}
