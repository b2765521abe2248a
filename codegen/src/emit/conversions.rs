//! Casts between numbers, and the two 16-bit floats.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use purlin_ir::{Result, Type};

use super::layout::{chunk_type, number_type, numbers_of};
use super::{Emitter, Parts};

const MACHINE_FLOATS: [Type; 2] = [Type::F32, Type::F64];
const NARROW_FLOATS: [Type; 2] = [Type::F16, Type::BF16];

/// The difference of the exponent biases of `f32` and `f16`, at the place of an `f32`'s exponent.
const REBIAS: i64 = (127 - 15) << 23;

impl Emitter<'_, '_> {
    /// Whether the current op is a cast that has a machine form.
    pub(super) fn can_convert(&self, from: Type, to: Type) -> bool {
        let is_word = |ty: Type| ty.bit_width(self.ir).is_some_and(|width| width <= 64);
        let is_float = |ty: Type| MACHINE_FLOATS.contains(&ty) || NARROW_FLOATS.contains(&ty);
        match self.name() {
            "extsi" | "extui" | "trunci" | "index_cast" | "index_castui" | "casts" | "castu" | "bitcast" => {
                self.op.dialect(self.ir) != "vector"
            }
            "sitofp" | "uitofp" => is_word(from) && (MACHINE_FLOATS.contains(&to) || to == Type::F16),
            "fptosi" | "fptoui" => is_float(from) && is_word(to),
            "extf" => is_float(from) && MACHINE_FLOATS.contains(&to),
            // From `f64` to a narrow float by way of `f32` would round twice.
            "truncf" => {
                let is_one_step = from == Type::F32 && NARROW_FLOATS.contains(&to) || [to, from] == MACHINE_FLOATS;
                is_one_step && self.op.attr(self.ir, "roundingmode").is_none()
            }
            _ => false,
        }
    }

    fn resize(&mut self, value: cl::Value, to: cl::Type, is_signed: bool) -> cl::Value {
        match self.type_of(value).bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.b.ins().ireduce(to, value),
            std::cmp::Ordering::Less if is_signed => self.b.ins().sextend(to, value),
            std::cmp::Ordering::Less => self.b.ins().uextend(to, value),
        }
    }

    pub(super) fn convert(&mut self, value: cl::Value, from: Type, to: Type) -> cl::Value {
        let (ir, name) = (self.ir, self.name());
        let machine = number_type(ir, to).expect("results have been checked");
        let [from_width, to_width] = [from, to].map(|ty| ty.bit_width(ir).unwrap_or_default());
        let is_signed = matches!(name, "extsi" | "index_cast" | "casts" | "sitofp" | "fptosi");
        if name == "bitcast" {
            return self.reinterpret(value, machine);
        }
        let value =
            if is_signed && !from.is_float(ir) { self.signed(value, from_width) } else { self.widen(value, from) };
        let wide = if to == Type::F64 { types::F64 } else { types::F32 };
        let result = match (from.is_float(ir), to.is_float(ir)) {
            (false, false) => self.resize(value, machine, is_signed),
            (true, false) => {
                let ins = self.b.ins();
                let whole = if is_signed {
                    ins.fcvt_to_sint_sat(types::I64, value)
                } else {
                    ins.fcvt_to_uint_sat(types::I64, value)
                };
                self.resize(whole, machine, is_signed)
            }
            (false, true) => {
                let word = self.resize(value, types::I64, is_signed);
                let ins = self.b.ins();
                if is_signed { ins.fcvt_from_sint(wide, word) } else { ins.fcvt_from_uint(wide, word) }
            }
            (true, true) if self.type_of(value) == wide => value,
            (true, true) if to == Type::F64 => self.b.ins().fpromote(wide, value),
            (true, true) => self.b.ins().fdemote(wide, value),
        };
        if to.is_float(ir) { self.narrow(result, to) } else { self.wrapped(result, to_width) }
    }

    /// Returns whether the current cast of vectors can be done on whole chunks.
    pub(super) fn convert_chunks(&mut self, from: Type, to: Type) -> Result<bool> {
        let (ir, operand) = (self.ir, self.op.operand(self.ir, 0));
        let (Some(source), Some(target)) = (chunk_type(ir, from), chunk_type(ir, to).filter(|_| to != Type::I1)) else {
            return Ok(false);
        };
        let mut results = Parts::new();
        match (self.name(), source, target) {
            ("bitcast" | "index_cast" | "index_castui", _, _) if source.lane_bits() == target.lane_bits() => {
                for chunk in self.chunks(operand, source)? {
                    results.push(self.reinterpret(chunk, target));
                }
            }
            ("sitofp", types::I32X4, types::F32X4) => {
                for chunk in self.chunks(operand, source)? {
                    results.push(self.b.ins().fcvt_from_sint(target, chunk));
                }
            }
            ("extf", types::F32X4, types::F64X2) => {
                for chunk in self.chunks(operand, source)? {
                    for half in [chunk, self.shuffle([chunk; 2], &[2, 3, 2, 3])] {
                        results.push(self.b.ins().fvpromote_low(half));
                    }
                }
                results.truncate(numbers_of(ir, operand.ty(ir)).1.div_ceil(2));
            }
            ("truncf", types::F64X2, types::F32X4) => {
                for pair in self.chunks(operand, source)?.chunks(2) {
                    let halves = [pair[0], pair[pair.len() - 1]].map(|chunk| self.b.ins().fvdemote(chunk));
                    results.push(self.shuffle(halves, &[0, 1, 4, 5]));
                }
            }
            _ => return Ok(false),
        }
        self.give(results).map(|()| true)
    }

    /// A narrow float as an `f32`. Anything else stays.
    pub(super) fn widen(&mut self, value: cl::Value, ty: Type) -> cl::Value {
        if !NARROW_FLOATS.contains(&ty) {
            return value;
        }
        let bits = self.b.ins().uextend(types::I32, value);
        let raised = self.b.ins().ishl_imm(bits, 16);
        if ty == Type::BF16 {
            return self.reinterpret(raised, types::F32);
        }
        // With its fields moved into place, the number is only too small by a power of two, even if it is subnormal.
        let magnitude = self.b.ins().band_imm(bits, 0x7FFF);
        let placed = self.b.ins().ishl_imm(magnitude, 13);
        let (small, scale) =
            (self.reinterpret(placed, types::F32), self.bits(types::F32, (REBIAS + (127 << 23)) as u128));
        let finite = self.b.ins().fmul(small, scale);
        let (finite, special) = (self.reinterpret(finite, types::I32), self.b.ins().bor_imm(placed, 0x7F80_0000));
        let is_finite = self.b.ins().icmp_imm(IntCC::UnsignedLessThan, magnitude, 0x7C00);
        let (unsigned, sign) =
            (self.b.ins().select(is_finite, finite, special), self.b.ins().band_imm(raised, 1 << 31));
        let signed = self.b.ins().bor(unsigned, sign);
        self.reinterpret(signed, types::F32)
    }

    /// An `f32` rounded to the nearest narrow float, and on a tie to the even one. For another type it stays.
    pub(super) fn narrow(&mut self, value: cl::Value, ty: Type) -> cl::Value {
        if !NARROW_FLOATS.contains(&ty) {
            return value;
        }
        let (size, bits) = (self.b.ins().fabs(value), self.reinterpret(value, types::I32));
        let magnitude = self.reinterpret(size, types::I32);
        let (dropped, rebias, nan) = if ty == Type::BF16 { (16, 0, 0x7FC0) } else { (13, REBIAS, 0x7E00) };
        // Adding just under half of the last kept bit, and that bit itself, carries exactly when rounding goes up.
        let kept = self.b.ins().ushr_imm(magnitude, dropped);
        let last = self.b.ins().band_imm(kept, 1);
        let nudged = self.b.ins().iadd_imm(magnitude, (1 << (dropped - 1)) - 1 - rebias);
        let carried = self.b.ins().iadd(nudged, last);
        let mut rounded = self.b.ins().ushr_imm(carried, dropped);
        if ty == Type::F16 {
            // Beside one half, the last bit of an `f32` is worth the least subnormal, so the addition rounds.
            let (infinity, half) = (self.bits(types::I32, 0x7C00), self.b.ins().f32const(0.5));
            let (normal, sum) = (self.b.ins().umin(rounded, infinity), self.b.ins().fadd(size, half));
            let sum = self.reinterpret(sum, types::I32);
            let subnormal = self.b.ins().iadd_imm(sum, -i64::from(0.5f32.to_bits()));
            let is_subnormal = self.b.ins().icmp_imm(IntCC::UnsignedLessThan, magnitude, REBIAS + (1 << 23));
            rounded = self.b.ins().select(is_subnormal, subnormal, normal);
        }
        let (is_nan, nan) = (self.b.ins().fcmp(FloatCC::Unordered, value, value), self.bits(types::I32, nan));
        let (unsigned, top) = (self.b.ins().select(is_nan, nan, rounded), self.b.ins().ushr_imm(bits, 16));
        let sign = self.b.ins().band_imm(top, 0x8000);
        let signed = self.b.ins().bor(unsigned, sign);
        self.b.ins().ireduce(types::I16, signed)
    }
}
