//! What the parser remembers between types and attributes, and the aliases of a file.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::Parser;
use crate::text::{ExternalResources, Token};
use crate::{Attr, Diagnostic, Limit, Location, MAX_NESTING, Name, Resource, Result, Type, did_you_mean};

/// Something already read, with the levels of nesting that it stands for wherever it is used again.
#[derive(Clone, Copy)]
pub(super) struct Remembered<T> {
    value: T,
    height: usize,
    /// The length of its text with each alias spelled out.
    size: usize,
}

/// The bytes that one attribute of a small file may take when its shared parts are spelled out. Past it, the file is refused.
const EXPANDED_SIZE: Limit = Limit::new("expanded-size", 1 << 26);

/// The most bytes that one type or attribute of a file may stand for. Sharing could otherwise double it with each line.
pub fn most_expanded_size(file_size: usize) -> usize {
    EXPANDED_SIZE.get().max(file_size.saturating_mul(32))
}

/// Things by their text, since a file spells the same few over and over.
type Spellings<'a, T> = FxHashMap<&'a [u8], Remembered<T>>;

/// The longest text that is looked up before it is read.
const LONGEST_SPELLING: usize = 300;

/// The aliases that a file has defined. Keys include the `#` or `!`.
#[derive(Clone, Default)]
pub(super) struct Aliases {
    pub attrs: FxHashMap<Box<str>, Remembered<Attr>>,
    pub types: FxHashMap<Box<str>, Remembered<Type>>,
}

/// What the parsers of all parts of a file add to.
#[derive(Default)]
pub(super) struct FileState {
    pub distinct: FxHashMap<u64, Attr>,
    pub resources: FxHashMap<Name, Resource>,
    /// The bytes of all numbers that `dense` constants have spelled in decimal.
    literal_bytes: usize,
}

impl FileState {
    /// Counts the bytes of one more constant, and returns those of all.
    pub fn add_literal(&mut self, bytes: usize) -> usize {
        self.literal_bytes = self.literal_bytes.saturating_add(bytes);
        self.literal_bytes
    }
}

#[derive(Default)]
pub(crate) struct BuiltinState<'a> {
    pub(super) aliases: Arc<Aliases>,
    pub(super) file: Arc<Mutex<FileState>>,
    pub(super) shaped_types: Spellings<'a, Type>,
    pub(super) dictionaries: Spellings<'a, Attr>,
    pub(super) locations: Spellings<'a, Location>,
    pub(super) external_resources: ExternalResources,
    /// The greatest depth reached inside the innermost [`Parser::remember`].
    deepest: usize,
    /// The sum of the sizes of all that has been reused.
    reused_size: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn file_state(&self) -> MutexGuard<'_, FileState> {
        self.builtin.file.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// [`Parser::nested`] for the parts of a type or an attribute.
    pub(super) fn part<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.builtin.deepest = self.builtin.deepest.max(self.depth + 1);
        self.nested(read)
    }

    pub(super) fn remember<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Remembered<T>> {
        let outer = std::mem::replace(&mut self.builtin.deepest, self.depth);
        let (start, reused_before) = (self.offset(), self.builtin.reused_size);
        let value = read(self)?;
        let size = self.previous_end() - start
            + (std::mem::replace(&mut self.builtin.reused_size, reused_before) - reused_before);
        self.check_expansion(size, "with its aliases spelled out, what ends here takes")?;
        let height = self.builtin.deepest - self.depth;
        self.builtin.deepest = self.builtin.deepest.max(outer);
        Ok(Remembered { value, height, size })
    }

    pub(super) fn check_expansion(&self, size: usize, what: &str) -> Result {
        let most = most_expanded_size(self.text.len());
        if size > most { Err(self.error(format!("{what} more than {most} bytes"))) } else { Ok(()) }
    }

    /// Counts the nesting of what is reused, or a chain of aliases could build a type of any depth.
    pub(super) fn reuse<T>(&mut self, known: Remembered<T>) -> Result<T> {
        if self.depth + known.height > MAX_NESTING {
            return Err(self.error(format!("with its aliases, the input nests more than {MAX_NESTING} levels deep")));
        }
        self.builtin.deepest = self.builtin.deepest.max(self.depth + known.height);
        self.builtin.reused_size = self.builtin.reused_size.saturating_add(known.size);
        Ok(known.value)
    }

    /// Reads something that ends with its closing bracket, unless the same text was read before.
    #[inline]
    pub(super) fn read_once<T: Copy>(
        &mut self,
        brackets: [u8; 2],
        spellings: impl for<'s> Fn(&'s mut BuiltinState<'a>) -> &'s mut Spellings<'a, T>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let text = self.text_to_closing(brackets);
        let end = self.offset() + text.len();
        if let Some(&known) = spellings(&mut self.builtin).get(text) {
            self.reset_to(end);
            return self.reuse(known);
        }
        let known = self.remember(read)?;
        if self.previous_end() == end {
            spellings(&mut self.builtin).insert(text, known);
        }
        self.reuse(known)
    }

    /// A guess at the text up to the bracket that closes the first one. A wrong guess is only never found.
    fn text_to_closing(&self, [open, close]: [u8; 2]) -> &'a [u8] {
        let rest = &self.text.as_bytes()[self.offset()..];
        let (window, mut depth) = (&rest[..rest.len().min(LONGEST_SPELLING)], 0);
        for at in memchr::memchr2_iter(open, close, window).filter(|&at| !window[..=at].ends_with(b"->")) {
            depth += if window[at] == open { 1 } else { -1 };
            if depth == 0 {
                return &rest[..=at];
            }
        }
        &[]
    }

    /// The attribute of the alias `name`, which is spelled at `offset`.
    pub(super) fn attr_alias(&mut self, name: &str, offset: usize) -> Result<Attr> {
        match self.builtin.aliases.attrs.get(name) {
            Some(&known) => self.reuse(known),
            None => Err(self.undefined_alias(name, offset, self.builtin.aliases.attrs.keys())),
        }
    }

    /// The type of the alias `name`, which is spelled at `offset`.
    pub(super) fn type_alias(&mut self, name: &str, offset: usize) -> Result<Type> {
        match self.builtin.aliases.types.get(name) {
            Some(&known) => self.reuse(known),
            None => Err(self.undefined_alias(name, offset, self.builtin.aliases.types.keys())),
        }
    }

    fn undefined_alias<'n>(&self, name: &str, offset: usize, known: impl Iterator<Item = &'n Box<str>>) -> Diagnostic {
        let mut known: Vec<&str> = known.map(|name| &**name).collect();
        known.sort_unstable();
        let hint = did_you_mean(name, known);
        Diagnostic::error(self.location_of(offset), format!("the alias '{name}' is not defined{hint}"))
    }

    /// Reads `#name = attribute` or `!name = type`.
    pub(crate) fn alias_definition(&mut self) -> Result {
        let (name, is_type) = (self.spelling(), self.at(Token::BangName));
        if self.builtin.aliases.attrs.contains_key(name) || self.builtin.aliases.types.contains_key(name) {
            return Err(self.error(format!("the alias '{name}' is defined twice")));
        }
        if name.contains('.') {
            return Err(self.error(format!("'{name}' cannot be an alias: names with a '.' belong to dialects")));
        }
        self.bump();
        self.expect(Token::Equal)?;
        if is_type {
            let ty = self.remember(Self::ty)?;
            Arc::make_mut(&mut self.builtin.aliases).types.insert(name.into(), ty);
        } else {
            let attr = self.remember(Self::attr)?;
            Arc::make_mut(&mut self.builtin.aliases).attrs.insert(name.into(), attr);
        }
        Ok(())
    }
}
