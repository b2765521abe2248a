//! The ops' declarations.

use purlin_ir::constraint::*;
use purlin_ir::format::MIXED_TUPLE;
use purlin_ir::ops;
use purlin_ir::property::*;

use crate::dma;
use crate::syntax::{self, Flag, GroupSizes, MAP_OPERANDS, Reductions, SUBSCRIPTS, Steps};
use crate::{CacheKind, Locality, ReadOrWrite, verify};

ops! {
    /// A map applied to dimension and symbol operands.
    family MapOp (arguments: [INDEX]) -> (result: INDEX = _) {
        traits: NO_EFFECTS;
        properties: (map: Map);
        format: "$map `` custom<MAP_OPERANDS>($arguments, $map) attr-dict";
        verify: verify::map_op;
    } {
        /// The one result of a map.
        Apply "affine.apply" { verify_cached: verify::apply_operands; }
        /// The least result of a map.
        Min "affine.min";
        /// The greatest result of a map.
        Max "affine.max";
    }

    /// A loop from the greatest result of one map up to the least of another. It may carry values.
    op For "affine.for" (lower_operands: [INDEX], upper_operands: [INDEX], inits: [ANY]) -> (results: [ANY]) {
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE | ALLOCATION_SCOPE;
        properties: (lowerBoundMap: Map, upperBoundMap: Map, step: IndexAttr);
        regions: (region: block);
        terminator: Yield::DEF;
        parse: syntax::parse_for;
        print: syntax::print_for;
        verify_cached: verify::for_loop;
    }

    /// Runs one region if its operands are in a set, and otherwise the other.
    op If "affine.if" (arguments: [INDEX]) -> (results: [ANY]) {
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE | NO_REGION_ARGUMENTS;
        properties: (condition: Set);
        regions: (then_region: block, else_region: optional_block);
        terminator: Yield::DEF;
        parse: syntax::parse_if;
        print: syntax::print_if;
        verify_cached: verify::conditional;
    }

    /// A nest of loops whose iterations are independent, apart from reducing what they yield. Each map holds the
    /// bounds of all loops, and its groups say how many of its results belong to each.
    op Parallel "affine.parallel" (arguments: [INDEX]) -> (results: [ANY]) {
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE | ALLOCATION_SCOPE | PARALLEL_REGION;
        properties: (
            reductions: Reductions, lowerBoundsMap: Map, lowerBoundsGroups: GroupSizes, upperBoundsMap: Map,
            upperBoundsGroups: GroupSizes, steps: Steps
        );
        regions: (region: block);
        terminator: Yield::DEF;
        parse: syntax::parse_parallel;
        print: syntax::print_parallel;
        verify_cached: verify::parallel;
    }

    /// Ends the body of a `for`, `if` or `parallel`.
    op Yield "affine.yield" (values: [ANY]) {
        traits: PURE | RETURN_LIKE;
        parents: &["affine.for", "affine.if", "affine.parallel"];
        format: "attr-dict ($values^ `:` type($values))?";
        verify: verify::yielded;
    }

    /// Reads one element.
    op Load "affine.load" (memref: RANKED_MEMREF, indices: [INDEX]) -> (result: ANY = element(memref)) {
        properties: (map: Map);
        format: "$memref `` custom<SUBSCRIPTS>($indices, $map) attr-dict `:` type($memref)";
        verify_cached: verify::access;
    }

    /// Writes one element.
    op Store "affine.store" (value: ANY = element(memref), memref: RANKED_MEMREF, indices: [INDEX]) {
        properties: (map: Map);
        format: "$value `,` $memref `` custom<SUBSCRIPTS>($indices, $map) attr-dict `:` type($memref)";
        verify_cached: verify::access;
    }

    /// Reads a vector of adjacent elements.
    op VectorLoad "affine.vector_load" (memref: RANKED_MEMREF, indices: [INDEX]) -> (result: VECTOR) {
        properties: (map: Map);
        format: "$memref `` custom<SUBSCRIPTS>($indices, $map) attr-dict `:` type($memref) `,` type($result)";
        verify: |ir, op| verify::same_element(ir, op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
        verify_cached: verify::access;
    }

    /// Writes a vector of adjacent elements.
    op VectorStore "affine.vector_store" (value: VECTOR, memref: RANKED_MEMREF, indices: [INDEX]) {
        properties: (map: Map);
        format: "$value `,` $memref `` custom<SUBSCRIPTS>($indices, $map) attr-dict `:` type($memref) `,` type($value)";
        verify: |ir, op| verify::same_element(ir, op.operand(ir, 1).ty(ir), op.operand(ir, 0).ty(ir));
        verify_cached: verify::access;
    }

    /// Hints that an element will be accessed soon.
    op Prefetch "affine.prefetch" (memref: RANKED_MEMREF, indices: [INDEX]) {
        properties: (map: Map, isWrite: ReadOrWrite, localityHint: Locality, isDataCache: CacheKind);
        format: "$memref `` custom<SUBSCRIPTS>($indices, $map) `,` $isWrite `,` `locality` `<` $localityHint `>`
                 `,` $isDataCache attr-dict `:` type($memref)";
        verify_cached: verify::access;
    }

    /// Starts to copy elements from one memref to another, and names the transfer by an element of a third.
    op DmaStart "affine.dma_start" (arguments: [ANY]) {
        parse: dma::parse;
        print: dma::print;
        verify_cached: dma::verify;
    }

    /// Waits for the transfer that an element names.
    op DmaWait "affine.dma_wait" (arguments: [ANY]) {
        parse: dma::parse;
        print: dma::print;
        verify_cached: dma::verify;
    }

    /// The digits of an index in a mixed radix. The basis may leave out its outermost size.
    op DelinearizeIndex "affine.delinearize_index" (linear_index: INDEX, dynamic_basis: [INDEX])
        -> (multi_index: [INDEX])
    {
        traits: PURE;
        properties: (static_basis: I64Array);
        format: "$linear_index `into` custom<MIXED_TUPLE>($dynamic_basis, $static_basis)
                 attr-dict `:` type($multi_index)";
        verify: verify::delinearize;
    }

    /// The index that has these digits in a mixed radix. `disjoint` promises that each is below its size.
    op LinearizeIndex "affine.linearize_index" (multi_index: [INDEX], dynamic_basis: [INDEX])
        -> (linear_index: INDEX = _)
    {
        traits: PURE;
        properties: (static_basis: I64Array, disjoint: Flag = false);
        format: "(`disjoint` `` $disjoint^)? ` ` `[` $multi_index `]` `by`
                 custom<MIXED_TUPLE>($dynamic_basis, $static_basis) attr-dict `:` type($linear_index)";
        verify: verify::linearize;
    }
}
