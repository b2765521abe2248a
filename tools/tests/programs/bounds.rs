//! Whatever a run computes lies within the bounds that the analysis gives, also at the ends of the integer range.

use std::collections::HashMap;

use proptest::prelude::*;
use purlin_interfaces::Function;
use purlin_interpreter::{Budget, Datum, Machine, Observation};
use purlin_ir::number::{ApInt, IntComparison};
use purlin_ir::{Ir, Op, Type, Value};
use purlin_value_bounds::{Analysis, Condition, Side, Term};

use crate::generate::index_programs;
use crate::harness::{for_all, keep_meaning, parse, pipeline, run_checked};

/// That two terms compare in a way, at the moment when `witness` is computed.
#[derive(Debug, PartialEq)]
struct Claim {
    witness: Value,
    lhs: Value,
    comparison: IntComparison,
    rhs: Term,
}

/// What the analysis proves of each index, just after the op that computes it.
fn claims(ir: &Ir, function: Function, analysis: &mut Analysis) -> Vec<Claim> {
    let (mut claims, arguments) = (Vec::new(), function.arguments(ir));
    let is_index = |value: &&Value| value.ty(ir) == Type::INDEX;
    for op in function.op().walk(ir).skip(1) {
        let Some((&witness, next)) = op.results(ir).iter().find(is_index).zip(op.next(ir)) else { continue };
        // The witness is seen once its op has run, which is all that the place after it assumes.
        let place = &mut analysis.at(ir, next);
        let others: Vec<Value> = op.operands(ir).iter().chain(arguments).filter(is_index).copied().collect();
        for lhs in [witness, others[0]] {
            let mut claim = |comparison, rhs| claims.push(Claim { witness, lhs, comparison, rhs });
            for (side, comparison) in [(Side::Lower, IntComparison::Sge), (Side::Upper, IntComparison::Sle)] {
                let constant = place.constant_bound(lhs, side).map(Term::from);
                let symbolic = place.bound(lhs, side, |input| arguments.contains(&input.value()));
                constant.into_iter().chain(symbolic).for_each(|bound| claim(comparison, bound));
            }
            for (&rhs, comparison) in others.iter().flat_map(|rhs| IntComparison::ALL.map(|each| (rhs, each))) {
                if place.holds(&Condition::compare(lhs, comparison, rhs)) {
                    claim(comparison, rhs.into());
                }
            }
        }
    }
    claims
}

/// The first claim that a run on one of the inputs breaks.
fn check_claims(ir: &Ir, root: Op, claims: &[Claim], inputs: &[[i64; 2]]) -> Result<(), String> {
    let (mut latest, mut broken) = (HashMap::new(), None);
    let mut watcher = |sight: Observation| {
        let Observation::Value(value, datum) = sight else { return };
        let Some(number) = datum.as_scalar().and_then(|scalar| scalar.as_int()?.to_i64()) else { return };
        latest.insert(value, number);
        for Claim { lhs, comparison, rhs, .. } in claims.iter().filter(|claim| claim.witness == value) {
            let inputs: Vec<i64> = rhs.inputs.iter().map(|input| latest[&input.value()]).collect();
            let Some(limit) = rhs.expr.evaluate(&[], &inputs) else { continue };
            let [left, right] = [latest[lhs], limit].map(|number| ApInt::new(64, number));
            if !comparison.holds(&left, &right) {
                let message = format!("is followed by {left} not {comparison:?} {} at {inputs:?}", rhs.expr);
                broken.get_or_insert(value.owner_op(ir).unwrap().error(ir, message).render(ir, false));
            }
        }
    };
    let budget = Budget { steps: 2000, elements: 1 << 16 };
    let mut machine = Machine::new(ir, root, budget);
    machine.watch(&mut watcher);
    for arguments in inputs {
        machine.restart(budget);
        // A run that stops early has still shown some values.
        _ = machine.call(Function::all_in(ir, root)[0], arguments.iter().copied().map(Datum::index).collect());
    }
    drop(machine);
    broken.map_or(Ok(()), |error| Err(format!("{error}\n{}", root.to_text(ir))))
}

fn inputs() -> impl Strategy<Value = Vec<[i64; 2]>> {
    let index =
        || prop_oneof![3 => -4..10i64, 1 => i64::MAX - 4..=i64::MAX, 1 => i64::MIN..i64::MIN + 4, 1 => 124..130i64];
    prop::collection::vec([index(), index()], 40)
}

fn runs_stay_within_bounds(passes: &str) {
    for_all((index_programs(), inputs()), |(program, inputs)| {
        let (mut ir, root) = parse(&program.0)?;
        pipeline(passes).run(&mut ir, root, &mut ()).map_err(|error| error.render(&ir, false))?;
        let claims = claims(&ir, Function::all_in(&ir, root)[0], &mut Analysis::default());
        check_claims(&ir, root, &claims, &inputs)
    });
}

#[test]
fn bounds_hold_in_regions() {
    runs_stay_within_bounds("");
}

#[test]
fn bounds_hold_in_branches() {
    runs_stay_within_bounds("sroa, mem2reg, lower-affine, convert-scf-to-cf");
}

#[test]
fn bounds_hold_after_edits() {
    let edits = prop::collection::vec([any::<usize>(); 2], 3);
    for_all((index_programs(), inputs(), edits), |(program, inputs, edits)| {
        let (mut ir, root) = parse(&program.0)?;
        let (function, analysis) = (Function::all_in(&ir, root)[0], &mut Analysis::default());
        claims(&ir, function, analysis);
        for [first, second] in edits {
            let is_editable = |op: &Op| op.name(&ir) == "cf.assert" || op.dialect(&ir) == "arith";
            let ops: Vec<Op> = root.walk(&ir).filter(is_editable).collect();
            let (op, argument) = (ops[first % ops.len()], function.arguments(&ir)[second % 2]);
            analysis.edit(&mut ir.rewriter(), |rw| match op.operands(rw).first() {
                _ if op.results(rw).is_empty() => rw.erase_op(op),
                Some(operand) if operand.ty(rw) == Type::INDEX => rw.set_operand(op, 0, argument),
                None if op.result(rw, 0).ty(rw) == Type::INDEX => {
                    rw.set_attr(op, "value", purlin_ir::Attr::int(rw, Type::INDEX, 1 + second as i64 % 2));
                }
                _ => {}
            });
        }
        check_claims(&ir, root, &claims(&ir, function, analysis), &inputs)
    });
}

#[test]
fn passes_on_indices_keep_results() {
    let pipelines = [
        "remove-proven-checks, affine-simplify-min-max, sroa, mem2reg, remove-proven-checks",
        "lower-affine, convert-scf-to-cf, sroa, mem2reg, remove-proven-checks",
        "arith-int-range-narrowing{int-bitwidths-supported=4,8,32}",
    ];
    for_all(index_programs(), |program| {
        pipelines.iter().try_for_each(|passes| run_checked(&program.0, &pipeline(passes)).map(drop))
    });
}

keep_meaning! {
    proven_checks_of_integers: Integers, "remove-proven-checks, convert-scf-to-cf, remove-proven-checks";
    narrow_integers: Integers, "arith-int-range-narrowing{int-bitwidths-supported=1,4,8,16,32}";
}
