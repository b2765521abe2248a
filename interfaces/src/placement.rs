//! Limits on where code may go, beyond dominance and effects. CSE, inlining and every kind of motion ask [`Motion`].

use purlin_ir::Limit;
use purlin_ir::{Block, Ir, Op, Region, Traits, Type, Visit};
use rustc_hash::FxHashSet;

use crate::{EffectKind, LoopLike, Resource, is_repetitive, own_effects};

/// The blocks that the search for a loop of branches looks at. Past it, the block counts as repeated.
const CYCLE_SEARCH: Limit = Limit::new("cycle-search", 256);

/// For ops that care where they and their operands are, as affine ones do. A registered op with no model can be inlined
/// anywhere and accepts any inlined code; an unregistered one does neither.
pub trait Placement: Sync {
    /// Whether this op, which is in the body of a function, stays valid when that body replaces `call`.
    fn can_be_inlined(&self, _ir: &Ir, _op: Op, _call: Op) -> bool {
        true
    }

    /// Whether `body` may replace a call that is directly in one of this op's regions.
    fn accepts_inlining(&self, _ir: &Ir, _op: Op, _body: Region) -> bool {
        true
    }

    /// Whether the ops that compute this op's `index` operands must not move into deeper regions.
    fn pins_indices(&self, _ir: &Ir, _op: Op) -> bool {
        false
    }

    /// Whether the op reads something from the op around it, as `linalg.index` does, and so would mean something else
    /// in any other region.
    fn is_tied_to_region(&self, _ir: &Ir, _op: Op) -> bool {
        false
    }

    /// Whether this op's regions may hold ops of other dialects. Those of a transform script may not.
    fn accepts_other_dialects(&self, _ir: &Ir, _op: Op) -> bool {
        true
    }
}

crate::interface!(Placement);

/// The model of [`Placement`] for an op that [is tied to its region](Placement::is_tied_to_region).
pub struct TiedToRegion;

impl Placement for TiedToRegion {
    fn is_tied_to_region(&self, _: &Ir, _: Op) -> bool {
        true
    }
}

/// Whether the op has to stay in its region, and equals no op of another.
#[inline]
pub fn is_tied_to_region(ir: &Ir, op: Op) -> bool {
    op.model::<dyn Placement>(ir).is_some_and(|model| model.is_tied_to_region(ir, op))
}

/// Whether a pass may put constants or poison into the op's regions.
pub fn accepts_other_dialects(ir: &Ir, op: Op) -> bool {
    op.model::<dyn Placement>(ir).is_none_or(|model| model.accepts_other_dialects(ir, op))
}

/// Answers whether an op means the same, and leaves its users valid, in another region. It remembers what it has
/// found about users, so make a new one after adding any.
#[derive(Default)]
pub struct Motion {
    /// Ops whose results lead to no op that pins its indices.
    unpinned: FxHashSet<Op>,
}

impl Motion {
    /// Whether `op` may move to `region`. Dominance, effects and speculation are the caller's to check.
    pub fn allows(&mut self, ir: &Ir, op: Op, region: Region) -> bool {
        let Some(home) = op.parent_region(ir).filter(|&home| home != region) else { return true };
        if is_tied_to_region(ir, op) {
            return false;
        }
        op.has(ir, Traits::CONSTANT) || region.contains(ir, home) || !self.is_pinned(ir, op)
    }

    /// Whether an index that is computed from `op` reaches an op that needs it to stay where it is. The size of a tensor
    /// counts: it is an affine symbol only while the tensor is at the top level.
    pub fn is_pinned(&mut self, ir: &Ir, op: Op) -> bool {
        let gives_index = |op: Op| op.results(ir).iter().any(|result| result.ty(ir) == Type::INDEX);
        let mut seen = FxHashSet::from_iter([op]);
        let mut pending = vec![op];
        while let Some(op) = pending.pop() {
            for result in op.results(ir) {
                let is_index = result.ty(ir) == Type::INDEX;
                for user in result.users(ir) {
                    if is_index && user.model::<dyn Placement>(ir).is_some_and(|model| model.pins_indices(ir, user)) {
                        return true;
                    }
                    if (is_index || gives_index(user)) && !self.unpinned.contains(&user) && seen.insert(user) {
                        pending.push(user);
                    }
                }
            }
        }
        self.unpinned.extend(seen);
        false
    }
}

/// Whether the op itself allocates on the stack.
pub fn allocates_on_stack(ir: &Ir, op: Op) -> bool {
    let mut effects = own_effects(ir, op).into_iter().flatten();
    effects.any(|effect| effect.kind == EffectKind::Allocate && effect.resource == Resource::STACK)
}

/// Whether leaving the op gives back the stack that its regions took. A loop may end the lifetime of its stack
/// allocations with each iteration, but its lowering does not reuse their space.
pub fn releases_stack(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::ALLOCATION_SCOPE) && op.model::<dyn LoopLike>(ir).is_none()
}

/// Whether the region takes stack that nothing inside it gives back.
pub fn takes_stack(ir: &Ir, region: Region) -> bool {
    region.ops(ir).any(|top| {
        let mut walk = top.visit(ir);
        while let Some(visit) = walk.next() {
            match visit {
                Visit::Enter(op) if allocates_on_stack(ir, op) => return true,
                Visit::Enter(op) if releases_stack(ir, op) => walk.skip_regions(),
                _ => {}
            }
        }
        false
    })
}

/// Whether `op` may run again before its stack frame is released, so that a stack allocation in its place would make
/// the stack grow with a loop.
pub fn repeats_in_stack_frame(ir: &Ir, op: Op) -> bool {
    for inner in op.ancestors(ir) {
        let (Some(block), Some(region)) = (inner.parent_block(ir), inner.parent_region(ir)) else { break };
        if is_in_cycle(ir, block) {
            return true;
        }
        let Some(parent) = region.parent_op(ir).filter(|&parent| !releases_stack(ir, parent)) else { break };
        if parent.model::<dyn LoopLike>(ir).is_some() || is_repetitive(ir, region) {
            return true;
        }
    }
    false
}

/// Whether branches may lead from a block back to it. A search that gets far says that they may.
fn is_in_cycle(ir: &Ir, block: Block) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending: Vec<Block> = block.predecessors(ir).collect();
    while let Some(earlier) = pending.pop() {
        if earlier == block || !CYCLE_SEARCH.allows(seen.len()) {
            return true;
        }
        if seen.insert(earlier) {
            pending.extend(earlier.predecessors(ir));
        }
    }
    false
}
