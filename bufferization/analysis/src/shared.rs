//! Writes to a parallel loop's shared output that the loop's result must not show.
//!
//! The result is the init with the parts that the terminator inserts. So an iteration may work in place only inside
//! such a part, which the insertion overwrites anyway:
//!
//! ```mlir
//! %r = scf.forall (%i) in (4) shared_outs(%out = %t) {
//!   %row = tensor.extract_slice %out[%i, 0] [1, 8] [1, 1]
//!   %scratch = linalg.fill outs(%row)    // Needs a buffer of its own: %r keeps the rest of the row.
//!   %sum = linalg.reduce ins(%scratch)
//!   scf.forall.in_parallel { tensor.parallel_insert_slice %sum into %out[%i, 0] [1, 1] [1, 1] }
//! }
//! ```

use purlin_interfaces::{CompareSlices, Subset};
use purlin_ir::{Ir, Limit, Traits};
use rustc_hash::FxHashMap;

use crate::graph::{Graph, Operand, OperandId, TensorId};
use crate::place::{Overlap, Place};

/// The insertions into one shared output that are searched for one that overwrites a part. Past it, a write to that part gets a new buffer.
const SEARCHED_INSERTIONS: Limit = Limit::new("searched-insertions", 64);

/// Each write that would show in a result if it were in place, with the init whose contents it would spoil.
pub(crate) fn uninserted_writes(
    ir: &Ir,
    graph: &mut Graph,
    slices: &mut dyn CompareSlices,
) -> FxHashMap<OperandId, OperandId> {
    let mut insertions = shared_outputs(ir, graph);
    let mut found = FxHashMap::default();
    if insertions.is_empty() {
        return found;
    }
    for operand in graph.operands.iter().filter(|operand| operand.role.writes && operand.role.must_be_in_place) {
        if replaces_all(ir, graph, operand) {
            insertions.remove(&operand.tensor);
        }
        insertions.entry(operand.tensor).and_modify(|parts| parts.push(operand.touched));
    }
    // The tensors that may hold an element which no insertion overwrites, each with its shared output.
    let mut exposed: FxHashMap<TensorId, TensorId> = insertions.keys().map(|&output| (output, output)).collect();
    let mut has_followed_back_edge = true;
    while std::mem::take(&mut has_followed_back_edge) {
        for id in graph.operands.ids() {
            let Some(&output) = exposed.get(&graph.operands[id].tensor) else { continue };
            let written = written_place(ir, graph, id);
            let mut is_overwritten = |place: Place| {
                SEARCHED_INSERTIONS.take(insertions[&output].iter()).any(|&part| {
                    matches!(graph.places.overlap(ir, place, part, Some(&mut *slices)), Overlap::Same | Overlap::Inside)
                })
            };
            let operand = &graph.operands[id];
            if operand.role.writes && !operand.role.must_be_in_place && !is_overwritten(written) {
                found.insert(id, graph.tensors[output].carried_from[0]);
                continue;
            }
            for &alias in operand.aliases.iter().filter(|&&alias| !is_overwritten(graph.tensors[alias].place)) {
                let is_new = exposed.insert(alias, output).is_none();
                has_followed_back_edge |= is_new && graph.tensors[alias].defined < operand.position;
            }
        }
    }
    found
}

/// Whether an insertion's source is an update of all of its destination, and so fills it, whatever the sizes are.
fn replaces_all(ir: &Ir, graph: &Graph, insertion: &Operand) -> bool {
    let (op, whole) = (insertion.at.user(ir), graph.tensors[insertion.tensor].place);
    let source = insertion.role.replacement.and_then(|source| graph.ids.get(&source));
    source.is_some_and(|&source| graph.places.overlap(ir, graph.tensors[source].place, whole, None) == Overlap::Same)
        && op.model::<dyn Subset>(ir).and_then(|subset| subset.slice(ir, op)).is_some_and(|part| !part.may_repeat(ir))
}

/// The arguments of parallel regions that take over the buffer of an init, each with an empty list.
fn shared_outputs(ir: &Ir, graph: &Graph) -> FxHashMap<TensorId, Vec<Place>> {
    let carried = graph.tensors.entries().filter(|(_, tensor)| !tensor.carried_from.is_empty());
    let shared = carried.filter(|(_, tensor)| {
        let around = tensor.value.argument_of(ir).and_then(|block| block.parent_op(ir));
        around.is_some_and(|op| op.has(ir, Traits::PARALLEL_REGION))
    });
    shared.map(|(id, _)| (id, Vec::new())).collect()
}

/// What an operand's op changes of it, which for a write of a vector is less than its role tells.
fn written_place(ir: &Ir, graph: &mut Graph, id: OperandId) -> Place {
    let operand = &graph.operands[id];
    let (op, whole) = (operand.at.user(ir), operand.touched);
    let subset = op.model::<dyn Subset>(ir).filter(|_| operand.role.writes && !operand.replaces);
    match subset.and_then(|subset| subset.slice(ir, op)) {
        Some(part) => graph.places.slice(ir, whole, &part, operand.at.value(ir).ty(ir)),
        None => whole,
    }
}
