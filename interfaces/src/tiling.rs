//! Ops that are a nest of loops, any rectangular part of which can run on its own.

use purlin_ir::{Ir, Op, Result, Rewriter, Values};

use crate::{MixedList, Slice};

/// The ops that compute one tile.
#[derive(Clone, Debug)]
pub struct TiledOp {
    /// The smaller copy of the op.
    pub op: Op,
    /// That tile of each result.
    pub values: Values,
    /// The ops that cut the tiles of the operands, into which their producers can be fused.
    pub slices: Vec<Op>,
}

/// An op whose iterations can be split into tiles. A tile is a [`Slice`] of the loops, with strides of one.
pub trait Tiling: Sync {
    /// For each loop, whether its iterations combine into the same elements.
    fn reductions(&self, ir: &Ir, op: Op) -> Vec<bool>;

    /// Builds the number of iterations of each loop.
    fn extents(&self, rw: &mut Rewriter, op: Op) -> MixedList;

    /// The number of iterations of one loop, if the types give it.
    fn static_extent(&self, _ir: &Ir, _op: Op, _axis: usize) -> Option<i64> {
        None
    }

    /// Fails if running the flagged loops in parts, in order, would change the results.
    fn check_split(&self, _ir: &Ir, _op: Op, _is_split: &[bool]) -> Result {
        Ok(())
    }

    /// Builds the computation of one tile.
    fn build_tile(&self, rw: &mut Rewriter, op: Op, tile: &Slice) -> TiledOp;

    /// Builds the part of a result that a tile computes.
    fn result_part(&self, _rw: &mut Rewriter, _op: Op, _result: usize, tile: &Slice) -> Slice {
        tile.clone()
    }

    /// Builds the tile that computes exactly a part of a result, if there is one.
    fn tile_for(&self, _rw: &mut Rewriter, _op: Op, _result: usize, part: &Slice) -> Option<Slice> {
        Some(part.clone())
    }

    /// Whether a result does not depend on what its destination held.
    fn overwrites(&self, _ir: &Ir, _op: Op, _result: usize) -> bool {
        true
    }
}

crate::interface!(Tiling);
