//! Two versions of a loop, between which a test at run time chooses.

use purlin_arith::{AndI, CmpI, CmpIPredicate, IndexCastUI, OrI};
use purlin_interfaces::Mixed;
use purlin_ir::affine::{AffineExpr, Constraint, IntegerSet};
use purlin_ir::{Ir, Mapping, Point, Rewriter, Type, Value};
use purlin_memref::{ExtractAlignedPointerAsIndex, ExtractStridedMetadata};
use purlin_shaped::sizes::known;
use rustc_hash::FxHashMap;

use purlin_affine::{For, If, Yield, apply, max, min};

/// Puts a loop on one side of a new `affine.if`, and returns a copy of it on the side for `copy_if`.
pub(crate) fn branch_with_copy(
    rw: &mut Rewriter,
    op: For,
    condition: &IntegerSet,
    operands: &[Value],
    copy_if: bool,
) -> For {
    rw.before(op.0);
    let branch = If::build(rw, &[], operands, condition);
    let sides = [0, 1].map(|side| rw.build_block(branch.0.region(rw, side), &[], |rw, _| _ = Yield::build(rw, &[])));
    rw.move_op(op.0, Point::start(rw, sides[usize::from(copy_if)]));
    rw.at_start(sides[usize::from(!copy_if)]);
    For(rw.clone_op(op.0, &mut Mapping::default()))
}

/// Runs `op` only if the buffers of each pair are apart, and otherwise a copy of it. With no pairs, nothing changes.
/// Each buffer must be one that [`has_addresses`].
pub(crate) fn guard_against_overlap(rw: &mut Rewriter, op: For, pairs: &[[Value; 2]]) {
    rw.before(op.0);
    let (mut ranges, mut any) = (FxHashMap::default(), None);
    for pair in pairs {
        let [a, b] = pair.map(|buffer| *ranges.entry(buffer).or_insert_with(|| addresses(rw, buffer)));
        let [one, other] =
            [(a, b), (b, a)].map(|([start, _], [_, end])| CmpI::build(rw, start, end, CmpIPredicate::Ult).result(rw));
        let overlap = AndI::build(rw, one, other).result(rw);
        any = Some(any.map_or(overlap, |earlier| OrI::build(rw, earlier, overlap).result(rw)));
    }
    let Some(any) = any else { return };
    let flag = IndexCastUI::build(rw, Type::INDEX, any).result(rw);
    let is_zero = IntegerSet::new(0, 1, [Constraint { expr: AffineExpr::Symbol(0), is_equality: true }]);
    branch_with_copy(rw, op, &is_zero, &[flag], false);
}

/// Whether the type of a buffer says where its elements are.
pub(crate) fn has_addresses(ir: &Ir, buffer: Value) -> bool {
    buffer.ty(ir).strides_and_offset(ir).is_some() && buffer.ty(ir).element(ir).byte_size(ir).is_some()
}

/// Builds the address of the first byte of a buffer, and that of the one after its last.
fn addresses(rw: &mut Rewriter, buffer: Value) -> [Value; 2] {
    let (ty, [s0, s1, s2]) = (buffer.ty(rw), [0, 1, 2].map(AffineExpr::symbol));
    let (strides, offset) = ty.strides_and_offset(rw).unwrap_or_default();
    // The offset, the sizes and the strides, in the order of the results that give the dynamic ones.
    let (typed, mut metadata) = ([&[offset], ty.shape(rw), &strides].concat(), None);
    let part = |(position, typed): (usize, i64)| match known(typed) {
        Some(constant) => Mixed::Static(constant),
        None => {
            metadata.get_or_insert_with(|| ExtractStridedMetadata::build(rw, buffer)).0.result(rw, position + 1).into()
        }
    };
    let parts: Vec<Mixed> = typed.into_iter().enumerate().map(part).collect();
    let (sizes, strides) = parts[1..].split_at(strides.len());
    let (mut first, mut last) = (parts[0], parts[0]);
    for (&size, &stride) in sizes.iter().zip(strides) {
        // A negative stride reaches below the offset.
        let ends = [s0.clone(), &s0 + (&s1 - 1) * &s2];
        first = min(rw, ends.clone(), &[first, size, stride]);
        last = max(rw, ends, &[last, size, stride]);
    }
    let bytes = ty.element(rw).byte_size(rw).map_or(1, |bytes| bytes as i64);
    let pointer = ExtractAlignedPointerAsIndex::build(rw, buffer).pointer(rw).into();
    [(first, 0), (last, 1)]
        .map(|(index, past)| apply(rw, &s0 + (&s1 + past) * bytes, &[pointer, index]).materialize(rw))
}
