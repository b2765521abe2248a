//! Tiles of `tensor.pad`: a smaller padding of a slice, or only padding where the tile misses the source.

use purlin_arith::{CmpI, CmpIPredicate, Constant, OrI};
use purlin_interfaces::{Mixed, MixedList, Slice, TiledOp, Tiling, reify_sizes, size_of};
use purlin_ir::{Ir, Mapping, Op, Result, Rewriter, Type, Value, Values, ensure};
use purlin_scf::If;
use purlin_tensor::types::padded_shape;
use purlin_tensor::{Cast, ExtractSlice, Generate, Pad};

use crate::index;

const ZERO: Mixed = Mixed::Static(0);

pub(super) struct PadTiling;

/// What a tile holds of the source, and the padding on either side of that.
#[derive(Default)]
struct Inside {
    offsets: MixedList,
    sizes: MixedList,
    low: MixedList,
    high: MixedList,
    /// Whether it holds nothing in some dimension; `None` if that cannot be.
    is_empty: Option<Value>,
}

impl Inside {
    fn new(rw: &mut Rewriter, pad: Pad, tile: &Slice) -> Self {
        let (mut inside, lows, highs) = (Self::default(), pad.low_sizes(rw), pad.high_sizes(rw));
        for dim in 0..lows.len() {
            let [has_low, has_high] = [lows[dim], highs[dim]].map(|amount| amount.constant(rw) != Some(0));
            let (mut offset, mut size, mut low, mut high) = (tile.offsets[dim], tile.sizes[dim], ZERO, ZERO);
            if has_low || has_high {
                let available = size_of(rw, pad.source(rw), dim);
                if has_low {
                    let ahead = index::sub(rw, lows[dim], offset);
                    low = index::max(rw, ZERO, ahead);
                    let behind = index::sub(rw, offset, lows[dim]);
                    offset = index::max(rw, behind, ZERO);
                }
                offset = index::min(rw, offset, available);
                let (left, wanted) = (index::sub(rw, available, offset), index::sub(rw, size, low));
                size = index::min(rw, left, wanted);
                if has_low {
                    size = index::max(rw, size, ZERO);
                }
                inside.note_if_zero(rw, size);
                if has_high {
                    let rest = index::sub(rw, tile.sizes[dim], size);
                    high = index::sub(rw, rest, low);
                }
            }
            inside.offsets.push(offset);
            inside.sizes.push(size);
            inside.low.push(low);
            inside.high.push(high);
        }
        inside
    }

    fn note_if_zero(&mut self, rw: &mut Rewriter, size: Mixed) {
        let (size, zero) = (size.materialize(rw), Constant::index(rw, 0));
        let is_zero = CmpI::build(rw, size, zero, CmpIPredicate::Eq).result(rw);
        self.is_empty = Some(self.is_empty.map_or(is_zero, |earlier| OrI::build(rw, is_zero, earlier).result(rw)));
    }

    /// Builds the padding of the source's slice, as a `ty`.
    fn build(&self, rw: &mut Rewriter, pad: Pad, ty: Type) -> TiledOp {
        let slice = ExtractSlice::of(rw, pad.source(rw), &Slice::dense(self.offsets.clone(), self.sizes.clone()));
        let (source, [low, high]) = (slice.result(rw), [&self.low, &self.high].map(|list| Mixed::split(list).0));
        let padded = ty.with_shape(rw, &padded_shape(source.ty(rw).shape(rw), &low, &high));
        let new = Pad::with_sizes(rw, padded, source, &self.low, &self.high);
        new.set_nofold(rw, pad.nofold(rw));
        rw.set_discardable_dictionary(new.0, pad.0.discardable_dictionary(rw));
        rw.clone_region(pad.body(rw), new.body(rw), None, &mut Mapping::default());
        TiledOp { op: new.0, values: Values::from_slice(&[Cast::to(rw, ty, new.result(rw))]), slices: vec![slice.0] }
    }
}

impl Tiling for PadTiling {
    fn reductions(&self, ir: &Ir, op: Op) -> Vec<bool> {
        vec![false; op.result(ir, 0).ty(ir).rank(ir)]
    }

    fn extents(&self, rw: &mut Rewriter, op: Op) -> MixedList {
        reify_sizes(rw, op.result(rw, 0)).expect("a padding knows its sizes")
    }

    fn check_split(&self, ir: &Ir, op: Op, _: &[bool]) -> Result {
        ensure!(Pad(op).uniform_value(ir).is_some(), "can only be tiled if it pads with one value");
        Ok(())
    }

    fn build_tile(&self, rw: &mut Rewriter, op: Op, tile: &Slice) -> TiledOp {
        let (pad, (shape, dynamic_sizes)) = (Pad(op), Mixed::split(&tile.sizes));
        let (ty, inside) = (pad.result(rw).ty(rw).with_shape(rw, &shape), Inside::new(rw, pad, tile));
        let Some(is_empty) = inside.is_empty else { return inside.build(rw, pad, ty) };
        let mut tiled = None;
        let choice = If::create(rw, &[ty], is_empty, |rw, is_empty| {
            if !is_empty {
                return tiled.insert(inside.build(rw, pad, ty)).values.clone();
            }
            let only_padding = Generate::build(rw, ty, &dynamic_sizes);
            rw.clone_region(pad.body(rw), only_padding.body(rw), None, &mut Mapping::default());
            only_padding.0.results(rw).into()
        });
        TiledOp { values: choice.results(rw).into(), ..tiled.expect("both sides were built") }
    }

    fn tile_for(&self, rw: &mut Rewriter, op: Op, _: usize, part: &Slice) -> Option<Slice> {
        self.check_split(rw, op, &[]).ok().map(|()| part.clone())
    }
}
