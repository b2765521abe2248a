//! The queries, on a dialect that only this file knows.

use std::ops::Range;

use purlin_interfaces::*;
use purlin_ir::constraint::{ANY, MEMREF, same};
use purlin_ir::property::{FunctionType, Str, SymbolName, SymbolRef};
use purlin_ir::text::function_syntax;
use purlin_ir::{Context, Ir, Op};

purlin_ir::ops! {
    /// A function.
    op Define "toy.define" () {
        traits: SYMBOL | ISOLATED | ALLOCATION_SCOPE;
        properties: (sym_name: SymbolName, function_type: FunctionType, sym_visibility: Str?);
        regions: (body: any);
        parse: function_syntax::parse;
    }
    /// Calls one.
    op Invoke "toy.invoke" () { properties: (callee: SymbolRef); format: "$callee attr-dict"; }
    /// Leaves a region.
    op Give "toy.give" () { traits: RETURN_LIKE | PURE; format: "attr-dict"; }
    /// Runs one of its regions.
    op Either "toy.either" () {
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (first: block, second: block);
        format: "$first $second attr-dict";
    }
    /// Runs its body any number of times.
    op Repeat "toy.repeat" () { traits: RECURSIVE_EFFECTS; regions: (body: block); format: "$body attr-dict"; }
    /// Reads memory.
    op Get "toy.get" (cell: MEMREF) { format: "$cell attr-dict `:` type($cell)"; }
    /// Writes it.
    op Put "toy.put" (cell: MEMREF) { format: "$cell attr-dict `:` type($cell)"; }
    /// Undoes itself.
    op Flip "toy.flip" (value: ANY = same(result)) -> (result: ANY) {
        traits: PURE | INVOLUTION;
        format: "$value attr-dict `:` type($result)";
    }
}

struct Toy;

impl Call for Toy {
    fn callee(&self, ir: &Ir, op: Op) -> Callee {
        Callee::Symbol(Invoke(op).callee(ir))
    }

    fn arguments(&self, _: &Ir, _: Op) -> Range<usize> {
        0..0
    }
}

impl RegionBranch for Toy {
    fn entry_edges(&self, ir: &Ir, op: Op, _: Known) -> RegionEdges {
        op.regions(ir).iter().map(|region| RegionEdge::bare(Some(*region))).collect()
    }

    fn exit_edges(&self, _: &Ir, _: Op, _: Op, _: Known) -> RegionEdges {
        RegionEdges::from_iter([RegionEdge::bare(None)])
    }
}

const PROGRAM: &str = "
toy.define @main(%cell: memref<i8>, %x: i8) {
  %once = toy.flip %x {once} : i8
  %twice = toy.flip %once {twice} : i8
  toy.either {
    toy.get %cell {read} : memref<i8>
    toy.give
  } {
    toy.give {other}
  } {reading}
  toy.repeat {
    toy.put %cell {write} : memref<i8>
    toy.give
  } {writing}
  toy.invoke @ping {call}
  toy.give {end}
}
toy.define private @ping() {
  toy.invoke @pong
  toy.give
}
toy.define private @pong() {
  toy.invoke @ping
  toy.give {keeps = @pong}
}";

/// The module, and the op with each mark.
fn program<const N: usize>(marks: [&str; N]) -> (Ir, Op, [Op; N]) {
    let mut ctx = Context::new();
    ctx.register_dialect("toy");
    ctx.register_ops(OPS);
    ctx.attach::<dyn Callable, Define>(&PlainFunction);
    ctx.attach::<dyn Call, Invoke>(&Toy);
    ctx.attach::<dyn RegionBranch, Either>(&Toy);
    ctx.attach::<dyn RegionBranch, Repeat>(&RepeatedBody);
    ctx.attach::<dyn MemoryEffects, Get>(&EffectsOn(&[(EffectKind::Read, "cell")]));
    ctx.attach::<dyn MemoryEffects, Put>(&EffectsOn(&[(EffectKind::Write, "cell")]));
    let mut ir = Ir::new(ctx);
    let root = ir.parse(PROGRAM).unwrap();
    let ops = marks.map(|mark| root.walk(&ir).find(|op| op.attr(&ir, mark).is_some()).unwrap());
    (ir, root, ops)
}

#[test]
fn effects_come_from_nested_ops_and_are_unknown_with_no_model() {
    let (ir, _, ops @ [_, _, writing, call]) = program(["twice", "reading", "writing", "call"]);
    assert_eq!(ops.map(|op| is_trivially_dead(&ir, op)), [true, true, false, false]);
    assert_eq!(ops.map(|op| can_run_unasked(&ir, op)), [true, false, false, false]);
    assert_eq!(
        effects(&ir, writing).unwrap().iter().map(|effect| effect.kind).collect::<Vec<_>>(),
        [EffectKind::Write]
    );
    assert_eq!(effects(&ir, call), None);
}

#[test]
fn an_unknown_op_may_keep_later_ones_from_running() {
    let (ir, _, [once, call, end, read]) = program(["once", "call", "end", "read"]);
    assert_eq!([call, end, read].map(|later| is_sure_to_follow(&ir, once, later)), [true, false, false]);
}

#[test]
fn edges_tell_loops_from_choices() {
    let (ir, _, [read, other, write]) = program(["read", "other", "write"]);
    assert!(are_mutually_exclusive(&ir, read, other) && !are_mutually_exclusive(&ir, read, write));
    assert_eq!([read, write].map(|op| is_repetitive(&ir, op.parent_region(&ir).unwrap())), [false, true]);
    assert_eq!([read, write].map(|op| repeats_in_stack_frame(&ir, op)), [false, true]);
}

#[test]
fn callees_come_before_their_callers() {
    let (ir, root, []) = program([]);
    let graph = CallGraph::new(&ir, root);
    let groups = graph.bottom_up();
    assert_eq!(
        groups.iter().map(|group| (group.len(), graph.is_recursive(group))).collect::<Vec<_>>(),
        [(2, true), (1, false)]
    );
    assert_eq!(
        graph.nodes().map(|node| (node.calls.len(), node.address_taken)).collect::<Vec<_>>(),
        [(0, false), (2, false), (1, true)]
    );
}

#[test]
fn an_involution_folds_by_its_trait() {
    let (mut ir, _, [once, twice]) = program(["once", "twice"]);
    let input = once.operand(&ir, 0);
    assert_eq!(fold(&ir, once), None);
    assert_eq!(try_fold(&mut ir.rewriter(), twice).unwrap()[..], [input]);
    assert!(twice.is_erased(&ir));
}
