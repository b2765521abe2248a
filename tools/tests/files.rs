//! Runs `purlin-opt` on each `.mlir` file under `tests/files`. `purlin-filetest` describes their comments.

fn main() {
    purlin_filetest::run_folder_with("tests/files", env!("CARGO_BIN_EXE_purlin-opt"))
}
