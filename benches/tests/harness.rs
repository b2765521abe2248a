//! The harness and `compare` run what they are given, and report how it ended. Nothing here depends on a time.

use std::cell::Cell;
use std::time::Duration;

use purlin_benches::shapes::{complex_chain, guarded_accesses};
use purlin_benches::{on_module, on_passes, parse, settings};

/// The first row of the table for the shape `kernels`, with other programs standing in for the two tools.
#[cfg(unix)]
fn first_row(name: &str, flags: &[&str]) -> String {
    let inputs = format!("{}/compare-{name}", env!("CARGO_TARGET_TMPDIR"));
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_compare"));
    let output = command.args(["kernels", "--size", "2", "--inputs", &inputs]).args(flags).output().unwrap();
    assert!(output.status.success() && std::path::Path::new(&inputs).join("kernels-2.mlir").is_file());
    String::from_utf8(output.stdout).unwrap().lines().nth(1).unwrap().to_owned()
}

#[test]
#[cfg(unix)]
fn only_two_runs_that_end_well_have_a_ratio() {
    let count = |row: &str, ending: &str| row.split_whitespace().filter(|cell| cell.ends_with(ending)).count();
    let times_and_ratios = |row: String| [count(&row, "ms"), count(&row, "x")];
    assert_eq!(times_and_ratios(first_row("both", &["--purlin", "true", "--mlir", "true"])), [2, 2]);
    assert_eq!(times_and_ratios(first_row("alone", &["--purlin", "true", "--mlir", "no-such-tool"])), [1, 1]);
    assert!(first_row("failing", &["--purlin", "true", "--mlir", "false"]).contains("fails        -"));
    assert!(first_row("stopped", &["--purlin", "true", "--mlir", "true", "--limit", "0"]).contains("times out"));
}

#[test]
fn each_measured_run_gets_a_fresh_module() {
    let (runs, shape) = (Cell::new(0), |_| guarded_accesses(1));
    let criterion = &mut settings().profile_time(Some(Duration::from_millis(1)));
    on_module(criterion, "erasing", shape, |ir, root| {
        let function = root.region(ir, 0).ops(ir).next().expect("no earlier run has erased it");
        ir.rewriter().erase_op(function);
        runs.set(runs.get() + 1);
    });
    on_passes(criterion, "passes", shape, "cse");
    assert!(runs.get() > 1);
}

#[test]
fn the_shapes_that_are_not_raced_are_valid_too() {
    for shape in [complex_chain, guarded_accesses] {
        let (ir, root) = parse(&shape(3));
        purlin_ir::verify(&ir, root).unwrap();
    }
}
