//! The expression tree and its queries.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use num_integer::Integer;
use rustc_hash::FxHasher;

/// An integer expression over dimensions and symbols. Cloning is cheap.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    /// The dimension at a position: `d0`.
    Dim(u32),
    /// The symbol at a position: `s0`.
    Symbol(u32),
    /// A constant.
    Const(i64),
    /// An operator applied to two expressions.
    Binary(Arc<BinaryExpr>),
}

/// The operator of a [`BinaryExpr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryKind {
    /// `a + b`.
    Add,
    /// `a * b`.
    Mul,
    /// `a mod b`, in `0..b`. Defined for a positive `b`.
    Mod,
    /// `a floordiv b`.
    FloorDiv,
    /// `a ceildiv b`.
    CeilDiv,
}

/// A dimension or a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Variable {
    /// The dimension at a position.
    Dim(usize),
    /// The symbol at a position.
    Symbol(usize),
}

/// An inner node. It caches facts about its subtree, so that building on it takes constant time.
#[derive(Debug, Eq)]
pub struct BinaryExpr {
    kind: BinaryKind,
    lhs: AffineExpr,
    rhs: AffineExpr,
    hash: u64,
    divisor: u64,
    depth: u32,
    size: u32,
    symbolic: bool,
    pure_affine: bool,
}

/// `lhs / rhs` rounded down, or `None` if `rhs` is zero or the quotient overflows.
pub fn floor_div(lhs: i64, rhs: i64) -> Option<i64> {
    lhs.checked_div(rhs).map(|_| Integer::div_floor(&lhs, &rhs))
}

/// `lhs / rhs` rounded up, or `None` if `rhs` is zero or the quotient overflows.
pub fn ceil_div(lhs: i64, rhs: i64) -> Option<i64> {
    lhs.checked_div(rhs).map(|_| Integer::div_ceil(&lhs, &rhs))
}

impl BinaryKind {
    /// Applies the operator, or returns `None` where it is undefined or overflows.
    pub fn evaluate(self, lhs: i64, rhs: i64) -> Option<i64> {
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
            Self::FloorDiv => floor_div(lhs, rhs),
            Self::CeilDiv => ceil_div(lhs, rhs),
        }
    }

    /// The operator as it is written.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Mul => "*",
            Self::Mod => "mod",
            Self::FloorDiv => "floordiv",
            Self::CeilDiv => "ceildiv",
        }
    }
}

impl Variable {
    /// The position in an operand list that holds `num_dims` dimensions and then the symbols.
    pub fn operand_index(self, num_dims: usize) -> usize {
        match self {
            Self::Dim(position) => position,
            Self::Symbol(position) => num_dims + position,
        }
    }

    /// The inverse of [`operand_index`](Self::operand_index).
    pub fn of_operand(index: usize, num_dims: usize) -> Self {
        index.checked_sub(num_dims).map_or(Self::Dim(index), Self::Symbol)
    }
}

impl BinaryExpr {
    /// The operator.
    pub fn kind(&self) -> BinaryKind {
        self.kind
    }

    /// The left operand.
    pub fn lhs(&self) -> &AffineExpr {
        &self.lhs
    }

    /// The right operand.
    pub fn rhs(&self) -> &AffineExpr {
        &self.rhs
    }
}

impl PartialEq for BinaryExpr {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.kind == other.kind && self.rhs == other.rhs && self.lhs == other.lhs
    }
}

impl Hash for BinaryExpr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self::Const(value)
    }
}

impl From<&AffineExpr> for AffineExpr {
    fn from(expr: &AffineExpr) -> Self {
        expr.clone()
    }
}

impl From<Variable> for AffineExpr {
    fn from(variable: Variable) -> Self {
        match variable {
            Variable::Dim(position) => Self::dim(position),
            Variable::Symbol(position) => Self::symbol(position),
        }
    }
}

impl AffineExpr {
    /// The dimension at `position`.
    pub fn dim(position: usize) -> Self {
        Self::Dim(position as u32)
    }

    /// The symbol at `position`.
    pub fn symbol(position: usize) -> Self {
        Self::Symbol(position as u32)
    }

    /// Builds a node exactly as given.
    pub(super) fn node(kind: BinaryKind, lhs: Self, rhs: Self) -> Self {
        let mut hasher = FxHasher::default();
        (kind, &lhs, &rhs).hash(&mut hasher);
        let (left, right) = (lhs.largest_known_divisor(), rhs.largest_known_divisor());
        let divisor = match (kind, rhs.as_const()) {
            (BinaryKind::Add | BinaryKind::Mod, _) => left.gcd(&right),
            (BinaryKind::Mul, _) => left.checked_mul(right).unwrap_or(left.max(right)),
            (_, Some(by)) if by != 0 && left % right == 0 => left / right,
            _ => 1,
        };
        let linear = match kind {
            BinaryKind::Add => true,
            BinaryKind::Mul => lhs.as_const().is_some() || rhs.as_const().is_some(),
            _ => rhs.as_const().is_some(),
        };
        Self::Binary(Arc::new(BinaryExpr {
            kind,
            hash: hasher.finish(),
            divisor,
            depth: lhs.depth().max(rhs.depth()) as u32 + 1,
            size: u32::try_from(lhs.size() as u64 + rhs.size() as u64 + 1).unwrap_or(u32::MAX),
            symbolic: lhs.is_symbolic_or_constant() && rhs.is_symbolic_or_constant(),
            pure_affine: linear && lhs.is_pure_affine() && rhs.is_pure_affine(),
            lhs,
            rhs,
        }))
    }

    /// The value, if this is a constant.
    pub fn as_const(&self) -> Option<i64> {
        if let Self::Const(value) = self { Some(*value) } else { None }
    }

    /// The position, if this is a dimension.
    pub fn as_dim(&self) -> Option<usize> {
        if let Self::Dim(position) = self { Some(*position as usize) } else { None }
    }

    /// The position, if this is a symbol.
    pub fn as_symbol(&self) -> Option<usize> {
        if let Self::Symbol(position) = self { Some(*position as usize) } else { None }
    }

    /// The variable, if this is a dimension or a symbol.
    pub fn as_variable(&self) -> Option<Variable> {
        self.as_dim().map(Variable::Dim).or(self.as_symbol().map(Variable::Symbol))
    }

    /// The operator and operands, if this is an inner node.
    pub fn as_binary(&self) -> Option<(BinaryKind, &Self, &Self)> {
        self.inner().map(|node| (node.kind, &node.lhs, &node.rhs))
    }

    /// The operands, if the operator is `kind`.
    pub fn operands_of(&self, kind: BinaryKind) -> Option<(&Self, &Self)> {
        self.inner().filter(|node| node.kind == kind).map(|node| (&node.lhs, &node.rhs))
    }

    /// The operands, if the operator is `kind` and the right one is a constant.
    pub fn with_constant(&self, kind: BinaryKind) -> Option<(&Self, i64)> {
        let (lhs, rhs) = self.operands_of(kind)?;
        Some((lhs, rhs.as_const()?))
    }

    fn inner(&self) -> Option<&BinaryExpr> {
        if let Self::Binary(node) = self { Some(node) } else { None }
    }

    /// The number of operators on the longest path to a leaf.
    pub fn depth(&self) -> usize {
        self.inner().map_or(0, |node| node.depth as usize)
    }

    /// The number of nodes, counting a shared subtree at each use. It saturates at `u32::MAX`.
    pub fn size(&self) -> usize {
        self.inner().map_or(1, |node| node.size as usize)
    }

    /// Whether no dimension occurs.
    pub fn is_symbolic_or_constant(&self) -> bool {
        self.inner().map_or(self.as_dim().is_none(), |node| node.symbolic)
    }

    /// Whether every product, quotient and remainder is by a constant.
    pub fn is_pure_affine(&self) -> bool {
        self.inner().is_none_or(|node| node.pure_affine)
    }

    /// A number that divides every value of the expression. It is 0 only if every value is 0.
    pub fn largest_known_divisor(&self) -> u64 {
        match self {
            Self::Dim(_) | Self::Symbol(_) => 1,
            Self::Const(value) => value.unsigned_abs(),
            Self::Binary(node) => node.divisor,
        }
    }

    /// Whether every value is known to be a multiple of `factor`.
    pub fn is_multiple_of(&self, factor: i64) -> bool {
        self.largest_known_divisor().is_multiple_of(factor.unsigned_abs())
    }

    /// Visits every subexpression, operands first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        if let Some(node) = self.inner() {
            node.lhs.walk(visit);
            node.rhs.walk(visit);
        }
        visit(self);
    }

    /// Visits each occurrence of a dimension or symbol, left to right.
    pub fn for_each_variable(&self, mut visit: impl FnMut(Variable)) {
        self.walk(&mut |expr| expr.as_variable().into_iter().for_each(&mut visit));
    }

    /// Whether `variable` occurs.
    pub fn uses(&self, variable: Variable) -> bool {
        match self.inner() {
            Some(node) => node.lhs.uses(variable) || node.rhs.uses(variable),
            None => self.as_variable() == Some(variable),
        }
    }

    /// Whether the dimension at `position` occurs.
    pub fn uses_dim(&self, position: usize) -> bool {
        self.uses(Variable::Dim(position))
    }

    /// The operands of the outermost additions, left to right.
    pub(crate) fn summands(&self) -> Vec<&Self> {
        let (mut pending, mut terms) = (vec![self], Vec::new());
        while let Some(expr) = pending.pop() {
            match expr.operands_of(BinaryKind::Add) {
                Some((lhs, rhs)) => pending.extend([rhs, lhs]),
                None => terms.push(expr),
            }
        }
        terms
    }

    /// The value when each variable is `value_of` it; `None` if one is unknown, or on overflow or a bad divisor.
    pub fn evaluate_with(&self, value_of: &mut impl FnMut(Variable) -> Option<i64>) -> Option<i64> {
        match self {
            Self::Const(value) => Some(*value),
            Self::Binary(node) => {
                node.kind.evaluate(node.lhs.evaluate_with(value_of)?, node.rhs.evaluate_with(value_of)?)
            }
            _ => value_of(self.as_variable()?),
        }
    }

    /// The value at a point; `None` on overflow or a bad divisor.
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        self.evaluate_with(&mut |variable| match variable {
            Variable::Dim(position) => dims.get(position).copied(),
            Variable::Symbol(position) => symbols.get(position).copied(),
        })
    }

    /// Replaces each outermost subexpression for which `replacement` has an answer.
    pub fn rewrite(&self, replacement: &mut impl FnMut(&Self) -> Option<Self>) -> Self {
        if let Some(replaced) = replacement(self) {
            return replaced;
        }
        let Some(node) = self.inner() else { return self.clone() };
        let (lhs, rhs) = (node.lhs.rewrite(replacement), node.rhs.rewrite(replacement));
        if lhs == node.lhs && rhs == node.rhs { self.clone() } else { Self::binary(node.kind, lhs, rhs) }
    }

    /// Replaces every variable.
    pub fn substitute(&self, mut replacement: impl FnMut(Variable) -> Self) -> Self {
        self.rewrite(&mut |expr| expr.as_variable().map(&mut replacement))
    }

    /// Replaces dimensions and symbols by position. Those past the end of their list stay.
    pub fn replace_dims_and_symbols(&self, dims: &[Self], symbols: &[Self]) -> Self {
        self.rewrite(&mut |expr| match expr.as_variable()? {
            Variable::Dim(position) => dims.get(position).cloned(),
            Variable::Symbol(position) => symbols.get(position).cloned(),
        })
    }

    /// Replaces every occurrence of `from`.
    pub fn replace(&self, from: &Self, to: &Self) -> Self {
        self.rewrite(&mut |expr| (expr == from).then(|| to.clone()))
    }

    /// Adds `dims` to the position of every dimension and `symbols` to that of every symbol.
    pub fn shift(&self, dims: usize, symbols: usize) -> Self {
        self.substitute(|variable| match variable {
            Variable::Dim(position) => Self::dim(position + dims),
            Variable::Symbol(position) => Self::symbol(position + symbols),
        })
    }
}
