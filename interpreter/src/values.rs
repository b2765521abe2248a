//! What each value holds during a run.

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
        let (ir, value) = (self.ir, operand.value(self.ir));
        let is_last = || {
            let (user, block) = (operand.user(ir), operand.user(ir).parent_block(ir));
            let is_earlier = |other: Use| {
                block.and_then(|b| b.ancestor_of(ir, other.user(ir))).is_some_and(|op| op.is_before(ir, user))
            };
            value.parent_block(ir) == block && value.uses(ir).all(|other| other == operand || is_earlier(other))
        };
        match self.values[value] {
            Datum::Array(_) if *self.last_uses.entry(operand).or_insert_with(is_last) => {
                std::mem::take(&mut self.values[value])
            }
            _ => self.values[value].clone(),
        }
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
