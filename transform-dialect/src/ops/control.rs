//! The ops that decide which other ops run.

use purlin_ir::ops;
use purlin_ir::property::*;
use purlin_ir::text::function_syntax;

use crate::effects::{CONSUMES_FIRST, Lineage, READS};
use crate::handles::*;
use crate::syntax::{MATCHERS_AND_ACTIONS, SEQUENCE_OPERANDS, SymbolRefs};
use crate::verify;

purlin_ir::enum_attr! {
    /// What a sequence does when one of its ops fails silenceably.
    pub enum FailureMode: I32 { Propagate = 1 "propagate", Suppress = 2 "suppress" }
}

ops! {
    /// Runs its ops in order.
    op Sequence "transform.sequence" (root: OP_HANDLE?, extra_bindings: [HANDLE]) -> (results: [OP_HANDLE]) {
        properties: (failure_propagation_mode: FailureMode);
        regions: (body: block);
        terminator: Yield::DEF;
        format: "custom<SEQUENCE_OPERANDS>($root, type($root), $extra_bindings, type($extra_bindings))
                 (`->` type($results)^)? `failures` `(` $failure_propagation_mode `)` attr-dict-with-keyword $body";
        default_dialect: "transform";
        verify: verify::sequence_arguments;
        verify_regions: verify::sequence;
        verify_symbols: verify::consumed_once;
    }

    /// A sequence that has a name. Each argument may be marked `transform.readonly` or `transform.consumed`.
    op NamedSequence "transform.named_sequence" () {
        traits: SYMBOL | ISOLATED;
        properties: (
            sym_name: SymbolName, function_type: FunctionType, sym_visibility: Str?, arg_attrs: Dictionaries?,
            res_attrs: Dictionaries?
        );
        regions: (body: optional_block);
        parse: function_syntax::parse;
        print: function_syntax::print;
        verify: verify::named_sequence_place;
        verify_regions: verify::named_sequence;
        verify_symbols: verify::named_sequence_symbols;
    }

    /// Runs a named sequence.
    op Include "transform.include" (arguments: [HANDLE]) -> (results: [HANDLE]) {
        properties: (
            target: SymbolRef, failure_propagation_mode: FailureMode, arg_attrs: Dictionaries?,
            res_attrs: Dictionaries?
        );
        format: "$target `failures` `(` $failure_propagation_mode `)` ` ` `(` $arguments `)` attr-dict
                 `:` functional-type(operands, results)";
        verify_symbols: verify::include;
    }

    /// Tries each region on a copy of the scope, and keeps the first copy on which no op failed.
    op Alternatives "transform.alternatives" (scope: OP_HANDLE?) -> (results: [OP_HANDLE]) {
        traits: ISOLATED;
        row: &CONSUMES_FIRST;
        regions: (alternatives: [block]);
        terminator: Yield::DEF;
        format: "($scope^ `:` type($scope))? (`->` type($results)^)? attr-dict-with-keyword $alternatives";
        verify: verify::root_arguments;
        verify_regions: verify::alternatives;
    }

    /// Runs its body on the first item of each target, then on the second, and so on. Each result joins what the
    /// iterations yield.
    op Foreach "transform.foreach" (targets: [HANDLE]) -> (results: [HANDLE]) {
        properties: (with_zip_shortest: Unit);
        regions: (body: block);
        terminator: Yield::DEF;
        format: "$targets (`with_zip_shortest` $with_zip_shortest^)?
                 `:` type($targets) (`->` type($results)^)? $body attr-dict";
        verify_regions: verify::foreach;
    }

    /// For each op in the root, runs the action of the first matcher that succeeds on it.
    op ForeachMatch "transform.foreach_match" (root: OP_HANDLE, forwarded_inputs: [HANDLE])
        -> (updated: OP_HANDLE, forwarded_outputs: [HANDLE])
    {
        row: &CONSUMES_FIRST;
        properties: (matchers: SymbolRefs, actions: SymbolRefs, restrict_root: Unit, flatten_results: Unit);
        format: "oilist(`restrict_root` $restrict_root | `flatten_results` $flatten_results) `in` $root
                 (`,` $forwarded_inputs^)? custom<MATCHERS_AND_ACTIONS>($matchers, $actions) attr-dict
                 `:` functional-type(operands, results)";
        verify_symbols: verify::foreach_match;
        name_values: |ir, op, name| {
            for (group, text) in ["updated_root", "yielded"].into_iter().enumerate() {
                op.result_group(ir, group).iter().take(1).for_each(|&result| name(result, text));
            }
        };
    }

    /// What a matcher yields for each op in the root on which it succeeds.
    op CollectMatching "transform.collect_matching" (root: OP_HANDLE) -> (results: [HANDLE]) {
        row: &READS.giving(Lineage::Inside);
        properties: (matcher: SymbolRef);
        format: "$matcher `in` $root attr-dict `:` functional-type(operands, results)";
        verify_symbols: verify::collect_matching;
    }

    /// Ends a region of a script.
    op Yield "transform.yield" (values: [HANDLE]) {
        traits: RETURN_LIKE;
        row: &crate::effects::READS_HANDLES;
        format: "$values attr-dict (`:` type($values)^)?";
    }
}
