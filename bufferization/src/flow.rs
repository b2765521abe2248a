//! What each value that points into a buffer may become, and the ops at which a buffer is freed or lost from sight.

use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::EdgeFiltered;
use purlin_interfaces::{Call, CallGraph, Effect, EffectKind, Function, Resource, own_effects, view_source};
use purlin_ir::{Ir, Op, Traits, Type, TypeData, Value, Values};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::edges::all_flows;

/// Whether a value of this type might point into a buffer.
#[inline]
pub(crate) fn may_point(ir: &Ir, ty: Type) -> bool {
    use TypeData::*;
    !matches!(ty.data(ir), Index | Integer { .. } | Float(_) | Complex(_) | Vector { .. })
}

/// Those of the values that might point into a buffer.
pub(crate) fn pointers<'a>(ir: &'a Ir, values: &'a [Value]) -> impl Iterator<Item = Value> + Clone {
    values.iter().copied().filter(|value| may_point(ir, value.ty(ir)))
}

/// Where an op allocates its result, if it does.
fn allocated_in(ir: &Ir, op: Op, result: Value) -> Option<Resource> {
    let allocates = |effect: &Effect| effect.kind == EffectKind::Allocate && effect.value == Some(result);
    Some(own_effects(ir, op)?.into_iter().find(allocates)?.resource)
}

/// Whether a value is a new buffer on the heap that its user must free: an allocation, or the result of a call.
pub(crate) fn is_allocated(ir: &Ir, value: Value) -> bool {
    let makes_it =
        |op: Op| op.model::<dyn Call>(ir).is_some() || allocated_in(ir, op, value) == Some(Resource::DEFAULT);
    value.ty(ir).is_memref(ir) && value.defining_op(ir).is_some_and(makes_it)
}

/// The operands that an op may free.
pub(crate) fn freed_by(ir: &Ir, op: Op) -> Values {
    if let Some(dealloc) = op.cast::<purlin_bufferization_ops::Dealloc>(ir) {
        return dealloc.memrefs(ir).into();
    }
    let effects = own_effects(ir, op).unwrap_or_default();
    effects.iter().filter(|effect| effect.kind == EffectKind::Free).filter_map(|effect| effect.value).collect()
}

/// The operands whose descriptors an op may store: it may write, and has a memref whose elements are of their type.
pub(crate) fn stored_by(ir: &Ir, op: Op) -> Values {
    let memrefs = op.operands(ir).iter().map(|operand| operand.ty(ir)).filter(|ty| ty.is_memref(ir));
    let elements: FxHashSet<Type> = memrefs.map(|ty| ty.element(ir)).filter(|ty| may_point(ir, *ty)).collect();
    let may_write = || {
        let is_followed = op.model::<dyn Call>(ir).is_some() || op.has(ir, Traits::TERMINATOR);
        !is_followed && own_effects(ir, op).is_none_or(|all| all.iter().any(|effect| effect.kind == EffectKind::Write))
    };
    if elements.is_empty() || !may_write() {
        return Values::new();
    }
    op.operands(ir).iter().copied().filter(|operand| elements.contains(&operand.ty(ir))).collect()
}

/// Whether an op returns from a function.
pub(crate) fn is_return(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::RETURN_LIKE) && op.parent_op(ir).is_some_and(|parent| Function::of(ir, parent).is_some())
}

/// How one value comes from another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    /// Within a function: as a view, along an edge, or as the result of an op that may give back what it sees.
    Local,
    /// From an argument of a call to the callee.
    IntoCallee,
    /// From an argument of a call to its result. Deallocation rules this out, as the callee returns a copy.
    AcrossCall,
}

/// Links each value that may point into a buffer to those that it may become.
pub(crate) struct Flow {
    links: DiGraphMap<Value, Link, FxBuildHasher>,
}

impl Flow {
    pub fn new(ir: &Ir, root: Op) -> Self {
        let (mut flow, mut receivers) = (Self { links: DiGraphMap::default() }, FxHashSet::default());
        for (operand, receiver) in all_flows(ir, root).filter(|(_, receiver)| may_point(ir, receiver.ty(ir))) {
            flow.links.add_edge(operand.value(ir), receiver, Link::Local);
            receivers.insert(receiver);
        }
        let mut calls = None;
        for op in root.walk(ir) {
            flow.link_results(ir, op, &receivers);
            if let Some(call) = op.model::<dyn Call>(ir).filter(|_| pointers(ir, op.operands(ir)).next().is_some())
                && let Some(callee) = calls.get_or_insert_with(|| CallGraph::new(ir, root)).callee(op)
            {
                let pairs = op.operands(ir)[call.arguments(ir, op)].iter().zip(callee.arguments(ir));
                for (&passed, &argument) in pairs.filter(|(passed, _)| may_point(ir, passed.ty(ir))) {
                    flow.links.add_edge(passed, argument, Link::IntoCallee);
                }
            }
        }
        flow
    }

    /// A view comes from its source. Any other result that no edge reaches may come from whatever its op is given
    /// or is yielded, unless it is new or loaded.
    fn link_results(&mut self, ir: &Ir, op: Op, receivers: &FxHashSet<Value>) {
        let mut others = Values::new();
        for result in pointers(ir, op.results(ir)).filter(|result| !receivers.contains(result)) {
            if let Some(source) = view_source(ir, result) {
                self.links.add_edge(source, result, Link::Local);
            } else if !op.is::<purlin_memref::Load>(ir) && allocated_in(ir, op, result).is_none() {
                others.push(result);
            }
        }
        // The first result stands for all, so that a wide op costs its operands plus its results, not their product.
        let Some((&first, rest)) = others.split_first() else { return };
        let link = if op.model::<dyn Call>(ir).is_some() { Link::AcrossCall } else { Link::Local };
        let exits = op.blocks(ir).filter_map(|block| block.last_op(ir));
        for source in exits.chain([op]).flat_map(|giver| pointers(ir, giver.operands(ir))) {
            self.links.add_edge(source, first, link);
        }
        for &result in rest {
            self.links.add_edge(first, result, link);
        }
    }

    /// The values, and all that they may come from along the links that `follow` accepts, given with their source.
    pub fn sources(&self, values: Vec<Value>, follow: impl Fn(Link, Value) -> bool) -> FxHashSet<Value> {
        self.closure(values, Incoming, follow)
    }

    /// The values, and all that they may become within their functions.
    pub fn derived(&self, values: Vec<Value>) -> FxHashSet<Value> {
        self.closure(values, Outgoing, |link, _| link == Link::Local)
    }

    fn closure(
        &self,
        mut pending: Vec<Value>,
        direction: Direction,
        follow: impl Fn(Link, Value) -> bool,
    ) -> FxHashSet<Value> {
        let mut found: FxHashSet<Value> = pending.iter().copied().collect();
        while let Some(value) = pending.pop() {
            for (from, to, &link) in self.links.edges_directed(value, direction) {
                let next = if direction == Incoming { from } else { to };
                if follow(link, next) && found.insert(next) {
                    pending.push(next);
                }
            }
        }
        found
    }

    /// For each of `buffers`, the join of `own` over all that it may become in its function, itself included.
    /// Each value is looked at once, however many buffers may become it.
    pub fn summarize<T: Copy>(
        &self,
        buffers: impl IntoIterator<Item = Value>,
        own: impl Fn(Value) -> T,
        join: impl Fn(T, T) -> T,
    ) -> Vec<T> {
        let stays = |(.., link): (Value, Value, &Link)| *link != Link::IntoCallee;
        let mut summaries = FxHashMap::<Value, T>::default();
        // A cycle shares one summary, and comes after all that it leads to.
        for cycle in petgraph::algo::kosaraju_scc(&EdgeFiltered::from_fn(&self.links, stays)) {
            let links = cycle.iter().flat_map(|value| self.links.edges(*value)).filter(|link| stays(*link));
            let later = links.filter_map(|(_, next, _)| summaries.get(&next).copied());
            let summary = cycle.iter().map(|value| own(*value)).chain(later).reduce(&join);
            summaries.extend(summary.into_iter().flat_map(|summary| cycle.iter().map(move |value| (*value, summary))));
        }
        buffers.into_iter().map(|buffer| summaries.get(&buffer).copied().unwrap_or_else(|| own(buffer))).collect()
    }
}
