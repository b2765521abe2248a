//! Checks of reductions and products.

use purlin_ir::{Context, Ir, Op, Result, Type, bail, ensure};
use purlin_shaped::verify::{expected_type, same_element};

use crate::*;

fn suits(ir: &Ir, kind: CombiningKind, ty: Type) -> Result {
    let element = ty.element(ir);
    ensure!(kind.suits(ir, element), "cannot compute '{}' of {}", kind.keyword(), element.display(ir));
    Ok(())
}

pub fn reduction(ir: &Ir, op: Op) -> Result {
    let ty = op.operand(ir, 0).ty(ir);
    ensure!(ty.rank(ir) <= 1, "needs a vector of rank 0 or 1, found {}", ty.display(ir));
    suits(ir, Reduction(op).kind(ir), ty)
}

pub fn multi_reduction(ir: &Ir, op: Op) -> Result {
    let view = MultiReduction(op);
    let (source, reduced) = (view.source(ir).ty(ir), view.reduction_dims(ir));
    if let Some(dim) = reduced.iter().find(|dim| !(0..source.rank(ir) as i64).contains(dim)) {
        bail!("reduces dimension {dim} of {}", source.display(ir));
    }
    let kept = dimensions(ir, source).zip(0..).filter(|(_, dim)| !reduced.contains(dim)).map(|(size, _)| size);
    expected_type(ir, "a result", vector_or_scalar(ir, kept, source.element(ir)), view.result(ir).ty(ir))
}

pub fn scan(ir: &Ir, op: Op) -> Result {
    let view = Scan(op);
    let (source, initial, along) = (view.source(ir).ty(ir), view.initial_value(ir).ty(ir), view.reduction_dim(ir));
    ensure!((0..source.rank(ir) as i64).contains(&along), "scans dimension {along} of {}", source.display(ir));
    let kept = dimensions(ir, source).zip(0..).filter(|(_, dim)| *dim != along).map(|(size, _)| size);
    expected_type(ir, "an initial value", vector_of(ir, kept, source.element(ir)), initial)?;
    suits(ir, view.kind(ir), source)
}

pub fn contract(ir: &Ir, op: Op) -> Result {
    let (view, types) = (Contract(op), op.operand_types(ir));
    let iterators = view.iterator_types(ir);
    same_element(ir, types[0], types[1])?;
    let element = types[0].element(ir);
    ensure!(
        !element.is_int(ir) || element.is_signless_int(ir),
        "needs signless integers, found {}",
        element.display(ir)
    );
    ensure!(view.indexing_maps(ir).len() == 3, "needs 3 indexing maps, found {}", view.indexing_maps(ir).len());
    let mut extents: Vec<Option<Dimension>> = vec![None; iterators.len()];
    for (position, &ty) in types.iter().enumerate() {
        let (map, rank) = (view.map(ir, position), dimensions(ir, ty).len());
        let has_shape = map.num_dims() == iterators.len() && map.num_symbols() == 0 && map.num_results() == rank;
        ensure!(
            has_shape,
            "needs a map from {} dimensions to {rank} for operand #{position}, found {map}",
            iterators.len()
        );
        ensure!(map.is_projected_permutation(false), "needs each result of {map} to be a dimension of its own");
        for (dim, size) in view.dims(ir, position).into_iter().zip(dimensions(ir, ty)) {
            ensure!(position < 2 || extents[dim].is_some(), "has d{dim} only in its accumulator");
            ensure!(*extents[dim].get_or_insert(size) == size, "has operands that disagree on the size of d{dim}");
        }
    }
    ensure!(!extents.contains(&None), "has a dimension that indexes no operand");
    ensure!(
        types[2].rank(ir) > 0 || !types[2].is_shaped(ir),
        "needs a scalar accumulator, found {}",
        types[2].display(ir)
    );
    let [lhs, rhs, acc] = [0, 1, 2].map(|position| view.dims(ir, position));
    let is_contracted =
        |dim: &usize| iterators[*dim] == IteratorType::Reduction && lhs.contains(dim) && rhs.contains(dim);
    ensure!((0..iterators.len()).any(|dim| is_contracted(&dim)), "needs a reduction that indexes both factors");
    ensure!(!acc.iter().any(is_contracted), "cannot index its accumulator by a reduction");
    suits(ir, view.kind(ir), types[2])
}

/// The type of the outer product of a vector with a vector or a scalar.
pub fn outer_type(ctx: &Context, lhs: Type, rhs: Type) -> Result<Type> {
    let is_row = |ty: Type| ty.is_vector(ctx) && ty.rank(ctx) == 1;
    let are_rows = is_row(lhs) && (is_row(rhs) || !rhs.is_shaped(ctx));
    ensure!(are_rows, "needs vectors of rank 1, found {} and {}", lhs.display(ctx), rhs.display(ctx));
    Ok(vector_of(ctx, dimensions(ctx, lhs).chain(dimensions(ctx, rhs)), lhs.element(ctx)))
}

pub fn outer_product(ir: &Ir, op: Op) -> Result {
    let (view, result) = (OuterProduct(op), op.result(ir, 0).ty(ir));
    same_element(ir, view.lhs(ir).ty(ir), view.rhs(ir).ty(ir))?;
    ensure!(result.scalable_dims(ir) != [true, false], "cannot have only its first operand scalable");
    view.acc(ir).map_or(Ok(()), |acc| expected_type(ir, "an accumulator", result, acc.ty(ir)))?;
    suits(ir, view.kind(ir), result)
}
