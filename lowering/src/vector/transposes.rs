//! Transpositions as moves of elements, or as shuffles.

use purlin_interfaces::require;
use purlin_ir::{Ir, Rewriter, Shape, Type, Value};
use purlin_vector::*;

use super::{assemble, replace, unrollable};

/// What a transposition is lowered to. One that does not have the shape for a form gets the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TransposeForm {
    /// An extraction and an insertion for each element, or for each row if the last dimensions stay in place.
    #[default]
    Elements,
    /// One shuffle of all the elements.
    Shuffle,
    /// Rounds of shuffles that each interleave two rows, for a matrix whose sizes are powers of two.
    Interleavings,
}

/// Lowers a `vector.transpose` of fixed size.
pub fn lower_transpose(rw: &mut Rewriter, op: Transpose, form: TransposeForm) -> Option<()> {
    let (source, ty, order) = (op.source(rw), op.result(rw).ty(rw), Shape::from_slice(op.permutation(rw)));
    let moved = order.iter().enumerate().rposition(|(dim, &from)| dim as i64 != from)? + 1;
    let (counts, back) = (unrollable(dimensions(rw, ty).take(moved))?, inverse(&order));
    let origin = |position: &[i64]| back[..position.len()].iter().map(|&dim| position[dim as usize]).collect::<Shape>();
    let is_binary = |&(rows, columns): &(i64, i64)| rows.count_ones() == 1 && columns.count_ones() == 1;
    let result = match (form, unrollable(dimensions(rw, ty)), transposed_matrix(rw, op).filter(is_binary)) {
        (TransposeForm::Elements, ..) | (_, None, _) => {
            assemble(rw, ty, &counts, |rw, position| Extract::of(rw, source, &origin(position)))
        }
        (TransposeForm::Interleavings, _, Some((rows, columns))) => interleave_rows(rw, source, rows, columns),
        (_, Some(shape), _) => {
            let from = Shape::from_slice(source.ty(rw).shape(rw));
            let picks: Vec<i64> = indices_of(&shape).map(|position| linearize(&origin(&position), &from)).collect();
            let flat = ShapeCast::to(rw, Type::vector(rw, &[picks.len() as i64], ty.element(rw)), source);
            Shuffle::build(rw, flat, flat, &picks).result(rw)
        }
    };
    let result = ShapeCast::to(rw, ty, result);
    replace(rw, op, &[result])
}

/// The rows and the columns of the matrix that an op transposes, if all its other dimensions have size 1.
pub fn transposed_matrix(ir: &Ir, op: Transpose) -> Option<(i64, i64)> {
    let sizes: Shape = op.source(ir).ty(ir).shape(ir).iter().copied().filter(|&size| size != 1).collect();
    require(sizes.len() == 2 && !op.keeps_order(ir))?;
    Some((sizes[0], sizes[1]))
}

/// Interleaving the two halves of all elements rotates the bits of each position by one. After as many rounds as the
/// row has bits, the column's bits are in front, so the elements are in the order of the transposed matrix.
fn interleave_rows(rw: &mut Rewriter, source: Value, rows: i64, columns: i64) -> Value {
    let ty = Type::vector(rw, &[rows, columns], source.ty(rw).element(rw));
    let matrix = ShapeCast::to(rw, ty, source);
    let mut parts: Vec<Value> = (0..rows).map(|row| Extract::of(rw, matrix, &[row])).collect();
    let halves = [0, columns / 2]
        .map(|start| (start..start + columns / 2).flat_map(|lane| [lane, columns + lane]).collect::<Vec<_>>());
    for _ in 0..rows.ilog2() {
        let (upper, lower) = parts.split_at(parts.len() / 2);
        let mut next = Vec::with_capacity(parts.len());
        for (&first, &second) in upper.iter().zip(lower) {
            next.extend(halves.iter().map(|picks| Shuffle::build(rw, first, second, picks).result(rw)));
        }
        parts = next;
    }
    assemble(rw, ty, &[rows], |_, row| parts[row[0] as usize])
}
