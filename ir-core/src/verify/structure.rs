//! Checks how ops, blocks and regions fit together.

use crate::{Block, Diagnostic, Dominance, Ir, Op, Owner, Region, Result, Traits, Value, bail, ensure};

pub(super) fn check_traits(ir: &Ir, op: Op) -> Result {
    let def = op.def(ir);
    if def.traits.contains(Traits::TERMINATOR) || !op.successors(ir).is_empty() {
        ensure!(op.next(ir).is_none(), "must be the last op of its block");
    }
    for successor in op.successors(ir) {
        ensure!(successor.parent_region(ir) == op.parent_region(ir), "branches to a block of another region");
    }
    if let Some(parents) = def.hooks.parents {
        let found = op.parent_op(ir).map_or("nothing", |parent| parent.name(ir));
        ensure!(parents.contains(&found), "must be directly in '{}', found it in '{found}'", parents.join("' or '"));
    }
    if def.traits.contains(Traits::NO_REGION_ARGUMENTS) {
        ensure!(op.regions(ir).iter().all(|region| region.arguments(ir).is_empty()), "cannot have region arguments");
    }
    if def.traits.contains(Traits::SYMBOL) && op.symbol_name(ir).is_some() {
        let visibility = op.attr(ir, "sym_visibility").map_or(Some("public"), |attr| attr.as_str(ir));
        ensure!(matches!(visibility, Some("public" | "private" | "nested")), "must be public, private or nested");
        let in_table = op.parent_op(ir).is_none_or(|parent| parent.might_have(ir, Traits::SYMBOL_TABLE));
        ensure!(in_table, "defines a symbol, so it must be directly in a symbol table such as a module");
    }
    Ok(())
}

fn may_lack_terminator(ir: &Ir, block: Block) -> bool {
    let is_alone = block.is_entry(ir) && block.next(ir).is_none();
    is_alone && block.parent_op(ir).is_none_or(|op| op.might_have(ir, Traits::NO_TERMINATOR))
}

pub(super) fn check_region(ir: &Ir, op: Op, region: Region) -> Result {
    for block in region.blocks(ir) {
        ensure!(
            !block.is_entry(ir) || block.incoming_branches(ir).is_empty(),
            "has a branch to the entry block of a region"
        );
        ensure!(block.is_entry(ir) || !op.has(ir, Traits::GRAPH_REGIONS), "has a graph region with several blocks");
        ensure!(
            block.first_op(ir).is_some() || may_lack_terminator(ir, block),
            "has an empty block, which needs a terminator"
        );
    }
    Ok(())
}

pub(super) fn check_block_end(ir: &Ir, last: Op) -> Result {
    if last.might_have(ir, Traits::TERMINATOR)
        || last.parent_block(ir).is_none_or(|block| may_lack_terminator(ir, block))
    {
        return Ok(());
    }
    Err(last.error(ir, "ends its block, but is not a terminator"))
}

pub(super) fn check_terminators(ir: &Ir, op: Op) -> Result {
    let Some(wanted) = op.def(ir).hooks.terminator else { return Ok(()) };
    match op.blocks(ir).filter_map(|block| block.last_op(ir)).find(|last| last.def(ir) != wanted) {
        Some(last) => bail!("needs its regions to end in '{}', found '{}'", wanted.name, last.name(ir)),
        None => Ok(()),
    }
}

/// Each operand must be defined on every path to `op`, and inside the nearest isolated op.
/// `open_ops` are some of the ops around it, outermost first, each with its block, and `None` for an isolated one.
pub(super) fn check_uses(ir: &Ir, op: Op, open_ops: &[Option<(Block, Op)>], dominance: &mut Dominance) -> Result {
    let Some(block) = op.parent_block(ir) else { return Ok(()) };
    for (position, &value) in op.operands(ir).iter().enumerate() {
        let (home, definition) = match value.owner(ir) {
            Owner::Op(definition) => (definition.parent_block(ir), Some(definition)),
            Owner::Block(block) => (Some(block), None),
        };
        let around = || open_ops.iter().rev().map_while(|open| *open).find(|(block, _)| Some(*block) == home);
        let user = if home == Some(block) { Some(op) } else { around().map(|(_, user)| user) };
        if user.is_some_and(|user| definition.is_none_or(|definition| definition.is_before(ir, user))) {
            continue;
        }
        let Some(problem) = problem_with_use(ir, value, op, dominance) else { continue };
        let error = Diagnostic::error(op.location(ir), format!("operand #{position} of '{}' {problem}", op.name(ir)));
        return Err(error.with_note(value.location(ir), "it is defined here"));
    }
    Ok(())
}

/// Why `user` may not use `value`. Code that never runs need not obey dominance, but it must still be inside the
/// value's region, or erasing that region would leave the use behind.
fn problem_with_use(ir: &Ir, value: Value, user: Op, dominance: &mut Dominance) -> Option<String> {
    const UNDEFINED: &str = "is not defined on every path to this use";
    let Some(outermost) = value.parent_region(ir).and_then(|home| home.ancestor_of(ir, user)) else {
        return Some(UNDEFINED.to_owned());
    };
    let mut crossed = user.ancestors(ir).take_while(|op| *op != outermost).filter_map(|op| op.parent_op(ir));
    if let Some(isolated) = crossed.find(|around| around.has(ir, Traits::ISOLATED)) {
        return Some(format!(
            "is defined outside the enclosing '{}', which cannot use outer values",
            isolated.name(ir)
        ));
    }
    let is_misplaced =
        !dominance.value_dominates(ir, value, user) && dominance.is_reachable(ir, user.parent_block(ir)?);
    is_misplaced.then(|| UNDEFINED.to_owned())
}
