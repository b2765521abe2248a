//! What each op declares about its effects and its speculation is held against the interpreter.
//!
//! Every op of the file tests and of some generated programs is put alone into a function whose arguments are its
//! operands, so that it meets values for which its program would never have run it.

use std::cell::RefCell;
use std::collections::HashSet;

use purlin_interfaces::{Function, can_run_unasked, is_removable};
use purlin_interpreter::{CheckOptions, Checker};
use purlin_ir::pass::Observer;
use purlin_ir::{Ir, Mapping, Op, Point, Traits, Value};

use crate::generate::{Kind, programs};
use crate::harness::{for_all, parse};

/// A module with one function, and a copy of `op` in it whose results are unused. Constant operands stay constant.
fn isolate(ir: &mut Ir, op: Op) -> Option<(Op, Op)> {
    let used = op.walk(ir).flat_map(|nested| nested.operands(ir)).copied();
    let mut outside: Vec<Value> = Vec::new();
    for value in used.filter(|value| !value.is_defined_inside(ir, op)) {
        outside.extend((!outside.contains(&value)).then_some(value));
    }
    let (constants, arguments): (Vec<Value>, Vec<Value>) =
        outside.iter().partition(|value| value.constant(ir).is_some());
    let declared = arguments.iter().enumerate().map(|(at, value)| format!("%a{at}: {}", value.ty(ir).display(ir)));
    let module =
        ir.parse(&format!("func.func @alone({}) {{ return }}", declared.collect::<Vec<_>>().join(", "))).ok()?;
    let function = Function::all_in(ir, module)[0];
    let mut mapping = Mapping::of(&arguments, function.arguments(ir));
    let exit = function.returns(ir).next()?;
    let rw = &mut ir.rewriter();
    rw.point = Point::Before(exit);
    for constant in constants {
        rw.clone_op(constant.defining_op(rw)?, &mut mapping);
    }
    let copy = rw.clone_op(op, &mut mapping);
    purlin_ir::verify(rw, module).is_ok().then_some((module, copy))
}

/// Fails if the function does something else after `change`.
fn keeps_meaning(ir: &mut Ir, module: Op, change: impl FnOnce(&mut Ir)) -> Result<(), String> {
    let mut checker = Checker::new(CheckOptions::default());
    let outcome = checker.before_pass(ir, "declarations", module).and_then(|()| {
        change(ir);
        checker.after_pass(ir, "declarations", module)
    });
    outcome.map_err(|error| format!("{}\n{}", error.render(ir, false), module.to_text(ir)))
}

fn check(ir: &mut Ir, op: Op) -> Result<(), String> {
    let Some((module, copy)) = isolate(ir, op) else { return Ok(()) };
    let (is_speculated, is_erased) = (can_run_unasked(ir, copy), is_removable(ir, copy));
    let (exit, name) = (copy.next(ir).expect("a return follows"), copy.name(ir).to_owned());
    if is_erased {
        keeps_meaning(ir, module, |ir| ir.rewriter().erase_op(copy))
            .map_err(|error| format!("'{name}' has an effect that it does not declare: {error}"))?;
    }
    if is_erased && is_speculated {
        let (other, copy) = isolate(ir, op).expect("it was isolated before");
        // Its operands are those of the other function, so all of that body moves over.
        let [from, to] = [other, module].map(|module| Function::all_in(ir, module)[0]);
        let mut mapping = Mapping::of(from.arguments(ir), to.arguments(ir));
        let ops: Vec<Op> = copy.parent_block(ir).into_iter().flat_map(|block| block.ops(ir)).collect();
        let insert = |ir: &mut Ir| {
            let rw = &mut ir.rewriter();
            rw.point = Point::Before(exit);
            ops[..ops.len() - 1].iter().for_each(|&op| _ = rw.clone_op(op, &mut mapping));
        };
        keeps_meaning(ir, module, insert).map_err(|error| format!("'{name}' cannot run unasked: {error}"))?;
    }
    Ok(())
}

/// Checks each op of a program that is unlike those seen before.
fn check_all(text: &str, seen: &mut HashSet<String>) -> Vec<String> {
    let Ok((mut ir, root)) = parse(text) else { return Vec::new() };
    let is_new = |op: &Op| {
        let operands =
            op.operands(&ir).iter().map(|it| (it.ty(&ir).display(&ir).to_string(), it.constant(&ir).is_some()));
        let is_plain = !op.might_have(&ir, Traits::TERMINATOR) && !op.has(&ir, Traits::ISOLATED);
        // A large tensor shows nothing that a small one does not, and takes long to make up.
        let mut values = op.operands(&ir).iter().chain(op.results(&ir));
        is_plain
            && values.all(|it| it.ty(&ir).element_count(&ir).is_none_or(|count| count <= 4096))
            && !op.operands(&ir).is_empty()
            && seen.insert(format!("{} {:?}", op.name(&ir), operands.collect::<Vec<_>>()))
    };
    let ops: Vec<Op> = root.walk(&ir).filter(is_new).collect();
    ops.into_iter().filter_map(|op| check(&mut ir, op).err()).collect()
}

#[test]
fn of_the_ops_in_the_file_tests() {
    let mut seen = HashSet::new();
    let mut faults = Vec::new();
    let mut pending = crate::folders::of_file_tests();
    while let Some(path) = pending.pop() {
        let mut inside: Vec<_> = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        inside.sort();
        pending.extend(inside);
        let text = std::fs::read_to_string(path).unwrap_or_default();
        faults.extend(text.split("// -----").flat_map(|part| check_all(part, &mut seen)));
    }
    assert!(faults.is_empty() && seen.len() > 300, "{} ops:\n{}", seen.len(), faults.join("\n"));
}

#[test]
fn of_generated_ops() {
    for kind in [Kind::Integers, Kind::Tensors, Kind::Networks, Kind::Buffers, Kind::Affine] {
        let seen = RefCell::default();
        for_all(programs(kind), |program| check_all(&program.0, &mut seen.borrow_mut()).pop().map_or(Ok(()), Err));
    }
}
