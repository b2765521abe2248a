//! Fusion: computing just the needed tile of a producer, inside the loop that uses it.
//!
//! That is always right. Taking the producer away from the loop's inits, or from the code after the loop, is right only
//! if the tiles make up the whole tensor, so it is done only where that is proved.

use purlin_interfaces::{
    Mixed, MixedList, Slice, TiledOp, Tiling, carried_as, carried_by, is_effect_free, require, tied_init,
};
use purlin_ir::{Ir, Mapping, Op, Result, Rewriter, Use, Value, Values};
use purlin_passes::Growth;
use purlin_scf::Forall;
use purlin_tensor::{Cast, ExtractSlice, Insertion, ParallelInsertSlice};

use crate::coverage::{Coverage, coverage, is_same_part};
use crate::nest::{TiledNest, has_empty_operand, with_destinations};
use crate::views::slice_behind_view;

/// Replaces a slice by the computation of that part of `produced`, starting from `destination` if one is given.
fn replace_by_tile(
    rw: &mut Rewriter,
    slice: ExtractSlice,
    produced: Value,
    destination: Option<Value>,
) -> Option<TiledOp> {
    let (producer, result, part) = (produced.defining_op(rw)?, produced.position(rw), slice.slice(rw));
    let model = producer.model::<dyn Tiling>(rw)?;
    require(is_effect_free(rw, producer) && part.strides.iter().all(|stride| stride.constant(rw) == Some(1)))?;
    require(!has_empty_operand(rw, producer))?;
    rw.before(slice.0);
    let copy = with_destinations(rw, producer, destination.map(|destination| (result, destination)));
    let tile = model.tile_for(rw, copy, result, &part);
    let tiled = tile.map(|tile| model.build_tile(rw, copy, &tile));
    rw.erase_op(copy);
    let (tiled, ty) = (tiled?, slice.result(rw).ty(rw));
    let value = match tiled.values[result] {
        value if value.ty(rw).rank(rw) == ty.rank(rw) => Cast::to(rw, ty, value),
        value => {
            let whole = Slice::dense(MixedList::from_elem(Mixed::Static(0), part.sizes.len()), part.sizes);
            ExtractSlice::typed(rw, ty, value, &whole).result(rw)
        }
    };
    rw.replace_op(slice.0, &[value]);
    Some(tiled)
}

fn slices_inside(ir: &Ir, value: Value, container: Op) -> impl Iterator<Item = ExtractSlice> {
    value.users(ir).filter(move |&user| container.contains(ir, user)).filter_map(|user| user.cast(ir))
}

/// Follows a value out through the loops that carry it: the operand that starts each.
fn starts(ir: &Ir, value: Value) -> impl Iterator<Item = Use> {
    let start = move |value: Value| Some(carried_as(ir, value)?.init);
    std::iter::successors(start(value), move |init| start(init.value(ir)))
}

/// Whether a part of a shared tensor is this thread's alone, so that it still holds what the tensor started with.
fn is_private_part(ir: &Ir, shared: Value, part: &Slice) -> bool {
    let Some(forall) = shared.owner_op(ir).filter(|op| op.is::<Forall>(ir)) else { return false };
    let mut writes = shared.users(ir).filter(|user| user.is::<ParallelInsertSlice>(ir)).map(Insertion);
    starts(ir, shared).count() == 1
        && writes.all(|write| is_same_part(ir, &write.slice(ir), part))
        && coverage(ir, &[forall], part, shared) > Coverage::Unknown
}

/// If a loop carries a producer's destination, the tile can go straight into that, unless it would see other contents.
fn carried_destination(ir: &Ir, produced: Value, slice: ExtractSlice, container: Op) -> Option<Value> {
    let (producer, destination) = (produced.defining_op(ir)?, tied_init(ir, produced)?.value(ir));
    let overwrites = producer.model::<dyn Tiling>(ir)?.overwrites(ir, producer, produced.position(ir));
    let loops = slice.0.ancestors(ir).take_while(|&outer| Some(outer) != container.parent_op(ir));
    let mut arguments = loops.flat_map(|op| carried_by(ir, op)).map(|carried| carried.argument);
    let argument = arguments.find(|&argument| starts(ir, argument).any(|init| init.value(ir) == destination))?;
    let part = slice.slice(ir);
    // Other threads may be writing any part of a shared tensor that this one does not write back.
    let mut writes = argument.users(ir).filter(|user| user.is::<ParallelInsertSlice>(ir)).map(Insertion);
    let is_own = writes.all(|write| is_same_part(ir, &write.slice(ir), &part));
    ((overwrites && is_own) || is_private_part(ir, argument, &part)).then_some(argument)
}

fn fuse_into_slice(rw: &mut Rewriter, producer: Op, container: Op) -> Option<Op> {
    let slice = producer.results(rw).iter().find_map(|&result| slices_inside(rw, result, container).next())?;
    let (produced, part) = (slice.source(rw), slice.slice(rw));
    let is_unconditional = slice.0.parent_op(rw) == Some(container);
    let tiled = replace_by_tile(rw, slice, produced, carried_destination(rw, produced, slice, container))?;
    if let Some(forall) = container.cast::<Forall>(rw).filter(|_| is_unconditional) {
        assemble_for_later_uses(rw, forall, produced, tiled.values[produced.position(rw)], &part);
    }
    Some(tiled.op)
}

/// Makes the loop put the tiles of `produced` together, for the uses that come after it.
fn assemble_for_later_uses(
    rw: &mut Rewriter,
    forall: Forall,
    produced: Value,
    tile: Value,
    part: &Slice,
) -> Option<()> {
    let (destination, block) = (tied_init(rw, produced)?.value(rw), forall.0.parent_block(rw)?);
    let is_later = |ir: &Ir, operand: Use| {
        block.ancestor_of(ir, operand.user(ir)).is_some_and(|user| forall.0.is_before(ir, user))
    };
    require(
        produced.uses(rw).any(|operand| is_later(rw, operand))
            && coverage(rw, &[forall.0], part, produced) == Coverage::Partition,
    )?;
    let shared = rw.add_argument(forall.body(rw), destination.ty(rw));
    // Only the producer's own tile may read the shared tensor; to other ops it would be a race.
    let tiled = tile.defining_op(rw)?;
    let own_slice = tied_init(rw, tile).and_then(|init| init.value(rw).defining_op(rw));
    let is_own = |ir: &Ir, user: Op| {
        Some(user) == own_slice
            || (user.is::<purlin_tensor::Dim>(ir) && user.parent_block(ir) == tiled.parent_block(ir))
    };
    rw.replace_uses_if(destination, shared, |ir, operand| is_own(ir, operand.user(ir)));
    forall.set_outputs(rw, &[forall.outputs(rw), &[destination]].concat());
    let assembled = rw.add_results(forall.0, &[destination.ty(rw)])[0];
    rw.at_start(forall.terminator(rw).body(rw));
    Insertion::build(rw, ParallelInsertSlice::DEF, tile, shared, part);
    rw.replace_uses_if(produced, assembled, is_later);
    Some(())
}

/// Fuses the producer of the tensor that some nested loops carry, and of which `slice` takes a part.
///
/// `is_partition` says that the caller knows those parts to make up the tensor.
fn fuse_through_loops(rw: &mut Rewriter, slice: ExtractSlice, is_partition: bool) -> Option<TiledOp> {
    let argument = slice.source(rw);
    let inits: Vec<Use> = starts(rw, argument).collect();
    let (start, loops): (Use, Vec<Op>) = (*inits.last()?, inits.iter().map(|init| init.user(rw)).collect());
    let (produced, part) = (start.value(rw), slice.slice(rw));
    let found = if is_partition { Coverage::Partition } else { coverage(rw, &loops, &part, produced) };
    let is_in_parallel = loops.iter().all(|op| op.is::<Forall>(rw));
    let writes_back = |user: Op| {
        user.cast::<Insertion>(rw)
            .is_some_and(|write| write.dest(rw) == argument && is_same_part(rw, &write.slice(rw), &part))
    };
    let is_alone =
        argument.users(rw).all(|user| user == slice.0 || user.is::<purlin_tensor::Dim>(rw) || writes_back(user));
    let is_perfect = inits.windows(2).all(|pair| pair[0].value(rw).only_use(rw).is_some());
    require(is_in_parallel || (found > Coverage::Unknown && is_alone && is_perfect))?;
    let is_unconditional = slice.0.ancestors(rw).skip(1).take(loops.len()).eq(loops.iter().copied());
    let takes_over = found == Coverage::Partition
        && is_alone
        && is_perfect
        && is_unconditional
        && argument.users(rw).any(writes_back);
    let destination = tied_init(rw, produced).map(|init| init.value(rw)).filter(|_| takes_over);
    let tiled = replace_by_tile(rw, slice, produced, destination.map(|_| argument))?;
    destination.into_iter().for_each(|destination| rw.set_use(start, destination));
    Some(tiled)
}

fn fuse_into_carried(rw: &mut Rewriter, producer: Op, container: Op) -> Option<Op> {
    let carried = carried_by(rw, container)
        .into_iter()
        .find(|carried| carried.init.value(rw).defining_op(rw) == Some(producer))?;
    let slice = slices_inside(rw, carried.argument, container).next()?;
    fuse_through_loops(rw, slice, false).map(|tiled| tiled.op)
}

/// A use that is not a slice gets a whole copy.
fn copy_to_use(rw: &mut Rewriter, producer: Op, container: Op) -> Option<Op> {
    let is_inside = |operand: &Use| operand.user(rw) != container && container.contains(rw, operand.user(rw));
    let operand = producer.results(rw).iter().flat_map(|result| result.uses(rw)).find(is_inside)?;
    require(is_effect_free(rw, producer))?;
    // The insertions of an `scf.forall` are in a block where nothing else may be.
    let user = operand.user(rw);
    rw.before(user.parent_op(rw).filter(|_| user.is::<ParallelInsertSlice>(rw)).unwrap_or(user));
    let copy = rw.clone_op(producer, &mut Mapping::default());
    rw.set_use(operand, copy.result(rw, operand.value(rw).position(rw)));
    Some(copy)
}

/// Fuses each use that a loop, or any op with regions, makes of these producers. Returns the ops that were put in it.
pub fn fuse_into(rw: &mut Rewriter, producers: &[Op], container: Op) -> Result<Vec<Op>> {
    let (mut left, mut fused) = (Vec::new(), Vec::new());
    for &producer in producers {
        left.extend((!left.contains(&producer)).then_some(producer));
    }
    let uses = |ir: &Ir, producer: Op| {
        let users = producer.results(ir).iter().flat_map(|result| result.users(ir));
        users.filter(|&user| container.contains(ir, user)).count()
    };
    while let Some(&first) = left.first() {
        // Fusing one producer may bring in a use of another.
        let Some(next) = left.iter().position(|&producer| !container.contains(rw, producer) && uses(rw, producer) > 0)
        else {
            return Err(
                first.error(rw, format!("has no use in the '{}' that it is to be fused into", container.name(rw)))
            );
        };
        let producer = if uses(rw, left[next]) == 1 { left.remove(next) } else { left[next] };
        let is_init = |ir: &Ir| container.operands(ir).iter().any(|operand| operand.defining_op(ir) == Some(producer));
        let op =
            fuse_into_slice(rw, producer, container).or_else(|| copy_to_use(rw, producer, container)).or_else(|| {
                let op = fuse_into_carried(rw, producer, container)?;
                // A producer that has to stay an init is still in use, but is done.
                left.retain(|&other| other != producer || !is_init(rw));
                Some(op)
            });
        let refusal = || {
            producer
                .error(rw, format!("cannot be fused into this '{}' without changing the results", container.name(rw)))
        };
        fused.push(op.ok_or_else(refusal)?);
    }
    Ok(fused)
}

/// How [`fuse_producers`] works.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fusion {
    /// Whether several tiles update the same elements.
    pub splits_reduction: bool,
    /// Whether to go on through slices, casts and reshapes, to the producers behind them.
    pub through_views: bool,
}

/// Takes a slice of the latest source out of `pending`, and lets it stand for the equal ones.
///
/// By then all the users of that source have been fused, so a tile that several of them need is computed once:
///
/// ```mlir
/// %b = linalg.exp ins(%a)
/// %c = linalg.add ins(%a, %b)   // The tile of %b comes first, and then one tile of %a for both.
/// ```
fn take_latest(rw: &mut Rewriter, pending: &mut Vec<Op>) -> Option<ExtractSlice> {
    pending.retain(|op| !op.is_erased(rw) && op.is::<ExtractSlice>(rw));
    let is_later = |a: Op, b: Op| {
        let [a, b] = [a, b].map(|slice| ExtractSlice(slice).source(rw).defining_op(rw));
        a.zip(b).is_some_and(|(a, b)| a.parent_block(rw) == b.parent_block(rw) && b.is_before(rw, a))
    };
    let latest = pending.iter().copied().reduce(|latest, op| if is_later(op, latest) { op } else { latest })?;
    let is_equal = |op: &mut Op| *op == latest || are_equal_slices(rw, ExtractSlice(*op), ExtractSlice(latest));
    let equal: Vec<Op> = pending.extract_if(.., is_equal).collect();
    let first = equal.iter().copied().reduce(|first, op| if op.is_before(rw, first) { op } else { first })?;
    for other in equal.into_iter().filter(|&op| op != first) {
        rw.replace_op_with(other, first);
    }
    Some(ExtractSlice(first))
}

/// Whether two slices in one block take the same part of a result that could be fused.
fn are_equal_slices(ir: &Ir, a: ExtractSlice, b: ExtractSlice) -> bool {
    a.source(ir) == b.source(ir)
        && a.source(ir).defining_op(ir).is_some()
        && a.0.parent_block(ir) == b.0.parent_block(ir)
        && a.result(ir).ty(ir) == b.result(ir).ty(ir)
        && is_same_part(ir, &a.slice(ir), &b.slice(ir))
}

/// Fuses into a nest that was just tiled the producers of its operands, and theirs in turn, and erases those that are
/// then unused.
pub fn fuse_producers(rw: &mut Rewriter, nest: &TiledNest, fusion: Fusion) {
    fuse_chosen_producers(rw, nest, fusion, &|_| true);
}

/// [`fuse_producers`], for only the producers and views that `is_chosen` picks.
pub fn fuse_chosen_producers(rw: &mut Rewriter, nest: &TiledNest, fusion: Fusion, is_chosen: &dyn Fn(Op) -> bool) {
    let Some(&outermost) = nest.loops.first() else { return };
    let mut pending = nest.tile.slices.clone();
    let mut producers = Values::new();
    let mut growth = Growth::default();
    while let Some(slice) = take_latest(rw, &mut pending) {
        let source = slice.source(rw);
        let outside = starts(rw, source).last().map_or(source, |start| start.value(rw));
        if !outside.defining_op(rw).is_some_and(is_chosen) {
            continue;
        }
        if fusion.through_views
            && !source.is_defined_inside(rw, outermost)
            && let Some(behind) = slice_behind_view(rw, slice)
        {
            pending.push(behind.op());
            producers.push(source);
            continue;
        }
        let inits: Vec<Use> = starts(rw, source).collect();
        let (produced, tiled) = match inits.last() {
            _ if !source.is_defined_inside(rw, outermost) => (source, replace_by_tile(rw, slice, source, None)),
            Some(start) if start.user(rw) == outermost && !fusion.splits_reduction => {
                (start.value(rw), fuse_through_loops(rw, slice, true))
            }
            _ => continue,
        };
        let Some(tiled) = tiled else { continue };
        producers.push(produced);
        // Each slice that is left makes the search for the latest longer.
        if growth.take(tiled.op.walk(rw).count() + tiled.slices.len() + pending.len() / 16) {
            pending.extend(tiled.slices);
        }
    }
    for produced in producers {
        let producer = if produced.is_erased(rw) { None } else { produced.defining_op(rw) };
        if let Some(unused) = producer.filter(|op| op.is_unused(rw)) {
            rw.erase_op(unused);
        }
    }
}
