//! `purlin-compile`, and C programs that link with what it writes.

use std::process::Command;

use crate::start;

#[test]
fn an_object_file_links_with_c_and_runs() {
    links_with_c_and_runs("object", "model.o", "cc");
}

#[test]
fn llvm_ir_links_with_c_and_runs() {
    links_with_c_and_runs("llvm-ir", "model.ll", "clang");
}

#[test]
fn large_weights_stay_out_of_llvm_ir() {
    let (ty, folder) = ("tensor<4096xi8>", tempfile::tempdir().unwrap());
    let model = format!(
        "func.func @f(%i: index) -> i8 {{
           %w = arith.constant dense<\"0x{}\"> : {ty}
           %r = tensor.extract %w[%i] : {ty}
           return %r : i8
         }}",
        "5152".repeat(2048)
    );
    let compile = |flags: &[&str]| start(env!("CARGO_BIN_EXE_purlin-compile"), flags, &model);
    let [text, weights] = ["a \"b\".ll", "a \"b\".weights"].map(|name| folder.path().join(name).display().to_string());
    compile(&["--emit=llvm-ir", "--vector-bits=256", "-o", &text]).succeeds();
    assert_eq!(std::fs::read_to_string(weights).unwrap(), "QR".repeat(2048));
    assert!(!std::fs::read_to_string(&text).unwrap().contains("QRQR"));
    if Command::new("clang").arg("--version").output().is_ok() {
        let program = folder.path().join("main").display().to_string();
        let caller = "char _mlir_ciface_f(long); int main() { return _mlir_ciface_f(4095) != 'R'; }";
        start("clang", &[&text, "-x", "c", "-", "-o", &program], caller).succeeds();
        start(&program, &[], "").succeeds();
    }
    for (flags, complaint) in [
        (&["--emit=llvm-ir", "-o", "-"][..], "needs --weights"),
        (&["--emit=llvm-ir", "-o", "/dev/null"], "needs --weights"),
        (&["--emit=llvm-ir", "--vector-bits=100", "-o", "-"], "and not 100"),
        (&["--vector-bits=128", "-o", "-"], "need --emit=llvm-ir"),
        (&["-o", "model.h"], "a name of their own"),
    ] {
        let outcome = compile(flags);
        assert!(outcome.status == Some(1) && outcome.stderr.contains(complaint), "{}", outcome.stderr);
    }
}

fn links_with_c_and_runs(kind: &str, output: &str, compiler: &str) {
    if Command::new(compiler).arg("--version").output().is_err() {
        return;
    }
    let model = r#"func.func private @scale() -> f32
    func.func @"layer 1"(%x: tensor<?x2xf32>, %i: index) -> (f32, tensor<?x2xf32>) {
      %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
      %y = linalg.matmul ins(%x, %w : tensor<?x2xf32>, tensor<2x2xf32>) outs(%x : tensor<?x2xf32>) -> tensor<?x2xf32>
      %picked = tensor.extract %y[%i, %i] : tensor<?x2xf32>
      %scale = call @scale() : () -> f32
      %power = math.powf %picked, %scale : f32
      return %power, %y : f32, tensor<?x2xf32>
    }"#;
    let caller = r#"#include <stdio.h>
    #include <stdlib.h>
    #include "model.h"
    float _mlir_ciface_scale(void) { return 2; }
    int main(int count, char **words) {
      float x[] = {1, 0, 1, 1, 0, 2};
      memref_2d_float input = {x, x, 0, {3, 2}, {2, 1}};
      mlir_ciface_layer_x201_results out;
      _mlir_ciface_layer_x201(&out, &input, atoi(words[1]));
      printf("%g %g", out.result0, out.result1.aligned[5]);
      free(out.result1.allocated);
    }"#;
    let folder = tempfile::tempdir().unwrap();
    let [object, source, program] =
        [output, "main.c", "main"].map(|name| folder.path().join(name).display().to_string());
    start(env!("CARGO_BIN_EXE_purlin-compile"), &["--emit", kind, "-o", &object], model).succeeds();
    std::fs::write(&source, caller).unwrap();
    start(compiler, &[&source, &object, "-Werror", "-Wno-override-module", "-lm", "-o", &program], "").succeeds();
    assert_eq!(start(&program, &["1"], "").succeeds(), "49 10");
    let stray = start(&program, &["2"], "");
    assert!(
        stray.status != Some(0) && stray.stderr.contains(":5:17") && stray.stderr.contains("out of bounds"),
        "{}",
        stray.stderr
    );
}
