//! Distances and directions of dependences.

use std::cmp::Ordering;

use purlin_affine::Access;
use purlin_ir::{Context, Ir};
use purlin_polyhedral::{Dependences, Distance};

/// For each depth, the distances from a store of `[%i, %j]` to a later load of `subscripts`, in a 10 by 10 nest.
fn distances(subscripts: &str) -> Vec<Option<Vec<Distance>>> {
    let mut ctx = Context::new();
    purlin_polyhedral::register(&mut ctx);
    let mut ir = Ir::new(ctx);
    let text = format!(
        "%m = memref.alloc() : memref<40x40xi8>
         %x = arith.constant 0 : i8
         affine.for %i = 0 to 10 {{
           affine.for %j = 0 to 10 {{
             affine.store %x, %m[%i, %j] : memref<40x40xi8>
             affine.load %m[{subscripts}] : memref<40x40xi8>
           }}
         }}"
    );
    let module = ir.parse(&text).unwrap();
    let accesses: Vec<Access> = module.walk(&ir).filter_map(|op| op.cast(&ir)).collect();
    (0..3)
        .map(|depth| Dependences::default().find(&ir, accesses[0], accesses[1], depth).map(|found| found.distances()))
        .collect()
}

fn between(min: i64, max: i64) -> Distance {
    Distance { min: Some(min), max: Some(max) }
}

#[test]
fn the_outermost_loop_with_a_distance_carries_it() {
    assert_eq!(distances("%i - 2, %j + 1"), [Some(vec![between(2, 2), between(-1, -1)]), None, None]);
    assert_eq!(distances("%i, %j - 3"), [None, Some(vec![between(0, 0), between(3, 3)]), None]);
    assert_eq!(distances("%i, %j"), [None, None, Some(vec![between(0, 0); 2])]);
}

#[test]
fn a_transposed_read_has_a_range_of_distances() {
    let carried = distances("%j, %i").remove(0).unwrap();
    assert_eq!(carried, [between(1, 9), between(-9, -1)]);
    assert_eq!([carried[0].direction(), carried[1].direction()], [Some(Ordering::Less), Some(Ordering::Greater)]);
}

#[test]
fn elements_that_the_loops_never_write_are_independent() {
    assert_eq!(distances("%i + 10, %j"), [None, None, None]);
}
