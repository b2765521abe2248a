//! The ops of `arith`, `math` and `index`, on numbers and on chunks of vectors.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as cl, InstBuilder, MemFlags, types};
use purlin_arith::{CmpF, CmpFPredicate, CmpI, Select};
use purlin_ir::number::{IntComparison, IntOperation};
use purlin_ir::{Result, Type};
use smallvec::SmallVec;

use super::layout::numbers_of;
use super::{Emitter, Parts};

/// The `math` ops that call the C library, and their functions for `f32` and `f64`.
macro_rules! c_functions {
    ($($op:literal $name:ident),*) => { &[$(($op, [concat!(stringify!($name), "f"), stringify!($name)])),*] };
}
const C_FUNCTIONS: &[(&str, [&str; 2])] = c_functions!(
    "acos" acos, "acosh" acosh, "asin" asin, "asinh" asinh, "atan" atan, "atanh" atanh, "atan2" atan2, "cbrt" cbrt,
    "cos" cos, "cosh" cosh, "erf" erf, "erfc" erfc, "exp" exp, "exp2" exp2, "expm1" expm1, "log" log, "log10" log10,
    "log1p" log1p, "log2" log2, "powf" pow, "remf" fmod, "round" round, "sin" sin, "sinh" sinh, "tan" tan, "tanh" tanh
);

/// How an op is computed.
#[derive(Clone, Copy)]
enum Kind {
    Select,
    Int(IntOperation),
    CompareInts(IntComparison),
    CompareFloats(CmpFPredicate),
    /// One of [`Emitter::float`], by its name.
    Float,
    /// One of [`Emitter::int_function`], by its name.
    IntFunction,
    Call([&'static str; 2]),
    Conversion,
}

const FLOAT_OPS: [&str; 23] = [
    "addf",
    "subf",
    "mulf",
    "divf",
    "negf",
    "absf",
    "sqrt",
    "rsqrt",
    "fma",
    "minimumf",
    "maximumf",
    "minnumf",
    "maxnumf",
    "floor",
    "ceil",
    "trunc",
    "roundeven",
    "copysign",
    "clampf",
    "isnan",
    "isinf",
    "isfinite",
    "isnormal",
];

impl<'e> Emitter<'e, '_> {
    /// The current op's name without its dialect.
    pub(super) fn name(&self) -> &'e str {
        self.op.name(self.ir).rsplit('.').next().unwrap_or_default()
    }

    /// `None` if the op is left to the interpreter. `from` is the last operand's element type, and `to` the result's.
    fn kind(&self, from: Type, to: Type) -> Option<Kind> {
        let (ir, op, name) = (self.ir, self.op, self.name());
        let is_stock = matches!(op.dialect(ir), "arith" | "math" | "index" | "vector");
        let width = from.bit_width(ir).filter(|_| is_stock)?;
        // The two narrow formats are computed in `f32` and rounded again, which for one operation gives the same.
        let is_float =
            [Type::F32, Type::F64].contains(&from) || [Type::F16, Type::BF16].contains(&from) && name != "fma";
        if let Some(&operation) = op.def(ir).row::<IntOperation>() {
            (width <= 64 || width == 128 && !is_division(operation)).then_some(Kind::Int(operation))
        } else if op.is::<Select>(ir) {
            Some(Kind::Select)
        } else if let Some(compare) = op.cast::<CmpI>(ir) {
            (width <= 64 || width == 128).then(|| Kind::CompareInts(IntComparison::ALL[compare.predicate(ir) as usize]))
        } else if let Some(compare) = op.cast::<purlin_index::Cmp>(ir) {
            Some(Kind::CompareInts(IntComparison::ALL[compare.pred(ir) as usize]))
        } else if let Some(compare) = op.cast::<CmpF>(ir) {
            is_float.then(|| Kind::CompareFloats(compare.predicate(ir)))
        } else if FLOAT_OPS.contains(&name) {
            is_float.then_some(Kind::Float)
        } else if matches!(name, "absi" | "ctlz" | "cttz" | "ctpop") {
            matches!(width, 8 | 16 | 32 | 64).then_some(Kind::IntFunction)
        } else if let Some((_, names)) = C_FUNCTIONS.iter().find(|(own, _)| *own == name) {
            is_float.then_some(Kind::Call(*names))
        } else {
            self.can_convert(from, to).then_some(Kind::Conversion)
        }
    }

    /// Returns whether the current op has a machine form.
    pub(super) fn elementwise(&mut self) -> Result<bool> {
        let (ir, op) = (self.ir, self.op);
        if op.dialect(ir) == "arith" && self.name().ends_with("_extended") {
            return self.extended();
        }
        let (Some(last), &[result]) = (op.operands(ir).last(), op.results(ir)) else { return Ok(false) };
        if op.is::<Select>(ir) && !op.operand(ir, 0).ty(ir).is_vector(ir) {
            let (condition, then, otherwise) = (self.one(op.operand(ir, 0))?, op.operand(ir, 1), *last);
            let sides = self.passed(&[then])?.into_iter().zip(self.passed(&[otherwise])?);
            let parts: Parts = sides.map(|(then, otherwise)| self.choose(condition, then, otherwise)).collect();
            return self.give(parts).map(|()| true);
        }
        let (from, to) = (last.ty(ir).element(ir), result.ty(ir).element(ir));
        let Some(kind) = self.kind(from, to) else { return Ok(false) };
        let chunk = if result.ty(ir).is_vector(ir) { self.chunk_for(kind, from)? } else { None };
        if matches!(kind, Kind::Conversion) && result.ty(ir).is_vector(ir) && self.convert_chunks(from, to)? {
            return Ok(true);
        }
        let chunk = chunk.filter(|_| !matches!(kind, Kind::Conversion));
        let mut operands = SmallVec::<[Parts; 3]>::new();
        for &operand in op.operands(ir) {
            operands.push(match chunk {
                Some(chunk) if operand.ty(ir).element(ir) == Type::I1 => self.chunks(operand, chunk.as_int())?,
                Some(chunk) => self.chunks(operand, chunk)?,
                None => self.lanes(operand)?,
            });
        }
        let mut results = Parts::new();
        for position in 0..operands[0].len() {
            let arguments = operands.iter().map(|parts| parts[position]).collect();
            results.push(self.compute(kind, arguments, from, to)?);
        }
        self.give(results).map(|()| true)
    }

    /// Returns whether the current sum or product, which has a low and a high result, fits in 128 bits.
    fn extended(&mut self) -> Result<bool> {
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

    /// The chunks in which the current op on vectors is computed; `None` if that is done lane by lane.
    fn chunk_for(&mut self, kind: Kind, element: Type) -> Result<Option<cl::Type>> {
        use IntOperation::*;
        let (ir, op) = (self.ir, self.op);
        if element == Type::I1 {
            // A mask stays at the width of the comparison that made it.
            let first = self.one(op.operand(ir, 0))?;
            let is_bitwise = matches!(kind, Kind::Int(And | Or | Xor) | Kind::Select);
            return Ok(Some(self.type_of(first)).filter(|ty| ty.is_vector() && is_bitwise));
        }
        let has_instruction = match kind {
            Kind::Int(Shl | ShrS | ShrU) => op.operand(ir, 1).constant(ir).is_some_and(|amount| amount.is_splat(ir)),
            Kind::Int(operation) => !is_division(operation),
            Kind::Float => self.name() != "copysign",
            Kind::IntFunction | Kind::Call(_) => false,
            _ => true,
        };
        let ty = op.operands(ir)[op.operands(ir).len() - 1].ty(ir);
        Ok(self.chunk_type(ty).filter(|_| has_instruction && numbers_of(ir, ty).1 > 1))
    }

    fn compute(&mut self, kind: Kind, mut arguments: Parts, from: Type, to: Type) -> Result<cl::Value> {
        let width = from.bit_width(self.ir).unwrap_or_default();
        if matches!(kind, Kind::Float | Kind::Call(_) | Kind::CompareFloats(_)) {
            arguments = arguments.into_iter().map(|argument| self.widen(argument, from)).collect();
        }
        let (a, b, ty) = (arguments[0], arguments[arguments.len() - 1], self.type_of(arguments[0]));
        let float = match kind {
            Kind::Select => return Ok(self.choose(a, arguments[1], b)),
            Kind::Int(operation) => return self.int(operation, a, b, width),
            Kind::CompareInts(comparison) => return Ok(self.compare_ints(comparison, a, b, width)),
            Kind::CompareFloats(predicate) => return Ok(self.compare_floats(predicate, a, b)),
            Kind::IntFunction => return Ok(self.int_function(a)),
            Kind::Conversion => return Ok(self.convert(a, from, to)),
            Kind::Float => self.float(&arguments, from),
            Kind::Call(names) => self.call_out(names[usize::from(ty == types::F64)], &arguments, ty)?,
        };
        Ok(self.narrow(float, to))
    }

    /// The same bits in another type of the same size.
    pub(super) fn reinterpret(&mut self, value: cl::Value, ty: cl::Type) -> cl::Value {
        let flags = MemFlags::new().with_endianness(cl::Endianness::Little);
        if self.type_of(value) == ty { value } else { self.b.ins().bitcast(ty, flags, value) }
    }

    /// A select by what a comparison gave: a number for numbers, and a mask for chunks.
    pub(super) fn choose(&mut self, condition: cl::Value, then: cl::Value, otherwise: cl::Value) -> cl::Value {
        // Cranelift would take a select of whole pairs for a minimum, which it then cannot compile.
        if self.type_of(then) == types::I128 {
            let [then, otherwise] = [then, otherwise].map(|pair| self.b.ins().isplit(pair));
            let low = self.b.ins().select(condition, then.0, otherwise.0);
            let high = self.b.ins().select(condition, then.1, otherwise.1);
            return self.b.ins().iconcat(low, high);
        }
        if !self.type_of(condition).is_vector() {
            return self.b.ins().select(condition, then, otherwise);
        }
        let mask = self.reinterpret(condition, self.type_of(then));
        self.b.ins().bitselect(mask, then, otherwise)
    }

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

    fn int(&mut self, operation: IntOperation, mut a: cl::Value, mut b: cl::Value, width: u32) -> Result<cl::Value> {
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

    fn int_function(&mut self, a: cl::Value) -> cl::Value {
        match self.name() {
            "absi" => self.b.ins().iabs(a),
            "ctlz" => self.b.ins().clz(a),
            "cttz" => self.b.ins().ctz(a),
            _ => self.b.ins().popcnt(a),
        }
    }

    fn compare_ints(&mut self, comparison: IntComparison, mut a: cl::Value, mut b: cl::Value, width: u32) -> cl::Value {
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

    fn compare_floats(&mut self, predicate: CmpFPredicate, a: cl::Value, b: cl::Value) -> cl::Value {
        use CmpFPredicate::*;
        // Not every target has an instruction for each predicate on vectors.
        let mut either = |first, second| {
            let (first, second) = (self.compare_floats(first, a, b), self.compare_floats(second, a, b));
            self.b.ins().bor(first, second)
        };
        let condition = match predicate {
            One => return either(Olt, Ogt),
            Ueq => return either(Uno, Oeq),
            True => return either(Uno, Ord),
            False => return self.b.ins().fcmp(FloatCC::LessThan, a, a),
            Oeq => FloatCC::Equal,
            Ogt => FloatCC::GreaterThan,
            Oge => FloatCC::GreaterThanOrEqual,
            Olt => FloatCC::LessThan,
            Ole => FloatCC::LessThanOrEqual,
            Ord => FloatCC::Ordered,
            Ugt => FloatCC::UnorderedOrGreaterThan,
            Uge => FloatCC::UnorderedOrGreaterThanOrEqual,
            Ult => FloatCC::UnorderedOrLessThan,
            Ule => FloatCC::UnorderedOrLessThanOrEqual,
            Une => FloatCC::NotEqual,
            Uno => FloatCC::Unordered,
        };
        self.b.ins().fcmp(condition, a, b)
    }

    /// A constant of another value's type.
    pub(super) fn float_like(&mut self, other: cl::Value, number: f64) -> cl::Value {
        let ty = self.type_of(other);
        self.bits(
            ty,
            if ty.lane_type() == types::F32 { (number as f32).to_bits().into() } else { number.to_bits().into() },
        )
    }

    fn float(&mut self, arguments: &[cl::Value], element: Type) -> cl::Value {
        let (a, b, name) = (arguments[0], arguments[arguments.len() - 1], self.name());
        let ins = self.b.ins();
        match name {
            "addf" => ins.fadd(a, b),
            "subf" => ins.fsub(a, b),
            "mulf" => ins.fmul(a, b),
            "divf" => ins.fdiv(a, b),
            "negf" => ins.fneg(a),
            "absf" => ins.fabs(a),
            "sqrt" => ins.sqrt(a),
            "fma" => ins.fma(a, arguments[1], b),
            "minimumf" => ins.fmin(a, b),
            "maximumf" => ins.fmax(a, b),
            "floor" => ins.floor(a),
            "ceil" => ins.ceil(a),
            "trunc" => ins.trunc(a),
            "roundeven" => ins.nearest(a),
            "copysign" => ins.fcopysign(a, b),
            "isnan" => ins.fcmp(FloatCC::Unordered, a, a),
            "isinf" | "isfinite" | "isnormal" => {
                let size = ins.fabs(a);
                let least = match element {
                    Type::F16 => 2f64.powi(-14),
                    Type::F64 => f64::MIN_POSITIVE,
                    _ => f32::MIN_POSITIVE.into(),
                };
                let [least, infinity] = [least, f64::INFINITY].map(|number| self.float_like(a, number));
                let condition = if name == "isinf" { FloatCC::Equal } else { FloatCC::LessThan };
                let holds = self.b.ins().fcmp(condition, size, infinity);
                let is_large = self.b.ins().fcmp(FloatCC::GreaterThanOrEqual, size, least);
                if name == "isnormal" { self.b.ins().band(holds, is_large) } else { holds }
            }
            "clampf" => {
                let lowered = ins.fmin(a, b);
                self.b.ins().fmax(lowered, arguments[1])
            }
            "rsqrt" => {
                let (root, one) = (ins.sqrt(a), self.float_like(a, 1.0));
                self.b.ins().fdiv(one, root)
            }
            // `minnumf` and `maxnumf`: a NaN gives way to the other operand.
            _ => {
                let [a, b] = [(a, b), (b, a)].map(|(own, other)| {
                    let is_nan = self.b.ins().fcmp(FloatCC::Unordered, own, own);
                    self.choose(is_nan, other, own)
                });
                if name == "minnumf" { self.b.ins().fmin(a, b) } else { self.b.ins().fmax(a, b) }
            }
        }
    }

    /// Returns whether the current op only makes a complex number or takes one apart.
    pub(super) fn complex(&mut self) -> Result<bool> {
        let parts = self.passed(self.op.operands(self.ir))?;
        match self.name() {
            "create" => self.give(parts)?,
            "bitcast"
                if self.has_whole_bytes(self.op.operand(self.ir, 0))
                    && self.has_whole_bytes(self.op.result(self.ir, 0)) =>
            {
                self.through_memory()?
            }
            "re" => self.give([parts[0]])?,
            "im" => self.give([parts[1]])?,
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn is_division(operation: IntOperation) -> bool {
    use IntOperation::*;
    matches!(operation, DivS | DivU | CeilDivS | CeilDivU | FloorDivS | RemS | RemU)
}
