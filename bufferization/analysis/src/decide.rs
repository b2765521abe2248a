//! Decides each operand of one function.

use purlin_interfaces::{CompareSlices, Function};
use purlin_ir::{Diagnostic, Ir, Op, Result, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::classes::{Class, ClassId, Classes};
use crate::graph::{Graph, Operand, OperandId, TensorId};
use crate::hazard::Hazards;
use crate::ids::Table;
use crate::place::Overlap;
use crate::tiles::Tiles;
use crate::{BufferRoles, Conflict, Options, OutOfPlace, Summaries, order};

/// What was decided in one function, and what follows for its tensors.
pub(crate) struct Decisions {
    pub out_of_place: Vec<OutOfPlace>,
    /// Operands that could not be in place but get no new buffer, because their op stays on tensors.
    pub left_alone: Vec<(Use, Conflict)>,
    pub tensors: FxHashMap<Value, Facts>,
    /// Each tensor whose contents are those of another, with that one, in the order of the first.
    pub passed_on: Vec<(Value, Value)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Facts {
    pub class: ClassId,
    /// The first tensor that is certainly the same buffer, at the same indices.
    pub same_as: Value,
    pub is_read: bool,
    /// Of any tensor of the class.
    pub is_written: bool,
    pub is_read_only: bool,
}

struct Decider<'a> {
    ir: &'a Ir,
    graph: &'a Graph,
    classes: Classes,
    hazards: Hazards<'a>,
    /// The writes that a parallel loop's result must not show, each with that loop's init.
    uninserted: FxHashMap<OperandId, OperandId>,
    conflicts: Table<OperandId, Option<Conflict>>,
}

impl Decisions {
    pub fn new(
        ir: &Ir,
        scope: Op,
        options: &Options,
        summaries: &Summaries,
        slices: &mut dyn CompareSlices,
    ) -> Result<Self> {
        let mut graph = Graph::new(ir, scope, options, summaries);
        let uninserted = crate::shared::uninserted_writes(ir, &mut graph, slices);
        let graph = &graph;
        let tiles = Tiles::new(ir, graph);
        let hazards = Hazards::new(ir, graph, &tiles, slices);
        let classes = Classes::new(graph, &hazards);
        let conflicts = graph.operands.ids().map(|_| None).collect();
        let mut decider = Decider { ir, graph, classes, hazards, uninserted, conflicts };
        let is_listed = |function: Function| options.unanalysed_functions.iter().any(|name| name == function.name(ir));
        let copies_all_writes = options.copy_before_write || Function::of(ir, scope).is_some_and(is_listed);
        decider.merge_forced_views();
        decider.confine_yields();
        decider.merge_forced_writes(copies_all_writes)?;
        decider.decide_the_rest(options.order, copies_all_writes);
        decider.separate_yields();
        decider.decide_frees();
        let decisions = decider.finish();
        decisions.check_with_models(ir, graph)?;
        Ok(decisions)
    }

    /// Lets each op refuse what was decided for its operands.
    fn check_with_models(&self, ir: &Ir, graph: &Graph) -> Result {
        let moved: FxHashSet<Use> = self.out_of_place.iter().map(|moved| moved.operand).collect();
        for operands in
            graph.operands.chunk_by(|a, b| a.position == b.position).filter(|operands| operands[0].is_modelled)
        {
            let op = operands[0].at.user(ir);
            let model = op.require::<dyn BufferRoles>(ir)?;
            model.check(ir, op, &|operand| !moved.contains(&operand)).map_err(|error| op.blame(ir, error))?;
        }
        Ok(())
    }
}

impl Decider<'_> {
    /// Operands that must be in place go first. Those that write nothing cannot conflict yet.
    fn merge_forced_views(&mut self) {
        let graph = self.graph;
        for (id, tensor) in graph.tensors.entries() {
            if let Some(&other) = tensor.role.shares_with.and_then(|other| graph.ids.get(&other)) {
                self.classes.merge(graph, id, other);
            }
        }
        for (id, operand) in graph.operands.entries() {
            if operand.role.must_be_in_place && !operand.role.writes {
                self.merge(id);
            }
        }
    }

    /// The next iteration may overwrite what a loop yields, so that must not share a buffer with a tensor from before
    /// the loop.
    ///
    /// ```mlir
    /// scf.for ... iter_args(%a = %init) {
    ///   %new = tensor.insert %x into %a[%i]
    ///   scf.yield %outside    // Copied, or the next insert would change %outside.
    /// }
    /// ```
    fn confine_yields(&mut self) {
        let graph = self.graph;
        for (id, operand) in graph.operands.entries() {
            let Some(loop_start) = operand.yielded_in else { continue };
            let class = self.classes.of(operand.tensor);
            match class.read_only.or(Some(class.earliest).filter(|first| graph.tensors[*first].defined < loop_start)) {
                Some(foreign) => {
                    self.conflicts[id] =
                        Some(Conflict::Shared { needs_own: operand.at, value: graph.tensors[foreign].value })
                }
                None => self.classes.confine(operand.tensor, loop_start, id),
            }
        }
    }

    /// A write that must be in place, and cannot be, is an error. Where all writes are to be copied, one that gives
    /// its result a buffer may be too.
    fn merge_forced_writes(&mut self, copies_all_writes: bool) -> Result {
        let forced = self.graph.operands.entries().filter(|(_, it)| it.role.must_be_in_place && it.role.writes);
        for (id, operand) in forced {
            match self.try_in_place(id) {
                Some(conflict) if copies_all_writes && !operand.aliases.is_empty() => {
                    self.conflicts[id] = Some(conflict)
                }
                // The op fills an argument of a region that stays on tensors, and has no other buffer to write to.
                Some(Conflict::ReadOnly { .. }) if copies_all_writes => self.merge(id),
                Some(conflict) => return Err(self.unavoidable(id, conflict)),
                None => {}
            }
        }
        Ok(())
    }

    /// Each other operand is in place if that conflicts with no earlier decision.
    fn decide_the_rest(&mut self, order: crate::Order, copies_all_writes: bool) {
        for id in order::operands_in(self.ir, self.graph, order) {
            let operand = &self.graph.operands[id];
            if operand.role.must_be_in_place {
                continue;
            }
            let is_copied_anyway = copies_all_writes && operand.role.writes;
            self.conflicts[id] = if is_copied_anyway { Some(Conflict::Unanalysed) } else { self.try_in_place(id) };
            if self.conflicts[id].is_some() && operand.role.writes && operand.is_modelled {
                self.hazards.note_copy(id);
            }
        }
    }

    /// A free ends every tensor in its buffer, so it is in place only if none is read later, and none is a constant.
    ///
    /// ```mlir
    /// %part = tensor.extract_slice %t[0] [2] [1]
    /// bufferization.dealloc_tensor %t    // Left to the deallocator.
    /// %x = tensor.extract %part[%i]
    /// ```
    fn decide_frees(&mut self) {
        let graph = self.graph;
        for (id, operand) in graph.operands.entries().filter(|(_, operand)| operand.role.frees) {
            let class = self.classes.of(operand.tensor);
            let read_only = class.read_only.map(|tensor| graph.tensors[tensor].value);
            let constant = read_only.filter(|value| value.constant(self.ir).is_some());
            self.hazards.start_decision();
            let later_read = self.classes.hit_by(graph, &mut self.hazards, &class, id);
            let write = operand.at;
            self.conflicts[id] = constant
                .map(|value| Conflict::ReadOnly { write, value })
                .or(later_read.map(|(_, read)| Conflict::ReadAfterWrite { write, read: graph.operands[read].at }));
        }
    }

    fn unavoidable(&self, id: OperandId, conflict: Conflict) -> Diagnostic {
        let (ir, at) = (self.ir, self.graph.operands[id].at);
        let error =
            at.user(ir).error(ir, format!("must write to its operand #{} in place, but cannot", at.position(ir)));
        conflict.explain(ir, error)
    }

    fn try_in_place(&mut self, id: OperandId) -> Option<Conflict> {
        let operand = &self.graph.operands[id];
        if operand.aliases.is_empty() && !operand.role.writes {
            return None;
        }
        if let Some(&init) = self.uninserted.get(&id) {
            return Some(Conflict::ReadAfterWrite { write: operand.at, read: self.graph.operands[init].at });
        }
        let mut parts = SmallVec::<[Class; 4]>::new();
        for &tensor in [operand.tensor].iter().chain(&operand.aliases) {
            let class = self.classes.of(tensor);
            if parts.iter().all(|part| part.id != class.id) {
                parts.push(class);
            }
        }
        self.hazards.start_decision();
        let conflict = self.classes.conflict(self.graph, &mut self.hazards, &parts, operand.role.writes.then_some(id));
        let (op, position) = (operand.at.user(self.ir), operand.at.position(self.ir));
        tracing::debug!(
            target: "one-shot-analysis",
            op = op.name(self.ir),
            line = op.error(self.ir, "").position(self.ir).map(|(_, line, _)| line),
            operand = position,
            in_place = conflict.is_none(),
            because = conflict.map(|conflict| conflict.reason(self.ir).0)
        );
        if conflict.is_none() {
            self.merge(id);
        }
        conflict
    }

    fn merge(&mut self, id: OperandId) {
        let operand = &self.graph.operands[id];
        operand.aliases.iter().for_each(|alias| self.classes.merge(self.graph, operand.tensor, *alias));
        if operand.role.writes {
            self.classes.add_write(self.graph, &self.hazards, id);
        }
    }

    /// Each carried value owns its buffer, so of two that a terminator yields from one buffer, the later is copied.
    ///
    /// ```mlir
    /// scf.yield %t, %t
    /// ```
    fn separate_yields(&mut self) {
        let (ir, graph) = (self.ir, self.graph);
        let mut yielded = FxHashMap::<_, Vec<TensorId>>::default();
        for (id, operand) in graph.operands.entries().filter(|(_, operand)| operand.yielded_in.is_some()) {
            let place = graph.tensors[operand.tensor].place;
            let earlier = yielded.entry((operand.position, self.classes.id(operand.tensor))).or_default();
            match earlier
                .iter()
                .find(|other| graph.places.overlap(ir, place, graph.tensors[**other].place, None) != Overlap::Apart)
            {
                _ if self.conflicts[id].is_some() => {}
                Some(other) => {
                    self.conflicts[id] =
                        Some(Conflict::Shared { needs_own: operand.at, value: graph.tensors[*other].value })
                }
                None => earlier.push(operand.tensor),
            }
        }
    }

    /// The result that is the operand's one alias, if its op does nothing but take that view.
    fn only_view(&self, operand: &Operand) -> Option<Value> {
        let [alias] = operand.aliases[..] else { return None };
        let (ir, view) = (self.ir, &self.graph.tensors[alias]);
        let is_own_result = view.sources.len() == 1 && view.value.defining_op(ir) == Some(operand.at.user(ir));
        (is_own_result && !operand.role.writes && view.value.ty(ir).is_ranked(ir)).then_some(view.value)
    }

    fn finish(mut self) -> Decisions {
        let graph = self.graph;
        let (mut out_of_place, mut left_alone) = (Vec::new(), Vec::new());
        for (id, operand) in graph.operands.entries() {
            let Some(conflict) = self.conflicts[id] else { continue };
            if !operand.is_modelled {
                left_alone.push((operand.at, conflict));
                continue;
            }
            let needs_copy = operand.is_read && !operand.role.frees && !graph.tensors[operand.tensor].role.undefined;
            out_of_place.push(OutOfPlace { operand: operand.at, view: self.only_view(operand), needs_copy, conflict });
        }
        self.classes.drop_entries();
        let same_as = self.equivalents();
        let facts = graph.tensors.entries().filter(|(_, tensor)| !tensor.is_claim).map(|(id, tensor)| {
            let (class, same_as) = (self.classes.of(id), graph.tensors[same_as[id]].value);
            let (is_read, is_written, is_read_only) =
                (!tensor.reads.is_empty(), class.write.is_some(), class.read_only.is_some());
            (tensor.value, Facts { class: class.id, same_as, is_read, is_written, is_read_only })
        });
        let mut passed_on = Vec::new();
        for tensor in graph.tensors.iter().filter(|tensor| !tensor.is_claim) {
            let views = tensor.sources.iter().filter(|&&source| !graph.operands[source].role.writes);
            let sources =
                views.chain(&tensor.carried_from).map(|&source| graph.tensors[graph.operands[source].tensor].value);
            passed_on.extend(sources.map(|source| (tensor.value, source)));
        }
        passed_on.sort_by_key(|(tensor, _)| *tensor);
        Decisions { tensors: facts.collect(), passed_on, out_of_place, left_alone }
    }

    /// For each tensor, the first one that is certainly the same buffer now that all is decided.
    fn equivalents(&self) -> Table<TensorId, TensorId> {
        let mut same_as: Table<TensorId, TensorId> = self.graph.tensors.ids().collect();
        for (id, tensor) in self.graph.tensors.entries().filter(|(_, tensor)| tensor.is_its_source) {
            let behind = |operand: OperandId| {
                self.conflicts[operand].is_none().then(|| same_as[self.graph.operands[operand].tensor])
            };
            let first = behind(tensor.sources[0]);
            let all_agree = tensor.sources.iter().all(|&source| behind(source) == first);
            same_as[id] = first.filter(|_| all_agree && self.goes_round(id, behind)).unwrap_or(id);
        }
        same_as
    }

    /// A loop's result is its init only if each yield on the way gives back one of the loop's own arguments.
    fn goes_round(&self, result: TensorId, behind: impl Fn(OperandId) -> Option<TensorId>) -> bool {
        let (ir, graph) = (self.ir, self.graph);
        let looping = graph.tensors[result].value.owner_op(ir);
        let mut pending = graph.tensors[result].carried_from.to_vec();
        let mut seen = FxHashSet::default();
        while let Some(yielded) = pending.pop() {
            if graph.operands[yielded].yielded_in.is_none() || !seen.insert(yielded) {
                continue;
            }
            let Some(argument) = behind(yielded).map(|argument| &graph.tensors[argument]) else { return false };
            if argument.value.argument_of(ir).and_then(|block| block.parent_op(ir)) != looping {
                return false;
            }
            pending.extend(&argument.carried_from);
        }
        true
    }
}
