//! `--print-analysis=NAME`: what an analysis found, as remarks on the source.

use std::fmt::Display;

use petgraph::visit::EdgeRef;
use purlin_dataflow::*;
use purlin_interfaces::{EffectKind, own_effects};
use purlin_ir::pass::{PassDef, PassOption, from_fn};
use purlin_ir::{Block, Diagnostic, Ir, Location, Op, Owner, Severity, Value, ensure};

type Show = fn(&mut Report);

macro_rules! analyses {
    ($($name:literal $show:ident $help:literal,)*) => {
        const OPTIONS: &[PassOption] = &[$(PassOption::new($name, "false", $help)),*];
        const SHOWS: &[Show] = &[$($show),*];
    };
}

analyses! {
    "dead-code" dead_code "The blocks that never run, and where control comes from",
    "constants" constants "The values that are always one constant",
    "ranges" ranges "The bounds of integers",
    "liveness" liveness "The values that nothing observable depends on",
    "block-liveness" block_liveness "The values that are live into and out of each block",
    "last-write" last_write "The writes that each read may see",
    "next-access" next_access "The accesses that may follow each one",
    "aliases" aliases "The earlier memrefs that each may overlap",
    "view-flow" view_flow "Where each memref's buffer may come from",
    "dependences" dependences "The earlier ops that each must stay after",
}

/// `--print-analysis`.
pub static PRINT_ANALYSIS: PassDef = PassDef {
    name: "print-analysis",
    summary: "Show the results of analyses as remarks",
    anchor: None,
    options: OPTIONS,
    build: |_, options| {
        let mut shows = Vec::new();
        for (option, &show) in OPTIONS.iter().zip(SHOWS) {
            shows.extend(options.get::<bool>(option.name)?.then_some(show));
        }
        ensure!(!shows.is_empty(), "name an analysis: {}", listed(OPTIONS.iter().map(|option| option.name)));
        from_fn(move |rw, root| {
            let mut report = Report { ir: rw, root, remarks: Vec::new() };
            shows.iter().for_each(|show| show(&mut report));
            report.remarks.into_iter().for_each(|remark| rw.report(remark));
            Ok(())
        })
    },
};

fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}

struct Report<'ir> {
    ir: &'ir Ir,
    root: Op,
    remarks: Vec<Diagnostic>,
}

impl<'ir> Report<'ir> {
    fn say(&mut self, location: Location, message: String) {
        self.remarks.push(Diagnostic::new(Severity::Remark, location, message));
    }

    fn about(&mut self, value: Value, message: impl Display) {
        self.say(value.location(self.ir), format!("{} {message}", role(self.ir, value)));
    }

    fn blocks(&self) -> impl Iterator<Item = Block> + use<'ir> {
        let ir = self.ir;
        self.root.walk(ir).flat_map(move |op| op.blocks(ir))
    }

    fn values(&self) -> impl Iterator<Item = Value> + use<'ir> {
        values_in(self.ir, self.root)
    }

    fn solver(&self) -> Solver<'ir> {
        Solver::new(self.ir, self.root, Scope::AcrossCalls)
    }

    /// What constant propagation finds reachable.
    fn reachable(&self) -> Solution {
        let mut solver = self.solver();
        solver.add(ConstantPropagation);
        solver.solve()
    }
}

fn values_in(ir: &Ir, root: Op) -> impl Iterator<Item = Value> {
    root.walk(ir)
        .flat_map(move |op| op.results(ir).iter().chain(op.blocks(ir).flat_map(|block| block.arguments(ir))))
        .copied()
}

fn role(ir: &Ir, value: Value) -> String {
    format!("{} #{}", if matches!(value.owner(ir), Owner::Op(_)) { "result" } else { "argument" }, value.position(ir))
}

fn line(ir: &Ir, location: Location) -> String {
    let position = Diagnostic::error(location, "").position(ir);
    position.map_or_else(|| "an unknown line".to_owned(), |(_, line, _)| format!("line {line}"))
}

fn name_op(ir: &Ir, op: Op) -> String {
    format!("{} on {}", op.name(ir), line(ir, op.location(ir)))
}

fn name_value(ir: &Ir, value: Value) -> String {
    format!("{} on {}", role(ir, value), line(ir, value.location(ir)))
}

fn dead_code(report: &mut Report) {
    let (ir, solution) = (report.ir, report.reachable());
    let sources =
        |target| {
            listed(solution.predecessors(target).map(|edge| {
                if edge.kind == EdgeKind::Opaque { "unknown code".into() } else { name_op(ir, edge.source) }
            }))
        };
    for (block, first) in report.blocks().filter_map(|block| Some((block, block.first_op(ir)?))) {
        let message = match solution.is_executable(block) {
            true => format!("this block is entered from {}", sources(Target::Block(block))),
            false => "this block never runs".to_owned(),
        };
        report.say(first.location(ir), message);
    }
    for op in report.root.walk(ir).filter(|&op| solution.may_run(op) && solution.graph().is_join(op)) {
        report.say(op.location(ir), format!("control returns here from {}", sources(Target::After(op))));
    }
}

fn constants(report: &mut Report) {
    let (ir, mut solver) = (report.ir, report.solver());
    let key = solver.add(ConstantPropagation);
    let solution = solver.solve();
    for value in report.values().filter(|value| value.constant(ir).is_none()) {
        if let Some(constant) = solution.get(key, value).and_then(|fact| fact.attr()) {
            report.about(value, format_args!("is {}", constant.display(ir)));
        }
    }
}

fn ranges(report: &mut Report) {
    let (ir, mut solver) = (report.ir, report.solver());
    let key = solver.add(IntRanges);
    let solution = solver.solve();
    for value in report.values().filter(|value| value.constant(ir).is_none()) {
        if let Some(Some(range)) = solution.get(key, value) {
            report.about(value, format_args!("is in {range}"));
        }
    }
}

fn liveness(report: &mut Report) {
    let solution = report.reachable();
    let live = solution.backward(report.ir, &Liveness);
    report.values().filter(|&value| !live.get(value)).for_each(|value| report.about(value, "is dead"));
}

fn block_liveness(report: &mut Report) {
    let (ir, liveness) = (report.ir, BlockLiveness::new(report.ir, report.root));
    for (block, first) in report.blocks().filter_map(|block| Some((block, block.first_op(ir)?))) {
        let live_in = listed(liveness.live_in(block).map(|value| name_value(ir, value)));
        let live_out = listed(liveness.live_out(block).map(|value| name_value(ir, value)));
        report.say(first.location(ir), format!("live into this block: {live_in}; out of it: {live_out}"));
    }
}

/// For each effect that `is_shown` picks, the nearest accesses on the side that the state comes from.
fn nearest_accesses<A: Dense<State = Accesses>>(
    report: &mut Report,
    analysis: &A,
    label: &str,
    is_shown: fn(EffectKind) -> bool,
) {
    let (ir, solution) = (report.ir, report.reachable());
    let states = solution.dense(ir, analysis);
    let mut cursor = states.cursor();
    for op in report.root.walk(ir) {
        for memref in own_effects(ir, op)
            .into_iter()
            .flatten()
            .filter(|effect| is_shown(effect.kind))
            .filter_map(|effect| effect.value)
        {
            let Some(state) = (if A::DIRECTION == Direction::Forward { cursor.before(op) } else { cursor.after(op) })
            else {
                continue;
            };
            let found = state
                .of(memref)
                .map_or_else(|| "unknown".to_owned(), |ops| listed(ops.iter().map(|&op| name_op(ir, op))));
            report.say(op.location(ir), format!("{label} of {}: {found}", name_value(ir, memref)));
        }
    }
}

fn last_write(report: &mut Report) {
    nearest_accesses(report, &LastWrite(&Aliases::new(report.ir, report.root)), "last write", |kind| {
        kind == EffectKind::Read
    });
}

fn next_access(report: &mut Report) {
    nearest_accesses(report, &NextAccess(&Aliases::new(report.ir, report.root)), "next access", |kind| {
        kind != EffectKind::Free
    });
}

fn aliases(report: &mut Report) {
    let (ir, aliases) = (report.ir, Aliases::new(report.ir, report.root));
    for function in purlin_interfaces::Function::all_in(ir, report.root) {
        let memrefs: Vec<Value> = values_in(ir, function.op()).filter(|value| value.ty(ir).is_memref(ir)).collect();
        for (position, &memref) in memrefs.iter().enumerate().skip(1) {
            let overlapping =
                memrefs[..position].iter().filter(|&&earlier| aliases.alias(ir, earlier, memref) != Alias::No);
            report.about(
                memref,
                format_args!("may overlap {}", listed(overlapping.map(|&earlier| name_value(ir, earlier)))),
            );
        }
    }
}

fn view_flow(report: &mut Report) {
    let (ir, flow) = (report.ir, ViewFlow::new(report.ir, report.root, Scope::AcrossCalls));
    for memref in report.values().filter(|value| value.ty(ir).is_memref(ir)) {
        let origins = flow.origins(memref);
        if origins != [memref] {
            report.about(
                memref,
                format_args!("comes from {}", listed(origins.into_iter().map(|origin| name_value(ir, origin)))),
            );
        }
    }
}

fn dependences(report: &mut Report) {
    let (ir, aliases) = (report.ir, Aliases::new(report.ir, report.root));
    let is_code =
        |block: &Block| block.parent_op(ir).is_some_and(|op| purlin_interfaces::Function::around(ir, op).is_some());
    for graph in report.blocks().filter(is_code).map(|block| dependence_graph(ir, block, &aliases)) {
        for edge in graph.edge_references() {
            let relation = match edge.weight() {
                Dependence::ReadAfterWrite => "reads after the write",
                Dependence::WriteAfterRead => "writes after the read",
                Dependence::WriteAfterWrite => "writes after the write",
            };
            report
                .say(graph[edge.target()].location(ir), format!("{relation} of {}", name_op(ir, graph[edge.source()])));
        }
    }
}
