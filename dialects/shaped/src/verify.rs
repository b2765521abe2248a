//! The checks that ops on memrefs and on tensors share.

use purlin_interfaces::Mixed;
use purlin_ir::{Attr, DYNAMIC, Ir, Result, Type, Value, bail, ensure};

use crate::sizes::{count_dynamic, dropped_units, known, product, spell};
use crate::{Reassociation, SliceLists};

/// Checks that there is one index for each dimension of `shaped`.
pub fn subscripts(ir: &Ir, shaped: Value, indices: &[Value]) -> Result {
    let ty = shaped.ty(ir);
    let (rank, found) = (ty.rank(ir), indices.len());
    ensure!(rank == found, "needs {rank} indices for {}, found {found}", ty.display(ir));
    Ok(())
}

/// Checks that there is one size for each dynamic dimension of `shaped`.
pub fn dynamic_sizes(ir: &Ir, shaped: Value, sizes: &[Value]) -> Result {
    let ty = shaped.ty(ir);
    let (wanted, found) = (count_dynamic(ty.shape(ir)), sizes.len());
    ensure!(wanted == found, "needs {wanted} dynamic sizes for {}, found {found}", ty.display(ir));
    Ok(())
}

/// Checks that two shaped types have one element type.
pub fn same_element(ir: &Ir, first: Type, second: Type) -> Result {
    let same = first.element(ir) == second.element(ir);
    ensure!(same, "needs one element type, found {} and {}", first.display(ir), second.display(ir));
    Ok(())
}

/// Checks that two shaped types may have one shape at run time.
pub fn compatible_shapes(ir: &Ir, first: Type, second: Type) -> Result {
    let compatible = first.has_compatible_shape(ir, second);
    ensure!(compatible, "needs compatible shapes, found {} and {}", first.display(ir), second.display(ir));
    Ok(())
}

/// Checks that the type of `what` is the one that the rest of the op implies.
pub fn expected_type(ir: &Ir, what: &str, expected: Type, found: Type) -> Result {
    ensure!(expected == found, "needs {what} of type {}, found {}", expected.display(ir), found.display(ir));
    Ok(())
}

/// Checks that an alignment, if there is one, is a power of two.
pub fn alignment(bytes: Option<i64>) -> Result {
    match bytes.filter(|&bytes| bytes <= 0 || bytes.count_ones() != 1) {
        Some(bytes) => bail!("needs a power of two as its alignment, found {bytes}"),
        None => Ok(()),
    }
}

/// Checks that the 1-D `shape` operand of a reshape has one entry for each dimension of `result`.
pub fn shape_operand(ir: &Ir, shape: Type, result: Type) -> Result {
    if let Some(sizes) = result.ranked_shape(ir) {
        let (rank, length) = (sizes.len(), shape.shape(ir)[0]);
        ensure!(length == rank as i64, "needs a shape operand of length {rank}, found length {}", spell(length));
    }
    Ok(())
}

/// Checks the lengths and signs of a slice's lists, which has `num_offsets` offsets and `rank` of the others.
pub fn slice_lists(lists: SliceLists, num_offsets: usize, rank: usize) -> Result {
    for ((entries, operands), (what, length)) in
        lists.into_iter().zip([("offsets", num_offsets), ("sizes", rank), ("strides", rank)])
    {
        Mixed::verify_list(what, length, entries, operands)?;
        if let Some(negative) = entries.iter().find(|&&entry| entry < 0 && entry != DYNAMIC && what != "strides") {
            bail!("needs {what} that are not negative, found {negative}");
        }
    }
    Ok(())
}

/// Checks that the constant parts of a slice stay inside `shape`.
pub(crate) fn slice_in_bounds(shape: &[i64], offsets: &[i64], sizes: &[i64], strides: &[i64]) -> Result {
    for (dim, &extent) in shape.iter().enumerate() {
        let (Some(extent), Some(offset)) = (known(extent), known(offsets[dim])) else { continue };
        ensure!(offset < extent, "starts at {offset} in dimension {dim}, which has size {extent}");
        if let (Some(size @ 1..), Some(stride)) = (known(sizes[dim]), known(strides[dim])) {
            let last = i128::from(offset) + i128::from(size - 1) * i128::from(stride);
            ensure!(last < extent.into(), "reaches index {last} in dimension {dim}, which has size {extent}");
        }
    }
    Ok(())
}

/// Checks a slice of `whole` whose contents have the type `part`, which may leave out unit dimensions.
pub fn slice(ir: &Ir, lists: SliceLists, whole: Type, part: Type) -> Result {
    slice_lists(lists, whole.rank(ir), whole.rank(ir))?;
    same_element(ir, whole, part)?;
    let [offsets, sizes, strides] = lists.map(|list| list.0);
    if dropped_units(sizes, part.shape(ir), false).is_none() {
        let sizes = sizes.iter().map(|&size| spell(size)).collect::<Vec<_>>().join("x");
        bail!("needs a slice of shape {sizes}, perhaps without unit dimensions, found {}", part.display(ir));
    }
    slice_in_bounds(whole.shape(ir), offsets, sizes, strides)
}

/// Checks that `groups` collapses the shape of `expanded` to that of `collapsed`.
pub fn reshape(ir: &Ir, groups: Attr, expanded: Type, collapsed: Type) -> Result<Reassociation> {
    same_element(ir, expanded, collapsed)?;
    let Some(groups) = Reassociation::from_attr(ir, groups) else {
        bail!("needs groups of consecutive dimensions that count up from 0, found {}", groups.display(ir));
    };
    let (from, to) = (expanded.shape(ir), collapsed.shape(ir));
    ensure!(
        groups.len() == to.len(),
        "needs {} groups for {}, found {}",
        to.len(),
        collapsed.display(ir),
        groups.len()
    );
    let Some(last) = groups.last() else {
        let may_be_unit = |&size: &i64| size == 1 || (size == DYNAMIC && expanded.is_tensor(ir));
        ensure!(
            from.iter().all(may_be_unit),
            "can reshape only unit dimensions to or from rank 0, found {}",
            expanded.display(ir)
        );
        return Ok(groups);
    };
    ensure!(last.end == from.len(), "groups {} dimensions, but {} has {}", last.end, expanded.display(ir), from.len());
    for (dim, group) in groups.iter().enumerate() {
        let size = product(&from[group.clone()]);
        ensure!(size == to[dim], "needs collapsed dimension {dim} to be {}, found {}", spell(size), spell(to[dim]));
    }
    Ok(groups)
}

/// Checks that an expansion's output shape says what its `result` type does.
pub fn output_shape(ir: &Ir, result: Type, entries: &[i64], operands: &[Value]) -> Result {
    Mixed::verify_list("output sizes", result.rank(ir), entries, operands)?;
    for (dim, (&size, &entry)) in result.shape(ir).iter().zip(entries).enumerate() {
        ensure!(size == DYNAMIC || size == entry, "needs output size {dim} to be {size}, found {}", spell(entry));
    }
    Ok(())
}
