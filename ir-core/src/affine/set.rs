//! Conjunctions of affine constraints.

use super::{AffineExpr, AffineMap};

/// `expr == 0` or `expr >= 0`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    /// What is compared with zero.
    pub expr: AffineExpr,
    /// Whether the comparison is `==`.
    pub is_equality: bool,
}

impl Constraint {
    /// Whether the constraint holds when its expression is `value`.
    fn holds_for(&self, value: i64) -> bool {
        if self.is_equality { value == 0 } else { value >= 0 }
    }
}

/// The integer points that satisfy some constraints: `(d0)[s0] : (d0 >= 0, s0 - d0 - 1 >= 0)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    num_dims: usize,
    num_symbols: usize,
    constraints: Vec<Constraint>,
}

impl IntegerSet {
    /// The set where all `constraints` hold. Having none is spelled `0 == 0`.
    pub fn new(num_dims: usize, num_symbols: usize, constraints: impl IntoIterator<Item = Constraint>) -> Self {
        let mut constraints: Vec<_> = constraints.into_iter().collect();
        if constraints.is_empty() {
            constraints.push(Constraint { expr: 0.into(), is_equality: true });
        }
        Self { num_dims, num_symbols, constraints }
    }

    /// The canonical empty set, `1 == 0`.
    pub fn empty(num_dims: usize, num_symbols: usize) -> Self {
        Self::new(num_dims, num_symbols, [Constraint { expr: 1.into(), is_equality: true }])
    }

    /// Whether this is spelled as [`empty`](Self::empty).
    pub fn is_canonical_empty(&self) -> bool {
        matches!(self.constraints(), [Constraint { expr: AffineExpr::Const(1), is_equality: true }])
    }

    /// The number of dimensions.
    pub fn num_dims(&self) -> usize {
        self.num_dims
    }

    /// The number of symbols.
    pub fn num_symbols(&self) -> usize {
        self.num_symbols
    }

    /// The number of dimensions and symbols.
    pub fn num_inputs(&self) -> usize {
        self.num_dims + self.num_symbols
    }

    /// The constraints, of which there is at least one.
    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    /// The constraints' expressions as the results of a map.
    pub fn to_map(&self) -> AffineMap {
        AffineMap::new(self.num_dims, self.num_symbols, self.constraints.iter().map(|each| each.expr.clone()))
    }

    /// The same comparisons, of the results of `map`.
    pub fn with_map(&self, map: &AffineMap) -> Self {
        let pairs = map.results().iter().zip(&self.constraints);
        let constraints = pairs.map(|(expr, old)| Constraint { expr: expr.clone(), is_equality: old.is_equality });
        Self::new(map.num_dims(), map.num_symbols(), constraints)
    }

    /// Whether the point with these dimensions and then symbols is in the set; `None` on overflow or a bad divisor.
    pub fn contains(&self, inputs: &[i64]) -> Option<bool> {
        let (dims, symbols) = inputs.split_at_checked(self.num_dims)?;
        let mut constraints = self.constraints.iter();
        // Each constraint needs a value, also after one has failed, since a lowering computes them all.
        constraints.try_fold(true, |all, each| Some(each.holds_for(each.expr.evaluate(dims, symbols)?) && all))
    }
}
