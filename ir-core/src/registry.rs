//! What dialects add to a context: ops, types, attributes and passes.

use std::any::{Any, TypeId};
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::model::{Verifier, WaitingModels};
use crate::pass::PassDef;
use crate::{
    Attr, Context, Diagnostic, Entity, EnumDef, Ir, Name, NamedAttr, Op, OpDef, ParametricDef, Result, UNREGISTERED,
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

pub(crate) struct KindInfo {
    pub def: &'static OpDef,
    pub name: Name,
    pub property_names: SmallVec<[Name; 4]>,
    pub defaults: SmallVec<[Option<Attr>; 4]>,
    pub interface_verifiers: SmallVec<[Verifier; 2]>,
    /// A bit for each model's interface. Most questions are to ops that have no model, and end here.
    pub interface_bits: u64,
}

#[derive(Default)]
pub(crate) struct Registry {
    dialects: BTreeSet<&'static str>,
    open_dialects: Vec<&'static str>,
    pub kinds: Vec<KindInfo>,
    kinds_by_def: FxHashMap<&'static OpDef, OpKind>,
    ops_by_name: FxHashMap<&'static str, &'static OpDef>,
    types: FxHashMap<&'static str, &'static ParametricDef>,
    attrs: FxHashMap<&'static str, &'static ParametricDef>,
    enums: FxHashMap<&'static str, &'static EnumDef>,
    /// Each interface's models, and whatever else a layer keeps per context.
    extensions: FxHashMap<TypeId, Box<dyn Any + Send + Sync>>,
    passes: Vec<&'static PassDef>,
    attr_checks: Vec<(&'static str, AttrCheck)>,
    pub waiting: WaitingModels,
    requirements: Vec<fn(&Context) -> Result>,
    /// A message for each thing that was registered twice, or that does not fit its op.
    pub mistakes: Vec<String>,
}

impl Registry {
    fn note_duplicate<T>(&mut self, what: &str, name: &str, old: Option<&T>, new: &T) {
        if old.is_some_and(|old| !std::ptr::eq(old, new)) {
            self.mistakes.push(format!("two different {what} are registered as '{name}'"));
        }
    }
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

/// Registration, in any order. Registering the same thing again changes nothing.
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
                let old = registry.ops_by_name.insert(def.name, def);
                registry.note_duplicate("ops", def.name, old, def);
            }
            self.attach_waiting_models(def);
        }
    }

    /// Adds a dialect's type.
    pub fn register_type(&mut self, def: &'static ParametricDef) {
        let old = self.registry.types.insert(def.name, def);
        self.registry.note_duplicate("types", def.name, old, def);
    }

    /// Adds a dialect's attribute.
    pub fn register_attr(&mut self, def: &'static ParametricDef) {
        let old = self.registry.attrs.insert(def.name, def);
        self.registry.note_duplicate("attributes", def.name, old, def);
    }

    /// Has the verifier check each discardable attribute whose name starts with the dialect's.
    pub fn register_attr_check(&mut self, dialect: &'static str, check: AttrCheck) {
        self.registry.attr_checks.push((dialect, check));
    }

    /// Adds a dialect's enum attribute.
    pub fn register_enum(&mut self, def: &'static EnumDef) {
        let old = self.registry.enums.insert(def.name, def);
        self.registry.note_duplicate("attributes", def.name, old, def);
    }

    /// Makes a pass available to pipelines by its name.
    pub fn register_pass(&mut self, def: &'static PassDef) {
        match self.find_pass(def.name) {
            None => self.registry.passes.push(def),
            old => self.registry.note_duplicate("passes", def.name, old, def),
        }
    }

    /// Has [`Context::check`] ask for something that another crate must register, at any time before that.
    pub fn require(&mut self, requirement: fn(&Context) -> Result) {
        self.registry.requirements.push(requirement);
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

    /// Fails if something was registered twice or does not fit its op, or if what was [required](Context::require) is missing.
    /// A pipeline checks this before it runs.
    pub fn check(&self) -> Result {
        self.check_mistakes()?;
        self.registry.requirements.iter().try_for_each(|requirement| requirement(self))
    }

    pub(crate) fn check_mistakes(&self) -> Result {
        self.registry.mistakes.iter().min().map_or(Ok(()), |message| Err(Diagnostic::unlocated(message)))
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

    /// The check of a discardable attribute, and the attribute's name without its dialect.
    pub(crate) fn attr_check(&self, name: Name) -> Option<(AttrCheck, &str)> {
        let (prefix, rest) = name.as_str(self).split_once('.').filter(|(_, rest)| !rest.is_empty())?;
        self.registry.attr_checks.iter().find(|(dialect, _)| *dialect == prefix).map(|(_, check)| (*check, rest))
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
            if let Some((check, rest)) = ir.attr_check(name) {
                check(ir, self, host, rest, value)?;
            }
        }
        Ok(())
    }
}
