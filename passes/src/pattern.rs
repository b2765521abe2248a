//! Local rewrites, and sets of them indexed by op.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::Arc;

use purlin_ir::{Context, Op, OpDef, OpKind, OpView, Rewriter, SideTable};

/// Why a pattern left an op alone. `"reason".into()` makes one, and so does `?` on `option.ok_or("reason")`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[doc(alias = "notifyMatchFailure")]
pub struct Declined(pub Cow<'static, str>);

impl From<&'static str> for Declined {
    fn from(reason: &'static str) -> Self {
        Self(reason.into())
    }
}

impl From<String> for Declined {
    fn from(reason: String) -> Self {
        Self(reason.into())
    }
}

impl From<purlin_ir::Diagnostic> for Declined {
    fn from(error: purlin_ir::Diagnostic) -> Self {
        error.message.clone().into()
    }
}

/// What a pattern that gives its reasons returns.
pub type Rewritten = Result<(), Declined>;

/// What a pattern may return: `Option<()>`, or [`Rewritten`] to give a reason for declining.
pub trait PatternResult {
    /// The same, with an empty reason if there is none.
    fn into_rewritten(self) -> Rewritten;
}

impl PatternResult for Option<()> {
    #[inline]
    fn into_rewritten(self) -> Rewritten {
        self.ok_or_else(Declined::default)
    }
}

impl PatternResult for Rewritten {
    #[inline]
    fn into_rewritten(self) -> Rewritten {
        self
    }
}

type Rewrite = dyn Fn(&mut Rewriter, Op) -> Rewritten + Send + Sync;

/// A rewrite of one op. It starts with the rewriter just before the op, and either changes the IR and succeeds, or
/// changes nothing and declines, so `?` gives up on a match.
#[derive(Clone)]
#[doc(alias = "RewritePattern")]
pub struct Pattern {
    /// The name of the function, for messages and for `disable-patterns`.
    pub name: &'static str,
    /// Of an op's patterns, those with more benefit are tried first. It is 1 unless it is given.
    pub benefit: u16,
    /// The rewrite.
    pub apply: Arc<Rewrite>,
    /// The crate that the function is in.
    pub(crate) origin: &'static str,
}

/// Patterns by the kind of op that they match. Build a set once and reuse it. An op's patterns of equal benefit are
/// tried in the order in which they were added.
#[derive(Clone, Default)]
#[doc(alias = "RewritePatternSet")]
pub struct PatternSet {
    by_kind: SideTable<OpKind, Vec<Pattern>>,
    /// The patterns of ops that were not registered when they were added.
    waiting: Vec<(&'static OpDef, Pattern)>,
    /// Whether each op's patterns are grouped by crate, so that the order in which dialects register does not matter.
    is_shared: bool,
}

impl PatternSet {
    /// Adds a pattern for the ops of its second parameter's view.
    pub fn add<V: OpView, R: PatternResult>(
        &mut self,
        ctx: &Context,
        rewrite: impl Fn(&mut Rewriter, V) -> R + Send + Sync + 'static,
    ) {
        self.add_with_benefit(ctx, 1, rewrite);
    }

    /// Adds a pattern that is tried before those with less benefit.
    pub fn add_with_benefit<V: OpView, R: PatternResult, F>(&mut self, ctx: &Context, benefit: u16, rewrite: F)
    where
        F: Fn(&mut Rewriter, V) -> R + Send + Sync + 'static,
    {
        let apply = Arc::new(move |rw: &mut Rewriter, op| rewrite(rw, V::wrap(op)).into_rewritten());
        self.add_named(ctx, V::DEFS, std::any::type_name::<F>(), benefit, apply);
    }

    /// Adds a pattern for several kinds of op.
    pub fn add_for<R: PatternResult, F>(&mut self, ctx: &Context, defs: &[&'static OpDef], rewrite: F)
    where
        F: Fn(&mut Rewriter, Op) -> R + Send + Sync + 'static,
    {
        let apply = Arc::new(move |rw: &mut Rewriter, op| rewrite(rw, op).into_rewritten());
        self.add_named(ctx, defs, std::any::type_name::<F>(), 1, apply);
    }

    fn add_named(
        &mut self,
        ctx: &Context,
        defs: &[&'static OpDef],
        path: &'static str,
        benefit: u16,
        apply: Arc<Rewrite>,
    ) {
        let pattern =
            Pattern { name: function_name(path), benefit, apply, origin: path.split(':').next().unwrap_or(path) };
        defs.iter().for_each(|def| self.insert(ctx, def, pattern.clone()));
    }

    fn insert(&mut self, ctx: &Context, def: &'static OpDef, pattern: Pattern) {
        let Some(kind) = ctx.kind_of(def) else { return self.waiting.push((def, pattern)) };
        // The op's own dialect comes first.
        let dialect = def.name.split('.').next().unwrap_or_default();
        let group = |pattern: &Pattern| (!pattern.origin.contains(dialect), pattern.origin);
        let key = |pattern: &Pattern| (Reverse(pattern.benefit), self.is_shared.then(|| group(pattern)));
        let position = self.by_kind[kind].partition_point(|other| key(other) <= key(&pattern));
        self.by_kind[kind].insert(position, pattern);
    }

    /// Adds all patterns of another set.
    pub fn extend(&mut self, ctx: &Context, other: &PatternSet) {
        for def in ctx.op_defs() {
            let patterns = ctx.kind_of(def).into_iter().flat_map(|kind| other.for_kind(kind));
            patterns.for_each(|pattern| self.insert(ctx, def, pattern.clone()));
        }
    }

    /// The set with the patterns of the ops that have been registered since.
    fn completed(mut self: Arc<Self>, ctx: &Context) -> Arc<Self> {
        if self.waiting.iter().any(|(def, _)| ctx.kind_of(def).is_some()) {
            let set = Arc::make_mut(&mut self);
            std::mem::take(&mut set.waiting).into_iter().for_each(|(def, pattern)| set.insert(ctx, def, pattern));
        }
        self
    }

    /// The patterns for a kind of op.
    #[inline]
    pub fn for_kind(&self, kind: OpKind) -> &[Pattern] {
        &self.by_kind[kind]
    }

    /// Keeps only the patterns that `keep` picks by name.
    pub fn retain(&mut self, ctx: &Context, keep: impl Fn(&str) -> bool) {
        for kind in ctx.op_defs().filter_map(|def| ctx.kind_of(def)) {
            self.by_kind[kind].retain(|pattern| keep(pattern.name));
        }
    }

    /// The patterns of `--canonicalize`, which dialects have registered.
    pub fn canonical(ctx: &Context) -> Arc<PatternSet> {
        ctx.extension::<Registered>().map(|all| all.canonical.clone().completed(ctx)).unwrap_or_default()
    }

    /// Lets a dialect add to [`PatternSet::canonical`].
    pub fn register_canonical(ctx: &mut Context, add: impl FnOnce(&mut PatternSet, &Context)) {
        Registered::extend(ctx, |all| &mut all.canonical, add);
    }

    /// The folds that change an op in place. The greedy driver tries them wherever it folds, before any other pattern.
    pub fn folds(ctx: &Context) -> Arc<PatternSet> {
        ctx.extension::<Registered>().map(|all| all.folds.clone().completed(ctx)).unwrap_or_default()
    }

    /// Lets a dialect add to [`PatternSet::folds`].
    pub fn register_folds(ctx: &mut Context, add: impl FnOnce(&mut PatternSet, &Context)) {
        Registered::extend(ctx, |all| &mut all.folds, add);
    }
}

#[derive(Default)]
struct Registered {
    canonical: Arc<PatternSet>,
    folds: Arc<PatternSet>,
}

impl Registered {
    fn extend(
        ctx: &mut Context,
        pick: fn(&mut Self) -> &mut Arc<PatternSet>,
        add: impl FnOnce(&mut PatternSet, &Context),
    ) {
        let mut set = std::mem::take(pick(ctx.extension_mut()));
        Arc::make_mut(&mut set).is_shared = true;
        add(Arc::make_mut(&mut set), ctx);
        *pick(ctx.extension_mut()) = set;
    }
}

/// The last name in the `type_name` of a function, or of the function around a closure.
pub fn function_name(path: &'static str) -> &'static str {
    path.split('<').next().and_then(|plain| plain.rsplit("::").find(|part| !part.starts_with('{'))).unwrap_or(path)
}
