//! `--memory-chart`, which is here because it writes a file.

use std::path::PathBuf;

use purlin_driver::files::write_output;
use purlin_ir::bail;
use purlin_ir::pass::{PassDef, PassOptions, from_fn};

#[derive(PassOptions)]
struct ChartOptions {
    /// Where to write; --memory-chart=FILE.svg is short for this.
    file: Option<PathBuf>,
}

pub static MEMORY_CHART: PassDef = PassDef {
    name: "memory-chart",
    summary: "Draw the lifetimes of the buffers, as they stand at this point, to an SVG file",
    anchor: None,
    options: ChartOptions::DECLARED,
    build: |_, options| {
        let ChartOptions { file: Some(path) } = options.read()? else {
            bail!("'memory-chart' needs a file, as in --memory-chart=chart.svg");
        };
        from_fn(move |rw, op| {
            write_output(&path, |out| out.write_all(purlin_bufferization::memory_chart(rw, op).as_bytes()))
        })
    },
};
