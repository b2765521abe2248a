//! Groups of tensors that may share a buffer. No write of a class spoils a read of that class.

use ena::unify::{InPlaceUnificationTable, UnifyKey};

use crate::Conflict;
use crate::graph::{Graph, Operand, OperandId, TensorId};
use crate::hazard::Hazards;
use crate::ids::Id;
use crate::index::Index;
use crate::timeline::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Key(u32);

impl UnifyKey for Key {
    type Value = ();

    fn index(&self) -> u32 {
        self.0
    }

    fn from_index(index: u32) -> Self {
        Key(index)
    }

    fn tag() -> &'static str {
        "tensor"
    }
}

/// Names a class. It is the tensor whose number the class's entries are filed under.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ClassId(u32);

/// What a class holds besides its intervals and writes.
#[derive(Clone, Copy)]
pub(crate) struct Class {
    pub id: ClassId,
    /// How many intervals and writes it has.
    size: u32,
    pub read_only: Option<TensorId>,
    pub write: Option<OperandId>,
    /// The member that is defined first.
    pub earliest: TensorId,
    /// No member may be defined before this position, because of this operand.
    confined: Option<(Position, OperandId)>,
}

pub(crate) struct Classes {
    sets: InPlaceUnificationTable<Key>,
    /// Valid at each set's root.
    classes: Vec<Class>,
    /// By [`ClassId`].
    entries: Vec<Entries>,
}

#[derive(Default)]
struct Entries {
    /// Tensors, by their lifetimes.
    intervals: Index<TensorId>,
    /// Operands, by their positions.
    writes: Index<OperandId>,
}

impl Classes {
    /// A class for each tensor.
    pub fn new(graph: &Graph, hazards: &Hazards) -> Self {
        let mut this = Self { sets: InPlaceUnificationTable::new(), classes: Vec::new(), entries: Vec::new() };
        this.classes.reserve(graph.tensors.len());
        this.entries.resize_with(graph.tensors.len(), Entries::default);
        for (id, tensor) in graph.tensors.entries() {
            let lifetime = graph.lifetime(id);
            if let Some(lifetime) = &lifetime {
                this.entries[id.index()].intervals.insert(id, lifetime, hazards.tile(tensor.place));
            }
            this.classes.push(Class {
                id: ClassId(this.sets.new_key(()).0),
                size: lifetime.is_some().into(),
                read_only: tensor.role.read_only.then_some(id),
                write: None,
                earliest: id,
                confined: None,
            });
        }
        this
    }

    fn root(&mut self, tensor: TensorId) -> usize {
        self.sets.find(Key(tensor.index() as u32)).0 as usize
    }

    pub fn of(&mut self, tensor: TensorId) -> Class {
        let root = self.root(tensor);
        self.classes[root]
    }

    pub fn id(&mut self, tensor: TensorId) -> ClassId {
        self.of(tensor).id
    }

    /// Keeps tensors from before `position` out of a class.
    pub fn confine(&mut self, tensor: TensorId, position: Position, reason: OperandId) {
        let root = self.root(tensor);
        self.classes[root].confined = self.classes[root].confined.max(Some((position, reason)));
    }

    /// Frees what only decisions need, once all are made.
    pub fn drop_entries(&mut self) {
        self.entries = Vec::new();
    }

    fn entries(&self, class: &Class) -> &Entries {
        &self.entries[class.id.0 as usize]
    }

    /// What would go wrong if these classes were one, and had `write` too.
    ///
    /// The main rule is that no write may fall between the definition of a tensor and a read of it:
    ///
    /// ```mlir
    /// %new = tensor.insert %x into %t[%i]    // In place, %new would join the class of %t,
    /// %old = tensor.extract %t[%j]           // and this would see %x.
    /// ```
    pub fn conflict(
        &self,
        graph: &Graph,
        hazards: &mut Hazards,
        parts: &[Class],
        write: Option<OperandId>,
    ) -> Option<Conflict> {
        if let Some(conflict) = read_only_conflict(graph, parts, write).or_else(|| loop_conflict(graph, parts, write)) {
            return Some(conflict);
        }
        let own_hit = write.and_then(|write| parts.iter().find_map(|class| self.hit_by(graph, hazards, class, write)));
        let (write, read) = own_hit.or_else(|| {
            let mut pairs = parts.iter().enumerate().flat_map(|(at, a)| parts[at + 1..].iter().map(move |b| (a, b)));
            pairs.find_map(|(a, b)| {
                if a.size < b.size { self.clash(graph, hazards, a, b) } else { self.clash(graph, hazards, b, a) }
            })
        })?;
        Some(Conflict::ReadAfterWrite { write: graph.operands[write].at, read: graph.operands[read].at })
    }

    /// The write, and a read of the class that it spoils.
    pub fn hit_by(
        &self,
        graph: &Graph,
        hazards: &mut Hazards,
        class: &Class,
        write: OperandId,
    ) -> Option<(OperandId, OperandId)> {
        let Operand { position, touched, .. } = graph.operands[write];
        self.entries(class).intervals.find_map(&(position..=position), hazards.tile(touched), |tensor| {
            Some((write, hazards.spoiled_read(tensor, write)?))
        })
    }

    /// A write of one class and a read of the other that it spoils. Only the small class is gone through.
    fn clash(
        &self,
        graph: &Graph,
        hazards: &mut Hazards,
        small: &Class,
        large: &Class,
    ) -> Option<(OperandId, OperandId)> {
        let (own, other) = (self.entries(small), self.entries(large));
        let by_own_write = own.writes.all().find_map(|write| self.hit_by(graph, hazards, large, write));
        if by_own_write.is_some() || large.write.is_none() {
            return by_own_write;
        }
        own.intervals.all().find_map(|tensor| {
            let (lifetime, tile) = (graph.lifetime(tensor)?, hazards.tile(graph.tensors[tensor].place));
            other.writes.find_map(&lifetime, tile, |write| Some((write, hazards.spoiled_read(tensor, write)?)))
        })
    }

    pub fn add_write(&mut self, graph: &Graph, hazards: &Hazards, write: OperandId) {
        let operand = &graph.operands[write];
        let root = self.root(operand.tensor);
        let class = &mut self.classes[root];
        (class.size, class.write) = (class.size + 1, Some(write));
        let (time, tile) = (operand.position..=operand.position, hazards.tile(operand.touched));
        self.entries[class.id.0 as usize].writes.insert(write, &time, tile);
        self.confine(operand.tensor, operand.parallel_from, write);
    }

    /// Moves the smaller class's entries to the larger one.
    pub fn merge(&mut self, graph: &Graph, a: TensorId, b: TensorId) {
        let (first, second) = (self.of(a), self.of(b));
        if first.id == second.id {
            return;
        }
        let (small, large) = if first.size < second.size { (first, second) } else { (second, first) };
        let moved = std::mem::take(&mut self.entries[small.id.0 as usize]);
        self.entries[large.id.0 as usize].intervals.absorb(moved.intervals);
        self.entries[large.id.0 as usize].writes.absorb(moved.writes);
        self.sets.union(Key(a.index() as u32), Key(b.index() as u32));
        let root = self.root(a);
        self.classes[root] = Class {
            id: large.id,
            size: small.size + large.size,
            read_only: small.read_only.or(large.read_only),
            write: small.write.or(large.write),
            earliest: std::cmp::min_by_key(small.earliest, large.earliest, |tensor| graph.tensors[*tensor].defined),
            confined: small.confined.max(large.confined),
        };
    }
}

/// A member of `parts` that nothing may write to, if something would.
///
/// ```mlir
/// %k = arith.constant dense<[1, 2]>
/// %r = tensor.insert %x into %k[%i]    // Needs a copy, though nothing reads %k later.
/// ```
fn read_only_conflict(graph: &Graph, parts: &[Class], write: Option<OperandId>) -> Option<Conflict> {
    let value = graph.tensors[parts.iter().find_map(|class| class.read_only)?].value;
    if let Some(write) = write.or(parts.iter().find_map(|class| class.write)) {
        return Some(Conflict::ReadOnly { write: graph.operands[write].at, value });
    }
    // The next iteration may write to what a loop carries.
    let (_, reason) = parts.iter().find_map(|class| class.confined.filter(|(from, _)| *from > 0))?;
    Some(Conflict::Shared { needs_own: graph.operands[reason].at, value })
}

/// A member of `parts` from before a loop that needs the buffer for itself.
///
/// ```mlir
/// %scratch = tensor.empty()
/// scf.forall (%i) in (8) {
///   %r = linalg.fill outs(%scratch)    // All threads would write to one buffer.
/// }
/// ```
fn loop_conflict(graph: &Graph, parts: &[Class], write: Option<OperandId>) -> Option<Conflict> {
    let earliest = parts.iter().map(|class| &graph.tensors[class.earliest]).min_by_key(|tensor| tensor.defined)?;
    let confined = parts.iter().filter_map(|class| class.confined).find(|(from, _)| earliest.defined < *from);
    let is_parallel_write = |write: &OperandId| {
        let operand = &graph.operands[*write];
        graph.tensors[operand.tensor].origin.min(earliest.defined) < operand.parallel_from
    };
    let reason = confined.map(|(_, reason)| reason).or(write.filter(is_parallel_write))?;
    Some(Conflict::Shared { needs_own: graph.operands[reason].at, value: earliest.value })
}
