//! The ops as control flow and as loops.

use purlin_ir::number::{ApInt, count_trips};
use std::ops::Range;

use purlin_arith::{AddI, Overflow};
use purlin_interfaces::*;
use purlin_ir::{Context, Ir, Op, Region, Rewriter, Value};
use smallvec::smallvec;

use crate::*;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn RegionBranch, For>(&ForModel);
    ctx.attach::<dyn RegionBranch, While>(&WhileModel);
    ctx.attach::<dyn RegionBranch, If>(&Choice(enter_if));
    ctx.attach::<dyn RegionBranch, IndexSwitch>(&Choice(enter_switch));
    ctx.attach::<dyn RegionBranch, ExecuteRegion>(&Choice(|ir, op, _| {
        smallvec![RegionEdge::bare(Some(op.region(ir, 0)))]
    }));
    ctx.attach_to::<dyn RegionBranch>(&[Parallel::DEF, Forall::DEF], &RepeatedBody);
    ctx.attach_to::<dyn PassThrough>(&[If::DEF, IndexSwitch::DEF, ExecuteRegion::DEF], &OneOfRegions);
    ctx.attach_to::<dyn PassThrough>(&[For::DEF, While::DEF], &CarriedLast);
    ctx.attach::<dyn LoopLike, For>(&ForModel);
    ctx.attach::<dyn LoopLike, While>(&WhileModel);
    ctx.attach_to::<dyn LoopLike>(&[Parallel::DEF, Forall::DEF], &GridModel);
    ctx.attach::<dyn DestinationStyle, Forall>(&GridModel);
    ctx.attach::<dyn Speculation, For>(&for_loop_ends);
    ctx.attach_to::<dyn InBounds>(&[For::DEF, If::DEF, IndexSwitch::DEF], &branches_on_defined_values);
}

fn branches_on_defined_values(ir: &Ir, op: Op) -> bool {
    let deciding = if op.is::<For>(ir) { 3 } else { 1 };
    op.operands(ir)[..deciding].iter().all(|&operand| !may_be_poison(ir, operand))
}

/// A loop of unit steps cannot jump over its bound and wrap around.
fn for_loop_ends(ir: &Ir, op: Op) -> bool {
    For(op).step(ir).constant_int(ir) == Some(1)
}

fn all_operands(ir: &Ir, op: Op) -> Range<usize> {
    0..op.operands(ir).len()
}

impl For {
    /// How often the body runs, if what is known decides that.
    pub fn trips(self, ir: &Ir, known: Known) -> Option<u64> {
        let (lower, upper, signed) = (self.lower_bound(ir), self.upper_bound(ir), !self.unsigned_cmp(ir));
        let int = |value| known(value)?.as_int(ir);
        let step = int(self.step(ir));
        if let (Some(lower), Some(upper)) = (int(lower), int(upper)) {
            return count_trips(lower, upper, step, signed);
        }
        let no_wrap = if signed { Overflow::NSW } else { Overflow::NUW };
        let sum = upper.defined_by::<AddI>(ir).filter(|sum| sum.overflow_flags(ir).contains(no_wrap))?;
        let distance = match [sum.lhs(ir), sum.rhs(ir)] {
            [start, distance] | [distance, start] if start == lower => int(distance)?,
            _ => return None,
        };
        count_trips(&ApInt::zero(distance.width()), distance, step, signed)
    }
}

struct ForModel;

impl RegionBranch for ForModel {
    fn entry_edges(&self, ir: &Ir, op: Op, known: Known) -> RegionEdges {
        let trips = For(op).trips(ir, known);
        RegionEdge::of_counted_loop(
            ir,
            op,
            3..op.operands(ir).len(),
            trips != Some(0),
            trips.is_none_or(|trips| trips == 0),
        )
    }

    fn exit_edges(&self, ir: &Ir, op: Op, terminator: Op, known: Known) -> RegionEdges {
        RegionEdge::of_counted_loop(ir, op, all_operands(ir, terminator), For(op).trips(ir, known) != Some(1), true)
    }

    fn invocation_bounds(&self, ir: &Ir, op: Op, _: Region, known: Known) -> InvocationBounds {
        let trips = For(op).trips(ir, known);
        InvocationBounds { at_least: trips.unwrap_or(0), at_most: trips }
    }
}

impl LoopLike for ForModel {
    fn inductions(&self, ir: &Ir, op: Op) -> Inductions {
        let [lower, upper, step] = [0, 1, 2].map(|position| Mixed::from(op.operand(ir, position)));
        smallvec![Induction { variable: For(op).induction_variable(ir), lower: Some(lower), upper: Some(upper), step }]
    }

    fn is_unsigned(&self, ir: &Ir, op: Op) -> bool {
        For(op).unsigned_cmp(ir)
    }

    fn carried_at(&self, ir: &Ir, op: Op, position: usize) -> Option<Carried> {
        Some(Carried {
            argument: *For(op).iter_args(ir).get(position)?,
            init: op.operand_use(ir, 3 + position),
            yielded: Some(For(op).terminator(ir).0.operand_use(ir, position)),
            result: Some(op.result(ir, position)),
        })
    }

    fn trip_count(&self, ir: &Ir, op: Op) -> Option<u64> {
        let view = For(op);
        if view.lower_bound(ir) == view.upper_bound(ir) { Some(0) } else { view.trips(ir, &|value| value.constant(ir)) }
    }

    fn add_carried(&self, rw: &mut Rewriter, op: Op, init: Value) -> bool {
        let (ty, terminator) = (init.ty(rw), For(op).terminator(rw).0);
        let argument = rw.add_argument(For(op).body(rw), ty);
        rw.set_operands(op, &[op.operands(rw), &[init]].concat());
        rw.set_operands(terminator, &[terminator.operands(rw), &[argument]].concat());
        rw.add_results(op, &[ty]);
        true
    }
}

struct WhileModel;

impl RegionBranch for WhileModel {
    fn entry_edges(&self, ir: &Ir, op: Op, _: Known) -> RegionEdges {
        smallvec![RegionEdge::into_region(ir, While(op).before(ir), all_operands(ir, op), 0)]
    }

    fn exit_edges(&self, ir: &Ir, op: Op, terminator: Op, known: Known) -> RegionEdges {
        let Some(condition) = terminator.cast::<Condition>(ir) else {
            return smallvec![RegionEdge::into_region(ir, While(op).before(ir), all_operands(ir, terminator), 0)];
        };
        let (goes_on, operands) =
            (known(condition.condition(ir)).and_then(|known| known.as_bool()), terminator.operand_range(ir, 1));
        let into =
            (goes_on != Some(false)).then(|| RegionEdge::into_region(ir, While(op).after(ir), operands.clone(), 0));
        into.into_iter().chain((goes_on != Some(true)).then(|| RegionEdge::out_of(ir, op, operands))).collect()
    }
}

impl LoopLike for WhileModel {
    fn carried_at(&self, ir: &Ir, op: Op, position: usize) -> Option<Carried> {
        Some(Carried {
            argument: *While(op).before(ir).arguments(ir).get(position)?,
            init: op.operand_use(ir, position),
            yielded: Some(While(op).yield_op(ir).0.operand_use(ir, position)),
            result: None,
        })
    }
}

/// An op that runs at most one of its regions once. The function gives the entry edges.
struct Choice(fn(&Ir, Op, Known) -> RegionEdges);

impl RegionBranch for Choice {
    fn entry_edges(&self, ir: &Ir, op: Op, known: Known) -> RegionEdges {
        self.0(ir, op, known)
    }

    fn exit_edges(&self, ir: &Ir, op: Op, terminator: Op, _: Known) -> RegionEdges {
        smallvec![RegionEdge::out_of(ir, op, all_operands(ir, terminator))]
    }
}

fn enter_if(ir: &Ir, op: Op, known: Known) -> RegionEdges {
    let condition = known(If(op).condition(ir)).and_then(|known| known.as_bool());
    let sides = op.regions(ir).iter().zip([true, false]).filter(|(_, side)| condition != Some(!side));
    sides.map(|(&region, _)| RegionEdge::bare(Some(region).filter(|region| !region.is_empty(ir)))).collect()
}

fn enter_switch(ir: &Ir, op: Op, known: Known) -> RegionEdges {
    let switch = IndexSwitch(op);
    let Some(value) = known(switch.argument(ir)).and_then(|known| known.as_i64(ir)) else {
        return op.regions(ir).iter().map(|&region| RegionEdge::bare(Some(region))).collect();
    };
    let case = switch.cases(ir).iter().position(|&case| case == value);
    smallvec![RegionEdge::bare(Some(case.map_or(switch.default_region(ir), |case| switch.case_regions(ir)[case])))]
}

/// `scf.parallel` and `scf.forall`.
struct GridModel;

/// How often one dimension of a grid runs, if constants or equal bounds decide that.
pub(crate) fn dimension_trips(ir: &Ir, dimension: &Induction) -> Option<u64> {
    let index = |bound: Mixed| bound.constant(ir).map(|bound| ApInt::new(64, bound));
    if dimension.lower? == dimension.upper? {
        return Some(0);
    }
    count_trips(&index(dimension.lower?)?, &index(dimension.upper?)?, index(dimension.step).as_ref(), true)
}

impl LoopLike for GridModel {
    fn inductions(&self, ir: &Ir, op: Op) -> Inductions {
        let values = |group| op.operand_group(ir, group).iter().map(|&value| Mixed::from(value)).collect();
        let [lower, upper, steps] =
            op.cast::<Forall>(ir).map_or_else(|| [0, 1, 2].map(values), |forall| forall.bounds(ir));
        let variables = op.region(ir, 0).arguments(ir);
        let induction = |dim| Induction {
            variable: variables[dim],
            lower: Some(lower[dim]),
            upper: Some(upper[dim]),
            step: steps[dim],
        };
        (0..steps.len()).map(induction).collect()
    }

    fn carried_at(&self, ir: &Ir, op: Op, position: usize) -> Option<Carried> {
        Some(Carried {
            argument: *op.cast::<Forall>(ir)?.shared_outs(ir).get(position)?,
            init: op.operand_use(ir, op.operand_range(ir, 3).start + position),
            yielded: None,
            result: Some(op.result(ir, position)),
        })
    }

    fn trip_count(&self, ir: &Ir, op: Op) -> Option<u64> {
        let trips: Vec<_> = self.inductions(ir, op).iter().map(|dimension| dimension_trips(ir, dimension)).collect();
        if trips.contains(&Some(0)) {
            Some(0)
        } else {
            trips.into_iter().try_fold(1u64, |all, trips| all.checked_mul(trips?))
        }
    }
}

impl DestinationStyle for GridModel {
    fn inits(&self, ir: &Ir, op: Op) -> Range<usize> {
        op.operand_range(ir, 3)
    }
}
