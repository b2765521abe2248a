//! The order of a value's uses, which a file gives only where it is not the reverse of that of the text.

use std::cmp::Reverse;

use purlin_ir::{Ir, Op, SideTable, Use, Value};

/// The position of each op in the text.
pub struct TextOrder(SideTable<Op, u32>);

impl TextOrder {
    pub fn of(ir: &Ir, root: Op) -> Self {
        let mut positions = SideTable::default();
        for (op, position) in root.walk(ir).zip(0..) {
            positions[op] = position;
        }
        Self(positions)
    }

    fn key(&self, ir: &Ir, operand: Use) -> Reverse<(u32, usize)> {
        Reverse((self.0[operand.user(ir)], operand.position(ir)))
    }

    /// Whether the uses of a value are in the order that needs no mention.
    pub fn is_default(&self, ir: &Ir, value: Value) -> bool {
        value.uses(ir).is_sorted_by_key(|operand| self.key(ir, operand))
    }

    /// The uses of a value in the default order, each with its present position.
    pub fn sorted_uses(&self, ir: &Ir, value: Value) -> Vec<(usize, Use)> {
        let mut uses: Vec<_> = value.uses(ir).enumerate().collect();
        uses.sort_unstable_by_key(|&(_, operand)| self.key(ir, operand));
        uses
    }
}
