//! The `transform.bufferization` ops.

use purlin_bufferization::{Analysis, Annotations, Layout, Options};
use purlin_bufferization_ops::AllocTensor;
use purlin_interfaces::Function;
use purlin_ir::builtin::Module;
use purlin_ir::{Context, Ir, Op, Result, Rewriter, Values};
use rustc_hash::FxHashSet;

use crate::ops::*;
use crate::{Failure, Outcome, Step};

pub(super) fn register(ctx: &mut Context) {
    purlin_bufferization::register(ctx);
    super::attach(
        ctx,
        &[
            (BufferLoopHoisting::DEF, &|step: &mut Step| {
                on_each(step, purlin_bufferization::hoist_allocations_from_loops)
            }),
            (EliminateEmptyTensors::DEF, &|step: &mut Step| {
                on_each(step, purlin_bufferization::eliminate_empty_tensors)
            }),
            (EmptyTensorToAllocTensor::DEF, &empty_to_alloc_tensor),
            (OneShotBufferize::DEF, &one_shot_bufferize),
        ],
    );
}

fn on_each(step: &mut Step, run: fn(&mut Rewriter, Op)) -> Outcome {
    step.for_each_target(|step, target| {
        run(step.rw, target);
        Ok(())
    })
}

fn empty_to_alloc_tensor(step: &mut Step) -> Outcome {
    step.for_each_target(|step, empty| {
        let (ty, sizes) = (empty.result(step, 0).ty(step), Values::from_slice(empty.operands(step)));
        let allocation = Op::from(AllocTensor::build(step.rw, ty, &sizes, None, None));
        step.rw.replace_op_with(empty, allocation);
        step.give(0, [allocation]);
        Ok(())
    })
}

fn read_options(ir: &Ir, op: OneShotBufferize) -> Options {
    Options {
        function_boundaries: op.bufferize_function_boundaries(ir),
        boundary_layout: match op.function_boundary_type_conversion(ir) {
            None | Some(LayoutChoice::Infer) => Layout::Infer,
            Some(LayoutChoice::Identity) => Layout::Identity,
            Some(LayoutChoice::FullyDynamic) => Layout::FullyDynamic,
        },
        allow_unknown_ops: op.allow_unknown_ops(ir),
        check_parallel_regions: op.check_parallel_regions(ir),
        ..Options::default()
    }
}

fn bufferize(rw: &mut Rewriter, op: OneShotBufferize, target: Op, options: &Options) -> Result {
    if op.test_analysis_only(rw) {
        let (conflicts, alias_sets) = (op.print_conflicts(rw), op.dump_alias_sets(rw));
        let annotations = Annotations { summaries: options.function_boundaries, conflicts, alias_sets };
        let analysis = Analysis::new(rw, target, options)?;
        purlin_bufferization::annotate(rw, target, &analysis, annotations);
        return Ok(());
    }
    let copies = |ir: &Ir| target.walk(ir).filter(|op| op.is::<purlin_memref::CopyBuffer>(ir)).collect::<Vec<_>>();
    let written_by_hand = FxHashSet::from_iter(copies(rw));
    purlin_bufferization::bufferize(rw, target, options)?;
    if op.memcpy_op(rw) == "linalg.copy" {
        for copy in copies(rw).into_iter().filter(|copy| !written_by_hand.contains(copy)) {
            let (from, to) = (copy.operand(rw, 0), copy.operand(rw, 1));
            rw.before(copy);
            purlin_linalg::CopyElements::of(rw, from, to);
            rw.erase_op(copy);
        }
    }
    Ok(())
}

fn one_shot_bufferize(step: &mut Step) -> Outcome {
    let op = OneShotBufferize(step.op);
    let options = read_options(step, op);
    step.try_each_target(|step, target| {
        let is_function = Function::of(step, target).is_some();
        if !target.is::<Module>(step) && (options.function_boundaries || !is_function) {
            let wanted = if options.function_boundaries { "a module" } else { "a module or a function" };
            return Err(step.wrong_kind(target, wanted));
        }
        bufferize(step.rw, op, target, &options).map_err(|error| Failure::caused_by(error, "failed to bufferize"))?;
        step.give(0, [target]);
        Ok(())
    })
}
