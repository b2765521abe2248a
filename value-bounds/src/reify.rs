//! Building the ops that compute a term.

use purlin_affine::{AppliedMap, Apply};
use purlin_arith::{AddI, CeilDivSI, Constant, FloorDivSI, MulI, SubI};
use purlin_interfaces::size_of;
use purlin_ir::affine::{AffineExpr, AffineMap, BinaryKind};
use purlin_ir::{Rewriter, Value, Values};

use crate::{Quantity, Term};

impl Term {
    fn build_inputs(&self, rw: &mut Rewriter) -> Values {
        let build = |&input: &Quantity| match input {
            Quantity::Index(value) => value,
            Quantity::Size(value, dim) => size_of(rw, value, dim).materialize(rw),
        };
        self.inputs.iter().map(build).collect()
    }

    /// Builds the term with an `affine.apply`, unless it is a constant or one of its inputs.
    pub fn build_affine(&self, rw: &mut Rewriter) -> Value {
        let mut applied = AppliedMap {
            map: AffineMap::new(0, self.inputs.len(), [self.expr.clone()]),
            operands: self.build_inputs(rw),
        };
        let roles = &mut purlin_affine::Roles::default();
        if applied.operands.iter().any(|&input| roles.own_role(rw, input) == purlin_affine::Role::Dim) {
            applied = applied.canonical(rw, roles);
        }
        match applied.as_mixed() {
            Some(plain) => plain.materialize(rw),
            None => applied.build(rw, Apply::DEF),
        }
    }

    /// Builds the term from `arith` ops.
    pub fn build_arith(&self, rw: &mut Rewriter) -> Value {
        let inputs = self.build_inputs(rw);
        build_expr(rw, &self.expr, &inputs)
    }
}

fn build_expr(rw: &mut Rewriter, expr: &AffineExpr, inputs: &[Value]) -> Value {
    let Some((kind, lhs, rhs)) = expr.as_binary() else {
        return expr
            .as_symbol()
            .map_or_else(|| Constant::index(rw, expr.as_const().unwrap_or(0)), |input| inputs[input]);
    };
    let (lhs, rhs) = (build_expr(rw, lhs, inputs), build_expr(rw, rhs, inputs));
    match kind {
        BinaryKind::Add => AddI::build(rw, lhs, rhs).result(rw),
        BinaryKind::Mul => MulI::build(rw, lhs, rhs).result(rw),
        BinaryKind::FloorDiv => FloorDivSI::build(rw, lhs, rhs).result(rw),
        BinaryKind::CeilDiv => CeilDivSI::build(rw, lhs, rhs).result(rw),
        BinaryKind::Mod => {
            let quotient = FloorDivSI::build(rw, lhs, rhs).result(rw);
            let multiple = MulI::build(rw, quotient, rhs).result(rw);
            SubI::build(rw, lhs, multiple).result(rw)
        }
    }
}
