//! Builders that work out results and bodies.

use purlin_interfaces::{Mixed, MixedList, size_of};
use purlin_ir::affine::AffineMap;
use purlin_ir::{Attr, Ir, OpDef, OpState, Result, Rewriter, Types, Value};

use crate::body::add_implied_body;
use crate::ops::{CopyElements, Fill, Generic};
use crate::{IteratorKind, Structured};

fn tensor_types(rw: &Rewriter, inits: &[Value]) -> Types {
    rw.types_of(inits).into_iter().filter(|ty| ty.is_tensor(rw)).collect()
}

/// Builds a named op, `transpose` or `broadcast`, with its body. It fails if the elements do not suit the op.
pub fn build_named(
    rw: &mut Rewriter,
    def: &'static OpDef,
    inputs: &[Value],
    init: Value,
    properties: &[(&str, Attr)],
) -> Result<Structured> {
    let mut state = OpState::new(def);
    state.add_operands(inputs);
    state.add_operands(&[init]);
    state.result_types = tensor_types(rw, &[init]);
    properties.iter().for_each(|(name, value)| state.set_attr(rw, name, *value));
    add_implied_body(rw, &mut state)?;
    Ok(Structured(rw.create(state)))
}

impl Fill {
    /// The value of every element of `tensor`, if it is the result of a fill that does not convert its value.
    pub fn value_of(ir: &Ir, tensor: Value) -> Option<Value> {
        let fill = Structured(tensor.defined_by::<Self>(ir)?.op());
        fill.only_moves_input(ir).then(|| fill.inputs(ir)[0])
    }

    /// Builds a fill of a tensor or a buffer.
    pub fn of(rw: &mut Rewriter, value: Value, init: Value) -> Structured {
        build_named(rw, Self::DEF, &[value], init, &[]).expect("any element can be stored")
    }
}

impl CopyElements {
    /// Builds a copy into a tensor or a buffer.
    pub fn of(rw: &mut Rewriter, input: Value, init: Value) -> Structured {
        build_named(rw, Self::DEF, &[input], init, &[]).expect("any element can be stored")
    }
}

impl Generic {
    /// Builds an op whose body is still empty.
    pub fn of(
        rw: &mut Rewriter,
        inputs: &[Value],
        inits: &[Value],
        maps: Vec<AffineMap>,
        iterators: Vec<IteratorKind>,
    ) -> Self {
        let maps: Vec<_> = maps.into_iter().map(|map| Attr::map(rw, map)).collect();
        Self::build(rw, &tensor_types(rw, inits), inputs, inits, &maps, iterators)
    }
}

impl Structured {
    /// Builds the extent of each loop.
    pub fn extents(self, rw: &mut Rewriter) -> MixedList {
        self.loop_sources(rw).into_iter().map(|(operand, dim)| size_of(rw, operand, dim)).collect()
    }

    /// Builds the extent of one loop.
    pub fn extent(self, rw: &mut Rewriter, dim: usize) -> Mixed {
        let (operand, dim) = self.loop_sources(rw)[dim];
        size_of(rw, operand, dim)
    }
}
