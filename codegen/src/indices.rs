//! Arithmetic on indices, which builds an op only where the result is not known.

use purlin_arith::{AddI, CmpI, CmpIPredicate, Constant, DivUI, MaxSI, MinSI, MulI, SubI};
use purlin_interfaces::Mixed::{self, Static};
use purlin_ir::{Rewriter, Value};

fn values(rw: &mut Rewriter, operands: [Mixed; 2]) -> [Value; 2] {
    operands.map(|operand| operand.materialize(rw))
}

pub(crate) fn sum(rw: &mut Rewriter, a: Mixed, b: Mixed) -> Mixed {
    match (a, b) {
        (Static(a), Static(b)) => Static(a.wrapping_add(b)),
        (Static(0), other) | (other, Static(0)) => other,
        _ => {
            let [a, b] = values(rw, [a, b]);
            AddI::build(rw, a, b).result(rw).into()
        }
    }
}

pub(crate) fn difference(rw: &mut Rewriter, a: Mixed, b: Mixed) -> Mixed {
    if let Static(b) = b {
        return sum(rw, a, Static(b.wrapping_neg()));
    }
    let [a, b] = values(rw, [a, b]);
    SubI::build(rw, a, b).result(rw).into()
}

pub(crate) fn product(rw: &mut Rewriter, a: Mixed, b: Mixed) -> Mixed {
    match (a, b) {
        (Static(a), Static(b)) => Static(a.wrapping_mul(b)),
        (Static(0), _) | (_, Static(0)) => Static(0),
        (Static(1), other) | (other, Static(1)) => other,
        _ => {
            let [a, b] = values(rw, [a, b]);
            MulI::build(rw, a, b).result(rw).into()
        }
    }
}

/// The product of two sizes, or a number too large to allocate if that overflows.
pub(crate) fn capped_product(rw: &mut Rewriter, a: Mixed, b: Mixed) -> Mixed {
    if let (Static(a), Static(b)) = (a, b) {
        return Static(a.saturating_mul(b));
    }
    let ([a, b], most) = (values(rw, [a, b]), Constant::index(rw, i64::MAX));
    let most = DivUI::build(rw, most, b).result(rw);
    let a = MinSI::build(rw, a, most).result(rw);
    MulI::build(rw, a, b).result(rw).into()
}

/// `start + count * step`.
pub(crate) fn advanced(rw: &mut Rewriter, start: Mixed, count: Mixed, step: Mixed) -> Mixed {
    let distance = product(rw, count, step);
    sum(rw, start, distance)
}

/// The least and the greatest of `start + i * step + j * step' + …`, for counters below sizes that are positive.
pub(crate) fn ends(rw: &mut Rewriter, start: Mixed, sizes: &[Mixed], steps: &[Mixed]) -> [Mixed; 2] {
    let (mut least, mut greatest) = (start, start);
    for (&size, &step) in sizes.iter().zip(steps).filter(|(_, step)| **step != Static(0)) {
        let last = sum(rw, size, Static(-1));
        let reach = product(rw, last, step);
        let (down, up) = match step {
            Static(..0) => (reach, Static(0)),
            Static(_) => (Static(0), reach),
            Mixed::Dynamic(_) => {
                let [reach, zero] = values(rw, [reach, Static(0)]);
                (MinSI::build(rw, reach, zero).result(rw).into(), MaxSI::build(rw, reach, zero).result(rw).into())
            }
        };
        (least, greatest) = (sum(rw, least, down), sum(rw, greatest, up));
    }
    [least, greatest]
}

/// A comparison, or the constant that it is known to be.
pub(crate) fn compare(rw: &mut Rewriter, a: Mixed, predicate: CmpIPredicate, b: Mixed) -> Value {
    let comparison = purlin_ir::number::IntComparison::ALL[predicate as usize];
    let known = match (a.folded(rw), b.folded(rw)) {
        (Static(a), Static(b)) => Some([a, b]),
        _ => (a == b).then_some([0, 0]),
    };
    if let Some([a, b]) = known.map(|pair| pair.map(|number| purlin_ir::number::ApInt::new(64, number))) {
        return Constant::bool(rw, comparison.holds(&a, &b));
    }
    let [a, b] = values(rw, [a, b]);
    CmpI::build(rw, a, b, predicate).result(rw)
}

/// Whether any of some conditions holds.
pub(crate) fn any(rw: &mut Rewriter, conditions: &[Value]) -> Value {
    if conditions.iter().any(|condition| condition.constant_int(rw).is_some_and(|known| known != 0)) {
        return Constant::bool(rw, true);
    }
    let open: Vec<Value> = conditions.iter().copied().filter(|condition| condition.constant(rw).is_none()).collect();
    let joined = open.into_iter().reduce(|a, b| purlin_arith::OrI::build(rw, a, b).result(rw));
    joined.unwrap_or_else(|| Constant::bool(rw, false))
}

/// Whether any of some sizes is zero.
pub(crate) fn is_empty(rw: &mut Rewriter, sizes: &[Mixed]) -> Value {
    let are_zero: Vec<Value> = sizes.iter().map(|&size| compare(rw, size, CmpIPredicate::Eq, Static(0))).collect();
    any(rw, &are_zero)
}
