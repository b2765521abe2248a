//! The checks of single steps: their properties against their handles.

use purlin_interfaces::Mixed;
use purlin_ir::{DYNAMIC, Ir, Op, Result, Type, Value, bail, ensure};

use super::same_kinds;
use crate::PatternGroup;
use crate::handles::param_element;
use crate::ops::*;
use crate::syntax::param_operand;

pub fn positive(name: &str, value: i64) -> Result {
    ensure!(value > 0, "needs a positive '{name}', found {value}");
    Ok(())
}

/// Checks an op whose first property lists positions, beside `is_inverted` and `is_all`.
pub fn positions(ir: &Ir, op: Op) -> Result {
    let listed = op.properties(ir)[0].and_then(|listed| listed.as_int_array(ir)).unwrap_or_default();
    let [is_all, is_inverted] = ["is_all", "is_inverted"].map(|name| op.attr(ir, name).is_some());
    ensure!(is_all == listed.is_empty() && !(is_all && is_inverted), "needs either 'all' or some positions");
    ensure!((1..listed.len()).all(|at| !listed[..at].contains(&listed[at])), "lists a position twice");
    Ok(())
}

pub fn split_handle(ir: &Ir, op: Op) -> Result {
    let results = op.result_types(ir);
    let overflow = SplitHandle(op).overflow_result(ir);
    ensure!(
        overflow.is_none_or(|at| (0..results.len() as i64).contains(&at)),
        "has an 'overflow_result' that is no result"
    );
    same_kinds(ir, ("its results", &results), ("its operand", &vec![op.operand(ir, 0).ty(ir); results.len()]))
}

pub fn num_associations(ir: &Ir, op: Op) -> Result {
    let ty = op.result(ir, 0).ty(ir);
    ensure!(
        param_element(ir, ty).is_none_or(|element| element == Type::I64),
        "gives an i64, which a {} cannot hold",
        ty.display(ir)
    );
    Ok(())
}

pub fn apply_patterns(ir: &Ir, op: Op) -> Result {
    match op.region(ir, 0).ops(ir).find(|child| child.model::<dyn PatternGroup>(ir).is_none()) {
        Some(child) => bail!("can hold only ops that name patterns, found '{}'", child.name(ir)),
        None => Ok(()),
    }
}

pub fn pass_options(ir: &Ir, op: Op) -> Result {
    let op = ApplyRegisteredPass(op);
    let values = op.options(ir).as_dictionary(ir).unwrap_or_default().iter().map(|(_, value)| value);
    let items = values.flat_map(|value| value.as_array(ir).unwrap_or(std::slice::from_ref(value)));
    let mut used: Vec<_> = items.filter_map(|&item| param_operand(ir, item)).collect();
    used.sort_unstable();
    let count = op.dynamic_options(ir).len();
    ensure!(
        used.iter().copied().eq(0..count as i64),
        "needs options that use each of its {count} parameters once, found {used:?}"
    );
    Ok(())
}

/// Checks that the static entries of `order` could be part of a permutation.
pub fn permutation(order: &[i64]) -> Result {
    let is_fresh = |at: usize| (0..order.len() as i64).contains(&order[at]) && !order[..at].contains(&order[at]);
    ensure!((0..order.len()).all(|at| order[at] == DYNAMIC || is_fresh(at)), "needs a permutation, found {order:?}");
    Ok(())
}

fn loop_results(wanted: usize, found: &[Value]) -> Result {
    ensure!(wanted == found.len(), "makes {wanted} loops, but has {} results for them", found.len());
    Ok(())
}

pub fn tile_using_for(ir: &Ir, op: Op) -> Result {
    let (op, sizes) = (TileUsingFor(op), TileUsingFor(op).static_sizes(ir));
    Mixed::verify_list("tile sizes", op.scalable_sizes(ir).len(), sizes, op.dynamic_sizes(ir))?;
    loop_results(sizes.iter().filter(|&&size| size != 0).count(), op.loops(ir))
}

pub fn tile_using_forall(ir: &Ir, op: Op) -> Result {
    let op = TileUsingForall(op);
    let (threads, sizes) = (op.static_num_threads(ir), op.static_tile_sizes(ir));
    Mixed::verify_list("thread counts", threads.len(), threads, op.num_threads(ir))?;
    Mixed::verify_list("tile sizes", sizes.len(), sizes, op.tile_sizes(ir))?;
    let given = [
        [!threads.is_empty(), op.packed_num_threads(ir).is_some()],
        [!sizes.is_empty(), op.packed_tile_sizes(ir).is_some()],
    ];
    ensure!(given.as_flattened().contains(&true), "needs either 'num_threads' or 'tile_sizes'");
    ensure!(!given.contains(&[true; 2]), "needs its sizes either as a list or in one handle");
    Ok(())
}

pub fn fuse(ir: &Ir, op: Op) -> Result {
    let op = Fuse(op);
    let (sizes, order) = (op.static_tile_sizes(ir), op.static_tile_interchange(ir));
    Mixed::verify_list("tile sizes", sizes.len(), sizes, op.tile_sizes(ir))?;
    Mixed::verify_list("loop positions", order.len(), order, op.tile_interchange(ir))?;
    permutation(order)?;
    loop_results(if op.use_forall(ir) { 1 } else { sizes.iter().filter(|&&size| size != 0).count() }, op.loops(ir))
}

pub fn one_shot_bufferize(ir: &Ir, op: Op) -> Result {
    let op = OneShotBufferize(op);
    ensure!(
        ["memref.copy", "linalg.copy"].contains(&op.memcpy_op(ir)),
        "can copy only with 'memref.copy' or 'linalg.copy'"
    );
    let reports = op.print_conflicts(ir) || op.dump_alias_sets(ir);
    ensure!(!reports || op.test_analysis_only(ir), "needs 'test_analysis_only' to print conflicts or alias sets");
    Ok(())
}
