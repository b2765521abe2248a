//! What the toy compiler gets from each layer. Every run of `toy-opt` is checked by running.

use std::process::Command;

use purlin::codegen::{Array, Options, Program};
use purlin::prelude::*;
use purlin::value_bounds::{Analysis, Side};
use toy::dialect::Lift;

const SQUARES: &str = include_str!("programs/squares.mlir");

/// What `toy-opt` prints for a file of `programs/`, and then its diagnostics.
fn toy_opt(program: &str, flags: &str) -> String {
    let path = format!("{}/toy/programs/{program}.mlir", env!("CARGO_MANIFEST_DIR"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_toy-opt"));
    let output = command.arg(path).args(flags.split_whitespace()).arg("--check-by-running").output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && text.contains("checked ") && !text.contains("checked 0"), "{text}");
    text
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("no '{part}' in:\n{text}")).1);
}

#[test]
fn text_reads_back() {
    let mut ir = Ir::new(toy::context());
    let printed = ir.parse(SQUARES).unwrap().to_text(&ir);
    assert_eq!(ir.parse(&printed).unwrap().to_text(&ir), printed);
}

#[test]
fn the_verifier_knows_the_declarations_and_the_models() {
    let error = |from, to| Ir::new(toy::context()).parse(&SQUARES.replace(from, to)).unwrap_err().to_string();
    assert_in_order(&error("residue<5>", "residue<7>"), &["toy.constant", "below the modulus"]);
    assert_in_order(&error("7xi32", "8xi32"), &["toy.tally", "count for each residue"]);
    assert_in_order(&error("toy.yield %next : tensor<7xi32>", "toy.yield"), &["toy.repeat", "passes ()"]);
}

#[test]
fn canonicalization_and_code_motion() {
    let text = toy_opt("squares", "--canonicalize --loop-invariant-code-motion");
    assert_in_order(&text, &["#toy.residue<1>", "toy.wrap %arg1", "toy.add", "toy.repeat"]);
    assert_eq!(text.matches("toy.constant").count(), 1);
}

#[test]
fn constants_flow_around_the_loop() {
    assert_in_order(&toy_opt("powers", "--sccp"), &["#toy.residue<0>", "toy.repeat", "toy.if_zero %"]);
    assert_eq!(toy_opt("powers", "--sccp").matches("toy.mul").count(), 1);
}

#[test]
fn our_own_analysis() {
    assert_in_order(&toy_opt("powers", "--toy-show-residues"), &["remark: one of [1, 2, 4]"]);
}

#[test]
fn value_bounds() {
    let mut ir = Ir::new(toy::context());
    let module = ir.parse(&SQUARES.replace("%next =", "%at = toy.lift %bucket : !toy.ring<7>\n%next =")).unwrap();
    let lift: Lift = module.walk(&ir).find_map(|op| op.cast(&ir)).unwrap();
    let round = lift.op().parent_block(&ir).unwrap().argument(&ir, 0);
    let mut analysis = Analysis::default();
    assert_eq!(analysis.constant_bound(&ir, lift.result(&ir), Side::Upper), Some(6));
    assert_eq!(analysis.constant_bound(&ir, round, Side::Lower), Some(0));
}

#[test]
fn the_loop_updates_its_buffer_in_place() {
    let text = toy_opt("squares", "--one-shot-bufferize=bufferize-function-boundaries");
    assert!(!text.contains("tensor") && !text.contains("memref.alloc"), "{text}");
}

#[test]
fn a_copy_is_made_and_freed_where_needed() {
    assert_in_order(&toy_opt("versions", "--tensors-to-buffers"), &["memref.copy", "toy.if_zero", "memref.dealloc"]);
}

#[test]
fn a_script_unrolls() {
    let text = toy_opt("script", "--transform-interpreter --canonicalize");
    assert_in_order(&text, &["@fourth_power", "arith.constant 4 : index\n    return"]);
}

#[test]
fn lowering_leaves_nothing_of_the_toy() {
    for (program, flags) in [("fibonacci", ""), ("powers", ""), ("squares", ""), ("versions", "--tensors-to-buffers")] {
        let text = toy_opt(program, &format!("{flags} --toy-lower"));
        assert!(!text.contains("toy.") && !text.contains("unrealized"), "{text}");
    }
}

#[test]
fn a_lowered_program_runs_natively() -> Result {
    let mut ir = Ir::new(toy::context());
    let module = ir.parse(include_str!("programs/fibonacci.mlir"))?;
    Pipeline::parse(&ir, "builtin.module(toy-lower)")?.run(&mut ir, module, &mut ())?;
    let mut program = Program::compile(&ir, module, &Options::default())?;
    let results = program.function("fibonacci")?.call(&mut [Array::number(1_000_003i64)])?;
    // Modulo 7 the numbers repeat after 16, and the third is 2.
    assert_eq!(results[0].numbers::<i64>(), Some(&[2][..]));
    Ok(())
}

#[test]
fn the_checker_makes_up_tuples() {
    assert_in_order(&toy_opt("fibonacci", "--cse"), &["checked 2 of 2"]);
}

#[test]
fn the_tutorial_quotes_the_code() {
    let read = |path: &str| std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let code = ["dialect", "files", "folds", "lower", "main", "residues", "tests", "unroll"]
        .map(|name| read(&format!("toy/{name}.rs")))
        .concat();
    let tutorial = read("../docs/tutorial.md");
    let snippets = tutorial.split("```rust").skip(1).filter_map(|rest| rest.split("```").next());
    for line in snippets.flat_map(str::lines) {
        assert!(code.contains(line.trim()), "the compiler has no line '{line}'");
    }
}
