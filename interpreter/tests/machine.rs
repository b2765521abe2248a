//! The machine as a library.
#![cfg(all(feature = "arith", feature = "func", feature = "memref", feature = "scf"))]

use purlin_interfaces::Function;
use purlin_interpreter::{Budget, Datum, Machine, Place, Stop};
use purlin_ir::{Context, Ir};

const CLEAR: &str = "
    func.func @clear(%row: memref<4xindex>, %count: index) {
      %c0 = arith.constant 0 : index
      scf.forall (%i) in (%count) {
        memref.store %c0, %row[%i] : memref<4xindex>
      }
      return
    }";

#[test]
fn a_run_that_stops_inside_a_parallel_loop_does_not_spoil_the_next() {
    let mut ctx = Context::new();
    purlin_interpreter::register(&mut ctx);
    let mut ir = Ir::new(ctx);
    let module = ir.parse(CLEAR).unwrap();
    let function = Function::all_in(&ir, module)[0];
    let mut machine = Machine::new(&ir, module, Budget { steps: 1000, elements: 1000 });
    let row: Datum = machine.allocate(function.arguments(&ir)[0].ty(&ir), &[4], Place::Foreign).unwrap().into();
    let mut clear = |count| machine.call(function, [row.clone(), Datum::index(count)].into());
    assert!(matches!(clear(5), Err(Stop::Undefined(error)) if error.message.contains("out of bounds")));
    assert!(clear(4).is_ok_and(|results| results.is_empty()));
}
