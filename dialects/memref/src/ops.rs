//! The ops' declarations.

use purlin_ir::constraint::*;
use purlin_ir::format::MIXED_LIST;
use purlin_ir::property::*;
use purlin_ir::{Ir, NameValue, Op, Type, ops};
use purlin_shaped::{Groups, HAS_DIMENSIONS};

use crate::syntax::{self, Alignment, BareMap, INITIAL_VALUE, InitialValue};
use crate::{AtomicRmwKind, dma, types, verify};
use purlin_affine::{CacheKind, Locality, ReadOrWrite};

const STRIDED: TypeConstraint =
    TypeConstraint::new("a memref with a strided layout", |ctx, ty| ty.strides_and_offset(ctx).is_some());
const LINEAR: TypeConstraint = TypeConstraint::new("a 1-D memref", |ctx, ty| ty.is_memref(ctx) && ty.rank(ctx) == 1);
const BYTES: TypeConstraint =
    TypeConstraint::new("a 1-D memref of i8", |ctx, ty| (LINEAR.accepts)(ctx, ty) && ty.element(ctx) == Type::I8);
const SHAPE: TypeConstraint = TypeConstraint::new("a 1-D memref of signless integers or indices", |ctx, ty| {
    (LINEAR.accepts)(ctx, ty) && (SIGNLESS_OR_INDEX.accepts)(ctx, ty.element(ctx))
});
const NUMBERS: TypeConstraint = TypeConstraint::new("a memref of signless integers or floats", |ctx, ty| {
    (RANKED_MEMREF.accepts)(ctx, ty) && (ty.element(ctx).is_signless_int(ctx) || ty.element(ctx).is_float(ctx))
});
const WITH_DIMENSIONS: TypeConstraint =
    TypeConstraint::new("a memref of rank above 0", |ctx, ty| ty.is_memref(ctx) && (HAS_DIMENSIONS.accepts)(ctx, ty));

ops! {
    /// An allocation of uninitialized memory.
    family Allocation (dynamic_sizes: [INDEX], symbol_operands: [INDEX]) -> (memref: RANKED_MEMREF) {
        properties: (alignment: Alignment?);
        format: "`(` $dynamic_sizes `)` (`` `[` $symbol_operands^ `]`)? attr-dict `:` type($memref)";
    } {
        /// Allocates on the heap.
        Alloc "memref.alloc" { verify: verify::allocation; result_name: "alloc"; }
        /// Allocates on the stack, until the enclosing allocation scope ends.
        Alloca "memref.alloca" { verify: verify::alloca; result_name: "alloca"; }
    }

    /// Resizes a heap allocation, keeping its leading elements.
    op Realloc "memref.realloc" (source: LINEAR, size: INDEX?) -> (result: LINEAR) {
        properties: (alignment: Alignment?);
        format: "$source (`(` $size^ `)`)? attr-dict `:` type($source) `to` type($result)";
        verify: verify::realloc;
    }

    /// Frees a heap allocation.
    op Dealloc "memref.dealloc" (memref: MEMREF) {
        format: "$memref attr-dict `:` type($memref)";
    }

    /// Runs its body, and then frees what that allocated on the stack.
    op AllocaScope "memref.alloca_scope" () -> (results: [ANY]) {
        traits: ALLOCATION_SCOPE | RECURSIVE_EFFECTS | NO_REGION_ARGUMENTS;
        regions: (body: block);
        terminator: AllocaScopeReturn::DEF;
        parse: syntax::parse_alloca_scope;
        print: syntax::print_alloca_scope;
    }

    /// Ends an `alloca_scope` with its results.
    op AllocaScopeReturn "memref.alloca_scope.return" (values: [ANY]) {
        traits: PURE | RETURN_LIKE;
        parents: &["memref.alloca_scope"];
        format: "attr-dict ($values^ `:` type($values))?";
    }

    /// The same memref, promised to be aligned to so many bytes.
    op AssumeAlignment "memref.assume_alignment" (memref: RANKED_MEMREF) -> (result: RANKED_MEMREF = same(memref)) {
        traits: PURE;
        properties: (alignment: Int32);
        format: "$memref `,` $alignment attr-dict `:` type($memref)";
        verify: |ir, op| purlin_shaped::verify::alignment(Some(AssumeAlignment(op).alignment(ir)));
        result_name: "assume_align";
    }

    /// The same memrefs, promised not to overlap.
    op DistinctObjects "memref.distinct_objects" (memrefs: [RANKED_MEMREF]) -> (results: [RANKED_MEMREF] = _) {
        traits: PURE;
        format: "$memrefs attr-dict `:` type($memrefs)";
        infer: |ir, op| Ok(op.operand_types(ir));
        verify: verify::distinct_objects;
    }

    /// Reads one element.
    op Load "memref.load" (memref: RANKED_MEMREF, indices: [INDEX]) -> (result: ANY = element(memref)) {
        properties: (nontemporal: Bool? = false, alignment: Alignment?);
        format: "$memref `[` $indices `]` attr-dict `:` type($memref)";
        verify: verify::access::<0>;
    }

    /// Writes one element.
    op Store "memref.store" (value: ANY = element(memref), memref: RANKED_MEMREF, indices: [INDEX]) {
        properties: (nontemporal: Bool? = false, alignment: Alignment?);
        format: "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)";
        verify: verify::access::<1>;
    }

    /// Hints that an element will be accessed soon.
    op Prefetch "memref.prefetch" (memref: RANKED_MEMREF, indices: [INDEX]) {
        properties: (isWrite: ReadOrWrite, localityHint: Locality, isDataCache: CacheKind);
        format: "$memref `[` $indices `]` `,` $isWrite `,` `locality` `<` $localityHint `>` `,` $isDataCache attr-dict
                 `:` type($memref)";
        verify: verify::access::<0>;
    }

    /// Copies all elements to a memref of the same shape.
    op CopyBuffer "memref.copy" (source: MEMREF, target: MEMREF) {
        format: "$source `,` $target attr-dict `:` type($source) `to` type($target)";
        verify: verify::copy;
    }

    /// Atomically combines an element with a value, and gives the old element.
    op AtomicRmw "memref.atomic_rmw" (value: ANY = element(memref), memref: NUMBERS, indices: [INDEX])
        -> (result: ANY = same(value))
    {
        properties: (kind: AtomicRmwKind);
        format: "$kind $value `,` $memref `[` $indices `]` attr-dict
                 `:` `(` type($value) `,` type($memref) `)` `->` type($result)";
        verify: verify::atomic_rmw;
    }

    /// Atomically replaces an element by what the body makes of it.
    op GenericAtomicRmw "memref.generic_atomic_rmw" (memref: NUMBERS, indices: [INDEX])
        -> (result: ANY = element(memref))
    {
        regions: (body: block);
        format: "$memref `[` $indices `]` `:` type($memref) $body attr-dict";
        verify: verify::access::<0>;
        verify_regions: verify::atomic_body;
    }

    /// Ends a `generic_atomic_rmw` with the new element.
    op AtomicYield "memref.atomic_yield" (value: ANY) {
        traits: PURE | TERMINATOR;
        parents: &["memref.generic_atomic_rmw"];
        format: "$value attr-dict `:` type($value)";
        verify: verify::atomic_yield;
    }

    /// Starts a transfer. Its operands are the source, the target, the element count, the tag, and perhaps a stride
    /// and the elements per stride; each memref is followed by its indices.
    op DmaStart "memref.dma_start" (arguments: [ANY]) {
        parse: dma::parse;
        print: dma::print;
        verify: dma::verify;
    }

    /// Waits for the transfer with this tag.
    op DmaWait "memref.dma_wait" (tag: RANKED_MEMREF, indices: [INDEX], count: INDEX) {
        format: "$tag `[` $indices `]` `,` $count attr-dict `:` type($tag)";
        verify: |ir, op| purlin_shaped::verify::subscripts(ir, DmaWait(op).tag(ir), DmaWait(op).indices(ir));
    }

    /// A named buffer that lasts as long as the program. Without an initial value, it is defined elsewhere.
    op Global "memref.global" () {
        traits: SYMBOL;
        properties: (
            sym_name: SymbolName, sym_visibility: Str?, type: TypeAttr, initial_value: InitialValue?, constant: Unit,
            alignment: Alignment?
        );
        format: "($sym_visibility^)? (`constant` $constant^)? $sym_name `:` $type
                 `` custom<INITIAL_VALUE>($type, $initial_value) attr-dict";
        verify: verify::global;
    }

    /// The buffer of a `global`.
    op GetGlobal "memref.get_global" () -> (result: RANKED_MEMREF) {
        traits: PURE;
        properties: (name: FlatSymbolRef);
        format: "$name `:` type($result) attr-dict";
        verify_symbols: verify::get_global;
    }

    /// The size of a dimension.
    op Dim "memref.dim" (source: WITH_DIMENSIONS, index: INDEX) -> (result: INDEX = _) {
        traits: NO_EFFECTS;
        format: "attr-dict $source `,` $index `:` type($source)";
        result_name: "dim";
    }

    /// The number of dimensions.
    op Rank "memref.rank" (memref: MEMREF) -> (result: INDEX = _) {
        traits: PURE;
        format: "$memref attr-dict `:` type($memref)";
    }

    /// The address of a memref's aligned allocation.
    op ExtractAlignedPointerAsIndex "memref.extract_aligned_pointer_as_index" (source: MEMREF) -> (pointer: INDEX = _) {
        traits: PURE;
        format: "$source `:` type($source) `->` type($pointer) attr-dict";
        result_name: "intptr";
    }

    /// The allocation, offset, sizes and strides that make up a memref.
    op ExtractStridedMetadata "memref.extract_strided_metadata" (source: STRIDED)
        -> (base_buffer: STRIDED = _, offset: INDEX = _, sizes: [INDEX] = _, strides: [INDEX] = _)
    {
        traits: PURE;
        format: "$source `:` type($source) `->` type(results) attr-dict";
        infer: |ir, op| Ok(types::strided_metadata(ir, op.operand(ir, 0).ty(ir)));
        name_values: name_metadata;
    }

    /// The same buffer under a type that knows more or less of its shape and layout.
    op Cast "memref.cast" (source: MEMREF) -> (dest: MEMREF) {
        traits: PURE;
        format: "$source attr-dict `:` type($source) `to` type($dest)";
        verify: verify::cast;
        result_name: "cast";
    }

    /// The same buffer in another memory space.
    op MemorySpaceCast "memref.memory_space_cast" (source: MEMREF) -> (dest: MEMREF) {
        traits: PURE;
        format: "$source attr-dict `:` type($source) `to` type($dest)";
        verify: verify::memory_space_cast;
        result_name: "memspacecast";
    }

    /// A view of the source's allocation with a new offset, sizes and strides.
    op ReinterpretCast "memref.reinterpret_cast" (source: MEMREF, offsets: [INDEX], sizes: [INDEX], strides: [INDEX])
        -> (result: STRIDED)
    {
        traits: PURE;
        properties: (static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array);
        format: "$source `to` `offset` `` `:` custom<MIXED_LIST>($offsets, $static_offsets)
                 `,` `sizes` `` `:` custom<MIXED_LIST>($sizes, $static_sizes)
                 `,` `strides` `` `:` custom<MIXED_LIST>($strides, $static_strides)
                 attr-dict `:` type($source) `to` type($result)";
        verify: verify::reinterpret_cast;
        result_name: "reinterpret_cast";
    }

    /// A view of a strided part of the source. It may leave out unit dimensions.
    op SubView "memref.subview" (source: STRIDED, offsets: [INDEX], sizes: [INDEX], strides: [INDEX])
        -> (result: STRIDED)
    {
        traits: PURE;
        properties: (static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array);
        format: "$source `` custom<MIXED_LIST>($offsets, $static_offsets) custom<MIXED_LIST>($sizes, $static_sizes)
                 custom<MIXED_LIST>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)";
        verify: verify::subview;
        result_name: "subview";
    }

    /// A view of a contiguous buffer in the shape that another buffer holds.
    op Reshape "memref.reshape" (source: MEMREF, shape: SHAPE) -> (result: MEMREF) {
        format: "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)";
        verify: verify::reshape;
        result_name: "reshape";
    }

    /// A view that splits dimensions.
    op ExpandShape "memref.expand_shape" (source: STRIDED, output_shape: [INDEX]) -> (result: STRIDED) {
        traits: PURE;
        properties: (reassociation: Groups, static_output_shape: I64Array);
        format: "$source $reassociation `output_shape` custom<MIXED_LIST>($output_shape, $static_output_shape)
                 attr-dict `:` type($source) `into` type($result)";
        verify: verify::expand_shape;
        result_name: "expand_shape";
    }

    /// A view that merges contiguous dimensions.
    op CollapseShape "memref.collapse_shape" (source: STRIDED) -> (result: STRIDED) {
        traits: PURE;
        properties: (reassociation: Groups);
        format: "$source $reassociation attr-dict `:` type($source) `into` type($result)";
        verify: verify::collapse_shape;
        result_name: "collapse_shape";
    }

    /// A view with the dimensions in another order.
    op Transpose "memref.transpose" (source: STRIDED) -> (result: STRIDED) {
        traits: PURE;
        properties: (permutation: BareMap);
        format: "$source $permutation attr-dict `:` type($source) `to` type($result)";
        verify: verify::transpose;
        result_name: "transpose";
    }

    /// A typed view of a buffer of bytes.
    op View "memref.view" (source: BYTES, byte_shift: INDEX, sizes: [INDEX]) -> (result: RANKED_MEMREF) {
        traits: PURE;
        format: "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)";
        verify: verify::view;
        result_name: "view";
    }
}

fn name_metadata(ir: &Ir, op: Op, name: NameValue) {
    let op = ExtractStridedMetadata(op);
    name(op.base_buffer(ir), "base_buffer");
    name(op.offset(ir), "offset");
    if let ([size, ..], [stride, ..]) = (op.sizes(ir), op.strides(ir)) {
        name(*size, "sizes");
        name(*stride, "strides");
    }
}
