//! The ops that only pass values on, which are converted in place through their interfaces.

use std::ops::Range;

use purlin_interfaces::{Branch, Call, Function, RegionBranch, SelectLike, Side, region_edges};
use purlin_ir::{Ir, Op, OpState, Traits, Types, Value, Values};
use purlin_passes::Rewritten;

use crate::Lowering;

/// Whether an op passes on values of any type.
fn is_structural(ir: &Ir, op: Op) -> bool {
    let passes_between_regions = |op: Op| op.model::<dyn RegionBranch>(ir).is_some();
    let leaves = |parent: Op| passes_between_regions(parent) || Function::of(ir, parent).is_some();
    let names_function = || op.results(ir).iter().all(|result| result.ty(ir).as_function(ir).is_some());
    Function::of(ir, op).is_some()
        || passes_between_regions(op)
        || op.has(ir, Traits::TERMINATOR) && op.successors(ir).is_empty() && op.parent_op(ir).is_some_and(leaves)
        || op.has(ir, Traits::CONSTANT) && names_function()
        || op.model::<dyn Branch>(ir).is_some()
        || op.model::<dyn Call>(ir).is_some()
        || op.model::<dyn SelectLike>(ir).is_some()
}

/// The positions of the operands that an op does nothing with but to pass them on.
fn passed_on(ir: &Ir, op: Op) -> Vec<Range<usize>> {
    if let Some(branch) = op.model::<dyn Branch>(ir) {
        return branch.all_forwarded(ir, op).to_vec();
    }
    let owner = if op.has(ir, Traits::TERMINATOR) { op.parent_op(ir).unwrap_or(op) } else { op };
    match owner.model::<dyn RegionBranch>(ir) {
        Some(model) if owner == op => {
            model.entry_edges(ir, op, &|_| None).into_iter().map(|edge| edge.operands).collect()
        }
        Some(model) => model.exit_edges(ir, owner, op, &|_| None).into_iter().map(|edge| edge.operands).collect(),
        None => std::iter::once(0..op.operands(ir).len()).collect(),
    }
}

impl Lowering<'_, '_> {
    /// Whether an op passes on values, and one of them, or its signature, has a type that is to be converted.
    pub(crate) fn passes_illegal_types(&mut self, op: Op) -> bool {
        let mut types = op.operand_types(self);
        types.extend(op.result_types(self));
        types.extend(
            op.regions(self).iter().flat_map(|region| region.arguments(self)).map(|argument| argument.ty(self)),
        );
        if let Some(function) = Function::of(self, op) {
            types.extend(
                [Side::Arguments, Side::Results].into_iter().flat_map(|side| function.types(self, side)).copied(),
            );
        }
        !types.into_iter().all(|ty| self.is_legal(ty)) && is_structural(self, op)
    }

    /// Converts the types that an op passes on.
    pub(crate) fn convert_structure(&mut self, op: Op) -> Rewritten {
        if let Some(model) = op.model::<dyn SelectLike>(self) {
            return self.convert_select(op, model);
        }
        self.check_only_passed_on(op)?;
        if let Some(function) = Function::of(self, op) {
            for side in [Side::Arguments, Side::Results] {
                let entries = function.entries(self, side).into_iter();
                let parts = entries.flat_map(|(ty, attrs)| self.convert(ty).into_iter().map(move |part| (part, attrs)));
                let parts: Vec<_> = parts.collect();
                function.set_entries(self, side, &parts);
            }
        }
        self.convert_operands(op);
        for position in 0..op.regions(self).len() {
            op.region(self, position).first_block(self).into_iter().for_each(|entry| self.convert_block(entry));
        }
        self.convert_results(op)
    }

    /// An op that looks at a value, or makes one up, needs a pattern that knows what the new types mean.
    fn check_only_passed_on(&mut self, op: Op) -> Rewritten {
        let mut is_passed_on = vec![false; op.operands(self).len()];
        passed_on(self, op).into_iter().for_each(|range| is_passed_on[range].fill(true));
        let mut own: Values =
            op.operands(self).iter().zip(is_passed_on).filter(|(_, it)| !it).map(|(it, _)| *it).collect();
        if op.model::<dyn RegionBranch>(self).is_some() {
            let edges = region_edges(self, op, &|_| None);
            let received: rustc_hash::FxHashSet<&Value> =
                edges.iter().flat_map(|(_, edge)| edge.input_values(self, op)).collect();
            let defined =
                op.results(self).iter().chain(op.regions(self).iter().flat_map(|region| region.arguments(self)));
            own.extend(defined.filter(|value| !received.contains(value)).copied());
        }
        match own.into_iter().find(|value| !self.is_legal(value.ty(self))) {
            Some(value) => {
                Err(format!("it does more with a {} than to pass it on", value.ty(self).display(self)).into())
            }
            None => Ok(()),
        }
    }

    fn convert_operands(&mut self, op: Op) {
        if let Some(branch) = op.model::<dyn Branch>(self) {
            let forwarded = branch.all_forwarded(self, op).into_iter();
            let edges: Vec<_> = forwarded.map(|range| self.all(&op.operands(self)[range])).enumerate().collect();
            return branch.set_all_forwarded(self, op, &edges);
        }
        let groups = 0..op.def(self).signature.operands.len();
        let converted: Vec<Values> = groups.map(|group| self.all(op.operand_group(self, group))).collect();
        for (group, values) in converted.iter().enumerate() {
            self.rw.set_operand_group(op, group, values);
        }
    }

    fn convert_results(&mut self, op: Op) -> Rewritten {
        let olds = Values::from_slice(op.results(self));
        let types: Types = olds.iter().flat_map(|old| self.convert(old.ty(self))).collect();
        if types != op.result_types(self) {
            let news = Values::from_slice(self.rw.add_results(op, &types));
            self.rw.after(op);
            self.stand_in_all(&olds, &news)?;
            self.rw.erase_results(op, |position| position < olds.len());
        }
        Ok(())
    }

    /// One select for each part.
    fn convert_select(&mut self, op: Op, model: &dyn SelectLike) -> Rewritten {
        let [condition, first, second] = model.choices(self, op);
        let (firsts, seconds) = (self.parts(first), self.parts(second));
        if !self.is_legal(condition.ty(self)) || condition.ty(self).is_shaped(self) && firsts.len() != 1 {
            return Err("its condition does not suit the converted values".into());
        }
        let mut results = Values::new();
        for (&new_first, &new_second) in firsts.iter().zip(&seconds) {
            let mut state = OpState::like(self, op);
            for operand in state.operands.iter_mut().filter(|operand| **operand != condition) {
                *operand = if *operand == first { new_first } else { new_second };
            }
            state.result_types[0] = new_first.ty(self);
            results.push(self.rw.create(state).result(self, 0));
        }
        self.replace(op, &results)
    }
}
