//! The ops' models of the general interfaces.

use purlin_affine::apply;
use purlin_interfaces::*;
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Context, Ir, Op, OpView, Rewriter, Use, Value};
use purlin_shaped::sizes::known;
use purlin_shaped::slice_of;

use crate::Insertion;
use crate::ops::*;
use crate::types::refines;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn purlin_interfaces::SizeQuery, Dim>(&purlin_interfaces::PlainSizeQuery);
    ctx.attach::<dyn InferIntRange, Dim>(&purlin_shaped::dim_range);
    ctx.attach::<dyn Speculation, Dim>(&|ir: &Ir, op: Op| purlin_interfaces::queried_dim(ir, op).is_some());
    ctx.attach_to::<dyn DestinationStyle>(&[Insert::DEF, InsertSlice::DEF], &InitOperand(1));
    ctx.attach_to::<dyn InBounds>(&[Extract::DEF, Insert::DEF], &element_is_in_bounds);
    ctx.attach_to::<dyn InBounds>(&[ExtractSlice::DEF, InsertSlice::DEF], &slice_is_in_bounds);
    ctx.attach_to::<dyn InBounds>(&[Gather::DEF, Scatter::DEF], &|_: &Ir, _| false);
    let size_promises = [Cast::DEF, Bitcast::DEF, Concat::DEF, ExpandShape::DEF, Reshape::DEF, Pad::DEF];
    ctx.attach_to::<dyn InBounds>(&size_promises, &promises_no_size);
    ctx.attach_to::<dyn InBounds>(&[Empty::DEF, Splat::DEF, Generate::DEF], &has_valid_sizes);
    ctx.attach::<dyn Subset, ExtractSlice>(&Model);
    ctx.attach_to::<dyn Subset>(Insertion::DEFS, &Model);
    let sized = [Empty::DEF, Generate::DEF, Splat::DEF, ExtractSlice::DEF, InsertSlice::DEF, ExpandShape::DEF];
    ctx.attach_to::<dyn ReifyShape>(&sized, &Model);
    ctx.attach_to::<dyn ReifyShape>(&[Pad::DEF, Concat::DEF, CollapseShape::DEF], &ComputedSizes);
    register_dim_builder(ctx, |rw, value, dim| value.ty(rw).is_tensor(rw).then(|| Dim::of(rw, value, dim)));
}

fn element_is_in_bounds(ir: &Ir, op: Op) -> bool {
    let operands = &op.operands(ir)[usize::from(op.is::<Insert>(ir))..];
    let is_inside = |(&index, &size): (&Value, &i64)| {
        let bounds = defined_range(ir, index).map(|range| range.bounds(true).map(|bound| bound.to_i64()));
        matches!(bounds, Some([Some(0..), Some(most)]) if most < size)
    };
    operands[1..].iter().zip(operands[0].ty(ir).shape(ir)).all(is_inside)
}

fn slice_is_in_bounds(ir: &Ir, op: Op) -> bool {
    let (slice, shape) = (slice_of(ir, op), Model.container(ir, op).value(ir).ty(ir).shape(ir));
    let part = Model.inserted(ir, op).map_or_else(|| op.result(ir, 0), |part| part.value(ir));
    (!op.is::<Insertion>(ir) || part.ty(ir).has_static_shape(ir)) && purlin_shaped::is_inside(ir, &slice, shape)
}

/// Whether the verifier has compared all the sizes that an op needs to agree.
fn promises_no_size(ir: &Ir, op: Op) -> bool {
    let result = op.result(ir, 0).ty(ir);
    let mut tensors = op.operands(ir).iter().map(|operand| operand.ty(ir)).filter(|ty| ty.is_tensor(ir));
    match op.def(ir) {
        def if def == Cast::DEF => tensors.all(|source| !result.is_ranked(ir) || refines(ir, source, result)),
        _ => {
            // The verifier cannot see a size or an amount of padding that is an operand, or is in a tensor.
            let is_spelled_out = op.is::<Concat>(ir) || op.operands(ir).len() == 1;
            let shrinks = op
                .cast::<Pad>(ir)
                .is_some_and(|pad| pad.static_low(ir).iter().chain(pad.static_high(ir)).any(|&amount| amount < 0));
            is_spelled_out && !shrinks && result.has_static_shape(ir) && tensors.all(|ty| ty.has_static_shape(ir))
        }
    }
}

fn has_valid_sizes(ir: &Ir, op: Op) -> bool {
    op.operands(ir)[usize::from(op.is::<Splat>(ir))..].iter().all(|&size| is_valid_size(ir, size))
}

struct Model;

impl Subset for Model {
    fn container(&self, ir: &Ir, op: Op) -> Use {
        op.operand_use(ir, usize::from(op.is::<Insertion>(ir)))
    }

    fn inserted(&self, ir: &Ir, op: Op) -> Option<Use> {
        op.is::<Insertion>(ir).then(|| op.operand_use(ir, 0))
    }

    fn slice(&self, ir: &Ir, op: Op) -> Option<Slice> {
        Some(slice_of(ir, op))
    }

    fn build_extraction(&self, rw: &mut Rewriter, op: Op) -> Option<Value> {
        let op = op.cast::<Insertion>(rw)?;
        Some(ExtractSlice::typed(rw, op.source(rw).ty(rw), op.dest(rw), &op.slice(rw)).result(rw))
    }
}

impl ReifyShape for Model {
    fn reify_dim(&self, rw: &mut Rewriter, op: Op, _: usize, dim: usize) -> Option<Mixed> {
        let shape = op.result(rw, 0).ty(rw).shape(rw);
        Some(match op.def(rw) {
            def if def == ExtractSlice::DEF => ExtractSlice(op).result_sizes(rw)[dim],
            def if def == ExpandShape::DEF => ExpandShape(op).result_sizes(rw)[dim],
            def if def == InsertSlice::DEF => size_of(rw, InsertSlice(op).dest(rw), dim),
            def if def == Splat::DEF => Mixed::join(shape, Splat(op).dynamic_sizes(rw))[dim],
            _ => Mixed::join(shape, op.operands(rw))[dim],
        })
    }
}

/// For the ops whose sizes are sums or products of those of their operands.
struct ComputedSizes;

impl ReifyShape for ComputedSizes {
    fn reify_dim(&self, rw: &mut Rewriter, op: Op, _: usize, dim: usize) -> Option<Mixed> {
        if let Some(size) = known(op.result(rw, 0).ty(rw).shape(rw)[dim]) {
            return Some(size.into());
        }
        let source = op.operand(rw, 0);
        if let Some(collapse) = op.cast::<CollapseShape>(rw) {
            let factors: MixedList = collapse.groups(rw)[dim].clone().map(|dim| size_of(rw, source, dim)).collect();
            let product = (0..factors.len()).map(AffineExpr::symbol).reduce(|product, factor| product * factor)?;
            return Some(apply(rw, product, &factors));
        }
        let terms: MixedList = match op.cast::<Pad>(rw) {
            Some(pad) => {
                [size_of(rw, source, dim), pad.low_sizes(rw)[dim], pad.high_sizes(rw)[dim]].into_iter().collect()
            }
            None if Concat(op).dim(rw) == dim as i64 => {
                (0..op.operands(rw).len()).map(|at| size_of(rw, op.operand(rw, at), dim)).collect()
            }
            None => {
                let mut sizes = op.operands(rw).iter().filter_map(|input| known(input.ty(rw).shape(rw)[dim]));
                let size = sizes.next().map(Mixed::Static);
                return Some(size.unwrap_or_else(|| size_of(rw, source, dim)));
            }
        };
        Some(apply(rw, (0..terms.len()).map(AffineExpr::dim).sum(), &terms))
    }
}
