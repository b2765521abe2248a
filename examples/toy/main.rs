//! `toy-opt`: all of `purlin-opt`'s flags, for the toy dialect.

fn main() -> std::process::ExitCode {
    purlin::driver::main("toy-opt", toy::context())
}
