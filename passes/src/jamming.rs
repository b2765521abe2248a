//! Unroll-and-jam, for any loop whose body takes a counter and the carried values and yields those.

use purlin_interfaces::LoopLike;
use purlin_ir::{Block, Ir, Mapping, Op, Rewriter, Value, Values};
use rustc_hash::FxHashMap;

/// How the iterations of a loop can run together, inside one copy of each inner loop of the same kind.
///
/// The inner loops divide the body into runs of ops. Each run is repeated for all iterations before the next loop.
pub struct Jam {
    body: Block,
    /// For each carried value, the run by whose end its update is known.
    updated_in: Vec<usize>,
}

impl Jam {
    /// Plans for the body of a loop. The error says why the values that it carries, or the bounds of its inner loops,
    /// are in the way. Whether its effects may change their order is for the caller to prove.
    pub fn new(ir: &Ir, body: Block) -> Result<Self, &'static str> {
        let (Some(outer), Some(terminator)) = (body.parent_op(ir), body.last_op(ir)) else {
            return Err("it has no body");
        };
        for inner in body.walk(ir).filter(|op| op.kind(ir) == outer.kind(ir)) {
            let bounds = &inner.operands(ir)[..inner.operands(ir).len() - inner.results(ir).len()];
            if bounds.iter().any(|bound| bound.is_defined_inside(ir, outer)) {
                return Err("the bounds of an inner loop vary");
            }
        }
        if outer.results(ir).is_empty() {
            return Ok(Self { body, updated_in: Vec::new() });
        }
        let (mut run_of, mut run) = (FxHashMap::default(), 0);
        for op in body.ops(ir) {
            run_of.insert(op, run);
            run += usize::from(op.kind(ir) == outer.kind(ir));
        }
        let (carried, mut updated_in) = (&body.arguments(ir)[1..], Vec::new());
        for (argument, update) in carried.iter().zip(terminator.operands(ir)) {
            let known_after = |op: Op| Some(run_of.get(&op)? + usize::from(op.kind(ir) == outer.kind(ir)));
            let known_in = update.defining_op(ir).and_then(known_after).unwrap_or(0);
            let mut uses = argument.users(ir).filter_map(|user| run_of.get(&body.ancestor_of(ir, user)?));
            if uses.any(|&run| run < known_in) || update != argument && carried.contains(update) {
                return Err("an iteration needs a carried value before the previous one has updated it");
            }
            updated_in.push(known_in);
        }
        Ok(Self { body, updated_in })
    }

    /// Makes the body do the work of `factor` iterations. `advance` builds what the counter is so many iterations on.
    pub fn apply(&self, rw: &mut Rewriter, factor: u64, mut advance: impl FnMut(&mut Rewriter, Value, u64) -> Value) {
        let terminator = self.body.last_op(rw).expect("the plan has seen it");
        let yielded = Values::from_slice(terminator.operands(rw));
        let mut copies = Copies {
            plan: self,
            counter: self.body.argument(rw, 0),
            yielded: &yielded,
            advance: &mut advance,
            mappings: (1..factor).map(|_| Mapping::default()).collect(),
        };
        copies.jam(rw, self.body);
        if let Some(last) = copies.mappings.last().filter(|_| !yielded.is_empty()) {
            rw.set_operands(terminator, &last.values(&yielded));
        }
    }
}

/// The iterations that join the first.
struct Copies<'a> {
    plan: &'a Jam,
    counter: Value,
    yielded: &'a [Value],
    advance: &'a mut dyn FnMut(&mut Rewriter, Value, u64) -> Value,
    /// What each value of the first iteration is in each of the others.
    mappings: Vec<Mapping>,
}

impl Copies<'_> {
    fn jam(&mut self, rw: &mut Rewriter, block: Block) {
        let kind = self.plan.body.parent_op(rw).map(|outer| outer.kind(rw));
        let ops: Vec<Op> = block.ops(rw).collect();
        let runs: Vec<&[Op]> = ops.split_inclusive(|op| Some(op.kind(rw)) == kind).collect();
        for (position, run) in runs.into_iter().enumerate() {
            let (&end, run) = run.split_last().expect("a run ends with a loop or the terminator");
            rw.before(end);
            self.repeat(rw, run, end, (block == self.plan.body).then_some(position));
            if Some(end.kind(rw)) == kind {
                self.jam_loop(rw, end);
            }
        }
    }

    /// Copies a run for each iteration, and defines the counter if the run or the operands of `end` need it. In the
    /// outer body, where the run has a `position`, each copy gets the carried values from the one before.
    fn repeat(&mut self, rw: &mut Rewriter, run: &[Op], end: Op, position: Option<usize>) {
        let mut users = run.iter().flat_map(|op| op.walk(rw)).chain([end]);
        let needs_counter = users.any(|user| user.operands(rw).contains(&self.counter));
        drop(users);
        for copy in 0..self.mappings.len() {
            for carried in (0..self.yielded.len()).filter(|&it| Some(self.plan.updated_in[it]) == position) {
                let update = self.yielded[carried];
                let update = self.mappings[..copy].last().map_or(update, |previous| previous.value(update));
                self.mappings[copy].insert(self.plan.body.argument(rw, 1 + carried), update);
            }
            let mapping = &mut self.mappings[copy];
            if needs_counter || position == Some(0) && self.yielded.contains(&self.counter) {
                mapping.insert(self.counter, (self.advance)(rw, self.counter, copy as u64 + 1));
            }
            run.iter().for_each(|&op| _ = rw.clone_op(op, mapping));
        }
    }

    /// An inner loop carries the values of all iterations side by side.
    fn jam_loop(&mut self, rw: &mut Rewriter, inner: Op) {
        let model = inner.model::<dyn LoopLike>(rw).expect("it is of the outer loop's kind");
        let (body, count) = (inner.region(rw, 0).entry(rw), inner.results(rw).len());
        let inits = Values::from_slice(&inner.operands(rw)[inner.operands(rw).len() - count..]);
        for mapping in &mut self.mappings {
            for (position, init) in mapping.values(&inits).into_iter().enumerate() {
                model.add_carried(rw, inner, init);
                let added = inner.results(rw).len() - 1;
                mapping.insert(body.argument(rw, 1 + position), body.argument(rw, 1 + added));
                mapping.insert(inner.result(rw, position), inner.result(rw, added));
            }
        }
        let outside: Values = self.mappings.iter().map(|mapping| mapping.value(self.counter)).collect();
        purlin_ir::with_stack(|| self.jam(rw, body));
        let terminator = body.last_op(rw).expect("a loop's body ends");
        let mut yielded = Values::from_slice(&terminator.operands(rw)[..count]);
        for (mapping, outside) in self.mappings.iter_mut().zip(outside) {
            yielded.extend(mapping.values(&terminator.operands(rw)[..count]));
            mapping.insert(self.counter, outside);
        }
        if count > 0 {
            rw.set_operands(terminator, &yielded);
        }
    }
}
