//! `--inline`: works up the call graph, so that each function is simplified before it is copied.

mod call;
mod references;

use std::collections::VecDeque;

pub use call::{can_inline, inline_call};
use purlin_interfaces::{CallGraph, Function, called_function};
use purlin_ir::pass::{Pass, PassDef, PassOptions, Pipeline};
use purlin_ir::{Context, Ir, Limit, Op, Result, Rewriter, Traits, ensure};
use references::References;
use rustc_hash::FxHashSet;

use crate::Growth;

#[derive(PassOptions)]
struct InlineOptions {
    /// The passes that simplify a function.
    #[option(default = "canonicalize")]
    default_pipeline: String,
    /// Passes for particular kinds of function, as in func.func(cse).
    op_pipelines: Vec<String>,
    /// The most rounds of simplifying and inlining in one function.
    #[option(default = "4")]
    max_iterations: usize,
    /// The largest callee, in percent of its caller's ops; -1 for any.
    #[option(default = "-1")]
    inlining_threshold: i64,
}

/// `--inline`.
pub static INLINE: PassDef = PassDef {
    name: "inline",
    summary: "Replace calls by the bodies of their callees",
    anchor: None,
    options: InlineOptions::DECLARED,
    build: |ctx, options| {
        let options: InlineOptions = options.read()?;
        let mut pipelines = Vec::new();
        for text in options.op_pipelines {
            pipelines.push((text.split('(').next().map(|name| name.trim().to_owned()), Pipeline::parse(ctx, &text)?));
        }
        pipelines.push((None, pipeline_of(ctx, &options.default_pipeline)?));
        let threshold = usize::try_from(options.inlining_threshold).ok();
        Ok(Box::new(Inliner { pipelines, max_iterations: options.max_iterations, threshold }))
    },
};

/// What `--inline` does by default. The context needs this crate's passes.
pub fn inline_calls(rw: &mut Rewriter, root: Op) -> Result {
    (INLINE.build)(rw, &purlin_ir::pass::Options::parse(&INLINE, "")?)?.run(rw, root)
}

fn pipeline_of(ctx: &Context, text: &str) -> Result<Pipeline> {
    let mut pipeline = Pipeline::new(None);
    if !text.is_empty() {
        pipeline.add_text(ctx, text)?;
    }
    Ok(pipeline)
}

struct Inliner {
    /// The first whose op name fits simplifies a function; `None` fits any.
    pipelines: Vec<(Option<String>, Pipeline)>,
    max_iterations: usize,
    threshold: Option<usize>,
}

/// A function with more ops than this is moved up a chain of sole callers in one step, not once per link.
const FEW_OPS: usize = 64;

/// The functions in a cycle of calls that inlining copies. Past it, each is inlined only at its last call.
const INLINED_CYCLE: Limit = Limit::new("inlined-cycle", 64);

/// One run of the pass.
struct Run<'a> {
    inliner: &'a Inliner,
    references: References,
    /// Which function called which when the pass began.
    calls: FxHashSet<(Op, Op)>,
    /// These are inlined only at their last call.
    in_long_cycles: FxHashSet<Function>,
    /// Functions with a call that waits until they have been inlined themselves, callees first.
    waiting: Vec<Function>,
    dead: FxHashSet<Function>,
    growth: Growth,
    /// Functions of which `growth` allows no more copies.
    too_large: FxHashSet<Function>,
}

/// The step of a [`History`] that brought an op into a function; `None` for the function's own ops.
type Origin = Option<usize>;

/// A call that may be inlined.
struct CallSite {
    call: Op,
    callee: Function,
    origin: Origin,
}

/// The function that calls are being inlined into.
struct Caller {
    function: Function,
    /// The number of ops in its body.
    size: usize,
    history: History,
    /// The ops that are still to be looked at.
    pending: VecDeque<(Op, Origin)>,
    /// Inlining several blocks moves all that follows the call, so such calls go last, and the last one first.
    splitting: Vec<CallSite>,
}

impl Caller {
    fn new(ir: &Ir, function: Function) -> Self {
        let pending: VecDeque<_> = function.op().walk(ir).map(|op| (op, None)).collect();
        Self { function, size: pending.len() - 1, history: History::default(), pending, splitting: Vec::new() }
    }

    fn next_call(&mut self, ir: &Ir, references: &mut References) -> Option<CallSite> {
        while let Some((call, origin)) = self.pending.pop_front() {
            let Some(callee) = called_function(ir, call, &mut references.symbols) else { continue };
            let site = CallSite { call, callee, origin };
            if callee.body(ir).is_none_or(|body| body.only_block(ir).is_some()) {
                return Some(site);
            }
            self.splitting.push(site);
        }
        self.splitting.pop()
    }
}

/// The calls that were inlined into one function. No op may bring in a callee that it came from, so recursion ends.
#[derive(Default)]
struct History {
    /// Each callee, and the origin of its call.
    steps: Vec<(Function, Origin)>,
    callees: FxHashSet<Function>,
}

impl History {
    /// Returns the origin of the callee's ops.
    fn record(&mut self, callee: Function, call: Origin) -> Origin {
        self.steps.push((callee, call));
        self.callees.insert(callee);
        Some(self.steps.len() - 1)
    }

    fn came_from(&self, origin: Origin, callee: Function) -> bool {
        let mut steps = std::iter::successors(origin, |&step| self.steps[step].1);
        self.callees.contains(&callee) && steps.any(|step| self.steps[step].0 == callee)
    }
}

impl Pass for Inliner {
    fn run(&self, rw: &mut Rewriter, root: Op) -> Result {
        ensure!(root.has(rw, Traits::SYMBOL_TABLE), "is not a symbol table, so has no functions to inline");
        let graph = CallGraph::new(rw, root);
        let edges = graph.nodes().flat_map(|node| node.calls.iter().map(|&call| (call, node.function.op())));
        let calls = edges.filter_map(|(call, callee)| Some((Function::around(rw, call)?.op(), callee))).collect();
        let references = References::new(rw, root);
        let (in_long_cycles, waiting, dead, too_large) = Default::default();
        let growth = Growth::of(rw, root);
        let mut run = Run { inliner: self, references, calls, in_long_cycles, waiting, dead, growth, too_large };
        // A threshold compares the sizes that the functions have when all below them is inlined.
        let may_wait = self.threshold.is_none();
        for group in graph.bottom_up() {
            if !INLINED_CYCLE.allows(group.len()) {
                run.in_long_cycles.extend(&group);
            }
            run.group(rw, group, may_wait)?;
        }
        while let Some(function) = run.waiting.pop() {
            if !run.dead.contains(&function) {
                run.group(rw, vec![function], false)?;
            }
        }
        for function in graph.nodes().map(|node| node.function).filter(|function| run.dead.contains(function)) {
            if !function.op().is_erased(rw) {
                rw.erase_op(function.op());
            }
        }
        Ok(())
    }
}

impl Run<'_> {
    /// Simplifies and inlines in turns, in functions that call each other.
    fn group(&mut self, rw: &mut Rewriter, mut group: Vec<Function>, may_wait: bool) -> Result {
        for _ in 0..self.inliner.max_iterations.max(1) {
            group.retain(|function| function.body(rw).is_some());
            group.iter().try_for_each(|&function| self.simplify(rw, function))?;
            for unused in
                group.extract_if(.., |function| self.references.are_exactly(rw, *function, 0)).collect::<Vec<_>>()
            {
                self.references.count(rw, unused.op().walk(rw), -1);
                self.dead.insert(unused);
            }
            if !group.iter().fold(false, |changed, &caller| self.inline_into(rw, caller, may_wait) | changed) {
                break;
            }
        }
        Ok(())
    }

    fn simplify(&mut self, rw: &mut Rewriter, function: Function) -> Result {
        let op = function.op();
        let mut pipelines = self.inliner.pipelines.iter();
        let fitting = pipelines.find(|(name, _)| name.as_ref().is_none_or(|name| name == op.name(rw)));
        let Some((_, pipeline)) = fitting.filter(|_| op.has(rw, Traits::ISOLATED)) else { return Ok(()) };
        self.references.count(rw, op.walk(rw), -1);
        Pass::run(pipeline, rw, op)?;
        self.references.count(rw, op.walk(rw), 1);
        Ok(())
    }

    /// Inlines the calls in a function, and those that this brings in. Returns whether there were any.
    fn inline_into(&mut self, rw: &mut Rewriter, function: Function, may_wait: bool) -> bool {
        let may_wait = may_wait && self.references.are_exactly(rw, function, 1);
        let mut caller = Caller::new(rw, function);
        while let Some(site) = caller.next_call(rw, &mut self.references) {
            let is_last_use = self.references.are_exactly(rw, site.callee, 1);
            if may_wait && is_last_use && site.callee.op().walk(rw).nth(FEW_OPS).is_some() {
                self.wait(function);
            } else if !is_last_use && self.in_long_cycles.contains(&site.callee) {
                continue;
            } else if self.is_wanted(rw, &caller, &site) && (is_last_use || self.may_copy(rw, site.callee)) {
                self.inline(rw, &mut caller, site, is_last_use);
            }
        }
        !caller.history.steps.is_empty()
    }

    fn wait(&mut self, function: Function) {
        if self.waiting.last() != Some(&function) {
            self.waiting.push(function);
        }
    }

    fn is_wanted(&self, ir: &Ir, caller: &Caller, site: &CallSite) -> bool {
        let callee = site.callee;
        let calls_back =
            [callee, caller.function].iter().any(|target| self.calls.contains(&(callee.op(), target.op())));
        let is_recursive = calls_back || caller.history.came_from(site.origin, callee);
        !is_recursive
            && !self.too_large.contains(&callee)
            && self.is_worthwhile(ir, caller.size, callee)
            && can_inline(ir, site.call, callee)
    }

    fn may_copy(&mut self, ir: &Ir, callee: Function) -> bool {
        let fits = self.growth.take_copies(ir, callee.op(), 1);
        if !fits {
            self.too_large.insert(callee);
        }
        fits
    }

    /// At its last use the callee's body is moved, and otherwise copied.
    fn inline(&mut self, rw: &mut Rewriter, caller: &mut Caller, site: CallSite, is_last_use: bool) {
        self.references.count(rw, [site.call], -1);
        let inlined = inline_call(rw, site.call, site.callee, is_last_use);
        if is_last_use {
            self.dead.insert(site.callee);
        } else {
            self.references.count(rw, inlined.iter().copied(), 1);
        }
        caller.size = caller.size + inlined.len() - 1;
        let origin = caller.history.record(site.callee, site.origin);
        caller.pending.extend(inlined.into_iter().map(|op| (op, origin)));
        rw.count("calls inlined", 1);
    }

    fn is_worthwhile(&self, ir: &Ir, caller_size: usize, callee: Function) -> bool {
        let size = || callee.op().walk(ir).count() - 1;
        self.inliner.threshold.is_none_or(|percent| percent > 0 && size() * 100 / caller_size.max(1) <= percent)
    }
}
