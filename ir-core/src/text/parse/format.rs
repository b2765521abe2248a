//! Reads an op by running its declaration's format.

use super::draft::value_def;
use super::{Draft, OpParser, ParseLists};
use crate::format::{Directive, Group, Slot};
use crate::text::Token;
use crate::{Arity, Diagnostic, OpState, Result};

impl OpParser<'_> {
    pub(super) fn formatted(&mut self, format: &[Directive], state: &mut OpState) -> Result {
        let mut draft = Draft::new(state);
        self.steps(format, &mut draft)?;
        self.finish_draft(&mut draft)
    }

    fn steps(&mut self, steps: &[Directive], draft: &mut Draft) -> Result {
        for step in steps {
            // Most steps are one of these, and need no call.
            match *step {
                Directive::Space => {}
                Directive::AttrDict { keyword: false } if !self.at(Token::LBrace) => {}
                Directive::Literal(token, _) if token != Token::Word && self.eat(token) => {}
                Directive::Item(slot) => self.item(slot, draft, true)?,
                _ => self.step(step, draft, true)?,
            }
        }
        Ok(())
    }

    /// A step that is not `required` reads nothing if the text is something else.
    fn step(&mut self, step: &Directive, draft: &mut Draft, required: bool) -> Result {
        match *step {
            Directive::Space | Directive::Newline => {}
            Directive::Literal(Token::Word, word) if required => self.expect_keyword(word)?,
            Directive::Literal(Token::Word, word) => _ = self.eat_keyword(word),
            Directive::Literal(token, _) if required => _ = self.expect(token)?,
            Directive::Literal(token, _) => _ = self.eat(token),
            Directive::Item(slot) => self.item(slot, draft, required)?,
            Directive::Qualified(slot) => {
                draft.state.properties[usize::from(slot)] =
                    if required { Some(self.attr()?) } else { self.optional_attr()? };
            }
            Directive::AttrDict { keyword: true } => self.attr_dict_with_keyword(draft.state)?,
            Directive::AttrDict { keyword: false } => self.attr_dict(draft.state)?,
            Directive::FunctionalType(inputs, results) => {
                let (input_types, result_types) = self.signature()?;
                input_types.into_iter().for_each(|ty| draft.push_type(inputs, ty));
                result_types.into_iter().for_each(|ty| draft.push_type(results, ty));
            }
            Directive::Optional(ref group) => _ = self.group(group, draft)?,
            Directive::Clauses(groups) => self.clauses(groups, draft)?,
            Directive::Custom(custom, slots) => (custom.parse)(self, draft, slots)?,
        }
        Ok(())
    }

    /// Whether the group was present.
    fn group(&mut self, group: &Group, draft: &mut Draft) -> Result<bool> {
        let mut steps = group.then.iter().filter(|step| !matches!(step, Directive::Space | Directive::Newline));
        let start = self.offset();
        match *steps.next().expect("a group is not empty") {
            Directive::Literal(Token::Word, word) => _ = self.eat_keyword(word),
            ref first => self.step(first, draft, false)?,
        }
        if self.offset() == start {
            return self.steps(group.otherwise, draft).map(|()| false);
        }
        steps.try_for_each(|step| self.step(step, draft, true)).map(|()| true)
    }

    fn clauses(&mut self, groups: &[Group], draft: &mut Draft) -> Result {
        let mut seen = 0u64;
        'next: loop {
            for (position, group) in groups.iter().enumerate() {
                let (at, word) = (self.here(), self.spelling());
                if self.group(group, draft)? {
                    if seen & 1 << position != 0 {
                        return Err(Diagnostic::error(at, format!("'{word}' can appear only once")));
                    }
                    seen |= 1 << position;
                    continue 'next;
                }
            }
            return Ok(());
        }
    }

    /// Reads `arity` many items, the first of which starts with `token`.
    fn several(
        &mut self,
        arity: Arity,
        required: bool,
        token: Token,
        mut item: impl FnMut(&mut Self) -> Result,
    ) -> Result {
        match arity {
            Arity::One if required => item(self),
            _ if !self.at(token) => Ok(()),
            Arity::Variadic => self.separated(item),
            _ => item(self),
        }
    }

    fn item(&mut self, slot: Slot, draft: &mut Draft, required: bool) -> Result {
        let signature = draft.state.def.signature;
        let arity = value_def(signature, slot).map_or(Arity::Variadic, |def| def.arity);
        match slot {
            Slot::Operand(_) | Slot::Operands if arity != Arity::One && self.is_at_next_op() => Ok(()),
            Slot::Operand(_) | Slot::Operands => self.several(arity, required, Token::ValueName, |p| {
                p.operand().map(|operand| draft.push_operand(slot, operand))
            }),
            Slot::OperandType(_) | Slot::ResultType(_) | Slot::OperandTypes | Slot::ResultTypes => {
                let mut next = if arity == Arity::One && required { Some(self.ty()?) } else { self.optional_ty()? };
                while let Some(ty) = next {
                    draft.push_type(slot, ty);
                    next = if arity == Arity::Variadic && self.eat(Token::Comma) { Some(self.ty()?) } else { None };
                }
                Ok(())
            }
            Slot::Property(_) => {
                let kind = &signature.properties[slot.index()].kind;
                if required || (kind.starts)(self) {
                    draft.set_property(slot, (kind.parse)(self)?);
                }
                Ok(())
            }
            Slot::Region(_) => self.several(signature.regions[slot.index()].arity, required, Token::LBrace, |p| {
                p.region(&[]).map(|region| draft.push_region(slot, region))
            }),
            Slot::Successor(_) => self.several(signature.successors[slot.index()], required, Token::BlockName, |p| {
                p.successor().map(|block| draft.state.successors.push(block))
            }),
        }
    }
}
