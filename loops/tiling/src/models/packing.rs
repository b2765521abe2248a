//! Tiles of `linalg.pack`, whose loops are its outer dimensions, and of `linalg.unpack`, whose loops are its result's.

use purlin_affine::{AppliedMap, Max, Min, Roles};
use purlin_arith::MulI;
use purlin_interfaces::{Mixed, MixedList, Slice, TiledOp, Tiling, folded, induction_of, require, size_of, sizes_of};
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::{Ir, Op, Rewriter};
use purlin_linalg::{Pack, Packing};
use purlin_tensor::Empty;

use super::{on_operands, on_parts, part_of};
use crate::index;

const ZERO: Mixed = Mixed::Static(0);

/// Whether a tile's size is the share of a thread that may have nothing to do, and then starts past the end.
fn may_be_idle(ir: &Ir, size: Mixed) -> bool {
    size.as_value().is_some_and(|size| size.defined_by::<Max>(ir).is_some())
}

pub(super) struct PackTiling;

impl Tiling for PackTiling {
    fn reductions(&self, ir: &Ir, op: Op) -> Vec<bool> {
        vec![false; op.operand(ir, 0).ty(ir).rank(ir)]
    }

    fn extents(&self, rw: &mut Rewriter, op: Op) -> MixedList {
        (0..op.operand(rw, 0).ty(rw).rank(rw)).map(|dim| size_of(rw, op.operand(rw, 1), dim)).collect()
    }

    fn build_tile(&self, rw: &mut Rewriter, op: Op, tile: &Slice) -> TiledOp {
        let (packing, mut plain) = (Packing::of(rw, op), tile.clone());
        let available = sizes_of(rw, packing.plain);
        for (outer, &dim) in packing.outer_dims.iter().enumerate() {
            let (mut offset, mut size) = (tile.offsets[outer], tile.sizes[outer]);
            if let Some(inner) = packing.tile_of(dim) {
                (offset, size) = (index::mul(rw, offset, inner), index::mul(rw, size, inner));
            }
            if Pack(op).padding_value(rw).is_some() {
                let left = index::sub(rw, available[dim], offset);
                size = index::min(rw, size, left);
                if may_be_idle(rw, tile.sizes[outer]) {
                    size = index::max(rw, ZERO, size);
                }
            }
            (plain.offsets[dim], plain.sizes[dim]) = (offset, size);
        }
        let packed = self.result_part(rw, op, 0, tile);
        on_parts(rw, op, &[Some(plain), Some(packed)])
    }

    fn result_part(&self, rw: &mut Rewriter, op: Op, _: usize, tile: &Slice) -> Slice {
        let (packed, mut offsets, mut sizes) = (op.operand(rw, 1), tile.offsets.clone(), tile.sizes.clone());
        sizes.extend((offsets.len()..packed.ty(rw).rank(rw)).map(|dim| size_of(rw, packed, dim)));
        offsets.resize(sizes.len(), ZERO);
        Slice::dense(offsets, sizes)
    }

    /// Only whole inner tiles can be packed.
    fn tile_for(&self, rw: &mut Rewriter, op: Op, _: usize, part: &Slice) -> Option<Slice> {
        let (packing, part) = (Packing::of(rw, op), part.folded(rw));
        let outer = packing.outer_dims.len();
        require(part.sizes[outer..].iter().copied().eq(packing.tiles.iter().map(|tile| tile.folded(rw))))?;
        Some(Slice::dense(part.offsets[..outer].into(), part.sizes[..outer].into()))
    }
}

pub(super) struct UnpackTiling;

/// Whether an index is a multiple of `factor` by its expression, or as a loop's variable by its start and its step.
fn is_multiple(ir: &Ir, index: Mixed, factor: i64) -> bool {
    let walks_multiples = |variable| {
        let induction = induction_of(ir, variable)?;
        Some(induction.lower?.constant(ir)? % factor == 0 && induction.step.constant(ir)? % factor == 0)
    };
    let composed =
        AppliedMap::of_mixed(&AffineMap::new(1, 0, [AffineExpr::Dim(0)]), &[index]).composed(ir, &mut Roles::default());
    composed.map.results()[0].is_multiple_of(factor) || index.as_value().and_then(walks_multiples) == Some(true)
}

/// The constant that an index is, or is a minimum with.
fn constant_limit(ir: &Ir, index: Mixed) -> Option<i64> {
    let minimum = index.as_value().and_then(|value| value.defined_by::<Min>(ir));
    let limit = || minimum?.map(ir).results().iter().filter_map(AffineExpr::as_const).min();
    index.constant(ir).or_else(limit)
}

/// The inner tiles that one dimension of a tile lies in.
struct Span {
    first: Mixed,
    count: Mixed,
    /// Where the tile starts in the first, and how many elements they hold; `None` if it starts where they do.
    misalignment: Option<(Mixed, Mixed)>,
}

impl Span {
    fn new(rw: &mut Rewriter, offset: Mixed, size: Mixed, inner: Option<Mixed>) -> Self {
        let Some(inner) = inner else { return Self { first: offset, count: size, misalignment: None } };
        let first = index::floor_div(rw, offset, inner);
        if let Some(inner_size) = inner.constant(rw).filter(|&inner| inner > 0 && is_multiple(rw, offset, inner)) {
            let count = if constant_limit(rw, size) == Some(inner_size) {
                Mixed::Static(1)
            } else {
                index::ceil_div(rw, size, inner)
            };
            return Self { first, count, misalignment: None };
        }
        let (skipped, end) = (index::modulo(rw, offset, inner), index::add(rw, offset, size));
        let last_element = index::sub(rw, end, Mixed::Static(1));
        let last = index::floor_div(rw, last_element, inner);
        let distance = index::sub(rw, last, first);
        let mut count = index::add(rw, distance, Mixed::Static(1));
        if may_be_idle(rw, size) {
            count = index::min(rw, count, size);
        }
        let (count_value, inner_value) = (count.materialize(rw), inner.materialize(rw));
        let held = MulI::build(rw, count_value, inner_value);
        Self { first, count, misalignment: Some((skipped, folded(rw, held).into())) }
    }
}

impl Tiling for UnpackTiling {
    fn reductions(&self, ir: &Ir, op: Op) -> Vec<bool> {
        vec![false; op.operand(ir, 1).ty(ir).rank(ir)]
    }

    fn extents(&self, rw: &mut Rewriter, op: Op) -> MixedList {
        sizes_of(rw, op.operand(rw, 1))
    }

    /// A tile that cuts through inner tiles unpacks those whole into a scratch tensor, and is a slice of that.
    fn build_tile(&self, rw: &mut Rewriter, op: Op, tile: &Slice) -> TiledOp {
        let packing = Packing::of(rw, op);
        let spans: Vec<Span> = (0..tile.sizes.len())
            .map(|dim| Span::new(rw, tile.offsets[dim], tile.sizes[dim], packing.tile_of(dim)))
            .collect();
        let outer = packing.outer_dims.iter().map(|&dim| (spans[dim].first, spans[dim].count));
        let (offsets, sizes) = outer.chain(packing.tiles.iter().map(|&inner| (ZERO, inner))).unzip();
        let packed = Slice::dense(offsets, sizes);
        if spans.iter().all(|span| span.misalignment.is_none()) {
            return on_parts(rw, op, &[Some(packed), Some(tile.clone())]);
        }
        let (skipped, held): (MixedList, MixedList) =
            spans.iter().zip(&tile.sizes).map(|(span, &size)| span.misalignment.unwrap_or((ZERO, size))).unzip();
        let source = part_of(rw, packing.packed, &packed);
        let scratch = Empty::of(rw, &held, packing.plain.ty(rw).element(rw));
        let mut tiled = on_operands(rw, op, &[(0, source), (1, scratch)]);
        tiled.values[0] = part_of(rw, tiled.values[0], &Slice::dense(skipped, tile.sizes.clone()));
        tiled
    }
}
