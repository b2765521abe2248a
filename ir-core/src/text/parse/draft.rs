//! The parts of an op as its format spells them, and how the types that it leaves out follow from the others.

use smallvec::SmallVec;

use super::{OpParser, OperandRef};
use crate::format::Slot;
use crate::op::group_range;
use crate::{
    Arity, Attr, Blocks, Context, OpState, Region, Result, Signature, Type, TypeRule, Types, ValueDef, Values,
};
use crate::{bail, ensure};

/// The parts of an op as its format yields them: in any order, each under its [`Slot`].
pub struct Draft<'s> {
    /// Holds the properties, attributes and successors. Operands, types and regions go through the draft.
    pub state: &'s mut OpState,
    operands: SmallVec<[(Slot, OperandRef); 8]>,
    types: SmallVec<[(Slot, Type); 8]>,
    regions: SmallVec<[(usize, Region); 2]>,
}

impl<'s> Draft<'s> {
    #[inline]
    pub(super) fn new(state: &'s mut OpState) -> Self {
        Self { state, operands: SmallVec::new(), types: SmallVec::new(), regions: SmallVec::new() }
    }

    /// Adds a value to an operand's slot.
    #[inline]
    pub fn push_operand(&mut self, slot: Slot, operand: OperandRef) {
        self.operands.push((slot, operand));
    }

    /// Adds a type to the slot of an operand's or a result's types.
    #[inline]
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
    pub fn types(&self, ctx: &Context, slot: Slot) -> Types {
        match slot {
            Slot::Property(_) => {
                self.state.properties[slot.index()].and_then(|attr| attr.ty(ctx)).into_iter().collect()
            }
            _ => self.types.iter().filter(|(other, _)| *other == slot).map(|(_, ty)| *ty).collect(),
        }
    }

    /// The type of a value that has exactly one: what [`Draft::complete_types`] starts with, found with no list.
    fn single_type(&self, ctx: &Context, slot: Slot, steps_left: u8) -> Option<Type> {
        if let Some((_, ty)) = self.types.iter().find(|(other, _)| *other == slot) {
            return Some(*ty);
        }
        if let Slot::Property(_) = slot {
            return self.state.properties[slot.index()]?.ty(ctx);
        }
        let def = value_def(self.state.def.signature, slot).filter(|def| def.arity == Arity::One && steps_left > 0)?;
        match def.rule {
            TypeRule::Derived(source, derive) => derive(ctx, self.single_type(ctx, source, steps_left - 1)?),
            _ => def.constraint.only,
        }
    }

    /// The types of a declared value: those that were read, or else those that its rule gives.
    fn complete_types(&self, ctx: &Context, slot: Slot, steps_left: u8) -> Result<Types> {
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

    /// Whether each item is under a declared name, with the operands in the order of the declaration.
    #[inline]
    fn is_in_declared_order(&self) -> bool {
        self.operands.iter().all(|(slot, _)| *slot != Slot::Operands)
            && self.operands.is_sorted_by_key(|(slot, _)| slot.index())
            && self.types.iter().all(|(slot, _)| !matches!(slot, Slot::OperandTypes | Slot::ResultTypes))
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

#[inline]
pub(super) fn value_def(signature: &Signature, slot: Slot) -> Option<&'static ValueDef> {
    match slot {
        Slot::Operand(_) | Slot::OperandType(_) => Some(&signature.operands[slot.index()]),
        Slot::ResultType(_) => Some(&signature.results[slot.index()]),
        _ => None,
    }
}

/// Whether the types of `def` derive, one by one, from those of a variadic value.
fn follows_a_list(signature: &Signature, def: &ValueDef) -> bool {
    let TypeRule::Derived(source, _) = def.rule else { return false };
    value_def(signature, source).is_some_and(|source| source.arity == Arity::Variadic)
}

/// Rules may refer to each other in a circle, so following them is bounded.
const RULE_STEPS: u8 = 4;

impl OpParser<'_> {
    /// Moves the operands, result types and regions of a draft into its state.
    #[inline]
    pub(super) fn finish_draft(&mut self, draft: &mut Draft) -> Result {
        if !draft.is_in_declared_order() {
            draft.split_whole_lists()?;
        }
        self.finish_operands(draft)?;
        self.finish_results(draft)?;
        if !draft.state.def.signature.regions.is_empty() {
            self.finish_regions(draft);
        }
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
                if types.len() == 1 && !follows_a_list(draft.state.def.signature, def) {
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
}
