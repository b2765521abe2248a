//! Arithmetic on `f32` and `f64`, and on chunks of them.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use purlin_arith::CmpFPredicate;
use purlin_ir::Type;

use super::Emitter;

impl Emitter<'_, '_> {
    pub(super) fn compare_floats(&mut self, predicate: CmpFPredicate, a: cl::Value, b: cl::Value) -> cl::Value {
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

    pub(super) fn float(&mut self, arguments: &[cl::Value], element: Type) -> cl::Value {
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
}
