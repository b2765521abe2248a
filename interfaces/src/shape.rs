//! How the results of an op relate to its shaped operands: views, choices, destinations and sizes.

use std::ops::Range;

use purlin_ir::{Context, DYNAMIC, Ir, Op, Result, Rewriter, Type, Use, Value};

use crate::{EffectKind, Mixed, MixedList, own_effects};

/// An op whose first result is another way to see the memory of one of its operands.
pub trait ViewLike: Sync {
    /// The operand that `result` is a view of, if that result is a view.
    fn source(&self, ir: &Ir, op: Op, result: usize) -> Option<Value>;

    /// Whether the view's aligned pointer may differ from its source's, as that of `memref.view` does.
    fn moves_pointer(&self, _ir: &Ir, _op: Op) -> bool {
        false
    }

    /// Whether each element of the view is another element of its source. A view with a layout of its own choice may
    /// show one element twice, or reach outside its source.
    fn picks_distinct_elements(&self, _ir: &Ir, _op: Op) -> bool {
        true
    }
}

crate::interface!(ViewLike);

/// The model of [`ViewLike`] for an op whose first result is a view of its first operand.
pub struct ViewOfFirstOperand;

impl ViewLike for ViewOfFirstOperand {
    fn source(&self, ir: &Ir, op: Op, result: usize) -> Option<Value> {
        (result == 0).then(|| op.operand(ir, 0))
    }
}

/// The value that this one is directly a view of.
pub fn view_source(ir: &Ir, value: Value) -> Option<Value> {
    let op = value.defining_op(ir)?;
    op.model::<dyn ViewLike>(ir)?.source(ir, op, value.position(ir))
}

/// Whether a value is a view whose op [moves the pointer](ViewLike::moves_pointer).
pub fn has_moved_pointer(ir: &Ir, value: Value) -> bool {
    value.defining_op(ir).is_some_and(|op| op.model::<dyn ViewLike>(ir).is_some_and(|view| view.moves_pointer(ir, op)))
}

/// The source of a view that [picks distinct elements](ViewLike::picks_distinct_elements) of it.
pub fn distinct_view_source(ir: &Ir, value: Value) -> Option<Value> {
    let op = value.defining_op(ir)?;
    let view = op.model::<dyn ViewLike>(ir).filter(|view| view.picks_distinct_elements(ir, op))?;
    view.source(ir, op, value.position(ir))
}

/// An op after which a buffer can be used without being named: through its address, or by a transfer that is still
/// running. Any `fn(&Ir, Op) -> Values` is a model.
pub trait ExposesBuffer: Sync {
    /// The operands that are exposed.
    fn exposed(&self, ir: &Ir, op: Op) -> purlin_ir::Values;
}

crate::interface!(ExposesBuffer);

impl<F: Fn(&Ir, Op) -> purlin_ir::Values + Sync> ExposesBuffer for F {
    fn exposed(&self, ir: &Ir, op: Op) -> purlin_ir::Values {
        self(ir, op)
    }
}

/// The buffers that an op [exposes](ExposesBuffer).
pub fn exposed_by(ir: &Ir, op: Op) -> purlin_ir::Values {
    op.model::<dyn ExposesBuffer>(ir).map(|model| model.exposed(ir, op)).unwrap_or_default()
}

/// An op that decides at run time which of some buffers it frees, and so has no effects that could be listed. Any
/// `fn(&Ir, Op) -> Values` is a model.
pub trait MayFree: Sync {
    /// The operands that it may free.
    fn candidates(&self, ir: &Ir, op: Op) -> purlin_ir::Values;
}

crate::interface!(MayFree);

impl<F: Fn(&Ir, Op) -> purlin_ir::Values + Sync> MayFree for F {
    fn candidates(&self, ir: &Ir, op: Op) -> purlin_ir::Values {
        self(ir, op)
    }
}

/// The operands that an op may free.
pub fn freed_by(ir: &Ir, op: Op) -> purlin_ir::Values {
    if let Some(model) = op.model::<dyn MayFree>(ir) {
        return model.candidates(ir, op);
    }
    let effects = own_effects(ir, op).unwrap_or_default();
    effects.iter().filter(|effect| effect.kind == EffectKind::Free).filter_map(|effect| effect.value).collect()
}

/// An op whose one result is one of two operands.
pub trait SelectLike: Sync {
    /// The condition, the value if it holds, and the value if it does not.
    fn choices(&self, ir: &Ir, op: Op) -> [Value; 3];
}

crate::interface!(SelectLike);

/// An op that writes into its "init" operands. On tensors, each result is the updated init of the same position.
pub trait DestinationStyle: Sync {
    /// The positions of the init operands.
    fn inits(&self, ir: &Ir, op: Op) -> Range<usize>;
}

crate::interface!(DestinationStyle, verify_destinations);

/// The model of [`DestinationStyle`] for an op whose one init is the operand at this position.
pub struct InitOperand(pub usize);

impl DestinationStyle for InitOperand {
    fn inits(&self, _: &Ir, _: Op) -> Range<usize> {
        self.0..self.0 + 1
    }
}

fn verify_destinations(ir: &Ir, op: Op) -> Result {
    let inits = &op.operands(ir)[op.require::<dyn DestinationStyle>(ir)?.inits(ir, op)];
    if let Some(other) = inits.iter().map(|init| init.ty(ir)).find(|ty| !ty.is_tensor(ir) && !ty.is_memref(ir)) {
        purlin_ir::bail!("needs each destination to be a tensor or memref, found {}", other.display(ir));
    }
    let [inits, results] =
        [inits, op.results(ir)].map(|values| values.iter().map(|value| value.ty(ir)).filter(|ty| ty.is_tensor(ir)));
    if !inits.clone().eq(results.clone()) {
        let [inits, results] = [inits, results].map(|types| ir.display_types(&types.collect::<purlin_ir::Types>()));
        purlin_ir::bail!("needs a result for each tensor destination {inits}, found {results}");
    }
    Ok(())
}

/// The init operand that a result updates.
pub fn tied_init(ir: &Ir, result: Value) -> Option<Use> {
    let op = result.defining_op(ir)?;
    op.model::<dyn DestinationStyle>(ir)?
        .inits(ir, op)
        .nth(result.position(ir))
        .map(|position| op.operand_use(ir, position))
}

/// The result that updates an init operand.
pub fn tied_result(ir: &Ir, operand: Use) -> Option<Value> {
    let (op, position) = (operand.user(ir), operand.position(ir));
    let inits = op.model::<dyn DestinationStyle>(ir)?.inits(ir, op);
    op.results(ir).get(position.checked_sub(inits.start)?).copied().filter(|_| inits.contains(&position))
}

/// An op whose results' sizes can be computed from its operands, without running it.
pub trait ReifyShape: Sync {
    /// Builds, at the insertion point, one size of one result. `None` means that nothing was built.
    fn reify_dim(&self, rw: &mut Rewriter, op: Op, result: usize, dim: usize) -> Option<Mixed>;
}

crate::interface!(ReifyShape);

/// Builds all sizes of a ranked result without using that result; `None` if its op cannot give a dynamic one.
pub fn reify_sizes(rw: &mut Rewriter, result: Value) -> Option<MixedList> {
    let (op, ty) = (result.defining_op(rw)?, result.ty(rw));
    let dims = 0..ty.rank(rw);
    dims.map(|dim| match ty.shape(rw)[dim] {
        DYNAMIC => op.model::<dyn ReifyShape>(rw)?.reify_dim(rw, op, result.position(rw), dim),
        size => Some(size.into()),
    })
    .collect()
}

/// Builds the op that reads a dynamic size, if the value is of the dialect's kind of shaped type.
pub type DimBuilder = fn(&mut Rewriter, Value, usize) -> Option<Value>;

/// Says how to read the sizes of a kind of shaped type, for [`size_of`].
pub fn register_dim_builder(ctx: &mut Context, builder: DimBuilder) {
    ctx.extension_mut::<Vec<DimBuilder>>().push(builder);
}

/// One size of a ranked value: static if its type says so, and otherwise read at the insertion point.
///
/// # Panics
/// If no dialect reads the sizes of this kind of type.
pub fn size_of(rw: &mut Rewriter, value: Value, dim: usize) -> Mixed {
    let ty: Type = value.ty(rw);
    if ty.shape(rw)[dim] != DYNAMIC {
        return ty.shape(rw)[dim].into();
    }
    let ctx = rw.context().clone();
    let mut builders = ctx.extension::<Vec<DimBuilder>>().into_iter().flatten();
    builders.find_map(|build| build(rw, value, dim)).expect("a dialect that reads these sizes is registered").into()
}

/// All sizes of a ranked value; see [`size_of`].
pub fn sizes_of(rw: &mut Rewriter, value: Value) -> MixedList {
    (0..value.ty(rw).rank(rw)).map(|dim| size_of(rw, value, dim)).collect()
}
