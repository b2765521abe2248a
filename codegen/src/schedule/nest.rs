//! A structured op as loops over flat buffers, and the choice of their order.

use purlin_interfaces::{Mixed, MixedList, Slice};
use purlin_ir::affine::{AffineExpr, AffineMap, BinaryKind};
use purlin_ir::{DYNAMIC, Ir, Rewriter, Shape, Value};
use purlin_linalg::Structured;
use purlin_lowering::StridedLayout;
use purlin_vector::CombiningKind;

use super::blocking::Blocking;
use crate::Target;
use crate::indices::{advanced, ends, product, sum};

/// A map whose subscripts are sums of multiples of the loops' counters.
pub(crate) struct LinearMap {
    /// The subscripts where all counters are zero.
    pub start: Shape,
    /// For each loop, what one step of it adds to each subscript.
    pub steps: Vec<Shape>,
}

impl LinearMap {
    pub fn of(map: &AffineMap) -> Option<Self> {
        let mut is_linear = map.num_symbols() == 0;
        for subscript in map.results() {
            subscript.walk(&mut |part: &AffineExpr| {
                is_linear &= part.as_binary().is_none_or(|(kind, _, rhs)| {
                    kind == BinaryKind::Add || kind == BinaryKind::Mul && rhs.as_const().is_some()
                });
            });
        }
        let at = |one: usize| map.evaluate(&(0..map.num_dims()).map(|dim| i64::from(dim == one)).collect::<Shape>());
        let start = is_linear.then(|| at(usize::MAX))??;
        let step = |dim| at(dim)?.iter().zip(&start).map(|(moved, start)| moved.checked_sub(*start)).collect();
        Some(Self { steps: (0..map.num_dims()).map(step).collect::<Option<_>>()?, start: start.into() })
    }
}

/// The extent of each loop, static if any operand says so.
pub(crate) fn extents(rw: &mut Rewriter, op: Structured) -> MixedList {
    let known = op.static_extents(rw);
    (0..known.len()).map(|dim| if known[dim] == DYNAMIC { op.extent(rw, dim) } else { known[dim].into() }).collect()
}

#[derive(Clone)]
pub(super) struct Loop {
    /// The op's dimension, or the innermost of those that have been merged.
    pub dim: usize,
    pub extent: Mixed,
    /// What one step adds to the position in each operand.
    pub strides: MixedList,
    /// Whether its iterations update the same elements of the inits.
    pub is_reduction: bool,
}

pub(super) struct Nest {
    /// Outermost first. Those with one iteration are left out.
    pub loops: Vec<Loop>,
    /// Each memref operand's whole buffer as one row. Other operands are as they were.
    pub buffers: Vec<Value>,
    /// The position in each at which the first iteration is.
    pub starts: MixedList,
    /// The position of the loop whose iterations are the lanes of vectors.
    pub across: Option<usize>,
    pub blocking: Option<Blocking>,
}

impl Nest {
    pub fn new(rw: &mut Rewriter, op: Structured, extents: &[Mixed], target: Target) -> Self {
        let written = op.map(rw, op.num_inputs(rw)).used_inputs();
        let new_loop = |(dim, &extent): (usize, &Mixed)| Loop {
            dim,
            extent,
            strides: MixedList::new(),
            is_reduction: !written[dim],
        };
        let loops = extents.iter().enumerate().filter(|(_, extent)| **extent != 1.into()).map(new_loop).collect();
        let mut nest = Self { loops, buffers: Vec::new(), starts: MixedList::new(), across: None, blocking: None };
        for (position, operand) in op.0.operands(rw).to_vec().into_iter().enumerate() {
            let map = LinearMap::of(op.map(rw, position)).expect("the op is linear");
            nest.add_operand(rw, operand, &map);
        }
        // Reductions keep their order, and so their rounding. The other loops walk the first init as it lies.
        let init = op.num_inputs(rw);
        if nest.loops.iter().all(|it| it.strides[init].as_value().is_none()) {
            nest.loops.sort_by_key(|it| std::cmp::Reverse(it.strides[init].constant(rw).map(i64::unsigned_abs)));
        }
        nest.loops.sort_by_key(|it| it.is_reduction);
        nest.merge_loops(rw, op);
        nest.choose_lanes(rw, op, !target.is_literal);
        nest.blocking = Blocking::plan(rw, op, &mut nest, target);
        nest
    }

    /// The position of the input that is copied to a panel, which is then the last of the buffers.
    pub fn packed(&self) -> Option<usize> {
        self.blocking?.packed
    }

    fn add_operand(&mut self, rw: &mut Rewriter, operand: Value, map: &LinearMap) {
        if !operand.ty(rw).is_memref(rw) {
            self.loops.iter_mut().for_each(|it| it.strides.push(0.into()));
            self.buffers.push(operand);
            return self.starts.push(0.into());
        }
        let layout = StridedLayout::of(rw, operand);
        let combined = |rw: &mut Rewriter, start: Mixed, factors: &[i64]| {
            factors
                .iter()
                .zip(&layout.strides)
                .fold(start, |sum, (&factor, &stride)| advanced(rw, sum, factor.into(), stride))
        };
        for it in &mut self.loops {
            it.strides.push(combined(rw, 0.into(), &map.steps[it.dim]));
        }
        self.starts.push(combined(rw, layout.offset, &map.start));
        let [_, last] = ends(rw, layout.offset, &layout.sizes, &layout.strides);
        let length = sum(rw, last, 1.into());
        let ty = purlin_memref::types::contiguous(rw, operand.ty(rw), &[length.or_dynamic()]);
        let row = Slice::dense([0.into()].into_iter().collect(), [length].into_iter().collect());
        self.buffers.push(purlin_memref::ReinterpretCast::typed(rw, ty, layout.base, &row).0.result(rw, 0));
    }

    /// Two loops are one if, in every operand, the outer one goes on where the inner one ends.
    fn merge_loops(&mut self, rw: &mut Rewriter, op: Structured) {
        let asked: Vec<usize> = op.index_ops(rw).map(|index| index.dim(rw) as usize).collect();
        for at in (1..self.loops.len()).rev() {
            let (outer, inner) = (&self.loops[at - 1], &self.loops[at]);
            let goes_on = |(outer, step): (&Mixed, &Mixed)| match (*outer, *step, inner.extent) {
                (Mixed::Static(outer), Mixed::Static(step), Mixed::Static(extent)) => {
                    step.checked_mul(extent) == Some(outer)
                }
                _ => false,
            };
            let is_asked = asked.contains(&outer.dim) || asked.contains(&inner.dim);
            if !is_asked
                && outer.is_reduction == inner.is_reduction
                && outer.strides.iter().zip(&inner.strides).all(goes_on)
            {
                let outer = self.loops.remove(at - 1);
                self.loops[at - 1].extent = product(rw, outer.extent, self.loops[at - 1].extent);
            }
        }
    }

    /// The lanes go along the loop with the fewest scattered accesses, which becomes the innermost of its kind.
    fn choose_lanes(&mut self, ir: &Ir, op: Structured, may_reassociate: bool) {
        let (can_reassociate, inputs) = (may_reassociate && combiners(ir, op).is_some(), op.num_inputs(ir));
        let cost = |it: &Loop| {
            let access = |(position, stride): (usize, &Mixed)| match stride {
                _ if position < inputs && !op.reads_operand(ir, position) => 0,
                Mixed::Static(0 | 1) => 0,
                Mixed::Static(2) if position < inputs => 2,
                _ => 6 + usize::from(position >= inputs),
            };
            let shortness = match it.extent {
                Mixed::Static(..4) => 8,
                Mixed::Static(..8) => 3,
                _ => 0,
            };
            it.strides.iter().enumerate().map(access).sum::<usize>() + shortness + 2 * usize::from(it.is_reduction)
        };
        let candidates = (0..self.loops.len()).rev().filter(|&at| can_reassociate || !self.loops[at].is_reduction);
        let Some(best) = candidates.min_by_key(|&at| cost(&self.loops[at])).filter(|_| super::body::has_lanes(ir, op))
        else {
            return;
        };
        let last = self.loops.iter().rposition(|it| it.is_reduction == self.loops[best].is_reduction).unwrap_or(best);
        self.loops[best..=last].rotate_left(1);
        self.across = Some(last);
    }
}

/// How each init takes in what an iteration computes, if that is all that the body does with it.
pub(super) fn combiners(ir: &Ir, op: Structured) -> Option<Vec<CombiningKind>> {
    let combiner = |(&old, &new): (&Value, &Value)| {
        let user = old.only_use(ir)?.user(ir);
        let is_only_yielded = user.results(ir) == [new] && new.only_use(ir).is_some();
        // Sums in a narrow float depend too much on their order.
        let is_precise = !new.ty(ir).is_float(ir) || new.ty(ir).bit_width(ir) >= Some(32);
        CombiningKind::of(ir, user).filter(|_| is_only_yielded && is_precise)
    };
    op.body(ir).arguments(ir)[op.num_inputs(ir)..].iter().zip(op.yielded(ir)).map(combiner).collect()
}
