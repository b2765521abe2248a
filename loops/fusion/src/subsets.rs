//! Folds a slice of a tensor into the transfer or the insertion beside it.

use purlin_interfaces::{MixedList, require};
use purlin_ir::{Context, Rewriter};
use purlin_passes::PatternSet;
use purlin_shaped::sizes::without_dropped;
use purlin_tensor::{InsertSlice, Insertion};

/// Adds the patterns of `--fold-tensor-subset-ops`.
pub fn add_subset_folds(patterns: &mut PatternSet, ctx: &Context) {
    purlin_vectorize::add_slice_folds(patterns, ctx);
    patterns.add(ctx, insertion_of_insertion);
}

/// An insertion that is as large as its destination replaces all of it.
fn insertion_of_insertion(rw: &mut Rewriter, outer: Insertion) -> Option<()> {
    let inner = Insertion(outer.source(rw).defined_by::<InsertSlice>(rw)?.0);
    let [part, whole] = [inner, outer].map(|op| op.slice(rw).folded(rw));
    let kept: MixedList = without_dropped(&whole.sizes, &outer.dropped_dims(rw));
    require(part.sizes == kept && purlin_shaped::are_all(rw, &part.strides, 1))?;
    let sizes: purlin_ir::Shape = outer.slice(rw).sizes.iter().map(|size| size.or_dynamic()).collect();
    purlin_shaped::sizes::dropped_units(&sizes, inner.source(rw).ty(rw).shape(rw), false)?;
    rw.set_operand(outer.0, 0, inner.source(rw));
    Some(())
}
