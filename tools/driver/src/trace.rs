//! `--debug-only` and `RUST_LOG`, and what a panic says.

use std::sync::Arc;

use purlin_ir::{Context, Diagnostic, Result};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::flags::Flags;

pub const HELP: &str = "Trace some of greedy-rewriter, dialect-conversion, dataflow, one-shot-analysis, value-bounds, \
                        analysis-manager and limit to standard error. RUST_LOG does so too";

fn log_filter() -> Option<String> {
    std::env::var("RUST_LOG").ok().filter(|text| !text.is_empty())
}

/// Whether the flags or `RUST_LOG` ask for any events.
pub fn is_wanted(flags: &Flags) -> bool {
    flags.is_set("debug") || flags.list("debug-only").next().is_some() || log_filter().is_some()
}

/// Sends the events that are asked for to standard error.
pub fn start(flags: &Flags) -> Result {
    if !is_wanted(flags) {
        return Ok(());
    }
    let mut targets = match log_filter() {
        Some(text) => text.parse().map_err(|error| Diagnostic::unlocated(format!("cannot read RUST_LOG: {error}")))?,
        None => Targets::new(),
    };
    targets = targets.with_targets(flags.list("debug-only").map(|name| (name, LevelFilter::TRACE)));
    if flags.is_set("debug") {
        targets = targets.with_default(LevelFilter::TRACE);
    }
    let lines = tracing_subscriber::fmt().with_writer(std::io::stderr).without_time().with_level(false);
    // A tool that has set up its own subscriber keeps it.
    _ = lines.with_max_level(LevelFilter::TRACE).finish().with(targets).try_init();
    Ok(())
}

/// A panic that unwinds becomes an error of the pipeline. One that aborts says the same here, before it does.
pub fn explain_panics(ctx: &Arc<Context>) {
    if cfg!(panic = "abort") {
        let (ctx, usual) = (ctx.clone(), std::panic::take_hook());
        std::panic::set_hook(Box::new(move |panic| {
            usual(panic);
            let activity = purlin_ir::Activity::current();
            if !activity.pass.is_empty() {
                crate::files::show(&ctx, &activity.panicked(panic.payload()));
            }
        }));
    }
}
