//! `--inline`: works up the call graph, so that each function is simplified before it is copied.

mod call;

pub use call::{can_inline, inline_call};
use purlin_interfaces::{CallGraph, Function, called_function, has_only_visible_uses};
use purlin_ir::pass::{Pass, PassDef, PassOption, Pipeline};
use purlin_ir::{Context, Ir, Op, Result, Rewriter, SymbolTables, Traits, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

/// `--inline`.
pub static INLINE: PassDef = PassDef {
    name: "inline",
    summary: "Replace calls by the bodies of their callees",
    anchor: None,
    options: &[
        PassOption::new("default-pipeline", "canonicalize", "The passes that simplify a function"),
        PassOption::new("op-pipelines", "", "Passes for particular kinds of function, as in func.func(cse)"),
        PassOption::new("max-iterations", "4", "The most rounds of simplifying and inlining in one function"),
        PassOption::new("inlining-threshold", "-1", "The largest callee, in percent of its caller's ops; -1 for any"),
    ],
    build: |ctx, options| {
        let mut pipelines = Vec::new();
        for text in options.list::<String>("op-pipelines")? {
            pipelines.push((text.split('(').next().map(|name| name.trim().to_owned()), Pipeline::parse(ctx, &text)?));
        }
        pipelines.push((None, pipeline_of(ctx, options.text("default-pipeline"))?));
        let threshold = usize::try_from(options.number::<i64>("inlining-threshold")?).ok();
        Ok(Box::new(Inliner { pipelines, max_iterations: options.number("max-iterations")?, threshold }))
    },
};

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

/// How often each symbol is referred to, kept up to date as code is simplified, copied and erased.
struct References {
    root: Op,
    symbols: SymbolTables,
    counts: FxHashMap<Op, isize>,
    /// Which function called which when the pass began.
    calls: FxHashSet<(Op, Op)>,
}

impl References {
    fn count(&mut self, ir: &Ir, ops: impl IntoIterator<Item = Op>, change: isize) {
        for op in ops {
            op.for_each_symbol_ref(ir, |reference| {
                if let Some(symbol) = self.symbols.resolve(ir, op, reference) {
                    *self.counts.entry(symbol).or_default() += change;
                }
            });
        }
    }

    /// Whether exactly this many references exist, in the IR and outside it.
    fn are(&self, ir: &Ir, function: Function, count: isize) -> bool {
        self.counts.get(&function.op()).copied().unwrap_or(0) == count
            && has_only_visible_uses(ir, function.op(), self.root)
    }
}

impl Pass for Inliner {
    fn run(&self, rw: &mut Rewriter, root: Op) -> Result {
        ensure!(root.has(rw, Traits::SYMBOL_TABLE), "is not a symbol table, so has no functions to inline");
        let graph = CallGraph::new(rw, root);
        let edges = graph.nodes().flat_map(|node| node.calls.iter().map(|&call| (call, node.function.op())));
        let calls = edges.filter_map(|(call, callee)| Some((Function::around(rw, call)?.op(), callee))).collect();
        let mut references = References { root, symbols: SymbolTables::default(), counts: FxHashMap::default(), calls };
        references.count(rw, root.walk(rw), 1);
        let mut dead = Vec::new();
        for mut group in graph.bottom_up() {
            for _ in 0..self.max_iterations.max(1) {
                group.retain(|function| function.body(rw).is_some());
                group.iter().try_for_each(|&function| self.simplify(rw, function, &mut references))?;
                for unused in group.extract_if(.., |function| references.are(rw, *function, 0)).collect::<Vec<_>>() {
                    references.count(rw, unused.op().walk(rw), -1);
                    dead.push(unused);
                }
                if !group
                    .iter()
                    .fold(false, |changed, &caller| self.inline_into(rw, caller, &mut references, &mut dead) | changed)
                {
                    break;
                }
            }
        }
        for function in dead {
            if !function.op().is_erased(rw) {
                rw.erase_op(function.op());
            }
        }
        Ok(())
    }
}

impl Inliner {
    fn simplify(&self, rw: &mut Rewriter, function: Function, references: &mut References) -> Result {
        let op = function.op();
        let fitting = self.pipelines.iter().find(|(name, _)| name.as_ref().is_none_or(|name| name == op.name(rw)));
        let Some((_, pipeline)) = fitting.filter(|_| op.has(rw, Traits::ISOLATED)) else { return Ok(()) };
        references.count(rw, op.walk(rw), -1);
        Pass::run(pipeline, rw, op)?;
        references.count(rw, op.walk(rw), 1);
        Ok(())
    }

    /// Inlines the calls in a function, and those that this brings in. Returns whether there were any.
    fn inline_into(
        &self,
        rw: &mut Rewriter,
        caller: Function,
        references: &mut References,
        dead: &mut Vec<Function>,
    ) -> bool {
        // Each pending op has the last link of the chain of callees that brought it in, which it may not call again.
        let mut chains: Vec<(Function, Option<usize>)> = Vec::new();
        let mut pending: std::collections::VecDeque<(Op, Option<usize>)> =
            caller.op().walk(rw).map(|op| (op, None)).collect();
        while let Some((call, chain)) = pending.pop_front() {
            let Some(callee) = called_function(rw, call, &mut references.symbols) else { continue };
            let is_repeat = std::iter::successors(chain, |&link| chains[link].1).any(|link| chains[link].0 == callee);
            let calls_back =
                [callee, caller].iter().any(|target| references.calls.contains(&(callee.op(), target.op())));
            if is_repeat || calls_back || !self.is_worthwhile(rw, caller, callee) || !can_inline(rw, call, callee) {
                continue;
            }
            let is_last_use = references.are(rw, callee, 1);
            references.count(rw, [call], -1);
            let inlined = inline_call(rw, call, callee, is_last_use);
            if is_last_use {
                dead.push(callee);
            } else {
                references.count(rw, inlined.iter().copied(), 1);
            }
            pending.extend(inlined.into_iter().map(|op| (op, Some(chains.len()))));
            chains.push((callee, chain));
            rw.count("calls inlined", 1);
        }
        !chains.is_empty()
    }

    fn is_worthwhile(&self, ir: &Ir, caller: Function, callee: Function) -> bool {
        let size = |function: Function| function.op().walk(ir).count() - 1;
        self.threshold.is_none_or(|percent| percent > 0 && size(callee) * 100 / size(caller).max(1) <= percent)
    }
}
