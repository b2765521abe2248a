//! The token-level vocabulary of [`Parser`]: punctuation, keywords, numbers, strings and lists.

use std::borrow::Cow;
use std::ops::Range;

use super::BuiltinState;
use crate::text::lexer::{Token, next_token};
use crate::{Context, Diagnostic, Location, MAX_NESTING, Name, Result, SourceId};

/// Reads types, attributes and the tokens around them, with one token of lookahead.
///
/// `eat*` and `optional_*` consume nothing when the text is something else. All other readers fail.
pub struct Parser<'a> {
    /// The context that types and attributes are interned in.
    pub ctx: &'a Context,
    pub(super) source: SourceId,
    /// The source up to the end of the part being read.
    pub(crate) text: &'a str,
    token: Token,
    start: usize,
    end: usize,
    previous_end: usize,
    pub(crate) depth: usize,
    pub(crate) builtin: BuiltinState<'a>,
}

impl<'a> Parser<'a> {
    /// A parser of a byte range of a source file.
    pub fn new(ctx: &'a Context, source: SourceId, range: Range<usize>) -> Self {
        let text = &source.text(ctx)[..range.end];
        let builtin = BuiltinState::default();
        let mut parser =
            Self { ctx, source, text, token: Token::End, start: 0, end: 0, previous_end: 0, depth: 0, builtin };
        parser.reset_to(text.len() - text[range.start..].trim_start_matches('\u{feff}').len());
        parser
    }

    /// The kind of the next token.
    #[inline]
    pub fn peek(&self) -> Token {
        self.token
    }

    /// Whether the next token is of this kind.
    #[inline]
    pub fn at(&self, token: Token) -> bool {
        self.token == token
    }

    /// The text of the next token.
    #[inline]
    pub fn spelling(&self) -> &'a str {
        &self.text[self.start..self.end]
    }

    /// The byte offset of the next token.
    #[inline]
    pub fn offset(&self) -> usize {
        self.start
    }

    /// The byte offset just past the last consumed token.
    pub(crate) fn previous_end(&self) -> usize {
        self.previous_end
    }

    /// Goes on reading at a byte offset, which may be inside the next token.
    #[inline]
    pub(crate) fn reset_to(&mut self, offset: usize) {
        self.previous_end = offset;
        (self.token, self.start, self.end) = next_token(self.text, offset);
    }

    /// Consumes the next token and returns its text.
    #[inline]
    pub fn bump(&mut self) -> &'a str {
        let spelling = self.spelling();
        self.reset_to(self.end);
        spelling
    }

    /// The location of the next token.
    pub fn here(&self) -> Location {
        self.location_of(self.start)
    }

    /// The location of a byte offset.
    pub fn location_of(&self, offset: usize) -> Location {
        self.source.location(offset)
    }

    /// What messages call the next token.
    pub fn found(&self) -> String {
        match self.token {
            Token::End | Token::BadString => self.token.describe().to_owned(),
            _ if self.end - self.start > 40 => format!("'{}...'", self.spelling().chars().take(40).collect::<String>()),
            _ => format!("'{}'", self.spelling()),
        }
    }

    /// An error at the next token.
    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.here(), message)
    }

    /// "expected `what`, found ...". If the next token is on a later line, it points at where `what` is missing.
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        let missing = !matches!(self.token, Token::BadString | Token::BadCharacter)
            && self.text[self.previous_end..self.start].contains('\n')
            && self.previous_end > 0;
        let at = if missing { self.previous_end } else { self.start };
        Diagnostic::error(self.location_of(at), format!("expected {what}, found {}", self.found()))
    }

    /// Consumes the next token if it is of this kind.
    #[inline]
    pub fn eat(&mut self, token: Token) -> bool {
        let found = self.token == token;
        if found {
            self.reset_to(self.end);
        }
        found
    }

    /// Consumes a token of this kind and returns its text.
    #[inline]
    pub fn expect(&mut self, token: Token) -> Result<&'a str> {
        if self.at(token) { Ok(self.bump()) } else { Err(self.expected(token.describe())) }
    }

    /// Consumes a token of this kind and returns its length.
    #[inline]
    pub(super) fn expect_length(&mut self, token: Token) -> Result<usize> {
        let length = self.end - self.start;
        if self.eat(token) { Ok(length) } else { Err(self.expected(token.describe())) }
    }

    /// Whether the next token is this keyword.
    #[inline]
    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.token == Token::Word && &self.text.as_bytes()[self.start..self.end] == keyword.as_bytes()
    }

    /// Consumes the next token if it is this keyword.
    #[inline]
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.eat(Token::Word)
    }

    /// Consumes this keyword.
    pub fn expect_keyword(&mut self, keyword: &str) -> Result {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.expected(&format!("'{keyword}'"))) }
    }

    /// Reads a decimal or hexadecimal integer with no sign.
    pub fn unsigned(&mut self) -> Result<u64> {
        let at = self.here();
        let digits = self.expect(Token::Integer)?;
        let value = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16));
        value.map_err(|_| Diagnostic::error(at, "this integer does not fit in 64 bits"))
    }

    /// Reads an integer with an optional minus sign.
    pub fn integer(&mut self) -> Result<i64> {
        let at = self.here();
        let sign = if self.eat(Token::Minus) { -1 } else { 1 };
        let value = sign * i128::from(self.unsigned()?);
        value.try_into().map_err(|_| Diagnostic::error(at, "this integer does not fit in 64 signed bits"))
    }

    /// Reads a string literal, with its escapes resolved.
    pub fn string_bytes(&mut self) -> Result<Cow<'a, [u8]>> {
        self.expect(Token::String).map(unescape)
    }

    /// Reads a string literal that is UTF-8.
    pub fn string(&mut self) -> Result<Name> {
        let at = self.here();
        let bytes = self.string_bytes()?;
        self.intern_name(&bytes, at)
    }

    /// Reads a keyword or a string literal.
    pub fn keyword_or_string(&mut self) -> Result<Name> {
        match self.token {
            Token::Word => Ok(self.ctx.name(self.bump())),
            Token::String => self.string(),
            _ => Err(self.expected("a name or a string")),
        }
    }

    /// Reads `@name` or `@"name"`.
    pub fn symbol_name(&mut self) -> Result<Name> {
        let at = self.here();
        match &self.expect(Token::SymbolName)?[1..] {
            quoted if quoted.starts_with('"') => self.intern_name(&unescape(quoted), at),
            bare => Ok(self.ctx.name(bare)),
        }
    }

    fn intern_name(&self, bytes: &[u8], at: Location) -> Result<Name> {
        let text = str::from_utf8(bytes).map_err(|_| Diagnostic::error(at, "expected a name in UTF-8"))?;
        Ok(self.ctx.name(text))
    }

    /// Runs `read` one level deeper, and refuses to pass [`MAX_NESTING`].
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend()?;
        let result = crate::with_stack(|| read(self));
        self.depth -= 1;
        result
    }

    pub(crate) fn descend(&mut self) -> Result {
        if self.depth >= MAX_NESTING {
            return Err(self.error(format!("the input nests more than {MAX_NESTING} levels deep")));
        }
        self.depth += 1;
        Ok(())
    }
}

/// Comma-separated lists, for both [`Parser`] and the parser of ops.
pub trait ParseLists<'a>: Sized {
    /// The token stream.
    fn tokens(&mut self) -> &mut Parser<'a>;

    /// Reads one or more items with commas between them.
    fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Result) -> Result {
        item(self)?;
        while self.tokens().eat(Token::Comma) {
            item(self)?;
        }
        Ok(())
    }

    /// Reads `open`, any number of items with commas between them, and the bracket that closes `open`.
    fn delimited(&mut self, open: Token, item: impl FnMut(&mut Self) -> Result) -> Result {
        let close = match open {
            Token::LParen => Token::RParen,
            Token::LBracket => Token::RBracket,
            Token::LBrace => Token::RBrace,
            _ => Token::Greater,
        };
        self.tokens().expect(open)?;
        if !self.tokens().at(close) {
            self.separated(item)?;
        }
        if self.tokens().eat(close) {
            Ok(())
        } else {
            Err(self.tokens().expected(&format!("',' or {}", close.describe())))
        }
    }

    /// Like [`ParseLists::delimited`], and collects the items.
    fn list<T, C: Default + Extend<T>>(
        &mut self,
        open: Token,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<C> {
        let mut items = C::default();
        self.delimited(open, |parser| item(parser).map(|item| items.extend([item])))?;
        Ok(items)
    }
}

impl<'a> ParseLists<'a> for Parser<'a> {
    fn tokens(&mut self) -> &mut Parser<'a> {
        self
    }
}

/// The lexer has checked the quotes and the escapes.
fn unescape(literal: &str) -> Cow<'_, [u8]> {
    let mut rest = &literal.as_bytes()[1..literal.len() - 1];
    let mut bytes = Vec::new();
    while let Some(at) = memchr::memchr(b'\\', rest) {
        let nibble = |offset: usize| char::from(rest[at + offset]).to_digit(16).unwrap_or(0) as u8;
        let (byte, length) = match rest[at + 1] {
            b'n' => (b'\n', 2),
            b't' => (b'\t', 2),
            plain @ (b'"' | b'\\') => (plain, 2),
            _ => (nibble(1) << 4 | nibble(2), 3),
        };
        bytes.extend_from_slice(&rest[..at]);
        bytes.push(byte);
        rest = &rest[at + length..];
    }
    if bytes.is_empty() {
        return Cow::Borrowed(rest);
    }
    bytes.extend_from_slice(rest);
    Cow::Owned(bytes)
}
