//! `--remove-dead-values`: erases what nothing observable depends on, across loops, branches and calls.

use crate::PatternSet;
use purlin_dataflow::{BackwardFacts, Liveness, Scope, Solver};
use purlin_interfaces::{
    Branch, Call, CallGraph, CallNode, RegionBranch, Side, accepts_other_dialects, build_poison,
    drop_forwarded_operands, has_only_visible_uses,
};
use purlin_ir::pass::{PassDef, PassOptions, from_fn};
use purlin_ir::{Attr, Block, Ir, Op, Point, Result, Rewriter, Traits, Use, Value, Values, Visit};
use rustc_hash::FxHashSet;

#[derive(PassOptions)]
struct DeadValuesOptions {
    /// Also drop the dead values that regions carry.
    #[option(default = "true")]
    canonicalize: bool,
}

/// `--remove-dead-values`.
pub static REMOVE_DEAD_VALUES: PassDef = PassDef {
    name: "remove-dead-values",
    summary: "Erase the ops, arguments and results that nothing observable depends on",
    anchor: None,
    options: DeadValuesOptions::DECLARED,
    build: |_, options| {
        let DeadValuesOptions { canonicalize } = options.read()?;
        from_fn(move |rw, root| remove_dead_values(rw, root, canonicalize))
    },
};

/// A function whose every caller is known, and which of its arguments and results are dead.
struct Signature {
    node: CallNode,
    entry: Block,
    arguments: Vec<bool>,
    results: Vec<bool>,
}

/// What is to be erased, decided before anything changes.
#[derive(Default)]
struct Plan {
    ops: Vec<Op>,
    blocks: Vec<(Block, Vec<bool>)>,
    functions: Vec<Signature>,
    /// Operands that only feed dead inputs of an op with regions.
    idle_operands: Vec<Use>,
}

impl Plan {
    fn new(ir: &Ir, root: Op) -> Self {
        let solution = Solver::new(ir, root, Scope::AcrossCalls).solve();
        let (live, mut plan) = (solution.backward(ir, &Liveness), Plan::default());
        let never_runs =
            |op: Op| !solution.may_run(op) && !op.might_have(ir, Traits::TERMINATOR) && op.symbol_name(ir).is_none();
        let mut walk = root.visit(ir);
        while let Some(visit) = walk.next() {
            match visit {
                Visit::Enter(op) if op != root && (never_runs(op) || !Liveness::is_needed(ir, op, &live)) => {
                    plan.ops.push(op);
                    walk.skip_regions();
                }
                // Where poison cannot stand in for a dead value, everything stays.
                Visit::Enter(op) if !accepts_other_dialects(ir, op) => walk.skip_regions(),
                Visit::Enter(op) => plan.keep(ir, op, &live),
                Visit::Exit(_) => {}
            }
        }
        if root.has(ir, Traits::SYMBOL_TABLE) {
            let is_closed = |node: &&CallNode| {
                let function = node.function.op();
                !node.address_taken && has_only_visible_uses(ir, function, root) && accepts_other_dialects(ir, function)
            };
            let calls = ir.analysis::<CallGraph>(root);
            plan.functions.extend(calls.nodes().filter(is_closed).filter_map(|node| Signature::new(ir, node, &live)));
        }
        plan
    }

    /// Each block that loses arguments, and which. The entry blocks of functions are among them.
    fn blocks(&self) -> impl Iterator<Item = (Block, &[bool])> {
        let entries = self.functions.iter().map(|signature| (signature.entry, &signature.arguments[..]));
        self.blocks.iter().map(|(block, dead)| (*block, &dead[..])).chain(entries)
    }

    /// Each call that loses results, and which.
    fn calls(&self) -> impl Iterator<Item = (Op, &[bool])> {
        self.functions
            .iter()
            .flat_map(|signature| signature.node.calls.iter().map(|&call| (call, &signature.results[..])))
    }

    /// Finds what is dead in an op that stays.
    fn keep(&mut self, ir: &Ir, op: Op, live: &BackwardFacts<bool>) {
        for block in op.blocks(ir).filter(|block| !block.is_entry(ir)) {
            let dead = flag_dead(block.arguments(ir), live);
            if dead.contains(&true)
                && block.incoming_branches(ir).iter().all(|branch| branch.model::<dyn Branch>(ir).is_some())
            {
                self.blocks.push((block, dead));
            }
        }
        if op.regions(ir).is_empty() || !live.solution().graph().is_join(op) {
            return;
        }
        let edges = purlin_interfaces::region_edges(ir, op, &|_| None);
        let flows = || edges.iter().flat_map(|(source, edge)| edge.flows(ir, op, *source));
        let mut settled: FxHashSet<Use> =
            flows().filter(|(_, input)| *live.get(*input)).map(|(operand, _)| operand).collect();

        self.idle_operands.extend(flows().map(|(operand, _)| operand).filter(|&operand| settled.insert(operand)));
    }
}

fn flag_dead(values: &[Value], live: &BackwardFacts<bool>) -> Vec<bool> {
    values.iter().map(|&value| !live.get(value)).collect()
}

impl Signature {
    fn new(ir: &Ir, node: &CallNode, live: &BackwardFacts<bool>) -> Option<Self> {
        let entry = node.function.body(ir)?.entry(ir);
        let is_dead = |position| {
            node.calls.iter().all(|&call| live.solution().graph().is_join(call) && !live.get(call.result(ir, position)))
        };
        let results = (0..node.function.types(ir, Side::Results).len()).map(is_dead).collect();
        Some(Self { node: node.clone(), entry, arguments: flag_dead(node.function.arguments(ir), live), results })
    }

    /// Drops the dead values from the signature, from what calls pass and from what returns give.
    fn drop_operands(&self, rw: &mut Rewriter) {
        let function = self.node.function;
        for (side, dead) in [(Side::Arguments, &self.arguments), (Side::Results, &self.results)] {
            function.set_entries(rw, side, &without(&function.entries(rw, side), dead));
            for &call in &self.node.calls {
                if let Some(attrs) = call.attr(rw, side.attrs_property()).and_then(|attrs| attrs.as_array(rw)) {
                    rw.set_attr(call, side.attrs_property(), Attr::array(rw, without(attrs, dead)));
                }
            }
        }
        for exit in function.returns(rw).collect::<Vec<_>>() {
            rw.set_operands(exit, &without(exit.operands(rw), &self.results));
        }
        for &call in &self.node.calls {
            let first = call.model::<dyn Call>(rw).map_or(0, |model| model.arguments(rw, call).start);
            let (fixed, arguments) = call.operands(rw).split_at(first);
            rw.set_operands(call, &[fixed, &without(arguments, &self.arguments)].concat());
        }
    }
}

fn flagged(values: &[Value], flags: &[bool]) -> impl Iterator<Item = Value> {
    values.iter().zip(flags).filter(|(_, flag)| **flag).map(|(value, _)| *value)
}

fn without<T: Copy>(items: &[T], dropped: &[bool]) -> Vec<T> {
    items.iter().zip(dropped).filter(|(_, dropped)| !**dropped).map(|(item, _)| *item).collect()
}

/// Makes an operand poison, so that what it used can go.
fn poison(rw: &mut Rewriter, operand: Use) -> Result {
    let (user, ty) = (operand.user(rw), operand.value(rw).ty(rw));
    rw.before(user);
    let poison =
        build_poison(rw, ty).ok_or_else(|| user.error(rw, "has a dead operand, but no dialect has a poison value"))?;
    rw.set_use(operand, poison);
    Ok(())
}

/// Removes the dead values of `root`. With `canonicalize`, ops with regions stop carrying them too.
pub fn remove_dead_values(rw: &mut Rewriter, root: Op, canonicalize: bool) -> Result {
    let plan = Plan::new(rw, root);
    plan.idle_operands.iter().try_for_each(|&operand| poison(rw, operand))?;
    drop_forwarded_operands(rw, &plan.blocks);
    plan.functions.iter().for_each(|signature| signature.drop_operands(rw));

    // Dead ops may use each other in any order, so they go together.
    let grave = rw.new_detached_block(&[]);
    plan.ops.iter().for_each(|&op| rw.move_op(op, Point::End(grave)));
    let mut doomed: Values = plan.blocks().flat_map(|(block, dead)| flagged(block.arguments(rw), dead)).collect();
    doomed.extend(plan.calls().flat_map(|(call, dead)| flagged(call.results(rw), dead)));
    doomed.extend(plan.ops.iter().flat_map(|op| op.results(rw)).copied());
    // What still uses a dead value is code that never runs, or passes it where it makes no difference.
    let stragglers =
        doomed.iter().flat_map(|value| value.uses(rw)).filter(|operand| root.contains(rw, operand.user(rw)));
    stragglers.collect::<Vec<_>>().into_iter().try_for_each(|operand| poison(rw, operand))?;
    rw.count("ops erased", plan.ops.len() as u64);
    rw.erase_blocks(&[grave]);
    plan.blocks().for_each(|(block, dead)| rw.erase_arguments(block, |position| dead[position]));
    for (call, dead) in plan.calls() {
        if !call.is_erased(rw) {
            rw.erase_results(call, |position| dead[position]);
        }
    }
    if !canonicalize {
        return Ok(());
    }
    let carriers = root.walk_post_order(rw).filter(|&op| op != root && op.model::<dyn RegionBranch>(rw).is_some());
    crate::apply_patterns_to(rw, &carriers.collect::<Vec<_>>(), &PatternSet::canonical(rw))
}
