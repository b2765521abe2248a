//! What an op does besides computing its results.

use purlin_ir::{Context, Interface, Ir, Op, OpDef, Result, Traits, Value, Visit, did_you_mean, ensure};
use smallvec::SmallVec;

/// What happens to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    /// It is read.
    Read,
    /// It is changed.
    Write,
    /// It comes into being.
    Allocate,
    /// It ends.
    Free,
}

/// A named kind of memory. Effects on different resources never interfere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resource(pub &'static str);

impl Resource {
    /// The heap, globals, and the world outside.
    pub const DEFAULT: Resource = Resource("default");
    /// Stack allocations, which end with their scope. Only their `Allocate` effect names this resource.
    pub const STACK: Resource = Resource("stack");
}

/// One effect of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    /// What happens.
    pub kind: EffectKind,
    /// The value that it happens to; `None` for anything in the resource.
    pub value: Option<Value>,
    /// The kind of memory.
    pub resource: Resource,
}

impl Effect {
    /// An effect on the default resource.
    pub fn new(kind: EffectKind, value: impl Into<Option<Value>>) -> Self {
        Self { kind, value: value.into(), resource: Resource::DEFAULT }
    }
}

/// A short list of effects.
pub type Effects = SmallVec<[Effect; 4]>;

/// The effects of an op itself. An op with no model and with neither [`Traits::NO_EFFECTS`] nor
/// [`Traits::RECURSIVE_EFFECTS`] may do anything.
///
/// [`EffectsOn`] and any `fn(&Ir, Op) -> Effects` are models.
pub trait MemoryEffects: Sync {
    /// The effects, without those of nested ops.
    fn effects(&self, ir: &Ir, op: Op) -> Effects;

    /// Fails if the model names a part that the op lacks. It is asked when the model is attached.
    fn check_names(&self, _def: &OpDef) -> Result {
        Ok(())
    }
}

impl Interface for dyn MemoryEffects {
    const NAME: &'static str = "MemoryEffects";

    fn attached(model: &'static Self, _: &mut Context, def: &'static OpDef) -> Result {
        model.check_names(def)
    }
}

impl<F: Fn(&Ir, Op) -> Effects + Sync> MemoryEffects for F {
    fn effects(&self, ir: &Ir, op: Op) -> Effects {
        self(ir, op)
    }
}

/// Effects on declared operands and results, by name: `&EffectsOn(&[(Read, "source"), (Write, "target")])`.
/// The empty name stands for any memory.
pub struct EffectsOn(pub &'static [(EffectKind, &'static str)]);

impl MemoryEffects for EffectsOn {
    fn check_names(&self, def: &OpDef) -> Result {
        let declared = || def.signature.operands.iter().chain(def.signature.results).map(|value| value.name);
        for &(_, name) in self.0 {
            let is_known = name.is_empty() || declared().any(|declared| declared == name);
            ensure!(is_known, "names '{name}', which is no operand or result{}", did_you_mean(name, declared()));
        }
        Ok(())
    }

    fn effects(&self, ir: &Ir, op: Op) -> Effects {
        let (signature, mut effects) = (op.def(ir).signature, Effects::new());
        for &(kind, name) in self.0 {
            let operand =
                signature.operands.iter().position(|def| def.name == name).map(|group| op.operand_group(ir, group));
            let result =
                || signature.results.iter().position(|def| def.name == name).map(|group| op.result_group(ir, group));
            match operand.or_else(result) {
                Some(values) => effects.extend(values.iter().map(|value| Effect::new(kind, *value))),
                None => effects.push(Effect::new(kind, None)),
            }
        }
        effects
    }
}

/// The effects of the op itself; `None` if they are unknown.
#[inline]
pub fn own_effects(ir: &Ir, op: Op) -> Option<Effects> {
    if op.has(ir, Traits::NO_EFFECTS) {
        return Some(Effects::new());
    }
    let modelled = op.model::<dyn MemoryEffects>(ir).map(|model| model.effects(ir, op));
    modelled.or_else(|| op.has(ir, Traits::RECURSIVE_EFFECTS).then(Effects::new))
}

/// Where the op that defines a value allocates it: on the heap, which is [`Resource::DEFAULT`], or on the stack.
pub fn allocated_in(ir: &Ir, value: Value) -> Option<Resource> {
    let effects = own_effects(ir, value.defining_op(ir)?)?;
    let allocation =
        effects.iter().find(|effect| effect.kind == EffectKind::Allocate && effect.value == Some(value))?;
    Some(allocation.resource).filter(|resource| [Resource::DEFAULT, Resource::STACK].contains(resource))
}

/// Whether `holds` for `op`, and for the ops in its regions for as long as they have the trait `recursive`.
pub(crate) fn all_through(ir: &Ir, op: Op, recursive: Traits, mut holds: impl FnMut(Op) -> bool) -> bool {
    let mut walk = op.visit(ir);
    while let Some(visit) = walk.next() {
        match visit {
            Visit::Enter(nested) if !holds(nested) => return false,
            Visit::Enter(nested) if !nested.has(ir, recursive) => walk.skip_regions(),
            _ => {}
        }
    }
    true
}

/// Whether all effects of the op, nested ones included, are known and pass a test.
pub fn all_effects(ir: &Ir, op: Op, mut test: impl FnMut(Op, Effect) -> bool) -> bool {
    all_through(ir, op, Traits::RECURSIVE_EFFECTS, |nested| {
        own_effects(ir, nested).is_some_and(|effects| effects.into_iter().all(|effect| test(nested, effect)))
    })
}

/// The effects of the op, nested ones included; `None` if any are unknown.
pub fn effects(ir: &Ir, op: Op) -> Option<Effects> {
    let mut all = Effects::new();
    let known = all_effects(ir, op, |_, effect| {
        all.push(effect);
        true
    });
    known.then_some(all)
}

/// Whether the op is known to touch no memory.
pub fn is_effect_free(ir: &Ir, op: Op) -> bool {
    all_effects(ir, op, |_, _| false)
}

/// Whether the op could be erased if its results were unused: it only reads, or allocates its own results.
pub fn is_removable(ir: &Ir, op: Op) -> bool {
    !op.might_have(ir, Traits::TERMINATOR)
        && !op.has(ir, Traits::SYMBOL)
        && all_effects(ir, op, |owner, effect| {
            let is_own = || effect.value.is_some_and(|value| value.defining_op(ir) == Some(owner));
            effect.kind == EffectKind::Read || is_own()
        })
}

/// Whether the op can be erased as it stands.
#[inline]
pub fn is_trivially_dead(ir: &Ir, op: Op) -> bool {
    op.is_unused(ir) && is_removable(ir, op)
}
