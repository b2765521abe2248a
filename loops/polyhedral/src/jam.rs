//! `--affine-loop-unroll-jam`: unrolls an outer loop, and runs the copies of each inner loop as one.

use purlin_affine::{Apply, For};
use purlin_interfaces::LoopLike;
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::pass::{PassDef, PassOptions, from_local_fn};
use purlin_ir::{Block, Ir, Mapping, Op, Rewriter, Value, Values, ensure};
use purlin_passes::Growth;

use crate::unroll::split_off_remainder;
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
    let guard = check_order(rw, op)?;
    if !growth.take_copies(rw, op.0, factor + 1) {
        return Err("the limit on growth does not allow it");
    }
    guard.protect(rw, &[op.0]);
    if !is_even {
        split_off_remainder(rw, op, factor as i64).ok_or("its bounds do not say which iterations are left over")?;
    }
    op.set_step(rw, wide_step);
    let mut copies = Copies { variable: op.induction_variable(rw), step, mappings: Vec::new() };
    copies.mappings.resize_with(factor as usize - 1, Mapping::default);
    copies.jam(rw, op.body(rw));
    promote_single_iteration(rw, op);
    Ok(())
}

/// Proves that iterations may overlap, given the guard that it returns.
fn check_order(ir: &Ir, op: For) -> Result<Guard, &'static str> {
    if !op.inits(ir).is_empty() {
        return Err("it carries values from one iteration to the next");
    }
    let inner: Vec<For> = op.region(ir).walk(ir).filter_map(|nested| nested.cast(ir)).collect();
    let mut bounds = inner.iter().flat_map(|inner| [inner.lower(ir), inner.upper(ir)]).flat_map(|bound| bound.operands);
    if bounds.any(|bound| bound.is_defined_inside(ir, op.0)) {
        return Err("the bounds of an inner loop vary");
    }
    if inner.is_empty() {
        return Ok(Guard::default());
    }
    let nest = perfect_nest(ir, op);
    let allows = |mut dependences: Dependences| {
        dependences.is_parallel(ir, op) || (nest.len() == inner.len() + 1 && dependences.can_tile(ir, &nest))
    };
    if allows(Dependences::new(ir, op.0)) {
        return Ok(Guard::default());
    }
    if !allows(Dependences::assuming_apart()) {
        return Err("a later iteration may depend on an earlier one");
    }
    Guard::new(ir, op.0, &[op.0]).ok_or("its memrefs may overlap, and cannot be tested")
}

/// The iterations that join the first.
struct Copies {
    variable: Value,
    step: i64,
    /// What each value of the first iteration is in each of the others.
    mappings: Vec<Mapping>,
}

impl Copies {
    fn jam(&mut self, rw: &mut Rewriter, block: Block) {
        let mut run: Vec<Op> = Vec::new();
        for op in block.ops(rw).collect::<Vec<_>>() {
            let inner = op.cast::<For>(rw);
            if inner.is_none() && op.next(rw).is_some() {
                run.push(op);
                continue;
            }
            rw.before(op);
            self.repeat(rw, &std::mem::take(&mut run), op);
            if let Some(inner) = inner {
                self.jam_loop(rw, inner);
            }
        }
    }

    /// Copies ops for each iteration, and defines its variable if they or the operands of `next` need it.
    fn repeat(&mut self, rw: &mut Rewriter, ops: &[Op], next: Op) {
        let mut users = ops.iter().flat_map(|op| op.walk(rw)).chain([next]);
        let needs_variable = users.any(|user| user.operands(rw).contains(&self.variable));
        drop(users);
        for (earlier, mapping) in self.mappings.iter_mut().enumerate() {
            if needs_variable {
                let shifted = AffineMap::new(1, 0, [AffineExpr::Dim(0) + (earlier as i64 + 1) * self.step]);
                mapping.insert(self.variable, Apply::build(rw, &[self.variable], &shifted).result(rw));
            }
            ops.iter().for_each(|&op| _ = rw.clone_op(op, mapping));
        }
    }

    /// An inner loop carries the values of all iterations side by side.
    fn jam_loop(&mut self, rw: &mut Rewriter, inner: For) {
        let model = inner.0.model::<dyn LoopLike>(rw).expect("affine.for is a loop");
        let inits = Values::from_slice(inner.inits(rw));
        for mapping in &mut self.mappings {
            for (position, init) in mapping.values(&inits).into_iter().enumerate() {
                model.add_carried(rw, inner.0, init);
                let added = inner.inits(rw).len() - 1;
                mapping.insert(inner.carried_arguments(rw)[position], inner.carried_arguments(rw)[added]);
                mapping.insert(inner.0.result(rw, position), inner.0.result(rw, added));
            }
        }
        let outside: Vec<Values> = self.mappings.iter().map(|mapping| mapping.values(&[self.variable])).collect();
        purlin_ir::with_stack(|| self.jam(rw, inner.body(rw)));
        let terminator = inner.terminator(rw);
        let mut yielded = Values::from_slice(&terminator.operands(rw)[..inits.len()]);
        for (mapping, outside) in self.mappings.iter_mut().zip(outside) {
            yielded.extend(mapping.values(&terminator.operands(rw)[..inits.len()]));
            mapping.insert(self.variable, outside[0]);
        }
        rw.set_operands(terminator, &yielded);
    }
}
