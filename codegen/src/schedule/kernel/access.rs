//! Reading and writing the lanes of an operand.

use purlin_interfaces::Mixed;
use purlin_ir::{Rewriter, Type, Value, Values};
use purlin_memref as memref;
use purlin_vector as vector;

use super::{Cursor, Kernel, TILE, spread};
use crate::indices::{advanced, sum};

impl Kernel {
    /// The distance between the elements of an operand in neighbouring lanes, and the number of lanes.
    pub(super) fn lane_step(&self, at: &Cursor, position: usize) -> (Mixed, i64) {
        match (self.nest.across, at.iteration.across) {
            (_, Some((_, lanes))) if self.nest.packed().is_some() && position + 1 == self.nest.buffers.len() => {
                (1.into(), lanes)
            }
            (Some(depth), Some((_, lanes))) => (self.nest.loops[depth].strides[position], lanes),
            _ => (0.into(), 1),
        }
    }

    fn lane_position(rw: &mut Rewriter, first: Mixed, lane: i64, step: Mixed) -> [Value; 1] {
        let distance = advanced(rw, 0.into(), lane.into(), step);
        [sum(rw, first, distance).materialize(rw)]
    }

    pub(super) fn read(&self, rw: &mut Rewriter, at: &Cursor, position: usize) -> Value {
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

    /// The lanes of four rows that follow one another in an operand. Weaving pairs of vectors twice transposes them.
    pub(super) fn read_tile(&self, rw: &mut Rewriter, first: &Cursor, position: usize) -> [Value; 4] {
        let (buffer, (step, _)) = (self.nest.buffers[position], self.lane_step(first, position));
        let ty = Type::vector(rw, &[TILE], buffer.ty(rw).element(rw));
        let columns = [0, 1, 2, 3].map(|lane| {
            let place = Self::lane_position(rw, first.positions[position], lane, step);
            vector::Load::build(rw, ty, buffer, &place).result(rw)
        });
        let mut weave = |from: [Value; 4]| {
            [0, 1, 2, 3].map(|row| {
                let lanes = if row % 2 == 0 { [0, 4, 1, 5] } else { [2, 6, 3, 7] };
                vector::Shuffle::build(rw, from[row / 2], from[row / 2 + 2], &lanes).result(rw)
            })
        };
        let pairs = weave(columns);
        weave(pairs)
    }

    pub(super) fn write(&self, rw: &mut Rewriter, at: &Cursor, position: usize, value: Value) {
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
