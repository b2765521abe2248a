//! `purlin-opt` and `purlin-run` as a user meets them: flags, files, exit statuses and messages.

use std::io::Write;
use std::process::{Command, Stdio};

struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn start(tool: &str, arguments: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    let mut child = Command::new(tool)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A tool that refuses its flags reads nothing.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status.code(), stdout, stderr }
}

fn opt(arguments: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    start(env!("CARGO_BIN_EXE_purlin-opt"), arguments, input)
}

fn run(arguments: &[&str], input: &str) -> Outcome {
    start(env!("CARGO_BIN_EXE_purlin-run"), arguments, input)
}

impl Outcome {
    #[track_caller]
    fn succeeds(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    fn fails_with(self, message: &str) {
        assert!(self.status == Some(1) && self.stderr.contains(message), "{:?}: {}", self.status, self.stderr);
    }
}

const MODEL: &str = include_str!("../../examples/mlp.mlir");

#[test]
fn the_example_model_prints_the_same_on_tensors_and_on_buffers() {
    let expected = "( ( -11, 20, 6, 4 ), ( 9, 3.5, 4, 2.5 ) )\n";
    assert_eq!(run(&[], MODEL).succeeds(), expected);
    let buffers = opt(&["--tensors-to-buffers"], MODEL).succeeds();
    let outcome = run(&["--stats"], &buffers);
    assert!(outcome.stderr.contains("allocations: 2\nbytes copied: 0\npeak bytes: 64\n"), "{}", outcome.stderr);
    assert_eq!(outcome.succeeds(), expected);
}

#[test]
fn flags_take_one_dash_or_two_and_pipelines_mean_the_same() {
    let expected = opt(&["--cse", "--canonicalize=top-down=false"], MODEL).succeeds();
    assert_eq!(opt(&["-cse", "-", "-canonicalize=top-down=false"], MODEL).succeeds(), expected);
    assert_eq!(
        opt(&["--pass-pipeline=builtin.module(cse,func.func(canonicalize{top-down=false}))"], MODEL).succeeds(),
        expected
    );
}

#[test]
fn a_mistyped_name_gets_the_nearest_one() {
    opt(&["--canonicalise"], "").fails_with("did you mean 'canonicalize'?");
    opt(&["--canonicalize=top-dwon"], "").fails_with("did you mean 'top-down'?");
    opt(&[], "%0 = arith.constnt 1 : i32")
        .fails_with("<stdin>:1:6: error: there is no op 'arith.constnt'; did you mean 'arith.constant'?");
}

#[test]
fn help_lists_passes_with_their_options() {
    let help = opt(&["--help"], "").succeeds();
    assert!(help.contains("--one-shot-bufferize") && help.contains("bufferize-function-boundaries=false"));
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    assert_eq!(opt(&[], format!("\u{feff}{}", MODEL.replace('\n', "\r\n"))).succeeds(), opt(&[], MODEL).succeeds());
}

#[test]
fn input_that_is_not_text_is_named() {
    opt(&[], b"ML\xEFR\x0b").fails_with("cannot read this bytecode: it is cut short");
    opt(&[], b"// fine\n// caf\xE9").fails_with("<stdin>:2:7: error: expected UTF-8");
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let nest = |depth: usize| {
        format!(
            "func.func @f(%c: i1) {{\n{}vector.print %c : i1\n{}return\n}}",
            "scf.if %c {\n".repeat(depth),
            "}\n".repeat(depth)
        )
    };
    let passes = ["--sccp", "--cse", "--tensors-to-buffers", "--check-by-running"];
    assert!(opt(&passes, nest(1000)).succeeds().contains("vector.print"));
    opt(&[], nest(100_000)).fails_with("nests more than 1024 levels");
    opt(&[], format!("module attributes {{a.b = {}}} {{}}", "[".repeat(100_000)))
        .fails_with("nests more than 1024 levels");
}

/// Large callees wait for their caller to be inlined first, so this also covers a caller that never is.
#[test]
fn a_long_chain_of_calls_is_inlined_on_both_sides_of_a_function_that_forbids_it() {
    let link = |i: usize| {
        format!(
            "func.func private @f{}(%x: i32) -> i32 attributes {{{}}} {{
               %y = arith.muli %x, %x : i32\n%z = call @f{i}(%y) : (i32) -> i32
               %r = arith.subi %z, %x : i32\nreturn %r : i32\n}}",
            i + 1,
            if i == 100 { "no_inline" } else { "" }
        )
    };
    let program = format!(
        "func.func private @f0(%x: i32) -> i32 {{ return %x : i32 }}\n{}
         func.func @main(%x: i32) -> i32 {{\n%r = call @f200(%x) : (i32) -> i32\nreturn %r : i32\n}}",
        (0..200).map(link).collect::<String>()
    );
    let output = opt(&["--inline", "--check-by-running"], program).succeeds();
    let counts = ["func.func", "call @", "call @f101", "arith.muli"].map(|text| output.matches(text).count());
    assert_eq!(counts, [2, 1, 1, 200]);
}

#[test]
fn a_long_cycle_of_calls_is_not_copied_into_each_member() {
    let member = |i: usize| {
        format!(
            "func.func @f{i}(%x: i32) {{\nvector.print %x : i32\ncall @f{}(%x) : (i32) -> ()\nreturn\n}}\n",
            (i + 1) % 100
        )
    };
    let output = opt(&["--inline"], (0..100).map(member).collect::<String>()).succeeds();
    assert_eq!(output.matches("vector.print").count(), 100);
}

#[test]
fn a_failed_run_leaves_the_output_file_alone_and_a_good_one_may_replace_the_input() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("model.mlir");
    let path = file.to_str().unwrap();
    std::fs::write(&file, "func.func @broken(").unwrap();
    opt(&[path, "-o", path], "").fails_with("model.mlir:1:19: error: expected");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "func.func @broken(");
    std::fs::write(&file, MODEL).unwrap();
    opt(&[path, "--cse", "-o", path], "").succeeds();
    assert_eq!(std::fs::read_to_string(&file).unwrap(), opt(&["--cse"], MODEL).succeeds());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = Command::new(env!("CARGO_BIN_EXE_purlin-opt"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(MODEL.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn threads_change_neither_the_output_nor_the_first_error() {
    let function = |number: usize| {
        let op = if number % 1000 == 999 {
            format!("affine.apply affine_map<(d0) -> (d0 + {number})>(%x)")
        } else {
            "arith.addi %x, %x : index".to_owned()
        };
        format!("func.func @f{number}(%x: index) -> index {{\n%y = {op}\nreturn %y : index\n}}\n")
    };
    let module: String = (0..8000).map(function).collect();
    assert_eq!(opt(&[], &module).succeeds(), opt(&["--mlir-disable-threading"], &module).succeeds());
    let nested = "--pass-pipeline=builtin.module(func.func(canonicalize,cse))";
    let branchy = "func.func @g@N(%x: index, %c: i1) -> index {\n%two = arith.constant 2 : index\ncf.cond_br %c, ^a, ^b(%x : index)\n\
        ^b(%r: index):\nreturn %r : index\n^a:\n%s = arith.muli %two, %two : index\ncf.br ^b(%s : index)\n}\n";
    let mixed: String =
        (0..2000).map(|number| branchy.replace("@N", &number.to_string())).chain([module.clone()]).collect();
    assert_eq!(opt(&[nested], &mixed).succeeds(), opt(&[nested, "--mlir-disable-threading"], &mixed).succeeds());
    opt(&[], module.replace("00(%x: index) -> index", "00(%x: index) -> i32")).fails_with("<stdin>:403:1: error:");
}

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
fn inlining_leaves_a_call_where_it_would_nest_too_deep_to_read_back() {
    let nest = |inside: &str| "scf.if %c {\n".repeat(600) + inside + &"\n}".repeat(600);
    let input = format!(
        "func.func private @effect()
         func.func private @inner(%c: i1) {{ {} return }}
         func.func @outer(%c: i1) {{ {} return }}",
        nest("func.call @effect() : () -> ()"),
        nest("func.call @inner(%c) : (i1) -> ()"),
    );
    let output = opt(&["--inline=default-pipeline="], input).succeeds();
    assert!(opt(&[], output).succeeds().contains("call @inner"));
}

#[test]
fn the_check_says_what_it_could_not_check() {
    let input = "func.func @plain() { return }\nfunc.func @never() { ub.unreachable }";
    let outcome = opt(&["--cse", "--check-by-running"], input);
    assert_eq!(outcome.stderr, "checked 1 of 2 functions by running; 1 undefined on every input tried\n");
}

#[test]
fn each_kind_of_undefined_behaviour_is_an_error_at_its_op() {
    let cases = [
        ("%v = memref.load %m[%two] : memref<2xi32>", "'memref.load' op is out of bounds"),
        (
            "%v = memref.load %m[%zero] : memref<2xi32> vector.print %v : i32",
            "'vector.print' op depends on uninitialised data",
        ),
        (
            "memref.dealloc %m : memref<2xi32> memref.store %k, %m[%zero] : memref<2xi32>",
            "'memref.store' op is a use after free",
        ),
        ("memref.dealloc %m : memref<2xi32> memref.dealloc %m : memref<2xi32>", "'memref.dealloc' op is a double free"),
        (
            "%g = memref.get_global @fixed : memref<i32> memref.store %k, %g[] : memref<i32>",
            "'memref.store' op writes to a constant",
        ),
        ("%q = arith.divui %two, %zero : index", "'arith.divui' op is a division by zero"),
        ("scf.forall (%i) in (2) { memref.store %k, %m[%zero] : memref<2xi32> }", "'memref.store' op is in a race"),
        (
            "%leaked = memref.alloc() : memref<3xi8> memref.dealloc %m : memref<2xi32>",
            "this buffer of 3 bytes is a leak",
        ),
        ("cf.br ^spin ^spin: cf.br ^spin ^after:", "'cf.br' op is still running after 1000 steps"),
    ];
    for (body, message) in cases {
        let values = "%zero = arith.constant 0 : index %two = arith.constant 2 : index %k = arith.constant 7 : i32 %m = memref.alloc() : memref<2xi32>";
        let outcome = run(
            &["--max-steps", "1000"],
            &format!(
                "memref.global constant @fixed : memref<i32> = dense<1>\nfunc.func @main() {{ {values}\n{body}\nreturn }}"
            ),
        );
        assert!(outcome.stderr.starts_with("<stdin>:3:"), "{}", outcome.stderr);
        outcome.fails_with(message);
    }
}

#[test]
fn npy_files_carry_results_into_the_next_run() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("grid.npy");
    let path = file.to_str().unwrap();
    let program = "
        func.func @make(%x: f32) -> tensor<2x2xf32> {
          %one = arith.constant 1.0 : f32
          %grid = tensor.from_elements %x, %one, %one, %one : tensor<2x2xf32>
          return %grid : tensor<2x2xf32>
        }
        func.func @same(%grid: memref<?x2xf32>) -> memref<?x2xf32> { return %grid : memref<?x2xf32> }
        func.func @other(%grid: tensor<4xf32>) { return }";
    run(&["-e", "make", "--arg", "-2.5", "--result", path], program).succeeds();
    assert_eq!(run(&["-e", "same", "--arg", path], program).succeeds(), "( ( -2.5, 1 ), ( 1, 1 ) )\n");
    run(&["-e", "other", "--arg", path], program).fails_with("expected the shape of tensor<4xf32>, found [2, 2]");
}

#[test]
fn code_that_would_double_with_each_line_stops_growing() {
    let level = |i: usize| {
        format!("func.func @f{}() {{\ncall @f{i}() : () -> ()\ncall @f{i}() : () -> ()\nreturn\n}}\n", i + 1)
    };
    let tree = "func.func private @f0()\n".to_owned() + &(0..40).map(level).collect::<String>();
    assert!(opt(&["--inline=default-pipeline="], tree).succeeds().lines().count() < 400_000);
}

#[test]
fn nested_remainders_are_simplified_in_little_time() {
    let tower = (0..40).fold("s".to_owned(), |inner, level| format!("({inner} * 5 + 2) mod {}", 700 - level));
    let text = format!(
        "func.func @f(%s: index) -> index {{\n%r = affine.apply affine_map<()[s] -> ({tower})>()[%s]\nreturn %r : index\n}}"
    );
    assert!(opt(&["--canonicalize"], text).succeeds().contains("mod 661"));
}

#[cfg(unix)]
#[test]
fn an_output_file_stays_the_same_file() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let [file, link] = ["same.mlir", "same-link.mlir"].map(|name| folder.join(name));
    let _ = std::fs::remove_file(&link);
    std::fs::write(&file, "old contents that are longer than the new").unwrap();
    std::fs::hard_link(&file, &link).unwrap();
    let printed = opt(&["-o", "/dev/stdout"], "module {}").succeeds();
    opt(&["-o", file.to_str().unwrap()], "module {}").succeeds();
    assert_eq!(std::fs::read_to_string(link).unwrap(), printed);
}

/// A module of over a megabyte, which the tool maps and streams.
fn large_module() -> String {
    let function =
        |number| format!("func.func @f{number}(%x: i8) -> i8 {{\n%y = arith.addi %x, %x : i8\nreturn %x : i8\n}}\n");
    (0..16_000).map(function).collect()
}

#[test]
fn a_large_input_may_be_its_own_output() {
    let folder = tempfile::tempdir().unwrap();
    let (file, text) = (folder.path().join("large.mlir"), large_module());
    let path = file.to_str().unwrap();
    std::fs::write(&file, &text).unwrap();
    let expected = opt(&[path, "--cse", "--symbol-dce"], "").succeeds();
    assert!(expected.contains("@f15999") && !expected.contains("arith.addi"));
    // The second run finds the file as it would write it.
    for _ in 0..2 {
        opt(&[path, "--cse", "-o", path], "").succeeds();
        assert!(std::fs::read_to_string(&file).unwrap() == expected);
    }
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_half_way_puts_the_old_contents_back() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("out.mlir");
    let limited = "trap '' XFSZ; ulimit -f 500; exec \"$0\" -o \"$1\"";
    let arguments = ["-c", limited, env!("CARGO_BIN_EXE_purlin-opt"), file.to_str().unwrap()];
    // The old contents end before the write fails, or go on past that point.
    for lines in [1000, 100_000] {
        let old: String = (0..lines).map(|line| format!("// kept {line}\n")).collect();
        std::fs::write(&file, &old).unwrap();
        start("sh", &arguments, large_module()).fails_with("cannot write");
        assert!(std::fs::read_to_string(&file).unwrap() == old, "{lines} lines");
    }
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

#[cfg(target_os = "linux")]
#[test]
fn a_small_job_runs_in_little_address_space() {
    for limit in ["-v 400000", "-d 60000"] {
        let command = format!("ulimit {limit}; exec \"$0\" --canonicalize");
        let text = "func.func @a() { return }\nfunc.func @b() { return }";
        assert!(start("sh", &["-c", &command, env!("CARGO_BIN_EXE_purlin-opt")], text).succeeds().contains("@b"));
    }
}

#[test]
fn each_function_reports_its_first_error() {
    let broken = |name: &str| format!("func.func @{name}() -> i32 {{\nreturn\n}}\n");
    assert_eq!(opt(&[], broken("a") + &broken("b")).stderr.matches("error:").count(), 2);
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
fn arguments_come_from_a_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        "\u{feff}--verify-roundtrip\r\n--pass-pipeline='builtin.module(cse, func.func(canonicalize))'\r\n",
    )
    .unwrap();
    let outcome = opt(&[&format!("@{}", file.path().display()), "--dump-pass-pipeline"], "module {}");
    assert!(outcome.stderr.contains("builtin.module(cse,func.func(canonicalize))"), "{}", outcome.stderr);
    outcome.succeeds();
    opt(&["@no-such-file"], "").fails_with("cannot read @no-such-file");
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

#[test]
fn bytecode_is_written_and_read_back_even_over_its_input() {
    let path = format!("{}/model.mlirbc", env!("CARGO_TARGET_TMPDIR"));
    opt(&["--emit-bytecode", "-o", &path], MODEL).succeeds();
    assert!(std::fs::read(&path).unwrap().starts_with(b"ML\xEFR"));
    opt(&[&path, "-o", &path], "").succeeds();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), opt(&[], MODEL).succeeds());
}

#[test]
fn bytecode_that_is_cut_short_is_an_error() {
    opt(&[], b"ML\xEFR\x0d").fails_with("error");
}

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

const DOUBLING: &str = "func.func @double(%a: tensor<2x2xi16>, %n: i16) -> (tensor<2x2xi16>, i16) {
    %b = arith.addi %a, %a : tensor<2x2xi16>
    return %b, %n : tensor<2x2xi16>, i16
}";

/// Writes the matrix `[[1, 3], [2, 4]]` column by column, with the high bytes first.
fn unusual_array(name: &str) -> String {
    let path = format!("{}/{name}.npy", env!("CARGO_TARGET_TMPDIR"));
    let header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 2), }\n";
    let start = [b"\x93NUMPY\x01\x00".as_slice(), &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat();
    std::fs::write(&path, [start, vec![0, 1, 0, 2, 0, 3, 0, 4]].concat()).unwrap();
    path
}

#[test]
fn machine_code_takes_and_gives_what_the_interpreter_does() {
    let array = unusual_array("to-double");
    let call = |flags: &[&str]| run(&[&["-e", "double", "--arg", &array, "--arg", "7"], flags].concat(), DOUBLING);
    let expected = "( ( 2, 6 ), ( 4, 8 ) )\n7\n";
    assert_eq!(call(&[]).succeeds(), expected);
    let native = call(&["--native", "--unchecked", "--repeat", "2", "--stats"]);
    assert!(native.stderr.contains("fastest call"), "{}", native.stderr);
    assert_eq!(native.succeeds(), expected);

    let saved = format!("{array}.doubled.npy");
    assert_eq!(call(&["--native", "--result", &saved]).succeeds(), "7\n");
    assert!(std::fs::read(saved).unwrap().ends_with(&[2, 0, 6, 0, 4, 0, 8, 0]));
}

#[test]
fn a_call_that_does_not_fit_the_function_says_why() {
    run(&["-e", "doubel"], DOUBLING).fails_with("'double'");
    run(&["-e", "double", "--arg", "7"], DOUBLING).fails_with("tensor<2x2xi16>, i16");
}
