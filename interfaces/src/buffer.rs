//! What ops say about the memrefs that they define, and ops that read a size.

use purlin_ir::{Attr, Ir, Op, Value};

use crate::Mixed;

/// An op whose first result is a memref of which its operands or its symbol say more than the type does.
pub trait BufferDefinition: Sync {
    /// The operand or constant that one size was given as.
    fn given_size(&self, _ir: &Ir, _op: Op, _dim: usize) -> Option<Mixed> {
        None
    }

    /// The elements, if they are constant and never change.
    fn constant_contents(&self, _ir: &Ir, _op: Op) -> Option<Attr> {
        None
    }

    /// A ranked memref with the same elements at the same indices, which an access may use instead.
    fn uncast(&self, _ir: &Ir, _op: Op) -> Option<Value> {
        None
    }
}

crate::interface!(BufferDefinition);

/// The op that defines a memref, with its model of [`BufferDefinition`].
pub fn buffer_definition(ir: &Ir, memref: Value) -> Option<(Op, &'static dyn BufferDefinition)> {
    let op = memref.defining_op(ir)?;
    Some((op, op.model::<dyn BufferDefinition>(ir)?))
}

/// Marks an op whose result is the size of its first operand in the dimension that its second operand names.
#[doc(alias = "ShapedDimOpInterface")]
pub trait SizeQuery: Sync {}

crate::interface!(SizeQuery);

/// The model of [`SizeQuery`].
pub struct PlainSizeQuery;

impl SizeQuery for PlainSizeQuery {}

/// The source and dimension of a [`SizeQuery`], if its index is a constant that the source's rank allows.
pub fn queried_dim(ir: &Ir, op: Op) -> Option<(Value, usize)> {
    let (source, dim) = (op.operand(ir, 0), usize::try_from(op.operand(ir, 1).constant_int(ir)?).ok()?);
    (dim < source.ty(ir).ranked_shape(ir)?.len()).then_some((source, dim))
}
