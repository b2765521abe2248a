//! The checks of the structured matchers.

use purlin_ir::{Ir, Op, Result, bail, ensure};

use super::{positions, same_kinds};
use crate::HandleKind;
use crate::effects::modifies_payload;
use crate::ops::*;

pub fn structured(ir: &Ir, op: Op) -> Result {
    let body = op.region(ir, 0).entry(ir);
    same_kinds(
        ir,
        ("the arguments of its body", &ir.types_of(body.arguments(ir))),
        ("its operand", &op.operand_types(ir)),
    )?;
    if let Some(step) = body.ops(ir).find(|&step| modifies_payload(ir, step)) {
        bail!("can hold only matchers, found '{}'", step.name(ir));
    }
    let yielded = body.last_op(ir).map(|last| last.operand_types(ir)).unwrap_or_default();
    same_kinds(ir, ("what it yields", &yielded), ("its results", &op.result_types(ir)))
}

pub fn predicate(ir: &Ir, op: Op) -> Result {
    let owner = op.operand(ir, 0).argument_of(ir).and_then(|block| block.parent_op(ir));
    let is_about_parent = owner.is_some_and(|owner| owner.is::<MatchStructured>(ir)) && owner == op.parent_op(ir);
    ensure!(is_about_parent, "must apply to the argument of the 'transform.match.structured' that it is in");
    Ok(())
}

fn at_most_one(ir: &Ir, op: Op, names: &[&str]) -> Result {
    let given = names.iter().filter(|name| op.attr(ir, name).is_some()).count();
    ensure!(given <= 1, "can have only one of '{}'", names.join("', '"));
    predicate(ir, op)
}

pub fn body(ir: &Ir, op: Op) -> Result {
    ensure!(
        StructuredBody(op).contraction(ir).is_none_or(|names| names.len() == 2),
        "needs two op names in 'contraction'"
    );
    at_most_one(ir, op, &["reduction_position", "passthrough", "elementwise", "contraction"])
}

pub fn dim(ir: &Ir, op: Op) -> Result {
    positions(ir, op)?;
    at_most_one(ir, op, &["parallel", "reduction"])
}

pub fn operand(ir: &Ir, op: Op) -> Result {
    let view = StructuredOperand(op);
    ensure!(
        view.result(ir).is_none() || view.raw_position_list(ir).len() <= 1,
        "can give a result for only one operand"
    );
    positions(ir, op)?;
    at_most_one(ir, op, &["permutation", "projected_permutation"])
}

pub fn result(ir: &Ir, op: Op) -> Result {
    let view = StructuredResult(op);
    let gives_user = HandleKind::of(ir, view.result(ir).ty(ir)) == Some(HandleKind::Op);
    ensure!(
        gives_user == (view.any(ir) || view.single(ir)),
        "gives an op with 'any' or 'single', and otherwise a value"
    );
    at_most_one(ir, op, &["any", "single"])
}
