//! The two ways in which a step of a script fails.

use purlin_ir::{Diagnostic, Ir, Op, Rewriter};

/// The result of running a part of a script.
pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a step did not succeed. A plain [`Diagnostic`] converts to a definite failure.
#[derive(Clone, Debug)]
pub struct Failure {
    /// Whether the payload is still sound, so that a script may ignore this and go on.
    pub is_silenceable: bool,
    /// What went wrong. With no location, it is shown at the step.
    pub error: Diagnostic,
    /// Errors that came first, such as that of a pass which the step ran.
    pub earlier: Vec<Diagnostic>,
}

/// Returns a silenceable failure of the running step.
#[macro_export]
macro_rules! decline {
    ($($message:tt)+) => {
        return Err($crate::Failure::silenceable($crate::__Diagnostic::unlocated(format!($($message)+))))
    };
}

/// Returns a definite failure of the running step.
#[macro_export]
macro_rules! abort {
    ($($message:tt)+) => {
        return Err($crate::Failure::from($crate::__Diagnostic::unlocated(format!($($message)+))))
    };
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self { is_silenceable: false, error, earlier: Vec::new() }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.error.fmt(f)
    }
}

impl std::error::Error for Failure {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.earlier.last().map(|cause| cause as _)
    }
}

impl Failure {
    /// A failure that a script may ignore.
    pub fn silenceable(error: Diagnostic) -> Self {
        Self { is_silenceable: true, ..error.into() }
    }

    /// A transformation's refusal of a payload op, which it left alone: an error at the step, with a note at the op.
    pub fn refusal(mut error: Diagnostic) -> Self {
        let payload = error.location.take();
        error.message.insert_str(0, "does not apply: ");
        Self::silenceable(payload.into_iter().fold(error, |error, at| error.with_note(at, "this is the payload op")))
    }

    /// A definite failure that has its cause in an error of its own.
    pub fn caused_by(cause: Diagnostic, message: impl Into<String>) -> Self {
        Self { earlier: vec![cause], ..Diagnostic::unlocated(message).into() }
    }

    /// Adds a note at the payload op that the failure is about.
    pub fn about(mut self, ir: &Ir, payload: Op) -> Self {
        self.error = self.error.with_note(payload.location(ir), "this is the payload op");
        self
    }

    /// Shows at `step` each error that has no location.
    pub(crate) fn blame(mut self, ir: &Ir, step: Op) -> Self {
        self.earlier = self.earlier.into_iter().map(|error| step.blame(ir, error)).collect();
        Self { error: step.blame(ir, self.error), ..self }
    }

    /// Reports the earlier errors, and gives the last.
    pub fn report(self, rw: &mut Rewriter) -> Diagnostic {
        self.earlier.into_iter().for_each(|error| rw.report(error));
        self.error
    }
}
