//! A structured op taken apart, so that its operands and loops can be changed and put together again.

use purlin_interfaces::{Mixed, MixedList, is_effect_free};
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::{Attr, Block, Ir, Limit, Op, Rewriter, Value, Values};
use purlin_linalg::{Generic, Index, IteratorKind, Structured, indexed_element};

/// The operands that fusion gives one op. Past it, the producer stays an op of its own.
pub(crate) const FUSED_OPERANDS: Limit = Limit::new("fused-operands", 48);

/// An operand, the map from the loops to its subscripts, and the argument under which the body sees its elements.
#[derive(Clone)]
pub(crate) struct Operand {
    pub value: Value,
    pub map: AffineMap,
    pub argument: Value,
}

/// The parts of a structured op. Only the body is edited in place; [`Nest::build`] makes the new op.
pub(crate) struct Nest {
    pub op: Structured,
    pub inputs: Vec<Operand>,
    pub inits: Vec<Operand>,
    pub iterators: Vec<IteratorKind>,
}

impl Nest {
    pub fn of(ir: &Ir, op: Structured) -> Self {
        let parts = op.0.operands(ir).iter().zip(op.maps(ir)).zip(op.body(ir).arguments(ir));
        let mut inputs: Vec<Operand> =
            parts.map(|((&value, map), &argument)| Operand { value, map: map.clone(), argument }).collect();
        let inits = inputs.split_off(op.num_inputs(ir));
        Self { op, inputs, inits, iterators: op.iterators(ir) }
    }

    pub fn body(&self, ir: &Ir) -> Block {
        self.op.body(ir)
    }

    pub fn operands(&self) -> impl Iterator<Item = &Operand> + Clone {
        self.inputs.iter().chain(&self.inits)
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        self.inputs.iter_mut().chain(&mut self.inits)
    }

    /// Puts an input at a position, unless it is there already, and returns its element.
    pub fn insert_input(&mut self, rw: &mut Rewriter, position: usize, value: Value, map: AffineMap) -> Value {
        if let Some(known) = self.inputs.iter().find(|input| input.value == value && input.map == map) {
            return known.argument;
        }
        let argument = rw.add_argument(self.body(rw), indexed_element(rw, value.ty(rw)));
        self.inputs.insert(position.min(self.inputs.len()), Operand { value, map, argument });
        argument
    }

    /// Removes each input that the body ignores and that no loop needs for its extent. Returns whether there was one.
    pub fn drop_unread_inputs(&mut self, ir: &Ir) -> bool {
        let before = self.inputs.len();
        for position in (0..before).rev() {
            let others = self.operands().enumerate().filter(|(other, _)| *other != position);
            if self.inputs[position].argument.is_unused(ir)
                && bound_all_loops(others.map(|(_, operand)| &operand.map), self.iterators.len())
            {
                self.inputs.remove(position);
            }
        }
        self.inputs.len() < before
    }

    /// Replaces each `linalg.index` by what `index` builds for its loop, from the new loops.
    pub fn reindex(&self, rw: &mut Rewriter, mut index: impl FnMut(&mut Rewriter, usize) -> Value) {
        let point = rw.point;
        for old in self.op.index_ops(rw).collect::<Vec<Index>>() {
            rw.before(old.0);
            let new = index(rw, old.dim(rw) as usize);
            rw.replace_op(old.0, &[new]);
        }
        rw.point = point;
    }

    /// Builds, before the old op, a `linalg.generic` that takes over its body. The old op is the caller's to replace.
    pub fn build(&self, rw: &mut Rewriter) -> Generic {
        let body = self.body(rw);
        if !self.operands().map(|operand| operand.argument).eq(body.arguments(rw).iter().copied()) {
            let old = body.arguments(rw).len();
            for operand in self.operands() {
                let argument = rw.add_argument(body, operand.argument.ty(rw));
                rw.replace_all_uses(operand.argument, argument);
            }
            rw.erase_arguments(body, |position| position < old);
        }
        let [inputs, inits] =
            [&self.inputs, &self.inits].map(|list| list.iter().map(|it| it.value).collect::<Values>());
        let maps = self.operands().map(|operand| operand.map.clone()).collect();
        rw.before(self.op.0);
        let generic = Generic::of(rw, &inputs, &inits, maps, self.iterators.clone());
        rw.move_blocks(self.op.0.region(rw, 0), generic.body(rw), None);
        generic
    }

    /// Replaces the old op by one with the same results.
    pub fn replace(self, rw: &mut Rewriter) -> Structured {
        let marks =
            if self.op.0.is::<Generic>(rw) { self.op.0.discardable_dictionary(rw) } else { Attr::EMPTY_DICTIONARY };
        let new = self.build(rw);
        rw.set_discardable_dictionary(new.0, marks);
        rw.replace_op_with(self.op.0, new);
        Structured(new.0)
    }
}

/// Whether each loop is a plain subscript in one of the maps, which gives its extent.
pub(crate) fn bound_all_loops<'a>(maps: impl Iterator<Item = &'a AffineMap>, loops: usize) -> bool {
    let mut is_bound = vec![false; loops];
    maps.flat_map(AffineMap::results).filter_map(AffineExpr::as_dim).for_each(|dim| is_bound[dim] = true);
    !is_bound.contains(&false)
}

/// Builds an expression of the loops, inside a body.
pub(crate) fn build_index(rw: &mut Rewriter, expr: &AffineExpr, loops: usize) -> Value {
    let index = |dim: usize| {
        if expr.uses_dim(dim) { Index::build(rw, dim as i64).result(rw).into() } else { Mixed::Static(0) }
    };
    let indices: MixedList = (0..loops).map(index).collect();
    purlin_affine::apply(rw, expr.clone(), &indices).materialize(rw)
}

/// Whether an op computes new tensors, and does nothing else.
pub(crate) fn is_pure_on_tensors(ir: &Ir, op: Structured) -> bool {
    !op.0.results(ir).is_empty() && !op.is_on_buffers(ir) && is_effect_free(ir, op.0)
}

/// The map of the init behind a result.
pub(crate) fn result_map(ir: &Ir, op: Structured, result: usize) -> &AffineMap {
    op.map(ir, op.num_inputs(ir) + result)
}

/// The ops of a body, without its terminator.
pub(crate) fn payload(ir: &Ir, op: Structured) -> impl Iterator<Item = Op> {
    op.body(ir).ops(ir).filter(|nested| nested.next(ir).is_some())
}
