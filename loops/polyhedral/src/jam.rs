//! `--affine-loop-unroll-jam`: unrolls an outer loop, and runs the copies of each inner loop as one.

use purlin_affine::For;
use purlin_ir::pass::{PassDef, PassOptions, from_local_fn};
use purlin_ir::{Ir, Rewriter, ensure};
use purlin_passes::{Growth, Jam};

use crate::unroll::{advance, split_off_remainder};
use crate::versions::Guard;
use crate::{Dependences, perfect_nest, promote_single_iteration};

#[derive(PassOptions)]
struct JamOptions {
    /// How many iterations of the outer loop run together.
    #[option(name = "unroll-jam-factor", default = "4")]
    factor: u32,
}

pub(crate) static PASS: PassDef = PassDef {
    name: "affine-loop-unroll-jam",
    summary: "Unroll outermost affine loops into their inner ones, where their dependences allow it",
    anchor: Some("func.func"),
    options: JamOptions::DECLARED,
    build: |_, options| {
        let JamOptions { factor } = options.read()?;
        ensure!(factor > 0, "'unroll-jam-factor' must be positive");
        from_local_fn(move |rw, root| {
            let mut growth = Growth::of(rw, root);
            for op in root.region(rw, 0).ops(rw).filter_map(|op| op.cast::<For>(rw)).collect::<Vec<_>>() {
                if let Err(reason) = unroll_and_jam(rw, op, factor.into(), &mut growth) {
                    tracing::debug!(target: "decision", reason, "a loop is not jammed");
                }
            }
            Ok(())
        })
    },
};

/// Makes each iteration of `op` do the work of `factor`, inside one copy of each inner loop. Otherwise it changes
/// nothing, and the error says why.
pub fn unroll_and_jam(rw: &mut Rewriter, op: For, factor: u64, growth: &mut Growth) -> Result<(), &'static str> {
    let factor = op.trip_count(rw).map_or(factor, |trips| factor.min(trips));
    if factor < 2 {
        promote_single_iteration(rw, op);
        return Ok(());
    }
    let step = op.step(rw);
    let wide_step = i64::try_from(factor).ok().and_then(|it| it.checked_mul(step)).ok_or("its step would overflow")?;
    let is_even = op.runs_a_multiple_of(rw, factor);
    if !is_even && (op.lower(rw).map.num_results() > 1 || op.upper(rw).map.num_results() > 1) {
        return Err("its bounds do not say which iterations are left over");
    }
    let jam = Jam::new(rw, op.body(rw))?;
    let guard = check_order(rw, op)?;
    if !growth.take_copies(rw, op.0, factor + 1) {
        return Err("the limit on growth does not allow it");
    }
    guard.protect(rw, &[op.0], &mut Default::default());
    if !is_even {
        split_off_remainder(rw, op, factor as i64).ok_or("its bounds do not say which iterations are left over")?;
    }
    op.set_step(rw, wide_step);
    jam.apply(rw, factor, |rw, variable, copy| advance(rw, variable, copy as i64 * step));
    promote_single_iteration(rw, op);
    Ok(())
}

/// Proves that iterations may overlap, given the guard that it returns.
fn check_order(ir: &Ir, op: For) -> Result<Guard, &'static str> {
    let inner = op.region(ir).walk(ir).filter(|nested| nested.is::<For>(ir)).count();
    if inner == 0 {
        return Ok(Guard::default());
    }
    let nest = perfect_nest(ir, op);
    let allows = |mut dependences: Dependences| {
        dependences.has_independent_accesses(ir, op) || (nest.len() == inner + 1 && dependences.can_tile(ir, &nest))
    };
    if allows(Dependences::new(ir, op.0)) {
        return Ok(Guard::default());
    }
    if !allows(Dependences::assuming_apart()) {
        return Err("a later iteration may depend on an earlier one");
    }
    Guard::new(ir, op.0, &[op.0]).ok_or("its memrefs may overlap, and cannot be tested")
}
