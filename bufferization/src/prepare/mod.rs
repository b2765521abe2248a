//! `--tensors-to-buffers`, and the rewrites on tensors that spare it copies and memory.
//!
//! They only choose when an op runs, and its destination where the contents of that do not matter. Whether a choice
//! is safe in place is left to the analysis, so a bad choice costs an allocation and never a wrong result.

mod destinations;
mod empty;
mod overwrite;
mod recompute;
mod sink;

pub use empty::{eliminate_empty_tensors, empty_tensors_to_alloc_tensors};
use purlin_bufferization_ops::{DeallocTensor, MaterializeInDestination, ToBuffer, ToTensor};
use purlin_interfaces::{CallGraph, Function, Side};
use purlin_ir::pass::{PassDef, PassOptions, from_fn};
use purlin_ir::{Attr, Ir, Op, Result, Rewriter, Traits, Value, Visibility, Visit};
use purlin_linalg::Structured;
use purlin_passes::{GreedyOptions, PatternSet, apply_patterns, eliminate_common_subexpressions};
use purlin_tensor::{CollapseShape, ExpandShape};
use tracing::info_span;

use crate::passes::plain_pass;
use crate::{DONATED, Layout, Options, buffers, memory};

#[derive(PassOptions)]
struct JobOptions {
    /// Let entry points overwrite, return or free their arguments.
    donate_arguments: bool,
}

pub(crate) static PASSES: &[PassDef] = &[
    PassDef {
        name: "tensors-to-buffers",
        summary: "The whole job: bufferize with few copies, then free each buffer after its last use",
        anchor: None,
        options: JobOptions::DECLARED,
        build: |_, options| {
            let JobOptions { donate_arguments } = options.read()?;
            from_fn(move |rw, op| tensors_to_buffers(rw, op, donate_arguments))
        },
    },
    plain_pass!(
        "eliminate-empty-tensors",
        eliminate_empty_tensors,
        "Compute inserted values straight in their destination"
    ),
    PassDef {
        name: "empty-tensor-to-alloc-tensor",
        summary: "Replace tensor.empty by bufferization.alloc_tensor",
        anchor: None,
        options: &[],
        build: |_, _| from_fn(empty_tensors_to_alloc_tensors),
    },
];

/// Turns a module on tensors into one on buffers that frees what it allocates.
///
/// Signatures get identity layouts. A public function writes only to arguments that are marked
/// `bufferization.writable = true`, its caller owns each result, and no two results alias. With `donate_arguments`,
/// a public function that the module itself does not call owns its tensor arguments: it may overwrite them, and it
/// returns or frees each.
pub fn tensors_to_buffers(rw: &mut Rewriter, root: Op, donate_arguments: bool) -> Result {
    purlin_ir::on_large_stack(|| {
        if donate_arguments {
            donate(rw, root);
        }
        for part in parts_to_prepare(rw, root) {
            rw.per_function(part, prepare)?;
        }
        let options = Options {
            function_boundaries: true,
            boundary_layout: Layout::Identity,
            writable_public_arguments: false,
            ..Options::default()
        };
        crate::bufferize(rw, root, &options)?;
        info_span!("tidy").in_scope(|| {
            rw.per_function(root, tidy)?;
            buffers::drop_equivalent_results(rw, root)
        })?;
        info_span!("deallocate").in_scope(|| {
            buffers::hoist_allocations_from_loops(rw, root);
            crate::deallocate(rw, root)?;
            memory::reuse_buffers(rw, root);
            #[cfg(feature = "tm-tensor")]
            purlin_tm_tensor::lower_to_loops(rw, root);
            buffers::lower_clones(rw, root)
        })
    })
}

fn prepare(rw: &mut Rewriter, root: Op) -> Result {
    info_span!("canonicalize").in_scope(|| canonicalize_once(rw, root))?;
    // Scalar ops on whole tensors get a destination like any other op.
    purlin_linalg::elementwise_to_linalg(rw, root);
    info_span!("choose destinations").in_scope(|| choose_destinations(rw, root));
    Ok(())
}

fn tidy(rw: &mut Rewriter, root: Op) -> Result {
    eliminate_common_subexpressions(rw, root);
    canonicalize_once(rw, root)
}

/// All of `root`, or else its functions that name no memory space. A tensor is in the space of its destination, so in
/// the others another destination would be another program.
fn parts_to_prepare(ir: &Ir, root: Op) -> Vec<Op> {
    let names_space = |op: Op| {
        op.cast::<purlin_bufferization_ops::AllocTensor>(ir).is_some_and(|op| op.memory_space(ir).is_some())
            || op.cast::<ToTensor>(ir).is_some_and(|op| op.buffer(ir).ty(ir).memory_space(ir).is_some())
    };
    if !root.walk(ir).any(names_space) {
        return vec![root];
    }
    Function::all_in(ir, root).into_iter().map(Function::op).filter(|op| !op.walk(ir).any(names_space)).collect()
}

/// One sweep follows up its own changes. A second would do little more than share the constants that it made.
fn canonicalize_once(rw: &mut Rewriter, root: Op) -> Result {
    let once = GreedyOptions { max_sweeps: Some(1), ..GreedyOptions::default() };
    apply_patterns(rw, root, &PatternSet::canonical(rw), once).map(drop)
}

fn choose_destinations(rw: &mut Rewriter, root: Op) {
    for function in Function::all_in(rw, root).into_iter().map(Function::op) {
        // Where tensors share memory with the input's own buffers, the moment of each read and write matters.
        let mixes = |op: Op| {
            let fills_buffer = op.is::<MaterializeInDestination>(rw) && op.results(rw).is_empty();
            fills_buffer || op.is::<ToTensor>(rw) || op.is::<ToBuffer>(rw) || op.is::<DeallocTensor>(rw)
        };
        if !function.walk(rw).any(mixes) {
            recompute::recompute_shared_destinations(rw, function);
            sink::sink_growing_ops(rw, function);
            overwrite::overwrite_dying_inputs(rw, function);
            destinations::compute_in_destinations(rw, function);
        }
    }
}

/// The ops that `pick` picks, each after those that it holds. The scalar bodies of structured ops are passed over.
fn candidates(ir: &Ir, root: Op, pick: impl Fn(Op) -> bool) -> Vec<Op> {
    let (mut walk, mut picked) = (root.visit(ir), Vec::new());
    while let Some(visit) = walk.next() {
        match visit {
            Visit::Enter(op) if op.regions(ir).is_empty() || op.is::<Structured>(ir) => {
                walk.skip_regions();
                picked.extend(pick(op).then_some(op));
            }
            Visit::Enter(_) => {}
            Visit::Exit(op) => picked.extend(pick(op).then_some(op)),
        }
    }
    picked
}

fn erase_if_unused(rw: &mut Rewriter, value: Value) {
    if let Some(op) = value.defining_op(rw).filter(|op| op.is_unused(rw)) {
        rw.erase_op(op);
    }
}

fn is_reshape(ir: &Ir, op: Op) -> bool {
    op.is::<ExpandShape>(ir) || op.is::<CollapseShape>(ir)
}

/// The op, or the terminator that holds it, as `scf.forall.in_parallel` does. New ops can go only before that.
fn outside_terminator(ir: &Ir, op: Op) -> Option<Op> {
    op.ancestors(ir).find(|op| op.parent_op(ir).is_none_or(|parent| !parent.has(ir, Traits::TERMINATOR)))
}

fn donate(rw: &mut Rewriter, root: Op) {
    let calls = rw.analysis::<CallGraph>(root);
    for function in calls.nodes().filter(|node| node.calls.is_empty() && !node.address_taken).map(|node| node.function)
    {
        if function.body(rw).is_none() || function.op().visibility(rw) != Visibility::Public {
            continue;
        }
        let mut arguments = function.entries(rw, Side::Arguments);
        let is_kept = |attrs: Attr| attrs.get(rw, "bufferization.writable") == Some(Attr::FALSE);
        for (_, attrs) in arguments.iter_mut().filter(|(ty, attrs)| ty.is_tensor(rw) && !is_kept(*attrs)) {
            let marks = [(rw.name("bufferization.writable"), Attr::TRUE), (rw.name(DONATED), Attr::UNIT)];
            *attrs = Attr::dictionary(rw, attrs.as_dictionary(rw).unwrap_or_default().iter().copied().chain(marks));
        }
        function.set_entries(rw, Side::Arguments, &arguments);
    }
}
