//! The ops that tell about the payload.

use purlin_ir::text::PrintOptions;
use purlin_ir::{Context, Diagnostic, Severity, Stream};

use crate::ops::*;
use crate::{Entity, Failure, Outcome, Step, abort};

pub(super) fn register(ctx: &mut Context) {
    super::attach(
        ctx,
        &[
            (Print::DEF, &print),
            (Verify::DEF, &verify),
            (EmitRemarkAt::DEF, &remark_at),
            (EmitParamAsRemark::DEF, &param_as_remark),
        ],
    );
}

fn print(step: &mut Step) -> Outcome {
    let op = Print(step.op);
    let name = op.name(step).map(|name| format!("{name} ")).unwrap_or_default();
    let mut text = format!("[[[ IR printer: {name}{}]]]\n", if op.target(step).is_none() { "top-level " } else { "" });
    for target in op.target(step).map_or(vec![step.payload_root()], |handle| step.ops(handle)) {
        let generic = purlin_ir::verify(step, target).is_err();
        let local_scope = op.use_local_scope(step) || target.parent_op(step).is_some();
        let whole = target.print(step, PrintOptions { generic, local_scope, ..PrintOptions::default() }).to_string();
        match whole.split_once("{\n").filter(|_| op.skip_regions(step)) {
            Some((head, _)) => text.extend([head, "{...}\n"]),
            None => text += &whole,
        }
    }
    let location = step.op.location(step);
    step.rw.print(Stream::Output, location, &text).or_else(|error| abort!("{}", error.message))
}

fn verify(step: &mut Step) -> Outcome {
    step.for_each_target(|step, target| {
        purlin_ir::verify(step, target).map_err(|error| Failure::caused_by(error, "found the payload invalid"))
    })
}

fn remark_at_each(step: &mut Step, items: &[Entity], message: &str) {
    for location in items.iter().filter_map(|item| item.location(step)).collect::<Vec<_>>() {
        step.rw.report(Diagnostic::new(Severity::Remark, location, message));
    }
}

fn remark_at(step: &mut Step) -> Outcome {
    let (items, message) = (step.operands[0].clone(), EmitRemarkAt(step.op).message(step).to_owned());
    remark_at_each(step, &items, &message);
    Ok(())
}

fn param_as_remark(step: &mut Step) -> Outcome {
    let op = EmitParamAsRemark(step.op);
    let params: Vec<_> = step.params(op.param(step)).iter().map(|param| param.display(step).to_string()).collect();
    let message = op.message(step).map(|message| format!("{message} ")).unwrap_or_default() + &params.join(", ");
    let anchors = op.anchor(step).map_or(vec![step.op.into()], |anchor| step.items(anchor).to_vec());
    remark_at_each(step, &anchors, &message);
    Ok(())
}
