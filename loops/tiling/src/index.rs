//! Composed and folded arithmetic on indices.

use purlin_affine::apply;
use purlin_interfaces::Mixed;
use purlin_ir::Rewriter;
use purlin_ir::affine::AffineExpr;

const D0: AffineExpr = AffineExpr::Dim(0);
const D1: AffineExpr = AffineExpr::Dim(1);
const S0: AffineExpr = AffineExpr::Symbol(0);

pub(super) fn add(rw: &mut Rewriter, a: Mixed, b: Mixed) -> Mixed {
    apply(rw, D0 + D1, &[a, b])
}

pub(super) fn sub(rw: &mut Rewriter, a: Mixed, b: Mixed) -> Mixed {
    apply(rw, D0 - D1, &[a, b])
}

pub(super) fn mul(rw: &mut Rewriter, a: Mixed, factor: Mixed) -> Mixed {
    apply(rw, D0 * S0, &[a, factor])
}

pub(super) fn floor_div(rw: &mut Rewriter, a: Mixed, divisor: Mixed) -> Mixed {
    apply(rw, D0.floor_div(S0), &[a, divisor])
}

pub(super) fn ceil_div(rw: &mut Rewriter, a: Mixed, divisor: Mixed) -> Mixed {
    apply(rw, D0.ceil_div(S0), &[a, divisor])
}

pub(super) fn modulo(rw: &mut Rewriter, a: Mixed, divisor: Mixed) -> Mixed {
    apply(rw, D0.modulo(S0), &[a, divisor])
}

pub(super) fn min(rw: &mut Rewriter, a: Mixed, b: Mixed) -> Mixed {
    purlin_affine::min(rw, [D0, D1], &[a, b])
}

pub(super) fn max(rw: &mut Rewriter, a: Mixed, b: Mixed) -> Mixed {
    purlin_affine::max(rw, [D0, D1], &[a, b])
}
