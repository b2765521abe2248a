//! Checks of the ops that touch memory, other than transfers.

use purlin_ir::{Ir, Op, Result, Type, Value, bail, ensure};
use purlin_shaped::verify::{alignment, expected_type, same_element, subscripts};

use crate::*;

/// `access` is the memref and its indices.
pub fn access(ir: &Ir, vector: Value, access: &[Value], bytes: Option<i64>) -> Result {
    let (vector, memref) = (vector.ty(ir), access[0].ty(ir));
    subscripts(ir, access[0], &access[1..])?;
    alignment(bytes)?;
    let is_one_element = vector.element_count(ir) == Some(1) && !is_scalable(ir, vector);
    let is_dense = is_one_element || memref.has_unit_inner_stride(ir);
    ensure!(is_dense, "needs an innermost stride of 1, found {}", memref.display(ir));
    if memref.element(ir) != vector && (memref.element(ir) != vector.element(ir) || memref.rank(ir) < vector.rank(ir)) {
        bail!("cannot find a {} in a {}", vector.display(ir), memref.display(ir));
    }
    Ok(())
}

pub fn lanes(ir: &Ir, op: Op) -> Result {
    let view = LaneAccess(op);
    let (base, vector, mask) = (view.base(ir).ty(ir), view.lanes(ir).ty(ir), view.mask(ir).ty(ir));
    ensure!(base.is_ranked(ir), "needs a ranked base, found {}", base.display(ir));
    subscripts(ir, view.base(ir), view.indices(ir))?;
    alignment(op.attr(ir, "alignment").and_then(|bytes| bytes.as_i64(ir)))?;
    same_element(ir, base, vector)?;
    ensure!(!view.is_packed(ir) || !is_scalable(ir, mask), "cannot have a scalable mask");
    for other in view.offsets(ir).map(|offsets| offsets.ty(ir)).into_iter().chain([mask]) {
        let agree = other.shape(ir) == vector.shape(ir);
        ensure!(agree, "needs {} to have the shape of {}", other.display(ir), vector.display(ir));
    }
    match op.results(ir) {
        [result] if view.is_write(ir) => expected_type(ir, "a result", base, result.ty(ir)),
        _ => Ok(()),
    }
}

pub fn type_cast(ir: &Ir, op: Op) -> Result {
    let (from, to) = purlin_shaped::conversion_types(ir, op);
    for ty in [from, to] {
        let starts_at_zero = ty.strides_and_offset(ir).is_some_and(|(_, offset)| offset == 0);
        let is_plain = ty.has_static_shape(ir) && ty.is_contiguous(ir) && starts_at_zero;
        ensure!(is_plain, "needs a static shape and the identity layout, found {}", ty.display(ir));
    }
    let flattened = |ty: Type| {
        let element = ty.element(ir);
        ([ty.shape(ir), element.shape(ir)].concat(), element.element(ir), ty.memory_space(ir))
    };
    ensure!(flattened(from) == flattened(to), "cannot view {} as {}", from.display(ir), to.display(ir));
    Ok(())
}

pub fn print(ir: &Ir, op: Op) -> Result {
    let view = Print(op);
    let is_alone = view.source(ir).is_none() && view.punctuation(ir) == Punctuation::Newline;
    ensure!(is_alone || view.string_literal(ir).is_none(), "cannot print a value or punctuation beside a string");
    Ok(())
}
