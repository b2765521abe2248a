//! Ops, with their regions, blocks and values.

use purlin_ir::{Attr, Block, Location, Op, OpKind, Region, SideTable, Traits, Value};

use super::{Bytecode, Tables};
use crate::format::{Encoding, has, property_layout, section, version};
use crate::use_order::TextOrder;

struct Writer<'t, 'a> {
    tables: &'t mut Tables<'a>,
    values: SideTable<Value, u32>,
    blocks: SideTable<Block, u32>,
    layouts: SideTable<OpKind, Vec<(usize, Encoding)>>,
    text_order: TextOrder,
}

pub fn write_root(tables: &mut Tables, root: Op) -> Bytecode {
    let (text_order, mut out) = (TextOrder::of(tables.ir, root), Bytecode::default());
    let (values, blocks, layouts) = Default::default();
    out.flagged(1, false);
    Writer { tables, values, blocks, layouts, text_order }.op(&mut out, root, 0);
    out
}

impl Writer<'_, '_> {
    /// `visible` counts the values of the regions around the op, up to the nearest isolated one.
    fn op(&mut self, out: &mut Bytecode, op: Op, visible: u32) {
        let ir = self.tables.ir;
        let (attrs, properties, reordered) =
            (op.discardable_dictionary(ir), self.properties(op), self.reordered(op.results(ir)));
        let parts = [
            (has::ATTRS, attrs != Attr::EMPTY_DICTIONARY),
            (has::PROPERTIES, properties.is_some()),
            (has::RESULTS, !op.results(ir).is_empty()),
            (has::OPERANDS, !op.operands(ir).is_empty()),
            (has::SUCCESSORS, !op.successors(ir).is_empty()),
            (has::USE_ORDERS, !reordered.is_empty()),
            (has::REGIONS, !op.regions(ir).is_empty()),
        ];
        let parts = parts.iter().filter(|(_, is_present)| *is_present).fold(0, |all, (bit, _)| all | bit);
        out.count(self.tables.op_names.number((op.interned_name(ir), op.is_registered(ir))));
        out.byte(parts);
        self.tables.location(out, op.location(ir));
        if parts & has::ATTRS != 0 {
            self.tables.attr(out, attrs);
        }
        properties.into_iter().for_each(|number| out.count(number));
        if parts & has::RESULTS != 0 {
            out.list(op.results(ir), |out, result| self.tables.ty(out, result.ty(ir)));
        }
        if parts & has::OPERANDS != 0 {
            out.list(op.operands(ir), |out, operand| out.number(self.values[operand].into()));
        }
        if parts & has::SUCCESSORS != 0 {
            out.list(op.successors(ir), |out, block| out.number(self.blocks[block].into()));
        }
        self.use_orders(out, &reordered, op.results(ir).len());
        if parts & has::REGIONS != 0 {
            purlin_ir::with_stack(|| self.regions(out, op, visible));
        }
    }

    /// The number of the op's list of properties, if it has one.
    fn properties(&mut self, op: Op) -> Option<usize> {
        let (ir, mut out) = (self.tables.ir, Bytecode::default());
        let stored = op.properties(ir);
        if !op.is_registered(ir) {
            self.tables.attr(&mut out, stored[0]?);
            return Some(self.tables.properties.number(out.to_vec()));
        }
        stored.first()?;
        let layout = &mut self.layouts[op.kind(ir)];
        if layout.is_empty() {
            *layout = property_layout(op.def(ir), version::LATEST);
        }
        for &(slot, encoding) in &*layout {
            match (encoding, stored[slot]) {
                (Encoding::Flag, value) => out.byte(value.is_some_and(|value| value != Attr::FALSE).into()),
                (Encoding::Required, Some(value)) => self.tables.attr(&mut out, value),
                (Encoding::Optional, Some(value)) => out.flagged(self.tables.attr_number(value), true),
                (Encoding::SegmentSizes, Some(sizes)) => {
                    let sizes = sizes.as_int_array(ir).unwrap_or_default();
                    out.flagged(sizes.len(), false);
                    sizes.iter().for_each(|&size| out.number(size as u64));
                }
                (_, None) => out.number(0),
            }
        }
        Some(self.tables.properties.number(out.to_vec()))
    }

    fn regions(&mut self, out: &mut Bytecode, op: Op, visible: u32) {
        let ir = self.tables.ir;
        let is_isolated = op.has(ir, Traits::ISOLATED);
        out.flagged(op.regions(ir).len(), is_isolated);
        if !is_isolated {
            return op.regions(ir).iter().for_each(|&region| self.region(out, region, visible));
        }
        let mut contents = Bytecode::default();
        op.regions(ir).iter().for_each(|&region| self.region(&mut contents, region, 0));
        out.section(section::OPS, 1, contents);
    }

    fn region(&mut self, out: &mut Bytecode, region: Region, outer: u32) {
        let (ir, mut visible) = (self.tables.ir, outer);
        for (block, number) in region.blocks(ir).zip(0..) {
            self.blocks[block] = number;
            for &value in block.arguments(ir).iter().chain(block.ops(ir).flat_map(|op| op.results(ir))) {
                self.values[value] = visible;
                visible += 1;
            }
        }
        out.count(region.blocks(ir).count());
        if !region.is_empty(ir) {
            out.number((visible - outer).into());
        }
        for block in region.blocks(ir) {
            let arguments = block.arguments(ir);
            out.flagged(block.ops(ir).count(), !arguments.is_empty());
            if !arguments.is_empty() {
                self.arguments(out, arguments);
            }
            block.ops(ir).for_each(|op| self.op(out, op, visible));
        }
    }

    fn arguments(&mut self, out: &mut Bytecode, arguments: &[Value]) {
        let ir = self.tables.ir;
        out.list(arguments, |out, argument| {
            let location = Some(argument.location(ir)).filter(|&location| location != Location::UNKNOWN);
            out.flagged(self.tables.types.number(argument.ty(ir)), location.is_some());
            location.into_iter().for_each(|location| self.tables.location(out, location));
        });
        let reordered = self.reordered(arguments);
        out.byte(if reordered.is_empty() { 0 } else { has::USE_ORDERS });
        self.use_orders(out, &reordered, arguments.len());
    }

    /// The values whose uses are not in the default order.
    fn reordered(&self, values: &[Value]) -> Vec<Value> {
        values.iter().copied().filter(|&value| !self.text_order.is_default(self.tables.ir, value)).collect()
    }

    /// `reordered` are among `count` results or arguments.
    fn use_orders(&self, out: &mut Bytecode, reordered: &[Value], count: usize) {
        let ir = self.tables.ir;
        if count > 1 && !reordered.is_empty() {
            out.count(reordered.len());
        }
        for &value in reordered {
            if count > 1 {
                out.count(value.position(ir));
            }
            let uses = self.text_order.sorted_uses(ir, value);
            out.flagged(uses.len(), false);
            uses.into_iter().for_each(|(position, _)| out.count(position));
        }
    }
}
