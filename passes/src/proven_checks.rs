//! `--remove-proven-checks`: comparisons and assertions that value bounds decide.

use purlin_interfaces::{SelectLike, materialize};
use purlin_ir::number::IntComparison;
use purlin_ir::pass::{PassDef, PassOptions, from_local_fn};
use purlin_ir::{Attr, Diagnostic, Ir, Op, Result, Rewriter, Severity, Type, Use};
use purlin_value_bounds::{Analysis, Condition, Guard, Place, Predicate, Side, Term};

use crate::{GreedyOptions, PatternSet, apply_patterns};

#[derive(PassOptions)]
struct CheckOptions {
    /// Give a remark for each check that stays, with what is known there.
    explain: bool,
}

/// `--remove-proven-checks`.
pub static REMOVE_PROVEN_CHECKS: PassDef = PassDef {
    name: "remove-proven-checks",
    summary: "Fold the comparisons and erase the assertions that value bounds decide",
    anchor: None,
    options: CheckOptions::DECLARED,
    build: |_, options| {
        let CheckOptions { explain } = options.read()?;
        from_local_fn(move |rw, root| {
            remove_proven_checks(rw, root)?;
            if explain {
                explain_checks(rw, root).into_iter().for_each(|remark| rw.report(remark));
            }
            Ok(())
        })
    },
};

enum Finding {
    /// A comparison always has this result.
    Result(Op, bool),
    /// A condition has this value where this op uses it, though not everywhere.
    Operand(Use, bool),
    /// An assertion cannot fail.
    Needless(Op),
}

/// Replaces each comparison and condition in `root` that has one value at its place, and erases each assertion that
/// cannot fail.
pub fn remove_proven_checks(rw: &mut Rewriter, root: Op) -> Result {
    // A check that goes was true where it stood, so what was learnt from it stays true.
    let mut analysis = Analysis::take_cached(rw, root);
    let mut findings = Vec::new();
    for op in root.walk(rw) {
        examine(rw, &mut analysis, op, &mut findings);
    }
    rw.keep_analysis(root, analysis);
    for finding in findings {
        let constant = |rw: &mut Rewriter, op: Op, value: bool| {
            rw.before(op);
            materialize(rw, Some(op), Attr::bool(value), Type::I1)
        };
        match finding {
            Finding::Needless(op) => {
                rw.erase_op(op);
                rw.count("assertions erased", 1);
            }
            Finding::Result(op, value) => {
                constant(rw, op, value).into_iter().for_each(|constant| rw.replace_op(op, &[constant]));
                rw.count("comparisons folded", 1);
            }
            Finding::Operand(operand, value) => {
                constant(rw, operand.user(rw), value).into_iter().for_each(|constant| rw.set_use(operand, constant));
            }
        }
    }
    apply_patterns(rw, root, &PatternSet::default(), GreedyOptions::default()).map(drop)
}

fn examine(ir: &Ir, analysis: &mut Analysis, op: Op, findings: &mut Vec<Finding>) {
    if let Some(condition) = comparison_of(ir, op) {
        findings.extend(analysis.at(ir, op).decide(&condition).map(|value| Finding::Result(op, value)));
    } else if let Some(condition) = assertion_of(ir, op) {
        findings.extend(analysis.at(ir, op).holds(&condition).then_some(Finding::Needless(op)));
    } else if let Some(operand) = tested_operand(ir, op) {
        let boolean = operand.value(ir);
        // A comparison just before its user has been asked about under the same conditions.
        let is_asked =
            op.prev(ir).is_some_and(|last| last.results(ir) == [boolean] && comparison_of(ir, last).is_some());
        if !is_asked && boolean.constant(ir).is_none() {
            let value = analysis.at(ir, op).decide(&Condition::Is(boolean, true));
            findings.extend(value.map(|value| Finding::Operand(operand, value)));
        }
    }
}

fn comparison_of(ir: &Ir, op: Op) -> Option<Condition> {
    op.model::<dyn Predicate>(ir)?.meaning(ir, op).filter(|meaning| matches!(meaning, Condition::Compare(..)))
}

fn assertion_of(ir: &Ir, op: Op) -> Option<Condition> {
    op.model::<dyn Guard>(ir).filter(|guard| guard.is_assertion())?.after(ir, op)
}

/// The boolean by which a conditional, a branch or a select chooses.
fn tested_operand(ir: &Ir, op: Op) -> Option<Use> {
    let chooses = op.model::<dyn Guard>(ir).is_some() || op.model::<dyn SelectLike>(ir).is_some();
    op.operand_uses(ir).next().filter(|first| chooses && first.value(ir).ty(ir) == Type::I1)
}

/// A remark for each comparison in `root`, with the bounds that are known at its place, and for each assertion.
pub fn explain_checks(ir: &Ir, root: Op) -> Vec<Diagnostic> {
    let mut analysis = Analysis::take_cached(ir, root);
    let mut remarks = Vec::new();
    for op in root.walk(ir) {
        let message = if let Some(Condition::Compare(_, lhs, rhs)) = comparison_of(ir, op) {
            format!("this comparison stays: {}", describe(&mut analysis.at(ir, op), lhs, rhs))
        } else if let Some(condition) = assertion_of(ir, op) {
            let place = &mut analysis.at(ir, op);
            let meaning = match condition {
                Condition::Is(boolean, holds) => Condition::behind(ir, boolean, holds),
                ref other => Some(other.clone()),
            };
            match (place.decide(&condition), meaning) {
                (Some(false), _) => "this assertion stays: it always fails".to_owned(),
                (_, Some(Condition::Compare(_, lhs, rhs))) => {
                    format!("this assertion stays: {}", describe(place, lhs, rhs))
                }
                _ => "this assertion stays: its condition is not proven".to_owned(),
            }
        } else {
            continue;
        };
        remarks.push(Diagnostic::new(Severity::Remark, op.location(ir), message));
    }
    ir.keep_analysis(root, analysis);
    remarks
}

fn describe(place: &mut Place, lhs: Term, rhs: Term) -> String {
    let difference = lhs.clone().zip(rhs.clone(), |lhs, rhs| lhs - rhs);
    let are_unequal = place.holds(&Condition::Compare(IntComparison::Ne, lhs.clone(), rhs.clone()));
    let [lhs, rhs, difference] = [lhs, rhs, difference].map(|term| {
        match [Side::Lower, Side::Upper].map(|side| place.constant_bound(term.clone(), side)) {
            [Some(low), Some(high)] if low == high => format!("is {low}"),
            [Some(low), Some(high)] => format!("is from {low} to {high}"),
            [Some(low), None] => format!("is at least {low}"),
            [None, Some(high)] => format!("is at most {high}"),
            [None, None] => "has no known bound".to_owned(),
        }
    });
    let unequal = if are_unequal { " and is not 0" } else { "" };
    format!("the left side {lhs}, the right side {rhs}, and left minus right {difference}{unequal}")
}
