//! The context: what all modules of one compiler share.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::entity::entity;
use crate::intern::Interner;
use crate::output::Sink;
use crate::registry::Registry;
use crate::source::Source;
use crate::{Attr, AttrData, Entity, Resource, ResourceSlot, Type, TypeData};

entity! {
    /// An interned string: the name of an op, an attribute or a symbol.
    Name
}

impl Name {
    /// The text of the name.
    #[inline]
    pub fn as_str(self, ctx: &Context) -> &str {
        ctx.names.get(self.index())
    }
}

/// Interned types, attributes and names, source files, and the registered dialects.
///
/// Registration takes `&mut self`. Everything else takes `&self`, from any thread.
pub struct Context {
    names: Interner<Box<str>>,
    pub(crate) types: Interner<TypeData>,
    pub(crate) attrs: Interner<AttrData>,
    pub(crate) sources: boxcar::Vec<Source>,
    pub(crate) resources: boxcar::Vec<ResourceSlot>,
    /// The parameters of each named type that is defined, as an array.
    pub(crate) bodies: std::sync::Mutex<rustc_hash::FxHashMap<Type, Attr>>,
    distinct_ids: AtomicU64,
    pub(crate) registry: Registry,
    pub(crate) sink: Option<Box<Sink>>,
    /// Whether ops, types and attributes of unknown dialects pass through instead of being errors.
    pub allow_unregistered_dialects: bool,
    /// Whether large modules are worked on by several threads, with the `threads` feature. It starts out on.
    pub use_threads: bool,
    /// The user's promise that memref arguments overlap neither each other nor themselves.
    pub assume_no_overlap: bool,
    /// The user's promise that arithmetic on indices never wraps.
    pub assume_no_index_wrap: bool,
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl Context {
    /// A context that knows only the builtin dialect.
    pub fn new() -> Self {
        let mut ctx = Self {
            names: Interner::default(),
            types: Interner::default(),
            attrs: Interner::default(),
            sources: boxcar::Vec::new(),
            resources: boxcar::Vec::new(),
            bodies: Default::default(),
            distinct_ids: AtomicU64::new(0),
            registry: Registry::default(),
            sink: None,
            allow_unregistered_dialects: false,
            use_threads: true,
            assume_no_overlap: false,
            assume_no_index_wrap: false,
        };
        Type::intern_constants(&ctx);
        Attr::intern_constants(&ctx);
        crate::builtin::register(&mut ctx);
        ctx
    }

    /// Interns a name.
    pub fn name(&self, text: &str) -> Name {
        Name::at(self.names.intern::<_, str>(text, Box::from))
    }

    /// Interns a type.
    pub fn intern_type(&self, data: TypeData) -> Type {
        Type::at(self.types.intern(data, |data| data))
    }

    /// Interns an attribute. Prefer the constructors of [`Attr`], which keep each kind's invariant.
    pub fn intern_attr(&self, data: AttrData) -> Attr {
        Attr::at(self.attrs.intern(data, |data| data))
    }

    /// A `distinct` attribute that equals no other.
    pub fn new_distinct(&self, value: Attr) -> Attr {
        self.intern_attr(AttrData::Distinct { id: self.distinct_ids.fetch_add(1, Ordering::Relaxed), value })
    }

    /// A resource that has no data yet.
    pub fn new_resource(&self, name: Name) -> Resource {
        Resource::at(self.resources.push(ResourceSlot::new(name)))
    }
}
