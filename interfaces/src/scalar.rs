//! What elementwise ops compute, written once for folding and for running.

use purlin_ir::Limit;
use purlin_ir::number::Scalar;
use purlin_ir::{Attr, Ir, Op, Type};
use smallvec::SmallVec;

use crate::FoldedResults;

/// One number for each result of an op.
pub type Scalars = SmallVec<[Scalar; 2]>;

/// An op that maps numbers to numbers, and on vectors and tensors does so for each element.
///
/// For an op with one result, a `fn(&Ir, Op, &[Scalar]) -> Option<Scalar>` is a model.
pub trait ScalarFunction: Sync {
    /// The results for one number per operand; `None` where they are undefined or poison.
    fn apply(&self, ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalars>;
}

crate::interface!(ScalarFunction);

impl<F: Fn(&Ir, Op, &[Scalar]) -> Option<Scalar> + Sync> ScalarFunction for F {
    fn apply(&self, ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalars> {
        self(ir, op, operands).map(|result| Scalars::from_iter([result]))
    }
}

/// The widest integers that folds and range analyses compute with. Multiplying is quadratic in the width.
pub const WIDEST_FOLDED_INTEGER: u32 = 4096;

/// The bytes of a constant that a fold writes out element by element. Past it, the op stays.
const FOLDED_BYTES: Limit = Limit::new("folded-bytes", 8192);

/// Whether a fold may write out every element of this type, though its operands are splats or much smaller.
pub fn is_small_enough_to_fold(ir: &Ir, ty: Type) -> bool {
    let bytes = |count: i64| (count as u64).saturating_mul(ty.element(ir).byte_size(ir).unwrap_or(8));
    ty.element_count(ir).is_some_and(|count| FOLDED_BYTES.allows(bytes(count).try_into().unwrap_or(usize::MAX)))
}

/// Applies `function` to each element of operands that are all scalar or dense constants.
pub fn fold_elementwise(
    ir: &Ir,
    op: Op,
    constants: &[Option<Attr>],
    function: &dyn ScalarFunction,
) -> Option<FoldedResults> {
    let constants: SmallVec<[Attr; 3]> = constants.iter().copied().collect::<Option<_>>()?;
    let types = op.result_types(ir);
    let is_too_wide = |ty: &Type| ty.element(ir).bit_width(ir) > Some(WIDEST_FOLDED_INTEGER);
    if types.iter().chain(&op.operand_types(ir)).any(is_too_wide) {
        return None;
    }
    let uniform: SmallVec<[Option<Scalar>; 3]> =
        constants.iter().map(|constant| constant.as_scalar_or_splat(ir)).collect();
    if types.iter().any(|ty| ty.is_shaped(ir) && !ty.has_static_shape(ir)) {
        return None;
    }
    if let Some(operands) = uniform.iter().cloned().collect::<Option<SmallVec<[Scalar; 3]>>>() {
        let results = function.apply(ir, op, &operands)?;
        return Some(results.into_iter().zip(types).map(|(result, ty)| Attr::splat(ir, ty, result).into()).collect());
    }
    let dense: SmallVec<[_; 3]> = constants.iter().map(|constant| constant.as_dense(ir)).collect();
    let (mut operands, mut bytes) = (Vec::new(), vec![Vec::new(); types.len()]);
    types[0].element(ir).bit_width(ir)?;
    for position in 0..types[0].element_count(ir)? as usize {
        operands.clear();
        for (uniform, dense) in uniform.iter().zip(&dense) {
            operands.push(uniform.clone().or_else(|| dense.map(|elements| elements.get(position)))?);
        }
        function
            .apply(ir, op, &operands)?
            .iter()
            .zip(&mut bytes)
            .for_each(|(result, bytes)| result.write_le_bytes(bytes));
    }
    Some(bytes.into_iter().zip(types).map(|(bytes, ty)| Attr::dense_from_bytes(ir, ty, bytes).into()).collect())
}
