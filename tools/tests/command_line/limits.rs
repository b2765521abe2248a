//! Small inputs that could take much time, memory or stack.

use crate::{opt, start};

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
fn many_calls_of_a_function_with_many_returns_give_unknown_results() {
    let program = |count: usize| {
        let exit = |k| format!("cf.cond_br %c, ^out{k}, ^on{k}\n^out{k}: return %five : i32\n^on{k}:\n");
        let call = |k| format!("%x{k} = call @five(%c) : (i1) -> i32\nvector.print %x{k} : i32\n");
        let (exits, calls): (String, String) = (0..count).map(|k| (exit(k), call(k))).unzip();
        format!(
            "func.func private @five(%c: i1) -> i32 {{\n%five = arith.constant 5 : i32\n{exits}return %five : i32\n}}
             func.func @caller(%c: i1) {{\n{calls}return\n}}"
        )
    };
    let flags = ["--sccp", "--remove-dead-values", "--check-by-running", "--mlir-pass-statistics"];
    assert!(opt(&flags, program(8)).succeeds().contains("vector.print %c5_i32"));
    let many = opt(&flags, program(40));
    assert!(many.stderr.contains("calls-and-returns"), "{}", many.stderr);
    let output = many.succeeds();
    assert!(output.contains("vector.print %39") && output.contains("return %c5_i32"), "{output}");
}
