//! Simplifies `bufferization.dealloc`, and lowers it to inline comparisons and frees, with no helper function and no
//! scratch memory.

use purlin_bufferization_ops::Dealloc;
use purlin_interfaces::{Function, view_source};
use purlin_ir::{Ir, Op, Rewriter, Value, Values};
use rustc_hash::FxHashMap;

use super::address::Addresses;
use super::flag::Flag;
use crate::all_of;
use crate::flow::is_allocated;

/// What a buffer is a view of, as far as that tells it apart from others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    /// This allocation, which is no other and no argument.
    New(Value),
    Argument,
    Unknown,
}

fn root_of(ir: &Ir, view: Value) -> Value {
    std::iter::successors(Some(view), |view| view_source(ir, *view)).last().unwrap_or(view)
}

impl Origin {
    fn of(ir: &Ir, root: Value) -> Self {
        let entry_of = root.argument_of(ir).filter(|block| block.is_entry(ir)).and_then(|block| block.parent_op(ir));
        match entry_of.and_then(|op| Function::of(ir, op)) {
            Some(_) => Self::Argument,
            None if is_allocated(ir, root) => Self::New(root),
            None => Self::Unknown,
        }
    }
}

/// A list of buffers, in which those that may share an allocation with a given one are found without a search.
struct Buffers {
    values: Values,
    roots: Values,
    by_origin: FxHashMap<Origin, Vec<usize>>,
}

impl Buffers {
    fn new(ir: &Ir, values: &[Value]) -> Self {
        let roots: Values = values.iter().map(|value| root_of(ir, *value)).collect();
        let mut by_origin = FxHashMap::<_, Vec<_>>::default();
        roots.iter().enumerate().for_each(|(at, root)| by_origin.entry(Origin::of(ir, *root)).or_default().push(at));
        Self { values: values.into(), roots, by_origin }
    }

    /// The positions, in order, of those that may be in the same allocation as `root`.
    fn near(&self, ir: &Ir, root: Value) -> Vec<usize> {
        let origin = Origin::of(ir, root);
        if origin == Origin::Unknown {
            return (0..self.values.len()).collect();
        }
        let lists = [origin, Origin::Unknown].map(|origin| self.by_origin.get(&origin));
        let mut near: Vec<usize> = lists.into_iter().flatten().flatten().copied().collect();
        near.sort_unstable();
        near
    }

    fn pick(&self, positions: &[usize]) -> Values {
        positions.iter().map(|at| self.values[*at]).collect()
    }

    /// Whether the buffer at a position is in the same allocation as `other`, which is a view of `root`.
    fn is_same(&self, rw: &mut Rewriter, position: usize, other: Value, root: Value) -> Flag {
        match self.roots[position] == root {
            true => Flag::Known(true),
            false => Flag::same_allocation(rw, &Addresses(None), other, self.values[position]),
        }
    }
}

/// The buffers to free, their conditions, and the buffers to retain.
fn operands(ir: &Ir, op: Dealloc) -> (Buffers, Values, Buffers) {
    (Buffers::new(ir, op.memrefs(ir)), op.conditions(ir).into(), Buffers::new(ir, op.retained(ir)))
}

fn replace_by_flags(rw: &mut Rewriter, op: Dealloc, flags: Vec<Flag>) {
    let results: Values = flags.into_iter().map(|flag| flag.value(rw)).collect();
    rw.replace_op(op.op(), &results);
}

/// Splits every `bufferization.dealloc` in `root` into ops whose buffers really may alias.
pub(crate) fn simplify_deallocations(rw: &mut Rewriter, root: Op) {
    for op in all_of::<Dealloc>(rw, root) {
        rw.before(op.op());
        let (buffers, conditions, retained) = operands(rw, op);
        let mut kept = vec![Flag::Known(false); retained.values.len()];
        let is_alone = |at: &usize| buffers.near(rw, buffers.roots[*at]).len() == 1;
        let (alone, entangled): (Vec<usize>, Vec<usize>) = (0..conditions.len()).partition(is_alone);
        for group in alone.chunks(1).chain([&entangled[..]]).filter(|group| !group.is_empty()) {
            let mut near: Vec<usize> = group.iter().flat_map(|at| retained.near(rw, buffers.roots[*at])).collect();
            near.sort_unstable();
            near.dedup();
            let conditions: Values = group.iter().map(|at| conditions[*at]).collect();
            let is_retained =
                |&at: &usize| !near.is_empty() && near.iter().all(|it| retained.roots[*it] == buffers.roots[at]);
            let updated = match group {
                [only] if is_retained(only) => Values::from_elem(conditions[0], near.len()),
                _ => {
                    Dealloc::build(rw, &buffers.pick(group), &conditions, &retained.pick(&near)).op().results(rw).into()
                }
            };
            for (at, flag) in near.into_iter().zip(updated) {
                kept[at] = kept[at].or(rw, Flag::of(rw, flag));
            }
        }
        replace_by_flags(rw, op, kept);
    }
}

/// Lowers every `bufferization.dealloc` in `root`.
pub(crate) fn lower_deallocations(rw: &mut Rewriter, root: Op) {
    for op in all_of::<Dealloc>(rw, root) {
        rw.before(op.op());
        let (buffers, conditions, retained) = operands(rw, op);
        let (mut kept, mut freed) = (vec![Flag::Known(false); retained.values.len()], Vec::<Flag>::new());
        for (position, (&buffer, &root)) in buffers.values.iter().zip(&buffers.roots).enumerate() {
            let condition = Flag::of(rw, conditions[position]);
            let mut frees = condition;
            for other in retained.near(rw, root) {
                let is_same = retained.is_same(rw, other, buffer, root);
                let passed_on = condition.and(rw, is_same);
                (kept[other], frees) = (kept[other].or(rw, passed_on), frees.and_not(rw, is_same));
            }
            for earlier in buffers.near(rw, root).into_iter().take_while(|other| *other < position) {
                let is_done = buffers.is_same(rw, earlier, buffer, root).and(rw, freed[earlier]);
                frees = frees.and_not(rw, is_done);
            }
            freed.push(frees);
        }
        for (frees, buffer) in freed.into_iter().zip(buffers.values) {
            frees.when(rw, |rw| _ = purlin_memref::Dealloc::build(rw, buffer));
        }
        replace_by_flags(rw, op, kept);
    }
}
