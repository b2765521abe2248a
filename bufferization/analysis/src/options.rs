//! The choices that bufferization leaves open.

use std::sync::Arc;

use purlin_interfaces::Function;
use purlin_ir::{Ir, Op};

use crate::BufferRoles;

/// The order in which operands get the chance to be bufferized in place. Every order gives a correct program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// From the last op to the first.
    #[default]
    BottomUp,
    /// From the first op to the last.
    TopDown,
    /// First the chains that end in a region's terminator, and then bottom-up.
    FromTerminators,
    /// Shuffled with this seed, for testing.
    Random(u64),
}

/// The layout of a memref whose producer is out of sight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Fully dynamic for arguments, and as exact as the body allows for results.
    Infer,
    /// Contiguous, row by row.
    Identity,
    /// Any strides and any offset.
    FullyDynamic,
}

purlin_ir::option_choices!(Layout {
    "infer-layout-map" => Infer,
    "identity-layout-map" => Identity,
    "fully-dynamic-layout-map" => FullyDynamic,
});

/// Where a new buffer's memory space comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MemorySpace {
    /// From the op, or else it is the default space.
    #[default]
    Default,
    /// From the op, or else it is an error.
    MustInfer,
    /// From the op, or else from the tensor type's encoding.
    Encoding,
}

/// A test of ops.
#[derive(Clone)]
pub struct OpFilter(Arc<OpTest>);

type OpTest = dyn Fn(&Ir, Op) -> bool + Send + Sync;

impl OpFilter {
    /// The ops that `accepts` picks.
    pub fn new(accepts: impl Fn(&Ir, Op) -> bool + Send + Sync + 'static) -> Self {
        Self(Arc::new(accepts))
    }
}

impl std::fmt::Debug for OpFilter {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("OpFilter")
    }
}

/// How bufferization works. The default is that of `--one-shot-bufferize`.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether signatures and calls are bufferized too.
    pub function_boundaries: bool,
    /// Whether modules inside the root are bufferized too.
    pub nested_modules: bool,
    /// The layout of tensors in signatures.
    pub boundary_layout: Layout,
    /// Whether a function that others can call may write to an argument that has no `bufferization.writable` mark.
    pub writable_public_arguments: bool,
    /// The layout of the buffer of a tensor that stays a tensor.
    pub unknown_layout: Layout,
    /// Whether ops with no model stay on tensors instead of being errors.
    pub allow_unknown_ops: bool,
    /// If not empty, only ops of these dialects are bufferized.
    pub dialects: Vec<String>,
    /// If set, only the ops that it accepts are bufferized.
    #[doc(alias = "OpFilter")]
    pub filter: Option<OpFilter>,
    /// Whether every write goes to a new buffer, with no analysis.
    pub copy_before_write: bool,
    /// Functions in which every write goes to a new buffer.
    pub unanalysed_functions: Vec<String>,
    /// Whether iterations of a parallel loop are kept from writing to one buffer.
    pub check_parallel_regions: bool,
    /// The order of the analysis.
    pub order: Order,
    /// Where memory spaces come from.
    pub memory_space: MemorySpace,
    /// The alignment of new buffers in bytes; 0 for none.
    pub alignment: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            function_boundaries: false,
            nested_modules: true,
            boundary_layout: Layout::Infer,
            writable_public_arguments: true,
            unknown_layout: Layout::FullyDynamic,
            allow_unknown_ops: false,
            dialects: Vec::new(),
            filter: None,
            copy_before_write: false,
            unanalysed_functions: Vec::new(),
            check_parallel_regions: true,
            order: Order::BottomUp,
            memory_space: MemorySpace::Default,
            alignment: 64,
        }
    }
}

impl Options {
    /// Whether the options let an op be bufferized.
    pub fn allows(&self, ir: &Ir, op: Op) -> bool {
        let is_boundary = || {
            let returns = op.has(ir, purlin_ir::Traits::RETURN_LIKE)
                && op.parent_op(ir).is_some_and(|p| Function::of(ir, p).is_some());
            returns || Function::of(ir, op).is_some() || op.model::<dyn purlin_interfaces::Call>(ir).is_some()
        };
        (self.dialects.is_empty() || self.dialects.iter().any(|dialect| dialect == op.dialect(ir)))
            && self.filter.as_ref().is_none_or(|filter| filter.0(ir, op))
            && (self.function_boundaries || !is_boundary())
            // A terminator hands its operands to its parent's values, so it changes only if the parent does.
            && (!op.has(ir, purlin_ir::Traits::TERMINATOR) || op.parent_op(ir).is_none_or(|parent| self.model(ir, parent).is_some()))
    }

    /// Whether an op is bufferized apart from the code around it, or not at all.
    pub fn is_own_scope(&self, ir: &Ir, op: Op) -> bool {
        Function::of(ir, op).is_some() || !self.nested_modules && op.has(ir, purlin_ir::Traits::SYMBOL_TABLE)
    }

    /// The op's model, if it has one and is to be bufferized.
    pub fn model(&self, ir: &Ir, op: Op) -> Option<&'static dyn BufferRoles> {
        op.model::<dyn BufferRoles>(ir).filter(|_| self.allows(ir, op))
    }
}
