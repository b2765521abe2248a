//! Builders that work out types, and readers of what ops store in pieces.

use purlin_arith::{Constant, MulI};
use purlin_interfaces::{Mixed, MixedList, Slice, folded};
use purlin_ir::{Ir, Op, OpDef, Rewriter, Shape, Type, Value};
use purlin_shaped::reshape::{Reshapes, groups_of, output_sizes};
use purlin_shaped::sizes::{dropped_units, without_dropped};
use purlin_shaped::{Reassociation, build_slice_op, slice_lists, slice_of};

use crate::ops::*;
use crate::types;

/// Builds and rewrites `tensor.expand_shape` and `tensor.collapse_shape`.
pub static RESHAPES: Reshapes = Reshapes {
    expand: ExpandShape::DEF,
    collapse: CollapseShape::DEF,
    cast: Cast::to,
    multiply: |rw, lhs, rhs| MulI::build(rw, lhs, rhs).result(rw),
};

/// The tensor that `value` is a cast of, if that knows at least as many sizes.
pub fn more_static_source(ir: &Ir, value: Value) -> Option<Value> {
    let source = value.defined_by::<Cast>(ir)?.source(ir);
    types::refines(ir, source.ty(ir), value.ty(ir)).then_some(source)
}

impl Cast {
    /// `source` as a `ty`, with a cast only if its type is another.
    pub fn to(rw: &mut Rewriter, ty: Type, source: Value) -> Value {
        if source.ty(rw) == ty { source } else { Self::build(rw, ty, source).dest(rw) }
    }

    /// Replaces `op` by `values`, each cast to the type of the result that it replaces.
    pub fn replace(rw: &mut Rewriter, op: Op, values: &[Value]) {
        let casts: purlin_ir::Values =
            op.result_types(rw).into_iter().zip(values).map(|(ty, &new)| Self::to(rw, ty, new)).collect();
        rw.replace_op(op, &casts);
    }
}

impl Dim {
    /// One size of a tensor, from the op that made it where that folds.
    pub fn of(rw: &mut Rewriter, source: Value, dim: usize) -> Value {
        let index = Constant::index(rw, dim as i64);
        let source = more_static_source(rw, source).unwrap_or(source);
        let size = Self::build(rw, source, index);
        folded(rw, size)
    }
}

impl Empty {
    /// Builds a tensor of these sizes.
    pub fn of(rw: &mut Rewriter, sizes: &[Mixed], element: Type) -> Value {
        let (shape, dynamic) = Mixed::split(sizes);
        Self::build(rw, Type::tensor(rw, &shape, element), &dynamic).result(rw)
    }

    /// The size of each dimension.
    pub fn sizes(self, ir: &Ir) -> MixedList {
        Mixed::join(self.result(ir).ty(ir).shape(ir), self.dynamic_sizes(ir))
    }
}

/// Which unit sizes of the op's slice `part` leaves out. Where there is a choice, the earlier ones go.
fn dropped_dims(ir: &Ir, op: Op, part: Value) -> Vec<bool> {
    let [sizes, shape] =
        [slice_lists(ir, op)[1].0, part.ty(ir).shape(ir)].map(|list| list.iter().rev().copied().collect::<Shape>());
    dropped_units(&sizes, &shape, false).expect("the op is verified").into_iter().rev().collect()
}

impl ExtractSlice {
    /// Builds a slice that keeps every dimension.
    pub fn of(rw: &mut Rewriter, source: Value, slice: &Slice) -> Self {
        Self::typed(rw, source.ty(rw).with_shape(rw, &Mixed::split(&slice.sizes).0), source, slice)
    }

    /// Builds a slice with a given type.
    pub fn typed(rw: &mut Rewriter, ty: Type, source: Value, slice: &Slice) -> Self {
        Self(build_slice_op(rw, Self::DEF, Some(ty), &[source], slice))
    }

    /// The part of the source that is taken.
    pub fn slice(self, ir: &Ir) -> Slice {
        slice_of(ir, self.0)
    }

    /// For each dimension of the source, whether the result leaves it out.
    pub fn dropped_dims(self, ir: &Ir) -> Vec<bool> {
        dropped_dims(ir, self.0, self.result(ir))
    }

    /// The size of each dimension of the result.
    pub fn result_sizes(self, ir: &Ir) -> MixedList {
        without_dropped(&self.slice(ir).sizes, &self.dropped_dims(ir))
    }
}

purlin_ir::union_view! {
    /// An `insert_slice` or a `parallel_insert_slice`.
    pub Insertion = InsertSlice | ParallelInsertSlice
}

impl Insertion {
    /// Builds the one of the two ops that `def` declares.
    pub fn build(rw: &mut Rewriter, def: &'static OpDef, source: Value, dest: Value, slice: &Slice) -> Self {
        Self(build_slice_op(rw, def, (def == InsertSlice::DEF).then(|| dest.ty(rw)), &[source, dest], slice))
    }

    /// The new contents of the slice.
    pub fn source(self, ir: &Ir) -> Value {
        self.0.operand(ir, 0)
    }

    /// The tensor that the slice is of.
    pub fn dest(self, ir: &Ir) -> Value {
        self.0.operand(ir, 1)
    }

    /// The part of the destination that is replaced.
    pub fn slice(self, ir: &Ir) -> Slice {
        slice_of(ir, self.0)
    }

    /// For each dimension of the destination, whether the source leaves it out.
    pub fn dropped_dims(self, ir: &Ir) -> Vec<bool> {
        dropped_dims(ir, self.0, self.source(ir))
    }
}

impl InsertSlice {
    /// Builds `dest` with `slice` replaced by `source`.
    pub fn of(rw: &mut Rewriter, source: Value, dest: Value, slice: &Slice) -> Self {
        Self(Insertion::build(rw, Self::DEF, source, dest, slice).0)
    }

    /// The part of the destination that is replaced.
    pub fn slice(self, ir: &Ir) -> Slice {
        slice_of(ir, self.0)
    }
}

impl Pad {
    /// Builds a padding whose body is still empty.
    pub fn with_sizes(rw: &mut Rewriter, ty: Type, source: Value, low: &[Mixed], high: &[Mixed]) -> Self {
        let ((static_low, low), (static_high, high)) = (Mixed::split(low), Mixed::split(high));
        Self::build(rw, ty, source, &low, &high, &static_low, &static_high)
    }

    /// How many elements go before each dimension.
    pub fn low_sizes(self, ir: &Ir) -> MixedList {
        Mixed::join(self.static_low(ir), self.low(ir))
    }

    /// How many elements go after each dimension.
    pub fn high_sizes(self, ir: &Ir) -> MixedList {
        Mixed::join(self.static_high(ir), self.high(ir))
    }

    /// The value of every added element, if the body has no effect and yields a constant or a value from outside.
    pub fn uniform_value(self, ir: &Ir) -> Option<Value> {
        let value = self.body(ir).entry(ir).last_op(ir)?.operand(ir, 0);
        let is_uniform = value.constant(ir).is_some() || !value.is_defined_inside(ir, self.0);
        (is_uniform && purlin_interfaces::is_effect_free(ir, self.0)).then_some(value)
    }
}

impl ExpandShape {
    /// How the result's dimensions group into the source's.
    pub fn groups(self, ir: &Ir) -> Reassociation {
        groups_of(ir, self.0)
    }

    /// The size of each dimension of the result.
    pub fn result_sizes(self, ir: &Ir) -> MixedList {
        output_sizes(ir, self.0)
    }
}

impl CollapseShape {
    /// How the source's dimensions group into the result's.
    pub fn groups(self, ir: &Ir) -> Reassociation {
        groups_of(ir, self.0)
    }
}
