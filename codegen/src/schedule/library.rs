//! Which structured ops the run time does better than generated code.

use purlin_arith::{AddF, MulF};
use purlin_interfaces::is_effect_free;
use purlin_ir::{Ir, Op, Point, Rewriter, Type, Value};
use purlin_linalg::Structured;

/// A function of the run time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Library {
    /// `c += a * b` with any linear subscripts: a product of matrices, or a convolution.
    Contraction,
    /// Zeros in a buffer with no gaps.
    Clear,
    /// A copy between two such buffers.
    Move,
}

/// Below this many multiplications, planning and packing cost more than a plain loop.
const FEWEST_PRODUCTS: i64 = 512;

impl Library {
    pub fn of(ir: &Ir, op: Structured) -> Option<Self> {
        let (&[init], &[yielded]) = (op.inits(ir), op.yielded(ir)) else { return None };
        let is_dense = |value: Value| value.ty(ir).is_memref(ir) && value.ty(ir).layout(ir).is_none();
        let source = op.body(ir).arguments(ir).iter().position(|&argument| argument == yielded);
        let source = source.map_or(yielded, |position| op.0.operand(ir, position));
        let is_plain = op.body(ir).ops(ir).count() == 1
            && op.maps(ir).iter().all(|map| map.is_identity() || map.results().is_empty());
        if is_plain && is_dense(init) && op.map(ir, op.num_inputs(ir)).is_identity() {
            if source.constant(ir).and_then(|zero| zero.as_scalar(ir)).is_some_and(|zero| zero.to_bits().is_zero()) {
                return Some(Self::Clear);
            }
            let has_same_rank = source.ty(ir).rank(ir) == init.ty(ir).rank(ir);
            return (op.inputs(ir) == [source] && is_dense(source) && has_same_rank).then_some(Self::Move);
        }
        (is_product(ir, op) && suits_matrix_kernels(ir, op)).then_some(Self::Contraction)
    }
}

fn is_product(ir: &Ir, op: Structured) -> bool {
    let &[a, b, c] = op.body(ir).arguments(ir) else { return false };
    let Some(sum) = op.yielded(ir)[0].defining_op(ir).filter(|sum| sum.is::<AddF>(ir)) else { return false };
    let has_operands = |op: Op, x: Value, y: Value| op.operands(ir) == [x, y] || op.operands(ir) == [y, x];
    let product = op.body(ir).first_op(ir).filter(|product| product.is::<MulF>(ir) && has_operands(*product, a, b));
    [Type::F32, Type::F64].contains(&c.ty(ir))
        && op.0.operands(ir).iter().all(|operand| operand.ty(ir).is_memref(ir))
        && op.body(ir).ops(ir).count() == 3
        && product.is_some_and(|product| has_operands(sum, c, product.result(ir, 0)))
}

/// A depthwise convolution does not: each channel would be a product with one row and a handful of terms.
fn suits_matrix_kernels(ir: &Ir, op: Structured) -> bool {
    let (maps, extents) = (op.maps(ir), op.static_extents(ir));
    let size = |uses: [bool; 3]| {
        let dims = (0..extents.len())
            .filter(|&dim| (0..3).all(|at| maps[at].results().iter().any(|it| it.uses_dim(dim)) == uses[at]));
        dims.fold(1i64, |size, dim| size.saturating_mul(if extents[dim] < 0 { 64 } else { extents[dim] }))
    };
    let (rows, columns, terms) = (size([true, false, true]), size([false, true, true]), size([true, true, false]));
    let has_window = maps.iter().any(|map| map.results().iter().any(|subscript| subscript.as_binary().is_some()));
    let is_large = rows.saturating_mul(columns).saturating_mul(terms) >= FEWEST_PRODUCTS;
    is_large && terms > 2 && (rows.min(columns) > 1 || !has_window && rows.max(columns) > 1)
}

fn clears_for(ir: &Ir, fill: Op, op: Structured) -> bool {
    fill.cast::<Structured>(ir).is_some_and(|fill| {
        fill.inits(ir) == op.inits(ir)
            && Library::of(ir, fill) == Some(Library::Clear)
            && Library::of(ir, op) == Some(Library::Contraction)
            && op.static_extents(ir).iter().all(|&extent| extent > 0)
            && op.map(ir, 2).is_projected_permutation(false)
    })
}

/// Whether an op clears the init of the contraction that follows it, which can overwrite that instead.
pub(crate) fn fill_is_absorbed(ir: &Ir, op: Op) -> bool {
    op.next(ir).and_then(|next| next.cast(ir)).is_some_and(|next| clears_for(ir, op, next))
}

/// Brings such a fill next to its contraction, past views and allocations.
pub(super) fn sink_fill(rw: &mut Rewriter, op: Structured) {
    const NEARBY: usize = 8;
    let mut earlier = std::iter::successors(op.0.prev(rw), |op| op.prev(rw)).take(NEARBY);
    let fill = earlier.find(|&op| !is_effect_free(rw, op) && !op.is::<purlin_memref::Alloc>(rw));
    if let Some(fill) = fill.filter(|&fill| clears_for(rw, fill, op)) {
        rw.move_op(fill, Point::Before(op.0));
    }
}
