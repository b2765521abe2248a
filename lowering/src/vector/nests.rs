//! Transfers of a high rank as nests of transfers of a lower one, in the form that MLIR's later passes expect.
//!
//! LLVM cannot index a vector of several dimensions by a variable, so a nest of loops keeps it in a scratch buffer:
//!
//! ```mlir
//! %scratch = memref.alloca() : memref<vector<3x8xf32>>
//! %rows = vector.type_cast %scratch : memref<vector<3x8xf32>> to memref<3xvector<8xf32>>
//! scf.for %i = %c0 to %c3 step %c1 {
//!   %row = vector.transfer_read %base[%i, %c0], %padding : memref<3x8xf32>, vector<8xf32>
//!   memref.store %row, %rows[%i] : memref<3xvector<8xf32>>
//! }
//! ```

use purlin_affine::apply;
use purlin_arith::{AndI, CmpI, CmpIPredicate};
use purlin_interfaces::{Mixed, releases_stack, require, size_of};
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Ir, Op, Point, Rewriter, Shape, Traits, Type, Value, Values};
use purlin_memref::{Alloca, Allocation};
use purlin_scf::{For, If};
use purlin_vector::*;

use super::transfers::{is_plain, loop_bounds};
use super::{replace, unrollable};

/// Replaces a transfer by one of rank `rank` for each index of its leading dimensions.
pub fn unroll_transfer(rw: &mut Rewriter, op: Transfer, rank: usize) -> Option<()> {
    let (ty, nest) = (op.vector(rw).ty(rw), Nest::new(rw, op, rank)?);
    unrollable(dimensions(rw, ty).take(nest.depth))?;
    let start = match op.is_write(rw) {
        true => nest.written_tensor(rw),
        false => Values::from_elem(nest.padding(rw, 0), 1),
    };
    let mut access = op.access(rw);
    access.mask = nest.ordered_mask(rw);
    let results = nest.unroll(rw, &access, &[], &start);
    replace(rw, op, &results)
}

/// Replaces a transfer by loops over transfers of rank `rank`, which must be positive. The vector and the mask pass
/// through buffers on the stack.
pub fn transfer_to_loops(rw: &mut Rewriter, op: Transfer, rank: usize) -> Option<()> {
    let (ty, nest, scope) = (op.vector(rw).ty(rw), Nest::new(rw, op, rank)?, stack_scope(rw, op.0)?);
    require(rank > 0 && !dimensions(rw, ty).take(nest.depth).any(|(_, is_scalable)| is_scalable))?;
    require(op.mask(rw).is_none() || nest.along[nest.depth..].iter().any(Option::is_some))?;
    let mask = nest.ordered_mask(rw).map(|mask| (mask, scratch_buffer(rw, scope, mask.ty(rw))));
    let data = scratch_buffer(rw, scope, ty);
    if op.is_write(rw) {
        purlin_memref::Store::build(rw, op.vector(rw), data, &[]);
    }
    if let Some((mask, buffer)) = mask {
        purlin_memref::Store::build(rw, mask, buffer, &[]);
    }
    let whole = |buffer| Part { buffer, indices: Values::new() };
    let (access, start) = (op.access(rw), nest.written_tensor(rw));
    let mut results = nest.build_loop(rw, &access, &whole(data), mask.map(|it| whole(it.1)).as_ref(), &start);
    if !op.is_write(rw) {
        results.push(whole(data).load(rw));
    }
    replace(rw, op, &results)
}

/// The region around `op` that is to hold a scratch buffer. It is no loop, as each iteration would take more stack.
/// Inside a parallel loop there is none, since the threads cannot share a buffer from outside.
fn stack_scope(ir: &Ir, op: Op) -> Option<purlin_ir::Region> {
    let ends_search = |owner: Op| {
        releases_stack(ir, owner) || owner.has(ir, Traits::PARALLEL_REGION) || owner.has(ir, Traits::ISOLATED)
    };
    let region = op.parent_region(ir)?.ancestors(ir).find(|region| region.parent_op(ir).is_some_and(ends_search))?;
    releases_stack(ir, region.parent_op(ir)?).then_some(region)
}

fn scratch_buffer(rw: &mut Rewriter, scope: purlin_ir::Region, vector: Type) -> Value {
    let (ty, start) = (Type::memref(rw, &[], vector, None, None), Point::start(rw, scope.entry(rw)));
    rw.at(start, |rw| Allocation::build(rw, Alloca::DEF, ty, &[], &[]).0.result(rw, 0))
}

/// One element of a scratch buffer of vectors.
#[derive(Clone)]
struct Part {
    buffer: Value,
    indices: Values,
}

impl Part {
    fn load(&self, rw: &mut Rewriter) -> Value {
        purlin_memref::Load::build(rw, self.buffer, &self.indices).result(rw)
    }

    fn store(&self, rw: &mut Rewriter, vector: Value) {
        purlin_memref::Store::build(rw, vector, self.buffer, &self.indices);
    }

    /// A view in which the leading dimension of the vectors is the buffer's last. It lacks the index for that.
    fn opened(&self, rw: &mut Rewriter) -> Self {
        let (ty, vector) = (self.buffer.ty(rw), self.buffer.ty(rw).element(rw));
        let shape = [ty.shape(rw), &vector.shape(rw)[..1]].concat();
        let view = Type::memref(rw, &shape, part_type(rw, vector, 1), None, None);
        Self { buffer: TypeCast::build(rw, view, self.buffer).result(rw), indices: self.indices.clone() }
    }

    fn at(&self, index: Value) -> Self {
        Self { buffer: self.buffer, indices: self.indices.iter().copied().chain([index]).collect() }
    }
}

/// A transfer whose first `depth` dimensions become the levels of a nest.
struct Nest {
    op: Transfer,
    depth: usize,
    /// For each dimension of the vector, the dimension of the base that it runs along, unless it is a broadcast.
    along: Vec<Option<usize>>,
}

impl Nest {
    fn new(ir: &Ir, op: Transfer, rank: usize) -> Option<Self> {
        let along: Vec<_> = op.permutation_map(ir).results().iter().map(AffineExpr::as_dim).collect();
        require(is_plain(ir, op) && along.len() > rank)?;
        require(op.mask(ir).is_none() || along.iter().any(Option::is_some))?;
        Some(Self { op, depth: along.len() - rank, along })
    }

    /// The tensor that the nest updates, if there is one.
    fn written_tensor(&self, ir: &Ir) -> Values {
        let base = self.op.base(ir);
        Values::from_iter((self.op.is_write(ir) && base.ty(ir).is_tensor(ir)).then_some(base))
    }

    /// A vector of padding in the shape of what lies below `level`.
    fn padding(&self, rw: &mut Rewriter, level: usize) -> Value {
        let ty = part_type(rw, self.op.vector(rw).ty(rw), level);
        Broadcast::to(rw, ty, TransferRead(self.op.0).padding(rw))
    }

    /// The mask with the levels of the nest first. Its other dimensions stay in the order of the base's.
    fn ordered_mask(&self, rw: &mut Rewriter) -> Option<Value> {
        let mask = self.op.mask(rw)?;
        let position = |dim: &usize| self.along.iter().flatten().filter(|other| *other < dim).count() as i64;
        let mut order: Shape = self.along.iter().flatten().map(position).collect();
        order[self.along[..self.depth].iter().flatten().count()..].sort_unstable();
        Some(Transpose::of(rw, mask, &order))
    }

    /// Moves an access to one lane of a level.
    fn advanced(&self, rw: &mut Rewriter, access: &Access, level: usize, lane: Mixed) -> Access {
        let mut moved = access.clone();
        if let Some(dim) = self.along[level] {
            let sum = AffineExpr::dim(0) + AffineExpr::dim(1);
            moved.indices[dim] = apply(rw, sum, &[access.indices[dim].into(), lane]).materialize(rw);
        }
        moved
    }

    /// Builds whether a lane of a level is inside the base, unless that is known.
    fn is_inside(&self, rw: &mut Rewriter, access: &Access, level: usize, lane: Mixed) -> Option<Value> {
        let dim = self.along[level].filter(|_| !access.in_bounds[level])?;
        let end = size_of(rw, self.op.base(rw), dim).materialize(rw);
        let index = self.advanced(rw, access, level, lane).indices[dim];
        Some(CmpI::build(rw, end, index, CmpIPredicate::Sgt).result(rw))
    }

    /// Builds the transfer at the bottom of the nest.
    fn innermost(&self, rw: &mut Rewriter, mut access: Access, written: Option<Value>, carried: &[Value]) -> Transfer {
        let whole = self.op.vector(rw).ty(rw);
        let ty = vector_of(rw, dimensions(rw, whole).skip(self.depth), whole.element(rw));
        access.map = access.map.with_results(access.map.results()[self.depth..].iter().cloned());
        access.in_bounds.drain(..self.depth);
        access.base = carried.first().copied().filter(|_| written.is_some()).unwrap_or(access.base);
        let written = written.map(|part| Broadcast::to(rw, ty, part));
        self.op.rebuild(rw, written, ty, &access)
    }

    /// Builds the transfers below `position`. A read carries its whole vector through them.
    fn unroll(&self, rw: &mut Rewriter, access: &Access, position: &[i64], carried: &[Value]) -> Values {
        let (level, vector) = (position.len(), self.op.vector(rw));
        if level == self.depth {
            let written = self.op.is_write(rw).then(|| Extract::of(rw, vector, position));
            let mask = access.mask.map(|mask| self.mask_at(rw, mask, position));
            let transfer = self.innermost(rw, Access { mask, ..access.clone() }, written, carried);
            if written.is_some() {
                return transfer.0.results(rw).into();
            }
            let read = transfer.vector(rw);
            let part = if level == self.along.len() { Extract::of(rw, read, &[]) } else { read };
            return Values::from_elem(Insert::of(rw, part, carried[0], position), 1);
        }
        let mut carried = Values::from_slice(carried);
        for lane in 0..vector.ty(rw).shape(rw)[level] {
            let (position, mut access) = ([position, &[lane]].concat(), access.clone());
            let is_inside = self.is_inside(rw, &access, level, lane.into());
            // Past the last dimension of the mask, what is left of it is a condition.
            let ends_mask = self.along[level].is_some() && self.along[level + 1..].iter().all(Option::is_none);
            let is_set = access.mask.take_if(|_| ends_mask).map(|mask| self.mask_at(rw, mask, &position));
            let condition = is_inside.into_iter().chain(is_set).reduce(|a, b| AndI::build(rw, a, b).result(rw));
            carried = guarded(rw, condition, &carried, |rw, holds| {
                if !holds {
                    return carried.clone();
                }
                let moved = self.advanced(rw, &access, level, lane.into());
                purlin_ir::with_stack(|| self.unroll(rw, &moved, &position, &carried))
            });
        }
        carried
    }

    /// The part of a mask below a position in the vector.
    fn mask_at(&self, rw: &mut Rewriter, mask: Value, position: &[i64]) -> Value {
        let in_mask: Shape = position.iter().zip(&self.along).filter_map(|(&at, dim)| dim.map(|_| at)).collect();
        if in_mask.is_empty() { mask } else { Extract::of(rw, mask, &in_mask) }
    }

    /// Builds the loops that transfer one part of the scratch buffer. They carry only a tensor that is written.
    fn build_loop(
        &self,
        rw: &mut Rewriter,
        access: &Access,
        data: &Part,
        mask: Option<&Part>,
        carried: &[Value],
    ) -> Values {
        let (level, is_write) = (data.indices.len(), self.op.is_write(rw));
        if level == self.depth {
            let written = is_write.then(|| data.load(rw));
            let mask = mask.map(|mask| mask.load(rw));
            let transfer = self.innermost(rw, Access { mask, ..access.clone() }, written, carried);
            if is_write {
                return transfer.0.results(rw).into();
            }
            data.store(rw, transfer.vector(rw));
            return Values::new();
        }
        let is_broadcast = self.along[level].is_none();
        let data = data.opened(rw);
        let mask = mask.map(|mask| if is_broadcast { mask.clone() } else { mask.opened(rw) });
        let bounds = loop_bounds(rw, dimension(rw, self.op.vector(rw).ty(rw), level));
        let looping = For::create(rw, bounds, carried, |rw, lane, carried| {
            let (data, is_inside) = (data.at(lane), self.is_inside(rw, access, level, lane.into()));
            let mask = mask.as_ref().map(|mask| if is_broadcast { mask.clone() } else { mask.at(lane) });
            guarded(rw, is_inside, carried, |rw, holds| {
                if holds {
                    let moved = self.advanced(rw, access, level, lane.into());
                    return purlin_ir::with_stack(|| self.build_loop(rw, &moved, &data, mask.as_ref(), carried));
                }
                if !is_write {
                    let padding = self.padding(rw, level + 1);
                    data.store(rw, padding);
                }
                carried.into()
            })
        });
        looping.results(rw).into()
    }
}

/// Builds both sides of a conditional whose results are like `carried`, or with no condition the side for `true`.
fn guarded(
    rw: &mut Rewriter,
    condition: Option<Value>,
    carried: &[Value],
    mut side: impl FnMut(&mut Rewriter, bool) -> Values,
) -> Values {
    match condition {
        Some(condition) => If::create(rw, &rw.types_of(carried), condition, side).results(rw).into(),
        None => side(rw, true),
    }
}
