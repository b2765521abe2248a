//! Building the ops with their regions, and reading their parts.

use std::cell::OnceCell;

use purlin_interfaces::{Mixed, MixedList, RegionBranch};
use purlin_ir::{Block, Diagnostic, Interface, Ir, Op, Region, Result, Rewriter, Type, Types, Value, Values};

use crate::*;

/// The terminator of a region of one block.
fn terminator(ir: &Ir, region: Region) -> Op {
    region.entry(ir).last_op(ir).expect("a verified region has a terminator")
}

/// Adds a block that `build` fills, and ends it by yielding what that returns.
fn yielding_block(
    rw: &mut Rewriter,
    region: Region,
    types: &[Type],
    build: impl FnOnce(&mut Rewriter, &[Value]) -> Values,
) {
    rw.build_block(region, types, |rw, arguments| {
        let values = build(rw, arguments);
        Yield::build(rw, &values);
    });
}

/// The first error of the closures that fill an op's regions.
#[derive(Default)]
struct Failure(OnceCell<Diagnostic>);

impl Failure {
    fn catch<T: Default>(&self, outcome: Result<T>) -> T {
        outcome.map_err(|error| self.0.set(error)).unwrap_or_default()
    }

    /// Erases the op if a closure failed, or if its regions pass values of the wrong types.
    fn check<V: Into<Op> + Copy>(self, rw: &mut Rewriter, view: V) -> Result<V> {
        let op = view.into();
        let own_checks = [op.def(rw).hooks.verify, <dyn RegionBranch>::VERIFY];
        let is_valid =
            || own_checks.into_iter().flatten().try_for_each(|verify| verify(rw, op)).map_err(|it| op.blame(rw, it));
        let outcome = self.0.into_inner().map_or_else(is_valid, |error| Err(error.or_at(op.location(rw)).resolved(rw)));
        outcome.map(|()| view).inspect_err(|_| rw.erase_op(op))
    }
}

impl For {
    /// Creates a loop. `body` gets the induction variable and the carried values, and returns their next values.
    pub fn create(
        rw: &mut Rewriter,
        [lower, upper, step]: [Value; 3],
        inits: &[Value],
        body: impl FnOnce(&mut Rewriter, Value, &[Value]) -> Values,
    ) -> For {
        let carried = rw.types_of(inits);
        let op = For::build(rw, &carried, lower, upper, step, inits);
        let types = [&[lower.ty(rw)], &carried[..]].concat();
        yielding_block(rw, op.region(rw), &types, |rw, arguments| body(rw, arguments[0], &arguments[1..]));
        op
    }

    /// Like [`For::create`], for a body that may fail. Then, or if the loop is not valid, nothing is left of it.
    pub fn try_create(
        rw: &mut Rewriter,
        bounds: [Value; 3],
        inits: &[Value],
        body: impl FnOnce(&mut Rewriter, Value, &[Value]) -> Result<Values>,
    ) -> Result<For> {
        let failure = Failure::default();
        let op = For::create(rw, bounds, inits, |rw, counter, carried| failure.catch(body(rw, counter, carried)));
        failure.check(rw, op)
    }

    /// The block that repeats.
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir)
    }

    /// The counter.
    pub fn induction_variable(self, ir: &Ir) -> Value {
        self.body(ir).argument(ir, 0)
    }

    /// The carried values, as the body sees them.
    pub fn iter_args(self, ir: &Ir) -> &[Value] {
        &self.body(ir).arguments(ir)[1..]
    }

    /// The body's terminator.
    pub fn terminator(self, ir: &Ir) -> Yield {
        Yield(terminator(ir, self.region(ir)))
    }
}

impl If {
    /// Creates a conditional. `side` builds the region for `true` and then the one for `false`, and returns its
    /// results.
    pub fn create(
        rw: &mut Rewriter,
        results: &[Type],
        condition: Value,
        mut side: impl FnMut(&mut Rewriter, bool) -> Values,
    ) -> If {
        let op = If::build(rw, results, condition);
        yielding_block(rw, op.then_region(rw), &[], |rw, _| side(rw, true));
        yielding_block(rw, op.else_region(rw), &[], |rw, _| side(rw, false));
        op
    }

    /// Like [`If::create`], for sides that may fail. Then, or if the op is not valid, nothing is left of it.
    pub fn try_create(
        rw: &mut Rewriter,
        results: &[Type],
        condition: Value,
        mut side: impl FnMut(&mut Rewriter, bool) -> Result<Values>,
    ) -> Result<If> {
        let failure = Failure::default();
        let op = If::create(rw, results, condition, |rw, when| failure.catch(side(rw, when)));
        failure.check(rw, op)
    }

    /// Creates a conditional with no results and no `else`.
    pub fn when(rw: &mut Rewriter, condition: Value, then: impl FnOnce(&mut Rewriter)) -> If {
        let op = If::build(rw, &[], condition);
        yielding_block(rw, op.then_region(rw), &[], |rw, _| {
            then(rw);
            Values::new()
        });
        op
    }

    /// The block that runs when the condition has this value; `None` for a missing `else`.
    pub fn side(self, ir: &Ir, condition: bool) -> Option<Block> {
        self.0.region(ir, usize::from(!condition)).first_block(ir)
    }

    /// What one side yields.
    pub fn yielded(self, ir: &Ir, condition: bool) -> &[Value] {
        self.side(ir, condition).and_then(|block| block.last_op(ir)).map_or(&[], |last| last.operands(ir))
    }
}

impl While {
    /// Creates a loop. `before` gets the carried values, and returns whether to go on, and the values for `after` or for
    /// the results. `after` gets those, and returns the next carried values.
    pub fn create(
        rw: &mut Rewriter,
        inits: &[Value],
        before: impl FnOnce(&mut Rewriter, &[Value]) -> (Value, Values),
        after: impl FnOnce(&mut Rewriter, &[Value]) -> Values,
    ) -> While {
        let (op, mut passed) = (While::build(rw, &[], inits), Types::new());
        rw.build_block(op.before(rw), &rw.types_of(inits), |rw, carried| {
            let (goes_on, values) = before(rw, carried);
            passed = rw.types_of(&values);
            Condition::build(rw, goes_on, &values);
        });
        rw.add_results(op.0, &passed);
        yielding_block(rw, op.after(rw), &passed, after);
        op
    }

    /// Like [`While::create`], for regions that may fail. Then, or if the loop is not valid, nothing is left of it.
    pub fn try_create(
        rw: &mut Rewriter,
        inits: &[Value],
        before: impl FnOnce(&mut Rewriter, &[Value]) -> Result<(Value, Values)>,
        after: impl FnOnce(&mut Rewriter, &[Value]) -> Result<Values>,
    ) -> Result<While> {
        let failure = Failure::default();
        let test = |rw: &mut Rewriter, carried: &[Value]| {
            let outcome = failure.catch(before(rw, carried).map(Some));
            outcome.unwrap_or_else(|| (purlin_arith::Constant::bool(rw, false), Values::new()))
        };
        let step = |rw: &mut Rewriter, passed: &[Value]| {
            if failure.0.get().is_some() { Values::new() } else { failure.catch(after(rw, passed)) }
        };
        let op = While::create(rw, inits, test, step);
        failure.check(rw, op)
    }

    /// The terminator of the first region.
    pub fn condition_op(self, ir: &Ir) -> Condition {
        Condition(terminator(ir, self.before(ir)))
    }

    /// The terminator of the second region.
    pub fn yield_op(self, ir: &Ir) -> Yield {
        Yield(terminator(ir, self.after(ir)))
    }
}

impl Parallel {
    /// Creates a nest with no reductions. `body` gets the induction variables.
    pub fn create(
        rw: &mut Rewriter,
        [lower, upper, steps]: [&[Value]; 3],
        body: impl FnOnce(&mut Rewriter, &[Value]),
    ) -> Parallel {
        let op = Parallel::build(rw, &[], lower, upper, steps, &[]);
        rw.build_block(op.region(rw), &vec![Type::INDEX; steps.len()], |rw, variables| {
            body(rw, variables);
            Reduce::build(rw, &[]);
        });
        op
    }

    /// The block that repeats.
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir)
    }

    /// The counters, outermost first.
    pub fn induction_variables(self, ir: &Ir) -> &[Value] {
        self.region(ir).arguments(ir)
    }

    /// The body's terminator.
    pub fn terminator(self, ir: &Ir) -> Reduce {
        Reduce(terminator(ir, self.region(ir)))
    }
}

impl Forall {
    /// Creates a grid, from its lower bounds, upper bounds and steps, whose body holds only an empty terminator.
    pub fn create(rw: &mut Rewriter, bounds: [&[Mixed]; 3], outputs: &[Value]) -> Forall {
        let [(lower, lower_values), (upper, upper_values), (steps, step_values)] = bounds.map(Mixed::split);
        let results = rw.types_of(outputs);
        let op =
            Forall::build(rw, &results, &lower_values, &upper_values, &step_values, outputs, &lower, &upper, &steps);
        rw.build_block(op.region(rw), &[&vec![Type::INDEX; steps.len()][..], &results].concat(), |rw, _| {
            InParallel::create(rw);
        });
        op
    }

    /// The number of dimensions.
    pub fn rank(self, ir: &Ir) -> usize {
        self.static_upper_bound(ir).len()
    }

    /// The lower bounds, the upper bounds and the steps.
    pub fn bounds(self, ir: &Ir) -> [MixedList; 3] {
        let statics = [self.static_lower_bound(ir), self.static_upper_bound(ir), self.static_step(ir)];
        [0, 1, 2].map(|group| Mixed::join(statics[group], self.0.operand_group(ir, group)))
    }

    /// Sets the lower bounds, the upper bounds and the steps. The body's arguments are the caller's to change.
    pub fn set_bounds(self, rw: &mut Rewriter, bounds: [&[Mixed]; 3]) {
        let setters = [Self::set_static_lower_bound, Self::set_static_upper_bound, Self::set_static_step];
        for (group, (statics, values)) in bounds.map(Mixed::split).iter().enumerate() {
            setters[group](self, rw, statics);
            rw.set_operand_group(self.0, group, values);
        }
    }

    /// The block that each thread runs.
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir)
    }

    /// The thread's indices, outermost first.
    pub fn induction_variables(self, ir: &Ir) -> &[Value] {
        &self.region(ir).arguments(ir)[..self.rank(ir)]
    }

    /// The shared tensors, as the body sees them.
    pub fn shared_outs(self, ir: &Ir) -> &[Value] {
        &self.region(ir).arguments(ir)[self.rank(ir)..]
    }

    /// The body's terminator.
    pub fn terminator(self, ir: &Ir) -> InParallel {
        InParallel(terminator(ir, self.region(ir)))
    }
}

impl InParallel {
    /// Creates the terminator with no insertions.
    pub fn create(rw: &mut Rewriter) -> InParallel {
        let op = InParallel::build(rw);
        rw.new_block(op.region(rw), &[]);
        op
    }

    /// The block that holds the insertions.
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir)
    }
}
