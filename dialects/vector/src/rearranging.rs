//! What the ops that only move elements do, written once for folding, running and lowering.

use purlin_ir::{Ir, Shape};

use crate::*;

purlin_ir::union_view! {
    /// A view of the ops in which each element of a result is an element of an operand, at a constant place.
    pub Rearranging = Broadcast | ExtractStridedSlice | InsertStridedSlice | ScalableExtract | ScalableInsert | Shuffle
        | Interleave | Deinterleave | ShapeCast | Transpose | FromElements | ToElements
}

impl Rearranging {
    /// The position of the operand that an element of a result comes from, and its index there; `None` for poison.
    ///
    /// A scalable dimension is taken at its least size.
    pub fn origin(self, ir: &Ir, result: usize, index: &[i64]) -> Option<(usize, Shape)> {
        let op = self.0;
        let (from, to) = (op.operand(ir, 0).ty(ir).shape(ir), op.result(ir, result).ty(ir).shape(ir));
        let mut at = Shape::from_slice(index);
        let mut operand = 0;
        if op.is::<Broadcast>(ir) {
            at = index[to.len() - from.len()..].iter().zip(from).map(|(at, size)| at % size).collect();
        } else if op.is::<ShapeCast>(ir) {
            at = delinearize(linearize(index, to), from);
        } else if let Some(transpose) = op.cast::<Transpose>(ir) {
            for (&dim, &coordinate) in transpose.permutation(ir).iter().zip(index) {
                at[dim as usize] = coordinate;
            }
        } else if let Some(slice) = op.cast::<ExtractStridedSlice>(ir) {
            at.iter_mut().zip(slice.offsets(ir)).for_each(|(at, offset)| *at += offset);
        } else if let Some(slice) = op.cast::<InsertStridedSlice>(ir) {
            (operand, at) = inserted_or_kept(index, &slice.offsets(ir), from);
        } else if let Some(part) = op.cast::<ScalableExtract>(ir) {
            at[0] = at[0].checked_add(part.pos(ir)).filter(|at| (0..from[0]).contains(at))?;
        } else if let Some(part) = op.cast::<ScalableInsert>(ir) {
            (operand, at) = inserted_or_kept(index, &[part.pos(ir)], from);
        } else if let Some(shuffle) = op.cast::<Shuffle>(ir) {
            let (row, first_rows) = (shuffle.mask(ir)[index[0] as usize], *from.first().unwrap_or(&1));
            if row == POISON_INDEX {
                return None;
            }
            (operand, at[0]) = if row < first_rows { (0, row) } else { (1, row - first_rows) };
            at.truncate(from.len());
        } else if op.is::<Interleave>(ir) {
            let last = at.last_mut()?;
            (operand, *last) = (*last as usize % 2, *last / 2);
            at.truncate(from.len());
        } else if op.is::<Deinterleave>(ir) {
            let last = at.last_mut()?;
            *last = 2 * *last + result as i64;
        } else if op.is::<FromElements>(ir) {
            (operand, at) = (linearize(index, to) as usize, Shape::new());
        } else {
            at = delinearize(result as i64, from);
        }
        Some((operand, at))
    }
}

/// The origin of an element after a block of this shape, which is operand 0, is put into operand 1 at `offsets`.
fn inserted_or_kept(index: &[i64], offsets: &[i64], block: &[i64]) -> (usize, Shape) {
    let relative: Shape = index.iter().zip(offsets).map(|(at, offset)| at.saturating_sub(*offset)).collect();
    let (leading, inner) = relative.split_at(index.len() - block.len());
    let is_inside =
        leading.iter().all(|&at| at == 0) && inner.iter().zip(block).all(|(at, size)| (0..*size).contains(at));
    if is_inside { (0, inner.into()) } else { (1, index.into()) }
}
