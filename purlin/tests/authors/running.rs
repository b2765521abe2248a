use purlin::interfaces::Function;
use purlin::interpreter::{Budget, Data, Datum, Machine, Stop, register_host_function};

use crate::{assert_says, parse, parse_in};

const BUDGET: Budget = Budget { steps: 1000, elements: 1000 };

#[test]
fn a_host_function_may_borrow() {
    let (ir, module) = parse(
        "func.func @main(%i: index) {
           call @log(%i) : (index) -> ()
           call @log(%i) : (index) -> ()
           return
         }
         func.func private @log(index)",
    );
    let mut calls = 0;
    let mut machine = Machine::new(&ir, module, BUDGET);
    machine.define("log", |_, arguments| {
        calls += arguments.len();
        Ok(Data::new())
    });
    machine.call(Function::all_in(&ir, module)[0], Datum::index(1).into()).unwrap();
    drop(machine);
    assert_eq!(calls, 2);
}

#[test]
fn a_host_function_of_the_context_serves_every_machine() {
    let mut ctx = purlin::context();
    register_host_function(&mut ctx, "echo", |_, arguments| Ok(arguments));
    let (ir, module) = parse_in(
        ctx,
        "func.func @main(%i: index) -> index {
           %0 = call @echo(%i) : (index) -> index
           return %0 : index
         }
         func.func private @echo(index) -> index",
    );
    for number in [3, 4] {
        let main = Function::all_in(&ir, module)[0];
        let results = Machine::new(&ir, module, BUDGET).call(main, Datum::index(number).into()).unwrap();
        assert_eq!(format!("{:?}", results[0]), format!("{:?}", Datum::index(number)));
    }
}

#[test]
fn an_error_says_where_it_was_called_from() {
    let (ir, module) = parse(
        "func.func @main(%i: index) -> index {
           %0 = call @divide(%i) : (index) -> index
           return %0 : index
         }
         func.func @divide(%i: index) -> index {
           %0 = arith.divui %i, %i : index
           return %0 : index
         }",
    );
    let outcome = Machine::new(&ir, module, BUDGET).call(Function::all_in(&ir, module)[0], Datum::index(0).into());
    let Err(Stop::Undefined(error)) = outcome else { panic!() };
    assert_says(&error.render(&ir, false), &[":6:17", "^^^", ":2:17", "called from"]);
}
