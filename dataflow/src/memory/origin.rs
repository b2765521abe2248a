//! Where the memory behind a memref comes from, and so whether two memrefs may share any.

use petgraph::unionfind::UnionFind;
use purlin_interfaces::{
    Call, CallGraph, EffectKind, Function, Side, SizeQuery, is_effect_free, own_effects, view_source,
};
use purlin_ir::{Attr, Block, Ir, Limit, Op, Traits, Value};
use rustc_hash::FxHashMap;

/// The views that are followed to the origin of a memref. Past it, the memref may be any.
const ORIGIN_VIEWS: Limit = Limit::new("origin-views", 1024);

/// Where the memory behind a memref comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The caller passed it as this argument.
    Argument(Value),
    /// It is the global that this symbol reference names.
    Global(Attr),
    /// It was allocated as this value, or is an argument that is promised to be as good as that.
    Allocation(Value),
    /// It is that of this value, which may be any other's too.
    Unknown(Value),
}

/// Whether `buffer` is the result of an op that does nothing but allocate it.
pub fn is_allocation(ir: &Ir, buffer: Value) -> bool {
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

/// The symbol that an op names, if the op takes and touches nothing, as `memref.get_global` does.
fn named_global(ir: &Ir, op: Op) -> Option<Attr> {
    let mut symbol = None;
    if op.operands(ir).is_empty() && op.regions(ir).is_empty() && is_effect_free(ir, op) {
        op.for_each_symbol_ref(ir, |reference| symbol = Some(reference));
    }
    symbol
}

/// The memref that a chain of views starts from.
pub fn view_root(ir: &Ir, buffer: Value) -> Value {
    let views = std::iter::successors(Some(buffer), |&view| view_source(ir, view));
    ORIGIN_VIEWS.take(views).last().unwrap_or(buffer)
}

impl Origin {
    /// The origin of a memref, through its views. A select or a block argument is [`Origin::Unknown`];
    /// [`ViewFlow::origins`](crate::ViewFlow::origins) lists what it may be.
    pub fn of(ir: &Ir, buffer: Value) -> Self {
        let buffer = view_root(ir, buffer);
        match buffer.defining_op(ir).and_then(|op| named_global(ir, op)) {
            Some(symbol) => Self::Global(symbol),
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

/// Whether a value is already there whenever an allocation runs, so that it is not the memory which that gives.
fn is_older(ir: &Ir, value: Value, allocation: Value) -> bool {
    let around = allocation.defining_op(ir).and_then(|op| value.parent_block(ir)?.ancestor_of(ir, op));
    around.is_some_and(|around| value.defining_op(ir).is_none_or(|definition| definition.is_before(ir, around)))
}

fn only_accesses(ir: &Ir, user: Op, buffer: Value) -> bool {
    let may_store_it = user.operands(ir).iter().any(|other| *other != buffer && other.ty(ir).element(ir).is_memref(ir));
    let may_give_it = user.results(ir).iter().any(|result| result.ty(ir).is_memref(ir) || result.ty(ir).is_tensor(ir));
    let has_effects = || own_effects(ir, user).is_some_and(|effects| !effects.is_empty());
    user.model::<dyn SizeQuery>(ir).is_some() || (!may_store_it && !may_give_it && has_effects())
}

/// The arguments and globals that calls show to be one buffer.
struct Callers {
    numbers: FxHashMap<Origin, usize>,
    origins: Vec<Origin>,
    classes: UnionFind<usize>,
}

impl Callers {
    fn none() -> Self {
        Self { numbers: FxHashMap::default(), origins: Vec::new(), classes: UnionFind::new_empty() }
    }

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
        let mut this = Self::none();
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
///
/// By default, any two arguments of a function may overlap, and each may overlap a global.
#[derive(Default)]
pub struct Origins {
    /// With them, arguments and globals are apart unless a call shows otherwise.
    callers: Option<Callers>,
    origins: FxHashMap<Value, Origin>,
    escapes: FxHashMap<Value, Vec<Op>>,
}

impl Origins {
    /// The default, or with [`assume_no_overlap`](purlin_ir::Context::assume_no_overlap) an analysis that takes
    /// arguments and globals to be apart, unless a call in `root` visibly passes one buffer twice, or a global.
    pub fn new(ir: &Ir, root: Op) -> Self {
        Self { callers: ir.assume_no_overlap.then(|| Callers::new(ir, root)), ..Self::default() }
    }

    /// An analysis that takes all arguments and globals to be apart, for code that tests so at run time.
    pub fn assuming_apart() -> Self {
        Self { callers: Some(Callers::none()), ..Self::default() }
    }

    /// Whether arguments and globals are taken to be apart.
    pub fn trusts_callers(&self) -> bool {
        self.callers.is_some()
    }

    /// Forgets what was found, after a memref has been replaced.
    pub fn forget(&mut self) {
        self.origins.clear();
        self.escapes.clear();
    }

    /// The origin of a memref. Arguments that a call shows to be one buffer have one origin.
    pub fn origin(&mut self, ir: &Ir, buffer: Value) -> Origin {
        *self.origins.entry(buffer).or_insert_with(|| {
            let origin = Origin::of(ir, buffer);
            self.callers.as_ref().map_or(origin, |callers| callers.representative(origin))
        })
    }

    /// Whether buffers of this origin may overlap those of others. Two origins of which neither does are apart.
    pub fn is_vague(&self, origin: Origin) -> bool {
        matches!((origin, &self.callers), (Origin::Unknown(_), _) | (Origin::Argument(_), None))
    }

    /// Whether two memrefs of one function may share memory.
    pub fn may_overlap(&mut self, ir: &Ir, a: Value, b: Value) -> bool {
        let (a, b) = (self.origin(ir, a), self.origin(ir, b));
        self.may_meet(ir, a, b)
    }

    /// Whether memrefs of these origins may share memory.
    pub fn may_meet(&mut self, ir: &Ir, a: Origin, b: Origin) -> bool {
        match [a, b] {
            _ if a == b => true,
            [Origin::Allocation(own), Origin::Unknown(other)] | [Origin::Unknown(other), Origin::Allocation(own)] => {
                !is_older(ir, other, own) && self.may_escape_to(ir, own, other)
            }
            [Origin::Allocation(_), _] | [_, Origin::Allocation(_)] => false,
            _ => self.is_vague(a) || self.is_vague(b),
        }
    }

    /// Whether only the ops that name this memory, or a view of it, can touch it.
    pub fn is_private(&mut self, ir: &Ir, origin: Origin) -> bool {
        let Origin::Allocation(buffer) = origin else { return false };
        buffer.defining_op(ir).is_some() && self.escapes.entry(buffer).or_insert_with(|| escapes(ir, buffer)).is_empty()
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
