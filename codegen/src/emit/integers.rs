//! Arithmetic on integers of any width up to 128 bits, and on chunks of them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use purlin_ir::Result;
use purlin_ir::number::{IntComparison, IntOperation};

use super::{Emitter, Parts};

impl Emitter<'_, '_> {
    /// An integer of some width with its sign extended through its machine type.
    pub(super) fn signed(&mut self, value: cl::Value, width: u32) -> cl::Value {
        let spare = i64::from(self.type_of(value).lane_bits() - width);
        if spare == 0 {
            return value;
        }
        let raised = self.b.ins().ishl_imm(value, spare);
        self.b.ins().sshr_imm(raised, spare)
    }

    /// Clears the bits of a number's machine type above its width. A mask keeps them.
    pub(super) fn wrapped(&mut self, value: cl::Value, width: u32) -> cl::Value {
        let ty = self.type_of(value);
        if ty.lane_bits() == width || ty.is_vector() && width == 1 {
            return value;
        }
        let mask = self.bits(ty, (1 << width) - 1);
        self.b.ins().band(value, mask)
    }

    pub(super) fn int(
        &mut self,
        operation: IntOperation,
        mut a: cl::Value,
        mut b: cl::Value,
        width: u32,
    ) -> Result<cl::Value> {
        use IntOperation::*;
        if matches!(operation, DivS | CeilDivS | FloorDivS | RemS | MinS | MaxS | ShrS) {
            (a, b) = (self.signed(a, width), if operation == ShrS { b } else { self.signed(b, width) });
        }
        if is_division(operation) {
            self.require_quotient(operation, a, b, width);
        }
        if matches!(operation, Shl | ShrS | ShrU) && self.type_of(b).is_vector() {
            let amount = self.op.operand(self.ir, 1).constant(self.ir).and_then(|amount| amount.as_splat(self.ir));
            b = self.bits(types::I32, amount.and_then(|amount| amount.to_bits().to_u128()).unwrap_or_default());
        }
        // Cranelift has no instruction for these on a pair of registers.
        if width == 128 && matches!(operation, MinS | MaxS | MinU | MaxU) {
            let below = if matches!(operation, MinS | MaxS) { IntCC::SignedLessThan } else { IntCC::UnsignedLessThan };
            let is_below = self.b.ins().icmp(below, a, b);
            let [then, otherwise] = if matches!(operation, MinS | MinU) { [a, b] } else { [b, a] };
            return Ok(self.choose(is_below, then, otherwise));
        }
        let ins = self.b.ins();
        let result = match operation {
            Add => ins.iadd(a, b),
            Sub => ins.isub(a, b),
            Mul => ins.imul(a, b),
            DivS => ins.sdiv(a, b),
            DivU => ins.udiv(a, b),
            RemS => ins.srem(a, b),
            RemU => ins.urem(a, b),
            MinS => ins.smin(a, b),
            MinU => ins.umin(a, b),
            MaxS => ins.smax(a, b),
            MaxU => ins.umax(a, b),
            And => ins.band(a, b),
            Or => ins.bor(a, b),
            Xor => ins.bxor(a, b),
            Shl => ins.ishl(a, b),
            ShrS => ins.sshr(a, b),
            ShrU => ins.ushr(a, b),
            CeilDivU | CeilDivS | FloorDivS => self.rounded_quotient(operation, a, b),
        };
        Ok(self.wrapped(result, width))
    }

    /// The machine would trap on what this tests.
    fn require_quotient(&mut self, operation: IntOperation, a: cl::Value, b: cl::Value, width: u32) {
        let divisor = self.op.operand(self.ir, 1).constant_int(self.ir);
        if divisor.is_some_and(|divisor| divisor > 0) {
            return;
        }
        self.require(b, "divides by zero");
        if matches!(operation, IntOperation::DivS | IntOperation::CeilDivS | IntOperation::FloorDivS) {
            let ty = self.type_of(a);
            let (least, minus_one) = (self.bits(ty, u128::MAX << (width - 1)), self.bits(ty, u128::MAX));
            let (a_differs, b_differs) = (self.b.ins().bxor(a, least), self.b.ins().bxor(b, minus_one));
            let either = self.b.ins().bor(a_differs, b_differs);
            self.require(either, "overflows");
        }
    }

    /// The machine rounds towards zero. An inexact quotient is one off if that is not the wanted direction.
    fn rounded_quotient(&mut self, operation: IntOperation, a: cl::Value, b: cl::Value) -> cl::Value {
        let is_unsigned = operation == IntOperation::CeilDivU;
        let quotient = if is_unsigned { self.b.ins().udiv(a, b) } else { self.b.ins().sdiv(a, b) };
        let product = self.b.ins().imul(quotient, b);
        let mut is_off = self.b.ins().icmp(IntCC::NotEqual, product, a);
        let (side, step) = match operation {
            IntOperation::FloorDivS => (IntCC::SignedLessThan, u128::MAX),
            _ => (IntCC::SignedGreaterThanOrEqual, 1),
        };
        if !is_unsigned {
            let sign = self.b.ins().bxor(a, b);
            let is_on_side = self.b.ins().icmp_imm(side, sign, 0);
            is_off = self.b.ins().band(is_off, is_on_side);
        }
        let step = self.bits(self.type_of(a), step);
        let moved = self.b.ins().iadd(quotient, step);
        self.b.ins().select(is_off, moved, quotient)
    }

    /// Returns whether the current sum or product, which has a low and a high result, fits in 128 bits.
    pub(super) fn extended(&mut self) -> Result<bool> {
        let (ir, op, name) = (self.ir, self.op, self.name());
        let Some(width) = op.result(ir, 0).ty(ir).element(ir).bit_width(ir).filter(|&width| width <= 64) else {
            return Ok(false);
        };
        let (wide, is_signed) = (if width <= 32 { types::I64 } else { types::I128 }, name == "mulsi_extended");
        let mut wholes = Parts::new();
        for (a, b) in self.lanes(op.operand(ir, 0))?.into_iter().zip(self.lanes(op.operand(ir, 1))?) {
            let [a, b] = [a, b].map(|number| {
                let number = if is_signed { self.signed(number, width) } else { number };
                self.resize(number, wide, is_signed)
            });
            wholes.push(if name == "addui_extended" { self.b.ins().iadd(a, b) } else { self.b.ins().imul(a, b) });
        }
        for (&result, shift) in op.results(ir).iter().zip([0, width]) {
            let element = result.ty(ir).element(ir);
            let half = |&whole: &cl::Value| {
                let lowered = self.b.ins().ushr_imm(whole, i64::from(shift));
                let half = self.resize(lowered, self.lane_type(element), false);
                self.wrapped(half, element.bit_width(ir).unwrap_or_default())
            };
            let halves = wholes.iter().map(half).collect();
            self.values.insert(result, halves);
        }
        Ok(true)
    }

    pub(super) fn int_function(&mut self, a: cl::Value) -> cl::Value {
        match self.name() {
            "absi" => self.b.ins().iabs(a),
            "ctlz" => self.b.ins().clz(a),
            "cttz" => self.b.ins().ctz(a),
            _ => self.b.ins().popcnt(a),
        }
    }

    pub(super) fn compare_ints(
        &mut self,
        comparison: IntComparison,
        mut a: cl::Value,
        mut b: cl::Value,
        width: u32,
    ) -> cl::Value {
        use IntComparison::*;
        if matches!(comparison, Slt | Sle | Sgt | Sge) {
            (a, b) = (self.signed(a, width), self.signed(b, width));
        }
        let condition = match comparison {
            Eq => IntCC::Equal,
            Ne => IntCC::NotEqual,
            Slt => IntCC::SignedLessThan,
            Sle => IntCC::SignedLessThanOrEqual,
            Sgt => IntCC::SignedGreaterThan,
            Sge => IntCC::SignedGreaterThanOrEqual,
            Ult => IntCC::UnsignedLessThan,
            Ule => IntCC::UnsignedLessThanOrEqual,
            Ugt => IntCC::UnsignedGreaterThan,
            Uge => IntCC::UnsignedGreaterThanOrEqual,
        };
        self.b.ins().icmp(condition, a, b)
    }
}

pub(super) fn is_division(operation: IntOperation) -> bool {
    use IntOperation::*;
    matches!(operation, DivS | DivU | CeilDivS | CeilDivU | FloorDivS | RemS | RemU)
}
