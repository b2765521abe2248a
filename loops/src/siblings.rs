//! Making one loop of two that stand side by side.

use purlin_interfaces::{EffectKind, LoopLike, Mixed, all_effects, is_effect_free};
use purlin_ir::{Ir, Op, Point, Result, Rewriter, Values};
use purlin_scf::{For, Forall};

fn later_ops(ir: &Ir, op: Op) -> impl Iterator<Item = Op> {
    std::iter::successors(op.next(ir), |op| op.next(ir))
}

pub(crate) fn only_reads(ir: &Ir, op: Op) -> bool {
    all_effects(ir, op, |_, effect| effect.kind == EffectKind::Read)
}

fn bounds(ir: &Ir, op: Op) -> Option<Vec<[Option<Mixed>; 3]>> {
    let inductions = op.model::<dyn LoopLike>(ir)?.inductions(ir, op);
    Some(inductions.iter().map(|it| [it.lower, it.upper, Some(it.step)].map(|it| it.map(|it| it.folded(ir)))).collect())
}

/// Fuses two `scf.for`, or two `scf.forall`, of one block that have the same bounds and do not depend on each other.
/// The new loop takes the place of `source`, and gives the results of `target` first.
pub fn fuse_siblings(rw: &mut Rewriter, target: Op, source: Op) -> Result<Op> {
    let is_before = later_ops(rw, target).any(|op| op == source);
    if !is_before && !later_ops(rw, source).any(|op| op == target) {
        return Err(target.error(rw, "is not another op in the block of the loop that it is to join"));
    }
    let (first, last) = if is_before { (target, source) } else { (source, target) };
    let passed: Vec<Op> = later_ops(rw, first).take_while(|&op| op != last).chain([source]).collect();
    let uses = |user: Op, maker: Op| {
        user.walk(rw).any(|op| op.operands(rw).iter().any(|it| it.defining_op(rw) == Some(maker)))
    };
    if passed.iter().any(|&op| if is_before { uses(op, target) } else { uses(target, op) }) {
        return Err(target.error(rw, "depends on the other loop or on an op between them, or one of those on it"));
    }
    let commutes =
        |&op: &Op| is_effect_free(rw, target) || is_effect_free(rw, op) || only_reads(rw, target) && only_reads(rw, op);
    if !passed.iter().all(commutes) {
        return Err(target.error(rw, "has effects whose order would change"));
    }
    let is_same = |name: &str| target.attr(rw, name) == source.attr(rw, name);
    let is_loop = target.is::<For>(rw) || target.is::<Forall>(rw);
    if !is_loop
        || target.name(rw) != source.name(rw)
        || bounds(rw, target) != bounds(rw, source)
        || !is_same("mapping")
        || !is_same("unsignedCmp")
    {
        return Err(target.error(rw, "is not a loop of the same kind, bounds and mapping as the other"));
    }
    let carried = |op: Op| &op.operands(rw)[op.operands(rw).len() - op.results(rw).len()..];
    let inits: Values = [carried(target), carried(source)].concat().into();
    rw.before(source);
    let fused = match source.cast::<Forall>(rw) {
        Some(forall) => Forall::create(rw, forall.bounds(rw).each_ref().map(|it| &it[..]), &inits).0,
        None => For::create(rw, [0, 1, 2].map(|it| source.operand(rw, it)), &inits, |_, _, carried| carried.into()).0,
    };
    ["mapping", "unsignedCmp"].into_iter().for_each(|name| rw.set_attr(fused, name, source.attr(rw, name)));
    let body = |rw: &Rewriter, op: Op| op.region(rw, 0).blocks(rw).next().expect("a loop has a body");
    let (arguments, end) = (Values::from(body(rw, fused).arguments(rw)), body(rw, fused).last_op(rw).expect("it ends"));
    let (variables, mut rest) = arguments.split_at(arguments.len() - inits.len());
    let (mut yielded, results) = (Values::new(), Values::from(fused.results(rw)));
    for old in [target, source] {
        let (own, first) = (
            rest.split_off(..old.results(rw).len()).expect("there is one for each result"),
            results.len() - rest.len(),
        );
        let old_end = body(rw, old).last_op(rw).expect("it ends");
        rw.inline_block(body(rw, old), Point::Before(end), &[variables, own].concat());
        yielded.extend_from_slice(old_end.operands(rw));
        if old.is::<Forall>(rw) {
            rw.inline_block(body(rw, old_end), Point::End(body(rw, end)), &[]);
        }
        rw.erase_op(old_end);
        rw.replace_op(old, &results[first - own.len()..first]);
    }
    rw.set_operands(end, &yielded);
    Ok(fused)
}
