//! A function's tensors and tensor operands, with their positions, roles and places. Nothing here is a decision.

use purlin_ir::{Use, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ids::Table;
pub(crate) use crate::ids::{OperandId, TensorId};
use crate::index::Interval;
use crate::place::{Place, Places};
use crate::timeline::{Position, Repeat};
use crate::{OperandRole, ValueRole};

/// A tensor value, or the claim that a write has on its buffer while its op runs.
pub(crate) struct Tensor {
    pub value: Value,
    pub defined: Position,
    /// The earliest definition that reaches this tensor through views alone.
    pub origin: Position,
    pub place: Place,
    pub role: ValueRole,
    /// The operands whose buffer this may be.
    pub sources: SmallVec<[OperandId; 1]>,
    /// For a loop's argument or result: the operands that hand their buffer over to it.
    pub carried_from: SmallVec<[OperandId; 2]>,
    /// The operands that need the contents, longest first.
    pub reads: SmallVec<[OperandId; 2]>,
    /// Whether it is its sources' buffer, at the same indices, whenever they are all in place.
    pub is_its_source: bool,
    pub is_claim: bool,
}

pub(crate) struct Operand {
    pub at: Use,
    pub tensor: TensorId,
    pub position: Position,
    /// The end of the op.
    pub finished: Position,
    /// The last position at which a write could still come before this use.
    pub needed_until: Position,
    /// The innermost repeat around the op.
    pub repeat: Option<usize>,
    /// Where the innermost parallel region around the op starts; 0 if there is none.
    pub parallel_from: Position,
    /// For a value that a loop's body yields: where the loop starts.
    pub yielded_in: Option<Position>,
    /// What the op reads or changes.
    pub touched: Place,
    /// Whether the op overwrites just that, and passes the rest on.
    pub replaces: bool,
    pub aliases: SmallVec<[TensorId; 1]>,
    /// Whether the contents are needed, by the op or through a view that it makes.
    pub is_read: bool,
    pub role: Role,
    pub is_modelled: bool,
}

/// What is kept of an [`OperandRole`] once its lists have become edges of the graph.
pub(crate) struct Role {
    pub reads: bool,
    pub writes: bool,
    pub frees: bool,
    pub elementwise: bool,
    pub must_be_in_place: bool,
    /// Whether a loop's argument or result takes over the buffer.
    pub is_carried: bool,
    pub replacement: Option<Value>,
}

impl From<&OperandRole> for Role {
    fn from(role: &OperandRole) -> Self {
        let &OperandRole { reads, writes, frees, elementwise, must_be_in_place, replacement, .. } = role;
        Self {
            reads,
            writes,
            frees,
            elementwise,
            must_be_in_place,
            is_carried: !role.carried_to.is_empty(),
            replacement,
        }
    }
}

#[derive(Default)]
pub(crate) struct Graph {
    /// In the order of definition.
    pub tensors: Table<TensorId, Tensor>,
    /// In the order of the text.
    pub operands: Table<OperandId, Operand>,
    pub ids: FxHashMap<Value, TensorId>,
    pub places: Places,
    pub repeats: Vec<Repeat>,
    /// The last position in each nested region.
    pub region_ends: FxHashMap<purlin_ir::Region, Position>,
}

impl Graph {
    pub fn connect(&mut self, operand: OperandId, tensor: TensorId, is_carried: bool) {
        if is_carried {
            self.tensors[tensor].carried_from.push(operand);
        } else {
            self.tensors[tensor].sources.push(operand);
            self.operands[operand].aliases.push(tensor);
        }
    }

    /// Spreads "is read" back through views and loop inits, and then gives each read its reach.
    pub fn find_reads(&mut self) {
        let mut pending: Vec<OperandId> = self.operands.ids().filter(|id| self.operands[*id].role.reads).collect();
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut self.operands[id].is_read, true) {
                continue;
            }
            let tensor = &mut self.tensors[self.operands[id].tensor];
            if tensor.reads.is_empty() {
                pending.extend(tensor.sources.iter().filter(|source| !self.operands[**source].role.writes));
                pending
                    .extend(tensor.carried_from.iter().filter(|from| self.operands[**from].finished > tensor.defined));
            }
            tensor.reads.push(id);
        }
        for id in self.operands.ids() {
            let Operand { tensor, repeat, .. } = self.operands[id];
            let ends = self.repeats_since(repeat, self.tensors[tensor].origin).map(|repeat| repeat.span.end);
            self.operands[id].needed_until = ends.fold(self.operands[id].needed_until, Position::max);
        }
        for tensor in self.tensors.iter_mut() {
            tensor.reads.sort_unstable_by_key(|read| (std::cmp::Reverse(self.operands[*read].needed_until), *read));
        }
    }

    /// The repeats, from `innermost` outwards, that do not repeat a definition at `defined`.
    pub fn repeats_since(&self, innermost: Option<usize>, defined: Position) -> impl Iterator<Item = &Repeat> {
        let all =
            std::iter::successors(innermost.map(|id| &self.repeats[id]), |inner| Some(&self.repeats[inner.outer?]));
        all.take_while(move |repeat| repeat.entered > defined)
    }

    /// The positions at which a write could spoil the contents, if there are any.
    pub fn lifetime(&self, tensor: TensorId) -> Option<Interval> {
        let tensor = &self.tensors[tensor];
        let longest = &self.operands[*tensor.reads.first().filter(|_| !tensor.role.undefined)?];
        let end = if tensor.is_claim { longest.finished } else { longest.needed_until };
        Some(tensor.defined + 1..=end).filter(|lifetime| !lifetime.is_empty())
    }

    /// The place whose contents a read may need.
    pub fn seen_by(&self, read: OperandId) -> Place {
        let reader = &self.operands[read];
        if reader.replaces { self.tensors[reader.tensor].place } else { reader.touched }
    }

    /// The one result to which an op hands an operand's contents unseen: as a view, or around what it replaces.
    pub fn passed_on_by(&self, read: OperandId) -> Option<TensorId> {
        let reader = &self.operands[read];
        let mut results = reader.aliases.iter().copied().filter(|alias| !self.tensors[*alias].is_claim);
        let result = results.next().filter(|_| results.next().is_none())?;
        let passes_on = reader.replaces || !reader.role.reads && !reader.role.writes;
        (passes_on && self.tensors[result].defined == reader.finished).then_some(result)
    }
}
