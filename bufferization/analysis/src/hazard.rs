//! Whether one write, inside a tensor's interval, really harms that tensor.

use purlin_interfaces::{CompareSlices, region_reaches};
use purlin_ir::Limit;
use purlin_ir::{Block, Ir, Op, Region};
use rustc_hash::FxHashSet;

use crate::graph::{Graph, Operand, OperandId, Tensor, TensorId};
use crate::index::Tile;
use crate::place::{Overlap, Place};
use crate::tiles::Tiles;
use crate::timeline::may_branch_to;

/// The pairs of a read and a write that are examined for one operand. Past it, the operand gets a new buffer.
const EXCUSED_PAIRS: Limit = Limit::new("excused-pairs", 256);

pub(crate) struct Hazards<'a> {
    ir: &'a Ir,
    graph: &'a Graph,
    tiles: &'a Tiles,
    slices: &'a mut dyn CompareSlices,
    /// The pairs that the current decision has examined.
    examined: usize,
    /// The written operands that get a new buffer, and so are read only just before their op.
    copied: FxHashSet<OperandId>,
}

/// How control gets from a write to a read without passing the definition of what is read.
#[derive(Clone, Copy, PartialEq)]
enum Path {
    None,
    Forward,
    AcrossIterations,
}

impl<'a> Hazards<'a> {
    pub fn new(ir: &'a Ir, graph: &'a Graph, tiles: &'a Tiles, slices: &'a mut dyn CompareSlices) -> Self {
        Self { ir, graph, tiles, slices, examined: 0, copied: FxHashSet::default() }
    }

    pub fn start_decision(&mut self) {
        self.examined = 0;
    }

    pub fn note_copy(&mut self, operand: OperandId) {
        self.copied.insert(operand);
    }

    /// The tile that holds a place.
    pub fn tile(&self, place: Place) -> Option<&'a Tile> {
        self.tiles.of(self.graph, place)
    }

    /// A read of a tensor that `write` would spoil if the two shared a buffer.
    pub fn spoiled_read(&mut self, id: TensorId, write: OperandId) -> Option<OperandId> {
        let graph = self.graph;
        let (tensor, writer) = (&graph.tensors[id], &graph.operands[write]);
        graph.lifetime(id).filter(|lifetime| lifetime.contains(&writer.position))?;
        if tensor.is_claim {
            let is_other = tensor.reads[0] != write
                && !(self.spend() && self.overlap(tensor.place, writer.touched, true) == Overlap::Apart);
            return is_other.then_some(tensor.reads[0]);
        }
        let (index, tile) = (self.tiles.reads_of(id), self.tile(writer.touched));
        let is_later = |read: &OperandId| graph.operands[*read].needed_until >= writer.position;
        let mut is_spoiled = |read: &OperandId| !self.spend() || self.spoils(tensor, *read, write);
        match index {
            Some(index) => index.find_map(&(writer.position..=writer.position), tile, |read| {
                Some(read).filter(is_later).filter(&mut is_spoiled)
            }),
            None => tensor.reads.iter().copied().take_while(is_later).find(is_spoiled),
        }
    }

    /// Returns whether another pair may be examined.
    fn spend(&mut self) -> bool {
        self.examined += 1;
        EXCUSED_PAIRS.allows(self.examined)
    }

    fn overlap(&mut self, a: Place, b: Place, across_iterations: bool) -> Overlap {
        let slices: Option<&mut dyn CompareSlices> = if across_iterations { None } else { Some(&mut *self.slices) };
        self.graph.places.overlap(self.ir, a, b, slices)
    }

    fn spoils(&mut self, tensor: &Tensor, read: OperandId, write: OperandId) -> bool {
        let writer = &self.graph.operands[write];
        let (ir, reader) = (self.ir, &self.graph.operands[read]);
        let is_excused_by = |side: &Operand| {
            let model = side.at.user(ir).model::<dyn crate::BufferRoles>(ir).filter(|_| side.is_modelled);
            model.is_some_and(|model| model.is_no_conflict(ir, reader.at, writer.at))
        };
        if is_excused_by(reader) || is_excused_by(writer) {
            return false;
        }
        match self.path(tensor, &self.graph.operands[read], writer) {
            Path::None => false,
            Path::AcrossIterations => self.observes(read, writer.touched, true),
            Path::Forward => {
                let is_harmless = read == write
                    || self.is_in_step(tensor, read, write)
                    || self.is_copied_first(read, write)
                    || self.writes_back(tensor, write);
                !is_harmless && self.observes(read, writer.touched, false)
            }
        }
    }

    /// An op that reads each element just before it writes the same one does not harm itself.
    ///
    /// ```mlir
    /// %r = linalg.exp ins(%t) outs(%t)
    /// ```
    fn is_in_step(&mut self, tensor: &Tensor, read: OperandId, write: OperandId) -> bool {
        let [reader, writer] = [read, write].map(|id| &self.graph.operands[id]);
        reader.position == writer.position
            && reader.role.elementwise
            && writer.role.elementwise
            && self.overlap(tensor.place, writer.touched, false) == Overlap::Same
    }

    /// An operand that is copied is read before its op writes anything.
    ///
    /// ```mlir
    /// scf.for ... iter_args(%a = %t, %b = %t)    // Once %a has a copy, %b can have the buffer of %t.
    /// ```
    fn is_copied_first(&self, read: OperandId, write: OperandId) -> bool {
        self.graph.operands[read].position == self.graph.operands[write].position && self.copied.contains(&read)
    }

    /// Inserting a tensor where it already is changes nothing.
    ///
    /// ```mlir
    /// %part = tensor.extract_slice %t[4] [4] [1]
    /// %new = linalg.exp ins(%part) outs(%part)
    /// %r = tensor.insert_slice %new into %t[4] [4] [1]    // %new is still intact after this.
    /// ```
    fn writes_back(&mut self, tensor: &Tensor, write: OperandId) -> bool {
        let writer = &self.graph.operands[write];
        writer.role.replacement == Some(tensor.value) && self.is_already_at(tensor.place, writer.touched)
    }

    /// Whether copying between two places of one size changes nothing: one holds the other, in the same order.
    fn is_already_at(&mut self, source: Place, target: Place) -> bool {
        let ascends = [source, target].iter().all(|place| self.graph.places.ascends(*place));
        [(source, target), (target, source)].into_iter().any(|(inner, outer)| match self.overlap(inner, outer, false) {
            Overlap::Same => true,
            overlap => overlap == Overlap::Inside && ascends,
        })
    }

    /// Whether any element of `part` of an operand's contents can matter. An op that only passes contents on, to a
    /// view or around what it replaces, leaves that to the readers of its result.
    ///
    /// ```mlir
    /// %new = linalg.fill outs(%first_half_of_t)
    /// %x = tensor.extract_slice %t[4] [4] [1]             // Reads only the other half.
    /// %r = tensor.insert_slice %new into %t[0] [4] [1]    // Replaces what the fill has changed.
    /// ```
    fn observes(&mut self, mut read: OperandId, part: Place, across: bool) -> bool {
        let graph = self.graph;
        if self.overlap(part, graph.seen_by(read), across) == Overlap::Apart {
            return false;
        }
        match self.tiles.chain_of(read).zip(self.tile(part)).filter(|(chain, tile)| chain.root == tile.root) {
            Some((chain, tile)) => {
                for link in chain.by_tile.meeting(&tile.indices).filter(|link| *link >= read) {
                    if !self.spend() {
                        return true;
                    } else if self.replaces(link, part, across) {
                        return false;
                    }
                }
                read = chain.last;
            }
            None if self.replaces(read, part, across) => return false,
            None => {}
        }
        let reads = graph.passed_on_by(read).map_or(&[][..], |result| &graph.tensors[result].reads);
        reads.is_empty() || reads.iter().any(|&read| !self.spend() || self.observes(read, part, across))
    }

    /// Whether an operand's op overwrites all of `part` without looking at it.
    fn replaces(&mut self, operand: OperandId, part: Place, across: bool) -> bool {
        let operand = &self.graph.operands[operand];
        operand.replaces && matches!(self.overlap(part, operand.touched, across), Overlap::Same | Overlap::Inside)
    }

    /// Whether a later read is in another region of an op around the write, which control cannot get to from there.
    /// It takes time for the depth of the write only.
    fn are_exclusive(&self, write: Op, reader: &Operand) -> bool {
        let ir = self.ir;
        let ends_before =
            |region: &Region| self.graph.region_ends.get(region).is_some_and(|&end| end < reader.position);
        let left = write.ancestors(ir).map_while(|op| op.parent_region(ir)).take_while(ends_before).last();
        left.is_some_and(|left| {
            let siblings = left.parent_op(ir).map_or(&[][..], |op| op.regions(ir));
            let holder = siblings.get(siblings.partition_point(ends_before));
            holder.is_some_and(|&holder| !region_reaches(ir, left, holder))
        })
    }

    /// In a loop, a write can reach a read that is above it:
    ///
    /// ```mlir
    /// scf.for ... {
    ///   %x = tensor.extract %t[%i]
    ///   %r = tensor.insert %y into %t[%j]    // The next iteration would see %y.
    /// }
    /// ```
    ///
    /// A write in one branch of a conditional does not reach a read in the other.
    fn path(&self, tensor: &Tensor, reader: &Operand, writer: &Operand) -> Path {
        let ir = self.ir;
        let (read, write) = (reader.at.user(ir), writer.at.user(ir));
        let home = tensor.value.parent_block(ir);
        let comes_round = self.graph.repeats_since(reader.repeat, tensor.origin).any(|repeat| {
            let around_write = |block: Block| block.parent_region(ir)?.ancestor_of(ir, write)?.parent_block(ir);
            (repeat.span.start..=repeat.span.end).contains(&writer.position)
                && repeat
                    .block
                    .is_none_or(|block| around_write(block).is_none_or(|from| may_branch_to(ir, from, block, home)))
        });
        if comes_round {
            Path::AcrossIterations
        } else if writer.position < reader.finished
            && !self.are_exclusive(write, reader)
            && may_follow(ir, write, read, home)
        {
            Path::Forward
        } else {
            Path::None
        }
    }
}

/// Whether `later`, which has the higher position, may run after `earlier` in one run of the op around both.
fn may_follow(ir: &Ir, earlier: Op, later: Op, avoided: Option<Block>) -> bool {
    if earlier.parent_block(ir) == later.parent_block(ir) {
        return true;
    }
    let siblings = earlier
        .ancestors(ir)
        .find_map(|a| later.ancestors(ir).find(|b| b.parent_op(ir) == a.parent_op(ir)).map(|b| [a, b]));
    let Some([Some(from), Some(to)]) = siblings.map(|ops| ops.map(|op| op.parent_block(ir))) else { return true };
    match [from, to].map(|block| block.parent_region(ir)) {
        [Some(first), Some(second)] if first != second => region_reaches(ir, first, second),
        _ => from == to || may_branch_to(ir, from, to, avoided),
    }
}
