//! What each value holds during a run.

use purlin_dataflow::BlockLiveness;
use purlin_interfaces::Mixed;
use purlin_ir::number::{ApInt, Scalar};
use purlin_ir::{Op, Shape, Use, Value};

use crate::{Data, Datum, Machine, Observation, Run};

/// Values.
impl Machine<'_> {
    /// What a value holds.
    #[inline]
    pub fn get(&self, value: Value) -> &Datum {
        &self.values[value]
    }

    /// Sets what a value holds.
    #[inline]
    pub fn set(&mut self, value: Value, datum: Datum) {
        self.watcher.iter_mut().for_each(|watcher| watcher(Observation::Value(value, &datum)));
        self.values[value] = datum;
    }

    /// An operand's datum. At its last use it is moved, so that updating a tensor in a chain copies nothing.
    pub fn take(&mut self, operand: Use) -> Datum {
        let value = operand.value(self.ir);
        if matches!(self.values[value], Datum::Array(_)) && self.is_last_use(operand) {
            std::mem::take(&mut self.values[value])
        } else {
            self.values[value].clone()
        }
    }

    /// Whether nothing uses an operand's value after it, before the value is defined anew.
    fn is_last_use(&mut self, operand: Use) -> bool {
        let (ir, liveness) = (self.ir, &mut self.liveness);
        let (value, user) = (operand.value(ir), operand.user(ir));
        *self.last_uses.entry(operand).or_insert_with(|| {
            let region = value.parent_block(ir).and_then(|block| block.parent_region(ir));
            let Some(region) = region.filter(|&region| user.parent_region(ir) == Some(region)) else { return false };
            let is_used_inside = |other: Use| other != operand && user.contains(ir, other.user(ir));
            let liveness = liveness.entry(region).or_insert_with(|| match region.only_block(ir) {
                Some(_) => BlockLiveness::default(),
                None => BlockLiveness::of_region(ir, region, |value| value.ty(ir).is_shaped(ir)),
            });
            value.ty(ir).is_shaped(ir) && liveness.is_dead_after(ir, value, user) && !value.uses(ir).any(is_used_inside)
        })
    }

    /// [`Machine::take`] for all operands.
    pub fn take_operands(&mut self, op: Op) -> Data {
        op.operand_uses(self.ir).map(|operand| self.take(operand)).collect()
    }

    /// The integer that a datum is. Looking at undefined data is an error.
    #[inline]
    pub fn int_of<'d>(&self, datum: &'d Datum) -> Run<&'d ApInt> {
        datum.as_scalar().and_then(Scalar::as_int).ok_or_else(|| self.not_a_number(datum))
    }

    /// The integer that a value holds, sign-extended.
    #[inline]
    pub fn int(&self, value: Value) -> Run<i64> {
        self.int_of(self.get(value))?.to_i64().ok_or_else(|| self.unsupported("needs an integer of at most 64 bits"))
    }

    /// The integer of each value.
    pub fn ints(&self, values: &[Value]) -> Run<Shape> {
        values.iter().map(|value| self.int(*value)).collect()
    }

    /// The number of each static or dynamic index.
    pub fn mixed(&self, list: &[Mixed]) -> Run<Shape> {
        list.iter().map(|item| item.as_value().map_or(Ok(item.or_dynamic()), |value| self.int(value))).collect()
    }

    /// Whether an `i1` is true.
    pub fn holds(&self, value: Value) -> Run<bool> {
        Ok(!self.int_of(self.get(value))?.is_zero())
    }
}
