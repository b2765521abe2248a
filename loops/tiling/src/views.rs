//! Takes a slice past an op that only cuts or reshapes a tensor, so that fusion reaches the producer behind it.

use purlin_interfaces::{Mixed, MixedList, Slice, require};
use purlin_ir::{Ir, Rewriter};
use purlin_tensor::{Cast, CollapseShape, ExpandShape, ExtractSlice, RESHAPES};

use crate::index::{add, mul};

/// If `slice` is of a slice, a cast or a reshape, replaces it by way of a slice of that op's source, and returns that.
pub(super) fn slice_behind_view(rw: &mut Rewriter, slice: ExtractSlice) -> Option<ExtractSlice> {
    let (part, ty, view) = (slice.slice(rw), slice.result(rw).ty(rw), slice.source(rw).defining_op(rw)?);
    let source = *view.operands(rw).first().filter(|source| source.ty(rw).is_ranked(rw))?;
    require(is_dense(rw, &part))?;
    let keeps_rank = ty.rank(rw) == part.sizes.len();
    rw.before(slice.op());
    let (behind, value);
    if let Some(expand) = view.cast::<ExpandShape>(rw).filter(|_| keeps_rank) {
        let whole = before_expanding(rw, expand, &part)?;
        behind = ExtractSlice::of(rw, source, &whole);
        value = RESHAPES.build_expand(rw, ty, behind.result(rw), &expand.groups(rw), &part.sizes);
    } else if let Some(collapse) = view.cast::<CollapseShape>(rw).filter(|_| keeps_rank) {
        behind = ExtractSlice::of(rw, source, &before_collapsing(rw, collapse, &part)?);
        value = RESHAPES.build_collapse(rw, ty, behind.result(rw), &collapse.groups(rw));
    } else {
        let whole = match view.cast::<ExtractSlice>(rw) {
            Some(outer) => before_slicing(rw, outer, &part)?,
            None => view.is::<Cast>(rw).then_some(part)?,
        };
        behind = ExtractSlice::typed(rw, ty, source, &whole);
        value = behind.result(rw);
    }
    rw.replace_op(slice.op(), &[value]);
    Some(behind)
}

fn is_dense(ir: &Ir, slice: &Slice) -> bool {
    slice.strides.iter().all(|stride| stride.constant(ir) == Some(1))
}

fn before_slicing(rw: &mut Rewriter, outer: ExtractSlice, part: &Slice) -> Option<Slice> {
    let (mut whole, dropped) = (outer.slice(rw), outer.dropped_dims(rw));
    require(is_dense(rw, &whole))?;
    for (inner, dim) in (0..dropped.len()).filter(|dim| !dropped[*dim]).enumerate() {
        whole.offsets[dim] = add(rw, whole.offsets[dim], part.offsets[inner]);
        whole.sizes[dim] = part.sizes[inner];
    }
    Some(whole)
}

/// The part must be one run of each collapsed dimension: single indices, then any range, then whole dimensions.
fn before_expanding(rw: &mut Rewriter, expand: ExpandShape, part: &Slice) -> Option<Slice> {
    let (groups, extents) = (expand.groups(rw), expand.result_sizes(rw));
    let is_whole = |dim: usize| part.offsets[dim].constant(rw) == Some(0) && part.sizes[dim] == extents[dim];
    let is_one_run = |group: &std::ops::Range<usize>| {
        group.clone().skip_while(|dim| part.sizes[*dim] == Mixed::Static(1)).skip(1).all(is_whole)
    };
    require(groups.iter().all(is_one_run))?;
    let (mut offsets, mut sizes) = (MixedList::new(), MixedList::new());
    for group in groups.iter() {
        let (mut offset, mut size) = (part.offsets[group.start], part.sizes[group.start]);
        for dim in group.clone().skip(1) {
            let row = mul(rw, offset, extents[dim]);
            (offset, size) = (add(rw, row, part.offsets[dim]), mul(rw, size, part.sizes[dim]));
        }
        // The expansion's source must be static exactly where all of a group is.
        let is_static = group.clone().all(|dim| matches!(part.sizes[dim], Mixed::Static(_)));
        offsets.push(offset);
        sizes.push(if is_static { size } else { Mixed::Dynamic(size.materialize(rw)) });
    }
    Some(Slice::dense(offsets, sizes))
}

/// Of each group, the part must take all, or else only one dimension may be longer than 1.
fn before_collapsing(ir: &Ir, collapse: CollapseShape, part: &Slice) -> Option<Slice> {
    let (groups, shape) = (collapse.groups(ir), collapse.op().operand(ir, 0).ty(ir).shape(ir));
    let mut offsets = MixedList::from_elem(Mixed::Static(0), shape.len());
    let mut sizes: MixedList = shape.iter().map(|size| Mixed::Static(*size)).collect();
    for (position, (group, extent)) in groups.iter().zip(groups.collapse(shape)).enumerate() {
        let mut long = group.clone().filter(|dim| shape[*dim] != 1);
        let dim = long.next().unwrap_or(group.start);
        match long.next() {
            None => (offsets[dim], sizes[dim]) = (part.offsets[position], part.sizes[position]),
            Some(_) => require(part.sizes[position] == Mixed::Static(extent))?,
        }
    }
    Some(Slice::dense(offsets, sizes))
}
