//! The ops' models of the general interfaces.

use purlin_interfaces::EffectKind::{Allocate, Free, Read, Write};
use purlin_interfaces::*;
use purlin_ir::Values;
use purlin_ir::{Attr, Context, DYNAMIC, Ir, Op, Rewriter, Value};

use crate::ops::*;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn MemoryEffects, Alloc>(&EffectsOn(&[(Allocate, "memref")]));
    ctx.attach::<dyn MemoryEffects, Alloca>(&stack_allocation);
    ctx.attach::<dyn MemoryEffects, Realloc>(&EffectsOn(&[(Read, "source"), (Free, "source"), (Allocate, "result")]));
    ctx.attach::<dyn MemoryEffects, Dealloc>(&EffectsOn(&[(Free, "memref")]));
    ctx.attach::<dyn MemoryEffects, Load>(&EffectsOn(&[(Read, "memref")]));
    ctx.attach::<dyn MemoryEffects, Store>(&EffectsOn(&[(Write, "memref")]));
    ctx.attach::<dyn MemoryEffects, CopyBuffer>(&EffectsOn(&[(Read, "source"), (Write, "target")]));
    ctx.attach::<dyn MemoryEffects, Reshape>(&EffectsOn(&[(Read, "shape")]));
    let updates = [AtomicRmw::DEF, GenericAtomicRmw::DEF];
    ctx.attach_to::<dyn MemoryEffects>(&updates, &EffectsOn(&[(Read, "memref"), (Write, "memref")]));
    ctx.attach::<dyn MemoryEffects, DmaStart>(&transfer);
    ctx.attach::<dyn MemoryEffects, DmaWait>(&EffectsOn(&[(Read, "tag"), (Write, "tag")]));
    ctx.attach::<dyn SizeQuery, Dim>(&PlainSizeQuery);
    ctx.attach_to::<dyn BufferDefinition>(&[Alloc::DEF, Cast::DEF, GetGlobal::DEF, SubView::DEF, View::DEF], &Model);
    ctx.attach::<dyn InferIntRange, Dim>(&purlin_shaped::dim_range);
    ctx.attach::<dyn Speculation, Dim>(&|ir: &Ir, op: Op| purlin_interfaces::queried_dim(ir, op).is_some());
    let views = [
        AssumeAlignment::DEF,
        Cast::DEF,
        CollapseShape::DEF,
        ExpandShape::DEF,
        ExtractStridedMetadata::DEF,
        MemorySpaceCast::DEF,
        ReinterpretCast::DEF,
        Reshape::DEF,
        SubView::DEF,
        Transpose::DEF,
        View::DEF,
    ];
    ctx.attach_to::<dyn ViewLike>(&views, &ViewModel);
    ctx.attach::<dyn ExposesBuffer, ExtractAlignedPointerAsIndex>(&exposed_address);
    ctx.attach::<dyn ExposesBuffer, DmaStart>(&|ir: &Ir, op: Op| -> Values {
        op.operands(ir).iter().copied().filter(|operand| operand.ty(ir).is_memref(ir)).collect()
    });
    ctx.attach_to::<dyn InBounds>(&views, &view_is_valid);
    ctx.attach::<dyn InBounds, DistinctObjects>(&|_: &Ir, _| false);
    ctx.attach::<dyn ViewLike, DistinctObjects>(&Model);
    ctx.attach::<dyn RegionBranch, AllocaScope>(&Model);
    ctx.attach::<dyn ReifyShape, ExpandShape>(&Model);
    register_dim_builder(ctx, |rw, value, dim| value.ty(rw).is_memref(rw).then(|| Dim::of(rw, value, dim)));
}

struct ViewModel;

impl ViewLike for ViewModel {
    fn source(&self, ir: &Ir, op: Op, result: usize) -> Option<Value> {
        ViewOfFirstOperand.source(ir, op, result)
    }

    fn moves_pointer(&self, ir: &Ir, op: Op) -> bool {
        op.is::<View>(ir)
    }

    fn picks_distinct_elements(&self, ir: &Ir, op: Op) -> bool {
        let Some(subview) = op.cast::<SubView>(ir) else {
            return !op.is::<ReinterpretCast>(ir) && !op.is::<ExtractStridedMetadata>(ir);
        };
        subview.slice(ir).strides.iter().all(|stride| stride.constant(ir).is_some_and(|stride| stride != 0))
    }
}

/// An address that is only compared gives no access to its buffer.
fn exposed_address(ir: &Ir, op: Op) -> Values {
    let is_only_compared = op.result(ir, 0).users(ir).all(|user| user.is::<purlin_arith::CmpI>(ir));
    if is_only_compared { Values::new() } else { op.operands(ir).into() }
}

fn stack_allocation(ir: &Ir, op: Op) -> Effects {
    [Effect { resource: Resource::STACK, ..Effect::new(Allocate, op.result(ir, 0)) }].into_iter().collect()
}

/// Whether the verifier has checked all that a view promises about its source.
fn view_is_valid(ir: &Ir, op: Op) -> bool {
    let (from, to) = purlin_shaped::conversion_types(ir, op);
    let has_static_strides = || from.strides_and_offset(ir).is_some_and(|(strides, _)| !strides.contains(&DYNAMIC));
    match op.def(ir) {
        def if def == SubView::DEF => purlin_shaped::is_inside(ir, &SubView(op).slice(ir), from.shape(ir)),
        def if def == Cast::DEF => !to.is_ranked(ir) || crate::types::cast_only_forgets(ir, from, to),
        def if def == CollapseShape::DEF => {
            from.layout(ir).is_none() || from.has_static_shape(ir) && has_static_strides()
        }
        def if def == ExpandShape::DEF => from.has_static_shape(ir) && op.operands(ir).len() == 1,
        def if def == ReinterpretCast::DEF => op.operands(ir).len() == 1,
        def => ![AssumeAlignment::DEF, Reshape::DEF, View::DEF].contains(&def),
    }
}

fn transfer(ir: &Ir, op: Op) -> Effects {
    let effects = DmaStart(op).parts(ir).map(|parts| [(Read, parts.source), (Write, parts.target), (Write, parts.tag)]);
    effects.into_iter().flatten().map(|(kind, operands)| Effect::new(kind, operands[0])).collect()
}

struct Model;

impl BufferDefinition for Model {
    fn given_size(&self, ir: &Ir, op: Op, dim: usize) -> Option<Mixed> {
        require(!op.is::<Cast>(ir) && !op.is::<GetGlobal>(ir))?;
        crate::given_size(ir, op.result(ir, 0), dim)
    }

    fn constant_contents(&self, ir: &Ir, op: Op) -> Option<Attr> {
        crate::constant_contents(ir, op.result(ir, 0))
    }

    fn uncast(&self, ir: &Ir, op: Op) -> Option<Value> {
        crate::uncast(ir, op.result(ir, 0))
    }
}

impl ViewLike for Model {
    fn source(&self, ir: &Ir, op: Op, result: usize) -> Option<Value> {
        Some(op.operand(ir, result))
    }
}

impl RegionBranch for Model {
    fn entry_edges(&self, ir: &Ir, op: Op, _: Known) -> RegionEdges {
        [RegionEdge::bare(Some(op.region(ir, 0)))].into_iter().collect()
    }

    fn exit_edges(&self, ir: &Ir, op: Op, terminator: Op, _: Known) -> RegionEdges {
        [RegionEdge::out_of(ir, op, 0..terminator.operands(ir).len())].into_iter().collect()
    }
}

impl ReifyShape for Model {
    fn reify_dim(&self, rw: &mut Rewriter, op: Op, _: usize, dim: usize) -> Option<Mixed> {
        Some(ExpandShape(op).result_sizes(rw)[dim])
    }
}
