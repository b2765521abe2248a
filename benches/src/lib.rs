//! Generated inputs, and the scaffolding of the benchmarks.
//!
//! `cargo bench -p purlin-benches` runs a criterion suite for each layer. After `cargo build --release`,
//! `cargo run --release -p purlin-benches --bin compare` races `purlin-opt` against `mlir-opt-22`.

pub mod shapes;
mod workloads;

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput};
use purlin_ir::pass::Pipeline;
use purlin_ir::{Context, Ir, Op};
pub use workloads::{WORKLOADS, Workload};

/// Writes an input whose length is proportional to the number that it is given.
pub type Shape = fn(usize) -> String;

/// Each benchmark runs at a small size and at ten times that, so that its growth shows.
pub const SIZES: [usize; 2] = [200, 2000];

/// A context with everything registered.
pub static CONTEXT: LazyLock<Arc<Context>> = LazyLock::new(|| purlin_tools::context().into());

/// Settings under which all suites together take a few minutes.
pub fn settings() -> Criterion {
    Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
}

/// The module in a valid text.
pub fn parse(text: &str) -> (Ir, Op) {
    let mut ir = Ir::new(CONTEXT.clone());
    let root = ir.parse(text).unwrap_or_else(|error| panic!("{}", error.render(&ir, false)));
    (ir, root)
}

/// Times `run` on what `prepare` makes of the shape's text, at each size. Preparing and dropping are not timed.
pub fn measure<S, T>(c: &mut Criterion, name: &str, shape: Shape, prepare: impl Fn(&str) -> S, run: impl Fn(S) -> T) {
    let mut group = c.benchmark_group(name);
    for size in SIZES {
        let text = shape(size);
        group.throughput(Throughput::Elements(size as u64));
        group.bench_function(BenchmarkId::from_parameter(size), |b| {
            b.iter_batched(|| prepare(&text), &run, BatchSize::PerIteration)
        });
    }
}

/// Times a look at a module, or a change to it.
pub fn on_module<T>(c: &mut Criterion, name: &str, shape: Shape, run: impl Fn(&mut Ir, Op) -> T) {
    measure(c, name, shape, parse, |(mut ir, root)| (run(&mut ir, root), ir));
}

/// Times passes, such as `cse, func.func(canonicalize)`, on a module.
pub fn on_passes(c: &mut Criterion, name: &str, shape: Shape, passes: &str) {
    let pipeline = Pipeline::parse(&CONTEXT, &format!("builtin.module({passes})")).expect("a valid pipeline");
    on_module(c, name, shape, |ir, root| pipeline.run(ir, root, &mut ()).expect("the passes succeed"));
}
