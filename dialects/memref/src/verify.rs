//! The ops' verifiers.

use purlin_interfaces::is_effect_free;
use purlin_ir::{Attr, AttrData, DYNAMIC, Ir, Op, Result, SymbolTables, Traits, Type, bail, ensure};
use purlin_shaped::sizes::{count_dynamic, spell};
use purlin_shaped::{conversion_types, slice_lists, verify};

use crate::ops::*;
use crate::types;

fn same_space(ir: &Ir, from: Type, to: Type) -> Result {
    let same = from.memory_space(ir) == to.memory_space(ir);
    ensure!(same, "needs one memory space, found {} and {}", from.display(ir), to.display(ir));
    Ok(())
}

fn identity_layouts(ir: &Ir, types: [Type; 2]) -> Result {
    match types.iter().find(|&&ty| !purlin_shaped::has_identity_layout(ir, ty)) {
        Some(ty) => bail!("needs the identity layout, found {}", ty.display(ir)),
        None => Ok(()),
    }
}

pub(crate) fn allocation(ir: &Ir, op: Op) -> Result {
    let op = Allocation(op);
    verify::dynamic_sizes(ir, op.memref(ir), op.dynamic_sizes(ir))?;
    let wanted = op.memref(ir).ty(ir).layout(ir).map_or(0, |layout| match layout.data(ir) {
        AttrData::AffineMap(map) => map.num_symbols(),
        AttrData::Strided { strides, offset } => count_dynamic(strides) + usize::from(*offset == DYNAMIC),
        _ => 0,
    });
    let found = op.symbol_operands(ir).len();
    ensure!(wanted == found, "needs {wanted} operands for the symbols of its layout, found {found}");
    Ok(())
}

pub(crate) fn alloca(ir: &Ir, op: Op) -> Result {
    let is_scoped = op.ancestors(ir).any(|op| op.has(ir, Traits::ALLOCATION_SCOPE));
    ensure!(is_scoped, "must be in an allocation scope, such as a function");
    allocation(ir, op)
}

pub(crate) fn realloc(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    identity_layouts(ir, [from, to])?;
    same_space(ir, from, to)?;
    verify::same_element(ir, from, to)?;
    verify::dynamic_sizes(ir, op.result(ir, 0), Realloc(op).size(ir).as_slice())
}

pub(crate) fn distinct_objects(ir: &Ir, op: Op) -> Result {
    ensure!(!op.operands(ir).is_empty(), "needs at least one operand");
    Ok(())
}

/// Checks an op whose operands from `MEMREF` on are a memref and its indices.
pub(crate) fn access<const MEMREF: usize>(ir: &Ir, op: Op) -> Result {
    verify::subscripts(ir, op.operand(ir, MEMREF), &op.operands(ir)[MEMREF + 1..])
}

pub(crate) fn copy(ir: &Ir, op: Op) -> Result {
    let [from, to] = [0, 1].map(|position| op.operand(ir, position).ty(ir));
    verify::same_element(ir, from, to)?;
    verify::compatible_shapes(ir, from, to)
}

pub(crate) fn atomic_rmw(ir: &Ir, op: Op) -> Result {
    let (kind, ty) = (AtomicRmw(op).kind(ir), op.result(ir, 0).ty(ir));
    ensure!(kind.applies_to(ir, ty), "cannot apply '{}' to {}", kind.keyword(), ty.display(ir));
    access::<1>(ir, op)
}

pub(crate) fn atomic_body(ir: &Ir, op: Op) -> Result {
    let (body, ty) = (op.region(ir, 0), op.result(ir, 0).ty(ir));
    ensure!(*ir.types_of(body.arguments(ir)) == [ty], "needs a body with one argument, of type {}", ty.display(ir));
    ensure!(body.ops(ir).last().is_some_and(|last| last.is::<AtomicYield>(ir)), "must end in 'memref.atomic_yield'");
    match body.walk(ir).find(|&nested| !is_effect_free(ir, nested)) {
        Some(nested) => Err(nested.error(ir, "has effects, which the body of an atomic update may not")),
        None => Ok(()),
    }
}

pub(crate) fn atomic_yield(ir: &Ir, op: Op) -> Result {
    let Some(parent) = op.parent_op(ir) else { return Ok(()) };
    verify::expected_type(ir, "an operand", parent.result(ir, 0).ty(ir), op.operand(ir, 0).ty(ir))
}

pub(crate) fn global(ir: &Ir, op: Op) -> Result {
    let op = Global(op);
    let ty = op.r#type(ir);
    ensure!(ty.is_memref(ir) && ty.has_static_shape(ir), "needs a memref of static shape, found {}", ty.display(ir));
    if let Some(found) = op.initial_value(ir).filter(|&value| value != Attr::UNIT).and_then(|value| value.ty(ir)) {
        verify::same_element(ir, ty, found)?;
        verify::compatible_shapes(ir, ty, found)?;
    }
    verify::alignment(op.alignment(ir))
}

pub(crate) fn get_global(ir: &Ir, op: Op, symbols: &mut SymbolTables) -> Result {
    let name = GetGlobal(op).name(ir);
    let Some(global) = symbols.lookup(ir, op, name).and_then(|symbol| symbol.cast::<Global>(ir)) else {
        bail!("refers to @{}, which is not a 'memref.global'", name.as_str(ir));
    };
    verify::expected_type(ir, "a result", global.r#type(ir), op.result(ir, 0).ty(ir))
}

pub(crate) fn cast(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    ensure!(types::are_cast_compatible(ir, from, to), "cannot cast {} to {}", from.display(ir), to.display(ir));
    Ok(())
}

pub(crate) fn memory_space_cast(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    let same = from.ranked_shape(ir) == to.ranked_shape(ir) && from.layout(ir) == to.layout(ir);
    ensure!(same, "may change only the memory space, found {} and {}", from.display(ir), to.display(ir));
    verify::same_element(ir, from, to)
}

pub(crate) fn reinterpret_cast(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    let lists = slice_lists(ir, op);
    verify::slice_lists(lists, 1, to.rank(ir))?;
    same_space(ir, from, to)?;
    verify::same_element(ir, from, to)?;
    let (strides, offset) = types::layout_of(ir, to);
    let typed = [("offset", &[offset][..]), ("size", to.shape(ir)), ("stride", &strides)];
    for ((what, typed), (given, _)) in typed.into_iter().zip(lists) {
        for (&typed, &given) in typed.iter().zip(given) {
            ensure!(
                typed == DYNAMIC || typed == given,
                "gives the {what} {}, but its result type has {typed}",
                spell(given)
            );
        }
    }
    Ok(())
}

pub(crate) fn subview(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    same_space(ir, from, to)?;
    verify::slice(ir, slice_lists(ir, op), from, to)?;
    let full = SubView(op).unreduced_type(ir);
    if types::layout_of(ir, full).1 != types::layout_of(ir, to).1 || types::dropped_dims(ir, full, to).is_none() {
        bail!("needs the layout of {}, perhaps without unit dimensions, found {}", full.display(ir), to.display(ir));
    }
    Ok(())
}

pub(crate) fn reshape(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    verify::same_element(ir, from, to)?;
    identity_layouts(ir, [from, to])?;
    verify::shape_operand(ir, op.operand(ir, 1).ty(ir), to)
}

pub(crate) fn expand_shape(ir: &Ir, op: Op) -> Result {
    let ((from, to), op) = (conversion_types(ir, op), ExpandShape(op));
    let groups = verify::reshape(ir, op.reassociation(ir), to, from)?;
    verify::expected_type(ir, "a result", types::expanded(ir, from, to.shape(ir), &groups), to)?;
    verify::output_shape(ir, to, op.static_output_shape(ir), op.output_shape(ir))
}

pub(crate) fn collapse_shape(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    let groups = verify::reshape(ir, CollapseShape(op).reassociation(ir), from, to)?;
    match types::collapsed(ir, from, &groups) {
        Some(expected) => verify::expected_type(ir, "a result", expected, to),
        None => bail!("merges dimensions of {} that are not contiguous", from.display(ir)),
    }
}

pub(crate) fn transpose(ir: &Ir, op: Op) -> Result {
    let ((from, to), map) = (conversion_types(ir, op), Transpose(op).permutation(ir));
    let Some(permutation) = map.dim_positions().filter(|_| map.is_permutation() && map.num_dims() == from.rank(ir))
    else {
        bail!("needs a permutation of {} dimensions, found {map}", from.rank(ir));
    };
    let (strides, offset) = types::layout_of(ir, to);
    let found = types::strided(ir, to, to.shape(ir), &strides, offset);
    verify::expected_type(ir, "a result", types::transposed(ir, from, &permutation), found)
}

pub(crate) fn view(ir: &Ir, op: Op) -> Result {
    let (from, to) = conversion_types(ir, op);
    identity_layouts(ir, [from, to])?;
    same_space(ir, from, to)?;
    verify::dynamic_sizes(ir, op.result(ir, 0), View(op).sizes(ir))
}
