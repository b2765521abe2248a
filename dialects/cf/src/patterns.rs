//! The canonical forms of branches.

use purlin_arith::{Constant, Select};
use purlin_interfaces::require;
use purlin_ir::number::ApInt;
use purlin_ir::{Attr, Block, Context, Ir, Op, Point, Rewriter, Use, Value, Values};
use purlin_passes::PatternSet;
use rustc_hash::FxHashSet;

use crate::{Assert, Br, CondBr, Switch, Target};

pub(crate) fn register(ctx: &mut Context) {
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add(ctx, erase_true_assertion);
        set.add(ctx, merge_into_predecessor);
        set.add(ctx, skip_forwarding_block);
        set.add(ctx, branch_on_constant);
        set.add(ctx, skip_forwarding_blocks);
        set.add(ctx, branch_to_one_block);
        set.add(ctx, branch_on_known_condition);
        set.add(ctx, propagate_condition);
        set.add(ctx, avoid_unreachable);
        set.add(ctx, drop_needless_cases);
        set.add(ctx, switch_on_constant);
        set.add(ctx, skip_forwarding_cases);
        set.add(ctx, switch_on_known_flag);
    });
}

fn jump(rw: &mut Rewriter, op: impl Into<Op>, target: &Target) -> Option<()> {
    Br::build(rw, &target.arguments, target.block);
    rw.erase_op(op.into());
    Some(())
}

/// The branch of the only edge into a block.
fn only_entry(ir: &Ir, block: Block) -> Option<Op> {
    if let [branch] = *block.incoming_branches(ir) { Some(branch) } else { None }
}

fn erase_true_assertion(rw: &mut Rewriter, assert: Assert) -> Option<()> {
    (assert.condition(rw).constant(rw) == Some(Attr::TRUE)).then(|| rw.erase_op(assert.0))
}

fn merge_into_predecessor(rw: &mut Rewriter, br: Br) -> Option<()> {
    let (block, dest) = (br.0.parent_block(rw)?, br.dest(rw));
    let arguments = Values::from_slice(br.arguments(rw));
    require(dest != block && only_entry(rw, dest).is_some())?;
    require(arguments.iter().all(|argument| argument.argument_of(rw) != Some(dest)))?;
    // A chain merges from its start, so that each op moves once.
    require(!only_entry(rw, block).is_some_and(|entry| entry.is::<Br>(rw)))?;
    rw.erase_op(br.0);
    rw.inline_block(dest, Point::End(block), &arguments);
    Some(())
}

/// The branch of a block that holds nothing else.
fn lone_branch(ir: &Ir, block: Block) -> Option<Br> {
    block.first_op(ir)?.cast(ir)
}

/// Where an edge goes next, if its block only branches on.
fn next_target(ir: &Ir, target: &Target) -> Option<Target> {
    let br = lone_branch(ir, target.block)?;
    require(target.block.arguments(ir).iter().all(|argument| argument.users(ir).all(|user| user == br.0)))?;
    let passed = |&value: &Value| {
        if value.argument_of(ir) == Some(target.block) { target.arguments[value.position(ir)] } else { value }
    };
    Some(Target { block: br.dest(ir), arguments: br.arguments(ir).iter().map(passed).collect() })
}

/// Where an edge really goes, past all blocks that only branch on. Those are pointed there too, so that a chain of them
/// is followed once. `None` changes nothing.
fn forwarded(rw: &mut Rewriter, target: &Target) -> Option<Target> {
    next_target(rw, target)?;
    // Such blocks may form a cycle, around which the edge would be moved forever.
    let mut seen = FxHashSet::default();
    let chain = std::iter::successors(lone_branch(rw, target.block), |br| lone_branch(rw, br.dest(rw)));
    let chain: Vec<Br> = chain.map(|br| seen.insert(br.0).then_some(br)).collect::<Option<_>>()?;
    for br in chain.into_iter().rev() {
        if let Some(further) = next_target(rw, &Target::new(br.dest(rw), br.arguments(rw))) {
            rw.set_successor(br.0, 0, further.block);
            br.set_arguments(rw, &further.arguments);
        }
    }
    next_target(rw, target)
}

fn skip_forwarding_block(rw: &mut Rewriter, br: Br) -> Option<()> {
    let target = forwarded(rw, &Target::new(br.dest(rw), br.arguments(rw)))?;
    jump(rw, br, &target)
}

fn branch_on_constant(rw: &mut Rewriter, br: CondBr) -> Option<()> {
    let target = br.target(rw, br.condition(rw).constant(rw)?.as_bool()?);
    jump(rw, br, &target)
}

fn skip_forwarding_blocks(rw: &mut Rewriter, br: CondBr) -> Option<()> {
    let mut changed = None;
    for (successor, side) in [true, false].into_iter().enumerate() {
        if let Some(target) = forwarded(rw, &br.target(rw, side)) {
            rw.set_successor(br.0, successor, target.block);
            rw.set_operand_group(br.0, successor + 1, &target.arguments);
            changed = Some(());
        }
    }
    changed
}

/// Two edges to one block become one. Where they pass different values, selects pay only if the block can then merge.
fn branch_to_one_block(rw: &mut Rewriter, br: CondBr) -> Option<()> {
    let (mut target, other, condition) = (br.target(rw, true), br.target(rw, false), br.condition(rw));
    require(target.block == other.block && (target == other || target.block.incoming_branches(rw).len() == 2))?;
    for (argument, &alternative) in target.arguments.iter_mut().zip(&other.arguments) {
        if *argument != alternative {
            *argument = Select::build(rw, condition, *argument, alternative).result(rw);
        }
    }
    jump(rw, br, &target)
}

/// The only way here is one side of a branch on the same condition.
fn branch_on_known_condition(rw: &mut Rewriter, br: CondBr) -> Option<()> {
    let block = br.0.parent_block(rw)?;
    let earlier =
        only_entry(rw, block)?.cast::<CondBr>(rw).filter(|earlier| earlier.condition(rw) == br.condition(rw))?;
    let target = br.target(rw, earlier.true_dest(rw) == block);
    jump(rw, br, &target)
}

/// In a block that only one side leads to, the condition is a constant.
fn propagate_condition(rw: &mut Rewriter, br: CondBr) -> Option<()> {
    let (condition, mut changed) = (br.condition(rw), None);
    require(condition.constant(rw).is_none() && condition.only_use(rw).is_none())?;
    for (side, block) in [(true, br.true_dest(rw)), (false, br.false_dest(rw))] {
        // Searching the block, and not the condition's uses, looks at each op once however many branches share it.
        let operands = only_entry(rw, block).into_iter().flat_map(|_| block.ops(rw)).flat_map(|op| op.operand_uses(rw));
        let inside: Vec<Use> = operands.filter(|operand| operand.value(rw) == condition).collect();
        if !inside.is_empty() {
            let constant = Constant::bool(rw, side);
            inside.into_iter().for_each(|operand| rw.set_use(operand, constant));
            changed = Some(());
        }
    }
    changed
}

/// A side that is undefined at once is never taken.
fn avoid_unreachable(rw: &mut Rewriter, br: CondBr) -> Option<()> {
    let is_unreachable =
        |side| br.target(rw, side).block.first_op(rw).is_some_and(|op| op.is::<purlin_ub::Unreachable>(rw));
    let target = br.target(rw, ![true, false].into_iter().find(|&side| is_unreachable(side))?);
    jump(rw, br, &target)
}

fn replace_switch(rw: &mut Rewriter, switch: Switch, default: &Target, cases: &[(ApInt, Target)]) -> Option<()> {
    if cases.is_empty() {
        return jump(rw, switch, default);
    }
    Switch::create(rw, switch.flag(rw), default, cases);
    rw.erase_op(switch.0);
    Some(())
}

/// Drops the cases that `is_needless` picks, if there is one or no case at all.
fn drop_cases(rw: &mut Rewriter, switch: Switch, is_needless: impl Fn(&ApInt, &Target) -> bool) -> Option<()> {
    let (default, mut cases) = (switch.default_target(rw), switch.cases(rw));
    cases.retain(|(value, target)| !is_needless(value, target));
    require(cases.is_empty() || cases.len() < switch.case_dests(rw).len())?;
    replace_switch(rw, switch, &default, &cases)
}

fn drop_needless_cases(rw: &mut Rewriter, switch: Switch) -> Option<()> {
    let default = switch.default_target(rw);
    drop_cases(rw, switch, |_, target| *target == default)
}

fn jump_to_case(rw: &mut Rewriter, switch: Switch, flag: &ApInt) -> Option<()> {
    let case = switch.cases(rw).into_iter().find(|(value, _)| value == flag);
    let target = case.map_or_else(|| switch.default_target(rw), |(_, target)| target);
    jump(rw, switch, &target)
}

fn switch_on_constant(rw: &mut Rewriter, switch: Switch) -> Option<()> {
    let flag = switch.flag(rw).constant(rw)?.as_int(rw)?.clone();
    jump_to_case(rw, switch, &flag)
}

fn skip_forwarding_cases(rw: &mut Rewriter, switch: Switch) -> Option<()> {
    let (mut default, mut cases, mut changed) = (switch.default_target(rw), switch.cases(rw), false);
    for target in cases.iter_mut().map(|(_, target)| target).chain([&mut default]) {
        if let Some(further) = forwarded(rw, target) {
            (*target, changed) = (further, true);
        }
    }
    require(changed)?;
    replace_switch(rw, switch, &default, &cases)
}

/// The only way here is one edge of a switch on the same flag.
fn switch_on_known_flag(rw: &mut Rewriter, switch: Switch) -> Option<()> {
    let block = switch.0.parent_block(rw)?;
    let earlier = only_entry(rw, block)?.cast::<Switch>(rw).filter(|earlier| earlier.flag(rw) == switch.flag(rw))?;
    let cases = earlier.cases(rw);
    match cases.iter().find(|(_, target)| target.block == block) {
        Some((flag, _)) => jump_to_case(rw, switch, flag),
        None => {
            let excluded: FxHashSet<&ApInt> = cases.iter().map(|(value, _)| value).collect();
            drop_cases(rw, switch, |value, _| excluded.contains(value))
        }
    }
}
