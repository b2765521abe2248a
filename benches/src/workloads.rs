//! Which passes are raced on which inputs.

use crate::Shape;
use crate::shapes::*;

/// An input, and the command lines that are timed on it.
pub struct Workload {
    /// The name of the shape.
    pub name: &'static str,
    /// The input at a size.
    pub shape: Shape,
    /// Groups of runs, each given by its flags with spaces between them.
    pub runs: &'static [&'static [&'static str]],
}

const GENERAL: &[&str] = &[
    "",
    "--canonicalize",
    "--cse",
    "--sccp",
    "--int-range-optimizations",
    "--arith-unsigned-when-equivalent",
    "--remove-dead-values",
    "--control-flow-sink",
];
const SYMBOLS: &[&str] = &["--inline", "--symbol-dce", "--symbol-privatize"];
const SCF: &[&str] = &[
    "--loop-invariant-code-motion",
    "--loop-invariant-subset-hoisting",
    "--scf-for-loop-peeling",
    "--scf-for-loop-canonicalization",
    "--scf-for-to-while",
];
const TENSORS: &[&str] = &[
    "",
    "--canonicalize",
    "--cse",
    "--linalg-generalize-named-ops",
    "--resolve-shaped-type-result-dims",
    "--eliminate-empty-tensors",
    "--empty-tensor-to-alloc-tensor",
    BUFFERIZE,
];
const BUFFERS: &[&str] = &[
    "--buffer-hoisting",
    "--buffer-loop-hoisting",
    "--promote-buffers-to-stack",
    "--buffer-results-to-out-params=modify-public-functions",
    "--drop-equivalent-buffer-results",
    "--expand-realloc",
    "--ownership-based-buffer-deallocation",
    "--buffer-deallocation-pipeline",
    "--buffer-deallocation-pipeline --optimize-allocation-liveness --convert-bufferization-to-memref",
];
const FREES: &[&str] = &["--buffer-deallocation-simplification", "--bufferization-lower-deallocations"];
const AFFINE: &[&str] = &[
    "",
    "--canonicalize",
    "--lower-affine",
    "--affine-simplify-structures",
    "--affine-loop-normalize",
    "--affine-loop-invariant-code-motion",
    "--pass-pipeline=builtin.module(func.func(affine-loop-unroll))",
    "--affine-loop-tile=tile-size=8",
    "--affine-parallelize",
    "--affine-scalrep",
];
const INDICES: &[&str] = &[
    "--canonicalize",
    "--lower-affine",
    "--affine-expand-index-ops",
    "--affine-expand-index-ops-as-affine",
    "--pass-pipeline=builtin.module(func.func(affine-simplify-min-max))",
];
const FUSION: &[&str] = &[
    "--linalg-fuse-elementwise-ops",
    "--linalg-fold-unit-extent-dims",
    "--linalg-specialize-generic-ops",
    "--linalg-inline-scalar-operands",
    "--fold-tensor-subset-ops",
    "--convert-tensor-to-linalg",
    "--resolve-ranked-shaped-type-result-dims",
];
const POLYHEDRAL: &[&str] = &[
    "--affine-loop-fusion",
    "--affine-loop-coalescing",
    "--affine-raise-from-memref",
    "--normalize-memrefs",
    "--scf-parallel-loop-fusion",
    "--scf-parallel-loop-tiling=parallel-loop-tile-sizes=8",
    "--scf-for-loop-range-folding",
];
const EXPANSIONS: &[&str] = &[
    "--arith-expand",
    "--math-expand-ops",
    "--convert-complex-to-standard",
    "--reconcile-unrealized-casts",
    "--strip-debuginfo",
];
const BUFFERIZE: &str = "--one-shot-bufferize=bufferize-function-boundaries";
const LINALG_TO_LOOPS: &[&str] =
    &["--convert-linalg-to-loops", "--convert-linalg-to-affine-loops", "--convert-linalg-to-parallel-loops"];
const TO_BRANCHES: &[&str] = &["--convert-scf-to-cf"];

macro_rules! workloads {
    ($($shape:ident: $($runs:expr),*;)*) => {
        /// Every workload.
        pub const WORKLOADS: &[Workload] =
            &[$(Workload { name: stringify!($shape), shape: $shape, runs: &[$($runs),*] }),*];
    };
}

workloads! {
    one_function: GENERAL, &["--arith-int-range-narrowing=int-bitwidths-supported=8,16", "--emit-bytecode"];
    many_functions: GENERAL, SYMBOLS;
    call_chain: GENERAL, SYMBOLS;
    many_calls: GENERAL, SYMBOLS;
    many_blocks: GENERAL, BUFFERS;
    wide_switch: GENERAL;
    call_cycle: SYMBOLS, &[BUFFERIZE];
    deep_nests: GENERAL, SCF, TO_BRANCHES;
    many_uses: GENERAL, BUFFERS;
    many_operands: GENERAL, SYMBOLS, SCF, TO_BRANCHES, &[BUFFERIZE];
    tensor_layers: TENSORS;
    tensor_arithmetic: &["--convert-elementwise-to-linalg"];
    tiled_loops: TENSORS, SCF, &["--scf-for-loop-peeling=peel-front"];
    elementwise_layers: FUSION;
    sweeps: POLYHEDRAL;
    kernels: &["--pass-pipeline=builtin.module(func.func(affine-loop-unroll-jam))", "--affine-loop-coalescing"];
    compound_arithmetic: EXPANSIONS;
    stack_slots: &["--mem2reg", "--sroa"];
    strided_views: &["--expand-strided-metadata", "--fold-memref-alias-ops", "--memref-expand"];
    vector_kernels: &["--canonicalize", "--convert-vector-to-scf", "--lower-vector-mask", "--lower-vector-multi-reduction"];
    vectorizing_script: &["--transform-interpreter"];
    live_tiles: &[BUFFERIZE];
    conditional_frees: FREES, &["--scf-forall-to-for", "--scf-forall-to-parallel"];
    buffers: &["--canonicalize", "--cse"], LINALG_TO_LOOPS, BUFFERS, TO_BRANCHES;
    affine_nests: AFFINE;
    affine_body: AFFINE;
    apply_chain: AFFINE;
    index_chain: INDICES;
    bounded_sizes: &["--pass-pipeline=builtin.module(func.func(test-affine-reify-value-bounds))"];
    tiling_script: &["--transform-interpreter", "--transform-dialect-check-uses", "--transform-infer-effects"];
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_input_is_valid_and_grows_with_its_size() {
        for workload in super::WORKLOADS {
            let [small, large] = [50, 100].map(|size| {
                let (ir, root) = crate::parse(&(workload.shape)(size));
                purlin_ir::verify(&ir, root).unwrap_or_else(|error| panic!("{}", error.render(&ir, false)));
                root.walk(&ir).count()
            });
            assert!(2 * large > 3 * small, "{} has {small} and {large} ops", workload.name);
        }
    }
}
