//! Prints an op by running its declaration's format.

use super::{OpPrinter, PrintLists, RegionStyle};
use crate::Op;
use crate::format::{Directive, Group, Slot};

impl OpPrinter<'_> {
    pub(super) fn steps(&mut self, steps: &[Directive], op: Op) {
        let ir = self.ir;
        for step in steps {
            match *step {
                Directive::Space => self.write(" "),
                Directive::Newline => self.newline(),
                Directive::Literal(_, text) => self.write(text),
                Directive::Item(slot) => self.item(slot, op),
                Directive::Qualified(slot) => {
                    op.properties(ir)[usize::from(slot)].into_iter().for_each(|attr| self.attr(attr))
                }
                Directive::AttrDict { keyword } => {
                    let prefix = if keyword { " attributes " } else { " " };
                    self.remaining_attrs(op, prefix, &[], op.def(ir).signature.formatted_properties);
                }
                Directive::FunctionalType(inputs, results) => {
                    self.function_type(
                        &ir.types_of(op.slot_values(ir, inputs)),
                        &ir.types_of(op.slot_values(ir, results)),
                    );
                }
                Directive::Optional(ref group) => self.group(group, op),
                Directive::Clauses(groups) => groups.iter().for_each(|group| self.group(group, op)),
                Directive::Custom(custom, slots) => (custom.print)(self, op, slots),
            }
        }
    }

    fn group(&mut self, group: &Group, op: Op) {
        let ir = self.ir;
        let is_present = |slot: &Slot| match slot {
            Slot::Property(_) => {
                let value = op.properties(ir)[slot.index()];
                value.is_some() && value != ir.kind_info(op.kind(ir)).defaults[slot.index()]
            }
            Slot::Region(_) => op.slot_regions(ir, *slot).iter().any(|region| !region.is_empty(ir)),
            Slot::Successor(_) => op.successors(ir).len() > slot.index(),
            _ => !op.slot_values(ir, *slot).is_empty(),
        };
        self.steps(if group.anchors.iter().any(is_present) { group.then } else { group.otherwise }, op);
    }

    fn item(&mut self, slot: Slot, op: Op) {
        let (ir, def) = (self.ir, op.def(self.ir));
        match slot {
            Slot::Operand(_) | Slot::Operands => self.values(op.slot_values(ir, slot)),
            Slot::Property(_) => {
                if let Some(value) =
                    op.properties(ir)[slot.index()].or(ir.kind_info(op.kind(ir)).defaults[slot.index()])
                {
                    (def.signature.properties[slot.index()].kind.print)(self, value);
                }
            }
            Slot::Region(_) => self.separated(op.slot_regions(ir, slot), |p, region| {
                let last = region.first_block(ir).and_then(|entry| entry.last_op(ir));
                let is_implicit = last.is_some_and(|last| {
                    Some(last.def(ir)) == def.hooks.terminator
                        && last.operands(ir).is_empty()
                        && last.attrs(ir).is_empty()
                });
                p.region(*region, RegionStyle::WHOLE.with_terminator(!is_implicit));
            }),
            Slot::Successor(_) => self.separated(op.slot_successors(ir, slot), |p, block| p.successor(*block)),
            _ => self.value_types(op.slot_values(ir, slot)),
        }
    }
}
