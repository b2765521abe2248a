//! Builds the loops of a kernel.
//!
//! The loops that write different elements are outermost. Inside them the inits are read once, carried through the
//! reductions in registers, and written once. An input is read as soon as the loops that move it are open.

use purlin_arith::{Constant, RemUI};
use purlin_interfaces::{Mixed, MixedList};
use purlin_ir::{Attr, Point, Rewriter, Type, Value, Values};
use purlin_linalg::Structured;
use purlin_memref as memref;
use purlin_vector as vector;

use super::body::{self, Iteration, horizontal, spread};
use super::nest::{Nest, combiners, extents};
use crate::indices::{advanced, difference, is_empty, sum};

/// The most iterations of an innermost reduction, such as a row of a window, that are written out one by one.
const WRITTEN_OUT: i64 = 3;

/// Where the loops that are open stand.
#[derive(Clone)]
struct Cursor {
    iteration: Iteration,
    /// The position in each operand.
    positions: MixedList,
    /// What has been read of each input.
    inputs: Vec<Option<Value>>,
}

struct Kernel {
    op: Structured,
    nest: Nest,
    /// The lanes of one trip of the vector loop.
    lanes: i64,
}

/// Replaces a structured op by loops.
pub(super) fn lower(rw: &mut Rewriter, op: Structured) {
    rw.before(op.0);
    let extents = extents(rw, op);
    let is_empty = is_empty(rw, &extents);
    if is_empty.constant(rw).is_none() {
        let guard = purlin_scf::If::create(rw, &[], is_empty, |_, _| Values::new());
        rw.point = Point::start(rw, guard.else_region(rw).entry(rw));
    }
    if !extents.contains(&0.into()) {
        let nest = Nest::new(rw, op, &extents);
        let moving =
            nest.across.map_or(0, |at| nest.loops[at].strides.iter().filter(|stride| **stride != 0.into()).count());
        let kernel = Kernel { op, lanes: body::lanes_per_trip(rw, op, moving), nest };
        let iteration = Iteration { counters: vec![0.into(); extents.len()], across: None };
        let start = Cursor { iteration, positions: kernel.nest.starts.clone(), inputs: vec![None; op.num_inputs(rw)] };
        kernel.level(rw, 0, start, None);
    }
    rw.erase_op(op.0);
}

impl Kernel {
    /// Builds the loops from a depth on. `carried` holds the inits' elements, once those have been read.
    fn level(&self, rw: &mut Rewriter, depth: usize, mut at: Cursor, carried: Option<&[Value]>) -> Values {
        let (op, rest) = (self.op, &self.nest.loops[depth..]);
        for position in 0..at.inputs.len() {
            let has_settled = rest.iter().all(|it| it.strides[position] == 0.into());
            if at.inputs[position].is_none() && has_settled && op.reads_operand(rw, position) {
                at.inputs[position] = Some(self.read(rw, &at, position));
            }
        }
        match (carried, rest.first()) {
            (Some(carried), None) => body::build(rw, op, &at.iteration, &at.inputs, carried),
            (None, next) if next.is_none_or(|next| next.is_reduction) => {
                let inits = at.inputs.len()..self.nest.buffers.len();
                let old: Values = inits.clone().map(|position| self.read(rw, &at, position)).collect();
                let new = self.level(rw, depth, at.clone(), Some(&old));
                inits.zip(new).for_each(|(position, value)| self.write(rw, &at, position, value));
                Values::new()
            }
            _ if self.nest.across == Some(depth) => self.vector_loop(rw, depth, &at, carried),
            _ => self.sweep(rw, depth, &at, [0.into(), rest[0].extent], 1, carried),
        }
    }

    /// Whole vectors, and then the rest: as one shorter vector if its length is known, and otherwise one by one.
    fn vector_loop(&self, rw: &mut Rewriter, depth: usize, at: &Cursor, carried: Option<&[Value]>) -> Values {
        let extent = self.nest.loops[depth].extent;
        let (rest, last_lanes) = match extent {
            Mixed::Static(extent) => ((extent % self.lanes).into(), extent % self.lanes),
            Mixed::Dynamic(extent) => {
                let lanes = Constant::index(rw, self.lanes);
                (RemUI::build(rw, extent, lanes).result(rw).into(), 1)
            }
        };
        let (split, mut carried) = (difference(rw, extent, rest), carried.map(Values::from_slice));
        for (range, lanes) in [([0.into(), split], self.lanes), ([split, extent], last_lanes)] {
            if range[0] == range[1] {
                continue;
            }
            let new = match &carried {
                Some(so_far) if lanes > 1 => self.reduce_lanes(rw, depth, at, range, lanes, so_far),
                _ => self.sweep(rw, depth, at, range, lanes, carried.as_deref()),
            };
            carried = carried.map(|_| new);
        }
        carried.unwrap_or_default()
    }

    /// Each lane has a partial result of its own, and these are combined at the end.
    fn reduce_lanes(
        &self,
        rw: &mut Rewriter,
        depth: usize,
        at: &Cursor,
        range: [Mixed; 2],
        lanes: i64,
        so_far: &[Value],
    ) -> Values {
        let kinds = combiners(rw, self.op).expect("the loop was chosen for its combiners");
        let mut neutrals = Values::new();
        for (kind, value) in kinds.iter().zip(so_far) {
            let ty = value.ty(rw);
            // Of the two zeros, only the negative one changes no sum.
            let is_sum = *kind == vector::CombiningKind::Add && ty.is_float(rw);
            let neutral = if is_sum { Attr::float(rw, ty, -0.0) } else { kind.neutral(rw, ty).expect("the kind fits") };
            let neutral = Constant::of(rw, neutral);
            neutrals.push(spread(rw, neutral, lanes));
        }
        let partials = self.sweep(rw, depth, at, range, lanes, Some(&neutrals));
        let total = |(position, &kind): (usize, &vector::CombiningKind)| {
            let partial = horizontal(rw, kind, partials[position]);
            kind.build(rw, so_far[position], partial)
        };
        kinds.iter().enumerate().map(total).collect()
    }

    /// One loop over a range, of which each trip takes `lanes` iterations.
    fn sweep(
        &self,
        rw: &mut Rewriter,
        depth: usize,
        at: &Cursor,
        range: [Mixed; 2],
        lanes: i64,
        carried: Option<&[Value]>,
    ) -> Values {
        let it = &self.nest.loops[depth];
        let trip = |rw: &mut Rewriter, counter: Mixed, so_far: &[Value]| {
            let mut at = at.clone();
            at.iteration.counters[it.dim] = counter;
            at.iteration.across = at.iteration.across.or((lanes > 1).then_some((it.dim, lanes)));
            for (position, &stride) in at.positions.iter_mut().zip(&it.strides) {
                *position = advanced(rw, *position, counter, stride);
            }
            let new = self.level(rw, depth + 1, at, carried.map(|_| so_far));
            new.into_iter().zip(so_far).map(|(new, old)| body::like(rw, new, *old)).collect()
        };
        let so_far = Values::from_slice(carried.unwrap_or_default());
        let is_last_reduction = it.is_reduction && depth + 1 == self.nest.loops.len() && lanes == 1;
        if let [Mixed::Static(start), Mixed::Static(end)] = range
            && end - start <= if is_last_reduction { WRITTEN_OUT } else { lanes }
        {
            return (start..end)
                .step_by(lanes as usize)
                .fold(so_far, |so_far, counter| trip(rw, counter.into(), &so_far));
        }
        let bounds = [range[0], range[1], lanes.into()].map(|bound| bound.materialize(rw));
        let new = purlin_scf::For::create(rw, bounds, &so_far, |rw, counter, so_far| trip(rw, counter.into(), so_far));
        Values::from_slice(new.0.results(rw))
    }

    /// The distance between the elements of an operand in neighbouring lanes, and the number of lanes.
    fn lane_step(&self, at: &Cursor, position: usize) -> (Mixed, i64) {
        match (self.nest.across, at.iteration.across) {
            (Some(depth), Some((_, lanes))) => (self.nest.loops[depth].strides[position], lanes),
            _ => (0.into(), 1),
        }
    }

    fn lane_position(rw: &mut Rewriter, first: Mixed, lane: i64, step: Mixed) -> [Value; 1] {
        let distance = advanced(rw, 0.into(), lane.into(), step);
        [sum(rw, first, distance).materialize(rw)]
    }

    fn read(&self, rw: &mut Rewriter, at: &Cursor, position: usize) -> Value {
        let (buffer, first, (step, lanes)) =
            (self.nest.buffers[position], at.positions[position], self.lane_step(at, position));
        if !buffer.ty(rw).is_memref(rw) {
            return buffer;
        }
        let element = buffer.ty(rw).element(rw);
        let one = |rw: &mut Rewriter, lane| {
            let place = Self::lane_position(rw, first, lane, step);
            memref::Load::build(rw, buffer, &place).result(rw)
        };
        let row = |rw: &mut Rewriter, lanes| {
            let place = [first.materialize(rw)];
            vector::Load::build(rw, Type::vector(rw, &[lanes], element), buffer, &place).result(rw)
        };
        match step {
            Mixed::Static(0) => one(rw, 0),
            Mixed::Static(1) => row(rw, lanes),
            Mixed::Static(2) => {
                let (both, even): (_, Vec<i64>) = (row(rw, 2 * lanes - 1), (0..lanes).map(|lane| 2 * lane).collect());
                vector::Shuffle::build(rw, both, both, &even).result(rw)
            }
            _ => {
                let elements: Values = (0..lanes).map(|lane| one(rw, lane)).collect();
                vector::FromElements::build(rw, Type::vector(rw, &[lanes], element), &elements).result(rw)
            }
        }
    }

    fn write(&self, rw: &mut Rewriter, at: &Cursor, position: usize, value: Value) {
        let (buffer, first, (step, lanes)) =
            (self.nest.buffers[position], at.positions[position], self.lane_step(at, position));
        let place = [first.materialize(rw)];
        if lanes == 1 {
            memref::Store::build(rw, value, buffer, &place);
            return;
        }
        let value = spread(rw, value, lanes);
        if step == 1.into() {
            vector::Store::build(rw, value, buffer, &place);
            return;
        }
        for lane in 0..lanes {
            let (element, place) =
                (vector::Extract::of(rw, value, &[lane]), Self::lane_position(rw, first, lane, step));
            memref::Store::build(rw, element, buffer, &place);
        }
    }
}
