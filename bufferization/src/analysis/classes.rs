//! Groups of tensors that may share a buffer. No write of a class spoils a read of that class.

use std::collections::BTreeSet;

use ena::unify::{InPlaceUnificationTable, UnifyKey};

use super::Conflict;
use super::graph::{Graph, OperandId, TensorId};
use super::hazard::Hazards;
use super::timeline::Position;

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
pub(super) type ClassId = u32;

/// What a class holds besides its intervals and writes.
#[derive(Clone, Copy)]
pub(super) struct Class {
    pub id: ClassId,
    /// How many intervals and writes it has.
    size: u32,
    /// Bit `n` is set if it has an interval of level `n`.
    levels: u64,
    pub read_only: Option<TensorId>,
    pub write: Option<OperandId>,
    /// The member that is defined first.
    pub earliest: TensorId,
    /// No member may be defined before this position, because of this operand.
    confined: Option<(Position, OperandId)>,
}

pub(super) struct Classes {
    sets: InPlaceUnificationTable<Key>,
    /// Valid at each set's root.
    classes: Vec<Class>,
    /// By [`ClassId`].
    entries: Vec<Entries>,
}

#[derive(Default)]
struct Entries {
    /// Level, start and tensor. An interval of level `n` is shorter than `2^n`, so those that hold a position start in
    /// a known range of each level.
    intervals: BTreeSet<(u8, Position, u32)>,
    /// Position and operand.
    writes: BTreeSet<(Position, u32)>,
}

impl Classes {
    /// A class for each tensor.
    pub fn new(graph: &Graph) -> Self {
        let (mut sets, mut entries) = (InPlaceUnificationTable::new(), Vec::new());
        let classes = (0..).zip(&graph.tensors).map(|(id, tensor)| {
            sets.new_key(());
            let level = graph
                .needed_until(tensor)
                .map(|end| (Position::BITS - end.saturating_sub(tensor.defined).leading_zeros()) as u8);
            let mut own = Entries::default();
            own.intervals.extend(level.map(|level| (level, tensor.defined, id)));
            entries.push(own);
            let (levels, read_only) =
                (level.map_or(0, |level| 1 << level), tensor.role.read_only.then_some(id as usize));
            Class {
                id,
                size: level.is_some().into(),
                levels,
                read_only,
                write: None,
                earliest: id as usize,
                confined: None,
            }
        });
        Self { classes: classes.collect(), sets, entries }
    }

    fn root(&mut self, tensor: TensorId) -> usize {
        self.sets.find(Key(tensor as u32)).0 as usize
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

    fn entries(&self, class: &Class) -> &Entries {
        &self.entries[class.id as usize]
    }

    /// What would go wrong if these classes were one, and had `write` too.
    pub fn conflict(
        &self,
        graph: &Graph,
        hazards: &mut Hazards,
        parts: &[Class],
        write: Option<OperandId>,
    ) -> Option<Conflict> {
        let at = |operand: OperandId| graph.operands[operand].at;
        if let Some(write) = write.or(parts.iter().find_map(|class| class.write))
            && let Some(tensor) = parts.iter().find_map(|class| class.read_only)
        {
            return Some(Conflict::ReadOnly { write: at(write), value: graph.tensors[tensor].value });
        }
        // The next iteration may write to what a loop carries.
        if let Some((_, reason)) = parts.iter().find_map(|class| class.confined.filter(|(from, _)| *from > 0))
            && let Some(tensor) = parts.iter().find_map(|class| class.read_only)
        {
            return Some(Conflict::Shared { needs_own: at(reason), value: graph.tensors[tensor].value });
        }
        let own = write.map(|write| (graph.operands[write].parallel_from, write));
        let earliest = parts.iter().map(|class| &graph.tensors[class.earliest]).min_by_key(|tensor| tensor.defined)?;
        let origin = write.map_or(Position::MAX, |write| graph.tensors[graph.operands[write].tensor].origin);
        let confinements = parts.iter().filter_map(|class| class.confined).map(|limit| (limit, earliest.defined));
        if let Some(((_, reason), _)) = confinements
            .chain(own.map(|own| (own, origin.min(earliest.defined))))
            .find(|((from, _), first)| first < from)
        {
            return Some(Conflict::Shared { needs_own: at(reason), value: earliest.value });
        }
        let own_hit = write.and_then(|write| parts.iter().find_map(|class| self.hit_by(graph, hazards, class, write)));
        let (write, read) = own_hit.or_else(|| {
            let mut pairs = parts.iter().enumerate().flat_map(|(at, a)| parts[at + 1..].iter().map(move |b| (a, b)));
            pairs.find_map(|(a, b)| {
                if a.size < b.size { self.clash(graph, hazards, a, b) } else { self.clash(graph, hazards, b, a) }
            })
        })?;
        Some(Conflict::ReadAfterWrite { write: at(write), read: at(read) })
    }

    /// The write, and a read of the class that it spoils.
    fn hit_by(
        &self,
        graph: &Graph,
        hazards: &mut Hazards,
        class: &Class,
        write: OperandId,
    ) -> Option<(OperandId, OperandId)> {
        let position = graph.operands[write].position;
        let remaining = std::iter::successors(Some(class.levels), |levels| Some(levels & levels.checked_sub(1)?));
        let levels = remaining.take_while(|levels| *levels != 0).map(|levels| levels.trailing_zeros() as u8);
        let mut candidates = levels.flat_map(|level| {
            let earliest = u64::from(position).saturating_sub(1 << level) as Position;
            self.entries(class).intervals.range((level, earliest, 0)..(level, position, 0))
        });
        candidates.find_map(|&(.., tensor)| {
            let tensor = &graph.tensors[tensor as usize];
            graph.needed_until(tensor).filter(|end| *end >= position)?;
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
        let (own, other_writes) = (self.entries(small), &self.entries(large).writes);
        let by_own_write = own.writes.iter().find_map(|&(_, write)| self.hit_by(graph, hazards, large, write as usize));
        if by_own_write.is_some() || other_writes.is_empty() {
            return by_own_write;
        }
        own.intervals.iter().find_map(|&(_, start, tensor)| {
            let tensor = &graph.tensors[tensor as usize];
            let end = graph.needed_until(tensor)?;
            let mut inside = other_writes.range((start + 1, 0)..).take_while(|(position, _)| *position <= end);
            inside.find_map(|&(_, write)| Some((write as usize, hazards.spoiled_read(tensor, write as usize)?)))
        })
    }

    pub fn add_write(&mut self, graph: &Graph, write: OperandId) {
        let operand = &graph.operands[write];
        let root = self.root(operand.tensor);
        let class = &mut self.classes[root];
        (class.size, class.write) = (class.size + 1, Some(write));
        self.entries[class.id as usize].writes.insert((operand.position, write as u32));
        self.confine(operand.tensor, operand.parallel_from, write);
    }

    /// Moves the smaller class's entries to the larger one.
    pub fn merge(&mut self, graph: &Graph, a: TensorId, b: TensorId) {
        let (first, second) = (self.of(a), self.of(b));
        if first.id == second.id {
            return;
        }
        let (small, large) = if first.size < second.size { (first, second) } else { (second, first) };
        let moved = std::mem::take(&mut self.entries[small.id as usize]);
        self.entries[large.id as usize].intervals.extend(moved.intervals);
        self.entries[large.id as usize].writes.extend(moved.writes);
        self.sets.union(Key(a as u32), Key(b as u32));
        let root = self.root(a);
        self.classes[root] = Class {
            id: large.id,
            size: small.size + large.size,
            levels: small.levels | large.levels,
            read_only: small.read_only.or(large.read_only),
            write: small.write.or(large.write),
            earliest: std::cmp::min_by_key(small.earliest, large.earliest, |tensor| graph.tensors[*tensor].defined),
            confined: small.confined.max(large.confined),
        };
    }
}
