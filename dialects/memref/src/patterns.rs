//! The canonical forms of allocations and accesses.

use purlin_arith::IndexCast;
use purlin_interfaces::{
    allocates_on_stack, is_sure_to_follow, is_valid_size, own_effects, releases_stack, repeats_in_stack_frame, require,
    takes_stack,
};
use purlin_ir::{Context, Dominance, Ir, Op, Point, Rewriter, Traits, Type, Value, Values};
use purlin_passes::{PatternSet, replace_by_block};
use purlin_shaped::{absorb_casts, fold_dynamic_sizes};

use crate::ops::*;
use crate::uncast;
use crate::view_patterns::{more_static_source, static_metadata};

pub(crate) fn register(ctx: &mut Context) {
    PatternSet::register_folds(ctx, |set, ctx| {
        let accesses = [Load::DEF, Prefetch::DEF, Dealloc::DEF, AtomicRmw::DEF, DmaStart::DEF, DmaWait::DEF];
        set.add_for(ctx, &accesses, absorb_memref_casts);
        set.add(ctx, static_metadata);
        set.add_for(ctx, &[Cast::DEF, Dim::DEF, ExtractStridedMetadata::DEF], absorb_cast_if_legal);
        set.add(ctx, store_through_cast);
    });
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add(ctx, constant_allocation_sizes);
        set.add_for(ctx, &[Alloc::DEF, Alloca::DEF, Realloc::DEF], remove_unread_allocation);
        set.add(ctx, simplify_copy);
        set.add(ctx, dim_of_reshape);
        set.add(ctx, inline_alloca_scope);
        set.add(ctx, hoist_out_of_alloca_scope);
    });
}

/// Makes an op use the ranked memrefs that its operands are casts of.
pub fn absorb_memref_casts(rw: &mut Rewriter, op: Op) -> Option<()> {
    absorb_casts(rw, op, |ir, _, operand| uncast(ir, operand))
}

/// The same for an op whose result's type must still suit the operand.
fn absorb_cast_if_legal(rw: &mut Rewriter, op: Op) -> Option<()> {
    let source = uncast(rw, op.operand(rw, 0))?;
    let (from, to) = (source.ty(rw), op.result(rw, 0).ty(rw));
    require(match op.def(rw) {
        def if def == Cast::DEF => crate::types::are_cast_compatible(rw, from, to),
        def if def == Dim::DEF => from.rank(rw) > 0,
        _ => from.strides_and_offset(rw).is_some(),
    })?;
    rw.set_operand(op, 0, source);
    Some(())
}

fn store_through_cast(rw: &mut Rewriter, store: Store) -> Option<()> {
    store.set_memref(rw, uncast(rw, store.memref(rw))?);
    Some(())
}

fn constant_allocation_sizes(rw: &mut Rewriter, allocation: Allocation) -> Option<()> {
    let old = allocation.memref(rw).ty(rw);
    let (ty, sizes) = fold_dynamic_sizes(rw, old, allocation.dynamic_sizes(rw))?;
    let symbols = Values::from_slice(allocation.symbol_operands(rw));
    let new = Allocation::build(rw, allocation.0.def(rw), ty, &sizes, &symbols);
    new.set_alignment(rw, allocation.alignment(rw));
    let cast = Cast::to(rw, old, new.memref(rw));
    rw.replace_op(allocation.0, &[cast]);
    Some(())
}

fn remove_unread_allocation(rw: &mut Rewriter, op: Op) -> Option<()> {
    let buffer = op.result(rw, 0);
    let only_writes =
        |user: Op| user.is::<Dealloc>(rw) || user.cast::<Store>(rw).is_some_and(|store| store.value(rw) != buffer);
    require(buffer.users(rw).all(only_writes))?;
    let users: Vec<_> = buffer.users(rw).collect();
    // A realloc takes over its source, so the free of the result is also the only free of the source.
    if op.is::<Realloc>(rw) && users.iter().any(|user| user.is::<Dealloc>(rw)) {
        Dealloc::build(rw, op.operand(rw, 0));
    }
    users.into_iter().chain([op]).for_each(|dead| rw.erase_op(dead));
    Some(())
}

fn simplify_copy(rw: &mut Rewriter, copy: CopyBuffer) -> Option<()> {
    let is_empty = copy.0.operands(rw).iter().any(|buffer| buffer.ty(rw).shape(rw).contains(&0));
    if is_empty || copy.source(rw) == copy.target(rw) {
        rw.erase_op(copy.0);
        return Some(());
    }
    absorb_casts(rw, copy.0, |ir, position, operand| {
        let other = copy.0.operand(ir, 1 - position).ty(ir);
        more_static_source(ir, operand).filter(|source| source.ty(ir).has_compatible_shape(ir, other))
    })
}

/// Reads the size from the shape operand. That happens at the reshape, since the shape may be overwritten later.
fn dim_of_reshape(rw: &mut Rewriter, dim: Dim) -> Option<()> {
    let (reshape, index) = (dim.source(rw).defined_by::<Reshape>(rw)?, dim.index(rw));
    require(Dominance::default().value_dominates(rw, index, reshape.0))?;
    require(purlin_interfaces::queried_dim(rw, dim.0).is_some() || is_sure_to_follow(rw, reshape.0, dim.0))?;
    rw.point = Point::after(rw, reshape.0);
    let mut size = Load::build(rw, reshape.shape(rw), &[index]).result(rw);
    if size.ty(rw) != Type::INDEX {
        size = IndexCast::build(rw, Type::INDEX, size).result(rw);
    }
    rw.replace_op(dim.0, &[size]);
    Some(())
}

/// The ops in `scope` whose stack allocations would belong to it.
fn ops_in_scope(ir: &Ir, scope: Op) -> impl Iterator<Item = Op> {
    let scope_of = move |op: Op| op.ancestors(ir).skip(1).find(|outer| outer.has(ir, Traits::ALLOCATION_SCOPE));
    scope.region(ir, 0).walk(ir).filter(move |&op| scope_of(op) == Some(scope))
}

/// Whether nothing but a terminator follows `op` in its region.
fn ends_region(ir: &Ir, op: Op) -> bool {
    let block = op.parent_region(ir).and_then(|region| region.only_block(ir));
    block.and_then(|block| block.terminator(ir)).is_some_and(|terminator| op.next(ir) == Some(terminator))
}

/// A scope is needless if it takes no stack, or if the stack is released right after it anyway.
fn inline_alloca_scope(rw: &mut Rewriter, scope: AllocaScope) -> Option<()> {
    let has_unknown_op = ops_in_scope(rw, scope.0).any(|op| own_effects(rw, op).is_none());
    let may_allocate = has_unknown_op || takes_stack(rw, scope.body(rw));
    require(!may_allocate || (releases_stack(rw, scope.0.parent_op(rw)?) && ends_region(rw, scope.0)))?;
    replace_by_block(rw, scope.0, scope.body(rw).entry(rw), &[])
}

/// Moves allocations to the enclosing allocation scope, if that ends right after this one and defines their sizes.
fn hoist_out_of_alloca_scope(rw: &mut Rewriter, scope: AllocaScope) -> Option<()> {
    let mut outermost = scope.0;
    while ends_region(rw, outermost) && !outermost.parent_op(rw)?.has(rw, Traits::ALLOCATION_SCOPE) {
        outermost = outermost.parent_op(rw)?;
    }
    require(outermost != scope.0 && ends_region(rw, outermost) && !repeats_in_stack_frame(rw, outermost))?;
    let is_available = |&size: &Value| !size.is_defined_inside(rw, outermost) && is_valid_size(rw, size);
    let can_move = |op: &Op| allocates_on_stack(rw, *op) && op.operands(rw).iter().all(is_available);
    let allocations: Vec<_> = ops_in_scope(rw, scope.0).filter(can_move).collect();
    allocations.iter().for_each(|&allocation| rw.move_op(allocation, Point::Before(outermost)));
    require(!allocations.is_empty())
}
