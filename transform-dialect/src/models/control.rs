//! Sequences, loops over handles, alternatives and matchers.

use purlin_interfaces::{Known, RegionBranch, RegionEdge, RegionEdges, RepeatedBody};
use purlin_ir::{Attr, Block, Context, Diagnostic, Ir, Mapping, Op, Point, Region, Traits};

use crate::interpreter::Lists;
use crate::ops::*;
use crate::{AllowingRepeats, Entity, Failure, Outcome, Step, abort, decline};

pub(super) fn register(ctx: &mut Context) {
    super::attach(
        ctx,
        &[
            (Sequence::DEF, &sequence),
            (Foreach::DEF, &foreach),
            (Include::DEF, &include),
            (Alternatives::DEF, &alternatives),
            (ForeachMatch::DEF, &AllowingRepeats(foreach_match)),
            (CollectMatching::DEF, &collect_matching),
        ],
    );
    ctx.attach_to::<dyn RegionBranch>(&[Sequence::DEF, Alternatives::DEF], &InTurn);
    ctx.attach::<dyn RegionBranch, Foreach>(&RepeatedBody);
}

/// The first region runs, and each may hand over to the next.
struct InTurn;

impl RegionBranch for InTurn {
    fn entry_edges(&self, ir: &Ir, op: Op, _: Known) -> RegionEdges {
        let (first, count) = (op.region(ir, 0), op.operands(ir).len());
        let is_forwarded = count == first.arguments(ir).len();
        let edge = RegionEdge::into_region(ir, first, 0..count, 0);
        [if is_forwarded { edge } else { RegionEdge::bare(Some(first)) }].into_iter().collect()
    }

    fn exit_edges(&self, ir: &Ir, op: Op, terminator: Op, _: Known) -> RegionEdges {
        let next = terminator.parent_region(ir).and_then(|region| op.regions(ir).get(region.position(ir) + 1));
        let out = RegionEdge::out_of(ir, op, 0..terminator.operands(ir).len());
        next.map(|&next| RegionEdge::bare(Some(next))).into_iter().chain([out]).collect()
    }
}

impl Step<'_, '_> {
    fn run(&mut self, block: Block, arguments: Lists, mode: FailureMode) -> Outcome<Lists> {
        let mut on_silenceable = |failure| if mode == FailureMode::Suppress { Ok(()) } else { Err(failure) };
        self.interpreter.run_block(self.rw, block, arguments, &mut on_silenceable)
    }

    fn callee(&mut self, name: Attr) -> Outcome<Block> {
        self.interpreter.callee(self.rw, self.op, name)
    }

    fn callees(&mut self, names: &[Attr]) -> Outcome<Vec<Block>> {
        names.iter().map(|&name| self.callee(name)).collect()
    }

    fn operands_or_root(&self) -> Lists {
        if self.operands.is_empty() { self.interpreter.top_level_arguments() } else { self.operands.clone() }
    }

    /// What a matcher yields for an op, which it takes in place of the step's first operand; `None` if it declines.
    fn try_match(&mut self, matcher: Block, op: Op) -> Outcome<Option<Lists>> {
        let arguments = [vec![op.into()]].into_iter().chain(self.operands[1..].iter().cloned()).collect();
        let was_matching = std::mem::replace(&mut self.interpreter.is_matching, true);
        let outcome = self.run(matcher, arguments, FailureMode::Propagate);
        self.interpreter.is_matching = was_matching;
        outcome.map(Some).or_else(|failure| if failure.is_silenceable { Ok(None) } else { Err(failure) })
    }

    fn give_all(&mut self, first_result: usize, lists: Lists) {
        lists.into_iter().enumerate().for_each(|(position, items)| self.give(first_result + position, items));
    }
}

fn sequence(step: &mut Step) -> Outcome {
    let op = Sequence(step.op);
    step.results = step.run(op.body(step).entry(step), step.operands_or_root(), op.failure_propagation_mode(step))?;
    Ok(())
}

fn include(step: &mut Step) -> Outcome {
    let op = Include(step.op);
    let body = step.callee(op.target(step))?;
    step.results = step.run(body, step.operands.clone(), op.failure_propagation_mode(step))?;
    Ok(())
}

fn foreach(step: &mut Step) -> Outcome {
    let (op, counts) = (Foreach(step.op), step.operands.iter().map(Vec::len));
    let (shortest, longest) = (counts.clone().min().unwrap_or(0), counts.max().unwrap_or(0));
    if shortest != longest && !op.with_zip_shortest(step) {
        decline!("needs handles of one length, found {shortest} and {longest} items");
    }
    for position in 0..shortest {
        let arguments = step.operands.iter().map(|items| vec![items[position]]).collect();
        let yielded = step.run(op.body(step).entry(step), arguments, FailureMode::Propagate)?;
        step.give_all(0, yielded);
    }
    Ok(())
}

fn alternatives(step: &mut Step) -> Outcome {
    let arguments = step.operands_or_root();
    let scopes: Vec<Op> = arguments[0].iter().filter_map(|item| item.as_op()).collect();
    for &scope in &scopes {
        step.check_outside_script(scope)?;
        if !scope.has(step, Traits::ISOLATED) {
            let error = step.op.error(step, "can roll back only ops that are isolated from above");
            return Err(Failure::from(error).about(step, scope));
        }
    }
    let regions: Vec<Region> = step.op.regions(step).to_vec();
    for region in regions {
        let copy = |&scope: &Op| step.rw.at(Point::Detached, |rw| rw.clone_op(scope, &mut Mapping::default()));
        let copies: Vec<Op> = scopes.iter().map(copy).collect();
        let mut arguments = arguments.clone();
        arguments[0] = copies.iter().map(|&copy| copy.into()).collect();
        let outcome = step.run(region.entry(step), arguments, FailureMode::Propagate);
        match outcome {
            Ok(yielded) => {
                step.results = yielded;
                return scopes.into_iter().zip(copies).try_for_each(|(scope, copy)| commit(step, scope, copy));
            }
            Err(failure) if !failure.is_silenceable => return Err(failure),
            Err(_) => {
                for copy in copies {
                    if !copy.is_erased(step) {
                        step.rw.erase_op(copy);
                    }
                }
            }
        }
    }
    decline!("has no alternative that succeeds")
}

/// Puts a transformed copy in the place of the scope.
fn commit(step: &mut Step, scope: Op, copy: Op) -> Outcome {
    if scope.is_erased(step) || copy.is_erased(step) {
        abort!("cannot keep an alternative, as the scope itself was erased");
    }
    if scope != step.payload_root() {
        step.rw.move_op(copy, Point::Before(scope));
        step.rw.replace_op_with(scope, copy);
        return Ok(());
    }
    // The root belongs to the caller, so it stays and takes the copy's contents.
    for position in 0..scope.regions(step).len() {
        let (old, new) = (scope.region(step, position), copy.region(step, position));
        step.rw.clear_region(old);
        step.rw.move_blocks(new, old, None);
    }
    let attrs = copy.discardable_dictionary(step);
    step.rw.set_discardable_dictionary(scope, attrs);
    step.results.iter_mut().flatten().filter(|item| **item == copy.into()).for_each(|item| *item = scope.into());
    step.rw.erase_op(copy);
    Ok(())
}

fn foreach_match(step: &mut Step) -> Outcome {
    let op = ForeachMatch(step.op);
    let names = [op.matchers(step), op.actions(step)].map(<[Attr]>::to_vec);
    let (matchers, actions) = (step.callees(&names[0])?, step.callees(&names[1])?);
    let (roots, mut failures) = (step.ops(op.root(step)), Vec::new());
    let inside = |&root: &Op| root.walk_post_order(step).map(move |candidate| (root, candidate));
    let candidates = roots.iter().flat_map(inside).filter(|(root, it)| it != root || op.restrict_root(step));
    for (_, candidate) in candidates.collect::<Vec<_>>() {
        for (&matcher, &action) in matchers.iter().zip(&actions) {
            if candidate.is_erased(step) {
                break;
            }
            let Some(matched) = step.try_match(matcher, candidate)? else { continue };
            let mut remember = |failure| {
                failures.push(failure);
                Ok(())
            };
            let yielded = step.interpreter.run_block(step.rw, action, matched, &mut remember)?;
            if !op.flatten_results(step) && yielded.iter().any(|items| items.len() != 1) {
                abort!("needs 'flatten_results', as an action yields a handle that does not hold exactly one item");
            }
            step.give_all(1, yielded);
            break;
        }
    }
    step.give(0, roots);
    if failures.is_empty() {
        return Ok(());
    }
    let note = |error: Diagnostic, failure: Failure| {
        error.with_note(failure.error.location.unwrap_or(step.op.location(step)), &failure.error.message)
    };
    Err(Failure::silenceable(failures.into_iter().fold(step.op.error(step, "ran actions that failed"), note)))
}

fn collect_matching(step: &mut Step) -> Outcome {
    let op = CollectMatching(step.op);
    let (matcher, roots) = (step.callee(op.matcher(step))?, step.ops(op.root(step)));
    for candidate in roots.iter().flat_map(|root| root.walk_post_order(step)).collect::<Vec<_>>() {
        let Some(matched) = step.try_match(matcher, candidate)? else { continue };
        if let Some(count) = matched.iter().map(Vec::<Entity>::len).find(|&count| count != 1) {
            decline!("needs a matcher that yields one item in each handle, found {count}");
        }
        step.give_all(0, matched);
    }
    Ok(())
}

/// Runs predicates on a structured op. If failures are suppressed, one that does not hold gives empty results.
#[cfg(feature = "loops")]
pub(super) fn match_structured(step: &mut Step) -> Outcome {
    let op = MatchStructured(step.op);
    let target = step.only_op(op.current(step))?;
    let outcome = step
        .expect::<purlin_linalg::Structured>(target, "a structured op")
        .and_then(|_| step.run(op.body(step).entry(step), step.operands_or_root(), FailureMode::Propagate));
    match outcome {
        Ok(results) => step.results = results,
        Err(failure) if failure.is_silenceable && op.failure_propagation_mode(step) == Some(FailureMode::Suppress) => {}
        Err(failure) => return Err(failure),
    }
    Ok(())
}
