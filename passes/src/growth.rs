//! The one budget for transformations that copy code.

use purlin_ir::{Ir, Limit, Op};

/// The ops that a pass may add by copying, on top of 16 for each op of its input. Past it, calls, loops and producers
/// stay as they are.
const GROWTH: Limit = Limit::new("growth", 262_144);
const GROWTH_PER_OP: usize = 16;

/// How many more ops a run of a pass may create by inlining, peeling, unrolling or fusing. Each of those can double
/// the code for every line of its input.
///
/// ```
/// let mut growth = purlin_passes::Growth::default();
/// assert!(growth.take(1000));
/// assert!(!growth.take(usize::MAX));
/// ```
#[derive(Debug)]
pub struct Growth {
    left: usize,
}

/// The budget of a single step, whatever the size of the input.
impl Default for Growth {
    fn default() -> Self {
        Self { left: GROWTH.get() }
    }
}

impl Growth {
    /// The budget of a pass over `root`.
    pub fn of(ir: &Ir, root: Op) -> Self {
        Self { left: GROWTH.get() + GROWTH_PER_OP * root.walk(ir).count() }
    }

    /// Spends `ops` if that many are left, and returns whether they were.
    pub fn take(&mut self, ops: usize) -> bool {
        let Some(left) = self.left.checked_sub(ops) else {
            GROWTH.hit();
            return false;
        };
        self.left = left;
        true
    }

    /// Spends what so many copies of an op cost, with all that it holds.
    pub fn take_copies(&mut self, ir: &Ir, op: Op, copies: u64) -> bool {
        let size = op.walk(ir).take(self.left + 1).count();
        self.take(size.saturating_mul(copies.try_into().unwrap_or(usize::MAX)))
    }
}
