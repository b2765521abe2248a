//! Loops: their induction variables, bounds and carried values.

use purlin_ir::{Ir, Op, Region, Rewriter, Use, Value};
use smallvec::SmallVec;

use crate::{Mixed, RegionBranch};

/// An induction variable, which runs from `lower` up to but not including `upper`.
#[derive(Clone, Copy, Debug)]
pub struct Induction {
    /// The body's argument.
    pub variable: Value,
    /// The first value, if one value or constant gives it.
    pub lower: Option<Mixed>,
    /// The end, if one value or constant gives it.
    pub upper: Option<Mixed>,
    /// The increment.
    pub step: Mixed,
}

/// A short list of induction variables.
pub type Inductions = SmallVec<[Induction; 1]>;

/// A value that a loop passes from one iteration to the next.
#[derive(Clone, Copy, Debug)]
pub struct Carried {
    /// The loop's operand that starts it.
    pub init: Use,
    /// The body's argument that holds it.
    pub argument: Value,
    /// The terminator's operand that gives the next iteration's value, if iterations have an order.
    pub yielded: Option<Use>,
    /// The loop's result that ends it, if it has its own.
    pub result: Option<Value>,
}

/// An op that runs its regions any number of times.
pub trait LoopLike: Sync {
    /// The regions that repeat.
    fn regions<'ir>(&self, ir: &'ir Ir, op: Op) -> &'ir [Region] {
        op.regions(ir)
    }

    /// The induction variables, outermost first.
    fn inductions(&self, _ir: &Ir, _op: Op) -> Inductions {
        SmallVec::new()
    }

    /// Whether induction variables are compared with their bounds as unsigned numbers.
    fn is_unsigned(&self, _ir: &Ir, _op: Op) -> bool {
        false
    }

    /// One of the values that iterations pass on; `None` past the last.
    fn carried_at(&self, _ir: &Ir, _op: Op, _position: usize) -> Option<Carried> {
        None
    }

    /// All the values that iterations pass on.
    fn carried(&self, ir: &Ir, op: Op) -> Vec<Carried> {
        (0..).map_while(|position| self.carried_at(ir, op, position)).collect()
    }

    /// How often the body runs, if that is known.
    fn trip_count(&self, _ir: &Ir, _op: Op) -> Option<u64> {
        None
    }

    /// Adds, in place, a last carried value that the body yields unchanged. Returns `false` if the loop cannot.
    fn add_carried(&self, _rw: &mut Rewriter, _op: Op, _init: Value) -> bool {
        false
    }
}

crate::interface!(LoopLike);

/// The induction that a value is the variable of.
pub fn induction_of(ir: &Ir, variable: Value) -> Option<Induction> {
    let op = variable.argument_of(ir)?.parent_op(ir)?;
    op.model::<dyn LoopLike>(ir)?.inductions(ir, op).into_iter().find(|induction| induction.variable == variable)
}

/// The values that an op carries; none unless it is a loop.
pub fn carried_by(ir: &Ir, op: Op) -> Vec<Carried> {
    op.model::<dyn LoopLike>(ir).map(|model| model.carried(ir, op)).unwrap_or_default()
}

/// The carried value that a loop's body receives as `argument`.
pub fn carried_as(ir: &Ir, argument: Value) -> Option<Carried> {
    find_carried(ir, argument.argument_of(ir)?.parent_op(ir)?, argument, |carried| Some(carried.argument))
}

/// The carried value that ends in a loop's `result`.
pub fn carried_into(ir: &Ir, result: Value) -> Option<Carried> {
    find_carried(ir, result.defining_op(ir)?, result, |carried| carried.result)
}

/// The carried value whose `part` is `wanted`. Most loops keep them side by side, which spares the search.
fn find_carried(ir: &Ir, op: Op, wanted: Value, part: fn(&Carried) -> Option<Value>) -> Option<Carried> {
    let model = op.model::<dyn LoopLike>(ir)?;
    let (at, is_wanted) =
        (|position| model.carried_at(ir, op, position), |carried: &Carried| part(carried) == Some(wanted));
    let likely = part(&at(0)?).and_then(|first| wanted.position(ir).checked_sub(first.position(ir)));
    likely.and_then(at).filter(is_wanted).or_else(|| (0..).map_while(at).find(is_wanted))
}

/// Whether a region of a loop is one block that runs whenever the loop does.
pub fn always_runs(ir: &Ir, looping: Op, region: Region) -> bool {
    let has_trips = looping.model::<dyn LoopLike>(ir).and_then(|model| model.trip_count(ir, looping)) > Some(0);
    let is_entered = |model: &dyn RegionBranch| {
        model.invocation_bounds(ir, looping, region, &|value| value.constant(ir)).at_least > 0
    };
    region.only_block(ir).is_some() && (has_trips || looping.model(ir).is_some_and(is_entered))
}
