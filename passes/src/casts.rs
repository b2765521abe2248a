//! Cancelling `builtin.unrealized_conversion_cast`: its fold, and `--reconcile-unrealized-casts`.

use purlin_interfaces::{Fold, FoldedResults};
use purlin_ir::builtin::UnrealizedConversionCast;
use purlin_ir::pass::{PassDef, per_function};
use purlin_ir::{Attr, Ir, Limit, Op, Rewriter, Value, Values};

/// The casts in a row that are looked through for the types of the last. Past it, that one stays.
const CAST_CHAIN: Limit = Limit::new("cast-chain", 64);

/// `--reconcile-unrealized-casts`.
pub static RECONCILE_UNREALIZED_CASTS: PassDef = PassDef {
    name: "reconcile-unrealized-casts",
    summary: "Erase the conversion casts that are unused, or that lead back to their own types",
    anchor: None,
    options: &[],
    build: |_, _| {
        per_function(|rw, root| {
            let casts: Vec<Op> = root.walk(rw).filter(|op| op.is::<UnrealizedConversionCast>(rw)).collect();
            reconcile_casts(rw, &casts);
            Ok(())
        })
    },
};

/// The inputs of a cast, then those of the cast that gives exactly these, and so on.
fn sources(ir: &Ir, cast: Op) -> impl Iterator<Item = &[Value]> {
    std::iter::successors(Some(cast.operands(ir)), |inputs| {
        let earlier = inputs.first()?.defined_by::<UnrealizedConversionCast>(ir)?;
        (earlier.outputs(ir) == *inputs).then(|| earlier.inputs(ir))
    })
}

/// The nearest of `sources` that has the types of the cast's results.
fn of_same_types<'ir>(ir: &'ir Ir, cast: Op, mut sources: impl Iterator<Item = &'ir [Value]>) -> Option<&'ir [Value]> {
    let wanted = cast.result_types(ir);
    sources.find(|values| ir.types_of(values) == wanted).filter(|values| *values != cast.results(ir))
}

/// Replaces each of these casts that leads back to its own types, erases those that are then unused, and returns the
/// others.
pub fn reconcile_casts(rw: &mut Rewriter, casts: &[Op]) -> Vec<Op> {
    for &cast in casts {
        if !cast.is_erased(rw)
            && let Some(values) = of_same_types(rw, cast, CAST_CHAIN.take(sources(rw, cast))).map(Values::from_slice)
        {
            rw.replace_op(cast, &values);
        }
    }
    let mut pending = casts.to_vec();
    while let Some(cast) = pending.pop() {
        if !cast.is_erased(rw) && cast.is_unused(rw) {
            let earlier = cast.operands(rw).iter().filter_map(|input| input.defined_by::<UnrealizedConversionCast>(rw));
            pending.extend(earlier.map(Op::from));
            rw.erase_op(cast);
        }
    }
    casts.iter().copied().filter(|cast| !cast.is_erased(rw)).collect()
}

/// A cast to the same types is its inputs, and so is a cast of all results of another back to that one's types.
pub(crate) struct CancelCasts;

impl Fold for CancelCasts {
    fn fold(&self, ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<FoldedResults> {
        op.operands(ir).first()?;
        Some(of_same_types(ir, op, sources(ir, op).take(2))?.iter().map(|&value| value.into()).collect())
    }
}
