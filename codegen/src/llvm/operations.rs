//! The instructions of Cranelift that only compute, as far as the emitter uses them.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{self as cl, Inst, InstructionData, Opcode};

use super::function::{Operand, Translator, in_lanes_of, list, type_name};

/// A type as it ends the name of an intrinsic.
fn suffix(ty: cl::Type) -> String {
    if ty.is_vector() { format!("v{}{}", ty.lane_count(), ty.lane_type()) } else { ty.to_string() }
}

/// A constant of integers as wide as a type's lanes. LLVM wants a literal that fits, with or without its sign.
fn integers(ty: cl::Type, lanes: impl IntoIterator<Item = i64>) -> Operand {
    let (lane, spare) = (ty.lane_type().as_int(), 64u32.saturating_sub(ty.lane_bits()));
    let mut lanes = lanes.into_iter().take(ty.lane_count() as usize).map(|number| number << spare >> spare);
    let name = if ty.is_vector() {
        format!("<{}>", list(lanes.map(|number| format!("{lane} {number}"))))
    } else {
        lanes.next().unwrap_or_default().to_string()
    };
    Operand { ty: type_name(ty.as_int()), name }
}

fn float_predicate(condition: FloatCC) -> &'static str {
    match condition {
        FloatCC::Ordered => "ord",
        FloatCC::Unordered => "uno",
        FloatCC::Equal => "oeq",
        FloatCC::NotEqual => "une",
        FloatCC::OrderedNotEqual => "one",
        FloatCC::UnorderedOrEqual => "ueq",
        FloatCC::LessThan => "olt",
        FloatCC::LessThanOrEqual => "ole",
        FloatCC::GreaterThan => "ogt",
        FloatCC::GreaterThanOrEqual => "oge",
        FloatCC::UnorderedOrLessThan => "ult",
        FloatCC::UnorderedOrLessThanOrEqual => "ule",
        FloatCC::UnorderedOrGreaterThan => "ugt",
        FloatCC::UnorderedOrGreaterThanOrEqual => "uge",
    }
}

impl Translator<'_> {
    fn binary(&mut self, name: &str, a: &Operand, b: &Operand) -> Operand {
        self.define(&a.ty, format_args!("{name} {a}, {}", b.name))
    }

    fn select(&mut self, condition: &Operand, then: &Operand, otherwise: &Operand) -> Operand {
        self.define(&then.ty, format_args!("select {condition}, {then}, {otherwise}"))
    }

    fn compare(&mut self, ty: cl::Type, predicate: &str, a: &Operand, b: &Operand) -> Operand {
        let name = if ty.lane_type().is_float() { "fcmp" } else { "icmp" };
        self.define(&in_lanes_of(ty, "i1"), format_args!("{name} {predicate} {a}, {}", b.name))
    }

    fn intrinsic(&mut self, name: &str, result: &str, operands: &[Operand]) -> Operand {
        self.intrinsics.insert(format!("declare {result} @llvm.{name}({})\n", list(operands.iter().map(|it| &it.ty))));
        self.define(result, format_args!("call {result} @llvm.{name}({})", list(operands)))
    }

    fn shuffled(&mut self, a: &Operand, b: &Operand, ty: &str, lanes: impl ExactSizeIterator<Item = u8>) -> Operand {
        let (count, mask) = (lanes.len(), list(lanes.map(|lane| format!("i32 {lane}"))));
        self.define(ty, format_args!("shufflevector {a}, {b}, <{count} x i32> <{mask}>"))
    }

    fn splat(&mut self, ty: cl::Type, number: &Operand) -> Operand {
        if !ty.is_vector() {
            return number.clone();
        }
        let name = type_name(ty);
        let first = self.define(&name, format_args!("insertelement {name} zeroinitializer, {number}, i32 0"));
        self.shuffled(&first, &first, &name, (0..ty.lane_count()).map(|_| 0))
    }

    /// A NaN wins, and zeros are ordered by their signs. Old versions of LLVM cannot compile their intrinsic for that.
    fn extreme(&mut self, ty: cl::Type, is_least: bool, a: &Operand, b: &Operand) -> Operand {
        let wins = self.compare(ty, if is_least { "olt" } else { "ogt" }, a, b);
        let (are_equal, has_nan) = (self.compare(ty, "oeq", a, b), self.compare(ty, "uno", a, b));
        let bits = [a, b].map(|float| self.cast("bitcast", float, &type_name(ty.as_int())));
        let merged = self.binary(if is_least { "or" } else { "and" }, &bits[0], &bits[1]);
        let (merged, nan) = (self.cast("bitcast", &merged, &a.ty), self.binary("fadd", a, b));
        let winner = self.select(&wins, a, b);
        let ordered = self.select(&are_equal, &merged, &winner);
        self.select(&has_nan, &nan, &ordered)
    }

    /// The value of an instruction that is a constant.
    fn constant(&self, inst: Inst, ty: cl::Type) -> Option<Operand> {
        let bits = match self.function.dfg.insts[inst] {
            InstructionData::UnaryImm { imm, .. } => return Some(integers(ty, [imm.bits()])),
            InstructionData::UnaryIeee32 { imm, .. } => integers(ty, [imm.bits().into()]),
            InstructionData::UnaryIeee64 { imm, .. } => integers(ty, [imm.bits() as i64]),
            InstructionData::UnaryConst { constant_handle, .. } => {
                let lanes =
                    self.function.dfg.constants.get(constant_handle).as_slice().chunks(ty.lane_bits() as usize / 8);
                integers(ty, lanes.map(|bytes| bytes.iter().rfold(0, |sum, &byte| sum << 8 | i64::from(byte))))
            }
            _ => return None,
        };
        Some(Operand { ty: type_name(ty), name: format!("bitcast ({bits} to {})", type_name(ty)) })
    }

    /// The results of an instruction.
    pub fn compute(&mut self, inst: Inst, mut operands: Vec<Operand>) -> Vec<Operand> {
        let dfg = &self.function.dfg;
        let (data, ty) = (dfg.insts[inst], dfg.value_type(dfg.first_result(inst)));
        let Some(given) = dfg.inst_args(inst).first().map(|&value| dfg.value_type(value)) else {
            return Vec::from_iter(self.constant(inst, ty));
        };
        if let InstructionData::BinaryImm64 { imm, .. } | InstructionData::IntCompareImm { imm, .. } = data {
            operands.push(integers(given.lane_type(), [imm.bits()]));
        }
        let (a, b, name) = (&operands[0], &operands[operands.len() - 1], type_name(ty));
        match data.opcode() {
            Opcode::UmulOverflow => {
                let function = format!("umul.with.overflow.{ty}");
                let both = self.intrinsic(&function, &format!("{{ {name}, i1 }}"), &operands);
                let overflows = self.define("i1", format_args!("extractvalue {both}, 1"));
                vec![self.define(&name, format_args!("extractvalue {both}, 0")), self.cast("zext", &overflows, "i8")]
            }
            Opcode::Isplit => {
                let high = self.binary("lshr", a, &integers(given, [64]));
                vec![self.cast("trunc", a, &name), self.cast("trunc", &high, &name)]
            }
            Opcode::Icmp | Opcode::IcmpImm | Opcode::Fcmp => {
                let of_floats = data.fp_cond_code().map(float_predicate);
                let predicate = of_floats.or(data.cond_code().map(|code| code.to_static_str())).unwrap_or_default();
                let holds = self.compare(given, predicate, a, b);
                vec![self.cast(if ty.is_vector() { "sext" } else { "zext" }, &holds, &name)]
            }
            _ => {
                vec![self.move_lanes(data, ty, &operands).unwrap_or_else(|| self.arithmetic(data, given, ty, operands))]
            }
        }
    }

    /// `None` if the instruction does something else.
    fn move_lanes(&mut self, data: InstructionData, ty: cl::Type, operands: &[Operand]) -> Option<Operand> {
        let (a, b, name) = (&operands[0], &operands[operands.len() - 1], type_name(ty));
        Some(match (data, data.opcode()) {
            (_, Opcode::Splat | Opcode::ScalarToVector) => self.splat(ty, a),
            (InstructionData::BinaryImm8 { imm, .. }, _) => {
                self.define(&name, format_args!("extractelement {a}, i32 {imm}"))
            }
            (InstructionData::TernaryImm8 { imm, .. }, _) => {
                self.define(&name, format_args!("insertelement {a}, {b}, i32 {imm}"))
            }
            (InstructionData::Shuffle { imm, .. }, _) => {
                self.shuffled(a, b, &name, self.function.dfg.immediates[imm].as_slice().iter().copied())
            }
            (_, Opcode::FvpromoteLow) => {
                let low = self.shuffled(a, a, "<2 x float>", 0..2);
                self.cast("fpext", &low, &name)
            }
            (_, Opcode::Fvdemote) => {
                let low = self.cast("fptrunc", a, "<2 x float>");
                self.shuffled(&low, &Operand { name: "zeroinitializer".to_owned(), ..low.clone() }, &name, 0..4)
            }
            _ => return None,
        })
    }

    /// An instruction from a first operand of the type `given` to a result of the type `ty`.
    fn arithmetic(
        &mut self,
        data: InstructionData,
        given: cl::Type,
        ty: cl::Type,
        mut operands: Vec<Operand>,
    ) -> Operand {
        let (a, b, name) = (&operands[0].clone(), &operands[operands.len() - 1].clone(), type_name(ty));
        let opcode = data.opcode().to_string();
        let opcode = opcode.trim_end_matches("_imm");
        let renamed =
            |names: &[(&str, &'static str)]| names.iter().find(|(own, _)| *own == opcode).map(|(_, new)| *new);
        if let Some(operation) = renamed(BINARY) {
            return self.binary(operation, a, b);
        }
        if let Some(kind) = renamed(CASTS) {
            return self.cast(kind, a, &name);
        }
        if let Some(function) = renamed(INTRINSICS) {
            // These take a flag that would make one input poison.
            let flag = Operand { ty: "i1".to_owned(), name: "false".to_owned() };
            operands.extend(matches!(function, "abs" | "ctlz" | "cttz").then_some(flag));
            let source = if given == ty { String::new() } else { format!(".{}", suffix(given)) };
            return self.intrinsic(&format!("{function}.{}{source}", suffix(ty)), &name, &operands);
        }
        if let Some(shift) = renamed(SHIFTS) {
            // Cranelift takes one amount of any type, modulo the width.
            let (wide, lane) = (self.cast("zext", b, "i128"), ty.lane_type());
            let amount = self.cast("trunc", &wide, &type_name(lane));
            let amount = self.binary("and", &amount, &integers(lane, [i64::from(lane.bits()) - 1]));
            let amount = self.splat(ty, &amount);
            return self.binary(shift, a, &amount);
        }
        match opcode {
            "fneg" => self.define(&name, format_args!("fneg {a}")),
            "fmin" | "fmax" => self.extreme(ty, opcode == "fmin", a, b),
            "select" => {
                let condition = self.truth(a);
                self.select(&condition, &operands[1], b)
            }
            // The emitter's masks have all bits of a lane alike.
            "bitselect" => {
                let mask = self.cast("bitcast", a, &type_name(ty.as_int()));
                let condition = self.compare(ty.as_int(), "slt", &mask, &integers(ty, std::iter::repeat(0)));
                self.select(&condition, &operands[1], b)
            }
            "bmask" => {
                let condition = self.truth(a);
                self.cast("sext", &condition, &name)
            }
            "iconcat" => {
                let (low, high) = (self.cast("zext", a, &name), self.cast("zext", b, &name));
                let raised = self.binary("shl", &high, &integers(ty, [64]));
                self.binary("or", &low, &raised)
            }
            _ => unreachable!("the emitter does not use '{opcode}'"),
        }
    }
}

/// Instructions by their names in Cranelift and in LLVM.
macro_rules! names {
    ($($table:ident: $($own:ident $new:literal),*;)*) => {$(
        const $table: &[(&str, &str)] = &[$((stringify!($own), $new)),*];
    )*};
}
names! {
    BINARY: iadd "add", isub "sub", imul "mul", sdiv "sdiv", udiv "udiv", srem "srem", urem "urem", band "and", bor "or",
        bxor "xor", fadd "fadd", fsub "fsub", fmul "fmul", fdiv "fdiv";
    SHIFTS: ishl "shl", sshr "ashr", ushr "lshr";
    CASTS: bitcast "bitcast", ireduce "trunc", sextend "sext", uextend "zext", fpromote "fpext", fdemote "fptrunc",
        fcvt_from_sint "sitofp", fcvt_from_uint "uitofp";
    INTRINSICS: smin "smin", umin "umin", smax "smax", umax "umax", iabs "abs", clz "ctlz", ctz "cttz", popcnt "ctpop",
        fabs "fabs", sqrt "sqrt", fma "fma", floor "floor", ceil "ceil", trunc "trunc", nearest "nearbyint",
        fcopysign "copysign", fcvt_to_sint_sat "fptosi.sat", fcvt_to_uint_sat "fptoui.sat";
}
