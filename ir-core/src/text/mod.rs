//! Reading and printing MLIR text.

pub mod function_syntax;
mod lexer;
mod parse;
mod print;

pub use lexer::Token;
pub use parse::*;
pub use print::*;

/// Where the token that starts at a byte ends.
pub(crate) fn token_end(text: &str, start: usize) -> usize {
    lexer::next_token(text, start).2
}
