//! Integer arithmetic that is never undefined.

use super::{DIVISIONS_AND_SHIFTS, Type, Writer};

fn width(ty: Type) -> u32 {
    ty[1..].parse().expect("an integer type")
}

impl Writer {
    pub fn new_integer(&mut self, ty: Type) -> String {
        let highest = i64::MAX >> (64 - width(ty));
        let value = self.one_of(&[0, 1, 2, -1, 3, 7, -4, highest, -highest - 1, 100]).clamp(-highest - 1, highest);
        self.define(ty, format!("arith.constant {value} : {ty}"))
    }

    /// A sum that may be poison, and a division by it, of which neither counts unless the sum does not wrap.
    fn guarded_by_flags(&mut self, ty: Type, a: &str, b: &str) {
        let one = self.constant(ty, 1);
        let wrapped = self.temporary(format!("arith.addi {a}, {one} : {ty}"));
        let promised = self.temporary(format!("arith.addi {a}, {one} overflow<nuw> : {ty}"));
        let fits = self.temporary(format!("arith.cmpi ugt, {wrapped}, {a} : {ty}"));
        let quotient = self.name();
        self.define(
            ty,
            format!(
                "scf.if {fits} -> {ty} {{\n{quotient} = arith.divui {b}, {promised} : {ty}\nscf.yield {quotient} : {ty}
                 }} else {{\nscf.yield {wrapped} : {ty}\n}}"
            ),
        );
    }

    pub fn integer_op(&mut self) {
        let ty = self.one_of(self.types());
        let (a, b) = (self.value(ty), self.value(ty));
        match self.below(12) {
            0..4 => {
                let op = self.one_of(&super::TOTAL_INTEGER_OPS);
                self.define(ty, format!("arith.{op} {a}, {b} : {ty}"));
                if ty != "i1" && self.below(4) == 0 {
                    self.guarded_by_flags(ty, &a, &b);
                }
            }
            4 | 5 if ty != "i1" => {
                let op = self.one_of(&DIVISIONS_AND_SHIFTS);
                // From 1 to 7, which suits both a division and a shift.
                let (one, mask) = (self.one_of(&[1, 2, 4]), self.one_of(&[7, 3, 0]));
                let (one, mask) = (self.constant(ty, one), self.constant(ty, mask));
                let small = self.temporary(format!("arith.andi {b}, {mask} : {ty}"));
                let positive = self.temporary(format!("arith.ori {small}, {one} : {ty}"));
                self.define(ty, format!("arith.{op} {a}, {positive} : {ty}"));
            }
            4..7 => {
                let predicate = self.one_of(&["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]);
                self.define("i1", format!("arith.cmpi {predicate}, {a}, {b} : {ty}"));
            }
            7 => {
                let condition = self.value("i1");
                self.define(ty, format!("arith.select {condition}, {a}, {b} : {ty}"));
            }
            8 | 9 => {
                let target = self.one_of(self.types());
                let op = if width(target) < width(ty) { "trunci" } else { self.one_of(&["extsi", "extui"]) };
                if target != ty {
                    self.define(target, format!("arith.{op} {a} : {ty} to {target}"));
                }
            }
            10 => {
                let index = self.value("index");
                self.define(ty, format!("arith.index_cast {index} : index to {ty}"));
            }
            _ => self.line(format!("vector.print {a} : {ty}")),
        }
    }
}
