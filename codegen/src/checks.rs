//! `--insert-checks`: an assertion before each op whose precondition keeps it inside its buffers.

use purlin_arith::CmpIPredicate::{self, Eq, Sge, Sgt, Ule, Ult};
use purlin_interfaces::{Mixed, size_of, sizes_of};
use purlin_ir::{Op, Result, Rewriter, Value};
use purlin_linalg::Structured;
use purlin_lowering::StridedLayout;
use purlin_memref as memref;

use crate::emit::CHECK;
use crate::indices::{advanced, any, compare, difference, ends, is_empty, product};
use crate::schedule::{LinearMap, extents};

/// Guards the accesses, slices, reshapes, structured ops and loop steps in `root`, and then drops the guards that value
/// bounds prove needless. Affine ops, and vector accesses other than loads and stores of one row, must have been lowered.
pub fn insert_checks(rw: &mut Rewriter, root: Op) -> Result {
    let mut has_checks = false;
    for op in root.walk(rw).collect::<Vec<_>>() {
        rw.before(op);
        let mut checks = Checks { rw, op, has_any: false };
        checks.guard();
        has_checks |= checks.has_any;
    }
    if has_checks { purlin_passes::remove_proven_checks(rw, root) } else { Ok(()) }
}

struct Checks<'r, 'ir> {
    rw: &'r mut Rewriter<'ir>,
    op: Op,
    has_any: bool,
}

const OUT_OF_BOUNDS: &str = "is out of bounds";
const SIZES_DIFFER: &str = "has sizes that do not agree";

impl Checks<'_, '_> {
    fn require(&mut self, a: Mixed, predicate: CmpIPredicate, b: Mixed, complaint: &str) {
        self.require_unless(None, a, predicate, b, complaint);
    }

    fn require_unless(&mut self, excuse: Option<Value>, a: Mixed, predicate: CmpIPredicate, b: Mixed, complaint: &str) {
        let rw = &mut *self.rw;
        let mut condition = compare(rw, a, predicate, b);
        if let Some(excuse) = excuse {
            condition = any(rw, &[condition, excuse]);
        }
        if condition.constant_int(rw).is_none_or(|known| known == 0) {
            let message = format!("'{}' op {complaint}", self.op.name(rw));
            let assert = purlin_cf::Assert::build(rw, condition, &message);
            rw.set_attr(assert.0, CHECK, purlin_ir::Attr::UNIT);
            self.has_any = true;
        }
    }

    fn guard(&mut self) {
        let (rw, op) = (&mut *self.rw, self.op);
        let accessed =
            if op.is::<memref::Load>(rw) || op.is::<memref::GenericAtomicRmw>(rw) || op.is::<purlin_vector::Load>(rw) {
                op.results(rw).first().map(|&value| (0, value))
            } else if op.is::<memref::Store>(rw) || op.is::<memref::AtomicRmw>(rw) || op.is::<purlin_vector::Store>(rw)
            {
                Some((1, op.operand(rw, 0)))
            } else {
                None
            };
        if let Some((position, value)) = accessed {
            self.access(position, value);
        } else if let Some(subview) = op.cast::<memref::SubView>(rw) {
            self.slice(subview);
        } else if let Some(structured) = op.cast::<Structured>(rw) {
            self.structured(structured);
        } else if let Some(expand) = op.cast::<memref::ExpandShape>(rw) {
            let sizes = expand.result_sizes(rw);
            for (dim, group) in expand.groups(rw).iter().enumerate() {
                let (whole, count) =
                    (size_of(self.rw, op.operand(self.rw, 0), dim), self.count(&sizes[group.clone()], 1));
                self.require(count, Eq, whole, SIZES_DIFFER);
            }
        } else if let Some(collapse) = op.cast::<memref::CollapseShape>(rw) {
            self.collapse(collapse);
        } else if op.is::<memref::ReinterpretCast>(rw) {
            // No op tells where a buffer ends, so this test is left to the emitter.
            rw.set_attr(op, CHECK, purlin_ir::Attr::UNIT);
        } else if let Some(view) = op.cast::<memref::View>(rw) {
            let ty = view.result(rw).ty(rw);
            let (sizes, each) = (Mixed::join(ty.shape(rw), view.sizes(rw)), ty.element(rw).byte_size(rw));
            let (shift, whole) = (view.byte_shift(rw).into(), size_of(rw, view.source(rw), 0));
            let bytes = self.count(&sizes, each.unwrap_or_default() as i64);
            self.run(shift, bytes, whole, None);
        } else if let Some(reshape) = op.cast::<memref::Reshape>(rw) {
            self.reshape(reshape);
        } else if let Some(counted) =
            op.cast::<purlin_scf::For>(rw).filter(|op| op.step(rw).ty(rw) == purlin_ir::Type::INDEX)
        {
            let (step, predicate) =
                (counted.step(rw).into(), if counted.unsigned_cmp(rw) { CmpIPredicate::Ne } else { Sgt });
            self.require(step, predicate, 0.into(), "has a step that is not positive");
        }
    }

    /// The product of a number and some sizes, which must not be negative, nor so large that it wraps.
    fn count(&mut self, sizes: &[Mixed], each: i64) -> Mixed {
        sizes.iter().fold(each.into(), |count: Mixed, &size| {
            self.require(size, Sge, 0.into(), "has a negative size");
            self.exact_product(count, size, None)
        })
    }

    fn exact_product(&mut self, a: Mixed, b: Mixed, excuse: Option<Value>) -> Mixed {
        let is_exact = match [a, b].map(|factor| factor.constant(self.rw)) {
            [Some(a), Some(b)] => a.checked_mul(b).is_some(),
            factors => factors.contains(&Some(1)),
        };
        if !is_exact {
            let [a, b] = [a, b].map(|factor| factor.materialize(self.rw));
            let halves = purlin_arith::MulSIExtended::build(self.rw, a, b).op();
            let (low, high) = (halves.result(self.rw, 0), halves.result(self.rw, 1));
            let places = purlin_arith::Constant::index(self.rw, 63);
            let sign = purlin_arith::ShRSI::build(self.rw, low, places).result(self.rw);
            self.require_unless(excuse, sign.into(), Eq, high.into(), OUT_OF_BOUNDS);
        }
        product(self.rw, a, b)
    }

    /// `length` elements from `start` lie within `size`. No sum is formed, since that could wrap.
    fn run(&mut self, start: Mixed, length: Mixed, size: Mixed, excuse: Option<Value>) {
        self.require_unless(excuse, start, Ule, size, OUT_OF_BOUNDS);
        let rest = difference(self.rw, size, start);
        self.require_unless(excuse, length, Ule, rest, OUT_OF_BOUNDS);
    }

    /// The memref is the operand at `position`, and the indices follow it.
    fn access(&mut self, position: usize, value: Value) {
        let operands = self.op.operands(self.rw)[position..].to_vec();
        let (memref, indices, ty) = (operands[0], &operands[1..], value.ty(self.rw));
        let is_row = ty != memref.ty(self.rw).element(self.rw);
        let lanes = if is_row { ty.element_count(self.rw).unwrap_or_default() } else { 1 };
        if indices.is_empty() {
            self.require(lanes.into(), Ule, 1.into(), OUT_OF_BOUNDS);
        }
        for (dim, &index) in indices.iter().enumerate() {
            let (index, size) = (Mixed::from(index).folded(self.rw), size_of(self.rw, memref, dim));
            if lanes > 1 && dim + 1 == indices.len() {
                self.run(index, lanes.into(), size, None);
            } else {
                self.require(index, Ult, size, OUT_OF_BOUNDS);
            }
        }
    }

    fn slice(&mut self, op: memref::SubView) {
        let (slice, whole) = (op.slice(self.rw), sizes_of(self.rw, op.source(self.rw)));
        let excuse = Some(is_empty(self.rw, &slice.sizes));
        for (dim, &size) in whole.iter().enumerate() {
            let [start, length, step] =
                [&slice.offsets, &slice.sizes, &slice.strides].map(|list| list[dim].folded(self.rw));
            self.require(length, Sge, 0.into(), "has a negative size");
            if step == 1.into() {
                self.run(start, length, size, excuse);
                continue;
            }
            let steps = difference(self.rw, length, 1.into());
            let reach = self.exact_product(steps, step, excuse);
            let last = advanced(self.rw, start, reach, 1.into());
            self.require_unless(excuse, start, Ult, size, OUT_OF_BOUNDS);
            self.require_unless(excuse, last, Ult, size, OUT_OF_BOUNDS);
        }
    }

    /// Each dimension of a group, unless it has one index, must go on where those inside it end.
    fn collapse(&mut self, op: memref::CollapseShape) {
        let source = self.op.operand(self.rw, 0);
        if source.ty(self.rw).layout(self.rw).is_none() || source.ty(self.rw).strides_and_offset(self.rw).is_none() {
            return;
        }
        let StridedLayout { sizes, strides, .. } = StridedLayout::of(self.rw, source);
        let is_empty = is_empty(self.rw, &sizes);
        let are_unit: Vec<Value> = sizes.iter().map(|&size| compare(self.rw, size, Eq, 1.into())).collect();
        for group in op.groups(self.rw).iter() {
            for inner in group.clone() {
                let mut span = self.exact_product(strides[inner], sizes[inner], Some(is_empty));
                for outer in (group.start..inner).rev() {
                    let excuse = any(self.rw, &[is_empty, are_unit[inner], are_unit[outer]]);
                    self.require_unless(Some(excuse), strides[outer], Eq, span, "joins dimensions that have gaps");
                    span = self.exact_product(span, sizes[outer], Some(is_empty));
                }
            }
        }
    }

    fn reshape(&mut self, op: memref::Reshape) {
        let (source, shape, ty) = (op.source(self.rw), op.shape(self.rw), op.result(self.rw).ty(self.rw));
        if !source.ty(self.rw).is_ranked(self.rw) || !ty.is_ranked(self.rw) {
            return;
        }
        let mut sizes = Vec::new();
        for (dim, known) in ty.shape(self.rw).to_vec().into_iter().enumerate() {
            let position = purlin_arith::Constant::index(self.rw, dim as i64);
            let mut size = memref::Load::build(self.rw, shape, &[position]).result(self.rw);
            if size.ty(self.rw) != purlin_ir::Type::INDEX {
                size = purlin_arith::IndexCast::build(self.rw, purlin_ir::Type::INDEX, size).result(self.rw);
            }
            sizes.push(if known == purlin_ir::DYNAMIC { size.into() } else { known.into() });
        }
        let old = sizes_of(self.rw, source);
        let (old, new) = (self.count(&old, 1), self.count(&sizes, 1));
        self.require(old, Eq, new, SIZES_DIFFER);
    }

    /// The verifier has seen to static shapes, unless a subscript is a sum.
    fn structured(&mut self, op: Structured) {
        let operands = op.0.operands(self.rw).to_vec();
        let is_static =
            |operand: &Value| !operand.ty(self.rw).is_memref(self.rw) || operand.ty(self.rw).has_static_shape(self.rw);
        if operands.iter().all(is_static) && op.maps(self.rw).iter().all(|map| map.is_projected_permutation(false)) {
            return;
        }
        let extents = extents(self.rw, op);
        let excuse = Some(is_empty(self.rw, &extents));
        for (position, &operand) in operands.iter().enumerate() {
            let map = op.map(self.rw, position).clone();
            let Some(linear) = LinearMap::of(&map).filter(|_| operand.ty(self.rw).is_memref(self.rw)) else { continue };
            for (dim, subscript) in map.results().iter().enumerate() {
                let size = size_of(self.rw, operand, dim);
                if let Some(dim) = subscript.as_dim() {
                    self.require(size, Eq, extents[dim], SIZES_DIFFER);
                    continue;
                }
                let steps: Vec<Mixed> = linear.steps.iter().map(|steps| steps[dim].into()).collect();
                for (&extent, &step) in extents.iter().zip(&steps).filter(|(_, step)| **step != 0.into()) {
                    self.exact_product(extent, step, excuse);
                }
                for end in ends(self.rw, linear.start[dim].into(), &extents, &steps) {
                    self.require_unless(excuse, end, Ult, size, OUT_OF_BOUNDS);
                }
            }
        }
    }
}
