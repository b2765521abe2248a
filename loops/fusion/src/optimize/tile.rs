//! Tiles a chain of ops so that a large tensor inside it never exists whole.
//!
//! ```mlir
//! %hidden = linalg.matmul ins(%x, %up)        // 128 x 3072
//! %active = linalg.generic ins(%hidden)
//! %y = linalg.matmul ins(%active, %down)      // 128 x 768
//! ```
//!
//! Each row of `%y` needs one row of `%hidden`, so a loop over groups of rows computes the same numbers, none twice.

use purlin_interfaces::{Mixed, require};
use purlin_ir::{Block, Ir, Limit, Op, Rewriter, Use, Value};
use purlin_linalg::{IteratorKind, Structured};
use purlin_shaped::reshape::groups_of;
use purlin_tensor::{CollapseShape, ExpandShape, Pad};
use purlin_tiling::{Fusion, fuse_chosen_producers, tile_to_for};
use rustc_hash::FxHashMap;

use super::cost::{bytes, own_bytes};
use crate::nest::{is_pure_on_tensors, result_map};

/// The ops in a chain that is tiled as one. Past it, the chain stays whole.
const TILED_CHAIN: Limit = Limit::new("tiled-chain", 32);

/// A tensor that fits a cache is not worth a loop.
const LEAST_BYTES: u64 = 256 << 10;
/// Each tile reads the operands that are not tiled again, so there are few.
const MOST_TILES: i64 = 8;

/// Ops whose results are all tiled along one axis, which each has as one of its dimensions.
struct Chain {
    /// The dimension of each op's result that is the axis.
    members: FxHashMap<Op, usize>,
    /// The op whose result is all that later ops use.
    last: Op,
    extent: i64,
}

/// Tiles the chains around the tensors that are a large part of `peak`. Returns whether there were any.
pub(super) fn tile_large_chains(rw: &mut Rewriter, block: Block, peak: u64) -> bool {
    let least = LEAST_BYTES.max(peak / 5);
    let is_large = |op: &Op| matches!(*op.results(rw), [result] if own_bytes(rw, result) >= least);
    let large: Vec<Op> = block.ops(rw).filter(|op| op.is::<Structured>(rw)).filter(is_large).collect();
    let mut changed = false;
    for op in large {
        if op.is_erased(rw) || !op.result(rw, 0).ty(rw).has_static_shape(rw) {
            continue;
        }
        let chains = (0..op.result(rw, 0).ty(rw).rank(rw)).filter_map(|dim| Chain::from(rw, op, dim));
        if let Some(chain) = chains.min_by_key(|chain| bytes(rw, chain.last.result(rw, 0))) {
            changed |= chain.tile(rw).is_some();
        }
    }
    changed
}

/// The parallel loop of a structured op that a dimension of one of its operands is, if tiling it reads no element twice.
fn loop_of(ir: &Ir, op: Structured, position: usize, dim: usize) -> Option<usize> {
    let axis = op.map(ir, position).results()[dim].as_dim()?;
    let subscripts = op.maps(ir).into_iter().flat_map(|map| map.results());
    let is_plain =
        subscripts.filter(|subscript| subscript.uses_dim(axis)).all(|subscript| subscript.as_dim().is_some());
    let is_once = op.map(ir, position).results().iter().filter(|subscript| subscript.uses_dim(axis)).count() == 1;
    let has_one_result = op.0.results(ir).len() == 1 && result_map(ir, op, 0).is_projected_permutation(false);
    (is_plain
        && is_once
        && has_one_result
        && op.iterators(ir)[axis] == IteratorKind::Parallel
        && is_pure_on_tensors(ir, op))
    .then_some(axis)
}

/// The dimension on the other side of a reshape that has the same indices. `is_forward` goes from source to result.
fn through_reshape(ir: &Ir, reshape: Op, dim: usize, is_forward: bool) -> Option<usize> {
    let groups = groups_of(ir, reshape);
    let expanded = if reshape.is::<ExpandShape>(ir) { reshape.result(ir, 0) } else { reshape.operand(ir, 0) };
    let shape = expanded.ty(ir).shape(ir);
    let starts_collapsed = reshape.is::<ExpandShape>(ir) == is_forward;
    let group = if starts_collapsed { dim } else { groups.group_of(dim)? };
    let mut long = groups.get(group)?.clone().filter(|&inner| shape[inner] != 1);
    let only = long.next().filter(|_| long.next().is_none())?;
    Some(if starts_collapsed { only } else { group })
}

fn is_reshape(ir: &Ir, op: Op) -> bool {
    op.is::<ExpandShape>(ir) || op.is::<CollapseShape>(ir)
}

fn is_unpadded(ir: &Ir, op: Op, dim: usize) -> bool {
    op.cast::<Pad>(ir).is_some_and(|pad| {
        pad.uniform_value(ir).is_some() && pad.static_low(ir)[dim] == 0 && pad.static_high(ir)[dim] == 0
    })
}

/// The dimension of the user's result that a dimension of an operand becomes.
fn axis_after(ir: &Ir, operand: Use, dim: usize) -> Option<usize> {
    let user = operand.user(ir);
    require(
        matches!(*user.results(ir), [result] if result.ty(ir).is_tensor(ir) && result.ty(ir).has_static_shape(ir)),
    )?;
    match user.cast::<Structured>(ir) {
        Some(op) => result_map(ir, op, 0).result_of_dim(loop_of(ir, op, operand.position(ir), dim)?),
        None if is_reshape(ir, user) => through_reshape(ir, user, dim, true),
        None => is_unpadded(ir, user, dim).then_some(dim),
    }
}

/// The dimension of an operand that a dimension of its user's result comes from.
fn axis_before(ir: &Ir, operand: Use, dim: usize) -> Option<usize> {
    let ty = Some(operand.value(ir).ty(ir)).filter(|ty| ty.is_tensor(ir))?;
    (0..ty.rank(ir)).find(|&own| ty.shape(ir)[own] > 1 && axis_after(ir, operand, own) == Some(dim))
}

/// Whether an op can compute a part of its result along one dimension.
fn can_split(ir: &Ir, op: Op, dim: usize) -> bool {
    match op.cast::<Structured>(ir) {
        Some(op) => loop_of(ir, op, op.num_inputs(ir), dim).is_some(),
        None if is_reshape(ir, op) => through_reshape(ir, op, dim, false).is_some(),
        None => is_unpadded(ir, op, dim),
    }
}

impl Chain {
    /// Follows the users of `first` until all that is left of its result is one tensor of at most half its size.
    fn from(ir: &Ir, first: Op, dim: usize) -> Option<Self> {
        let large = first.result(ir, 0);
        let extent = large.ty(ir).shape(ir)[dim];
        require(can_split(ir, first, dim) && tile_count(extent) > 1)?;
        let mut chain = Self { members: FxHashMap::from_iter([(first, dim)]), last: first, extent };
        let mut pending: Vec<Use> = TILED_CHAIN.take(large.uses(ir)).collect();
        loop {
            let users = pending.iter().map(|operand| operand.user(ir));
            require(users.clone().all(|user| user.parent_block(ir) == first.parent_block(ir)))?;
            let next = users.reduce(|a, b| if b.is_before(ir, a) { b } else { a })?;
            for operand in pending.extract_if(.., |operand| operand.user(ir) == next) {
                let axis = axis_after(ir, operand, chain.members[&operand.value(ir).defining_op(ir)?])?;
                require(*chain.members.entry(next).or_insert(axis) == axis)?;
            }
            let result = next.result(ir, 0);
            if pending.is_empty() && next.is::<Structured>(ir) && 2 * bytes(ir, result) <= bytes(ir, large) {
                chain.last = next;
                chain.add_producers(ir, bytes(ir, result));
                return chain.is_closed(ir).then_some(chain);
            }
            pending.extend(result.uses(ir).take(TILED_CHAIN.get() + 1));
            require(TILED_CHAIN.allows(chain.members.len().max(pending.len())))?;
        }
    }

    /// Adds the producers that only the chain uses, and whose results are larger than its own. A fill that others use
    /// too is as cheap to repeat as to keep.
    fn add_producers(&mut self, ir: &Ir, least: u64) {
        let mut pending: Vec<Op> = self.members.keys().copied().collect();
        pending.sort_by(|a, b| b.is_before(ir, *a).cmp(&a.is_before(ir, *b)));
        while let Some(member) = pending.pop().filter(|_| TILED_CHAIN.allows(self.members.len())) {
            for operand in member.operand_uses(ir) {
                let value = operand.value(ir);
                let Some(producer) = value.defining_op(ir).filter(|op| !self.members.contains_key(op)) else {
                    continue;
                };
                let Some(axis) = axis_before(ir, operand, self.members[&member]) else { continue };
                let is_private = || own_bytes(ir, value) > least && self.reads_along(ir, value, axis);
                let is_spread = producer.cast(ir).is_some_and(|op| is_spread(ir, op, value));
                let is_wanted = producer.results(ir).len() == 1 && (is_spread || is_private());
                if is_wanted && producer.parent_block(ir) == member.parent_block(ir) && can_split(ir, producer, axis) {
                    self.members.insert(producer, axis);
                    pending.push(producer);
                }
            }
        }
    }

    /// Whether only members use a tensor, and each along this dimension.
    fn reads_along(&self, ir: &Ir, tensor: Value, dim: usize) -> bool {
        tensor.uses(ir).all(|operand| {
            self.members.get(&operand.user(ir)).is_some_and(|&axis| axis_after(ir, operand, dim) == Some(axis))
        })
    }

    /// Whether no tile needs all of a member's result, which would compute it again for each.
    fn is_closed(&self, ir: &Ir) -> bool {
        self.members.iter().all(|(&member, &axis)| {
            member.operand_uses(ir).all(|operand| {
                let producer = operand.value(ir).defining_op(ir).and_then(|op| self.members.get(&op));
                producer.is_none_or(|&dim| axis_after(ir, operand, dim) == Some(axis))
            })
        })
    }

    fn tile(self, rw: &mut Rewriter) -> Option<()> {
        let last = Structured(self.last);
        let axis = loop_of(rw, last, last.num_inputs(rw), self.members[&self.last])?;
        let mut sizes = vec![Mixed::Static(0); axis];
        sizes.push((self.extent / tile_count(self.extent)).into());
        let nest = tile_to_for(rw, self.last, &sizes, &[]).ok()?;
        let fusion = Fusion { through_views: true, ..Fusion::default() };
        fuse_chosen_producers(rw, &nest, fusion, &|op| self.members.contains_key(&op));
        rw.count("chains tiled", 1);
        Some(())
    }
}

/// Whether an op only spreads something smaller over a tensor, as a fill or a broadcast does.
fn is_spread(ir: &Ir, op: Structured, result: Value) -> bool {
    super::cost::is_move(ir, op) && op.inputs(ir).iter().all(|&input| bytes(ir, input) < bytes(ir, result))
}

/// The most tiles of equal size, so that all shapes stay static.
fn tile_count(extent: i64) -> i64 {
    (1..=MOST_TILES).rfind(|count| extent % count == 0 && extent >= *count).unwrap_or(1)
}
