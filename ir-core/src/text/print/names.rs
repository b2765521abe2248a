//! Chooses the printed names of values and blocks, exactly as MLIR does.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Printer;
use crate::{Block, Ir, Op, Region, SideTable, Value};

#[derive(Clone, Copy, Default, PartialEq)]
enum Stem {
    #[default]
    Unnamed,
    Number(u32),
    Argument(u32),
    /// A position in [`Names::ends`].
    Word(u32),
}

#[derive(Default)]
pub(super) struct Names {
    stems: SideTable<Value, Stem>,
    /// The position of each result that shares its stem, among those that do.
    members: FxHashMap<Value, u32>,
    pub blocks: SideTable<Block, u32>,
    /// The suggested names that values have, one after the other, and where each ends.
    text: String,
    ends: Vec<u32>,
}

/// Each region goes on from where its parent region ended, so sibling regions reuse names.
#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

struct Namer<'a> {
    ir: &'a Ir,
    names: Names,
    next: Counters,
    generic: bool,
    /// The suggested names that are taken in this region or around it, as a set and in the order of taking.
    taken: HashTable<u32>,
    taken_in_order: Vec<(u64, u32)>,
    /// A name that ends in a fresh number, as `cst_3` does, can only clash with a suggestion that ends in a number too.
    /// Those are rare, so such names count as taken only in a second run, after one has been seen.
    records_numbered: bool,
    has_seen_numbered: bool,
}

impl Names {
    /// Names everything in `root`. The generic form takes no suggestions and never reuses a name.
    pub fn new(ir: &Ir, root: Op, generic: bool) -> Self {
        let first = Self::run(ir, root, generic, false);
        if first.has_seen_numbered { Self::run(ir, root, generic, true).names } else { first.names }
    }

    fn word(&self, position: u32) -> &str {
        let start = position.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.text[start as usize..self.ends[position as usize] as usize]
    }

    fn run(ir: &Ir, root: Op, generic: bool, records_numbered: bool) -> Namer<'_> {
        let next = Counters::default();
        let mut namer = Namer {
            ir,
            names: Names::default(),
            next,
            generic,
            taken: HashTable::new(),
            taken_in_order: Vec::new(),
            records_numbered,
            has_seen_numbered: false,
        };
        let mut pending: Vec<_> = root.regions(ir).iter().map(|&region| (region, next, 0)).collect();
        namer.name_results(root);
        pending.iter_mut().for_each(|entry| (entry.1, entry.2) = (namer.next, namer.taken_in_order.len()));
        while let Some((region, counters, taken)) = pending.pop() {
            if !generic {
                namer.next = counters;
            }
            namer.release_names(taken);
            let first_nested = pending.len();
            namer.name_region(region, |nested| pending.push((nested, counters, 0)));
            for entry in &mut pending[first_nested..] {
                (entry.1, entry.2) = (namer.next, namer.taken_in_order.len());
            }
        }
        namer
    }

    /// Prints `%name`, and `#2` after it if it is one of several and `with_member`.
    #[inline]
    pub fn print(&self, printer: &mut Printer, value: Value, with_member: bool) {
        printer.write("%");
        match self.stems[value] {
            Stem::Unnamed => printer.write("<unknown>"),
            Stem::Number(number) => printer.integer(number),
            Stem::Argument(number) => {
                printer.write("arg");
                printer.integer(number);
            }
            Stem::Word(position) => printer.write(self.word(position)),
        }
        if let Some(member) = self.members.get(&value).filter(|_| with_member) {
            printer.write("#");
            printer.integer(*member);
        }
    }

    /// Whether a result shares the stem of the one before it.
    pub fn continues_group(&self, value: Value) -> bool {
        self.members.get(&value).is_some_and(|member| *member > 0)
    }
}

impl Namer<'_> {
    fn name_region(&mut self, region: Region, mut nested: impl FnMut(Region)) {
        let ir = self.ir;
        if let Some(parent) = region.parent_op(ir) {
            self.take_suggestions(parent, |value| {
                value.argument_of(ir).is_some_and(|b| b.parent_region(ir) == Some(region))
            });
        }
        for (number, block) in (0..).zip(region.blocks(ir)) {
            self.names.blocks[block] = number;
            for &argument in block.arguments(ir) {
                if self.names.stems[argument] == Stem::Unnamed {
                    let counter = if number == 0 { &mut self.next.argument } else { &mut self.next.value };
                    self.names.stems[argument] =
                        if number == 0 { Stem::Argument(*counter) } else { Stem::Number(*counter) };
                    *counter += 1;
                }
            }
            for op in block.ops(ir) {
                self.name_results(op);
                op.regions(ir).iter().copied().for_each(&mut nested);
            }
        }
    }

    /// A result with no suggested name joins the group of the one before it.
    fn name_results(&mut self, op: Op) {
        let ir = self.ir;
        let results = op.results(ir);
        let Some(&first) = results.first() else { return };
        if let Some(name) = op.def(ir).hooks.result_name.filter(|_| !self.generic) {
            self.suggest(first, name);
        }
        self.take_suggestions(op, |value| value.defining_op(ir).is_some());
        if self.names.stems[first] == Stem::Unnamed {
            self.suggest(first, "");
        }
        for pair in results.windows(2) {
            if self.names.stems[pair[1]] == Stem::Unnamed {
                let previous = *self.names.members.entry(pair[0]).or_default();
                self.names.members.insert(pair[1], previous + 1);
                self.names.stems[pair[1]] = self.names.stems[pair[0]];
            }
        }
    }

    fn take_suggestions(&mut self, op: Op, wanted: impl Fn(Value) -> bool) {
        if let Some(name_values) = op.def(self.ir).hooks.name_values.filter(|_| !self.generic) {
            name_values(self.ir, op, &mut |value, name| {
                if wanted(value) {
                    self.suggest(value, name);
                }
            });
        }
    }

    /// An empty suggestion asks for a number.
    fn suggest(&mut self, value: Value, name: &str) {
        if name.is_empty() {
            self.names.stems[value] = Stem::Number(self.next.value);
            self.next.value += 1;
            return;
        }
        let names = &mut self.names;
        let start = names.text.len();
        push_sanitized(&mut names.text, name);
        let stem_end = names.text.len();
        let without_digits = names.text[start..].trim_end_matches(|c: char| c.is_ascii_digit());
        self.has_seen_numbered |= without_digits.ends_with('_') && start + without_digits.len() < stem_end;
        let position = names.ends.len() as u32;
        let hash = loop {
            let hash = FxBuildHasher.hash_one(&names.text[start..]);
            if self.taken.find(hash, |&other| names.word(other) == &names.text[start..]).is_none() {
                break Some(hash);
            }
            names.text.truncate(stem_end);
            names.text.extend(["_", itoa::Buffer::new().format(self.next.conflict)]);
            self.next.conflict += 1;
            if !self.records_numbered {
                break None;
            }
        };
        names.ends.push(names.text.len() as u32);
        names.stems[value] = Stem::Word(position);
        if let Some(hash) = hash {
            self.taken.insert_unique(hash, position, |&other| FxBuildHasher.hash_one(names.word(other)));
            self.taken_in_order.push((hash, position));
        }
    }

    fn release_names(&mut self, keep: usize) {
        for (hash, position) in self.taken_in_order.drain(keep..) {
            if let Ok(entry) = self.taken.find_entry(hash, |other| *other == position) {
                entry.remove();
            }
        }
    }
}

/// A name must be one token, and must not look like a number or like `arg0`.
fn push_sanitized(text: &mut String, name: &str) {
    if name.strip_prefix("arg").unwrap_or(name).starts_with(|c: char| c.is_ascii_digit()) {
        text.push('_');
    }
    for byte in name.bytes() {
        match byte {
            b' ' => text.push('_'),
            _ if byte.is_ascii_alphanumeric() || b"$._-".contains(&byte) => text.push(byte.into()),
            _ => text.push_str(&format!("{byte:X}")),
        }
    }
}
