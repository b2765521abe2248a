//! Subscripts and bounds as expressions of the values behind all applies.

use purlin_ir::Limit;
use std::rc::Rc;

use purlin_ir::affine::{AffineExpr, AffineMap, BinaryKind, Variable};
use purlin_ir::{Ir, Value};
use rustc_hash::FxHashMap;

use purlin_affine::{Access, Apply};

/// The nodes of a subscript after its `affine.apply` ops are composed. Past it, the value counts as unknown.
const EXPANDED_SUBSCRIPT: Limit = Limit::new("expanded-subscript", 256);

/// Numbers values as symbols, and remembers each apply's expression, so that a chain of applies is followed once.
/// Expressions from one `Expansions` can be compared with each other.
#[derive(Default)]
pub(crate) struct Expansions {
    values: Vec<Value>,
    exprs: FxHashMap<Value, AffineExpr>,
    places: FxHashMap<Access, Rc<Place>>,
}

/// Subscripts, split into what varies and a constant offset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub varying: Vec<AffineExpr>,
    pub offsets: Vec<i64>,
}

impl Expansions {
    /// The value that a symbol stands for.
    pub(crate) fn value(&self, symbol: usize) -> Value {
        self.values[symbol]
    }

    /// The simplified results of a map.
    pub(crate) fn results(&mut self, ir: &Ir, map: &AffineMap, operands: &[Value]) -> Vec<AffineExpr> {
        operands.iter().for_each(|&operand| self.expand(ir, operand));
        map.results().iter().map(|result| self.substitute(result, map, operands)).collect()
    }

    pub(crate) fn place(&mut self, ir: &Ir, access: Access) -> Rc<Place> {
        if let Some(known) = self.places.get(&access) {
            return known.clone();
        }
        let split = |subscript: AffineExpr| match (subscript.as_const(), subscript.with_constant(BinaryKind::Add)) {
            (Some(offset), _) => (0.into(), offset),
            (_, Some((varying, offset))) => (varying.clone(), offset),
            _ => (subscript, 0),
        };
        let (varying, offsets) = self.results(ir, access.map(ir), access.indices(ir)).into_iter().map(split).unzip();
        self.places.entry(access).or_insert(Rc::new(Place { varying, offsets })).clone()
    }

    fn substitute(&self, expr: &AffineExpr, map: &AffineMap, operands: &[Value]) -> AffineExpr {
        let expanded = |input: Variable| self.exprs[&operands[input.operand_index(map.num_dims())]].clone();
        if let Some(input) = expr.as_variable() {
            return expanded(input);
        }
        // Room for more symbols than there are keeps the order of terms the same as more are numbered.
        expr.substitute(expanded).simplify(0, u32::MAX as usize)
    }

    fn expand(&mut self, ir: &Ir, value: Value) {
        let mut pending: smallvec::SmallVec<[_; 8]> = smallvec::smallvec![(value, false)];
        while let Some((value, has_operands)) = pending.pop() {
            let apply = value.defined_by::<Apply>(ir);
            if let Some(apply) = apply.filter(|_| has_operands) {
                let expr = self.substitute(&apply.map(ir).results()[0], apply.map(ir), apply.arguments(ir));
                self.exprs.extend(EXPANDED_SUBSCRIPT.allows(expr.size()).then_some((value, expr)));
            } else if !self.exprs.contains_key(&value) {
                let itself = AffineExpr::symbol(self.values.len());
                self.exprs.insert(value, value.constant_int(ir).map_or(itself, AffineExpr::Const));
                self.values.push(value);
                if let Some(apply) = apply {
                    pending.push((value, true));
                    pending.extend(apply.arguments(ir).iter().map(|&operand| (operand, false)));
                }
            }
        }
    }
}
