//! What the `memref` and `tensor` dialects have in common: arithmetic on sizes, and the storage, checks and rewrites of
//! slices and reshapes. It declares no op.
//!
//! ```
//! use purlin_ir::Context;
//! use purlin_shaped::Reassociation;
//!
//! // The first two of three dimensions collapse into one.
//! let groups = Reassociation::from_lengths([2, 1]);
//! assert_eq!(groups.group_of(2), Some(1));
//!
//! let ctx = Context::new();
//! assert_eq!(groups.to_attr(&ctx).display(&ctx).to_string(), "[[0, 1], [2]]");
//! ```

pub mod bounds;
mod edit;
mod reassociation;
pub mod reshape;
pub mod sizes;
mod slice;
pub mod verify;

pub use edit::{UPDATE_CHAIN, absorb_casts, fold_dynamic_sizes, rebuild, start_of_chain};
use purlin_interfaces::{Folded, IntRange};
use purlin_ir::constraint::TypeConstraint;
use purlin_ir::number::ApInt;
use purlin_ir::property::array_of;
use purlin_ir::{Attr, AttrData, Context, DYNAMIC, Ir, Op, Type};
pub use reassociation::Reassociation;
pub use slice::{
    SliceLists, are_all, build_slice_op, folded_slice, has_constant_operands, is_inside, is_leading, is_whole, may_fit,
    must_fit, offsets_past_the_end_as_values, slice_lists, slice_of, static_parts,
};

purlin_ir::property_kinds! {
    /// The stored form of a [`Reassociation`].
    pub Groups "an array of arrays of integers" -> Attr,
        |ctx, attr| {
            let is_group = |group| array_of(ctx, group, |dim| dim.as_int(ctx).is_some()).is_some();
            array_of(ctx, attr, is_group).map(|_| attr)
        },
        |_, attr| attr;
}

/// Accepts a shaped type unless it has rank 0.
pub const HAS_DIMENSIONS: TypeConstraint = TypeConstraint::new("a shaped type of rank above 0", |ctx, ty| {
    ty.ranked_shape(ctx).is_none_or(|shape| !shape.is_empty())
});

/// Folds a `rank` op.
pub fn fold_rank(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    Some(Attr::int(ir, Type::INDEX, op.operand(ir, 0).ty(ir).ranked_shape(ir)?.len() as i64).into())
}

/// The types of the first operand and the first result.
pub fn conversion_types(ir: &Ir, op: Op) -> (Type, Type) {
    (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir))
}

/// Folds an op that only rearranges the elements of its first operand, when that is a splat.
pub fn fold_splat_source(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let ty = Some(op.result(ir, 0).ty(ir)).filter(|ty| ty.has_static_shape(ir))?;
    constants[0].filter(|source| source.is_splat(ir))?.reshaped(ir, ty).map(Folded::Attr)
}

/// The range of a `dim` op: that of the sizes which its index can name.
pub fn dim_range(ir: &Ir, op: Op, operands: &[Option<IntRange>]) -> Option<IntRange> {
    let (any_size, index) = (IntRange::of_indices(0, i64::MAX), operands[1].as_ref()?);
    let sizes =
        op.operand(ir, 0).ty(ir).shape(ir).iter().zip(0..).filter(|(_, dim)| index.contains(&ApInt::new(64, *dim)));
    let ranges =
        sizes.map(|(&size, _)| if size == DYNAMIC { any_size.clone() } else { IntRange::of_indices(size, size) });
    Some(ranges.reduce(|all, next| all.union(&next)).unwrap_or(any_size))
}

/// Whether a type has no layout, or spells the identity layout of rank 1 as `strided<[1]>`.
pub fn has_identity_layout(ctx: &Context, ty: Type) -> bool {
    ty.layout(ctx)
        .is_none_or(|layout| matches!(layout.data(ctx), AttrData::Strided { strides, offset: 0 } if strides[..] == [1]))
}
