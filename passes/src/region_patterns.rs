//! Canonical forms that follow from the edges of any op with a model of [`RegionBranch`].
//!
//! An *input* is a result of the op, or an argument of one of its regions, that receives operands along edges.

use petgraph::unionfind::UnionFind;
use purlin_interfaces::{Carried, Known, LoopLike, RegionBranch, region_edges, region_exits, require};
use purlin_ir::{Attr, Block, Context, Ir, Op, OpDef, Point, Rewriter, Use, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::PatternSet;

/// Adds the patterns that forward, merge and erase the inputs of these ops. Each op must allow any input to go together
/// with the operands that feed it, and neither it nor its terminators may have operand segments.
pub fn add_region_input_patterns(set: &mut PatternSet, ctx: &Context, defs: &[&'static OpDef]) {
    set.add_for(ctx, defs, forward_invariant_inputs);
    set.add_for(ctx, defs, merge_equal_inputs);
    set.add_for(ctx, defs, erase_unused_inputs);
}

/// The inputs of an op, numbered, and the operands that flow to them.
struct Inputs {
    values: Vec<Value>,
    numbers: FxHashMap<Value, usize>,
    flows: Vec<(Use, usize)>,
}

impl Inputs {
    /// `None` if there is no input.
    fn new(ir: &Ir, op: Op, known: Known) -> Option<Self> {
        require(
            !op.results(ir).is_empty()
                || !op.operands(ir).is_empty()
                || op.regions(ir).iter().any(|region| !region.arguments(ir).is_empty()),
        )?;
        let mut inputs = Self { values: Vec::new(), numbers: FxHashMap::default(), flows: Vec::new() };
        for (source, edge) in region_edges(ir, op, known) {
            for (operand, input) in edge.flows(ir, op, source) {
                let number = *inputs.numbers.entry(input).or_insert(inputs.values.len());
                inputs.values.extend((number == inputs.values.len()).then_some(input));
                inputs.flows.push((operand, number));
            }
        }
        (!inputs.values.is_empty()).then_some(inputs)
    }

    /// The inputs along the edges that constants leave open.
    fn reachable(ir: &Ir, op: Op) -> Option<Self> {
        Self::new(ir, op, &|value| value.constant(ir))
    }
}

/// What may reach an input, through any number of other inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sources {
    None,
    One(Value),
    Many,
}

/// Whether the op is a loop that may repeat, and all that it carries is the result of an op directly in its body. Most
/// loops are, and that is quicker to see than where each input comes from.
fn is_all_computed_inside(ir: &Ir, op: Op) -> bool {
    let Some(model) = op.model::<dyn LoopLike>(ir).filter(|_| op.regions(ir).len() == 1) else { return false };
    let is_computed = |carried: Carried| {
        let definition = carried.yielded.and_then(|yielded| yielded.value(ir).defining_op(ir));
        definition.is_some_and(|definition| definition.parent_op(ir) == Some(op))
    };
    let is_carried = |position| model.carried_at(ir, op, position).is_some_and(is_computed);
    (0..op.results(ir).len()).all(is_carried) && model.trip_count(ir, op).is_none_or(|trips| trips > 1)
}

/// An input that only one value from outside the op can reach is that value.
fn forward_invariant_inputs(rw: &mut Rewriter, op: Op) -> Option<()> {
    require(!is_all_computed_inside(rw, op))?;
    let inputs = Inputs::reachable(rw, op)?;
    let (mut sources, mut feeds) = (vec![Sources::None; inputs.values.len()], vec![Vec::new(); inputs.values.len()]);
    let mut pending = Vec::new();
    for &(operand, input) in &inputs.flows {
        match inputs.numbers.get(&operand.value(rw)) {
            Some(&from) => feeds[from].push(input),
            None => pending.push((input, Sources::One(operand.value(rw)))),
        }
    }
    while let Some((input, arriving)) = pending.pop() {
        if sources[input] != arriving && sources[input] != Sources::Many {
            sources[input] = if sources[input] == Sources::None { arriving } else { Sources::Many };
            pending.extend(feeds[input].iter().map(|&next| (next, sources[input])));
        }
    }
    let mut changed = None;
    for (&input, sources) in inputs.values.iter().zip(sources) {
        if let Sources::One(value) = sources
            && !input.is_unused(rw)
            && !value.is_defined_inside(rw, op)
            && value.ty(rw) == input.ty(rw)
        {
            rw.replace_all_uses(input, value);
            changed = Some(());
        }
    }
    changed
}

/// Of two results, or two arguments of one region, that get the same value along every edge, the first serves for both.
fn merge_equal_inputs(rw: &mut Rewriter, op: Op) -> Option<()> {
    // A loop's counter is an argument, but no input.
    let counters = op.model::<dyn LoopLike>(rw).map_or(0, |model| model.inductions(rw, op).len());
    require(op.results(rw).len() > 1 || op.regions(rw).iter().any(|region| region.arguments(rw).len() > 1 + counters))?;
    let inputs = Inputs::reachable(rw, op)?;
    let mut received = vec![Values::new(); inputs.values.len()];
    inputs.flows.iter().for_each(|&(operand, input)| received[input].push(operand.value(rw)));
    let (mut first, mut changed) = (FxHashMap::default(), None);
    for (&input, received) in inputs.values.iter().zip(received) {
        let earlier = *first.entry((input.argument_of(rw), input.ty(rw), received)).or_insert(input);
        if earlier != input && !input.is_unused(rw) {
            rw.replace_all_uses(input, earlier);
            changed = Some(());
        }
    }
    changed
}

/// Erases unused inputs and the operands that feed them. Inputs that share an operand can only go together.
pub fn erase_unused_inputs(rw: &mut Rewriter, op: Op) -> Option<()> {
    let mut candidates = op.results(rw).iter().chain(op.regions(rw).iter().flat_map(|region| region.arguments(rw)));
    candidates.find(|value| value.is_unused(rw))?;
    let inputs = Inputs::new(rw, op, &|_| None)?;
    let (mut tied, mut first_fed) = (UnionFind::new(inputs.values.len()), FxHashMap::default());
    for &(operand, input) in &inputs.flows {
        tied.union(*first_fed.entry(operand).or_insert(input), input);
    }
    let numbers = 0..inputs.values.len();
    let used: FxHashSet<usize> =
        numbers.clone().filter(|&input| !inputs.values[input].is_unused(rw)).map(|input| tied.find(input)).collect();
    let is_dead = |input: usize| !used.contains(&tied.find(input));
    let dead: FxHashSet<Value> = numbers.filter(|&input| is_dead(input)).map(|input| inputs.values[input]).collect();
    require(!dead.is_empty())?;
    let dropped: FxHashSet<Use> =
        inputs.flows.iter().filter(|(_, input)| is_dead(*input)).map(|(operand, _)| *operand).collect();
    let mut senders: Vec<Op> = inputs.flows.iter().map(|(operand, _)| operand.user(rw)).collect();
    senders.dedup();
    let kept = |sender: Op| {
        sender.operand_uses(rw).filter(|operand| !dropped.contains(operand)).map(|operand| operand.value(rw))
    };
    let kept: Vec<Values> = senders.iter().map(|&sender| kept(sender).collect()).collect();
    senders.into_iter().zip(kept).for_each(|(sender, kept)| rw.set_operands(sender, &kept));
    let flags = |values: &[Value]| values.iter().map(|value| dead.contains(value)).collect::<Vec<_>>();
    for entry in op.regions(rw).iter().filter_map(|region| region.first_block(rw)).collect::<Vec<_>>() {
        let erased = flags(entry.arguments(rw));
        rw.erase_arguments(entry, |position| erased[position]);
    }
    let erased = flags(op.results(rw));
    rw.erase_results(op, |position| erased[position]);
    Some(())
}

/// Replaces an op by one run of a block of its own on these arguments, with the results that the terminator passes.
pub fn replace_by_block(rw: &mut Rewriter, op: Op, block: Block, arguments: &[Value]) -> Option<()> {
    let terminator = block.last_op(rw)?;
    rw.inline_block(block, Point::Before(op), arguments);
    let results = Values::from_slice(terminator.operands(rw));
    rw.erase_op(terminator);
    rw.replace_op(op, &results);
    Some(())
}

/// Replaces an op by the regions that it runs, if constants leave one path, through single blocks and with no repeat.
///
/// `leading` stands for the arguments that come before a region's inputs, such as an induction variable.
pub fn inline_only_path(rw: &mut Rewriter, op: Op, leading: &[Value]) -> Option<()> {
    let model = op.model::<dyn RegionBranch>(rw)?;
    let known = |value: Value| -> Option<Attr> { value.constant(rw) };
    let (mut source, mut edges, mut path) = (op, model.entry_edges(rw, op, &known), Vec::new());
    loop {
        let edge = edges.pop().filter(|_| edges.is_empty())?;
        let block = match edge.target {
            Some(region) => {
                Some(region.only_block(rw).filter(|block| path.iter().all(|(_, _, seen)| *seen != Some(*block)))?)
            }
            None => None,
        };
        path.push((source, edge.operands, block));
        let Some(region) = edge.target else { break };
        source = region_exits(rw, region).next()?;
        edges = model.exit_edges(rw, op, source, &known);
    }
    for (source, operands, block) in path {
        let values = Values::from_slice(&source.operands(rw)[operands]);
        if source != op {
            rw.erase_op(source);
        }
        match block {
            Some(block) => rw.inline_block(block, Point::Before(op), &[leading, &values].concat()),
            None => rw.replace_op(op, &values),
        }
    }
    Some(())
}
