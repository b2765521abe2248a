//! Whether one write, inside a tensor's interval, really harms that tensor.

use purlin_interfaces::{CompareSlices, region_reaches};
use purlin_ir::{Block, Ir, Op};

use crate::graph::{Graph, Operand, OperandId, Tensor, TensorId};
use crate::index::Tile;
use crate::place::{Overlap, Place};
use crate::tiles::Tiles;
use crate::timeline::may_branch_to;

/// The pairs that one decision may excuse. Past it, any hit is a conflict, which bounds the cost of a decision.
const BUDGET: u32 = 2048;

pub(crate) struct Hazards<'a> {
    ir: &'a Ir,
    graph: &'a Graph,
    tiles: &'a Tiles,
    slices: &'a mut dyn CompareSlices,
    budget: u32,
    /// How many decisions have used up their budget.
    exhausted: u32,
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
        Self { ir, graph, tiles, slices, budget: BUDGET, exhausted: 0 }
    }

    /// Starts a new decision. Each one that used up its budget halves that of the later ones.
    pub fn refill(&mut self) {
        self.exhausted += u32::from(self.budget == 0);
        self.budget = BUDGET >> self.exhausted.min(6);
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

    fn spend(&mut self) -> bool {
        self.budget = self.budget.saturating_sub(1);
        self.budget > 0
    }

    fn overlap(&mut self, a: Place, b: Place, across_iterations: bool) -> Overlap {
        let slices: Option<&mut dyn CompareSlices> = if across_iterations { None } else { Some(&mut *self.slices) };
        self.graph.places.overlap(self.ir, a, b, slices)
    }

    fn spoils(&mut self, tensor: &Tensor, read: OperandId, write: OperandId) -> bool {
        let (reader, writer) = (&self.graph.operands[read], &self.graph.operands[write]);
        let across = match self.path(tensor, reader, writer) {
            Path::None => return false,
            path => path == Path::AcrossIterations,
        };
        if !across {
            let in_step = reader.position == writer.position && reader.role.elementwise && writer.role.elementwise;
            if read == write
                || in_step && self.overlap(tensor.place, writer.touched, false) == Overlap::Same
                || writer.role.replacement == Some(tensor.value) && self.is_already_at(tensor.place, writer.touched)
            {
                return false;
            }
        }
        self.observes(read, writer.touched, across)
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
        } else if writer.position < reader.finished && may_follow(ir, write, read, home) {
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
