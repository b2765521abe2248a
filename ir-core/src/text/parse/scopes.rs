//! The names of values and blocks that are in scope, and those that were used before their definition.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::{FxHashMap, FxHasher};

use super::{OpParser, Parser};
use crate::storage::Handle;
use crate::text::Token;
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

    #[inline]
    fn hash(self, text: &str) -> u64 {
        let mut hasher = FxHasher::default();
        hasher.write(self.spelling(text));
        hasher.finish()
    }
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

    /// Reads `%name`, where a value is defined.
    #[inline]
    pub fn value_name(&mut self) -> Result<OperandRef> {
        let start = self.offset();
        Ok(OperandRef { start, len: self.expect(Token::ValueName)?.len() as u32, number: 0 })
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
    fn find(&self, text: &str, name: OperandRef, hash: u64) -> Option<&Definition> {
        let definition = |position: &u32| &self.defined[*position as usize];
        self.positions.find(hash, |at| definition(at).name.spelling(text) == name.spelling(text)).map(definition)
    }

    #[inline]
    fn add(&mut self, text: &str, definition: Definition, hash: u64) {
        let hash_at = |position: &u32| self.defined[*position as usize].name.hash(text);
        let count = self.defined.len() as u32;
        // Growing by itself, the table would read the names in no order, and miss the cache for each.
        if self.positions.len() == self.positions.capacity() {
            self.positions = HashTable::with_capacity(2 * self.defined.len() + 16);
            (0..count).for_each(|position| _ = self.positions.insert_unique(hash_at(&position), position, hash_at));
        }
        self.positions.insert_unique(hash, count, hash_at);
        self.defined.push(definition);
    }
}

impl OpParser<'_> {
    /// The value that an operand names, which must have this type.
    pub fn resolve(&mut self, operand: OperandRef, ty: Type) -> Result<Value> {
        let (value, typed_at) = match self.scopes.find(self.text, operand, operand.hash(self.text)) {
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
        let (text, hash) = (self.text, name.hash(self.text));
        if let Some(earlier) = self.scopes.find(text, name, hash) {
            let message = format!("{} is defined twice", self.operand_key(name).0);
            let error = Diagnostic::error(self.operand_location(name), message);
            return Err(error.with_note(self.operand_location(earlier.name), "first defined here"));
        }
        self.scopes.add(text, Definition { first, count, name }, hash);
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
        let (text, Scopes { defined, positions, .. }) = (self.text, &mut self.scopes);
        // Emptying the whole table is quicker, unless an earlier region has left it far larger than this one needs.
        if first == 0 && positions.capacity() < 64 * defined.len() {
            positions.clear();
            defined.clear();
        }
        for (position, definition) in (first as u32..).zip(defined.drain(first..)) {
            if let Ok(entry) = positions.find_entry(definition.name.hash(text), |at| *at == position) {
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
