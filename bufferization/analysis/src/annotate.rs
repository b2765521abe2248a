//! Writes the analysis into the IR as attributes, under the names that MLIR's tests look for.

use purlin_interfaces::{Function, Side};
use purlin_ir::{Attr, Op, Rewriter, Type, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::decide::Decisions;
use crate::{Analysis, Conflict, Summary};

/// What to write besides the in-place marks.
#[derive(Clone, Copy)]
pub struct Annotations {
    /// What each function does to its arguments.
    pub summaries: bool,
    /// The ops of each conflict.
    pub conflicts: bool,
    /// For each tensor, those that may share its buffer.
    pub alias_sets: bool,
}

/// Writes the decisions of an analysis on the ops in `root`, as attributes.
pub fn annotate(rw: &mut Rewriter, root: Op, analysis: &Analysis, wanted: Annotations) {
    let scopes = || analysis.scopes.iter().map(|(_, decisions)| decisions);
    // A copy at a loop's yield is not a decision about the operand, whose buffer the yield takes as it is.
    let decided = analysis.out_of_place().filter(|moved| {
        !moved.operand.user(rw).has(rw, purlin_ir::Traits::TERMINATOR)
            || moved.view.is_some()
            || !matches!(moved.conflict, Conflict::Shared { .. })
    });
    let mut conflicts: Vec<(Use, Conflict)> = decided.map(|moved| (moved.operand, moved.conflict)).collect();
    conflicts.extend(scopes().flat_map(|decisions| &decisions.left_alone));
    let moved: FxHashSet<Use> = conflicts.iter().map(|(operand, _)| *operand).collect();
    for op in root.walk(rw).collect::<Vec<_>>() {
        let is_tensor = |operand: Use| operand.value(rw).ty(rw).is_tensor(rw);
        let mark = |operand| {
            if !is_tensor(operand) {
                "none"
            } else if moved.contains(&operand) {
                "false"
            } else {
                "true"
            }
        };
        if op.operand_uses(rw).any(is_tensor) {
            let marks = Attr::array(rw, op.operand_uses(rw).map(|operand| Attr::string(rw, mark(operand))));
            rw.set_attr(op, "__inplace_operands_attr__", marks);
        }
    }
    if wanted.conflicts {
        conflicts.iter().rev().enumerate().for_each(|(number, (_, conflict))| mark_conflict(rw, number, *conflict));
    }
    for (scope, decisions) in &analysis.scopes {
        if wanted.alias_sets {
            mark_alias_sets(rw, *scope, decisions);
        }
        if let Some(function) = Function::of(rw, *scope).filter(|_| wanted.summaries) {
            analysis.summaries.of(function).into_iter().for_each(|summary| mark_summary(rw, function, summary));
        }
    }
}

fn mark_conflict(rw: &mut Rewriter, number: usize, conflict: Conflict) {
    let operand = |rw: &mut Rewriter, operand: Use, what: &str| {
        rw.set_attr(operand.user(rw), &format!("C_{number}[{what}: {}]", operand.position(rw)), Attr::UNIT);
    };
    let definition = |rw: &mut Rewriter, value: Value, prefix: char, what: &str| {
        let kind = if value.defining_op(rw).is_some() { "result" } else { "bbArg" };
        let name = format!("{prefix}_{number}[{what}: {kind} {}]", value.position(rw));
        value.owner_op(rw).into_iter().for_each(|op| rw.set_attr(op, &name, Attr::UNIT));
    };
    match conflict {
        Conflict::ReadAfterWrite { write, read } => {
            operand(rw, write, "CONFL-WRITE");
            operand(rw, read, "READ");
            definition(rw, read.value(rw), 'C', "DEF");
        }
        Conflict::ReadOnly { value, .. } => definition(rw, value, 'W', "NOT-WRITABLE"),
        Conflict::Shared { .. } | Conflict::Unanalysed => {}
    }
}

fn mark_alias_sets(rw: &mut Rewriter, scope: Op, decisions: &Decisions) {
    let mut tensors: Vec<Value> = decisions.tensors.keys().copied().collect();
    tensors.sort_unstable();
    let mut members = FxHashMap::<_, Vec<Attr>>::default();
    for (value, name) in tensors.iter().zip(scope.value_names(rw, &tensors)) {
        members.entry(decisions.tensors[value].class).or_default().push(Attr::string(rw, &name));
    }
    for op in scope.walk(rw).collect::<Vec<_>>() {
        let sets = |values: &[Value]| {
            let known = values.iter().filter_map(|value| decisions.tensors.get(value));
            Attr::array(rw, known.map(|facts| Attr::array(rw, members[&facts.class].iter().copied())))
        };
        let has_tensors = |values: &[Value]| values.iter().any(|value| decisions.tensors.contains_key(value));
        let results = has_tensors(op.results(rw)).then(|| sets(op.results(rw)));
        let regions = op
            .regions(rw)
            .iter()
            .map(|region| Attr::array(rw, region.blocks(rw).map(|block| sets(block.arguments(rw)))));
        let arguments = op.blocks(rw).any(|block| has_tensors(block.arguments(rw))).then(|| Attr::array(rw, regions));
        results.into_iter().for_each(|sets| rw.set_attr(op, "__opresult_alias_set_attr__", sets));
        arguments.into_iter().for_each(|sets| rw.set_attr(op, "__bbarg_alias_set_attr__", sets));
    }
}

fn mark_summary(rw: &mut Rewriter, function: Function, summary: &Summary) {
    let mut arguments = function.entries(rw, Side::Arguments);
    for (position, (_, attrs)) in arguments.iter_mut().enumerate().filter(|(_, (ty, _))| ty.is_tensor(rw)) {
        let word = match (summary.reads[position], summary.writes[position]) {
            (false, false) => "none",
            (true, false) => "read",
            (false, true) => "write",
            (true, true) => "read-write",
        };
        let others = attrs.as_dictionary(rw).unwrap_or_default().iter().copied();
        *attrs = Attr::dictionary(rw, others.chain([(rw.name("bufferization.access"), Attr::string(rw, word))]));
    }
    function.set_entries(rw, Side::Arguments, &arguments);
    let exit = function.returns(rw).next();
    if let Some(exit) = exit.filter(|_| summary.results.iter().any(|result| result.same_as.is_some())) {
        let numbers = summary
            .results
            .iter()
            .map(|result| Attr::int(rw, Type::I64, result.same_as.map_or(-1, |same| same as i64)));
        rw.set_attr(exit, "__equivalent_func_args__", Attr::array(rw, numbers));
    }
}
