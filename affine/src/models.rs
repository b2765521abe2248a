//! The ops' models of the general interfaces.

use purlin_interfaces::*;
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Context, Ir, Op, Rewriter, Type, Value, Values};
use smallvec::smallvec;

use crate::applied::has_divisor;
use crate::ops::*;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn PassThrough, If>(&OneOfRegions);
    ctx.attach::<dyn PassThrough, For>(&CarriedLast);
    ctx.attach_to::<dyn MemoryEffects>(&[Load::DEF, VectorLoad::DEF], &EffectsOn(&[(EffectKind::Read, "memref")]));
    ctx.attach_to::<dyn MemoryEffects>(&[Store::DEF, VectorStore::DEF], &EffectsOn(&[(EffectKind::Write, "memref")]));
    ctx.attach::<dyn Speculation, MapOp>(&divides_only_by_constants);
    let control = [For::DEF, If::DEF, Parallel::DEF];
    ctx.attach_to::<dyn Speculation>(&control, &divides_only_by_constants);
    ctx.attach_to::<dyn InBounds>(&control, &has_defined_indices);
    ctx.attach::<dyn InBounds, DelinearizeIndex>(&has_positive_basis);
    ctx.attach::<dyn RegionBranch, For>(&ForModel);
    ctx.attach::<dyn LoopLike, For>(&ForModel);
    ctx.attach::<dyn RegionBranch, If>(&IfModel);
    ctx.attach::<dyn RegionBranch, Parallel>(&RepeatedBody);
    ctx.attach::<dyn LoopLike, Parallel>(&ParallelModel);
}

/// A symbolic divisor could be zero where the program would not have divided, and lowered code traps on that.
fn divides_only_by_constants(ir: &Ir, op: Op) -> bool {
    let is_symbolic = &mut |divisor: &AffineExpr| divisor.as_const().is_none();
    let is_safe = &mut |expr: &AffineExpr| expr.is_pure_affine() || !has_divisor(expr, is_symbolic);
    op.properties(ir).iter().flatten().all(|property| match property.as_set(ir) {
        Some(set) => set.constraints().iter().all(|constraint| is_safe(&constraint.expr)),
        None => property.as_map(ir).is_none_or(|map| map.results().iter().all(&mut *is_safe)),
    })
}

/// A branch on poison is undefined.
fn has_defined_indices(ir: &Ir, op: Op) -> bool {
    op.operands(ir).iter().all(|&operand| operand.ty(ir) != Type::INDEX || !may_be_poison(ir, operand))
}

fn has_positive_basis(ir: &Ir, op: Op) -> bool {
    let is_positive =
        |&size: &Value| defined_range(ir, size).is_some_and(|range| range.bounds(true)[0].to_i64() > Some(0));
    op.operands(ir)[1..].iter().all(is_positive)
}

struct ForModel;

impl RegionBranch for ForModel {
    fn entry_edges(&self, ir: &Ir, op: Op, _: Known) -> RegionEdges {
        let trips = For(op).plain_trip_count(ir);
        let (enters, skips) = (trips != Some(0), trips.is_none_or(|trips| trips == 0));
        RegionEdge::of_counted_loop(ir, op, op.operand_range(ir, 2), enters, skips)
    }

    fn exit_edges(&self, ir: &Ir, op: Op, terminator: Op, _: Known) -> RegionEdges {
        let repeats = For(op).plain_trip_count(ir) != Some(1);
        RegionEdge::of_counted_loop(ir, op, 0..terminator.operands(ir).len(), repeats, true)
    }
}

impl LoopLike for ForModel {
    fn inductions(&self, ir: &Ir, op: Op) -> Inductions {
        let (op, step) = (For(op), For(op).step(ir).into());
        smallvec![Induction {
            variable: op.induction_variable(ir),
            lower: op.lower(ir).as_mixed(),
            upper: op.upper(ir).as_mixed(),
            step
        }]
    }

    fn carried_at(&self, ir: &Ir, op: Op, position: usize) -> Option<Carried> {
        Some(Carried {
            init: op.operand_use(ir, op.operand_range(ir, 2).nth(position)?),
            argument: For(op).carried_arguments(ir)[position],
            yielded: Some(For(op).terminator(ir).operand_use(ir, position)),
            result: Some(op.result(ir, position)),
        })
    }

    fn trip_count(&self, ir: &Ir, op: Op) -> Option<u64> {
        For(op).trip_count(ir)
    }

    fn add_carried(&self, rw: &mut Rewriter, op: Op, init: Value) -> bool {
        let (view, ty) = (For(op), init.ty(rw));
        let with = |values: &[Value], last| values.iter().copied().chain([last]).collect::<Values>();
        view.set_inits(rw, &with(view.inits(rw), init));
        rw.add_results(op, &[ty]);
        let (argument, terminator) = (rw.add_argument(view.body(rw), ty), view.terminator(rw));
        rw.set_operands(terminator, &with(terminator.operands(rw), argument));
        true
    }
}

struct IfModel;

impl RegionBranch for IfModel {
    fn entry_edges(&self, ir: &Ir, op: Op, known: Known) -> RegionEdges {
        let inputs: Option<Vec<_>> = op.operands(ir).iter().map(|&operand| known(operand)?.as_i64(ir)).collect();
        let holds = inputs.and_then(|inputs| If(op).condition(ir).contains(&inputs));
        let possible =
            op.regions(ir).iter().zip([true, false]).filter(|(_, when)| holds.is_none_or(|holds| holds == *when));
        possible.map(|(region, _)| RegionEdge::bare(Some(*region).filter(|region| !region.is_empty(ir)))).collect()
    }

    fn exit_edges(&self, ir: &Ir, op: Op, terminator: Op, _: Known) -> RegionEdges {
        smallvec![RegionEdge::out_of(ir, op, 0..terminator.operands(ir).len())]
    }
}

struct ParallelModel;

impl LoopLike for ParallelModel {
    fn inductions(&self, ir: &Ir, op: Op) -> Inductions {
        let op = Parallel(op);
        let (lower, upper, steps) = (op.lower_bounds(ir), op.upper_bounds(ir), op.steps(ir));
        let induction = |(at, &variable): (usize, _)| Induction {
            variable,
            lower: lower[at].as_mixed(),
            upper: upper[at].as_mixed(),
            step: steps[at].into(),
        };
        op.region(ir).arguments(ir).iter().enumerate().map(induction).collect()
    }
}
