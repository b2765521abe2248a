//! `--affine-scalrep`.

use purlin_interfaces::{EffectKind, all_effects, is_repetitive, own_effects};
use purlin_ir::pass::{PassDef, from_local_fn};
use purlin_ir::{Ir, Op, Rewriter, Traits, Value};

use super::inner_first;
use crate::dependence::{collision, is_allocation};
use crate::ops::Prefetch;
use crate::{Access, AppliedMap, Overlap, Roles};

/// How many ops one access looks past for a partner. It keeps the pass linear in the length of a block.
const MAX_DISTANCE: usize = 1024;

pub static PASS: PassDef = PassDef {
    name: "affine-scalrep",
    summary: "Forward affine stores to loads, and remove repeated loads and overwritten stores",
    anchor: Some("func.func"),
    options: &[],
    build: |_, _| {
        from_local_fn(|rw, root| {
            replace_scalars(rw, root);
            Ok(())
        })
    },
};

/// Replaces each affine load in `root` whose value is already at hand, and removes the stores and buffers that nothing
/// reads any more.
pub fn replace_scalars(rw: &mut Rewriter, root: Op) {
    let mut accesses = inner_first::<Access>(rw, root);
    accesses.retain(|access| !access.0.is::<Prefetch>(rw));
    let (stores, mut loads): (Vec<_>, Vec<_>) = accesses.into_iter().partition(|access| access.stored(rw).is_some());
    let mut bypassed = Vec::new();
    loads.retain(|&load| {
        let Some(value) = available(rw, load, Access::stored) else { return true };
        bypassed.push(load.memref(rw));
        rw.replace_op(load.0, &[value]);
        false
    });
    let overwritten: Vec<_> = stores.into_iter().filter(|&store| is_overwritten(rw, store)).collect();
    overwritten.into_iter().for_each(|store| rw.erase_op(store.0));
    bypassed.into_iter().for_each(|buffer| _ = remove_if_unread(rw, buffer));
    for load in loads {
        if let Some(value) = available(rw, load, Access::loaded) {
            rw.replace_op(load.0, &[value]);
        }
    }
}

/// Whether two accesses always touch the same elements.
fn is_same_place(ir: &Ir, a: Access, b: Access) -> bool {
    let ty = |access: Access| access.stored(ir).or(access.loaded(ir)).map(|value| value.ty(ir));
    if a.memref(ir) != b.memref(ir) || ty(a) != ty(b) {
        return false;
    }
    let both = AppliedMap::concat([&a.subscripts(ir), &b.subscripts(ir)]).composed(ir, &mut Roles::default());
    let (first, second) = both.map.results().split_at(both.map.num_results() / 2);
    let differences = both.with_results(first.iter().zip(second).map(|(a, b)| a - b)).simplified();
    differences.map.results().iter().all(|difference| difference.as_const() == Some(0))
}

/// Whether anything in `op` may have an effect of this kind on the elements of `access`. If the access is in `op`, the
/// two may be in different runs of its regions.
fn interferes(ir: &Ir, op: Op, access: Access, kind: EffectKind) -> bool {
    let varies = |value: Value| value.is_defined_inside(ir, op);
    !all_effects(ir, op, |nested, effect| {
        let is_elsewhere = |buffer| Overlap::of(ir, buffer, access.memref(ir)) == Overlap::Never;
        let misses = |other| !collision(ir, [other, access], &varies, &[]).is_possible();
        effect.kind != kind || effect.value.is_some_and(is_elsewhere) || nested.cast(ir).is_some_and(misses)
    })
}

/// The value that an earlier access of the same place, which `value_of` picks, shows the load to read.
fn available(ir: &Ir, load: Access, value_of: fn(Access, &Ir) -> Option<Value>) -> Option<Value> {
    let mut current = load.0;
    for _ in 0..MAX_DISTANCE {
        let Some(previous) = current.prev(ir) else {
            let region = current
                .parent_region(ir)
                .filter(|_| current.parent_block(ir).is_some_and(|block| block.is_entry(ir)))?;
            current = region.parent_op(ir).filter(|parent| !parent.has(ir, Traits::ISOLATED))?;
            let runs_once = current.is::<crate::If>(ir)
                || (current.regions(ir).len() == 1 && current.is::<crate::For>(ir) && !is_repetitive(ir, region));
            if !runs_once && interferes(ir, current, load, EffectKind::Write) {
                return None;
            }
            continue;
        };
        current = previous;
        let source =
            current.cast::<Access>(ir).filter(|&other| value_of(other, ir).is_some() && is_same_place(ir, other, load));
        if source.is_some() || interferes(ir, current, load, EffectKind::Write) {
            return value_of(source?, ir);
        }
    }
    None
}

fn is_overwritten(ir: &Ir, store: Access) -> bool {
    let overwrites = |op: Op| {
        op.cast::<Access>(ir).is_some_and(|other| other.stored(ir).is_some() && is_same_place(ir, other, store))
    };
    let mut later = std::iter::successors(store.0.next(ir), |op| op.next(ir)).take(MAX_DISTANCE);
    later.find(|&op| overwrites(op) || interferes(ir, op, store, EffectKind::Read)).is_some_and(overwrites)
}

fn remove_if_unread(rw: &mut Rewriter, buffer: Value) -> Option<()> {
    purlin_interfaces::require(!buffer.is_erased(rw) && is_allocation(rw, buffer))?;
    let only_frees =
        |op| own_effects(rw, op).is_some_and(|effects| matches!(effects[..], [only] if only.kind == EffectKind::Free));
    let stores_into =
        |op: Op| op.cast::<Access>(rw).and_then(|access| access.stored(rw)).is_some_and(|value| value != buffer);
    let users: Vec<_> =
        buffer.users(rw).map(|user| (stores_into(user) || only_frees(user)).then_some(user)).collect::<Option<_>>()?;
    users.into_iter().chain(buffer.defining_op(rw)).for_each(|op| rw.erase_op(op));
    Some(())
}
