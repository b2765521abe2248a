//! Control flow between the blocks of a region.

use std::ops::Range;

use purlin_ir::{Block, Ir, Op, Result, Rewriter, Use, Value, ensure};

use crate::Known;

/// A terminator that passes some of its operands to each of its successors. Successors are named by position.
pub trait Branch: Sync {
    /// The positions of the operands that become a successor's arguments.
    fn forwarded(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize>;

    /// Replaces the operands that go to a successor, however many there were.
    fn set_forwarded(&self, rw: &mut Rewriter, op: Op, successor: usize, values: &[Value]);

    /// The one successor that is taken, if what is known decides that.
    fn taken(&self, ir: &Ir, op: Op, known: Known) -> Option<usize>;
}

crate::interface!(Branch, verify_successors);

fn verify_successors(ir: &Ir, op: Op) -> Result {
    let model = op.require::<dyn Branch>(ir)?;
    for (position, block) in op.successors(ir).iter().enumerate() {
        let sent = ir.types_of(&op.operands(ir)[model.forwarded(ir, op, position)]);
        let received = ir.types_of(block.arguments(ir));
        let (sent_text, received_text) = (|| ir.display_types(&sent), || ir.display_types(&received));
        ensure!(sent == received, "passes {} to successor #{position}, which takes {}", sent_text(), received_text());
    }
    Ok(())
}

/// Each operand that a branch forwards, with the block argument that receives it. Empty with no model.
pub fn branch_flows(ir: &Ir, op: Op) -> impl Iterator<Item = (Use, Value)> {
    op.model::<dyn Branch>(ir).into_iter().flat_map(move |model| {
        op.successors(ir).iter().enumerate().flat_map(move |(position, block)| {
            let first = model.forwarded(ir, op, position).start;
            op.operand_uses(ir).skip(first).zip(block.arguments(ir).iter().copied())
        })
    })
}

/// Each edge into a block, as the branch and the position of the block among its successors.
pub fn incoming_edges(ir: &Ir, block: Block) -> Vec<(Op, usize)> {
    let mut branches = block.incoming_branches(ir).to_vec();
    branches.sort_unstable();
    branches.dedup();
    let edges =
        |op: Op| (0..op.successors(ir).len()).filter(move |&at| op.successors(ir)[at] == block).map(move |at| (op, at));
    branches.into_iter().flat_map(edges).collect()
}

/// Builds an unconditional branch to a block, with values for its arguments.
pub type JumpBuilder = fn(&mut Rewriter, Block, &[Value]) -> Op;

/// Says how passes that name no dialect build a branch, for [`jump_builder`].
pub fn register_jump_builder(ctx: &mut purlin_ir::Context, builder: JumpBuilder) {
    *ctx.extension_mut() = Some(builder);
}

/// How to build a branch, if a dialect has said so.
pub fn jump_builder(ctx: &purlin_ir::Context) -> Option<JumpBuilder> {
    *ctx.extension::<Option<JumpBuilder>>()?
}

/// Erases the flagged arguments of a block, and what each edge passes for them. Only those operands may still use them,
/// and each predecessor must end in a [`Branch`].
pub fn erase_block_arguments(rw: &mut Rewriter, block: Block, erased: &[bool]) {
    drop_forwarded_operands(rw, block, erased);
    rw.erase_arguments(block, |position| erased[position]);
}

/// The first half of [`erase_block_arguments`], for arguments of several blocks that use each other.
pub fn drop_forwarded_operands(rw: &mut Rewriter, block: Block, erased: &[bool]) {
    for (branch, successor) in incoming_edges(rw, block) {
        let model = branch.model::<dyn Branch>(rw).expect("only a branch can stop passing a value");
        let forwarded = branch.operands(rw)[model.forwarded(rw, branch, successor)].iter().zip(erased);
        let kept: Vec<Value> = forwarded.filter(|(_, erased)| !**erased).map(|(value, _)| *value).collect();
        model.set_forwarded(rw, branch, successor, &kept);
    }
}
