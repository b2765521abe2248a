//! Reading regions, blocks and ops.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::gap::Splitting;
use super::scopes::Scopes;
use super::{Argument, OperandRef, ParseLists, Parser, TrailingLocation};
use crate::text::Token;
use crate::{Block, Diagnostic, Op, OpDef, OpState, Point, Region, Result, Rewriter};
use crate::{UNREGISTERED, Value, with_stack};

/// Reads the custom form of an op. It dereferences to the [`Parser`] of tokens, types and attributes.
pub struct OpParser<'a> {
    parser: Parser<'a>,
    /// For building what the text leaves implicit, such as a terminator. Its location is that of the op being read.
    pub rw: Rewriter<'a>,
    pub(super) scopes: Scopes<'a>,
    default_dialect: Option<&'static str>,
    /// Ops and block arguments whose location is an alias that the file defines later.
    late_locations: Vec<(Located, TrailingLocation)>,
    pub(super) splitting: Splitting,
}

enum Located {
    Op(Op),
    Argument(Value),
}

impl<'a> Deref for OpParser<'a> {
    type Target = Parser<'a>;

    #[inline]
    fn deref(&self) -> &Parser<'a> {
        &self.parser
    }
}

impl DerefMut for OpParser<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.parser
    }
}

impl<'a> ParseLists<'a> for OpParser<'a> {
    fn tokens(&mut self) -> &mut Parser<'a> {
        &mut self.parser
    }
}

impl<'a> OpParser<'a> {
    pub(super) fn new(parser: Parser<'a>, rw: Rewriter<'a>) -> Self {
        let (scopes, late_locations) = (Scopes::default(), Vec::new());
        Self { parser, rw, scopes, default_dialect: Some("builtin"), late_locations, splitting: Splitting::Off }
    }

    /// Checks what can only be known at the end of the file, and gives out the locations that were waiting for it.
    pub(super) fn finish(&mut self) -> Result {
        self.check_all_defined()?;
        for (target, location) in std::mem::take(&mut self.late_locations) {
            let location = self.resolve_location(location)?;
            self.set_location(target, TrailingLocation::Known(location));
        }
        self.close_scope()
    }

    fn set_location(&mut self, target: Located, location: TrailingLocation) {
        match (target, location) {
            (Located::Op(op), TrailingLocation::Known(location)) => self.rw.set_location(op, location),
            (Located::Argument(value), TrailingLocation::Known(location)) => {
                let block = value.argument_of(&self.rw).expect("a block argument");
                self.rw.set_argument_location(block, value.position(&self.rw), location);
            }
            late => self.late_locations.push(late),
        }
    }

    /// Reads `{ ... }`. The entry block gets `arguments`, whose types must be set; with none, it may declare its own.
    pub fn region(&mut self, arguments: &[Argument]) -> Result<Region> {
        self.descend()?;
        self.expect(Token::LBrace)?;
        let (region, location) = (self.rw.new_region(), self.rw.location);
        if !arguments.is_empty() || !self.at(Token::RBrace) {
            with_stack(|| self.blocks(region, arguments))?;
        }
        self.expect(Token::RBrace)?;
        self.depth -= 1;
        self.rw.location = location;
        Ok(region)
    }

    fn blocks(&mut self, region: Region, arguments: &[Argument]) -> Result {
        self.open_scope();
        if !self.at(Token::BlockName) {
            let entry = self.rw.new_block(region, &[]);
            arguments.iter().try_for_each(|argument| self.define_argument(entry, argument))?;
            self.ops(entry)?;
        } else if !arguments.is_empty() {
            return Err(self.error("expected an op: the entry block takes its arguments from the op, and has no label"));
        }
        while self.at(Token::BlockName) {
            let block = self.block_label()?;
            self.rw.move_block(block, region, None);
            if self.at(Token::LParen) {
                self.delimited(Token::LParen, |p| {
                    p.argument(true, false).and_then(|arg| p.define_argument(block, &arg))
                })?;
            }
            self.expect(Token::Colon)?;
            self.ops(block)?;
        }
        self.close_scope()
    }

    fn define_argument(&mut self, block: Block, argument: &Argument) -> Result {
        self.rw.location = self.operand_location(argument.name);
        let value = self.rw.add_argument(block, argument.ty);
        if let Some(location) = argument.location {
            self.set_location(Located::Argument(value), location);
        }
        self.define(argument.name, value, 1)
    }

    fn ops(&mut self, block: Block) -> Result {
        while !self.at(Token::RBrace) && !self.at(Token::BlockName) {
            self.op(block)?;
        }
        Ok(())
    }

    pub(super) fn op(&mut self, block: Block) -> Result {
        if matches!(self.splitting, Splitting::Wanted) && self.depth <= 1 {
            self.pass_over_gap(block);
        }
        let mut names = SmallVec::<[(OperandRef, u32); 2]>::new();
        if self.at(Token::ValueName) {
            self.separated(|p| p.result_group().map(|group| names.push(group)))?;
            self.expect_length(Token::Equal)?;
        }
        self.rw.location = self.here();
        let mut state;
        match self.peek() {
            Token::Word => {
                state = OpState::new(self.custom_name()?);
                self.custom_op(&mut state)?;
            }
            Token::String => state = self.generic_op()?,
            _ => return Err(self.expected("the name of an op")),
        }
        let op = self.rw.create_checked(&mut state, Point::End(block))?;
        if self.at_keyword("loc") {
            let location = self.trailing_location()?;
            self.set_location(Located::Op(op), location);
        }
        let (named, results) =
            (names.iter().map(|(_, count)| *count as usize).sum::<usize>(), op.results(&self.rw).len());
        if let Some((first, _)) = names.first().filter(|_| named != results) {
            let message = format!("'{}' has {results} results, but {named} are named", op.name(&self.rw));
            return Err(Diagnostic::error(self.operand_location(*first), message));
        }
        let mut position = 0;
        for &(name, count) in &names {
            self.define(name, op.result(&self.rw, position), count)?;
            position += count as usize;
        }
        Ok(())
    }

    /// `%name` or `%name:2`.
    fn result_group(&mut self) -> Result<(OperandRef, u32)> {
        let name = self.value_name()?;
        let count = if self.eat(Token::Colon) { self.unsigned()? } else { 1 };
        match u32::try_from(count) {
            Ok(count) if count > 0 => Ok((name, count)),
            _ => {
                Err(Diagnostic::error(self.operand_location(name), format!("a name cannot stand for {count} results")))
            }
        }
    }

    /// The op that the next word names, which stays unread.
    fn custom_name(&mut self) -> Result<&'static OpDef> {
        let word = self.spelling();
        if let Some(def) = self.ctx.find_op_def(word) {
            return Ok(def);
        }
        let name = match self.default_dialect {
            Some(dialect) if !word.contains('.') => [dialect, ".", word].concat(),
            _ => word.to_owned(),
        };
        self.ctx.find_op_def(&name).ok_or_else(|| self.error(self.ctx.unknown_op_message(&name, false)))
    }

    fn custom_op(&mut self, state: &mut OpState) -> Result {
        let (def, location) = (state.def, self.here());
        self.eat(Token::Word);
        let outer = std::mem::replace(&mut self.default_dialect, def.hooks.default_dialect);
        let parsed = match (def.hooks.parse, def.signature.format) {
            (Some(parse), _) => parse(self, state).map(|()| self.rw.add_missing_regions(state)),
            (None, Some(format)) => self.formatted(format, state),
            (None, None) => Err(Diagnostic::unlocated("it has only the generic form")),
        };
        self.default_dialect = outer;
        parsed.map_err(|mut error| {
            if error.location.is_none() {
                error.message = format!("'{}' op {}", def.name, error.message);
            }
            error.or_at(location)
        })
    }

    fn generic_op(&mut self) -> Result<OpState> {
        let (location, name) = (self.here(), self.string()?);
        let text = name.as_str(self.ctx);
        let mut state = self.ctx.find_op_def(text).map_or_else(|| OpState::unregistered(name), OpState::new);
        if text.is_empty() || text.contains('\0') {
            return Err(Diagnostic::error(location, "an op's name cannot be empty or hold a null character"));
        }
        if state.def == &UNREGISTERED && !self.ctx.allow_unregistered_dialects {
            return Err(Diagnostic::error(location, self.ctx.unknown_op_message(text, true)));
        }
        let operands = self.operand_list(Token::LParen)?;
        if self.at(Token::LBracket) {
            state.successors = self.list(Token::LBracket, Self::successor)?;
            if state.successors.is_empty() {
                return Err(Diagnostic::error(location, "a list of successors cannot be empty"));
            }
        }
        if self.eat(Token::Less) {
            self.generic_properties(&mut state).map_err(|error| error.or_at(location))?;
            self.expect(Token::Greater)?;
        }
        if self.at(Token::LParen) {
            state.regions = self.list(Token::LParen, |p| p.region(&[]))?;
            if state.regions.is_empty() {
                return Err(Diagnostic::error(location, "a list of regions cannot be empty"));
            }
        }
        self.attr_dict(&mut state)?;
        self.expect(Token::Colon)?;
        let (at, ty) = (self.here(), self.ty()?);
        let Some((inputs, results)) = ty.as_function(self.ctx) else {
            return Err(Diagnostic::error(at, format!("expected a function type, found {}", ty.display(self.ctx))));
        };
        if inputs.len() != operands.len() {
            return Err(Diagnostic::error(
                at,
                format!("expected {} operand types, found {}", operands.len(), inputs.len()),
            ));
        }
        (state.operands, state.result_types) = (self.resolve_all(&operands, inputs)?, results.into());
        // Segment sizes that are left out are zeros, which is right for an op without operands.
        if let Some(slot) = state.def.signature.segments_slot.filter(|_| operands.is_empty()) {
            let zeros =
                || crate::Attr::int_array(self.ctx, crate::Type::I32, &vec![0; state.def.signature.operands.len()]);
            state.properties[slot] = state.properties[slot].or_else(|| Some(zeros()));
        }
        if state.def == &UNREGISTERED && !self.ctx.accepts_unknown_op(text) {
            return Err(Diagnostic::error(location, self.ctx.unknown_op_message(text, true)));
        }
        Ok(state)
    }

    /// Names that the op does not declare are dropped, as MLIR drops them.
    fn generic_properties(&mut self, state: &mut OpState) -> Result {
        let properties = self.attr()?;
        if state.def == &UNREGISTERED {
            state.properties[0] = Some(properties);
            return Ok(());
        }
        let Some(entries) = properties.as_dictionary(self.ctx) else {
            crate::bail!("expected a dictionary of properties, found {}", properties.display(self.ctx));
        };
        for (name, value) in entries {
            if let Some(slot) = super::syntax::property_slot(state.def, name.as_str(self.ctx)) {
                state.properties[slot] = Some(*value);
            }
        }
        Ok(())
    }
}
