//! Affine loop nests whose accesses stay in bounds.

use super::{Statement, Type, Writer};

pub const GRID: Type = "memref<12x12xi32>";
/// Induction variables, which are from 0 to 5, are kept under this name.
const DIM: Type = "dim";

impl Writer {
    fn dim(&mut self) -> String {
        let known: Vec<String> = self.scope.iter().filter(|(_, ty)| *ty == DIM).map(|(name, _)| name.clone()).collect();
        let constant = self.below(6) as i64;
        if known.is_empty() { self.constant("index", constant) } else { known[self.below(known.len())].clone() }
    }

    /// An expression from 0 to 11.
    fn subscript(&mut self) -> String {
        let (a, b, shift) = (self.dim(), self.dim(), self.below(3));
        match self.below(9) {
            0..3 => a,
            3 | 4 => format!("{a} + {shift}"),
            5 => format!("{a} + {b}"),
            6 => format!("7 - {a}"),
            7 => format!("({a} * 3 + {b}) mod 4"),
            _ => self.temporary(format!(
                "affine.apply affine_map<(d0, d1) -> (d0 floordiv 2 + d1 ceildiv 3 + {shift})>({a}, {b})"
            )),
        }
    }

    pub fn affine(&mut self, body: &[Statement]) {
        match (body.is_empty(), self.below(6)) {
            (true, choice) => {
                let place = format!("{}[{}, {}] : {GRID}", self.value(GRID), self.subscript(), self.subscript());
                let (old, other) = (
                    self.value("i32"),
                    if choice < 5 { self.define("i32", format!("affine.load {place}")) } else { self.value("i32") },
                );
                let sum =
                    self.define("i32", format!("arith.{} {old}, {other} : i32", ["addi", "muli", "subi"][choice % 3]));
                if choice > 1 {
                    let target = format!("{}[{}, {}] : {GRID}", self.value(GRID), self.subscript(), self.subscript());
                    self.line(format!("affine.store {sum}, {}", if choice % 2 == 0 { target } else { place }));
                }
            }
            (false, 0) => {
                let (a, b, test) = (
                    self.dim(),
                    self.dim(),
                    self.one_of(&["d0 - d1 >= 0", "d0 mod 2 == 0", "d0 + d1 - 4 >= 0, 3 - d1 >= 0"]),
                );
                self.line(format!("affine.if affine_set<(d0, d1) : ({test})>({a}, {b}) {{"));
                self.nested(&[], &[], body, &[]);
                self.line("}");
            }
            (false, choice) => self.affine_loop(body, choice == 1),
        }
    }

    fn affine_loop(&mut self, body: &[Statement], carries: bool) {
        let (outer, index, step) = (self.dim(), self.name(), self.one_of(&[1, 1, 1, 2, 3]));
        let lower = self.one_of(&["0", "0", "1", "affine_map<(d0) -> (d0)>(@)"]).replace('@', &outer);
        let upper = self.one_of(&["6", "4", "5", "0", "min affine_map<(d0) -> (d0 + 2, 6)>(@)"]).replace('@', &outer);
        let head = format!("affine.for {index} = {lower} to {upper} step {step}");
        if !carries {
            self.line(head + " {");
            self.nested(&[index], &[DIM], body, &[]);
            return self.line("}");
        }
        let (init, result, carried) = (self.value("i32"), self.name(), self.name());
        self.line(format!("{result} = {head} iter_args({carried} = {init}) -> (i32) {{"));
        let next = self.nested(&[index, carried], &[DIM, "i32"], body, &["i32"]).remove(0);
        self.line(format!("affine.yield {next} : i32\n}}"));
        self.scope.push((result, "i32"));
    }
}
