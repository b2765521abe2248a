//! Reading and printing MLIR text.

pub mod function_syntax;
mod lexer;
mod parse;
mod print;

pub use lexer::Token;
pub use parse::*;
pub use print::*;
