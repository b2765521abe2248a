//! Sums of products as contractions.

use purlin_arith::{ExtF, ExtSI, MulF, MulI};
use purlin_interfaces::require;
use purlin_ir::{Context, Ir, Op, Rewriter, Value};
use purlin_passes::PatternSet;
use purlin_vector::*;

use crate::replace;

/// Adds the patterns that make a contraction of a sum of products, and let it absorb broadcasts and transpositions.
pub fn add_contraction_forming(patterns: &mut PatternSet, ctx: &Context) {
    patterns.add(ctx, |rw, op| sum_to_contraction(rw, op).map(drop));
    patterns.add(ctx, |rw, op| absorb_layout(rw, op).map(drop));
}

/// Adds the pattern by which a contraction extends its own operands.
pub fn add_extension_folds(patterns: &mut PatternSet, ctx: &Context) {
    patterns.add(ctx, |rw, op: Contract| {
        let narrow = |operand| {
            let extension = op.0.operand(rw, operand).defining_op(rw)?;
            (extension.is::<ExtF>(rw) || extension.is::<ExtSI>(rw)).then(|| extension.operand(rw, 0))
        };
        let (lhs, rhs) = (narrow(0)?, narrow(1)?);
        require(lhs.ty(rw).element(rw) == rhs.ty(rw).element(rw))?;
        rw.set_operand(op.0, 0, lhs);
        rw.set_operand(op.0, 1, rhs);
        Some(())
    });
}

pub(super) fn form_contraction(rw: &mut Rewriter, sum: MultiReduction) {
    let mut contraction = sum_to_contraction(rw, sum);
    while let Some(op) = contraction {
        contraction = absorb_layout(rw, op);
    }
}

fn rebuild(
    rw: &mut Rewriter,
    old: Op,
    kind: CombiningKind,
    operands: [Value; 3],
    dims: &[Vec<usize>; 3],
) -> Option<Contract> {
    let masked = MaybeMasked::enter(rw, old);
    let new = Contract::of(rw, kind, operands, dims);
    let result = Mask::apply(rw, new.0, masked.mask).result(rw, 0);
    replace(rw, masked.root, &[result])?;
    Some(new)
}

fn sum_to_contraction(rw: &mut Rewriter, op: MultiReduction) -> Option<Contract> {
    let (product, reduced) = (op.source(rw).defining_op(rw)?, op.reduced(rw));
    require(
        op.kind(rw) == CombiningKind::Add
            && (product.is::<MulF>(rw) || product.is::<MulI>(rw))
            && reduced.contains(&true),
    )?;
    let all: Vec<usize> = (0..reduced.len()).collect();
    let kept = all.iter().copied().filter(|&dim| !reduced[dim]).collect();
    let operands = [product.operand(rw, 0), product.operand(rw, 1), op.acc(rw)];
    rebuild(rw, op.0, CombiningKind::Add, operands, &[all.clone(), all, kept])
}

/// What a factor is a transposition or a repetition of, and the loops that index that.
fn plainer(ir: &Ir, value: Value, dims: &[usize]) -> Option<(Value, Vec<usize>)> {
    let op = value.defining_op(ir)?;
    if let Some(transpose) = op.cast::<Transpose>(ir) {
        return Some((
            op.operand(ir, 0),
            inverse(transpose.permutation(ir)).iter().map(|&it| dims[it as usize]).collect(),
        ));
    }
    let source = op.cast::<Broadcast>(ir)?.source(ir);
    let rank = Some(source.ty(ir)).filter(|ty| ty.is_vector(ir))?.rank(ir);
    let added = dims.len() - rank;
    require(rank > 0 && added > 0 && dimensions(ir, value.ty(ir)).skip(added).eq(dimensions(ir, source.ty(ir))))?;
    Some((source, dims[added..].to_vec()))
}

fn absorb_layout(rw: &mut Rewriter, op: Contract) -> Option<Contract> {
    (0..2).find_map(|factor| {
        let (mut operands, mut dims) = ([0, 1, 2].map(|it| op.0.operand(rw, it)), [0, 1, 2].map(|it| op.dims(rw, it)));
        (operands[factor], dims[factor]) = plainer(rw, operands[factor], &dims[factor])?;
        // A parallel loop needs a factor to give its extent, and a reduction needs both.
        let uses = |dim: usize| dims.iter().filter(|dims| dims.contains(&dim)).count();
        require((0..op.extents(rw).len()).all(|dim| uses(dim) >= 2))?;
        rebuild(rw, op.0, op.kind(rw), operands, &dims)
    })
}
