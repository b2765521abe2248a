//! The framework on a dialect that only this file knows.

use std::ops::Range;

use purlin_dataflow::*;
use purlin_interfaces::{Branch, Call, Callable, Callee, Known, PlainFunction, RegionBranch, RegionEdge, RegionEdges};
use purlin_ir::constraint::ANY;
use purlin_ir::property::{FunctionType, Str, SymbolName, SymbolRef};
use purlin_ir::{Attr, Context, Ir, Op, Rewriter, Type, Value};

purlin_ir::ops! {
    /// A function.
    op Define "toy.define" () {
        traits: SYMBOL | ISOLATED;
        properties: (sym_name: SymbolName, function_type: FunctionType, sym_visibility: Str?);
        regions: (body: any);
    }
    /// Calls one.
    op Invoke "toy.invoke" (arguments: [ANY]) -> (results: [ANY]) { properties: (callee: SymbolRef); }
    /// Leaves a region.
    op Give "toy.give" (values: [ANY]) { traits: RETURN_LIKE | PURE; }
    /// Passes a value to its first successor if that is zero, and else to its second.
    op Fork "toy.fork" (value: ANY) { traits: TERMINATOR; successors: (zero, other); }
    /// Runs its body once or more, each time on what it gave last.
    op Repeat "toy.repeat" (first: ANY) -> (last: ANY) { traits: RECURSIVE_EFFECTS; regions: (body: block); }
    /// One more than the largest operand; zero if there is none.
    op Next "toy.next" (inputs: [ANY]) -> (result: ANY) { traits: PURE; }
}

struct Toy;

impl Call for Toy {
    fn callee(&self, ir: &Ir, op: Op) -> Callee {
        Callee::Symbol(Invoke(op).callee(ir))
    }

    fn arguments(&self, ir: &Ir, op: Op) -> Range<usize> {
        0..op.operands(ir).len()
    }
}

impl Branch for Toy {
    fn forwarded(&self, _: &Ir, _: Op, _: usize) -> Range<usize> {
        0..1
    }

    fn set_forwarded(&self, rw: &mut Rewriter, op: Op, _: usize, values: &[Value]) {
        rw.set_operands(op, values);
    }

    fn taken(&self, ir: &Ir, op: Op, known: Known) -> Option<usize> {
        Some(usize::from(known(op.operand(ir, 0))?.as_i64(ir)? != 0))
    }
}

impl RegionBranch for Toy {
    fn entry_edges(&self, ir: &Ir, op: Op, _: Known) -> RegionEdges {
        RegionEdges::from_iter([RegionEdge::into_region(ir, op.region(ir, 0), 0..1, 0)])
    }

    fn exit_edges(&self, ir: &Ir, op: Op, _: Op, _: Known) -> RegionEdges {
        [RegionEdge::into_region(ir, op.region(ir, 0), 0..1, 0), RegionEdge::out_of(ir, op, 0..1)].into()
    }
}

/// An upper bound. Its chains are endless, so it needs widening.
#[derive(Clone, Copy, Debug, PartialEq)]
struct AtMost(i64);

const UNBOUNDED: AtMost = AtMost(i64::MAX);

impl Lattice for AtMost {
    fn join(&mut self, other: &Self) {
        self.0 = self.0.max(other.0);
    }

    fn widen(&mut self, other: &Self) {
        *self = if other.0 > self.0 { UNBOUNDED } else { *self };
    }
}

struct Bounds;

impl SparseForward for Bounds {
    type Fact = AtMost;

    fn unknown(&self, _: &Ir, _: Value) -> AtMost {
        UNBOUNDED
    }

    fn transfer(&self, ir: &Ir, op: Op, facts: &Facts<Self>, results: &mut Vec<AtMost>) {
        let bound = facts.operands().map(|bound| bound.0.saturating_add(1)).max().unwrap_or(0);
        results.extend(op.is::<Next>(ir).then_some(AtMost(bound)));
    }

    fn constant(&self, ir: &Ir, _: Value, fact: &AtMost) -> Option<Attr> {
        (fact.0 == 0).then(|| Attr::int(ir, Type::I64, 0))
    }
}

/// The most `toy.next` ops on a way from a function's start, or to its end.
struct Count<const IS_FORWARD: bool>;

impl<const IS_FORWARD: bool> Dense for Count<IS_FORWARD> {
    type State = AtMost;

    const DIRECTION: Direction = if IS_FORWARD { Direction::Forward } else { Direction::Backward };

    fn boundary(&self) -> AtMost {
        AtMost(0)
    }

    fn transfer(&self, ir: &Ir, op: Op, state: &mut AtMost) {
        state.0 = state.0.saturating_add(op.is::<Next>(ir).into());
    }
}

const PROGRAM: &str = r#"
"toy.define"() <{sym_name = "succeed", function_type = (i64) -> i64, sym_visibility = "private"}> ({
^entry(%n: i64):
  %next = "toy.next"(%n) {in_callee} : (i64) -> i64
  "toy.give"(%next) : (i64) -> ()
}) : () -> ()
"toy.define"() <{sym_name = "main", function_type = () -> i64}> ({
  %zero = "toy.next"() {first} : () -> i64
  "toy.fork"(%zero)[^taken, ^never] : (i64) -> ()
^never(%a: i64):
  %b = "toy.next"(%a) {never} : (i64) -> i64
  "toy.give"(%b) : (i64) -> ()
^taken(%c: i64):
  %one = "toy.invoke"(%c) <{callee = @succeed}> {call} : (i64) -> i64
  %many = "toy.repeat"(%one) ({
  ^body(%d: i64):
    %e = "toy.next"(%d) {in_loop} : (i64) -> i64
    "toy.give"(%e) : (i64) -> ()
  }) {repeat} : (i64) -> i64
  %two = "toy.next"(%one) {last} : (i64) -> i64
  "toy.give"(%two) : (i64) -> ()
}) : () -> ()"#;

struct Solved {
    ir: Ir,
    root: Op,
    solution: Solution,
    bounds: Key<Bounds>,
}

impl Solved {
    fn new(scope: Scope) -> Self {
        let mut ctx = Context::new();
        ctx.register_dialect("toy");
        ctx.register_ops(OPS);
        ctx.attach::<dyn Callable, Define>(&PlainFunction);
        ctx.attach::<dyn Call, Invoke>(&Toy);
        ctx.attach::<dyn Branch, Fork>(&Toy);
        ctx.attach::<dyn RegionBranch, Repeat>(&Toy);
        let mut ir = Ir::new(ctx);
        let root = ir.parse(PROGRAM).unwrap();
        let mut solver = Solver::new(&ir, root, scope);
        let bounds = solver.add(Bounds);
        Self { solution: solver.solve(), ir, root, bounds }
    }

    fn op(&self, mark: &str) -> Op {
        self.root.walk(&self.ir).find(|op| op.attr(&self.ir, mark).is_some()).unwrap()
    }

    fn value(&self, mark: &str) -> Value {
        self.op(mark).result(&self.ir, 0)
    }

    fn bound(&self, mark: &str) -> Option<AtMost> {
        self.solution.get(self.bounds, self.value(mark)).copied()
    }
}

#[test]
fn facts_cross_calls_only_when_asked_to() {
    assert_eq!(Solved::new(Scope::AcrossCalls).bound("last"), Some(AtMost(2)));
    assert_eq!(Solved::new(Scope::WithinFunctions).bound("last"), Some(UNBOUNDED));
}

#[test]
fn a_cycle_is_widened() {
    assert_eq!(Solved::new(Scope::AcrossCalls).bound("repeat"), Some(UNBOUNDED));
}

#[test]
fn constants_of_an_analysis_rule_out_edges() {
    let solved = Solved::new(Scope::AcrossCalls);
    assert!(!solved.solution.may_run(solved.op("never")));
    assert_eq!(solved.bound("never"), None);
}

#[test]
fn liveness_goes_back_through_calls_and_sees_through_dead_cycles() {
    let solved = Solved::new(Scope::AcrossCalls);
    let facts = solved.solution.backward(&solved.ir, &Liveness);
    let found = ["first", "in_callee", "last", "in_loop", "repeat"].map(|mark| *facts.get(solved.value(mark)));
    assert_eq!(found, [true, true, true, false, false]);
}

#[test]
fn states_travel_in_both_directions() {
    let solved = Solved::new(Scope::AcrossCalls);
    let forward = solved.solution.dense(&solved.ir, &Count::<true>);
    assert_eq!(forward.cursor().after(solved.op("call")), Some(&AtMost(2)));
    assert_eq!(forward.cursor().before(solved.op("last")), Some(&UNBOUNDED));
    assert_eq!(forward.cursor().before(solved.op("never")), None);
    let backward = solved.solution.dense(&solved.ir, &Count::<false>);
    assert_eq!(backward.cursor().after(solved.op("repeat")), Some(&AtMost(1)));
    assert_eq!(backward.cursor().before(solved.op("in_callee")), Some(&UNBOUNDED));
}
