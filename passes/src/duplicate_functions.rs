//! `--duplicate-function-elimination`.

use purlin_interfaces::{Call, CallGraph, CallNode, Callee, Function, has_only_visible_uses};
use purlin_ir::pass::{PassDef, from_fn};
use purlin_ir::{Attr, Block, Ir, Name, Op, Rewriter, Type, Value};
use rustc_hash::FxHashMap;

/// `--duplicate-function-elimination`.
pub static DUPLICATE_FUNCTION_ELIMINATION: PassDef = PassDef {
    name: "duplicate-function-elimination",
    summary: "Call one of each set of functions that differ only in their names",
    anchor: Some("builtin.module"),
    options: &[],
    build: |_, _| {
        from_fn(|rw, root| {
            merge_duplicate_functions(rw, root);
            Ok(())
        })
    },
};

/// Turns the calls of each function directly in `root` to the first equal one, and erases it unless something else
/// may refer to it. Callees go first, so functions that differ only in calling duplicates are merged too.
pub fn merge_duplicate_functions(rw: &mut Rewriter, root: Op) {
    let calls = rw.analysis::<CallGraph>(root);
    let (mut numbers, mut classes) = (FxHashMap::<Vec<Part>, usize>::default(), Vec::<Vec<&CallNode>>::new());
    for node in calls.bottom_up().into_iter().flatten().filter_map(|function| calls.node(function)) {
        if node.function.op().parent_op(rw) == Some(root) && node.function.body(rw).is_some() {
            let class = number(&mut numbers, parts(rw, node.function));
            classes.resize_with(numbers.len(), Vec::new);
            classes[class].push(node);
            // Until the class is complete any member will do, so that equal callers look alike.
            redirect_all(rw, node, classes[class][0].function);
        }
    }
    let mut duplicates = Vec::new();
    for class in classes.into_iter().filter(|class| class.len() > 1) {
        let earlier = |a: Function, b: Function| if a.op().is_before(rw, b.op()) { a } else { b };
        let first = class.iter().map(|node| node.function).fold(class[0].function, earlier);
        for node in class {
            let (op, is_uncalled) = (node.function.op(), redirect_all(rw, node, first));
            if op != first.op() && is_uncalled && !node.address_taken && has_only_visible_uses(rw, op, root) {
                duplicates.push(op);
            }
        }
    }
    rw.count("functions erased", duplicates.len() as u64);
    duplicates.into_iter().for_each(|op| rw.erase_op(op));
}

/// Returns whether all calls of a function could be turned to another.
fn redirect_all(rw: &mut Rewriter, node: &CallNode, to: Function) -> bool {
    let name = rw.name(to.name(rw));
    node.calls.iter().filter(|call| redirect(rw, **call, name).is_none()).count() == 0
}

/// Makes a call name another function of the same table.
fn redirect(rw: &mut Rewriter, call: Op, name: Name) -> Option<()> {
    let Callee::Symbol(old) = call.model::<dyn Call>(rw)?.callee(rw, call) else { return None };
    let is_flat = old.as_symbol_ref(rw)?.len() == 1;
    let slot = call.properties(rw).iter().position(|property| *property == Some(old)).filter(|_| is_flat)?;
    if old != Attr::symbol_ref(rw, name) {
        rw.set_property(call, slot, Some(Attr::symbol_ref(rw, name)));
    }
    Some(())
}

/// A piece of what a function is made of. Values and blocks are numbered in the order in which they are met.
#[derive(PartialEq, Eq, Hash)]
enum Part {
    Op(Name),
    Attr(Option<Attr>),
    Region { blocks: usize },
    Block { number: usize, ops: usize },
    Definition(usize, Type),
    Operand(usize),
    Successor(usize),
}

fn number<K: Eq + std::hash::Hash>(numbers: &mut FxHashMap<K, usize>, key: K) -> usize {
    let next = numbers.len();
    *numbers.entry(key).or_insert(next)
}

/// All of a function but its name, its visibility and its locations.
fn parts(ir: &Ir, function: Function) -> Vec<Part> {
    let (mut values, mut blocks) = (FxHashMap::<Value, usize>::default(), FxHashMap::<Block, usize>::default());
    let ignored = ["sym_name", "sym_visibility"].map(|name| function.op().attr(ir, name));
    let mut parts = Vec::new();
    for op in function.op().walk(ir) {
        parts.push(Part::Op(op.interned_name(ir)));
        let counts = |property: &Option<Attr>| op != function.op() || !ignored.contains(property);
        parts.extend(op.properties(ir).iter().map(|property| Part::Attr(property.filter(|_| counts(property)))));
        parts.push(Part::Attr(Some(op.discardable_dictionary(ir))));
        parts.extend(op.operands(ir).iter().map(|operand| Part::Operand(number(&mut values, *operand))));
        parts.extend(op.successors(ir).iter().map(|block| Part::Successor(number(&mut blocks, *block))));
        let mut define = |value: &Value| Part::Definition(number(&mut values, *value), value.ty(ir));
        parts.extend(op.results(ir).iter().map(&mut define));
        for region in op.regions(ir) {
            parts.push(Part::Region { blocks: region.blocks(ir).count() });
            for block in region.blocks(ir) {
                parts.push(Part::Block { number: number(&mut blocks, block), ops: block.ops(ir).count() });
                parts.extend(block.arguments(ir).iter().map(&mut define));
            }
        }
    }
    parts
}
