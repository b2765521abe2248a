//! The op declarations.

use purlin_ir::constraint::{ANY, I1, INDEX, RANKED_TENSOR, SIGNLESS_OR_INDEX, same};
use purlin_ir::ops;
use purlin_ir::property::{Array, I64Array, Unit};

use crate::{syntax, verify};

ops! {
    /// A counted loop that may carry values from one iteration to the next.
    op For "scf.for" (
        lower_bound: SIGNLESS_OR_INDEX,
        upper_bound: SIGNLESS_OR_INDEX = same(lower_bound),
        step: SIGNLESS_OR_INDEX = same(lower_bound),
        inits: [ANY]
    ) -> (results: [ANY]) {
        properties: (unsignedCmp: Unit);
        regions: (region: block);
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE | ALLOCATION_SCOPE;
        terminator: Yield::DEF;
        parse: syntax::parse_for;
        print: syntax::print_for;
        verify: verify::for_loop;
    }

    /// Runs one of two regions. With no results, the second may be empty.
    op If "scf.if" (condition: I1) -> (results: [ANY]) {
        regions: (then_region: block, else_region: optional_block);
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE | NO_REGION_ARGUMENTS;
        terminator: Yield::DEF;
        parse: syntax::parse_if;
        print: syntax::print_if;
        verify: verify::conditional;
    }

    /// Runs `before`, and then `after` and `before` again for as long as `before` says so.
    op While "scf.while" (inits: [ANY]) -> (results: [ANY]) {
        regions: (before: block, after: block);
        traits: RECURSIVE_EFFECTS;
        parse: syntax::parse_while;
        print: syntax::print_while;
        verify: verify::while_loop;
    }

    /// Ends the first region of an `scf.while`, and passes values to the second or to the loop's results.
    op Condition "scf.condition" (condition: I1 = _, arguments: [ANY]) {
        traits: PURE | TERMINATOR;
        parents: &["scf.while"];
        format: "`(` $condition `)` attr-dict ($arguments^ `:` type($arguments))?";
    }

    /// Ends a region, and passes values to whatever runs next.
    op Yield "scf.yield" (values: [ANY]) {
        traits: PURE | RETURN_LIKE;
        parents: &["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"];
        format: "attr-dict ($values^ `:` type($values))?";
    }

    /// Runs a region once. That lets several blocks stand where only one may.
    op ExecuteRegion "scf.execute_region" () -> (results: [ANY]) {
        properties: (no_inline: Unit);
        regions: (region: any);
        traits: RECURSIVE_EFFECTS | NO_REGION_ARGUMENTS;
        parse: syntax::parse_execute_region;
        print: syntax::print_execute_region;
        verify: verify::execute_region;
    }

    /// Runs the region of the case that equals an index, or else the default one.
    op IndexSwitch "scf.index_switch" (argument: INDEX) -> (results: [ANY]) {
        properties: (cases: I64Array);
        regions: (default_region: block, case_regions: [block]);
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        terminator: Yield::DEF;
        parse: syntax::parse_index_switch;
        print: syntax::print_index_switch;
        verify: verify::index_switch;
    }

    /// A nest of loops whose iterations are independent, but for the reductions in its terminator.
    op Parallel "scf.parallel" (lower_bounds: [INDEX], upper_bounds: [INDEX], steps: [INDEX], inits: [ANY])
        -> (results: [ANY]) {
        regions: (region: block);
        traits: RECURSIVE_EFFECTS | ALLOCATION_SCOPE | PARALLEL_REGION;
        terminator: Reduce::DEF;
        parse: syntax::parse_parallel;
        print: syntax::print_parallel;
        verify: verify::parallel;
    }

    /// Ends an iteration of `scf.parallel`. Each region combines two contributions to one of the loop's results.
    op Reduce "scf.reduce" (values: [ANY]) {
        regions: (reductions: [block]);
        traits: TERMINATOR | RECURSIVE_EFFECTS;
        parents: &["scf.parallel"];
        format: "(`(` $values^ `:` type($values) `)`)? $reductions attr-dict";
        fits_custom_form: syntax::reduce_is_unambiguous;
        verify_regions: verify::reduce;
    }

    /// Ends a region of `scf.reduce` with the combined value.
    op ReduceReturn "scf.reduce.return" (value: ANY) {
        traits: PURE | TERMINATOR;
        parents: &["scf.reduce"];
        format: "$value attr-dict `:` type($value)";
        verify: verify::reduce_return;
    }

    /// Threads over a grid of indices, each of which may write its own part of some shared tensors.
    op Forall "scf.forall" (
        dynamic_lower_bounds: [INDEX], dynamic_upper_bounds: [INDEX], dynamic_steps: [INDEX], outputs: [RANKED_TENSOR]
    ) -> (results: [ANY]) {
        properties: (staticLowerBound: I64Array, staticUpperBound: I64Array, staticStep: I64Array, mapping: Array?);
        regions: (region: block);
        traits: RECURSIVE_EFFECTS | ALLOCATION_SCOPE | PARALLEL_REGION;
        terminator: InParallel::DEF;
        parse: syntax::parse_forall;
        print: syntax::print_forall;
        verify: verify::forall;
    }

    /// Ends a thread of `scf.forall`, and holds its writes to the shared tensors.
    op InParallel "scf.forall.in_parallel" () {
        regions: (region: block);
        traits: PURE | TERMINATOR | NO_TERMINATOR | GRAPH_REGIONS | NO_REGION_ARGUMENTS;
        parents: &["scf.forall"];
        parse: syntax::parse_in_parallel;
        print: syntax::print_in_parallel;
        verify_regions: verify::in_parallel;
    }
}
