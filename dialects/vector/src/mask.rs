//! Masks: what is known of one, and the ops that `vector.mask` applies one to.

use purlin_interfaces::{Mixed, MixedList};
use purlin_ir::{Ir, Op, Point, Result, Rewriter, Type, Value, Values, bail, ensure};
use purlin_shaped::verify::expected_type;

use crate::*;

/// The bound in each dimension below which a `vector.create_mask` or a `vector.constant_mask` is set.
///
/// `None` for other values, and for a constant mask that sets a scalable dimension, whose bound is no constant.
pub fn mask_bounds(ir: &Ir, mask: Value) -> Option<MixedList> {
    if let Some(constant) = mask.defined_by::<ConstantMask>(ir) {
        let sizes = constant.mask_dim_sizes(ir).iter().map(|&size| Mixed::Static(size));
        return (!is_scalable(ir, mask.ty(ir))).then(|| sizes.collect());
    }
    Some(mask.defined_by::<CreateMask>(ir)?.bounds(ir).iter().map(|&bound| bound.into()).collect())
}

/// The value of all lanes of a mask, if they are known to agree.
pub fn uniform_mask(ir: &Ir, mask: Value) -> Option<bool> {
    if let Some(constant) = mask.constant(ir) {
        return Some(!constant.as_splat(ir)?.as_int()?.is_zero());
    }
    let is_constant_mask = mask.defined_by::<ConstantMask>(ir);
    let bounds: Vec<Option<i64>> = match is_constant_mask {
        Some(constant) => constant.mask_dim_sizes(ir).iter().copied().map(Some).collect(),
        None => mask_bounds(ir, mask)?.iter().map(|bound| bound.constant(ir)).collect(),
    };
    if bounds.iter().flatten().any(|&bound| bound <= 0) {
        return Some(false);
    }
    let covers = |(bound, (size, scalable)): (&Option<i64>, Dimension)| {
        bound.is_some_and(|bound| bound >= size) && (!scalable || is_constant_mask.is_some())
    };
    bounds.iter().zip(dimensions(ir, mask.ty(ir)).chain([UNIT])).all(covers).then_some(true)
}

/// Builds the mask of a type that is set below `bounds`: a constant mask if they are all static.
pub fn build_mask(rw: &mut Rewriter, ty: Type, bounds: &[Mixed]) -> Value {
    if is_scalable(rw, ty) || bounds.iter().any(|bound| bound.as_value().is_some()) {
        let bounds: Values = bounds.iter().map(|bound| bound.materialize(rw)).collect();
        return CreateMask::build(rw, ty, &bounds).result(rw);
    }
    let bounds: Vec<i64> = bounds.iter().map(|bound| bound.or_dynamic()).collect();
    build_constant_mask(rw, ty, &bounds)
}

/// Builds a `vector.constant_mask`, with the bounds brought into the range that it allows.
pub(crate) fn build_constant_mask(rw: &mut Rewriter, ty: Type, bounds: &[i64]) -> Value {
    let is_empty = bounds.iter().any(|&bound| bound <= 0);
    let sizes = ty.shape(rw).iter().chain(&[1]);
    let bounds: Vec<i64> =
        bounds.iter().zip(sizes).map(|(&bound, &size)| if is_empty { 0 } else { bound.min(size) }).collect();
    ConstantMask::build(rw, ty, &bounds).result(rw)
}

/// The type of the mask that `vector.mask` may apply to an op, if it may apply any.
pub fn expected_mask_type(ir: &Ir, op: Op) -> Option<Type> {
    let shaped_like = if let Some(transfer) = op.cast::<Transfer>(ir) {
        return Some(transfer_mask_type(ir, transfer.vector(ir).ty(ir), transfer.permutation_map(ir)));
    } else if let Some(contract) = op.cast::<Contract>(ir) {
        return Some(vector_of(ir, contract.extents(ir), Type::I1));
    } else if op.is::<Reduction>(ir) || op.is::<MultiReduction>(ir) {
        op.operand(ir, 0)
    } else if op.is::<OuterProduct>(ir) || op.is::<Gather>(ir) {
        op.result(ir, 0)
    } else {
        return None;
    };
    Some(shaped_like.ty(ir).with_element(ir, Type::I1))
}

impl Mask {
    /// The `vector.mask` that applies to an op.
    pub fn around(ir: &Ir, op: Op) -> Option<Mask> {
        op.parent_op(ir)?.cast(ir)
    }

    /// The op that the mask applies to, unless the region only yields.
    pub fn masked_op(self, ir: &Ir) -> Option<Op> {
        self.terminator(ir).prev(ir)
    }

    /// The `vector.yield`.
    pub fn terminator(self, ir: &Ir) -> Op {
        self.region(ir).entry(ir).last_op(ir).expect("a verified region has a terminator")
    }

    /// Puts an op under a mask, if there is one, and returns the op whose results stand for it from now on.
    pub fn apply(rw: &mut Rewriter, op: Op, mask: Option<Value>) -> Op {
        let Some(mask) = mask else { return op };
        let results = Values::from_slice(op.results(rw));
        let outer = rw.at(Point::Before(op), |rw| Mask::build(rw, &rw.types_of(&results), mask, None));
        for (position, &result) in results.iter().enumerate() {
            rw.replace_all_uses(result, outer.0.result(rw, position));
        }
        let block = outer.region(rw).first_block(rw).unwrap_or_else(|| rw.new_block(outer.region(rw), &[]));
        rw.move_op(op, Point::End(block));
        rw.at(Point::End(block), |rw| Yield::build(rw, &results));
        outer.0
    }
}

/// An op and the `vector.mask` around it, if there is one, which a rewrite replaces together.
#[derive(Clone, Copy, Debug)]
pub struct MaybeMasked {
    /// The `vector.mask`, or else the op itself.
    pub root: Op,
    /// The mask.
    pub mask: Option<Value>,
}

impl MaybeMasked {
    /// Looks for the mask of an op, and moves the insertion point out of it.
    pub fn enter(rw: &mut Rewriter, op: Op) -> Self {
        let outer = Mask::around(rw, op);
        let root = outer.map_or(op, |outer| outer.0);
        rw.before(root);
        Self { root, mask: outer.map(|outer| outer.mask(rw)) }
    }
}

pub(crate) fn verify_constant_mask(ir: &Ir, op: Op) -> Result {
    let (ty, bounds) = (op.result(ir, 0).ty(ir), ConstantMask(op).mask_dim_sizes(ir));
    ensure!(bounds.len() == ty.rank(ir).max(1), "needs {} bounds, found {}", ty.rank(ir).max(1), bounds.len());
    for (&bound, (size, scalable)) in bounds.iter().zip(dimensions(ir, ty).chain([UNIT])) {
        ensure!((0..=size).contains(&bound), "has the bound {bound} in a dimension of size {size}");
        ensure!(!scalable || bound == 0 || bound == size, "must set all or none of a scalable dimension");
    }
    ensure!(!bounds.contains(&0) || bounds.iter().all(|&bound| bound == 0), "needs all bounds to be 0 if one is");
    Ok(())
}

pub(crate) fn verify_create_mask(ir: &Ir, op: Op) -> Result {
    let (wanted, found) = (op.result(ir, 0).ty(ir).rank(ir).max(1), op.operands(ir).len());
    ensure!(wanted == found, "needs {wanted} bounds, found {found}");
    Ok(())
}

pub(crate) fn verify_mask(ir: &Ir, op: Op) -> Result {
    let view = Mask(op);
    ensure!(view.region(ir).ops(ir).count() <= 2, "can mask only one op");
    let (yielded, results) = (view.terminator(ir).operands(ir), op.result_types(ir));
    let found = ir.types_of(yielded);
    ensure!(found == results, "yields {}, but gives {}", ir.display_types(&found), ir.display_types(&results));
    if let Some(passthru) = view.passthru(ir) {
        ensure!(results[..] == [passthru.ty(ir)], "needs one result, of the type of its pass-through value");
    }
    let Some(masked) = view.masked_op(ir) else { return Ok(()) };
    let Some(wanted) = expected_mask_type(ir, masked) else { bail!("cannot mask '{}'", masked.name(ir)) };
    ensure!(masked.results(ir) == yielded, "must yield the results of the op that it masks");
    let reads = masked.is::<Gather>(ir) || masked.is::<TransferRead>(ir);
    ensure!(view.passthru(ir).is_none() || reads, "cannot pass lanes through '{}'", masked.name(ir));
    expected_type(ir, "a mask", wanted, view.mask(ir).ty(ir))
}
