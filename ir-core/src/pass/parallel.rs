//! Runs a nested pipeline on several threads, each of which changes copies of its ops in an arena of its own.

use super::Pipeline;
use crate::{Ir, Op, Point, Result, Traits, on_large_stack, threads};

/// Whether a copy of the op needs nothing else: it is isolated, has no operands or results, and names no symbol.
fn stands_alone(ir: &Ir, op: Op) -> bool {
    let names_symbol = |op: Op| {
        let mut found = false;
        op.for_each_symbol_ref(ir, |_| found = true);
        found
    };
    op.has(ir, Traits::ISOLATED)
        && op.operands(ir).is_empty()
        && op.results(ir).is_empty()
        && !op.walk(ir).any(names_symbol)
}

impl Pipeline {
    /// Runs on the selected ops of each share, with the outcome of running on them in order.
    pub(super) fn run_on_shares(&self, ir: &mut Ir, shares: &[Vec<Op>], verify: bool) -> Result {
        let original = &*ir;
        let work = |ops: &[Op]| {
            let selected = || ops.iter().copied().filter(|op| self.selects(original, *op));
            selected().all(|op| stands_alone(original, op)).then_some(())?;
            let mut own = Ir::new(original.context().clone());
            let copies = on_large_stack(|| {
                let run = |op: Op| {
                    let copy = own.rewriter().import(original, op);
                    self.run_steps(&mut own, copy, &mut (), verify).ok().map(|()| (op, copy))
                };
                selected().map(run).collect::<Option<Vec<_>>>()
            })?;
            Some((own, copies))
        };
        for (ops, outcome) in shares.iter().zip(threads::map(shares, work)) {
            // A share that cannot be copied, or that fails, runs here: its error then leaves the IR as it would.
            let Some((own, copies)) = outcome else {
                ops.iter().try_for_each(|op| {
                    if self.selects(ir, *op) { self.run_steps(ir, *op, &mut (), verify) } else { Ok(()) }
                })?;
                continue;
            };
            let mut rw = ir.rewriter();
            let moved = rw.absorb(own);
            for (op, copy) in copies {
                rw.move_op(moved(copy), Point::Before(op));
                rw.erase_op(op);
            }
        }
        Ok(())
    }
}
