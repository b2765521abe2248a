//! Which guards dominate a place. This reads the IR alone, and no arithmetic.

use purlin_ir::{Block, Dominance, Ir, Limit, Op, Traits};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Condition, Guard};

/// The ops before a sum whose conditions help to show, once for all questions, that it does not wrap. Past it, only
/// a question that has a place uses those conditions.
const NEARBY_OPS: Limit = Limit::new("ops-near-a-sum", 48);

/// The code that one guard and all before it dominate. `None` is the code that no guard dominates.
pub(crate) type ScopeId = Option<usize>;

pub(crate) struct Scope {
    pub parent: ScopeId,
    pub depth: usize,
    pub guard: Op,
    pub conjuncts: Vec<Condition>,
}

/// The tree of scopes, for the places that have been asked about and those that dominate them.
#[derive(Default)]
pub(crate) struct Scopes {
    pub all: Vec<Scope>,
    /// The scope just before each op.
    pub before: FxHashMap<Op, ScopeId>,
    /// The ops that the conditions were read from.
    pub predicates: FxHashSet<Op>,
}

impl Scopes {
    pub fn depth(&self, scope: ScopeId) -> usize {
        scope.map_or(0, |scope| self.all[scope].depth)
    }

    /// The scope just before an op. Each op is passed once, however many places are asked about.
    pub fn at(&mut self, ir: &Ir, dominance: &mut Dominance, place: Op) -> ScopeId {
        let (mut path, mut op) = (Vec::new(), place);
        let mut scope = loop {
            if let Some(&known) = self.before.get(&op) {
                break known;
            }
            let Some((earlier, condition)) = step_back(ir, op, Some(dominance)) else { break None };
            path.push((op, earlier, condition));
            op = earlier;
        };
        for (op, guard, condition) in path.into_iter().rev() {
            if let Some(condition) = condition {
                let conjuncts = condition.conjuncts(ir);
                self.predicates.extend(defining_ops(ir, &conjuncts));
                self.all.push(Scope { parent: scope, depth: self.depth(scope) + 1, guard, conjuncts });
                scope = Some(self.all.len() - 1);
            }
            self.before.insert(op, scope);
        }
        scope
    }
}

/// The ops of the booleans among some conjuncts.
pub(crate) fn defining_ops(ir: &Ir, conjuncts: &[Condition]) -> impl Iterator<Item = Op> {
    conjuncts.iter().filter_map(|conjunct| match conjunct {
        Condition::Is(boolean, _) => boolean.defining_op(ir),
        _ => None,
    })
}

/// The guards that dominate an op and are close to it, each with what it makes sure of.
pub(crate) fn guards_near(ir: &Ir, op: Op) -> impl Iterator<Item = (Op, Condition)> {
    let steps = std::iter::successors(step_back(ir, op, None), |(earlier, _)| step_back(ir, *earlier, None));
    NEARBY_OPS.take(steps).filter_map(|(guard, condition)| Some((guard, condition?)))
}

/// The nearest op that has started on every path to `op`, and what it adds to the facts on the way to `op`.
/// With no dominator trees, the way ends at a block that has several predecessors.
fn step_back(ir: &Ir, op: Op, dominance: Option<&mut Dominance>) -> Option<(Op, Option<Condition>)> {
    let block = op.parent_block(ir)?;
    let region = block.parent_region(ir).filter(|region| !region.is_graph(ir))?;
    let guard = |op: Op| op.model::<dyn Guard>(ir);
    if let Some(previous) = op.prev(ir) {
        return Some((previous, guard(previous).and_then(|model| model.after(ir, previous))));
    }
    if block.is_entry(ir) {
        let parent = region.parent_op(ir).filter(|parent| !parent.has(ir, Traits::ISOLATED))?;
        return Some((parent, guard(parent).and_then(|model| model.inside(ir, parent, region))));
    }
    let dominator = match dominance {
        Some(dominance) => Some(dominance.tree(ir, region).immediate_dominator(block)?),
        None => None,
    };
    match only_edge(ir, block) {
        Some((branch, edge)) => Some((branch, guard(branch).and_then(|model| model.along_edge(ir, branch, edge)))),
        None => Some((dominator?.last_op(ir)?, None)),
    }
}

fn only_edge(ir: &Ir, block: Block) -> Option<(Op, usize)> {
    (block.incoming_branches(ir).len() == 1).then(|| block.incoming_edges(ir).next())?
}
