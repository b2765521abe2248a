//! `--scf-for-loop-canonicalization`: what follows from the bounds of loops, and from loops keeping the sizes of what
//! they carry.

use purlin_affine::{MapOp, Max, Min};
use purlin_interfaces::{Induction, LoopLike, PatternSet, require, tied_init};
use purlin_ir::pass::{PassDef, from_local_fn};
use purlin_ir::{Ir, Op, Rewriter, Value, with_stack};
use purlin_passes::{GreedyOptions, apply_patterns};
use purlin_scf::For;

use crate::extrema::Facts;

/// `--scf-for-loop-canonicalization`.
pub static SCF_FOR_LOOP_CANONICALIZATION: PassDef = PassDef {
    name: "scf-for-loop-canonicalization",
    summary: "Simplify minima, maxima and sizes with what loops guarantee",
    anchor: None,
    options: &[],
    build: |ctx, _| {
        let mut patterns = PatternSet::default();
        patterns.add_for(ctx, &[Min::DEF, Max::DEF], decide_by_loop_bounds);
        patterns.add_for(ctx, &[purlin_tensor::Dim::DEF, purlin_memref::Dim::DEF], size_before_loop);
        from_local_fn(move |rw, root| apply_patterns(rw, root, &patterns, GreedyOptions::for_cleanup()).map(drop))
    },
};

fn induction_of(ir: &Ir, value: Value) -> Option<Induction> {
    let op = value.argument_of(ir)?.parent_op(ir).filter(|op| op.dialect(ir) == "scf")?;
    let model = op.model::<dyn LoopLike>(ir).filter(|model| !model.is_unsigned(ir, op))?;
    model.inductions(ir, op).into_iter().find(|induction| induction.variable == value)
}

/// An induction variable is a whole number of steps from its lower bound, and below its upper one.
fn decide_by_loop_bounds(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (mut facts, mut knows_something) = (Facts::default(), false);
    for induction in op.operands(rw).iter().filter_map(|&operand| induction_of(rw, operand)) {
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

/// Whether a carried value is, at the end of each iteration, an update in place of what it was at the start.
fn keeps_sizes(ir: &Ir, op: For, position: usize) -> bool {
    let earlier = |&value: &Value| match value.defined_by::<For>(ir) {
        Some(inner) => {
            with_stack(|| keeps_sizes(ir, inner, value.position(ir))).then(|| inner.inits(ir)[value.position(ir)])
        }
        None => Some(tied_init(ir, value)?.value(ir)),
    };
    std::iter::successors(Some(op.terminator(ir).values(ir)[position]), earlier)
        .any(|value| value == op.iter_args(ir)[position])
}

/// The size of such a value, inside the loop or after it, is that of the value that the loop starts with.
fn size_before_loop(rw: &mut Rewriter, dim: Op) -> Option<()> {
    let source = dim.operand(rw, 0);
    let op = source.owner_op(rw)?.cast::<For>(rw)?;
    let position = source.position(rw) - usize::from(source.argument_of(rw).is_some());
    require(keeps_sizes(rw, op, position))?;
    rw.set_operand(dim, 0, op.inits(rw)[position]);
    Some(())
}
