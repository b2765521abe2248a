//! What dialects add to a context: ops, types, attributes, models of interfaces, and passes.

use std::any::{Any, TypeId};
use std::collections::BTreeSet;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::pass::PassDef;
use crate::{
    Attr, Context, Entity, EnumDef, Ir, Name, NamedAttr, Op, OpDef, OpView, ParametricDef, Result, UNREGISTERED,
};

/// The number of an op declaration in one context, for tables with an entry per kind of op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OpKind(u16);

impl Entity for OpKind {
    #[inline]
    fn index(self) -> usize {
        self.0.into()
    }
}

/// Makes a trait an op interface: `impl Interface for dyn LoopLike`. The trait needs `Sync` as a supertrait.
pub trait Interface: Sync + 'static {
    /// What messages call the interface.
    const NAME: &'static str;

    /// What the verifier checks of each op that has a model, after the op's own checks and its regions.
    const VERIFY: Option<Verifier> = None;
}

type Verifier = fn(&Ir, Op) -> Result;
type Models<I> = Vec<Option<&'static I>>;

pub(crate) struct KindInfo {
    pub def: &'static OpDef,
    pub name: Name,
    pub property_names: SmallVec<[Name; 4]>,
    pub defaults: SmallVec<[Option<Attr>; 4]>,
    pub interface_verifiers: SmallVec<[Verifier; 2]>,
    /// The [`interface_bit`] of each model. Most questions are to ops that have no model, and end here.
    interface_bits: u64,
}

/// One of 64 bits, which the compiler works out. Several interfaces may share it.
#[inline(always)]
fn interface_bit<I: Interface + ?Sized>() -> u64 {
    1 << (FxBuildHasher.hash_one(TypeId::of::<I>()) % 64)
}

#[derive(Default)]
pub(crate) struct Registry {
    dialects: BTreeSet<&'static str>,
    open_dialects: Vec<&'static str>,
    kinds: Vec<KindInfo>,
    kinds_by_def: FxHashMap<&'static OpDef, OpKind>,
    ops_by_name: FxHashMap<&'static str, &'static OpDef>,
    types: FxHashMap<&'static str, &'static ParametricDef>,
    attrs: FxHashMap<&'static str, &'static ParametricDef>,
    enums: FxHashMap<&'static str, &'static EnumDef>,
    /// Each interface's [`Models`], and whatever else a layer keeps per context.
    extensions: FxHashMap<TypeId, Box<dyn Any + Send + Sync>>,
    passes: Vec<&'static PassDef>,
    attr_checks: Vec<(&'static str, AttrCheck)>,
}

/// What a discardable attribute is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttrHost {
    /// The op itself.
    Op,
    /// One of a function's arguments.
    Argument,
    /// One of a function's results.
    Result,
}

/// Checks an attribute of an op whose name has a dialect's prefix, given the name without that prefix.
pub type AttrCheck = fn(&Ir, Op, AttrHost, &str, Attr) -> Result;

/// Registration.
impl Context {
    /// Declares a dialect. Returns `false` if it is known already, so that `register` functions can stop early.
    pub fn register_dialect(&mut self, name: &'static str) -> bool {
        self.registry.dialects.insert(name)
    }

    /// Lets ops that a registered dialect does not declare pass through like those of an unknown dialect.
    pub fn allow_unknown_ops(&mut self, dialect: &'static str) {
        self.registry.open_dialects.push(dialect);
    }

    /// Adds op declarations, such as the `OPS` that [`ops!`](crate::ops) defines.
    pub fn register_ops(&mut self, defs: &[&'static OpDef]) {
        for &def in defs {
            if self.kind_of(def).is_some() {
                continue;
            }
            let properties = def.signature.properties.iter();
            let relative = self.registry.kinds.last().filter(|last| std::ptr::eq(last.def.signature, def.signature));
            let (property_names, defaults) = match relative {
                Some(relative) => (relative.property_names.clone(), relative.defaults.clone()),
                None => properties.map(|own| (self.name(own.name), own.default.map(|default| default(self)))).unzip(),
            };
            let info = KindInfo {
                def,
                name: self.name(def.name),
                property_names,
                defaults,
                interface_verifiers: SmallVec::new(),
                interface_bits: 0,
            };
            let registry = &mut self.registry;
            registry.kinds_by_def.insert(def, OpKind(registry.kinds.len().try_into().expect("too many kinds of op")));
            registry.kinds.push(info);
            if def != &UNREGISTERED {
                assert!(registry.ops_by_name.insert(def.name, def).is_none(), "'{}' is declared twice", def.name);
            }
        }
    }

    /// Adds a dialect's type.
    pub fn register_type(&mut self, def: &'static ParametricDef) {
        self.registry.types.insert(def.name, def);
    }

    /// Adds a dialect's attribute.
    pub fn register_attr(&mut self, def: &'static ParametricDef) {
        self.registry.attrs.insert(def.name, def);
    }

    /// Has the verifier check each discardable attribute whose name starts with the dialect's.
    pub fn register_attr_check(&mut self, dialect: &'static str, check: AttrCheck) {
        self.registry.attr_checks.push((dialect, check));
    }

    /// Adds a dialect's enum attribute.
    pub fn register_enum(&mut self, def: &'static EnumDef) {
        self.registry.enums.insert(def.name, def);
    }

    /// Makes a pass available to pipelines by its name.
    pub fn register_pass(&mut self, def: &'static PassDef) {
        if self.find_pass(def.name).is_none() {
            self.registry.passes.push(def);
        }
    }

    /// Attaches a model to an op or to a whole family: `ctx.attach::<dyn LoopLike, For>(&ForModel)`.
    /// A later model replaces an earlier one.
    pub fn attach<I: Interface + ?Sized, V: OpView>(&mut self, model: &'static I) {
        self.attach_to(V::DEFS, model);
    }

    /// Attaches a model to each of these ops, which must be registered.
    pub fn attach_to<I: Interface + ?Sized>(&mut self, defs: &[&'static OpDef], model: &'static I) {
        let mut models = std::mem::take(self.extension_mut::<Models<I>>());
        models.resize(self.registry.kinds.len(), None);
        for def in defs {
            let kind = self.kind_of(def).unwrap_or_else(|| panic!("register '{}' before its models", def.name)).index();
            if models[kind].replace(model).is_none() {
                self.registry.kinds[kind].interface_verifiers.extend(I::VERIFY);
                self.registry.kinds[kind].interface_bits |= interface_bit::<I>();
            }
        }
        *self.extension_mut() = models;
    }

    /// The context's one `T`, in which a layer keeps what dialects register with it.
    pub fn extension_mut<T: Any + Default + Send + Sync>(&mut self) -> &mut T {
        let entry = self.registry.extensions.entry(TypeId::of::<T>());
        entry.or_insert_with(|| Box::<T>::default()).downcast_mut().expect("keyed by type")
    }
}

/// Look-up.
impl Context {
    /// The context's one `T`, if [`Context::extension_mut`] has made it.
    #[inline]
    pub fn extension<T: Any>(&self) -> Option<&T> {
        self.registry.extensions.get(&TypeId::of::<T>())?.downcast_ref()
    }

    /// The model of an interface for a kind of op.
    #[inline(always)]
    pub fn model_of<I: Interface + ?Sized>(&self, kind: OpKind) -> Option<&'static I> {
        if self.kind_info(kind).interface_bits & interface_bit::<I>() == 0 { None } else { self.attached_model(kind) }
    }

    #[inline(never)]
    fn attached_model<I: Interface + ?Sized>(&self, kind: OpKind) -> Option<&'static I> {
        *self.extension::<Models<I>>()?.get(kind.index())?
    }

    /// The number of a registered declaration.
    #[inline]
    pub fn kind_of(&self, def: &OpDef) -> Option<OpKind> {
        self.registry.kinds_by_def.get(def).copied()
    }

    #[inline]
    pub(crate) fn kind_info(&self, kind: OpKind) -> &KindInfo {
        &self.registry.kinds[kind.index()]
    }

    /// Whether a dialect is registered.
    pub fn has_dialect(&self, name: &str) -> bool {
        self.registry.dialects.contains(name)
    }

    pub(crate) fn is_open_dialect(&self, name: &str) -> bool {
        self.registry.open_dialects.contains(&name)
    }

    /// The registered dialects, sorted.
    pub fn dialects(&self) -> impl Iterator<Item = &'static str> {
        self.registry.dialects.iter().copied()
    }

    /// The registered ops, in the order of registration.
    pub fn op_defs(&self) -> impl Iterator<Item = &'static OpDef> {
        self.registry.kinds.iter().map(|info| info.def).filter(|def| *def != &UNREGISTERED)
    }

    /// The registered passes, in the order of registration.
    pub fn passes(&self) -> &[&'static PassDef] {
        &self.registry.passes
    }

    /// An op by its full name.
    #[inline]
    pub fn find_op_def(&self, name: &str) -> Option<&'static OpDef> {
        self.registry.ops_by_name.get(name).copied()
    }

    /// A dialect's type by its full name.
    pub(crate) fn find_type_def(&self, name: &str) -> Option<&'static ParametricDef> {
        self.registry.types.get(name).copied()
    }

    /// A dialect's attribute by its full name.
    pub(crate) fn find_attr_def(&self, name: &str) -> Option<&'static ParametricDef> {
        self.registry.attrs.get(name).copied()
    }

    /// A dialect's enum attribute by its full name.
    pub(crate) fn find_enum_def(&self, name: &str) -> Option<&'static EnumDef> {
        self.registry.enums.get(name).copied()
    }

    /// A pass by its name.
    pub fn find_pass(&self, name: &str) -> Option<&'static PassDef> {
        self.registry.passes.iter().copied().find(|def| def.name == name)
    }
}

impl Op {
    /// Has their dialects check discardable attributes that are attached to the op, or to a part of it.
    pub fn verify_attrs(self, ir: &Ir, host: AttrHost, attrs: &[NamedAttr]) -> Result {
        for &(name, value) in attrs {
            let Some((prefix, rest)) = name.as_str(ir).split_once('.') else { continue };
            if let Some((_, check)) = ir.registry.attr_checks.iter().find(|(dialect, _)| *dialect == prefix) {
                check(ir, self, host, rest, value)?;
            }
        }
        Ok(())
    }
}
