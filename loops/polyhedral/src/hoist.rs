//! `--affine-loop-invariant-code-motion`.

use purlin_interfaces::{EffectKind, is_effect_free, is_in_bounds, is_speculatable, may_interrupt, own_effects};
use purlin_ir::pass::{PassDef, from_local_fn};
use purlin_ir::{Ir, Op, Point, Rewriter, Value};

use crate::dependence::{ByOrigin, spans_at_least};
use crate::{Dependences, inner_first};
use purlin_affine::{Access, For, Prefetch};

pub(crate) static PASS: PassDef = PassDef {
    name: "affine-loop-invariant-code-motion",
    summary: "Hoist invariant ops, loads and stores out of affine loops",
    anchor: Some("func.func"),
    options: &[],
    build: |_, _| {
        from_local_fn(|rw, root| {
            let dependences = &mut Dependences::new(rw, root);
            inner_first(rw, root).into_iter().for_each(|op| hoist_invariant_ops(rw, op, dependences));
            Ok(())
        })
    },
};

/// Moves before a loop each op of its body that does the same in every iteration. An op that touches memory, or that
/// may be undefined, moves only if it is certain to run.
pub fn hoist_invariant_ops(rw: &mut Rewriter, op: For, dependences: &mut Dependences) {
    let (mut is_certain, mut traffic) = (spans_at_least(rw, op, 1), None);
    let body: Vec<Op> = op.body(rw).ops(rw).filter(|&nested| nested != op.terminator(rw)).collect();
    for candidate in body {
        let is_available = |value: &Value| value.parent_region(rw) != Some(op.region(rw));
        let mut can_move = |nested: Op| match Access::touching(rw, nested) {
            Some(access) if is_certain => {
                let traffic = traffic.get_or_insert_with(|| Traffic::of(rw, op, dependences));
                !traffic.disturbs(rw, access, dependences)
            }
            _ => (nested.dialect(rw) == "affine" && !nested.is::<Access>(rw)) || is_effect_free(rw, nested),
        };
        let is_invariant =
            candidate.walk(rw).all(|nested| nested.operands(rw).iter().all(is_available) && can_move(nested));
        if is_invariant && (is_certain || (is_speculatable(rw, candidate) && is_in_bounds(rw, candidate))) {
            rw.move_op(candidate, Point::Before(op.0));
        } else {
            is_certain = is_certain && (candidate.is::<Prefetch>(rw) || !may_interrupt(rw, candidate));
        }
    }
}

/// How many effects in a loop read some memory, and how many change it.
#[derive(Default)]
struct Counts {
    reads: usize,
    writes: usize,
}

/// The effects in a loop, by the origin of their buffer and for those that may touch any.
struct Traffic {
    buffers: ByOrigin<Counts>,
    anywhere: Counts,
}

impl Traffic {
    fn of(ir: &Ir, op: For, dependences: &mut Dependences) -> Self {
        let mut traffic = Self { buffers: ByOrigin::new(), anywhere: Counts::default() };
        for nested in op.region(ir).walk(ir).filter(|nested| !nested.is::<Prefetch>(ir)) {
            let effects = own_effects(ir, nested);
            traffic.anywhere.writes += usize::from(effects.is_none());
            for effect in effects.into_iter().flatten() {
                let counts = match effect.value {
                    Some(buffer) => traffic.buffers.group_of(ir, &mut dependences.origins, buffer),
                    None => &mut traffic.anywhere,
                };
                match effect.kind {
                    EffectKind::Read => counts.reads += 1,
                    EffectKind::Write | EffectKind::Free => counts.writes += 1,
                    EffectKind::Allocate => {}
                }
            }
        }
        traffic
    }

    /// Whether another op of the loop may change what an access touches, or read what it writes.
    fn disturbs(&self, ir: &Ir, access: Access, Dependences { origins, .. }: &mut Dependences) -> bool {
        let (own, is_store) = (origins.origin(ir, access.memref(ir)), access.stored(ir).is_some());
        let conflicts = |counts: &Counts| counts.writes + if is_store { counts.reads } else { 0 };
        conflicts(&self.anywhere) > 0
            || self.buffers.near(origins, own).any(|(origin, counts)| {
                conflicts(counts) > usize::from(is_store && *origin == own) && origins.may_meet(ir, own, *origin)
            })
    }
}
