//! The interface of transform ops, and what a running op sees.

use std::ops::Deref;

use purlin_interfaces::MemoryEffects;
use purlin_ir::{Attr, Context, Ir, Op, OpDef, OpView, Rewriter, Value};
use purlin_passes::PatternSet;

use crate::interpreter::Interpreter;
use crate::{Entity, Failure, HandleEffects, Outcome, abort, decline};

/// An op that a script can run. Any `fn(&mut Step) -> Outcome` is a model.
pub trait Transform: Sync {
    /// Reads the operands from `step`, does the work, and gives `step` the results. Those that it leaves are empty.
    fn apply(&self, step: &mut Step) -> Outcome;

    /// Whether one payload entity may be among the operands twice, although it is consumed.
    fn allows_repeats(&self, _ir: &Ir, _op: Op) -> bool {
        false
    }
}

purlin_interfaces::interface!(Transform, crate::verify::effects);

impl<F: Fn(&mut Step) -> Outcome + Sync> Transform for F {
    fn apply(&self, step: &mut Step) -> Outcome {
        self(step)
    }
}

/// The model of an op that copes with one payload entity being among its operands twice.
pub struct AllowingRepeats(pub fn(&mut Step) -> Outcome);

impl Transform for AllowingRepeats {
    fn apply(&self, step: &mut Step) -> Outcome {
        self.0(step)
    }

    fn allows_repeats(&self, _: &Ir, _: Op) -> bool {
        true
    }
}

/// An op in the body of `transform.apply_patterns`. Any `fn(&Ir, Op, &mut PatternSet)` is a model.
pub trait PatternGroup: Sync {
    /// Adds the patterns that the op names.
    fn add_patterns(&self, ir: &Ir, op: Op, patterns: &mut PatternSet);
}

purlin_interfaces::interface!(PatternGroup);

impl<F: Fn(&Ir, Op, &mut PatternSet) + Sync> PatternGroup for F {
    fn add_patterns(&self, ir: &Ir, op: Op, patterns: &mut PatternSet) {
        self(ir, op, patterns);
    }
}

/// Adds a transform op to a context. Its effects are the [`HandleEffects`] that its declaration has as `row`.
pub fn register_transform(ctx: &mut Context, def: &'static OpDef, model: &'static dyn Transform) {
    ctx.register_ops(&[def]);
    ctx.attach_to::<dyn Transform>(&[def], model);
    if let Some(effects) = def.row::<HandleEffects>() {
        ctx.attach_to::<dyn MemoryEffects>(&[def], effects);
    }
}

/// One run of a transform op. It dereferences to the [`Ir`], which holds both the script and the payload.
pub struct Step<'s, 'r> {
    /// Changes the payload. Handles follow the ops that it replaces.
    pub rw: &'s mut Rewriter<'r>,
    /// The transform op.
    pub op: Op,
    pub(crate) interpreter: &'s mut Interpreter,
    /// What each operand held when the step began.
    pub(crate) operands: Vec<Vec<Entity>>,
    pub(crate) results: Vec<Vec<Entity>>,
}

impl Deref for Step<'_, '_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.rw
    }
}

impl Step<'_, '_> {
    /// Runs the steps in a region of the op, whose arguments hold `arguments`, and returns what it yields. The first
    /// failure ends it, and is the caller's to pass on or to silence.
    pub fn run_region(&mut self, region: purlin_ir::Region, arguments: Vec<Vec<Entity>>) -> Outcome<Vec<Vec<Entity>>> {
        let Some(block) = region.only_block(self).filter(|block| block.arguments(self).len() == arguments.len()) else {
            crate::abort!("needs a region of one block with {} arguments", arguments.len());
        };
        self.interpreter.run_block(self.rw, block, arguments, &mut Err)
    }

    /// The op that the script was applied to.
    pub fn payload_root(&self) -> Op {
        self.interpreter.root
    }

    /// What the operand `handle` held when the step began.
    #[track_caller]
    pub fn items(&self, handle: Value) -> &[Entity] {
        let position = self.op.operands(self).iter().position(|&operand| operand == handle);
        &self.operands[position.expect("a step reads only its own operands")]
    }

    /// The ops of an operand.
    pub fn ops(&self, handle: Value) -> Vec<Op> {
        self.items(handle).iter().filter_map(|item| item.as_op()).collect()
    }

    /// The values of an operand.
    pub fn values(&self, handle: Value) -> Vec<Value> {
        self.items(handle).iter().filter_map(|item| item.as_value()).collect()
    }

    /// The attributes of an operand.
    pub fn params(&self, handle: Value) -> Vec<Attr> {
        self.items(handle).iter().filter_map(|item| item.as_param()).collect()
    }

    /// The op of an operand that must hold exactly one; else a definite failure.
    pub fn only_op(&self, handle: Value) -> Outcome<Op> {
        match self.items(handle) {
            [Entity::Op(op)] => Ok(*op),
            items => abort!("needs a handle to exactly one op, found {}", items.len()),
        }
    }

    /// Adds items to the result at a position.
    pub fn give(&mut self, result: usize, items: impl IntoIterator<Item = impl Into<Entity>>) {
        self.results[result].extend(items.into_iter().map(Into::into));
    }

    /// Runs `apply` on each op of the first operand, building just before it, until it fails.
    pub fn try_each_target(&mut self, mut apply: impl FnMut(&mut Self, Op) -> Outcome) -> Outcome {
        let targets = self.ops(self.op.operand(self, 0));
        if self.interpreter.is_consumed(self.rw, self.op, 0) {
            self.check_inner_first(&targets)?;
        }
        for target in targets {
            if !target.is_erased(self) {
                self.rw.before(target);
                apply(self, target)?;
            }
        }
        Ok(())
    }

    /// Like [`Step::try_each_target`], but a silenceable failure waits until the other ops have had their turn.
    pub fn for_each_target(&mut self, mut apply: impl FnMut(&mut Self, Op) -> Outcome) -> Outcome {
        let mut errors = Vec::new();
        self.try_each_target(|step, target| match apply(step, target) {
            Err(Failure { is_silenceable: true, earlier, error }) => {
                errors.extend(earlier.into_iter().chain([error]));
                Ok(())
            }
            outcome => outcome,
        })?;
        errors.pop().map_or(Ok(()), |last| Err(Failure { earlier: errors, ..Failure::silenceable(last) }))
    }

    /// Consuming an op takes with it the ops inside, so their turn must not come later.
    fn check_inner_first(&self, targets: &[Op]) -> Outcome {
        let mut seen = rustc_hash::FxHashSet::default();
        for &target in targets {
            if let Some(outer) = target.ancestors(self).skip(1).find(|outer| seen.contains(outer)) {
                let error = self.op.error(self, "consumes a payload op before one that is inside it");
                let error = error.with_note(outer.location(self), "this comes first");
                return Err(error.with_note(target.location(self), "and this is inside it").into());
            }
            seen.insert(target);
        }
        Ok(())
    }

    /// The view of a payload op; a silenceable failure if it is not `wanted`.
    pub fn expect<V: OpView>(&self, target: Op, wanted: &str) -> Outcome<V> {
        target.cast(self).ok_or_else(|| self.wrong_kind(target, wanted))
    }

    /// The silenceable failure for a payload op that is not `wanted`.
    pub fn wrong_kind(&self, target: Op, wanted: &str) -> Failure {
        let error = self.op.error(self, format!("needs {wanted}, found '{}'", target.name(self)));
        Failure::silenceable(error).about(self, target)
    }

    /// Fails if `target` holds a running part of the script, which must not be rewritten.
    pub fn check_outside_script(&self, target: Op) -> Outcome {
        if self.interpreter.running.iter().any(|&running| target.contains(self, running)) {
            return Err(Failure::from(self.op.error(self, "cannot rewrite its own script")).about(self, target));
        }
        Ok(())
    }

    /// The largest ops that are `target` or in it, are isolated from above, and hold no running part of the script.
    pub fn parts_outside_script(&self, target: Op) -> Vec<Op> {
        if self.check_outside_script(target).is_ok() {
            return Vec::from_iter(target.has(self, purlin_ir::Traits::ISOLATED).then_some(target));
        }
        let children = target.regions(self).iter().flat_map(|region| region.ops(self));
        children.flat_map(|child| self.parts_outside_script(child)).collect()
    }

    /// Fails silenceably unless two lists that go together have one length.
    pub(crate) fn check_counts(&self, (what, count): (&str, usize), (other, other_count): (&str, usize)) -> Outcome {
        if count != other_count {
            decline!("needs as many {what} as {other}, found {count} and {other_count}");
        }
        Ok(())
    }
}
