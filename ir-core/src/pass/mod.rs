//! Passes, their options, and pipelines of them.

mod options;
mod pipeline;
mod streaming;
mod text;

pub use options::{OptionValue, Options, PassOption, PassOptions};
pub use pipeline::{Observer, Pipeline};
pub use purlin_macros::PassOptions;
pub use streaming::Streamed;

use crate::{Context, Op, Result, Rewriter};

/// A transformation of one op and what it holds. Any closure of the shape of [`Pass::run`] is one.
pub trait Pass: Send + Sync {
    /// Runs on a valid op, and leaves it valid unless it fails. An error with no location is shown at the op.
    fn run(&self, rw: &mut Rewriter, op: Op) -> Result;

    /// Whether the pass looks outside its op only to follow symbol references. Then it may run on many ops at once.
    fn is_local(&self) -> bool {
        false
    }

    /// Whether, on a module, the pass changes each function by itself: it adds and erases no op of the module, and sees
    /// other symbols only through a symbol table, without what their regions hold. Then it may run on parts of a module.
    fn is_per_function(&self) -> bool {
        false
    }
}

struct Local<F> {
    run: F,
    is_per_function: bool,
}

impl<F: Fn(&mut Rewriter, Op) -> Result + Send + Sync> Pass for Local<F> {
    fn run(&self, rw: &mut Rewriter, op: Op) -> Result {
        (self.run)(rw, op)
    }

    fn is_local(&self) -> bool {
        true
    }

    fn is_per_function(&self) -> bool {
        self.is_per_function
    }
}

/// Like [`from_fn`], for a pass of which [`Pass::is_local`] holds.
pub fn from_local_fn(run: impl Fn(&mut Rewriter, Op) -> Result + Send + Sync + 'static) -> Result<Box<dyn Pass>> {
    Ok(Box::new(Local { run, is_per_function: false }))
}

/// Like [`from_fn`], for a pass of which both [`Pass::is_local`] and [`Pass::is_per_function`] hold.
pub fn per_function(run: impl Fn(&mut Rewriter, Op) -> Result + Send + Sync + 'static) -> Result<Box<dyn Pass>> {
    Ok(Box::new(Local { run, is_per_function: true }))
}

impl<F: Fn(&mut Rewriter, Op) -> Result + Send + Sync> Pass for F {
    fn run(&self, rw: &mut Rewriter, op: Op) -> Result {
        self(rw, op)
    }
}

/// Boxes a closure as a pass, which tells the compiler the closure's parameter types.
pub fn from_fn(run: impl Fn(&mut Rewriter, Op) -> Result + Send + Sync + 'static) -> Result<Box<dyn Pass>> {
    Ok(Box::new(run))
}

/// What pipelines and `--help` know of a pass. Declare it as a `static`, and give it to [`Context::register_pass`].
#[derive(Debug)]
pub struct PassDef {
    /// The name on the command line, without dashes in front.
    pub name: &'static str,
    /// One line for `--help`.
    pub summary: &'static str,
    /// The only op that the pass runs on, such as `func.func`; `None` for any op.
    pub anchor: Option<&'static str>,
    /// The options that it takes: [`PassOptions::DECLARED`] of the struct that holds them.
    pub options: &'static [PassOption],
    /// Reads the options and prepares whatever all runs share.
    pub build: fn(&Context, &Options) -> Result<Box<dyn Pass>>,
}
