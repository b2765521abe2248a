//! Which structured ops the run time does better than generated code.

use purlin_arith::{AddF, ExtF, MulF};
use purlin_interfaces::{Mixed, is_effect_free, require, sizes_of};
use purlin_ir::{Ir, Op, Point, Rewriter, Type, Value, Values};
use purlin_linalg::{CopyElements, Structured};
use purlin_memref::{Alloc, Dealloc};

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
const FEWEST_PRODUCTS: i64 = 4096;

/// The results of one plane from which sliding a filter over it in wide vectors pays.
const FEWEST_WINDOWS: i64 = 16;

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
        (is_product(ir, op) && suits_the_run_time(ir, op)).then_some(Self::Contraction)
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

/// A depthwise convolution does only with its channels first. Otherwise generated loops have full vectors, and no gaps.
fn suits_the_run_time(ir: &Ir, op: Structured) -> bool {
    let (maps, extents) = (op.maps(ir), op.static_extents(ir));
    let size = |uses: [bool; 3]| {
        let dims = (0..extents.len())
            .filter(|&dim| (0..3).all(|at| maps[at].results().iter().any(|it| it.uses_dim(dim)) == uses[at]));
        dims.fold(1i64, |size, dim| size.saturating_mul(if extents[dim] < 0 { 64 } else { extents[dim] }))
    };
    let (rows, columns, terms) = (size([true, false, true]), size([false, true, true]), size([true, true, false]));
    let has_window = |operand: usize| maps[operand].results().iter().any(|subscript| subscript.as_binary().is_some());
    let is_large = rows.saturating_mul(columns).saturating_mul(terms) >= FEWEST_PRODUCTS;
    if rows.min(columns) > 1 || !has_window(usize::from(columns > 1)) {
        return is_large && terms > 2 && rows.max(columns) > 1;
    }
    let last = maps[2].results().last().and_then(|subscript| subscript.as_dim());
    let is_last_free = last.is_some_and(|dim| !maps[usize::from(columns == 1)].used_inputs()[dim]);
    is_last_free && terms > 2 && rows.max(columns) >= FEWEST_WINDOWS
}

/// Gives a sum in `f32` of products of narrow floats its inputs in `f32` too, so that it becomes a contraction.
pub(super) fn widen_inputs(rw: &mut Rewriter, op: Structured) -> Option<()> {
    let arguments = Values::from_slice(op.body(rw).arguments(rw));
    let extension = |argument: Value| argument.only_use(rw)?.user(rw).cast::<ExtF>(rw).map(ExtF::op);
    let &[a, b, c] = &arguments[..] else { return None };
    let extensions = [extension(a)?, extension(b)?];
    let is_single = |op: &Op| op.result(rw, 0).ty(rw) == Type::F32;
    require(op.num_inputs(rw) == 2 && c.ty(rw) == Type::F32 && extensions.iter().all(is_single))?;
    require(op.body(rw).ops(rw).count() == 5 && op.inputs(rw).iter().all(|input| input.ty(rw).is_memref(rw)))?;
    require(suits_the_run_time(rw, op))?;
    for (position, extension) in extensions.into_iter().enumerate() {
        rw.before(op.0);
        let narrow = op.0.operand(rw, position);
        let (shape, sizes) = Mixed::split(&sizes_of(rw, narrow));
        let wide = Alloc::build(rw, Type::memref(rw, &shape, Type::F32, None, None), &sizes, &[]).memref(rw);
        CopyElements::of(rw, narrow, wide);
        rw.set_operand(op.0, position, wide);
        rw.set_type(arguments[position], Type::F32);
        rw.replace_op(extension, &[arguments[position]]);
        rw.after(op.0);
        Dealloc::build(rw, wide);
    }
    Some(())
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
    let fill = earlier.find(|&op| !is_effect_free(rw, op) && !op.is::<Alloc>(rw));
    if let Some(fill) = fill.filter(|&fill| clears_for(rw, fill, op)) {
        rw.move_op(fill, Point::Before(op.0));
    }
}
