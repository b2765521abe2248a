//! Runs a property on many generated programs.

use std::cell::Cell;
use std::sync::{Arc, LazyLock};

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};
use purlin_interpreter::{CheckOptions, Checker};
use purlin_ir::pass::Pipeline;
use purlin_ir::{Context, Diagnostic, Ir, Op};

use crate::generate::{Kind, programs};

pub static CONTEXT: LazyLock<Arc<Context>> = LazyLock::new(|| purlin_tools::context().into());

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a number"))
}

/// Checks a property on `PURLIN_CASES` values of a strategy, and shrinks the first that fails.
pub fn for_all<S: Strategy>(strategy: S, property: impl Fn(S::Value) -> Result<(), String>) {
    let cases = setting("PURLIN_CASES", 48) as u32;
    let fresh = std::time::UNIX_EPOCH.elapsed().map_or(1, |time| time.as_secs());
    let seed = setting("PURLIN_SEED", if std::env::var_os("CI").is_some() { 1 } else { fresh });
    let rng_seed = RngSeed::Fixed(seed);
    let mut runner = TestRunner::new(Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 4000,
        ..Config::default()
    });
    if let Err(error) = runner.run(&strategy, |value| property(value).map_err(TestCaseError::fail)) {
        panic!("with PURLIN_SEED={seed}: {error}");
    }
}

/// The module in a text, or its rendered error.
pub fn parse(text: &str) -> Result<(Ir, Op), String> {
    let mut ir = Ir::new(CONTEXT.clone());
    let root = ir.parse(text).map_err(|error| error.render(&ir, false))?;
    Ok((ir, root))
}

/// Runs a pipeline under the check by running. Returns the module, and whether any function was checked.
pub fn run_checked(text: &str, pipeline: &Pipeline) -> Result<(Ir, Op, bool), String> {
    let (mut ir, root) = parse(text)?;
    let mut checker = Checker::new(CheckOptions::default());
    let outcome: Result<(), Diagnostic> = pipeline.run(&mut ir, root, &mut checker);
    outcome.map_err(|error| error.render(&ir, false))?;
    Ok((ir, root, checker.tally().0 > 0))
}

/// A pipeline on a module, from a list such as `cse, func.func(canonicalize)`.
pub fn pipeline(passes: &str) -> Pipeline {
    Pipeline::parse(&CONTEXT, &format!("builtin.module({passes})")).expect("a valid pipeline")
}

/// Checks that passes keep the meaning of programs of a kind. `{seed}` in `passes` stands for a random number.
pub fn keeps_meaning(kind: Kind, passes: &str) {
    let (all, checked) = (Cell::new(0), Cell::new(0));
    for_all((programs(kind), 0..1000u32), |(program, seed)| {
        let (.., was_checked) = run_checked(&program.0, &pipeline(&passes.replace("{seed}", &seed.to_string())))?;
        all.set(all.get() + 1);
        checked.set(checked.get() + u32::from(was_checked));
        Ok(())
    });
    assert!(10 * checked.get() >= 9 * all.get(), "only {} of {} programs could be run", checked.get(), all.get());
}

/// Declares tests of the form `name: Kind, "passes";`.
macro_rules! keep_meaning {
    ($($name:ident: $kind:ident, $passes:expr;)*) => {$(
        #[test]
        fn $name() {
            $crate::harness::keeps_meaning($crate::generate::Kind::$kind, $passes);
        }
    )*};
}
pub(crate) use keep_meaning;
