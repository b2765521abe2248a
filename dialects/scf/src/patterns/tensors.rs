//! Canonical forms that carry what is known of a tensor's shape through a loop.

use purlin_interfaces::{require, tied_init};
use purlin_ir::{Context, Ir, Point, Rewriter, Type, Use, Value, with_stack};
use purlin_passes::PatternSet;
use purlin_shaped::{may_fit, slice_of};
use purlin_tensor::{Cast, Dim, ParallelInsertSlice, more_static_source};

use crate::{For, Forall};

pub(super) fn add(set: &mut PatternSet, ctx: &Context) {
    set.add(ctx, carry_refined_tensor);
    set.add(ctx, share_refined_tensor);
    set.add(ctx, size_of_shared_tensor);
}

/// The source of a cast that only forgets sizes.
fn refined_source(ir: &Ir, value: Value) -> Option<Value> {
    more_static_source(ir, value).filter(|source| source.ty(ir) != value.ty(ir))
}

/// Gives a value a more exact type, and casts it back for the uses that `needs_old` picks.
fn refine(rw: &mut Rewriter, value: Value, ty: Type, needs_old: impl Fn(&Ir, Use) -> bool) {
    let old = value.ty(rw);
    rw.set_type(value, ty);
    let cast = rw.at(Point::after_definition(rw, value), |rw| Cast::build(rw, old, value));
    rw.replace_uses_if(value, cast.dest(rw), |ir, operand| operand.user(ir) != cast.0 && needs_old(ir, operand));
}

impl For {
    /// Whether each iteration yields, at `position`, a tensor that has the sizes of the one that it received. Given
    /// that the first has the sizes of `known`, it is also enough to yield a value of that type.
    pub fn keeps_sizes(self, ir: &Ir, position: usize, known: Option<Type>) -> bool {
        let same_sized = |&value: &Value| {
            if let Some(inner) = value.defined_by::<For>(ir) {
                let position = value.position(ir);
                return with_stack(|| inner.keeps_sizes(ir, position, known)).then(|| inner.inits(ir)[position]);
            }
            let cast = value.defined_by::<Cast>(ir).map(|cast| cast.source(ir));
            cast.or_else(|| Some(tied_init(ir, value)?.value(ir)))
        };
        let (received, yielded) = (self.iter_args(ir)[position], self.terminator(ir).values(ir)[position]);
        std::iter::successors(Some(yielded), same_sized).any(|value| value == received || Some(value.ty(ir)) == known)
    }
}

fn carry_refined_tensor(rw: &mut Rewriter, op: For) -> Option<()> {
    let (position, source) = op.inits(rw).iter().enumerate().find_map(|(position, &init)| {
        op.results(rw)[position].only_use(rw)?;
        let source = refined_source(rw, init)?;
        op.keeps_sizes(rw, position, Some(source.ty(rw))).then_some((position, source))
    })?;
    let (ty, terminator) = (source.ty(rw), op.terminator(rw).0);
    rw.set_operand(op.0, 3 + position, source);
    refine(rw, op.iter_args(rw)[position], ty, |_, _| true);
    refine(rw, op.results(rw)[position], ty, |_, _| true);
    rw.before(terminator);
    let yielded = terminator.operand(rw, position);
    let yielded = Cast::build(rw, ty, yielded).dest(rw);
    rw.set_operand(terminator, position, yielded);
    Some(())
}

fn share_refined_tensor(rw: &mut Rewriter, op: Forall) -> Option<()> {
    let is_destination =
        |ir: &Ir, operand: Use| operand.user(ir).is::<ParallelInsertSlice>(ir) && operand.position(ir) == 1;
    let (position, source) = op.outputs(rw).iter().enumerate().find_map(|(position, &output)| {
        let source = refined_source(rw, output)?;
        // A static slice that the exact type would show to be outside is invalid, even if it never runs.
        let mut writes = op.shared_outs(rw)[position].uses(rw).filter(|operand| is_destination(rw, *operand));
        writes
            .all(|write| may_fit(&slice_of(rw, write.user(rw)), source.ty(rw).shape(rw)))
            .then_some((position, source))
    })?;
    rw.set_operand(op.0, op.0.operand_range(rw, 3).start + position, source);
    refine(rw, op.shared_outs(rw)[position], source.ty(rw), |ir, operand| !is_destination(ir, operand));
    refine(rw, op.results(rw)[position], source.ty(rw), |_, _| true);
    Some(())
}

fn size_of_shared_tensor(rw: &mut Rewriter, dim: Dim) -> Option<()> {
    require(dim.source(rw).defined_by::<Forall>(rw).is_some())?;
    dim.set_source(rw, tied_init(rw, dim.source(rw))?.value(rw));
    Some(())
}
