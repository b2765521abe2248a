//! Takes out of `bufferization.dealloc` ops the comparisons whose outcome is known.

use purlin_bufferization_ops::Dealloc;
use purlin_interfaces::{Function, view_source};
use purlin_ir::{Ir, Op, Rewriter, Value, Values};

use super::flag::Flag;

/// Whether two buffers are views of one allocation, if that is known.
pub(super) fn aliasing(ir: &Ir, a: Value, b: Value) -> Option<bool> {
    let [a, b] =
        [a, b].map(|view| std::iter::successors(Some(view), |view| view_source(ir, *view)).last().unwrap_or(view));
    let is_new = |value: Value| value.defining_op(ir).is_some_and(|op| super::ownership::is_allocated(ir, op, value));
    let is_argument = |value: Value| {
        value.argument_of(ir).is_some_and(|block| {
            block.is_entry(ir) && block.parent_op(ir).is_some_and(|op| Function::of(ir, op).is_some())
        })
    };
    let is_apart = |a, b| is_new(a) && (is_new(b) || is_argument(b));
    if a == b { Some(true) } else { (is_apart(a, b) || is_apart(b, a)).then_some(false) }
}

/// Splits every `bufferization.dealloc` in `root` into ops whose buffers really may alias.
pub fn simplify_deallocations(rw: &mut Rewriter, root: Op) {
    for op in crate::all_of::<Dealloc>(rw, root) {
        rw.before(op.op());
        let [buffers, conditions, retained] =
            [op.memrefs(rw), op.conditions(rw), op.retained(rw)].map(Values::from_slice);
        let mut kept = vec![Flag::Known(false); retained.len()];
        let is_alone = |ir: &Ir, at: usize| {
            (0..buffers.len()).all(|other| other == at || aliasing(ir, buffers[at], buffers[other]) == Some(false))
        };
        let (alone, entangled): (Vec<usize>, Vec<usize>) = (0..buffers.len()).partition(|at| is_alone(rw, *at));
        for group in alone.chunks(1).chain([&entangled[..]]).filter(|group| !group.is_empty()) {
            let answers =
                |ir: &Ir, other: Value| group.iter().map(|at| aliasing(ir, buffers[*at], other)).collect::<Vec<_>>();
            let near: Vec<usize> = (0..retained.len())
                .filter(|at| answers(rw, retained[*at]).iter().any(|same| *same != Some(false)))
                .collect();
            let is_retained = !near.is_empty() && near.iter().all(|at| answers(rw, retained[*at]) == [Some(true)]);
            let pick =
                |values: &Values, positions: &[usize]| positions.iter().map(|at| values[*at]).collect::<Values>();
            let updated = match is_retained {
                true => Values::from_elem(conditions[group[0]], near.len()),
                false => Dealloc::build(rw, &pick(&buffers, group), &pick(&conditions, group), &pick(&retained, &near))
                    .op()
                    .results(rw)
                    .into(),
            };
            near.iter().zip(updated).for_each(|(at, flag)| kept[*at] = kept[*at].or(rw, Flag::of(rw, flag)));
        }
        let results: Values = kept.into_iter().map(|flag| flag.value(rw)).collect();
        rw.replace_op(op.op(), &results);
    }
}
