//! What elementwise ops compute, written once for folding and for running.

use purlin_ir::number::Scalar;
use purlin_ir::{Attr, Ir, Op};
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

/// Applies `function` to each element of operands that are all scalar or dense constants.
pub fn fold_elementwise(
    ir: &Ir,
    op: Op,
    constants: &[Option<Attr>],
    function: &dyn ScalarFunction,
) -> Option<FoldedResults> {
    let constants: SmallVec<[Attr; 3]> = constants.iter().copied().collect::<Option<_>>()?;
    let types = op.result_types(ir);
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
