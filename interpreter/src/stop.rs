//! Why a run ends early, and the errors that say so at the running op.

use purlin_ir::{Diagnostic, Ir, Limit, Op, Severity};

use crate::{Datum, Machine};

/// Why a run ended early.
#[derive(Clone, Debug)]
pub enum Stop {
    /// The program did something that has no meaning.
    Undefined(Diagnostic),
    /// The machine does not know what an op means.
    Unsupported(Diagnostic),
    /// The program is still running when the [`Budget`](crate::Budget) is spent, and may never end.
    OverBudget(Diagnostic),
    /// One op would end, but needs more steps or memory than are left.
    TooLarge(Diagnostic),
}

impl From<Stop> for Diagnostic {
    fn from(stop: Stop) -> Self {
        let (Stop::Undefined(diagnostic)
        | Stop::Unsupported(diagnostic)
        | Stop::OverBudget(diagnostic)
        | Stop::TooLarge(diagnostic)) = stop;
        diagnostic
    }
}

/// The calls that an error of the interpreter lists. Past it, the outer calls are left out.
const LISTED_CALLS: Limit = Limit::new("listed-calls", 16);

impl Stop {
    /// Adds a call that the run was inside.
    pub(crate) fn called_from(mut self, ir: &Ir, call: Op) -> Self {
        let (Stop::Undefined(error) | Stop::Unsupported(error) | Stop::OverBudget(error) | Stop::TooLarge(error)) =
            &mut self;
        if error.location != Some(call.location(ir)) && LISTED_CALLS.allows(error.notes.len() + 1) {
            error.notes.push(Diagnostic::new(Severity::Note, call.location(ir), "called from"));
        }
        self
    }
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        Diagnostic::from(self.clone()).fmt(f)
    }
}

impl std::error::Error for Stop {}

/// The outcome of running something.
pub type Run<T = ()> = Result<T, Stop>;

/// Errors, at the running op.
impl Machine<'_> {
    /// The program has undefined behaviour. The message goes on from the op's name.
    #[cold]
    pub fn undefined(&self, message: impl std::fmt::Display) -> Stop {
        Stop::Undefined(self.current.error(self.ir, message))
    }

    /// Fails with [`Machine::undefined`] unless the condition holds.
    #[inline]
    pub fn require(&self, condition: bool, message: std::fmt::Arguments) -> Run {
        if condition { Ok(()) } else { Err(self.undefined(message)) }
    }

    /// The machine cannot run the op.
    #[cold]
    pub fn unsupported(&self, message: impl std::fmt::Display) -> Stop {
        Stop::Unsupported(self.current.error(self.ir, message))
    }

    #[cold]
    pub(crate) fn over_budget(&self, message: impl std::fmt::Display) -> Stop {
        Stop::OverBudget(self.current.error(self.ir, message))
    }

    #[cold]
    pub(crate) fn too_large(&self, message: impl std::fmt::Display) -> Stop {
        Stop::TooLarge(self.current.error(self.ir, message))
    }

    /// The error for a datum that had to be looked at.
    #[cold]
    pub fn not_a_number(&self, datum: &Datum) -> Stop {
        match datum {
            Datum::Undefined(origin) => {
                let error = self.current.error(self.ir, "depends on uninitialised data or poison");
                Stop::Undefined(error.with_note(*origin, "which comes from here"))
            }
            _ => self.unsupported("needs a value that the machine does not model"),
        }
    }

    /// Fails unless a datum is a number, or an array of only those.
    pub fn require_numbers(&self, datum: &Datum) -> Run {
        match datum {
            Datum::Scalar(_) => Ok(()),
            Datum::Array(array) => array.elements.iter().try_for_each(|element| self.require_numbers(element)),
            other => Err(self.not_a_number(other)),
        }
    }

    /// Undefined data that comes from the running op.
    pub fn poison(&self) -> Datum {
        Datum::Undefined(self.current.location(self.ir))
    }
}
