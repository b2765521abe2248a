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
        if body.is_empty() && self.scope.iter().all(|(_, ty)| *ty != DIM) {
            match self.below(7) {
                0..3 => return self.sweeps(),
                5 => return self.stencil(),
                3 => return self.parallel_sweeps(),
                4 => return self.counted_nest(),
                _ => {}
            }
        }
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

    /// A local buffer that is all set, with a layout that may be transposed.
    fn scratch(&mut self) -> (String, Type) {
        let ty = self.one_of(&[GRID, GRID, "memref<12x12xi32, affine_map<(i, j) -> (j, i)>>"]);
        let (buffer, zero) = (self.temporary(format!("memref.alloca() : {ty}")), self.constant("i32", 0));
        let [i, j] = [self.name(), self.name()];
        self.line(format!(
            "affine.for {i} = 0 to 8 {{\naffine.for {j} = 0 to 8 {{\naffine.store {zero}, {buffer}[{i}, {j}] : {ty}\n}}\n}}"
        ));
        (buffer, ty)
    }

    /// Perfect nests in a row, each of which reads what the one before wrote.
    fn sweeps(&mut self) {
        let mut from = (self.value(GRID), GRID);
        let mut targets: Vec<_> = (0..self.below(3)).map(|_| self.scratch()).collect();
        targets.extend((0..=self.below(2)).map(|_| (self.value(GRID), GRID)));
        for to in targets {
            let [i, j, old, other, new] = [(); 5].map(|_| self.name());
            let places = ["I, J", "I, J", "I, J", "J, I", "I + 1, J", "I, J + 1", "I, 0", "6 - I, J"];
            let [read, written] = [(); 2].map(|_| self.one_of(&places).replace('I', &i).replace('J', &j));
            let range = self.one_of(&["0 to 6", "0 to 6", "0 to 6", "1 to 7", "0 to 3", "0 to 1"]);
            self.line(format!(
                "affine.for {i} = {range} {{\naffine.for {j} = 0 to 6 {{
                 {old} = affine.load {}[{read}] : {}\n{other} = affine.load {}[{written}] : {}
                 {new} = arith.subi {old}, {other} : i32\naffine.store {new}, {2}[{written}] : {3}\n}}\n}}",
                from.0, from.1, to.0, to.1
            ));
            from = to;
        }
    }

    /// A nest that fills a new buffer, and one that reads several of its rows at once. The second may write the input.
    fn stencil(&mut self) {
        let (input, [rows, result]) =
            (self.value(GRID), [(); 2].map(|_| self.temporary(format!("memref.alloca() : {GRID}"))));
        let output = self.one_of(&[&result, &result, &input]).clone();
        let [i, j, element, near, far, difference] = [(); 6].map(|_| self.name());
        let (first, shift, reach) = (self.below(2), self.below(2), 1 + self.below(3));
        self.line(format!(
            "affine.for {i} = 0 to 10 {{\naffine.for {j} = 0 to 3 {{\n{element} = affine.load {input}[{i}, {j}] : {GRID}
             affine.store {element}, {rows}[{i} + {shift}, {j}] : {GRID}\n}}\n}}
             affine.for {i} = {first} to 6 {{\naffine.for {j} = 0 to 3 {{
             {near} = affine.load {rows}[{i} + 1, {j}] : {GRID}\n{far} = affine.load {rows}[{i} + 1 + {reach}, 2 - {j}] : {GRID}
             {difference} = arith.subi {near}, {far} : i32\naffine.store {difference}, {output}[{i} + 2, {j}] : {GRID}\n}}\n}}"
        ));
        let seen = self.define("i32", format!("affine.load {output}[{}, 1] : {GRID}", 3 + reach));
        self.line(format!("affine.store {seen}, {input}[0, 0] : {GRID}"));
    }

    /// Two parallel loops, of which the second reads the first's elements, or its neighbour's.
    fn parallel_sweeps(&mut self) {
        let (grid, (scratch, ty)) = (self.value(GRID), self.scratch());
        let end = self.one_of(&[5, 6, 0]);
        let [lower, upper, step] = [0, end, 1 + self.below(2) as i64].map(|bound| self.constant("index", bound));
        for (from, to) in [((&grid, GRID), (&scratch, ty)), ((&scratch, ty), (&grid, GRID))] {
            let [i, j, element] = [(); 3].map(|_| self.name());
            let read = self.one_of(&["I, J", "I, J", "J, I"]).replace('I', &i).replace('J', &j);
            self.line(format!(
                "scf.parallel ({i}, {j}) = ({lower}, {lower}) to ({upper}, {upper}) step ({step}, {step}) {{
                 {element} = memref.load {}[{read}] : {}\nmemref.store {element}, {}[{i}, {j}] : {}\n}}",
                from.0, from.1, to.0, to.1
            ));
        }
    }

    /// A perfect nest of `scf.for`, which may be empty, and carries a value that depends on the order.
    fn counted_nest(&mut self) {
        let (grid, init) = (self.value(GRID), self.value("i32"));
        let bounds = [self.below(3), self.below(6), 1 + self.below(3), self.below(6), 2];
        let [lower, upper, step, inner_upper, two] = bounds.map(|bound| self.constant("index", bound as i64));
        let [i, j, outer, inner, scaled, element, doubled, sum, partial] = [(); 9].map(|_| self.name());
        let added = if self.below(3) == 0 { &outer } else { &inner };
        let op = self.one_of(&["addi", "muli"]);
        self.define(
            "i32",
            format!(
                "scf.for {i} = {lower} to {upper} step {step} iter_args({outer} = {init}) -> i32 {{
                 {partial} = scf.for {j} = {lower} to {inner_upper} step {two} iter_args({inner} = {outer}) -> i32 {{
                 {scaled} = arith.{op} {j}, {two} : index\n{element} = memref.load {grid}[{i}, {scaled}] : {GRID}
                 {doubled} = arith.addi {inner}, {added} : i32\n{sum} = arith.subi {element}, {doubled} : i32
                 scf.yield {sum} : i32\n}}\nscf.yield {partial} : i32\n}}"
            ),
        );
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
