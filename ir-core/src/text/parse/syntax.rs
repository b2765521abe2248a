//! Pieces of syntax that many ops' custom forms share.

use smallvec::SmallVec;

use super::{OpParser, OperandRef, ParseLists, TrailingLocation};
use crate::text::Token;
use crate::{Attr, OpDef, OpState, Result, Type, Types, Values};

/// A short list of operands whose types are not known yet.
pub type OperandRefs = SmallVec<[OperandRef; 4]>;

/// An argument of a region's entry block, named in the syntax of the region's op.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// The name.
    pub name: OperandRef,
    /// The type; `index` until it is set, if the text gave none.
    pub ty: Type,
    /// A dictionary of attributes, which only function arguments have.
    pub attrs: Attr,
    pub(super) location: Option<TrailingLocation>,
}

/// The slot of a property, also under the name that older files use for the segment sizes.
pub(super) fn property_slot(def: &OpDef, name: &str) -> Option<usize> {
    def.signature
        .property_slot(name)
        .or_else(|| def.signature.segments_slot.filter(|_| name == "operand_segment_sizes"))
}

impl OpParser<'_> {
    /// Reads operands with commas between them; none if no `%` is next.
    pub fn operands(&mut self) -> Result<OperandRefs> {
        let mut operands = OperandRefs::new();
        if self.at(Token::ValueName) {
            self.separated(|p| p.operand().map(|operand| operands.push(operand)))?;
        }
        Ok(operands)
    }

    /// Reads operands in the brackets that `open` starts.
    pub fn operand_list(&mut self, open: Token) -> Result<OperandRefs> {
        self.list(open, |p| p.operand())
    }

    /// Reads and resolves `%a, %b : t, u`; nothing if no `%` is next.
    pub fn typed_operands(&mut self) -> Result<Values> {
        let operands = self.operands()?;
        let types = if operands.is_empty() {
            Types::new()
        } else {
            self.expect(Token::Colon).and_then(|_| self.type_list())?
        };
        self.resolve_all(&operands, &types)
    }

    /// Reads `%name`, then `: type` and an optional `{attributes}` if they are asked for, then an optional `loc(...)`.
    pub fn argument(&mut self, typed: bool, with_attrs: bool) -> Result<Argument> {
        let name = self.value_name()?;
        let ty = if typed { self.colon_type()? } else { Type::INDEX };
        let attrs = if with_attrs { self.optional_dictionary()? } else { Attr::EMPTY_DICTIONARY };
        let location = if self.at_keyword("loc") { Some(self.trailing_location()?) } else { None };
        Ok(Argument { name, ty, attrs, location })
    }

    /// Reads `(%a = %x, %b = %y)`. The arguments have no types yet.
    pub fn assignments(&mut self) -> Result<(Vec<Argument>, OperandRefs)> {
        self.list(Token::LParen, |p| {
            let argument = p.argument(false, false)?;
            p.expect(Token::Equal)?;
            Ok((argument, p.operand()?))
        })
    }

    /// Reads `{...}` if it is next, and otherwise gives the empty dictionary.
    pub fn optional_dictionary(&mut self) -> Result<Attr> {
        if self.at(Token::LBrace) { self.attr() } else { Ok(Attr::EMPTY_DICTIONARY) }
    }

    /// Reads `{...}` if it is next, into the op's properties and discardable attributes.
    pub fn attr_dict(&mut self, state: &mut OpState) -> Result {
        if !self.at(Token::LBrace) {
            return Ok(());
        }
        for &(name, value) in self.attr()?.as_dictionary(self.ctx).unwrap_or_default() {
            match property_slot(state.def, name.as_str(self.ctx)) {
                Some(slot) => state.properties[slot] = Some(value),
                None => state.attrs.push((name, value)),
            }
        }
        Ok(())
    }

    /// Reads `attributes {...}` if it is next.
    pub fn attr_dict_with_keyword(&mut self, state: &mut OpState) -> Result {
        match self.eat_keyword("attributes") {
            true if !self.at(Token::LBrace) => Err(self.expected("'{'")),
            true => self.attr_dict(state),
            false => Ok(()),
        }
    }
}
