//! `--affine-loop-tile`.

use purlin_ir::affine::{AffineExpr, AffineMap, Constraint, IntegerSet};
use purlin_ir::pass::{PassDef, PassOption, from_local_fn};
use purlin_ir::{Ir, Mapping, Op, Point, Rewriter, Value, ensure};
use purlin_presburger::Budget;
use rustc_hash::FxHashMap;

use super::carried::SharedAccesses;
use super::unroll::divides_trip_count;
use crate::constraints::{Constraints, Instance};
use crate::expansions::Expansions;
use crate::ops::{For, If, Yield};
use crate::{Access, AppliedMap, Roles, common_depth};

/// The tile size where neither an option nor the nest's footprint gives one.
const FALLBACK_SIZE: i64 = 4;

pub static PASS: PassDef = PassDef {
    name: "affine-loop-tile",
    summary: "Tile the outermost perfect nests of affine loops, where their dependences allow it",
    anchor: Some("func.func"),
    options: &[
        PassOption::new("tile-size", "0", "The tile size of every loop"),
        PassOption::new("tile-sizes", "", "The tile size of each loop of a nest, outermost first"),
        PassOption::new("cache-size", "512", "The cache to tile for when no size is given, in KiB"),
        PassOption::new("separate", "false", "Give full tiles a nest of their own, with constant trip counts"),
    ],
    build: |_, options| {
        let (uniform, listed) = (options.number::<u32>("tile-size")?, options.list::<u32>("tile-sizes")?);
        ensure!(!listed.contains(&0), "'tile-sizes' must be positive");
        let (cache, separates) = (options.number::<u64>("cache-size")?.saturating_mul(1024), options.flag("separate")?);
        from_local_fn(move |rw, root| {
            let outermost: Vec<For> = root.region(rw, 0).ops(rw).filter_map(|op| op.cast(rw)).collect();
            for nest in outermost
                .into_iter()
                .map(|op| perfect_nest(rw, op))
                .filter(|nest| can_tile(rw, nest))
                .collect::<Vec<_>>()
            {
                let sizes = match (uniform, &listed[..]) {
                    (0, []) => sizes_for_cache(rw, &nest, cache),
                    (0, _) => {
                        (0..nest.len()).map(|at| listed.get(at).map_or(FALLBACK_SIZE, |&size| size.into())).collect()
                    }
                    _ => vec![uniform.into(); nest.len()],
                };
                if let Some(tiled) = tile(rw, &nest, &sizes).filter(|_| separates) {
                    separate_full_tiles(rw, &tiled[nest.len()..]);
                }
            }
            Ok(())
        })
    },
};

/// `op`, and each loop that is all of the body of the one before.
pub fn perfect_nest(ir: &Ir, op: For) -> Vec<For> {
    let only_child = |outer: &For| {
        outer.body(ir).first_op(ir).filter(|first| first.next(ir) == Some(outer.terminator(ir)))?.cast(ir)
    };
    std::iter::successors(Some(op), only_child).collect()
}

/// Whether a perfect nest is a box, carries no values, and has no dependence that goes backwards along any loop.
/// An op of an unknown dialect that is given no memref is taken not to depend on the order of iterations.
pub fn can_tile(ir: &Ir, nest: &[For]) -> bool {
    let is_box = |op: &For| {
        op.inits(ir).is_empty() && !op.0.operands(ir).iter().any(|bound| bound.is_defined_inside(ir, nest[0].0))
    };
    let is_harmless = |op: Op| !op.is_registered(ir) && !op.operand_types(ir).iter().any(|ty| ty.is_memref(ir));
    // A single loop keeps its order.
    let [outermost, _, ..] = *nest else { return nest.iter().all(is_box) };
    let expansions = &mut Expansions::default();
    let Some(mut accesses) = SharedAccesses::of(ir, expansions, outermost, is_harmless) else { return false };
    let outside = common_depth(ir, outermost.0, outermost.0);
    // What the innermost loop carries goes forwards along it, and stays put along the others.
    let mut carriers = nest[..nest.len() - 1].iter().zip(outside..);
    nest.iter().all(is_box)
        && !carriers.any(|(&op, depth)| {
            accesses
                .any_carried(ir, op, |found| (depth + 1..outside + nest.len()).any(|inner| found.may_go_back(inner)))
        })
}

/// Tiles a nest that [`can_tile`]. Returns the loops over tiles and then those within a tile; `None` if a step
/// overflows.
pub fn tile(rw: &mut Rewriter, nest: &[For], sizes: &[i64]) -> Option<Vec<For>> {
    let spans: Vec<i64> =
        nest.iter().zip(sizes).map(|(op, &size)| op.step(rw).checked_mul(size)).collect::<Option<_>>()?;
    rw.before(nest[0].0);
    let mut loops = Vec::new();
    for (op, &span) in nest.iter().zip(&spans) {
        let over_tiles = For::over(rw, &op.lower(rw), &op.upper(rw), span, &[]);
        rw.point = Point::Before(over_tiles.terminator(rw));
        loops.push(over_tiles);
    }
    rw.move_op(nest[0].0, rw.point);
    for (at, &op) in nest.iter().enumerate() {
        let start = AppliedMap::new(&AffineMap::identity(1), &[loops[at].induction_variable(rw)]);
        let end_after = |span: i64| start.with_results([AffineExpr::Dim(0) + span]);
        let end = match op.trip_count(rw).filter(|&trips| trips < sizes[at] as u64) {
            Some(trips) => end_after(trips as i64 * op.step(rw)),
            None if divides_trip_count(rw, op, sizes[at] as u64) => end_after(spans[at]),
            None => {
                let both = AppliedMap::concat([&op.upper(rw), &end_after(spans[at])]);
                let mut ends = both.map.results().to_vec();
                ends.rotate_right(1);
                both.with_results(ends)
            }
        };
        op.set_lower(rw, &start);
        op.set_upper(rw, &end);
    }
    loops.extend_from_slice(nest);
    Some(loops)
}

/// Branches between a copy of the loops within a tile, for full tiles, and the loops themselves for partial ones.
fn separate_full_tiles(rw: &mut Rewriter, within: &[For]) {
    let ends: Vec<_> = within.iter().map(|op| op.upper(rw)).collect();
    let slack =
        |end: &AppliedMap| end.with_results(end.map.results()[1..].iter().map(|limit| limit - &end.map.results()[0]));
    let roles = &mut Roles::default();
    let tested = AppliedMap::concat(&ends.iter().map(slack).collect::<Vec<_>>()).composed(rw, roles);
    if tested.map.num_results() == 0 {
        return;
    }
    let constraints = tested.map.results().iter().map(|expr| Constraint { expr: expr.clone(), is_equality: false });
    rw.before(within[0].0);
    let branch = If::build(
        rw,
        &[],
        &tested.operands,
        &IntegerSet::new(tested.map.num_dims(), tested.map.num_symbols(), constraints),
    );
    let [full, partial] =
        [0, 1].map(|side| rw.build_block(branch.0.region(rw, side), &[], |rw, _| _ = Yield::build(rw, &[])));
    rw.at_start(full);
    let copy = For(rw.clone_op(within[0].0, &mut Mapping::default()));
    for (op, end) in perfect_nest(rw, copy).into_iter().zip(ends) {
        op.set_upper(rw, &end.with_results([end.map.results()[0].clone()]).canonical(rw, roles));
    }
    rw.move_op(within[0].0, Point::start(rw, partial));
}

/// The bytes in the boxes around what a loop accesses of each buffer, if constants bound them.
fn footprint(ir: &Ir, op: For) -> Option<u64> {
    let expansions = &mut Expansions::default();
    let mut boxes = FxHashMap::<Value, Vec<(i64, i64)>>::default();
    for access in op.region(ir).walk(ir).filter_map(|nested| nested.cast::<Access>(ir)) {
        let (mut facts, buffer) = (Constraints::new(expansions), access.memref(ir));
        facts.assume_reached(ir, access.0, &Instance::ONLY);
        let subscripts = facts.forms(ir, &access.subscripts(ir), &Instance::ONLY);
        let extents = boxes.entry(buffer).or_insert_with(|| vec![(i64::MAX, i64::MIN); subscripts.len()]);
        for ((subscript, extent), &size) in subscripts.iter().zip(extents).zip(buffer.ty(ir).shape(ir)) {
            let budget = &mut Budget::default();
            let low = facts.system.minimum(subscript, budget).ok()?.to_i64().unwrap_or(0);
            let high = facts
                .system
                .maximum(subscript, budget)
                .ok()?
                .to_i64()
                .or(purlin_shaped::sizes::known(size).map(|size| size - 1))?;
            *extent = (extent.0.min(low), extent.1.max(high));
        }
    }
    boxes.iter().try_fold(0u64, |total, (buffer, extents)| {
        let bytes = buffer.ty(ir).element(ir).byte_size(ir)?;
        total.checked_add(
            extents
                .iter()
                .try_fold(bytes, |bytes, (low, high)| bytes.checked_mul(high.abs_diff(*low).checked_add(1)?))?,
        )
    })
}

/// Shares the factor by which the nest's data exceed the cache evenly among its loops.
fn sizes_for_cache(ir: &Ir, nest: &[For], cache: u64) -> Vec<i64> {
    let mut sizes = vec![FALLBACK_SIZE; nest.len()];
    if let Some(bytes) = footprint(ir, nest[0]) {
        let excess = if cache == 0 { 1 } else { bytes.div_ceil(cache).clamp(1, u32::MAX.into()) as i64 };
        sizes.fill((excess as f64).powf(1.0 / nest.len() as f64) as i64);
        sizes[nest.len() - 1] = (excess / sizes[1..].iter().product::<i64>()).max(1);
    }
    // A size that divides the trip count needs no minimum in the bounds.
    for (size, trips) in
        sizes.iter_mut().zip(nest).filter_map(|(size, op)| Some((size, i64::try_from(op.trip_count(ir)?).ok()?)))
    {
        let most = if trips > 1 { (*size).min(trips / 2) } else { *size };
        *size = (1..=most).rfind(|divisor| trips % divisor == 0).unwrap_or(1);
    }
    sizes
}
