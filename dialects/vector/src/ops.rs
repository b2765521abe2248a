//! The op declarations.

use purlin_arith::FastMath;
use purlin_ir::constraint::*;
use purlin_ir::constraint::{ANY, INDEX, RANKED_MEMREF, RANKED_TENSOR, SHAPED, VECTOR, same};
use purlin_ir::format::MIXED_LIST;
use purlin_ir::property::{Array, Bool, I64Array, Int64, Map, Str};
use purlin_ir::{Type, ops};

use crate::attrs::{CombiningKind, IntList, IteratorTypes, Maps, Punctuation};
use crate::types::is_scalable;
use crate::verify::{arithmetic, memory, rearranging};
use crate::{mask, syntax, transfer};

/// A position that makes the result of an extraction, an insertion or a shuffle poison.
pub const POISON_INDEX: i64 = -1;

const WITH_RANK: TypeConstraint =
    TypeConstraint::new("a vector of rank above 0", |ctx, ty| ty.is_vector(ctx) && ty.rank(ctx) > 0);
const FIXED: TypeConstraint =
    TypeConstraint::new("a vector that is not scalable", |ctx, ty| ty.is_vector(ctx) && !is_scalable(ctx, ty));
const LINEAR: TypeConstraint =
    TypeConstraint::new("a vector of rank 1", |ctx, ty| ty.is_vector(ctx) && ty.rank(ctx) == 1);
const SCALABLE: TypeConstraint =
    TypeConstraint::new("a scalable vector of rank 1", |ctx, ty| ty.scalable_dims(ctx) == [true]);
const FLOATS: TypeConstraint =
    TypeConstraint::new("a vector of floats", |ctx, ty| ty.is_vector(ctx) && ty.element(ctx).is_float(ctx));
const BOOLS: TypeConstraint =
    TypeConstraint::new("a vector of i1", |ctx, ty| ty.is_vector(ctx) && ty.element(ctx) == Type::I1);
const MASK: TypeConstraint =
    TypeConstraint::new("a vector of i1 of rank above 0", |ctx, ty| (BOOLS.accepts)(ctx, ty) && ty.rank(ctx) > 0);
const OFFSETS: TypeConstraint = TypeConstraint::new("a vector of integers or indices of rank above 0", |ctx, ty| {
    (WITH_RANK.accepts)(ctx, ty) && (ty.element(ctx) == Type::INDEX || ty.element(ctx).is_int(ctx))
});
const STEPS: TypeConstraint = TypeConstraint::new("a vector of indices of rank 1", |ctx, ty| {
    (LINEAR.accepts)(ctx, ty) && ty.element(ctx) == Type::INDEX
});
const PRINTABLE: TypeConstraint =
    TypeConstraint::new("a number or a vector", |ctx, ty| ty.is_vector(ctx) || ty.bit_width(ctx).is_some());

ops! {
    /// Repeats a scalar or a vector along new leading dimensions, and along those of size one.
    op Broadcast "vector.broadcast" (source: ANY) -> (result: VECTOR) {
        traits: PURE;
        format: "$source attr-dict `:` type($source) `to` type($result)";
        verify: rearranging::broadcast;
    }

    /// The element or the sub-vector at a position of the leading dimensions.
    op Extract "vector.extract" (source: VECTOR, dynamic_position: [INDEX]) -> (result: ANY) {
        properties: (static_position: I64Array);
        traits: PURE;
        format: "$source `` custom<MIXED_LIST>($dynamic_position, $static_position) attr-dict `:` type($result) `from` type($source)";
        verify: rearranging::extract;
    }

    /// A vector with the element or the sub-vector at a position replaced.
    op Insert "vector.insert" (value: ANY, dest: VECTOR, dynamic_position: [INDEX]) -> (result: VECTOR = same(dest)) {
        properties: (static_position: I64Array);
        traits: PURE;
        format: "$value `,` $dest custom<MIXED_LIST>($dynamic_position, $static_position) attr-dict `:` type($value) `into` type($dest)";
        verify: rearranging::insert;
    }

    /// A block of a vector. The lists may leave out trailing dimensions, which are then whole.
    op ExtractStridedSlice "vector.extract_strided_slice" (source: WITH_RANK) -> (result: WITH_RANK) {
        properties: (offsets: IntList, sizes: IntList, strides: IntList);
        traits: PURE;
        format: "$source attr-dict `:` type($source) `to` type($result)";
        verify: rearranging::extract_strided_slice;
    }

    /// A vector with a block replaced by a vector of the same or a lower rank.
    op InsertStridedSlice "vector.insert_strided_slice" (value: WITH_RANK, dest: WITH_RANK)
        -> (result: WITH_RANK = same(dest)) {
        properties: (offsets: IntList, strides: IntList);
        traits: PURE;
        format: "$value `,` $dest attr-dict `:` type($value) `into` type($dest)";
        verify: rearranging::insert_strided_slice;
    }

    /// Consecutive elements of a scalable vector.
    op ScalableExtract "vector.scalable.extract" (source: SCALABLE) -> (result: LINEAR) {
        properties: (pos: Int64);
        traits: PURE;
        format: "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)";
        verify: |ir, op| rearranging::scalable_part(ir, op.result(ir, 0), op.operand(ir, 0), ScalableExtract(op).pos(ir));
    }

    /// A scalable vector with consecutive elements replaced.
    op ScalableInsert "vector.scalable.insert" (value: LINEAR, dest: SCALABLE) -> (result: SCALABLE = same(dest)) {
        properties: (pos: Int64);
        traits: PURE;
        format: "$value `,` $dest `[` $pos `]` attr-dict `:` type($value) `into` type($dest)";
        verify: |ir, op| rearranging::scalable_part(ir, op.operand(ir, 0), op.operand(ir, 1), ScalableInsert(op).pos(ir));
    }

    /// Picks rows of two vectors, whose leading dimensions are numbered one after the other.
    op Shuffle "vector.shuffle" (v1: FIXED, v2: FIXED) -> (result: WITH_RANK = _) {
        properties: (mask: I64Array);
        traits: PURE;
        format: "operands $mask attr-dict `:` type(operands)";
        infer: rearranging::shuffled_type;
        verify: rearranging::shuffle;
    }

    /// Takes the elements of two vectors in turn, along the last dimension.
    op Interleave "vector.interleave" (lhs: VECTOR, rhs: VECTOR = same(lhs))
        -> (result: WITH_RANK = rearranging::doubled(lhs)) {
        traits: PURE;
        format: "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)";
    }

    /// The even and the odd elements along the last dimension.
    op Deinterleave "vector.deinterleave" (source: WITH_RANK)
        -> (even: WITH_RANK = rearranging::halved(source), odd: WITH_RANK = same(even)) {
        traits: PURE;
        format: "$source attr-dict `:` type($source) `->` type($even)";
        name_values: |ir, op, name| op.results(ir).iter().zip(["res1", "res2"]).for_each(|(&value, text)| name(value, text));
    }

    /// The same elements in the same order, under another shape.
    op ShapeCast "vector.shape_cast" (source: VECTOR) -> (result: VECTOR) {
        traits: PURE;
        format: "$source attr-dict `:` type($source) `to` type($result)";
        verify: rearranging::shape_cast;
    }

    /// Reorders dimensions: dimension `i` of the result is dimension `permutation[i]` of the source.
    op Transpose "vector.transpose" (source: VECTOR) -> (result: VECTOR) {
        properties: (permutation: I64Array);
        traits: PURE;
        format: "$source `,` $permutation attr-dict `:` type($source) `to` type($result)";
        verify: rearranging::transpose;
    }

    /// The vector of these elements, in row-major order.
    op FromElements "vector.from_elements" (elements: [ANY] = element(result)) -> (result: FIXED) {
        traits: PURE;
        format: "$elements attr-dict `:` type($result)";
        verify: |ir, op| rearranging::all_elements(ir, op.result(ir, 0), op.operands(ir));
    }

    /// The elements of a vector, in row-major order.
    op ToElements "vector.to_elements" (source: VECTOR) -> (elements: [ANY] = _) {
        traits: PURE;
        format: "$source attr-dict `:` type($source)";
        infer: rearranging::element_types;
        verify: |ir, op| rearranging::all_elements(ir, op.operand(ir, 0), op.results(ir));
    }

    /// Reads the bits of each innermost row as other elements, lowest bits first.
    op BitCast "vector.bitcast" (source: VECTOR) -> (result: VECTOR) {
        traits: PURE;
        format: "$source attr-dict `:` type($source) `to` type($result)";
        verify: rearranging::bitcast;
    }

    /// The vector `0, 1, 2, ...`.
    op Step "vector.step" () -> (result: STEPS) {
        traits: PURE;
        format: "attr-dict `:` type($result)";
    }

    /// The number by which the target multiplies each scalable dimension.
    op VScale "vector.vscale" () -> (result: INDEX = _) {
        traits: PURE;
        format: "attr-dict";
        result_name: "vscale";
    }

    /// `lhs * rhs + acc` for each element, rounded once.
    op Fma "vector.fma" (lhs: FLOATS, rhs: FLOATS = same(lhs), acc: FLOATS = same(lhs)) -> (result: FLOATS = same(lhs)) {
        traits: PURE | ELEMENTWISE;
        format: "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)";
    }

    /// Combines all elements of a vector of rank 0 or 1, after the accumulator if there is one.
    op Reduction "vector.reduction" (source: VECTOR, acc: ANY? = same(result)) -> (result: ANY = element(source)) {
        properties: (kind: CombiningKind, fastmath: FastMath = FastMath::NONE);
        traits: PURE;
        format: "$kind `,` $source (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($source) `into` type($result)";
        verify: arithmetic::reduction;
    }

    /// Combines the elements along some dimensions into an accumulator, which has the other dimensions.
    op MultiReduction "vector.multi_reduction" (source: WITH_RANK, acc: ANY = same(result)) -> (result: ANY = same(acc)) {
        properties: (kind: CombiningKind, reduction_dims: I64Array);
        traits: PURE;
        format: "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($result)";
        verify: arithmetic::multi_reduction;
    }

    /// The running combination along one dimension, and its last value. An exclusive scan starts at `initial_value`.
    op Scan "vector.scan" (source: WITH_RANK, initial_value: VECTOR)
        -> (dest: WITH_RANK = same(source), accumulated_value: VECTOR = same(initial_value)) {
        properties: (kind: CombiningKind, reduction_dim: Int64, inclusive: Bool);
        traits: PURE;
        format: "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)";
        verify: arithmetic::scan;
        name_values: |ir, op, name| {
            op.results(ir).iter().zip(["dest", "accumulated_value"]).for_each(|(&value, text)| name(value, text))
        };
    }

    /// Combines products of elements into an accumulator. Three maps say how a nest of loops indexes the operands.
    op Contract "vector.contract" (lhs: WITH_RANK, rhs: WITH_RANK, acc: ANY) -> (result: ANY = same(acc)) {
        properties: (indexing_maps: Maps, iterator_types: IteratorTypes, kind: CombiningKind = CombiningKind::Add);
        traits: PURE;
        parse: syntax::parse_contract;
        print: syntax::print_contract;
        verify: arithmetic::contract;
    }

    /// Each element of `lhs` times `rhs`, which is a vector or a scalar, combined with the accumulator if there is one.
    op OuterProduct "vector.outerproduct" (lhs: WITH_RANK, rhs: ANY, acc: WITH_RANK?) -> (result: WITH_RANK = _) {
        properties: (kind: CombiningKind = CombiningKind::Add);
        traits: PURE;
        parse: syntax::parse_outer_product;
        print: syntax::print_outer_product;
        infer: |ir, op| Ok([arithmetic::outer_type(ir, op.operand(ir, 0).ty(ir), op.operand(ir, 1).ty(ir))?][..].into());
        verify: arithmetic::outer_product;
    }

    /// The mask that is set below a constant bound in each dimension. A scalable dimension is all set or all clear.
    op ConstantMask "vector.constant_mask" () -> (result: BOOLS) {
        properties: (mask_dim_sizes: I64Array);
        traits: PURE;
        format: "$mask_dim_sizes attr-dict `:` type($result)";
        verify: mask::verify_constant_mask;
    }

    /// The mask that is set below a bound in each dimension.
    op CreateMask "vector.create_mask" (bounds: [INDEX]) -> (result: BOOLS) {
        traits: PURE;
        format: "$bounds attr-dict `:` type($result)";
        verify: mask::verify_create_mask;
    }

    /// Runs one op on only the lanes that a mask sets.
    op Mask "vector.mask" (mask: MASK, passthru: ANY?) -> (results: [ANY]) {
        regions: (region: block);
        traits: RECURSIVE_EFFECTS | NO_REGION_ARGUMENTS;
        terminator: Yield::DEF;
        parse: syntax::parse_mask;
        print: syntax::print_mask;
        verify_regions: mask::verify_mask;
    }

    /// Ends the region of a `vector.mask`.
    op Yield "vector.yield" (values: [ANY]) {
        traits: PURE | RETURN_LIKE;
        format: "attr-dict ($values^ `:` type($values))?";
    }

    /// Reads a vector from consecutive elements of a memref.
    op Load "vector.load" (base: RANKED_MEMREF, indices: [INDEX]) -> (result: VECTOR) {
        properties: (nontemporal: Bool? = false, alignment: Int64?);
        format: "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)";
        verify: |ir, op| memory::access(ir, Load(op).result(ir), &op.operands(ir)[0..], Load(op).alignment(ir));
    }

    /// Writes a vector to consecutive elements of a memref.
    op Store "vector.store" (value: VECTOR, base: RANKED_MEMREF, indices: [INDEX]) {
        properties: (nontemporal: Bool? = false, alignment: Int64?);
        format: "$value `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value)";
        verify: |ir, op| memory::access(ir, Store(op).value(ir), &op.operands(ir)[1..], Store(op).alignment(ir));
    }

    /// Reads the lanes that a mask sets from a memref. The others come from `pass_thru`.
    family LaneLoad (base: RANKED_MEMREF, indices: [INDEX], mask: MASK, pass_thru: WITH_RANK)
        -> (result: WITH_RANK = same(pass_thru)) {
        properties: (alignment: Int64?);
        format: "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)";
        verify: memory::lanes;
    } {
        /// Each lane that is set reads the element at its own position.
        MaskedLoad "vector.maskedload";
        /// The lanes that are set read consecutive elements.
        ExpandLoad "vector.expandload";
    }

    /// Writes the lanes that a mask sets to a memref.
    family LaneStore (base: RANKED_MEMREF, indices: [INDEX], mask: MASK, value: WITH_RANK) {
        properties: (alignment: Int64?);
        format: "$base `[` $indices `]` `,` $mask `,` $value attr-dict `:` type($base) `,` type($mask) `,` type($value)";
        verify: memory::lanes;
    } {
        /// Each lane that is set writes the element at its own position.
        MaskedStore "vector.maskedstore";
        /// The lanes that are set write consecutive elements.
        CompressStore "vector.compressstore";
    }

    /// Each lane that a mask sets reads the element that lies its own offset past `base[indices]`.
    op Gather "vector.gather" (base: TENSOR_OR_MEMREF, indices: [INDEX], offsets: OFFSETS, mask: MASK, pass_thru: WITH_RANK)
        -> (result: WITH_RANK = same(pass_thru)) {
        properties: (alignment: Int64?);
        format: "$base `[` $indices `]` `[` $offsets `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($offsets) `,` type($mask) `,` type($pass_thru) `into` type($result)";
        verify: memory::lanes;
    }

    /// Each lane that a mask sets writes the element that lies its own offset past `base[indices]`, in order.
    op Scatter "vector.scatter" (base: TENSOR_OR_MEMREF, indices: [INDEX], offsets: OFFSETS, mask: MASK, value: WITH_RANK)
        -> (result: RANKED_TENSOR?) {
        properties: (alignment: Int64?);
        format: "$base `[` $indices `]` `[` $offsets `]` `,` $mask `,` $value attr-dict `:` type($base) `,` type($offsets) `,` type($mask) `,` type($value) (`->` type($result)^)?";
        verify: memory::lanes;
    }

    /// Reads a vector from a memref or tensor. Elements that are outside it, or masked off, are the padding.
    op TransferRead "vector.transfer_read" (base: SHAPED, indices: [INDEX], padding: ANY, mask: MASK?) -> (vector: VECTOR) {
        properties: (permutation_map: Map, in_bounds: Array);
        parse: transfer::parse_read;
        print: transfer::print;
        verify: transfer::verify;
    }

    /// Writes a vector to a memref or tensor. Elements that are outside it, or masked off, are dropped.
    op TransferWrite "vector.transfer_write" (vector: VECTOR, base: SHAPED, indices: [INDEX], mask: MASK?)
        -> (result: RANKED_TENSOR?) {
        properties: (permutation_map: Map, in_bounds: Array);
        parse: transfer::parse_write;
        print: transfer::print;
        verify: transfer::verify;
    }

    /// Views a memref of static shape with trailing dimensions moved into, or out of, its vector elements.
    op TypeCast "vector.type_cast" (source: RANKED_MEMREF) -> (result: RANKED_MEMREF) {
        traits: PURE;
        format: "$source attr-dict `:` type($source) `to` type($result)";
        verify: memory::type_cast;
    }

    /// Prints a number or a vector, a string, or just punctuation.
    op Print "vector.print" (source: PRINTABLE?) {
        properties: (punctuation: Punctuation = Punctuation::Newline, stringLiteral: Str?);
        format: "($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict";
        verify: memory::print;
    }
}
