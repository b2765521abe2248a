//! How a later layer checks the functions that are too large for the interpreter.

use purlin_interfaces::Function;
use purlin_ir::{Context, Diagnostic, Ir};

/// A quicker way to run a function, such as native code.
pub trait LargeChecker: Send + Sync {
    /// Runs the original, at about the cost of so many `steps` of the interpreter. The error says why that cannot be done,
    /// in words that follow a count of functions.
    fn record(&self, ir: &Ir, function: Function, seed: u64, steps: u64) -> Result<Box<dyn Recording>, &'static str>;
}

/// What the original of a function did.
pub trait Recording: Send + Sync {
    /// Runs a later version, which takes and gives the same things, as tensors or as buffers.
    fn compare(&self, ir: &Ir, function: Function) -> Verdict;
}

/// Whether a function still does what it did.
pub enum Verdict {
    /// It does.
    Same,
    /// It does not, in this way.
    Differs(Diagnostic),
    /// That cannot be told, for this reason.
    Unknown(&'static str),
}

#[derive(Default)]
struct Registered(Option<Box<dyn LargeChecker>>);

/// Makes every [`Checker`](crate::Checker) of a context use `checker` where the interpreter's budget is too small.
pub fn register_large_checker(ctx: &mut Context, checker: impl LargeChecker + 'static) {
    ctx.extension_mut::<Registered>().0 = Some(Box::new(checker));
}

pub(super) fn large_checker(ctx: &Context) -> Option<&dyn LargeChecker> {
    ctx.extension::<Registered>()?.0.as_deref()
}
