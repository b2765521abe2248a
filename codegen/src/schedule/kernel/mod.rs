//! Builds the loops of a kernel.
//!
//! The loops that write different elements are outermost. Inside them the inits are read once, carried through the
//! reductions in registers, and written once. An input is read as soon as the loops that move it are open.

mod access;

use purlin_arith::{Constant, DivUI, RemUI};
use purlin_interfaces::{Mixed, MixedList};
use purlin_ir::{Attr, DYNAMIC, Point, Rewriter, Type, Value, Values};
use purlin_linalg::Structured;
use purlin_memref as memref;
use purlin_vector as vector;

use super::blocking::{Blocking, TILE};
use super::body::{self, Iteration, horizontal, spread};
use super::nest::{Loop, Nest, combiners, extents};
use crate::Target;
use crate::indices::{advanced, capped_product, difference, is_empty, product, sum};

/// The most iterations of an innermost reduction, such as a row of a window, that are written out one by one.
const WRITTEN_OUT: i64 = 3;

/// The iterations of a loop, of which each trip takes `step`.
#[derive(Clone, Copy)]
struct Span {
    start: Mixed,
    end: Mixed,
    step: i64,
}

impl Span {
    fn whole(extent: Mixed) -> Self {
        Self { start: 0.into(), end: extent, step: 1 }
    }

    /// One of some parts with about as many trips each.
    fn part(self, rw: &mut Rewriter, [part, parts]: [Value; 2]) -> Self {
        let (length, step) = (difference(rw, self.end, self.start).materialize(rw), Constant::index(rw, self.step));
        let trips = DivUI::build(rw, length, step).result(rw);
        let [start, end] = [0, 1].map(|more| {
            let earlier = sum(rw, part.into(), more.into());
            let scaled = product(rw, trips.into(), earlier).materialize(rw);
            let done = DivUI::build(rw, scaled, parts).result(rw);
            advanced(rw, self.start, done.into(), self.step.into())
        });
        Self { start, end, ..self }
    }
}

/// Where the loops that are open stand. In a block of rows there is one for each.
#[derive(Clone)]
struct Cursor {
    iteration: Iteration,
    /// The position in each operand, and then in the panel.
    positions: MixedList,
    /// What has been read of each input.
    inputs: Vec<Option<Value>>,
}

/// What the loops are built for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Job {
    Compute,
    /// Copying an input to the panel. Only the loops that move it are built.
    Pack,
}

struct Kernel {
    op: Structured,
    nest: Nest,
    target: Target,
    /// The lanes of one trip of the vector loop.
    lanes: i64,
    /// Which part of the outermost loop runs, and how many parts it has.
    part: Option<[Value; 2]>,
}

/// Replaces a structured op by loops.
pub(super) fn lower(rw: &mut Rewriter, op: Structured, target: Target, part: Option<[Value; 2]>) {
    rw.before(op.0);
    let extents = extents(rw, op);
    let is_empty = is_empty(rw, &extents);
    if is_empty.constant(rw).is_none() {
        let guard = purlin_scf::If::create(rw, &[], is_empty, |_, _| Values::new());
        rw.point = Point::start(rw, guard.else_region(rw).entry(rw));
    }
    if !extents.contains(&0.into()) {
        let mut nest = Nest::new(rw, op, &extents, target);
        let moving =
            nest.across.map_or(0, |at| nest.loops[at].strides.iter().filter(|stride| **stride != 0.into()).count());
        let lanes = nest.blocking.map_or_else(|| body::lanes_per_trip(rw, op, moving, target), |it| it.lanes);
        let panel = nest.packed().map(|packed| add_panel(rw, &mut nest, packed, lanes));
        let kernel = Kernel { op, nest, target, lanes, part };
        let iteration = Iteration { counters: vec![0.into(); extents.len()], across: None };
        let start = Cursor { iteration, positions: kernel.nest.starts.clone(), inputs: vec![None; op.num_inputs(rw)] };
        kernel.level(rw, Job::Compute, 0, vec![start], None);
        panel.into_iter().for_each(|panel| _ = memref::Dealloc::build(rw, panel));
    }
    rw.erase_op(op.0);
}

/// Allocates the panel, and makes it one more operand of the nest.
fn add_panel(rw: &mut Rewriter, nest: &mut Nest, packed: usize, lanes: i64) -> Value {
    let mut length = Mixed::from(lanes);
    for it in nest.loops.iter_mut().rev() {
        let is_term = it.is_reduction && it.strides[packed] != 0.into();
        it.strides.push(if is_term { length } else { 0.into() });
        length = if is_term { capped_product(rw, length, it.extent) } else { length };
    }
    let ty = Type::memref(rw, &[DYNAMIC], nest.buffers[packed].ty(rw).element(rw), None, None);
    let length = length.materialize(rw);
    let panel = memref::Alloc::build(rw, ty, &[length], &[]).memref(rw);
    nest.buffers.push(panel);
    nest.starts.push(0.into());
    panel
}

impl Kernel {
    /// Builds the loops from a depth on. `carried` holds the inits' elements for each cursor, once those have been read.
    fn level(
        &self,
        rw: &mut Rewriter,
        job: Job,
        depth: usize,
        mut block: Vec<Cursor>,
        carried: Option<&[Value]>,
    ) -> Values {
        let (op, rest) = (self.op, &self.nest.loops[depth..]);
        if job == Job::Pack {
            return self.pack(rw, depth, block);
        }
        if self.nest.packed().is_some() && self.nest.across.is_some_and(|across| across + 1 == depth) {
            self.pack(rw, depth, block.clone());
        }
        self.read_settled_inputs(rw, rest, &mut block);
        let inits = op.num_inputs(rw)..op.0.operands(rw).len();
        match (carried, rest.first()) {
            (Some(carried), None) => {
                let has_fma = self.target.has_fma && !self.target.is_literal;
                let copy = |(at, own): (&Cursor, _)| body::build(rw, op, &at.iteration, &at.inputs, own, has_fma);
                block.iter().zip(carried.chunks(inits.len())).flat_map(copy).collect()
            }
            (None, next) if next.is_none_or(|next| next.is_reduction) => {
                let places = || block.iter().flat_map(|at| inits.clone().map(move |position| (at, position)));
                let old: Values = places().map(|(at, position)| self.read(rw, at, position)).collect();
                let new = self.level(rw, job, depth, block.clone(), Some(&old));
                places().zip(new).for_each(|((at, position), value)| self.write(rw, at, position, value));
                Values::new()
            }
            _ if self.nest.across == Some(depth) => self.in_steps(rw, depth, &block, self.lanes, carried),
            _ => match self.nest.blocking {
                Some(Blocking { rows: (at, rows), .. }) if at == depth => {
                    self.in_steps(rw, depth, &block, rows, carried)
                }
                _ => self.sweep(rw, job, depth, &block, Span::whole(rest[0].extent), carried),
            },
        }
    }

    /// Reads each input that none of the remaining loops moves. Rows share what they read in the same place.
    fn read_settled_inputs(&self, rw: &mut Rewriter, rest: &[Loop], block: &mut [Cursor]) {
        for position in 0..block[0].inputs.len() {
            let has_settled = rest.iter().all(|it| it.strides[position] == 0.into());
            if block[0].inputs[position].is_some() || !has_settled || !self.op.reads_operand(rw, position) {
                continue;
            }
            let source = if self.nest.packed() == Some(position) { self.nest.buffers.len() - 1 } else { position };
            let row_step = self.nest.blocking.map(|blocking| self.nest.loops[blocking.rows.0].strides[source]);
            let (lane_step, lanes) = self.lane_step(&block[0], source);
            let is_transposed =
                row_step == Some(1.into()) && lanes == TILE && !matches!(lane_step, Mixed::Static(0..=2));
            let shared = (row_step == Some(0.into())).then(|| self.read(rw, &block[0], source));
            for tile in block.chunks_mut(TILE as usize) {
                let rows = (is_transposed && tile.len() == TILE as usize).then(|| self.read_tile(rw, &tile[0], source));
                for (row, at) in tile.iter_mut().enumerate() {
                    at.inputs[position] =
                        Some(shared.or(rows.map(|rows| rows[row])).unwrap_or_else(|| self.read(rw, at, source)));
                }
            }
        }
    }

    fn pack(&self, rw: &mut Rewriter, depth: usize, block: Vec<Cursor>) -> Values {
        let (panel, loops) = (self.nest.buffers.len() - 1, &self.nest.loops);
        if let Some(term) = (depth..loops.len()).find(|&at| loops[at].strides[panel] != 0.into()) {
            return self.sweep(rw, Job::Pack, term, &block, Span::whole(loops[term].extent), None);
        }
        let lanes = self.read(rw, &block[0], self.nest.packed().expect("there is a panel"));
        self.write(rw, &block[0], panel, lanes);
        Values::new()
    }

    /// Whole steps, and then the rest: as one shorter step if its length is known, and otherwise one by one.
    fn in_steps(
        &self,
        rw: &mut Rewriter,
        depth: usize,
        block: &[Cursor],
        step: i64,
        carried: Option<&[Value]>,
    ) -> Values {
        let extent = self.nest.loops[depth].extent;
        let (rest, last_step) = match extent {
            Mixed::Static(extent) => ((extent % step).into(), extent % step),
            Mixed::Dynamic(extent) => {
                let step = Constant::index(rw, step);
                (RemUI::build(rw, extent, step).result(rw).into(), 1)
            }
        };
        let (split, mut carried) = (difference(rw, extent, rest), carried.map(Values::from_slice));
        for span in [Span { start: 0.into(), end: split, step }, Span { start: split, end: extent, step: last_step }] {
            if span.start == span.end {
                continue;
            }
            let new = match &carried {
                Some(so_far) if span.step > 1 => self.reduce_lanes(rw, depth, block, span, so_far),
                _ => self.sweep(rw, Job::Compute, depth, block, span, carried.as_deref()),
            };
            carried = carried.map(|_| new);
        }
        carried.unwrap_or_default()
    }

    /// Each lane has a partial result of its own, and these are combined at the end.
    fn reduce_lanes(&self, rw: &mut Rewriter, depth: usize, block: &[Cursor], span: Span, so_far: &[Value]) -> Values {
        let kinds = combiners(rw, self.op).expect("the loop was chosen for its combiners");
        let mut neutrals = Values::new();
        for (kind, value) in kinds.iter().zip(so_far) {
            let ty = value.ty(rw);
            // Of the two zeros, only the negative one changes no sum.
            let is_sum = *kind == vector::CombiningKind::Add && ty.is_float(rw);
            let neutral = if is_sum { Attr::float(rw, ty, -0.0) } else { kind.neutral(rw, ty).expect("the kind fits") };
            let neutral = Constant::of(rw, neutral);
            neutrals.push(spread(rw, neutral, span.step));
        }
        let partials = self.sweep(rw, Job::Compute, depth, block, span, Some(&neutrals));
        let total = |(position, &kind): (usize, &vector::CombiningKind)| {
            let partial = horizontal(rw, kind, partials[position]);
            kind.build(rw, so_far[position], partial)
        };
        kinds.iter().enumerate().map(total).collect()
    }

    /// One loop. The iterations of a trip are lanes in the vector loop, and otherwise the rows of a block.
    fn sweep(
        &self,
        rw: &mut Rewriter,
        job: Job,
        depth: usize,
        block: &[Cursor],
        span: Span,
        carried: Option<&[Value]>,
    ) -> Values {
        let (it, is_across) = (&self.nest.loops[depth], self.nest.across == Some(depth));
        let trip = |rw: &mut Rewriter, counter: Mixed, so_far: &[Value]| {
            let mut inner = Vec::new();
            for (at, row) in
                block.iter().flat_map(|at| (0..if is_across { 1 } else { span.step }).map(move |row| (at, row)))
            {
                let mut at = at.clone();
                at.iteration.counters[it.dim] = sum(rw, counter, row.into());
                at.iteration.across =
                    at.iteration.across.or((is_across && span.step > 1).then_some((it.dim, span.step)));
                for (position, &stride) in at.positions.iter_mut().zip(&it.strides) {
                    *position = advanced(rw, *position, at.iteration.counters[it.dim], stride);
                }
                inner.push(at);
            }
            let new = self.level(rw, job, depth + 1, inner, carried.map(|_| so_far));
            new.into_iter().zip(so_far).map(|(new, old)| body::like(rw, new, *old)).collect()
        };
        let so_far = Values::from_slice(carried.unwrap_or_default());
        let span = self.part.filter(|_| depth == 0).map_or(span, |part| span.part(rw, part));
        let is_last_reduction = it.is_reduction && depth + 1 == self.nest.loops.len() && span.step == 1;
        if let (Mixed::Static(start), Mixed::Static(end)) = (span.start, span.end)
            && end - start <= if is_last_reduction && block.len() == 1 { WRITTEN_OUT } else { span.step }
        {
            let counters = (start..end).step_by(span.step as usize);
            return counters.fold(so_far, |so_far, counter| trip(rw, counter.into(), &so_far));
        }
        let bounds = [span.start, span.end, span.step.into()].map(|bound| bound.materialize(rw));
        let new = purlin_scf::For::create(rw, bounds, &so_far, |rw, counter, so_far| trip(rw, counter.into(), so_far));
        Values::from_slice(new.0.results(rw))
    }
}
