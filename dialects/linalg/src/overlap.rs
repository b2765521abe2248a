//! Structured ops whose operands are views of one buffer.
//!
//! The iterator types promise that an op's iterations are independent, and so that operands of different origins do
//! not overlap. Where the IR itself shows one buffer behind an init and another operand, the promise is not believed:
//!
//! ```mlir
//! linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%a : memref<4x4xf32>)
//! ```
//!
//! Here an iteration reads what an earlier one wrote, so that only the order of the loops gives the op its meaning.

use purlin_dataflow::Origin;
use purlin_interfaces::{CompareSlices, distinct_view_source, view_source};
use purlin_ir::{Ir, Op, Result, Value};
use purlin_memref::{Cast, DistinctObjects, SubView, View};
use purlin_value_bounds::Analysis;

use crate::Structured;

/// What the IR shows of two memrefs.
#[derive(PartialEq)]
enum Sharing {
    /// No element is seen to be in both.
    None,
    /// Equal indices give the same element, and others do not.
    SameView,
    Unknown,
}

impl Structured {
    /// Fails if an init is a view of the same buffer as another operand, and one iteration may touch what another
    /// writes. The iterations must then keep their order.
    pub fn check_iterations_apart(self, ir: &Ir) -> Result {
        let (operands, first_init) = (self.0.operands(ir), self.num_inputs(ir));
        let is_buffer = |position: &usize| operands[*position].ty(ir).is_memref(ir);
        let is_touched = |position: &usize| *position >= first_init || self.reads_operand(ir, *position);
        for init in (first_init..operands.len()).filter(is_buffer) {
            for other in (0..init).filter(is_buffer).filter(is_touched) {
                let is_apart = match sharing(ir, operands[init], operands[other]) {
                    Sharing::None => true,
                    Sharing::SameView => {
                        self.map(ir, init) == self.map(ir, other) && self.map(ir, init).is_permutation()
                    }
                    Sharing::Unknown => false,
                };
                purlin_ir::ensure!(
                    is_apart,
                    "may write through operand #{init} what another iteration touches through operand #{other}; if \
                     they never overlap, pass them through 'memref.distinct_objects'"
                );
            }
        }
        Ok(())
    }
}

/// A memref and each that it is a view of, the outermost last. Casts are left out.
fn views(ir: &Ir, memref: Value) -> Vec<Value> {
    let source = |&view: &Value| view_source(ir, view).filter(|_| view.defined_by::<DistinctObjects>(ir).is_none());
    std::iter::successors(Some(memref), source).filter(|view| view.defined_by::<Cast>(ir).is_none()).collect()
}

/// Whether two views take the same part of their sources in the same way.
fn is_same_step(ir: &Ir, a: Value, b: Value) -> bool {
    let are_alike = |(one, other): (Op, Op)| {
        one.def(ir) == other.def(ir)
            && one.properties(ir) == other.properties(ir)
            && one.operands(ir)[1..] == other.operands(ir)[1..]
    };
    a.ty(ir) == b.ty(ir) && a.defining_op(ir).zip(b.defining_op(ir)).is_some_and(are_alike)
}

/// Whether one piece of an arena is seen to start in another. Pieces at computed offsets are taken to be apart, as
/// buffers of different origins are.
fn starts_inside(ir: &Ir, piece: View, other: View) -> bool {
    let shifts = [piece, other].map(|view| view.byte_shift(ir));
    let [Some(start), Some(other_start)] = shifts.map(|shift| shift.constant_int(ir)) else {
        return shifts[0] == shifts[1];
    };
    let ty = other.result(ir).ty(ir);
    let bytes = ty.element_count(ir).zip(ty.element(ir).byte_size(ir));
    let bytes = bytes.map_or(1, |(count, each)| count.saturating_mul(each as i64));
    (other_start..other_start.saturating_add(bytes)).contains(&start)
}

fn sharing(ir: &Ir, a: Value, b: Value) -> Sharing {
    if Origin::of(ir, a) != Origin::of(ir, b) {
        return Sharing::None;
    }
    let (mut a, mut b) = (views(ir, a), views(ir, b));
    let roots = [a.pop(), b.pop()];
    match roots.map(|root| root?.defined_by::<DistinctObjects>(ir)) {
        _ if roots[0] == roots[1] => {}
        [None, None] => {}
        [one, other] => return if one == other { Sharing::None } else { Sharing::Unknown },
    }
    // Both start as the whole buffer. Follow them inwards for as long as they are the same view.
    let stays_inside = a.iter().chain(&b).all(|&view| distinct_view_source(ir, view).is_some());
    let mut bounds = Analysis::local();
    loop {
        let (one, other) = match (a.pop(), b.pop()) {
            (None, None) => return Sharing::SameView,
            (Some(one), Some(other)) if is_same_step(ir, one, other) => continue,
            (Some(one), Some(other)) => (one, other),
            _ => return Sharing::Unknown,
        };
        if let (Some(one), Some(other)) = (one.defined_by::<View>(ir), other.defined_by::<View>(ir)) {
            let is_shared = starts_inside(ir, one, other) || starts_inside(ir, other, one);
            return if is_shared { Sharing::Unknown } else { Sharing::None };
        }
        let (Some(one), Some(other)) = (one.defined_by::<SubView>(ir), other.defined_by::<SubView>(ir)) else {
            return Sharing::Unknown;
        };
        let slices = [one.slice(ir), other.slice(ir)];
        if !bounds.are_same(ir, &slices[0], &slices[1]) || one.dropped_dims(ir) != other.dropped_dims(ir) {
            let are_disjoint = stays_inside && bounds.are_disjoint(ir, &slices[0], &slices[1]);
            return if are_disjoint { Sharing::None } else { Sharing::Unknown };
        }
    }
}
