//! Simplifies `bufferization.dealloc`, and lowers it to inline comparisons and frees, with no helper function and no
//! scratch memory.

use purlin_bufferization_ops::Dealloc;
use purlin_dataflow::{Origin, Scope, ViewFlow, view_root};
use purlin_interfaces::has_moved_pointer;
use purlin_ir::{Ir, Op, Result, Rewriter, Value, Values};
use rustc_hash::FxHashMap;

use super::address::Addresses;
use super::flag::Flag;
use crate::all_of;
use crate::lifecycle::is_allocated;

/// What tells a buffer from others. Those of two different keys are apart, unless one is `Unknown`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    New(Value),
    Outside,
    Unknown,
}

impl Key {
    fn of(ir: &Ir, root: Value) -> Self {
        match Origin::of(ir, root) {
            Origin::Argument(_) | Origin::Global(_) => Self::Outside,
            Origin::Allocation(buffer) => Self::New(buffer),
            // The caller owns each result of a call, so that is new too.
            Origin::Unknown(buffer) if is_allocated(ir, buffer) => Self::New(buffer),
            Origin::Unknown(_) => Self::Unknown,
        }
    }
}

/// A list of buffers, in which those that may share an allocation with a given one are found without a search.
struct Buffers {
    values: Values,
    roots: Values,
    by_key: FxHashMap<Key, Vec<usize>>,
}

impl Buffers {
    fn new(ir: &Ir, values: &[Value]) -> Self {
        let roots: Values = values.iter().map(|value| view_root(ir, *value)).collect();
        let mut by_key = FxHashMap::<_, Vec<_>>::default();
        roots.iter().enumerate().for_each(|(at, root)| by_key.entry(Key::of(ir, *root)).or_default().push(at));
        Self { values: values.into(), roots, by_key }
    }

    /// The positions, in order, of those that may be in the same allocation as `root`.
    fn near(&self, ir: &Ir, root: Value) -> Vec<usize> {
        let key = Key::of(ir, root);
        if key == Key::Unknown {
            return (0..self.values.len()).collect();
        }
        let lists = [key, Key::Unknown].map(|key| self.by_key.get(&key));
        let mut near: Vec<usize> = lists.into_iter().flatten().flatten().copied().collect();
        near.sort_unstable();
        near
    }

    fn pick(&self, positions: &[usize]) -> Values {
        positions.iter().map(|at| self.values[*at]).collect()
    }

    /// Whether the buffer at a position is in the same allocation as `other`, which is a view of `root`.
    fn is_same(&self, rw: &mut Rewriter, position: usize, other: Value, root: Value) -> Flag {
        if self.roots[position] == root {
            return Flag::Known(true);
        }
        let [a, b] = [other, self.values[position]].map(|buffer| unmoved(rw, buffer));
        Flag::same_allocation(rw, &Addresses(None), a, b)
    }
}

/// A memref of the same allocation whose pointer none of the views on the way has moved.
fn unmoved(ir: &Ir, buffer: Value) -> Value {
    let views = std::iter::successors(Some(buffer), |&view| purlin_interfaces::view_source(ir, view));
    let first_moved = views.filter(|&view| has_moved_pointer(ir, view)).last();
    first_moved.and_then(|view| purlin_interfaces::view_source(ir, view)).unwrap_or(buffer)
}

/// Pointers say whether two memrefs are in one allocation only if no select or edge hides a view that moved one.
fn check_pointers_compare(ir: &Ir, root: Op, ops: &[Dealloc]) -> Result {
    let results = root.walk(ir).flat_map(|op| op.results(ir)).copied();
    let moved: Vec<Value> = results.filter(|&result| has_moved_pointer(ir, result)).collect();
    if moved.is_empty() {
        return Ok(());
    }
    let maybe_moved = ViewFlow::new(ir, root, Scope::WithinFunctions).derived(moved);
    let is_hidden = |&buffer: &Value| maybe_moved.contains(&view_root(ir, buffer));
    let message = "cannot tell the allocation of a memref that may be a memref.view; remove the op and use \
                   --buffer-deallocation-pipeline";
    ops.iter()
        .find(|op| op.op().operands(ir).iter().any(is_hidden))
        .map_or(Ok(()), |op| Err(op.op().error(ir, message)))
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
pub(crate) fn lower_deallocations(rw: &mut Rewriter, root: Op) -> Result {
    let ops = all_of::<Dealloc>(rw, root);
    if !ops.is_empty() {
        check_pointers_compare(rw, root, &ops)?;
    }
    for op in ops {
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
    Ok(())
}
