//! What an op tells the analysis about itself.

use purlin_interfaces::Slice;
use purlin_ir::{Ir, Op, Result, Use, Value};
use smallvec::SmallVec;

use crate::Summaries;

/// How a value's memory relates to that of an operand that is bufferized in place.
#[derive(Clone, Debug, PartialEq)]
pub enum Relation {
    /// It is the same buffer, with the same indices.
    Same,
    /// It is this part of the buffer.
    Slice(Box<Slice>),
    /// It has the same elements in the same order, under another shape.
    Reshape,
    /// It is the operand's buffer on some paths, with the same indices, and another such operand's on all others.
    Choice,
    /// It may share memory with the operand in any way.
    Maybe,
}

/// What an op does with one tensor operand's buffer.
#[derive(Clone, Debug, Default)]
pub struct OperandRole {
    /// Whether the op needs the contents. Passing them on to an alias is not a read.
    pub reads: bool,
    /// Whether the op changes the buffer.
    pub writes: bool,
    /// Whether the op frees the buffer. If another tensor still needs it, the op gets a new one to free instead.
    pub frees: bool,
    /// The results or block arguments that may share the buffer.
    pub aliases: SmallVec<[(Value, Relation); 1]>,
    /// The only part that the op touches. A write must replace all of it, and needs the rest only to pass it on.
    pub part: Option<Box<Slice>>,
    /// For such a write, the value that it copies into the part.
    pub replacement: Option<Value>,
    /// Whether the op touches each element once, at the same indices as in its other elementwise operands.
    pub elementwise: bool,
    /// Whether a copy of the operand would change the op's meaning.
    pub must_be_in_place: bool,
    /// For a loop's init or a value that its body yields: the arguments and results that take over the buffer.
    pub carried_to: SmallVec<[Value; 2]>,
}

impl OperandRole {
    /// An operand that is only read.
    pub fn read() -> Self {
        Self { reads: true, ..Self::default() }
    }

    /// An operand that is neither read nor written, and of which `value` is a view.
    pub fn view(value: Value, relation: Relation) -> Self {
        Self { aliases: [(value, relation)].into(), ..Self::default() }
    }

    /// An operand that is updated to become `result`. If the op `reads` nothing of it, it must write every element.
    pub fn destination(result: Value, reads: bool) -> Self {
        Self { reads, writes: true, ..Self::view(result, Relation::Same) }
    }
}

/// What is known of a tensor that an op defines, as a result or as an argument of one of its blocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct ValueRole {
    /// Whether nothing may write to its buffer.
    pub read_only: bool,
    /// Whether its contents mean nothing, so that they never need to be kept or copied.
    pub undefined: bool,
    /// Another result of the op that may share its buffer.
    pub shares_with: Option<Value>,
}

/// What an op on tensors would do with their buffers. By default it reads its operands, and its results are new.
#[doc(alias = "BufferizableOpInterface")]
pub trait BufferRoles: Sync {
    /// What the op does with a tensor operand.
    fn operand_role(&self, _ir: &Ir, _summaries: &Summaries, _operand: Use) -> OperandRole {
        OperandRole::read()
    }

    /// What is known of a tensor that the op defines. One that aliases no operand has a buffer of its own.
    fn value_role(&self, _ir: &Ir, _summaries: &Summaries, _value: Value) -> ValueRole {
        ValueRole::default()
    }

    /// Whether a write cannot harm a read, though they may be of one buffer and the read may come later. It is asked of
    /// the ops of both.
    #[doc(alias = "isNotConflicting")]
    fn is_no_conflict(&self, _ir: &Ir, _read: Use, _write: Use) -> bool {
        false
    }

    /// Checks the op against the finished analysis. `is_in_place` answers for any tensor operand of the function.
    fn check(&self, _ir: &Ir, _op: Op, _is_in_place: &dyn Fn(Use) -> bool) -> Result {
        Ok(())
    }
}

purlin_interfaces::interface!(BufferRoles);
