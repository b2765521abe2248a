//! What each value that points into a buffer may come from, and what it may become.

use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::EdgeFiltered;
use purlin_interfaces::{
    Call, CallGraph, Function, SelectLike, all_edges, all_flows, allocated_in, forwarded_values, view_source,
};
use purlin_ir::{Ir, Op, Type, TypeData, Value, Values};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Scope;

/// Whether a value of this type might point into a buffer.
#[inline]
pub fn may_point(ir: &Ir, ty: Type) -> bool {
    use TypeData::*;
    !matches!(ty.data(ir), Index | Integer { .. } | Float(_) | Complex(_) | Vector { .. })
}

/// Those of the values that might point into a buffer.
pub fn pointers<'a>(ir: &'a Ir, values: &'a [Value]) -> impl Iterator<Item = Value> + Clone {
    values.iter().copied().filter(|value| may_point(ir, value.ty(ir)))
}

/// How one value comes from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// Within a function: as a view, along an edge, or as the result of an op that may give back what it sees.
    Local,
    /// From an argument of a call to the callee.
    IntoCallee,
    /// From what a callee returns to the result of its call. Only [`Scope::AcrossCalls`] has these.
    FromCallee,
    /// From an argument of a call to its result. Deallocation rules this out, as the callee returns a copy.
    AcrossCall,
}

/// Links each value that may point into a buffer to those that it may become: its views, the selects that may pick
/// it, and the arguments and results that it is passed to.
pub struct ViewFlow {
    links: DiGraphMap<Value, Link, FxBuildHasher>,
    /// The values that may also get a buffer in a way that no link shows.
    opaque: FxHashSet<Value>,
    scope: Scope,
}

impl ViewFlow {
    /// The flow of the values in `root`.
    pub fn new(ir: &Ir, root: Op, scope: Scope) -> Self {
        let mut flow = Self { links: DiGraphMap::default(), opaque: FxHashSet::default(), scope };
        let mut receivers = FxHashSet::default();
        for (operand, receiver) in all_flows(ir, root).filter(|(_, receiver)| may_point(ir, receiver.ty(ir))) {
            flow.links.add_edge(operand.value(ir), receiver, Link::Local);
            receivers.insert(receiver);
        }
        let mut calls = None;
        for op in root.walk(ir) {
            flow.mark_unseen_edges(ir, op, &receivers);
            let passes_pointers =
                || [op.operands(ir), op.results(ir)].iter().any(|all| pointers(ir, all).next().is_some());
            let is_call = op.model::<dyn Call>(ir).is_some() && passes_pointers();
            let callee = is_call.then(|| calls.get_or_insert_with(|| CallGraph::new(ir, root)).callee(op)).flatten();
            if let Some(callee) = callee {
                flow.link_arguments(ir, op, callee);
            }
            match callee.filter(|callee| scope == Scope::AcrossCalls && callee.body(ir).is_some()) {
                Some(callee) => flow.link_returns(ir, op, callee),
                None => flow.link_results(ir, op, &receivers),
            }
        }
        for node in calls.iter().flat_map(CallGraph::nodes) {
            if node.address_taken || !purlin_interfaces::has_only_visible_uses(ir, node.function.op(), root) {
                flow.opaque.extend(pointers(ir, node.function.arguments(ir)));
            }
        }
        flow
    }

    /// Notes the receivers that a terminator with no model may reach too.
    fn mark_unseen_edges(&mut self, ir: &Ir, op: Op, receivers: &FxHashSet<Value>) {
        for (successor, block) in op.successors(ir).iter().enumerate() {
            if forwarded_values(ir, (op, successor)).is_none() {
                self.opaque.extend(pointers(ir, block.arguments(ir)));
            }
        }
        let inputs = || op.regions(ir).iter().flat_map(|region| region.arguments(ir)).chain(op.results(ir));
        if op.regions(ir).is_empty() || !inputs().any(|input| receivers.contains(input)) {
            return;
        }
        let sources: FxHashSet<Op> = all_edges(ir, op).into_iter().map(|(source, _)| source).collect();
        let mut exits =
            op.blocks(ir).filter_map(|block| block.last_op(ir)).filter(|last| last.successors(ir).is_empty());
        if exits.any(|exit| !sources.contains(&exit)) {
            self.opaque.extend(inputs());
        }
    }

    fn link_arguments(&mut self, ir: &Ir, call: Op, callee: Function) {
        let Some(model) = call.model::<dyn Call>(ir) else { return };
        let pairs = call.operands(ir)[model.arguments(ir, call)].iter().zip(callee.arguments(ir));
        for (&passed, &argument) in pairs.filter(|(passed, _)| may_point(ir, passed.ty(ir))) {
            self.links.add_edge(passed, argument, Link::IntoCallee);
        }
    }

    fn link_returns(&mut self, ir: &Ir, call: Op, callee: Function) {
        let pairs = callee.returns(ir).flat_map(|exit| exit.operands(ir).iter().zip(call.results(ir)));
        for (&returned, &result) in pairs.filter(|(returned, _)| may_point(ir, returned.ty(ir))) {
            self.links.add_edge(returned, result, Link::FromCallee);
        }
    }

    /// A view comes from its source. Any other result that no edge reaches may come from whatever its op is given
    /// or is yielded, unless it is new or loaded.
    fn link_results(&mut self, ir: &Ir, op: Op, receivers: &FxHashSet<Value>) {
        let mut others = Values::new();
        for result in pointers(ir, op.results(ir)).filter(|result| !receivers.contains(result)) {
            if let Some(source) = view_source(ir, result) {
                self.links.add_edge(source, result, Link::Local);
            } else if !is_loaded(ir, op, result) && allocated_in(ir, result).is_none() {
                others.push(result);
            }
        }
        if op.model::<dyn SelectLike>(ir).is_none() {
            self.opaque.extend(&others);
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

    /// The sources at which a buffer may first appear: allocations, arguments of functions, results of unknown ops.
    pub fn origins(&self, value: Value) -> Vec<Value> {
        let is_followed = |link: Link| self.scope == Scope::AcrossCalls || link != Link::IntoCallee;
        let mut found = vec![value];
        let mut seen = FxHashSet::from_iter([value]);
        let mut origins = Vec::new();
        let mut next = 0;
        while let Some(&value) = found.get(next) {
            let links = self.links.edges_directed(value, Incoming).filter(|(.., link)| is_followed(**link));
            let sources: Values = links.map(|(source, ..)| source).collect();
            if sources.is_empty() || self.opaque.contains(&value) {
                origins.push(value);
            }
            found.extend(sources.into_iter().filter(|&source| seen.insert(source)));
            next += 1;
        }
        origins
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
        let stays = |(.., link): (Value, Value, &Link)| !matches!(link, Link::IntoCallee | Link::FromCallee);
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

/// Whether a result is an element of the one memref that its op takes, and so points wherever a stored value did.
fn is_loaded(ir: &Ir, op: Op, result: Value) -> bool {
    let mut given = pointers(ir, op.operands(ir)).map(|operand| operand.ty(ir));
    let is_element = given.next().is_some_and(|ty| ty.is_memref(ir) && ty.element(ir) == result.ty(ir));
    is_element && given.next().is_none() && op.regions(ir).is_empty() && op.model::<dyn Call>(ir).is_none()
}
