//! Whether the slices that a loop takes of a tensor are its tiles.

use purlin_affine::{AppliedMap, MapOp, Min, Roles};
use purlin_interfaces::{Induction, LoopLike, Mixed, Slice, tied_init};
use purlin_ir::affine::{AffineExpr, AffineMap, Variable};
use purlin_ir::{DYNAMIC, Ir, Op, Value};

/// How the slices of all iterations lie in a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Coverage {
    /// Nothing is known.
    Unknown,
    /// No two overlap.
    Disjoint,
    /// Each element is in exactly one.
    Partition,
}

const S0: AffineExpr = AffineExpr::Symbol(0);
const S1: AffineExpr = AffineExpr::Symbol(1);

/// An expression over symbols, composed with the applies that define them.
fn formula(ir: &Ir, expr: AffineExpr, symbols: &[Mixed]) -> AppliedMap {
    AppliedMap::of_mixed(&AffineMap::new(0, symbols.len(), [expr]), symbols).composed(ir, &mut Roles::default())
}

fn plain(ir: &Ir, index: Mixed) -> AppliedMap {
    formula(ir, S0, &[index])
}

fn are_equal(ir: &Ir, a: &AppliedMap, b: &AppliedMap) -> bool {
    // One value may be a dimension of one map and a symbol of the other.
    let [a, b] = [a, b].map(|applied| {
        let AppliedMap { map, operands } = applied.composed(ir, &mut Roles::default());
        let as_symbol = |old: Variable| Variable::of_operand(old.operand_index(map.num_dims()), 0).into();
        AppliedMap::new(&map.substitute(0, operands.len(), as_symbol), &operands)
    });
    let both = AppliedMap::concat([&a, &b]).simplified();
    let [a, b] = both.map.results() else { return false };
    a == b || both.with_results([a.clone() - b.clone()]).simplified().as_mixed() == Some(Mixed::Static(0))
}

/// Whether two slices are known to be the same part.
pub(super) fn is_same_part(ir: &Ir, a: &Slice, b: &Slice) -> bool {
    let lists = [(&a.offsets, &b.offsets), (&a.sizes, &b.sizes), (&a.strides, &b.strides)];
    let mut pairs = lists.into_iter().flat_map(|(a, b)| a.iter().zip(b));
    pairs.all(|(&a, &b)| a == b || are_equal(ir, &plain(ir, a), &plain(ir, b)))
}

/// The expressions whose minimum an index is.
fn minimum_of(ir: &Ir, index: Mixed) -> Vec<AppliedMap> {
    let Some(min) = index.as_value().and_then(|value| value.defined_by::<Min>(ir)) else {
        return vec![plain(ir, index)];
    };
    let applied = MapOp(min.into()).applied(ir);
    applied.map.results().iter().map(|result| applied.with_results([result.clone()])).collect()
}

/// Whether an index is the size of one dimension of a tensor.
fn is_size_of(ir: &Ir, index: Mixed, tensor: Value, dim: usize) -> bool {
    let size = tensor.ty(ir).shape(ir)[dim];
    let asked = index.as_value().and_then(|value| value.defined_by::<purlin_tensor::Dim>(ir));
    let mut same_sized = std::iter::successors(Some(tensor), |&tensor| Some(tied_init(ir, tensor)?.value(ir)));
    (size != DYNAMIC && index.constant(ir) == Some(size))
        || asked.is_some_and(|asked| {
            asked.index(ir).constant_int(ir) == Some(dim as i64) && same_sized.any(|other| other == asked.source(ir))
        })
}

/// How one loop walks one dimension: from zero, in steps of the slices' size, and up to the end of the tensor.
fn walk(ir: &Ir, induction: &Induction, offset: Mixed, size: Mixed, tensor: Value, dim: usize) -> Option<Coverage> {
    let (variable, upper) = (Mixed::from(induction.variable), induction.upper?);
    purlin_interfaces::require(induction.lower?.constant(ir) == Some(0))?;
    let limits = minimum_of(ir, size);
    // The distance between offsets is the loop's step, or the factor by which a loop of unit steps is scaled.
    let is_scaled = offset != variable;
    let candidates = limits.iter().filter_map(AppliedMap::as_mixed).map(|limit| limit.folded(ir));
    let distance = candidates.into_iter().find(|&distance| match is_scaled {
        true => {
            induction.step.constant(ir) == Some(1)
                && are_equal(ir, &plain(ir, offset), &formula(ir, S0 * S1, &[variable, distance]))
        }
        false => distance == induction.step.folded(ir),
    })?;
    let bound = plain(ir, upper);
    let mut extents =
        bound.operands.iter().map(|&operand| Mixed::from(operand)).chain([Mixed::Static(tensor.ty(ir).shape(ir)[dim])]);
    let is_reached = extents.any(|extent| {
        let wanted = || if is_scaled { formula(ir, S0.ceil_div(S1), &[extent, distance]) } else { plain(ir, extent) };
        let allowed = || [plain(ir, distance), formula(ir, S0 - S1, &[extent, offset])];
        is_size_of(ir, extent, tensor, dim)
            && are_equal(ir, &bound, &wanted())
            && limits.iter().all(|limit| allowed().iter().any(|allowed| are_equal(ir, limit, allowed)))
    });
    Some(if is_reached { Coverage::Partition } else { Coverage::Disjoint })
}

/// How a slice, which every iteration of a nest of loops takes, lies in a tensor.
pub(super) fn coverage(ir: &Ir, loops: &[Op], slice: &Slice, tensor: Value) -> Coverage {
    let mut inductions = Vec::new();
    for &op in loops {
        let Some(model) = op.model::<dyn LoopLike>(ir) else { return Coverage::Unknown };
        inductions.extend(model.inductions(ir, op));
    }
    let mut found = Coverage::Partition;
    for (dim, (&offset, &size)) in slice.offsets.iter().zip(&slice.sizes).enumerate() {
        let walked = inductions
            .iter()
            .enumerate()
            .find_map(|(at, induction)| Some((at, walk(ir, induction, offset, size, tensor, dim)?)));
        found = found.min(match walked {
            Some((at, coverage)) => {
                inductions.swap_remove(at);
                coverage
            }
            None if offset.constant(ir) == Some(0) && is_size_of(ir, size, tensor, dim) => Coverage::Partition,
            None => Coverage::Disjoint,
        });
    }
    // A loop that walks no dimension takes the same slices again.
    if inductions.is_empty() { found } else { Coverage::Unknown }
}
