//! Lists of expressions over common inputs.

use super::{AffineExpr, Variable};

/// A function from dimensions and symbols to a list of integers: `(d0)[s0] -> (d0 + s0, 4)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AffineMap {
    num_dims: usize,
    num_symbols: usize,
    results: Vec<AffineExpr>,
}

impl AffineMap {
    /// A map whose `results` use only the first `num_dims` dimensions and `num_symbols` symbols.
    pub fn new(num_dims: usize, num_symbols: usize, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { num_dims, num_symbols, results: results.into_iter().collect() }
    }

    /// The map with just enough inputs for `results`.
    pub fn infer(results: impl IntoIterator<Item = AffineExpr>) -> Self {
        let Self { mut num_dims, mut num_symbols, results } = Self::new(0, 0, results);
        for result in &results {
            result.for_each_variable(|variable| match variable {
                Variable::Dim(position) => num_dims = num_dims.max(position + 1),
                Variable::Symbol(position) => num_symbols = num_symbols.max(position + 1),
            });
        }
        Self { num_dims, num_symbols, results }
    }

    /// `(d0, d1, ...) -> (d0, d1, ...)`.
    pub fn identity(rank: usize) -> Self {
        Self::projection(rank, 0..rank)
    }

    /// The map that keeps the last `num_results` of its dimensions.
    pub fn minor_identity(num_dims: usize, num_results: usize) -> Self {
        Self::projection(num_dims, num_dims.saturating_sub(num_results)..num_dims)
    }

    /// The map whose results are the dimensions at `positions`.
    pub fn projection(num_dims: usize, positions: impl IntoIterator<Item = usize>) -> Self {
        Self::new(num_dims, 0, positions.into_iter().map(AffineExpr::dim))
    }

    /// The map whose result `i` is dimension `permutation[i]`.
    pub fn permutation(permutation: &[usize]) -> Self {
        Self::projection(permutation.len(), permutation.iter().copied())
    }

    /// `() -> (value)`.
    pub fn constant(value: i64) -> Self {
        Self::new(0, 0, [value.into()])
    }

    /// `()[s0] -> (s0)`.
    pub fn symbol_identity() -> Self {
        Self::new(0, 1, [AffineExpr::Symbol(0)])
    }

    /// The results of all `maps` in turn, over shared dimensions and the symbols of each in turn.
    pub fn concat<'a>(maps: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut joined = Self::default();
        for map in maps {
            joined.results.extend(map.results.iter().map(|result| result.shift(0, joined.num_symbols)));
            joined.num_dims = joined.num_dims.max(map.num_dims);
            joined.num_symbols += map.num_symbols;
        }
        joined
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

    /// The number of results.
    pub fn num_results(&self) -> usize {
        self.results.len()
    }

    /// The result expressions.
    pub fn results(&self) -> &[AffineExpr] {
        &self.results
    }

    /// Whether the results are exactly the dimensions, in order.
    pub fn is_identity(&self) -> bool {
        self.num_dims == self.results.len() && self.results.iter().enumerate().all(|(at, e)| e.as_dim() == Some(at))
    }

    /// Whether the results are the last dimensions, in order.
    pub fn is_minor_identity(&self) -> bool {
        *self == Self::minor_identity(self.num_dims, self.results.len()) && self.results.len() <= self.num_dims
    }

    /// Whether the results are all the dimensions, in any order.
    pub fn is_permutation(&self) -> bool {
        self.num_dims == self.results.len() && self.is_projected_permutation(false)
    }

    /// Whether there are no symbols and the results are distinct dimensions, or zeros if `allow_zeros`.
    pub fn is_projected_permutation(&self, allow_zeros: bool) -> bool {
        let mut seen = smallvec::SmallVec::<[bool; 16]>::from_elem(false, self.num_dims);
        self.num_symbols == 0
            && self.results.len() <= self.num_dims
            && self.results.iter().all(|result| match result.as_dim() {
                Some(position) => !std::mem::replace(&mut seen[position], true),
                None => allow_zeros && result.as_const() == Some(0),
            })
    }

    /// The position of each result, if all are dimensions.
    pub fn dim_positions(&self) -> Option<Vec<usize>> {
        self.results.iter().map(AffineExpr::as_dim).collect()
    }

    /// The first result that is exactly the dimension at `position`.
    pub fn result_of_dim(&self, position: usize) -> Option<usize> {
        self.results.iter().position(|result| result.as_dim() == Some(position))
    }

    /// The value, if the only result is a constant.
    pub fn as_single_constant(&self) -> Option<i64> {
        if let [result] = self.results() { result.as_const() } else { None }
    }

    /// For each dimension and then each symbol, whether a result uses it.
    pub fn used_inputs(&self) -> Vec<bool> {
        let mut used = vec![false; self.num_inputs()];
        for result in &self.results {
            result.for_each_variable(|variable| used[variable.operand_index(self.num_dims)] = true);
        }
        used
    }

    /// The map from this one's results to its dimensions, if each dimension is some result.
    pub fn inverse_permutation(&self) -> Option<Self> {
        let positions: Option<Vec<_>> = (0..self.num_dims).map(|dim| self.result_of_dim(dim)).collect();
        Some(Self::projection(self.results.len(), positions?))
    }

    /// The results for `inputs`, which are the dimensions and then the symbols; `None` on overflow or a bad divisor.
    pub fn evaluate(&self, inputs: &[i64]) -> Option<Vec<i64>> {
        let (dims, symbols) = inputs.split_at_checked(self.num_dims)?;
        self.results.iter().map(|result| result.evaluate(dims, symbols)).collect()
    }

    /// A map over the same inputs with other results.
    pub fn with_results(&self, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self::new(self.num_dims, self.num_symbols, results)
    }

    /// Applies `change` to each result.
    pub fn map_results(&self, change: impl FnMut(&AffineExpr) -> AffineExpr) -> Self {
        self.with_results(self.results.iter().map(change))
    }

    /// Replaces every variable by an expression over `num_dims` dimensions and `num_symbols` symbols.
    pub fn substitute(
        &self,
        num_dims: usize,
        num_symbols: usize,
        mut replacement: impl FnMut(Variable) -> AffineExpr,
    ) -> Self {
        Self::new(num_dims, num_symbols, self.results.iter().map(|result| result.substitute(&mut replacement)))
    }

    /// This map applied to the results of `inner`. The symbols are this map's and then `inner`'s.
    ///
    /// # Panics
    /// If `inner` has fewer results than this map has dimensions.
    pub fn compose(&self, inner: &Self) -> Self {
        self.substitute(inner.num_dims, self.num_symbols + inner.num_symbols, |variable| match variable {
            Variable::Dim(position) => inner.results[position].shift(0, self.num_symbols),
            symbol => symbol.into(),
        })
    }

    /// Applies [`AffineExpr::simplify`] to each result.
    pub fn simplify(&self) -> Self {
        self.map_results(|result| result.simplify(self.num_dims, self.num_symbols))
    }
}
