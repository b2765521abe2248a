//! Branches, loops, calls and recursion around other statements.

use super::{Kind, Statement, Type, Writer};

fn typed(names: &[String], types: &[Type]) -> String {
    names.iter().zip(types).map(|(name, ty)| format!("{name}: {ty}")).collect::<Vec<_>>().join(", ")
}

fn passed(values: &[String], types: &[Type]) -> String {
    format!("{} : {}", values.join(", "), types.join(", "))
}

fn assigned(names: &[String], values: &[String]) -> String {
    names.iter().zip(values).map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}

impl Writer {
    pub fn names_for(&mut self, types: &[Type]) -> Vec<String> {
        types.iter().map(|_| self.name()).collect()
    }

    fn bind(&mut self, names: &[String], types: &[Type]) {
        self.scope.extend(names.iter().cloned().zip(types.iter().copied()));
    }

    /// Writes statements in a scope that also has `names`, and returns values of the types `results`.
    pub fn nested(&mut self, names: &[String], types: &[Type], body: &[Statement], results: &[Type]) -> Vec<String> {
        let outer = self.scope.len();
        self.bind(names, types);
        self.statements(body);
        let values = self.values(results);
        self.scope.truncate(outer);
        values
    }

    /// `body` gets the arguments' names, and returns those of the results.
    pub fn function(
        &mut self,
        head: &str,
        arguments: &[Type],
        results: &[Type],
        body: impl FnOnce(&mut Self, &[String]) -> Vec<String>,
    ) {
        let (outer_text, outer_scope, names) =
            (std::mem::take(&mut self.text), std::mem::take(&mut self.scope), self.names_for(arguments));
        self.bind(&names, arguments);
        let returned = passed(&body(self, &names), results);
        let (text, results) = (std::mem::replace(&mut self.text, outer_text), results.join(", "));
        self.functions.push(format!(
            "func.func {head}({}) -> ({results}) {{\n{text}func.return {returned}\n}}\n",
            typed(&names, arguments)
        ));
        self.scope = outer_scope;
    }

    /// A new condition or index that depends on the data.
    pub fn decision(&mut self) {
        let (a, b) = (self.value("i32"), self.value("i32"));
        let predicate = self.one_of(&["slt", "ult", "eq", "sge", "ne"]);
        self.define("i1", format!("arith.cmpi {predicate}, {a}, {b} : i32"));
        let (wide, five) =
            (self.temporary(format!("arith.index_castui {a} : i32 to index")), self.constant("index", 5));
        self.define("index", format!("arith.remui {wide}, {five} : index"));
    }

    pub fn control(&mut self, body: &[Statement]) {
        let types = self.some_types();
        let results = self.names_for(&types);
        match self.below(9) {
            0 | 1 => self.for_loop(&results, &types, body),
            2 | 3 => self.conditional(&results, &types, body),
            4 => self.while_loop(&results, &types, body),
            5 => self.branch_loop(&results, &types, body),
            6 if self.kind == Kind::Tensors => return self.parallel_loop(body),
            6 | 7 => self.call(&results, &types, body),
            _ => self.recursion(&results, &types, body),
        }
        self.bind(&results, &types);
    }

    fn yield_values(&mut self, values: &[String], types: &[Type]) {
        self.line(format!("scf.yield {}", passed(values, types)));
    }

    fn conditional(&mut self, results: &[String], types: &[Type], body: &[Statement]) {
        let (condition, (first, second)) = (self.value("i1"), body.split_at(self.below(body.len() + 1)));
        self.line(format!("{} = scf.if {condition} -> ({}) {{", results.join(", "), types.join(", ")));
        for (side, end) in [(first, "} else {"), (second, "}")] {
            let values = self.nested(&[], &[], side, types);
            self.yield_values(&values, types);
            self.line(end);
        }
    }

    fn for_loop(&mut self, results: &[String], types: &[Type], body: &[Statement]) {
        let (start, step) = (self.one_of(&[0, 0, 1]), self.one_of(&[1, 1, 2, 3]));
        let (lower, upper, step, inits) =
            (self.constant("index", start), self.value("index"), self.constant("index", step), self.values(types));
        let (index, carried) = (self.name(), self.names_for(types));
        let head = format!("{index} = {lower} to {upper} step {step} iter_args({})", assigned(&carried, &inits));
        self.line(format!("{} = scf.for {head} -> ({}) {{", results.join(", "), types.join(", ")));
        let values = self.nested(&[&[index][..], &carried].concat(), &[&["index"], types].concat(), body, types);
        self.yield_values(&values, types);
        self.line("}");
    }

    fn while_loop(&mut self, results: &[String], types: &[Type], body: &[Statement]) {
        let all = [&["index"], types].concat();
        let (zero, one, end, inits) =
            (self.constant("index", 0), self.constant("index", 1), self.value("index"), self.values(types));
        let (before, after, count, list) = (self.names_for(&all), self.names_for(&all), self.name(), all.join(", "));
        let (first, second) = body.split_at(self.below(body.len() + 1));
        let start = assigned(&before, &[&[zero][..], &inits].concat());
        self.line(format!("{count}, {} = scf.while ({start}) : ({list}) -> ({list}) {{", results.join(", ")));
        let (values, goes_on) = (
            self.nested(&before, &all, first, types),
            self.temporary(format!("arith.cmpi ult, {}, {end} : index", before[0])),
        );
        self.line(format!("scf.condition({goes_on}) {}", passed(&[&before[..1], &values].concat(), &all)));
        self.line(format!("}} do {{\n^body({}):", typed(&after, &all)));
        let (values, next) = (
            self.nested(&after, &all, second, types),
            self.temporary(format!("arith.addi {}, {one} : index", after[0])),
        );
        self.yield_values(&[&[next][..], &values].concat(), &all);
        self.line("}");
    }

    /// A cycle of two blocks that can be entered at either, and that is left from the first.
    fn branch_loop(&mut self, results: &[String], types: &[Type], body: &[Statement]) {
        let all = [&["index"], types].concat();
        let (zero, one, end, side) =
            (self.constant("index", 0), self.constant("index", 1), self.value("index"), self.value("i1"));
        let start = passed(&[&[zero][..], &self.values(types)].concat(), &all);
        let (tested, stepped, (first, second)) =
            (self.names_for(&all), self.names_for(&all), body.split_at(self.below(body.len() + 1)));
        self.line(format!("{} = scf.execute_region -> ({}) {{", results.join(", "), types.join(", ")));
        self.line(format!("cf.cond_br {side}, ^test({start}), ^step({start})\n^test({}):", typed(&tested, &all)));
        let values = self.nested(&tested, &all, first, &[types, types].concat());
        let goes_on = self.temporary(format!("arith.cmpi ult, {}, {end} : index", tested[0]));
        self.line(format!(
            "cf.cond_br {goes_on}, ^step({}), ^done",
            passed(&[&tested[..1], &values[..types.len()]].concat(), &all)
        ));
        self.line(format!("^step({}):", typed(&stepped, &all)));
        let (again, next) = (
            self.nested(&stepped, &all, second, types),
            self.temporary(format!("arith.addi {}, {one} : index", stepped[0])),
        );
        self.line(format!("cf.br ^test({})\n^done:", passed(&[&[next][..], &again].concat(), &all)));
        self.yield_values(&values[types.len()..], types);
        self.line("}");
    }

    fn call_line(&mut self, results: &[String], callee: &str, values: &[String], [arguments, types]: [&[Type]; 2]) {
        let (results, values) = (results.join(", "), values.join(", "));
        self.line(format!(
            "{results} = func.call {callee}({values}) : ({}) -> ({})",
            arguments.join(", "),
            types.join(", ")
        ));
    }

    fn call(&mut self, results: &[String], types: &[Type], body: &[Statement]) {
        let (callee, arguments) = (self.name().replace('%', "@"), [&["i1", "index"], &self.some_types()[..]].concat());
        self.function(&format!("private {callee}"), &arguments, types, |writer, _| {
            writer.nested(&[], &[], body, types)
        });
        for results in [self.names_for(types), results.to_vec()].into_iter().skip(self.below(2)) {
            let values = self.values(&arguments);
            self.call_line(&results, &callee, &values, [&arguments, types]);
        }
    }

    /// A function that calls itself with a smaller count, between the two halves of `body`.
    fn recursion(&mut self, results: &[String], types: &[Type], body: &[Statement]) {
        let (callee, arguments) = (self.name().replace('%', "@"), [&["index"], types].concat());
        let (first, second) = body.split_at(self.below(body.len() + 1));
        self.function(&format!("private {callee}"), &arguments, types, |writer, names| {
            let (one, outcome, inner) = (writer.constant("index", 1), writer.names_for(types), writer.names_for(types));
            let is_done = writer.temporary(format!("arith.cmpi ule, {}, {one} : index", names[0]));
            writer.line(format!("{} = scf.if {is_done} -> ({}) {{", outcome.join(", "), types.join(", ")));
            let values = writer.nested(&[], &[], &[], types);
            writer.yield_values(&values, types);
            writer.line("} else {");
            writer.statements(first);
            let fewer = writer.temporary(format!("arith.subi {}, {one} : index", names[0]));
            let values = [&[fewer][..], &writer.values(types)].concat();
            writer.call_line(&inner, &callee, &values, [&arguments, types]);
            let values = writer.nested(&inner, types, second, types);
            writer.yield_values(&values, types);
            writer.line("}");
            outcome
        });
        let values = self.values(&arguments);
        self.call_line(results, &callee, &values, [&arguments, types]);
    }
}
