//! `--affine-parallelize`.

use purlin_ir::pass::{PassDef, PassOptions, from_local_fn};
use purlin_ir::{Ir, MAX_NESTING, Op, Point, Rewriter, Traits, Value, Values};
use purlin_memref::AtomicRmwKind;

use crate::Dependences;
use crate::dependence::Wanted;
use crate::versions::{Guard, Outcomes};
use purlin_affine::{Access, For, Parallel, scope_of};

#[derive(PassOptions)]
struct ParallelizeOptions {
    /// The most parallel loops to nest.
    #[option(default = "4294967295")]
    max_nested: usize,
    /// Also convert loops that carry reductions, which reorders them.
    parallel_reductions: bool,
}

pub(crate) static PASS: PassDef = PassDef {
    name: "affine-parallelize",
    summary: "Turn each affine.for whose iterations are independent into an affine.parallel",
    anchor: None,
    options: ParallelizeOptions::DECLARED,
    build: |_, options| {
        let ParallelizeOptions { max_nested, parallel_reductions } = options.read()?;
        from_local_fn(move |rw, root| {
            let candidates = plan(rw, root, parallel_reductions);
            for op in candidates {
                if max_nested > MAX_NESTING || parallel_depth(rw, op) < max_nested {
                    parallelize(rw, op);
                }
            }
            Ok(())
        })
    },
};

/// The parallel loops around a loop in its scope.
fn parallel_depth(ir: &Ir, op: For) -> usize {
    let around = op.0.ancestors(ir).take_while(|outer| !outer.has(ir, Traits::AFFINE_SCOPE));
    around.filter(|outer| outer.is::<Parallel>(ir)).count()
}

/// The loops to convert, outer ones first. Those that are parallel only if no arguments overlap get a guard, around
/// the op of the function's top level that holds them.
fn plan(rw: &mut Rewriter, root: Op, with_reductions: bool) -> Vec<For> {
    let mut proved = Dependences::new(rw, root);
    let mut hoped = Dependences::assuming_apart();
    let mut candidates: Vec<(For, bool)> = Vec::new();
    for op in root.walk(rw).filter_map(|op| op.cast::<For>(rw)).filter(|op| with_reductions || op.inits(rw).is_empty())
    {
        if reductions(rw, op).is_none() || repeats_a_store(rw, op) {
            continue;
        }
        let is_proved = proved.carries_nothing(rw, op);
        // The two differ only in what they know of origins.
        std::mem::swap(&mut proved.expansions, &mut hoped.expansions);
        if is_proved || !rw.assume_no_overlap && hoped.carries_nothing(rw, op) {
            candidates.push((op, !is_proved));
        }
        std::mem::swap(&mut proved.expansions, &mut hoped.expansions);
    }
    let top_of = |ir: &Ir, op: For| scope_of(ir, op.0).and_then(|scope| scope.ancestor_of(ir, op.0));
    let in_one_nest = |a: For, b: For| b.0.parent_op(rw) == Some(a.0) || top_of(rw, a) == top_of(rw, b);
    let nests: Vec<_> = candidates.chunk_by(|a, b| in_one_nest(a.0, b.0)).collect();
    let (mut chosen, mut outcomes) = (Vec::new(), Outcomes::default());
    for nest in nests {
        let doubtful: Vec<Op> = nest.iter().filter(|(_, needs_guard)| *needs_guard).map(|(op, _)| op.0).collect();
        let top = top_of(rw, nest[0].0).filter(|top| !doubtful.is_empty() && !top.has(rw, Traits::TERMINATOR));
        let guard = top.and_then(|top| Some((top, Guard::new(rw, top, &doubtful)?)));
        chosen.extend(nest.iter().filter(|(_, needs_guard)| guard.is_some() || !needs_guard).map(|(op, _)| *op));
        if let Some((top, guard)) = guard {
            guard.protect(rw, &[top], &mut outcomes);
        }
    }
    chosen
}

/// A carried value that the body only combines with another.
struct Reduction {
    kind: AtomicRmwKind,
    combiner: Op,
    contribution: Value,
}

/// `mlir-opt` refuses an `affine.parallel` that skips NaN, or that takes an extreme of signless integers.
fn is_portable(kind: AtomicRmwKind) -> bool {
    use AtomicRmwKind::*;
    !matches!(kind, MaxNumF | MinNumF | MaxS | MinS | MaxU | MinU)
}

/// What each carried value reduces, if all are reductions.
fn reductions(ir: &Ir, op: For) -> Option<Vec<Reduction>> {
    let reduction = |(position, argument): (usize, &Value)| {
        let operand = argument.only_use(ir)?;
        let combiner = operand.user(ir);
        let kind = purlin_memref::kind_of_combiner(combiner.def(ir)).filter(|&kind| is_portable(kind))?;
        let is_yielded = combiner.result(ir, 0).only_use(ir)? == op.terminator(ir).operand_use(ir, position);
        let contribution = combiner.operand(ir, 1 - operand.position(ir));
        (is_yielded && kind.applies_to(ir, argument.ty(ir))).then_some(Reduction { kind, combiner, contribution })
    };
    op.carried_arguments(ir).iter().enumerate().map(reduction).collect()
}

/// Whether every iteration of a perfect nest plainly stores to the same elements, which needs no solver to see.
fn repeats_a_store(ir: &Ir, op: For) -> bool {
    let nest = crate::perfect_nest(ir, op);
    let is_fixed = |value: Value| !value.is_defined_inside(ir, op.0);
    let repeats = |value: Value| {
        let counts =
            |inner: &For| inner.induction_variable(ir) == value && inner.0.operands(ir).iter().copied().all(is_fixed);
        is_fixed(value) || nest[1..].iter().any(counts)
    };
    let is_invariant = |access: Access| {
        let mut place = access.indices(ir).iter().copied().chain([access.memref(ir)]);
        access.stored(ir).is_some() && place.all(repeats)
    };
    op.plain_trip_count(ir) > Some(1)
        && nest.iter().all(|inner| inner.plain_trip_count(ir) > Some(0))
        && nest[nest.len() - 1].body(ir).ops(ir).filter_map(|nested| Access::touching(ir, nested)).any(is_invariant)
}

impl Dependences {
    /// Whether the iterations are proven to be independent, apart from reductions of carried values.
    pub fn is_parallel(&mut self, ir: &Ir, op: For) -> bool {
        reductions(ir, op).is_some() && self.has_independent_accesses(ir, op)
    }

    /// Whether no iteration touches memory that another writes.
    pub(crate) fn has_independent_accesses(&mut self, ir: &Ir, op: For) -> bool {
        !repeats_a_store(ir, op) && self.carries_nothing(ir, op)
    }

    fn carries_nothing(&mut self, ir: &Ir, op: For) -> bool {
        self.shared_accesses(ir, op).is_some_and(|shared| !self.any_carried(ir, &shared, op, Wanted::Any))
    }
}

/// Replaces a loop that [`Dependences::is_parallel`]. It is `None` if a carried value is not a reduction.
pub fn parallelize(rw: &mut Rewriter, op: For) -> Option<Parallel> {
    let (reductions, inits) = (reductions(rw, op)?, Values::from_slice(op.inits(rw)));
    let kinds: Vec<_> = reductions.iter().map(|reduction| (reduction.contribution.ty(rw), reduction.kind)).collect();
    rw.before(op.0);
    let new = Parallel::over(rw, [&[op.lower(rw)], &[op.upper(rw)]], &[op.step(rw)], &kinds);
    let (body, contributions) =
        (op.body(rw), reductions.iter().map(|reduction| reduction.contribution).collect::<Values>());
    rw.set_operands(op.terminator(rw), &contributions);
    rw.move_blocks(op.region(rw), new.region(rw), None);
    // Each combiner now folds the initial value into the reduced one.
    for (at, reduction) in reductions.iter().enumerate() {
        rw.move_op(reduction.combiner, Point::after(rw, new.0));
        rw.set_operands(reduction.combiner, &[inits[at], new.0.result(rw, at)]);
    }
    rw.erase_arguments(body, |position| position > 0);
    let results: Values = reductions.iter().map(|reduction| reduction.combiner.result(rw, 0)).collect();
    rw.replace_op(op.0, &results);
    Some(new)
}
