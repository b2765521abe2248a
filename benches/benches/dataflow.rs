//! Each dataflow analysis.
#![allow(missing_docs, reason = "criterion declares the entry points")]

use criterion::{Criterion, criterion_group, criterion_main};
use purlin_benches::{on_module, settings, shapes};
use purlin_dataflow::*;
use purlin_ir::{Ir, Op};

fn solve(ir: &Ir, root: Op, add: impl FnOnce(&mut Solver)) -> Solution {
    let mut solver = Solver::new(ir, root, Scope::AcrossCalls);
    add(&mut solver);
    solver.solve()
}

fn suite(c: &mut Criterion) {
    for (name, shape) in
        [("blocks", shapes::many_blocks as fn(_) -> _), ("nests", shapes::deep_nests), ("calls", shapes::call_chain)]
    {
        on_module(c, &format!("reachability in {name}"), shape, |ir, root| solve(ir, root, |_| {}));
        on_module(c, &format!("constants in {name}"), shape, |ir, root| {
            solve(ir, root, |solver| _ = solver.add(ConstantPropagation))
        });
        on_module(c, &format!("ranges in {name}"), shape, |ir, root| {
            solve(ir, root, |solver| _ = solver.add(IntRanges))
        });
        on_module(c, &format!("liveness in {name}"), shape, |ir, root| {
            _ = solve(ir, root, |_| {}).backward(ir, &Liveness)
        });
    }
    on_module(c, "block liveness", shapes::many_blocks, |ir, root| BlockLiveness::new(ir, root));
    on_module(c, "view flow", shapes::buffers, |ir, root| ViewFlow::new(ir, root, Scope::AcrossCalls));
    on_module(c, "aliases", shapes::buffers, |ir, root| Aliases::new(ir, root));
    on_module(c, "last writes", shapes::buffers, |ir, root| {
        _ = solve(ir, root, |_| {}).dense(ir, &LastWrite(&Aliases::new(ir, root)))
    });
    on_module(c, "next accesses", shapes::buffers, |ir, root| {
        _ = solve(ir, root, |_| {}).dense(ir, &NextAccess(&Aliases::new(ir, root)))
    });
}

criterion_group!(name = benches; config = settings(); targets = suite);
criterion_main!(benches);
