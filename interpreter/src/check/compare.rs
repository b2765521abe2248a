//! Whether one outcome is allowed in place of another, and in words how it is not.

use purlin_ir::Ir;
use purlin_ir::number::Scalar;

use super::trial::Outcome;
use crate::Datum;
use crate::foreign::Event;
use crate::print::spell;

/// Passes may reassociate floats where flags or reductions allow it.
const TOLERANCE: f64 = 1e-5;

/// The roundings by which a reduction in another order may differ. In a narrow format, that is more than [`TOLERANCE`].
const REDUCTION_ROUNDINGS: f64 = 16.0;

fn describe(datum: &Datum) -> String {
    const SHOWN: usize = 8;
    match datum {
        Datum::Scalar(scalar) => spell(scalar, true),
        Datum::Undefined(_) => "undefined".to_owned(),
        Datum::Array(array) => {
            let more = if array.elements.len() > SHOWN { ", ..." } else { "" };
            format!("{:?} of [{}{more}]", array.shape, describe_all(&array.elements[..array.elements.len().min(SHOWN)]))
        }
        Datum::Custom(value) => format!("{value:?}"),
        Datum::Buffer(_) => "a buffer".to_owned(),
        Datum::Function(_) | Datum::Opaque(_) => "an opaque value".to_owned(),
    }
}

pub(super) fn describe_all(data: &[Datum]) -> String {
    data.iter().map(describe).collect::<Vec<_>>().join(", ")
}

/// A complex number is a pair of floats, and the error of each part counts against the magnitude of both.
fn are_close_pairs(before: &Datum, after: &Datum, tolerance: f64) -> bool {
    let parts = |datum: &Datum| {
        let Datum::Array(array) = datum else { return None };
        let number = |at: usize| Some(array.elements[at].as_scalar()?.as_float()?.to_f64());
        (array.shape[..] == [2]).then(|| number(0).zip(number(1)))?
    };
    parts(before).zip(parts(after)).is_some_and(|(old, new)| {
        let (error, magnitude) = ((old.0 - new.0).hypot(old.1 - new.1), old.0.hypot(old.1));
        magnitude.is_finite() && error <= tolerance * magnitude
    })
}

/// How `after` differs from `before`, in words that follow the name of the value.
fn mismatch(before: &Datum, after: &Datum, tolerance: f64) -> Option<String> {
    let agree = match (before, after) {
        (Datum::Undefined(_), _) | (Datum::Buffer(_), Datum::Buffer(_)) | (Datum::Function(_), Datum::Function(_)) => {
            true
        }
        (Datum::Scalar(Scalar::Float(a)), Datum::Scalar(Scalar::Float(b))) => {
            let (a, b) = (a.to_f64(), b.to_f64());
            a == b
                || a.is_nan() && b.is_nan()
                || (a - b).is_finite() && (a - b).abs() <= tolerance * a.abs().max(b.abs())
        }
        (Datum::Scalar(a), Datum::Scalar(b)) => a == b,
        (Datum::Custom(a), Datum::Custom(b)) => a.equals(&**b),
        (Datum::Opaque(a), Datum::Opaque(b)) => a == b,
        (Datum::Array(_), Datum::Array(_)) if are_close_pairs(before, after, tolerance) => true,
        (Datum::Array(a), Datum::Array(b)) if a.shape == b.shape => {
            let mut pairs = a.elements.iter().zip(&b.elements).enumerate();
            return pairs
                .find_map(|(position, (a, b))| Some(format!("at element {position} {}", mismatch(a, b, tolerance)?)));
        }
        (Datum::Array(a), Datum::Undefined(_)) => {
            a.elements.iter().all(|element| matches!(element, Datum::Undefined(_)))
        }
        _ => false,
    };
    (!agree).then(|| format!("was {} and is now {}", describe(before), describe(after)))
}

fn first_mismatch(what: &str, before: &[Datum], after: &[Datum], tolerance: f64) -> Option<String> {
    before
        .iter()
        .zip(after)
        .enumerate()
        .find_map(|(position, (a, b))| Some(format!("{what} #{position} {}", mismatch(a, b, tolerance)?)))
}

/// The first way in which `after` is not allowed. `is_visible` picks the arguments whose final contents count.
pub(super) fn difference(
    ir: &Ir,
    before: &Outcome,
    after: &Outcome,
    is_visible: impl Fn(usize) -> bool,
) -> Option<String> {
    let tolerance = TOLERANCE.max(REDUCTION_ROUNDINGS * before.reduction_epsilon);
    let argument = |position: usize| match (&before.arguments_after[position], &after.arguments_after[position]) {
        (Some(old), Some(new)) => {
            Some(format!("what is left in argument #{position} {}", mismatch(old, new, tolerance)?))
        }
        _ => None,
    };
    let global = |(name, old): &(purlin_ir::Name, Datum)| {
        let (_, new) = after.globals.iter().find(|(other, _)| other == name)?;
        Some(format!("what is left in @{} {}", name.as_str(ir), mismatch(old, new, tolerance)?))
    };
    first_mismatch("result", &before.results, &after.results, tolerance)
        .or_else(|| output(&before.printed, &after.printed))
        .or_else(|| events(ir, &before.events, &after.events, tolerance))
        .or_else(|| (0..before.arguments.len()).filter(|position| is_visible(*position)).find_map(argument))
        .or_else(|| before.globals.iter().find_map(global))
        .or_else(|| (after.stack_grows && !before.stack_grows).then(|| "the stack now grows with a loop".to_owned()))
}

fn output(before: &str, after: &str) -> Option<String> {
    let lines = |text| str::split(text, '\n').map(Some).chain([None]);
    let (number, (old, new)) = lines(before).zip(lines(after)).enumerate().find(|(_, (old, new))| old != new)?;
    Some(format!(
        "line {} of the output was {:?} and is now {:?}",
        number + 1,
        old.unwrap_or_default(),
        new.unwrap_or_default()
    ))
}

/// Calls keep their order, unless a structured op makes them. Those, and unknown ops, need only all happen, since loop transformations reorder them.
fn events(ir: &Ir, before: &[Event], after: &[Event], tolerance: f64) -> Option<String> {
    // Lowering gives an order to calls that had none.
    let unordered = before.iter().chain(after).filter(|event| !event.is_ordered);
    let unordered: rustc_hash::FxHashSet<_> = unordered.map(|event| event.name).collect();
    let [before, after] = [before, after].map(|events| {
        let mut ordered: Vec<&Event> = events.iter().collect();
        ordered.sort_by_key(|event| unordered.contains(&event.name).then_some(event.digest));
        ordered
    });
    let changed = before.iter().zip(&after).find_map(|(old, new)| {
        let name = old.name.as_str(ir);
        match old.name == new.name && old.operands.len() == new.operands.len() {
            true => first_mismatch(&format!("in a use of '{name}', operand"), &old.operands, &new.operands, tolerance),
            false => Some(format!("it used '{name}' where it now uses '{}'", new.name.as_str(ir))),
        }
    });
    changed.or_else(|| {
        (before.len() != after.len())
            .then(|| format!("it used {} unknown calls and ops, and now {}", before.len(), after.len()))
    })
}
