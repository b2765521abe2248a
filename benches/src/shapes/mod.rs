//! Programs of any size. Each has up to about ten ops for each unit of its size.

mod affine;
mod memory;
mod scalars;
mod tensors;

pub use affine::*;
pub use memory::*;
pub use scalars::*;
pub use tensors::*;

fn each(count: usize, line: impl FnMut(usize) -> String) -> String {
    (0..count).map(line).map(|line| line + "\n").collect()
}

fn list(count: usize, item: impl FnMut(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}
