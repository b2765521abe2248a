//! The greedy driver: folds, patterns and dead-code removal, until nothing changes.

use std::sync::Arc;

use purlin_interfaces::{is_trivially_dead, require, try_fold};
use purlin_ir::pass::{Pass, from_local_fn};
use purlin_ir::{
    Activity, Change, Diagnostic, EntitySet, Ir, Limit, Listener, Location, Op, Point, Result, Rewriter, Traits, Value,
    Values, Visit,
};

use crate::constants::Constants;
use crate::regions::{erase_unreachable_blocks, simplify_region};
use crate::{Pattern, PatternSet};

/// How much the driver does to blocks after each sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionSimplification {
    /// Nothing.
    Disabled,
    /// Remove unreachable blocks and dead arguments.
    Normal,
    /// Also merge equal blocks.
    Aggressive,
}

purlin_ir::option_choices!(RegionSimplification { "normal" => Normal, "disabled" => Disabled, "aggressive" => Aggressive });

/// How [`apply_patterns`] works.
#[derive(Clone, Copy, Debug)]
pub struct GreedyOptions {
    /// Whether a sweep starts at the first op and not at the last.
    pub top_down: bool,
    /// Whether ops are folded.
    pub fold: bool,
    /// Whether equal constants are merged and moved to the start of their function.
    pub share_constants: bool,
    /// What happens to blocks.
    pub regions: RegionSimplification,
    /// The most sweeps over the IR.
    pub max_sweeps: Option<usize>,
    /// The most pattern rewrites in one sweep.
    pub max_rewrites: Option<usize>,
}

impl Default for GreedyOptions {
    fn default() -> Self {
        let regions = RegionSimplification::Normal;
        Self {
            top_down: true,
            fold: true,
            share_constants: true,
            regions,
            max_sweeps: Some(SWEEPS.get()),
            max_rewrites: None,
        }
    }
}

impl GreedyOptions {
    /// What passes other than `--canonicalize` use, as in MLIR: from the last op to the first, and merging blocks.
    pub fn for_cleanup() -> Self {
        Self { top_down: false, regions: RegionSimplification::Aggressive, ..Self::default() }
    }
}

/// Rewrites what `root` holds. Returns whether it came to rest within the options' limits; patterns that undo each
/// other for ever are an error that names them.
pub fn apply_patterns(rw: &mut Rewriter, root: Op, patterns: &PatternSet, options: GreedyOptions) -> Result<bool> {
    Driver::run(rw, patterns, options, |driver, rw| {
        // Each isolated op comes to rest alone, while it is in the cache.
        let (mut scopes, mut converged) = (vec![root], true);
        while let Some(scope) = scopes.pop() {
            if !scope.is_erased(rw) {
                converged &= driver.simplify(rw, scope)?;
                scopes.extend(driver.isolated.drain(..).rev());
            }
        }
        Ok(converged)
    })
}

/// The pass that applies these patterns, with the options of [`GreedyOptions::for_cleanup`].
pub fn pattern_pass(patterns: PatternSet) -> Result<Box<dyn Pass>> {
    let options = GreedyOptions::for_cleanup();
    from_local_fn(move |rw, root| apply_patterns(rw, root, &patterns, options).map(drop))
}

/// Rewrites some ops and the ops that those rewrites create, and touches no other.
pub fn apply_patterns_to(rw: &mut Rewriter, ops: &[Op], patterns: &PatternSet) -> Result {
    Driver::run(rw, patterns, GreedyOptions::default(), |driver, rw| {
        driver.only = Some(ops.iter().copied().collect());
        ops.iter().rev().for_each(|op| driver.push(rw, *op));
        driver.drain(rw).map(drop)
    })
}

/// The rewrites of the greedy driver, for each op. Past it, an error names the patterns that keep rewriting.
const REWRITES_PER_OP: Limit = Limit::new("rewrites-per-op", 1000);

/// The sweeps of the greedy driver, unless its options say otherwise. Past it, the IR stays as it is then.
const SWEEPS: Limit = Limit::new("greedy-sweeps", 10);

struct Driver<'p> {
    patterns: &'p PatternSet,
    /// Empty unless ops are folded.
    folds: Arc<PatternSet>,
    options: GreedyOptions,
    listener: Listener,
    /// Ops outside it, and the op itself, are left alone.
    scope: Option<Op>,
    /// If set, all other ops are left alone.
    only: Option<EntitySet<Op>>,
    stack: Vec<Op>,
    stacked: EntitySet<Op>,
    /// Ops around a change. Looking at one can cost its whole body, so they wait until the stack is empty.
    parents: Vec<Op>,
    /// Found in the last sweep, and not entered.
    isolated: Vec<Op>,
    /// Found in the last sweep: ops with regions that have several blocks or are graphs.
    unstructured: Vec<Op>,
}

impl<'p> Driver<'p> {
    fn run<T>(
        rw: &mut Rewriter,
        patterns: &'p PatternSet,
        options: GreedyOptions,
        work: impl FnOnce(&mut Self, &mut Rewriter) -> Result<T>,
    ) -> Result<T> {
        let (stack, parents, isolated, unstructured) = Default::default();
        let (listener, stacked) = (rw.listen(), EntitySet::default());
        let mut driver = Self {
            patterns,
            folds: if options.fold { PatternSet::folds(rw) } else { Arc::default() },
            options,
            listener,
            scope: None,
            only: None,
            stack,
            stacked,
            parents,
            isolated,
            unstructured,
        };
        let result = rw.at(Point::Detached, |rw| work(&mut driver, rw));
        rw.stop_listening(driver.listener);
        result
    }

    fn simplify(&mut self, rw: &mut Rewriter, scope: Op) -> Result<bool> {
        self.scope = Some(scope);
        for _ in 0..self.options.max_sweeps.unwrap_or(usize::MAX) {
            self.seed(rw, scope);
            let mut changed = self.drain(rw)?;
            for op in std::mem::take(&mut self.unstructured) {
                for position in 0..if op.is_erased(rw) { 0 } else { op.regions(rw).len() } {
                    changed |= simplify_region(rw, op.region(rw, position), self.options.regions);
                }
            }
            if !changed {
                return Ok(true);
            }
        }
        SWEEPS.hit();
        Ok(false)
    }

    /// Puts every op of the scope on the stack, and shares constants on the way.
    fn seed(&mut self, rw: &mut Rewriter, scope: Op) {
        let mut ops = std::mem::take(&mut self.stack);
        ops.clear();
        self.isolated.clear();
        let mut walk = scope.visit(rw);
        while let Some(visit) = walk.next() {
            match visit {
                Visit::Enter(op) if op != scope && op.has(rw, Traits::ISOLATED) => {
                    walk.skip_regions();
                    self.isolated.push(op);
                    ops.push(op);
                }
                Visit::Enter(op) => {
                    if op.regions(rw).iter().any(|region| region.only_block(rw).is_none() || region.is_graph(rw)) {
                        self.unstructured.push(op);
                    }
                    ops.extend((self.options.top_down && op != scope).then_some(op));
                }
                Visit::Exit(op) => ops.extend((!self.options.top_down && op != scope).then_some(op)),
            }
        }
        // Code that never runs need not obey dominance, and patterns could chase its cycles for ever.
        if self.options.regions != RegionSimplification::Disabled && !self.unstructured.is_empty() {
            let regions: Vec<_> = self.unstructured.iter().rev().flat_map(|op| op.regions(rw)).copied().collect();
            regions.into_iter().for_each(|region| _ = erase_unreachable_blocks(rw, region));
            ops.retain(|op| !op.is_erased(rw));
        }
        if self.options.share_constants {
            let mut constants = Constants::default();
            ops.retain(|&op| op.constant(rw).is_none_or(|value| constants.share(rw, op, value)));
        }
        while rw.next_change(&mut self.listener).is_some() {}
        if self.options.top_down {
            ops.reverse();
        }
        self.stacked = ops.iter().copied().collect();
        self.stack = ops;
    }

    /// Works until the stack is empty, and returns whether anything changed.
    fn drain(&mut self, rw: &mut Rewriter) -> Result<bool> {
        let (mut changed, mut rewrites) = (false, 0);
        let (cycle_bound, mut suspects) = (REWRITES_PER_OP.get() * (self.stack.len() + 10), Vec::new());
        while self.options.max_rewrites.is_none_or(|most| rewrites < most)
            && let Some(op) = self.pop(rw)
        {
            let location = op.location(rw);
            let Some(pattern) = self.rewrite(rw, op)? else { continue };
            changed = true;
            self.follow_changes(rw);
            rewrites += usize::from(!pattern.is_empty());
            if rewrites > cycle_bound && !pattern.is_empty() && !suspects.contains(&pattern) {
                suspects.push(pattern);
            }
            if !REWRITES_PER_OP.allows(rewrites.saturating_sub(cycle_bound)) {
                let message = format!("these patterns keep rewriting without end: {}", suspects.join(", "));
                return Err(Diagnostic::error(location, message));
            }
        }
        Ok(changed)
    }

    fn pop(&mut self, ir: &Ir) -> Option<Op> {
        loop {
            if self.stack.is_empty() {
                std::mem::take(&mut self.parents).into_iter().rev().for_each(|parent| self.push(ir, parent));
            }
            let op = self.stack.pop()?;
            self.stacked.remove(op);
            if !op.is_erased(ir) {
                return Some(op);
            }
        }
    }

    /// If something changed, the name of the pattern that did it; empty for the driver's own rewrites.
    fn rewrite(&mut self, rw: &mut Rewriter, op: Op) -> Result<Option<&'static str>> {
        let (location, kind, name) = (op.location(rw), op.kind(rw), op.def(rw).name);
        Activity::turn_to(location, "");
        if is_trivially_dead(rw, op) {
            tracing::debug!(target: "greedy-rewriter", op = name, at = place(rw, location), "erased as dead");
            rw.erase_op(op);
            return Ok(Some(""));
        }
        if self.options.fold && (move_constants_right(rw, op).is_some() || try_fold(rw, op).is_some()) {
            tracing::debug!(target: "greedy-rewriter", op = name, at = place(rw, location), "folded");
            return Ok(Some(""));
        }
        for pattern in self.folds.for_kind(kind).iter().chain(self.patterns.for_kind(kind)) {
            if try_pattern(rw, op, pattern)? {
                return Ok(Some(pattern.name));
            }
        }
        Ok(None)
    }

    fn follow_changes(&mut self, rw: &mut Rewriter) {
        while let Some(change) = rw.next_change(&mut self.listener) {
            match change {
                Change::Inserted(op) | Change::Modified(op) if !op.is_erased(rw) => {
                    if let (Some(only), Change::Inserted(_)) = (&mut self.only, change) {
                        only.insert(op);
                    }
                    self.push(rw, op);
                    self.parents.extend(op.parent_op(rw).filter(|parent| self.parents.last() != Some(parent)));
                }
                // Its op may be dead now, or may have the single user that a pattern wants.
                Change::UseDropped(value) if !value.is_erased(rw) && value.uses(rw).nth(1).is_none() => {
                    match value.defining_op(rw) {
                        Some(op) => self.push(rw, op),
                        None => self.parents.extend(value.owner_op(rw)),
                    }
                }
                _ => {}
            }
        }
    }

    fn push(&mut self, ir: &Ir, op: Op) {
        let is_inside = |scope: Op| op != scope && (scope.has(ir, Traits::ISOLATED) || scope.contains(ir, op));
        let is_wanted = || self.scope.is_none_or(is_inside) && self.only.as_ref().is_none_or(|only| only.contains(op));
        if !op.is_erased(ir) && op.parent_block(ir).is_some() && is_wanted() && self.stacked.insert(op) {
            self.stack.push(op);
        }
    }
}

/// A location as a trace shows it.
fn place(ir: &Ir, location: Location) -> String {
    let position = Diagnostic::error(location, "").position(ir);
    position.map_or_else(|| "?".to_owned(), |(_, line, column)| format!("{line}:{column}"))
}

/// Whether the pattern rewrote the op. It is an error if what it says is not what it did.
fn try_pattern(rw: &mut Rewriter, op: Op, pattern: &Pattern) -> Result<bool> {
    let (name, revision) = (op.def(rw).name, rw.revision());
    rw.before(op);
    let location = rw.location;
    Activity::turn_to(location, pattern.name);
    let outcome = (pattern.apply)(rw, op);
    Activity::turn_to(location, "");
    match &outcome {
        Ok(()) => {
            tracing::debug!(target: "greedy-rewriter", op = name, at = place(rw, location), pattern.name, "rewritten")
        }
        Err(why) => {
            tracing::debug!(target: "greedy-rewriter", op = name, at = place(rw, location), pattern.name, reason = &*why.0, "declined")
        }
    }
    // The stock patterns are held to this by their tests. Such a slip does no harm to the IR, so it fails no user's job.
    let is_checked = || cfg!(debug_assertions) || !pattern.origin.starts_with("purlin_");
    if outcome.is_ok() != (rw.revision() != revision) && is_checked() {
        let slip = if outcome.is_ok() { "succeeded, but changed nothing" } else { "changed the IR, and then declined" };
        return Err(Diagnostic::error(location, format!("the pattern '{}' on '{name}' {slip}", pattern.name)));
    }
    Ok(outcome.is_ok())
}

/// Patterns then need to look for a commutative op's constant on one side only.
fn move_constants_right(rw: &mut Rewriter, op: Op) -> Option<()> {
    require(op.has(rw, Traits::COMMUTATIVE))?;
    let is_constant = |value: &Value| value.constant(rw).is_some();
    require(op.operands(rw).windows(2).any(|pair| is_constant(&pair[0]) && !is_constant(&pair[1])))?;
    let mut operands = Values::from_slice(op.operands(rw));
    operands.sort_by_key(is_constant);
    rw.set_operands(op, &operands);
    Some(())
}
