//! The stock ops, as typed views. The `row` of a plain op is its [`HandleEffects`](crate::HandleEffects).

mod control;
mod extensions;
mod navigation;
mod rewriting;

pub use control::{
    Alternatives, CollectMatching, FailureMode, Foreach, ForeachMatch, Include, NamedSequence, Sequence, Yield,
};
pub use extensions::{
    BufferLoopHoisting, ConvertToLoops, EliminateEmptyTensors, EmptyTensorToAllocTensor, ForallToFor, Fuse,
    FuseIntoContainingOp, Generalize, HoistLoopInvariantSubsets, Interchange, LayoutChoice, LoopOutline, LoopPeel,
    LoopUnroll, Match, MatchInterface, OneShotBufferize, TileUsingFor, TileUsingForall,
};
pub use navigation::{
    Cast, EmitParamAsRemark, EmitRemarkAt, GetConsumersOfResult, GetDefiningOp, GetOperand, GetParentOp,
    GetProducerOfOperand, GetResult, GetType, MatchOperationEmpty, MatchOperationName, MatchParamCmpI, MergeHandles,
    NumAssociations, ParamConstant, Positions, Predicate, Print, Replicate, Select, SplitHandle, Verify,
};
pub use rewriting::{
    Annotate, ApplyCanonicalization, ApplyCse, ApplyDce, ApplyLicm, ApplyPatterns, ApplyRegisteredPass, InPlace,
};

pub(crate) const ALL: [&[&purlin_ir::OpDef]; 4] = [control::OPS, navigation::OPS, rewriting::OPS, extensions::OPS];
