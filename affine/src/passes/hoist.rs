//! `--affine-loop-invariant-code-motion`.

use purlin_interfaces::{Effect, EffectKind, is_effect_free, is_speculatable, own_effects};
use purlin_ir::pass::{PassDef, from_local_fn};
use purlin_ir::{Ir, Op, Point, Rewriter};

use super::inner_first;
use crate::ops::{For, Prefetch};
use crate::{Access, Overlap};

pub static PASS: PassDef = PassDef {
    name: "affine-loop-invariant-code-motion",
    summary: "Hoist invariant ops, loads and stores out of affine loops",
    anchor: Some("func.func"),
    options: &[],
    build: |_, _| {
        from_local_fn(|rw, root| {
            inner_first(rw, root).into_iter().for_each(|op| hoist_invariant_ops(rw, op));
            Ok(())
        })
    },
};

/// Moves before a loop each op of its body that does the same in every iteration. An op that touches memory, or that
/// may be undefined, moves only if the loop is known to run.
pub fn hoist_invariant_ops(rw: &mut Rewriter, op: For) {
    let always_runs = op.spans_at_least(rw, 1);
    let effects = memory_effects(rw, op);
    let body: Vec<Op> = op.body(rw).ops(rw).filter(|&nested| nested != op.terminator(rw)).collect();
    for candidate in body {
        let is_invariant = |nested: Op| {
            let is_available = |operand: &purlin_ir::Value| {
                !operand.is_defined_inside(rw, op.0) || operand.is_defined_inside(rw, candidate)
            };
            nested.operands(rw).iter().all(is_available)
                && match nested.cast::<Access>(rw).filter(|_| !nested.is::<Prefetch>(rw)) {
                    Some(access) => always_runs && is_undisturbed(rw, access, &effects),
                    None => {
                        (nested.dialect(rw) == "affine" && !nested.is::<Prefetch>(rw)) || is_effect_free(rw, nested)
                    }
                }
        };
        if candidate.walk(rw).all(is_invariant) && (always_runs || is_speculatable(rw, candidate)) {
            rw.move_op(candidate, Point::Before(op.0));
        }
    }
}

/// The effects of each op in a loop. An op whose effects are unknown may read and write the memrefs that it is given;
/// a registered one, such as a call, may also touch any other.
fn memory_effects(ir: &Ir, op: For) -> Vec<(Op, Effect)> {
    let assumed = |nested: Op| {
        let buffers =
            nested.operands(ir).iter().filter(|operand| operand.ty(ir).is_memref(ir)).map(|&buffer| Some(buffer));
        buffers
            .chain(nested.is_registered(ir).then_some(None))
            .map(|buffer| Effect::new(EffectKind::Write, buffer))
            .collect()
    };
    let of = |nested| {
        own_effects(ir, nested).unwrap_or_else(|| assumed(nested)).into_iter().map(move |effect| (nested, effect))
    };
    op.region(ir).walk(ir).filter(|nested| !nested.is::<Prefetch>(ir)).flat_map(of).collect()
}

fn is_undisturbed(ir: &Ir, access: Access, effects: &[(Op, Effect)]) -> bool {
    effects.iter().all(|&(other, effect)| {
        let commutes =
            effect.kind == EffectKind::Allocate || (effect.kind == EffectKind::Read && access.stored(ir).is_none());
        other == access.0
            || commutes
            || effect.value.is_some_and(|buffer| Overlap::of(ir, buffer, access.memref(ir)) != Overlap::Possible)
    })
}
