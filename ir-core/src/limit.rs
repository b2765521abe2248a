//! Named cut-offs, which keep the time and the memory of a pass close to linear in its input.

use std::cell::RefCell;

/// A bound on a search or on growth. Past it, the answer is the cautious one.
///
/// Each hit counts towards the running pass's statistics, and emits a `tracing` event with the target `limit`.
///
/// ```
/// use purlin_ir::Limit;
///
/// /// The casts that a fold looks through. Past it, the op stays.
/// const CAST_CHAIN: Limit = Limit::new("cast-chain", 16);
///
/// assert!(CAST_CHAIN.allows(16));
/// assert_eq!(CAST_CHAIN.take(0..100).count(), 16);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    name: &'static str,
    value: usize,
}

thread_local! {
    /// The hits on this thread that no pass has claimed yet. Analyses hit limits with no way to change the `Ir`.
    static HITS: RefCell<Vec<(&'static str, u64)>> = const { RefCell::new(Vec::new()) };
}

impl Limit {
    /// A limit under the name that statistics and traces show.
    pub const fn new(name: &'static str, value: usize) -> Self {
        Self { name, value }
    }

    /// The most that is allowed. Code that stops at this value by itself must call [`Limit::hit`].
    pub const fn get(self) -> usize {
        self.value
    }

    /// Whether `amount` is within the limit. If it is not, that is a hit.
    #[inline]
    pub fn allows(self, amount: usize) -> bool {
        if amount > self.value {
            self.hit();
        }
        amount <= self.value
    }

    /// The items up to the limit. Asking for one more that exists is a hit.
    pub fn take<I: IntoIterator>(self, items: I) -> impl Iterator<Item = I::Item> {
        items.into_iter().enumerate().map_while(move |(taken, item)| self.allows(taken + 1).then_some(item))
    }

    /// Records that the limit cut something short.
    #[cold]
    pub fn hit(self) {
        tracing::debug!(target: "limit", name = self.name, value = self.value, "reached");
        HITS.with_borrow_mut(|hits| match hits.iter_mut().find(|(name, _)| *name == self.name) {
            Some((_, count)) => *count += 1,
            None => hits.push((self.name, 1)),
        });
    }

    /// Removes and returns how often each limit was hit on this thread, by name.
    pub fn take_hits() -> Vec<(&'static str, u64)> {
        HITS.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_going_past_the_limit_is_a_hit() {
        let limit = Limit::new("few", 3);
        assert!(limit.allows(3));
        assert_eq!(limit.take(0..3).count(), 3);
        assert_eq!(Limit::take_hits(), []);

        assert!(!limit.allows(4));
        assert_eq!(limit.take(0..9).count(), 3);
        assert_eq!(Limit::take_hits(), [("few", 2)]);
    }
}
