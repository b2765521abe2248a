//! `--one-shot-bufferize`, with MLIR's options.

use purlin_ir::pass::{PassDef, PassOptions, from_fn};
use purlin_ir::{Result, bail, ensure};

use crate::{Analysis, Annotations, Layout, MemorySpace, Options, Order, annotate, bufferize};

#[derive(PassOptions)]
struct OneShotOptions {
    /// Bufferize signatures and calls too.
    bufferize_function_boundaries: bool,
    /// Or identity-layout-map, fully-dynamic-layout-map.
    #[option(default = "infer-layout-map")]
    function_boundary_type_conversion: Layout,
    /// Or identity-layout-map: for tensors that remain.
    #[option(default = "fully-dynamic-layout-map")]
    unknown_type_conversion: Layout,
    /// Leave ops that have no model on tensors.
    allow_unknown_ops: bool,
    /// Accepted; a loop may always yield another buffer.
    #[option(name = "allow-return-allocs-from-loops", default = "true")]
    _allow_return_allocs: bool,
    /// Bufferize only ops of these dialects.
    dialect_filter: Vec<String>,
    /// Give every write a new buffer.
    copy_before_write: bool,
    /// Do so only in these functions.
    no_analysis_func_filter: Vec<String>,
    /// Keep parallel iterations from writing to one buffer.
    #[option(default = "true")]
    check_parallel_regions: bool,
    /// Fail where no op gives a memory space.
    must_infer_memory_space: bool,
    /// Take memory spaces from tensor encodings.
    use_encoding_for_memory_space: bool,
    /// The alignment of new buffers.
    #[option(default = "64")]
    buffer_alignment: u64,
    /// Or top-down, bottom-up-from-terminators, fuzzer.
    #[option(default = "bottom-up")]
    analysis_heuristic: Heuristic,
    /// The seed of the fuzzer's order.
    analysis_fuzzer_seed: u64,
    /// Only mark each operand as in place or not.
    test_analysis_only: bool,
    /// Mark the ops of each conflict too.
    print_conflicts: bool,
    /// Mark each tensor with those that may share its buffer.
    dump_alias_sets: bool,
}

pub(crate) static ONE_SHOT_BUFFERIZE: PassDef = PassDef {
    name: "one-shot-bufferize",
    summary: "Turn tensors into buffers, in place wherever that is safe",
    anchor: None,
    options: OneShotOptions::DECLARED,
    build: |_, given| {
        let given: OneShotOptions = given.read()?;
        let (conflicts, alias_sets) = (given.print_conflicts, given.dump_alias_sets);
        let options = given.to_options()?;
        if !given.test_analysis_only {
            ensure!(!conflicts && !alias_sets, "'print-conflicts' and 'dump-alias-sets' need 'test-analysis-only'");
            return from_fn(move |rw, op| bufferize(rw, op, &options));
        }
        ensure!(!options.copy_before_write, "'copy-before-write' leaves no analysis for 'test-analysis-only' to show");
        from_fn(move |rw, op| {
            let analysis = Analysis::new(rw, op, &options)?;
            annotate(rw, op, &analysis, Annotations { summaries: options.function_boundaries, conflicts, alias_sets });
            Ok(())
        })
    },
};

#[derive(Clone, Copy)]
enum Heuristic {
    BottomUp,
    TopDown,
    FromTerminators,
    Fuzzer,
}

purlin_ir::option_choices!(Heuristic {
    "bottom-up" => BottomUp,
    "top-down" => TopDown,
    "bottom-up-from-terminators" => FromTerminators,
    "fuzzer" => Fuzzer,
});

impl OneShotOptions {
    fn to_options(&self) -> Result<Options> {
        let memory_space = match (self.must_infer_memory_space, self.use_encoding_for_memory_space) {
            (true, true) => bail!("'must-infer-memory-space' and 'use-encoding-for-memory-space' exclude each other"),
            (true, false) => MemorySpace::MustInfer,
            (false, true) => MemorySpace::Encoding,
            (false, false) => MemorySpace::Default,
        };
        ensure!(self.unknown_type_conversion != Layout::Infer, "'unknown-type-conversion' has no layout to infer");
        let alignment = self.buffer_alignment;
        ensure!(alignment.count_ones() <= 1 && alignment < 1 << 63, "'buffer-alignment' must be a power of two, or 0");
        Ok(Options {
            function_boundaries: self.bufferize_function_boundaries,
            // As in MLIR, where a nested module is often a kernel that has a pipeline of its own.
            nested_modules: !self.bufferize_function_boundaries,
            boundary_layout: self.function_boundary_type_conversion,
            unknown_layout: self.unknown_type_conversion,
            allow_unknown_ops: self.allow_unknown_ops,
            dialects: self.dialect_filter.clone(),
            copy_before_write: self.copy_before_write,
            unanalysed_functions: self.no_analysis_func_filter.clone(),
            check_parallel_regions: self.check_parallel_regions,
            order: match self.analysis_heuristic {
                Heuristic::BottomUp => Order::BottomUp,
                Heuristic::TopDown => Order::TopDown,
                Heuristic::FromTerminators => Order::FromTerminators,
                Heuristic::Fuzzer => Order::Random(self.analysis_fuzzer_seed),
            },
            memory_space,
            alignment,
            ..Options::default()
        })
    }
}
