//! Splitting an op in two, and a reduction into partial ones.

use purlin_interfaces::{Mixed, MixedList, Slice, Tiling, size_of, sizes_of};
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::{DYNAMIC, Ir, Mapping, Op, Point, Result, Rewriter, Shape, Type, Value, Values};
use purlin_linalg::{Fill, Generic, IteratorKind, Reduce, Structured};
use purlin_scf::{For, Forall};
use purlin_shaped::Reassociation;
use purlin_tensor::{Empty, ExtractSlice, InsertSlice, Insertion, ParallelInsertSlice};

use crate::build::*;
use crate::nest::{bounded_size, has_empty_operand, thread_share, with_destinations};
use crate::{Combiner, Split, index};

/// Splits an op into the first `count` iterations of one loop, and the rest. If the loop is known to have no more, the
/// op stays, and there is no second part.
pub fn split(rw: &mut Rewriter, op: Structured, axis: usize, count: Mixed) -> Result<(Op, Option<Op>)> {
    let (model, rank) = (op.0.require::<dyn Tiling>(rw)?, op.num_loops(rw));
    refuse_unless(rw, op.0, axis < rank, &format!("has no loop #{axis}"))?;
    check_available(rw, op.0, &[count])?;
    refuse_unless(
        rw,
        op.0,
        count.constant(rw).is_none_or(|it| it > 0) && !has_empty_operand(rw, op.0),
        "would have an empty part",
    )?;
    model
        .check_split(rw, op.0, &(0..rank).map(|it| it == axis).collect::<Vec<_>>())
        .map_err(|error| op.0.blame(rw, error))?;
    rw.before(op.0);
    let whole = from_origin(model.extents(rw, op.0));
    let first = index::min(rw, count, whole.sizes[axis]);
    let rest = index::sub(rw, whole.sizes[axis], first);
    if rest.constant(rw) == Some(0) {
        return Ok((op.0, None));
    }
    let mut carried: Values = op.inits(rw).iter().copied().filter(|it| it.ty(rw).is_tensor(rw)).collect();
    let [first, second] = [(0.into(), first), (first, rest)].map(|(offset, size)| {
        let mut tile = whole.clone();
        (tile.offsets[axis], tile.sizes[axis]) = (offset, size);
        let copy = with_destinations(rw, op.0, carried.iter().copied().enumerate());
        let part = model.build_tile(rw, copy, &tile);
        rw.erase_op(copy);
        for (result, whole) in carried.iter_mut().enumerate() {
            let place = model.result_part(rw, op.0, result, &tile);
            *whole = InsertSlice::of(rw, part.values[result], *whole, &place).result(rw);
        }
        part.op
    });
    rw.replace_op(op.0, &carried);
    Ok((first, Some(second)))
}

/// The ops that compute a reduction in parts.
#[derive(Clone, Debug)]
pub struct PartialReduction {
    /// For each init, the fill that the partial results start from.
    pub fills: Vec<Op>,
    /// The op that computes partial results.
    pub partial: Op,
    /// For each init, the op that combines those.
    pub merges: Vec<Op>,
    /// The outermost loop, if there is one.
    pub outer: Option<Op>,
}

fn combiners(ir: &Ir, op: Structured) -> Result<Vec<Combiner>> {
    refuse_unless(ir, op.0, !op.is_on_buffers(ir) && !has_empty_operand(ir, op.0), "is not on tensors with elements")?;
    let are_plain = op.maps(ir)[op.num_inputs(ir)..].iter().all(|map| map.is_projected_permutation(false));
    let all =
        (0..op.inits(ir).len()).map(|init| Combiner::of(ir, op, init).filter(|_| are_plain)).collect::<Option<_>>();
    all.ok_or_else(|| op.0.error(ir, "has a reduction of no known kind"))
}

fn reduction_loops(ir: &Ir, op: Structured) -> Vec<usize> {
    op.iterators(ir).iter().enumerate().filter(|it| *it.1 == IteratorKind::Reduction).map(|it| it.0).collect()
}

/// Which iterations of a reduction go into one partial result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Partition {
    /// There are `factor` partial results, each of a block of iterations.
    #[default]
    Blocks,
    /// There are `factor` partial results, which take turns.
    Interleaved,
    /// Each partial result is of `factor` iterations in a row. The inputs are indexed by `k * factor + j`, and so need
    /// no reshape.
    Scaled,
}

/// How [`split_reduction`] works.
#[derive(Clone, Copy, Debug)]
pub struct ReductionSplit {
    /// What the extent of the reduction is divided by.
    pub factor: i64,
    /// Where the dimension of the partial results goes in the init.
    pub position: usize,
    /// Which iterations each of them gets.
    pub partition: Partition,
    /// Whether they are in a `bufferization.alloc_tensor`, and not a `tensor.empty`.
    pub allocates: bool,
}

impl ReductionSplit {
    /// Builds a tensor of `count` partial results for each element of an init, which are all neutral.
    fn start(self, rw: &mut Rewriter, init: Value, count: i64, combiner: Combiner) -> Value {
        let mut sizes = sizes_of(rw, init);
        sizes.insert(self.position, count.into());
        let (shape, dynamic) = Mixed::split(&sizes);
        let ty = init.ty(rw).with_shape(rw, &shape);
        let empty = match self.allocates {
            true => purlin_bufferization_ops::AllocTensor::build(rw, ty, &dynamic, None, None).result(rw),
            false => Empty::build(rw, ty, &dynamic).result(rw),
        };
        let start = combiner.start(rw);
        Fill::of(rw, start, empty).0.result(rw, 0)
    }
}

/// Splits the one reduction loop of an op, which has a static extent, into a parallel loop and a shorter reduction.
pub fn split_reduction(rw: &mut Rewriter, op: Structured, how: ReductionSplit) -> Result<PartialReduction> {
    let (combiners, extents) = (combiners(rw, op)?, op.static_extents(rw));
    let (&[combiner], &[axis]) = (&combiners[..], &reduction_loops(rw, op)[..]) else {
        return Err(op.0.error(rw, "does not have one init and one reduction loop"));
    };
    let init = op.inits(rw)[0];
    let divides = how.factor > 1 && extents[axis] != DYNAMIC && extents[axis] % how.factor == 0;
    refuse_unless(rw, op.0, divides, "needs a factor above 1 that divides the static extent of its reduction")?;
    refuse_unless(rw, op.0, how.position <= init.ty(rw).rank(rw), "has no such dimension in its init")?;
    let is_scaled = how.partition == Partition::Scaled;
    let can_index = is_scaled || op.maps(rw).iter().all(|map| map.is_projected_permutation(false));
    let is_plain = can_index && op.index_ops(rw).next().is_none();
    refuse_unless(rw, op.0, is_plain, "has a compound index, or reads its indices")?;
    rw.before(op.0);
    let split = if is_scaled { scaled_reduction } else { reshaped_reduction };
    let (partial, rank) = (split(rw, op, axis, how, combiner), init.ty(rw).rank(rw) + 1);
    let maps = vec![AffineMap::identity(rank), AffineMap::projection(rank, (0..rank).filter(|&it| it != how.position))];
    let merge = generic(rw, &[partial.0.result(rw, 0), init], maps, |rw, it| combiner.apply(rw, it[0], it[1]));
    rw.replace_op_with(op.0, merge);
    let fills = partial.inits(rw)[0].defining_op(rw).into_iter().collect();
    Ok(PartialReduction { fills, partial: partial.0, merges: vec![merge], outer: None })
}

/// Builds the op for the partial results, on inputs in which the reduction's dimension is expanded into two.
fn reshaped_reduction(
    rw: &mut Rewriter,
    op: Structured,
    axis: usize,
    how: ReductionSplit,
    combiner: Combiner,
) -> Structured {
    let (extents, interleaves) = (op.static_extents(rw), how.partition == Partition::Interleaved);
    let added = if interleaves { axis + 1 } else { how.position };
    let shifted = |dim: usize| dim + usize::from(dim >= added);
    let (mut maps, mut operands) = (all_maps(rw, op), Values::from(op.inputs(rw)));
    for (operand, map) in operands.iter_mut().zip(&mut maps) {
        let (mut dims, mut lengths) = (Vec::new(), Vec::new());
        for (own, dim) in map.dim_positions().unwrap_or_default().into_iter().enumerate() {
            let mut parts = vec![(shifted(dim), size_of(rw, *operand, own))];
            if dim == axis {
                parts[0].1 = (extents[axis] / how.factor).into();
                parts.insert(usize::from(interleaves), (added, how.factor.into()));
            }
            lengths.push(parts.len());
            dims.extend(parts);
        }
        *map = AffineMap::projection(extents.len() + 1, dims.iter().map(|it| it.0));
        if lengths.contains(&2) {
            let (sizes, groups): (MixedList, _) =
                (dims.iter().map(|it| it.1).collect(), Reassociation::from_lengths(lengths));
            let shape = groups.collapse(&Mixed::split(&sizes).0);
            let known = purlin_tensor::Cast::to(rw, operand.ty(rw).with_shape(rw, &shape), *operand);
            *operand = expand(rw, known, &sizes, &groups);
        }
    }
    let mut written: Vec<usize> = maps[operands.len()].dim_positions().into_iter().flatten().map(shifted).collect();
    written.insert(how.position, added);
    maps[operands.len()] = AffineMap::projection(extents.len() + 1, written);
    operands.push(how.start(rw, op.inits(rw)[0], how.factor, combiner));
    let mut iterators = op.iterators(rw);
    iterators.insert(added, IteratorKind::Parallel);
    with_body_of(rw, op, &operands, maps, iterators)
}

/// Builds the op for the partial results, on the inputs as they are. No input then gives the extents of the two loops
/// that the reduction has become, so an empty tensor does.
fn scaled_reduction(
    rw: &mut Rewriter,
    op: Structured,
    axis: usize,
    how: ReductionSplit,
    combiner: Combiner,
) -> Structured {
    let (loops, count) = (op.num_loops(rw) + 1, op.static_extents(rw)[axis] / how.factor);
    let index = |dim: usize| match dim == axis {
        true => AffineExpr::dim(axis) * how.factor + AffineExpr::dim(axis + 1),
        false => AffineExpr::dim(dim + usize::from(dim > axis)),
    };
    let scaling = AffineMap::new(loops, 0, (0..loops - 1).map(index));
    let mut maps: Vec<AffineMap> = op.maps(rw).iter().map(|map| map.compose(&scaling)).collect();
    let mut written = maps.pop().map_or_else(Vec::new, |map| map.results().to_vec());
    written.insert(how.position, AffineExpr::dim(axis));
    maps.extend([AffineMap::projection(loops, [axis, axis + 1]), AffineMap::new(loops, 0, written)]);
    let start = how.start(rw, op.inits(rw)[0], count, combiner);
    let mut inputs = Values::from(op.inputs(rw));
    inputs.push(Empty::of(rw, &[count.into(), how.factor.into()], Type::I1));
    let mut iterators = op.iterators(rw);
    iterators.insert(axis, IteratorKind::Parallel);
    let new = Generic::of(rw, &inputs, &[start], maps, iterators).0;
    give_body(rw, new, |rw, elements| {
        let (body, own) = (op.body(rw), [&elements[..inputs.len() - 1], &elements[inputs.len()..]].concat());
        let mut mapping = Mapping::of(body.arguments(rw), &own);
        for inner in body.ops(rw).filter(|inner| inner.next(rw).is_some()).collect::<Vec<_>>() {
            rw.clone_op(inner, &mut mapping);
        }
        mapping.values(op.yielded(rw))
    });
    Structured(new)
}

/// A reduction that is about to be tiled. Each init gets one more dimension for each of the loops in `axes`.
struct Partials {
    op: Structured,
    model: &'static dyn Tiling,
    combiners: Vec<Combiner>,
    axes: Vec<usize>,
    /// Each loop that is split, with its size or count.
    splits: Vec<(usize, Mixed)>,
    extents: MixedList,
}

impl Partials {
    fn new(rw: &mut Rewriter, op: Structured, given: &[Mixed], axes: &[usize]) -> Result<Self> {
        let (combiners, reductions, model) =
            (combiners(rw, op)?, reduction_loops(rw, op), op.0.require::<dyn Tiling>(rw)?);
        let is_valid =
            given.len() <= op.num_loops(rw) && given.iter().all(|it| it.constant(rw).is_none_or(|it| it >= 0));
        refuse_unless(rw, op.0, is_valid, "needs at most one size for each loop, and none that is negative")?;
        let splits: Vec<_> = given.iter().copied().enumerate().filter(|it| it.1.constant(rw) != Some(0)).collect();
        let is_split: Vec<bool> = (0..op.num_loops(rw)).map(|axis| splits.iter().any(|it| it.0 == axis)).collect();
        refuse_unless(
            rw,
            op.0,
            axes.iter().all(|it| reductions.contains(it)),
            "does not reduce along each of those loops",
        )?;
        let axes: Vec<usize> = if axes.is_empty() { reductions } else { axes.to_vec() };
        let axes: Vec<usize> = axes.into_iter().filter(|&axis| is_split[axis]).collect();
        refuse_unless(rw, op.0, !axes.is_empty(), "has no reduction loop that is tiled")?;
        model.check_split(rw, op.0, &is_split).map_err(|error| op.0.blame(rw, error))?;
        rw.before(op.0);
        Ok(Self { op, model, combiners, axes, splits, extents: model.extents(rw, op.0) })
    }

    fn fills(&self, rw: &mut Rewriter, added: &[Mixed]) -> Values {
        let fill = |(init, combiner): (usize, &Combiner)| {
            let loops = self.op.map(rw, self.op.num_inputs(rw) + init).dim_positions().unwrap_or_default();
            // The type must agree with the init's, whatever the other operands say of an extent.
            let shape = Shape::from(self.op.inits(rw)[init].ty(rw).shape(rw));
            let size = |(&axis, own): (&usize, i64)| match own {
                DYNAMIC => self.extents[axis].materialize(rw).into(),
                _ => Mixed::Static(own),
            };
            let sizes: MixedList = loops.iter().zip(shape).map(size).chain(added.iter().copied()).collect();
            let (empty, start) = (Empty::of(rw, &sizes, combiner.contribution.ty(rw)), combiner.start(rw));
            Fill::of(rw, start, empty).0.result(rw, 0)
        };
        self.combiners.iter().enumerate().map(fill).collect()
    }

    /// Builds a tile that accumulates into `carried`, at `place` in the added dimensions. With `per_lane`, each
    /// iteration of the tile has its own partial result there.
    fn tile(
        &self,
        rw: &mut Rewriter,
        tile: &Slice,
        carried: &[Value],
        place: &[(Mixed, Mixed)],
        per_lane: bool,
    ) -> (Op, Vec<Slice>) {
        let (plain, first) = (Structured(self.model.build_tile(rw, self.op.0, tile).op), self.op.num_inputs(rw));
        let (mut operands, mut maps, mut parts) = (Values::from(plain.0.operands(rw)), all_maps(rw, plain), Vec::new());
        let unused = Values::from(&operands[first..]);
        for (init, &whole) in carried.iter().enumerate() {
            let loops = maps[first + init].dim_positions().unwrap_or_default();
            let (offsets, sizes) =
                loops.iter().map(|&it| (tile.offsets[it], tile.sizes[it])).chain(place.iter().copied()).unzip();
            let part = Slice::dense(offsets, sizes);
            let rank = loops.len() + if per_lane { place.len() } else { 0 };
            let shape: Shape = part.sizes[..rank].iter().map(|size| size.or_dynamic()).collect();
            operands[first + init] =
                ExtractSlice::typed(rw, whole.ty(rw).with_shape(rw, &shape), whole, &part).result(rw);
            maps[first + init] =
                AffineMap::projection(tile.sizes.len(), loops.into_iter().chain(self.axes.iter().copied()));
            parts.push(part);
        }
        let mut iterators = plain.iterators(rw);
        self.axes.iter().for_each(|&axis| iterators[axis] = IteratorKind::Parallel);
        let new = if per_lane {
            with_body_of(rw, plain, &operands, maps, iterators)
        } else {
            on_operands(rw, plain, &operands)
        };
        rw.erase_op(plain.0);
        for slice in unused {
            if let Some(slice) =
                slice.defining_op(rw).filter(|it| it.is::<ExtractSlice>(rw) && slice.uses(rw).next().is_none())
            {
                rw.erase_op(slice);
            }
        }
        (new.0, parts)
    }

    fn merge(self, rw: &mut Rewriter, fills: &[Value], partial: Op, outer: Op) -> PartialReduction {
        rw.before(self.op.0);
        let merge = |(position, combiner): (usize, &Combiner)| {
            let init = self.op.inits(rw)[position];
            let dims: Shape = (init.ty(rw).rank(rw) as i64..).take(self.axes.len()).collect();
            let merge = Reduce::build(rw, &[init.ty(rw)], &[outer.result(rw, position), init], &dims).0;
            give_body(rw, merge, |rw, it| Values::from_slice(&[combiner.apply(rw, it[0], it[1])]));
            merge
        };
        let merges: Vec<Op> = self.combiners.iter().enumerate().map(merge).collect();
        rw.replace_op(self.op.0, &merges.iter().map(|it| it.result(rw, 0)).collect::<Values>());
        PartialReduction {
            fills: fills.iter().filter_map(|it| it.defining_op(rw)).collect(),
            partial,
            merges,
            outer: Some(outer),
        }
    }
}

/// Tiles a reduction into loops that keep a tile of partial results, which are combined at the end. `axes` are the
/// reduction loops to treat so, or nothing for all that are tiled.
pub fn tile_reduction_to_for(
    rw: &mut Rewriter,
    op: Structured,
    sizes: &[Mixed],
    axes: &[usize],
) -> Result<PartialReduction> {
    let plan = Partials::new(rw, op, sizes, axes)?;
    let fills = plan.fills(rw, &plan.axes.iter().map(|&axis| sizes[axis]).collect::<MixedList>());
    let bounds: Vec<[Value; 3]> = plan
        .splits
        .iter()
        .map(|&(axis, size)| [0.into(), plan.extents[axis], size].map(|it| it.materialize(rw)))
        .collect();
    let (mut loops, mut carried, mut tile) = (Vec::<For>::new(), fills.clone(), from_origin(plan.extents.clone()));
    for bounds in bounds {
        let new = For::create(rw, bounds, &carried, |_, _, carried| carried.into());
        if let Some(outer) = loops.last() {
            outer.terminator(rw).set_values(rw, &Values::from(new.results(rw)));
        }
        (carried, rw.point) = (new.iter_args(rw).into(), Point::Before(new.terminator(rw).0));
        loops.push(new);
    }
    for (&(axis, size), new) in plan.splits.iter().zip(&loops) {
        tile.offsets[axis] = new.induction_variable(rw).into();
        tile.sizes[axis] = bounded_size(rw, tile.offsets[axis], size, plan.extents[axis]);
    }
    let place: Vec<_> = plan.axes.iter().map(|&axis| (0.into(), tile.sizes[axis])).collect();
    let (partial, parts) = plan.tile(rw, &tile, &carried, &place, true);
    let updated: Values = (0..parts.len())
        .map(|it| InsertSlice::of(rw, partial.result(rw, it), carried[it], &parts[it]).result(rw))
        .collect();
    loops[loops.len() - 1].terminator(rw).set_values(rw, &updated);
    Ok(plan.merge(rw, &fills, partial, loops[0].0))
}

/// Tiles a reduction into threads that each have their own partial results, which are combined at the end. With
/// `steps`, a thread takes tiles of those sizes in a loop.
pub fn tile_reduction_to_forall(
    rw: &mut Rewriter,
    op: Structured,
    split: Split,
    steps: &[Mixed],
    axes: &[usize],
) -> Result<PartialReduction> {
    let (Split::Sizes(given) | Split::Threads(given)) = split;
    let shares_result = |axis: &usize| {
        !axes.is_empty() && !axes.contains(axis) && given.get(*axis).is_some_and(|it| it.constant(rw) != Some(0))
    };
    refuse_unless(
        rw,
        op.0,
        !reduction_loops(rw, op).iter().any(shares_result),
        "has a tiled reduction loop with no partial results",
    )?;
    let (plan, by_count) = (Partials::new(rw, op, given, axes)?, matches!(split, Split::Threads(_)));
    let quotient = |rw: &mut Rewriter, axis: usize| index::ceil_div(rw, plan.extents[axis], given[axis]);
    let counts: MixedList =
        plan.axes.iter().map(|&axis| if by_count { given[axis] } else { quotient(rw, axis) }).collect();
    let fills = plan.fills(rw, &counts);
    let bounds = |&(axis, given): &(usize, Mixed)| {
        if by_count { (given, Mixed::Static(1)) } else { (plan.extents[axis], given) }
    };
    let (uppers, strides): (MixedList, MixedList) = plan.splits.iter().map(bounds).unzip();
    let forall = Forall::create(rw, [&vec![0.into(); uppers.len()], &uppers, &strides], &fills);
    let (shared, mut tile, mut threads) =
        (Values::from(forall.shared_outs(rw)), from_origin(plan.extents.clone()), plan.extents.clone());
    rw.before(forall.terminator(rw).0);
    for (level, &(axis, given)) in plan.splits.iter().enumerate() {
        let (variable, extent) = (forall.induction_variables(rw)[level], plan.extents[axis]);
        if by_count {
            let share = quotient(rw, axis);
            (tile.offsets[axis], tile.sizes[axis]) = thread_share(rw, variable, given, share, extent);
            threads[axis] = variable.into();
        } else {
            (tile.offsets[axis], tile.sizes[axis]) =
                (variable.into(), bounded_size(rw, variable.into(), given, extent));
            threads[axis] = purlin_affine::apply(
                rw,
                AffineExpr::symbol(0).floor_div(AffineExpr::symbol(1)),
                &[variable.into(), given],
            );
        }
    }
    let place: Vec<_> = plan.axes.iter().map(|&axis| (threads[axis], 1.into())).collect();
    let (mut partial, parts) = plan.tile(rw, &tile, &shared, &place, false);
    rw.at_end(forall.terminator(rw).body(rw));
    for (result, part) in parts.iter().enumerate() {
        Insertion::build(rw, ParallelInsertSlice::DEF, partial.result(rw, result), shared[result], part);
    }
    if !steps.is_empty() {
        partial = crate::tile_to_for(rw, partial, steps, &[]).map_or(partial, |nest| nest.tile.op);
    }
    Ok(plan.merge(rw, &fills, partial, forall.0))
}
