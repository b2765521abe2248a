//! Structured control flow.

use purlin_interfaces::index_constant;
use purlin_ir::{Context, Ir, Op, Result, Rewriter, Use, Value, Values};
use purlin_scf::{Condition, ExecuteRegion, For, Forall, If, IndexSwitch, While, Yield};

use super::{RegionBranchModel, YieldModel};
use crate::{BufferRoles, Bufferizable, Buffers, OperandRole, Summaries, emit};

pub fn register(ctx: &mut Context) {
    ctx.attach_to::<dyn Bufferizable>(
        &[For::DEF, While::DEF, If::DEF, IndexSwitch::DEF, ExecuteRegion::DEF],
        &RegionBranchModel,
    );
    ctx.attach_to::<dyn Bufferizable>(&[Yield::DEF, Condition::DEF], &YieldModel);
    ctx.attach::<dyn Bufferizable, Forall>(&ForallModel);
}

/// All iterations write straight into the shared outputs, so on buffers the loop has none, and no results.
struct ForallModel;

impl BufferRoles for ForallModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        let forall = Forall(operand.user(ir));
        let output = operand.position(ir) + forall.outputs(ir).len() - forall.op().operands(ir).len();
        let carried_to = [forall.shared_outs(ir)[output], forall.results(ir)[output]].into();
        OperandRole { reads: true, writes: true, carried_to, ..OperandRole::default() }
    }
}

impl Bufferizable for ForallModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let forall = Forall(op);
        let (outputs, body, rank) = (Values::from_slice(forall.outputs(rw)), forall.body(rw), forall.rank(rw));
        rw.at_start(body);
        for (position, &output) in outputs.iter().enumerate() {
            buffers.replace_value(rw, body.argument(rw, rank + position), output)?;
        }
        rw.erase_arguments(body, |position| position >= rank);
        forall.set_outputs(rw, &[]);
        buffers.drop_results(rw, op, &outputs)
    }
}

/// Builds the loops over the dimensions of a buffer that `outer` has no index for yet.
pub fn for_each_index(
    rw: &mut Rewriter,
    buffer: Value,
    outer: &mut Vec<Value>,
    body: &mut dyn FnMut(&mut Rewriter, &[Value]),
) {
    if outer.len() == buffer.ty(rw).rank(rw) {
        return body(rw, outer);
    }
    let bounds = [index_constant(rw, 0), emit::size(rw, buffer, outer.len()).materialize(rw), index_constant(rw, 1)];
    For::create(rw, bounds, &[], |rw, index, _| {
        outer.push(index);
        for_each_index(rw, buffer, outer, body);
        outer.pop();
        Values::new()
    });
}
