//! Replacing one call by the body of its callee.

use purlin_interfaces::{Call, Function, Placement, jump_builder, repeats_in_stack_frame, takes_stack};
use purlin_ir::{Block, Blocks, Ir, Limit, Location, LocationData, Mapping, Op, Point, Region, Rewriter};
use purlin_ir::{Traits, Values, Visit};

/// The property that forbids inlining a call, or any call of a function.
const NO_INLINE: &str = "no_inline";

/// The levels of regions that inlining nests, which leaves some of the parser's limit to types and attributes. Past it,
/// the call stays.
const INLINED_NESTING: Limit = Limit::new("inlined-nesting", 960);

fn allows_several_blocks(ir: &Ir, region: Region) -> bool {
    let declared = region.parent_op(ir).map_or(&[][..], |op| op.def(ir).signature.regions);
    declared.get(region.position(ir)).or(declared.last()).is_some_and(|declared| declared.blocks == Blocks::Any)
}

/// The entry block, if it is the whole body and ends by returning.
fn straight_body(ir: &Ir, body: Region) -> Option<Block> {
    body.only_block(ir).filter(|block| block.last_op(ir).is_some_and(|last| last.has(ir, Traits::RETURN_LIKE)))
}

/// The levels of regions that the ops of a body open.
fn levels_in(ir: &Ir, body: Region) -> usize {
    let (mut level, mut deepest) = (0, 0);
    for visit in body.ops(ir).filter(|op| !op.regions(ir).is_empty()).flat_map(|op| op.visit(ir)) {
        match visit {
            Visit::Enter(op) => level += usize::from(!op.regions(ir).is_empty()),
            Visit::Exit(op) => level -= usize::from(!op.regions(ir).is_empty()),
        }
        deepest = deepest.max(level);
    }
    deepest
}

/// Whether [`inline_call`] would leave valid IR, shallow enough to be read back, and nobody has forbidden it.
///
/// A callee releases its stack allocations when it returns, so one that has any is not inlined into a loop.
pub fn can_inline(ir: &Ir, call: Op, callee: Function) -> bool {
    let (Some(body), Some(region), Some(parent)) = (callee.body(ir), call.parent_region(ir), call.parent_op(ir)) else {
        return false;
    };
    let can_move = |op: Op| {
        op.is_registered(ir) && op.model::<dyn Placement>(ir).is_none_or(|model| model.can_be_inlined(ir, op, call))
    };
    [call, callee.op()].iter().all(|op| op.attr(ir, NO_INLINE).is_none())
        && !call.has(ir, Traits::TERMINATOR)
        && !callee.op().contains(ir, call)
        && call.symbol_scope(ir) == callee.op().symbol_scope(ir)
        && (straight_body(ir, body).is_some() || (allows_several_blocks(ir, region) && jump_builder(ir).is_some()))
        && parent.is_registered(ir)
        && parent.model::<dyn Placement>(ir).is_none_or(|model| model.accepts_inlining(ir, parent, body))
        && body.walk(ir).all(can_move)
        && !(takes_stack(ir, body) && repeats_in_stack_frame(ir, call))
        && INLINED_NESTING.allows(levels_in(ir, body) + call.ancestors(ir).count())
}

/// Replaces a call for which [`can_inline`] holds, and returns the ops that took its place, at any depth.
///
/// With `consume` the body is moved and not copied, which leaves the callee for the caller to erase.
pub fn inline_call(rw: &mut Rewriter, call: Op, callee: Function, consume: bool) -> Vec<Op> {
    let mut body = callee.body(rw).expect("the callee has a body");
    if !consume {
        let copy = rw.new_region();
        rw.clone_region(body, copy, None, &mut Mapping::default());
        body = copy;
    }
    let (ops, caller): (Vec<Op>, _) = (body.walk(rw).collect(), call.location(rw));
    for &op in &ops {
        rw.set_location(op, Location::new(rw, LocationData::CallSite { callee: op.location(rw), caller }));
    }
    let model = call.model::<dyn Call>(rw).expect("the op is a call");
    let arguments = Values::from_slice(&call.operands(rw)[model.arguments(rw, call)]);
    match straight_body(rw, body).and_then(|block| Some((block, block.last_op(rw)?))) {
        Some((block, exit)) => {
            rw.inline_block(block, Point::Before(call), &arguments);
            rw.replace_op(call, &Values::from_slice(exit.operands(rw)));
            rw.erase_op(exit);
        }
        None => splice_blocks(rw, call, body, &arguments),
    }
    ops.into_iter().filter(|op| !op.is_erased(rw)).collect()
}

/// The code after the call becomes a block that each return branches to.
fn splice_blocks(rw: &mut Rewriter, call: Op, body: Region, arguments: &Values) {
    let jump = jump_builder(rw).expect("a dialect with branches is registered");
    let (before, region) = call.parent_block(rw).zip(call.parent_region(rw)).expect("the call is in a region");
    let after = rw.split_block_before(call);
    let results: Values = call.result_types(rw).into_iter().map(|ty| rw.add_argument(after, ty)).collect();
    let exits = body.blocks(rw).filter_map(|block| block.last_op(rw)).filter(|last| last.has(rw, Traits::RETURN_LIKE));
    for exit in exits.collect::<Vec<_>>() {
        rw.before(exit);
        jump(rw, after, &Values::from_slice(exit.operands(rw)));
        rw.erase_op(exit);
    }
    let entry = body.entry(rw);
    rw.move_blocks(body, region, Some(after));
    rw.inline_block(entry, Point::End(before), arguments);
    rw.replace_op(call, &results);
}
