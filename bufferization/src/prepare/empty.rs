//! Replaces the `tensor.empty` that a value is computed in by the place that the value goes to.

use purlin_bufferization_ops::{AllocTensor, MaterializeInDestination, ToTensor};
use purlin_interfaces::{
    Subset, can_run_unasked, carried_into, is_pure, is_sure_to_follow, may_interrupt, require, tied_init,
};
use purlin_ir::Limit;
use purlin_ir::{Dominance, Ir, Op, Point, Result, Rewriter, Shape, Use, Value, Values};
use purlin_linalg::{CopyElements, Structured};
use purlin_passes::{GreedyOptions, PatternSet, apply_patterns};
use purlin_scf::For;
use purlin_shaped::reshape::groups_of;
use purlin_tensor::{Cast, CollapseShape, Empty, ExpandShape};
use smallvec::SmallVec;

use purlin_interfaces::{all_edges, is_loop};

/// The ops that move up so that a destination can be named earlier. Past it, the value is copied there.
const MOVED_FOR_DESTINATION: Limit = Limit::new("moved-for-destination", 32);

/// The ops between a `tensor.empty` and the place that its value goes to. Past it, the value is copied there.
const DESTINATION_CHAIN: Limit = Limit::new("destination-chain", 64);

/// How a value was computed in place from a `tensor.empty`.
pub(super) struct Chain {
    /// The use of the empty tensor.
    pub start: Use,
    /// The reshapes on the way, last first.
    pub reshapes: SmallVec<[Op; 2]>,
    /// The empty tensor's op, if its other users are parts of the same value and must move with the chain.
    pub shared: Option<Op>,
}

impl Chain {
    /// `follow` says whether the chain may go back through a value.
    pub fn of(ir: &Ir, mut operand: Use, follow: impl Fn(Value) -> bool, through_reshapes: bool) -> Option<Chain> {
        // The type that the place has at this point of the chain. Casts in dead code may contradict it.
        let (mut reshapes, mut placed) = (SmallVec::new(), operand.value(ir).ty(ir));
        for _ in DESTINATION_CHAIN.take(0..) {
            let value = operand.value(ir);
            let op = value.defining_op(ir)?;
            if op.is::<Empty>(ir) {
                require(placed.has_compatible_shape(ir, value.ty(ir)) && follow(value))?;
                return Some(Chain { start: operand, reshapes, shared: None });
            }
            let is_reshape = through_reshapes && super::is_reshape(ir, op);
            if is_reshape {
                require(placed == value.ty(ir))?;
                reshapes.push(op);
                placed = op.operand(ir, 0).ty(ir);
            }
            let same = (is_reshape || op.is::<Cast>(ir)).then(|| op.operand_use(ir, 0));
            operand = same.or_else(|| tied_init(ir, value)).or_else(|| same_sized_init(ir, value))?;
            // Asked last, as it may look at every use of the value.
            require(follow(value))?;
        }
        None
    }

    /// The op that the chain starts with.
    pub fn first_op(&self, ir: &Ir) -> Op {
        self.shared.unwrap_or(self.start.user(ir))
    }

    /// Makes the chain start in `place`, which has the shape of the chain's end.
    pub fn start_in(&self, rw: &mut Rewriter, mut place: Value) {
        for &reshape in &self.reshapes {
            let (ty, groups) = (reshape.operand(rw, 0).ty(rw), groups_of(rw, reshape).to_attr(rw));
            place = match reshape.is::<ExpandShape>(rw) {
                true => CollapseShape::build(rw, ty, place, groups).result(rw),
                false => ExpandShape::build(rw, ty, place, &[], groups, &Shape::from_slice(ty.shape(rw))).result(rw),
            };
        }
        let wanted = self.start.value(rw).ty(rw);
        if place.ty(rw) != wanted {
            // A chain in a branch has the sizes of `place` only if that branch is taken.
            let first = self.first_op(rw);
            if place.parent_block(rw) != first.parent_block(rw) {
                rw.point = Point::Before(super::outside_terminator(rw, first).unwrap_or(first));
            }
            place = Cast::build(rw, wanted, place).dest(rw);
        }
        match self.shared {
            Some(empty) => rw.replace_all_uses(empty.result(rw, 0), place),
            None => rw.set_use(self.start, place),
        }
    }
}

/// The operand that starts a loop's `result`, if no iteration changes its sizes.
fn same_sized_init(ir: &Ir, result: Value) -> Option<Use> {
    let init = carried_into(ir, result)?.init;
    let keeps_sizes = |looping: For| looping.keeps_sizes(ir, result.position(ir), None);
    (result.ty(ir).has_static_shape(ir) || result.defined_by(ir).is_some_and(keeps_sizes)).then_some(init)
}

/// Makes values available before `user`, by moving up the pure ops that compute them. `false` if that cannot be.
pub(super) fn make_available(rw: &mut Rewriter, dominance: &mut Dominance, values: &[Value], user: Op) -> bool {
    let (mut pending, mut moved) = (values.to_vec(), Vec::new());
    while let Some(value) = pending.pop() {
        if dominance.value_dominates(rw, value, user) {
            continue;
        }
        let is_movable = |op: &Op| {
            let is_later = op.parent_block(rw).is_some_and(|block| block.ancestor_of(rw, user).is_some());
            is_later
                && *op != user
                && op.regions(rw).is_empty()
                && is_pure(rw, *op)
                && MOVED_FOR_DESTINATION.allows(moved.len() + 1)
        };
        let Some(op) = value.defining_op(rw).filter(is_movable) else { return false };
        moved.push(op);
        pending.extend(op.operands(rw));
    }
    for op in moved.into_iter().rev() {
        if let Some(around_user) = op.parent_block(rw).and_then(|block| block.ancestor_of(rw, user))
            && around_user.is_before(rw, op)
        {
            rw.move_op(op, Point::Before(around_user));
        }
    }
    true
}

/// The operand that an op copies into a destination.
pub(super) fn inserted(ir: &Ir, op: Op) -> Option<Use> {
    let is_plain_copy = op.is::<CopyElements>(ir)
        && Structured(op).only_moves_input(ir)
        && op.result_types(ir)[..] == [op.operand(ir, 0).ty(ir)];
    let source = match is_plain_copy || op.is::<MaterializeInDestination>(ir) {
        true => op.operand_use(ir, 0),
        false => op.model::<dyn Subset>(ir)?.inserted(ir, op)?,
    };
    source.value(ir).ty(ir).is_tensor(ir).then_some(source)
}

/// Whether the destination of an insertion exists, and has the chain's sizes, even where the insertion does not run.
fn fits_unguarded(ir: &Ir, insertion: Op, source: Use, chain: &Chain) -> bool {
    let is_static = |operand: Use| operand.value(ir).ty(ir).has_static_shape(ir);
    let is_whole = insertion.is::<MaterializeInDestination>(ir) || insertion.is::<CopyElements>(ir);
    let exists = if is_whole { is_static(insertion.operand_use(ir, 1)) } else { can_run_unasked(ir, insertion) };
    exists && is_static(source) && is_static(chain.start)
}

/// Makes a chain start in the destination of an insertion, if that can be named before the chain's first op.
pub(super) fn start_in_destination(
    rw: &mut Rewriter,
    dominance: &mut Dominance,
    insertion: Op,
    chain: &Chain,
) -> Option<()> {
    let (first, source) = (chain.first_op(rw), inserted(rw, insertion)?);
    let needed: Values =
        insertion.operand_uses(rw).filter(|operand| *operand != source).map(|operand| operand.value(rw)).collect();
    let is_usable = insertion
        .cast::<MaterializeInDestination>(rw)
        .is_none_or(|op| op.dest(rw).ty(rw).is_tensor(rw) || op.restrict(rw));
    // The insertion may be guarded by a test of its sizes and offsets, which then hold only where it is sure to run.
    let guarded = super::outside_terminator(rw, insertion)?;
    let always_fits = fits_unguarded(rw, insertion, source, chain);
    let fits_before = |ir: &Ir, op: Op| {
        let leads_there = |at: Op| at == guarded || !may_interrupt(ir, at) && is_sure_to_follow(ir, at, guarded);
        always_fits || op.ancestors(ir).any(leads_there)
    };
    require(is_usable && fits_before(rw, first) && make_available(rw, dominance, &needed, first))?;
    // As early as can be: at the empty tensor, or else after the last of the values that name the destination.
    let definitions = needed.iter().map(|value| Point::after_definition(rw, *value));
    let candidates = chain.start.value(rw).defining_op(rw).map(Point::Before).into_iter().chain(definitions);
    let mut is_valid = |op: Op| {
        fits_before(rw, op)
            && needed.iter().all(|value| dominance.value_dominates(rw, *value, op))
            && (op == first || dominance.op_dominates(rw, op, first))
    };
    let point = candidates
        .into_iter()
        .find(|point| matches!(point, Point::Before(op) if is_valid(*op)))
        .unwrap_or(Point::Before(first));
    (rw.point, rw.location) = (point, insertion.location(rw));
    let place = match insertion.cast::<MaterializeInDestination>(rw) {
        Some(op) if op.dest(rw).ty(rw).is_tensor(rw) => op.dest(rw),
        Some(op) => {
            // Only one tensor may claim the buffer for itself.
            let tensor = ToTensor::build(rw, purlin_memref::types::tensor_of(rw, op.dest(rw).ty(rw)), op.dest(rw));
            tensor.set_restrict(rw, true);
            tensor.set_writable(rw, true);
            op.set_restrict(rw, false);
            tensor.result(rw)
        }
        None if insertion.is::<CopyElements>(rw) => insertion.operand(rw, 1),
        None => insertion.model::<dyn Subset>(rw)?.build_extraction(rw, insertion)?,
    };
    chain.start_in(rw, place);
    Some(())
}

/// Makes each value that is inserted into a destination start there, where it started from a `tensor.empty`.
pub fn eliminate_empty_tensors(rw: &mut Rewriter, root: Op) {
    let mut dominance = Dominance::default();
    for op in root.walk(rw).filter(|op| inserted(rw, *op).is_some()).collect::<Vec<_>>() {
        for chain in inserted(rw, op).map(|source| chains(rw, source)).unwrap_or_default() {
            start_in_destination(rw, &mut dominance, op, &chain);
        }
    }
}

/// The chain behind an operand, or else those behind each branch of the conditionals that give it.
fn chains(ir: &Ir, end: Use) -> Vec<Chain> {
    let mut found = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    let mut pending = vec![end];
    while let Some(operand) = pending.pop().filter(|_| DESTINATION_CHAIN.allows(seen.len())) {
        let value = operand.value(ir);
        // What is computed before a branch has the sizes of the result only if that branch is taken.
        let has_end_sizes = |link: Value| {
            operand == end
                || link.ty(ir) == end.value(ir).ty(ir) && link.ty(ir).has_static_shape(ir)
                || link.parent_block(ir) == operand.user(ir).parent_block(ir)
                || link.defined_by::<Empty>(ir).is_some()
        };
        let is_conditional =
            |op: &Op| !op.regions(ir).is_empty() && !is_loop(ir, *op) && tied_init(ir, value).is_none();
        match value.defining_op(ir).filter(is_conditional) {
            None => found.extend(Chain::of(ir, operand, has_end_sizes, false)),
            Some(op) if has_end_sizes(value) && seen.insert(value) => {
                let flows = all_edges(ir, op).into_iter().rev().flat_map(|(source, edge)| edge.flows(ir, op, source));
                pending.extend(flows.filter(|(_, target)| *target == value).map(|(yielded, _)| yielded));
            }
            Some(_) => {}
        }
    }
    found
}

/// Replaces each `tensor.empty` by a `bufferization.alloc_tensor`, and folds what that leaves.
pub fn empty_tensors_to_alloc_tensors(rw: &mut Rewriter, root: Op) -> Result {
    let mut patterns = PatternSet::default();
    patterns.add(rw, |rw, op: Empty| {
        let (ty, sizes) = (op.result(rw).ty(rw), Values::from_slice(op.dynamic_sizes(rw)));
        let allocation = AllocTensor::build(rw, ty, &sizes, None, None);
        rw.replace_op_with(op.op(), allocation);
        Some(())
    });
    apply_patterns(rw, root, &patterns, GreedyOptions::default()).map(drop)
}
