//! The `transform.structured` ops that pad, pack, split, promote and vectorize.

use purlin_interfaces::{Mixed, MixedList};
use purlin_ir::property::Property;
use purlin_ir::{Attr, Context, DYNAMIC, Ir, Op, Result, Rewriter, Shape};
use purlin_linalg::Structured;
use purlin_passes::{GreedyOptions, PatternSet, apply_patterns};
use purlin_tiling as tiling;
use purlin_vectorize::{self as vectors, Vectorization};

use super::structured::{loop_order, number_list, numbers};
use crate::ops::*;
use crate::syntax::Integers;
use crate::{Failure, Outcome, Step, abort, decline};

pub(super) fn register(ctx: &mut Context) {
    purlin_vectorize::register(ctx);
    super::attach(
        ctx,
        &[
            (Decompose::DEF, &|step: &mut Step| {
                rewrite(step, STRUCTURED, |rw, op| Ok(tiling::drop_unit_window(rw, op)?.0))
            }),
            (DecomposeInterface::DEF, &|step: &mut Step| {
                rewrite(step, "a 'linalg.softmax'", tiling::decompose_softmax)
            }),
            (Specialize::DEF, &|step: &mut Step| rewrite(step, STRUCTURED, specialize)),
            (CopyToMemref::DEF, &|step: &mut Step| rewrite(step, "a 'linalg.copy'", copy_to_memref)),
            (Scalarize::DEF, &|step: &mut Step| rewrite(step, STRUCTURED, scalarize)),
            (RewriteInDestinationPassingStyle::DEF, &|step: &mut Step| on_ops(step, tiling::give_destination)),
            (BufferizeToAllocation::DEF, &bufferize_to_allocation),
            (EliminateEmptyInputs::DEF, &|step: &mut Step| on_scopes(step, tiling::reuse_unread_inits)),
            (LowerPack::DEF, &lower_pack),
            (LowerUnpack::DEF, &lower_unpack),
            (Pack::DEF, &pack),
            (PackTranspose::DEF, &transpose_pack),
            (Pad::DEF, &pad),
            (Promote::DEF, &promote),
            (Split::DEF, &split),
            (SplitReduction::DEF, &split_reduction),
            (TileReductionUsingFor::DEF, &tile_reduction_using_for),
            (TileReductionUsingForall::DEF, &tile_reduction_using_forall),
            (Vectorize::DEF, &vectorize),
            (VectorizeChildren::DEF, &vectorize_children),
            (HoistRedundantVectorTransfers::DEF, &|step: &mut Step| {
                let needs_one_trip = HoistRedundantVectorTransfers(step.op).verify_non_zero_trip(step);
                on_scopes(step, |rw, op| vectors::hoist_transfers(rw, op, needs_one_trip))
            }),
            (ConvertConv2dToImg2col::DEF, &|step: &mut Step| {
                give_all(step, STRUCTURED, |rw, op| {
                    Ok(<[Op; 2]>::from(tiling::convolution_to_columns(rw, op)?).map(Some))
                })
            }),
        ],
    );
}

const STRUCTURED: &str = "a structured op";

/// Rewrites each target, which must be of one kind, and adds to each result what that gives for it.
pub(super) fn give_all<V: purlin_ir::OpView, L: IntoIterator<Item = Op>, const N: usize>(
    step: &mut Step,
    wanted: &str,
    mut run: impl FnMut(&mut Rewriter, V) -> Result<[L; N]>,
) -> Outcome {
    step.for_each_target(|step, target| {
        let target = step.expect(target, wanted)?;
        let lists = run(step.rw, target).map_err(Failure::refusal)?;
        lists.into_iter().enumerate().for_each(|(result, ops)| step.give(result, ops));
        Ok(())
    })
}

pub(super) fn rewrite<V: purlin_ir::OpView>(
    step: &mut Step,
    wanted: &str,
    mut run: impl FnMut(&mut Rewriter, V) -> Result<Op>,
) -> Outcome {
    give_all(step, wanted, |rw, op| Ok([[run(rw, op)?]]))
}

pub(super) fn on_ops(step: &mut Step, run: impl Fn(&mut Rewriter, Op) -> Result<Op>) -> Outcome {
    step.for_each_target(|step, target| run(step.rw, target).map(|new| step.give(0, [new])).map_err(Failure::refusal))
}

/// Changes what is in each target, and gives that as the result if there is one.
pub(super) fn on_scopes(step: &mut Step, run: impl Fn(&mut Rewriter, Op)) -> Outcome {
    step.for_each_target(|step, target| {
        step.check_outside_script(target)?;
        run(step.rw, target);
        (0..step.results.len()).for_each(|result| step.give(result, [target]));
        Ok(())
    })
}

fn positions(list: &[i64]) -> Outcome<Vec<usize>> {
    loop_order(list.iter().copied().map(Some))
}

fn mixed(list: &[i64]) -> MixedList {
    list.iter().map(|&it| it.into()).collect()
}

fn constants(step: &Step, list: &[Mixed]) -> Outcome<Shape> {
    match list.iter().map(|it| it.constant(step)).collect() {
        Some(list) => Ok(list),
        None => decline!("needs sizes that are constants"),
    }
}

fn specialize(rw: &mut Rewriter, op: Structured) -> Result<Op> {
    let named = op.0.cast(rw).map_or(Some(op), |generic| purlin_fusion::specialize(rw, generic));
    Ok(named.ok_or_else(|| op.0.error(rw, "equals no named op"))?.0)
}

fn copy_to_memref(rw: &mut Rewriter, op: purlin_linalg::CopyElements) -> Result<Op> {
    let (op, is_buffer) = (Op::from(op), |it: &purlin_ir::Value| it.ty(rw).is_memref(rw));
    let (source, target) = (op.operand(rw, 0), op.operand(rw, 1));
    if !op.operands(rw).iter().all(is_buffer) || source.ty(rw).element(rw) != target.ty(rw).element(rw) {
        return Err(op.error(rw, "is not between buffers with elements of one type"));
    }
    if !Structured(op).only_moves_input(rw) {
        return Err(op.error(rw, "has a body that does more than copy"));
    }
    rw.before(op);
    let copy = purlin_memref::CopyBuffer::build(rw, source, target).0;
    rw.replace_op_with(op, copy);
    Ok(copy)
}

fn scalarize(rw: &mut Rewriter, op: Structured) -> Result<Op> {
    let sizes: MixedList = op.static_extents(rw).iter().map(|&it| i64::from(it == DYNAMIC).into()).collect();
    Ok(tiling::tile_to_for(rw, op.0, &sizes, &[])?.tile.op)
}

fn bufferize_to_allocation(step: &mut Step) -> Outcome {
    let op = BufferizeToAllocation(step.op);
    let copy = match op.memcpy_op(step) {
        "memref.copy" => tiling::CopyOp::Memref,
        "linalg.copy" => tiling::CopyOp::Linalg,
        _ => tiling::CopyOp::Materialize,
    };
    let on_stack = op.alloc_op(step) == "memref.alloca";
    let how = tiling::NewBuffer { memory_space: op.memory_space(step), on_stack, frees: op.emit_dealloc(step), copy };
    step.try_each_target(|step, target| {
        let all = |ir: &Ir, block| purlin_ir::Block::ops(block, ir).flat_map(|op| op.walk(ir)).collect::<Vec<_>>();
        let Some(block) = target.parent_block(step) else { decline!("needs an op that is in a block") };
        let old: rustc_hash::FxHashSet<Op> = all(step, block).into_iter().collect();
        let buffer = tiling::give_buffer(step.rw, target, how, !op.bufferize_destination_only(step))
            .map_err(Failure::refusal)?;
        step.give(0, [buffer]);
        step.give(1, all(step, block).into_iter().filter(|op| !old.contains(op)));
        Ok(())
    })
}

fn lower_pack(step: &mut Step) -> Outcome {
    let inserts = step.op.attr(step, "lowerPadLikeWithInsertSlice").is_none_or(|it| it.as_bool() == Some(true));
    give_all(step, "a 'linalg.pack'", |rw, op| {
        tiling::lower_pack(rw, op, inserts).map(|it| [Some(it.pad), it.expand, it.transpose])
    })
}

fn lower_unpack(step: &mut Step) -> Outcome {
    let extracts = step.op.attr(step, "lowerUnpadLikeWithExtractSlice").is_none_or(|it| it.as_bool() == Some(true));
    give_all(step, "a 'linalg.unpack'", |rw, op| {
        tiling::lower_unpack(rw, op, extracts).map(|it| [it.empty, it.transpose, it.collapse, it.slice])
    })
}

fn pack(step: &mut Step) -> Outcome {
    let op = Pack(step.op);
    if step.operands[0].len() > 1 {
        decline!("needs a handle to at most one op");
    }
    let sizes = number_list(step, op.static_packed_sizes(step), op.packed_sizes(step), None)?;
    rewrite(step, STRUCTURED, |rw, op| Ok(tiling::pack(rw, op, &sizes)?.0))
}

fn transpose_pack(step: &mut Step) -> Outcome {
    let op = PackTranspose(step.op);
    let (packs, users) = (step.ops(op.target_pack(step)), step.ops(op.target_linalg_op(step)));
    let (&[target], &[user]) = (&packs[..], &users[..]) else {
        if packs.is_empty() {
            return Ok(());
        }
        decline!("needs exactly one pack or unpack, and one structured op")
    };
    let user: Structured = step.expect(user, STRUCTURED)?;
    let unpacked = target
        .cast::<purlin_linalg::Unpack>(step)
        .map(|it| it.source(step))
        .filter(|it| it.defining_op(step) == Some(user.0));
    let packer = unpacked.and_then(|it| purlin_interfaces::tied_init(step, it)?.value(step).defining_op(step));
    let pack =
        step.expect(packer.unwrap_or(target), "a 'linalg.pack', or the 'linalg.unpack' of what one gave the op")?;
    let (outer, inner) = (positions(op.outer_perm(step))?, positions(op.inner_perm(step))?);
    let (user, pack, unpack) =
        tiling::transpose_pack(step.rw, user, pack, [&outer, &inner]).map_err(Failure::refusal)?;
    step.give(0, [user.0]);
    step.give(1, [pack.0]);
    step.give(2, unpack.map(Op::from));
    Ok(())
}

/// A padding value, which a string spells without its type.
fn padding_value(step: &mut Step, given: Attr, ty: purlin_ir::Type) -> Outcome<Attr> {
    let spelled = given.as_str(step).map(str::to_owned).map(|text| {
        let (length, source) = (text.len(), step.add_source("<padding value>", text));
        purlin_ir::text::Parser::new(step, source, 0..length).attr_with_type(ty).ok()
    });
    match spelled.unwrap_or(Some(given)).filter(|it| it.ty(step) == Some(ty)) {
        Some(value) => Ok(value),
        None => abort!("needs a padding value of type {}, found {}", ty.display(step), given.display(step)),
    }
}

fn pad(step: &mut Step) -> Outcome {
    let op = Pad(step.op);
    let multiples = number_list(step, op.static_pad_to_multiple_of(step), op.pad_to_multiple_of(step), None)?;
    let multiples = constants(step, &multiples)?.into_iter().chain(std::iter::repeat(1));
    let layout = |&order: &Attr| positions(&Integers::read(step, order).unwrap_or_default());
    let mut how = tiling::Padding {
        layouts: op.transpose_paddings(step).iter().map(layout).collect::<Outcome<_>>()?,
        keeps_dynamic: op.use_prescribed_tensor_shapes(step),
        loops: positions(&op.padding_dimensions(step))?.into_iter().zip(multiples).collect(),
        values: Vec::new(),
        nofold: op.nofold_flags(step).iter().map(|&flag| flag != 0).collect(),
        copy_back: match op.copy_back_op(step) {
            "linalg.copy" => tiling::CopyBack::Copy,
            "none" => tiling::CopyBack::None,
            _ => tiling::CopyBack::Materialize,
        },
    };
    step.try_each_target(|step, target| {
        let structured = step.expect(target, STRUCTURED)?;
        let types = target.operands(step).iter().map(|it| purlin_linalg::indexed_element(step, it.ty(step)));
        let given: Vec<_> = op.padding_values(step).iter().copied().zip(types).collect();
        how.values = given.into_iter().map(|(value, ty)| padding_value(step, value, ty)).collect::<Outcome<_>>()?;
        let padded = tiling::pad(step.rw, structured, &how).map_err(Failure::refusal)?;
        step.give(0, [padded.op.0]);
        step.give(1, padded.pads);
        step.give(2, padded.copies);
        Ok(())
    })
}

fn promote(step: &mut Step) -> Outcome {
    let op = Promote(step.op);
    let mut how = tiling::Promotion {
        operands: positions(&op.operands_to_promote(step))?,
        full_tiles: op.use_full_tile_buffers(step).iter().map(|it| it.as_bool() == Some(true)).collect(),
        exact_sizes: op.use_original_subview_size(step),
        on_stack: op.use_alloca(step),
        memory_space: op.memory_space(step),
        alignment: op.alignment(step),
    };
    if op.mapping(step).is_some_and(|it| !it.is_empty()) {
        decline!("cannot promote to the memories of a GPU");
    }
    let by_default = op.use_full_tiles_by_default(step);
    rewrite(step, STRUCTURED, |rw, op: Structured| {
        how.full_tiles.resize(how.full_tiles.len().max(op.0.operands(rw).len()), by_default);
        tiling::promote(rw, op, &how).map(|()| op.0)
    })
}

fn split(step: &mut Step) -> Outcome {
    let op = Split(step.op);
    let (targets, axis, multiway) = (step.ops(op.target(step)), op.dimension(step) as usize, op.multiway(step));
    let counts = match op.dynamic_chunk_sizes(step) {
        Some(handle) => numbers(step, handle)?,
        None => MixedList::from_elem(op.static_chunk_sizes(step).into(), targets.len()),
    };
    if multiway && targets.len() != 1 {
        decline!("needs exactly one op to split many ways");
    } else if !multiway && counts.len() != targets.len() {
        abort!("needs a size for each of its {} ops, found {}", targets.len(), counts.len());
    }
    let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
    for (position, count) in counts.into_iter().enumerate() {
        let Some(target) = (if multiway && position > 0 { seconds.pop() } else { Some(targets[position]) }) else {
            break;
        };
        let target = step.expect(target, STRUCTURED)?;
        let (first, second) = tiling::split(step.rw, target, axis, count).map_err(Failure::refusal)?;
        firsts.push(first);
        seconds.extend(second);
    }
    if !multiway && !seconds.is_empty() && seconds.len() != firsts.len() {
        decline!("split only some of its ops in two");
    }
    step.give(0, firsts.into_iter().chain(seconds));
    Ok(())
}

fn split_reduction(step: &mut Step) -> Outcome {
    let op = SplitReduction(step.op);
    let (factor, position) = (op.split_factor(step), op.insert_split_dimension(step) as usize);
    let partition = match (op.use_scaling_algorithm(step), op.inner_parallel(step)) {
        (true, true) => decline!("cannot take both 'use_scaling_algorithm' and 'inner_parallel'"),
        (true, false) => tiling::Partition::Scaled,
        (false, true) => tiling::Partition::Interleaved,
        (false, false) => tiling::Partition::Blocks,
    };
    let how = tiling::ReductionSplit { factor, position, partition, allocates: op.use_alloc(step) };
    give_all(step, STRUCTURED, |rw, op| {
        let parts = tiling::split_reduction(rw, op, how)?;
        Ok([
            parts.fills[0].operand(rw, 1).defining_op(rw),
            Some(parts.fills[0]),
            Some(parts.partial),
            Some(parts.merges[0]),
        ])
    })
}

fn tile_reduction(
    step: &mut Step,
    run: impl Fn(&mut Rewriter, Structured) -> Result<tiling::PartialReduction>,
) -> Outcome {
    step.for_each_target(|step, target| {
        let target: Structured = step.expect(target, STRUCTURED)?;
        // The ops that combine share one result, or have one each.
        let (inits, count) = (target.inits(step).len(), step.results.len());
        if count != 2 * inits + 2 {
            step.check_counts(("results for fills", count - 3), ("inits", inits))?;
        }
        let parts = run(step.rw, target).map_err(Failure::refusal)?;
        let ops = parts.fills.into_iter().chain([parts.partial]).chain(parts.merges);
        ops.enumerate().for_each(|(result, op)| step.give(result.min(count - 2), [op]));
        step.give(count - 1, parts.outer);
        Ok(())
    })
}

fn tile_reduction_using_for(step: &mut Step) -> Outcome {
    let op = TileReductionUsingFor(step.op);
    let (sizes, axes) = (mixed(&op.tile_sizes(step)), positions(&op.reduction_dims(step))?);
    tile_reduction(step, |rw, op| tiling::tile_reduction_to_for(rw, op, &sizes, &axes))
}

fn tile_reduction_using_forall(step: &mut Step) -> Outcome {
    let op = TileReductionUsingForall(step.op);
    let (threads, sizes, axes) =
        (mixed(op.num_threads(step)), mixed(op.tile_sizes(step)), positions(&op.reduction_dims(step))?);
    let (split, steps) = if threads.is_empty() {
        (tiling::Split::Sizes(&sizes), &[][..])
    } else {
        (tiling::Split::Threads(&threads), &sizes[..])
    };
    let mapping = step.op.attr(step, "mapping").filter(|it| it.as_array(step).is_some_and(|it| !it.is_empty()));
    tile_reduction(step, |rw, op| {
        let parts = tiling::tile_reduction_to_forall(rw, op, split, steps, &axes)?;
        parts.outer.into_iter().for_each(|forall| rw.set_attr(forall, "mapping", mapping));
        Ok(parts)
    })
}

fn vectorize(step: &mut Step) -> Outcome {
    let op = Vectorize(step.op);
    if step.operands[0].is_empty() {
        return Ok(());
    } else if op.scalable_sizes(step).iter().any(|&flag| flag != 0) {
        decline!("cannot make vectors of scalable size");
    }
    let sizes = constants(step, &number_list(step, op.static_vector_sizes(step), op.vector_sizes(step), None)?)?;
    let how = Vectorization {
        sizes: &sizes,
        gathers: op.vectorize_nd_extract(step),
        contracts: op.create_named_contraction(step),
        fills_lanes: op.assume_dynamic_dims_match_vec_sizes(step),
        flattens: false,
    };
    step.try_each_target(|step, target| {
        // MLIR reports this at the payload op, and scripts that test for it expect it there.
        vectors::vectorize(step.rw, target, how).map_err(Failure::silenceable)
    })
}

fn vectorize_children(step: &mut Step) -> Outcome {
    let op = VectorizeChildren(step.op);
    let mut patterns = PatternSet::default();
    let is_transfer = |def: &&purlin_ir::OpDef| def.name.starts_with("vector.transfer_");
    let canonical = PatternSet::canonical(step);
    for def in step.op_defs().filter(is_transfer).collect::<Vec<_>>() {
        let canonical = canonical.clone();
        patterns.add_for(step, &[def], move |rw, op| {
            canonical.for_kind(op.kind(rw)).iter().find_map(|it| (it.apply)(rw, op).ok())
        });
    }
    vectors::add_slice_folds(&mut patterns, step);
    if op.vectorize_padding(step) {
        purlin_fusion::add_pad_decomposition(&mut patterns, step);
    }
    if !op.disable_transfer_permutation_map_lowering_patterns(step) {
        vectors::add_permutation_lowering(&mut patterns, step);
    }
    if !op.disable_multi_reduction_to_contract_patterns(step) {
        vectors::add_contraction_forming(&mut patterns, step);
    }
    if op.fold_type_extensions_into_contract(step) {
        vectors::add_extension_folds(&mut patterns, step);
    }
    let (gathers, flattens) = (op.vectorize_nd_extract(step), op.flatten_1d_depthwise_conv(step));
    let how = Vectorization { gathers, flattens, ..Default::default() };
    step.for_each_target(|step, target| {
        if !target.def(step).traits.contains(purlin_ir::Traits::ISOLATED) {
            abort!("needs a target that is isolated from above, found '{}'", target.name(step));
        }
        for part in step.parts_outside_script(target) {
            vectors::vectorize_all(step.rw, part, how, op.vectorize_padding(step));
            apply_patterns(step.rw, part, &patterns, GreedyOptions::for_cleanup())?;
        }
        step.give(0, [target]);
        Ok(())
    })
}
