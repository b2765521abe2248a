//! What a function does with its tensor arguments, which is all that its callers need to know.

use purlin_interfaces::{CallGraph, Function, Side};
use purlin_ir::{Ir, Op, Visibility};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Options;
use crate::decide::{Decisions, Facts};

/// What a function's result may be.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResultSummary {
    /// The arguments whose buffer it may share, in order.
    pub aliases: Vec<usize>,
    /// The argument whose buffer it certainly is.
    pub same_as: Option<usize>,
    /// Another result whose buffer it may share.
    pub shares_with: Option<usize>,
    /// Whether it may be a buffer that nobody may write to, such as a constant.
    pub read_only: bool,
}

/// What one function does, with an entry for every argument and result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// Whether it needs each argument's contents.
    pub reads: Vec<bool>,
    /// Whether it changes each argument's buffer.
    pub writes: Vec<bool>,
    /// What each result may be.
    pub results: Vec<ResultSummary>,
}

/// The summaries of the functions of a module.
#[derive(Debug, Default)]
pub struct Summaries {
    functions: FxHashMap<Function, Summary>,
    callees: FxHashMap<Op, Function>,
    /// Functions that code outside the module may call.
    public: FxHashSet<Function>,
    recursive: FxHashSet<Function>,
    writable_public_arguments: bool,
}

impl Summaries {
    pub(crate) fn new(ir: &Ir, calls: &CallGraph, options: &Options) -> Self {
        let mut this = Self { writable_public_arguments: options.writable_public_arguments, ..Self::default() };
        for node in calls.nodes() {
            let (function, arguments) = (node.function, node.function.types(ir, Side::Arguments).len());
            let results = vec![ResultSummary::default(); function.types(ir, Side::Results).len()];
            this.functions
                .insert(function, Summary { reads: vec![false; arguments], writes: vec![false; arguments], results });
            this.callees.extend(node.calls.iter().map(|call| (*call, function)));
            if node.address_taken || function.body(ir).is_none() || function.op().visibility(ir) == Visibility::Public {
                this.public.insert(function);
            }
        }
        this
    }

    /// Adds what one more analysis found. Returns whether that is news.
    pub(crate) fn grow(&mut self, function: Function, mut found: Summary, is_recursive: bool) -> bool {
        let known = self.functions.entry(function).or_default();
        if is_recursive {
            self.recursive.insert(function);
            found.reads.iter_mut().zip(&known.reads).for_each(|(new, old)| *new |= old);
            found.writes.iter_mut().zip(&known.writes).for_each(|(new, old)| *new |= old);
            // One link per result cannot hold a growing relation, so results that share at all are all linked.
            let shares = found.results.iter().chain(&known.results).any(|result| result.shares_with.is_some());
            let count = found.results.len();
            for (position, (new, old)) in found.results.iter_mut().zip(&known.results).enumerate() {
                new.aliases.extend(&old.aliases);
                new.aliases.sort_unstable();
                new.aliases.dedup();
                (new.same_as, new.read_only) = (None, new.read_only | old.read_only);
                new.shares_with = shares.then_some((position + 1) % count);
            }
        }
        std::mem::replace(known, found) != *known
    }

    /// The function that a call names, if it was analysed with the call.
    pub fn callee(&self, call: Op) -> Option<Function> {
        self.callees.get(&call).copied()
    }

    /// What a function does.
    pub fn of(&self, function: Function) -> Option<&Summary> {
        self.functions.get(&function)
    }

    /// Whether code outside the module may call or define the function.
    pub fn is_public(&self, function: Function) -> bool {
        self.public.contains(&function)
    }

    /// Whether the function is in a cycle of calls.
    pub fn is_recursive(&self, function: Function) -> bool {
        self.recursive.contains(&function)
    }

    /// Whether a function may write to an argument.
    pub fn is_writable(&self, ir: &Ir, function: Function, argument: usize) -> bool {
        let mark = function.attrs(ir, Side::Arguments, argument).get(ir, "bufferization.writable");
        mark.and_then(|mark| mark.as_bool()).unwrap_or(self.writable_public_arguments || !self.is_public(function))
    }
}

impl Summary {
    pub(crate) fn of(ir: &Ir, function: Function, decisions: &Decisions) -> Self {
        let types = function.types(ir, Side::Arguments);
        let facts = |argument: usize| decisions.tensors.get(function.arguments(ir).get(argument)?);
        let access = |argument: usize, word: &str, found: fn(&Facts) -> bool| {
            let mark = function.attrs(ir, Side::Arguments, argument).get(ir, "bufferization.access");
            let marked = mark.and_then(|mark| mark.as_str(ir)).map(|mark| mark.contains(word));
            types[argument].is_tensor(ir) && marked.unwrap_or_else(|| facts(argument).is_none_or(found))
        };
        // A read of a result that names no argument cannot be traced to one.
        let is_read_unseen = function.body(ir).is_none() && has_many_results(ir, function);
        let reads = (0..types.len())
            .map(|argument| is_read_unseen || access(argument, "read", |facts| facts.is_read))
            .collect();
        let writes = (0..types.len()).map(|argument| access(argument, "write", |facts| facts.is_written)).collect();
        let results = if function.body(ir).is_some() {
            found_results(ir, function, decisions)
        } else {
            unknown_results(ir, function)
        };
        Self { reads, writes, results }
    }
}

fn has_many_results(ir: &Ir, function: Function) -> bool {
    function.types(ir, Side::Results).len() > 64
}

/// A function with no body may return any of its arguments, and one buffer twice.
fn unknown_results(ir: &Ir, function: Function) -> Vec<ResultSummary> {
    let tensors = |side| {
        function.types(ir, side).iter().enumerate().filter(|(_, ty)| ty.is_tensor(ir)).map(|(position, _)| position)
    };
    // Results that share are one class, so among many the first can stand for all.
    let speaks = |result| !has_many_results(ir, function) || tensors(Side::Results).next() == Some(result);
    let summary = |result| ResultSummary {
        aliases: if speaks(result) { tensors(Side::Arguments).collect() } else { Vec::new() },
        shares_with: tensors(Side::Results).find(|other| *other != result),
        ..ResultSummary::default()
    };
    (0..function.types(ir, Side::Results).len()).map(summary).collect()
}

fn found_results(ir: &Ir, function: Function, decisions: &Decisions) -> Vec<ResultSummary> {
    let mut results = vec![ResultSummary::default(); function.types(ir, Side::Results).len()];
    let mut arguments = FxHashMap::<_, Vec<usize>>::default();
    for (position, argument) in function.arguments(ir).iter().enumerate() {
        if let Some(facts) = decisions.tensors.get(argument) {
            arguments.entry(facts.class).or_default().push(position);
        }
    }
    let mut sharing = petgraph::unionfind::UnionFind::new(results.len());
    for (number, exit) in function.returns(ir).enumerate() {
        let mut returned = FxHashMap::default();
        for (position, (result, value)) in results.iter_mut().zip(exit.operands(ir)).enumerate() {
            let Some(facts) = decisions.tensors.get(value) else { continue };
            let same_as =
                function.arguments(ir).get(facts.same_as.position(ir)).filter(|argument| **argument == facts.same_as);
            result.same_as = same_as
                .map(|argument| argument.position(ir))
                .filter(|same| number == 0 || result.same_as == Some(*same));
            result.aliases.extend(arguments.get(&facts.class).into_iter().flatten());
            result.read_only |= facts.is_read_only;
            sharing.union(position, *returned.entry(facts.class).or_insert(position));
        }
    }
    for position in 0..results.len() {
        results[position].aliases.sort_unstable();
        results[position].aliases.dedup();
        let leader = sharing.find_mut(position);
        if leader != position {
            (results[position].shares_with, results[leader].shares_with) = (Some(leader), Some(position));
        }
    }
    results
}
