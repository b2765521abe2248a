//! `--memory-chart`, which is here because it writes a file.

use std::path::PathBuf;

use purlin_driver::files::write_output;
use purlin_ir::ensure;
use purlin_ir::pass::{PassDef, PassOption, from_fn};

pub static MEMORY_CHART: PassDef = PassDef {
    name: "memory-chart",
    summary: "Draw the lifetimes of the buffers, as they stand at this point, to an SVG file",
    anchor: None,
    options: &[PassOption::new("file", "", "Where to write; --memory-chart=FILE.svg is short for this")],
    build: |_, options| {
        ensure!(options.is_given("file"), "'memory-chart' needs a file, as in --memory-chart=chart.svg");
        let path = PathBuf::from(options.text("file"));
        from_fn(move |rw, op| {
            write_output(&path, |out| out.write_all(purlin_bufferization::memory_chart(rw, op).as_bytes()))
        })
    },
};
