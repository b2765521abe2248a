//! Removes loops that run once, and dimensions of size 1.

use purlin_interfaces::{Mixed, MixedList, Slice, index_constant, require};
use purlin_ir::affine::{AffineExpr, AffineMap, Variable};
use purlin_ir::{Context, Ir, Rewriter, Shape, Type, Value, Values};
use purlin_linalg::{Generic, Index, Structured};
use purlin_passes::PatternSet;
use purlin_shaped::sizes::without_dropped;
use purlin_tensor::{CollapseShape, Empty, ExpandShape, ExtractSlice, InsertSlice, Insertion, Pad, RESHAPES};

use crate::expansion::size_keeping_type;
use crate::nest::{Nest, Operand, bound_all_loops};
use crate::passes::add_canonical;
use crate::reshape::{groups_dropping, groups_dropping_forwards};
use purlin_shaped::Reassociation;

/// How an operand loses its dimensions of size 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RankReduction {
    /// By `collapse_shape`, and `expand_shape` for a result.
    Reshapes,
    /// By a slice of lower rank.
    Slices,
}

/// Adds the patterns that remove dimensions of size 1 from `linalg.generic` and `tensor.pad`.
pub fn add_unit_dim_removal(patterns: &mut PatternSet, ctx: &Context, by: RankReduction) {
    patterns.add(ctx, move |rw, op: Generic| drop_unit_loops(rw, Structured(op.0), by).map(drop));
    patterns.add(ctx, move |rw, op: Pad| drop_unit_dims_of_pad(rw, op, by));
}

/// Adds the patterns that tidy up after [`add_unit_dim_removal`].
pub fn add_unit_dim_cleanup(patterns: &mut PatternSet, ctx: &Context, by: RankReduction) {
    if by == RankReduction::Reshapes {
        patterns.add(ctx, lower_rank_of_extraction);
        patterns.add(ctx, lower_rank_of_insertion);
        add_canonical(patterns, ctx, &[CollapseShape::DEF, ExpandShape::DEF], |_| true);
    }
    add_canonical(patterns, ctx, &[Empty::DEF, purlin_linalg::CopyElements::DEF], |name| name != "erase_identity");
    let about_empty_or_fill = |name: &str| name.contains("empty") || name.contains("fill");
    let users =
        [purlin_tensor::Dim::DEF, purlin_tensor::Cast::DEF, purlin_tensor::Extract::DEF, Pad::DEF, InsertSlice::DEF];
    add_canonical(patterns, ctx, &users, about_empty_or_fill);
    if by == RankReduction::Slices {
        add_canonical(patterns, ctx, &[CollapseShape::DEF, ExpandShape::DEF], about_empty_or_fill);
    }
    crate::add_empty_folds(patterns, ctx);
    purlin_tensor::add_dim_resolution(patterns, ctx);
}

fn sizes_keeping_type(rw: &mut Rewriter, shaped: Value) -> MixedList {
    (0..shaped.ty(rw).rank(rw)).map(|dim| size_keeping_type(rw, shaped, dim)).collect()
}

fn whole(rw: &mut Rewriter, shaped: Value) -> Slice {
    let sizes = sizes_keeping_type(rw, shaped);
    Slice::dense(MixedList::from_elem(Mixed::Static(0), sizes.len()), sizes)
}

impl RankReduction {
    fn reduce(self, rw: &mut Rewriter, shaped: Value, dropped: &[bool]) -> Value {
        let shape: Shape = without_dropped(shaped.ty(rw).shape(rw), dropped);
        let ty = shaped.ty(rw).with_shape(rw, &shape);
        let groups = groups_dropping(dropped);
        match (self, ty.is_tensor(rw)) {
            (Self::Reshapes, true) => RESHAPES.build_collapse(rw, ty, shaped, &groups),
            (Self::Reshapes, false) => {
                purlin_memref::CollapseShape::build(rw, ty, shaped, groups.to_attr(rw)).result(rw)
            }
            (Self::Slices, true) => {
                let all = whole(rw, shaped);
                ExtractSlice::typed(rw, ty, shaped, &all).result(rw)
            }
            (Self::Slices, false) => {
                let mut all = whole(rw, shaped);
                all.offsets = purlin_shaped::offsets_past_the_end_as_values(rw, &all.offsets, shaped);
                let full = purlin_memref::SubView::type_for(rw, shaped.ty(rw), &all);
                let ty = purlin_memref::types::rank_reduced(rw, full, &shape).unwrap_or(ty);
                purlin_memref::SubView::typed(rw, ty, shaped, &all).result(rw)
            }
        }
    }

    /// Gives a tensor the shape of `like` back.
    fn restore(self, rw: &mut Rewriter, tensor: Value, like: Value, dropped: &[bool]) -> Value {
        if self == Self::Slices {
            let all = whole(rw, like);
            return InsertSlice::of(rw, tensor, like, &all).result(rw);
        }
        expand_units(rw, tensor, like.ty(rw), dropped, &groups_dropping(dropped))
    }
}

/// Adds dimensions of size 1 to a tensor.
fn expand_units(rw: &mut Rewriter, tensor: Value, ty: Type, added: &[bool], groups: &Reassociation) -> Value {
    let mut kept = sizes_keeping_type(rw, tensor).into_iter();
    let sizes: MixedList =
        added.iter().filter_map(|&is_added| if is_added { Some(1.into()) } else { kept.next() }).collect();
    RESHAPES.build_expand(rw, ty, tensor, groups, &sizes)
}

/// Whether the type says nothing that a lower rank would lose.
fn is_reducible(ir: &Ir, ty: Type) -> bool {
    if ty.is_memref(ir) { ty.layout(ir).is_none() } else { ty.is_tensor(ir) && ty.encoding(ir).is_none() }
}

/// The map of an operand over the loops that stay, and which of its dimensions go.
fn reduced_map(ir: &Ir, operand: &Operand, new_loops: &[AffineExpr], count: usize) -> (AffineMap, Vec<bool>) {
    let map = operand.map.substitute(count, 0, |variable| match variable {
        Variable::Dim(dim) => new_loops[dim].clone(),
        symbol => symbol.into(),
    });
    let ty = operand.value.ty(ir);
    let goes = |(dim, subscript): (usize, &AffineExpr)| {
        is_reducible(ir, ty) && ty.shape(ir)[dim] == 1 && subscript.as_const() == Some(0)
    };
    let dropped: Vec<bool> = map.results().iter().enumerate().map(goes).collect();
    let kept = map.results().iter().zip(&dropped).filter(|(_, is_dropped)| !**is_dropped);
    (map.with_results(kept.map(|(subscript, _)| subscript.clone())), dropped)
}

/// The dimensions of an operand whose subscript has become one loop, though they may be longer than that loop, each with
/// the loop. A window of size 1 need not reach the end of its input, but a plain subscript must.
fn spare_dims(ir: &Ir, operand: &Operand, new: &AffineMap, dropped: &[bool], extents: &[i64]) -> Vec<(usize, usize)> {
    let kept = (0..dropped.len()).filter(|&dim| !dropped[dim]);
    let spare = kept.zip(new.results()).filter_map(|(dim, subscript)| {
        let (walker, size) = (subscript.as_dim()?, operand.value.ty(ir).shape(ir)[dim]);
        let is_exact = size != purlin_ir::DYNAMIC && size == extents[walker];
        (operand.map.results()[dim].as_dim().is_none() && !is_exact).then_some((dim, walker))
    });
    spare.collect()
}

/// Replaces an op by one without its loops of extent 1, and returns that.
pub(crate) fn drop_unit_loops(rw: &mut Rewriter, op: Structured, by: RankReduction) -> Option<Structured> {
    require(op.0.operand_types(rw).iter().all(|ty| !ty.is_memref(rw) || is_reducible(rw, *ty)))?;
    let extents = op.static_extents(rw);
    let is_unit: Vec<bool> = extents.iter().map(|&extent| extent == 1).collect();
    let new_loop = |dim: usize| {
        if is_unit[dim] { 0.into() } else { AffineExpr::dim(is_unit[..dim].iter().filter(|unit| !**unit).count()) }
    };
    let new_loops: Vec<AffineExpr> = (0..extents.len()).map(new_loop).collect();
    let mut nest = Nest::of(rw, op);
    nest.iterators = without_dropped(&nest.iterators, &is_unit);
    let count = nest.iterators.len();
    let reduced: Vec<_> = nest.operands().map(|operand| reduced_map(rw, operand, &new_loops, count)).collect();
    require(nest.operands().zip(&reduced).any(|(operand, (map, _))| operand.map != *map))?;
    require(bound_all_loops(reduced.iter().map(|(map, _)| map), count))?;
    let spare = nest.operands().zip(&reduced).map(|(operand, (map, dropped))| {
        spare_dims(rw, operand, map, dropped, &without_dropped::<_, Shape>(&extents, &is_unit))
    });
    let spare: Vec<Vec<(usize, usize)>> = spare.collect();
    let can_cut = |position: usize| position < nest.inputs.len() && op.0.operand(rw, position).ty(rw).is_tensor(rw);
    require(spare.iter().enumerate().all(|(position, dims)| dims.is_empty() || can_cut(position)))?;
    rw.before(op.0);
    let old_loops: Vec<usize> = (0..is_unit.len()).filter(|&dim| !is_unit[dim]).collect();
    for ((operand, (map, dropped)), spare) in nest.operands_mut().zip(&reduced).zip(spare) {
        operand.map = map.clone();
        if !spare.is_empty() {
            let mut part = whole(rw, operand.value);
            spare.into_iter().for_each(|(dim, new_loop)| part.sizes[dim] = op.extent(rw, old_loops[new_loop]));
            operand.value = ExtractSlice::of(rw, operand.value, &part).result(rw);
        }
        if dropped.contains(&true) {
            operand.value = by.reduce(rw, operand.value, dropped);
        }
    }
    nest.reindex(rw, |rw, old| match new_loops[old].as_dim() {
        Some(dim) => Index::build(rw, dim as i64).result(rw),
        None => index_constant(rw, 0),
    });
    let new = nest.build(rw);
    let result_count = op.0.results(rw).len();
    let restore = |position: usize| {
        let (result, dropped) = (new.0.result(rw, position), &reduced[nest.inputs.len() + position].1);
        if dropped.contains(&true) { by.restore(rw, result, op.inits(rw)[position], dropped) } else { result }
    };
    let results: Values = (0..result_count).map(restore).collect();
    rw.replace_op(op.0, &results);
    Some(Structured(new.0))
}

fn drop_unit_dims_of_pad(rw: &mut Rewriter, pad: Pad, by: RankReduction) -> Option<()> {
    let (source, ty) = (pad.0.operand(rw, 0), pad.result(rw).ty(rw));
    let padding = pad.uniform_value(rw).filter(|_| is_reducible(rw, source.ty(rw)))?;
    let (low, high) = (pad.low_sizes(rw), pad.high_sizes(rw));
    let is_unit = |dim: usize| {
        [source.ty(rw), ty].iter().all(|ty| ty.shape(rw)[dim] == 1)
            && [low[dim], high[dim]].iter().all(|size| size.constant(rw) == Some(0))
    };
    let dropped: Vec<bool> = (0..low.len()).map(is_unit).collect();
    require(dropped.contains(&true) && (!padding.is_defined_inside(rw, pad.0) || padding.constant(rw).is_some()))?;
    let padding = padding.constant(rw).map_or(padding, |value| purlin_arith::Constant::of(rw, value));
    let reduced = by.reduce(rw, source, &dropped);
    let shape: Shape = without_dropped(ty.shape(rw), &dropped);
    let [low, high] = [low, high].map(|sizes| without_dropped::<_, MixedList>(&sizes, &dropped));
    let new = Pad::with_sizes(rw, ty.with_shape(rw, &shape), reduced, &low, &high);
    new.set_nofold(rw, pad.nofold(rw));
    rw.build_block(new.0.region(rw, 0), &vec![Type::INDEX; shape.len()], |rw, _| {
        purlin_tensor::Yield::build(rw, padding);
    });
    let padded = new.result(rw);
    let result = match by {
        RankReduction::Reshapes => expand_units(rw, padded, ty, &dropped, &groups_dropping(&dropped)),
        RankReduction::Slices => {
            let mut kept = sizes_keeping_type(rw, padded).into_iter();
            let sizes: MixedList =
                dropped.iter().filter_map(|&unit| if unit { Some(1.into()) } else { kept.next() }).collect();
            let like = Empty::of(rw, &sizes, ty.element(rw));
            by.restore(rw, padded, like, &dropped)
        }
    };
    rw.replace_op(pad.0, &[result]);
    Some(())
}

fn unit_dims(ir: &Ir, tensor: Value) -> Option<Vec<bool>> {
    let units: Vec<bool> = tensor.ty(ir).shape(ir).iter().map(|&size| size == 1).collect();
    units.contains(&true).then_some(units)
}

/// A slice gives no dimensions of size 1, and a reshape adds them, where it may cancel another.
fn lower_rank_of_extraction(rw: &mut Rewriter, op: ExtractSlice) -> Option<()> {
    let (ty, units) = (op.result(rw).ty(rw), unit_dims(rw, op.result(rw))?);
    let shape: Shape = without_dropped(ty.shape(rw), &units);
    let lower = ExtractSlice::typed(rw, ty.with_shape(rw, &shape), op.source(rw), &op.slice(rw)).result(rw);
    let result = expand_units(rw, lower, ty, &units, &groups_dropping_forwards(&units));
    rw.replace_op(op.0, &[result]);
    Some(())
}

fn lower_rank_of_insertion(rw: &mut Rewriter, op: Insertion) -> Option<()> {
    let source = op.source(rw);
    let units = unit_dims(rw, source)?;
    if !op.0.is::<InsertSlice>(rw) {
        rw.before(op.0.parent_op(rw)?);
    }
    let groups = groups_dropping_forwards(&units);
    let ty = source.ty(rw).with_shape(rw, &groups.collapse(source.ty(rw).shape(rw)));
    let lower = RESHAPES.build_collapse(rw, ty, source, &groups);
    rw.set_operand(op.0, 0, lower);
    Some(())
}
