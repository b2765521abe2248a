//! The canonical forms of `scf.while`.

use purlin_arith::{CmpI, Constant};
use purlin_interfaces::require;
use purlin_ir::{Context, Point, Rewriter, Value, Values};
use purlin_passes::PatternSet;
use rustc_hash::FxHashMap;

use super::conditional::does_nothing;
use crate::{If, While};

pub(super) fn add(set: &mut PatternSet, ctx: &Context) {
    set.add(ctx, forwarded_condition_holds);
    set.add(ctx, repeated_comparison_holds);
    set.add(ctx, forward_arguments_in_order);
    set.add(ctx, move_guarded_code_to_body);
}

/// The second region only runs when the condition is true.
fn forwarded_condition_holds(rw: &mut Rewriter, op: While) -> Option<()> {
    let terminator = op.condition_op(rw);
    let received = terminator.arguments(rw).iter().zip(op.after(rw).arguments(rw));
    let (_, &argument) =
        received.into_iter().find(|(sent, argument)| **sent == terminator.condition(rw) && !argument.is_unused(rw))?;
    let constant = Constant::bool(rw, true);
    rw.replace_all_uses(argument, constant);
    Some(())
}

/// The second region asks the loop's comparison again, or its opposite, of the forwarded value.
fn repeated_comparison_holds(rw: &mut Rewriter, op: While) -> Option<()> {
    let terminator = op.condition_op(rw);
    let test = terminator.condition(rw).defined_by::<CmpI>(rw)?;
    let asked = test.predicate(rw).comparison();
    let received = terminator.arguments(rw).iter().zip(op.after(rw).arguments(rw));
    let uses = received.flat_map(|(&sent, argument)| argument.uses(rw).map(move |operand| (sent, operand)));
    let (again, answer) = uses.into_iter().find_map(|(sent, operand)| {
        let (again, side) = (operand.user(rw).cast::<CmpI>(rw)?, operand.position(rw));
        require(test.0.operand(rw, side) == sent && test.0.operand(rw, 1 - side) == again.0.operand(rw, 1 - side))?;
        let comparison = again.predicate(rw).comparison();
        (comparison == asked || comparison == asked.negated()).then_some((again, comparison == asked))
    })?;
    let constant = Constant::bool(rw, answer);
    rw.replace_op(again.0, &[constant]);
    Some(())
}

/// A first region that forwards its arguments in another order forwards them in their own.
fn forward_arguments_in_order(rw: &mut Rewriter, op: While) -> Option<()> {
    let (terminator, before, after) = (op.condition_op(rw), op.before(rw).entry(rw), op.after(rw).entry(rw));
    let (sent, arguments) = (terminator.arguments(rw), before.arguments(rw));
    require(
        sent.len() == arguments.len()
            && sent != arguments
            && sent.iter().all(|value| value.argument_of(rw) == Some(before)),
    )?;
    let (sent, arguments) = (Values::from_slice(sent), Values::from_slice(arguments));
    let mut sorted = sent.clone();
    sorted.sort_by_key(|value| value.position(rw));
    require(sorted == arguments)?;
    let (types, count) = (rw.types_of(&arguments), sent.len());
    rw.add_results(op.0, &types);
    types.iter().for_each(|&ty| _ = rw.add_argument(after, ty));
    for (old, value) in sent.iter().enumerate() {
        let new = count + value.position(rw);
        rw.replace_all_uses(op.0.result(rw, old), op.0.result(rw, new));
        rw.replace_all_uses(after.argument(rw, old), after.argument(rw, new));
    }
    rw.erase_results(op.0, |position| position < count);
    rw.erase_arguments(after, |position| position < count);
    terminator.set_arguments(rw, &arguments);
    Some(())
}

/// What the first region does last, and only if the loop goes on, the second region can do first.
fn move_guarded_code_to_body(rw: &mut Rewriter, op: While) -> Option<()> {
    let (terminator, after) = (op.condition_op(rw), op.after(rw).entry(rw));
    let guard = terminator.0.prev(rw)?.cast::<If>(rw)?;
    require(guard.condition(rw) == terminator.condition(rw) && does_nothing(rw, guard, false))?;
    let (guarded, mut sent) = (guard.side(rw, true)?, Values::from_slice(terminator.arguments(rw)));
    let mut stand_ins = FxHashMap::<Value, Value>::default();
    let operands: Vec<_> = guarded.walk(rw).flat_map(|nested| nested.operand_uses(rw)).collect();
    for operand in operands {
        let value = operand.value(rw);
        if value.parent_region(rw) == Some(op.before(rw)) {
            let stand_in = *stand_ins.entry(value).or_insert_with(|| {
                sent.push(value);
                rw.add_results(op.0, &[value.ty(rw)]);
                rw.add_argument(after, value.ty(rw))
            });
            rw.set_use(operand, stand_in);
        }
    }
    for (position, value) in sent.iter_mut().enumerate() {
        if value.defining_op(rw) == Some(guard.0) {
            rw.replace_all_uses(after.argument(rw, position), guard.yielded(rw, true)[value.position(rw)]);
            *value = guard.yielded(rw, false)[value.position(rw)];
        }
    }
    terminator.set_arguments(rw, &sent);
    rw.erase_op(guarded.last_op(rw)?);
    rw.inline_block(guarded, Point::start(rw, after), &[]);
    rw.erase_op(guard.0);
    Some(())
}
