//! The ops that change a payload of any dialect.

use purlin_interfaces::LoopLike;
use purlin_ir::pass::Options;
use purlin_ir::{Attr, Context, Diagnostic, Ir, Limit, Op, Result, Rewriter, Traits};
use purlin_passes::{GreedyOptions, PatternSet, apply_patterns, apply_patterns_to, eliminate_common_subexpressions};

use crate::ops::*;
use crate::syntax::param_operand;
use crate::{Failure, Outcome, PatternGroup, Step, abort, decline};

pub(super) fn register(ctx: &mut Context) {
    super::attach(
        ctx,
        &[
            (Annotate::DEF, &annotate),
            (ApplyCse::DEF, &|step: &mut Step| clean_up(step, eliminate_common_subexpressions)),
            (ApplyDce::DEF, &|step: &mut Step| clean_up(step, purlin_passes::erase_dead_ops)),
            (ApplyLicm::DEF, &|step: &mut Step| on_loops(step, purlin_passes::hoist_invariant_ops)),
            (HoistLoopInvariantSubsets::DEF, &|step: &mut Step| on_loops(step, purlin_passes::hoist_invariant_subsets)),
            (ApplyPatterns::DEF, &patterns),
            (ApplyRegisteredPass::DEF, &registered_pass),
        ],
    );
    ctx.attach::<dyn PatternGroup, ApplyCanonicalization>(&|ir: &Ir, _, patterns: &mut PatternSet| {
        patterns.extend(ir, &PatternSet::canonical(ir));
    });
}

fn annotate(step: &mut Step) -> Outcome {
    let op = Annotate(step.op);
    let (name, targets) = (op.name(step).to_owned(), step.ops(op.target(step)));
    let values = op.param(step).map_or(vec![Attr::UNIT], |param| step.params(param));
    if values.len() != 1 {
        step.check_counts(("parameters", values.len()), ("ops", targets.len()))?;
    }
    for (target, &value) in targets.into_iter().zip(values.iter().cycle()) {
        step.rw.set_attr(target, &name, value);
        let is_property = target.discardable_dictionary(step).get(step, &name).is_none();
        if is_property && let Err(error) = purlin_ir::verify(step, target) {
            return Err(Failure::caused_by(error, format!("set '{name}' to something that the op cannot have")));
        }
    }
    Ok(())
}

fn clean_up(step: &mut Step, run: fn(&mut Rewriter, Op)) -> Outcome {
    step.for_each_target(|step, target| step.check_outside_script(target).map(|()| run(step.rw, target)))
}

fn on_loops(step: &mut Step, run: fn(&mut Rewriter, Op)) -> Outcome {
    step.for_each_target(|step, target| {
        target.model::<dyn LoopLike>(step).ok_or_else(|| step.wrong_kind(target, "a loop"))?;
        run(step.rw, target);
        Ok(())
    })
}

/// The turns that patterns and CSE take in `transform.apply_patterns`. Past it, the script fails.
const CSE_ROUNDS: Limit = Limit::new("pattern-and-cse-rounds", 50);

fn patterns(step: &mut Step) -> Outcome {
    let (op, mut patterns) = (ApplyPatterns(step.op), PatternSet::default());
    for group in op.patterns(step).ops(step) {
        group.require::<dyn PatternGroup>(step)?.add_patterns(step, group, &mut patterns);
    }
    let [max_sweeps, max_rewrites] = [op.max_iterations(step), op.max_num_rewrites(step)].map(|it| it.try_into().ok());
    let options = GreedyOptions { max_sweeps, max_rewrites, ..GreedyOptions::for_cleanup() };
    step.for_each_target(|step, target| {
        step.check_outside_script(target)?;
        for _ in 0..CSE_ROUNDS.get() {
            if !rewrite_inside(step.rw, target, &patterns, options)? {
                decline!("reached its limit before the patterns came to rest");
            }
            let revision = step.revision();
            if op.apply_cse(step) {
                eliminate_common_subexpressions(step.rw, target);
            }
            if step.revision() == revision {
                return Ok(());
            }
        }
        CSE_ROUNDS.hit();
        abort!("found that the patterns and CSE undo each other")
    })
}

/// Returns whether the patterns came to rest.
fn rewrite_inside(rw: &mut Rewriter, target: Op, patterns: &PatternSet, options: GreedyOptions) -> Result<bool> {
    if target.has(rw, Traits::ISOLATED) {
        return apply_patterns(rw, target, patterns, options);
    }
    let inside: Vec<Op> = target.walk_post_order(rw).filter(|&op| op != target).collect();
    apply_patterns_to(rw, &inside, patterns).map(|()| true)
}

/// An option's value as the command line spells it.
fn spell(step: &Step, value: Attr) -> String {
    let list = |items: &[Attr]| items.iter().map(|&item| spell(step, item)).collect::<Vec<_>>().join(",");
    let params = ApplyRegisteredPass(step.op).dynamic_options(step);
    if let Some(&param) = param_operand(step, value).and_then(|position| params.get(position as usize)) {
        let is_plain = |item: &Attr| param_operand(step, *item).is_none();
        return list(&step.params(param).into_iter().filter(is_plain).collect::<Vec<_>>());
    }
    let number = value.as_i64(step).filter(|_| value.as_bool().is_none()).map(|number| number.to_string());
    let text = value.as_array(step).map(list).or(value.as_str(step).map(str::to_owned)).or(number);
    text.unwrap_or_else(|| value.display(step).to_string())
}

fn registered_pass(step: &mut Step) -> Outcome {
    let op = ApplyRegisteredPass(step.op);
    let name = op.pass_name(step);
    let Some(def) = step.find_pass(name) else {
        abort!("cannot run, as {}", step.unknown_pass_message(name));
    };
    let entries = op.options(step).as_dictionary(step).unwrap_or_default().iter();
    let options: Vec<_> = entries.map(|&(key, value)| format!("{}={}", key.as_str(step), spell(step, value))).collect();
    let pass =
        Options::parse(def, &options.join(" ")).and_then(|options| (def.build)(step, &options)).map_err(|error| {
            Failure::caused_by(error.or_at(step.op.location(step)), format!("cannot set up the pass '{name}'"))
        })?;
    step.try_each_target(|step, target| {
        step.check_outside_script(target)?;
        let failed = |error: Diagnostic, step: &Step| {
            Failure::caused_by(error.or_at(target.location(step)), format!("failed in the pass '{}'", def.name))
        };
        if !def.anchor.map_or(target.has(step, Traits::ISOLATED), |anchor| anchor == target.name(step)) {
            let error = target.error(step, format!("is not an op that the pass '{}' runs on", def.name));
            return Err(Failure { is_silenceable: true, ..failed(error, step) });
        }
        pass.run(step.rw, target)
            .and_then(|()| purlin_ir::verify(step, target))
            .map_err(|error| failed(error, step))?;
        step.give(0, [target]);
        Ok(())
    })
}
