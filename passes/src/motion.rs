//! `--loop-invariant-code-motion`: moves what no iteration changes out of a loop.

use purlin_interfaces::{LoopLike, always_runs, is_in_bounds, is_pure, is_tied_to_region, may_interrupt, require};
use purlin_ir::pass::{PassDef, per_function};
use purlin_ir::{Ir, Op, Point, Region, Rewriter, Traits, with_stack};
use rustc_hash::FxHashMap;

/// `--loop-invariant-code-motion`.
pub static LOOP_INVARIANT_CODE_MOTION: PassDef = PassDef {
    name: "loop-invariant-code-motion",
    summary: "Move pure ops that do not depend on a loop out of it",
    anchor: None,
    options: &[],
    build: |_, _| {
        per_function(|rw, root| {
            let mut hoister = Hoister { goes_deeper: true, ..Hoister::default() };
            root.regions(rw).to_vec().into_iter().for_each(|region| hoister.region(rw, region, None));
            Ok(())
        })
    },
};

/// The ops strictly inside `root` that have a model of `I`, inner ones first.
pub(crate) fn ops_with<I: purlin_ir::Interface + ?Sized>(ir: &Ir, root: Op) -> Vec<Op> {
    root.walk_post_order(ir)
        .filter(|&op| op != root && !op.regions(ir).is_empty() && op.model::<I>(ir).is_some())
        .collect()
}

/// Moves each op of a loop's regions that is pure and uses nothing of the loop to just before it. One that may be out
/// of bounds moves only if it is certain to run.
pub fn hoist_invariant_ops(rw: &mut Rewriter, looping: Op) {
    Hoister::default().regions_of(rw, looping, Reach { unasked: 0, certain: 0 });
}

/// How far out the ops of a region may go, as levels of nesting.
#[derive(Clone, Copy)]
struct Reach {
    /// For an op that may run unasked: the level of the outermost of the loops that are directly in each other.
    unasked: usize,
    /// For any other: the outermost level from which it is certain to run.
    certain: usize,
}

/// Goes from the outside in, so that an op leaves all the loops that it can in one move.
#[derive(Default)]
struct Hoister {
    /// Whether to look at nested regions too.
    goes_deeper: bool,
    /// The op at each level that is around the current op.
    around: Vec<Op>,
    /// The level of each region that the walk is in. Any other that an op can see is outside all.
    levels: FxHashMap<Region, usize>,
}

impl Hoister {
    fn regions_of(&mut self, rw: &mut Rewriter, op: Op, outer: Reach) {
        let model = op.model::<dyn LoopLike>(rw).filter(|_| !op.has(rw, Traits::ISOLATED));
        let level = self.around.len() + 1;
        self.around.push(op);
        for region in op.regions(rw).to_vec() {
            let repeats = model.is_some_and(|model| model.regions(rw, op).contains(&region));
            let certain = if repeats && always_runs(rw, op, region) { outer.certain } else { level };
            with_stack(|| self.region(rw, region, repeats.then_some(Reach { unasked: outer.unasked, certain })));
        }
        self.around.pop();
    }

    /// `reach` is `None` for a region that is no loop's body, which nothing leaves.
    fn region(&mut self, rw: &mut Rewriter, region: Region, reach: Option<Reach>) {
        let level = self.around.len();
        let mut reach = reach.unwrap_or(Reach { unasked: level, certain: level });
        self.levels.insert(region, level);
        for op in region.ops(rw).collect::<Vec<_>>() {
            if self.goes_deeper && !op.regions(rw).is_empty() {
                self.regions_of(rw, op, reach);
            }
            if let Some(target) = self.destination(rw, op, reach) {
                rw.move_op(op, Point::Before(self.around[target]));
                rw.count("ops hoisted", 1);
            } else if reach.certain < level && may_interrupt(rw, op) {
                reach.certain = level;
            }
        }
        self.levels.remove(&region);
    }

    /// The level that an op can move out to, if that is not its own.
    fn destination(&self, ir: &Ir, op: Op, reach: Reach) -> Option<usize> {
        let level = self.around.len();
        let mut target = reach.unasked;
        require(target < level && !op.might_have(ir, Traits::TERMINATOR) && !is_tied_to_region(ir, op))?;
        for operand in op.walk(ir).flat_map(|nested| nested.operands(ir)) {
            target =
                target.max(operand.parent_region(ir).and_then(|home| self.levels.get(&home)).copied().unwrap_or(0));
            require(target < level)?;
        }
        require(is_pure(ir, op))?;
        if target < reach.certain && !is_in_bounds(ir, op) {
            target = reach.certain;
        }
        (target < level).then_some(target)
    }
}
