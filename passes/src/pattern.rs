//! Local rewrites, and sets of them indexed by op.

use std::sync::Arc;

use purlin_ir::{Context, Op, OpDef, OpKind, OpView, Rewriter, SideTable};

type Rewrite = dyn Fn(&mut Rewriter, Op) -> Option<()> + Send + Sync;

/// A rewrite of one op. It starts with the rewriter just before the op, and either changes the IR and returns
/// `Some(())`, or changes nothing and returns `None`, so `?` gives up on a match.
#[derive(Clone)]
pub struct Pattern {
    /// The name of the function, for messages and for `disable-patterns`.
    pub name: &'static str,
    /// The rewrite.
    pub apply: Arc<Rewrite>,
}

/// Patterns by the kind of op that they match. Build a set once and reuse it. An op's patterns are tried in order.
#[derive(Clone, Default)]
pub struct PatternSet {
    by_kind: SideTable<OpKind, Vec<Pattern>>,
}

impl PatternSet {
    /// Adds a pattern for the ops of its second parameter's view, if their dialect is registered.
    pub fn add<V: OpView, F: Fn(&mut Rewriter, V) -> Option<()> + Send + Sync + 'static>(
        &mut self,
        ctx: &Context,
        rewrite: F,
    ) {
        self.insert(ctx, V::DEFS, name_of::<F>(), Arc::new(move |rw, op| rewrite(rw, V::wrap(op))));
    }

    /// Adds a pattern for several kinds of op.
    pub fn add_for<F>(&mut self, ctx: &Context, defs: &[&'static OpDef], rewrite: F)
    where
        F: Fn(&mut Rewriter, Op) -> Option<()> + Send + Sync + 'static,
    {
        self.insert(ctx, defs, name_of::<F>(), Arc::new(rewrite));
    }

    fn insert(&mut self, ctx: &Context, defs: &[&'static OpDef], name: &'static str, apply: Arc<Rewrite>) {
        for kind in defs.iter().filter_map(|def| ctx.kind_of(def)) {
            self.by_kind[kind].push(Pattern { name, apply: apply.clone() });
        }
    }

    /// Adds all patterns of another set.
    pub fn extend(&mut self, ctx: &Context, other: &PatternSet) {
        for kind in ctx.op_defs().filter_map(|def| ctx.kind_of(def)) {
            self.by_kind[kind].extend_from_slice(other.for_kind(kind));
        }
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
        ctx.extension::<Registered>().map(|all| all.canonical.clone()).unwrap_or_default()
    }

    /// Lets a dialect add to [`PatternSet::canonical`].
    pub fn register_canonical(ctx: &mut Context, add: impl FnOnce(&mut PatternSet, &Context)) {
        Registered::extend(ctx, |all| &mut all.canonical, add);
    }

    /// The folds that change an op in place. The greedy driver tries them wherever it folds, before any other pattern.
    pub fn folds(ctx: &Context) -> Arc<PatternSet> {
        ctx.extension::<Registered>().map(|all| all.folds.clone()).unwrap_or_default()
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
        add(Arc::make_mut(&mut set), ctx);
        *pick(ctx.extension_mut()) = set;
    }
}

fn name_of<F>() -> &'static str {
    let path = std::any::type_name::<F>();
    path.split('<').next().and_then(|plain| plain.rsplit("::").find(|part| !part.starts_with('{'))).unwrap_or(path)
}
