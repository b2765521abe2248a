//! Accesses to a view, as accesses to its source.

use purlin_affine::apply;
use purlin_interfaces::{Mixed, MixedList, Slice, require, size_of};
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Attr, Context, Ir, Op, OpView, Rewriter, Value, Values};
use purlin_memref::{CollapseShape, ExpandShape, Load, Store, SubView};
use purlin_passes::PatternSet;
use purlin_vector::{self as vector, Transfer};

use super::metadata::{advanced, product};

/// The patterns of `--fold-memref-alias-ops`.
pub fn alias_folds(ctx: &Context) -> PatternSet {
    let mut patterns = PatternSet::default();
    let vectors = [vector::Load::DEF, vector::Store::DEF, vector::MaskedLoad::DEF, vector::MaskedStore::DEF];
    patterns.add_for(ctx, &[&[Load::DEF, Store::DEF], &vectors[..], Transfer::DEFS].concat(), access_source);
    patterns.add(ctx, merge_subviews);
    patterns
}

/// For each dimension of a view, the dimension of the source along which its neighbours are neighbours, if any.
fn matching_dims(ir: &Ir, view: Op) -> Option<Vec<Option<usize>>> {
    if let Some(subview) = view.cast::<SubView>(ir) {
        let (strides, dropped) = (subview.slice(ir).strides, subview.dropped_dims(ir));
        let kept = (0..dropped.len()).filter(|&dim| !dropped[dim]);
        return Some(kept.map(|dim| (strides[dim].constant(ir) == Some(1)).then_some(dim)).collect());
    }
    if let Some(expand) = view.cast::<ExpandShape>(ir) {
        let (groups, rank) = (expand.groups(ir), view.result(ir, 0).ty(ir).rank(ir));
        return Some((0..rank).map(|dim| groups.iter().position(|group| group.end == dim + 1)).collect());
    }
    Some(
        view.cast::<CollapseShape>(ir)?
            .groups(ir)
            .iter()
            .map(|group| (group.len() == 1).then_some(group.start))
            .collect(),
    )
}

fn source_indices(rw: &mut Rewriter, view: Op, indices: &[Value]) -> MixedList {
    let source = view.operand(rw, 0);
    if let Some(subview) = view.cast::<SubView>(rw) {
        let (slice, dropped, mut given) = (subview.slice(rw), subview.dropped_dims(rw), indices.iter());
        let index = |(dim, is_dropped): (usize, bool)| match (!is_dropped).then(|| given.next()).flatten() {
            Some(&index) => advanced(rw, slice.offsets[dim], index.into(), slice.strides[dim]),
            None => slice.offsets[dim],
        };
        return dropped.into_iter().enumerate().map(index).collect();
    }
    if let Some(expand) = view.cast::<ExpandShape>(rw) {
        let (sizes, groups) = (expand.result_sizes(rw), expand.groups(rw));
        let linear = |group: &std::ops::Range<usize>| {
            group.clone().fold(0.into(), |outer, dim| advanced(rw, indices[dim].into(), outer, sizes[dim]))
        };
        return groups.iter().map(linear).collect();
    }
    let mut digits = MixedList::from_elem(0.into(), source.ty(rw).rank(rw));
    for (group, &index) in CollapseShape(view).groups(rw).iter().zip(indices) {
        let mut rest = Mixed::from(index);
        for dim in group.clone().skip(1).rev() {
            let inputs = [rest, size_of(rw, source, dim)];
            digits[dim] = apply(rw, AffineExpr::symbol(0).modulo(AffineExpr::symbol(1)), &inputs);
            rest = apply(rw, AffineExpr::symbol(0).floor_div(AffineExpr::symbol(1)), &inputs);
        }
        digits[group.start] = rest;
    }
    digits
}

fn access_source(rw: &mut Rewriter, op: Op) -> Option<()> {
    let group = usize::from(!op.operand(rw, 0).ty(rw).is_memref(rw));
    let base = op.operand(rw, group);
    let view = base.defining_op(rw)?;
    let (dims, from) = (matching_dims(rw, view)?, view.operand(rw, 0).ty(rw));
    require(!from.shape(rw).contains(&0))?;
    let mut map = None;
    if let Some(transfer) = op.cast::<Transfer>(rw) {
        // Past the end of the view, a transfer must not find the source's next elements.
        require(transfer.in_bounds(rw).all(|inside| inside))?;
        let moved =
            |result: &AffineExpr| result.as_dim().map_or(Some(result.clone()), |dim| dims[dim].map(AffineExpr::dim));
        let results: Vec<_> = transfer.permutation_map(rw).results().iter().map(moved).collect::<Option<_>>()?;
        map = Some(purlin_ir::affine::AffineMap::new(from.rank(rw), 0, results));
    } else if op.dialect(rw) == "vector" && !from.element(rw).is_vector(rw) {
        let moved =
            op.results(rw).iter().chain(op.operands(rw)).map(|value| value.ty(rw)).find(|ty| ty.is_vector(rw))?;
        let mut trailing = dims.iter().rev().zip((0..from.rank(rw)).rev()).take(moved.rank(rw));
        require(
            trailing.all(|(dim, own)| *dim == Some(own))
                && from.rank(rw) >= moved.rank(rw)
                && from.has_unit_inner_stride(rw),
        )?;
    }
    rw.before(vector::Mask::around(rw, op).map_or(op, Op::from));
    let indices = Values::from_slice(op.operand_group(rw, group + 1));
    let indices: Values = source_indices(rw, view, &indices).into_iter().map(|index| index.materialize(rw)).collect();
    rw.set_operand(op, group, view.operand(rw, 0));
    rw.set_operand_group(op, group + 1, &indices);
    map.into_iter().for_each(|map| rw.set_attr(op, "permutation_map", Attr::map(rw, map)));
    Some(())
}

fn merge_subviews(rw: &mut Rewriter, outer: SubView) -> Option<()> {
    let inner = outer.source(rw).defined_by::<SubView>(rw)?;
    let (mut slice, part, dropped): (Slice, _, _) = (inner.slice(rw), outer.slice(rw), inner.dropped_dims(rw));
    for (at, dim) in (0..dropped.len()).filter(|&dim| !dropped[dim]).enumerate() {
        slice.offsets[dim] = advanced(rw, slice.offsets[dim], part.offsets[at], slice.strides[dim]);
        (slice.sizes[dim], slice.strides[dim]) = (part.sizes[at], product(rw, slice.strides[dim], part.strides[at]));
    }
    // Composing may have found constants that the old type does not show, or the reverse.
    let (source, ty) = (inner.source(rw), outer.result(rw).ty(rw));
    let is_negative = slice.offsets.iter().any(|offset| matches!(offset, Mixed::Static(..0)));
    if is_negative || !purlin_shaped::may_fit(&slice, source.ty(rw).shape(rw)) {
        // The view may be empty, or never be made. The verifier takes such a slice only with operands for its offsets.
        slice.offsets = slice.offsets.iter().map(|offset| offset.materialize(rw).into()).collect();
    }
    let mut all_dropped = dropped.clone();
    let kept = all_dropped.iter_mut().filter(|is_dropped| !**is_dropped);
    kept.zip(outer.dropped_dims(rw)).for_each(|(own, is_dropped)| *own = is_dropped);
    let merged_type =
        purlin_memref::types::without_dims(rw, SubView::type_for(rw, source.ty(rw), &slice), &all_dropped);
    let merged = SubView::typed(rw, merged_type, source, &slice).result(rw);
    let merged = purlin_memref::Cast::to(rw, ty, merged);
    rw.replace_op(outer.0, &[merged]);
    Some(())
}
