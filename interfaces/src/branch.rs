//! Control flow between the blocks of a region.

use std::ops::Range;

use purlin_ir::{Block, Ir, Op, Result, Rewriter, Use, Value, Values, ensure};
use smallvec::SmallVec;

use crate::Known;

/// A terminator that passes some of its operands to each of its successors. Successors are named by position.
pub trait Branch: Sync {
    /// The positions of the operands that become a successor's arguments.
    fn forwarded(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize>;

    /// The same for each successor. An op that may have very many can do better than one by one.
    fn all_forwarded(&self, ir: &Ir, op: Op) -> SmallVec<[Range<usize>; 2]> {
        (0..op.successors(ir).len()).map(|successor| self.forwarded(ir, op, successor)).collect()
    }

    /// Replaces the operands that go to a successor, however many there were.
    fn set_forwarded(&self, rw: &mut Rewriter, op: Op, successor: usize, values: &[Value]);

    /// The same for several successors. An op that may have very many can do better than one by one.
    fn set_all_forwarded(&self, rw: &mut Rewriter, op: Op, changes: &[(usize, Values)]) {
        changes.iter().for_each(|(successor, values)| self.set_forwarded(rw, op, *successor, values));
    }

    /// The one successor that is taken, if what is known decides that.
    fn taken(&self, ir: &Ir, op: Op, known: Known) -> Option<usize>;
}

crate::interface!(Branch, verify_successors);

fn verify_successors(ir: &Ir, op: Op) -> Result {
    let model = op.require::<dyn Branch>(ir)?;
    for (position, (block, forwarded)) in op.successors(ir).iter().zip(model.all_forwarded(ir, op)).enumerate() {
        let sent = ir.types_of(&op.operands(ir)[forwarded]);
        let received = ir.types_of(block.arguments(ir));
        let (sent_text, received_text) = (|| ir.display_types(&sent), || ir.display_types(&received));
        ensure!(sent == received, "passes {} to successor #{position}, which takes {}", sent_text(), received_text());
    }
    Ok(())
}

/// Each operand that a branch forwards, with the block argument that receives it. Empty with no model.
pub fn branch_flows(ir: &Ir, op: Op) -> impl Iterator<Item = (Use, Value)> {
    op.model::<dyn Branch>(ir).into_iter().flat_map(move |model| {
        op.successors(ir).iter().zip(model.all_forwarded(ir, op)).flat_map(move |(block, forwarded)| {
            forwarded.map(move |position| op.operand_use(ir, position)).zip(block.arguments(ir).iter().copied())
        })
    })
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

/// What an edge passes; `None` if its op is no [`Branch`].
pub fn forwarded_values(ir: &Ir, (branch, successor): (Op, usize)) -> Option<&[Value]> {
    Some(&branch.operands(ir)[branch.model::<dyn Branch>(ir)?.forwarded(ir, branch, successor)])
}

/// Sets what each of these edges passes, with one change to each branch. An op that is no [`Branch`] stays as it is.
pub fn set_forwarded_values(rw: &mut Rewriter, mut edges: Vec<((Op, usize), Values)>) {
    edges.sort_by_key(|(edge, _)| *edge);
    for edges in edges.chunk_by_mut(|((a, _), _), ((b, _), _)| a == b) {
        let (branch, _) = edges[0].0;
        let changes: Vec<_> =
            edges.iter_mut().map(|((_, successor), values)| (*successor, std::mem::take(values))).collect();
        branch.model::<dyn Branch>(rw).into_iter().for_each(|model| model.set_all_forwarded(rw, branch, &changes));
    }
}

/// Erases the flagged arguments of some blocks, and what each edge passes for them. Only those operands may still use
/// them, and each predecessor must end in a [`Branch`].
pub fn erase_block_arguments(rw: &mut Rewriter, blocks: &[(Block, Vec<bool>)]) {
    drop_forwarded_operands(rw, blocks);
    blocks.iter().for_each(|(block, erased)| rw.erase_arguments(*block, |position| erased[position]));
}

/// The first half of [`erase_block_arguments`], for arguments that other dead code still uses.
pub fn drop_forwarded_operands(rw: &mut Rewriter, blocks: &[(Block, Vec<bool>)]) {
    let mut edges = Vec::new();
    for (block, erased) in blocks {
        for edge in block.incoming_edges(rw) {
            let passed = forwarded_values(rw, edge).into_iter().flatten().zip(erased);
            edges.push((edge, passed.filter(|(_, erased)| !**erased).map(|(value, _)| *value).collect()));
        }
    }
    set_forwarded_values(rw, edges);
}
