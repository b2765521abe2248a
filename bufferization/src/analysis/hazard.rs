//! Whether one write, inside a tensor's interval, really harms that tensor.

use purlin_interfaces::{CompareSlices, region_reaches};
use purlin_ir::{Ir, Op};

use super::graph::{Graph, Operand, OperandId, Tensor};
use super::place::{Overlap, Place};
use super::timeline::may_branch_to;

/// The pairs that one decision may excuse. Past it, any hit is a conflict, which bounds the cost of a decision.
const BUDGET: u32 = 2048;

pub(super) struct Hazards<'a> {
    ir: &'a Ir,
    graph: &'a Graph,
    slices: &'a mut dyn CompareSlices,
    budget: u32,
}

/// How control gets from a write to a read without passing the definition of what is read.
#[derive(Clone, Copy, PartialEq)]
enum Path {
    None,
    Forward,
    AcrossIterations,
}

impl<'a> Hazards<'a> {
    pub fn new(ir: &'a Ir, graph: &'a Graph, slices: &'a mut dyn CompareSlices) -> Self {
        Self { ir, graph, slices, budget: BUDGET }
    }

    /// Starts a new decision. Each one that used up its budget halves that of the later ones.
    pub fn refill(&mut self, exhausted: &mut u32) {
        *exhausted += u32::from(self.budget == 0);
        self.budget = (BUDGET >> (*exhausted).min(6)).max(1);
    }

    /// A read of `tensor` that `write` would spoil if the two shared a buffer.
    pub fn spoiled_read(&mut self, tensor: &Tensor, write: OperandId) -> Option<OperandId> {
        let graph = self.graph;
        let writer = &graph.operands[write];
        if tensor.is_claim {
            let is_other = tensor.reads[0] != write
                && !(self.spend() && self.overlap(tensor.place, writer.touched, true) == Overlap::Apart);
            return is_other.then_some(tensor.reads[0]);
        }
        let mut later =
            tensor.reads.iter().copied().take_while(|read| graph.operands[*read].needed_until >= writer.position);
        later.find(|&read| !self.spend() || self.spoils(tensor, read, write))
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
        self.observes(reader, writer.touched, across)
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
    fn observes(&mut self, reader: &Operand, part: Place, across: bool) -> bool {
        let graph = self.graph;
        let seen = if reader.replaces { graph.tensors[reader.tensor].place } else { reader.touched };
        if self.overlap(part, seen, across) == Overlap::Apart {
            return false;
        }
        if reader.replaces && matches!(self.overlap(part, reader.touched, across), Overlap::Same | Overlap::Inside) {
            return false;
        }
        let passes_on = reader.replaces || !reader.role.reads && !reader.role.writes;
        let mut results = reader.aliases.iter().map(|alias| &graph.tensors[*alias]).filter(|alias| !alias.is_claim);
        match (results.next(), results.next()) {
            (Some(result), None) if passes_on && result.defined == reader.finished && !result.reads.is_empty() => {
                result.reads.iter().any(|read| !self.spend() || self.observes(&graph.operands[*read], part, across))
            }
            _ => true,
        }
    }

    fn path(&self, tensor: &Tensor, reader: &Operand, writer: &Operand) -> Path {
        let ir = self.ir;
        let (read, write) = (reader.at.user(ir), writer.at.user(ir));
        let home = tensor.value.parent_block(ir);
        let comes_round = self.graph.repeats_since(reader.repeat, tensor.origin).any(|repeat| {
            let around_write =
                |block: purlin_ir::Block| block.parent_region(ir)?.ancestor_of(ir, write)?.parent_block(ir);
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
fn may_follow(ir: &Ir, earlier: Op, later: Op, avoided: Option<purlin_ir::Block>) -> bool {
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
