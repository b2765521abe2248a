//! Reads MLIR text, runs passes on it and prints it, with the flags of `mlir-opt`.

fn main() -> std::process::ExitCode {
    purlin_tools::use_huge_pages();
    purlin_driver::main("purlin-opt", purlin_tools::context())
}
