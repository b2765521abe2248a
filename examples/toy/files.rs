//! Runs `toy-opt` on each file of `programs/`, with the flags and the checks in its comments.

fn main() {
    purlin::filetest::run_folder_with("toy/programs", env!("CARGO_BIN_EXE_toy-opt"))
}
