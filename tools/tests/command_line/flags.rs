//! Flags, pipelines and the messages about input.

use crate::{MODEL, opt};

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
fn each_function_reports_its_first_error() {
    let broken = |name: &str| format!("func.func @{name}() -> i32 {{\nreturn\n}}\n");
    assert_eq!(opt(&[], broken("a") + &broken("b")).stderr.matches("error:").count(), 2);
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
