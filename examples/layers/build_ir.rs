//! Builds a function from Rust, with no text, and prints it.

use purlin::dialects::arith::{AddI, Constant};
use purlin::dialects::func::{Func, Return};
use purlin::dialects::scf::For;
use purlin::ir::builtin::Module;
use purlin::ir::{Context, Ir, Result, Type, Values};

/// The text of a function that adds up the indices below its argument.
fn triangle() -> Result<String> {
    let mut ctx = Context::new();
    purlin::dialects::func::register(&mut ctx);
    purlin::dialects::scf::register(&mut ctx);
    let mut ir = Ir::new(ctx);
    let rw = &mut ir.rewriter();

    let module = Module::create(rw);
    rw.at_end(module.body(rw));
    let function = Func::create(rw, rw.name("triangle"), &[Type::INDEX], &[Type::INDEX]);
    let entry = function.entry(rw).expect("a new function has a body");
    rw.at_end(entry);
    let (zero, count, one) = (Constant::index(rw, 0), entry.argument(rw, 0), Constant::index(rw, 1));
    let sum = For::create(rw, [zero, count, one], &[zero], |rw, index, carried| {
        Values::from_slice(&[AddI::build(rw, carried[0], index).result(rw)])
    });
    Return::build(rw, &[sum.results(rw)[0]]);

    purlin::ir::verify(&ir, module.op())?;
    Ok(module.op().to_text(&ir))
}

fn main() -> Result {
    triangle().map(|text| print!("{text}"))
}

#[test]
fn it_is_valid() {
    assert!(triangle().unwrap().contains("arith.addi %arg2, %arg1 : index"));
}
