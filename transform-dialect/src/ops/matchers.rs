//! The ops that test and take apart structured ops.

use purlin_ir::ops;
use purlin_ir::property::*;

use super::FailureMode;
use crate::effects::{READS, READS_HANDLES};
use crate::handles::*;
use crate::syntax::{POSITIONS, SEMI_FUNCTION_TYPE, Strings, name_groups};
use crate::verify::matchers;

ops! {
    /// Runs the predicates of its body on one structured op. With `failures(suppress)`, a mismatch gives empty results.
    op MatchStructured "transform.match.structured" (current: OP_HANDLE) -> (outputs: [HANDLE]) {
        row: &READS;
        properties: (failure_propagation_mode: FailureMode?);
        regions: (body: block);
        terminator: StructuredYield::DEF;
        format: "(`failures` `(` $failure_propagation_mode^ `)`)? $current `:` custom<SEMI_FUNCTION_TYPE>(type($current), type($outputs)) attr-dict-with-keyword $body";
        verify: matchers::structured;
    }

    /// Gives the results of a `transform.match.structured`.
    op StructuredYield "transform.match.structured.yield" (handles: [HANDLE]) {
        traits: TERMINATOR;
        row: &READS_HANDLES;
        format: "$handles attr-dict (`:` type($handles)^)?";
    }

    /// Tests what the body computes.
    op StructuredBody "transform.match.structured.body" (operand_handle: OP_HANDLE) {
        row: &READS;
        properties: (reduction_position: Int64?, passthrough: Unit, elementwise: Unit, contraction: Strings?);
        format: "$operand_handle attr-dict `:` type($operand_handle)";
        verify: matchers::body;
    }

    /// The loops of a contraction, by their roles.
    op ClassifyContractionDims "transform.match.structured.classify_contraction_dims" (operand_handle: OP_HANDLE)
        -> (batch: PARAM, m: PARAM, n: PARAM, k: PARAM) {
        row: &READS;
        format: "$operand_handle attr-dict `:` functional-type(operands, results)";
        verify: matchers::predicate;
        name_values: name_groups;
    }

    /// The loops of a convolution, by their roles, and its strides and dilations.
    op ClassifyConvolutionDims "transform.match.structured.classify_convolution_dims" (operand_handle: OP_HANDLE) -> (
        batch: PARAM, output_image: PARAM, output_channel: PARAM, filter_loop: PARAM, input_channel: PARAM,
        depth: PARAM, strides: PARAM, dilations: PARAM
    ) {
        row: &READS;
        format: "$operand_handle attr-dict `:` functional-type(operands, results)";
        verify: matchers::predicate;
        name_values: name_groups;
    }

    /// Tests the kind of some loops, and gives their static extents.
    op StructuredDim "transform.match.structured.dim" (operand_handle: OP_HANDLE) -> (result: PARAM?) {
        row: &READS;
        properties: (raw_dim_list: I64Array, is_inverted: Unit, is_all: Unit, parallel: Unit, reduction: Unit);
        format: "$operand_handle `[` custom<POSITIONS>($raw_dim_list, $is_inverted, $is_all) `]` attr-dict `:` custom<SEMI_FUNCTION_TYPE>(type($operand_handle), type($result))";
        verify: matchers::dim;
    }

    /// The width of a value's elements.
    op ElementalBitwidth "transform.match.structured.elemental_bitwidth" (operand_handle: VALUE_HANDLE) -> (result: PARAM) {
        row: &READS;
        format: "$operand_handle attr-dict `:` functional-type(operands, results)";
    }

    /// Tests the maps of some operands. By its type, the result is the operand, its producer or its map.
    family StructuredOperand (operand_handle: OP_HANDLE) -> (result: HANDLE?) {
        row: &READS;
        properties: (
            raw_position_list: I64Array, is_inverted: Unit, is_all: Unit, permutation: Unit, projected_permutation: Unit
        );
        format: "$operand_handle `[` custom<POSITIONS>($raw_position_list, $is_inverted, $is_all) `]` attr-dict `:` custom<SEMI_FUNCTION_TYPE>(type($operand_handle), type($result))";
        verify: matchers::operand;
    } {
        /// Looks at inputs.
        StructuredInput "transform.match.structured.input";
        /// Looks at inits.
        StructuredInit "transform.match.structured.init";
    }

    /// A number that describes the op.
    family StructuredCount (operand_handle: OP_HANDLE) -> (result: PARAM) {
        row: &READS;
        format: "$operand_handle attr-dict `:` functional-type(operands, results)";
        verify: matchers::predicate;
    } {
        /// The number of inputs.
        NumInputs "transform.match.structured.num_inputs";
        /// The number of inits.
        NumInits "transform.match.structured.num_inits";
        /// The number of loops.
        StructuredRank "transform.match.structured.rank";
    }

    /// A result, or any or the single op that uses it.
    op StructuredResult "transform.match.structured.result" (operand_handle: OP_HANDLE) -> (result: PAYLOAD_HANDLE) {
        row: &READS;
        properties: (position: Int64, any: Unit, single: Unit);
        format: "$operand_handle `[` $position `]` (`any` $any^)? (`single` $single^)? attr-dict `:` functional-type(operands, results)";
        verify: matchers::result;
    }
}
