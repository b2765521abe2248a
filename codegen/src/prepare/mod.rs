//! From any stock ops to those that the emitter knows. Each step keeps the meaning, so the interpreter can check it.

mod memory;
mod printing;
mod ranks;
mod scalars;
mod sizes;
mod vectors;

use purlin_bufferization_ops::{MaterializeInDestination, ToTensor};
use purlin_dataflow::Origins;
use purlin_func::{Call, Func};
use purlin_ir::{Ir, Op, OpState, Result, Rewriter, Type, Value};
use purlin_linalg::{Softmax, Structured};
use purlin_lowering::{LoopKind, expand_ops, expand_view, structured_to_loops};
use purlin_memref as memref;
use purlin_passes::{GreedyOptions, apply_patterns};
use tracing::info_span;

use crate::{Options, Target, schedule};

/// Who chose the buffers of a prepared module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffers {
    /// The module had only values. No op's operands overlap, and constants and arguments are never written.
    Compiler,
    /// It had memrefs of its own.
    Program,
}

/// Whether any value or signature in `root` has a type that passes a test.
pub(crate) fn mentions(ir: &Ir, root: Op, test: impl Fn(Type) -> bool) -> bool {
    root.walk(ir).any(|op| {
        let signature =
            op.cast::<Func>(ir).map(|function| function.argument_types(ir).iter().chain(function.result_types(ir)));
        let values = op.results(ir).iter().chain(op.blocks(ir).flat_map(|block| block.arguments(ir)));
        values.map(|value| value.ty(ir)).chain(signature.into_iter().flatten().copied()).any(&test)
    })
}

/// Lowers a module, on tensors or on memrefs, to branches, numbers, vectors of one row and strided memrefs.
pub fn prepare(rw: &mut Rewriter, root: Op, options: &Options) -> Result<Buffers> {
    sizes::check(rw, root)?;
    let buffers = if mentions(rw, root, |ty| ty.is_memref(rw)) { Buffers::Program } else { Buffers::Compiler };
    let has = |ir: &Ir, dialect: &str| root.walk(ir).any(|op| op.dialect(ir) == dialect);
    bufferize(rw, root, buffers, options.target)?;
    if options.target.stands_alone {
        printing::define_printers(rw, root);
    }
    if has(rw, "vector") {
        vectors::simplify(rw, root);
    }
    info_span!("loops").in_scope(|| {
        memory::simplify_copies(rw, root);
        keep_reorderable_ops(rw, root, buffers);
        if has(rw, "affine") { purlin_lowering::lower_affine(rw, root) } else { Ok(()) }
    })?;
    if has(rw, "vector") {
        apply_patterns(rw, root, &purlin_lowering::vector::row_lowerings(rw, true), GreedyOptions::default())?;
        purlin_lowering::lower_affine(rw, root)?;
    }
    memory::simplify_views(rw, root);
    if options.is_checked {
        info_span!("checks").in_scope(|| crate::insert_checks(rw, root))?;
    }
    let mut expansions = scalars::expansions(rw)?;
    expansions.add(rw, purlin_lowering::expand_reshape);
    expansions.add(rw, |rw, op: memref::AtomicRmw| memory::update_in_place(rw, op.0));
    expansions.add(rw, |rw, op: memref::GenericAtomicRmw| memory::update_in_place(rw, op.0));
    expand_ops(rw, root, &expansions);
    info_span!("schedule").in_scope(|| schedule::outline_kernels(rw, root, options.target));
    let mut expansions = purlin_lowering::vector_math_approximations(rw);
    expansions.add_for(rw, &[memref::SubView::DEF, memref::ExpandShape::DEF, memref::CollapseShape::DEF], expand_view);
    expand_ops(rw, root, &expansions);
    if has(rw, "affine") {
        purlin_lowering::lower_affine(rw, root)?;
    }
    info_span!("branches").in_scope(|| purlin_lowering::lower_to_branches(rw, root))?;
    Ok(buffers)
}

/// Leaves only memrefs with strided layouts, and none of the ops that lead to those.
fn bufferize(rw: &mut Rewriter, root: Op, buffers: Buffers, target: Target) -> Result {
    for softmax in root.walk(rw).filter_map(|op| op.cast(rw)).collect::<Vec<_>>() {
        let softmax = on_tensors(rw, softmax);
        purlin_tiling::decompose_softmax(rw, softmax)?;
    }
    if mentions(rw, root, |ty| ty.is_tensor(rw)) {
        if root.walk(rw).any(|op| op.is::<Call>(rw)) {
            info_span!("inline").in_scope(|| purlin_passes::inline_calls(rw, root))?;
        }
        if !target.is_literal {
            purlin_fusion::fuse_tensors(rw, root)?;
        }
        purlin_bufferization::tensors_to_buffers(rw, root, false)?;
    }
    if buffers == Buffers::Program {
        purlin_tm_tensor::lower_to_loops(rw, root);
        purlin_bufferization::expand_reallocs(rw, root, |_| true);
        purlin_bufferization::lower_to_memrefs(rw, root)?;
        if root.walk(rw).flat_map(|op| op.operands(rw)).any(|value| has_tiled_layout(rw, *value)) {
            purlin_polyhedral::normalize_memrefs(rw, root);
        }
    }
    Ok(())
}

/// A softmax on buffers as one on tensors, whose result is then written out.
fn on_tensors(rw: &mut Rewriter, op: Softmax) -> Softmax {
    let (input, output) = (op.input(rw), op.output(rw));
    if !op.0.operands(rw).iter().all(|operand| operand.ty(rw).is_memref(rw)) {
        return op;
    }
    rw.before(op.0);
    let input = ToTensor::build(rw, memref::types::tensor_of(rw, input.ty(rw)), input);
    input.set_restrict(rw, true);
    let sizes = purlin_interfaces::sizes_of(rw, output);
    let empty = purlin_tensor::Empty::of(rw, &sizes, output.ty(rw).element(rw));
    let mut state = OpState::like(rw, op.0);
    (state.operands, state.result_types) = ([input.result(rw), empty][..].into(), [empty.ty(rw)][..].into());
    let shares = rw.create(state);
    MaterializeInDestination::build(rw, None, shares.result(rw, 0), output).set_writable(rw, true);
    rw.erase_op(op.0);
    Softmax(shares)
}

/// Lowers to plain loops each structured op, or each case of one, whose iterations the schedule may not reorder.
fn keep_reorderable_ops(rw: &mut Rewriter, root: Op, buffers: Buffers) {
    let mut origins = (buffers == Buffers::Program).then(|| Origins::new(rw, root));
    for op in root.walk_post_order(rw).filter_map(|op| op.cast::<Structured>(rw)).collect::<Vec<_>>() {
        // The kernels go in `root`, whose symbols a nested module cannot name.
        let table = op.0.ancestors(rw).find(|around| around.has(rw, purlin_ir::Traits::SYMBOL_TABLE));
        if op.is_on_buffers(rw) && op.static_extents(rw).contains(&0) {
            rw.erase_op(op.0);
        } else if table != Some(root) || !schedule::can_reorder(rw, op, buffers == Buffers::Compiler) {
            structured_to_loops(rw, op, LoopKind::Scf);
        } else if let Some(origins) = &mut origins {
            schedule::guard_against_overlap(rw, op, origins);
        }
    }
}

fn has_tiled_layout(ir: &Ir, value: Value) -> bool {
    let ty = value.ty(ir);
    ty.is_memref(ir) && ty.is_ranked(ir) && ty.strides_and_offset(ir).is_none()
}
