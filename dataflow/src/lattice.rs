//! What an analysis knows, and how that grows until it comes to rest.

/// What an analysis knows, ordered from more exact to less.
pub trait Lattice: Clone + PartialEq {
    /// Makes this the most exact fact that also covers `other`.
    fn join(&mut self, other: &Self);

    /// Takes the place of [`Lattice::join`] on a cycle that keeps changing. Any sequence of widenings must come to
    /// rest soon, so a lattice with long chains has to override it.
    fn widen(&mut self, other: &Self) {
        self.join(other);
    }
}

impl Lattice for bool {
    fn join(&mut self, other: &Self) {
        *self |= other;
    }
}

/// How often a fact may change along back edges before it is widened.
const JOINS_BEFORE_WIDENING: u8 = 2;

/// A fact, which is absent until something reaches it.
#[derive(Clone, Debug)]
pub(crate) struct Cell<L> {
    pub fact: Option<L>,
    changes_on_back_edges: u8,
}

impl<L> Default for Cell<L> {
    fn default() -> Self {
        Self { fact: None, changes_on_back_edges: 0 }
    }
}

impl<L: Lattice> Cell<L> {
    /// Takes in what arrives, and returns whether that changed the fact.
    pub fn absorb(&mut self, arriving: &L, on_back_edge: bool) -> bool {
        let Some(fact) = &mut self.fact else {
            self.fact = Some(arriving.clone());
            return true;
        };
        if fact == arriving {
            return false;
        }
        let old = fact.clone();
        if on_back_edge && self.changes_on_back_edges >= JOINS_BEFORE_WIDENING {
            fact.widen(arriving)
        } else {
            fact.join(arriving)
        }
        let changed = *fact != old;
        self.changes_on_back_edges = self.changes_on_back_edges.saturating_add((changed && on_back_edge).into());
        changed
    }

    pub fn was_widened(&self) -> bool {
        self.changes_on_back_edges > JOINS_BEFORE_WIDENING
    }
}
