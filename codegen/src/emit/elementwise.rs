//! The ops of `arith`, `math` and `index`, on numbers and on chunks of vectors.

use cranelift_codegen::ir::{self as cl, InstBuilder, MemFlags, types};
use purlin_arith::{CmpF, CmpFPredicate, CmpI, Select};
use purlin_ir::number::{IntComparison, IntOperation};
use purlin_ir::{Result, Type};
use smallvec::SmallVec;

use super::integers::is_division;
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
