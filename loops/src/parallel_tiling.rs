//! `--scf-parallel-loop-tiling`.

use purlin_affine::{AppliedMap, Min};
use purlin_arith::{AddI, AndI, CmpI, CmpIPredicate, Constant, MulI};
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::pass::{PassDef, PassOptions, per_function};
use purlin_ir::{Ir, Rewriter, Value, Values, ensure};
use purlin_scf::{If, Parallel};

#[derive(PassOptions)]
struct TilingOptions {
    /// The tile size of each dimension; 1 for those past the list.
    parallel_loop_tile_sizes: Vec<i64>,
    /// Give all tiles one size, and test in the body whether an iteration is inside the loop.
    no_min_max_bounds: bool,
}

pub(crate) static PASS: PassDef = PassDef {
    name: "scf-parallel-loop-tiling",
    summary: "Tile the innermost scf.parallel loops that reduce nothing",
    anchor: None,
    options: TilingOptions::DECLARED,
    build: |_, options| {
        let TilingOptions { parallel_loop_tile_sizes: sizes, no_min_max_bounds } = options.read()?;
        ensure!(sizes.iter().all(|&size| size > 0), "'parallel-loop-tile-sizes' must be positive");
        per_function(move |rw, root| {
            let is_innermost = |op: &Parallel| !op.region(rw).walk(rw).any(|nested| nested.is::<Parallel>(rw));
            let loops = root.walk(rw).filter_map(|op| op.cast::<Parallel>(rw)).filter(is_innermost);
            for op in loops.filter(|op| op.0.results(rw).is_empty()).collect::<Vec<_>>() {
                tile(rw, op, &sizes, no_min_max_bounds);
            }
            Ok(())
        })
    },
};

/// Whether the iterations of one dimension are known to fill their tiles.
fn fills_tiles(ir: &Ir, op: Parallel, dim: usize, size: i64) -> bool {
    let bounds = [op.lower_bounds(ir), op.upper_bounds(ir), op.steps(ir)].map(|list| list[dim].constant_int(ir));
    let [Some(lower), Some(upper), Some(step @ 1..)] = bounds else { return false };
    (i128::from(upper) - i128::from(lower) + i128::from(step) - 1) / i128::from(step) % i128::from(size) == 0
}

fn tile(rw: &mut Rewriter, op: Parallel, given: &[i64], tests_in_body: bool) {
    let [lowers, uppers, steps] = [op.lower_bounds(rw), op.upper_bounds(rw), op.steps(rw)].map(Values::from_slice);
    let sizes: Vec<i64> = (0..steps.len()).map(|dim| given.get(dim).copied().unwrap_or(1)).collect();
    let overflows =
        |(step, size): (&Value, &i64)| step.constant_int(rw).is_some_and(|it| it.checked_mul(*size).is_none());
    if steps.iter().zip(&sizes).any(overflows) {
        return;
    }
    let is_full: Vec<bool> = (0..steps.len()).map(|dim| fills_tiles(rw, op, dim, sizes[dim])).collect();
    rw.before(op.0);
    let zeros = Values::from_elem(Constant::index(rw, 0), steps.len());
    let constants: Values = sizes.iter().map(|&size| Constant::index(rw, size)).collect();
    let spans: Values =
        steps.iter().zip(constants).map(|(&step, size)| MulI::build(rw, step, size).result(rw)).collect();
    Parallel::create(rw, [&lowers, &uppers, &spans], |rw, starts| {
        let [d0, d1, d2] = [0, 1, 2].map(AffineExpr::dim);
        let at_most_the_rest = AffineMap::new(3, 0, [d0, d1 - d2]);
        let end = |dim: usize| {
            if is_full[dim] || tests_in_body {
                return spans[dim];
            }
            AppliedMap::new(&at_most_the_rest, &[spans[dim], uppers[dim], starts[dim]]).build(rw, Min::DEF)
        };
        let ends: Values = (0..steps.len()).map(end).collect();
        Parallel::create(rw, [&zeros, &ends, &steps], |rw, offsets| {
            let indices: Values = offsets.iter().zip(starts).map(|(&a, &b)| AddI::build(rw, a, b).result(rw)).collect();
            let partial = (0..steps.len()).filter(|&dim| tests_in_body && !is_full[dim]);
            let tests: Values =
                partial.map(|dim| CmpI::build(rw, indices[dim], uppers[dim], CmpIPredicate::Slt).result(rw)).collect();
            match tests.into_iter().reduce(|a, b| AndI::build(rw, a, b).result(rw)) {
                Some(is_inside) => _ = If::when(rw, is_inside, |rw| move_body(rw, op, &indices)),
                None => move_body(rw, op, &indices),
            }
        });
    });
    rw.erase_op(op.0);
}

fn move_body(rw: &mut Rewriter, op: Parallel, indices: &[Value]) {
    let terminator = op.terminator(rw).0;
    rw.inline_block(op.body(rw), rw.point, indices);
    rw.erase_op(terminator);
}
