//! Charts, explanations, timings, traces and reproducers.

use crate::{MODEL, opt};

#[test]
fn the_memory_chart_marks_the_peak_and_escapes_names() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("chart.svg");
    opt(
        &["--tensors-to-buffers", &format!("--memory-chart={}", file.display())],
        MODEL.replace("@forward", "@\"<a&b>\""),
    )
    .succeeds();
    let chart = std::fs::read_to_string(file).unwrap();
    assert!(chart.contains("peak 64 bytes") && chart.contains("@&lt;a&amp;b&gt;"), "{chart}");
}

#[test]
fn the_name_of_a_chart_is_taken_whole() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a model's chart (batch=8).svg");
    opt(&["--tensors-to-buffers", &format!("--memory-chart={}", file.display())], MODEL).succeeds();
    assert!(std::fs::read_to_string(file).unwrap().contains("peak 64 bytes"));
}

#[test]
fn the_check_says_what_it_could_not_check() {
    let input = "func.func @plain() { return }\nfunc.func @never() { ub.unreachable }";
    let outcome = opt(&["--cse", "--check-by-running"], input);
    assert_eq!(outcome.stderr, "checked 1 of 2 functions by running; 1 undefined on every input tried\n");
}

#[test]
fn passes_can_be_timed_counted_and_printed_around() {
    let repeated = "func.func @f(%x: i8) -> (i8, i8) {\n%a = arith.addi %x, %x : i8\n%b = arith.addi %x, %x : i8\nreturn %a, %b : i8, i8\n}";
    let flags = [
        "--cse",
        "--mlir-timing",
        "--mlir-pass-statistics",
        "--mlir-print-ir-before=cse",
        "--mlir-print-ir-after-change",
    ];
    let told = opt(&flags, repeated).stderr;
    for part in ["IR Dump Before Cse", "IR Dump After Cse", "100.0%  total", "1  cse: ops merged"] {
        assert!(told.contains(part), "{told}");
    }
    opt(&["--mlir-print-ir-before=cs"], repeated).fails_with("there is no pass 'cs'");
    assert!(opt(&["--show-dialects"], "").succeeds().starts_with("Available Dialects: affine,arith,"));
}

#[test]
fn a_reproducer_is_removed_after_a_run_that_succeeds() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("crash.mlir");
    let flag = format!("--mlir-pass-pipeline-crash-reproducer={}", file.display());
    opt(&["--cse", "--verify-each=false", &flag], MODEL).succeeds();
    assert!(!file.exists());
    opt(&["--run-reproducer"], MODEL).fails_with("needs an input with a 'mlir_reproducer' section");
}

#[test]
fn a_copy_in_a_loop_is_counted_for_each_trip() {
    let text = "func.func @f(%a: memref<250xi32>, %b: memref<250xi32>) {
                  affine.for %i = 0 to 6 { memref.copy %a, %b : memref<250xi32> to memref<250xi32> }
                  return
                }";
    assert!(opt(&["--explain-copies"], text).stderr.contains("6 times, 6.0 kB in all"));
}

/// Bufferization refuses the op that it does not know.
const UNBUFFERIZABLE: &str = r#"func.func @idle(%a: i32) -> i32 {
  %sum = arith.addi %a, %a : i32
  return %sum : i32
}
func.func @stuck(%t: tensor<4xf32>, %x: f32) -> f32 {
  %square = arith.mulf %x, %x : f32
  %new = "other.op"(%t) : (tensor<4xf32>) -> tensor<4xf32>
  return %square : f32
}"#;

#[test]
fn a_failure_can_be_printed_reproduced_and_reduced() {
    let folder = tempfile::tempdir().unwrap();
    let reproducer = folder.path().join("again.mlir").display().to_string();
    let flags = |last| ["--allow-unregistered-dialect", "--cse", "--one-shot-bufferize", last];
    opt(&flags("--mlir-print-ir-after-failure"), UNBUFFERIZABLE).fails_with("IR Dump After");

    let writing = format!("--mlir-pass-pipeline-crash-reproducer={reproducer}");
    opt(&flags(&writing), UNBUFFERIZABLE).fails_with("'other.op'");
    opt(&["--allow-unregistered-dialect", "--run-reproducer", &reproducer], "").fails_with("'other.op'");

    let reduced = opt(&flags("--reduce"), UNBUFFERIZABLE).succeeds();
    assert!(reduced.contains("other.op") && !reduced.contains("arith"), "{reduced}");
}

#[test]
fn each_layer_can_be_traced() {
    let text = "func.func @f(%t: tensor<?xindex>, %i: index) -> tensor<?xindex> {
      %zero = arith.constant 0 : index
      %same = arith.addi %i, %zero : index
      %new = tensor.insert %same into %t[%i] : tensor<?xindex>
      %is_less = arith.cmpi slt, %same, %i : index
      cf.assert %is_less, \"\"
      return %new : tensor<?xindex>
    }";
    for (name, pass) in [
        ("greedy-rewriter", "--canonicalize"),
        ("dataflow", "--sccp"),
        ("one-shot-analysis", "--one-shot-bufferize"),
        ("value-bounds", "--remove-proven-checks"),
    ] {
        let traced = opt(&[pass, &format!("--debug-only={name}")], text);
        assert!(
            traced.stderr.contains(name) && traced.stderr.lines().all(|line| line.contains(name)),
            "{}",
            traced.stderr
        );
        assert_eq!(traced.succeeds(), opt(&[pass], text).succeeds());
    }
}
