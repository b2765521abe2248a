//! Tiles of linalg's structured ops and of `linalg.softmax`.

use purlin_affine::{Apply, Max, apply};
use purlin_arith::{CmpI, CmpIPredicate, Constant, Select};
use purlin_interfaces::{Mixed, MixedList, Slice, TiledOp, Tiling, require, size_of, sizes_of};
use purlin_ir::affine::{AffineExpr, AffineMap, BinaryKind, Variable};
use purlin_ir::{Ir, Mapping, Op, Result, Rewriter, Value, bail, ensure};
use purlin_linalg::{IteratorKind, Softmax, Structured, indexed_shape};

use super::on_parts;
use crate::index;

pub(super) struct StructuredTiling;

/// Whether a subscript is a sum of loop variables with factors and a constant that are not negative. Only then does a
/// range of iterations touch a range of elements that starts with the first iteration's.
fn is_increasing(expr: &AffineExpr) -> bool {
    match expr.as_binary() {
        Some((BinaryKind::Add, lhs, rhs)) => is_increasing(lhs) && is_increasing(rhs),
        Some((BinaryKind::Mul, lhs, rhs)) => is_increasing(lhs) && rhs.as_const().is_some_and(|factor| factor >= 0),
        Some(_) => false,
        None => expr.as_dim().is_some() || expr.as_const().is_some_and(|constant| constant >= 0),
    }
}

/// A tile, with the last iteration of each loop counted from the tile's first.
struct Iterations<'a> {
    offsets: &'a [Mixed],
    sizes: &'a [Mixed],
    lasts: MixedList,
}

impl<'a> Iterations<'a> {
    fn new(rw: &mut Rewriter, tile: &'a Slice) -> Self {
        Self {
            offsets: &tile.offsets,
            sizes: &tile.sizes,
            lasts: tile.sizes.iter().map(|&size| index::sub(rw, size, Mixed::Static(1))).collect(),
        }
    }

    /// The part of an operand that the iterations touch. It keeps the elements below a subscript's constant term, so
    /// that the map can stay as it is.
    fn touched(&self, rw: &mut Rewriter, operand: Value, map: &AffineMap) -> Slice {
        let (offsets, sizes) = (map.results().iter().enumerate())
            .map(|(dim, subscript)| {
                if !is_increasing(subscript) || subscript.is_symbolic_or_constant() {
                    return (Mixed::Static(0), size_of(rw, operand, dim));
                }
                if let Some(part) = subscript.as_dim().and_then(|axis| self.along(rw, axis)) {
                    return part;
                }
                let at_origin = subscript.evaluate_with(&mut |_: Variable| Some(0)).unwrap_or(0);
                let offset = apply(rw, subscript.clone() - AffineExpr::from(at_origin), self.offsets);
                let last = apply(rw, subscript.clone(), &self.lasts);
                let size = index::add(rw, last, Mixed::Static(1));
                (offset, self.unless_idle(rw, subscript, size))
            })
            .unzip();
        Slice::dense(offsets, sizes)
    }

    /// The offset and the size for a subscript that is one loop's variable, if there is nothing to compose. Like MLIR,
    /// it builds the last index once more, and leaves that to be cleaned up.
    fn along(&self, rw: &mut Rewriter, axis: usize) -> Option<(Mixed, Mixed)> {
        let [offset, size] = [self.offsets[axis], self.sizes[axis]].map(|index| index.folded(rw));
        let is_applied = |index: Mixed| index.as_value().is_some_and(|value| value.defined_by::<Apply>(rw).is_some());
        require(!is_applied(offset) && !is_applied(size))?;
        if let Some(last) = self.lasts[axis].as_value().and_then(|last| last.defining_op(rw)) {
            rw.clone_op(last, &mut Mapping::default());
        }
        Some((offset, size))
    }

    /// A thread that has no iterations, whose share is clamped at zero, must not read a window past the end.
    fn unless_idle(&self, rw: &mut Rewriter, subscript: &AffineExpr, mut size: Mixed) -> Mixed {
        for dim in (0..self.sizes.len()).filter(|&dim| subscript.as_dim().is_none() && subscript.uses_dim(dim)) {
            if let Some(share) = self.sizes[dim].as_value().filter(|share| share.defined_by::<Max>(rw).is_some()) {
                let (zero, window) = (Constant::index(rw, 0), size.materialize(rw));
                let is_idle = CmpI::build(rw, share, zero, CmpIPredicate::Eq).result(rw);
                size = Select::build(rw, is_idle, zero, window).result(rw).into();
            }
        }
        size
    }
}

fn maps_of(ir: &Ir, op: Op) -> Vec<AffineMap> {
    Structured(op).maps(ir).into_iter().cloned().collect()
}

impl Tiling for StructuredTiling {
    fn reductions(&self, ir: &Ir, op: Op) -> Vec<bool> {
        let (maps, kinds) = (Structured(op).maps(ir), Structured(op).iterators(ir));
        let inits = &maps[Structured(op).num_inputs(ir)..];
        // A loop may be called parallel although all its iterations write the same elements of an init.
        let is_shared = |dim| inits.iter().any(|map| !map.results().iter().any(|subscript| subscript.uses_dim(dim)));
        kinds.into_iter().enumerate().map(|(dim, kind)| kind == IteratorKind::Reduction || is_shared(dim)).collect()
    }

    /// Like MLIR, it reads every size of every operand, and leaves those that no loop needs to be cleaned up.
    fn extents(&self, rw: &mut Rewriter, op: Op) -> MixedList {
        let shaped: Vec<Value> =
            op.operands(rw).iter().copied().filter(|operand| !indexed_shape(rw, operand.ty(rw)).is_empty()).collect();
        let sizes: Vec<MixedList> = shaped.iter().map(|&operand| sizes_of(rw, operand)).collect();
        let size =
            |(operand, dim): (Value, usize)| sizes[shaped.iter().position(|&other| other == operand).unwrap_or(0)][dim];
        Structured(op).loop_sources(rw).into_iter().map(size).collect()
    }

    fn static_extent(&self, ir: &Ir, op: Op, axis: usize) -> Option<i64> {
        let (operand, dim) = *Structured(op).loop_sources(ir).get(axis)?;
        Some(indexed_shape(ir, operand.ty(ir))[dim]).filter(|&size| size != purlin_ir::DYNAMIC)
    }

    fn check_split(&self, ir: &Ir, op: Op, is_split: &[bool]) -> Result {
        ensure!(Structured(op).has_consistent_sizes(ir), "has operands whose sizes contradict each other");
        let subscripts = Structured(op).maps(ir).into_iter().flat_map(|map| map.results());
        for subscript in subscripts.filter(|subscript| !is_increasing(subscript)) {
            if let Some(dim) = (0..is_split.len()).find(|&dim| is_split[dim] && subscript.uses_dim(dim)) {
                bail!("cannot be tiled along d{dim}: its subscript {subscript} does not grow evenly");
            }
        }
        if is_split.contains(&true) { Structured(op).check_iterations_apart(ir) } else { Ok(()) }
    }

    fn build_tile(&self, rw: &mut Rewriter, op: Op, tile: &Slice) -> TiledOp {
        let (iterations, first_init) = (Iterations::new(rw, tile), Structured(op).num_inputs(rw));
        let maps = maps_of(rw, op);
        let part = |(position, map): (usize, &AffineMap)| {
            let operand = op.operand(rw, position);
            let is_updated = position >= first_init && operand.ty(rw).is_tensor(rw);
            (is_updated || map.results().iter().any(|subscript| !subscript.is_symbolic_or_constant()))
                .then(|| iterations.touched(rw, operand, map))
        };
        let parts: Vec<Option<Slice>> = maps.iter().enumerate().map(part).collect();
        let tiled = on_parts(rw, op, &parts);
        for position in Structured(tiled.op).index_ops(rw).collect::<Vec<_>>() {
            let (local, users) = (position.result(rw), position.result(rw).uses(rw).collect::<Vec<_>>());
            let global = rw.at(purlin_ir::Point::after(rw, position.0), |rw| {
                index::add(rw, local.into(), tile.offsets[position.dim(rw) as usize]).materialize(rw)
            });
            users.into_iter().for_each(|operand| rw.set_use(operand, global));
        }
        tiled
    }

    fn result_part(&self, rw: &mut Rewriter, op: Op, result: usize, tile: &Slice) -> Slice {
        let position = Structured(op).num_inputs(rw) + result;
        let map = Structured(op).maps(rw)[position].clone();
        Iterations::new(rw, tile).touched(rw, op.operand(rw, position), &map)
    }

    fn tile_for(&self, rw: &mut Rewriter, op: Op, result: usize, part: &Slice) -> Option<Slice> {
        let map = Structured(op).maps(rw)[Structured(op).num_inputs(rw) + result];
        let (loops, rank) = (map.dim_positions().filter(|_| map.is_projected_permutation(false))?, map.num_dims());
        let is_split = |dim| {
            loops.iter().position(|&other| other == dim).is_some_and(|at| part.offsets[at].constant(rw) != Some(0))
        };
        // Along a reduction, as in a running sum, an element may depend on the iterations before its own.
        let reductions = Structured(op).iterators(rw);
        require((0..rank).all(|dim| reductions[dim] != IteratorKind::Reduction || !is_split(dim)))?;
        self.check_split(rw, op, &(0..rank).map(is_split).collect::<Vec<_>>()).ok()?;
        let mut tile = Slice::dense(MixedList::from_elem(Mixed::Static(0), rank), self.extents(rw, op));
        for (at, dim) in loops.into_iter().enumerate() {
            (tile.offsets[dim], tile.sizes[dim]) = (part.offsets[at], part.sizes[at]);
        }
        Some(tile)
    }

    fn overwrites(&self, ir: &Ir, op: Op, result: usize) -> bool {
        let position = Structured(op).num_inputs(ir) + result;
        !Structured(op).reads_operand(ir, position) && Structured(op).maps(ir)[position].is_permutation()
    }
}

pub(super) struct SoftmaxTiling;

impl Tiling for SoftmaxTiling {
    fn reductions(&self, ir: &Ir, op: Op) -> Vec<bool> {
        (0..op.operand(ir, 0).ty(ir).rank(ir) as i64).map(|dim| dim == Softmax(op).dimension(ir)).collect()
    }

    fn extents(&self, rw: &mut Rewriter, op: Op) -> MixedList {
        sizes_of(rw, op.operand(rw, 0))
    }

    fn check_split(&self, ir: &Ir, op: Op, is_split: &[bool]) -> Result {
        let dim = Softmax(op).dimension(ir);
        ensure!(
            !is_split[dim as usize],
            "cannot be tiled along dimension {dim}: each tile would be normalized on its own"
        );
        Ok(())
    }

    fn build_tile(&self, rw: &mut Rewriter, op: Op, tile: &Slice) -> TiledOp {
        on_parts(rw, op, &[Some(tile.clone()), Some(tile.clone())])
    }

    fn tile_for(&self, rw: &mut Rewriter, op: Op, _: usize, part: &Slice) -> Option<Slice> {
        let dim = Softmax(op).dimension(rw) as usize;
        require(part.sizes[dim].constant(rw)? == op.result(rw, 0).ty(rw).shape(rw)[dim])?;
        Some(part.clone())
    }
}
