//! Copying ops and regions.

use rustc_hash::FxHashMap;

use crate::{Block, Op, OpState, Point, Region, Rewriter, Use, Value, with_stack};

/// What stands for each value and block in a copy. Whatever it does not mention stands for itself.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl Mapping {
    /// Maps each of `old` to the value at the same position of `new`.
    pub fn of(old: &[Value], new: &[Value]) -> Self {
        let mut mapping = Self::default();
        mapping.insert_all(old, new);
        mapping
    }

    /// Maps one value.
    pub fn insert(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
    }

    /// Maps each of `old` to the value at the same position of `new`.
    pub fn insert_all(&mut self, old: &[Value], new: &[Value]) {
        self.values.extend(old.iter().copied().zip(new.iter().copied()));
    }

    /// Whether the value is mapped.
    pub fn contains(&self, value: Value) -> bool {
        self.values.contains_key(&value)
    }

    /// What stands for a value.
    pub fn value(&self, old: Value) -> Value {
        self.values.get(&old).copied().unwrap_or(old)
    }

    /// What stands for each value.
    pub fn values(&self, old: &[Value]) -> crate::Values {
        old.iter().map(|&value| self.value(value)).collect()
    }

    /// What stands for a block.
    pub fn block(&self, old: Block) -> Block {
        self.blocks.get(&old).copied().unwrap_or(old)
    }
}

/// Operands of the copy that were not mapped when it was made: they may be defined later in what is being copied.
type Unmapped = smallvec::SmallVec<[Use; 8]>;

impl Rewriter<'_> {
    /// Copies an op and all that it holds to the insertion point, and maps its results.
    pub fn clone_op(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let mut unmapped = Unmapped::new();
        let copy = self.copy_op(op, self.point, mapping, &mut unmapped);
        if !op.regions(self).is_empty() {
            self.remap(&unmapped, mapping);
        }
        copy
    }

    /// Copies the blocks of `from` into `to`: before one of its blocks, or else at its end.
    /// A block argument that is mapped already is left out of the copy.
    pub fn clone_region(&mut self, from: Region, to: Region, before: Option<Block>, mapping: &mut Mapping) {
        let (copy, mut unmapped) = (self.new_region(), Unmapped::new());
        self.copy_region(from, copy, true, mapping, &mut unmapped);
        self.remap(&unmapped, mapping);
        self.move_blocks(copy, to, before);
    }

    fn remap(&mut self, operands: &[Use], mapping: &Mapping) {
        for &operand in operands {
            self.set_use(operand, mapping.value(operand.value(self)));
        }
    }

    fn copy_op(&mut self, op: Op, point: Point, mapping: &mut Mapping, unmapped: &mut Unmapped) -> Op {
        let mut state = OpState::like(self, op);
        state.operands.iter_mut().for_each(|value| *value = mapping.value(*value));
        state.successors.iter_mut().for_each(|block| *block = mapping.block(*block));
        for position in 0..op.regions(self).len() {
            let region = self.new_region();
            with_stack(|| self.copy_region(op.region(self, position), region, false, mapping, unmapped));
            state.regions.push(region);
        }
        let copy = self.at(point, |rw| rw.create(state));
        let operands = copy.operand_uses(self).zip(op.operands(self));
        unmapped.extend(operands.filter(|(operand, old)| operand.value(self) == **old).map(|(operand, _)| operand));
        mapping.insert_all(op.results(self), copy.results(self));
        copy
    }

    fn copy_region(
        &mut self,
        from: Region,
        to: Region,
        skip_mapped: bool,
        mapping: &mut Mapping,
        unmapped: &mut Unmapped,
    ) {
        let blocks: smallvec::SmallVec<[Block; 4]> = from.blocks(self).collect();
        for &block in &blocks {
            let copy = self.new_block(to, &[]);
            mapping.blocks.insert(block, copy);
            for old in crate::Values::from_slice(block.arguments(self)) {
                if !(skip_mapped && mapping.contains(old)) {
                    let new = self.add_argument(copy, old.ty(self));
                    self.set_argument_location(copy, new.position(self), old.location(self));
                    mapping.insert(old, new);
                }
            }
        }
        for block in blocks {
            let mut next = block.first_op(self);
            while let Some(op) = next {
                self.copy_op(op, Point::End(mapping.block(block)), mapping, unmapped);
                next = op.next(self);
            }
        }
    }
}
