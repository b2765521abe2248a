//! Whether two memrefs may share memory, judged by where they come from.

use petgraph::unionfind::UnionFind;
use purlin_interfaces::{Call, CallGraph, EffectKind, Function, Side, own_effects, view_source};
use purlin_ir::{Block, Ir, Name, Op, Traits, Value};
use purlin_memref as memref;
use rustc_hash::FxHashMap;

/// Where the memory behind a memref comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The caller passed it as this argument.
    Argument(Value),
    Global(Name),
    /// It was allocated as this value, or is an argument that is promised to be as good as that.
    Allocation(Value),
    /// It is that of this value, which may be any other's too.
    Unknown(Value),
}

/// Whether `buffer` is the result of an op that does nothing but allocate it.
pub(crate) fn is_allocation(ir: &Ir, buffer: Value) -> bool {
    let effects = buffer.defining_op(ir).and_then(|op| own_effects(ir, op));
    effects.is_some_and(|all| {
        !all.is_empty() && all.iter().all(|effect| effect.kind == EffectKind::Allocate && effect.value == Some(buffer))
    })
}

/// Whether `op` is in the entry block of a function, and so runs once for each call.
fn is_at_top(ir: &Ir, op: Op) -> bool {
    op.parent_block(ir).is_some_and(|block| starts_function(ir, block))
}

fn starts_function(ir: &Ir, block: Block) -> bool {
    block.is_entry(ir) && block.parent_op(ir).is_some_and(|op| op.has(ir, Traits::ISOLATED))
}

fn is_marked_distinct(ir: &Ir, buffer: Value) -> bool {
    let function = buffer
        .argument_of(ir)
        .filter(|block| block.is_entry(ir))
        .and_then(|block| Function::of(ir, block.parent_op(ir)?));
    function.is_some_and(|function| {
        function.attrs(ir, Side::Arguments, buffer.position(ir)).get(ir, "llvm.noalias").is_some()
    })
}

impl Origin {
    fn of(ir: &Ir, buffer: Value) -> Self {
        let views = std::iter::successors(Some(buffer), |&view| view_source(ir, view));
        let buffer = views.take(purlin_ir::MAX_NESTING).last().unwrap_or(buffer);
        match buffer.defined_by::<memref::GetGlobal>(ir) {
            Some(access) => Self::Global(access.name(ir)),
            None if is_marked_distinct(ir, buffer) => Self::Allocation(buffer),
            None if buffer.argument_of(ir).is_some_and(|block| starts_function(ir, block)) => Self::Argument(buffer),
            None if is_allocation(ir, buffer) => Self::Allocation(buffer),
            None => Self::Unknown(buffer),
        }
    }
}

/// The ops through which a value that is no view of an allocation can come to refer to it.
fn escapes(ir: &Ir, allocation: Value) -> Vec<Op> {
    let (mut found, mut pending) = (Vec::new(), vec![allocation]);
    while let Some(buffer) = pending.pop() {
        for user in buffer.users(ir) {
            let count = pending.len();
            pending.extend(user.results(ir).iter().filter(|&&result| view_source(ir, result) == Some(buffer)));
            let returns = user.has(ir, Traits::RETURN_LIKE)
                && user.parent_op(ir).is_some_and(|parent| parent.has(ir, Traits::ISOLATED));
            if pending.len() == count && !returns && !only_accesses(ir, user, buffer) {
                found.push(user);
            }
        }
    }
    found
}

fn only_accesses(ir: &Ir, user: Op, buffer: Value) -> bool {
    let may_store_it = user.operands(ir).iter().any(|other| *other != buffer && other.ty(ir).element(ir).is_memref(ir));
    let may_give_it = user.results(ir).iter().any(|result| result.ty(ir).is_memref(ir) || result.ty(ir).is_tensor(ir));
    let has_effects = || own_effects(ir, user).is_some_and(|effects| !effects.is_empty());
    user.is::<memref::Dim>(ir) || (!may_store_it && !may_give_it && has_effects())
}

/// The arguments and globals that calls show to be one buffer.
struct Callers {
    numbers: FxHashMap<Origin, usize>,
    origins: Vec<Origin>,
    classes: UnionFind<usize>,
}

impl Callers {
    fn new(ir: &Ir, root: Op) -> Self {
        // Resolving the calls of a lone function would index its whole module.
        let graph = if root.has(ir, Traits::SYMBOL_TABLE) { CallGraph::new(ir, root) } else { CallGraph::default() };
        let callers_first = graph.bottom_up().into_iter().rev().flatten().filter_map(|function| graph.node(function));
        let mut calls: Vec<Vec<(Origin, Origin)>> = Vec::new();
        for node in callers_first {
            for &call in &node.calls {
                let passed =
                    call.model::<dyn Call>(ir).map_or(&[][..], |model| &call.operands(ir)[model.arguments(ir, call)]);
                let pairs = passed.iter().zip(node.function.arguments(ir)).filter(|(_, to)| to.ty(ir).is_memref(ir));
                calls.push(pairs.map(|(&from, &to)| (Origin::of(ir, from), Origin::Argument(to))).collect());
            }
        }
        let mut this = Self { numbers: FxHashMap::default(), origins: Vec::new(), classes: UnionFind::new_empty() };
        // Only recursion needs more than one round to come to rest.
        while calls.iter().filter(|call| this.learn_from(call)).count() > 0 {}
        this
    }

    /// Joins the arguments that get one buffer, and each that gets a global with that. Returns whether that is news.
    fn learn_from(&mut self, call: &[(Origin, Origin)]) -> bool {
        let (mut first_receiver, mut is_news) = (FxHashMap::default(), false);
        for &(passed, argument) in call {
            let passed = self.representative(passed);
            let same =
                if let Origin::Global(_) = passed { passed } else { *first_receiver.entry(passed).or_insert(argument) };
            is_news |= self.join(same, argument);
        }
        is_news
    }

    fn join(&mut self, a: Origin, b: Origin) -> bool {
        let joined = [a, b].map(|origin| self.representative(origin));
        let [a, b] = joined.map(|origin| {
            *self.numbers.entry(origin).or_insert_with(|| {
                self.origins.push(origin);
                self.classes.new_set()
            })
        });
        let is_news = self.classes.union(a, b);
        // A class that holds a global goes by its name, so that the next callee learns of it.
        if let Some(global) = joined.into_iter().find(|origin| matches!(origin, Origin::Global(_))) {
            self.origins[self.classes.find(a)] = global;
        }
        is_news
    }

    fn representative(&self, origin: Origin) -> Origin {
        self.numbers.get(&origin).map_or(origin, |&number| self.origins[self.classes.find(number)])
    }
}

/// Compares origins, and remembers what it finds until a memref is replaced.
#[derive(Default)]
pub(crate) struct Overlaps {
    /// With them, arguments and globals are apart unless a call shows otherwise.
    callers: Option<Callers>,
    origins: FxHashMap<Value, Origin>,
    escapes: FxHashMap<Value, Vec<Op>>,
}

impl Overlaps {
    pub(crate) fn trusting_callers(ir: &Ir, root: Op) -> Self {
        Self { callers: Some(Callers::new(ir, root)), ..Self::default() }
    }

    pub(crate) fn origin(&mut self, ir: &Ir, buffer: Value) -> Origin {
        *self.origins.entry(buffer).or_insert_with(|| {
            let origin = Origin::of(ir, buffer);
            self.callers.as_ref().map_or(origin, |callers| callers.representative(origin))
        })
    }

    /// Whether buffers of this origin may overlap those of others. Two origins of which neither does are apart.
    pub(crate) fn is_vague(&self, origin: Origin) -> bool {
        matches!((origin, &self.callers), (Origin::Unknown(_), _) | (Origin::Argument(_), None))
    }

    pub(crate) fn may_overlap(&mut self, ir: &Ir, a: Value, b: Value) -> bool {
        let (a, b) = (self.origin(ir, a), self.origin(ir, b));
        self.may_meet(ir, a, b)
    }

    pub(crate) fn may_meet(&mut self, ir: &Ir, a: Origin, b: Origin) -> bool {
        match [a, b] {
            _ if a == b => true,
            [Origin::Allocation(own), Origin::Unknown(other)] | [Origin::Unknown(other), Origin::Allocation(own)] => {
                self.may_escape_to(ir, own, other)
            }
            [Origin::Allocation(_), _] | [_, Origin::Allocation(_)] => false,
            _ => self.is_vague(a) || self.is_vague(b),
        }
    }

    /// Whether an allocation may escape before `other` is defined. One that is made again and again may have done so in
    /// an earlier round.
    fn may_escape_to(&mut self, ir: &Ir, allocation: Value, other: Value) -> bool {
        let escapes = self.escapes.entry(allocation).or_insert_with(|| escapes(ir, allocation));
        let block = allocation.defining_op(ir).filter(|&op| is_at_top(ir, op)).and_then(|op| op.parent_block(ir));
        let at_top = |op: Op| block?.ancestor_of(ir, op);
        let Some(definition) = other.owner_op(ir).and_then(at_top) else { return !escapes.is_empty() };
        let mut escapes = escapes.iter().filter(|escape| !escape.is_erased(ir)).filter_map(|&escape| at_top(escape));
        escapes.any(|escape| escape == definition || escape.is_before(ir, definition))
    }
}

/// A group for each origin, in the order in which they were first met.
pub(crate) struct ByOrigin<T> {
    pub(crate) groups: Vec<(Origin, T)>,
    positions: FxHashMap<Origin, usize>,
    vague: Vec<usize>,
}

impl<T: Default> ByOrigin<T> {
    pub(crate) fn new() -> Self {
        Self { groups: Vec::new(), positions: FxHashMap::default(), vague: Vec::new() }
    }

    pub(crate) fn group_of(&mut self, ir: &Ir, overlaps: &mut Overlaps, buffer: Value) -> &mut T {
        let origin = overlaps.origin(ir, buffer);
        let position = *self.positions.entry(origin).or_insert_with(|| {
            self.vague.extend(overlaps.is_vague(origin).then_some(self.groups.len()));
            self.groups.push((origin, T::default()));
            self.groups.len() - 1
        });
        &mut self.groups[position].1
    }

    /// The groups that are not apart from `origin` at first sight.
    pub(crate) fn near(&self, overlaps: &Overlaps, origin: Origin) -> impl Iterator<Item = &(Origin, T)> + use<'_, T> {
        let (all, own, vague) = match overlaps.is_vague(origin) {
            true => (&self.groups[..], None, &[][..]),
            false => (&[][..], self.positions.get(&origin), &self.vague[..]),
        };
        all.iter().chain(own.into_iter().chain(vague).map(|&position| &self.groups[position]))
    }
}
