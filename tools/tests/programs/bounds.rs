//! Whatever a run computes lies within the bounds that the analysis gives.

use std::fmt::Write;

use proptest::prelude::*;
use purlin_interfaces::Function;
use purlin_interpreter::{Budget, Datum, Machine, Observation};
use purlin_ir::{Ir, Type, Value};
use purlin_value_bounds::{Analysis, Comparison, Quantity, Side, Term};

use crate::harness::{for_all, parse};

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

    fn block(&mut self, arguments: &[String], depth: usize) {
        let outer = self.scope.len();
        self.scope.extend_from_slice(arguments);
        for _ in 0..self.below(4) {
            self.statement(depth + 1);
        }
        let result = self.value();
        writeln!(self.text, "scf.yield {result} : index").unwrap();
        self.scope.truncate(outer);
    }

    fn statement(&mut self, depth: usize) {
        let (a, b, k) = (self.value(), self.value(), self.below(6) + 1);
        let condition = self.define(&format!("arith.cmpi slt, {a}, {b} : index"));
        let affine = |op: &str, results: String| format!("affine.{op} affine_map<(d0, d1) -> ({results})>({a}, {b})");
        let op = match self.below(if depth < 3 { 14 } else { 11 }) {
            0 => format!("arith.constant {} : index", k as i64 - 3),
            1 => format!("arith.{} {a}, {b} : index", ["addi", "subi", "muli", "minsi", "maxsi", "addi"][k - 1]),
            2 | 3 => affine("apply", format!("d0 + {k} - 3")),
            4 => affine("apply", format!("d0 floordiv {k} + d1 mod 3")),
            5 => affine("apply", format!("(d0 - d1) ceildiv {k} * 2")),
            6 => affine("min", format!("d0, {k} - d1, 9")),
            7 => affine("max", format!("d0 - {k}, d1 mod 4")),
            8 | 9 => format!("arith.select {condition}, {b}, {a} : index"),
            10 => {
                // The size is valid only where the branch is taken.
                let [limit, zero] = [k, 0].map(|constant| self.define(&format!("arith.constant {constant} : index")));
                let fits = self.define(&format!("arith.cmpi sge, {a}, {limit} : index"));
                let [size, tensor, dim] = [(); 3].map(|()| self.name());
                format!(
                    "scf.if {fits} -> index {{\n{size} = arith.subi {a}, {limit} : index\n{tensor} = tensor.empty({size}) : tensor<?xi8>
                     {dim} = tensor.dim {tensor}, {zero} : tensor<?xi8>\nscf.yield {dim} : index\n}} else {{ scf.yield {b} : index }}"
                )
            }
            11 => {
                let result = self.define(&format!("scf.if {condition} -> index {{"));
                self.block(&[], depth);
                self.text += "} else {\n";
                self.block(&[], depth);
                self.text += "}\n";
                return self.scope.push(result);
            }
            _ => {
                let (step, init) = (self.define(&format!("arith.constant {k} : index")), self.value());
                let [counter, carried] = [(); 2].map(|()| self.name());
                let result = self.define(&format!(
                    "scf.for {counter} = {a} to {b} step {step} iter_args({carried} = {init}) -> index {{"
                ));
                self.block(&[counter, carried], depth);
                self.text += "}\n";
                return self.scope.push(result);
            }
        };
        let result = self.define(&op);
        self.scope.push(result);
    }
}

fn program(tape: Vec<usize>) -> String {
    let mut writer =
        Writer { tape: tape.into_iter(), text: String::new(), scope: vec!["%x".into(), "%y".into()], names: 0 };
    (0..8).for_each(|_| writer.statement(0));
    format!("func.func @f(%x: index, %y: index) {{\n{}return\n}}", writer.text)
}

/// That `subject` compares with `bound` in a way, at the moment when it is computed.
struct Claim {
    subject: Value,
    comparison: Comparison,
    bound: Term,
}

fn claims(ir: &Ir, function: Function) -> Vec<Claim> {
    let (mut claims, analysis) = (Vec::new(), &mut Analysis::default());
    let arguments = function.arguments(ir);
    for op in function.op().walk(ir).skip(1) {
        let defined = op.results(ir).iter().chain(op.regions(ir).iter().flat_map(|region| region.arguments(ir)));
        for &subject in defined.filter(|value| value.ty(ir) == Type::INDEX) {
            for (side, comparison) in
                [(Side::Lower, Comparison::Ge), (Side::Upper, Comparison::Le), (Side::Exact, Comparison::Eq)]
            {
                let constant = analysis.constant_bound(ir, subject, side).map(Term::from);
                let symbolic = analysis.bound(ir, subject, side, |input| arguments.contains(&input.value()));
                claims.extend(constant.into_iter().chain(symbolic).map(|bound| Claim { subject, comparison, bound }));
                let earlier = op.operands(ir).iter().chain(arguments).filter(|value| value.ty(ir) == Type::INDEX);
                let proven = earlier.filter(|&&other| analysis.proves(ir, subject, comparison, other));
                claims.extend(proven.map(|&other| Claim { subject, comparison, bound: other.into() }));
            }
        }
    }
    claims
}

#[test]
fn runs_stay_within_bounds() {
    let inputs = prop::collection::vec([-9..12i64, -9..12], 6);
    for_all((prop::collection::vec(0..5040usize, 200), inputs), |(tape, inputs)| {
        let text = program(tape);
        let (ir, root) = parse(&text)?;
        let function = Function::all_in(&ir, root)[0];
        let (claims, mut broken) = (claims(&ir, function), None);
        let mut latest = std::collections::HashMap::new();
        let mut watcher = |sight: Observation| {
            let Observation::Value(value, datum) = sight else { return };
            let Some(number) = datum.as_scalar().and_then(|scalar| scalar.as_int()?.to_i64()) else { return };
            latest.insert(value, number);
            // The analysis takes it that nothing wraps.
            if latest.values().any(|number| number.unsigned_abs() > 1 << 30) {
                return;
            }
            for Claim { comparison, bound, .. } in claims.iter().filter(|claim| claim.subject == value) {
                let inputs: Vec<_> = bound.inputs.iter().map(|input| latest[&Quantity::value(*input)]).collect();
                let holds = bound.expr.evaluate(&[], &inputs).is_none_or(|limit| match comparison {
                    Comparison::Ge => number >= limit,
                    Comparison::Le => number <= limit,
                    _ => number == limit,
                });
                if !holds {
                    let place = value
                        .owner_op(&ir)
                        .unwrap()
                        .error(&ir, format!("gives {number}, not {comparison:?} {} at {inputs:?}", bound.expr));
                    broken.get_or_insert(place.render(&ir, false));
                }
            }
        };
        let budget = Budget { steps: 5000, elements: 1 << 16 };
        let mut machine = Machine::new(&ir, root, budget);
        machine.watch(&mut watcher);
        for arguments in inputs {
            machine.restart(budget);
            // A run that stops early has still shown some values.
            _ = machine.call(function, arguments.into_iter().map(Datum::index).collect());
        }
        drop(machine);
        broken.map_or(Ok(()), |error| Err(format!("{error}\n{text}")))
    });
}
