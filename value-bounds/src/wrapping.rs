//! The limits of machine integers, and equalities that hold only within them.
//!
//! A plain sum equals its mathematical value only if that fits. Until the graph shows that it does, the sum's node has
//! just two implications: it is at most the value unless that is too low, and at least the value unless that is too high.

use purlin_ir::affine::AffineExpr;
use purlin_ir::{Ir, Type};
use purlin_presburger::{Linear, Var};

use crate::Quantity;
use crate::graph::Graph;
use crate::implication::Implication;
use crate::known::Known;
use crate::quantity::integer_width;
use crate::steps::ShortProof;

/// No tensor or memref that a program is given has a larger size: its elements would not fit in any address space.
pub(crate) const LARGEST_GIVEN_SIZE: i64 = 1 << 60;

/// The facts of a node whose premises are not proven yet.
#[derive(Debug, Default)]
pub(crate) struct Conditional {
    pub equality: Option<OpenEquality>,
    pub bounds: Vec<Implication>,
    /// What guards close to the definition make sure of.
    pub context: Vec<Implication>,
}

#[derive(Debug)]
pub(crate) struct OpenEquality {
    pub written: AffineExpr,
    pub form: Linear,
    /// Of "at most" and "at least", those that are still open.
    pub halves: Vec<Implication>,
    /// Whether the node differs from the form by a multiple of its type's modulus.
    pub wraps: bool,
}

/// The least and the greatest value that a quantity's type can hold.
pub(crate) fn machine_range(ir: &Ir, quantity: Quantity) -> [i64; 2] {
    let ty = if let Quantity::Index(value) = quantity { value.ty(ir) } else { Type::INDEX };
    let spare_bits = 64 - integer_width(ir, ty).unwrap_or(64);
    [i64::MIN >> spare_bits, i64::MAX >> spare_bits]
}

impl Graph {
    /// Whether the ranges of its nodes show that a form is not negative.
    pub fn is_evident(&self, form: &Linear) -> bool {
        if self.range_of(form).low >= Some(0) || self.least_on_machine(form) >= Some(0) {
            return true;
        }
        self.least_on_machine(&self.exact_of(form)) >= Some(0)
    }

    /// The least value of a form, given that each quantity in it fits its type.
    fn least_on_machine(&self, form: &Linear) -> Option<i128> {
        let mut least = form.constant().to_i128()?;
        for (var, factor) in form.terms() {
            let node = &self.nodes[var.0];
            let end = if factor.is_negative() {
                node.summary.range.high.into_iter().chain(node.machine.map(|[_, high]| high)).min()
            } else {
                node.summary.range.low.max(node.machine.map(|[low, _]| low))
            };
            least = least.checked_add(factor.to_i128()?.checked_mul(end?.into())?)?;
        }
        Some(least)
    }

    /// Makes a row of each implication of a node whose premises hold, and an equality of them all.
    pub fn discharge_premises(&mut self, var: Var) {
        let Some(mut conditional) = self.nodes[var.0].conditional.take() else { return };
        let mut known = Known::default();
        for fact in &conditional.context {
            known.push(self, fact.clone());
        }
        let mut proof = ShortProof::new(self, &known, false);
        let mut rows = Vec::new();
        for open in
            conditional.equality.iter_mut().map(|equality| &mut equality.halves).chain([&mut conditional.bounds])
        {
            open.iter_mut().for_each(|implication| implication.premises.retain(|premise| !proof.shows(premise)));
            rows.extend(open.extract_if(.., |implication| implication.premises.is_empty()).map(|proven| proven.row));
        }
        let node = &mut self.nodes[var.0];
        node.rows.extend(rows);
        if let Some(equality) = conditional.equality.take_if(|equality| equality.halves.is_empty()) {
            // The equality says all that the other facts do.
            node.equal = Some((Some(equality.written), equality.form));
            node.rows.clear();
            conditional.bounds.clear();
        }
        // The context stays, since the node rests on it.
        if conditional.equality.is_some() || !conditional.bounds.is_empty() || !conditional.context.is_empty() {
            node.conditional = Some(conditional);
        }
    }
}
