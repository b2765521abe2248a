//! Checks and result types of the ops that only move elements.

use purlin_interfaces::Mixed;
use purlin_ir::{Context, DYNAMIC, Ir, Limit, Op, Result, Type, Types, Value, bail, ensure};
use purlin_shaped::conversion_types;
use purlin_shaped::verify::{expected_type, same_element};

use crate::*;

/// The results of a `vector.to_elements`, for which a short line could ask any amount of memory. Past it, the op is an
/// error.
const VECTOR_ELEMENTS_AS_RESULTS: Limit = Limit::new("vector-elements-as-results", 1 << 16);

pub fn broadcast(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    ensure!(is_broadcastable(ir, from, to), "cannot repeat {} to fill {}", from.display(ir), to.display(ir));
    Ok(())
}

pub fn extract(ir: &Ir, op: Op) -> Result {
    let view = Extract(op);
    part(ir, view.result(ir), view.source(ir), view.static_position(ir), view.dynamic_position(ir))
}

pub fn insert(ir: &Ir, op: Op) -> Result {
    let view = Insert(op);
    part(ir, view.value(ir), view.dest(ir), view.static_position(ir), view.dynamic_position(ir))
}

fn part(ir: &Ir, part: Value, whole: Value, position: &[i64], values: &[Value]) -> Result {
    let (part, whole) = (part.ty(ir), whole.ty(ir));
    Mixed::verify_list("indices", position.len(), position, values)?;
    ensure!(position.len() <= whole.rank(ir), "has {} indices into {}", position.len(), whole.display(ir));
    for (&index, &size) in position.iter().zip(whole.shape(ir)) {
        let is_inside = index == DYNAMIC || (POISON_INDEX..size).contains(&index);
        ensure!(is_inside, "has the index {index} in a dimension of size {size}");
    }
    let wanted = part_type(ir, whole, position.len());
    let is_lone_element = part.is_vector(ir) && part.shape(ir) == [1] && part.element(ir) == wanted;
    ensure!(
        part == wanted || is_lone_element,
        "reaches {} at this position, not {}",
        wanted.display(ir),
        part.display(ir)
    );
    Ok(())
}

/// Checks that `size` indices from `offset` on lie in a dimension. A scalable one can only be taken whole.
fn block_side(offset: i64, (size, scalable): Dimension, whole: Dimension) -> Result {
    let fits = offset >= 0 && size > 0 && offset.checked_add(size).is_some_and(|end| end <= whole.0);
    ensure!(fits, "has {size} indices from {offset} on in a dimension of size {}", whole.0);
    ensure!(scalable == whole.1 && (!scalable || size == whole.0), "must take a scalable dimension whole");
    Ok(())
}

fn unit_strides(strides: &[i64], wanted: usize) -> Result {
    ensure!(strides.len() == wanted, "needs {wanted} strides, found {}", strides.len());
    ensure!(strides.iter().all(|&stride| stride == 1), "needs each stride to be 1");
    Ok(())
}

pub fn extract_strided_slice(ir: &Ir, op: Op) -> Result {
    let (view, (whole, part)) = (ExtractStridedSlice(op), conversion_types(ir, op));
    let (offsets, sizes) = (view.offsets(ir), view.sizes(ir));
    ensure!(offsets.len() == sizes.len(), "has {} offsets, but {} sizes", offsets.len(), sizes.len());
    ensure!(offsets.len() <= whole.rank(ir), "has {} offsets into {}", offsets.len(), whole.display(ir));
    unit_strides(&view.strides(ir), offsets.len())?;
    let mut kept: Vec<Dimension> = dimensions(ir, whole).collect();
    for ((&offset, &size), dim) in offsets.iter().zip(&sizes).zip(&mut kept) {
        block_side(offset, (size, dim.1), *dim)?;
        dim.0 = size;
    }
    expected_type(ir, "a result", vector_of(ir, kept, whole.element(ir)), part)
}

pub fn insert_strided_slice(ir: &Ir, op: Op) -> Result {
    let view = InsertStridedSlice(op);
    let (part, whole, offsets) = (view.value(ir).ty(ir), view.dest(ir).ty(ir), view.offsets(ir));
    same_element(ir, part, whole)?;
    ensure!(offsets.len() == whole.rank(ir), "needs {} offsets, found {}", whole.rank(ir), offsets.len());
    let Some(leading) = whole.rank(ir).checked_sub(part.rank(ir)) else {
        bail!("cannot put {} into {}", part.display(ir), whole.display(ir));
    };
    unit_strides(&view.strides(ir), part.rank(ir))?;
    for (dim, (&offset, outer)) in offsets.iter().zip(dimensions(ir, whole)).enumerate() {
        match dim.checked_sub(leading) {
            Some(inner) => block_side(offset, dimension(ir, part, inner), outer)?,
            None => block_side(offset, UNIT, (outer.0, false))?,
        }
    }
    Ok(())
}

pub fn scalable_part(ir: &Ir, part: Value, whole: Value, position: i64) -> Result {
    same_element(ir, part.ty(ir), whole.ty(ir))?;
    let length = part.ty(ir).shape(ir)[0];
    ensure!(position % length == 0, "needs a position that is a multiple of {length}, found {position}");
    Ok(())
}

pub fn shuffled_type(ir: &Ir, op: Op) -> Result<Types> {
    let (source, count) = (op.operand(ir, 0).ty(ir), Shuffle(op).mask(ir).len() as i64);
    ensure!(source.is_vector(ir), "needs vectors, found {}", source.display(ir));
    ensure!(count > 0, "needs at least one position");
    let kept = dimensions(ir, source).skip(1);
    Ok(Types::from_elem(vector_of(ir, [(count, false)].into_iter().chain(kept), source.element(ir)), 1))
}

pub fn shuffle(ir: &Ir, op: Op) -> Result {
    let [first, second] = [0, 1].map(|position| op.operand(ir, position).ty(ir));
    same_element(ir, first, second)?;
    let have_same_rows = first.rank(ir) == second.rank(ir) && first.shape(ir).get(1..) == second.shape(ir).get(1..);
    ensure!(have_same_rows, "cannot mix the rows of {} and {}", first.display(ir), second.display(ir));
    let rows = [first, second].iter().fold(0i64, |rows, ty| rows.saturating_add(*ty.shape(ir).first().unwrap_or(&1)));
    match Shuffle(op).mask(ir).iter().find(|row| !(POISON_INDEX..rows).contains(row)) {
        Some(row) => bail!("picks row {row} of {rows}"),
        None => Ok(()),
    }
}

fn with_last_size(ctx: &Context, ty: Type, size: impl FnOnce(i64) -> Option<i64>) -> Option<Type> {
    let mut dims: Vec<Dimension> = dimensions(ctx, ty).collect();
    let (last, scalable) = dims.pop().unwrap_or(UNIT);
    dims.push((size(last)?, scalable));
    ty.is_vector(ctx).then(|| vector_of(ctx, dims, ty.element(ctx)))
}

pub fn doubled(ctx: &Context, ty: Type) -> Option<Type> {
    with_last_size(ctx, ty, |size| size.checked_mul(2))
}

pub fn halved(ctx: &Context, ty: Type) -> Option<Type> {
    with_last_size(ctx, ty, |size| (size % 2 == 0).then_some(size / 2))
}

/// Compares the products of positive sizes, which may be too large to form, by cancelling their common factors.
fn have_equal_products(left: &[i64], right: &[i64]) -> bool {
    let mut right: purlin_ir::Shape = right.iter().copied().filter(|&size| size != 1).collect();
    for mut size in left.iter().copied().filter(|&size| size != 1) {
        for other in &mut right {
            let common = num_integer::gcd(size, *other);
            (size, *other) = (size / common, *other / common);
        }
        if size != 1 {
            return false;
        }
    }
    right.iter().all(|&size| size == 1)
}

pub fn shape_cast(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    same_element(ir, from, to)?;
    let scalable = |ty: Type| ty.scalable_dims(ir).iter().filter(|&&scalable| scalable).count();
    let is_same = scalable(from) == scalable(to) && have_equal_products(from.shape(ir), to.shape(ir));
    ensure!(is_same, "needs as many elements in {} as in {}", to.display(ir), from.display(ir));
    Ok(())
}

pub fn transpose(ir: &Ir, op: Op) -> Result {
    let ((from, to), permutation) = (conversion_types(ir, op), Transpose(op).permutation(ir));
    let mut sorted = permutation.to_vec();
    sorted.sort_unstable();
    let is_permutation = sorted.into_iter().eq(0..from.rank(ir) as i64);
    ensure!(is_permutation, "needs a permutation of {} dimensions, found {permutation:?}", from.rank(ir));
    expected_type(ir, "a result", transposed_type(ir, from, permutation), to)
}

pub fn element_types(ir: &Ir, op: Op) -> Result<Types> {
    let ty = op.operand(ir, 0).ty(ir);
    match ty.element_count(ir).filter(|&count| ty.is_vector(ir) && VECTOR_ELEMENTS_AS_RESULTS.allows(count as usize)) {
        Some(count) => Ok(Types::from_elem(ty.element(ir), count as usize)),
        None => {
            bail!("needs a vector of at most {} elements, found {}", VECTOR_ELEMENTS_AS_RESULTS.get(), ty.display(ir))
        }
    }
}

pub fn all_elements(ir: &Ir, vector: Value, elements: &[Value]) -> Result {
    let (ty, count) = (vector.ty(ir), elements.len());
    ensure!(ty.element_count(ir) == Some(count as i64), "has {count} elements for {}", ty.display(ir));
    Ok(())
}

pub fn bitcast(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    let row_bits = |ty: Type| {
        let width = ty.element(ir).bit_width(ir).unwrap_or(64);
        i128::from(*ty.shape(ir).last().unwrap_or(&1)) * i128::from(width)
    };
    let have_same_rows =
        from.rank(ir) == to.rank(ir) && from.shape(ir).iter().rev().skip(1).eq(to.shape(ir).iter().rev().skip(1));
    let fits = have_same_rows && row_bits(from) == row_bits(to);
    ensure!(fits, "needs as many rows, of as many bits, in {} as in {}", to.display(ir), from.display(ir));
    Ok(())
}
