//! The ops that look at the payload and at handles, and change neither.

use purlin_ir::property::*;
use purlin_ir::{Ir, ops};

use crate::effects::{Lineage, READS, READS_HANDLES, REPORTS};
use crate::handles::*;
use crate::syntax::{POSITIONS, Strings};
use crate::verify;

purlin_ir::enum_attr! {
    /// A signed comparison of parameters.
    pub enum Predicate: I32 { Eq = 0 "eq", Ne = 1 "ne", Lt = 2 "lt", Le = 3 "le", Gt = 4 "gt", Ge = 5 "ge" }
}

ops! {
    /// The same ops under another type, which they must suit.
    op Cast "transform.cast" (input: OP_HANDLE) -> (output: OP_HANDLE) {
        row: &READS.giving(Lineage::Same);
        format: "$input attr-dict `:` type($input) `to` type($output)";
    }

    /// The users of one result of an op.
    op GetConsumersOfResult "transform.get_consumers_of_result" (target: OP_HANDLE) -> (consumers: OP_HANDLE) {
        row: &READS;
        properties: (result_number: Int64);
        format: "$target `[` $result_number `]` attr-dict `:` functional-type(operands, results)";
    }

    /// The op that defines one operand of each op.
    op GetProducerOfOperand "transform.get_producer_of_operand" (target: OP_HANDLE) -> (producer: OP_HANDLE) {
        row: &READS;
        properties: (operand_number: Int64);
        format: "$target `[` $operand_number `]` attr-dict `:` functional-type(operands, results)";
    }

    /// The op that defines each value.
    op GetDefiningOp "transform.get_defining_op" (target: VALUE_HANDLE) -> (result: OP_HANDLE) {
        row: &READS.giving(Lineage::Around);
        format: "$target attr-dict `:` functional-type(operands, results)";
    }

    /// Some operands or results of each op: those listed, all but those, or all. Negative positions count from the end.
    family Positions (target: OP_HANDLE) -> (result: VALUE_HANDLE) {
        row: &READS;
        properties: (raw_position_list: I64Array, is_inverted: Unit, is_all: Unit);
        format: "$target `[` custom<POSITIONS>($raw_position_list, $is_inverted, $is_all) `]` attr-dict
                 `:` functional-type(operands, results)";
        verify: verify::positions;
    } {
        /// Operands of each op.
        GetOperand "transform.get_operand";
        /// Results of each op.
        GetResult "transform.get_result";
    }

    /// For each op, the `nth_parent` enclosing op that has the given name and traits.
    op GetParentOp "transform.get_parent_op" (target: OP_HANDLE) -> (parent: OP_HANDLE) {
        row: &READS.giving(Lineage::Around);
        properties: (
            isolated_from_above: Unit, allow_empty_results: Unit, op_name: Str?, deduplicate: Unit,
            nth_parent: Int64 = 1
        );
        format: "$target attr-dict `:` functional-type(operands, results)";
        verify: |ir, op| verify::positive("nth_parent", GetParentOp(op).nth_parent(ir));
    }

    /// The type of each value, or its element type.
    op GetType "transform.get_type" (value: VALUE_HANDLE) -> (type_param: PARAM) {
        row: &READS;
        properties: (elemental: Unit);
        format: "(`elemental` $elemental^)? $value attr-dict `:` functional-type(operands, results)";
    }

    /// The ops that have a name.
    op Select "transform.select" (target: OP_HANDLE) -> (result: OP_HANDLE) {
        row: &READS.giving(Lineage::Part);
        properties: (op_name: Str);
        format: "$op_name `in` $target attr-dict `:` functional-type(operands, results)";
    }

    /// The items of all handles in turn.
    op MergeHandles "transform.merge_handles"
        (handles: [HANDLE] = purlin_ir::constraint::same(result)) -> (result: HANDLE)
    {
        row: &READS_HANDLES.giving(Lineage::Union);
        properties: (deduplicate: Unit);
        format: "(`deduplicate` $deduplicate^)? $handles attr-dict `:` type($result)";
    }

    /// One handle for each item. `overflow_result` takes the items that are left over.
    op SplitHandle "transform.split_handle" (handle: HANDLE) -> (results: [HANDLE]) {
        row: &READS_HANDLES.giving(Lineage::Part);
        properties: (
            pass_through_empty_handle: Bool = true, fail_on_payload_too_small: Bool = true, overflow_result: Int64?
        );
        format: "$handle attr-dict `:` functional-type(operands, results)";
        verify: verify::split_handle;
    }

    /// Each handle's items, repeated once for each op of the pattern.
    op Replicate "transform.replicate" (pattern: OP_HANDLE, handles: [HANDLE])
        -> (replicated: [HANDLE] = purlin_ir::constraint::same(handles))
    {
        row: &READS_HANDLES.giving(Lineage::Same);
        format: "`num` `(` $pattern `)` $handles attr-dict `:` type($pattern) `,` type($handles)";
    }

    /// The number of items of a handle.
    op NumAssociations "transform.num_associations" (handle: HANDLE) -> (num: PARAM) {
        row: &READS;
        format: "$handle attr-dict `:` functional-type(operands, results)";
        verify: verify::num_associations;
    }

    /// A parameter that holds one attribute.
    op ParamConstant "transform.param.constant" () -> (param: PARAM) {
        row: &READS_HANDLES;
        properties: (value: AnyAttr);
        format: "$value attr-dict `->` type($param)";
    }

    /// Fails unless the handle is empty.
    op MatchOperationEmpty "transform.match.operation_empty" (operand_handle: OP_HANDLE) {
        row: &READS;
        format: "$operand_handle attr-dict `:` type($operand_handle)";
    }

    /// Fails unless the one op has one of these names.
    op MatchOperationName "transform.match.operation_name" (operand_handle: OP_HANDLE) {
        row: &READS;
        properties: (op_names: Strings);
        format: "$operand_handle $op_names attr-dict `:` type($operand_handle)";
    }

    /// Fails unless each integer compares with the reference at its position.
    op MatchParamCmpI "transform.match.param.cmpi"
        (param: PARAM, reference: PARAM = purlin_ir::constraint::same(param))
    {
        row: &READS_HANDLES;
        properties: (predicate: Predicate);
        format: "$predicate $param `,` $reference attr-dict `:` type($param)";
    }

    /// Prints the ops, or the whole payload.
    op Print "transform.print" (target: OP_HANDLE?) {
        row: &REPORTS;
        properties: (name: Str?, assume_verified: Unit, use_local_scope: Unit, skip_regions: Unit);
        format: "$target attr-dict (`:` type($target)^)?";
    }

    /// Runs the verifier on the ops.
    op Verify "transform.verify" (target: OP_HANDLE) {
        row: &READS_HANDLES;
        format: "$target attr-dict `:` type($target)";
    }

    /// Emits a remark at each op or value.
    op EmitRemarkAt "transform.debug.emit_remark_at" (at: PAYLOAD_HANDLE) {
        row: &READS;
        properties: (message: Str);
        format: "$at `,` $message attr-dict `:` type($at)";
    }

    /// Emits a parameter's attributes as a remark, here or at each op of the anchor.
    op EmitParamAsRemark "transform.debug.emit_param_as_remark" (param: PARAM, anchor: OP_HANDLE?) {
        row: &READS;
        properties: (message: Str?);
        format: "$param (`,` $message^)? (`at` $anchor^)? attr-dict `:` type($param) (`,` type($anchor)^)?";
    }
}

impl Positions {
    /// The positions that the op picks among `count`; `None` if one that it lists does not exist or is listed twice.
    pub(crate) fn resolve(self, ir: &Ir, count: usize) -> Option<Vec<usize>> {
        let absolute =
            |&at: &i64| usize::try_from(if at < 0 { at + count as i64 } else { at }).ok().filter(|&at| at < count);
        let listed: Vec<_> = self.raw_position_list(ir).iter().map(absolute).collect::<Option<_>>()?;
        if (1..listed.len()).any(|at| listed[..at].contains(&listed[at])) {
            return None;
        }
        Some(if self.is_all(ir) || self.is_inverted(ir) {
            (0..count).filter(|at| !listed.contains(at)).collect()
        } else {
            listed
        })
    }
}
