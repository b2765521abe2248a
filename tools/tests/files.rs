//! Runs `purlin-opt` on the file tests of all crates, which adds the check by running to what each crate does with its
//! own. `purlin-filetest` describes their comments.

mod folders;

fn main() {
    purlin_filetest::run_folders_with(&folders::of_file_tests(), env!("CARGO_BIN_EXE_purlin-opt"))
}
