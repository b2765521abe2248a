//! Fusion that computes some elements more than once.
//!
//! A stencil reads several rows of its producer in each iteration, so no axes match. Instead each iteration computes
//! the window of rows that it needs, and the buffer between the two shrinks to that window:
//!
//! ```mlir
//! affine.for %j = 0 to 99 {
//!   affine.for %w = 0 to 2 { store f(%j + %w), %m[%w] }    // Was a loop to 100, which filled memref<100xf32>.
//!   use(load %m[0], load %m[1])
//! }
//! ```

use purlin_affine::{Access, AppliedMap, Apply, For};
use purlin_dataflow::Origin;
use purlin_interfaces::require;
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::{Ir, Point, Rewriter, Shape, Value};
use purlin_memref::{Allocation, Dealloc};

use super::traffic::Traffic;
use crate::Dependences;

/// The rows of a producer that one iteration of its consumer reads.
pub(super) struct Window {
    producer: For,
    consumer: For,
    buffer: Value,
    /// The dimension of the buffer that has the rows.
    dim: usize,
    /// The producer's variable for the first row, less the consumer's.
    shift: i64,
    rows: i64,
    /// Each load of the consumer, with the row of the window that it reads.
    loads: Vec<(Access, i64)>,
    stores: Vec<Access>,
}

impl Window {
    /// The producer must write nothing but a local buffer that only the consumer reads, from inputs that the consumer
    /// does not change. It can then run again at any time.
    pub fn find(ir: &Ir, dependences: &mut Dependences, loops: [For; 2], traffic: [&Traffic; 2]) -> Option<Self> {
        let [producer, consumer] = loops;
        let (writes, reads): (Vec<_>, Vec<_>) = traffic[0].accesses.iter().partition(|touch| touch.is_write);
        let buffer = writes.first()?.access.memref(ir);
        let allocation = buffer.defining_op(ir).filter(|op| op.is::<Allocation>(ir))?;
        require(allocation.parent_block(ir) == producer.0.parent_block(ir))?;
        require(buffer.ty(ir).has_static_shape(ir) && buffer.ty(ir).layout(ir).is_none())?;
        require(traffic[0].is_plain() && producer.inits(ir).is_empty())?;
        require(writes.iter().all(|touch| touch.access.memref(ir) == buffer))?;
        require(reads.iter().all(|touch| touch.origin != Origin::Allocation(buffer)))?;
        require(!traffic[1].may_change_inputs_of(ir, traffic[0], &mut dependences.origins))?;
        let stores: Vec<Access> = writes.iter().map(|touch| touch.access).collect();
        let others = buffer.users(ir).filter(|&user| !user.is::<Dealloc>(ir) && !producer.0.contains(ir, user));
        let as_load =
            |user| Access::touching(ir, user).filter(|it| it.stored(ir).is_none() && consumer.0.contains(ir, user));
        let loads: Vec<Access> = others.map(as_load).collect::<Option<_>>()?;
        require(loads.iter().chain(&stores).all(|access| access.vector_shape(ir).is_empty()))?;

        let ((lower, upper), (first, end)) = (unit_range(ir, producer)?, unit_range(ir, consumer)?);
        (0..buffer.ty(ir).rank(ir)).find_map(|dim| {
            let written = offsets(ir, dependences, &stores, dim, producer)?;
            let read = offsets(ir, dependences, &loads, dim, consumer)?;
            let (least, greatest) = (*read.iter().min()?, *read.iter().max()?);
            let (shift, rows) = (least.checked_sub(written[0])?, greatest.checked_sub(least)?.checked_add(1)?);
            require(written.iter().all(|&offset| offset == written[0]) && rows < buffer.ty(ir).shape(ir)[dim])?;
            require(first.checked_add(shift)? >= lower && end.checked_add(shift)?.checked_add(rows - 1)? <= upper)?;
            let loads = loads.iter().zip(read).map(|(&load, offset)| (load, offset - least)).collect();
            Some(Self { producer, consumer, buffer, dim, shift, rows, loads, stores: stores.clone() })
        })
    }

    /// The work that fusion adds, as a share of what the two loops do now.
    pub fn added_work(&self, ir: &Ir) -> f64 {
        let [producer, consumer] = [self.producer, self.consumer].map(|op| (trips(ir, op), work_of_body(ir, op)));
        let repeated_rows = consumer.0 * self.rows as f64 - producer.0;
        repeated_rows * producer.1 / (producer.0 * producer.1 + consumer.0 * consumer.1)
    }

    /// Moves the producer into the consumer.
    pub fn apply(self, rw: &mut Rewriter) {
        let (row, counter) = (self.producer.induction_variable(rw), self.consumer.induction_variable(rw));
        rw.move_op(self.producer.0, Point::start(rw, self.consumer.body(rw)));
        self.producer.set_lower(rw, &AppliedMap::constant(0));
        self.producer.set_upper(rw, &AppliedMap::constant(self.rows));
        rw.point = Point::start(rw, self.producer.body(rw));
        let sum = AffineMap::new(2, 0, [AffineExpr::dim(0) + AffineExpr::dim(1) + self.shift]);
        let original = Apply::build(rw, &[counter, row], &sum);
        rw.replace_uses_if(row, original.result(rw), |ir, operand| operand.user(ir) != original.op());
        for &store in &self.stores {
            self.set_row(rw, store, &AppliedMap::new(&AffineMap::identity(1), &[row]));
        }
        for &(load, row) in &self.loads {
            self.set_row(rw, load, &AppliedMap::constant(row));
        }
        let mut shape = Shape::from_slice(self.buffer.ty(rw).shape(rw));
        shape[self.dim] = self.rows;
        rw.set_type(self.buffer, self.buffer.ty(rw).with_shape(rw, &shape));
        crate::promote_single_iteration(rw, self.producer);
    }

    fn set_row(&self, rw: &mut Rewriter, access: Access, row: &AppliedMap) {
        let both = AppliedMap::concat([&access.subscripts(rw), row]);
        let mut subscripts = both.map.results().to_vec();
        subscripts.swap_remove(self.dim);
        access.set_subscripts(rw, &both.with_results(subscripts).canonical(rw, &mut Default::default()));
    }
}

/// The constant bounds of a loop that runs, by steps of one.
fn unit_range(ir: &Ir, op: For) -> Option<(i64, i64)> {
    op.constant_bounds(ir).filter(|(lower, upper)| lower < upper && op.step(ir) == 1)
}

/// What each access adds to the variable of a loop, if that is all of its subscript in one dimension.
fn offsets(ir: &Ir, dependences: &mut Dependences, accesses: &[Access], dim: usize, op: For) -> Option<Vec<i64>> {
    let offset = |&access: &Access| {
        let place = dependences.expansions.place(ir, access);
        let variable = dependences.expansions.value(place.varying[dim].as_symbol()?);
        (variable == op.induction_variable(ir)).then_some(place.offsets[dim])
    };
    accesses.iter().map(offset).collect()
}

fn trips(ir: &Ir, op: For) -> f64 {
    op.trip_count(ir).unwrap_or(1) as f64
}

/// The ops that one iteration runs.
fn work_of_body(ir: &Ir, op: For) -> f64 {
    let work = |inner: purlin_ir::Op| match inner.cast::<For>(ir) {
        Some(inner) => trips(ir, inner) * purlin_ir::with_stack(|| work_of_body(ir, inner)),
        None => inner.walk(ir).count() as f64,
    };
    op.body(ir).ops(ir).filter(|inner| inner.next(ir).is_some()).map(work).sum()
}
