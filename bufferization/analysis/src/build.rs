//! Builds the [`Graph`] of a function in one walk, from what each op's model says of it.

use purlin_interfaces::{LoopLike, RegionBranch, Syntactic, is_repetitive};
use purlin_ir::{Block, Ir, Limit, Op, Region, Traits, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::graph::{Graph, Operand, OperandId, Tensor, TensorId};
use crate::ids::Id;
use crate::place::{Identity, Overlap, Place};
use crate::timeline::{Position, Repeat, block_groups};
use crate::{BufferRoles, OperandRole, Options, Relation, Summaries, ValueRole};

/// The carried values through which a loop's result is traced to its inits. Past it, it may be any init.
const ROTATED_BUFFERS: Limit = Limit::new("rotated-buffers", 32);

impl Graph {
    /// The graph of what `scope` holds, without nested functions.
    pub fn new(ir: &Ir, scope: Op, options: &Options, summaries: &Summaries) -> Self {
        let (graph, incoming, tangles, open) = Default::default();
        let mut builder =
            Builder { ir, options, summaries, graph, incoming, tangles, open, now: 1, parallel_from: 0, loop_from: 0 };
        scope.regions(ir).iter().for_each(|region| builder.region(*region));
        let Builder { mut graph, incoming, .. } = builder;
        // What is left came along back edges, to block arguments that were defined already.
        let mut late: Vec<_> = incoming.into_iter().collect();
        late.sort_unstable_by_key(|(value, _)| graph.ids.get(value).copied());
        for (value, edges) in late {
            let Some(&id) = graph.ids.get(&value) else { continue };
            edges.into_iter().for_each(|(operand, relation)| graph.connect(operand, id, relation.is_none()));
        }
        graph.find_reads();
        graph
    }
}

/// Operands that will reach a value once it is defined. One with no relation is carried by a loop.
type Incoming = SmallVec<[(OperandId, Option<Relation>); 1]>;

struct Builder<'a> {
    ir: &'a Ir,
    options: &'a Options,
    summaries: &'a Summaries,
    graph: Graph,
    incoming: FxHashMap<Value, Incoming>,
    /// For each loop that rotates very many buffers, the result that stands for all.
    tangles: FxHashMap<Op, Value>,
    /// The innermost repeat around the current op.
    open: Option<usize>,
    now: Position,
    /// Where the innermost parallel region around the current op starts.
    parallel_from: Position,
    /// Where the innermost op with regions around the current one starts.
    loop_from: Position,
}

impl Builder<'_> {
    fn tick(&mut self) -> Position {
        self.now += 1;
        self.now
    }

    fn region(&mut self, region: Region) {
        if let Some(block) = region.only_block(self.ir) {
            return self.block(block);
        }
        for (blocks, is_cycle) in block_groups(self.ir, region) {
            let (start, outer, mut members) = (self.now, self.open, Vec::new());
            for block in blocks {
                if is_cycle {
                    members.push(self.graph.repeats.len());
                    self.open = members.last().copied();
                    self.graph.repeats.push(Repeat {
                        entered: self.now + 1,
                        span: start..start,
                        block: Some(block),
                        outer,
                    });
                }
                self.block(block);
            }
            members.into_iter().for_each(|id| self.graph.repeats[id].span.end = self.now);
            self.open = outer;
        }
    }

    fn block(&mut self, block: Block) {
        let ir = self.ir;
        let start = self.tick();
        for &argument in block.arguments(ir).iter().filter(|argument| argument.ty(ir).is_tensor(ir)) {
            self.define(argument, start, block.parent_op(ir).and_then(|op| self.options.model(ir, op)));
        }
        block.ops(ir).for_each(|op| self.op(op));
    }

    fn op(&mut self, op: Op) {
        let ir = self.ir;
        let is_tensor = |value: Value| value.ty(ir).is_tensor(ir);
        let has_tensors = [op.operands(ir), op.results(ir)].iter().any(|values| values.iter().copied().any(is_tensor));
        if !has_tensors && op.regions(ir).is_empty() {
            return;
        }
        let model = if has_tensors { self.options.model(ir, op) } else { None };
        let position = self.tick();
        let first = self.graph.operands.len();
        for operand in op.operand_uses(ir).filter(|operand| has_tensors && is_tensor(operand.value(ir))) {
            self.operand(operand, position, model);
        }
        let own = first..self.graph.operands.len();
        if !op.regions(ir).is_empty() && !self.options.is_own_scope(ir, op) {
            self.regions(op, position);
        }
        let finished = self.tick();
        self.finish_operands(own, finished);
        for &result in op.results(ir).iter().filter(|result| has_tensors && is_tensor(**result)) {
            self.define(result, finished, model);
        }
    }

    /// Tells an op's operands, which have these numbers, where it ends.
    fn finish_operands(&mut self, own: std::ops::Range<usize>, finished: Position) {
        let has_nested_operands = self.graph.operands.len() > own.end;
        let own = own.map(OperandId::new);
        let writes = own.clone().filter(|&id| self.graph.operands[id].role.writes).count();
        for id in own {
            let operand = &mut self.graph.operands[id];
            operand.finished = finished;
            operand.needed_until = if operand.role.is_carried { operand.position } else { finished - 1 };
            if operand.role.writes && (writes > 1 || has_nested_operands) {
                self.claim(id);
            }
        }
    }

    /// With no model of control flow, a region may run many times, unless it only groups what a terminator does.
    fn regions(&mut self, op: Op, position: Position) {
        let ir = self.ir;
        let saved = (self.open, self.parallel_from, self.loop_from);
        let is_parallel = op.has(ir, Traits::PARALLEL_REGION);
        let runs_once =
            || op.model::<dyn LoopLike>(ir).and_then(|model| model.trip_count(ir, op)).is_some_and(|trips| trips < 2);
        let repeats = match op.model::<dyn RegionBranch>(ir) {
            _ if is_parallel => !runs_once(),
            Some(_) => op.regions(ir).iter().any(|region| is_repetitive(ir, *region)),
            None => !op.has(ir, Traits::TERMINATOR),
        };
        if repeats {
            self.graph.repeats.push(Repeat {
                entered: position + 1,
                span: position + 1..0,
                block: None,
                outer: self.open,
            });
            self.open = Some(self.graph.repeats.len() - 1);
        }
        if repeats && is_parallel && self.options.check_parallel_regions {
            self.parallel_from = position;
        }
        self.loop_from = position;
        for &region in op.regions(ir) {
            self.region(region);
            self.graph.region_ends.insert(region, self.now);
        }
        if let Some(id) = self.open.filter(|_| repeats) {
            self.graph.repeats[id].span.end = self.now;
        }
        (self.open, self.parallel_from, self.loop_from) = saved;
    }

    fn operand(&mut self, at: Use, position: Position, model: Option<&dyn BufferRoles>) {
        let ir = self.ir;
        let id = self.graph.operands.next_id();
        let (value, op) = (at.value(ir), at.user(ir));
        // A tensor from outside the scope, or from later in a graph region.
        let tensor = self.graph.ids.get(&value).copied().unwrap_or_else(|| self.define(value, 0, None));
        let mut role = model.map_or_else(|| unknown_role(ir, op), |model| model.operand_role(ir, self.summaries, at));
        let place = self.graph.tensors[tensor].place;
        let touched = role
            .part
            .take()
            .map(|part| self.graph.places.slice(ir, place, &part, role.replacement.unwrap_or(value).ty(ir)));
        for (alias, relation) in std::mem::take(&mut role.aliases) {
            self.incoming.entry(alias).or_default().push((id, Some(relation)));
        }
        role.carried_to.iter().for_each(|target| self.incoming.entry(*target).or_default().push((id, None)));
        let is_yielded = !role.carried_to.is_empty() && op.has(ir, Traits::TERMINATOR);
        self.graph.operands.push(Operand {
            at,
            tensor,
            position,
            finished: position,
            needed_until: position,
            repeat: self.open,
            parallel_from: self.parallel_from,
            yielded_in: is_yielded.then_some(self.loop_from),
            touched: touched.unwrap_or(place),
            replaces: touched.is_some() && role.writes,
            aliases: SmallVec::new(),
            is_read: false,
            role: (&role).into(),
            is_modelled: model.is_some(),
        });
    }

    /// Keeps other writes, of this op or of the ops in it, away from what a write changes.
    ///
    /// ```mlir
    /// %a, %b = linalg.generic outs(%e, %e)    // Nothing reads %e, yet only one result can have its buffer.
    /// ```
    fn claim(&mut self, id: OperandId) {
        let operand = &mut self.graph.operands[id];
        operand.aliases.push(self.graph.tensors.next_id());
        self.graph.tensors.push(Tensor {
            value: operand.at.value(self.ir),
            defined: operand.position - 1,
            origin: operand.position,
            place: operand.touched,
            role: ValueRole::default(),
            sources: SmallVec::new(),
            carried_from: SmallVec::new(),
            reads: [id].as_slice().into(),
            is_its_source: false,
            is_claim: true,
        });
    }

    fn define(&mut self, value: Value, defined: Position, model: Option<&dyn BufferRoles>) -> TensorId {
        let ir = self.ir;
        let id = self.graph.tensors.next_id();
        let unknown = ValueRole { read_only: true, ..ValueRole::default() };
        let mut role = model.map_or(unknown, |model| model.value_role(ir, self.summaries, value));
        let mut edges = self.incoming.remove(&value).unwrap_or_default();
        // More branches to a block may follow, along back edges.
        let is_branch_target = value.argument_of(ir).is_some_and(|block| !block.is_entry(ir));
        let finished_loop = value.defining_op(ir).filter(|_| edges.iter().any(|(_, relation)| relation.is_none()));
        if let Some(op) = finished_loop {
            match self.reaching_inits(op, &edges) {
                Some(inits) => edges.extend(inits),
                None => role.shares_with = self.join_tangle(op, value, &mut edges),
            }
        }
        let aliased = || {
            edges.iter().filter_map(|(operand, relation)| Some((&self.graph.operands[*operand], relation.as_ref()?)))
        };
        let viewed = || {
            aliased()
                .filter(|(operand, _)| !operand.role.writes)
                .map(|(operand, _)| &self.graph.tensors[operand.tensor])
        };
        let origin = viewed().fold(defined, |origin, source| origin.min(source.origin));
        let undefined_views = viewed().filter(|source| source.role.undefined).count();
        role.undefined |= undefined_views > 0 && undefined_views == edges.len() && !is_branch_target;
        let is_choice = aliased().all(|(_, relation)| matches!(relation, Relation::Same | Relation::Choice));
        let is_its_source = is_choice && aliased().next().is_some();
        let identity = match finished_loop {
            Some(op) => Identity::LoopResult(op),
            None if aliased().next().is_some() || is_branch_target || role.shares_with.is_some() => Identity::Unknown,
            None => Identity::Own,
        };
        let place = (!is_branch_target).then(|| self.derived_place(value, &edges, is_choice)).flatten();
        let place = place.unwrap_or_else(|| self.graph.places.root(identity, value.ty(ir)));
        let (sources, carried_from, reads) = Default::default();
        let tensor = Tensor {
            value,
            defined,
            origin,
            place,
            role,
            sources,
            carried_from,
            reads,
            is_its_source,
            is_claim: false,
        };
        self.graph.tensors.push(tensor);
        self.graph.ids.insert(value, id);
        edges.into_iter().for_each(|(operand, relation)| self.graph.connect(operand, id, relation.is_none()));
        id
    }

    fn derived_place(&mut self, value: Value, edges: &Incoming, is_choice: bool) -> Option<Place> {
        let (ir, graph) = (self.ir, &mut self.graph);
        let mut aliased = edges
            .iter()
            .filter_map(|(id, relation)| Some((graph.tensors[graph.operands[*id].tensor].place, relation.as_ref()?)));
        let (source, relation) = aliased.next()?;
        match relation {
            Relation::Slice(slice) => Some(graph.places.slice(ir, source, slice, value.ty(ir))),
            Relation::Reshape => Some(graph.places.reshape(ir, source, value.ty(ir))),
            _ if is_choice => aliased
                .all(|(other, _)| graph.places.overlap(ir, source, other, Some(&mut Syntactic)) == Overlap::Same)
                .then_some(source),
            _ => None,
        }
    }

    /// The inits whose buffer a result of a loop may be. If one init's buffer just goes round, the result is that.
    /// `None` if there are too many ways to follow.
    fn reaching_inits(&self, op: Op, edges: &Incoming) -> Option<Incoming> {
        let (ir, graph) = (self.ir, &self.graph);
        let is_argument = |tensor: &Tensor| {
            tensor.value.argument_of(ir).is_some_and(|b| b.is_entry(ir) && b.parent_op(ir) == Some(op))
        };
        let mut pending: Vec<OperandId> = edges.iter().map(|(operand, _)| *operand).collect();
        let (mut seen, mut inits, mut goes_round) = (FxHashSet::default(), SmallVec::<[OperandId; 1]>::new(), true);
        let mut arguments = 0;
        while let Some(id) = pending.pop() {
            let operand = &graph.operands[id];
            let tensor = &graph.tensors[operand.tensor];
            if operand.at.user(ir) == op {
                inits.extend((!inits.contains(&id)).then_some(id));
            } else if !tensor.value.is_defined_inside(ir, op) {
                goes_round = false;
            } else if seen.insert(operand.tensor) {
                arguments += usize::from(is_argument(tensor));
                purlin_interfaces::require(ROTATED_BUFFERS.allows(arguments))?;
                let late = self.incoming.get(&tensor.value).into_iter().flatten().map(|(operand, _)| *operand);
                pending.extend(if is_argument(tensor) { &tensor.carried_from[..] } else { &tensor.sources[..] });
                pending.extend(late);
                goes_round &= tensor.is_its_source || is_argument(tensor);
            }
        }
        let relation = if goes_round && inits.len() == 1 { Relation::Same } else { Relation::Maybe };
        Some(inits.into_iter().map(|init| (init, Some(relation.clone()))).collect())
    }

    /// The first result of a loop whose inits are not known may be any of them. Each later one shares with that result,
    /// which this returns.
    fn join_tangle(&mut self, op: Op, result: Value, edges: &mut Incoming) -> Option<Value> {
        let first = *self.tangles.entry(op).or_insert(result);
        if first != result {
            return Some(first);
        }
        let own = self.graph.operands.entries().filter(|(_, it)| it.at.user(self.ir) == op && it.role.is_carried);
        edges.extend(own.map(|(init, _)| (init, Some(Relation::Maybe))));
        None
    }
}

/// An op with no model may do anything with an operand.
fn unknown_role(ir: &Ir, op: Op) -> OperandRole {
    let arguments = op.regions(ir).iter().flat_map(|region| region.arguments(ir));
    let tensors = op.results(ir).iter().chain(arguments).filter(|value| value.ty(ir).is_tensor(ir));
    OperandRole {
        reads: true,
        writes: true,
        aliases: tensors.map(|value| (*value, Relation::Maybe)).collect(),
        ..Default::default()
    }
}
