//! Changing, replacing, moving and erasing ops and values.

use smallvec::SmallVec;

use crate::storage::{Extras, NO_EXTRAS};
use crate::{Attr, Block, Change, Location, Op, Owner, Point, Rewriter, Shape, Type, Use, Value, Values};

/// Changes in place.
impl Rewriter<'_> {
    /// Makes one operand use another value.
    #[inline]
    pub fn set_use(&mut self, operand: Use, value: Value) {
        if operand.value(self) != value {
            self.ir.unlink_use(operand);
            self.ir.link_use(operand, value);
            self.ir.note_modified(operand.user(self));
        }
    }

    /// Puts these uses first among those of their values, in this order.
    pub fn reorder_uses(&mut self, uses: impl DoubleEndedIterator<Item = Use>) {
        for operand in uses.rev() {
            let value = operand.value(self);
            self.ir.unlink_use(operand);
            self.ir.link_use(operand, value);
        }
    }

    /// Sets the operand at a position.
    pub fn set_operand(&mut self, op: Op, position: usize, value: Value) {
        self.set_use(op.operand_use(self, position), value);
    }

    /// Sets all operands. To resize one of several variadic operands, use [`Rewriter::set_operand_group`].
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        let old = op.operand_uses(self);
        if values.len() <= old.len() {
            old.clone().zip(values).for_each(|(operand, &value)| self.set_use(operand, value));
            old.skip(values.len()).for_each(|operand| self.ir.unlink_use(operand));
            self.ir.ops[op].operands.len = values.len() as u32;
        } else {
            old.for_each(|operand| self.ir.unlink_use(operand));
            self.ir.ops[op].operands = self.ir.push_operands(op, values);
        }
        self.ir.note_modified(op);
    }

    /// Sets the values of the declaration's `group`th operand, however many it had.
    pub fn set_operand_group(&mut self, op: Op, group: usize, values: &[Value]) {
        let (range, old) = (op.operand_range(self, group), op.operands(self));
        let operands: Values = old[..range.start].iter().chain(values).chain(&old[range.end..]).copied().collect();
        if let Some(slot) = op.def(self).signature.segments_slot.filter(|_| range.len() != values.len()) {
            let mut sizes: Shape = op.segment_sizes(self).unwrap_or_default().into();
            sizes[group] = values.len() as i64;
            self.set_property(op, slot, Some(Attr::int_array(self, Type::I32, &sizes)));
        }
        self.set_operands(op, &operands);
    }

    /// Makes one edge of a branch go to another block.
    pub fn set_successor(&mut self, op: Op, position: usize, block: Block) {
        let edge = self.extras(op).successors.range().nth(position).expect("no such successor");
        self.ir.unlink_edge(edge);
        self.ir.successor_pool[edge] = block;
        self.ir.link_edge(edge, op);
        self.ir.note_modified(op);
    }

    /// Sets or clears the declaration's `slot`th property.
    pub fn set_property(&mut self, op: Op, slot: usize, value: Option<Attr>) {
        if op.properties(self)[slot] != value {
            let first = self.op(op).properties as usize;
            self.ir.property_pool[first + slot] = value;
            self.ir.note_modified(op);
        }
    }

    /// Sets the property of this name, or else a discardable attribute. `None` removes it.
    pub fn set_attr(&mut self, op: Op, name: &str, value: impl Into<Option<Attr>>) {
        let value = value.into();
        if let Some(slot) = op.def(self).signature.property_slot(name) {
            self.set_property(op, slot, value);
        } else if op.attr(self, name) != value {
            let name = self.name(name);
            let others = op.discardable_attrs(self).iter().copied().filter(|(key, _)| *key != name);
            self.set_discardable_dictionary(op, Attr::dictionary(self, others.chain(value.map(|value| (name, value)))));
        }
    }

    /// Sets all discardable attributes at once.
    pub fn set_discardable_dictionary(&mut self, op: Op, dictionary: Attr) {
        if op.discardable_dictionary(self) != dictionary {
            if self.op(op).extras == NO_EXTRAS {
                self.ir.ops[op].extras = self.ir.push_extras(Extras::NONE);
            }
            let position = self.op(op).extras as usize;
            self.ir.extras[position].attrs = dictionary;
            self.ir.note_modified(op);
        }
    }

    /// Sets an op's location.
    pub fn set_location(&mut self, op: Op, location: Location) {
        self.ir.ops[op].location = location;
    }

    /// Gives a value another type.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        if value.ty(self) != ty {
            self.ir.values[value].ty = ty;
            self.note_owner_changed(value.owner(self));
        }
    }

    pub(super) fn note_owner_changed(&mut self, owner: Owner) {
        let op = match owner {
            Owner::Op(op) => Some(op),
            Owner::Block(block) => block.parent_op(self),
        };
        match op {
            Some(op) => self.ir.note_modified(op),
            None => self.ir.journal.touch(),
        }
    }

    /// Removes the results at the positions that `erase` picks, which must be unused.
    pub fn erase_results(&mut self, op: Op, erase: impl FnMut(usize) -> bool) {
        let kept = self.erase_values(op.results(self).into(), erase);
        self.ir.ops[op].results.len = kept.len() as u32;
        let span = self.op(op).results;
        self.ir.result_pool[span.range()].copy_from_slice(&kept);
        self.ir.note_modified(op);
    }

    /// Erases some of an owner's values, and renumbers and returns the others.
    pub(super) fn erase_values(&mut self, values: Values, mut erase: impl FnMut(usize) -> bool) -> Values {
        let mut kept = Values::new();
        for (position, value) in values.into_iter().enumerate() {
            if erase(position) {
                self.erase_value(value);
            } else {
                self.ir.values[value].position = kept.len() as u32;
                kept.push(value);
            }
        }
        kept
    }

    #[track_caller]
    fn erase_value(&mut self, value: Value) {
        if let Some(user) = value.users(self).next() {
            panic!("{value:?} is erased while '{}' still uses it", user.name(self));
        }
        self.ir.values[value].owner = None;
    }
}

/// Replacing, moving and erasing.
impl Rewriter<'_> {
    /// Makes every use of `old` use `new`.
    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        while let Some(operand) = self.value(old).first_use.filter(|_| old != new) {
            self.set_use(operand, new);
        }
    }

    /// Makes the uses of `old` that `replace` picks use `new`.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut replace: impl FnMut(&crate::Ir, Use) -> bool) {
        let mut next = self.value(old).first_use.filter(|_| old != new);
        while let Some(operand) = next {
            next = self.links[operand].next;
            if replace(self, operand) {
                self.set_use(operand, new);
            }
        }
    }

    /// Replaces each result of `op` by one of `values`, and erases `op`.
    #[track_caller]
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        assert_eq!(op.results(self).len(), values.len(), "one value per result of '{}'", op.name(self));
        for (position, &new) in values.iter().enumerate() {
            let old = op.result(self, position);
            self.ir.journal.record(Change::Replaced { op, old, new });
            self.replace_all_uses(old, new);
        }
        self.erase_op(op);
    }

    /// Replaces the results of `op` by those of `new`, and erases `op`.
    #[track_caller]
    pub fn replace_op_with(&mut self, op: Op, new: impl Into<Op>) {
        let values = Values::from_slice(new.into().results(self));
        self.replace_op(op, &values);
    }

    /// Moves an op, with all that it holds, to a point.
    pub fn move_op(&mut self, op: Op, point: Point) {
        if point != Point::Before(op) {
            self.detach(op);
            self.ir.link_op(op, point);
        }
    }

    fn detach(&mut self, op: Op) {
        if self.point == Point::Before(op) {
            self.point = Point::after(self, op);
        }
        self.ir.outdate_analyses_around(op);
        self.ir.unlink_op(op);
        self.ir.journal.touch();
    }

    /// Erases an op and all that it holds. Nothing else may still use their values.
    #[track_caller]
    pub fn erase_op(&mut self, op: Op) {
        self.detach(op);
        if op.regions(self).is_empty() {
            return self.destroy(&[op], &[]);
        }
        let doomed: SmallVec<[Op; 8]> = op.walk_post_order(self).collect();
        self.destroy(&doomed, &[]);
    }

    /// Erases ops that may use each other in any order, and blocks that hold nothing else.
    #[track_caller]
    pub(super) fn destroy(&mut self, ops: &[Op], blocks: &[Block]) {
        let mut blocks = SmallVec::<[Block; 4]>::from_slice(blocks);
        for &op in ops {
            op.operand_uses(self).for_each(|operand| self.ir.unlink_use(operand));
            self.extras(op).successors.range().for_each(|edge| self.ir.unlink_edge(edge));
            op.blocks(self).for_each(|block| blocks.push(block));
        }
        for &op in ops {
            self.op(op).results.range().for_each(|at| self.erase_value(self.result_pool[at]));
            self.ir.ops[op].erased = true;
            self.ir.journal.record(Change::Erased(op));
        }
        for block in blocks {
            assert!(block.incoming_branches(self).is_empty(), "{block:?} is erased while an op still branches to it");
            let data = std::mem::take(&mut self.ir.blocks[block]);
            data.arguments.into_iter().for_each(|argument| self.erase_value(argument));
            self.ir.blocks[block].erased = true;
        }
    }
}
