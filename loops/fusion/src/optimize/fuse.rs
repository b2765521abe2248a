//! Decides which producers are fused into which consumers.

use purlin_interfaces::require;
use purlin_ir::{Attr, Ir, Limit, Op, Result, Rewriter, Use, Value};
use purlin_linalg::{Generic, IteratorKind, Structured};
use purlin_passes::{GreedyOptions, Growth, PatternSet, apply_patterns};
use purlin_tensor::{CollapseShape, ExpandShape};

use super::cost::{bytes, is_cheap, is_contraction, is_move, own_bytes, repeats_elements};
use super::{Aim, structured_ops};
use crate::constants::fold_constant_op;
use crate::expansion::{absorb_collapse, absorb_expansion};
use crate::nest::result_map;
use crate::operands::{detach_inits, inline_uniform_inputs, move_read_inits_to_inputs};
use crate::passes::add_canonical;
use crate::{can_fuse, fuse_producer};

/// The ops after a producer, up to a contraction, among which a consumer counts as near. Past it, it is far.
const NEAR_CONSUMER_DISTANCE: Limit = Limit::new("near-consumer-distance", 48);
/// The users into each of which a cheap producer is copied. Past it, it is computed once.
const COPIES_OF_A_PRODUCER: Limit = Limit::new("copies-of-a-producer", 8);

pub(super) fn fuse_all(rw: &mut Rewriter, function: Op, aim: Aim, growth: &mut Growth) -> Result {
    for op in structured_ops(rw, function) {
        let is_left_to_kernels = aim == Aim::FastKernels && only_moves_for_contractions(rw, op);
        if is_left_to_kernels || fold_constant_op(rw, op, growth).is_none() {
            free_inits(rw, op);
        }
    }
    let mut patterns = PatternSet::default();
    patterns.add(rw, fuse_one_producer);
    patterns.add(rw, fuse_through_collapse);
    patterns.add(rw, fuse_through_expansion);
    crate::add_unused_operand_removal(&mut patterns, rw);
    crate::add_empty_folds(&mut patterns, rw);
    add_canonical(&mut patterns, rw, &[ExpandShape::DEF, CollapseShape::DEF], |_| true);
    // Consumers first, so that each body is copied once.
    let options = GreedyOptions { top_down: false, ..GreedyOptions::default() };
    apply_patterns(rw, function, &patterns, options)?;
    if copy_cheap_producers(rw, function, growth) {
        apply_patterns(rw, function, &patterns, options)?;
    }
    Ok(())
}

/// Whether an op only moves a large tensor that contractions can as well read where it is. Other moves may follow, as
/// when a weight is transposed and then broadcast over a batch.
fn only_moves_for_contractions(ir: &Ir, op: Structured) -> bool {
    const LARGE_BYTES: u64 = 1 << 16;
    let is_read_in_place = |result: Value| {
        result.uses(ir).all(|operand| {
            operand.user(ir).cast(ir).is_some_and(|user| is_contraction(ir, user))
                && is_foldable_into_contraction(ir, operand)
        })
    };
    let next_move = |result: Value| {
        let user = result.only_use(ir)?.user(ir).cast::<Structured>(ir).filter(|&user| is_move(ir, user))?;
        user.0.results(ir).first().copied()
    };
    let ([result], [input]) = (op.0.results(ir), op.inputs(ir)) else { return false };
    is_move(ir, op)
        && bytes(ir, *input) >= LARGE_BYTES
        && !input.constant(ir).is_some_and(|value| value.is_splat(ir))
        && is_read_in_place(next_move(*result).unwrap_or(*result))
}

/// An init that another op computes would keep that op alive. Bufferization finds a buffer to reuse by itself.
fn free_inits(rw: &mut Rewriter, op: Structured) {
    let is_computed = |ir: &Ir, init: Value| {
        init.defined_by::<Structured>(ir).is_some() || init.constant(ir).is_some() || op.inputs(ir).contains(&init)
    };
    detach_inits(rw, op, is_computed);
    if let Some(generic) = op.0.cast::<Generic>(rw).filter(|_| op.inits(rw).iter().all(|&init| is_computed(rw, init))) {
        move_read_inits_to_inputs(rw, generic);
    }
}

fn fuse_one_producer(rw: &mut Rewriter, op: Structured) -> Option<()> {
    if is_contraction(rw, op) {
        let operand = op.0.operand_uses(rw).find(|&operand| is_foldable_into_contraction(rw, operand))?;
        return fold_into_contraction(rw, operand);
    }
    if op.inputs(rw).iter().any(|input| input.ty(rw).is_tensor(rw)) && inline_uniform_inputs(rw, op).is_some() {
        return Some(());
    }
    let operand = op.0.operand_uses(rw).find(|&operand| pays_to_fuse(rw, operand) && can_fuse(rw, operand))?;
    fuse_producer(rw, operand).map(drop)
}

/// A move costs nothing in any user. Any other producer must be needed by this consumer alone, and only once for each
/// element.
fn pays_to_fuse(ir: &Ir, operand: Use) -> bool {
    let Some(producer) = operand.value(ir).defined_by::<Structured>(ir) else { return false };
    let consumer = Structured(operand.user(ir));
    if operand.position(ir) >= consumer.num_inputs(ir) {
        return false;
    }
    is_move(ir, producer) || {
        let mut uses = producer.0.results(ir).iter().flat_map(|result| result.uses(ir));
        uses.all(|other| other == operand)
            && producer.0.parent_block(ir) == consumer.0.parent_block(ir)
            && !repeats_elements(ir, consumer, operand.position(ir))
            && !holds_memory_longer(ir, producer, consumer.0)
    }
}

/// Fusing keeps the producer's inputs until the consumer runs, in place of its result. That is bad if they are larger,
/// and much happens in between.
fn holds_memory_longer(ir: &Ir, producer: Structured, consumer: Op) -> bool {
    let dying = producer.inputs(ir).iter().filter(|input| input.only_use(ir).is_some());
    let held: u64 = dying.map(|&input| own_bytes(ir, input)).sum();
    let is_heavy = |op: Op| op.cast(ir).is_some_and(|op| is_contraction(ir, op));
    let is_near = || {
        let following = std::iter::successors(producer.0.next(ir), |op| op.next(ir));
        NEAR_CONSUMER_DISTANCE.take(following).find(|&op| op == consumer || is_heavy(op)) == Some(consumer)
    };
    held > own_bytes(ir, producer.0.result(ir, 0)) && !is_near()
}

/// The map by which a contraction could read the source of a move directly. It must stay a plain choice of loops.
fn map_through_move(ir: &Ir, operand: Use) -> Option<(Value, purlin_ir::affine::AffineMap)> {
    let producer = operand.value(ir).defined_by::<Structured>(ir).filter(|&producer| is_move(ir, producer))?;
    let [source] = *producer.inputs(ir) else { return None };
    require(source.ty(ir).is_tensor(ir) && producer.yielded(ir) == [producer.body(ir).argument(ir, 0)])?;
    let read = Structured(operand.user(ir)).map(ir, operand.position(ir));
    let map = producer.map(ir, 0).compose(&result_map(ir, producer, 0).inverse_permutation()?).compose(read);
    (map.is_projected_permutation(false) && map.num_results() > 0).then_some((source, map))
}

/// A convolution stays as it is, since its name says its layout.
fn is_foldable_into_contraction(ir: &Ir, operand: Use) -> bool {
    let op = Structured(operand.user(ir));
    operand.position(ir) < op.num_inputs(ir)
        && map_through_move(ir, operand).is_some()
        && op.maps(ir).iter().all(|map| map.is_projected_permutation(false))
        && can_fuse(ir, operand)
}

/// A matrix product keeps its name if it can take the map.
fn fold_into_contraction(rw: &mut Rewriter, operand: Use) -> Option<()> {
    let op = Structured(operand.user(rw));
    let (source, map) = map_through_move(rw, operand)?;
    if !op.0.is::<Generic>(rw) && op.0.def(rw).signature.property_slot("indexing_maps").is_some() {
        let mut maps: Vec<Attr> = op.maps(rw).into_iter().map(|map| Attr::map(rw, map.clone())).collect();
        maps[operand.position(rw)] = Attr::map(rw, map);
        let named = rw.clone_op(op.0, &mut Default::default());
        rw.set_operand(named, operand.position(rw), source);
        rw.set_attr(named, "indexing_maps", Attr::array(rw, maps));
        if purlin_ir::verify(rw, named).is_ok() {
            rw.replace_op_with(op.0, named);
            return Some(());
        }
        rw.erase_op(named);
    }
    fuse_producer(rw, operand).map(drop)
}

/// Whether a tensor's producer could be fused into an op that read it directly. `is_sole` says that nothing else does.
fn is_worth_reaching(ir: &Ir, tensor: Value, is_sole: bool) -> bool {
    tensor.defined_by::<Structured>(ir).is_some_and(|producer| {
        let has_own_elements =
            producer.is_all_parallel(ir) && result_map(ir, producer, tensor.position(ir)).is_permutation();
        has_own_elements && (is_move(ir, producer) || (is_sole && tensor.only_use(ir).is_some()))
    })
}

/// Splits the consumer's loops, so that it reads the producer behind a `collapse_shape`.
fn fuse_through_collapse(rw: &mut Rewriter, op: Structured) -> Option<()> {
    let pays = |operand: &Use| {
        let (value, position) = (operand.value(rw), operand.position(rw));
        let Some(reshape) = value.defined_by::<CollapseShape>(rw).filter(|_| position < op.num_inputs(rw)) else {
            return false;
        };
        let source = reshape.0.operand(rw, 0);
        if !is_contraction(rw, op) {
            let is_sole = value.only_use(rw).is_some() && !repeats_elements(rw, op, position);
            return is_worth_reaching(rw, source, is_sole) && reshape.0.parent_block(rw) == op.0.parent_block(rw);
        }
        let kinds = op.iterators(rw);
        let groups = reshape.groups(rw);
        let mut splits = op.map(rw, position).results().iter().zip(groups.iter()).filter(|(_, group)| group.len() > 1);
        is_worth_reaching(rw, source, false)
            && splits.all(|(at, _)| at.as_dim().is_some_and(|dim| kinds[dim] == IteratorKind::Parallel))
    };
    let operands: Vec<Use> = op.0.operand_uses(rw).filter(pays).collect();
    operands.into_iter().find_map(|operand| absorb_collapse(rw, operand)).map(drop)
}

/// Splits the producer's loops, so that it gives the shape that the users of an `expand_shape` read.
fn fuse_through_expansion(rw: &mut Rewriter, reshape: ExpandShape) -> Option<()> {
    let source = reshape.0.operand(rw, 0);
    let producer: Structured = source.defined_by(rw)?;
    require(source.only_use(rw).is_some() && is_worth_reaching(rw, source, true))?;
    let could_fuse = |operand: Use| {
        operand.user(rw).cast::<Structured>(rw).is_some_and(|user| {
            let position = operand.position(rw);
            let takes_any = !is_contraction(rw, user) && !repeats_elements(rw, user, position);
            position < user.num_inputs(rw) && (takes_any || is_move(rw, producer))
        })
    };
    require(reshape.result(rw).uses(rw).all(could_fuse))?;
    absorb_expansion(rw, reshape).map(drop)
}

/// Copies into all its users each cheap producer whose inputs take no more memory than its result.
///
/// ```mlir
/// // The variance and the final scaling can both read %x and %mean instead.
/// %centred = linalg.sub ins(%x, %mean)
/// ```
fn copy_cheap_producers(rw: &mut Rewriter, function: Op, growth: &mut Growth) -> bool {
    let mut changed = false;
    // Users are replaced as producers are copied into them, so the walk goes by the block's own links.
    for block in super::tensor_blocks(rw, function) {
        let mut next = block.first_op(rw);
        while let Some(op) = next {
            let is_copied = op.cast(rw).is_some_and(|producer| pays_to_copy(rw, producer))
                && growth.take_copies(rw, op, op.result(rw, 0).uses(rw).count() as u64);
            if is_copied {
                let result = op.result(rw, 0);
                let first_use = |ir: &Ir| result.uses(ir).next();
                while first_use(rw).and_then(|operand| fuse_producer(rw, operand)).is_some() {}
                changed = true;
            }
            next = op.next(rw);
        }
    }
    changed
}

fn pays_to_copy(ir: &Ir, producer: Structured) -> bool {
    let [result] = *producer.0.results(ir) else { return false };
    let takes_it = |operand: Use| {
        operand.user(ir).parent_block(ir) == producer.0.parent_block(ir)
            && can_fuse(ir, operand)
            && !is_contraction(ir, Structured(operand.user(ir)))
            && !repeats_elements(ir, Structured(operand.user(ir)), operand.position(ir))
    };
    let held = || producer.inputs(ir).iter().map(|&input| own_bytes(ir, input)).sum::<u64>();
    let (size, uses) = (own_bytes(ir, result), result.uses(ir).take(COPIES_OF_A_PRODUCER.get() + 1).count());
    (uses > 1 && COPIES_OF_A_PRODUCER.allows(uses))
        && is_cheap(ir, producer)
        && held() <= size + size / 8
        && result.uses(ir).all(takes_it)
}
