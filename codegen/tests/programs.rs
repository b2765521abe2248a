//! Native code gives what the interpreter gives: in this process, as an object file and as LLVM IR.

#[path = "../../interpreter/tests/cases/mod.rs"]
mod cases;
mod linked;
mod tables;

use std::process::Command;

use cases::{files, words};
use linked::{Linked, Output};
use purlin_codegen::{Array, Options, Program};
use purlin_interfaces::{Function, Side};
use purlin_interpreter::{Budget, Data, Machine};
use purlin_ir::{Context, Ir, Op, Result};

const UNLIMITED: Budget = Budget { steps: u64::MAX, elements: u64::MAX };

/// What each function prints and gives. With no `route` they run in this process. `None` if the C compiler is missing.
fn run_all(ir: &Ir, module: Op, functions: &[Function], route: Option<Output>) -> Option<Vec<Result<String>>> {
    let described = |function: Function, (results, printed): (Vec<Array>, String)| {
        let mut machine = Machine::new(ir, module, UNLIMITED);
        let spell = |(result, &ty): (&Array, _)| machine.spell(&result.to_datum(ir, ty).unwrap(), ty).unwrap();
        words(&printed, results.iter().zip(function.types(ir, Side::Results)).map(spell))
    };
    let explain = |error: purlin_ir::Diagnostic| error.render(ir, false);
    let Some(output) = route else {
        let (printed, mut outcomes) = (tempfile::NamedTempFile::new().unwrap(), Vec::new());
        let mut program = Program::compile(ir, module, &Options::default()).map_err(explain).unwrap();
        for &function in functions {
            program.print_to(std::fs::File::create(&printed).unwrap());
            let results = program.function(function.name(ir)).unwrap().call(&mut []);
            outcomes.push(
                results.map(|results| described(function, (results, std::fs::read_to_string(&printed).unwrap()))),
            );
        }
        return Some(outcomes);
    };
    Command::new(if let Output::Object = output { "cc" } else { "clang" }).arg("--version").output().ok()?;
    let linked = Linked::build(ir, module, functions, output).map_err(explain).unwrap();
    Some(functions.iter().map(|&function| Ok(described(function, linked.call(ir, function, &mut [])?))).collect())
}

fn programs_give_what_they_should(route: Option<Output>) {
    for file in files(purlin_codegen::register) {
        let (sound, faulty) = (file.cases("GIVES"), file.cases("NATIVELY"));
        let functions: Vec<Function> = sound.iter().chain(&faulty).map(|(function, _)| *function).collect();
        let mut outcomes = run_all(&file.ir, file.module, &functions, route).into_iter().flatten();
        for ((function, expected), found) in sound.into_iter().zip(&mut outcomes) {
            assert_eq!(found.unwrap_or_else(|error| error.to_string()), expected, "@{}", function.name(&file.ir));
        }
        for ((function, expected), found) in faulty.into_iter().zip(outcomes) {
            let is_right = found.as_ref().is_err_and(|error| error.message.contains(expected));
            assert!(is_right, "@{}: {found:?}", function.name(&file.ir));
        }
    }
}

/// Each public function of a module prints what it does in the interpreter.
fn agrees_with_the_interpreter(text: &str, route: Option<Output>) {
    let mut ctx = Context::new();
    purlin_codegen::register(&mut ctx);
    let mut ir = Ir::new(ctx);
    let module = ir.parse(text).unwrap_or_else(|error| panic!("{}", error.render(&ir, false)));
    let functions = Function::all_in(&ir, module);
    for (&function, found) in functions.iter().zip(run_all(&ir, module, &functions, route).into_iter().flatten()) {
        let (mut machine, name) = (Machine::new(&ir, module, UNLIMITED), function.name(&ir));
        let results = machine.call(function, Data::new()).unwrap_or_else(|stop| panic!("@{name}: {stop}"));
        let types = function.types(&ir, Side::Results);
        let results: Vec<_> =
            results.iter().zip(types).map(|(result, &ty)| machine.spell(result, ty).unwrap()).collect();
        // No op promises the sign of a NaN.
        let [found, expected] = [found.unwrap(), words(machine.printed(), results)].map(|it| it.replace("-nan", "nan"));
        assert_eq!(found, expected, "@{name}");
    }
}

macro_rules! on_routes {
    ($($name:ident: $route:expr;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn programs() {
                programs_give_what_they_should($route);
            }

            #[test]
            fn elementwise_ops() {
                agrees_with_the_interpreter(&tables::elementwise_ops(), $route);
            }

            #[test]
            fn kernels() {
                agrees_with_the_interpreter(&tables::kernels(), $route);
            }
        }
    )*};
}

on_routes! {
    in_process: None;
    as_object: Some(Output::Object);
    as_llvm_ir: Some(Output::LlvmIr(None));
    as_portable_llvm_ir: Some(Output::LlvmIr(Some(128)));
}
