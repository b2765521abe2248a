//! Interfaces, and the models that implement them for kinds of op.

use std::any::TypeId;
use std::hash::BuildHasher;
use std::panic::Location;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{
    Attr, AttrData, Context, Entity, Ir, Op, OpDef, OpKind, OpView, ParametricDef, Result, Traits, Type, TypeData,
};

/// Makes a trait an interface of ops, types or attributes: `impl Interface for dyn LoopLike`. The trait needs `Sync` as a supertrait.
#[doc(alias = "OpInterface")]
pub trait Interface: Sync + 'static {
    /// What messages call the interface.
    const NAME: &'static str;

    /// What the verifier checks of each op that has a model, after the op's own checks and its regions.
    const VERIFY: Option<Verifier> = None;

    /// Runs when a model becomes an op's. It fails if the model names a part that the op lacks.
    fn attached(_model: &'static Self, _ctx: &mut Context, _def: &'static OpDef) -> Result {
        Ok(())
    }
}

pub(crate) type Verifier = fn(&Ir, Op) -> Result;

/// Of two models for one op, the stronger one counts, whichever came first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    ByTraits,
    Attached,
    Replacement,
}

/// How a model came to be attached. The place in the code tells a repeated call from a rival model.
#[derive(Clone, Copy)]
struct Claim {
    strength: Strength,
    made_at: &'static Location<'static>,
}

/// One interface's model for each kind of op.
struct Models<I: ?Sized + 'static> {
    by_kind: Vec<Option<&'static I>>,
    claims: Vec<Option<Claim>>,
}

impl<I: ?Sized> Default for Models<I> {
    fn default() -> Self {
        Self { by_kind: Vec::new(), claims: Vec::new() }
    }
}

type Attach = Arc<dyn Fn(&mut Context, &'static OpDef) + Send + Sync>;

/// The models of ops that may still be registered.
#[derive(Default)]
pub(crate) struct WaitingModels {
    for_op: Vec<(&'static OpDef, Attach)>,
    for_traits: Vec<(Traits, Attach)>,
}

/// One of 64 bits, which the compiler works out. Several interfaces may share it.
#[inline(always)]
fn interface_bit<I: Interface + ?Sized>() -> u64 {
    1 << (FxBuildHasher.hash_one(TypeId::of::<I>()) % 64)
}

/// Models. One whose op is not registered yet waits for it, and two for one op are an error of [`Context::check`].
impl Context {
    /// Attaches a model to an op or to a whole family: `ctx.attach::<dyn LoopLike, For>(&ForModel)`.
    #[track_caller]
    #[doc(alias = "attachInterface")]
    pub fn attach<I: Interface + ?Sized, V: OpView>(&mut self, model: &'static I) {
        self.attach_to(V::DEFS, model);
    }

    /// Attaches a model to each of these ops.
    #[track_caller]
    pub fn attach_to<I: Interface + ?Sized>(&mut self, defs: &[&'static OpDef], model: &'static I) {
        self.claim_all(defs, model, Claim { strength: Strength::Attached, made_at: Location::caller() });
    }

    /// Gives these ops a model in place of the one that is attached to them, before or after this call.
    #[track_caller]
    pub fn replace_model<I: Interface + ?Sized>(&mut self, defs: &[&'static OpDef], model: &'static I) {
        self.claim_all(defs, model, Claim { strength: Strength::Replacement, made_at: Location::caller() });
    }

    /// Gives a model to every op, now or later, that has these traits and no model of its own.
    #[track_caller]
    pub fn attach_by_traits<I: Interface + ?Sized>(&mut self, traits: Traits, model: &'static I) {
        let claim = Claim { strength: Strength::ByTraits, made_at: Location::caller() };
        let known: Vec<_> = self.op_defs().filter(|def| def.traits.contains(traits)).collect();
        self.claim_all(&known, model, claim);
        self.registry.waiting.for_traits.push((traits, Arc::new(move |ctx, def| ctx.claim_all(&[def], model, claim))));
    }

    fn claim_all<I: Interface + ?Sized>(&mut self, defs: &[&'static OpDef], model: &'static I, claim: Claim) {
        let mut models = std::mem::take(self.extension_mut::<Models<I>>());
        models.by_kind.resize(self.registry.kinds.len(), None);
        models.claims.resize(self.registry.kinds.len(), None);
        for &def in defs {
            let Some(kind) = self.kind_of(def) else {
                let attach: Attach = Arc::new(move |ctx, def| ctx.claim_all(&[def], model, claim));
                self.registry.waiting.for_op.push((def, attach));
                continue;
            };
            let earlier = models.claims[kind.index()];
            if !self.wins(claim, earlier, I::NAME, def) {
                continue;
            }
            models.by_kind[kind.index()] = Some(model);
            models.claims[kind.index()] = Some(claim);
            if earlier.is_none() {
                let info = &mut self.registry.kinds[kind.index()];
                info.interface_verifiers.extend(I::VERIFY);
                info.interface_bits |= interface_bit::<I>();
            }
            if let Err(error) = I::attached(model, self, def) {
                let (interface, op, place) = (I::NAME, def.name, claim.made_at);
                let message = format!("the model of {interface} for '{op}', attached at {place}, {}", error.message);
                self.registry.mistakes.push(message);
            }
        }
        *self.extension_mut() = models;
    }

    fn wins(&mut self, claim: Claim, earlier: Option<Claim>, interface: &str, def: &OpDef) -> bool {
        let Some(earlier) = earlier else { return true };
        if earlier.strength != claim.strength {
            return earlier.strength < claim.strength;
        }
        if earlier.made_at != claim.made_at {
            let [first, second] = [earlier.made_at.min(claim.made_at), earlier.made_at.max(claim.made_at)];
            self.registry.mistakes.push(format!(
                "'{}' has two models of {interface}, attached at {first} and at {second}; \
                 to override one, use Context::replace_model",
                def.name
            ));
        }
        true
    }

    /// Called for an op that has just been registered.
    pub(crate) fn attach_waiting_models(&mut self, def: &'static OpDef) {
        let waiting = &mut self.registry.waiting;
        let own = waiting.for_op.extract_if(.., |(awaited, _)| *awaited == def).map(|(_, attach)| attach);
        let by_traits = waiting.for_traits.iter().filter(|(traits, _)| def.traits.contains(*traits));
        let ready: Vec<Attach> = own.chain(by_traits.map(|(_, attach)| attach.clone())).collect();
        for attach in ready {
            attach(self, def);
        }
    }

    /// The model of an interface for a kind of op.
    #[inline(always)]
    pub fn model_of<I: Interface + ?Sized>(&self, kind: OpKind) -> Option<&'static I> {
        if self.kind_info(kind).interface_bits & interface_bit::<I>() == 0 { None } else { self.attached_model(kind) }
    }

    #[inline(never)]
    fn attached_model<I: Interface + ?Sized>(&self, kind: OpKind) -> Option<&'static I> {
        *self.extension::<Models<I>>()?.by_kind.get(kind.index())?
    }

    /// Makes a model that extends another interface the op's model of that one too. This is for
    /// [`Interface::attached`], and replaces what an earlier call gave.
    pub fn attach_implied<I: Interface + ?Sized>(&mut self, def: &'static OpDef, model: &'static I) {
        self.attach_to(&[def], model);
    }
}

/// One interface's model for each kind of type and attribute that has one.
struct DefModels<I: ?Sized + 'static>(FxHashMap<&'static ParametricDef, (&'static I, &'static Location<'static>)>);

impl<I: ?Sized> Default for DefModels<I> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

/// Models of types and attributes.
impl Context {
    /// Attaches a model to a dialect's type or attribute: `ctx.attach_to_def::<dyn Layout>(Ring::DEF, &RingLayout)`.
    #[track_caller]
    pub fn attach_to_def<I: Interface + ?Sized>(&mut self, def: &'static ParametricDef, model: &'static I) {
        let made_at = Location::caller();
        let earlier = self.extension_mut::<DefModels<I>>().0.insert(def, (model, made_at));
        if earlier.is_some_and(|(_, earlier)| earlier != made_at) {
            self.registry.mistakes.push(format!("'{}' has two models of {}", def.name, I::NAME));
        }
    }

    fn model_of_def<I: Interface + ?Sized>(&self, def: &ParametricDef) -> Option<&'static I> {
        self.extension::<DefModels<I>>()?.0.get(def).map(|(model, _)| *model)
    }
}

impl Type {
    /// The model of an interface for a dialect's type.
    pub fn model<I: Interface + ?Sized>(self, ctx: &Context) -> Option<&'static I> {
        if let TypeData::Dialect { def, .. } = self.data(ctx) { ctx.model_of_def(def) } else { None }
    }
}

impl Attr {
    /// The model of an interface for a dialect's attribute.
    pub fn model<I: Interface + ?Sized>(self, ctx: &Context) -> Option<&'static I> {
        if let AttrData::Dialect { def, .. } = self.data(ctx) { ctx.model_of_def(def) } else { None }
    }
}
