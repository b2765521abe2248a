//! Parallel loops as nests of sequential ones, and `--scf-forall-to-for`.

use purlin_ir::pass::{PassDef, per_function};
use purlin_ir::{Point, Rewriter, Value, Values};
use purlin_scf::{For, Forall, Parallel, promote_forall, promote_parallel};

pub(crate) static SCF_FORALL_TO_FOR: PassDef = PassDef {
    name: "scf-forall-to-for",
    summary: "Turn each scf.forall into a nest of scf.for",
    anchor: None,
    options: &[],
    build: |_, _| {
        per_function(|rw, root| {
            for op in root.walk_post_order(rw).filter_map(|op| op.cast::<Forall>(rw)).collect::<Vec<_>>() {
                forall_to_for(rw, op);
            }
            Ok(())
        })
    },
};

/// Replaces `op` by a nest that carries the operands of its last group, and moves it inside as the one iteration that
/// `promote` then dissolves. Returns the loops, outermost first.
fn sequentialize(
    rw: &mut Rewriter,
    op: purlin_ir::Op,
    bounds: [Values; 3],
    promote: impl FnOnce(&mut Rewriter, &[Value]),
) -> Vec<For> {
    const CARRIED: usize = 3;
    let mut loops = Vec::new();
    for dim in 0..bounds[2].len() {
        rw.before(op);
        let inits = Values::from_slice(op.operand_group(rw, CARRIED));
        let new = For::create(rw, bounds.each_ref().map(|list| list[dim]), &inits, |_, _, carried| carried.into());
        for position in 0..inits.len() {
            rw.replace_all_uses(op.result(rw, position), new.results(rw)[position]);
        }
        let terminator = new.terminator(rw).0;
        rw.move_op(op, Point::Before(terminator));
        rw.set_operand_group(op, CARRIED, &Values::from_slice(new.iter_args(rw)));
        rw.set_operands(terminator, &Values::from_slice(op.results(rw)));
        loops.push(new);
    }
    let indices: Values = loops.iter().map(|new| new.induction_variable(rw)).collect();
    promote(rw, &indices);
    loops
}

/// Replaces an `scf.forall` by a nest of loops that carry its shared tensors. Returns them, outermost first.
pub fn forall_to_for(rw: &mut Rewriter, op: Forall) -> Vec<For> {
    rw.before(op.0);
    let bounds = op.bounds(rw).map(|list| list.into_iter().map(|bound| bound.materialize(rw)).collect());
    sequentialize(rw, op.0, bounds, |rw, indices| promote_forall(rw, op, indices))
}

/// Replaces an `scf.parallel` by a nest of loops that carry its reductions. Returns them, outermost first.
pub fn parallel_to_for(rw: &mut Rewriter, op: Parallel) -> Vec<For> {
    let bounds = [0, 1, 2].map(|group| op.0.operand_group(rw, group).into());
    sequentialize(rw, op.0, bounds, |rw, indices| promote_parallel(rw, op, indices))
}
