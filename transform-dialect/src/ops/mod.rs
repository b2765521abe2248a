//! The stock ops, as typed views. The `row` of a plain op is its [`HandleEffects`](crate::HandleEffects).

mod control;
mod extensions;
mod loops;
mod matchers;
mod navigation;
mod patterns;
mod rewriting;
mod schedules;

pub use control::{
    Alternatives, CollectMatching, FailureMode, Foreach, ForeachMatch, Include, NamedSequence, Sequence, Yield,
};
pub use extensions::{
    BufferLoopHoisting, ConvertToLoops, EliminateEmptyTensors, EmptyTensorToAllocTensor, ForallToFor, Fuse,
    FuseIntoContainingOp, Generalize, HoistLoopInvariantSubsets, Interchange, LayoutChoice, LoopOutline, LoopPeel,
    LoopUnroll, Match, MatchInterface, OneShotBufferize, TileUsingFor, TileUsingForall,
};
pub use loops::{
    Coalesce, EraseDeadAllocAndStores, ForallToParallel, FuseSibling, MakeLoopIndependent, MakeMemrefLoopIndependent,
    MakeTensorLoopIndependent, MultiBuffer, PromoteIfOneIteration, SimplifyBoundedAffineOps, SimplifyMinMaxAffineOps,
    UnrollAndJam,
};
pub use matchers::{
    ClassifyContractionDims, ClassifyConvolutionDims, ElementalBitwidth, MatchStructured, NumInits, NumInputs,
    StructuredBody, StructuredCount, StructuredDim, StructuredInit, StructuredInput, StructuredOperand, StructuredRank,
    StructuredResult, StructuredYield,
};
pub use navigation::{
    Cast, EmitParamAsRemark, EmitRemarkAt, GetConsumersOfResult, GetDefiningOp, GetOperand, GetParentOp,
    GetProducerOfOperand, GetResult, GetType, MatchOperationEmpty, MatchOperationName, MatchParamCmpI, MergeHandles,
    NumAssociations, ParamConstant, Positions, Predicate, Print, Replicate, Select, SplitHandle, Verify,
};
pub use patterns::{
    AllocToAlloca, CastAwayLeadingOneDim, ContractionStrategy, DecomposeConcat, DecomposePackUnpack, DecomposePad,
    EraseUnnecessaryInputs, ExpandStridedMetadata, FoldMemrefAliasOps, FoldSubsetsIntoTransfers, FoldTensorEmpty,
    FoldTensorSubsetOps, FoldUnitDimsViaReshapes, FoldUnitDimsViaSlices, ForLoopCanonicalization, LowerBroadcast,
    LowerContraction, LowerMaskedTransfers, LowerMasks, LowerMultiReduction, LowerOuterProduct, LowerShapeCast,
    LowerTransfer, LowerTranspose, MergeConsecutiveSlices, PlainPatterns, ReassociativeReshapeFolding,
    ReductionStrategy, ReductionToContract, ResolveResultDims, TilingCanonicalization, TransferPermutationPatterns,
    TransferToScf, TransposeStrategy,
};
pub use rewriting::{
    Annotate, ApplyCanonicalization, ApplyCse, ApplyDce, ApplyLicm, ApplyPatterns, ApplyRegisteredPass, InPlace,
};
pub use schedules::{
    BufferizeToAllocation, ConvertConv2dToImg2col, CopyToMemref, Decompose, DecomposeInterface, EliminateEmptyInputs,
    HoistRedundantVectorTransfers, LowerPack, LowerUnpack, Pack, PackTranspose, Pad, Promote, Rewrite,
    RewriteInDestinationPassingStyle, Scalarize, Specialize, Split, SplitReduction, TileReductionUsingFor,
    TileReductionUsingForall, Vectorize, VectorizeChildren,
};

pub(crate) const ALL: [&[&purlin_ir::OpDef]; 8] = [
    control::OPS,
    navigation::OPS,
    rewriting::OPS,
    extensions::OPS,
    loops::OPS,
    matchers::OPS,
    patterns::OPS,
    schedules::OPS,
];
