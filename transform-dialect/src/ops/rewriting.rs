//! The ops that change a payload of any dialect.

use purlin_ir::property::*;
use purlin_ir::{Attr, ops};

use crate::effects::{CONSUMES_FIRST, MODIFIES};
use crate::handles::*;
use crate::syntax::PASS_OPTIONS;
use crate::verify;

ops! {
    /// Sets an attribute of each op, to its item of the parameter or to the unit attribute.
    op Annotate "transform.annotate" (target: OP_HANDLE, param: PARAM?) {
        row: &MODIFIES;
        properties: (name: Str);
        format: "$target $name attr-dict (`=` $param^)? `:` type($target) (`,` type($param)^)?";
    }

    /// A clean-up of what each op holds.
    family InPlace (target: OP_HANDLE) {
        row: &MODIFIES;
        format: "`to` $target attr-dict `:` type($target)";
    } {
        /// Merges equal ops.
        ApplyCse "transform.apply_cse";
        /// Erases dead ops.
        ApplyDce "transform.apply_dce";
        /// Hoists invariant ops out of a loop.
        ApplyLicm "transform.apply_licm";
    }

    /// Greedily applies the patterns that its body names. A limit of -1 is none.
    op ApplyPatterns "transform.apply_patterns" (target: OP_HANDLE) {
        traits: NO_TERMINATOR | GRAPH_REGIONS;
        row: &MODIFIES;
        properties: (apply_cse: Unit, max_iterations: Int64 = -1, max_num_rewrites: Int64 = -1);
        regions: (patterns: optional_block);
        format: "`to` $target $patterns attr-dict `:` type($target)";
        verify: verify::apply_patterns;
    }

    /// Names the canonical patterns of all ops.
    op ApplyCanonicalization "transform.apply_patterns.canonicalization" () {
        format: "attr-dict";
    }

    /// Runs a pass on each op. An option's value may be a parameter.
    op ApplyRegisteredPass "transform.apply_registered_pass"
        (target: OP_HANDLE, dynamic_options: [PARAM]) -> (result: OP_HANDLE)
    {
        row: &CONSUMES_FIRST;
        properties: (pass_name: Str, options: Dictionary = Attr::EMPTY_DICTIONARY);
        format: "$pass_name (`with` `options` `=` custom<PASS_OPTIONS>($options, $dynamic_options)^)? `to` $target
                 attr-dict `:` functional-type(operands, results)";
        verify: verify::pass_options;
    }
}
