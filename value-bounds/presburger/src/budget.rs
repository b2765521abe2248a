//! The limit on work.

/// The work that questions may still do, counted in coefficients touched. It makes answers reproducible, which a
/// time limit would not.
#[derive(Clone, Debug)]
pub struct Budget {
    remaining: u64,
}

/// The question was too hard for its [`Budget`]: the answer is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the work budget ran out")]
pub struct OutOfBudget;

impl Budget {
    /// A budget of `steps` steps.
    pub fn new(steps: u64) -> Self {
        Self { remaining: steps }
    }

    /// Takes `steps` from the budget.
    pub fn spend(&mut self, steps: usize) -> Result<(), OutOfBudget> {
        let left = self.remaining.checked_sub(steps as u64);
        self.remaining = left.unwrap_or(0);
        left.map(drop).ok_or(OutOfBudget)
    }
}

impl Default for Budget {
    /// A million steps, which is ample for the systems that loop nests give.
    fn default() -> Self {
        Self::new(1_000_000)
    }
}
