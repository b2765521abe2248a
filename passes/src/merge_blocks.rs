//! Merges blocks that do the same, and drops block arguments that always get one value.

use std::collections::BTreeSet;

use purlin_interfaces::{Branch, erase_block_arguments, forwarded_values, require, set_forwarded_values};
use purlin_ir::{Attr, Block, Ir, Op, Region, Rewriter, Type, Types, Use, Value, Values};
use rustc_hash::FxHashMap;

/// Returns whether anything changed.
pub(crate) fn merge_blocks(rw: &mut Rewriter, region: Region) -> bool {
    let mut changed = false;
    while merge_from_the_end(rw, region) {
        changed = true;
    }
    let blocks: Vec<Block> = region.blocks(rw).skip(1).collect();
    let uniform: Vec<_> =
        blocks.into_iter().filter_map(|block| Some((block, bypass_uniform_arguments(rw, block)?))).collect();
    erase_block_arguments(rw, &uniform);
    changed || !uniform.is_empty()
}

/// An op's name, properties, other attributes, successors and result types.
type Head<'ir> = (&'ir str, &'ir [Option<Attr>], Attr, &'ir [Block], Types);

/// Everything about a block but which values from outside it uses.
#[derive(PartialEq, Eq, Hash)]
struct Outline<'ir> {
    arguments: Vec<Type>,
    ops: Vec<Head<'ir>>,
    /// Each operand's type, and for a value of the block itself, its number there.
    operands: Vec<(Type, Option<usize>)>,
}

impl<'ir> Outline<'ir> {
    /// `None` if the block holds regions, or if another block uses one of its values.
    fn new(ir: &'ir Ir, block: Block) -> Option<Self> {
        require(block.ops(ir).all(|op| op.regions(ir).iter().all(|region| region.is_empty(ir))))?;
        let defined = block.arguments(ir).iter().chain(block.ops(ir).flat_map(|op| op.results(ir)));
        require(defined.clone().all(|value| value.users(ir).all(|user| user.parent_block(ir) == Some(block))))?;
        let numbers: FxHashMap<Value, usize> = defined.copied().zip(0..).collect();
        let head = |op: Op| {
            (op.name(ir), op.properties(ir), op.discardable_dictionary(ir), op.successors(ir), op.result_types(ir))
        };
        Some(Self {
            arguments: ir.types_of(block.arguments(ir)).to_vec(),
            ops: block.ops(ir).map(head).collect(),
            operands: operand_values(ir, block)
                .iter()
                .map(|value| (value.ty(ir), numbers.get(value).copied()))
                .collect(),
        })
    }
}

fn operand_uses(ir: &Ir, block: Block) -> Vec<Use> {
    block.ops(ir).flat_map(|op| op.operand_uses(ir)).collect()
}

fn operand_values(ir: &Ir, block: Block) -> Vec<Value> {
    block.ops(ir).flat_map(|op| op.operands(ir)).copied().collect()
}

/// Compares all blocks, and then only the predecessors of merged ones, which the merge may have made equal.
fn merge_from_the_end(rw: &mut Rewriter, region: Region) -> bool {
    let blocks: Vec<Block> = region.blocks(rw).skip(1).collect();
    let positions: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
    let mut merged = merge_equal_blocks(rw, &blocks);
    let changed = !merged.is_empty();
    while !merged.is_empty() {
        let predecessors = merged.iter().flat_map(|block| block.predecessors(rw));
        let in_order: BTreeSet<usize> = predecessors.filter_map(|block| positions.get(&block).copied()).collect();
        let candidates: Vec<Block> = in_order.into_iter().map(|position| blocks[position]).collect();
        merged = merge_equal_blocks(rw, &candidates);
    }
    changed
}

/// Returns the blocks that others were merged into.
fn merge_equal_blocks(rw: &mut Rewriter, blocks: &[Block]) -> Vec<Block> {
    let mut numbers = FxHashMap::default();
    let mut groups: Vec<Vec<Block>> = Vec::new();
    for (block, outline) in blocks.iter().filter_map(|&block| Some((block, Outline::new(rw, block)?))) {
        let number = *numbers.entry(outline).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(block);
    }
    drop(numbers);
    let mut leaders = Vec::new();
    for group in groups.iter().filter(|group| group.len() > 1) {
        // An earlier merge may have changed what these blocks pass on.
        if (leaders.is_empty() || are_equal(rw, group)) && merge_group(rw, group).is_some() {
            leaders.push(group[0]);
        }
    }
    leaders
}

fn are_equal(ir: &Ir, blocks: &[Block]) -> bool {
    let outline = Outline::new(ir, blocks[0]);
    outline.is_some() && blocks[1..].iter().all(|&block| Outline::new(ir, block) == outline)
}

/// The first block stays, with a new argument wherever the blocks use different values from outside.
fn merge_group(rw: &mut Rewriter, blocks: &[Block]) -> Option<()> {
    let leader = blocks[0];
    let used: Vec<Vec<Value>> = blocks.iter().map(|&block| operand_values(rw, block)).collect();
    let differs = |&at: &usize| {
        used[0][at].parent_block(rw) != Some(leader) && used.iter().any(|values| values[at] != used[0][at])
    };
    let differing: BTreeSet<usize> = (0..used[0].len()).filter(differs).collect();
    let edges: Vec<Vec<(Op, usize)>> = blocks.iter().map(|&block| block.incoming_edges(rw).collect()).collect();
    let can_pass =
        |&(branch, _): &(Op, usize)| branch.model::<dyn Branch>(rw).is_some() && branch.results(rw).is_empty();

    require(differing.is_empty() || edges.iter().flatten().all(can_pass))?;
    let (operands, mut arguments, mut passed) =
        (operand_uses(rw, leader), FxHashMap::default(), vec![Values::new(); blocks.len()]);
    for at in differing {
        let column: Values = used.iter().map(|values| values[at]).collect();
        let argument = *arguments.entry(column.clone()).or_insert_with(|| {
            passed.iter_mut().zip(&column).for_each(|(passed, &value)| passed.push(value));
            rw.add_argument(leader, column[0].ty(rw))
        });
        rw.set_use(operands[at], argument);
    }
    let mut longer = Vec::new();
    for (edges, passed) in edges.iter().zip(&passed).filter(|(_, passed)| !passed.is_empty()) {
        longer.extend(
            edges.iter().filter_map(|&edge| Some((edge, [forwarded_values(rw, edge)?, passed].concat().into()))),
        );
    }
    set_forwarded_values(rw, longer);
    edges.iter().flatten().for_each(|&(branch, successor)| rw.set_successor(branch, successor, leader));
    rw.erase_blocks(&blocks[1..]);
    Some(())
}

/// Gives the users of each argument that always gets one value that value. Returns a flag for each, if any is set.
fn bypass_uniform_arguments(rw: &mut Rewriter, block: Block) -> Option<Vec<bool>> {
    require(!block.arguments(rw).is_empty())?;
    let sent = block.incoming_edges(rw).map(|edge| forwarded_values(rw, edge).map(Values::from_slice));
    let sent = sent.collect::<Option<Vec<_>>>().filter(|sent| !sent.is_empty())?;
    let is_uniform =
        |at: usize| sent.iter().all(|values| values[at] == sent[0][at]) && sent[0][at].parent_block(rw) != Some(block);
    let uniform: Vec<bool> = (0..sent[0].len()).map(is_uniform).collect();
    for at in (0..uniform.len()).filter(|&at| uniform[at]) {
        rw.replace_all_uses(block.argument(rw, at), sent[0][at]);
    }
    uniform.contains(&true).then_some(uniform)
}
