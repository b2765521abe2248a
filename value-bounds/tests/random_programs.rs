//! Every answer holds in every run of a random program, in a dialect that only this file knows.

use proptest::prelude::*;
use proptest::sample::Index;
use purlin_interfaces::SelectLike;
use purlin_ir::constraint::{I1, INDEX};
use purlin_ir::number::{IntComparison, IntOperation};
use purlin_ir::property::{AnyAttr, Int64};
use purlin_ir::{Attr, Block, Context, Ir, Op, Rewriter, Type, Value};
use purlin_value_bounds::*;
use rustc_hash::FxHashMap;

purlin_ir::ops! {
    /// A number from -8 to 8.
    op Input "toy.input" () -> (result: INDEX = _) {}
    /// A constant.
    op Literal "toy.literal" () -> (result: INDEX = _) { traits: CONSTANT; properties: (value: AnyAttr); }
    /// One of `OPERATIONS`, which wraps.
    op Compute "toy.compute" (lhs: INDEX, rhs: INDEX) -> (result: INDEX = _) { properties: (which: Int64); }
    /// One of `COMPARISONS`.
    op Test "toy.test" (lhs: INDEX, rhs: INDEX) -> (result: I1 = _) { properties: (which: Int64); }
    /// One of two values.
    op Pick "toy.pick" (condition: I1, first: INDEX, second: INDEX) -> (result: INDEX = _) {}
    /// Stops the program unless the condition holds.
    op Check "toy.check" (condition: I1) {}
    /// Holds a program.
    op Program "toy.program" () { regions: (body: block); }
    /// Where the questions are asked.
    op End "toy.end" () { traits: TERMINATOR; }
}

type Function<T> = fn(i64, i64) -> T;

const OPERATIONS: [(IntOperation, Function<i64>); 6] = [
    (IntOperation::Add, i64::wrapping_add),
    (IntOperation::Sub, i64::wrapping_sub),
    (IntOperation::Mul, i64::wrapping_mul),
    (IntOperation::MinS, i64::min),
    (IntOperation::MaxS, i64::max),
    (IntOperation::And, |a, b| a & b),
];

const COMPARISONS: [(IntComparison, Function<bool>); 5] = [
    (IntComparison::Slt, |a, b| a < b),
    (IntComparison::Sge, |a, b| a >= b),
    (IntComparison::Ne, |a, b| a != b),
    (IntComparison::Eq, |a, b| a == b),
    (IntComparison::Ult, |a, b| (a as u64) < b as u64),
];

struct PickModel;

impl SelectLike for PickModel {
    fn choices(&self, ir: &Ir, op: Op) -> [Value; 3] {
        [0, 1, 2].map(|position| op.operand(ir, position))
    }
}

fn bound_input(facts: &mut Facts, _: Op, _: Quantity) {
    facts.at_least((-8).into());
    facts.at_most(8.into());
}

fn bound_result(facts: &mut Facts, op: Op, _: Quantity) {
    let (ir, op) = (facts.ir, Compute(op));
    facts.results_from(OPERATIONS[op.which(ir) as usize].0, op.lhs(ir), op.rhs(ir), false);
}

fn meaning(ir: &Ir, op: Op) -> Option<Condition> {
    Condition::of_comparison(ir, COMPARISONS[Test(op).which(ir) as usize].0, op.operand(ir, 0), op.operand(ir, 1))
}

fn arena() -> Ir {
    let mut ctx = Context::new();
    ctx.register_dialect("toy");
    ctx.register_ops(OPS);
    ctx.attach::<dyn ValueBounds, Input>(&bound_input);
    ctx.attach::<dyn ValueBounds, Compute>(&bound_result);
    ctx.attach::<dyn Predicate, Test>(&meaning);
    ctx.attach::<dyn SelectLike, Pick>(&PickModel);
    ctx.attach::<dyn Guard, Check>(&Assertion);
    Ir::new(ctx)
}

fn literal(rw: &mut Rewriter, value: i64) -> Value {
    Literal::build(rw, Attr::int(rw, Type::INDEX, value)).result(rw)
}

/// A program of two inputs, some constants and the steps; and its indices.
fn build(rw: &mut Rewriter, steps: &[(usize, [Index; 5])]) -> (Block, Vec<Value>) {
    let region = Program::build(rw).body(rw);
    let body = rw.new_block(region, &[]);
    rw.at_end(body);
    let mut values: Vec<Value> = (0..2).map(|_| Input::build(rw).result(rw)).collect();
    values.extend([1, 3, i64::MAX - 4].map(|value| literal(rw, value)));
    for (kind, [which, picks @ ..]) in steps {
        let [a, b, c, d] = picks.map(|pick| *pick.get(&values));
        if *kind < 4 {
            values.push(Compute::build(rw, a, b, which.index(OPERATIONS.len()) as i64).result(rw));
            continue;
        }
        let condition = Test::build(rw, a, b, which.index(COMPARISONS.len()) as i64).result(rw);
        if *kind == 4 {
            Check::build(rw, condition);
        } else {
            values.push(Pick::build(rw, condition, c, d).result(rw));
        }
    }
    End::build(rw);
    (body, values)
}

/// The values of a run that reaches the end.
fn run(ir: &Ir, body: Block, inputs: [i64; 2]) -> Option<FxHashMap<Value, i64>> {
    let (mut values, mut inputs) = (FxHashMap::default(), inputs.into_iter());
    for op in body.ops(ir) {
        let operands: Vec<i64> = op.operands(ir).iter().map(|operand| values[operand]).collect();
        let which = || op.attr(ir, "which").and_then(|which| which.as_i64(ir)).unwrap() as usize;
        let result = match op.name(ir) {
            "toy.input" => inputs.next()?,
            "toy.literal" => op.result(ir, 0).constant_int(ir)?,
            "toy.compute" => OPERATIONS[which()].1(operands[0], operands[1]),
            "toy.test" => COMPARISONS[which()].1(operands[0], operands[1]).into(),
            "toy.pick" => operands[if operands[0] != 0 { 1 } else { 2 }],
            "toy.check" if operands[0] == 0 => return None,
            _ => continue,
        };
        values.insert(op.result(ir, 0), result);
    }
    Some(values)
}

fn check_answers(ir: &Ir, analysis: &mut Analysis, body: Block, values: &[Value]) {
    let runs: Vec<_> = (-8..=8).flat_map(|x| (-8..=8).filter_map(move |y| run(ir, body, [x, y]))).collect();
    let mut place = analysis.at(ir, body.last_op(ir).unwrap());
    for (&value, &other) in values.iter().rev().zip(values.iter().rev().skip(1)).take(4) {
        let [low, high] = [Side::Lower, Side::Upper].map(|side| place.constant_bound(value, side));
        let is_less = place.compare(value, Comparison::Lt, other);
        let above = place.bound(value, Side::Upper, |quantity| values[..2].contains(&quantity.value()));
        for run in &runs {
            assert!((low.unwrap_or(i64::MIN)..=high.unwrap_or(i64::MAX)).contains(&run[&value]));
            assert!(is_less.is_none_or(|is_less| is_less == (run[&value] < run[&other])));
            let evaluate = |term: &Term| {
                term.expr.evaluate(&[], &term.inputs.iter().map(|input| run[&input.value()]).collect::<Vec<_>>())
            };
            assert!(above.as_ref().and_then(evaluate).is_none_or(|above| run[&value] <= above));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn answers_hold_before_and_after_an_edit(steps in prop::collection::vec((0..7usize, any::<[Index; 5]>()), 1..9)) {
        let (mut ir, mut analysis) = (arena(), Analysis::default());
        let rw = &mut ir.rewriter();
        let (body, values) = build(rw, &steps);
        check_answers(rw, &mut analysis, body, &values);

        let changed = body.ops(rw).find(|op| op.is::<Compute>(rw) || op.is::<Test>(rw)).unwrap();
        analysis.edit(rw, |rw| rw.set_operand(changed, 0, values[3]));
        check_answers(rw, &mut analysis, body, &values);
    }
}

#[test]
fn a_check_tightens_only_what_follows_it() {
    let (mut ir, mut analysis) = (arena(), Analysis::default());
    let rw = &mut ir.rewriter();
    let (body, values) = build(rw, &[]);
    let (x, y, end) = (values[0], values[1], body.last_op(rw).unwrap());
    rw.before(end);
    let is_less = Test::build(rw, x, y, 0).result(rw);
    let check = Check::build(rw, is_less).0;
    assert_eq!(analysis.at(rw, check).constant_bound(x, Side::Upper), Some(8));
    assert_eq!(analysis.at(rw, end).constant_bound(x, Side::Upper), Some(7));
    assert_eq!(analysis.at(rw, end).compare(y, Comparison::Le, x), Some(false));
}
