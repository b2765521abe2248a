//! Reading and printing MLIR text.

mod lexer;
mod parse;
mod print;

pub use lexer::Token;
pub use parse::*;
pub use print::*;
