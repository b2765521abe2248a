//! `--affine-loop-fusion`.
//!
//! Two loops of one block become one if an axis of each has the same number of iterations, and no iteration of
//! the second needs a later one of the first. Their bodies are then fused in the same way, so nests fuse as deeply as
//! they can. Where no axes match, a producer may still go into its consumer at the cost of computing some elements again.

mod axis;
mod contract;
mod traffic;
mod window;

use axis::Axis;
use purlin_affine::For;
use purlin_interfaces::LoopLike;
use purlin_ir::pass::{PassDef, PassOptions, from_local_fn};
use purlin_ir::{Block, Ir, Limit, Op, Point, Rewriter, Traits, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};
use traffic::Traffic;
use window::Window;

use crate::versions::Guard;
use crate::{Dependences, promote_single_iteration};

/// The ops before a loop among which a partner for it is looked for. Past it, the loops stay apart.
const FUSION_DISTANCE: Limit = Limit::new("fusion-distance", 48);
/// The loads and stores of a fused loop. Past it, the loops stay apart.
const FUSED_ACCESSES: Limit = Limit::new("fused-accesses", 128);

/// Which loops are fused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FusionMode {
    /// Those of which the first writes what the second uses.
    Producer,
    /// Those that read the same memory.
    Sibling,
    /// Both.
    Greedy,
}

purlin_ir::option_choices!(FusionMode { "greedy" => Greedy, "producer" => Producer, "sibling" => Sibling });

/// The options of [`fuse_loops`].
#[derive(Clone, Copy, Debug, PassOptions)]
pub struct FusionOptions {
    /// Which loops to fuse.
    #[option(default = "greedy")]
    pub mode: FusionMode,
    /// The memory space for a buffer that fusion has made small.
    pub fast_mem_space: Option<u32>,
    /// The most KiB of such a buffer.
    pub local_buf_threshold: u64,
    /// The share by which fusing two loops may add to their work, by computing elements of the first again.
    #[option(default = "0.30")]
    pub compute_tolerance: f64,
    /// Fuse whatever work that adds.
    pub maximal: bool,
}

pub(crate) static PASS: PassDef = PassDef {
    name: "affine-loop-fusion",
    summary: "Fuse affine loops that share memory, where their dependences allow it, and shrink the buffers between them",
    anchor: None,
    options: FusionOptions::DECLARED,
    build: |_, options| {
        let options: FusionOptions = options.read()?;
        from_local_fn(move |rw, root| {
            fuse_loops(rw, root, options);
            Ok(())
        })
    },
};

/// Fuses the affine loops in `root`. Those that may be fused only if no arguments overlap get a test at run time.
pub fn fuse_loops(rw: &mut Rewriter, root: Op, options: FusionOptions) {
    // A loop that runs once has no axis to match, and may hide loops that do.
    crate::inner_first(rw, root).into_iter().for_each(|op| _ = promote_single_iteration(rw, op));
    let mut proved = Fuser::new(Dependences::new(rw, root), options);
    let tops: Vec<Block> = root.blocks(rw).collect();
    tops.into_iter().for_each(|block| proved.fuse_in(rw, block));
    let mut fused = proved.fused;
    let scopes: Vec<Op> =
        root.walk(rw).filter(|op| op.has(rw, Traits::AFFINE_SCOPE) && !rw.assume_no_overlap).collect();
    for run in scopes.into_iter().flat_map(|scope| runs_of_loops(rw, scope)).collect::<Vec<_>>() {
        let mut hoped = Fuser { tolerance: f64::NEG_INFINITY, ..Fuser::new(Dependences::assuming_apart(), options) };
        let is_promising = run.windows(2).any(|pair| hoped.plan(rw, For(pair[0]), For(pair[1])).is_ok());
        if let Some(guard) = is_promising.then(|| Guard::new(rw, run[0], &run)).flatten().filter(Guard::tests_anything)
        {
            guard.protect(rw, &run, &mut Default::default());
            run[0].parent_block(rw).into_iter().for_each(|block| hoped.fuse_in(rw, block));
            fused.extend(hoped.fused);
        }
    }
    contract::shrink_buffers(rw, root, &fused, options);
}

/// The runs of adjacent loops without results at the top level of a scope.
fn runs_of_loops(ir: &Ir, scope: Op) -> Vec<Vec<Op>> {
    let ops: Vec<Op> = scope.blocks(ir).flat_map(|block| block.ops(ir)).collect();
    let runs = ops.split(|op| !op.is::<For>(ir) || !op.results(ir).is_empty());
    runs.filter(|run| run.len() > 1).map(<[Op]>::to_vec).collect()
}

struct Fuser {
    dependences: Dependences,
    mode: FusionMode,
    /// The most work that may be added. Behind a guard it is none, as the other version needs the whole buffer.
    tolerance: f64,
    /// What each op of the current blocks touches.
    traffic: FxHashMap<Op, std::rc::Rc<Traffic>>,
    /// The memrefs that a fused producer writes.
    fused: FxHashSet<Value>,
}

/// How two loops become one.
enum Plan {
    /// Their iterations pair up along these axes. `later` are the ops between the loops that must go after them.
    Paired { axes: [Axis; 2], later: Vec<Op> },
    /// Each iteration of the second runs some of the first.
    Recomputed(Window),
}

type Refusal = &'static str;

impl Fuser {
    fn new(dependences: Dependences, options: FusionOptions) -> Self {
        let tolerance = if options.maximal { f64::INFINITY } else { options.compute_tolerance };
        Self { dependences, mode: options.mode, tolerance, traffic: FxHashMap::default(), fused: FxHashSet::default() }
    }

    fn traffic_of(&mut self, ir: &Ir, op: Op) -> std::rc::Rc<Traffic> {
        self.traffic.entry(op).or_insert_with(|| Traffic::of(ir, op, &mut self.dependences.origins).into()).clone()
    }

    /// Fuses the loops of a block, and then those inside its ops.
    fn fuse_in(&mut self, rw: &mut Rewriter, block: Block) {
        for op in block.ops(rw).filter_map(|op| op.cast::<For>(rw)).collect::<Vec<_>>() {
            let mut current = Some(op).filter(|op| !op.0.is_erased(rw));
            while let Some(second) = current {
                current = self.fuse_with_earlier(rw, second);
            }
        }
        let inner: Vec<Block> = block.ops(rw).flat_map(|op| op.blocks(rw)).collect();
        inner.into_iter().for_each(|inner| purlin_ir::with_stack(|| self.fuse_in(rw, inner)));
    }

    /// Fuses a loop with the nearest before it that suits, and returns the loop that does the work of both.
    fn fuse_with_earlier(&mut self, rw: &mut Rewriter, second: For) -> Option<For> {
        let earlier =
            std::iter::successors(second.0.prev(rw), |op| op.prev(rw)).filter(|op| !op.has(rw, Traits::NO_EFFECTS));
        let candidates: Vec<For> = FUSION_DISTANCE.take(earlier).filter_map(|op| op.cast(rw)).collect();
        for first in candidates {
            match self.plan(rw, first, second) {
                Ok(Plan::Paired { axes, later }) => return Some(self.pair_up(rw, axes, later)),
                Ok(Plan::Recomputed(window)) => {
                    window.apply(rw);
                    self.traffic.clear();
                    self.dependences.forget_subscripts();
                    rw.count("loops fused", 1);
                    return Some(second);
                }
                Err(UNRELATED) => {}
                Err(reason) => tracing::debug!(target: "decision", reason, "two loops are not fused"),
            }
        }
        None
    }

    fn plan(&mut self, ir: &Ir, first: For, second: For) -> Result<Plan, Refusal> {
        let [earlier, later] = [first, second].map(|op| self.traffic_of(ir, op.0));
        let is_related = match self.mode {
            FusionMode::Producer => earlier.feeds(&later),
            FusionMode::Sibling => earlier.reads_with(&later),
            FusionMode::Greedy => earlier.feeds(&later) || earlier.reads_with(&later) || later.feeds(&earlier),
        };
        if !is_related {
            return Err(UNRELATED);
        }
        if !FUSED_ACCESSES.allows(earlier.accesses.len() + later.accesses.len()) {
            return Err("the fused loop would have too many accesses");
        }
        if later.uses_results_of(first.0) {
            return Err("the second uses a result of the first");
        }
        if earlier.conflicts_unseen(ir, &later, &mut self.dependences.origins) {
            return Err("an op that is no affine access may touch what the other loop does");
        }
        let moved = self.ops_to_move(ir, first, second)?;
        let passes_opaque = earlier.is_opaque || moved.iter().any(|&op| self.traffic_of(ir, op).is_opaque);
        if passes_opaque && !later.is_safe(ir, second, &mut self.dependences) {
            return Err("the second could be undefined where an earlier op would have stopped the program");
        }
        let (loops, traffic) = ([first, second], [&*earlier, &*later]);
        let refusal = match axis::find_axes(ir, &mut self.dependences, loops, traffic) {
            Ok(axes) => return Ok(Plan::Paired { axes, later: moved }),
            Err(refusal) => refusal,
        };
        let may_recompute = moved.is_empty() && self.mode != FusionMode::Sibling;
        let window = may_recompute.then(|| Window::find(ir, &mut self.dependences, loops, traffic)).flatten();
        match window.ok_or(refusal)? {
            window if window.added_work(ir) <= self.tolerance => Ok(Plan::Recomputed(window)),
            _ => Err("computing elements again would add more work than 'compute-tolerance' allows"),
        }
    }

    /// The ops between two loops that depend on the first. The second must not depend on them in turn.
    fn ops_to_move(&mut self, ir: &Ir, first: For, second: For) -> Result<Vec<Op>, Refusal> {
        let mut moved = vec![first.0];
        for op in std::iter::successors(first.0.next(ir), |op| op.next(ir)) {
            let own = self.traffic_of(ir, op);
            let depends = |earlier: &Op| {
                own.uses_results_of(*earlier)
                    || self.traffic_of(ir, *earlier).conflicts(ir, &own, &mut self.dependences.origins)
            };
            if op == second.0 {
                return if moved[1..].iter().any(depends) {
                    Err("an op between them must stay there")
                } else {
                    Ok(moved.split_off(1))
                };
            }
            if moved.iter().any(depends) {
                moved.push(op);
            }
        }
        Err("the second is not after the first")
    }

    fn pair_up(&mut self, rw: &mut Rewriter, axes: [Axis; 2], later: Vec<Op>) -> For {
        let written = self.traffic_of(rw, axes[0].outermost().0);
        self.fused.extend(written.accesses.iter().filter(|it| it.is_write).map(|it| it.access.memref(rw)));
        for op in axes.iter().flat_map(|axis| axis.outermost().0.walk(rw)) {
            self.traffic.remove(&op);
        }
        let [first, second] = axes.map(|axis| axis.bring_outermost(rw));
        later.into_iter().rev().for_each(|op| rw.move_op(op, Point::after(rw, second.0)));
        // Ops that use its results remember them by their loop.
        if !first.0.results(rw).is_empty() {
            self.traffic.clear();
        }
        join(rw, first, second);
        self.dependences.forget_subscripts();
        rw.count("loops fused", 1);
        second
    }
}

const UNRELATED: Refusal = "they share no memory";

/// Moves the body of `first` to the start of that of `second`, whose iterations are as many.
fn join(rw: &mut Rewriter, first: For, second: For) {
    let model = second.0.model::<dyn LoopLike>(rw).expect("affine.for is a loop");
    let own = second.inits(rw).len();
    for init in Values::from_slice(first.inits(rw)) {
        model.add_carried(rw, second.0, init);
    }
    let start = second.body(rw).first_op(rw).expect("a body has a terminator");
    rw.before(start);
    let variable = axis::corresponding_variable(rw, first, second);
    let arguments = [&[variable], &second.carried_arguments(rw)[own..]].concat();
    let exit = first.terminator(rw);
    rw.inline_block(first.body(rw), Point::Before(start), &arguments);
    let yielded = [&second.terminator(rw).operands(rw)[..own], exit.operands(rw)].concat();
    rw.set_operands(second.terminator(rw), &yielded);
    rw.erase_op(exit);
    rw.replace_op(first.0, &Values::from_slice(&second.0.results(rw)[own..]));
}
