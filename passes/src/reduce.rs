//! Shrinks a module for as long as it keeps some property, such as making a pass fail.

use std::sync::Arc;

use purlin_interfaces::{Function, Side};
use purlin_ir::{Context, Ir, Op, Result, Rewriter, Traits, Value, Values};

/// One way to make an op smaller. It returns `None` if it does not apply, and may leave the IR invalid.
type Shrink = fn(&mut Rewriter, Op) -> Option<()>;

/// The smallest text that is found for which `is_interesting` holds, starting from `text`, for which it should.
///
/// It removes ever shorter runs of ops, and then single results and arguments, and tries only modules that verify.
#[doc(alias = "mlir-reduce")]
pub fn reduce(ctx: &Arc<Context>, text: &str, mut is_interesting: impl FnMut(&str) -> bool) -> Result<String> {
    let mut best = text.to_owned();
    loop {
        let before = best.clone();
        for shrink in [remove_op as Shrink, replace_by_body, drop_first_result, drop_last_result, drop_unused_arguments]
        {
            best = sweep(ctx, best, shrink, &mut is_interesting)?;
        }
        if best == before {
            return Ok(best);
        }
    }
}

/// Tries `shrink` on runs of ops, from the whole module down to single ops, and from the end of the text to its start.
fn sweep(
    ctx: &Arc<Context>,
    mut best: String,
    shrink: Shrink,
    is_interesting: &mut dyn FnMut(&str) -> bool,
) -> Result<String> {
    let mut ir = Ir::new(ctx.clone());
    let mut root = ir.parse(&best)?;
    let mut length = root.walk(&ir).count().next_power_of_two();
    while length > 0 {
        let mut end = root.walk(&ir).count();
        while end > 1 {
            let start = end.saturating_sub(length).max(1);
            let rw = &mut ir.rewriter();
            let copy = rw.clone_op(root, &mut Default::default());
            let run: Vec<Op> = copy.walk(rw).take(end).skip(start).collect();
            let shrunk = run.into_iter().rev().filter(|&op| !op.is_erased(rw) && shrink(rw, op).is_some()).count();
            let candidate = (shrunk > 0 && purlin_ir::verify(rw, copy).is_ok()).then(|| copy.to_text(rw));
            match candidate.filter(|candidate| is_interesting(candidate)) {
                Some(smaller) => {
                    best = smaller;
                    ir = Ir::new(ctx.clone());
                    root = ir.parse(&best)?;
                }
                None => rw.erase_op(copy),
            }
            end = start;
        }
        length /= 2;
    }
    Ok(best)
}

/// Each used result gives way to an operand or an earlier value of its type, or else to a new argument of the function.
fn remove_op(rw: &mut Rewriter, op: Op) -> Option<()> {
    purlin_interfaces::require(!op.has(rw, Traits::TERMINATOR))?;
    for result in Values::from_slice(op.results(rw)) {
        if !result.is_unused(rw) {
            let other = stand_in(rw, op, result).or_else(|| new_argument(rw, op, result))?;
            rw.replace_all_uses(result, other);
        }
    }
    rw.erase_op(op);
    Some(())
}

fn stand_in(ir: &Ir, op: Op, result: Value) -> Option<Value> {
    let earlier = std::iter::successors(op.prev(ir), |op| op.prev(ir)).flat_map(|op| op.results(ir));
    let mut candidates = op.operands(ir).iter().chain(op.parent_block(ir)?.arguments(ir)).chain(earlier);
    candidates.find(|candidate| candidate.ty(ir) == result.ty(ir) && **candidate != result).copied()
}

fn new_argument(rw: &mut Rewriter, op: Op, result: Value) -> Option<Value> {
    let (function, ty) = (Function::around(rw, op)?, result.ty(rw));
    let entries = [function.entries(rw, Side::Arguments), vec![(ty, purlin_ir::Attr::EMPTY_DICTIONARY)]].concat();
    function.set_entries(rw, Side::Arguments, &entries);
    Some(rw.add_argument(function.body(rw)?.entry(rw), ty))
}

/// A loop or a conditional gives way to one run of its first region.
fn replace_by_body(rw: &mut Rewriter, op: Op) -> Option<()> {
    let body = op.regions(rw).first()?.only_block(rw).filter(|_| !op.has(rw, Traits::ISOLATED))?;
    let arguments: Values =
        body.arguments(rw).iter().map(|&argument| stand_in(rw, op, argument)).collect::<Option<_>>()?;
    let yielded = body.terminator(rw)?.operands(rw);
    purlin_interfaces::require(rw.types_of(yielded) == op.result_types(rw))?;
    crate::replace_by_block(rw, op, body, &arguments)
}

fn drop_first_result(rw: &mut Rewriter, op: Op) -> Option<()> {
    drop_result(rw, Function::of(rw, op)?, 0)
}

fn drop_last_result(rw: &mut Rewriter, op: Op) -> Option<()> {
    let function = Function::of(rw, op)?;
    drop_result(rw, function, function.types(rw, Side::Results).len().checked_sub(1)?)
}

fn drop_result(rw: &mut Rewriter, function: Function, position: usize) -> Option<()> {
    let mut entries = function.entries(rw, Side::Results);
    entries.get(position)?;
    entries.remove(position);
    function.set_entries(rw, Side::Results, &entries);
    for exit in function.returns(rw).collect::<Vec<_>>() {
        let mut returned = Values::from_slice(exit.operands(rw));
        returned.remove(position);
        rw.set_operands(exit, &returned);
    }
    Some(())
}

fn drop_unused_arguments(rw: &mut Rewriter, op: Op) -> Option<()> {
    let function = Function::of(rw, op)?;
    let is_unused: Vec<bool> = function.arguments(rw).iter().map(|argument| argument.is_unused(rw)).collect();
    purlin_interfaces::require(is_unused.contains(&true))?;
    let entries = function.entries(rw, Side::Arguments).into_iter().zip(&is_unused);
    let kept: Vec<_> = entries.filter(|(_, is_unused)| !**is_unused).map(|(entry, _)| entry).collect();
    function.set_entries(rw, Side::Arguments, &kept);
    rw.erase_arguments(function.body(rw)?.entry(rw), |position| is_unused[position]);
    Some(())
}
