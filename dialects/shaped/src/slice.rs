//! Ops that hold a slice. Their last three operand groups and first three properties are its offsets, sizes and
//! strides.

use purlin_interfaces::{Mixed, MixedList, Slice};
use purlin_ir::{Attr, Ir, Op, OpDef, OpState, Rewriter, Shape, Type, Value};

/// The constant parts of a slice's offsets, sizes and strides, each beside its operands.
pub type SliceLists<'a> = [(&'a [i64], &'a [Value]); 3];

/// The slice as the op stores it.
pub fn slice_lists(ir: &Ir, op: Op) -> SliceLists<'_> {
    let first_group = op.def(ir).signature.operands.len() - 3;
    [0, 1, 2].map(|list| {
        let constants = op.properties(ir)[list].and_then(|attr| attr.as_int_array(ir));
        (constants.unwrap_or_default(), op.operand_group(ir, first_group + list))
    })
}

/// The slice that an op holds.
pub fn slice_of(ir: &Ir, op: Op) -> Slice {
    let [offsets, sizes, strides] = slice_lists(ir, op).map(|(constants, values)| Mixed::join(constants, values));
    Slice { offsets, sizes, strides }
}

/// The offsets, sizes and strides as a type sees them.
pub fn static_parts(slice: &Slice) -> [Shape; 3] {
    [&slice.offsets, &slice.sizes, &slice.strides].map(|list| list.iter().map(|item| item.or_dynamic()).collect())
}

/// A slice with no elements may start at the end of a tensor, but the verifier takes that only from an operand.
fn with_valid_offsets(rw: &mut Rewriter, leading: &[Value], slice: &Slice) -> Slice {
    let mut slice = slice.clone();
    if let Some(&whole) = leading.last().filter(|whole| whole.ty(rw).is_tensor(rw)) {
        slice.offsets = offsets_past_the_end_as_values(rw, &slice.offsets, whole);
    }
    slice
}

/// The offsets, with a value in place of each constant that is not below the static size of `whole`.
pub fn offsets_past_the_end_as_values(rw: &mut Rewriter, offsets: &[Mixed], whole: Value) -> MixedList {
    let valid = |(dim, &offset): (usize, &Mixed)| match (offset, whole.ty(rw).shape(rw).get(dim)) {
        (Mixed::Static(start), Some(&size)) if size >= 0 && start >= size => offset.materialize(rw).into(),
        _ => offset,
    };
    offsets.iter().enumerate().map(valid).collect()
}

/// Creates an op that holds `slice` after the `leading` operands.
pub fn build_slice_op(
    rw: &mut Rewriter,
    def: &'static OpDef,
    result: Option<Type>,
    leading: &[Value],
    slice: &Slice,
) -> Op {
    let slice = &with_valid_offsets(rw, leading, slice);
    let mut state = OpState::new(def);
    state.result_types.extend(result);
    leading.iter().for_each(|&operand| state.add_operands(&[operand]));
    for (slot, list) in [&slice.offsets, &slice.sizes, &slice.strides].into_iter().enumerate() {
        let (constants, values) = Mixed::split(list);
        state.properties[slot] = Some(Attr::int_array(rw, Type::I64, &constants));
        state.add_operands(&values);
    }
    rw.create(state)
}

/// The op's slice with its constant operands made static. It is `None` if there are none, or if the slice would then
/// be visibly outside `shape`. Constants that the verifier would refuse stay operands.
pub fn folded_slice(ir: &Ir, op: Op, shape: &[i64]) -> Option<Slice> {
    let operands = slice_lists(ir, op).into_iter().flat_map(|list| list.1);
    operands.into_iter().find(|operand| operand.constant_int(ir).is_some())?;
    let fold = |list: &[Mixed], is_valid: fn(i64) -> bool| -> MixedList {
        list.iter().map(|item| item.folded_if(ir, is_valid)).collect()
    };
    let old = slice_of(ir, op);
    let [offsets, sizes] = [&old.offsets, &old.sizes].map(|list| fold(list, |index| index >= 0));
    let new = Slice { offsets, sizes, strides: fold(&old.strides, |stride| stride != 0) };
    (new != old && may_fit(&new, shape)).then_some(new)
}

/// Whether the verifier would accept a slice of a value of this shape: its static parts stay inside.
pub fn may_fit(slice: &Slice, shape: &[i64]) -> bool {
    let [offsets, sizes, strides] = static_parts(slice);
    crate::verify::slice_in_bounds(shape, &offsets, &sizes, &strides).is_ok()
}

/// Whether constants prove that one dimension of a slice is inside a value of this shape.
pub fn must_fit(ir: &Ir, slice: &Slice, shape: &[i64], dim: usize) -> bool {
    slice.static_extent(ir, dim).is_some_and(|extent| extent.start >= 0 && extent.end <= shape[dim])
}

/// Whether an index of the slice is an operand that could be static.
pub fn has_constant_operands(ir: &Ir, slice: &Slice) -> bool {
    slice.values().any(|operand| operand.constant_int(ir).is_some())
}

/// Whether every index of a list is this constant.
pub fn are_all(ir: &Ir, list: &[Mixed], value: i64) -> bool {
    list.iter().all(|item| item.constant(ir) == Some(value))
}

/// Whether a slice starts at the origin and skips nothing.
pub fn is_leading(ir: &Ir, slice: &Slice) -> bool {
    are_all(ir, &slice.offsets, 0) && are_all(ir, &slice.strides, 1)
}

/// Whether a slice is visibly all of a value of this shape.
pub fn is_whole(ir: &Ir, slice: &Slice, shape: &[i64]) -> bool {
    is_leading(ir, slice) && slice.sizes.iter().map(|size| size.constant(ir)).eq(shape.iter().copied().map(Some))
}

/// Whether constants prove that a slice is well formed, and inside a value of this shape.
pub fn is_inside(ir: &Ir, slice: &Slice, shape: &[i64]) -> bool {
    let is_valid = |dim: usize| slice.sizes[dim].constant(ir) >= Some(0) && slice.strides[dim].constant(ir) > Some(0);
    (0..shape.len()).all(|dim| is_valid(dim) && must_fit(ir, slice, shape, dim))
}
