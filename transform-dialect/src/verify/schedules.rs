//! The checks of the steps that pad, pack, vectorize and simplify.

use purlin_interfaces::Mixed;
use purlin_ir::property::Property;
use purlin_ir::{Ir, Op, Result, Value, bail, ensure};

use super::permutation;
use crate::ops::*;
use crate::syntax::Integers;

pub fn sizes(statics: &[i64], handles: &[Value]) -> Result {
    Mixed::verify_list("sizes", statics.len(), statics, handles)
}

fn one_of(name: &str, found: &str, allowed: &[&str]) -> Result {
    ensure!(allowed.contains(&found), "needs '{name}' to be one of '{}', found '{found}'", allowed.join("', '"));
    Ok(())
}

pub fn bufferize_to_allocation(ir: &Ir, op: Op) -> Result {
    let (op, copies) =
        (BufferizeToAllocation(op), ["bufferization.materialize_in_destination", "memref.copy", "linalg.copy"]);
    one_of("memcpy_op", op.memcpy_op(ir), &copies)?;
    one_of("alloc_op", op.alloc_op(ir), &["memref.alloc", "memref.alloca"])
}

pub fn pack_transpose(ir: &Ir, op: Op) -> Result {
    let (outer, inner) = (PackTranspose(op).outer_perm(ir), PackTranspose(op).inner_perm(ir));
    ensure!(!outer.is_empty() || !inner.is_empty(), "needs an 'outer_perm' or an 'inner_perm'");
    ensure!(outer.iter().chain(inner).all(|&dim| dim >= 0), "needs permutations, found {outer:?} and {inner:?}");
    permutation(outer).and(permutation(inner))
}

pub fn pad(ir: &Ir, op: Op) -> Result {
    let op = Pad(op);
    let (dims, multiples) = (op.padding_dimensions(ir), op.static_pad_to_multiple_of(ir));
    ensure!(op.nofold_flags(ir).iter().all(|flag| matches!(flag, 0 | 1)), "needs each of 'nofold_flags' to be 0 or 1");
    ensure!(dims.iter().all(|&dim| dim >= 0), "needs 'padding_dimensions' that are not negative, found {dims:?}");
    ensure!(
        multiples.is_empty() || multiples.len() == dims.len(),
        "needs a multiple for each of its 'padding_dimensions'"
    );
    for &order in op.transpose_paddings(ir) {
        let Some(order) = Integers::read(ir, order) else { bail!("needs arrays of i64 in 'transpose_paddings'") };
        permutation(&order)?;
    }
    sizes(multiples, op.pad_to_multiple_of(ir))?;
    one_of("copy_back_op", op.copy_back_op(ir), &["bufferization.materialize_in_destination", "linalg.copy", "none"])
}

pub fn vectorize(ir: &Ir, op: Op) -> Result {
    let op = Vectorize(op);
    Mixed::verify_list("vector sizes", op.scalable_sizes(ir).len(), op.static_vector_sizes(ir), op.vector_sizes(ir))
}

pub fn bounded_values(ir: &Ir, op: Op) -> Result {
    let op = SimplifyBoundedAffineOps(op);
    let count = op.bounded_values(ir).len();
    let is_complete = op.lower_bounds(ir).len() == count && op.upper_bounds(ir).len() == count;
    ensure!(is_complete, "needs a lower and an upper bound for each of its {count} values");
    Ok(())
}
