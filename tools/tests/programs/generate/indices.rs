//! Index arithmetic that may wrap, under conditions and assertions, with variables in stack slots.

use std::fmt::Write;

use proptest::prelude::*;

use super::{DIVISIONS_AND_SHIFTS, Program};

/// Writes index arithmetic, branches and loops, as a tape of random numbers directs.
struct Writer {
    tape: std::vec::IntoIter<usize>,
    text: String,
    scope: Vec<String>,
    names: usize,
}

impl Writer {
    fn below(&mut self, limit: usize) -> usize {
        self.tape.next().unwrap_or(0) % limit
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    /// One of the latest values.
    fn value(&mut self) -> String {
        let back = self.below(self.scope.len().min(5));
        self.scope[self.scope.len() - 1 - back].clone()
    }

    fn define(&mut self, op: &str) -> String {
        let name = self.name();
        writeln!(self.text, "{name} = {op}").unwrap();
        name
    }

    fn constant(&mut self, value: i64) -> String {
        self.define(&format!("arith.constant {value} : index"))
    }

    fn comparison(&mut self) -> String {
        let predicate =
            ["slt", "sle", "ult", "sgt", "sge", "ule", "ugt", "uge", "eq", "ne", "slt", "ult"][self.below(12)];
        let lhs = self.value();
        let rhs = match self.below(4) {
            0 => {
                let bound = [0, 1, 8, -1, i64::MAX][self.below(5)];
                self.constant(bound)
            }
            _ => self.value(),
        };
        match self.below(6) {
            0 => self.define(&format!("index.cmp {predicate}({lhs}, {rhs})")),
            _ => self.define(&format!("arith.cmpi {predicate}, {lhs}, {rhs} : index")),
        }
    }

    fn condition(&mut self) -> String {
        let first = self.comparison();
        let (op, second) = match self.below(8) {
            0 | 1 => ("andi", self.comparison()),
            2 => ("ori", self.comparison()),
            3 => ("xori", self.define("arith.constant true")),
            _ => return first,
        };
        self.define(&format!("arith.{op} {first}, {second} : i1"))
    }

    fn block(&mut self, arguments: &[String], depth: usize) -> String {
        let outer = self.scope.len();
        self.scope.extend_from_slice(arguments);
        for _ in 0..self.below(5) {
            self.statement(depth + 1);
        }
        let result = self.value();
        self.scope.truncate(outer);
        result
    }

    fn yielding_block(&mut self, arguments: &[String], depth: usize) {
        let result = self.block(arguments, depth);
        writeln!(self.text, "scf.yield {result} : index\n}}").unwrap();
    }

    fn statement(&mut self, depth: usize) {
        let result = if depth < 3 && self.below(4) == 3 {
            self.control(depth)
        } else {
            let op = self.computation();
            self.define(&op)
        };
        self.scope.push(result);
    }

    fn computation(&mut self) -> String {
        let (a, b, k) = (self.value(), self.value(), self.below(6) as i64 + 1);
        let affine = |op: &str, results: String| format!("affine.{op} affine_map<(d0, d1) -> ({results})>({a}, {b})");
        match self.below(16) {
            0 => format!("arith.constant {} : index", k - 3),
            1 | 2 => {
                // Sums and differences come twice as often, since bounds can follow them.
                let ops = [&super::TOTAL_INTEGER_OPS[..], &["addi", "subi"]].concat();
                format!("arith.{} {a}, {b} : index", ops[self.below(ops.len())])
            }
            3 | 4 => {
                format!("{} {a}, {} : index", ["arith.addi", "arith.subi"][self.below(2)], self.constant(k % 3 + 1))
            }
            5 | 6 => {
                let ops = [&DIVISIONS_AND_SHIFTS[..], &["andi", "muli"]].concat();
                format!("arith.{} {a}, {} : index", ops[self.below(ops.len())], self.constant(k))
            }
            7 => {
                let [down, up] = [(); 2].map(|()| ["index_cast", "index_castui"][self.below(2)]);
                let ty = ["i8", "i32", "i64"][self.below(3)];
                let narrow = self.define(&format!("arith.{down} {a} : index to {ty}"));
                let step = self.define(&format!("arith.constant {k} : {ty}"));
                let sum = self.define(&format!("arith.addi {narrow}, {step} : {ty}"));
                format!("arith.{up} {sum} : {ty} to index")
            }
            8 => affine("apply", format!("d0 floordiv {k} floordiv 2 + d1 mod 3")),
            9 => affine("min", format!("d0, d1, {k}")),
            10 => affine("max", "d0, d1 mod 4".to_owned()),
            11 => format!("arith.select {}, {b}, {a} : index", self.condition()),
            12 => {
                let condition = self.condition();
                writeln!(self.text, "cf.assert {condition}, \"check\"").unwrap();
                format!("index.add {a}, {}", self.constant(1))
            }
            13 => {
                let [fits, size, tensor, dim, joined] = [(); 5].map(|()| self.name());
                let [limit, zero] = [k, 0].map(|constant| self.constant(constant));
                // The size is valid only where the branch is taken.
                format!(
                    "scf.execute_region -> index {{\n{fits} = arith.cmpi ult, {a}, {limit} : index
                     cf.cond_br {fits}, ^small, ^join({b} : index)\n^small:\n{size} = arith.subi {limit}, {a} : index
                     {tensor} = tensor.empty({size}) : tensor<?xi8>\n{dim} = tensor.dim {tensor}, {zero} : tensor<?xi8>
                     cf.br ^join({dim} : index)\n^join({joined}: index):\nscf.yield {joined} : index\n}}"
                )
            }
            _ => {
                let [stored, loaded] = [(); 2].map(|()| self.below(2));
                writeln!(self.text, "memref.store {a}, %slots[%at{stored}] : memref<2xindex>").unwrap();
                format!("memref.load %slots[%at{loaded}] : memref<2xindex>")
            }
        }
    }

    fn control(&mut self, depth: usize) -> String {
        let (a, b, k) = (self.value(), self.value(), self.below(3) as i64 + 1);
        let [counter, carried] = [(); 2].map(|()| self.name());
        match self.below(6) {
            0..3 => {
                let condition = self.condition();
                let result = self.define(&format!("scf.if {condition} -> index {{"));
                self.yielding_block(&[], depth);
                self.text += "else {\n";
                self.yielding_block(&[], depth);
                result
            }
            3 => {
                let result = self.define(&format!("scf.index_switch {a} -> index case {k} {{"));
                self.yielding_block(&[], depth);
                self.text += "default {\n";
                self.yielding_block(&[], depth);
                result
            }
            4 => {
                let step = self.constant(k);
                let result = self.define(&format!("scf.while ({carried} = {a}) : (index) -> index {{"));
                let goes_on = self.define(&format!("arith.cmpi slt, {carried}, {b} : index"));
                writeln!(self.text, "scf.condition({goes_on}) {carried} : index\n}} do {{\n^bb0({counter}: index):")
                    .unwrap();
                self.block(std::slice::from_ref(&counter), depth);
                let next = self.define(&format!("arith.addi {counter}, {step} : index"));
                writeln!(self.text, "scf.yield {next} : index\n}}").unwrap();
                result
            }
            _ => {
                let (step, init) = (self.constant(k), self.value());
                let head =
                    format!("scf.for {counter} = {a} to {b} step {step} iter_args({carried} = {init}) -> index {{");
                let result = self.define(&head);
                self.yielding_block(&[counter, carried], depth);
                result
            }
        }
    }
}

/// Programs whose one function takes two indices and returns one.
pub fn index_programs() -> impl Strategy<Value = Program> {
    prop::collection::vec(0..5040usize, 300).prop_map(|tape| {
        let mut writer =
            Writer { tape: tape.into_iter(), text: String::new(), scope: vec!["%x".into(), "%y".into()], names: 0 };
        (0..8).for_each(|_| writer.statement(0));
        let result = writer.value();
        Program(format!(
            "func.func @main(%x: index, %y: index) -> index {{
             %at0 = arith.constant 0 : index\n%at1 = arith.constant 1 : index
             %slots = memref.alloca() : memref<2xindex>
             memref.store %x, %slots[%at0] : memref<2xindex>\nmemref.store %y, %slots[%at1] : memref<2xindex>
             {}return {result} : index\n}}",
            writer.text
        ))
    })
}
