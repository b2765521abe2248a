//! One run of one function on made-up inputs, and all that a caller could see of it.

use purlin_interfaces::{Function, Side};
use purlin_ir::{Ir, Name};

use crate::foreign::{Inventor, hash};
use crate::{Budget, Data, Datum, Event, Machine, Place, Run, Stop};

/// The open sizes and the indices of each trial. Equal sizes and small indices suit most functions; `None` is random.
const SHAPES: [(Option<i64>, Option<i64>); 8] = [
    (Some(4), Some(1)),
    (Some(4), None),
    (Some(4), Some(4)),
    (Some(8), None),
    (Some(3), Some(0)),
    (Some(6), Some(2)),
    (Some(16), None),
    (None, None),
];

pub(super) const TRIALS: usize = SHAPES.len();

/// What the passes so far have promised.
#[derive(Clone, Copy, Default)]
pub(super) struct Rules {
    pub frees: bool,
    pub protects_arguments: bool,
}

/// Buffers are replaced by their contents throughout.
pub(super) struct Outcome {
    pub trial: usize,
    pub steps: u64,
    pub arguments: Data,
    /// What each argument holds afterwards; `None` if it was freed or given to tensors.
    pub arguments_after: Vec<Option<Datum>>,
    pub results: Data,
    pub globals: Vec<(Name, Datum)>,
    pub printed: String,
    pub events: Vec<Event>,
}

pub(super) fn is_donated(ir: &Ir, function: Function, argument: usize) -> bool {
    function.attrs(ir, Side::Arguments, argument).get(ir, "purlin.donated").is_some()
}

pub(super) fn run(
    m: &mut Machine,
    function: Function,
    seed: u64,
    trial: usize,
    budget: Budget,
    rules: Option<Rules>,
) -> Run<Outcome> {
    let (ir, seed) = (m.ir, hash((seed, trial)));
    m.restart(budget);
    m.allow_unknown(seed);
    m.world.hides_addresses = rules.is_none();
    m.current = function.op();
    let elements = function.types(ir, Side::Arguments).iter().filter_map(|ty| ty.element_count(ir));
    m.afford(&[elements.fold(0, i64::saturating_add)], 2)?;
    let mut passed = Data::new();
    for (position, &ty) in function.types(ir, Side::Arguments).iter().enumerate() {
        let mut inventor = Inventor::new(hash((seed, position)));
        ((inventor.size, inventor.index), inventor.takes_extremes) = (SHAPES[trial], trial % 2 == 1);
        passed.push(m.make_up(
            &mut inventor,
            ty,
            if is_donated(ir, function, position) { Place::Heap } else { Place::Foreign },
        )?);
    }
    let arguments = contents(m, &passed)?;
    let returned = m.call(function, passed.clone())?;
    m.current = function.op();
    if rules.is_some_and(|rules| rules.frees) {
        check_ownership(m, function, &passed, &returned)?;
    }
    let is_gone = |m: &Machine, datum: &Datum| matches!(datum, Datum::Buffer(view) if m.is_freed(view) || m.memory.allocations[view.allocation].is_given_up);
    let arguments_after = passed
        .into_iter()
        .map(|datum| (!is_gone(m, &datum)).then(|| m.contents(datum)).transpose())
        .collect::<Run<_>>()?;
    let mut globals = Vec::new();
    for (global, view) in m.memory.globals.clone() {
        let is_variable = m.memory.allocations[view.allocation].place != Place::Constant;
        if let Some(name) = global.symbol_name(ir).filter(|_| is_variable && !is_gone(m, &view.clone().into())) {
            globals.push((name, m.contents(view.into())?));
        }
    }
    let (results, printed, events) =
        (contents(m, &returned)?, std::mem::take(&mut m.world.printed), std::mem::take(&mut m.world.events));
    Ok(Outcome { trial, steps: m.steps(), arguments, arguments_after, results, globals, printed, events })
}

fn contents(m: &mut Machine, data: &[Datum]) -> Run<Data> {
    data.iter().map(|datum| m.contents(datum.clone())).collect()
}

/// The caller owns each result, and nothing else that the function allocated is left.
fn check_ownership(m: &Machine, function: Function, passed: &[Datum], returned: &[Datum]) -> Run {
    let mut seen = Vec::new();
    for (position, result) in returned.iter().enumerate() {
        let Datum::Buffer(view) = result else { continue };
        let is_own = m.memory.allocations[view.allocation].place == Place::Heap && !seen.contains(&view.allocation);
        m.require(is_own, format_args!("gives as result #{position} a buffer that its caller cannot own"))?;
        seen.push(view.allocation);
    }
    let lent = passed
        .iter()
        .enumerate()
        .filter(|(position, _)| !is_donated(m.ir, function, *position))
        .map(|(_, datum)| datum);
    m.leak(&lent.chain(returned).cloned().collect::<Data>()).map_or(Ok(()), |leak| Err(Stop::Undefined(leak)))
}
