//! The ops that look at the payload and at handles.

use purlin_ir::Limit;
use purlin_ir::{Attr, Context, Op, Traits, Type, Value};
use rustc_hash::FxHashSet;

use crate::handles::check_items;
use crate::ops::*;
use crate::{Entity, Failure, Outcome, Step, abort, decline};

pub(super) fn register(ctx: &mut Context) {
    super::attach(
        ctx,
        &[
            (Cast::DEF, &cast),
            (GetConsumersOfResult::DEF, &consumers_of_result),
            (GetProducerOfOperand::DEF, &producer_of_operand),
            (GetDefiningOp::DEF, &defining_op),
            (GetOperand::DEF, &values_at_positions),
            (GetResult::DEF, &values_at_positions),
            (GetParentOp::DEF, &parent_op),
            (GetType::DEF, &type_of),
            (Select::DEF, &select),
            (MergeHandles::DEF, &merge),
            (SplitHandle::DEF, &split),
            (Replicate::DEF, &replicate),
            (NumAssociations::DEF, &count),
            (ParamConstant::DEF, &constant),
            (MatchOperationEmpty::DEF, &match_empty),
            (MatchOperationName::DEF, &match_name),
            (MatchParamCmpI::DEF, &match_comparison),
        ],
    );
}

/// Makes the first result from what `find` gives for each item of the first operand.
fn flat_map<I>(step: &mut Step, find: impl Fn(&Step, Entity) -> Outcome<I>) -> Outcome
where
    I: IntoIterator<Item: Into<Entity>>,
{
    let found: Vec<I> = step.operands[0].iter().map(|&item| find(step, item)).collect::<Outcome<_>>()?;
    step.give(0, found.into_iter().flatten());
    Ok(())
}

fn flat_map_ops<I>(step: &mut Step, find: impl Fn(&Step, Op) -> Outcome<I>) -> Outcome
where
    I: IntoIterator<Item: Into<Entity>>,
{
    flat_map(step, |step, item| find(step, item.as_op().expect("the handle's type was checked")))
}

fn declined_at(step: &Step, target: Op, message: String) -> Failure {
    Failure::silenceable(step.op.error(step, message)).about(step, target)
}

fn deduplicate(items: &mut Vec<Entity>) {
    let mut seen = FxHashSet::default();
    items.retain(|&item| seen.insert(item));
}

fn nth(values: &[Value], position: i64) -> Option<Value> {
    values.get(usize::try_from(position).ok()?).copied()
}

fn cast(step: &mut Step) -> Outcome {
    let ty = Cast(step.op).output(step).ty(step);
    step.for_each_target(|step, target| {
        check_items(step, ty, &[target.into()]).map_err(Failure::silenceable)?;
        step.give(0, [target]);
        Ok(())
    })
}

fn consumers_of_result(step: &mut Step) -> Outcome {
    let op = GetConsumersOfResult(step.op);
    if step.operands[0].is_empty() {
        return Ok(());
    }
    let (target, position) = (step.only_op(op.target(step))?, op.result_number(step));
    let Some(result) = nth(target.results(step), position) else { abort!("found no result #{position}") };
    step.results[0] = result.users(step).map(Entity::Op).collect();
    Ok(())
}

fn producer_of_operand(step: &mut Step) -> Outcome {
    let position = GetProducerOfOperand(step.op).operand_number(step);
    flat_map_ops(step, |step, target| {
        let producer = nth(target.operands(step), position).and_then(|operand| operand.defining_op(step));
        producer.map(Some).ok_or_else(|| declined_at(step, target, format!("found no producer of operand #{position}")))
    })
}

fn defining_op(step: &mut Step) -> Outcome {
    flat_map(step, |step, item| match item.as_value().and_then(|value| value.defining_op(step)) {
        Some(op) => Ok([op]),
        None => decline!("found a block argument, which no op defines"),
    })
}

fn values_at_positions(step: &mut Step) -> Outcome {
    flat_map_ops(step, |step, target| {
        let values = if step.op.is::<GetOperand>(step) { target.operands(step) } else { target.results(step) };
        let Some(positions) = Positions(step.op).resolve(step, values.len()) else {
            return Err(declined_at(step, target, format!("needs distinct positions among {} values", values.len())));
        };
        Ok(positions.into_iter().map(|position| values[position]).collect::<Vec<_>>())
    })
}

fn parent_op(step: &mut Step) -> Outcome {
    let op = GetParentOp(step.op);
    for target in step.ops(op.target(step)) {
        let suits = |parent: &Op| {
            (!op.isolated_from_above(step) || parent.has(step, Traits::ISOLATED))
                && op.op_name(step).is_none_or(|name| parent.name(step) == name)
        };
        let parent = target.ancestors(step).skip(1).filter(suits).nth(op.nth_parent(step) as usize - 1);
        match parent {
            Some(parent) => step.give(0, [parent]),
            None if op.allow_empty_results(step) => break,
            None => return Err(declined_at(step, target, "found no parent that suits".into())),
        }
    }
    if op.deduplicate(step) {
        deduplicate(&mut step.results[0]);
    }
    Ok(())
}

fn type_of(step: &mut Step) -> Outcome {
    let is_elemental = GetType(step.op).elemental(step);
    flat_map(step, |step, item| {
        let ty = item.as_value().map(|value| value.ty(step));
        Ok(ty.map(|ty| Attr::of_type(step, if is_elemental && ty.is_shaped(step) { ty.element(step) } else { ty })))
    })
}

fn select(step: &mut Step) -> Outcome {
    flat_map_ops(step, |step, target| Ok((target.name(step) == Select(step.op).op_name(step)).then_some(target)))
}

/// The items that `merge_handles` and `replicate` put in one handle. Past it, the script fails.
const HANDLE_ITEMS: Limit = Limit::new("handle-items", 4_194_304);

fn merge(step: &mut Step) -> Outcome {
    if !HANDLE_ITEMS.allows(step.operands.iter().map(|items| items.len()).sum()) {
        abort!("would make a handle with more than {} items", HANDLE_ITEMS.get());
    }
    step.results[0] = step.operands.concat();
    if MergeHandles(step.op).deduplicate(step) {
        deduplicate(&mut step.results[0]);
    }
    Ok(())
}

fn split(step: &mut Step) -> Outcome {
    let (op, count, wanted) = (SplitHandle(step.op), step.operands[0].len(), step.results.len());
    let overflow = op.overflow_result(step).map(|position| position as usize);
    let may_be_short = !op.fail_on_payload_too_small(step) || (count == 0 && op.pass_through_empty_handle(step));
    if (count > wanted && overflow.is_none()) || (count < wanted && !may_be_short) {
        decline!("needs a handle with {wanted} items, found {count}");
    }
    for (position, &item) in step.operands[0].iter().enumerate() {
        step.results[overflow.filter(|_| position >= wanted).unwrap_or(position)].push(item);
    }
    Ok(())
}

fn replicate(step: &mut Step) -> Outcome {
    let (copies, handles) = (step.operands[0].len(), &step.operands[1..]);
    if handles.iter().any(|items| !HANDLE_ITEMS.allows(items.len().saturating_mul(copies))) {
        abort!("would make a handle with more than {} items", HANDLE_ITEMS.get());
    }
    step.results = handles.iter().map(|items| items.repeat(copies)).collect();
    Ok(())
}

fn count(step: &mut Step) -> Outcome {
    step.give(0, [Attr::int(step, Type::I64, step.operands[0].len() as i64)]);
    Ok(())
}

fn constant(step: &mut Step) -> Outcome {
    step.give(0, [ParamConstant(step.op).value(step)]);
    Ok(())
}

fn match_empty(step: &mut Step) -> Outcome {
    if step.operands[0].is_empty() {
        return Ok(());
    }
    let target = step.only_op(MatchOperationEmpty(step.op).operand_handle(step))?;
    Err(declined_at(step, target, "needs an empty handle".into()))
}

fn match_name(step: &mut Step) -> Outcome {
    let op = MatchOperationName(step.op);
    let name = step.only_op(op.operand_handle(step))?.name(step);
    if !op.op_names(step).iter().any(|listed| listed.as_str(step) == Some(name)) {
        decline!("does not list '{name}'");
    }
    Ok(())
}

fn match_comparison(step: &mut Step) -> Outcome {
    let op = MatchParamCmpI(step.op);
    let (params, references) = (step.params(op.param(step)), step.params(op.reference(step)));
    step.check_counts(("parameters", params.len()), ("references", references.len()))?;
    for (param, reference) in params.into_iter().zip(references) {
        let integers = param.as_int(step).zip(reference.as_int(step)).filter(|_| param.ty(step) == reference.ty(step));
        let (shown, other) = (param.display(step), reference.display(step));
        let Some((left, right)) = integers else { abort!("needs integers of one type, found {shown} and {other}") };
        let order = left.scmp(right);
        let (holds, relation) = match op.predicate(step) {
            Predicate::Eq => (order.is_eq(), "equal to"),
            Predicate::Ne => (order.is_ne(), "other than"),
            Predicate::Lt => (order.is_lt(), "less than"),
            Predicate::Le => (order.is_le(), "at most"),
            Predicate::Gt => (order.is_gt(), "greater than"),
            Predicate::Ge => (order.is_ge(), "at least"),
        };
        if !holds {
            decline!("needs a parameter {relation} {other}, found {shown}");
        }
    }
    Ok(())
}
