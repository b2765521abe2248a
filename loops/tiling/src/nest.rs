//! Replacing an op by loops over its tiles.

use std::mem::replace;

use purlin_affine::apply;
use purlin_interfaces::{DestinationStyle, Mixed, MixedList, Slice, TiledOp, Tiling, reify_sizes, tied_init};
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Ir, Mapping, Op, Point, Result, Rewriter, Value, Values};
use purlin_scf::{For, Forall};
use purlin_tensor::{Empty, InsertSlice, Insertion, ParallelInsertSlice};

use crate::build::{at_least_one, check_available};
use crate::index;

/// What took the place of a tiled op.
#[derive(Clone, Debug)]
pub struct TiledNest {
    /// The loops, outermost first. There are none if nothing was split.
    pub loops: Vec<Op>,
    /// The computation of one tile.
    pub tile: TiledOp,
}

/// How [`tile_to_forall`] splits each loop. A zero, or the end of the list, leaves a loop whole.
#[derive(Clone, Copy, Debug)]
pub enum Split<'a> {
    /// Into tiles of this size.
    Sizes(&'a [Mixed]),
    /// Into this many tiles.
    Threads(&'a [Mixed]),
}

/// An op that is about to be tiled.
struct Plan {
    op: Op,
    model: &'static dyn Tiling,
    /// A size or a count for each loop; `None` where the loop stays whole.
    splits: Vec<Option<Mixed>>,
    extents: MixedList,
    /// The tensors that the results start from.
    destinations: Values,
}

impl Plan {
    /// Changes nothing if it fails.
    fn new(rw: &mut Rewriter, op: Op, given: &[Mixed]) -> Result<Self> {
        let model = op.require::<dyn Tiling>(rw)?;
        let rank = model.reductions(rw, op).len();
        if given.len() > rank {
            return Err(op.error(rw, format!("has {rank} loops, so cannot take {} tile sizes", given.len())));
        }
        if given.iter().any(|size| size.constant(rw).is_some_and(|size| size < 0)) {
            return Err(op.error(rw, "cannot have tiles of negative size"));
        }
        check_available(rw, op, given)?;
        if has_empty_operand(rw, op) {
            return Err(op.error(rw, "has an operand with no elements, which cannot be sliced"));
        }
        let splits: Vec<_> =
            (0..rank).map(|dim| given.get(dim).copied().filter(|size| size.constant(rw) != Some(0))).collect();
        model
            .check_split(rw, op, &splits.iter().map(Option::is_some).collect::<Vec<_>>())
            .map_err(|error| op.blame(rw, error))?;
        rw.before(op);
        let splits = splits.into_iter().map(|size| Some(at_least_one(rw, size?))).collect();
        let extents = model.extents(rw, op);
        let destinations =
            (0..op.results(rw).len()).map(|result| destination(rw, op, result)).collect::<Result<_>>()?;
        Ok(Self { op, model, splits, extents, destinations })
    }

    /// All of every loop.
    fn whole(&self) -> Slice {
        Slice::dense(MixedList::from_elem(Mixed::Static(0), self.extents.len()), self.extents.clone())
    }

    /// Builds a tile that updates `carried`, and gives the part of each that it computes.
    fn build_tile(&self, rw: &mut Rewriter, carried: &[Value], tile: &Slice) -> (TiledOp, Vec<Slice>) {
        // The op is about to be replaced, so it can stand for a copy of itself that has other destinations.
        let operands = Values::from_slice(self.op.operands(rw));
        set_destinations(rw, self.op, carried.iter().copied().enumerate());
        let tiled = self.model.build_tile(rw, self.op, tile);
        rw.set_operands(self.op, &operands);
        (tiled, (0..carried.len()).map(|result| self.model.result_part(rw, self.op, result, tile)).collect())
    }

    /// Replaces the op by the outermost loop, or with no loop by a copy of itself.
    fn finish(self, rw: &mut Rewriter, loops: Vec<Op>, tile: Option<TiledOp>) -> TiledNest {
        let tile = tile.unwrap_or_else(|| {
            let op = rw.clone_op(self.op, &mut Mapping::default());
            TiledOp { op, values: op.results(rw).into(), slices: Vec::new() }
        });
        rw.replace_op_with(self.op, loops.first().copied().unwrap_or(tile.op));
        TiledNest { loops, tile }
    }
}

/// Whether a type says that an operand or a result has no elements. No slice of it is valid.
pub(super) fn has_empty_operand(ir: &Ir, op: Op) -> bool {
    let is_empty = |value: &Value| value.ty(ir).is_ranked(ir) && value.ty(ir).shape(ir).contains(&0);
    op.operands(ir).iter().chain(op.results(ir)).any(is_empty)
}

/// The init of a result, or else an empty tensor of its sizes.
fn destination(rw: &mut Rewriter, op: Op, result: usize) -> Result<Value> {
    let value = op.result(rw, result);
    if let Some(init) = tied_init(rw, value) {
        return Ok(init.value(rw));
    }
    let ty = value.ty(rw);
    let sizes = reify_sizes(rw, value).ok_or_else(|| op.error(rw, "has a result of unknown size"))?;
    let empty = Empty::of(rw, &sizes, ty.element(rw));
    Ok(purlin_tensor::Cast::to(rw, ty, empty))
}

/// A copy of an op in which some results, by position, start from other tensors.
pub(super) fn with_destinations(
    rw: &mut Rewriter,
    op: Op,
    destinations: impl IntoIterator<Item = (usize, Value)>,
) -> Op {
    let copy = rw.clone_op(op, &mut Mapping::default());
    set_destinations(rw, copy, destinations);
    copy
}

fn set_destinations(rw: &mut Rewriter, op: Op, destinations: impl IntoIterator<Item = (usize, Value)>) {
    if let Some(model) = op.model::<dyn DestinationStyle>(rw) {
        let first = model.inits(rw, op).start;
        destinations.into_iter().for_each(|(result, destination)| rw.set_operand(op, first + result, destination));
    }
}

/// The size of the tile at `offset`: only the last can be smaller than `size`.
pub(super) fn bounded_size(rw: &mut Rewriter, offset: Mixed, size: Mixed, extent: Mixed) -> Mixed {
    match (size.constant(rw), extent.constant(rw)) {
        (Some(1), _) => size,
        (Some(tile), Some(extent)) if extent % tile == 0 => size,
        _ => {
            let inputs = [offset, extent.materialize(rw).into(), size];
            purlin_affine::min(rw, [AffineExpr::Symbol(0) - AffineExpr::Dim(0), AffineExpr::Symbol(1)], &inputs)
        }
    }
}

/// Replaces an op by a nest of `scf.for` over tiles of these sizes. A size of zero, or the end of the list, leaves a
/// loop whole. `interchange` lists the op's loops from the outermost in; those that it leaves out keep their place.
pub fn tile_to_for(rw: &mut Rewriter, op: Op, sizes: &[Mixed], interchange: &[usize]) -> Result<TiledNest> {
    let rank = op.require::<dyn Tiling>(rw)?.reductions(rw, op).len();
    let order: Vec<usize> = interchange.iter().copied().chain(interchange.len()..rank).take(rank).collect();
    if !(0..rank).all(|dim| order.contains(&dim)) {
        return Err(op.error(rw, format!("has {rank} loops, of which {interchange:?} is no order")));
    }
    let plan = Plan::new(rw, op, sizes)?;
    let split: Vec<(usize, Mixed)> = order.into_iter().filter_map(|dim| Some((dim, plan.splits[dim]?))).collect();
    let picks: [&dyn Fn(usize, Mixed) -> Mixed; 3] =
        [&|_, _| Mixed::Static(0), &|dim, _| plan.extents[dim], &|_, size| size];
    let bounds = picks.map(|pick| split.iter().map(|&(dim, size)| pick(dim, size).materialize(rw)).collect::<Values>());
    let (mut loops, mut carried) = (Vec::<For>::new(), plan.destinations.clone());
    for level in 0..split.len() {
        let new = For::create(rw, bounds.each_ref().map(|list| list[level]), &carried, |_, _, carried| carried.into());
        if let Some(outer) = loops.last() {
            outer.terminator(rw).set_values(rw, &Values::from_slice(new.results(rw)));
        }
        (carried, rw.point) = (new.iter_args(rw).into(), Point::Before(new.terminator(rw).0));
        loops.push(new);
    }
    let tiled = loops.last().map(|innermost| {
        let mut tile = plan.whole();
        for (&(dim, size), new) in split.iter().zip(&loops) {
            tile.offsets[dim] = new.induction_variable(rw).into();
            tile.sizes[dim] = bounded_size(rw, tile.offsets[dim], size, plan.extents[dim]);
        }
        let (tiled, parts) = plan.build_tile(rw, &carried, &tile);
        let insert = |((&value, &whole), part)| InsertSlice::of(rw, value, whole, part).result(rw);
        let updated: Values = tiled.values.iter().zip(&carried).zip(&parts).map(insert).collect();
        innermost.terminator(rw).set_values(rw, &updated);
        tiled
    });
    Ok(plan.finish(rw, loops.into_iter().map(Op::from).collect(), tiled))
}

/// Threads that shared a reduction would race for its result.
fn check_no_shared_reduction(ir: &Ir, op: Op, split: Split) -> Result {
    let (Split::Sizes(given) | Split::Threads(given)) = split;
    let model = op.require::<dyn Tiling>(ir)?;
    let has_one_thread = |axis: usize| match (split, given[axis].constant(ir)) {
        (_, Some(0)) | (Split::Threads(_), Some(1)) => true,
        (Split::Sizes(_), Some(size)) => model.static_extent(ir, op, axis).is_some_and(|extent| extent <= size),
        _ => false,
    };
    let reductions = model.reductions(ir, op);
    match (0..given.len().min(reductions.len())).find(|&axis| reductions[axis] && !has_one_thread(axis)) {
        Some(axis) => Err(op.error(
            ir,
            format!(
                "has a reduction as loop #{axis}, so the threads of its tiles would overwrite each other's results; \
                 use tile_reduction_using_forall"
            ),
        )),
        None => Ok(()),
    }
}

/// The offset and size of one thread's share of a loop. Rounding the shares up may leave the last threads none.
pub(super) fn thread_share(
    rw: &mut Rewriter,
    thread: Value,
    threads: Mixed,
    share: Mixed,
    extent: Mixed,
) -> (Mixed, Mixed) {
    let offset = index::mul(rw, thread.into(), share);
    let constants = |ir: &Ir| Some([threads.constant(ir)?, share.constant(ir)?, extent.constant(ir)?].map(i128::from));
    let mut size = share;
    if constants(rw).is_none_or(|[threads, share, extent]| threads * share != extent) {
        let left = index::sub(rw, extent, offset);
        size = index::min(rw, left, share);
    }
    if constants(rw).is_none_or(|[threads, share, extent]| (threads - 1) * share >= extent) {
        size = index::max(rw, Mixed::Static(0), size);
    }
    (offset, size)
}

/// Replaces an op by an `scf.forall` with a thread for each tile. It refuses to split a reduction.
pub fn tile_to_forall(rw: &mut Rewriter, op: Op, split: Split) -> Result<TiledNest> {
    let (Split::Sizes(given) | Split::Threads(given)) = split;
    check_no_shared_reduction(rw, op, split)?;
    let plan = Plan::new(rw, op, given)?;
    let dims: Vec<(usize, Mixed)> =
        plan.splits.iter().enumerate().filter_map(|(dim, split)| Some((dim, (*split)?))).collect();
    if dims.is_empty() {
        return Ok(plan.finish(rw, Vec::new(), None));
    }
    let (given, extents): (MixedList, MixedList) = dims.iter().map(|&(dim, given)| (given, plan.extents[dim])).unzip();
    let [zeros, ones] = [0, 1].map(|value| MixedList::from_elem(Mixed::Static(value), dims.len()));
    let (sizes, bounds) = match split {
        Split::Sizes(_) => (given.clone(), [&zeros[..], &extents, &given]),
        Split::Threads(_) => {
            let shares = extents.iter().zip(&given).map(|(&extent, &threads)| index::ceil_div(rw, extent, threads));
            (shares.collect(), [&zeros[..], &given, &ones])
        }
    };
    let forall = Forall::create(rw, bounds, &plan.destinations);
    let (terminator, shared, mut tile) =
        (forall.terminator(rw), Values::from_slice(forall.shared_outs(rw)), plan.whole());
    rw.point = Point::Before(terminator.0);
    for (level, &(dim, _)) in dims.iter().enumerate() {
        let (thread, size, extent) = (forall.induction_variables(rw)[level], sizes[level], plan.extents[dim]);
        (tile.offsets[dim], tile.sizes[dim]) = match split {
            Split::Threads(_) => thread_share(rw, thread, given[level], size, extent),
            Split::Sizes(_) => (thread.into(), bounded_size(rw, thread.into(), size, extent)),
        };
    }
    let (tiled, parts) = plan.build_tile(rw, &shared, &tile);
    rw.at_end(terminator.body(rw));
    for ((&value, &whole), part) in tiled.values.iter().zip(&shared).zip(&parts) {
        Insertion::build(rw, ParallelInsertSlice::DEF, value, whole, part);
    }
    Ok(plan.finish(rw, vec![forall.0], Some(tiled)))
}

/// Makes each variable of an `scf.forall` count from zero in steps of one, so that it numbers the threads.
pub fn normalize_forall(rw: &mut Rewriter, op: Forall) {
    let [mut lowers, mut uppers, mut steps] = op.bounds(rw);
    let first = op.body(rw).first_op(rw).unwrap_or(op.terminator(rw).0);
    for (level, variable) in Values::from_slice(op.induction_variables(rw)).into_iter().enumerate() {
        let (lower, step) = (replace(&mut lowers[level], 0.into()), replace(&mut steps[level], 1.into()));
        if lower.constant(rw) == Some(0) && step.constant(rw) == Some(1) {
            continue;
        }
        let [s0, s1, s2] = [0, 1, 2].map(AffineExpr::symbol);
        rw.before(op.0);
        uppers[level] = apply(rw, (s0.clone() - s1.clone()).ceil_div(s2), &[uppers[level], lower, step]);
        let uses: Vec<_> = variable.uses(rw).collect();
        rw.before(first);
        let original = apply(rw, AffineExpr::Dim(0) * s0 + s1, &[variable.into(), step, lower]).materialize(rw);
        uses.into_iter().for_each(|operand| rw.set_use(operand, original));
    }
    op.set_bounds(rw, [&lowers, &uppers, &steps]);
}
