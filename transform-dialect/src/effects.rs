//! What transform ops do to handles and to the payload, stated as ordinary memory effects on resources of their own.
//!
//! Reading a handle is a `Read` of it; consuming it adds a `Free`; producing it is an `Allocate` and a `Write`.

use purlin_interfaces::EffectKind::{Allocate, Free, Read, Write};
use purlin_interfaces::{
    Callable, Effect, Effects, Function, MemoryEffects, Placement, PlainFunction, Resource, own_effects,
};
use purlin_ir::{Context, Ir, Op, SymbolTables, Use, Value, with_stack};

use crate::Transform;
use crate::marks::{CONSUMED, is_marked};
use crate::ops::*;

/// Which payload entities each handle stands for.
pub const HANDLE_MAPPING: Resource = Resource("transform.mapping");
/// The IR that the script transforms.
pub const PAYLOAD: Resource = Resource("transform.payload_ir");

/// Whether the script has failed so far.
const OUTCOME: Resource = Resource("transform.outcome");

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

/// How the payload of an op's results lies to that of its operands, which [`check_uses`](crate::check_uses) follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lineage {
    /// Anywhere.
    Unknown,
    /// The results hold the same items as the last operands, in order.
    Same,
    /// Each result holds some of the operand's items.
    Part,
    /// The result holds the items of all operands.
    Union,
    /// Each result's items are among the operand's, or inside those.
    Inside,
    /// The result's items are around the operand's.
    Around,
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
    /// Where the payload of its results is.
    pub lineage: Lineage,
}

impl HandleEffects {
    /// These effects, for an op whose results have this lineage.
    pub const fn giving(self, lineage: Lineage) -> Self {
        Self { lineage, ..self }
    }
}

/// The effects of an op that does not look at the payload.
pub const READS_HANDLES: HandleEffects =
    HandleEffects { consumed: 0, payload: Payload::Untouched, prints: false, lineage: Lineage::Unknown };
/// The effects of an op that navigates or matches.
pub const READS: HandleEffects = HandleEffects { payload: Payload::Read, ..READS_HANDLES };
/// The effects of an op that prints what it finds.
pub const REPORTS: HandleEffects = HandleEffects { prints: true, ..READS };
/// The effects of an op that changes the payload and leaves its targets in place.
pub const MODIFIES: HandleEffects = HandleEffects { payload: Payload::Modified, ..READS_HANDLES };
/// The effects of a function-style op, which takes its targets and gives new ops.
pub const CONSUMES_FIRST: HandleEffects = HandleEffects { consumed: 1, ..MODIFIES };

pub(crate) fn register(ctx: &mut Context) {
    for def in ALL.into_iter().flatten() {
        if let Some(effects) = def.row::<HandleEffects>() {
            ctx.attach_to::<dyn MemoryEffects>(&[def], effects);
        }
        if !def.signature.regions.is_empty() {
            ctx.attach_to::<dyn Placement>(&[def], &OnlySteps);
        }
    }
    let of_steps = &|ir: &Ir, op: Op| effects_of_steps(ir, op, &mut SymbolTables::default());
    ctx.attach_to::<dyn MemoryEffects>(&[Sequence::DEF, Foreach::DEF, Include::DEF], of_steps);
    ctx.attach::<dyn Callable, NamedSequence>(&PlainFunction);
}

struct OnlySteps;

impl Placement for OnlySteps {
    fn accepts_other_dialects(&self, _: &Ir, _: Op) -> bool {
        false
    }
}

fn effects(ir: &Ir, op: Op, mut is_consumed: impl FnMut(usize) -> bool, payload: Payload) -> Effects {
    let on_handle = |kind, handle| Effect { resource: HANDLE_MAPPING, ..Effect::new(kind, handle) };
    let mut effects = Effects::new();
    for (position, &operand) in op.operands(ir).iter().enumerate() {
        effects.push(on_handle(Read, operand));
        effects.extend(is_consumed(position).then(|| on_handle(Free, operand)));
    }
    effects.extend(op.results(ir).iter().flat_map(|&result| [on_handle(Allocate, result), on_handle(Write, result)]));
    let on_payload = |kind| Effect { resource: PAYLOAD, ..Effect::new(kind, None) };
    effects.extend((payload >= Payload::Read).then(|| on_payload(Read)));
    effects.extend((payload == Payload::Modified).then(|| on_payload(Write)));
    effects
}

impl MemoryEffects for HandleEffects {
    fn effects(&self, ir: &Ir, op: Op) -> Effects {
        let mut all = effects(ir, op, |position| position < self.consumed, self.payload);
        // A step that looks at the payload may fail, which ends its sequence: that is how a matcher says no.
        all.extend((self.payload >= Payload::Read).then(|| Effect { resource: OUTCOME, ..Effect::new(Write, None) }));
        all.extend(self.prints.then(|| Effect::new(Write, None)));
        all
    }
}

/// Whether an op does nothing but run other steps, whose effects are its own.
pub(crate) fn runs_steps(ir: &Ir, op: Op) -> bool {
    op.is::<Sequence>(ir) || op.is::<Foreach>(ir) || op.is::<Include>(ir)
}

/// An op with a body does to everything from outside what the body does. An include may do anything to the payload.
fn effects_of_steps(ir: &Ir, op: Op, symbols: &mut SymbolTables) -> Effects {
    let payload = if op.is::<Include>(ir) { Payload::Modified } else { Payload::Untouched };
    let mut all = effects(ir, op, |position| is_consumed(ir, op.operand_use(ir, position), symbols), payload);
    for child in op.blocks(ir).flat_map(|block| block.ops(ir)) {
        let inside = match runs_steps(ir, child) {
            true => with_stack(|| effects_of_steps(ir, child, symbols)),
            false => own_effects(ir, child).unwrap_or_default(),
        };
        for effect in inside {
            if effect.value.is_none_or(|handle| !handle.is_defined_inside(ir, op)) && !all.contains(&effect) {
                all.push(effect);
            }
        }
    }
    all
}

/// Whether an op consumes its operand, which then stands for nothing. One that runs steps does to an operand what
/// those do to the argument that stands for it.
#[doc(alias = "isHandleConsumed")]
pub fn is_consumed(ir: &Ir, operand: Use, symbols: &mut SymbolTables) -> bool {
    let (op, position) = (operand.user(ir), operand.position(ir));
    if let Some(effects) = op.def(ir).row::<HandleEffects>() {
        position < effects.consumed
    } else if let Some(include) = op.cast::<Include>(ir) {
        let callee = symbols.resolve(ir, op, include.target(ir)).and_then(|callee| Function::of(ir, callee));
        callee.is_some_and(|callee| is_marked(ir, callee, position, CONSUMED))
    } else if runs_steps(ir, op) {
        let argument = op.region(ir, 0).arguments(ir).get(position);
        argument.is_some_and(|&argument| with_stack(|| consumers(ir, argument, symbols).next().is_some()))
    } else {
        let freed = Effect { resource: HANDLE_MAPPING, ..Effect::new(Free, operand.value(ir)) };
        own_effects(ir, op).is_some_and(|effects| effects.contains(&freed))
    }
}

/// The ops that consume a handle.
pub fn consumers(ir: &Ir, handle: Value, symbols: &mut SymbolTables) -> impl Iterator<Item = Op> {
    handle.uses(ir).filter(|operand| is_consumed(ir, *operand, symbols)).map(|operand| operand.user(ir))
}

/// Whether the op itself, and not a step that it runs, may change the payload.
#[doc(alias = "doesModifyPayload")]
pub fn modifies_payload(ir: &Ir, op: Op) -> bool {
    let modifies = |effect: &Effect| effect.kind == Write && effect.resource == PAYLOAD;
    !runs_steps(ir, op) && own_effects(ir, op).is_none_or(|effects| effects.iter().any(modifies))
}

/// Whether the op itself, and not a step that it runs, may look at the payload.
#[doc(alias = "doesReadPayload")]
pub fn reads_payload(ir: &Ir, op: Op) -> bool {
    !runs_steps(ir, op) && own_effects(ir, op).is_none_or(|effects| effects.iter().any(|it| it.resource == PAYLOAD))
}

/// Whether `op` can be a step of a script.
pub(crate) fn is_transform_op(ir: &Ir, op: Op) -> bool {
    op.model::<dyn Transform>(ir).is_some() || op.is::<Yield>(ir)
}
