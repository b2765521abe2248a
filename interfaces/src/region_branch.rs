//! Control flow between an op and its regions.

use std::ops::Range;

use purlin_ir::{Ir, Op, Region, Result, Traits, Type, Use, Value};
use smallvec::{SmallVec, smallvec};

use crate::Known;

/// A way for control to enter a region of an op, or to leave the op.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegionEdge {
    /// The region that control enters; `None` if it goes on after the op.
    pub target: Option<Region>,
    /// The positions of the operands that travel along: the op's own on an entry edge, and else the terminator's.
    pub operands: Range<usize>,
    /// The positions that receive them: among the target's arguments, or among the op's results.
    pub inputs: Range<usize>,
}

/// A short list of edges.
pub type RegionEdges = SmallVec<[RegionEdge; 2]>;

impl RegionEdge {
    /// An edge into a region, whose arguments from `first_input` on receive the operands.
    pub fn into_region(ir: &Ir, region: Region, operands: Range<usize>, first_input: usize) -> Self {
        Self { target: Some(region), operands, inputs: first_input..region.arguments(ir).len().max(first_input) }
    }

    /// An edge out of `op`, whose results receive the operands.
    pub fn out_of(ir: &Ir, op: Op, operands: Range<usize>) -> Self {
        Self { target: None, operands, inputs: 0..op.results(ir).len() }
    }

    /// An edge along which no value travels.
    pub fn bare(target: Option<Region>) -> Self {
        Self { target, operands: 0..0, inputs: 0..0 }
    }

    /// The edges of a loop whose one region takes a counter and then the carried values, which are `operands`: the one
    /// into that region if control `enters`, and the one out of the loop if it `leaves`.
    pub fn of_counted_loop(ir: &Ir, op: Op, operands: Range<usize>, enters: bool, leaves: bool) -> RegionEdges {
        let mut edges = RegionEdges::new();
        if enters {
            edges.push(Self::into_region(ir, op.region(ir, 0), operands.clone(), 1));
        }
        if leaves {
            edges.push(Self::out_of(ir, op, operands));
        }
        edges
    }

    /// The values that receive the operands, where `op` owns the regions.
    pub fn input_values<'ir>(&self, ir: &'ir Ir, op: Op) -> &'ir [Value] {
        &self.target.map_or(op.results(ir), |region| region.arguments(ir))[self.inputs.clone()]
    }

    /// Each operand of `source` that travels along the edge, with the value that receives it.
    pub fn flows<'ir>(&self, ir: &'ir Ir, op: Op, source: Op) -> impl Iterator<Item = (Use, Value)> + use<'ir> {
        source.operand_uses(ir).skip(self.operands.start).zip(self.input_values(ir, op).iter().copied())
    }
}

/// How often a region runs each time that its op does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InvocationBounds {
    /// At least this often.
    pub at_least: u64,
    /// At most this often, if that is known.
    pub at_most: Option<u64>,
}

/// An op that passes control, and values, to and between its regions. `known` may rule edges out.
pub trait RegionBranch: Sync {
    /// Where control may go when the op starts.
    fn entry_edges(&self, ir: &Ir, op: Op, known: Known) -> RegionEdges;

    /// Where control may go from a terminator, with no successors, of a block of one of the op's regions.
    fn exit_edges(&self, ir: &Ir, op: Op, terminator: Op, known: Known) -> RegionEdges;

    /// How often a region runs. By default that follows from the edges.
    fn invocation_bounds(&self, ir: &Ir, op: Op, region: Region, known: Known) -> InvocationBounds {
        let entries = self.entry_edges(ir, op, known);
        let is_reached =
            |start: Option<Region>| start.is_some_and(|start| start == region || region_reaches(ir, start, region));
        let may_run = entries.iter().any(|edge| is_reached(edge.target));
        InvocationBounds {
            at_least: u64::from(may_run && entries.iter().all(|edge| edge.target == Some(region))),
            at_most: if may_run { (!is_repetitive(ir, region)).then_some(1) } else { Some(0) },
        }
    }

    /// Whether an operand of one type may travel to a value of another.
    fn types_agree(&self, _ir: &Ir, from: Type, to: Type) -> bool {
        from == to
    }
}

crate::interface!(RegionBranch, verify_edges);

/// The model of [`RegionBranch`] for an op that runs its one region any number of times, and whose results combine
/// those runs, so that no value travels along an edge.
pub struct RepeatedBody;

impl RegionBranch for RepeatedBody {
    fn entry_edges(&self, ir: &Ir, op: Op, _: Known) -> RegionEdges {
        smallvec![RegionEdge::bare(Some(op.region(ir, 0))), RegionEdge::bare(None)]
    }

    fn exit_edges(&self, ir: &Ir, op: Op, _: Op, known: Known) -> RegionEdges {
        self.entry_edges(ir, op, known)
    }
}

/// The terminators by which control leaves a region.
pub fn region_exits(ir: &Ir, region: Region) -> impl Iterator<Item = Op> + Clone {
    let terminators = region.blocks(ir).filter_map(|block| block.last_op(ir));
    terminators.filter(|last| last.successors(ir).is_empty() && last.has(ir, Traits::TERMINATOR) && returns(ir, *last))
}

/// A terminator that never returns, such as `ub.unreachable`, has no operands and no place of its own to be.
fn returns(ir: &Ir, terminator: Op) -> bool {
    let def = terminator.def(ir);
    def.traits.contains(Traits::RETURN_LIKE) || def.hooks.parents.is_some() || !def.signature.operands.is_empty()
}

/// Every edge of an op, each with the op that it starts at: `op` itself or a terminator. Empty with no model.
pub fn region_edges(ir: &Ir, op: Op, known: Known) -> SmallVec<[(Op, RegionEdge); 4]> {
    let Some(model) = op.model::<dyn RegionBranch>(ir) else { return SmallVec::new() };
    let mut edges = SmallVec::new();
    let mut add = |source: Op, own: RegionEdges| own.iter().for_each(|edge| edges.push((source, edge.clone())));
    add(op, model.entry_edges(ir, op, known));
    for region in op.regions(ir) {
        region_exits(ir, *region).for_each(|exit| add(exit, model.exit_edges(ir, op, exit, known)));
    }
    edges
}

fn verify_edges(ir: &Ir, op: Op) -> Result {
    let model = op.require::<dyn RegionBranch>(ir)?;
    model.entry_edges(ir, op, &|_| None).iter().try_for_each(|edge| verify_edge(ir, op, model, op, edge))?;
    op.regions(ir).iter().flat_map(|region| region_exits(ir, *region)).try_for_each(|exit| {
        model.exit_edges(ir, op, exit, &|_| None).iter().try_for_each(|edge| verify_edge(ir, op, model, exit, edge))
    })
}

#[inline]
fn verify_edge(ir: &Ir, op: Op, model: &dyn RegionBranch, source: Op, edge: &RegionEdge) -> Result {
    if edge.operands.is_empty() && edge.inputs.is_empty() {
        return Ok(());
    }
    let (sent, received) = (&source.operands(ir)[edge.operands.clone()], edge.input_values(ir, op));
    let agree = |(from, to): (&Value, &Value)| model.types_agree(ir, from.ty(ir), to.ty(ir));
    if sent.len() == received.len() && sent.iter().zip(received).all(agree) {
        return Ok(());
    }
    let [sent, received] = [sent, received].map(|values| ir.display_types(&ir.types_of(values)));
    let target = edge.target.map_or("its results".to_owned(), |region| format!("region #{}", region.position(ir)));
    let from = source.name(ir);
    let error = op.error(ir, format!("passes {sent} from '{from}' to {target}, where {received} is expected"));
    Err(if source == op { error } else { error.with_note(source.location(ir), "they are passed here") })
}

/// Whether control can go from the end of `from` to `to`, a region of the same op, without leaving that op.
/// With no model, it may.
pub fn region_reaches(ir: &Ir, from: Region, to: Region) -> bool {
    let Some((op, model)) = from.parent_op(ir).and_then(|op| Some((op, op.model::<dyn RegionBranch>(ir)?))) else {
        return true;
    };
    let mut reached: SmallVec<[Region; 4]> = [from][..].into();
    let mut next = 0;
    while let Some(&region) = reached.get(next) {
        let edges = region_exits(ir, region).flat_map(|exit| model.exit_edges(ir, op, exit, &|_| None));
        for target in edges.filter_map(|edge| edge.target) {
            if target == to {
                return true;
            }
            if !reached.contains(&target) {
                reached.push(target);
            }
        }
        next += 1;
    }
    false
}

/// Whether a region's model says that it may run more than once each time that its op runs.
pub fn is_repetitive(ir: &Ir, region: Region) -> bool {
    let is_modelled = region.parent_op(ir).is_some_and(|op| op.model::<dyn RegionBranch>(ir).is_some());
    is_modelled && region_reaches(ir, region, region)
}

/// The innermost repetitive region that is `region` or holds it. Start from an op's or a value's `parent_region`.
pub fn enclosing_repetitive_region(ir: &Ir, region: Region) -> Option<Region> {
    region.ancestors(ir).find(|region| is_repetitive(ir, *region))
}

/// Whether one run of the innermost op around both `a` and `b` can run at most one of them.
pub fn are_mutually_exclusive(ir: &Ir, a: Op, b: Op) -> bool {
    let (Some(around_a), Some(around_b)) = (a.parent_region(ir), b.parent_region(ir)) else { return false };
    let siblings = around_a.ancestors(ir).find_map(|left| {
        around_b.ancestors(ir).find(|right| right.parent_op(ir) == left.parent_op(ir)).map(|right| (left, right))
    });
    siblings.is_some_and(|(left, right)| {
        left != right && !region_reaches(ir, left, right) && !region_reaches(ir, right, left)
    })
}
