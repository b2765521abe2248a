//! The ops' verifiers.

use purlin_interfaces::Mixed;
use purlin_ir::affine::AffineMap;
use purlin_ir::{Caches, DYNAMIC, Ir, Op, Result, Type, Value, bail, ensure};

use crate::ops::*;
use crate::scope::is_loop_variable;
use crate::{Access, Role, Roles, scope_of};

fn input_count(wanted: usize, operands: &[Value]) -> Result {
    ensure!(wanted == operands.len(), "needs {wanted} dimension and symbol operands, found {}", operands.len());
    Ok(())
}

/// Checks that the first `num_dims` operands are valid dimensions, and the others valid symbols.
fn roles(ir: &Ir, op: Op, caches: &mut Caches, num_dims: usize, operands: &[Value]) -> Result {
    // Most maps take only loop variables, which are dimensions in any scope.
    if operands.len() <= num_dims && operands.iter().all(|&operand| is_loop_variable(ir, operand)) {
        return Ok(());
    }
    let (roles, scope) = (caches.get::<Roles>(), scope_of(ir, op));
    for (position, &operand) in operands.iter().enumerate() {
        let problem = match roles.verified_role(ir, operand, scope) {
            Role::Other if position < num_dims => "dimension, but it is not affine in loop variables and symbols",
            Role::Other | Role::Dim if position >= num_dims => "symbol, but it may change within its affine scope",
            _ => continue,
        };
        let error = op.error(ir, format!("uses map operand {position} as a {problem}"));
        return Err(error.with_note(operand.location(ir), "the operand is defined here"));
    }
    Ok(())
}

pub(crate) fn map_operands(ir: &Ir, op: Op, caches: &mut Caches, map: &AffineMap, operands: &[Value]) -> Result {
    input_count(map.num_inputs(), operands)?;
    roles(ir, op, caches, map.num_dims(), operands)
}

pub(crate) fn map_op(ir: &Ir, op: Op) -> Result {
    let results = MapOp(op).map(ir).num_results();
    ensure!(results == 1 || !op.is::<Apply>(ir), "needs a map with one result, found {results}");
    ensure!(results > 0, "needs a map with at least one result");
    input_count(MapOp(op).map(ir).num_inputs(), op.operands(ir))
}

/// An apply takes any index, except that it may not pass a loop variable off as a symbol.
pub(crate) fn apply_operands(ir: &Ir, op: Op, caches: &mut Caches) -> Result {
    let (roles, scope) = (caches.get::<Roles>(), scope_of(ir, op));
    let mut operands = op.operands(ir).iter().enumerate().skip(MapOp(op).map(ir).num_dims());
    match operands.find(|(_, operand)| roles.verified_role(ir, **operand, scope) == Role::Dim) {
        Some((position, _)) => bail!("uses operand {position} as a symbol, but it is a dimension"),
        None => Ok(()),
    }
}

pub(crate) fn for_loop(ir: &Ir, op: Op, caches: &mut Caches) -> Result {
    let view = For(op);
    for (map, operands) in
        [(view.lower_bound_map(ir), view.lower_operands(ir)), (view.upper_bound_map(ir), view.upper_operands(ir))]
    {
        ensure!(map.num_results() > 0, "needs bounds with at least one result");
        map_operands(ir, op, caches, map, operands)?;
    }
    ensure!(view.step(ir) > 0, "needs a positive step, found {}", view.step(ir));
    let (carried, arguments) = (op.result_types(ir), ir.types_of(view.region(ir).arguments(ir)));
    ensure!(ir.types_of(view.inits(ir)) == carried, "needs an initial value of the type of each result");
    ensure!(
        arguments.split_first() == Some((&Type::INDEX, &carried[..])),
        "needs a body that takes an index and its carried values"
    );
    Ok(())
}

pub(crate) fn conditional(ir: &Ir, op: Op, caches: &mut Caches) -> Result {
    let set = If(op).condition(ir);
    ensure!(
        op.results(ir).is_empty() || !If(op).else_region(ir).is_empty(ir),
        "needs an 'else' region, as it has results"
    );
    input_count(set.num_inputs(), op.operands(ir))?;
    roles(ir, op, caches, set.num_dims(), op.operands(ir))
}

pub(crate) fn parallel(ir: &Ir, op: Op, caches: &mut Caches) -> Result {
    let view = Parallel(op);
    let (variables, steps) = (view.region(ir).arguments(ir), view.steps(ir));
    let (loops, lower, upper) = (variables.len(), view.lower_bounds_map(ir), view.upper_bounds_map(ir));
    ensure!(variables.iter().all(|variable| variable.ty(ir) == Type::INDEX), "needs a body that takes indices");
    ensure!(
        steps.len() == loops && steps.iter().all(|&step| step > 0),
        "needs a positive step for each of its {loops} loops"
    );
    for (map, groups) in [(lower, view.lower_bounds_groups(ir)), (upper, view.upper_bounds_groups(ir))] {
        let covers = groups.iter().all(|&size| size > 0) && groups.iter().sum::<i64>() == map.num_results() as i64;
        ensure!(groups.len() == loops && covers, "needs a lower and an upper bound for each of its {loops} loops");
    }
    let (kinds, results) = (view.reductions(ir), op.result_types(ir));
    ensure!(
        kinds.len() == results.len(),
        "needs a reduction for each of its {} results, found {}",
        results.len(),
        kinds.len()
    );
    for (kind, ty) in kinds.into_iter().zip(results) {
        ensure!(kind.applies_to(ir, ty), "cannot reduce {} by '{}'", ty.display(ir), kind.keyword());
    }
    input_count(lower.num_inputs() + upper.num_inputs(), op.operands(ir))?;
    let (lower_operands, upper_operands) = op.operands(ir).split_at(lower.num_inputs());
    map_operands(ir, op, caches, lower, lower_operands)?;
    map_operands(ir, op, caches, upper, upper_operands)
}

pub(crate) fn yielded(ir: &Ir, op: Op) -> Result {
    let (wanted, found) =
        (op.parent_op(ir).map(|parent| parent.result_types(ir)).unwrap_or_default(), op.operand_types(ir));
    ensure!(
        wanted == found,
        "needs its parent's results, {}, found {}",
        ir.display_types(&wanted),
        ir.display_types(&found)
    );
    Ok(())
}

pub(crate) fn access(ir: &Ir, op: Op, caches: &mut Caches) -> Result {
    let (map, ty) = (Access(op).map(ir), Access(op).memref(ir).ty(ir));
    ensure!(
        map.num_results() == ty.rank(ir),
        "needs {} subscripts for {}, found {}",
        ty.rank(ir),
        ty.display(ir),
        map.num_results()
    );
    map_operands(ir, op, caches, map, Access(op).indices(ir))
}

fn basis(digits: usize, sizes: &[i64], operands: &[Value]) -> Result {
    let fits = digits > 0 && (sizes.len() == digits || sizes.len() + 1 == digits);
    ensure!(
        fits,
        "needs a basis size for each of its {digits} indices, or for all but the first, found {}",
        sizes.len()
    );
    Mixed::verify_list("basis sizes", sizes.len(), sizes, operands)
}

pub(crate) fn delinearize(ir: &Ir, op: Op) -> Result {
    let (view, sizes) = (DelinearizeIndex(op), DelinearizeIndex(op).static_basis(ir));
    ensure!(sizes.iter().all(|&size| size > 0 || size == DYNAMIC), "needs positive basis sizes");
    basis(view.multi_index(ir).len(), sizes, view.dynamic_basis(ir))
}

pub(crate) fn linearize(ir: &Ir, op: Op) -> Result {
    let view = LinearizeIndex(op);
    basis(view.multi_index(ir).len(), view.static_basis(ir), view.dynamic_basis(ir))
}

/// Checks that a vector access moves elements of its memref's type.
pub(crate) fn same_element(ir: &Ir, memref: purlin_ir::Type, vector: purlin_ir::Type) -> Result {
    let same = memref.element(ir) == vector.element(ir);
    ensure!(same, "needs one element type, found {} and {}", memref.display(ir), vector.display(ir));
    Ok(())
}
