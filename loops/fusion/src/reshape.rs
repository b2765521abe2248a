//! Reshapes that cast as their verifiers need.

use purlin_interfaces::Mixed;
use purlin_ir::{Rewriter, Shape, Type, Value};
use purlin_shaped::Reassociation;
use purlin_tensor::{Cast, RESHAPES};

/// Splits the dimensions of a tensor into these sizes.
pub(crate) fn expand(rw: &mut Rewriter, tensor: Value, groups: &Reassociation, sizes: &[Mixed]) -> Value {
    let shape: Shape = sizes.iter().map(|size| size.or_dynamic()).collect();
    let ty = tensor.ty(rw);
    let source = Cast::to(rw, ty.with_shape(rw, &groups.collapse(&shape)), tensor);
    RESHAPES.build_expand(rw, ty.with_shape(rw, &shape), source, groups, sizes)
}

/// Joins the dimensions of a tensor, and gives it the type `ty`.
pub(crate) fn collapse(rw: &mut Rewriter, tensor: Value, groups: &Reassociation, ty: Type) -> Value {
    let shape = groups.collapse(tensor.ty(rw).shape(rw));
    let collapsed = RESHAPES.build_collapse(rw, ty.with_shape(rw, &shape), tensor, groups);
    Cast::to(rw, ty, collapsed)
}

/// The groups that drop these dimensions of size 1: each joins the kept one before it, or else the first.
pub(crate) fn groups_dropping(dropped: &[bool]) -> Reassociation {
    let mut lengths: Vec<usize> = Vec::new();
    let leading = dropped.iter().take_while(|&&is_dropped| is_dropped).count();
    for &is_dropped in &dropped[leading..] {
        match lengths.last_mut() {
            Some(last) if is_dropped => *last += 1,
            Some(_) => lengths.push(1),
            None => lengths.push(leading + 1),
        }
    }
    Reassociation::from_lengths(lengths)
}

/// The same, where each joins the kept one after it, or else the last.
pub(crate) fn groups_dropping_forwards(dropped: &[bool]) -> Reassociation {
    let mirrored: Vec<bool> = dropped.iter().rev().copied().collect();
    Reassociation::from_lengths(groups_dropping(&mirrored).iter().rev().map(|group| group.len()))
}
