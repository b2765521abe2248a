//! Output files, pipes and bytecode.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::{MODEL, opt, start};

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
