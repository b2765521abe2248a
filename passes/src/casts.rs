//! The fold of `builtin.unrealized_conversion_cast`.

use purlin_interfaces::{Fold, FoldedResults};
use purlin_ir::builtin::UnrealizedConversionCast;
use purlin_ir::{Attr, Ir, Op};

/// A cast to the same types is its inputs, and so is a cast of all results of another back to that one's types.
pub(crate) struct CancelCasts;

impl Fold for CancelCasts {
    fn fold(&self, ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<FoldedResults> {
        let inputs = op.operands(ir);
        let earlier =
            inputs.first()?.defined_by::<UnrealizedConversionCast>(ir).filter(|earlier| earlier.outputs(ir) == inputs);
        let mut candidates = std::iter::once(inputs).chain(earlier.map(|earlier| earlier.inputs(ir)));
        let same = candidates.find(|values| ir.types_of(values) == op.result_types(ir))?;
        Some(same.iter().map(|&value| value.into()).collect())
    }
}
