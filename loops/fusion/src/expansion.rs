//! Takes a reshape from between two ops, by splitting the loops of the one on its collapsed side.
//!
//! ```mlir
//! %flat = tensor.collapse_shape %a [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
//! %r = linalg.exp ins(%flat)
//! // becomes
//! %e = linalg.generic ins(%a) { exp }
//! %r = tensor.collapse_shape %e [[0, 1]]
//! ```

use purlin_interfaces::{Mixed, MixedList, require, size_of, sizes_of};
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::{Ir, Limit, Rewriter, Use, Value, Values};
use purlin_linalg::{Index, Structured};
use purlin_shaped::Reassociation;
use purlin_tensor::{Cast, CollapseShape, Empty, ExpandShape};

use crate::nest::Nest;
use crate::reshape::{collapse, expand};

/// The sizes of the loops that each old loop becomes. One that is not split has none.
struct Splits(Vec<MixedList>);

impl Splits {
    /// The splits that give an operand with this map these sizes.
    fn new(map: &AffineMap, groups: &Reassociation, sizes: &[Mixed]) -> Self {
        let mut splits = vec![MixedList::new(); map.num_dims()];
        for (dim, group) in map.results().iter().filter_map(AffineExpr::as_dim).zip(groups.iter()) {
            if group.len() > 1 {
                splits[dim] = sizes[group.clone()].into();
            }
        }
        Self(splits)
    }

    fn new_loops(&self, old: usize) -> std::ops::Range<usize> {
        let start = self.0[..old].iter().map(|sizes| sizes.len().max(1)).sum();
        start..start + self.0[old].len().max(1)
    }

    fn loops_of<'a>(&self, map: &'a AffineMap) -> impl Iterator<Item = usize> + use<'a> {
        map.results().iter().filter_map(AffineExpr::as_dim)
    }

    fn groups(&self, map: &AffineMap) -> Reassociation {
        Reassociation::from_lengths(self.loops_of(map).map(|dim| self.new_loops(dim).len()))
    }

    fn touches(&self, map: &AffineMap) -> bool {
        self.loops_of(map).any(|dim| !self.0[dim].is_empty())
    }

    fn expand_operand(&self, rw: &mut Rewriter, operand: Value, map: &AffineMap) -> Value {
        let mut sizes = MixedList::new();
        for (position, dim) in self.loops_of(map).enumerate() {
            match &self.0[dim][..] {
                [] => sizes.push(size_keeping_type(rw, operand, position)),
                split => sizes.extend_from_slice(split),
            }
        }
        if operand.defined_by::<Empty>(rw).is_some() {
            return Empty::of(rw, &sizes, operand.ty(rw).element(rw));
        }
        expand(rw, operand, &self.groups(map), &sizes)
    }

    /// Builds the old index of a loop from the new ones.
    fn old_index(&self, rw: &mut Rewriter, old: usize) -> Value {
        let mut loops = self.new_loops(old);
        let mut index: Mixed = Index::build(rw, loops.start as i64).result(rw).into();
        for (inner, &size) in loops.by_ref().zip(&self.0[old]).skip(1) {
            let inner = Index::build(rw, inner as i64).result(rw).into();
            let sum = AffineExpr::Dim(0) + AffineExpr::Dim(1) * AffineExpr::Symbol(0);
            index = purlin_affine::apply(rw, sum, &[inner, index, size]);
        }
        index.materialize(rw)
    }
}

/// A size that is static exactly if the type says so.
pub(crate) fn size_keeping_type(rw: &mut Rewriter, tensor: Value, dim: usize) -> Mixed {
    let size = size_of(rw, tensor, dim);
    if tensor.ty(rw).shape(rw)[dim] == purlin_ir::DYNAMIC { size.materialize(rw).into() } else { size }
}

/// Whether every subscript of the op is a loop of its own, so that splitting a loop only reshapes the operands.
pub(crate) fn is_expandable(ir: &Ir, op: Structured, position: usize) -> bool {
    let is_plain = |operand: &Value| !operand.ty(ir).is_vector(ir);
    !op.0.results(ir).is_empty()
        && !op.is_on_buffers(ir)
        && op.map(ir, position).num_results() > 0
        && op.0.operands(ir).iter().all(is_plain)
        && op.maps(ir).iter().all(|map| map.is_projected_permutation(false))
}

/// Replaces the op by one with split loops, and returns that. `given` is an operand that is at hand in its new shape.
///
/// The iterations keep their order, so a reduction keeps its rounding.
fn split_loops(rw: &mut Rewriter, op: Structured, splits: &Splits, given: Option<(usize, Value)>) -> Structured {
    let mut nest = Nest::of(rw, op);
    let old_maps: Vec<AffineMap> = nest.inits.iter().map(|init| init.map.clone()).collect();
    let kinds = nest.iterators.iter().enumerate().flat_map(|(old, &kind)| splits.new_loops(old).map(move |_| kind));
    nest.iterators = kinds.collect();
    let loops = nest.iterators.len();
    rw.before(op.0);
    for (position, operand) in nest.operands_mut().enumerate() {
        operand.value = match given {
            Some((at, value)) if at == position => value,
            _ if splits.touches(&operand.map) => splits.expand_operand(rw, operand.value, &operand.map),
            _ => operand.value,
        };
        operand.map = AffineMap::projection(loops, splits.loops_of(&operand.map).flat_map(|old| splits.new_loops(old)));
    }
    nest.reindex(rw, |rw, old| splits.old_index(rw, old));
    let new = nest.build(rw);
    let restore = |(position, map): (usize, &AffineMap)| {
        let result = new.0.result(rw, position);
        let ty = op.0.result(rw, position).ty(rw);
        if splits.touches(map) { collapse(rw, result, &splits.groups(map), ty) } else { Cast::to(rw, ty, result) }
    };
    let results: Values = old_maps.iter().enumerate().map(restore).collect();
    rw.replace_op(op.0, &results);
    Structured(new.0)
}

/// Makes an op read the source of the `tensor.collapse_shape` that is one of its inputs.
pub(crate) fn absorb_collapse(rw: &mut Rewriter, operand: Use) -> Option<Structured> {
    let reshape: CollapseShape = operand.value(rw).defined_by(rw)?;
    let op: Structured = operand.user(rw).cast(rw)?;
    let position = operand.position(rw);
    require(position < op.num_inputs(rw) && is_expandable(rw, op, position))?;
    let source = reshape.0.operand(rw, 0);
    rw.before(op.0);
    let sizes = sizes_of(rw, source);
    let splits = Splits::new(op.map(rw, position), &reshape.groups(rw), &sizes);
    Some(split_loops(rw, op, &splits, Some((position, source))))
}

/// Makes the producer of what a `tensor.expand_shape` takes compute that shape.
pub(crate) fn absorb_expansion(rw: &mut Rewriter, reshape: ExpandShape) -> Option<Structured> {
    let source = reshape.0.operand(rw, 0);
    let op: Structured = source.defined_by(rw)?;
    let result = source.position(rw);
    let position = op.num_inputs(rw) + result;
    // What the reshape says of the sizes must hold wherever the op runs.
    let is_static = reshape.result(rw).ty(rw).has_static_shape(rw);
    require(
        is_expandable(rw, op, position) && (is_static || purlin_interfaces::is_sure_to_follow(rw, op.0, reshape.0)),
    )?;
    let sizes = reshape.result_sizes(rw);
    let mut late = Vec::new();
    for size in sizes.iter().filter_map(|size| size.as_value()) {
        collect_late_ops(rw, size, op, &mut late)?;
    }
    late.into_iter().for_each(|late| rw.move_op(late, purlin_ir::Point::Before(op.0)));
    let splits = Splits::new(op.map(rw, position), &reshape.groups(rw), &sizes);
    let new = split_loops(rw, op, &splits, None);
    rw.before(reshape.0);
    Cast::replace(rw, reshape.0, &[new.0.result(rw, result)]);
    Some(new)
}

/// Lists, operands first, the ops that must move before `op` for a size to be known there. `None` if one cannot.
fn collect_late_ops(ir: &Ir, size: Value, op: Structured, late: &mut Vec<purlin_ir::Op>) -> Option<()> {
    /// The ops that compute a size, and move up so that a reshape can be fused. Past it, the reshape stays.
    const MOVED_SIZE_OPS: Limit = Limit::new("moved-size-ops", 8);
    let mut pending = vec![size];
    let start = late.len();
    while let Some(value) = pending.pop() {
        if purlin_ir::Dominance::default().value_dominates(ir, value, op.0) {
            continue;
        }
        let definition = value.defining_op(ir).filter(|it| it.parent_block(ir) == op.0.parent_block(ir))?;
        let is_sure = purlin_interfaces::is_sure_to_follow(ir, op.0, definition);
        require(
            definition != op.0 && definition.regions(ir).is_empty() && MOVED_SIZE_OPS.allows(late.len() - start + 1),
        )?;
        require(is_sure && purlin_interfaces::is_effect_free(ir, definition))?;
        late.push(definition);
        pending.extend(definition.operands(ir));
    }
    late.sort_by(|a, b| if a == b { std::cmp::Ordering::Equal } else { b.is_before(ir, *a).cmp(&a.is_before(ir, *b)) });
    late.dedup();
    Some(())
}
