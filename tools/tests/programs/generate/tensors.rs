//! Ops on tensors, whose destinations are shared as freely as their inputs.

use super::{Statement, Type, Writer};

pub const LONG: Type = "tensor<8xi32>";
pub const SHORT: Type = "tensor<4xi32>";
const SQUARE: Type = "tensor<2x4xi32>";
const OPEN: Type = "tensor<?xi32>";

impl Writer {
    pub fn new_tensor(&mut self, ty: Type) -> String {
        match self.below(3) {
            0 if ty == SHORT => self.define(ty, format!("arith.constant dense<[11, 12, 13, 14]> : {ty}")),
            1 => self.define(ty, format!("arith.constant dense<5> : {ty}")),
            _ => {
                let (element, empty) = (self.value("i32"), self.empty(ty));
                self.define(ty, format!("linalg.fill ins({element} : i32) outs({empty} : {ty}) -> {ty}"))
            }
        }
    }

    /// Empty tensors are kept under a type of their own, so that nothing reads them.
    fn empty(&mut self, ty: Type) -> String {
        let key = &ty[1..];
        let shared = self.scope.iter().rfind(|(_, other)| *other == key).map(|(name, _)| name.clone());
        shared.filter(|_| self.below(2) == 0).unwrap_or_else(|| self.define(key, format!("tensor.empty() : {ty}")))
    }

    fn slice(&mut self) -> String {
        match self.below(8) {
            0 | 1 => format!("[{}] [4] [1]", self.value("index")),
            6 => format!("[{}] [4] [0]", self.below(8)),
            7 => {
                let (any, two) = (self.value("index"), self.constant("index", 2));
                format!("[1] [4] [{}]", self.temporary(format!("arith.remui {any}, {two} : index")))
            }
            2 => format!("[{}] [4] [2]", self.below(2)),
            _ => format!("[{}] [4] [1]", self.one_of(&[0, 4, 2])),
        }
    }

    fn element_index(&mut self, ty: Type) -> String {
        let constant = self.below(4) as i64;
        if ty == LONG { self.value("index") } else { self.constant("index", constant) }
    }

    fn generic(&mut self, ty: Type) {
        let (a, b, reads_init) = (self.value(ty), self.value(ty), self.below(3) == 0);
        let init = if reads_init || self.below(2) == 0 { self.value(ty) } else { self.empty(ty) };
        let (same, last) = ("affine_map<(i) -> (i)>", if ty == LONG { 7 } else { 3 });
        let second = if self.below(4) == 0 { format!("affine_map<(i) -> ({last} - i)>") } else { same.to_owned() };
        let (x, y, old, product, sum) = (self.name(), self.name(), self.name(), self.name(), self.name());
        self.define(
            ty,
            format!(
                "linalg.generic {{indexing_maps = [{same}, {second}, {same}], iterator_types = [\"parallel\"]}} \
                 ins({a}, {b} : {ty}, {ty}) outs({init} : {ty}) {{\n^element({x}: i32, {y}: i32, {old}: i32):\n\
                 {product} = arith.muli {x}, {y} : i32\n{sum} = arith.addi {product}, {} : i32\nlinalg.yield {sum} : i32\n}} -> {ty}",
                if reads_init { &old } else { &y },
            ),
        );
    }

    pub fn tensor_op(&mut self) {
        let ty = self.one_of(&[LONG, SHORT]);
        let (op, ty) = match self.below(21) {
            0..3 => return self.generic(ty),
            3 | 4 => {
                let (tensor, index) = (self.value(ty), self.element_index(ty));
                return self.print_element(&tensor, &index, ty);
            }
            19 => return self.write_beside_read(),
            20 => return self.grow_in_loop(),
            5 | 6 => {
                let mark = self.names as i64;
                (
                    format!(
                        "tensor.insert {} into {}[{}] : {ty}",
                        self.constant("i32", mark),
                        self.value(ty),
                        self.element_index(ty)
                    ),
                    ty,
                )
            }
            7 | 8 => (format!("tensor.extract_slice {}{} : {LONG} to {SHORT}", self.value(LONG), self.slice()), SHORT),
            9 | 10 => (
                format!(
                    "tensor.insert_slice {} into {}{} : {SHORT} into {LONG}",
                    self.value(SHORT),
                    self.value(LONG),
                    self.slice()
                ),
                LONG,
            ),
            11 => return self.update_slice(),
            12 => (format!("linalg.fill ins({} : i32) outs({} : {ty}) -> {ty}", self.value("i32"), self.value(ty)), ty),
            13 => (format!("arith.select {}, {}, {} : {ty}", self.value("i1"), self.value(ty), self.value(ty)), ty),
            14 => (
                format!(
                    "tensor.concat dim(0) {}, {} : ({SHORT}, {SHORT}) -> {LONG}",
                    self.value(SHORT),
                    self.value(SHORT)
                ),
                LONG,
            ),
            15 => {
                let (source, low, index, padding) = (self.value(SHORT), self.below(5), self.name(), self.value("i32"));
                let body = format!("{{\n^pad({index}: index):\ntensor.yield {padding} : i32\n}}");
                (format!("tensor.pad {source} low[{low}] high[{}] {body} : {SHORT} to {LONG}", 4 - low), LONG)
            }
            16 => return self.through_square(),
            17 => {
                let (source, size, dest) = (self.value(ty), self.value("index"), self.value(LONG));
                let part = self.temporary(format!("tensor.extract_slice {source}[0] [{size}] [1] : {ty} to {OPEN}"));
                (
                    format!(
                        "tensor.insert_slice {part} into {dest}[{}] [{size}] [1] : {OPEN} into {LONG}",
                        self.below(5)
                    ),
                    LONG,
                )
            }
            _ => {
                let (source, from, padding) = (self.value(LONG), self.value("index"), self.value("i32"));
                let vector =
                    self.temporary(format!("vector.transfer_read {source}[{from}], {padding} : {LONG}, vector<4xi32>"));
                (
                    format!(
                        "vector.transfer_write {vector}, {}[{}] : vector<4xi32>, {ty}",
                        self.value(ty),
                        self.element_index(ty)
                    ),
                    ty,
                )
            }
        };
        self.define(ty, op);
    }

    fn print_element(&mut self, tensor: &str, index: &str, ty: Type) {
        let element = self.define("i32", format!("tensor.extract {tensor}[{index}] : {ty}"));
        self.line(format!("vector.print {element} : i32"));
    }

    /// Writes one element of a slice of a new tensor, and prints another. With a stride of 0, both are in one place.
    fn write_beside_read(&mut self) {
        let (start, empty) = (self.value("i32"), self.temporary(format!("tensor.empty() : {LONG}")));
        let whole = self.temporary(format!("linalg.fill ins({start} : i32) outs({empty} : {LONG}) -> {LONG}"));
        let (slice, mark) = (self.slice(), self.constant("i32", 77));
        let part = self.temporary(format!("tensor.extract_slice {whole}{slice} : {LONG} to {SHORT}"));
        let [written, read] = [0, 2].map(|index| self.constant("index", index));
        let new = self.define(SHORT, format!("tensor.insert {mark} into {part}[{written}] : {SHORT}"));
        self.print_element(&new, &read, SHORT);
    }

    /// Grows a tensor from one element to four in a loop, and makes it half of a longer one.
    fn grow_in_loop(&mut self) {
        const ONE: Type = "tensor<1xi32>";
        let (element, empty) = (self.value("i32"), self.temporary(format!("tensor.empty() : {ONE}")));
        let first = self.temporary(format!("linalg.fill ins({element} : i32) outs({empty} : {ONE}) -> {ONE}"));
        let start = self.temporary(format!("tensor.cast {first} : {ONE} to {OPEN}"));
        let source = self.value(SHORT);
        let next = self.temporary(format!("tensor.extract_slice {source}[2] [1] [1] : {SHORT} to {ONE}"));
        let [lower, upper, step] = [0, 3, 1].map(|value| self.constant("index", value));
        let (index, so_far, longer) = (self.name(), self.name(), self.name());
        let grown = self.temporary(format!(
            "scf.for {index} = {lower} to {upper} step {step} iter_args({so_far} = {start}) -> {OPEN} {{\n\
             {longer} = tensor.concat dim(0) {next}, {so_far} : ({ONE}, {OPEN}) -> {OPEN}\n\
             scf.yield {longer} : {OPEN}\n}}"
        ));
        let half = self.temporary(format!("tensor.cast {grown} : {OPEN} to {SHORT}"));
        let whole = self.define(LONG, format!("tensor.concat dim(0) {half}, {source} : ({SHORT}, {SHORT}) -> {LONG}"));
        self.print_element(&whole, &upper, LONG);
    }

    /// Extracts a slice, changes it, and puts it back in the same place.
    fn update_slice(&mut self) {
        let (whole, slice) = (self.value(LONG), self.slice());
        self.define(SHORT, format!("tensor.extract_slice {whole}{slice} : {LONG} to {SHORT}"));
        self.generic(SHORT);
        let (part, _) = self.scope[self.scope.len() - 1].clone();
        self.define(LONG, format!("tensor.insert_slice {part} into {whole}{slice} : {SHORT} into {LONG}"));
    }

    /// Replaces a row of a tensor that is seen as a matrix, and takes a row out of it.
    fn through_square(&mut self) {
        let (whole, row, [to, from]) = (self.value(LONG), self.value(SHORT), [self.below(2), self.below(2)]);
        let square =
            self.temporary(format!("tensor.expand_shape {whole} [[0, 1]] output_shape [2, 4] : {LONG} into {SQUARE}"));
        let changed = self.temporary(format!(
            "tensor.insert_slice {row} into {square}[{to}, 0] [1, 4] [1, 1] : {SHORT} into {SQUARE}"
        ));
        let source = if self.below(2) == 0 { &square } else { &changed };
        self.define(SHORT, format!("tensor.extract_slice {source}[{from}, 0] [1, 4] [1, 1] : {SQUARE} to {SHORT}"));
        self.define(LONG, format!("tensor.collapse_shape {changed} [[0, 1]] : {SQUARE} into {LONG}"));
    }

    /// Two iterations, each of which works on its half of a tensor, and replaces that or only a part of it.
    pub fn parallel_loop(&mut self, body: &[Statement]) {
        let (init, result, index, shared) = (self.value(LONG), self.name(), self.name(), self.name());
        self.line(format!(
            "{result} = scf.forall ({index}) = (0) to (8) step (4) shared_outs({shared} = {init}) -> ({LONG}) {{"
        ));
        let half = self.temporary(format!("tensor.extract_slice {shared}[{index}] [4] [1] : {LONG} to {SHORT}"));
        let mut part = self.nested(&[half.clone(), index.clone()], &[SHORT, "index"], body, &[SHORT]).remove(0);
        let size = self.one_of(&[4, 4, 3]);
        let ty = format!("tensor<{size}xi32>");
        if size == 3 {
            let scratch = self.temporary(format!(
                "linalg.add ins({part}, {half} : {SHORT}, {SHORT}) outs({half} : {SHORT}) -> {SHORT}"
            ));
            part = self.temporary(format!("tensor.extract_slice {scratch}[0] [3] [1] : {SHORT} to {ty}"));
        }
        let insertion =
            format!("tensor.parallel_insert_slice {part} into {shared}[{index}] [{size}] [1] : {ty} into {LONG}");
        self.line(format!("scf.forall.in_parallel {{\n{insertion}\n}}\n}}"));
        let last = self.constant("index", 7);
        self.print_element(&result, &last, LONG);
        self.scope.push((result, LONG));
    }
}
