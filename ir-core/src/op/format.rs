//! An op's custom syntax as a table, which [`ops!`](crate::ops) compiles from a format string.

pub use super::mixed_list::{MIXED_LIST, MIXED_TUPLE, parse_mixed_list, print_mixed_list};
use crate::text::{Draft, OpParser, OpPrinter, Token};
use crate::{Arity, Block, Ir, Op, Region, Result, Value};

/// A part of an op that its syntax can spell. Numbers count the declaration's names of that sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// `$operand`.
    Operand(u8),
    /// `type($operand)`.
    OperandType(u8),
    /// `type($result)`.
    ResultType(u8),
    /// `$property`.
    Property(u16),
    /// `$region`.
    Region(u8),
    /// `$successor`.
    Successor(u8),
    /// `operands`.
    Operands,
    /// `type(operands)`.
    OperandTypes,
    /// `type(results)`.
    ResultTypes,
}

/// One step of an op's custom syntax.
#[derive(Debug)]
pub enum Directive {
    /// A space, when printing.
    Space,
    /// A new line, when printing.
    Newline,
    /// Punctuation or a keyword, with its text.
    Literal(Token, &'static str),
    /// A part of the op.
    Item(Slot),
    /// A property, spelled as a whole attribute.
    Qualified(u16),
    /// The attributes that nothing else spells.
    AttrDict {
        /// Whether the word `attributes` comes first.
        keyword: bool,
    },
    /// `(inputs) -> results`.
    FunctionalType(Slot, Slot),
    /// `( ... )?`.
    Optional(Group),
    /// `oilist(...)`: groups that may come in any order.
    Clauses(&'static [Group]),
    /// `custom<NAME>(...)`.
    Custom(&'static Custom, &'static [Slot]),
}

/// Syntax that may be absent. It is read if its first step matches.
#[derive(Debug)]
pub struct Group {
    /// It is printed if any of these is set, not empty, and not at its default.
    pub anchors: &'static [Slot],
    /// The syntax when present.
    pub then: &'static [Directive],
    /// The syntax when absent.
    pub otherwise: &'static [Directive],
}

/// Hand-written syntax for some slots of a format. At the start of a group, consuming nothing means "absent".
#[derive(Debug)]
pub struct Custom {
    /// Reads the slots into the draft.
    pub parse: fn(&mut OpParser, &mut Draft, &[Slot]) -> Result,
    /// Prints the slots of the op.
    pub print: fn(&mut OpPrinter, Op, &[Slot]),
}

impl Slot {
    /// The number of the name that this slot refers to; 0 for the slots that cover all operands or results.
    pub fn index(self) -> usize {
        match self {
            Slot::Operand(index)
            | Slot::OperandType(index)
            | Slot::ResultType(index)
            | Slot::Region(index)
            | Slot::Successor(index) => index.into(),
            Slot::Property(index) => index.into(),
            Slot::Operands | Slot::OperandTypes | Slot::ResultTypes => 0,
        }
    }
}

impl Op {
    /// The values behind a slot of operands, of their types, or of result types.
    pub fn slot_values(self, ir: &Ir, slot: Slot) -> &[Value] {
        match slot {
            Slot::Operand(_) | Slot::OperandType(_) => self.operand_group(ir, slot.index()),
            Slot::ResultType(_) => self.result_group(ir, slot.index()),
            Slot::Operands | Slot::OperandTypes => self.operands(ir),
            Slot::ResultTypes => self.results(ir),
            Slot::Property(_) | Slot::Region(_) | Slot::Successor(_) => &[],
        }
    }

    /// The regions behind a region's slot.
    pub fn slot_regions(self, ir: &Ir, slot: Slot) -> &[Region] {
        own_items(self.regions(ir), slot, self.def(ir).signature.regions[slot.index()].arity)
    }

    /// The blocks behind a successor's slot.
    pub fn slot_successors(self, ir: &Ir, slot: Slot) -> &[Block] {
        own_items(self.successors(ir), slot, self.def(ir).signature.successors[slot.index()])
    }
}

/// Only the last declared region or successor can be variadic.
fn own_items<T>(all: &[T], slot: Slot, arity: Arity) -> &[T] {
    if arity == Arity::One { &all[slot.index()..=slot.index()] } else { &all[slot.index()..] }
}
