//! Structured ops, reshapes and pads, with sizes that are odd, 1, dynamic or 0.

use super::{Type, Writer};

pub const WIDE: Type = "tensor<3x4xi32>";
pub const TALL: Type = "tensor<4x3xi32>";
pub const FLAT: Type = "tensor<12xi32>";
pub const ROW: Type = "tensor<4xi32>";
const COLUMN: Type = "tensor<3xi32>";
const SQUARE: Type = "tensor<4x4xi32>";
const PADDED: Type = "tensor<1x3x1x4xi32>";
const OPEN: Type = "tensor<?x3xi32>";

impl Writer {
    /// An init that is overwritten: a new tensor, or one that is in use.
    fn destination(&mut self, ty: Type) -> String {
        if self.below(3) == 0 { self.value(ty) } else { self.temporary(format!("tensor.empty() : {ty}")) }
    }

    /// A generic op that mixes its inputs and its indices. Each operand comes with its subscripts in `i` and `j`.
    fn mixing(&mut self, inputs: &[(String, Type, &str)], (init, ty, written): (String, Type, &str)) -> String {
        let subscripts = inputs.iter().map(|input| input.2).chain([written]);
        let maps: Vec<String> = subscripts.map(|subscripts| format!("affine_map<(i, j) -> ({subscripts})>")).collect();
        let kind = |dim: &str| if written.contains(dim) { "\"parallel\"" } else { "\"reduction\"" };
        let values: Vec<&str> = inputs.iter().map(|input| &input.0[..]).collect();
        let types: Vec<&str> = inputs.iter().map(|input| input.1).collect();
        let elements: Vec<String> = (0..=inputs.len()).map(|_| self.name()).collect();
        let [index, cast, product, sum] = [(); 4].map(|_| self.name());
        let other = match self.below(3) {
            _ if !written.contains(',') => &elements[inputs.len()],
            0 => &cast,
            _ => &elements[0],
        };
        format!(
            "linalg.generic {{indexing_maps = [{}], iterator_types = [{}, {}]}} ins({} : {}) outs({init} : {ty}) {{
             ^element({}: i32):
             {index} = linalg.index {} : index
             {cast} = arith.index_cast {index} : index to i32
             {product} = arith.muli {}, {} : i32
             {sum} = arith.subi {product}, {other} : i32
             linalg.yield {sum} : i32
             }} -> {ty}",
            maps.join(", "),
            kind("i"),
            kind("j"),
            values.join(", "),
            types.join(", "),
            elements.join(": i32, "),
            self.below(2),
            elements[0],
            elements[inputs.len() - 1],
        )
    }

    pub fn layer(&mut self) {
        let ty = self.one_of(self.types());
        let (op, ty) = match self.below(16) {
            0 | 1 => {
                let name = self.one_of(&["add", "mul", "sub"]);
                let [a, b, init] = [self.value(ty), self.value(ty), self.destination(ty)];
                (format!("linalg.{name} ins({a}, {b} : {ty}, {ty}) outs({init} : {ty}) -> {ty}"), ty)
            }
            2 => (format!("arith.xori {}, {} : {ty}", self.value(ty), self.value(ty)), ty),
            3 | 4 => {
                let (other, subscripts) = self.one_of(&[(TALL, "j, i"), (ROW, "j"), (WIDE, "2 - i, j"), (COLUMN, "i")]);
                let inputs = [(self.value(WIDE), WIDE, "i, j"), (self.value(other), other, subscripts)];
                let (ty, written) = self.one_of(&[(WIDE, "i, j"), (TALL, "j, i")]);
                let init = self.destination(ty);
                (self.mixing(&inputs, (init, ty, written)), ty)
            }
            5 => {
                let (ty, written) = self.one_of(&[(ROW, "j"), (COLUMN, "i")]);
                let (input, init) = (self.value(WIDE), self.value(ty));
                (self.mixing(&[(input, WIDE, "i, j")], (init, ty, written)), ty)
            }
            6 => {
                let (from, to) = self.one_of(&[(WIDE, TALL), (TALL, WIDE)]);
                let [input, init] = [self.value(from), self.destination(to)];
                (format!("linalg.transpose ins({input} : {from}) outs({init} : {to}) permutation = [1, 0]"), to)
            }
            7 => {
                let (to, dim) = self.one_of(&[(WIDE, 0), (TALL, 1)]);
                let [input, init] = [self.value(ROW), self.destination(to)];
                (format!("linalg.broadcast ins({input} : {ROW}) outs({init} : {to}) dimensions = [{dim}]"), to)
            }
            8 => {
                let [a, b, init] = [self.value(TALL), self.value(WIDE), self.value(SQUARE)];
                let square = self.define(
                    SQUARE,
                    format!("linalg.matmul ins({a}, {b} : {TALL}, {WIDE}) outs({init} : {SQUARE}) -> {SQUARE}"),
                );
                (format!("tensor.extract_slice {square}[1, 0] [3, 4] [1, 1] : {SQUARE} to {WIDE}"), WIDE)
            }
            9 => {
                let from = self.one_of(&[WIDE, TALL]);
                (format!("tensor.collapse_shape {} [[0, 1]] : {from} into {FLAT}", self.value(from)), FLAT)
            }
            10 => {
                let (to, shape) = self.one_of(&[(WIDE, "3, 4"), (TALL, "4, 3")]);
                (
                    format!(
                        "tensor.expand_shape {} [[0, 1]] output_shape [{shape}] : {FLAT} into {to}",
                        self.value(FLAT)
                    ),
                    to,
                )
            }
            11 => (self.through_unit_dims(), WIDE),
            12 | 13 => (self.on_some_rows(), TALL),
            14 => (self.mirrored(), ROW),
            _ => {
                let numbers: Vec<String> = (0..12).map(|at| (at * at + self.below(3)).to_string()).collect();
                (format!("arith.constant dense<[{}]> : {FLAT}", numbers.join(", ")), FLAT)
            }
        };
        self.define(ty, op);
    }

    fn through_unit_dims(&mut self) -> String {
        let (source, groups) = (self.value(WIDE), self.one_of(&["[[0, 1], [2, 3]]", "[[0, 1, 2], [3]]"]));
        let padded = self.temporary(format!(
            "tensor.expand_shape {source} {groups} output_shape [1, 3, 1, 4] : {WIDE} into {PADDED}"
        ));
        let squared = self.temporary(format!("arith.muli {padded}, {padded} : {PADDED}"));
        format!("tensor.collapse_shape {squared} [[0, 1], [2, 3]] : {PADDED} into {WIDE}")
    }

    /// Works on a number of rows that is known only at run time, and may be 0.
    fn on_some_rows(&mut self) -> String {
        let rows = self.value("index");
        let part = format!("[0, 0] [{rows}, 3] [1, 1]");
        let source = self.value(TALL);
        let mut open = self.temporary(format!("tensor.extract_slice {source}{part} : {TALL} to {OPEN}"));
        for _ in 0..=self.below(3) {
            let empty = self.temporary(format!("tensor.empty({rows}) : {OPEN}"));
            let inputs = [(open.clone(), OPEN, "i, j"), (self.value(COLUMN), COLUMN, "j")];
            let op = match self.below(3) {
                0 => format!("arith.addi {open}, {open} : {OPEN}"),
                _ => self.mixing(&inputs, (empty, OPEN, "i, j")),
            };
            open = self.temporary(op);
        }
        format!("tensor.insert_slice {open} into {}{part} : {OPEN} into {TALL}", self.value(TALL))
    }

    /// A pad whose body may run only for the padding.
    fn mirrored(&mut self) -> String {
        let (source, three) = (self.value(COLUMN), self.constant("index", 3));
        let [index, back, element] = [(); 3].map(|_| self.name());
        format!(
            "tensor.pad {source} low[0] high[1] {{\n^pad({index}: index):\n{back} = arith.subi {index}, {three} : index
             {element} = tensor.extract {source}[{back}] : {COLUMN}\ntensor.yield {element} : i32\n}} : {COLUMN} to {ROW}"
        )
    }
}
