//! Casts between numbers, and the two 16-bit floats.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode, types};
use purlin_ir::{Result, Type};

use super::layout::{number_type, numbers_of};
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
                self.op.dialect(self.ir) != "vector" && !self.op.operand(self.ir, 0).ty(self.ir).is_memref(self.ir)
            }
            "sitofp" | "uitofp" => is_word(from) && is_float(to),
            "fptosi" | "fptoui" => is_float(from) && is_word(to),
            "extf" => is_float(from) && MACHINE_FLOATS.contains(&to),
            "truncf" => {
                MACHINE_FLOATS.contains(&from) && is_float(to) && self.op.attr(self.ir, "roundingmode").is_none()
            }
            _ => false,
        }
    }

    pub(super) fn resize(&mut self, value: cl::Value, to: cl::Type, is_signed: bool) -> cl::Value {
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
        if NARROW_FLOATS.contains(&to) && from != Type::F32 {
            let double = if from == Type::F64 { value } else { self.odd_double(value, is_signed) };
            let single = self.odd_single(double);
            return self.narrow(single, to);
        }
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

    /// An `f64` as an `f32`, whose last bit is set if anything was lost. Rounding that again does not round twice.
    fn odd_single(&mut self, double: cl::Value) -> cl::Value {
        let nearest = self.b.ins().fdemote(types::F32, double);
        let (back, bits) = (self.b.ins().fpromote(types::F64, nearest), self.reinterpret(nearest, types::I32));
        let [kept, exact] = [back, double].map(|float| self.b.ins().fabs(float));
        let [is_above, is_below] = [FloatCC::GreaterThan, FloatCC::LessThan].map(|side| {
            let holds = self.b.ins().fcmp(side, kept, exact);
            self.b.ins().uextend(types::I32, holds)
        });
        let (truncated, is_inexact) = (self.b.ins().isub(bits, is_above), self.b.ins().bor(is_above, is_below));
        let odd = self.b.ins().bor(truncated, is_inexact);
        self.reinterpret(odd, types::F32)
    }

    /// The same from an integer to an `f64`. One of more than 53 bits has its lowest eleven gathered in the next.
    fn odd_double(&mut self, integer: cl::Value, is_signed: bool) -> cl::Value {
        let word = self.resize(integer, types::I64, is_signed);
        let low = self.with(word, Opcode::Band, 0x7FF);
        let carried = self.with(low, Opcode::Iadd, 0x7FF);
        let marked = self.b.ins().bor(word, carried);
        let gathered = self.with(marked, Opcode::Band, !0x7FF);
        let magnitude = if is_signed { self.b.ins().iabs(word) } else { word };
        let excess = self.b.ins().ushr_imm(magnitude, 53);
        let exact = self.b.ins().select(excess, gathered, word);
        let ins = self.b.ins();
        if is_signed { ins.fcvt_from_sint(types::F64, exact) } else { ins.fcvt_from_uint(types::F64, exact) }
    }

    /// Returns whether the current cast of vectors can be done on whole chunks.
    pub(super) fn convert_chunks(&mut self, from: Type, to: Type) -> Result<bool> {
        let (ir, operand) = (self.ir, self.op.operand(self.ir, 0));
        let chunks = [operand, self.op.result(ir, 0)].map(|vector| self.chunk_type(vector.ty(ir)));
        let ([Some(source), Some(target)], false) = (chunks, to == Type::I1) else { return Ok(false) };
        let mut results = Parts::new();
        match (self.name(), source, target) {
            ("fptoui", _, _) => return Ok(false),
            ("sitofp" | "uitofp", _, _) if to == Type::BF16 && from.bit_width(ir) > Some(24) => return Ok(false),
            ("uitofp", _, _) if from.bit_width(ir) >= Some(32) => return Ok(false),
            ("bitcast" | "index_cast" | "index_castui", _, _) if from.bit_width(ir) == to.bit_width(ir) => {
                for chunk in self.chunks(operand, source)? {
                    results.push(self.reinterpret(chunk, target));
                }
            }
            _ if source.lane_bits() == 32 && target.lane_bits() == 32 => {
                for chunk in self.chunks(operand, source)? {
                    results.push(self.convert_in_lanes(chunk, from, to));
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

    /// A cast of a chunk whose lanes have 32 bits, before and after.
    fn convert_in_lanes(&mut self, chunk: cl::Value, from: Type, to: Type) -> cl::Value {
        let [from_width, to_width] = [from, to].map(|ty| ty.bit_width(self.ir).unwrap_or_default());
        let [integers, floats] = self.in_32_bits(chunk);
        let wide = match self.name() {
            _ if from.is_float(self.ir) => self.widen(chunk, from),
            "extsi" | "sitofp" => self.signed(chunk, from_width),
            _ => self.with(chunk, Opcode::Band, (1 << from_width) - 1),
        };
        let result = match (from.is_float(self.ir), to.is_float(self.ir)) {
            (false, true) => self.b.ins().fcvt_from_sint(floats, wide),
            (true, false) => self.b.ins().fcvt_to_sint_sat(integers, wide),
            _ => wide,
        };
        if to.is_float(self.ir) { self.narrow(result, to) } else { self.wrapped(result, to_width) }
    }

    /// The types of integers and of floats of 32 bits, in as many lanes as a value has.
    fn in_32_bits(&self, value: cl::Value) -> [cl::Type; 2] {
        [types::I32, types::F32].map(|lane| lane.by(self.type_of(value).lane_count()).unwrap_or(lane))
    }

    /// An integer op, of a number or a chunk with a constant.
    pub(super) fn with(&mut self, value: cl::Value, opcode: Opcode, constant: i64) -> cl::Value {
        let ty = self.type_of(value);
        let constant = self.bits(ty, constant as u128);
        let (inst, dfg) = self.b.ins().Binary(opcode, ty, value, constant);
        dfg.first_result(inst)
    }

    /// `then` where an integer is below a positive bound.
    fn if_below(&mut self, value: cl::Value, bound: i64, then: cl::Value, otherwise: cl::Value) -> cl::Value {
        let bound = self.bits(self.type_of(value), bound as u128);
        let is_below = self.b.ins().icmp(IntCC::SignedLessThan, value, bound);
        self.choose(is_below, then, otherwise)
    }

    /// A narrow float, or a chunk of them, as `f32`. Anything else stays.
    pub(super) fn widen(&mut self, value: cl::Value, ty: Type) -> cl::Value {
        if !NARROW_FLOATS.contains(&ty) {
            return value;
        }
        let [integers, floats] = self.in_32_bits(value);
        let bits = self.resize(value, integers, false);
        let raised = self.b.ins().ishl_imm(bits, 16);
        if ty == Type::BF16 {
            return self.reinterpret(raised, floats);
        }
        let magnitude = self.with(bits, Opcode::Band, 0x7FFF);
        let placed = self.b.ins().ishl_imm(magnitude, 13);
        let (normal, special) = (self.with(placed, Opcode::Iadd, REBIAS), self.with(placed, Opcode::Bor, 0x7F80_0000));
        // A subnormal number counts the least one.
        let count = self.b.ins().fcvt_from_sint(floats, magnitude);
        let least = self.float_like(count, 2f64.powi(-24));
        let subnormal = self.b.ins().fmul(count, least);
        let subnormal = self.reinterpret(subnormal, integers);
        let finite = self.if_below(magnitude, 0x400, subnormal, normal);
        let (unsigned, sign) =
            (self.if_below(magnitude, 0x7C00, finite, special), self.with(raised, Opcode::Band, 1 << 31));
        let signed = self.b.ins().bor(unsigned, sign);
        self.reinterpret(signed, floats)
    }

    /// An `f32`, or a chunk, rounded to the nearest narrow float, and on a tie to the even one. For another type it stays.
    pub(super) fn narrow(&mut self, value: cl::Value, ty: Type) -> cl::Value {
        if !NARROW_FLOATS.contains(&ty) {
            return value;
        }
        let [integers, _] = self.in_32_bits(value);
        let (size, bits) = (self.b.ins().fabs(value), self.reinterpret(value, integers));
        let magnitude = self.reinterpret(size, integers);
        let (dropped, rebias, nan) = if ty == Type::BF16 { (16, 0, 0x7FC0) } else { (13, REBIAS, 0x7E00) };
        // Adding just under half of the last kept bit, and that bit itself, carries exactly when rounding goes up.
        let kept = self.b.ins().ushr_imm(magnitude, dropped);
        let last = self.with(kept, Opcode::Band, 1);
        let nudged = self.with(magnitude, Opcode::Iadd, (1 << (dropped - 1)) - 1 - rebias);
        let carried = self.b.ins().iadd(nudged, last);
        let mut rounded = self.b.ins().ushr_imm(carried, dropped);
        if ty == Type::F16 {
            // Beside one half, the last bit of an `f32` is worth the least subnormal, so the addition rounds.
            let (normal, half) = (self.with(rounded, Opcode::Umin, 0x7C00), self.float_like(size, 0.5));
            let sum = self.b.ins().fadd(size, half);
            let sum = self.reinterpret(sum, integers);
            let subnormal = self.with(sum, Opcode::Isub, 0.5f32.to_bits().into());
            rounded = self.if_below(magnitude, REBIAS + (1 << 23), subnormal, normal);
        }
        let (nan, top) = (self.bits(integers, nan), self.b.ins().ushr_imm(bits, 16));
        let (unsigned, sign) =
            (self.if_below(magnitude, 0x7F80_0001, rounded, nan), self.with(top, Opcode::Band, 0x8000));
        let signed = self.b.ins().bor(unsigned, sign);
        if integers.is_vector() { signed } else { self.b.ins().ireduce(types::I16, signed) }
    }
}
