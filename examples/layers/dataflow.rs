//! A backward analysis on ops of no registered dialect: which outputs each value reaches.

use std::collections::BTreeSet;

use purlin::dataflow::{BackwardFacts, Lattice, Scope, Solver, SparseBackward};
use purlin::ir::{Context, Ir, Result, Use, Value};

const PROGRAM: &str = r#"
    %left = "audio.input"() : () -> f32
    %right = "audio.input"() : () -> f32
    %mono = "audio.mix"(%left, %right) : (f32, f32) -> f32
    "audio.output"(%mono) {to = "speaker"} : (f32) -> ()
    "audio.output"(%left) {to = "meter"} : (f32) -> ()"#;

#[derive(Clone, Default, PartialEq)]
struct Outputs(BTreeSet<String>);

impl Lattice for Outputs {
    fn join(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
    }
}

struct Reach;

impl SparseBackward for Reach {
    type Fact = Outputs;

    fn escaped(&self, _: &Ir, _: Value) -> Outputs {
        Outputs(["the caller".to_owned()].into())
    }

    fn transfer(&self, ir: &Ir, operand: Use, facts: &BackwardFacts<Outputs>) -> Outputs {
        let user = operand.user(ir);
        let mut outputs =
            Outputs(user.attr(ir, "to").and_then(|to| to.as_str(ir)).map(String::from).into_iter().collect());
        user.results(ir).iter().for_each(|&result| outputs.join(facts.get(result)));
        outputs
    }
}

fn outputs_of_each_value() -> Result<Vec<String>> {
    let mut ctx = Context::new();
    ctx.allow_unregistered_dialects = true;
    let mut ir = Ir::new(ctx);
    let module = ir.parse(PROGRAM)?;
    let solution = Solver::new(&ir, module, Scope::AcrossCalls).solve();
    let facts = solution.backward(&ir, &Reach);
    Ok(module.walk(&ir).flat_map(|op| op.results(&ir)).map(|&value| format!("{:?}", facts.get(value).0)).collect())
}

fn main() -> Result {
    outputs_of_each_value().map(|lines| println!("{}", lines.join("\n")))
}

#[test]
fn only_the_left_input_reaches_the_meter() {
    assert_eq!(outputs_of_each_value().unwrap(), [r#"{"meter", "speaker"}"#, r#"{"speaker"}"#, r#"{"speaker"}"#]);
}
