//! Checks an op against its declared operands, results, properties, regions and successors.

use crate::op::{group_range, slot_types};
use crate::{Arity, ArityCounts, Attr, Blocks, Ir, Op, Result, Traits, Type, TypeRule, Value, ValueDef, bail, ensure};

#[inline]
fn check_count(what: &str, counts: ArityCounts, found: usize) -> Result {
    let is_plain = found == counts.fixed.into() || found > counts.fixed.into() && counts.variadic > 0;
    if is_plain { Ok(()) } else { check_open_count(what, counts, found) }
}

fn check_open_count(what: &str, counts: ArityCounts, found: usize) -> Result {
    let [fixed, optional, variadic] = [counts.fixed, counts.optional, counts.variadic].map(usize::from);
    match (optional, variadic) {
        (0, 0) => ensure!(found == fixed, "needs {fixed} {what}, found {found}"),
        (_, 0) => ensure!(
            (fixed..=fixed + optional).contains(&found),
            "needs {fixed} to {} {what}, found {found}",
            fixed + optional
        ),
        _ => ensure!(found >= fixed, "needs at least {fixed} {what}, found {found}"),
    }
    Ok(())
}

/// Checks what the accessors of operands, properties, regions and successors rely on.
pub(crate) fn check_inputs(ir: &Ir, op: Op) -> Result {
    let signature = op.def(ir).signature;
    check_count("operands", signature.operand_counts, op.operands(ir).len())?;
    check_count("regions", signature.region_counts, op.regions(ir).len())?;
    check_count("successors", signature.successor_counts, op.successors(ir).len())?;
    for (def, value) in signature.properties.iter().zip(op.properties(ir)) {
        let (name, wanted) = (def.name, def.kind.description);
        match *value {
            Some(value) => {
                ensure!((def.kind.accepts)(ir, value), "needs '{name}' to be {wanted}, found {}", value.display(ir))
            }
            None => ensure!(def.optional, "needs the property '{name}', {wanted}"),
        }
    }
    let Some(sizes) = op.segment_sizes(ir) else { return Ok(()) };
    let (groups, operands) = (signature.operands.len(), op.operands(ir).len());
    ensure!(sizes.len() == groups, "needs {groups} numbers in 'operandSegmentSizes', found {}", sizes.len());
    let mut total = 0;
    for (def, &size) in signature.operands.iter().zip(sizes) {
        let allowed = size == 1 || size == 0 && def.arity != Arity::One || size > 1 && def.arity == Arity::Variadic;
        ensure!(allowed, "cannot have {size} values for its operand '{}'", def.name);
        total += size;
    }
    ensure!(total == operands as i64, "has {operands} operands, but 'operandSegmentSizes' adds up to {total}");
    Ok(())
}

/// All that decides whether an op with no regions fits its declaration, unless a hook infers its types.
#[derive(Default)]
pub(super) struct Outline {
    /// Those of the results, and then those of the operands.
    types: Vec<Type>,
    results: usize,
    properties: Vec<Option<Attr>>,
    /// `None` until an op is recorded.
    successors: Option<usize>,
}

impl Outline {
    pub fn record(&mut self, ir: &Ir, op: Op) {
        self.types.clear();
        self.types.extend(op.results(ir).iter().chain(op.operands(ir)).map(|value| value.ty(ir)));
        op.properties(ir).clone_into(&mut self.properties);
        (self.results, self.successors) = (op.results(ir).len(), Some(op.successors(ir).len()));
    }

    /// Whether an op of the recorded one's kind has this outline.
    #[inline]
    pub fn matches(&self, ir: &Ir, op: Op) -> bool {
        let have = |values: &[Value], types: &[Type]| {
            values.len() == types.len() && values.iter().zip(types).all(|(value, ty)| value.ty(ir) == *ty)
        };
        let (results, operands) = self.types.split_at(self.results);
        self.successors == Some(op.successors(ir).len())
            && op.regions(ir).is_empty()
            && op.properties(ir).iter().zip(&self.properties).all(|(own, recorded)| own == recorded)
            && have(op.results(ir), results)
            && have(op.operands(ir), operands)
    }
}

/// Checks what the accessors of results rely on.
#[inline]
pub(crate) fn check_result_count(ir: &Ir, op: Op) -> Result {
    let (counts, found) = (op.def(ir).signature.result_counts, op.results(ir).len());
    check_count("results", counts, found)?;
    let open = usize::from(counts.optional + counts.variadic);
    ensure!(
        open < 2 || (found - usize::from(counts.fixed)).is_multiple_of(open),
        "cannot share {found} results equally"
    );
    Ok(())
}

pub(crate) fn check_types(ir: &Ir, op: Op) -> Result {
    let def = op.def(ir);
    let check_all = |what, defs: &[ValueDef], mut values: &[Value], sizes: Option<&[i64]>| {
        for (group, def) in defs.iter().enumerate() {
            let size = match (def.arity, sizes) {
                (Arity::One, _) => 1,
                (_, Some(sizes)) => sizes[group] as usize,
                (_, None) => group_range(defs[group..].iter().map(|def| def.arity), values.len(), 0).len(),
            };
            let own;
            (own, values) = values.split_at(size);
            check_values(ir, op, what, def, own)?;
        }
        Result::Ok(())
    };
    check_all("operand", def.signature.operands, op.operands(ir), op.segment_sizes(ir))?;
    check_all("result", def.signature.results, op.results(ir), None)?;
    for (position, region) in op.regions(ir).iter().enumerate() {
        let declared = &def.signature.regions[position.min(def.signature.regions.len() - 1)];
        match declared.blocks {
            Blocks::Any => {}
            Blocks::AtMostOne if region.is_empty(ir) => {}
            _ => ensure!(
                region.only_block(ir).is_some(),
                "needs one block in '{}', found {}",
                declared.name,
                region.blocks(ir).count()
            ),
        }
    }
    if def.traits.contains(Traits::ELEMENTWISE) {
        check_elementwise(ir, op)?;
    }
    if let Some(infer) = def.hooks.infer {
        let (inferred, actual) = (infer(ir, op)?, op.result_types(ir));
        ensure!(
            inferred == actual,
            "should have the results {}, found {}",
            ir.display_types(&inferred),
            ir.display_types(&actual)
        );
    }
    Ok(())
}

#[inline(always)]
fn check_values(ir: &Ir, op: Op, what: &str, def: &ValueDef, values: &[Value]) -> Result {
    for ty in values.iter().map(|value| value.ty(ir)) {
        let (name, wanted) = (def.name, def.constraint.description);
        ensure!((def.constraint.accepts)(ir, ty), "needs its {what} '{name}' to be {wanted}, found {}", ty.display(ir));
    }
    let TypeRule::Derived(slot, derive) = def.rule else { return Ok(()) };
    if let ([value], [source]) = (values, op.slot_values(ir, slot))
        && derive(ir, source.ty(ir)) == Some(value.ty(ir))
    {
        return Ok(());
    }
    check_derived(ir, op, what, def, values)
}

fn check_derived(ir: &Ir, op: Op, what: &str, def: &ValueDef, values: &[Value]) -> Result {
    let (name, TypeRule::Derived(slot, derive)) = (def.name, def.rule) else { return Ok(()) };
    let sources = slot_types(ir, op, slot);
    let is_pairwise = def.arity == Arity::Variadic && sources.len() != 1;
    ensure!(
        !is_pairwise || sources.len() == values.len(),
        "needs {} values in '{name}', found {}",
        sources.len(),
        values.len()
    );
    for (value, &source) in values.iter().zip(sources.iter().cycle()) {
        let ty = value.ty(ir);
        match derive(ir, source) {
            Some(wanted) if wanted == ty => {}
            Some(wanted) => bail!("needs its {what} '{name}' to be {}, found {}", wanted.display(ir), ty.display(ir)),
            None => bail!("cannot work out the type of '{name}' from {}", source.display(ir)),
        }
    }
    Ok(())
}

/// Vectors and tensors must all be of one kind and shape, and if an operand is one, every result is.
fn check_elementwise(ir: &Ir, op: Op) -> Result {
    let mut types = op.operands(ir).iter().chain(op.results(ir)).map(|value| value.ty(ir));
    if types.next().is_none_or(|first| types.all(|ty| ty == first)) && !op.operands(ir).is_empty() {
        return Ok(());
    }
    let is_mapped = |value: &&Value| value.ty(ir).is_tensor(ir) || value.ty(ir).is_vector(ir);
    let Some(first) = op.operands(ir).iter().find(is_mapped).map(|value| value.ty(ir)) else {
        ensure!(
            !op.results(ir).iter().any(|value| is_mapped(&value)),
            "has only scalar operands, so needs scalar results"
        );
        return Ok(());
    };
    for ty in op.operands(ir).iter().filter(is_mapped).chain(op.results(ir)).map(|value| value.ty(ir)) {
        let same_kind = ty.is_tensor(ir) == first.is_tensor(ir) && ty.scalable_dims(ir) == first.scalable_dims(ir);
        let (first_text, text) = (|| first.display(ir), || ty.display(ir));
        ensure!(
            same_kind && ty.has_compatible_shape(ir, first),
            "needs one shape, found {} and {}",
            first_text(),
            text()
        );
    }
    Ok(())
}
