//! Reads an op by running its declaration's format.

use smallvec::SmallVec;

use super::{OpParser, OperandRef, ParseLists};
use crate::format::{Directive, Group, Slot};
use crate::text::Token;
use crate::{Arity, Attr, Blocks, OpState, Region, Result, Signature, Type, TypeRule, Types, ValueDef, Values};
use crate::{bail, ensure, group_range};

/// The parts of an op as its format yields them: in any order, each under its [`Slot`].
pub struct Draft<'s> {
    /// Holds the properties, attributes and successors. Operands, types and regions go through the draft.
    pub state: &'s mut OpState,
    operands: SmallVec<[(Slot, OperandRef); 8]>,
    types: SmallVec<[(Slot, Type); 8]>,
    regions: SmallVec<[(usize, Region); 2]>,
}

impl Draft<'_> {
    /// Adds a value to an operand's slot.
    pub fn push_operand(&mut self, slot: Slot, operand: OperandRef) {
        self.operands.push((slot, operand));
    }

    /// Adds a type to the slot of an operand's or a result's types.
    pub fn push_type(&mut self, slot: Slot, ty: Type) {
        self.types.push((slot, ty));
    }

    /// Adds a region to a region's slot.
    pub fn push_region(&mut self, slot: Slot, region: Region) {
        self.regions.push((slot.index(), region));
    }

    /// Sets a property.
    pub fn set_property(&mut self, slot: Slot, value: Attr) {
        self.state.properties[slot.index()] = Some(value);
    }

    /// The types read so far for a slot, or the type of a property.
    pub fn types(&self, ctx: &crate::Context, slot: Slot) -> Types {
        match slot {
            Slot::Property(_) => {
                self.state.properties[slot.index()].and_then(|attr| attr.ty(ctx)).into_iter().collect()
            }
            _ => self.types.iter().filter(|(other, _)| *other == slot).map(|(_, ty)| *ty).collect(),
        }
    }

    /// The type of a value that has exactly one: what [`Draft::complete_types`] starts with, found with no list.
    fn single_type(&self, ctx: &crate::Context, slot: Slot, steps_left: u8) -> Option<Type> {
        if let Some((_, ty)) = self.types.iter().find(|(other, _)| *other == slot) {
            return Some(*ty);
        }
        let def = value_def(self.state.def.signature, slot).filter(|def| def.arity == Arity::One && steps_left > 0)?;
        match def.rule {
            TypeRule::Derived(source, derive) => derive(ctx, self.single_type(ctx, source, steps_left - 1)?),
            _ => def.constraint.only,
        }
    }

    /// The types of a declared value: those that were read, or else those that its rule gives.
    fn complete_types(&self, ctx: &crate::Context, slot: Slot, steps_left: u8) -> Result<Types> {
        let (read, signature) = (self.types(ctx, slot), self.state.def.signature);
        let Some(def) = value_def(signature, slot).filter(|_| read.is_empty() && steps_left > 0) else {
            return Ok(read);
        };
        let TypeRule::Derived(source, derive) = def.rule else { return Ok(def.constraint.only.into_iter().collect()) };
        let derive = |from: Type| match derive(ctx, from) {
            Some(ty) => Ok(ty),
            None => bail!("cannot work out the type of '{}' from {}", def.name, from.display(ctx)),
        };
        self.complete_types(ctx, source, steps_left - 1)?.into_iter().map(derive).collect()
    }

    /// Deals the items of `operands`, `type(operands)` and `type(results)` out to the declared names.
    fn split_whole_lists(&mut self) -> Result {
        let signature = self.state.def.signature;
        split(&mut self.operands, Slot::Operands, signature.operands, Slot::Operand)?;
        self.operands.sort_by_key(|(slot, _)| slot.index());
        split(&mut self.types, Slot::ResultTypes, signature.results, Slot::ResultType)?;
        let mut owners = self.operands.iter().map(|(slot, _)| Slot::OperandType(slot.index() as u8));
        for (slot, _) in self.types.iter_mut().filter(|(slot, _)| *slot == Slot::OperandTypes) {
            let Some(owner) = owners.next() else { bail!("has more operand types than operands") };
            *slot = owner;
        }
        Ok(())
    }
}

fn split<T>(items: &mut [(Slot, T)], whole: Slot, defs: &[ValueDef], part: fn(u8) -> Slot) -> Result {
    let total = items.iter().filter(|(slot, _)| *slot == whole).count();
    for (position, (slot, _)) in items.iter_mut().filter(|(slot, _)| *slot == whole).enumerate() {
        let holds = |group: &usize| group_range(defs.iter().map(|def| def.arity), total, *group).contains(&position);
        let Some(group) = (0..defs.len()).find(holds) else { bail!("cannot have {total} values in this list") };
        *slot = part(group as u8);
    }
    Ok(())
}

fn value_def(signature: &Signature, slot: Slot) -> Option<&'static ValueDef> {
    match slot {
        Slot::Operand(_) | Slot::OperandType(_) => Some(&signature.operands[slot.index()]),
        Slot::ResultType(_) => Some(&signature.results[slot.index()]),
        _ => None,
    }
}

/// Rules may refer to each other in a circle, so following them is bounded.
const RULE_STEPS: u8 = 4;

impl OpParser<'_> {
    pub(super) fn formatted(&mut self, format: &[Directive], state: &mut OpState) -> Result {
        let mut draft = Draft { state, operands: SmallVec::new(), types: SmallVec::new(), regions: SmallVec::new() };
        self.steps(format, &mut draft)?;
        draft.split_whole_lists()?;
        self.finish_operands(&mut draft)?;
        self.finish_results(&mut draft)?;
        self.finish_regions(&mut draft);
        Ok(())
    }

    fn finish_operands(&mut self, draft: &mut Draft) -> Result {
        let mut next = 0;
        for (group, def) in draft.state.def.signature.operands.iter().enumerate() {
            let count = draft.operands[next..].iter().take_while(|(slot, _)| slot.index() == group).count();
            let (operands, slot) = (&draft.operands[next..next + count], Slot::OperandType(group as u8));
            next += count;
            if let ([(_, operand)], Arity::One) = (operands, def.arity)
                && let Some(ty) = draft.single_type(self.ctx, slot, RULE_STEPS)
            {
                draft.state.add_operands(&[self.resolve(*operand, ty)?]);
                continue;
            }
            let mut types = draft.types(self.ctx, slot);
            if types.is_empty() && count > 0 {
                types = draft.complete_types(self.ctx, slot, RULE_STEPS)?;
                let follows_a_list = matches!(def.rule, TypeRule::Derived(source, _)
                    if value_def(draft.state.def.signature, source).is_some_and(|source| source.arity == Arity::Variadic));
                if types.len() == 1 && !follows_a_list {
                    types.resize(count, types[0]);
                }
            }
            ensure!(types.len() == count, "has {count} values for '{}', but {} types", def.name, types.len());
            let values = operands.iter().zip(types).map(|((_, operand), ty)| self.resolve(*operand, ty));
            draft.state.add_operands(&values.collect::<Result<Values>>()?);
        }
        Ok(())
    }

    fn finish_results(&mut self, draft: &mut Draft) -> Result {
        for (group, def) in draft.state.def.signature.results.iter().enumerate() {
            let slot = Slot::ResultType(group as u8);
            if let Some(ty) = draft.single_type(self.ctx, slot, RULE_STEPS).filter(|_| def.arity == Arity::One) {
                draft.state.result_types.push(ty);
                continue;
            }
            let is_implied = def.arity == Arity::One || matches!(def.rule, TypeRule::Derived(..));
            let mut types = if is_implied {
                draft.complete_types(self.ctx, slot, RULE_STEPS)?
            } else {
                draft.types(self.ctx, slot)
            };
            types.truncate(if def.arity == Arity::One { 1 } else { usize::MAX });
            draft.state.infer_results |= types.is_empty() && matches!(def.rule, TypeRule::Inferred);
            draft.state.result_types.extend(types);
        }
        Ok(())
    }

    fn finish_regions(&mut self, draft: &mut Draft) {
        let def = draft.state.def;
        for (group, declared) in def.signature.regions.iter().enumerate() {
            let first = draft.state.regions.len();
            draft
                .state
                .regions
                .extend(draft.regions.iter().filter(|(owner, _)| *owner == group).map(|(_, region)| *region));
            for &region in &draft.state.regions[first..] {
                match def.hooks.terminator {
                    Some(terminator) => self.rw.ensure_terminator(region, terminator),
                    None if declared.blocks != Blocks::Any && region.is_empty(&self.rw) => {
                        _ = self.rw.new_block(region, &[])
                    }
                    None => {}
                }
            }
            if declared.arity == Arity::One && draft.state.regions.len() == first {
                draft.state.regions.push(self.rw.new_region());
            }
        }
    }

    fn steps(&mut self, steps: &[Directive], draft: &mut Draft) -> Result {
        steps.iter().try_for_each(|step| self.step(step, draft, true))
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
                draft.types.extend(input_types.into_iter().map(|ty| (inputs, ty)));
                draft.types.extend(result_types.into_iter().map(|ty| (results, ty)));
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
        self.step(steps.next().expect("a group is not empty"), draft, false)?;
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
                        return Err(crate::Diagnostic::error(at, format!("'{word}' can appear only once")));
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
