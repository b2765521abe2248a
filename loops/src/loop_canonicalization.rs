//! `--scf-for-loop-canonicalization`: what follows from the bounds of loops, and from loops keeping the sizes of what
//! they carry.

use purlin_affine::{MapOp, Max, Min};
use purlin_interfaces::{induction_of, require};
use purlin_ir::pass::PassDef;
use purlin_ir::{Op, Rewriter};
use purlin_passes::{PatternSet, pattern_pass};
use purlin_scf::For;
use purlin_value_bounds::Analysis;

pub(crate) static SCF_FOR_LOOP_CANONICALIZATION: PassDef = PassDef {
    name: "scf-for-loop-canonicalization",
    summary: "Simplify minima, maxima and sizes with what loops guarantee",
    anchor: None,
    options: &[],
    build: |ctx, _| {
        let mut patterns = PatternSet::default();
        add_loop_canonicalization(&mut patterns, ctx);
        pattern_pass(patterns)
    },
};

/// Adds the patterns that simplify minima, maxima and sizes with what loops guarantee.
pub fn add_loop_canonicalization(patterns: &mut PatternSet, ctx: &purlin_ir::Context) {
    patterns.add_for(ctx, &[Min::DEF, Max::DEF], decide_by_loop_bounds);
    patterns.add_for(ctx, &[purlin_tensor::Dim::DEF, purlin_memref::Dim::DEF], size_before_loop);
}

/// Decides a minimum or maximum of a loop's counter.
fn decide_by_loop_bounds(rw: &mut Rewriter, op: Op) -> Option<()> {
    require(op.operands(rw).iter().any(|&operand| induction_of(rw, operand).is_some()))?;
    let winner = MapOp(op).winner(rw, &mut Analysis::local().anywhere(rw))?;
    MapOp(op).replace_by(rw, &winner);
    Some(())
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
