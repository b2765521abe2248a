//! What transform ops do to handles and to the payload, stated as ordinary memory effects on two resources.
//!
//! Reading a handle is a `Read` of it; consuming it adds a `Free`; producing it is an `Allocate` and a `Write`.

use purlin_interfaces::EffectKind::{Allocate, Free, Read, Write};
use purlin_interfaces::{
    Callable, Effect, Effects, Function, MemoryEffects, PlainFunction, Resource, Side, own_effects,
};
use purlin_ir::{Context, Ir, Op, SymbolTables, Value};

use crate::ops::*;

/// Which payload entities each handle stands for.
pub const HANDLE_MAPPING: Resource = Resource("transform.mapping");
/// The IR that the script transforms.
pub const PAYLOAD: Resource = Resource("transform.payload_ir");

/// What an op does to the payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Payload {
    /// Nothing.
    Untouched,
    /// It looks at it.
    Read,
    /// It changes it.
    Modified,
}

/// The model of [`MemoryEffects`] for an op that reads its operands and produces its results.
#[derive(Clone, Copy, Debug)]
pub struct HandleEffects {
    /// How many leading operands it consumes as well.
    pub consumed: usize,
    /// What it does to the payload.
    pub payload: Payload,
    /// Whether it writes to the outside world.
    pub prints: bool,
}

pub(crate) const READS_HANDLES: HandleEffects =
    HandleEffects { consumed: 0, payload: Payload::Untouched, prints: false };
pub(crate) const READS: HandleEffects = HandleEffects { payload: Payload::Read, ..READS_HANDLES };
pub(crate) const REPORTS: HandleEffects = HandleEffects { prints: true, ..READS };
pub(crate) const MODIFIES: HandleEffects = HandleEffects { payload: Payload::Modified, ..READS_HANDLES };
pub(crate) const CONSUMES_FIRST: HandleEffects = HandleEffects { consumed: 1, ..MODIFIES };

pub(crate) fn register(ctx: &mut Context) {
    for def in ALL.into_iter().flatten() {
        if let Some(effects) = def.row::<HandleEffects>() {
            ctx.attach_to::<dyn MemoryEffects>(&[def], effects);
        }
    }
    ctx.attach_to::<dyn MemoryEffects>(&[Sequence::DEF, Foreach::DEF], &effects_of_body);
    ctx.attach::<dyn MemoryEffects, Include>(&effects_of_callee);
    ctx.attach::<dyn Callable, NamedSequence>(&PlainFunction);
}

fn effects(ir: &Ir, op: Op, is_consumed: impl Fn(usize) -> bool, payload: Payload) -> Effects {
    let on_handle = |kind, handle| Effect { resource: HANDLE_MAPPING, ..Effect::new(kind, handle) };
    let mut effects = Effects::new();
    for (position, &operand) in op.operands(ir).iter().enumerate() {
        effects.push(on_handle(Read, operand));
        effects.extend(is_consumed(position).then(|| on_handle(Free, operand)));
    }
    effects.extend(op.results(ir).iter().flat_map(|&result| [on_handle(Allocate, result), on_handle(Write, result)]));
    effects.extend([Read, Write][..payload as usize].iter().map(|&kind| Effect {
        kind,
        value: None,
        resource: PAYLOAD,
    }));
    effects
}

impl MemoryEffects for HandleEffects {
    fn effects(&self, ir: &Ir, op: Op) -> Effects {
        let mut all = effects(ir, op, |position| position < self.consumed, self.payload);
        all.extend(self.prints.then(|| Effect::new(Write, None)));
        all
    }
}

/// An op with a body does to each operand what the body does to the argument that stands for it, and does to
/// everything from outside what the body does.
fn effects_of_body(ir: &Ir, op: Op) -> Effects {
    let arguments = op.region(ir, 0).arguments(ir);
    let mut all = effects(
        ir,
        op,
        |position| arguments.get(position).is_some_and(|&argument| is_consumed(ir, argument)),
        Payload::Untouched,
    );
    for effect in op.region(ir, 0).ops(ir).filter_map(|child| own_effects(ir, child)).flatten() {
        if effect.value.is_none_or(|handle| !handle.is_defined_inside(ir, op)) && !all.contains(&effect) {
            all.push(effect);
        }
    }
    all
}

fn effects_of_callee(ir: &Ir, op: Op) -> Effects {
    let callee =
        SymbolTables::default().resolve(ir, op, Include(op).target(ir)).and_then(|callee| Function::of(ir, callee));
    let is_consumed = |position| callee.is_some_and(|callee| is_marked(ir, callee, position, "transform.consumed"));
    effects(ir, op, is_consumed, Payload::Modified)
}

/// Whether an argument of a named sequence has the attribute `mark`.
pub(crate) fn is_marked(ir: &Ir, sequence: Function, position: usize, mark: &str) -> bool {
    position < sequence.types(ir, Side::Arguments).len()
        && sequence.attrs(ir, Side::Arguments, position).get(ir, mark).is_some()
}

/// Whether `op` consumes `handle`, which then stands for nothing.
pub fn consumes(ir: &Ir, op: Op, handle: Value) -> bool {
    let freed = Effect { kind: Free, value: Some(handle), resource: HANDLE_MAPPING };
    own_effects(ir, op).is_some_and(|effects| effects.contains(&freed))
}

/// Whether any user consumes `handle`.
pub(crate) fn is_consumed(ir: &Ir, handle: Value) -> bool {
    handle.users(ir).any(|user| consumes(ir, user, handle))
}

/// Whether `op` can be a step of a script.
pub fn is_transform_op(ir: &Ir, op: Op) -> bool {
    op.dialect(ir) == "transform" && op.model::<dyn MemoryEffects>(ir).is_some()
}
