//! Tests of MLIR files that hold their own flags, checks and expected diagnostics, as under LLVM's `lit`.
//!
//! Put the files under `tests/files/`, and this in `main` of `tests/files.rs`, with `harness = false` in its `[[test]]` table:
//!
//! ```no_run
//! purlin_filetest::run_folder("tests/files", |ctx| {
//!     // Register your dialects and passes here.
//! })
//! ```
//!
//! [`run_folder`] runs the passes in the test's own process, and [`run_folder_with`] runs a tool instead.
//! [`Applied`] tests a transformation that is no pass.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `// RUN: flags` | Run with these flags; double quotes keep an argument together. Each run must succeed and pass all checks |
//! | `// CHECK: text` | The text is in the output, after the previous match |
//! | `// CHECK-NEXT: text`, `// CHECK-SAME: text` | The text is on the next line, or on the same one |
//! | `// CHECK-NOT: text` | The text is not between the previous match and the next |
//! | `// CHECK-DAG: text` | As `CHECK`, but a run of these may match in any order |
//! | `// CHECK-COUNT-3: text` | As three lines of `CHECK` |
//! | `// CHECK-LABEL: text` | As `CHECK`, and the checks before it must match before it |
//! | `// expected-error @+1 {{text}}` | With `--verify-diagnostics`; likewise for warnings, remarks and notes |
//!
//! In a check, `{{a.*b}}` is a regular expression. `[[NAME:a.*b]]` also captures what it matched, and `[[NAME]]`
//! stands for that in later checks. A run of blanks matches any other.
//!
//! ```
//! let checks = "// CHECK: %[[SUM:.*]] = add\n// CHECK-NEXT: return %[[SUM]]";
//! assert!(purlin_filetest::check_output(checks, "%0 = add\nreturn %0").is_ok());
//! assert!(purlin_filetest::check_output(checks, "%0 = add\nreturn %1").is_err());
//! ```

mod checks;
mod expectations;
#[cfg(feature = "harness")]
mod harness;
mod in_process;
mod step;

use std::ops::Range;

pub use checks::check_output;
pub use expectations::check_expected_diagnostics;
#[cfg(feature = "harness")]
pub use harness::{run_folder, run_folder_with, run_folders_with};
pub use in_process::run_with_flags;
pub use step::Applied;

/// The parts of a text under `--split-input-file`: the ranges between markers. A longer line of dashes is not a marker.
pub fn split_input(text: &str, marker: Option<&str>) -> Vec<Range<usize>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, marker) in marker.into_iter().flat_map(|marker| text.match_indices(marker)) {
        if !text[at + marker.len()..].starts_with('-') {
            parts.push(start..at);
            start = at + marker.len();
        }
    }
    parts.push(start..text.len());
    parts
}
