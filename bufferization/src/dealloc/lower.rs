//! Lowers `bufferization.dealloc` to inline comparisons and frees, with no helper function and no scratch memory.

use purlin_bufferization_ops::Dealloc;
use purlin_ir::{Op, Rewriter, Values};

use super::flag::Flag;
use super::simplify::aliasing;

/// Lowers every `bufferization.dealloc` in `root`.
pub fn lower_deallocations(rw: &mut Rewriter, root: Op) {
    for op in crate::all_of::<Dealloc>(rw, root) {
        rw.before(op.op());
        let (buffers, retained) = (Values::from_slice(op.memrefs(rw)), Values::from_slice(op.retained(rw)));
        let same =
            |rw: &mut Rewriter, a, b| aliasing(rw, a, b).map_or_else(|| Flag::same_allocation(rw, a, b), Flag::Known);
        let (mut kept, mut freed) = (vec![Flag::Known(false); retained.len()], Vec::<Flag>::new());
        for (position, &buffer) in buffers.iter().enumerate() {
            let condition = Flag::of(rw, op.conditions(rw)[position]);
            let mut frees = condition;
            for (kept, &other) in kept.iter_mut().zip(&retained) {
                let is_same = same(rw, buffer, other);
                let passed_on = condition.and(rw, is_same);
                (*kept, frees) = (kept.or(rw, passed_on), frees.and_not(rw, is_same));
            }
            for (&earlier, &other) in freed.iter().zip(&buffers) {
                let is_done = same(rw, buffer, other).and(rw, earlier);
                frees = frees.and_not(rw, is_done);
            }
            freed.push(frees);
        }
        for (frees, buffer) in freed.into_iter().zip(buffers) {
            frees.when(rw, |rw| _ = purlin_memref::Dealloc::build(rw, buffer));
        }
        let results: Values = kept.into_iter().map(|flag| flag.value(rw)).collect();
        rw.replace_op(op.op(), &results);
    }
}
