//! `--sccp`: sparse conditional constant propagation.

use purlin_dataflow::{Constant, ConstantPropagation, Solved};
use purlin_interfaces::{is_trivially_dead, materialize};
use purlin_ir::pass::{PassDef, from_fn};
use purlin_ir::{Attr, Block, Ir, Location, Op, Point, Rewriter, Type, Value, Values};
use rustc_hash::FxHashMap;

use crate::constants::home_of;

/// `--sccp`.
pub static SCCP: PassDef = PassDef {
    name: "sccp",
    summary: "Replace the values that are constant on every path that can run",
    anchor: None,
    options: &[],
    build: |_, _| {
        from_fn(|rw, root| {
            propagate_constants(rw, root);
            Ok(())
        })
    },
};

/// The constant ops made so far: one for each dialect's spelling of a value, at the start of each function.
#[derive(Default)]
struct Pool(FxHashMap<(Block, &'static str, Attr, Type), Value>);

fn dialect_of(ir: &Ir, op: Op) -> &'static str {
    op.def(ir).name.split('.').next().unwrap_or_default()
}

impl Pool {
    fn get(&mut self, rw: &mut Rewriter, home: Block, fact: Constant, ty: Type) -> Option<Value> {
        let Constant::Is(attr, like) = fact else { return None };
        let dialect = dialect_of(rw, like);
        if let Some(&known) = self.0.get(&(home, dialect, attr, ty)) {
            return Some(known);
        }
        (rw.point, rw.location) = (Point::start(rw, home), Location::UNKNOWN);
        let new = materialize(rw, Some(like), attr, ty)?;
        // A dialect with no constants of its own borrows those of another.
        let maker = new.defining_op(rw)?;
        let shared = *self.0.entry((home, dialect_of(rw, maker), attr, ty)).or_insert(new);
        if shared != new {
            rw.erase_op(maker);
        }
        self.0.insert((home, dialect, attr, ty), shared);
        Some(shared)
    }
}

/// Replaces each value in `root` that is always one constant, and erases the ops that this leaves dead.
pub fn propagate_constants(rw: &mut Rewriter, root: Op) {
    let solution = rw.analysis::<Solved<ConstantPropagation>>(root);
    let (mut pool, mut replaced) = (Pool::default(), Vec::new());
    let mut blocks: Vec<Block> = root.blocks(rw).collect();
    blocks.reverse();
    while let Some(block) = blocks.pop() {
        let home = home_of(rw, block);
        let mut replace = |rw: &mut Rewriter, value: Value| {
            let constant = solution.fact(value).and_then(|&fact| pool.get(rw, home, fact, value.ty(rw)));
            constant.map(|constant| rw.replace_all_uses(value, constant)).is_some()
        };
        let mut next = block.first_op(rw);
        while let Some(op) = next {
            next = op.next(rw);
            let results = Values::from_slice(op.results(rw));
            let is_replaced = results.iter().filter(|&&result| replace(rw, result)).count() == results.len();
            if is_replaced && !results.is_empty() && solution.may_run(op) && is_trivially_dead(rw, op) {
                replaced.push(op);
            } else {
                let first = blocks.len();
                blocks.extend(op.blocks(rw));
                blocks[first..].reverse();
            }
        }
        Values::from_slice(block.arguments(rw)).into_iter().for_each(|argument| _ = replace(rw, argument));
    }
    // Only now, since the facts name the ops whose dialects build the constants.
    rw.count("ops replaced", replaced.len() as u64);
    replaced.into_iter().for_each(|op| rw.erase_op(op));
}
