//! What a buffer may become, and what may happen to it there.

use purlin_interfaces::{EffectKind, own_effects};
use purlin_ir::{Ir, Op, Use, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edges::all_flows;

pub(super) struct Aliases {
    passed: FxHashMap<Use, Values>,
}

impl Aliases {
    pub fn new(ir: &Ir, root: Op) -> Self {
        let mut passed = FxHashMap::<Use, Values>::default();
        all_flows(ir, root).for_each(|(operand, target)| passed.entry(operand).or_default().push(target));
        Self { passed }
    }

    /// The buffer and every value that may be it or a view of it, found as they are asked for.
    /// The search does not go on from a value that `follow` rejects.
    pub fn of<'a>(
        &'a self,
        ir: &'a Ir,
        buffer: Value,
        follow: impl Fn(Value) -> bool + 'a,
    ) -> impl Iterator<Item = Value> + 'a {
        let (mut seen, mut pending) = (FxHashSet::from_iter([buffer]), vec![buffer]);
        std::iter::from_fn(move || {
            let value = pending.pop()?;
            for operand in value.uses(ir).filter(|_| follow(value)) {
                let user = operand.user(ir);
                let is_new = own_effects(ir, user)
                    .is_some_and(|all| all.iter().any(|effect| effect.kind == EffectKind::Allocate));
                let derived =
                    self.passed.get(&operand).map_or(if is_new { &[] } else { user.results(ir) }, |targets| targets);
                let shaped = derived.iter().filter(|next| next.ty(ir).is_memref(ir) || next.ty(ir).is_tensor(ir));
                pending.extend(shaped.filter(|next| seen.insert(**next)));
            }
            Some(value)
        })
    }
}

/// Whether the op frees its operand.
pub(super) fn is_free(ir: &Ir, operand: Use) -> bool {
    let frees =
        |effect: &purlin_interfaces::Effect| effect.kind == EffectKind::Free && effect.value == Some(operand.value(ir));
    let user = operand.user(ir);
    user.is::<purlin_bufferization_ops::Dealloc>(ir)
        || own_effects(ir, user).is_some_and(|effects| effects.iter().any(frees))
}

/// Whether the op stores its operand's descriptor in memory.
pub(super) fn is_stored(ir: &Ir, operand: Use) -> bool {
    let (user, ty) = (operand.user(ir), operand.value(ir).ty(ir));
    user.operands(ir).iter().any(|other| other.ty(ir) != ty && other.ty(ir).element(ir) == ty)
}
