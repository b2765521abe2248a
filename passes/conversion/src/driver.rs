//! The driver: each op is looked at once, in the order of the text, and so is each op that a pattern makes of it.

use purlin_ir::builtin::UnrealizedConversionCast;
use purlin_ir::pass::{Pass, from_local_fn};
use purlin_ir::{
    Activity, Change, Diagnostic, EntitySet, Ir, Limit, Listener, Op, OpDef, OpView, Result, Rewriter, Values,
};
use purlin_passes::{Declined, PatternResult, Rewritten, function_name, reconcile_casts};
use rustc_hash::FxHashMap;

use crate::{Lowering, Target, TypeConverter};

/// The patterns in a row that one op may go through on its way to legal ones. Past it, the conversion fails.
const LOWERING_STEPS: Limit = Limit::new("lowering-steps", 64);

type Rewrite = dyn Fn(&mut Lowering, Op) -> Rewritten + Send + Sync;

#[derive(Clone)]
struct Pattern {
    name: &'static str,
    benefit: u16,
    apply: std::sync::Arc<Rewrite>,
}

/// Types, a target and patterns. Build one once, and apply it to any number of modules.
pub struct Conversion {
    types: TypeConverter,
    target: Target,
    patterns: FxHashMap<&'static OpDef, Vec<Pattern>>,
    keeps_casts: bool,
}

impl Conversion {
    /// A conversion with no patterns yet.
    pub fn new(types: TypeConverter, target: Target) -> Self {
        Self { types, target, patterns: FxHashMap::default(), keeps_casts: false }
    }

    /// Adds a pattern for the ops of its second parameter's view. It starts just before the op, and either changes
    /// nothing and declines, or replaces or changes the op. The ops that it builds are converted in their turn.
    #[doc(alias = "OpConversionPattern")]
    pub fn with<V: OpView, R: PatternResult>(
        self,
        pattern: impl Fn(&mut Lowering, V) -> R + Send + Sync + 'static,
    ) -> Self {
        self.with_benefit(1, pattern)
    }

    /// Adds a pattern that is tried before those with less benefit.
    pub fn with_benefit<V: OpView, R: PatternResult, F>(mut self, benefit: u16, pattern: F) -> Self
    where
        F: Fn(&mut Lowering, V) -> R + Send + Sync + 'static,
    {
        let apply = std::sync::Arc::new(move |cx: &mut Lowering, op| pattern(cx, V::wrap(op)).into_rewritten());
        let pattern = Pattern { name: function_name(std::any::type_name::<F>()), benefit, apply };
        for def in V::DEFS {
            let patterns = self.patterns.entry(def).or_default();
            patterns.insert(patterns.partition_point(|other| other.benefit >= benefit), pattern.clone());
        }
        self
    }

    /// Lets casts stay where converted and unconverted code meet, for a later conversion and then
    /// `--reconcile-unrealized-casts` to remove. Otherwise one that is left is an error.
    pub fn keeping_casts(self) -> Self {
        Self { keeps_casts: true, ..self }
    }

    /// Converts the ops in `root`. Those that the target calls illegal must go, and those that it does not mention may
    /// stay. After an error the IR is half converted.
    #[doc(alias = "applyPartialConversion")]
    pub fn apply_partial(&self, rw: &mut Rewriter, root: Op) -> Result {
        self.apply(rw, root, false)
    }

    /// Converts the ops in `root`, until the target calls each of them legal.
    #[doc(alias = "applyFullConversion")]
    pub fn apply_full(&self, rw: &mut Rewriter, root: Op) -> Result {
        self.apply(rw, root, true)
    }

    /// The pass that does [`Conversion::apply_partial`].
    pub fn into_pass(self) -> Result<Box<dyn Pass>> {
        from_local_fn(move |rw, root| self.apply_partial(rw, root))
    }

    fn apply(&self, rw: &mut Rewriter, root: Op, is_full: bool) -> Result {
        let mut listener = rw.listen();
        let mut cx = Lowering::new(rw, &self.types);
        let outcome = self.convert_all(&mut cx, &mut listener, root, is_full);
        let casts = cx.casts;
        rw.stop_listening(listener);
        outcome?;
        self.finish(rw, &casts)
    }

    fn convert_all(&self, cx: &mut Lowering, listener: &mut Listener, root: Op, is_full: bool) -> Result {
        let mut pending: Vec<(Op, usize)> = root.walk(cx).map(|op| (op, 0)).collect();
        pending.reverse();
        let mut seen: EntitySet<Op> = pending.iter().map(|(op, _)| *op).collect();
        while let Some((op, steps)) = pending.pop() {
            if op.is_erased(cx) || op.is::<UnrealizedConversionCast>(cx) {
                continue;
            }
            convert_later_blocks(cx, op);
            if !self.convert_op(cx, op, is_full && op != root, steps)? {
                continue;
            }
            // An op that was changed in place may need more. What has moved is still pending, or is done.
            let first_new = pending.len();
            pending.push((op, steps + 1));
            while let Some(change) = cx.rw.next_change(listener) {
                if let Change::Inserted(new) = change
                    && seen.insert(new)
                {
                    pending.push((new, steps + 1));
                }
            }
            pending[first_new..].reverse();
        }
        Ok(())
    }

    /// Returns whether the op was rewritten. With `must_be_legal`, it is an error if the target does not mention it.
    fn convert_op(&self, cx: &mut Lowering, op: Op, must_be_legal: bool, steps: usize) -> Result<bool> {
        let (verdict, has_illegal_types) = (self.target.allows(cx, op), cx.passes_illegal_types(op));
        let patterns = self.patterns.get(op.def(cx)).map_or(&[][..], Vec::as_slice);
        let may_stay = !has_illegal_types && verdict.unwrap_or(!must_be_legal);
        if may_stay && (verdict.is_some() || patterns.is_empty()) {
            return Ok(false);
        }
        if !LOWERING_STEPS.allows(steps) {
            return Err(op.error(cx, format!("is still not legal after {} patterns in a row", LOWERING_STEPS.get())));
        }
        cx.turn_to(op);
        let mut reasons = Vec::new();
        for pattern in patterns {
            match try_pattern(cx, op, pattern)? {
                Ok(()) => return Ok(true),
                Err(Declined(why)) if why.is_empty() => {
                    reasons.push(format!("the pattern '{}' declined", pattern.name))
                }
                Err(Declined(why)) => reasons.push(format!("the pattern '{}' declined: {why}", pattern.name)),
            }
        }
        if has_illegal_types && verdict.unwrap_or(!must_be_legal) {
            match cx.convert_structure(op) {
                Ok(()) => return Ok(true),
                Err(Declined(why)) => reasons.push(format!("its interfaces are not enough: {why}")),
            }
        }
        if may_stay {
            return Ok(false);
        }
        let problem =
            if reasons.is_empty() { "is not legal, and no pattern converts it" } else { "could not be converted" };
        Err(reasons.into_iter().fold(op.error(cx, problem), |error, reason| error.with_note(op.location(cx), reason)))
    }

    /// Cancels the casts, and builds what the type converter has for those that are left.
    fn finish(&self, rw: &mut Rewriter, casts: &[Op]) -> Result {
        for cast in reconcile_casts(rw, casts) {
            rw.before(cast);
            let (inputs, wanted) = (Values::from_slice(cast.operands(rw)), cast.result_types(rw));
            match self.types.materialize(rw, &inputs, &wanted) {
                Some(values) => rw.replace_op(cast, &values),
                None if self.keeps_casts => {}
                None => return Err(leftover(rw, cast)),
            }
        }
        Ok(())
    }
}

/// Only branches give the blocks after the first their arguments, so those are converted whatever op holds them.
fn convert_later_blocks(cx: &mut Lowering, op: Op) {
    for block in op.blocks(cx).filter(|block| !block.is_entry(cx)).collect::<Vec<_>>() {
        cx.convert_block(block);
    }
}

/// The outer error is that what the pattern says is not what it did.
fn try_pattern(cx: &mut Lowering, op: Op, pattern: &Pattern) -> Result<Rewritten> {
    let (name, location, revision) = (op.def(cx).name, op.location(cx), cx.revision());
    cx.before(op);
    Activity::turn_to(location, pattern.name);
    let outcome = (pattern.apply)(cx, op);
    Activity::turn_to(location, "");
    tracing::debug!(target: "dialect-conversion", op = name, pattern.name, ?outcome);
    let slip = match (&outcome, cx.revision() != revision) {
        (Ok(()), false) => "succeeded, but changed nothing".to_owned(),
        (Err(Declined(why)), true) => {
            format!("changed the IR, and then declined{}{why}", if why.is_empty() { "" } else { ": " })
        }
        _ => return Ok(outcome),
    };
    Err(Diagnostic::error(location, format!("the pattern '{}' on '{name}' {slip}", pattern.name)))
}

/// The error for a cast that is left, at an op that uses it.
fn leftover(ir: &Ir, cast: Op) -> Diagnostic {
    let [has, wanted] = [cast.operand_types(ir), cast.result_types(ir)].map(|types| ir.display_types(&types));
    let user = cast.results(ir).iter().find_map(|result| result.users(ir).next()).unwrap_or(cast);
    let source = cast.operands(ir).first().copied();
    let value = match source.and_then(|source| Some((source, source.owner_op(ir)?))) {
        Some((source, owner)) if source.defining_op(ir).is_some() => format!("a result of '{}'", owner.name(ir)),
        Some((_, owner)) => format!("an argument in '{}'", owner.name(ir)),
        None => "a value".to_owned(),
    };
    let error = user.error(ir, format!("needs {value} as {wanted}, but after the conversion that is {has}"));
    error.with_note(source.map_or(cast.location(ir), |source| source.location(ir)), "the value is defined here")
}
