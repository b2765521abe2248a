//! The checks of the ops that hold or run other steps.

use petgraph::graphmap::DiGraphMap;
use purlin_interfaces::{Function, Side};
use purlin_ir::text::function_syntax;
use purlin_ir::{Attr, Ir, Op, Region, Result, SymbolTables, Value, bail, ensure};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::same_kinds;
use crate::HandleKind;
use crate::effects::{consumers, is_transform_op};
use crate::marks::{CONSUMED, READONLY, is_marked};
use crate::ops::*;

fn terminator(ir: &Ir, region: Region) -> Result<Op> {
    match region.entry(ir).last_op(ir).filter(|last| last.is::<Yield>(ir)) {
        Some(last) => Ok(last),
        None => bail!("needs a body that ends in 'transform.yield'"),
    }
}

fn yields_results(ir: &Ir, op: Op, region: Region) -> Result {
    let (found, wanted) = (terminator(ir, region)?.operand_types(ir), op.result_types(ir));
    ensure!(
        found == wanted,
        "needs a body that yields {}, found {}",
        ir.display_types(&wanted),
        ir.display_types(&found)
    );
    Ok(())
}

/// Checks the arguments of an op that can start a script. Inside another, its operands must give them.
pub fn root_arguments(ir: &Ir, op: Op) -> Result {
    ensure!(!op.regions(ir).is_empty(), "needs at least one region");
    let is_nested = op.parent_op(ir).is_some_and(|parent| {
        parent.ancestors(ir).any(|outer| outer.is::<Sequence>(ir) || outer.is::<Alternatives>(ir))
    });
    for region in op.regions(ir) {
        let types = ir.types_of(region.arguments(ir));
        let kinds: Option<Vec<_>> = types.iter().map(|&ty| HandleKind::of(ir, ty)).collect();
        ensure!(
            kinds.is_some_and(|kinds| kinds.first() == Some(&HandleKind::Op)),
            "needs a body that takes handles, the first to ops"
        );
        if let Some(root) = op.operands(ir).first() {
            ensure!(root.ty(ir) == types[0], "needs a body whose first argument is a {}", root.ty(ir).display(ir));
        }
        ensure!(
            !is_nested || op.operands(ir).len() == types.len(),
            "needs an operand for each argument, as it is inside a script"
        );
    }
    Ok(())
}

pub fn sequence_arguments(ir: &Ir, op: Op) -> Result {
    ensure!(Sequence(op).root(ir).is_some() || op.operands(ir).is_empty(), "can have extra operands only after a root");
    terminator(ir, op.region(ir, 0))?;
    root_arguments(ir, op)
}

pub fn sequence(ir: &Ir, op: Op) -> Result {
    let body = op.region(ir, 0);
    if let Some(child) = body.ops(ir).find(|&child| !is_transform_op(ir, child)) {
        bail!("can hold only transform ops, found '{}'", child.name(ir));
    }
    yields_results(ir, op, body)
}

/// Checks that a sequence consumes no handle twice.
pub fn consumed_once(ir: &Ir, op: Op, symbols: &mut SymbolTables) -> Result {
    let mut check = |handle: Value, blamed: Op, what: &str| {
        let mut consumers = consumers(ir, handle, symbols);
        let (Some(one), Some(another)) = (consumers.next(), consumers.next()) else { return Ok(()) };
        let error = blamed.error(ir, format!("has {what} {} consumed more than once", handle.position(ir)));
        Err(error.with_note(one.location(ir), "it is consumed here").with_note(another.location(ir), "and here"))
    };
    let body = op.region(ir, 0);
    body.arguments(ir).iter().try_for_each(|&argument| check(argument, op, "argument"))?;
    body.ops(ir).try_for_each(|child| child.results(ir).iter().try_for_each(|&result| check(result, child, "result")))
}

pub fn alternatives(ir: &Ir, op: Op) -> Result {
    op.regions(ir).iter().try_for_each(|&region| yields_results(ir, op, region))
}

pub fn foreach(ir: &Ir, op: Op) -> Result {
    let body = op.region(ir, 0);
    same_kinds(ir, ("its body's arguments", &ir.types_of(body.arguments(ir))), ("its targets", &op.operand_types(ir)))?;
    same_kinds(ir, ("what it yields", &terminator(ir, body)?.operand_types(ir)), ("its results", &op.result_types(ir)))
}

pub fn named_sequence_place(ir: &Ir, op: Op) -> Result {
    function_syntax::verify_signature(ir, op)?;
    let is_allowed = op.parent_op(ir).is_none_or(|parent| parent.attr(ir, "transform.with_named_sequence").is_some());
    ensure!(is_allowed, "must be in a module that has the attribute 'transform.with_named_sequence'");
    ensure!(
        !op.ancestors(ir).any(|outer| outer != op && is_transform_op(ir, outer)),
        "cannot be inside a transform op"
    );
    NamedSequence(op).body(ir).first_block(ir).map_or(Ok(()), |_| terminator(ir, op.region(ir, 0)).map(drop))
}

/// Checks that each argument of a sequence has exactly one mark, or none if it `may_lack` one.
fn marks(ir: &Ir, sequence: Function, may_lack: bool) -> Result {
    for position in 0..sequence.types(ir, Side::Arguments).len() {
        let problem = match [READONLY, CONSUMED].map(|mark| is_marked(ir, sequence, position, mark)) {
            [true, true] => "is marked both 'transform.readonly' and 'transform.consumed'",
            [false, false] if !may_lack => "must be marked 'transform.readonly' or 'transform.consumed'",
            _ => continue,
        };
        bail!("needs marks that suit @{}, whose argument {position} {problem}", sequence.name(ir));
    }
    Ok(())
}

pub fn named_sequence(ir: &Ir, op: Op) -> Result {
    let Some(sequence) = Function::of(ir, op) else { return Ok(()) };
    if let Some(body) = sequence.body(ir) {
        let (last, wanted) = (terminator(ir, body)?, sequence.types(ir, Side::Results));
        if *last.operand_types(ir) != *wanted {
            let message = format!("needs operands of the sequence's result types, {}", ir.display_types(wanted));
            return Err(last.error(ir, message));
        }
    }
    marks(ir, sequence, sequence.body(ir).is_some())
}

/// Checks what a named sequence does through the sequences that it includes.
pub fn named_sequence_symbols(ir: &Ir, op: Op, symbols: &mut SymbolTables) -> Result {
    let Some(sequence) = Function::of(ir, op) else { return Ok(()) };
    for (position, &argument) in sequence.arguments(ir).iter().enumerate() {
        if is_marked(ir, sequence, position, READONLY) && consumers(ir, argument, symbols).next().is_some() {
            bail!("consumes its argument {position}, which is marked '{READONLY}'");
        }
    }
    // One search, from the first sequence of a module, serves them all.
    let mut earlier = std::iter::successors(op.prev(ir), |op| op.prev(ir));
    if earlier.any(|other| other.is::<NamedSequence>(ir)) { Ok(()) } else { no_recursion(ir, op, symbols) }
}

/// Checks that no include in `first`, or in a named sequence after it, leads back to itself.
fn no_recursion(ir: &Ir, first: Op, symbols: &mut SymbolTables) -> Result {
    let mut includes = DiGraphMap::<Op, Op, FxBuildHasher>::default();
    for sequence in std::iter::successors(Some(first), |op| op.next(ir)).filter(|op| op.is::<NamedSequence>(ir)) {
        for include in sequence.walk(ir).filter_map(|nested| nested.cast::<Include>(ir)) {
            let callee = symbols.resolve(ir, include.op(), include.target(ir));
            if let Some(callee) = callee.filter(|callee| !includes.contains_edge(sequence, *callee)) {
                includes.add_edge(sequence, callee, include.op());
            }
        }
    }
    let cycles = petgraph::algo::kosaraju_scc(&includes).into_iter().enumerate();
    let cycle_of: FxHashMap<Op, usize> =
        cycles.flat_map(|(at, cycle)| cycle.into_iter().map(move |op| (op, at))).collect();
    match includes.all_edges().find(|(caller, callee, _)| cycle_of[caller] == cycle_of[callee]) {
        Some((.., include)) => Err(include.error(ir, "leads back to itself, and named sequences may not be recursive")),
        None => Ok(()),
    }
}

fn callee(ir: &Ir, op: Op, symbols: &mut SymbolTables, name: Attr) -> Result<Function> {
    let sequence = symbols.resolve(ir, op, name).filter(|symbol| symbol.is::<NamedSequence>(ir));
    let Some(sequence) = sequence.and_then(|sequence| Function::of(ir, sequence)) else {
        bail!("refers to {}, which is not a named sequence", name.display(ir));
    };
    Ok(sequence)
}

pub fn include(ir: &Ir, op: Op, symbols: &mut SymbolTables) -> Result {
    let callee = callee(ir, op, symbols, Include(op).target(ir))?;
    let wanted = callee.types(ir, Side::Arguments);
    ensure!(*op.operand_types(ir) == *wanted, "needs operands of types {}", ir.display_types(wanted));
    same_kinds(ir, ("its results", &op.result_types(ir)), ("the sequence's", callee.types(ir, Side::Results)))?;
    marks(ir, callee, false)
}

/// A sequence that takes the op's operands and consumes none.
fn matcher(ir: &Ir, op: Op, symbols: &mut SymbolTables, name: Attr) -> Result<Function> {
    let matcher = callee(ir, op, symbols, name)?;
    same_kinds(
        ir,
        ("its operands", &op.operand_types(ir)),
        ("the matcher's arguments", matcher.types(ir, Side::Arguments)),
    )?;
    let consumed = (0..op.operands(ir).len()).find(|&position| is_marked(ir, matcher, position, CONSUMED));
    consumed.map_or(Ok(matcher), |position| bail!("needs a matcher that does not consume argument {position}"))
}

pub fn foreach_match(ir: &Ir, op: Op, symbols: &mut SymbolTables) -> Result {
    let (matchers, actions) = (ForeachMatch(op).matchers(ir), ForeachMatch(op).actions(ir));
    ensure!(
        !matchers.is_empty() && matchers.len() == actions.len(),
        "needs an action for each matcher, and at least one"
    );
    for (&name, &action) in matchers.iter().zip(actions) {
        let (action, matcher) = (callee(ir, op, symbols, action)?, matcher(ir, op, symbols, name)?);
        marks(ir, matcher, false)?;
        marks(ir, action, false)?;
        same_kinds(
            ir,
            ("the matcher's results", matcher.types(ir, Side::Results)),
            ("the action's arguments", action.types(ir, Side::Arguments)),
        )?;
        same_kinds(
            ir,
            ("its extra results", &op.result_types(ir)[1..]),
            ("the action's", action.types(ir, Side::Results)),
        )?;
    }
    Ok(())
}

pub fn collect_matching(ir: &Ir, op: Op, symbols: &mut SymbolTables) -> Result {
    let matcher = matcher(ir, op, symbols, CollectMatching(op).matcher(ir))?;
    ensure!(is_marked(ir, matcher, 0, READONLY), "needs a matcher whose argument is marked '{READONLY}'");
    same_kinds(ir, ("its results", &op.result_types(ir)), ("the matcher's", matcher.types(ir, Side::Results)))
}
