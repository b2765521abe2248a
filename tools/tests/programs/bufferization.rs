//! Bufferization keeps results in every order of analysis, and deallocation leaks nothing.

use crate::harness::keep_meaning;

const SHUFFLED: &str =
    "one-shot-bufferize{bufferize-function-boundaries analysis-heuristic=fuzzer analysis-fuzzer-seed={seed}}";

const PLACEMENT: &str =
    "buffer-hoisting, buffer-loop-hoisting, promote-buffers-to-stack, optimize-allocation-liveness, plan-memory";

keep_meaning! {
    the_whole_job: Tensors, "tensors-to-buffers";
    the_whole_job_with_donated_arguments_and_a_plan: Tensors, "tensors-to-buffers{donate-arguments}, plan-memory";
    the_whole_job_on_branches: SequentialTensors, "convert-scf-to-cf, tensors-to-buffers";
    any_order: Tensors, &format!("{SHUFFLED}, buffer-deallocation-pipeline");
    any_order_on_branches: SequentialTensors, &format!("convert-scf-to-cf, {SHUFFLED}, buffer-deallocation-pipeline");
    top_down_after_eliminating_empties: Tensors,
        "cse, eliminate-empty-tensors, one-shot-bufferize{bufferize-function-boundaries analysis-heuristic=top-down}";
    copy_before_write: Tensors, "one-shot-bufferize{bufferize-function-boundaries copy-before-write}";
    inside_functions_only: Tensors, "empty-tensor-to-alloc-tensor, one-shot-bufferize";
    deallocation: Buffers, "ownership-based-buffer-deallocation";
    deallocation_on_branches: Buffers, "convert-scf-to-cf, ownership-based-buffer-deallocation";
    deallocation_of_its_own_output: Buffers, "buffer-deallocation-pipeline, buffer-deallocation-pipeline, optimize-allocation-liveness";
    hoisting: Buffers, "buffer-loop-hoisting, buffer-hoisting, promote-buffers-to-stack, buffer-deallocation-pipeline";
    hoisting_on_branches: Buffers, "convert-scf-to-cf, buffer-hoisting, promote-buffers-to-stack";
    placement_after_deallocation: Buffers, &format!("buffer-deallocation-pipeline, {PLACEMENT}");
    placement_after_deallocation_on_branches: Buffers,
        &format!("convert-scf-to-cf, ownership-based-buffer-deallocation, {PLACEMENT}");
    results_as_arguments_after_deallocation: Buffers,
        "ownership-based-buffer-deallocation, buffer-results-to-out-params{hoist-static-allocs}";
    results_as_arguments: Tensors,
        "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}, \
         drop-equivalent-buffer-results, buffer-results-to-out-params{hoist-static-allocs}, convert-bufferization-to-memref";
}
