//! The vector ops that the lowering to rows cannot take as they are.

use purlin_arith::{Constant, ExtF, ExtSI};
use purlin_func::Func;
use purlin_interfaces::require;
use purlin_ir::affine::AffineMap;
use purlin_ir::{Ir, Limit, Op, Rewriter, Type, Value};
use purlin_linalg::{Generic, IteratorKind};
use purlin_memref as memref;
use purlin_passes::PatternSet;
use purlin_vector::{self as vector, CombiningKind, Contract, Mask, MultiReduction};

/// The terms of a contraction or reduction of vectors that native code writes out. Past it, the op is a kernel on buffers.
const UNROLLED_TERMS: Limit = Limit::new("native-unrolled-terms", 1 << 13);

pub(super) fn simplify(rw: &mut Rewriter, root: Op) {
    fix_scale(rw, root);
    let mut patterns = PatternSet::default();
    patterns.add(rw, |rw, op: vector::ScalableExtract| {
        let (start, shape) = (op.pos(rw), op.result(rw).ty(rw).shape(rw).to_vec());
        let part = vector::ExtractStridedSlice::of(rw, op.source(rw), &[start], &shape);
        rw.replace_op(op.0, &[part]);
        Some(())
    });
    patterns.add(rw, |rw, op: vector::ScalableInsert| {
        let whole = vector::InsertStridedSlice::of(rw, op.0.operand(rw, 0), op.0.operand(rw, 1), &[op.pos(rw)]);
        rw.replace_op(op.0, &[whole]);
        Some(())
    });
    patterns.add(rw, |rw, op: Contract| {
        let maps = op.indexing_maps(rw).iter().filter_map(|map| map.as_map(rw)).cloned().collect();
        through_buffers(rw, op.0, maps, op.kind(rw))
    });
    patterns.add(rw, |rw, op: MultiReduction| {
        let (rank, reduced) = (op.source(rw).ty(rw).rank(rw), op.reduction_dims(rw));
        let kept = AffineMap::projection(rank, (0..rank).filter(|&dim| !reduced.contains(&(dim as i64))));
        through_buffers(rw, op.0, vec![AffineMap::identity(rank), kept], op.kind(rw))
    });
    purlin_lowering::expand_ops(rw, root, &patterns);
}

fn fixed(ir: &Ir, ty: Type) -> Type {
    match ty.element(ir) {
        element if ty.is_vector(ir) => Type::vector(ir, ty.shape(ir), element),
        element if element.is_vector(ir) => ty.with_element(ir, fixed(ir, element)),
        _ => ty,
    }
}

/// With a scale of one, a scalable vector is a fixed one.
fn fix_scale(rw: &mut Rewriter, root: Op) {
    if !super::mentions(rw, root, |ty| ty.scalable_dims(rw).contains(&true)) {
        return;
    }
    for op in root.walk(rw).collect::<Vec<_>>() {
        let values = op.results(rw).iter().chain(op.blocks(rw).flat_map(|block| block.arguments(rw)));
        for value in values.copied().collect::<Vec<_>>() {
            rw.set_type(value, fixed(rw, value.ty(rw)));
        }
        if let Some(function) = op.cast::<Func>(rw) {
            let sides = [function.argument_types(rw), function.result_types(rw)];
            let [inputs, results] = sides.map(|side| side.iter().map(|&ty| fixed(rw, ty)).collect::<Vec<_>>());
            function.set_function_type(rw, Type::function(rw, &inputs, &results));
        } else if let Some(constant) = op.cast::<Constant>(rw).filter(|it| it.result(rw).ty(rw).is_vector(rw)) {
            let value = op.constant(rw).and_then(|value| value.reshaped(rw, constant.result(rw).ty(rw)));
            value.into_iter().for_each(|value| rw.set_attr(op, "value", value));
        }
    }
}

/// Replaces an op that combines the product of its first operands into its last one.
fn through_buffers(rw: &mut Rewriter, op: Op, maps: Vec<AffineMap>, kind: CombiningKind) -> Option<()> {
    let operands = op.operands(rw).to_vec();
    kind.op_for(rw, op.result(rw, 0).ty(rw).element(rw))?;
    CombiningKind::Mul.op_for(rw, operands[0].ty(rw).element(rw))?;
    let mut extents = vec![1; maps[0].num_dims()];
    for (map, operand) in maps.iter().zip(&operands) {
        map.dim_positions()?
            .into_iter()
            .zip(operand.ty(rw).shape(rw))
            .for_each(|(dim, &size)| extents[dim] = size as usize);
    }
    require(
        Mask::around(rw, op).is_none() && !UNROLLED_TERMS.allows(extents.into_iter().fold(1, usize::saturating_mul)),
    )?;

    let zero = Constant::index(rw, 0);
    let origin = |rw: &Rewriter, value: Value| vec![zero; value.ty(rw).shape(rw).len()];
    let mut buffers = Vec::new();
    for &operand in &operands {
        let (ty, origin) = (operand.ty(rw), origin(rw, operand));
        let buffer =
            memref::Alloc::build(rw, Type::memref(rw, ty.shape(rw), ty.element(rw), None, None), &[], &[]).memref(rw);
        if ty.is_vector(rw) {
            vector::Store::build(rw, operand, buffer, &origin);
        } else {
            memref::Store::build(rw, operand, buffer, &origin);
        }
        buffers.push(buffer);
    }
    let (&total, factors) = buffers.split_last()?;
    let is_kept = maps[factors.len()].used_inputs();
    let iterators =
        is_kept.iter().map(|&is_kept| if is_kept { IteratorKind::Parallel } else { IteratorKind::Reduction });
    let (generic, types) = (Generic::of(rw, factors, &[total], maps, iterators.collect()), rw.types_of(&operands));
    let elements: Vec<Type> = types.iter().map(|ty| ty.element(rw)).collect();
    rw.build_block(generic.op().region(rw, 0), &elements, |rw, arguments| {
        let (&so_far, factors) = arguments.split_last().expect("there is a total");
        let factors: Vec<Value> = factors.iter().map(|&factor| extended(rw, factor, so_far.ty(rw))).collect();
        let term = factors.into_iter().reduce(|a, b| CombiningKind::Mul.build(rw, a, b)).expect("there is a factor");
        let next = kind.build(rw, so_far, term);
        purlin_linalg::Yield::build(rw, &[next]);
    });
    let (ty, origin) = (op.result(rw, 0).ty(rw), origin(rw, op.result(rw, 0)));
    let result = if ty.is_vector(rw) {
        vector::Load::build(rw, ty, total, &origin).result(rw)
    } else {
        memref::Load::build(rw, total, &origin).result(rw)
    };
    buffers.into_iter().for_each(|buffer| _ = memref::Dealloc::build(rw, buffer));
    rw.replace_op(op, &[result]);
    Some(())
}

fn extended(rw: &mut Rewriter, number: Value, ty: Type) -> Value {
    match number.ty(rw) {
        own if own == ty => number,
        own if own.is_float(rw) => ExtF::build(rw, ty, number).result(rw),
        _ => ExtSI::build(rw, ty, number).result(rw),
    }
}
