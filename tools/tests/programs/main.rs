//! Property tests on whole generated programs: each pass must keep what the interpreter sees.
//!
//! The seed is fresh, unless `CI` is set. For a long run:
//! `PURLIN_CASES=100000 PURLIN_SEED=7 cargo test --profile soak --test programs`.

mod affine;
mod bounds;
mod broken_passes;
mod bufferization;
mod control_flow;
mod dataflow;
mod declarations;
#[path = "../folders/mod.rs"]
mod folders;
mod fusion;
mod generate;
mod harness;
#[path = "../../../codegen/tests/linked/mod.rs"]
mod linked;
mod native;
mod passes;
mod pipes;
mod text;
mod tiles;
mod transform;
mod vectors;
