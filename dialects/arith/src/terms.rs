//! Building the ops that compute a bound.

use purlin_ir::affine::{AffineExpr, BinaryKind};
use purlin_ir::{Rewriter, Value};
use purlin_value_bounds::Term;

use crate::{AddI, CeilDivSI, Constant, FloorDivSI, MulI, SubI};

/// Builds a term from `arith` ops.
pub fn build_term(rw: &mut Rewriter, term: &Term) -> Value {
    let inputs = term.build_inputs(rw);
    build_expr(rw, &term.expr, &inputs)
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
