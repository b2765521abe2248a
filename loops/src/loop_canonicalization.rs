//! `--scf-for-loop-canonicalization`: what follows from the bounds of loops, and from loops keeping the sizes of what
//! they carry.

use purlin_affine::{MapOp, Max, Min};
use purlin_interfaces::{Induction, induction_of, require};
use purlin_ir::pass::PassDef;
use purlin_ir::{Ir, Op, Rewriter, Value};
use purlin_passes::{PatternSet, pattern_pass};
use purlin_scf::For;

use crate::extrema::Facts;

pub(crate) static SCF_FOR_LOOP_CANONICALIZATION: PassDef = PassDef {
    name: "scf-for-loop-canonicalization",
    summary: "Simplify minima, maxima and sizes with what loops guarantee",
    anchor: None,
    options: &[],
    build: |ctx, _| {
        let mut patterns = PatternSet::default();
        patterns.add_for(ctx, &[Min::DEF, Max::DEF], decide_by_loop_bounds);
        patterns.add_for(ctx, &[purlin_tensor::Dim::DEF, purlin_memref::Dim::DEF], size_before_loop);
        pattern_pass(patterns)
    },
};

fn signed_induction(ir: &Ir, value: Value) -> Option<Induction> {
    let op = value.owner_op(ir).filter(|op| op.dialect(ir) == "scf")?;
    induction_of(ir, value).filter(|_| op.cast::<For>(ir).is_none_or(|op| !op.unsigned_cmp(ir)))
}

/// An induction variable is a whole number of steps from its lower bound, and below its upper one.
fn decide_by_loop_bounds(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (mut facts, mut knows_something) = (Facts::default(), false);
    for induction in op.operands(rw).iter().filter_map(|&operand| signed_induction(rw, operand)) {
        let (Some(lower), Some(upper)) = (induction.lower, induction.upper) else { continue };
        let [variable, lower, upper] = [induction.variable.into(), lower, upper].map(|index| facts.form(rw, index));
        if let Some(step) = induction.step.constant(rw).filter(|&step| step > 0) {
            let steps = purlin_presburger::Linear::from(facts.system.add_variable());
            facts.system.require_equal(&variable - &lower, steps * step);
            facts.system.require_at_most(lower, &variable);
            facts.system.require_less(variable, upper);
            knows_something = true;
        }
    }
    require(knows_something)?;
    facts.decide(rw, MapOp(op))
}

/// If a loop keeps the sizes of a carried value, they are those of its init, inside the loop and after it.
fn size_before_loop(rw: &mut Rewriter, dim: Op) -> Option<()> {
    let source = dim.operand(rw, 0);
    let op = source.owner_op(rw)?.cast::<For>(rw)?;
    let position = source.position(rw) - usize::from(source.argument_of(rw).is_some());
    require(op.keeps_sizes(rw, position, None))?;
    rw.set_operand(dim, 0, op.inits(rw)[position]);
    Some(())
}
