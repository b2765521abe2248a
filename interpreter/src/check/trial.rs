//! One run of one function on made-up inputs, and all that a caller could see of it.

use std::ops::Range;

use purlin_interfaces::{Function, Side, freed_by, view_source};
use purlin_ir::{Ir, Name, Op, Value};
use rustc_hash::FxHashSet;

use crate::foreign::Event;
use crate::invent::{Inventor, hash};
use crate::{Budget, Data, Datum, Machine, Place, Run, Stop};

/// The open sizes, random if `None`, and the indices of each trial. Equal sizes and small indices suit most functions.
const SHAPES: [(Option<i64>, Range<i64>); 12] = [
    (Some(4), 1..2),
    (Some(4), 0..5),
    (Some(4), 4..5),
    (Some(8), 0..5),
    (Some(3), 0..1),
    (Some(6), 2..3),
    (Some(16), 0..5),
    (None, 0..5),
    (Some(0), 0..1),
    (Some(0), 0..3),
    (Some(4), -1..0),
    (Some(4), -3..4),
];

/// The trials with sizes and indices that a function is written for.
pub(super) const USUAL_TRIALS: Range<usize> = 0..8;

/// The trials with empty shapes or negative indices. Little runs in them, so they alone do not check a function.
pub(super) const EDGE_TRIALS: Range<usize> = USUAL_TRIALS.end..SHAPES.len();

/// What the passes so far have promised.
#[derive(Clone, Copy, Default)]
pub(super) struct Rules {
    pub frees: bool,
    pub protects_arguments: bool,
    /// See [`Outcome::is_managed_by_hand`], for the original in this trial.
    pub is_managed_by_hand: bool,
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
    pub stack_grows: bool,
    /// Whether the function keeps a convention of its own, which deallocation leaves alone: it has freed an argument
    /// that was only lent, or leaked a buffer that it frees on other paths or marks as its own.
    pub is_managed_by_hand: bool,
    /// See [`World::reduction_epsilon`](crate::foreign::World::reduction_epsilon).
    pub reduction_epsilon: f64,
    /// The functions that ran.
    pub entered: Vec<Op>,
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
    m.world.is_baseline = rules.is_none();
    m.current = function.op();
    let elements = function.types(ir, Side::Arguments).iter().filter_map(|ty| ty.element_count(ir));
    m.afford(&[elements.fold(0, i64::saturating_add)], 2)?;
    let mut passed = Data::new();
    for (position, &ty) in function.types(ir, Side::Arguments).iter().enumerate() {
        let mut inventor = Inventor::new(hash((seed, position)));
        ((inventor.size, inventor.indices), inventor.takes_extremes) = (SHAPES[trial].clone(), trial % 2 == 1);
        let place = if is_donated(ir, function, position) { Place::Heap } else { Place::Foreign };
        passed.push(m.make_up(&mut inventor, ty, place)?);
    }
    let arguments = contents(m, &passed)?;
    let returned = m.call(function, passed.clone())?;
    m.current = function.op();
    let lent = passed.iter().enumerate().filter(|(position, _)| !is_donated(ir, function, *position));
    let frees_lent = lent.clone().any(|(_, datum)| datum.as_view().is_some_and(|view| m.is_freed(view)));
    let kept: Data = lent.map(|(_, datum)| datum).chain(&returned).cloned().collect();
    if rules.is_some_and(|rules| rules.frees && !rules.is_managed_by_hand) {
        check_ownership(m, &returned)?;
        m.leak(&kept).map_or(Ok(()), |leak| Err(Stop::Undefined(leak)))?;
    }
    let is_managed_by_hand = rules.is_none() && (frees_lent || leaks_by_hand(m, &kept));
    let left_in = |datum: Datum| (!is_gone(m, &datum)).then(|| m.contents(datum)).transpose();
    let arguments_after = passed.into_iter().map(left_in).collect::<Run<_>>()?;
    let globals = variables(m)?;
    let (results, printed, events) =
        (contents(m, &returned)?, std::mem::take(&mut m.world.printed), std::mem::take(&mut m.world.events));
    let (stack_grows, entered) = (m.memory.stack_grows, m.open_calls.keys().copied().collect());
    Ok(Outcome {
        trial,
        steps: m.steps(),
        arguments,
        arguments_after,
        results,
        globals,
        printed,
        events,
        stack_grows,
        is_managed_by_hand,
        reduction_epsilon: m.world.reduction_epsilon,
        entered,
    })
}

/// Whether a buffer has been freed, or given to tensors.
fn is_gone(m: &Machine, datum: &Datum) -> bool {
    datum.as_view().is_some_and(|view| m.is_freed(view) || m.memory.allocations[view.allocation].is_given_up)
}

/// What is left in the globals that are not constants, in the order of their ops.
fn variables(m: &mut Machine) -> Run<Vec<(Name, Datum)>> {
    let mut globals: Vec<_> = m.memory.globals.clone().into_iter().collect();
    globals.sort_unstable_by_key(|(global, _)| *global);
    let mut variables = Vec::new();
    for (global, view) in globals {
        let (is_constant, buffer) = (m.memory.allocations[view.allocation].place == Place::Constant, view.into());
        if let Some(name) = global.symbol_name(m.ir).filter(|_| !is_constant && !is_gone(m, &buffer)) {
            variables.push((name, m.contents(buffer)?));
        }
    }
    Ok(variables)
}

fn contents(m: &mut Machine, data: &[Datum]) -> Run<Data> {
    data.iter().map(|datum| m.contents(datum.clone())).collect()
}

fn leaks_by_hand(m: &Machine, kept: &[Datum]) -> bool {
    let (ir, leaked) = (m.ir, m.leaked(kept).map(|buffer| buffer.made_at).collect::<FxHashSet<_>>());
    let made_by =
        |buffer: Value| std::iter::successors(Some(buffer), |&view| view_source(ir, view)).last()?.defining_op(ir);
    let is_leaked = |op: Op| leaked.contains(&op.location(ir));
    !leaked.is_empty()
        && m.open_calls.keys().flat_map(|function| function.walk(ir)).any(|op| {
            op.attr(ir, "bufferization.manual_deallocation").is_some() && is_leaked(op)
                || freed_by(ir, op).into_iter().filter_map(made_by).any(is_leaked)
        })
}

/// The caller owns each result.
fn check_ownership(m: &Machine, returned: &[Datum]) -> Run {
    let mut seen = Vec::new();
    for (position, result) in returned.iter().enumerate() {
        let Datum::Buffer(view) = result else { continue };
        let is_own = m.memory.allocations[view.allocation].place == Place::Heap && !seen.contains(&view.allocation);
        m.require(is_own, format_args!("gives as result #{position} a buffer that its caller cannot own"))?;
        seen.push(view.allocation);
    }
    Ok(())
}
