//! Conditions: what a boolean means, and what an op makes sure of before some code runs.

use purlin_ir::number::IntComparison;
use purlin_ir::{Ir, Limit, Op, Region, Value};
use rustc_hash::FxHashSet;

use crate::Term;

/// The booleans that one condition is taken apart into. Past it, the rest of the condition says nothing.
pub(crate) const CONDITION_PARTS: Limit = Limit::new("condition-parts", 256);

/// Something that is true or false at a place in a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// Two terms compare in this way. An unsigned comparison needs terms that are integers of one width.
    Compare(IntComparison, Term, Term),
    /// A value of type `i1` has this value.
    Is(Value, bool),
    /// All of these hold.
    All(Vec<Condition>),
    /// At least one of these holds.
    Any(Vec<Condition>),
}

impl Condition {
    /// That two constants, indices, sizes or terms compare in some way.
    pub fn compare(lhs: impl Into<Term>, comparison: IntComparison, rhs: impl Into<Term>) -> Self {
        Self::Compare(comparison, lhs.into(), rhs.into())
    }

    /// The opposite condition.
    pub fn negated(self) -> Self {
        let each = |parts: Vec<Self>| parts.into_iter().map(Self::negated).collect();
        match self {
            Self::Compare(comparison, lhs, rhs) => Self::Compare(comparison.negated(), lhs, rhs),
            Self::Is(value, holds) => Self::Is(value, !holds),
            Self::All(parts) => Self::Any(each(parts)),
            Self::Any(parts) => Self::All(each(parts)),
        }
    }

    /// What it means that a boolean has a value, if its op is a [`Predicate`].
    pub fn behind(ir: &Ir, boolean: Value, holds: bool) -> Option<Self> {
        let op = boolean.defining_op(ir)?;
        let meaning = op.model::<dyn Predicate>(ir)?.meaning(ir, op)?;
        Some(if holds { meaning } else { meaning.negated() })
    }

    /// The comparisons and booleans that must each hold for this to hold. A choice between several says nothing.
    pub(crate) fn conjuncts(self, ir: &Ir) -> Vec<Self> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![self], FxHashSet::default());
        while let Some(condition) = pending.pop() {
            match condition {
                Self::All(parts) => pending.extend(parts.into_iter().rev()),
                Self::Any(parts) if parts.len() == 1 => pending.extend(parts),
                Self::Any(_) => {}
                Self::Is(boolean, holds) => {
                    if CONDITION_PARTS.allows(seen.len()) && seen.insert(boolean) {
                        pending.extend(Self::behind(ir, boolean, holds));
                        found.push(condition);
                    }
                }
                Self::Compare(..) => found.push(condition),
            }
        }
        found
    }
}

/// An op whose one result, an `i1`, says whether a condition holds: a comparison, a conjunction or a negation.
///
/// Any `fn(&Ir, Op) -> Option<Condition>` is a model.
pub trait Predicate: Sync {
    /// The condition that holds exactly when the result is true.
    fn meaning(&self, ir: &Ir, op: Op) -> Option<Condition>;
}

purlin_interfaces::interface!(Predicate);

impl<F: Fn(&Ir, Op) -> Option<Condition> + Sync> Predicate for F {
    fn meaning(&self, ir: &Ir, op: Op) -> Option<Condition> {
        self(ir, op)
    }
}

/// An op that lets some code run only under a condition, which is then a fact in that code.
pub trait Guard: Sync {
    /// What holds whenever control is in one of the op's regions.
    fn inside(&self, _ir: &Ir, _op: Op, _region: Region) -> Option<Condition> {
        None
    }

    /// What holds when the op, a terminator, goes to its successor at this position.
    fn along_edge(&self, _ir: &Ir, _op: Op, _successor: usize) -> Option<Condition> {
        None
    }

    /// What holds once the op has run and the program goes on.
    fn after(&self, _ir: &Ir, _op: Op) -> Option<Condition> {
        None
    }

    /// Whether all that the op does is to stop the program unless [`Guard::after`] holds.
    fn is_assertion(&self) -> bool {
        false
    }
}

purlin_interfaces::interface!(Guard);

/// The model of [`Guard`] for an op that only stops the program unless its first operand is true.
pub struct Assertion;

impl Guard for Assertion {
    fn after(&self, ir: &Ir, op: Op) -> Option<Condition> {
        Some(Condition::Is(op.operand(ir, 0), true))
    }

    fn is_assertion(&self) -> bool {
        true
    }
}

/// The model of [`Guard`] for an op that takes its first region or successor if its first operand is true, and
/// otherwise its second.
pub struct TwoWay;

impl Guard for TwoWay {
    fn inside(&self, ir: &Ir, op: Op, region: Region) -> Option<Condition> {
        Some(Condition::Is(op.operand(ir, 0), region.position(ir) == 0))
    }

    fn along_edge(&self, ir: &Ir, op: Op, successor: usize) -> Option<Condition> {
        Some(Condition::Is(op.operand(ir, 0), successor == 0))
    }
}

/// The cases of a switch that its default is known to differ from. Past it, the default says nothing of the others.
const EXCLUDED_CASES: Limit = Limit::new("excluded-cases", 16);

/// What holds in one arm of a switch on `flag`: that of the case `taken`, or else the default one.
pub fn switch_condition(flag: Value, cases: impl IntoIterator<Item = i64>, taken: Option<i64>) -> Condition {
    match taken {
        Some(case) => Condition::compare(flag, IntComparison::Eq, case),
        None => {
            let differs = |case| Condition::compare(flag, IntComparison::Ne, case);
            Condition::All(EXCLUDED_CASES.take(cases).map(differs).collect())
        }
    }
}
