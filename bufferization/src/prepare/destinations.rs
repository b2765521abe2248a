//! Lets producers write straight into the `insert_slice`, `concat`, `pad` or loop-carried value that they feed.

use purlin_interfaces::{LoopLike, Mixed, MixedList, Slice, require, tied_result};
use purlin_ir::{Dominance, Ir, Op, Point, Rewriter, Traits, Use, Value};
use purlin_shaped::reshape::groups_of;
use purlin_tensor::{Concat, Empty, ExpandShape, ExtractSlice, InsertSlice, Pad};

use super::empty::{Chain, inserted, make_available, start_in_destination};
use super::recompute::filled;
use super::{erase_if_unused, outside_terminator};

pub(super) fn compute_in_destinations(rw: &mut Rewriter, root: Op) {
    let mut dominance = Dominance::default();
    let is_destination = |op: Op| {
        op.is::<Concat>(rw) || op.is::<Pad>(rw) || inserted(rw, op).is_some() || op.model::<dyn LoopLike>(rw).is_some()
    };
    // Consumers first would find a concatenation where they look for a chain, so producers come first.
    for op in super::candidates(rw, root, is_destination) {
        if let Some(concat) = op.cast(rw) {
            concatenate_in_place(rw, concat);
        } else if let Some(pad) = op.cast(rw) {
            pad_in_place(rw, &mut dominance, pad);
        } else if let Some(source) = inserted(rw, op) {
            if let Some(chain) = chain_to(rw, source).filter(|chain| fits_part(rw, chain)) {
                let empty = chain.start.value(rw);
                start_in_destination(rw, &mut dominance, op, &chain);
                erase_if_unused(rw, empty);
            }
        } else {
            reuse_carried(rw, op);
        }
    }
}

/// The chain behind an operand, if it is in the operand's block and moving it would not cost a copy elsewhere.
fn chain_to(ir: &Ir, operand: Use) -> Option<Chain> {
    let consumer = outside_terminator(ir, operand.user(ir))?;
    // A returned or yielded value needs a whole buffer, and one that is overwritten twice is copied anyway.
    let is_private = |value: Value| {
        let leaves = |other: Use| other != operand && other.user(ir).has(ir, Traits::TERMINATOR);
        let is_taken = value == operand.value(ir) && value.uses(ir).any(|other| tied_result(ir, other).is_some());
        value.parent_block(ir) == consumer.parent_block(ir) && !value.uses(ir).any(leaves) && !is_taken
    };
    let mut chain = Chain::of(ir, operand, is_private, true).filter(|chain| chain.start != operand)?;
    // By now, an empty tensor has several users only if they work on its parts.
    let empty = chain.start.value(ir);
    chain.shared = empty.defining_op(ir).filter(|_| empty.only_use(ir).is_none());
    let is_static = |reshape: &Op| {
        [reshape.operand(ir, 0), reshape.result(ir, 0)].iter().all(|value| value.ty(ir).has_static_shape(ir))
    };
    chain.reshapes.iter().all(is_static).then_some(chain)
}

/// Whether the chain's reshapes can be undone on a part of a tensor with no copy: a part can be split further, and
/// can lose dimensions of size 1, but its other dimensions need not be adjacent in memory.
fn fits_part(ir: &Ir, chain: &Chain) -> bool {
    chain.reshapes.iter().filter(|reshape| reshape.is::<ExpandShape>(ir)).all(|expansion| {
        let shape = expansion.result(ir, 0).ty(ir).shape(ir);
        let only_adds_units =
            |group: &std::ops::Range<usize>| shape[group.clone()].iter().filter(|size| **size != 1).count() < 2;
        groups_of(ir, *expansion).iter().all(only_adds_units)
    })
}

/// Builds `whole` before the earliest chain, starts each chain in its part, and inserts the parts before `op`.
fn assemble(rw: &mut Rewriter, op: Op, parts: &[(Use, MixedList)], whole: impl FnOnce(&mut Rewriter) -> Value) {
    let chain_of = |ir: &Ir, operand: Use| chain_to(ir, operand).filter(|chain| fits_part(ir, chain));
    let starts = parts.iter().filter_map(|(operand, _)| Some(chain_of(rw, *operand)?.first_op(rw)));
    rw.before(starts.fold(op, |earliest, start| if start.is_before(rw, earliest) { start } else { earliest }));
    rw.location = op.location(rw);
    let blank = whole(rw);
    let mut assembled = blank;
    for (operand, offsets) in parts {
        let (part, ty) = (operand.value(rw), operand.value(rw).ty(rw));
        let slice = Slice::dense(offsets.clone(), ty.shape(rw).iter().map(|size| Mixed::Static(*size)).collect());
        if let Some(chain) = chain_of(rw, *operand) {
            rw.point = Point::Before(chain.first_op(rw));
            let (empty, place) = (chain.start.value(rw), ExtractSlice::typed(rw, ty, blank, &slice).result(rw));
            chain.start_in(rw, place);
            erase_if_unused(rw, empty);
        }
        rw.point = Point::Before(op);
        assembled = InsertSlice::of(rw, part, assembled, &slice).result(rw);
    }
    rw.replace_op(op, &[assembled]);
}

fn concatenate_in_place(rw: &mut Rewriter, concat: Concat) -> Option<()> {
    let (op, ty, axis) = (concat.op(), concat.result(rw).ty(rw), concat.dim(rw) as usize);
    require(ty.has_static_shape(rw) && concat.inputs(rw).iter().all(|input| input.ty(rw).has_static_shape(rw)))?;
    require(!ty.shape(rw).contains(&0))?;
    let has_elements = |operand: &Use| !operand.value(rw).ty(rw).shape(rw).contains(&0);
    let parts = op.operand_uses(rw).filter(has_elements).scan(0, |offset, operand| {
        let offsets = (0..ty.rank(rw)).map(|dim| Mixed::Static(if dim == axis { *offset } else { 0 })).collect();
        *offset += operand.value(rw).ty(rw).shape(rw)[axis];
        Some((operand, offsets))
    });
    assemble(rw, op, &parts.collect::<Vec<_>>(), |rw| Empty::build(rw, ty, &[]).result(rw));
    Some(())
}

fn pad_in_place(rw: &mut Rewriter, dominance: &mut Dominance, pad: Pad) -> Option<()> {
    let (op, ty, source) = (pad.op(), pad.result(rw).ty(rw), pad.op().operand_use(rw, 0));
    let padding = op.region(rw, 0).entry(rw).last_op(rw)?.operand(rw, 0);
    let is_static =
        op.operands(rw).len() == 1 && ty.has_static_shape(rw) && source.value(rw).ty(rw).has_static_shape(rw);
    let first = chain_to(rw, source).map_or(op, |chain| chain.first_op(rw));
    let is_plain = op.region(rw, 0).ops(rw).count() == 1 && !padding.is_defined_inside(rw, op);
    let only_grows = pad.static_low(rw).iter().chain(pad.static_high(rw)).all(|amount| *amount >= 0);
    require(is_static && !source.value(rw).ty(rw).shape(rw).contains(&0))?;
    require(is_plain && only_grows && make_available(rw, dominance, &[padding], first))?;
    let offsets = pad.static_low(rw).iter().map(|low| Mixed::Static(*low)).collect();
    assemble(rw, op, &[(source, offsets)], |rw| filled(rw, ty, padding));
    Some(())
}

/// Offers each carried tensor's buffer to the chain that computes its next value.
fn reuse_carried(rw: &mut Rewriter, op: Op) -> Option<()> {
    for carried in op.model::<dyn LoopLike>(rw)?.carried(rw, op) {
        let Some(yielded) = carried.yielded.filter(|yielded| yielded.value(rw).ty(rw).has_static_shape(rw)) else {
            continue;
        };
        // In a loop of two regions, the yielding one holds the buffer under the argument at the same position.
        let arguments = yielded.user(rw).parent_region(rw)?.arguments(rw);
        let held =
            arguments.get(carried.argument.position(rw)).copied().filter(|held| held.ty(rw) == carried.argument.ty(rw));
        if let Some((held, chain)) =
            held.zip(chain_to(rw, yielded)).filter(|(held, _)| held.uses(rw).all(|at| tied_result(rw, at).is_none()))
        {
            let empty = chain.start.value(rw);
            rw.before(chain.first_op(rw));
            chain.start_in(rw, held);
            erase_if_unused(rw, empty);
        }
    }
    Some(())
}
