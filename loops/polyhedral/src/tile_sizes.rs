//! Tile sizes that make the data of a tile fit a cache.

use purlin_ir::{Ir, Value};
use purlin_presburger::Budget;
use purlin_shaped::sizes::known;
use rustc_hash::FxHashMap;

use crate::dependence::{Constraints, Expansions, Instance};
use purlin_affine::{Access, For};

/// The tile size where neither an option nor the nest's footprint gives one.
pub(crate) const FALLBACK_SIZE: i64 = 4;

/// Shares the factor by which the nest's data exceed the cache evenly among its loops.
pub(crate) fn sizes_for_cache(ir: &Ir, nest: &[For], cache: u64) -> Vec<i64> {
    let mut sizes = vec![FALLBACK_SIZE; nest.len()];
    if let Some(bytes) = bytes_touched(ir, nest[0]) {
        let excess = if cache == 0 { 1 } else { bytes.div_ceil(cache).clamp(1, u32::MAX.into()) as i64 };
        sizes.fill((excess as f64).powf(1.0 / nest.len() as f64) as i64);
        sizes[nest.len() - 1] = (excess / sizes[1..].iter().product::<i64>()).max(1);
    }
    // A size that divides the trip count needs no minimum in the bounds.
    for (size, op) in sizes.iter_mut().zip(nest) {
        let Some(trips) = op.trip_count(ir).and_then(|trips| i64::try_from(trips).ok()) else { continue };
        let most = if trips > 1 { (*size).min(trips / 2) } else { *size };
        *size = (1..=most).rfind(|divisor| trips % divisor == 0).unwrap_or(1);
    }
    sizes
}

/// The bytes in the boxes around what a loop accesses of each buffer, if constants bound them.
fn bytes_touched(ir: &Ir, op: For) -> Option<u64> {
    let expansions = &mut Expansions::default();
    let mut boxes = FxHashMap::<Value, Vec<(i64, i64)>>::default();
    for access in op.region(ir).walk(ir).filter_map(|nested| nested.cast::<Access>(ir)) {
        let ranges = plain_ranges(ir, op, access).or_else(|| solved_ranges(ir, expansions, access))?;
        let extents = boxes.entry(access.memref(ir)).or_insert_with(|| ranges.clone());
        extents.iter_mut().zip(ranges).for_each(|(all, own)| *all = (all.0.min(own.0), all.1.max(own.1)));
    }
    let bytes = |(buffer, extents): (&Value, &Vec<(i64, i64)>)| {
        let mut lengths = extents.iter().map(|(low, high)| high.abs_diff(*low).checked_add(1));
        lengths.try_fold(buffer.ty(ir).element(ir).byte_size(ir)?, |bytes, length| bytes.checked_mul(length?))
    };
    boxes.iter().map(bytes).try_fold(0u64, |total, bytes| total.checked_add(bytes?))
}

/// The least and greatest value of each subscript, where only loops with constant bounds lie between `outer` and it.
fn plain_ranges(ir: &Ir, outer: For, access: Access) -> Option<Vec<(i64, i64)>> {
    let mut around = access.0.ancestors(ir).skip(1).take_while(|&op| Some(op) != outer.0.parent_op(ir));
    purlin_interfaces::require(around.all(|op| op.cast::<For>(ir).and_then(|op| op.plain_trip_count(ir)) > Some(0)))?;
    let subscripts = access.subscripts(ir);
    let range = |subscript| subscripts.bound(ir, subscript, false).zip(subscripts.bound(ir, subscript, true));
    subscripts.map.results().iter().map(range).collect()
}

/// The same for any access. A subscript that is unbounded still stays inside its dimension.
fn solved_ranges(ir: &Ir, expansions: &mut Expansions, access: Access) -> Option<Vec<(i64, i64)>> {
    let mut facts = Constraints::new(expansions);
    let subscripts = facts.forms(ir, &access.subscripts(ir), &Instance::ONLY);
    facts.assume_reached(ir, access.0, &Instance::ONLY);
    let range = |(subscript, &size): (_, &i64)| {
        let budget = &mut Budget::default();
        let low = facts.system.minimum(subscript, budget).ok()?.to_i64().unwrap_or(0);
        let high = facts.system.maximum(subscript, budget).ok()?.to_i64();
        Some((low, high.or(known(size).map(|size| size - 1))?))
    };
    subscripts.iter().zip(access.memref(ir).ty(ir).shape(ir)).map(range).collect()
}
