//! `--convert-scf-to-cf`.

use purlin_arith::IndexCast;
use purlin_cf::{Br, CondBr, Switch, Target};
use purlin_interfaces::region_exits;
use purlin_ir::number::ApInt;
use purlin_ir::pass::{PassDef, PassOptions, per_function};
use purlin_ir::{Attr, AttrData, Block, Blocks, Ir, Op, Point, Region, Result, Rewriter, Traits, Type, Values};
use purlin_scf::{Condition, ExecuteRegion, For, Forall, If, IndexSwitch, Parallel, While};

use purlin_loops::{forall_to_for, is_below_bound, parallel_to_for};

#[derive(PassOptions)]
#[expect(dead_code, reason = "the option is only accepted")]
struct BranchOptions {
    /// Accepted; nothing is ever rolled back.
    #[option(default = "true")]
    allow_pattern_rollback: bool,
}

pub(crate) static CONVERT_SCF_TO_CF: PassDef = PassDef {
    name: "convert-scf-to-cf",
    summary: "Lower structured control flow to branches between blocks",
    anchor: None,
    options: BranchOptions::DECLARED,
    build: |_, _| per_function(lower_to_branches),
};

/// Lowers every `scf` op in `root`. It fails, and changes nothing, if one is in a region that must stay one block.
pub fn lower_to_branches(rw: &mut Rewriter, root: Op) -> Result {
    if let Some(op) = root.walk(rw).skip(1).find(|&op| is_lowered(rw, op) && !has_room_for_blocks(rw, op, root)) {
        return Err(op.error(rw, "cannot become branches, as the region around it must stay one block"));
    }
    for op in root.walk(rw).filter(|op| op.is::<Forall>(rw) || op.is::<Parallel>(rw)).collect::<Vec<_>>() {
        match op.cast::<Forall>(rw) {
            Some(forall) => forall_to_for(rw, forall),
            None => parallel_to_for(rw, Parallel(op)),
        };
    }
    // From the last to the first, so that splitting a block moves each op only once, and from the outside in, so that
    // each block moves only once.
    let ops: Vec<Op> = root.walk_post_order(rw).filter(|&op| op != root && !op.regions(rw).is_empty()).collect();
    for op in ops.into_iter().rev() {
        rw.before(op);
        if let Some(op) = op.cast(rw) {
            lower_for(rw, op);
        } else if let Some(op) = op.cast(rw) {
            lower_if(rw, op);
        } else if let Some(op) = op.cast(rw) {
            lower_while(rw, op);
        } else if let Some(op) = op.cast(rw) {
            lower_switch(rw, op);
        } else if let Some(op) = op.cast::<ExecuteRegion>(rw) {
            op.splice(rw);
        }
    }
    Ok(())
}

fn is_lowered(ir: &Ir, op: Op) -> bool {
    !op.regions(ir).is_empty() && op.dialect(ir) == "scf" && !op.has(ir, Traits::TERMINATOR)
}

fn has_room_for_blocks(ir: &Ir, op: Op, root: Op) -> bool {
    let Some(parent) = op.parent_op(ir) else { return false };
    let goes_away = parent != root && parent.dialect(ir) == "scf";
    goes_away || parent.def(ir).signature.regions.iter().all(|region| region.blocks == Blocks::Any)
}

/// Splits the block of `op` before it, and goes on building at the end of the first half. Returns the second.
fn split(rw: &mut Rewriter, op: Op) -> Block {
    let before = op.parent_block(rw).expect("the op is in a block");
    let after = rw.split_block_before(op);
    rw.at_end(before);
    after
}

fn exit_of(rw: &Rewriter, region: Region) -> Op {
    region_exits(rw, region).next().expect("a region that was one block has one exit")
}

/// Moves the blocks of a region to just before `next`, and returns the first.
fn move_before(rw: &mut Rewriter, region: Region, next: Block) -> Block {
    let entry = region.entry(rw);
    rw.move_blocks(region, next.parent_region(rw).expect("the block is in a region"), Some(next));
    entry
}

/// Replaces a terminator by a branch that passes its operands on.
fn jump_from(rw: &mut Rewriter, exit: Op, to: Block) -> Br {
    let jump = rw.at(Point::Before(exit), |rw| Br(rw.create(Br::state(rw, exit.operands(rw), to))));
    rw.erase_op(exit);
    jump
}

/// Moves a region that runs once to just before `next`, to which it then branches.
fn lower_side(rw: &mut Rewriter, region: Region, next: Block) -> Block {
    jump_from(rw, exit_of(rw, region), next);
    move_before(rw, region, next)
}

/// The back edge of a loop keeps the annotations that are meant for LLVM.
fn keep_annotations(rw: &mut Rewriter, from: Op, back_edge: Op) {
    let is_for_llvm =
        |value: Attr| matches!(value.data(rw), AttrData::Opaque { dialect, .. } if dialect.as_str(rw) == "llvm");
    let kept =
        Attr::dictionary(rw, from.discardable_attrs(rw).iter().copied().filter(|(_, value)| is_for_llvm(*value)));
    rw.set_discardable_dictionary(back_edge, kept);
}

fn lower_for(rw: &mut Rewriter, op: For) {
    let header = op.body(rw);
    let exit = exit_of(rw, op.region(rw));
    let counter = op.induction_variable(rw);
    let (after, results) = (split(rw, op.0), Values::from_slice(op.iter_args(rw)));
    let inits = [&[op.lower_bound(rw)], op.inits(rw)].concat();
    Br::build(rw, &inits, header);
    let next = rw.at(Point::Before(exit), |rw| purlin_loops::next_counter(rw, op, counter));
    rw.set_operands(exit, &[&[next], exit.operands(rw)].concat());
    let back_edge = jump_from(rw, exit, header);
    keep_annotations(rw, op.0, back_edge.0);
    let body = split(rw, header.first_op(rw).expect("the body holds at least the increment"));
    let goes_on = is_below_bound(rw, op, counter);
    CondBr::build(rw, goes_on, &[], &[], body, after);
    move_before(rw, op.region(rw), after);
    rw.replace_op(op.0, &results);
}

fn add_result_arguments(rw: &mut Rewriter, op: Op, block: Block) -> Values {
    op.result_types(rw).into_iter().map(|ty| rw.add_argument(block, ty)).collect()
}

fn lower_if(rw: &mut Rewriter, op: If) {
    let mut join = split(rw, op.0);
    if !op.results(rw).is_empty() {
        let after = rw.split_block_before(op.0);
        join = after.prev(rw).unwrap_or(join);
        rw.at(Point::End(join), |rw| Br::build(rw, &[], after));
    }
    let (condition, results) = (op.condition(rw), add_result_arguments(rw, op.0, join));
    let [then_block, else_block] = [op.then_region(rw), op.else_region(rw)]
        .map(|region| if region.is_empty(rw) { join } else { lower_side(rw, region, join) });
    CondBr::build(rw, condition, &[], &[], then_block, else_block);
    rw.replace_op(op.0, &results);
}

fn lower_while(rw: &mut Rewriter, op: While) {
    let (test, repeat) = (Condition(exit_of(rw, op.before(rw))), exit_of(rw, op.after(rw)));
    let (condition, results) = (test.condition(rw), Values::from_slice(test.arguments(rw)));
    let only_forwards =
        op.after(rw).entry(rw).first_op(rw) == Some(repeat) && repeat.operands(rw) == op.after(rw).arguments(rw);
    let after = split(rw, op.0);
    let header = move_before(rw, op.before(rw), after);
    rw.create(Br::state(rw, op.inits(rw), header));
    let back_edge = (!only_forwards).then(|| jump_from(rw, repeat, header).0);
    let body = if only_forwards { header } else { move_before(rw, op.after(rw), after) };
    rw.before(test.0);
    let branch = CondBr::build(rw, condition, &results, &[], body, after);
    keep_annotations(rw, op.0, back_edge.unwrap_or(branch.0));
    rw.erase_op(test.0);
    rw.replace_op(op.0, &results);
}

fn lower_switch(rw: &mut Rewriter, op: IndexSwitch) {
    let after = split(rw, op.0);
    let (argument, results) = (op.argument(rw), add_result_arguments(rw, op.0, after));
    let cases: Vec<(i64, Region)> = op.cases(rw).iter().copied().zip(op.case_regions(rw).iter().copied()).collect();
    let lower = |(value, region)| (ApInt::new(64, value), Target::new(lower_side(rw, region, after), &[]));
    let cases: Vec<_> = cases.into_iter().map(lower).collect();
    let default = Target::new(lower_side(rw, op.default_region(rw), after), &[]);
    let flag = IndexCast::build(rw, Type::I64, argument).result(rw);
    Switch::create(rw, flag, &default, &cases);
    rw.replace_op(op.0, &results);
}
