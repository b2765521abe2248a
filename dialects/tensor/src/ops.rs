//! The ops' declarations.

use purlin_ir::constraint::*;
use purlin_ir::format::MIXED_LIST;
use purlin_ir::property::*;
use purlin_ir::{Type, ops};
use purlin_shaped::{Groups, HAS_DIMENSIONS, verify as shaped};

use crate::verify;

const NUMBERS: TypeConstraint = TypeConstraint::new("a tensor of integers or floats", |ctx, ty| {
    ty.is_tensor(ctx) && (ty.element(ctx).is_int(ctx) || ty.element(ctx).is_float(ctx))
});
const INDICES: TypeConstraint = TypeConstraint::new("a ranked tensor of signless integers or indices", |ctx, ty| {
    (RANKED_TENSOR.accepts)(ctx, ty) && (SIGNLESS_OR_INDEX.accepts)(ctx, ty.element(ctx))
});
const SHAPE: TypeConstraint = TypeConstraint::new("a 1-D tensor of signless integers or indices", |ctx, ty| {
    (INDICES.accepts)(ctx, ty) && ty.rank(ctx) == 1
});
const STATIC: TypeConstraint =
    TypeConstraint::new("a tensor of static shape", |ctx, ty| ty.is_tensor(ctx) && Type::has_static_shape(ty, ctx));
const WITH_DIMENSIONS: TypeConstraint =
    TypeConstraint::new("a tensor of rank above 0", |ctx, ty| ty.is_tensor(ctx) && (HAS_DIMENSIONS.accepts)(ctx, ty));

ops! {
    /// A tensor whose contents are unspecified.
    op Empty "tensor.empty" (dynamic_sizes: [INDEX]) -> (result: RANKED_TENSOR) {
        traits: PURE;
        format: "`(` $dynamic_sizes `)` attr-dict `:` type($result)";
        verify: |ir, op| shaped::dynamic_sizes(ir, op.result(ir, 0), op.operands(ir));
    }

    /// A tensor of these elements, in row-major order.
    op FromElements "tensor.from_elements" (elements: [ANY] = element(result)) -> (result: STATIC) {
        traits: PURE;
        format: "$elements attr-dict `:` type($result)";
        verify: verify::from_elements;
        result_name: "from_elements";
    }

    /// A tensor with one value everywhere.
    op Splat "tensor.splat" (input: ANY = element(result), dynamic_sizes: [INDEX]) -> (result: RANKED_TENSOR) {
        traits: PURE;
        format: "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($result)";
        verify: |ir, op| shaped::dynamic_sizes(ir, op.result(ir, 0), Splat(op).dynamic_sizes(ir));
        result_name: "splat";
    }

    /// A tensor whose body computes each element from its indices.
    op Generate "tensor.generate" (dynamic_sizes: [INDEX]) -> (result: RANKED_TENSOR) {
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (body: block);
        format: "$dynamic_sizes $body attr-dict `:` type($result)";
        verify: |ir, op| shaped::dynamic_sizes(ir, op.result(ir, 0), op.operands(ir));
        verify_regions: verify::element_body;
        result_name: "generated";
    }

    /// The source with elements added at both ends of each dimension. The body computes those from their indices.
    op Pad "tensor.pad" (source: RANKED_TENSOR, low: [INDEX], high: [INDEX]) -> (result: RANKED_TENSOR) {
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        properties: (static_low: I64Array, static_high: I64Array, nofold: Unit);
        regions: (body: block);
        format: "$source (`nofold` $nofold^)? `low` `` custom<MIXED_LIST>($low, $static_low)
                 `high` `` custom<MIXED_LIST>($high, $static_high) $body attr-dict
                 `:` type($source) `to` type($result)";
        verify: verify::pad;
        verify_regions: verify::element_body;
        result_name: "padded";
    }

    /// Ends the body of a `generate` or `pad` with the element.
    op Yield "tensor.yield" (value: ANY) {
        traits: PURE | RETURN_LIKE;
        parents: &["tensor.generate", "tensor.pad"];
        format: "$value attr-dict `:` type($value)";
    }

    /// The inputs, joined along one dimension.
    op Concat "tensor.concat" (inputs: [RANKED_TENSOR]) -> (result: RANKED_TENSOR) {
        traits: PURE;
        properties: (dim: Int64);
        format: "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)";
        verify: verify::concat;
        result_name: "concat";
    }

    /// The size of a dimension.
    op Dim "tensor.dim" (source: WITH_DIMENSIONS, index: INDEX) -> (result: INDEX = _) {
        traits: NO_EFFECTS;
        format: "attr-dict $source `,` $index `:` type($source)";
        result_name: "dim";
    }

    /// The number of dimensions.
    op Rank "tensor.rank" (tensor: TENSOR) -> (result: INDEX = _) {
        traits: PURE;
        format: "$tensor attr-dict `:` type($tensor)";
        result_name: "rank";
    }

    /// One element.
    op Extract "tensor.extract" (tensor: RANKED_TENSOR, indices: [INDEX]) -> (result: ANY = element(tensor)) {
        traits: PURE;
        format: "$tensor `[` $indices `]` attr-dict `:` type($tensor)";
        verify: |ir, op| shaped::subscripts(ir, Extract(op).tensor(ir), Extract(op).indices(ir));
        result_name: "extracted";
    }

    /// The destination with one element replaced.
    op Insert "tensor.insert" (scalar: ANY = element(dest), dest: RANKED_TENSOR, indices: [INDEX])
        -> (result: RANKED_TENSOR = same(dest))
    {
        traits: PURE;
        format: "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)";
        verify: |ir, op| shaped::subscripts(ir, Insert(op).dest(ir), Insert(op).indices(ir));
        result_name: "inserted";
    }

    /// A strided part of the source. It may leave out unit dimensions.
    op ExtractSlice "tensor.extract_slice" (source: RANKED_TENSOR, offsets: [INDEX], sizes: [INDEX], strides: [INDEX])
        -> (result: RANKED_TENSOR)
    {
        traits: PURE;
        properties: (static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array);
        format: "$source `` custom<MIXED_LIST>($offsets, $static_offsets) custom<MIXED_LIST>($sizes, $static_sizes)
                 custom<MIXED_LIST>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)";
        verify: verify::extract_slice;
        result_name: "extracted_slice";
    }

    /// The destination with a strided part replaced by the source, which may leave out unit dimensions.
    op InsertSlice "tensor.insert_slice"
        (source: RANKED_TENSOR, dest: RANKED_TENSOR, offsets: [INDEX], sizes: [INDEX], strides: [INDEX])
        -> (result: RANKED_TENSOR = same(dest))
    {
        traits: PURE;
        properties: (static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array);
        format: "$source `into` $dest `` custom<MIXED_LIST>($offsets, $static_offsets)
                 custom<MIXED_LIST>($sizes, $static_sizes) custom<MIXED_LIST>($strides, $static_strides)
                 attr-dict `:` type($source) `into` type($dest)";
        verify: verify::insert_slice;
        result_name: "inserted_slice";
    }

    /// One thread's contribution to a shared output of a parallel loop.
    op ParallelInsertSlice "tensor.parallel_insert_slice"
        (source: RANKED_TENSOR, dest: RANKED_TENSOR, offsets: [INDEX], sizes: [INDEX], strides: [INDEX])
    {
        properties: (static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array);
        parents: &["scf.forall.in_parallel"];
        format: "$source `into` $dest `` custom<MIXED_LIST>($offsets, $static_offsets)
                 custom<MIXED_LIST>($sizes, $static_sizes) custom<MIXED_LIST>($strides, $static_strides)
                 attr-dict `:` type($source) `into` type($dest)";
        verify: verify::insert_slice;
    }

    /// The slices of the source at the coordinates in `indices`.
    op Gather "tensor.gather" (source: RANKED_TENSOR, indices: INDICES) -> (result: RANKED_TENSOR) {
        traits: PURE;
        properties: (gather_dims: I64Array, unique: Unit);
        format: "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? attr-dict
                 `:` functional-type(operands, results)";
        verify: verify::gather;
        result_name: "gather";
    }

    /// The destination with the slices at the coordinates in `indices` replaced by those of the source.
    op Scatter "tensor.scatter"
        (source: RANKED_TENSOR, dest: RANKED_TENSOR, indices: INDICES) -> (result: RANKED_TENSOR)
    {
        traits: PURE;
        properties: (scatter_dims: I64Array, unique: Unit);
        format: "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)?
                 attr-dict `:` functional-type(operands, results)";
        verify: verify::scatter;
        result_name: "scatter";
    }

    /// The same tensor under a type that knows more or less of its shape.
    op Cast "tensor.cast" (source: TENSOR) -> (dest: TENSOR) {
        traits: PURE;
        format: "$source attr-dict `:` type($source) `to` type($dest)";
        verify: verify::cast;
        result_name: "cast";
    }

    /// The same bits as elements of another type of equal width.
    op Bitcast "tensor.bitcast" (source: NUMBERS) -> (dest: NUMBERS) {
        traits: PURE;
        format: "$source attr-dict `:` type($source) `to` type($dest)";
        verify: verify::bitcast;
    }

    /// The same elements in the shape that another tensor holds.
    op Reshape "tensor.reshape" (source: TENSOR, shape: SHAPE) -> (result: TENSOR) {
        traits: PURE;
        format: "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)";
        verify: verify::reshape;
        result_name: "reshape";
    }

    /// The same elements with dimensions split.
    op ExpandShape "tensor.expand_shape" (source: RANKED_TENSOR, output_shape: [INDEX]) -> (result: RANKED_TENSOR) {
        traits: PURE;
        properties: (reassociation: Groups, static_output_shape: I64Array);
        format: "$source $reassociation `output_shape` custom<MIXED_LIST>($output_shape, $static_output_shape)
                 attr-dict `:` type($source) `into` type($result)";
        verify: verify::expand_shape;
        result_name: "expanded";
    }

    /// The same elements with dimensions merged.
    op CollapseShape "tensor.collapse_shape" (source: RANKED_TENSOR) -> (result: RANKED_TENSOR) {
        traits: PURE;
        properties: (reassociation: Groups);
        format: "$source $reassociation attr-dict `:` type($source) `into` type($result)";
        verify: verify::collapse_shape;
        result_name: "collapsed";
    }
}
