//! The one kind of edge that branches, regions and calls all become.

use std::ops::Range;

use purlin_ir::{Block, Ir, Op, Use, Value};

/// Where an edge leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// To the start of a block, whose arguments are its inputs.
    Block(Block),
    /// To just after an op with regions or a call, whose results are its inputs.
    After(Op),
}

impl Target {
    /// The values that are defined on arrival.
    pub fn inputs(self, ir: &Ir) -> &[Value] {
        match self {
            Target::Block(block) => block.arguments(ir),
            Target::After(op) => op.results(ir),
        }
    }
}

/// Why control may take an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    /// It goes to the source's successor at this position.
    Branch(usize),
    /// The [`RegionBranch`](purlin_interfaces::RegionBranch) model of this op says so.
    Region(Op),
    /// It enters a function.
    Call,
    /// It returns from a function to one of its calls.
    Return,
    /// It enters a region of an op that has no model, at any time and any number of times.
    Opaque,
}

/// A way for control to pass from an op to somewhere other than the next op.
#[derive(Clone, Debug)]
pub struct Edge {
    /// A terminator, a call, or an op with regions.
    pub source: Op,
    /// Where control arrives.
    pub target: Target,
    /// What makes it an edge.
    pub kind: EdgeKind,
    /// The positions of the source's operands that travel along.
    pub operands: Range<usize>,
    /// The position of the input that receives the first of them.
    pub first_input: usize,
}

impl Edge {
    /// Each input of the target, with the operand that it receives, if any does.
    pub fn flows<'ir>(&self, ir: &'ir Ir) -> impl Iterator<Item = (Option<Use>, Value)> + use<'ir> {
        let edge = self.clone();
        self.target.inputs(ir).iter().enumerate().map(move |(position, &input)| (edge.operand_for(ir, position), input))
    }

    /// The operand that the input at a position receives.
    pub fn operand_for(&self, ir: &Ir, input: usize) -> Option<Use> {
        let position = self.operands.start + input.checked_sub(self.first_input)?;
        self.operands.contains(&position).then(|| self.source.operand_use(ir, position))
    }

    /// The input that receives the operand at a position.
    pub fn input_for(&self, ir: &Ir, operand: usize) -> Option<Value> {
        self.operands
            .contains(&operand)
            .then(|| self.target.inputs(ir)[self.first_input + operand - self.operands.start])
    }
}
