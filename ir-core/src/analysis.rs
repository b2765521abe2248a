//! The analysis manager: what has been computed of an op is kept until the IR under that op changes.

use std::any::{Any, TypeId, type_name};
use std::sync::{Arc, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Dominance, Ir, Op, Rewriter};

/// Something that is worked out from an op and all that it holds, and from nothing else.
///
/// ```
/// use purlin_ir::{Context, Ir, Op, OpAnalysis};
///
/// struct OpCount(usize);
///
/// impl OpAnalysis for OpCount {
///     fn compute(ir: &Ir, op: Op) -> Self {
///         OpCount(op.walk(ir).count())
///     }
/// }
///
/// let mut ir = Ir::new(Context::new());
/// let module = ir.parse("module {} module {}")?;
/// assert_eq!(ir.analysis::<OpCount>(module).0, 3);
///
/// let inner = module.walk(&ir).last().unwrap();
/// ir.rewriter().erase_op(inner);
/// assert_eq!(ir.analysis::<OpCount>(module).0, 2);
/// # Ok::<(), purlin_ir::Diagnostic>(())
/// ```
#[doc(alias = "AnalysisManager")]
pub trait OpAnalysis: Any + Send + Sync {
    /// Works it out. This may ask for other analyses.
    fn compute(ir: &Ir, op: Op) -> Self;
}

/// Its trees are built as they are asked for.
impl OpAnalysis for Dominance {
    fn compute(_: &Ir, _: Op) -> Self {
        Self::default()
    }
}

type Entries = SmallVec<[(TypeId, Arc<dyn Any + Send + Sync>); 2]>;

#[derive(Default)]
pub(crate) struct Analyses {
    current: FxHashMap<Op, Entries>,
    /// What the running pass has outdated, and may still say that it preserved.
    outdated: FxHashMap<Op, Entries>,
}

fn remove<A: OpAnalysis>(table: &mut FxHashMap<Op, Entries>, op: Op) -> Option<Arc<A>> {
    let entries = table.get_mut(&op)?;
    let (_, found) = entries.swap_remove(entries.iter().position(|(id, _)| *id == TypeId::of::<A>())?);
    if entries.is_empty() {
        table.remove(&op);
    }
    found.downcast().ok()
}

impl Ir {
    fn analyses(&self) -> MutexGuard<'_, Analyses> {
        self.analyses.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn store<A: OpAnalysis>(&self, op: Op, analysis: Arc<A>) {
        let analyses = &mut *self.analyses();
        remove::<A>(&mut analyses.current, op);
        remove::<A>(&mut analyses.outdated, op);
        analyses.current.entry(op).or_default().push((TypeId::of::<A>(), analysis));
    }

    fn compute<A: OpAnalysis>(&self, op: Op) -> A {
        tracing::debug!(target: "analysis-manager", analysis = type_name::<A>(), op = op.name(self), "computing");
        A::compute(self, op)
    }

    /// The analysis of an op, if it has been computed and nothing in the op has changed since.
    #[doc(alias = "getCachedAnalysis")]
    pub fn cached_analysis<A: OpAnalysis>(&self, op: Op) -> Option<Arc<A>> {
        let analyses = self.analyses();
        let (_, found) = analyses.current.get(&op)?.iter().find(|(id, _)| *id == TypeId::of::<A>())?;
        found.clone().downcast().ok()
    }

    /// The analysis of an op, which is only computed if something in the op has changed since it last was.
    #[doc(alias = "getAnalysis")]
    pub fn analysis<A: OpAnalysis>(&self, op: Op) -> Arc<A> {
        self.cached_analysis(op).unwrap_or_else(|| {
            let analysis = Arc::new(self.compute::<A>(op));
            self.store(op, analysis.clone());
            analysis
        })
    }

    /// Like [`Ir::analysis`], for one that learns as it is asked, and so must be owned. [`Ir::keep_analysis`] gives it back.
    pub fn take_analysis<A: OpAnalysis>(&self, op: Op) -> A {
        let cached = remove::<A>(&mut self.analyses().current, op);
        cached.and_then(Arc::into_inner).unwrap_or_else(|| self.compute(op))
    }

    /// Keeps an analysis that holds for an op as it is now.
    pub fn keep_analysis<A: OpAnalysis>(&self, op: Op, analysis: A) {
        self.store(op, Arc::new(analysis));
    }

    /// Frees the analyses that changes have outdated. A pipeline does this after each pass.
    pub fn drop_outdated_analyses(&mut self) {
        self.analyses().outdated = FxHashMap::default();
    }

    #[inline]
    fn has_analyses(&mut self) -> bool {
        self.analyses.get_mut().is_ok_and(|analyses| !analyses.current.is_empty())
    }

    /// Called when an op enters or leaves its block.
    #[inline]
    pub(crate) fn outdate_analyses_around(&mut self, op: Op) {
        if self.has_analyses() {
            self.outdate_analyses(op.parent_op(self));
        }
    }

    /// Called when an op changes. With no analysis kept, this costs one test.
    #[inline]
    pub(crate) fn outdate_analyses(&mut self, changed: Option<Op>) {
        if self.has_analyses() {
            self.outdate_ancestors(changed);
        }
    }

    #[cold]
    fn outdate_ancestors(&self, changed: Option<Op>) {
        let analyses = &mut *self.analyses();
        for op in changed.into_iter().flat_map(|op| op.ancestors(self)) {
            if let Some(entries) = analyses.current.remove(&op) {
                analyses.outdated.entry(op).or_default().extend(entries);
            }
        }
    }
}

impl Rewriter<'_> {
    /// Says that the running pass's changes so far leave an analysis of an op true.
    #[doc(alias = "markAnalysesPreserved")]
    pub fn preserve_analysis<A: OpAnalysis>(&mut self, op: Op) {
        let outdated = remove::<A>(&mut self.analyses().outdated, op);
        outdated.into_iter().for_each(|analysis| self.store(op, analysis));
    }
}
