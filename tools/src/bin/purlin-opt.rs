//! Reads MLIR text, runs passes on it and prints it, with the flags of `mlir-opt`.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    purlin_driver::main("purlin-opt", purlin_tools::context())
}
