//! Whether a named op has the body that its name implies.
//!
//! The body is what the op means. The generic form can give a named op any body, and a lowering rewrites the ops in
//! one. The custom form, which leaves the body out, would then change the op.

use purlin_arith::Constant;
use purlin_ir::{Attr, Ir, Op, OpDef, Result, Traits, Type, Value, bail, ensure};

use crate::Structured;
use crate::body::{Body, Implied};

/// A walk along a body that exists. It passes over constants, which folding moves out of the body.
struct Walk<'ir> {
    ir: &'ir Ir,
    next: Option<Op>,
}

impl Walk<'_> {
    fn peek(&self) -> Result<Op> {
        let mut rest = std::iter::successors(self.next, |op| op.next(self.ir));
        let Some(op) = rest.find(|op| !op.is::<Constant>(self.ir)) else { bail!("the body ends early") };
        Ok(op)
    }
}

impl Body for Walk<'_> {
    fn ir(&self) -> &Ir {
        self.ir
    }

    fn op(&mut self, def: &'static OpDef, operands: &[Value], ty: Type) -> Result<Value> {
        let (ir, op) = (self.ir, self.peek()?);
        let found = op.operands(ir);
        let has_operands = found == operands || op.has(ir, Traits::COMMUTATIVE) && found.iter().rev().eq(operands);
        // Flags only allow more results, so that the op is still right without them. A rounding mode is no flag.
        let is_same = op.def(ir) == def && has_operands && op.attr(ir, "roundingmode").is_none();
        ensure!(is_same && op.result_types(ir)[..] == [ty], "the body has another op");
        self.next = op.next(ir);
        Ok(op.result(ir, 0))
    }

    fn float(&mut self, ty: Type, value: f64) -> Result<Value> {
        let wanted = Some(Attr::float(self.ir, ty, value));
        let found = self.peek()?.operands(self.ir).iter().find(|operand| operand.constant(self.ir) == wanted);
        let Some(&constant) = found else { bail!("the body has another constant") };
        Ok(constant)
    }
}

/// Whether the body of `op`, which may be invalid, is the one that reading its custom form would give it.
fn has_implied_body(ir: &Ir, op: Op) -> bool {
    let Some(implied) = Implied::of(ir, op.def(ir), |name| op.attr(ir, name)) else { return false };
    let Some(block) = op.regions(ir).first().and_then(|region| region.first_block(ir)) else { return false };
    if block.arguments(ir).len() != implied.num_operands() {
        return false;
    }
    let mut walk = Walk { ir, next: block.first_op(ir) };
    let Ok(result) = implied.spell(&mut walk, block.arguments(ir)) else { return false };
    walk.peek().ok() == block.last_op(ir) && Structured(op).yielded(ir) == [result]
}

/// Whether the custom form of `op` reads back as it, in MLIR too, which builds no arithmetic on `index` from a name.
pub(crate) fn reads_back_by_name(ir: &Ir, op: Op) -> bool {
    let computes_index = |inner: Op| inner.operands(ir).len() == 2 && inner.result_types(ir)[..] == [Type::INDEX];
    has_implied_body(ir, op) && !op.region(ir, 0).ops(ir).any(computes_index)
}
