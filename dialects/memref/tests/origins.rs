//! Where buffers come from.

use purlin_dataflow::{Origin, Origins};
use purlin_ir::{Context, Ir, Value};

/// The two arguments of a function, and then its other memrefs.
fn memrefs(assume_no_overlap: bool) -> (Ir, Origins, Vec<Value>) {
    let mut ctx = Context::new();
    ctx.assume_no_overlap = assume_no_overlap;
    purlin_func::register(&mut ctx);
    purlin_memref::register(&mut ctx);
    let mut ir = Ir::new(ctx);
    let text = "memref.global @table : memref<4xi32>
                func.func @f(%a: memref<4xi32>, %b: memref<4xi32>, %c: i1) {
                  %table = memref.get_global @table : memref<4xi32>
                  %picked = arith.select %c, %a, %b : memref<4xi32>
                  %own = memref.alloc() : memref<4xi32>
                  %view = memref.cast %own : memref<4xi32> to memref<?xi32>
                  return
                }";
    let module = ir.parse(text).unwrap();
    let defined =
        module.walk(&ir).flat_map(|op| op.blocks(&ir).flat_map(|block| block.arguments(&ir)).chain(op.results(&ir)));
    let values = defined.copied().filter(|value| value.ty(&ir).is_memref(&ir)).collect();
    let origins = Origins::new(&ir, module);
    (ir, origins, values)
}

#[test]
fn only_what_a_caller_gives_may_overlap() {
    let (ir, mut origins, values) = memrefs(false);
    let [a, b, table, picked, own, view] = values[..] else { panic!() };
    assert_eq!(Origin::of(&ir, view), Origin::Allocation(own));
    assert!(matches!(Origin::of(&ir, table), Origin::Global(_)));
    assert!([b, table, picked].iter().all(|&other| origins.may_overlap(&ir, a, other)));
    assert!([a, table, picked].iter().all(|&other| !origins.may_overlap(&ir, view, other)));
    assert!(origins.is_private(&ir, Origin::of(&ir, view)));
}

#[test]
fn a_promise_keeps_arguments_apart() {
    let (ir, mut origins, values) = memrefs(true);
    let [a, b, table, picked, ..] = values[..] else { panic!() };
    assert!(!origins.may_overlap(&ir, a, b) && !origins.may_overlap(&ir, a, table));
    assert!(origins.may_overlap(&ir, a, picked));
}
