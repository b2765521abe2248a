//! The facts of a quantity: those of its op's model, or else what other interfaces already say.

use purlin_interfaces::{Carried, Induction, LoopLike, RegionBranch, SelectLike};
use purlin_interfaces::{carried_as, carried_into, forwarded_values, region_edges, require, tied_init};
use purlin_ir::{Block, Ir, Op, Traits};
use purlin_presburger::{Linear, Var};

use crate::graph::Graph;
use crate::recurrence::Recurrence;
use crate::wrapping::LARGEST_GIVEN_SIZE;
use crate::{Condition, Facts, Guard, Quantity, ValueBounds};

/// Gives the node of a quantity its facts.
pub(crate) fn describe(ir: &Ir, graph: &mut Graph, var: Var) {
    let Some(subject) = graph.nodes[var.0].quantity else { return };
    let Some(op) = subject.value().owner_op(ir) else { return };
    let facts = &mut Facts { ir, graph, subject: var };
    if let Some(block) = subject.value().argument_of(ir).filter(|block| !block.is_entry(ir)) {
        describe_block_argument(facts, block, subject);
        return;
    }
    if let Some(model) = op.model::<dyn ValueBounds>(ir) {
        model.describe(facts, op, subject);
    }
    if !facts.graph.nodes[var.0].has_facts() {
        describe_by_interfaces(facts, op, subject);
    }
    if let Quantity::Size(shaped, _) = subject
        && shaped.argument_of(ir).is_some()
        && op.has(ir, Traits::ISOLATED)
        && shaped.ty(ir).layout(ir).is_none()
        && !shaped.ty(ir).shape(ir).contains(&0)
    {
        graph.nodes[var.0].machine = Some([i64::MIN, LARGEST_GIVEN_SIZE]);
    }
}

fn describe_by_interfaces(facts: &mut Facts, op: Op, subject: Quantity) {
    let (ir, value) = (facts.ir, subject.value());
    if let Some(init) = tied_init(ir, value) {
        facts.is(subject.of(init.value(ir)));
    } else if let Some(model) = op.model::<dyn SelectLike>(ir) {
        describe_select(facts, op, model, subject);
    } else if let Some(model) = op.model::<dyn LoopLike>(ir) {
        describe_loop(facts, op, model, subject);
    } else if op.model::<dyn RegionBranch>(ir).is_some() && value.defining_op(ir).is_some() {
        describe_region_result(facts, op, subject);
    }
}

fn describe_select(facts: &mut Facts, op: Op, model: &dyn SelectLike, subject: Quantity) {
    let [condition, first, second] = model.choices(facts.ir, op);
    // A choice for each element needs both sides to have the result's shape.
    if condition.ty(facts.ir).is_shaped(facts.ir) {
        return facts.is(subject.of(first));
    }
    let choices = [(first, true), (second, false)];
    facts.one_of_under(choices.map(|(choice, when)| (subject.of(choice), Some(Condition::Is(condition, when)))));

    // A select of the smaller or the larger of two values is a minimum or a maximum, which bounds both.
    let node = &mut facts.graph.nodes[facts.subject.0];
    let [when_first, when_second] = &node.case_facts[..] else { return };
    let ([when_first], [_]) = (&when_first[..], &when_second[..]) else { return };
    let lead = &node.cases[0] - &node.cases[1];
    let is_tested = |sign: &i64| {
        let slack = &lead * *sign - &when_first.row;
        when_first.premises.is_empty() && (slack == 0.into() || slack == 1.into())
    };
    if let Some(sign) = [1, -1].into_iter().find(is_tested) {
        node.rows = node.cases.iter().map(|case| (Linear::from(facts.subject) - case) * sign).collect();
        node.case_facts = Vec::new();
    }
}

/// A result is one of the values that leave the op, under the condition of the region that it leaves.
fn describe_region_result(facts: &mut Facts, op: Op, subject: Quantity) -> Option<()> {
    let ir = facts.ir;
    let mut choices = Vec::new();
    for (from, edge) in region_edges(ir, op, &|_| None).into_iter().filter(|(_, edge)| edge.target.is_none()) {
        let (source, _) = edge.flows(ir, op, from).find(|(_, result)| *result == subject.value())?;
        let guard = op.model::<dyn Guard>(ir).filter(|_| from != op).zip(from.parent_region(ir));
        choices.push((subject.of(source.value(ir)), guard.and_then(|(guard, region)| guard.inside(ir, op, region))));
    }
    facts.one_of_under(choices);
    Some(())
}

/// An argument is one of the values that edges pass. If one edge enters a cycle and one closes it, that is a loop.
fn describe_block_argument(facts: &mut Facts, block: Block, subject: Quantity) -> Option<()> {
    let ir = facts.ir;
    require(!facts.graph.is_local)?;
    let (mut entering, mut closing) = (Vec::new(), Vec::new());
    for edge @ (branch, _) in block.incoming_edges(ir) {
        facts.note_read(branch);
        let passed = subject.of(forwarded_values(ir, edge)?[subject.value().position(ir)]);
        let tree = facts.graph.dominance.tree(ir, block.parent_region(ir)?);
        let source = branch.parent_block(ir)?;
        if tree.dominates(block, source) {
            closing.push((edge, passed));
        } else {
            // In a cycle with several entries, what is passed may come from an earlier value of this argument.
            require(!tree.is_retreating(source, block))?;
            entering.push((edge, passed));
        }
    }
    match (&entering[..], &closing[..]) {
        (_, []) => facts.one_of_under(entering.iter().map(|&((branch, successor), passed)| {
            (passed, branch.model::<dyn Guard>(ir).and_then(|guard| guard.along_edge(ir, branch, successor)))
        })),
        (&[(_, init)], &[(_, yielded)]) => {
            let recurrence =
                Recurrence { init: facts.graph.form_of(ir, init), argument: subject, yielded, trips: None };
            facts.graph.nodes[facts.subject.0].recurrence = Some(Box::new(recurrence));
        }
        _ => {}
    }
    Some(())
}

fn describe_loop(facts: &mut Facts, op: Op, model: &dyn LoopLike, subject: Quantity) {
    let (ir, value) = (facts.ir, subject.value());
    let mut inductions = model.inductions(ir, op);
    inductions.retain(|induction| Quantity::of_integer(ir, induction.variable).is_some());
    let range = |facts: &mut Facts, induction: &Induction| {
        Some([induction.lower?, induction.upper?, induction.step].map(|part| facts.of(part)))
    };
    if let Some([lower, upper, step]) =
        inductions.iter().find(|induction| induction.variable == value).and_then(|own| range(facts, own))
    {
        // Between bounds that are not negative, an unsigned counter is a signed one.
        if !model.is_unsigned(ir, op) || [&lower, &upper].iter().all(|bound| bound.as_const() >= Some(0)) {
            facts.counts(lower, &[upper], &step);
        }
        return;
    }
    inductions.retain(|_| !model.is_unsigned(ir, op));
    let carried = carried_as(ir, value).or_else(|| carried_into(ir, value));
    let Some(Carried { init, argument, yielded, .. }) = carried else { return };
    let Some(yielded) = yielded else { return facts.is(subject.of(init.value(ir))) };
    let count = if let [only] = &inductions[..] { range(facts, only) } else { None };
    let trips = count.map(|[lower, upper, step]| facts.max([(upper - lower).ceil_div(step), 0.into()]));
    let recurrence = Recurrence {
        init: facts.graph.form_of(ir, subject.of(init.value(ir))),
        argument: subject.of(argument),
        yielded: subject.of(yielded.value(ir)),
        trips: trips.map(|trips| facts.graph.linearize(&trips)),
    };
    facts.graph.nodes[facts.subject.0].recurrence = Some(Box::new(recurrence));
}
