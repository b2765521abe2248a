//! A dialect that only these tests know, with one op for each interface that the passes ask.

use std::ops::Range;

use purlin_interfaces::*;
use purlin_ir::constraint::{ANY, I1, INDEX, MEMREF};
use purlin_ir::number::{IntComparison, IntOperation};
use purlin_ir::property::{AnyAttr, FunctionType, Str, SymbolName, SymbolRef};
use purlin_ir::text::function_syntax;
use purlin_ir::{Attr, Context, Ir, Op, Rewriter, Type, Value};
use purlin_value_bounds::{Assertion, Condition, Facts, Guard, Predicate, Quantity, TwoWay, ValueBounds};

purlin_ir::ops! {
    /// A function.
    op Define "toy.define" () {
        traits: SYMBOL | ISOLATED | ALLOCATION_SCOPE;
        properties: (sym_name: SymbolName, function_type: FunctionType, sym_visibility: Str?);
        regions: (body: any);
        parse: function_syntax::parse;
        print: function_syntax::print;
    }
    /// Calls one.
    op Invoke "toy.invoke" (arguments: [ANY]) -> (results: [ANY]) {
        properties: (callee: SymbolRef);
        format: "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)";
    }
    /// Leaves a region.
    op Give "toy.give" (values: [ANY]) {
        traits: RETURN_LIKE | PURE;
        format: "attr-dict ($values^ `:` type($values))?";
    }
    /// Goes to a block.
    op Jump "toy.jump" (values: [ANY]) {
        traits: TERMINATOR | PURE;
        successors: (target);
        format: "$target (`(` $values^ `:` type($values) `)`)? attr-dict";
    }
    /// Goes to its first successor if the condition holds, and else to its second.
    op Fork "toy.fork" (condition: I1) {
        traits: TERMINATOR | PURE;
        successors: (yes, no);
        format: "$condition `,` $yes `,` $no attr-dict";
    }
    /// Runs one of its regions.
    op Choose "toy.choose" (condition: I1) -> (results: [ANY]) {
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (yes: block, no: block);
        format: "$condition (`->` type($results)^)? $yes `else` $no attr-dict";
    }
    /// Runs its body once or more, each time on what it gave last.
    op Repeat "toy.repeat" (inits: [ANY]) -> (results: [ANY]) {
        traits: RECURSIVE_EFFECTS;
        regions: (body: block);
        format: "`(` $inits `)` `:` functional-type($inits, results) $body attr-dict";
    }
    /// A constant.
    op Literal "toy.literal" () -> (result: ANY) {
        traits: CONSTANT;
        properties: (value: AnyAttr);
        format: "$value `->` type($result) attr-dict";
    }
    /// A sum that does not overflow.
    op Add "toy.add" (lhs: INDEX, rhs: INDEX) -> (sum: INDEX = _) {
        traits: PURE | COMMUTATIVE;
        format: "$lhs `,` $rhs attr-dict";
    }
    /// Whether one index is below another.
    op Less "toy.less" (lhs: INDEX, rhs: INDEX) -> (holds: I1 = _) { traits: PURE; format: "$lhs `,` $rhs attr-dict"; }
    /// A quotient, which stops the program if the divisor is 0.
    op Divide "toy.divide" (lhs: INDEX, rhs: INDEX) -> (quotient: INDEX = _) {
        traits: NO_EFFECTS;
        format: "$lhs `,` $rhs attr-dict";
    }
    /// Stops the program unless the condition holds.
    op Check "toy.check" (condition: I1) { format: "$condition attr-dict"; }
    /// A variable.
    op Cell "toy.cell" () -> (cell: MEMREF) { format: "attr-dict `:` type($cell)"; }
    /// Reads one.
    op Get "toy.get" (cell: MEMREF) -> (value: INDEX = _) { format: "$cell attr-dict `:` type($cell)"; }
    /// Writes one.
    op Put "toy.put" (cell: MEMREF, value: INDEX) { format: "$cell `,` $value attr-dict `:` type($cell)"; }
    /// Shows a value to the world.
    op Show "toy.show" (value: ANY) { format: "$value attr-dict `:` type($value)"; }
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

/// Which of two ways an op takes, if its condition is known.
fn way(ir: &Ir, op: Op, known: Known) -> Option<usize> {
    Some(usize::from(!known(op.operand(ir, 0))?.as_bool()?))
}

impl Branch for Toy {
    fn forwarded(&self, ir: &Ir, op: Op, _: usize) -> Range<usize> {
        if op.is::<Jump>(ir) { 0..op.operands(ir).len() } else { 1..1 }
    }

    fn set_forwarded(&self, rw: &mut Rewriter, op: Op, _: usize, values: &[Value]) {
        if op.is::<Jump>(rw) {
            rw.set_operands(op, values);
        }
    }

    fn taken(&self, ir: &Ir, op: Op, known: Known) -> Option<usize> {
        if op.is::<Jump>(ir) { Some(0) } else { way(ir, op, known) }
    }
}

impl RegionBranch for Toy {
    fn entry_edges(&self, ir: &Ir, op: Op, known: Known) -> RegionEdges {
        if op.is::<Repeat>(ir) {
            return RegionEdges::from_iter([RegionEdge::into_region(
                ir,
                op.region(ir, 0),
                0..op.operands(ir).len(),
                0,
            )]);
        }
        let ways = (0..2).filter(|position| way(ir, op, known).is_none_or(|taken| taken == *position));
        ways.map(|position| RegionEdge::bare(Some(op.region(ir, position)))).collect()
    }

    fn exit_edges(&self, ir: &Ir, op: Op, terminator: Op, _: Known) -> RegionEdges {
        let given = 0..terminator.operands(ir).len();
        let again = op.is::<Repeat>(ir).then(|| RegionEdge::into_region(ir, op.region(ir, 0), given.clone(), 0));
        again.into_iter().chain([RegionEdge::out_of(ir, op, given)]).collect()
    }
}

impl LoopLike for Toy {}

impl MemorySlot for Toy {
    fn held_type(&self, _: &Ir, _: Op) -> Option<Type> {
        Some(Type::INDEX)
    }
}

impl SlotAccess for Toy {
    fn slot(&self, ir: &Ir, op: Op) -> purlin_ir::Use {
        op.operand_use(ir, 0)
    }

    fn stored(&self, ir: &Ir, op: Op) -> Option<Value> {
        op.operands(ir).get(1).copied()
    }
}

fn fold_sum(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    match constants[1]?.as_i64(ir)? {
        0 => Some(op.operand(ir, 0).into()),
        rhs => Some(Attr::int(ir, Type::INDEX, constants[0]?.as_i64(ir)? + rhs).into()),
    }
}

fn fold_comparison(ir: &Ir, _: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    Some(Attr::bool(constants[0]?.as_i64(ir)? < constants[1]?.as_i64(ir)?).into())
}

fn bound_sum(facts: &mut Facts, op: Op, _: Quantity) {
    facts.results_from(IntOperation::Add, op.operand(facts.ir, 0), op.operand(facts.ir, 1), true);
}

fn meaning(ir: &Ir, op: Op) -> Option<Condition> {
    Condition::of_comparison(ir, IntComparison::Slt, op.operand(ir, 0), op.operand(ir, 1))
}

pub fn register(ctx: &mut Context) {
    ctx.register_dialect("toy");
    ctx.register_ops(OPS);
    register_fallback_materializer(ctx, |rw, value, ty| Some(Literal::build(rw, ty, value).result(rw)));
    register_poison(ctx, Attr::UNIT, |rw, ty| Literal::build(rw, ty, Attr::UNIT).result(rw));
    register_jump_builder(ctx, |rw, target, values| Jump::build(rw, values, target).0);
    ctx.attach::<dyn Callable, Define>(&PlainFunction);
    ctx.attach::<dyn Call, Invoke>(&Toy);
    ctx.attach_to::<dyn Branch>(&[Jump::DEF, Fork::DEF], &Toy);
    ctx.attach_to::<dyn RegionBranch>(&[Choose::DEF, Repeat::DEF], &Toy);
    ctx.attach::<dyn LoopLike, Repeat>(&Toy);
    ctx.attach::<dyn PassThrough, Choose>(&OneOfRegions);
    ctx.attach::<dyn PassThrough, Repeat>(&CarriedLast);
    ctx.attach::<dyn Fold, Add>(&fold_sum);
    ctx.attach::<dyn Fold, Less>(&fold_comparison);
    ctx.attach::<dyn MemoryEffects, Cell>(&EffectsOn(&[(EffectKind::Allocate, "cell")]));
    ctx.attach::<dyn MemoryEffects, Get>(&EffectsOn(&[(EffectKind::Read, "cell")]));
    ctx.attach::<dyn MemoryEffects, Put>(&EffectsOn(&[(EffectKind::Write, "cell")]));
    ctx.attach::<dyn MemorySlot, Cell>(&Toy);
    ctx.attach_to::<dyn SlotAccess>(&[Get::DEF, Put::DEF], &Toy);
    ctx.attach::<dyn ValueBounds, Add>(&bound_sum);
    ctx.attach::<dyn Predicate, Less>(&meaning);
    ctx.attach_to::<dyn Guard>(&[Fork::DEF, Choose::DEF], &TwoWay);
    ctx.attach::<dyn Guard, Check>(&Assertion);
}
