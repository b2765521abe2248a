//! Reads MLIR text, runs passes on it and prints it, with the flags of `mlir-opt`.

#[cfg(target_os = "linux")]
#[global_allocator]
static HEAP: purlin_tools::Heap = purlin_tools::Heap::FOR_COMPILING;

fn main() -> std::process::ExitCode {
    purlin_driver::main("purlin-opt", purlin_tools::context())
}
