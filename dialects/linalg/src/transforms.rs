//! Rewrites that stay within the dialect or lead into it, and their passes.

use purlin_interfaces::{SelectLike, require, sizes_of};
use purlin_ir::affine::AffineMap;
use purlin_ir::pass::{PassDef, per_function};
use purlin_ir::{Attr, Context, Ir, Op, OpState, Rewriter, Traits, Type, Types, Values};
use purlin_passes::{PatternSet, pattern_pass};

use crate::ops::{Generic, Index, Yield};
use crate::{IteratorKind, Structured};

static GENERALIZE: PassDef = PassDef {
    name: "linalg-generalize-named-ops",
    summary: "Rewrite named linalg ops as linalg.generic",
    anchor: None,
    options: &[],
    build: |ctx, _| {
        let mut patterns = PatternSet::default();
        patterns.add(ctx, |rw, op: Structured| (!op.0.is::<Generic>(rw)).then(|| _ = generalize(rw, op)));
        pattern_pass(patterns)
    },
};

static CONVERT_ELEMENTWISE: PassDef = PassDef {
    name: "convert-elementwise-to-linalg",
    summary: "Rewrite elementwise ops on ranked tensors as linalg.generic",
    anchor: None,
    options: &[],
    build: |_, _| {
        per_function(|rw, root| {
            elementwise_to_linalg(rw, root);
            Ok(())
        })
    },
};

pub(crate) fn register(ctx: &mut Context) {
    ctx.register_pass(&GENERALIZE);
    ctx.register_pass(&CONVERT_ELEMENTWISE);
}

/// Replaces a structured op by the `linalg.generic` that it stands for. A generic op is returned as it is.
pub fn generalize(rw: &mut Rewriter, op: Structured) -> Generic {
    if let Some(generic) = op.0.cast(rw) {
        return generic;
    }
    rw.before(op.0);
    let [inputs, inits] = [op.inputs(rw), op.inits(rw)].map(Values::from_slice);
    let maps = op.maps(rw).into_iter().cloned().collect();
    let generic = Generic::of(rw, &inputs, &inits, maps, op.iterators(rw));
    rw.move_blocks(op.0.region(rw, 0), generic.body(rw), None);
    rw.replace_op_with(op.0, generic);
    generic
}

/// Makes loop `i` of the op what loop `order[i]` was. It is `None` unless `order` is a permutation of the loops.
pub fn interchange(rw: &mut Rewriter, op: Generic, order: &[usize]) -> Option<()> {
    let kinds = op.iterator_types(rw);
    require(order.len() == kinds.len() && order.iter().all(|&dim| dim < kinds.len()))?;
    let inverse = AffineMap::permutation(order).inverse_permutation()?;
    let maps: Vec<_> = Structured(op.0).maps(rw).iter().map(|map| Attr::map(rw, map.compose(&inverse))).collect();
    op.set_indexing_maps(rw, &maps);
    op.set_iterator_types(rw, order.iter().map(|&dim| kinds[dim]).collect());
    for index in Structured(op.0).index_ops(rw).collect::<Vec<Index>>() {
        index.set_dim(rw, inverse.results()[index.dim(rw) as usize].as_dim()? as i64);
    }
    Some(())
}

/// Rewrites each elementwise op on ranked tensors in `root` as a `linalg.generic`, which has a destination.
pub fn elementwise_to_linalg(rw: &mut Rewriter, root: Op) {
    for op in root.walk(rw).filter(|&op| is_elementwise_on_tensors(rw, op)).collect::<Vec<_>>() {
        if purlin_interfaces::try_fold(rw, op).is_none() {
            elementwise_to_generic(rw, op);
        }
    }
}

fn is_elementwise_on_tensors(ir: &Ir, op: Op) -> bool {
    let is_ranked_tensor = |ty: &Type| ty.is_tensor(ir) && ty.is_ranked(ir);
    op.has(ir, Traits::ELEMENTWISE) && {
        let operands = op.operand_types(ir);
        // A select on one `i1` picks a whole tensor, and its two choices may differ in their dynamic sizes.
        let picks_whole = op.model::<dyn SelectLike>(ir).is_some_and(|select| {
            let [condition, choice, _] = select.choices(ir, op);
            !condition.ty(ir).is_shaped(ir) && !choice.ty(ir).has_static_shape(ir)
        });
        !picks_whole
            && operands.iter().any(is_ranked_tensor)
            && operands.iter().all(|ty| is_ranked_tensor(ty) || !ty.is_shaped(ir))
            && op.result_types(ir).iter().all(is_ranked_tensor)
    }
}

/// Each result starts from an operand of its type, if there is one, so that it can take over that buffer.
fn elementwise_to_generic(rw: &mut Rewriter, op: Op) -> Option<()> {
    rw.before(op);
    let (inputs, results) = (Values::from_slice(op.operands(rw)), op.result_types(rw));
    let model = *inputs.iter().find(|input| input.ty(rw).is_tensor(rw))?;
    let init = |&ty: &Type| {
        inputs.iter().copied().find(|input| input.ty(rw) == ty).unwrap_or_else(|| {
            let sizes = sizes_of(rw, model);
            let empty = purlin_tensor::Empty::of(rw, &sizes, ty.element(rw));
            purlin_tensor::Cast::to(rw, ty, empty)
        })
    };
    let inits: Values = results.iter().map(init).collect();
    let (rank, operands) = (model.ty(rw).rank(rw), rw.types_of(&[&inputs[..], &inits].concat()));
    let maps = operands.iter().map(|ty| AffineMap::minor_identity(rank, ty.rank(rw))).collect();
    let generic = Generic::of(rw, &inputs, &inits, maps, vec![IteratorKind::Parallel; rank]);
    let elements: Types = operands.iter().map(|ty| ty.element(rw)).collect();
    rw.build_block(generic.body(rw), &elements, |rw, arguments| {
        let mut scalar = OpState::like(rw, op);
        (scalar.operands, scalar.result_types) = (arguments[..inputs.len()].into(), elements[inputs.len()..].into());
        let values = Values::from_slice(rw.create(scalar).results(rw));
        Yield::build(rw, &values);
    });
    rw.replace_op_with(op, generic);
    Some(())
}
