//! The canonical forms of `scf.if`.

use std::iter::successors;

use purlin_arith::{AndI, Constant, Select, is_negation, negated_operand};
use purlin_interfaces::{may_be_poison, require};
use purlin_ir::{Context, Ir, Mapping, Op, Point, Rewriter, Type, Use, Value, Values};
use purlin_passes::PatternSet;

use crate::{If, Yield};

pub(super) fn add(set: &mut PatternSet, ctx: &Context) {
    set.add(ctx, merge_row);
    set.add(ctx, merge_nested);
    set.add(ctx, propagate_condition);
    set.add(ctx, select_outer_values);
    set.add(ctx, erase_empty_else);
}

/// Whether a side is missing, or holds only its terminator.
pub(super) fn does_nothing(ir: &Ir, op: If, side: bool) -> bool {
    op.side(ir, side).is_none_or(|block| block.first_op(ir) == block.last_op(ir))
}

fn is_on_side(ir: &Ir, op: If, side: bool, operand: Use) -> bool {
    op.side(ir, side).is_some_and(|block| block.ancestor_of(ir, operand.user(ir)).is_some())
}

pub(super) fn swap_negated_sides(rw: &mut Rewriter, op: If) -> Option<()> {
    let condition = negated_operand(rw, op.condition(rw))?;
    let (then_block, else_block) = (op.side(rw, true)?, op.side(rw, false)?);
    rw.move_block(then_block, op.else_region(rw), None);
    rw.move_block(else_block, op.then_region(rw), None);
    op.set_condition(rw, condition);
    Some(())
}

/// Conditionals in a row, on one condition or on opposite ones, become one. The whole row goes at once, since doing it
/// pair by pair would copy the results again and again.
fn merge_row(rw: &mut Rewriter, op: If) -> Option<()> {
    let condition = op.condition(rw);
    let member = |other: Option<Op>| {
        let other = other?.cast::<If>(rw)?;
        (other.condition(rw) == condition || is_negation(rw, other.condition(rw), condition)).then_some(other)
    };
    let first = successors(member(op.0.prev(rw)), |later| member(later.0.prev(rw))).last()?;
    let row: Vec<If> = successors(Some(first), |earlier| member(earlier.0.next(rw))).collect();
    let is_opposite = |ir: &Ir, other: If| (other.condition(ir) == condition) != (first.condition(ir) == condition);
    for side in [true, false] {
        // On one side, the results of the earlier conditionals are what they yield there.
        let (mut known, mut yielded) =
            (Mapping::of(first.results(rw), first.yielded(rw, side)), first.yielded(rw, side).to_vec());
        for &next in &row[1..] {
            let Some(block) = next.side(rw, side != is_opposite(rw, next)) else { continue };
            for operand in block.walk(rw).flat_map(|nested| nested.operand_uses(rw)).collect::<Vec<_>>() {
                if known.contains(operand.value(rw)) {
                    rw.set_use(operand, known.value(operand.value(rw)));
                }
            }
            let terminator = block.last_op(rw)?;
            known.insert_all(next.results(rw), terminator.operands(rw));
            yielded.extend_from_slice(terminator.operands(rw));
            rw.erase_op(terminator);
            rw.ensure_terminator(first.0.region(rw, usize::from(!side)), Yield::DEF);
            rw.inline_block(block, Point::Before(first.side(rw, side)?.last_op(rw)?), &[]);
        }
        if let Some(terminator) = first.side(rw, side).and_then(|block| block.last_op(rw)) {
            rw.set_operands(terminator, &yielded);
        }
    }
    let types: Vec<Type> = row[1..].iter().flat_map(|next| next.0.result_types(rw)).collect();
    let mut results = rw.add_results(first.0, &types).to_vec().into_iter();
    for next in &row[1..] {
        let own: Values = results.by_ref().take(next.results(rw).len()).collect();
        rw.replace_op(next.0, &own);
    }
    Some(())
}

/// A conditional that holds only another one tests both conditions at once, if their `else` sides agree.
fn merge_nested(rw: &mut Rewriter, outer: If) -> Option<()> {
    let outer_yield = outer.side(rw, true)?.last_op(rw)?;
    let inner = outer_yield.prev(rw)?.cast::<If>(rw).filter(|inner| inner.0.prev(rw).is_none())?;
    require(does_nothing(rw, outer, false) && does_nothing(rw, inner, false))?;
    let (mut yielded, otherwise) =
        (Values::from_slice(outer.yielded(rw, true)), Values::from_slice(outer.yielded(rw, false)));
    let mut selected = Vec::new();
    for (position, value) in yielded.iter_mut().enumerate() {
        if value.defining_op(rw) == Some(inner.0) {
            require(inner.yielded(rw, false)[value.position(rw)] == otherwise[position])?;
            *value = inner.yielded(rw, true)[value.position(rw)];
        } else {
            selected.push(position);
        }
    }
    let (condition, inner_condition) = (outer.condition(rw), inner.condition(rw));
    // The inner condition may be poison just where the outer one is false. An `and` would pass that on.
    let both = if may_be_poison(rw, inner_condition) {
        let never = Constant::bool(rw, false);
        Select::build(rw, condition, inner_condition, never).result(rw)
    } else {
        AndI::build(rw, condition, inner_condition).result(rw)
    };
    for position in selected {
        let select = Select::build(rw, condition, yielded[position], otherwise[position]).result(rw);
        rw.replace_all_uses(outer.results(rw)[position], select);
    }
    let body = inner.side(rw, true)?;
    rw.erase_op(body.last_op(rw)?);
    rw.inline_block(body, Point::Before(outer_yield), &[]);
    rw.set_operands(outer_yield, &yielded);
    rw.erase_op(inner.0);
    outer.set_condition(rw, both);
    Some(())
}

/// On each side the condition is a constant.
fn propagate_condition(rw: &mut Rewriter, op: If) -> Option<()> {
    /// With more uses than this, searching the sides is likely quicker than searching the uses.
    const MANY: usize = 32;
    let (condition, mut changed) = (op.condition(rw), None);
    require(condition.constant(rw).is_none() && condition.only_use(rw).is_none())?;
    for side in [true, false] {
        let inside: Vec<Use> = match op.side(rw, side).filter(|_| condition.uses(rw).nth(MANY).is_some()) {
            Some(block) => {
                let operands = block.walk(rw).flat_map(|nested: Op| nested.operand_uses(rw));
                operands.filter(|operand| operand.value(rw) == condition).collect()
            }
            None => condition.uses(rw).take(MANY).filter(|&operand| is_on_side(rw, op, side, operand)).collect(),
        };
        if !inside.is_empty() {
            let constant = Constant::bool(rw, side);
            inside.into_iter().for_each(|operand| rw.set_use(operand, constant));
            changed = Some(());
        }
    }
    changed
}

/// A result that chooses between two values from outside is a select.
fn select_outer_values(rw: &mut Rewriter, op: If) -> Option<()> {
    let mut changed = None;
    for position in 0..op.results(rw).len() {
        let (result, choices) = (op.results(rw)[position], [true, false].map(|side| op.yielded(rw, side)[position]));
        if !result.is_unused(rw) && !choices.iter().any(|choice: &Value| choice.is_defined_inside(rw, op.0)) {
            let condition = op.condition(rw);
            let chosen = if choices[0] == choices[1] {
                choices[0]
            } else {
                Select::build(rw, condition, choices[0], choices[1]).result(rw)
            };
            rw.replace_all_uses(result, chosen);
            changed = Some(());
        }
    }
    changed
}

fn erase_empty_else(rw: &mut Rewriter, op: If) -> Option<()> {
    require(op.results(rw).is_empty() && op.side(rw, false).is_some() && does_nothing(rw, op, false))?;
    rw.clear_region(op.else_region(rw));
    Some(())
}
