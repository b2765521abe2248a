//! How an op is rewritten to work on buffers.

use purlin_ir::{Context, Interface, Ir, Op, OpDef, Result, Rewriter, Type, Value};

use crate::{BufferRoles, BufferTypes, Buffers, Options};

/// An op on tensors that can be rewritten to work on buffers. Attaching a model attaches its [`BufferRoles`] too.
#[doc(alias = "BufferizableOpInterface")]
pub trait Bufferizable: BufferRoles {
    /// The memref type of a tensor that the op defines. `None` gives it a type that all operands that it aliases or
    /// carries can be cast to, or that of a new allocation if there are none.
    fn buffer_type(&self, _types: &BufferTypes, _value: Value) -> Result<Option<Type>> {
        Ok(None)
    }

    /// Rewrites the op, before the ops in its regions. The insertion point is just before it.
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result;
}

impl Interface for dyn Bufferizable {
    const NAME: &'static str = "Bufferizable";

    fn attached(model: &'static Self, ctx: &mut Context, def: &'static OpDef) -> Result {
        ctx.attach_implied::<dyn BufferRoles>(def, model);
        Ok(())
    }
}

/// The op's model, if it is to be bufferized. The analysis has relied on the roles of each such op, so one that has
/// roles and cannot be rewritten is an error.
pub(crate) fn model_to_rewrite(ir: &Ir, options: &Options, op: Op) -> Result<Option<&'static dyn Bufferizable>> {
    options.model(ir, op).map(|_| op.require::<dyn Bufferizable>(ir)).transpose()
}
