//! A map together with its operands, and the normal form of the two.

use std::borrow::Cow;

use purlin_interfaces::Mixed;
use purlin_ir::Limit;
use purlin_ir::affine::{AffineExpr, AffineMap, BinaryKind, Variable};
use purlin_ir::{Ir, MAX_NESTING, Value, Values};

use crate::ops::Apply;
use crate::{Role, Roles};

/// The nodes of an expression that composing affine maps builds. Past it, the maps stay apart.
const COMPOSED_SIZE: Limit = Limit::new("composed-map-size", 512);

/// A map and a value for each of its inputs: the dimensions, and then the symbols.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AppliedMap {
    /// The map.
    pub map: AffineMap,
    /// Its inputs.
    pub operands: Values,
}

/// Collects the operands of a map under construction. A value gets one position for each role that it has.
#[derive(Default)]
struct Inputs {
    dims: Values,
    symbols: Values,
}

impl Inputs {
    fn add(&mut self, value: Value, is_symbol: bool) -> AffineExpr {
        let list = if is_symbol { &mut self.symbols } else { &mut self.dims };
        let position = list.iter().position(|&known| known == value).unwrap_or_else(|| {
            list.push(value);
            list.len() - 1
        });
        if is_symbol { AffineExpr::symbol(position) } else { AffineExpr::dim(position) }
    }

    fn finish(self, results: Vec<AffineExpr>) -> AppliedMap {
        let map = AffineMap::new(self.dims.len(), self.symbols.len(), results);
        AppliedMap { map, operands: self.dims.into_iter().chain(self.symbols).collect() }
    }
}

/// Whether the text form allows the expression: no dimension is a divisor or multiplies another.
fn is_well_formed(expr: &AffineExpr) -> bool {
    expr.is_pure_affine()
        || expr.as_binary().is_none_or(|(kind, lhs, rhs)| {
            (kind == BinaryKind::Add || rhs.is_symbolic_or_constant()) && is_well_formed(lhs) && is_well_formed(rhs)
        })
}

/// Whether the expression divides by something that passes a test, or takes a remainder by it.
pub(crate) fn has_divisor(expr: &AffineExpr, test: &mut impl FnMut(&AffineExpr) -> bool) -> bool {
    expr.as_binary().is_some_and(|(kind, lhs, rhs)| {
        let divides = !matches!(kind, BinaryKind::Add | BinaryKind::Mul);
        (divides && test(rhs)) || has_divisor(lhs, test) || has_divisor(rhs, test)
    })
}

/// The results of `map`, with each input replaced by the expression at its position.
fn substituted<'a>(map: &'a AffineMap, inputs: &'a [AffineExpr]) -> impl Iterator<Item = AffineExpr> {
    map.results().iter().map(|result| result.substitute(|old| inputs[old.operand_index(map.num_dims())].clone()))
}

impl AppliedMap {
    /// A map with these operands.
    pub fn new(map: &AffineMap, operands: &[Value]) -> Self {
        Self { map: map.clone(), operands: Values::from_slice(operands) }
    }

    /// The map with one constant result.
    pub fn constant(value: i64) -> Self {
        Self { map: AffineMap::constant(value), operands: Values::new() }
    }

    /// `map` applied to indices, with the static ones written into it.
    pub fn of_mixed(map: &AffineMap, inputs: &[Mixed]) -> Self {
        let (mut operands, mut num_dims) = (Values::new(), 0);
        let mut replacement = |(position, input): (usize, &Mixed)| {
            let Mixed::Dynamic(value) = *input else { return AffineExpr::Const(input.or_dynamic()) };
            operands.push(value);
            num_dims += usize::from(position < map.num_dims());
            Variable::of_operand(operands.len() - 1, num_dims).into()
        };
        let replacements: Vec<_> = inputs.iter().enumerate().map(&mut replacement).collect();
        let map = map.substitute(num_dims, operands.len() - num_dims, |old| {
            replacements[old.operand_index(map.num_dims())].clone()
        });
        Self { map, operands }
    }

    /// The results of all `parts` in turn, over the operands of all.
    pub fn concat<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let (mut inputs, mut results) = (Inputs::default(), Vec::new());
        for Self { map, operands } in parts {
            let variables: Vec<_> =
                operands.iter().enumerate().map(|(at, &value)| inputs.add(value, at >= map.num_dims())).collect();
            results.extend(substituted(map, &variables));
        }
        inputs.finish(results)
    }

    /// Other results over the same operands.
    pub fn with_results(&self, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { map: self.map.with_results(results), operands: self.operands.clone() }
    }

    /// The operand that a variable of the map stands for.
    pub fn operand(&self, variable: Variable) -> Value {
        self.operands[variable.operand_index(self.map.num_dims())]
    }

    /// The only result, if that is a constant or an operand.
    pub fn as_mixed(&self) -> Option<Mixed> {
        let [result] = self.map.results() else { return None };
        result.as_const().map(Mixed::Static).or_else(|| Some(self.operand(result.as_variable()?).into()))
    }

    /// The results, if every operand that they use is a constant.
    pub fn evaluate(&self, ir: &Ir) -> Option<Vec<i64>> {
        let results = self.map.results().iter();
        results.map(|result| result.evaluate_with(&mut |variable| self.operand(variable).constant_int(ir))).collect()
    }

    /// Replaces by its value each result that uses only constants.
    pub fn with_constant_results(&self, ir: &Ir) -> Self {
        let value = |result: &AffineExpr| result.evaluate_with(&mut |input| self.operand(input).constant_int(ir));
        self.with_results(
            self.map.results().iter().map(|result| value(result).map_or_else(|| result.clone(), AffineExpr::Const)),
        )
    }

    /// Whether the map holds a constant so large that sums of its results may overflow, although no result does. Affine
    /// ops must not overflow, so a transformation builds no new bounds from such a map.
    pub fn has_huge_constant(&self) -> bool {
        let mut is_huge = false;
        for result in self.map.results() {
            result.walk(&mut |part| is_huge |= part.as_const().is_some_and(|it| it.unsigned_abs() >= 1 << 62));
        }
        is_huge
    }

    /// Simplifies each result.
    pub fn simplified(self) -> Self {
        Self { map: self.map.simplify(), ..self }
    }

    /// The normal form: every operand is used, listed once and not a constant, and is a symbol exactly if it can be.
    pub fn canonical(&self, ir: &Ir, roles: &mut Roles) -> Self {
        let num_dims = self.map.num_dims();
        let used = self.map.used_inputs();
        let is_in_place = |(at, &value): (usize, &Value)| {
            let wrong_role = if at < num_dims { Role::Symbol } else { Role::Dim };
            used[at]
                && value.constant_int(ir).is_none()
                && !self.operands[..at].contains(&value)
                && roles.own_role(ir, value) != wrong_role
        };
        if self.operands.iter().enumerate().all(is_in_place) {
            return self.clone();
        }
        let mut with_roles = |demotes: bool| {
            let mut moves = |at: usize| match roles.own_role(ir, self.operands[at]) {
                Role::Symbol => at < num_dims,
                role => demotes && role == Role::Dim && at >= num_dims,
            };
            // Operands that change role go after those that had it already.
            let mut order: Vec<_> = (0..used.len()).filter(|&at| used[at]).map(|at| (moves(at), at)).collect();
            order.sort_unstable();
            let (mut inputs, mut variables) = (Inputs::default(), vec![AffineExpr::Const(0); used.len()]);
            for (moves, at) in order {
                let value = self.operands[at];
                variables[at] = value
                    .constant_int(ir)
                    .map_or_else(|| inputs.add(value, (at >= num_dims) != moves), AffineExpr::Const);
            }
            inputs.finish(substituted(&self.map, &variables).collect())
        };
        let demoted = with_roles(true);
        if demoted.map.results().iter().all(is_well_formed) { demoted } else { with_roles(false) }
    }

    /// Replaces operands that `affine.apply` defines by their expressions, and gives the simplified normal form.
    pub fn composed(&self, ir: &Ir, roles: &mut Roles) -> Self {
        let mut composed = Cow::Borrowed(self);
        let mut position = 0;
        // In a graph region, applies may form a cycle.
        for _ in 0..COMPOSED_SIZE.get() {
            let apply_at = |at: usize| Some((at, composed.operands[at].defined_by::<Apply>(ir)?));
            let Some((at, apply)) = (position..composed.operands.len()).find_map(apply_at) else { break };
            let next = composed.inline(at, &apply.applied(ir).canonical(ir, roles));
            let is_fine = |result: &AffineExpr| {
                COMPOSED_SIZE.allows(result.size()) && result.depth() <= MAX_NESTING && is_well_formed(result)
            };
            if next.map.results().iter().all(is_fine) {
                (composed, position) = (Cow::Owned(next), 0);
            } else {
                position = at + 1;
            }
        }
        composed.canonical(ir, roles).simplified()
    }

    /// Replaces the operand at `position` by the one result of `inner`, whose operands go last in their roles.
    pub(crate) fn inline(&self, position: usize, inner: &Self) -> Self {
        let (dims, symbols) = self.operands.split_at(self.map.num_dims());
        let (inner_dims, inner_symbols) = inner.operands.split_at(inner.map.num_dims());
        let removed = Variable::of_operand(position, dims.len());
        let is_dim = position < dims.len();
        let (num_dims, num_symbols) = (dims.len() - usize::from(is_dim), symbols.len() - usize::from(!is_dim));
        let map = self.map.substitute(num_dims + inner_dims.len(), num_symbols + inner_symbols.len(), |old| {
            match (old, removed) {
                _ if old == removed => inner.map.results()[0].shift(num_dims, num_symbols),
                (Variable::Dim(at), Variable::Dim(gap)) if at > gap => AffineExpr::dim(at - 1),
                (Variable::Symbol(at), Variable::Symbol(gap)) if at > gap => AffineExpr::symbol(at - 1),
                _ => old.into(),
            }
        });
        let mut operands: Values = [dims, inner_dims, symbols, inner_symbols].concat().into();
        operands.remove(if is_dim { position } else { position + inner_dims.len() });
        Self { map, operands }
    }
}
