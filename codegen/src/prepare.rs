//! From any stock ops to those that the emitter knows. Each step keeps the meaning, so the interpreter can check it.

use purlin_func::{Call, Func};
use purlin_ir::{Diagnostic, Ir, Mapping, Op, Point, Result, Rewriter, Type, Value};
use purlin_linalg::{CopyElements, Structured};
use purlin_lowering::{ComplexRange, LoopKind, expand_ops, structured_to_loops};
use purlin_memref as memref;
use purlin_passes::{GreedyOptions, PatternSet, apply_patterns};
use tracing::info_span;

use crate::{Options, schedule};

/// Whether any value or signature in `root` has a type that passes a test.
fn mentions(ir: &Ir, root: Op, test: impl Fn(Type) -> bool) -> bool {
    root.walk(ir).any(|op| {
        let signature =
            op.cast::<Func>(ir).map(|function| function.argument_types(ir).iter().chain(function.result_types(ir)));
        let values = op.results(ir).iter().chain(op.blocks(ir).flat_map(|block| block.arguments(ir)));
        values.map(|value| value.ty(ir)).chain(signature.into_iter().flatten().copied()).any(&test)
    })
}

/// Whether the module's buffers are all still to be chosen. Bufferization then promises that no op's operands overlap,
/// and that constants and arguments are never written.
pub(crate) fn has_only_values(ir: &Ir, root: Op) -> bool {
    !mentions(ir, root, |ty| ty.is_memref(ir))
}

/// Runs registered passes, with their default options.
fn run(rw: &mut Rewriter, root: Op, passes: &[&str]) -> Result {
    for name in passes {
        let def =
            rw.find_pass(name).ok_or_else(|| Diagnostic::unlocated("native code needs `purlin_codegen::register`"))?;
        let pass = (def.build)(rw, &purlin_ir::pass::Options::parse(def, "")?)?;
        info_span!("pass", name).in_scope(|| pass.run(rw, root))?;
    }
    Ok(())
}

/// Lowers a module, on tensors or on memrefs, to branches, numbers, vectors of one row and strided memrefs.
pub fn prepare(rw: &mut Rewriter, root: Op, options: &Options) -> Result {
    let has_only_values = has_only_values(rw, root);
    let has = |ir: &Ir, dialect: &str| root.walk(ir).any(|op| op.dialect(ir) == dialect);
    if mentions(rw, root, |ty| ty.is_tensor(rw)) {
        if root.walk(rw).any(|op| op.is::<Call>(rw)) {
            run(rw, root, &["inline"])?;
        }
        purlin_fusion::fuse_tensors(rw, root)?;
        purlin_bufferization::tensors_to_buffers(rw, root, false)?;
    }
    if !has_only_values {
        run(rw, root, &["tm-tensor-to-loops", "expand-realloc", "convert-bufferization-to-memref"])?;
        if root.walk(rw).flat_map(|op| op.operands(rw)).any(|value| has_tiled_layout(rw, *value)) {
            run(rw, root, &["normalize-memrefs"])?;
        }
    }
    info_span!("loops").in_scope(|| {
        simplify_memory_ops(rw, root);
        for op in root.walk_post_order(rw).filter_map(|op| op.cast::<Structured>(rw)).collect::<Vec<_>>() {
            if !schedule::can_reorder(rw, op, has_only_values) {
                structured_to_loops(rw, op, LoopKind::Scf);
            } else if !has_only_values {
                schedule::guard_against_overlap(rw, op);
            }
        }
        if has(rw, "affine") { purlin_lowering::lower_affine(rw, root) } else { Ok(()) }
    })?;
    if has(rw, "vector") {
        apply_patterns(rw, root, &purlin_lowering::vector::row_lowerings(rw, true), GreedyOptions::default())?;
        purlin_lowering::lower_affine(rw, root)?;
    }
    if options.is_checked {
        info_span!("checks").in_scope(|| crate::insert_checks(rw, root))?;
    }
    let mut expansions = purlin_lowering::complex_expansions(rw, ComplexRange::Improved);
    expansions.extend(rw, &purlin_lowering::math_expansions(rw, &["fpowi".to_owned()])?);
    expansions.add(rw, purlin_lowering::expand_reshape);
    expansions.add(rw, |rw, op: memref::AtomicRmw| update_in_place(rw, op.0));
    expansions.add(rw, |rw, op: memref::GenericAtomicRmw| update_in_place(rw, op.0));
    expand_ops(rw, root, &expansions);
    info_span!("schedule").in_scope(|| schedule::outline_kernels(rw, root, !options.stands_alone));
    expand_ops(rw, root, &purlin_lowering::vector_math_approximations(rw));
    info_span!("branches").in_scope(|| purlin_lowering::lower_to_branches(rw, root))
}

fn has_tiled_layout(ir: &Ir, value: Value) -> bool {
    let ty = value.ty(ir);
    ty.is_memref(ir) && ty.is_ranked(ir) && ty.strides_and_offset(ir).is_none()
}

fn simplify_memory_ops(rw: &mut Rewriter, root: Op) {
    let mut patterns = PatternSet::default();
    patterns.add(rw, dissolve_scope);
    patterns.add(rw, |rw, op: memref::CopyBuffer| {
        let (source, target) = (op.source(rw), op.target(rw));
        purlin_interfaces::require(source.ty(rw).is_ranked(rw) && target.ty(rw).is_ranked(rw))?;
        CopyElements::of(rw, source, target);
        rw.erase_op(op.0);
        Some(())
    });
    expand_ops(rw, root, &patterns);
}

/// A scope's buffers of static size can serve every run of it, so they move to the start of the function. Others are
/// freed when the function returns.
fn dissolve_scope(rw: &mut Rewriter, op: memref::AllocaScope) -> Option<()> {
    let (body, start) = (op.body(rw).entry(rw), op.0.enclosing::<Func>(rw)?.entry(rw)?);
    for alloca in
        body.ops(rw).filter(|op| op.is::<memref::Alloca>(rw) && op.operands(rw).is_empty()).collect::<Vec<_>>()
    {
        rw.move_op(alloca, Point::start(rw, start));
    }
    let terminator = body.last_op(rw)?;
    let results = terminator.operands(rw).to_vec();
    rw.erase_op(terminator);
    rw.inline_block(body, Point::Before(op.0), &[]);
    rw.replace_op(op.0, &results);
    Some(())
}

/// A program's own loops run on one thread, so an atomic update is a load and a store.
fn update_in_place(rw: &mut Rewriter, op: Op) -> Option<()> {
    let simple = op.cast::<memref::AtomicRmw>(rw);
    let place = op.operands(rw)[usize::from(simple.is_some())..].to_vec();
    let old = memref::Load::build(rw, place[0], &place[1..]).result(rw);
    let new = if let Some(simple) = simple {
        let (value, combiner) = (simple.value(rw), memref::combiner(simple.kind(rw)));
        let combine = |def| {
            let mut state = purlin_ir::OpState::new(def);
            state.operands.extend([old, value]);
            state.result_types.push(old.ty(rw));
            rw.create(state).result(rw, 0)
        };
        combiner.map_or(value, combine)
    } else {
        let body = op.region(rw, 0).entry(rw);
        let (mut mapping, last) = (Mapping::of(body.arguments(rw), &[old]), body.last_op(rw)?);
        for inner in body.ops(rw).filter(|&inner| inner != last).collect::<Vec<_>>() {
            rw.clone_op(inner, &mut mapping);
        }
        mapping.value(last.operand(rw, 0))
    };
    memref::Store::build(rw, new, place[0], &place[1..]);
    rw.replace_op(op, &[old]);
    Some(())
}
