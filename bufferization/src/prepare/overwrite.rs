//! Lets an elementwise op write over an input that dies there, instead of into a new buffer.

use purlin_interfaces::{Function, LoopLike, RegionBranch, Side, tied_result};
use purlin_ir::{Block, Ir, Op, Rewriter, Traits, Value};
use purlin_linalg::Structured;
use purlin_tensor::{Concat, Empty, Pad};
use rustc_hash::FxHashMap;

use super::empty::inserted;
use crate::{Bufferizable, DONATED, Relation, Summaries};

/// The buffer that some tensors of a block would share if everything were in place.
#[derive(Clone, Copy)]
struct Storage {
    /// The op that uses one of them last, and whether it does so inside its regions.
    last_use: Option<(Op, bool)>,
    /// Whether the block may overwrite it and keep it.
    is_own: bool,
}

struct Storages {
    all: Vec<Storage>,
    /// Each tensor's storage, and whether the tensor is all of it.
    of: FxHashMap<Value, (usize, bool)>,
}

pub(super) fn overwrite_dying_inputs(rw: &mut Rewriter, root: Op) {
    let candidates = super::candidates(rw, root, |op| op.cast(rw).is_some_and(|op| writes_fresh_elements(rw, op)));
    let mut blocks = FxHashMap::<Block, Storages>::default();
    for op in candidates.into_iter().map(Structured) {
        let Some(block) = op.op().parent_block(rw) else { continue };
        let storages = blocks.entry(block).or_insert_with(|| Storages::new(rw, block));
        if let Some(input) = storages.dying_input(rw, op) {
            let init = op.op().operand_use(rw, op.num_inputs(rw));
            let empty = init.value(rw);
            rw.set_use(init, input);
            super::erase_if_unused(rw, empty);
            rw.count("inputs overwritten", 1);
        }
    }
}

/// Whether the op fills one empty tensor, an element per iteration.
fn writes_fresh_elements(ir: &Ir, op: Structured) -> bool {
    matches!(op.inits(ir), [init] if init.defined_by::<Empty>(ir).is_some())
        && !op.reads_operand(ir, op.num_inputs(ir))
        && op.map(ir, op.num_inputs(ir)).is_identity()
        && op.is_all_parallel(ir)
}

impl Storages {
    fn new(ir: &Ir, block: Block) -> Self {
        let mut this = Self { all: Vec::new(), of: FxHashMap::default() };
        let is_tensor = |value: &&Value| value.ty(ir).is_tensor(ir);
        let parent = block.parent_op(ir).filter(|_| block.is_entry(ir));
        for &argument in block.arguments(ir).iter().filter(is_tensor) {
            let is_donated = |function: Function| {
                function.attrs(ir, Side::Arguments, argument.position(ir)).get(ir, DONATED).is_some()
            };
            let is_carried = |op: Op| op.model::<dyn LoopLike>(ir).is_some() && !op.has(ir, Traits::PARALLEL_REGION);
            this.add(argument, parent.is_some_and(|op| is_carried(op) || Function::of(ir, op).is_some_and(is_donated)));
        }
        let summaries = Summaries::default();
        for op in block.ops(ir) {
            this.note_uses(ir, op);
            this.add_results(ir, op, &summaries);
        }
        this
    }

    fn note_uses(&mut self, ir: &Ir, op: Op) {
        for nested in op.walk(ir) {
            let tensors = nested.operands(ir).iter().filter(|value| value.ty(ir).is_tensor(ir));
            for (storage, _) in tensors.filter_map(|value| self.of.get(value)) {
                self.all[*storage].last_use = Some((op, nested != op));
            }
        }
        // What goes into a larger tensor is to be computed there, and must then stay as it is.
        let parts = if op.is::<Concat>(ir) || op.is::<Pad>(ir) { op.operands(ir) } else { &[] };
        for part in parts.iter().copied().chain(inserted(ir, op).map(|source| source.value(ir))) {
            if let Some(&(storage, _)) = self.of.get(&part) {
                self.all[storage].is_own = false;
            }
        }
    }

    /// A tensor result gets the storage of the operand that it aliases, or else a new one.
    fn add_results(&mut self, ir: &Ir, op: Op, summaries: &Summaries) {
        let is_tensor = |value: &Value| value.ty(ir).is_tensor(ir);
        let model = op.model::<dyn Bufferizable>(ir).filter(|_| op.results(ir).iter().any(is_tensor));
        let mut is_opaque = model.is_none() || op.model::<dyn RegionBranch>(ir).is_some() && !op.is::<Structured>(ir);
        for operand in op.operand_uses(ir).filter(|operand| is_tensor(&operand.value(ir))) {
            let aliases = match op.is::<Structured>(ir) {
                true => tied_result(ir, operand).map(|result| (result, Relation::Same)).into_iter().collect(),
                false => model.map(|model| model.operand_role(ir, summaries, operand).aliases).unwrap_or_default(),
            };
            let Some(&(storage, is_whole)) = self.of.get(&operand.value(ir)) else {
                is_opaque |= !aliases.is_empty();
                continue;
            };
            for (alias, relation) in aliases {
                let keeps_all = matches!(relation, Relation::Same | Relation::Reshape);
                self.of.insert(alias, (storage, is_whole && keeps_all));
            }
        }
        for result in op.results(ir).iter().copied().filter(is_tensor) {
            if !self.of.contains_key(&result) {
                let is_writable = |model: &dyn Bufferizable| !model.value_role(ir, summaries, result).read_only;
                self.add(result, !is_opaque && model.is_some_and(is_writable));
            }
        }
    }

    fn add(&mut self, value: Value, is_own: bool) {
        self.of.insert(value, (self.all.len(), true));
        self.all.push(Storage { last_use: None, is_own });
    }

    /// An input of the result's type whose storage nothing needs after each of its elements has been read here.
    fn dying_input(&self, ir: &Ir, op: Structured) -> Option<Value> {
        let (inputs, maps) = (op.inputs(ir), op.maps(ir));
        inputs.iter().copied().filter(|input| input.ty(ir) == op.inits(ir)[0].ty(ir)).find(|input| {
            let Some(&(storage, true)) = self.of.get(input) else { return false };
            let shares = |other: &Value| self.of.get(other).is_some_and(|(other, _)| *other == storage);
            let in_step =
                inputs.iter().zip(&maps).all(|(other, map)| !shares(other) || other == input && map.is_identity());
            self.all[storage].is_own && self.all[storage].last_use == Some((op.op(), false)) && in_step
        })
    }
}
