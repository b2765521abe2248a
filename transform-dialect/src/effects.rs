//! What transform ops do to handles and to the payload, stated as ordinary memory effects on two resources.
//!
//! Reading a handle is a `Read` of it; consuming it adds a `Free`; producing it is an `Allocate` and a `Write`.

use purlin_interfaces::EffectKind::{Allocate, Free, Read, Write};
use purlin_interfaces::{
    Callable, Effect, Effects, Function, MemoryEffects, PlainFunction, Resource, Side, own_effects,
};
use purlin_ir::{Attr, Context, Ir, Op, Rewriter, SymbolTables, Value};

use crate::Transform;
use crate::ops::*;

/// The mark of an argument that a named sequence only reads.
pub(crate) const READONLY: &str = "transform.readonly";
/// The mark of an argument that a named sequence consumes.
pub(crate) const CONSUMED: &str = "transform.consumed";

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
    let of_child = |child| purlin_ir::with_stack(|| own_effects(ir, child));
    let inside: Vec<Effect> = op.region(ir, 0).ops(ir).filter_map(of_child).flatten().collect();
    let is_consumed = |position| arguments.get(position).is_some_and(|&argument| inside.contains(&freed(argument)));
    let mut all = effects(ir, op, is_consumed, Payload::Untouched);
    for &effect in &inside {
        if effect.value.is_none_or(|handle| !handle.is_defined_inside(ir, op)) && !all.contains(&effect) {
            all.push(effect);
        }
    }
    all
}

fn effects_of_callee(ir: &Ir, op: Op) -> Effects {
    let callee =
        SymbolTables::default().resolve(ir, op, Include(op).target(ir)).and_then(|callee| Function::of(ir, callee));
    let is_consumed = |position| callee.is_some_and(|callee| is_marked(ir, callee, position, CONSUMED));
    effects(ir, op, is_consumed, Payload::Modified)
}

/// Whether an argument of a named sequence has the attribute `mark`.
pub(crate) fn is_marked(ir: &Ir, sequence: Function, position: usize, mark: &str) -> bool {
    position < sequence.types(ir, Side::Arguments).len()
        && sequence.attrs(ir, Side::Arguments, position).get(ir, mark).is_some()
}

/// Marks each argument of each named sequence in `root` as its body treats it.
pub fn infer_effects(rw: &mut Rewriter, root: Op) {
    let sequences = root.walk(rw).filter(|op| op.is::<NamedSequence>(rw)).filter_map(|op| Function::of(rw, op));
    for sequence in sequences.filter(|sequence| sequence.body(rw).is_some()).collect::<Vec<_>>() {
        let mut entries = sequence.entries(rw, Side::Arguments);
        for ((_, attrs), &argument) in entries.iter_mut().zip(sequence.arguments(rw)) {
            let mark = (rw.name(if is_consumed(rw, argument) { CONSUMED } else { READONLY }), Attr::UNIT);
            let old = attrs.as_dictionary(rw).unwrap_or_default().iter().copied();
            let kept = old.filter(|(name, _)| ![CONSUMED, READONLY].contains(&name.as_str(rw)));
            *attrs = Attr::dictionary(rw, kept.chain([mark]));
        }
        sequence.set_entries(rw, Side::Arguments, &entries);
    }
}

fn freed(handle: Value) -> Effect {
    Effect { kind: Free, value: Some(handle), resource: HANDLE_MAPPING }
}

/// Whether `op` consumes `handle`, which then stands for nothing.
pub fn consumes(ir: &Ir, op: Op, handle: Value) -> bool {
    own_effects(ir, op).is_some_and(|effects| effects.contains(&freed(handle)))
}

/// Whether `op` may change the payload.
pub fn modifies_payload(ir: &Ir, op: Op) -> bool {
    own_effects(ir, op).is_none_or(|effects| effects.iter().any(|it| it.kind == Write && it.resource == PAYLOAD))
}

/// Whether any user consumes `handle`.
pub(crate) fn is_consumed(ir: &Ir, handle: Value) -> bool {
    handle.users(ir).any(|user| consumes(ir, user, handle))
}

/// Whether `op` can be a step of a script.
pub fn is_transform_op(ir: &Ir, op: Op) -> bool {
    op.model::<dyn Transform>(ir).is_some() || op.is::<Yield>(ir)
}
