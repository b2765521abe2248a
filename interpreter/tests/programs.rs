//! What the stock ops mean, and what the machine stops at.
#![cfg(feature = "default")]

mod cases;

use cases::{File, files, words};
use purlin_interfaces::{Function, Side};
use purlin_interpreter::{Budget, Data, Machine, Run, Stop};

fn all_files() -> Vec<File> {
    files(|ctx| {
        purlin_interpreter::register(ctx);
        purlin_index::register(ctx);
        purlin_math::register(ctx);
    })
}

fn run(file: &File, function: Function) -> Run<String> {
    let mut machine = Machine::new(&file.ir, file.module, Budget { steps: 1_000_000, elements: 100_000 });
    let results = machine.call(function, Data::new())?;
    let types = function.types(&file.ir, Side::Results);
    let spelled = results.iter().zip(types).map(|(result, &ty)| machine.spell(result, ty)).collect::<Run<Vec<_>>>()?;
    Ok(words(machine.printed(), spelled))
}

#[test]
fn each_function_gives_what_it_should() {
    for file in all_files() {
        for (function, expected) in file.cases("GIVES") {
            let found = run(&file, function).unwrap_or_else(|stop| stop.to_string());
            assert_eq!(found, expected, "@{}", function.name(&file.ir));
        }
    }
}

#[test]
fn each_fault_stops_the_run() {
    for file in all_files() {
        for (function, expected) in file.cases("FAILS") {
            let outcome = run(&file, function);
            let is_right = matches!(&outcome, Err(Stop::Undefined(error)) if error.message.contains(expected));
            assert!(is_right, "@{}: {outcome:?}", function.name(&file.ir));
        }
    }
}
