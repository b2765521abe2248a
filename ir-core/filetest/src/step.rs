//! Tests of a transformation that is a plain function, and no pass.

use purlin_ir::{Context, Ir, Op, Result, Rewriter};

use crate::check_output;

/// What a transformation made of a module: its new text, or the reason why it changed nothing.
#[must_use]
pub struct Applied(Result<String, String>);

impl Applied {
    /// Applies `step` to the last op called `name` in a text.
    ///
    /// # Panics
    /// If the text has no such op, if the result does not verify, or if a step that fails has changed something.
    #[track_caller]
    pub fn new<T>(ctx: Context, text: &str, name: &str, step: impl FnOnce(&mut Rewriter, Op) -> Result<T>) -> Self {
        let mut ir = Ir::new(ctx);
        let module = ir.parse(text).unwrap_or_else(|error| panic!("{}", error.render(&ir, false)));
        let op = module.walk(&ir).filter(|op| op.name(&ir) == name).last().expect("the text has an op of that name");
        let (before, outcome) = (module.to_text(&ir), step(&mut ir.rewriter(), op));
        purlin_ir::verify(&ir, module).unwrap_or_else(|error| panic!("{}", error.render(&ir, false)));
        assert!(outcome.is_ok() || module.to_text(&ir) == before, "a refusal changed the IR");
        Self(outcome.map(|_| module.to_text(&ir)).map_err(|error| error.message.to_string()))
    }

    /// Asserts that the step succeeded, and that the new text matches these `CHECK` comments.
    #[track_caller]
    pub fn check(self, checks: &str) {
        let output = self.0.expect("the step applies");
        check_output(checks, &output).unwrap_or_else(|problem| panic!("{problem}\n{output}"));
    }

    /// Asserts that the step failed, with a message that contains `reason`.
    #[track_caller]
    pub fn check_refusal(self, reason: &str) {
        let message = self.0.expect_err("the step is refused");
        assert!(message.contains(reason), "{message}");
    }
}
