//! Vector ops without their leading dimensions of size one.

use purlin_interfaces::require;
use purlin_ir::{Context, Ir, Mapping, Op, Rewriter, Traits, Type, Value, Values};
use purlin_passes::PatternSet;
use purlin_vector::*;

use crate::replace;

/// Adds the patterns that drop leading dimensions of size one from elementwise ops, transfers and contractions.
pub fn add_leading_one_removal(patterns: &mut PatternSet, ctx: &Context) {
    let elementwise: Vec<_> = ctx.op_defs().filter(|def| def.traits.contains(Traits::ELEMENTWISE)).collect();
    patterns.add_for(ctx, &elementwise, trim_elementwise);
    patterns.add(ctx, trim_transfer);
    patterns.add(ctx, trim_contraction);
}

fn has_leading_one(ir: &Ir, ty: Type) -> bool {
    ty.is_vector(ir) && ty.rank(ir) > 1 && dimension(ir, ty, 0) == UNIT
}

fn trim_elementwise(rw: &mut Rewriter, op: Op) -> Option<()> {
    require(has_leading_one(rw, op.results(rw).first()?.ty(rw)) && Mask::around(rw, op).is_none())?;
    let mut mapping = Mapping::default();
    for operand in Values::from(op.operands(rw)) {
        if operand.ty(rw).is_vector(rw) {
            mapping.insert(operand, Extract::of(rw, operand, &[0]));
        }
    }
    let new = rw.clone_op(op, &mut mapping);
    let results = new.results(rw).to_vec();
    let restore = |result: Value| {
        let ty = result.ty(rw);
        rw.set_type(result, part_type(rw, ty, 1));
        Broadcast::to(rw, ty, result)
    };
    let results: Values = results.into_iter().map(restore).collect();
    replace(rw, op, &results)
}

fn trim_transfer(rw: &mut Rewriter, op: Transfer) -> Option<()> {
    let (ty, mut access) = (op.vector(rw).ty(rw), op.access(rw));
    require(has_leading_one(rw, ty) && access.in_bounds[0] && !op.is_masked(rw))?;
    access.in_bounds.remove(0);
    access.map = access.map.with_results(access.map.results()[1..].iter().cloned());
    let written = op.is_write(rw).then(|| Extract::of(rw, op.vector(rw), &[0]));
    let new = op.rebuild(rw, written, part_type(rw, ty, 1), &access);
    let results = match written {
        Some(_) => Values::from(new.0.results(rw)),
        None => Values::from_slice(&[Broadcast::to(rw, ty, new.vector(rw))]),
    };
    replace(rw, op.0, &results)
}

fn trim_contraction(rw: &mut Rewriter, op: Contract) -> Option<()> {
    let (mut operands, mut dims) = ([0, 1, 2].map(|it| op.0.operand(rw, it)), [0, 1, 2].map(|it| op.dims(rw, it)));
    let ty = operands[2].ty(rw);
    require(has_leading_one(rw, ty) && Mask::around(rw, op.0).is_none())?;
    let dropped = dims[2][0];
    for (operand, dims) in operands.iter_mut().zip(&mut dims) {
        if let Some(position) = dims.iter().position(|&dim| dim == dropped) {
            let rest = dimensions(rw, operand.ty(rw)).enumerate().filter(|it| it.0 != position).map(|it| it.1);
            let trimmed = vector_of(rw, rest, operand.ty(rw).element(rw));
            *operand =
                if position == 0 { Extract::of(rw, *operand, &[0]) } else { ShapeCast::to(rw, trimmed, *operand) };
            dims.remove(position);
        }
        dims.iter_mut().for_each(|dim| *dim -= usize::from(*dim > dropped));
    }
    let new = Contract::of(rw, op.kind(rw), operands, &dims).result(rw);
    let result = Broadcast::to(rw, ty, new);
    replace(rw, op.0, &[result])
}
