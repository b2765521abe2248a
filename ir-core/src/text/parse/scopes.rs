//! The names of values and blocks that are in scope, and those that were used before their definition.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{OpParser, Parser};
use crate::storage::Handle;
use crate::text::lexer::{Token, next_token};
use crate::{Block, Diagnostic, Result, Type, Value, Values, did_you_mean};

/// `%name` or `%name#2` as it stands in the text. [`OpParser::resolve`] turns it into a value once its type is known.
#[derive(Clone, Copy, Debug)]
pub struct OperandRef {
    pub(super) start: usize,
    pub(super) len: u32,
    number: u32,
}

impl OperandRef {
    #[inline]
    fn spelling(self, text: &str) -> &[u8] {
        &text.as_bytes()[self.start..][..self.len as usize]
    }

    /// A name of up to eight bytes after its `%` is its own key. That of a longer one is a hash with [`LONG_NAME`] set.
    #[inline]
    fn key(self, text: &str) -> u64 {
        let length = self.len as usize - 1;
        if length > 8 {
            return FxBuildHasher.hash_one(self.spelling(text)) | LONG_NAME;
        }
        match text.as_bytes()[self.start + 1..].first_chunk() {
            Some(bytes) => u64::from_le_bytes(*bytes) & u64::MAX >> (64 - 8 * length),
            None => self.spelling(text)[1..].iter().rfold(0, |key, byte| key << 8 | u64::from(*byte)),
        }
    }
}

/// Names are ASCII, so no short one has this bit in its key.
const LONG_NAME: u64 = 1 << 63;

/// The table looks at both ends of a hash, and names often differ in one byte only.
#[inline]
fn hash(key: u64) -> u64 {
    let product = u128::from(key) * 0x9E37_79B9_7F4A_7C15;
    (product >> 64) as u64 ^ product as u64
}

impl<'a> Parser<'a> {
    /// Reads `%name` or `%name#2`.
    #[inline]
    pub fn operand(&mut self) -> Result<OperandRef> {
        let mut operand = self.value_name()?;
        if self.at(Token::HashName) {
            operand.number =
                self.spelling()[1..].parse().map_err(|_| self.error("expected a result number after '#'"))?;
            self.bump();
        }
        Ok(operand)
    }

    /// Whether a new line starts with `%a, %b:2 =`. Those are the results of the next op, and no operands of this one.
    pub(super) fn is_at_next_op(&self) -> bool {
        if !self.at(Token::ValueName) || !self.text.as_bytes()[self.previous_end()..self.offset()].contains(&b'\n') {
            return false;
        }
        let after = |end: usize| next_token(self.text, end);
        let mut tokens = std::iter::successors(Some(after(self.offset())), |(_, _, end)| Some(after(*end)));
        let is_in_names = |token| matches!(token, Token::ValueName | Token::Comma | Token::Colon | Token::Integer);
        let mut previous = Token::Comma;
        let end = tokens.find(|&(token, ..)| {
            let follows_a_comma = std::mem::replace(&mut previous, token) == Token::Comma;
            !is_in_names(token) || token == Token::ValueName && !follows_a_comma
        });
        end.is_some_and(|(token, ..)| token == Token::Equal)
    }

    /// Reads `%name`, where a value is defined.
    #[inline]
    pub fn value_name(&mut self) -> Result<OperandRef> {
        let start = self.offset();
        Ok(OperandRef { start, len: self.expect_length(Token::ValueName)? as u32, number: 0 })
    }

    /// The name and the result number of an operand; equal ones mean the same value.
    #[inline]
    pub fn operand_key(&self, operand: OperandRef) -> (&'a str, u32) {
        (&self.text[operand.start..operand.start + operand.len as usize], operand.number)
    }

    /// Where an operand is written.
    pub fn operand_location(&self, operand: OperandRef) -> crate::Location {
        self.location_of(operand.start)
    }
}

/// Values with consecutive handles that share a name.
#[derive(Clone, Copy)]
struct Definition {
    first: Value,
    count: u32,
    name: OperandRef,
    key: u64,
}

struct BlockEntry {
    block: Block,
    /// Where the block was first named, until it is defined.
    undefined_at: Option<usize>,
}

#[derive(Default)]
pub(super) struct Scopes<'a> {
    /// The names in scope, in the order of definition.
    defined: Vec<Definition>,
    /// Positions in `defined`, by name. They are small, so that the table of a huge function stays in the cache.
    positions: HashTable<u32>,
    /// For each open region: where its names start in `defined`, and its blocks.
    regions: Vec<(usize, FxHashMap<&'a str, BlockEntry>)>,
    /// The emptied table of a small region, for the next one.
    spare_blocks: FxHashMap<&'a str, BlockEntry>,
    /// Stand-ins for values that are not defined yet, with their first use.
    forward: FxHashMap<(&'a str, u32), (Value, OperandRef)>,
    /// The detached block whose arguments the stand-ins are.
    stand_ins: Option<Block>,
}

impl Scopes<'_> {
    #[inline]
    fn find(&self, text: &str, name: OperandRef, key: u64) -> Option<&Definition> {
        let definition = |position: &u32| &self.defined[*position as usize];
        let is_named = |known: &Definition| {
            known.key == key && (key & LONG_NAME == 0 || known.name.spelling(text) == name.spelling(text))
        };
        self.positions.find(hash(key), |at| is_named(definition(at))).map(definition)
    }

    #[inline]
    fn add(&mut self, definition: Definition) {
        let hash_at = |position: &u32| hash(self.defined[*position as usize].key);
        let count = self.defined.len() as u32;
        // Growing by itself, the table would read the names in no order, and miss the cache for each.
        if self.positions.len() == self.positions.capacity() {
            self.positions = HashTable::with_capacity(2 * self.defined.len() + 16);
            (0..count).for_each(|position| _ = self.positions.insert_unique(hash_at(&position), position, hash_at));
        }
        self.positions.insert_unique(hash(definition.key), count, hash_at);
        self.defined.push(definition);
    }
}

impl OpParser<'_> {
    /// The value that an operand names, which must have this type.
    pub fn resolve(&mut self, operand: OperandRef, ty: Type) -> Result<Value> {
        let (value, typed_at) = match self.scopes.find(self.text, operand, operand.key(self.text)) {
            Some(known) if operand.number < known.count => (known.first.plus(operand.number as usize), known.name),
            Some(known) => {
                let (name, number) = self.operand_key(operand);
                let message = format!("{name} has {} results, so there is no {name}#{number}", known.count);
                return Err(Diagnostic::error(self.operand_location(operand), message));
            }
            None => {
                let block = *self.scopes.stand_ins.get_or_insert_with(|| self.rw.new_detached_block(&[]));
                let key = self.operand_key(operand);
                *self.scopes.forward.entry(key).or_insert_with(|| (self.rw.add_argument(block, ty), operand))
            }
        };
        let actual = value.ty(&self.rw);
        if actual != ty {
            let (name, _) = self.operand_key(operand);
            let message =
                format!("expected {name} to be {}, but it is {}", ty.display(self.ctx), actual.display(self.ctx));
            let error = Diagnostic::error(self.operand_location(operand), message);
            return Err(error.with_note(self.operand_location(typed_at), "it got its type here"));
        }
        Ok(value)
    }

    /// Resolves operands that have one type each.
    pub fn resolve_all(&mut self, operands: &[OperandRef], types: &[Type]) -> Result<Values> {
        if operands.len() != types.len() {
            let message = format!("expected {} types, one per operand, found {}", operands.len(), types.len());
            return Err(Diagnostic::error(
                self.location_of(operands.first().map_or(self.previous_end(), |first| first.start)),
                message,
            ));
        }
        let mut values = Values::new();
        for (operand, ty) in operands.iter().zip(types) {
            values.push(self.resolve(*operand, *ty)?);
        }
        Ok(values)
    }

    /// Resolves operands that all have one type.
    pub fn resolve_as(&mut self, operands: &[OperandRef], ty: Type) -> Result<Values> {
        operands.iter().map(|operand| self.resolve(*operand, ty)).collect()
    }

    /// Names `count` values with consecutive handles.
    pub(super) fn define(&mut self, name: OperandRef, first: Value, count: u32) -> Result {
        let key = name.key(self.text);
        if let Some(earlier) = self.scopes.find(self.text, name, key) {
            let message = format!("{} is defined twice", self.operand_key(name).0);
            let error = Diagnostic::error(self.operand_location(name), message);
            return Err(error.with_note(self.operand_location(earlier.name), "first defined here"));
        }
        self.scopes.add(Definition { first, count, name, key });
        for number in 0..if self.scopes.forward.is_empty() { 0 } else { count } {
            let (key, _) = self.operand_key(name);
            let Some((stand_in, first_use)) = self.scopes.forward.remove(&(key, number)) else { continue };
            let value = first.plus(number as usize);
            let (used, defined) = (stand_in.ty(&self.rw), value.ty(&self.rw));
            if used != defined {
                let message =
                    format!("{key} is {}, but was used as {}", defined.display(self.ctx), used.display(self.ctx));
                let error = Diagnostic::error(self.operand_location(name), message);
                return Err(error.with_note(self.operand_location(first_use), "used here"));
            }
            self.rw.replace_all_uses(stand_in, value);
        }
        Ok(())
    }

    /// Reads `^name`.
    pub fn successor(&mut self) -> Result<Block> {
        self.block_entry().map(|entry| entry.block)
    }

    /// Reads the `^name` that starts a block.
    pub(super) fn block_label(&mut self) -> Result<Block> {
        let (at, name) = (self.here(), self.spelling());
        let entry = self.block_entry()?;
        let first = entry.undefined_at.take().map(|_| entry.block);
        first.ok_or_else(|| Diagnostic::error(at, format!("block {name} is defined twice")))
    }

    fn block_entry(&mut self) -> Result<&mut BlockEntry> {
        let (offset, name) = (self.offset(), self.expect(Token::BlockName)?);
        let (_, blocks) = self.scopes.regions.last_mut().expect("a region is open");
        let new = || BlockEntry { block: self.rw.new_detached_block(&[]), undefined_at: Some(offset) };
        Ok(blocks.entry(name).or_insert_with(new))
    }

    pub(super) fn open_scope(&mut self) {
        self.scopes.regions.push((self.scopes.defined.len(), std::mem::take(&mut self.scopes.spare_blocks)));
    }

    pub(super) fn close_scope(&mut self) -> Result {
        let (first, mut blocks) = self.scopes.regions.pop().expect("a region is open");
        if let Some((offset, name)) = blocks.iter().filter_map(|(name, entry)| Some((entry.undefined_at?, name))).min()
        {
            return Err(Diagnostic::error(self.location_of(offset), format!("this region has no block {name}")));
        }
        if blocks.len() < 4 {
            blocks.clear();
            self.scopes.spare_blocks = blocks;
        }
        let Scopes { defined, positions, .. } = &mut self.scopes;
        // Emptying the whole table is quicker, unless an earlier region has left it far larger than this one needs.
        if first == 0 && positions.capacity() < 64 * defined.len() {
            positions.clear();
            defined.clear();
        }
        for (position, definition) in (first as u32..).zip(defined.drain(first..)) {
            if let Ok(entry) = positions.find_entry(hash(definition.key), |at| *at == position) {
                entry.remove();
            }
        }
        Ok(())
    }

    /// Fails if a value was used and never defined.
    pub(super) fn check_all_defined(&mut self) -> Result {
        let Some((_, operand)) = self.scopes.forward.values().min_by_key(|(_, operand)| operand.start) else {
            return Ok(());
        };
        let (name, number) = self.operand_key(*operand);
        let suffix = if number > 0 { format!("#{number}") } else { String::new() };
        let message = format!("{name}{suffix} is not defined here");
        let known = self.scopes.defined.iter().map(|definition| self.operand_key(definition.name).0);
        let hint = did_you_mean(name, known.filter(|other| *other != name));
        Err(Diagnostic::error(self.operand_location(*operand), message + &hint))
    }
}
