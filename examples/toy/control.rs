//! How control and values flow through the loop and the branch. Dataflow analyses, code motion, value bounds and
//! bufferization all work from these models.

use std::ops::Range;

use purlin::interfaces::{
    Branch, Carried, Induction, Inductions, Known, LoopLike, RegionBranch, RegionEdge, RegionEdges,
};
use purlin::prelude::*;

use crate::dialect::{IfZero, Repeat, as_residue};

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn RegionBranch, Repeat>(&Model);
    ctx.attach::<dyn LoopLike, Repeat>(&Model);
    ctx.attach::<dyn Branch, IfZero>(&Model);
}

struct Model;

/// From before the loop and from the end of a round alike, the carried values go into the body or out of the loop.
impl RegionBranch for Model {
    fn entry_edges(&self, ir: &Ir, op: Op, _: Known) -> RegionEdges {
        RegionEdge::of_counted_loop(ir, op, 1..op.operands(ir).len(), true, true)
    }

    fn exit_edges(&self, ir: &Ir, op: Op, terminator: Op, _: Known) -> RegionEdges {
        RegionEdge::of_counted_loop(ir, op, 0..terminator.operands(ir).len(), true, true)
    }
}

impl Repeat {
    /// The `toy.yield`.
    pub fn terminator(self, ir: &Ir) -> Op {
        self.body(ir).entry(ir).last_op(ir).expect("the body has a terminator")
    }
}

impl LoopLike for Model {
    fn inductions(&self, ir: &Ir, op: Op) -> Inductions {
        let (variable, count) = (op.region(ir, 0).arguments(ir)[0], Repeat(op).count(ir));
        [Induction { variable, lower: Some(0.into()), upper: Some(count.into()), step: 1.into() }].into()
    }

    fn carried_at(&self, ir: &Ir, op: Op, position: usize) -> Option<Carried> {
        Some(Carried {
            result: Some(*op.results(ir).get(position)?),
            init: op.operand_use(ir, 1 + position),
            argument: op.region(ir, 0).arguments(ir)[1 + position],
            yielded: Some(Repeat(op).terminator(ir).operand_use(ir, position)),
        })
    }

    fn trip_count(&self, ir: &Ir, op: Op) -> Option<u64> {
        Repeat(op).count(ir).constant_int(ir).map(|count| count.try_into().unwrap_or(0))
    }

    fn add_carried(&self, rw: &mut Rewriter, op: Op, init: Value) -> bool {
        let (ty, terminator) = (init.ty(rw), Repeat(op).terminator(rw));
        let argument = rw.add_argument(op.region(rw, 0).entry(rw), ty);
        rw.set_operands(op, &[op.operands(rw), &[init]].concat());
        rw.set_operands(terminator, &[terminator.operands(rw), &[argument]].concat());
        rw.add_results(op, &[ty]);
        true
    }
}

impl Branch for Model {
    fn forwarded(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize> {
        op.operand_range(ir, 1 + successor)
    }

    fn set_forwarded(&self, rw: &mut Rewriter, op: Op, successor: usize, values: &[Value]) {
        rw.set_operand_group(op, 1 + successor, values);
    }

    fn taken(&self, ir: &Ir, op: Op, known: Known) -> Option<usize> {
        // Analyses know a residue, and the interpreter the number that it holds for one.
        let input = known(IfZero(op).input(ir))?;
        Some(usize::from(as_residue(ir, input).or(input.as_i64(ir))? != 0))
    }
}
