//! Signed and unsigned ranges of integers.

use purlin_interfaces::{InferIntRange, IntRange, LoopLike, Mixed};
use purlin_ir::number::ApInt;
use purlin_ir::{Attr, Ir, Op, Value};
use smallvec::SmallVec;

use crate::{Facts, Lattice, SparseForward};

/// Bounds each integer or index, and the elements of each vector or tensor of them. Other values have the fact `None`.
#[derive(Clone, Copy, Debug, Default)]
pub struct IntRanges;

impl Lattice for Option<IntRange> {
    fn join(&mut self, other: &Self) {
        *self = self.as_ref().zip(other.as_ref()).map(|(ours, theirs)| ours.union(theirs));
    }

    /// Each bound that is still moving goes as far as it can.
    fn widen(&mut self, other: &Self) {
        *self = self.take().zip(other.as_ref()).map(|(old, arriving)| {
            let (new, full) = (old.union(arriving), IntRange::full(old.width()));
            let settled = |old: ApInt, new: ApInt, extreme: ApInt| if old == new { old } else { extreme };
            IntRange {
                umin: settled(old.umin, new.umin, full.umin),
                umax: settled(old.umax, new.umax, full.umax),
                smin: settled(old.smin, new.smin, full.smin),
                smax: settled(old.smax, new.smax, full.smax),
            }
        });
    }
}

impl SparseForward for IntRanges {
    type Fact = Option<IntRange>;

    fn unknown(&self, ir: &Ir, value: Value) -> Option<IntRange> {
        IntRange::width_of(ir, value.ty(ir)).map(IntRange::full)
    }

    fn transfer(&self, ir: &Ir, op: Op, facts: &Facts<Self>, results: &mut Vec<Option<IntRange>>) {
        let Some(model) = op.model::<dyn InferIntRange>(ir) else { return };
        let operands: SmallVec<[Option<IntRange>; 3]> = facts.operands().cloned().collect();
        results.extend(op.results(ir).iter().enumerate().map(|(position, result)| {
            let width = IntRange::width_of(ir, result.ty(ir))?;
            Some(model.result_range(ir, op, position, &operands).unwrap_or_else(|| IntRange::full(width)))
        }));
    }

    /// An induction variable is at least its loop's lower bound and below its upper one.
    fn implicit(&self, ir: &Ir, op: Op, value: Value, facts: &Facts<Self>) -> Option<Option<IntRange>> {
        let (model, full) = (op.model::<dyn LoopLike>(ir), self.unknown(ir, value));
        let induction =
            model.and_then(|model| model.inductions(ir, op).into_iter().find(|induction| induction.variable == value));
        let (Some(model), Some(induction), Some(full)) = (model, induction, &full) else { return Some(full) };
        let (signed, width) = (!model.is_unsigned(ir, op), full.width());
        let limit = |bound: Option<Mixed>, end: usize| match bound {
            Some(Mixed::Static(bound)) => Some(ApInt::new(width, bound)),
            Some(Mixed::Dynamic(bound)) => Some(facts.of(bound)?.as_ref().unwrap_or(full).bounds(signed)[end].clone()),
            None => Some(full.bounds(signed)[end].clone()),
        };
        let (first, end) = (limit(induction.lower, 0)?, limit(induction.upper, 1)?);
        let runs = if signed { first.scmp(&end) } else { first.ucmp(&end) }.is_lt();
        runs.then(|| Some(IntRange::between(first, end.sub(&ApInt::one(width)), signed)))
    }

    fn constant(&self, ir: &Ir, value: Value, fact: &Option<IntRange>) -> Option<Attr> {
        let (constant, ty) = (fact.as_ref()?.as_constant()?, value.ty(ir));
        (!ty.is_shaped(ir) || ty.has_static_shape(ir)).then(|| Attr::splat(ir, ty, constant.clone().into()))
    }
}
