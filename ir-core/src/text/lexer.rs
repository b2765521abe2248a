//! Splits MLIR text into tokens.

/// The kind of a token. Keywords and builtin type names are [`Token::Word`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Token {
    /// `name`, `dialect.op`, `i32`.
    Word,
    /// `%name`.
    ValueName,
    /// `^name`.
    BlockName,
    /// `@name` or `@"name"`.
    SymbolName,
    /// `#name`.
    HashName,
    /// `!name`.
    BangName,
    /// Decimal or `0x` digits, with no sign.
    Integer,
    Float,
    String,
    LParen,
    RParen,
    LBracket,
    RBracket,
    LBrace,
    RBrace,
    Less,
    Greater,
    Comma,
    Colon,
    Equal,
    Arrow,
    Plus,
    Minus,
    Star,
    Slash,
    Question,
    Bar,
    Ellipsis,
    /// `{-#`.
    MetadataBegin,
    /// `#-}`.
    MetadataEnd,
    /// A string that its line does not close, or that has a bad escape.
    BadString,
    /// A character that starts no token.
    BadCharacter,
    End,
}

impl Token {
    /// What messages call this kind of token.
    pub fn describe(self) -> &'static str {
        match self {
            Token::Word => "a keyword",
            Token::ValueName => "a value such as %0",
            Token::BlockName => "a block name such as ^bb0",
            Token::SymbolName => "a symbol such as @name",
            Token::HashName => "a name that starts with '#'",
            Token::BangName => "a name that starts with '!'",
            Token::Integer => "an integer",
            Token::Float => "a float",
            Token::String => "a string",
            Token::LParen => "'('",
            Token::RParen => "')'",
            Token::LBracket => "'['",
            Token::RBracket => "']'",
            Token::LBrace => "'{'",
            Token::RBrace => "'}'",
            Token::Less => "'<'",
            Token::Greater => "'>'",
            Token::Comma => "','",
            Token::Colon => "':'",
            Token::Equal => "'='",
            Token::Arrow => "'->'",
            Token::Plus => "'+'",
            Token::Minus => "'-'",
            Token::Star => "'*'",
            Token::Slash => "'/'",
            Token::Question => "'?'",
            Token::Bar => "'|'",
            Token::Ellipsis => "'...'",
            Token::MetadataBegin => "'{-#'",
            Token::MetadataEnd => "'#-}'",
            Token::BadString => "a string that is not closed on its line or has an unknown escape",
            Token::BadCharacter => "a stray character",
            Token::End => "the end of the input",
        }
    }
}

const DIGIT: u8 = 1;
const HEX: u8 = 2;
const WORD_START: u8 = 4;
const WORD: u8 = 8;
/// What may follow `%`, `^`, `#` or `!`.
const SUFFIX: u8 = 16;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut at = 0;
    while at < 128 {
        let byte = at as u8;
        classes[at] = match byte {
            b'0'..=b'9' => DIGIT | WORD | SUFFIX,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => WORD_START | WORD | SUFFIX,
            b'$' | b'.' => WORD | SUFFIX,
            b'-' => SUFFIX,
            _ => 0,
        } | if byte.is_ascii_hexdigit() { HEX } else { 0 };
        at += 1;
    }
    classes
};

#[inline]
fn is(text: &[u8], at: usize, class: u8) -> bool {
    text.get(at).is_some_and(|&byte| CLASSES[byte as usize] & class != 0)
}

#[inline]
fn skip(text: &[u8], mut at: usize, class: u8) -> usize {
    while is(text, at, class) {
        at += 1;
    }
    at
}

/// Passes over spaces eight at a time, since deep nests are mostly indentation.
#[inline]
fn skip_indentation(text: &[u8], mut at: usize) -> usize {
    while let Some(chunk) = text[at..].first_chunk() {
        let spaces = (u64::from_le_bytes(*chunk) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() / 8;
        at += spaces as usize;
        if spaces < 8 {
            break;
        }
    }
    at
}

/// A name after its `%`, `^`, `#` or `!`.
#[inline(always)]
fn prefixed(text: &[u8], at: usize, token: Token) -> (Token, usize) {
    let end = if is(text, at, DIGIT) { skip(text, at + 1, DIGIT) } else { skip(text, at, SUFFIX) };
    (if end == at { Token::BadCharacter } else { token }, end)
}

/// Whether `text` is one [`Token::Word`], and so can be printed without quotes.
pub(crate) fn is_word(text: &str) -> bool {
    is(text.as_bytes(), 0, WORD_START) && skip(text.as_bytes(), 0, WORD) == text.len()
}

/// The first token at or after `start`, with its start and end offsets.
pub(crate) fn next_token(source: &str, mut start: usize) -> (Token, usize, usize) {
    let text = source.as_bytes();
    start += usize::from(text.get(start) == Some(&b' '));
    let first = loop {
        match text.get(start) {
            None => return (Token::End, text.len(), text.len()),
            Some(&byte) if byte > b'/' || byte == b'%' => break byte,
            Some(b' ' | b'\t' | b'\r' | 0) => start += 1,
            Some(b'\n') => start = skip_indentation(text, start + 1),
            Some(b'/') if text.get(start + 1) == Some(&b'/') => {
                start = memchr::memchr2(b'\n', b'\r', &text[start..]).map_or(text.len(), |length| start + length);
            }
            Some(&byte) => break byte,
        }
    };
    let next = start + 1;
    let follows = |rest: &[u8]| text[next..].starts_with(rest);
    let (token, end) = match first {
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => (Token::Word, skip(text, next, WORD)),
        b'%' => prefixed(text, next, Token::ValueName),
        b'^' => prefixed(text, next, Token::BlockName),
        b'#' if follows(b"-}") => (Token::MetadataEnd, next + 2),
        b'#' => prefixed(text, next, Token::HashName),
        b'!' => prefixed(text, next, Token::BangName),
        b'@' if follows(b"\"") => string(text, next + 1, Token::SymbolName),
        b'@' if is(text, next, WORD_START) => (Token::SymbolName, skip(text, next, WORD)),
        b'"' => string(text, next, Token::String),
        b'0' if follows(b"x") && is(text, next + 1, HEX) => (Token::Integer, skip(text, next + 1, HEX)),
        b'0'..=b'9' => number(text, next),
        b'(' => (Token::LParen, next),
        b')' => (Token::RParen, next),
        b'[' => (Token::LBracket, next),
        b']' => (Token::RBracket, next),
        b'{' if follows(b"-#") => (Token::MetadataBegin, next + 2),
        b'{' => (Token::LBrace, next),
        b'}' => (Token::RBrace, next),
        b'<' => (Token::Less, next),
        b'>' => (Token::Greater, next),
        b',' => (Token::Comma, next),
        b':' => (Token::Colon, next),
        b'=' => (Token::Equal, next),
        b'-' if follows(b">") => (Token::Arrow, next + 1),
        b'-' => (Token::Minus, next),
        b'+' => (Token::Plus, next),
        b'*' => (Token::Star, next),
        b'/' => (Token::Slash, next),
        b'?' => (Token::Question, next),
        b'|' => (Token::Bar, next),
        b'.' if follows(b"..") => (Token::Ellipsis, next + 2),
        _ => (Token::BadCharacter, (next..).find(|&end| source.is_char_boundary(end)).unwrap_or(next)),
    };
    (token, start, end)
}

fn number(text: &[u8], at: usize) -> (Token, usize) {
    let whole = skip(text, at, DIGIT);
    if text.get(whole) != Some(&b'.') {
        return (Token::Integer, whole);
    }
    let fraction = skip(text, whole + 1, DIGIT);
    let exponent = fraction + 1 + usize::from(matches!(text.get(fraction + 1), Some(b'+' | b'-')));
    let has_exponent = matches!(text.get(fraction), Some(b'e' | b'E')) && is(text, exponent, DIGIT);
    (Token::Float, if has_exponent { skip(text, exponent, DIGIT) } else { fraction })
}

/// Scans from just inside the opening quote to just past the closing one.
fn string(text: &[u8], mut at: usize, token: Token) -> (Token, usize) {
    while let Some(length) = memchr::memchr3(b'"', b'\\', b'\n', &text[at..]) {
        at += length + 1;
        match (text[at - 1], text.get(at)) {
            (b'"', _) => return (token, at),
            (b'\\', Some(b'"' | b'\\' | b'n' | b't')) => at += 1,
            (b'\\', _) if is(text, at, HEX) && is(text, at + 1, HEX) => at += 2,
            _ => return (Token::BadString, at - 1),
        }
    }
    (Token::BadString, text.len())
}
