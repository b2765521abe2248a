//! Why a copy is there. The reason travels in the copy's location, so it survives every later pass.

use purlin_bufferization_ops::CloneBuffer;
use purlin_ir::{Attr, Diagnostic, Ir, Location, LocationData, Op, Rewriter, Severity};
use purlin_memref::CopyBuffer;

use crate::Conflict;

const MARK: &str = "purlin.copy";

fn marked(ir: &Ir, at: Location, because: &str, notes: &[(Location, &str)]) -> Location {
    let notes =
        notes.iter().map(|&(child, note)| Location::new(ir, LocationData::Named { name: ir.name(note), child }));
    let metadata = Some(Attr::dictionary(ir, [(ir.name(MARK), Attr::string(ir, because))]));
    Location::new(ir, LocationData::Fused { metadata, parts: [at].into_iter().chain(notes).collect() })
}

/// The location for the copy that a conflict forces at an op.
pub(crate) fn conflict_location(ir: &Ir, op: Op, conflict: Conflict) -> Location {
    let (because, notes) = conflict.reason(ir);
    marked(ir, op.location(ir), because, &notes)
}

/// Says why a copy was made, in words that follow "because".
pub fn give_reason(rw: &mut Rewriter, copy: Op, because: &str) {
    rw.set_location(copy, marked(rw, copy.location(rw), because, &[]));
}

/// A size for people to read.
pub(crate) fn bytes_in_words(bytes: u64) -> String {
    match bytes {
        ..1_000 => format!("{bytes} bytes"),
        1_000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.2} GB", bytes as f64 / 1e9),
    }
}

/// A remark for each copy in `root`, with its size, its reason and the places that force it.
pub fn explain_copies(ir: &Ir, root: Op) -> Vec<Diagnostic> {
    let copies = root.walk(ir).filter(|op| op.is::<CopyBuffer>(ir) || op.is::<CloneBuffer>(ir));
    copies.map(|copy| explain(ir, copy)).collect()
}

/// How often the loops around a copy repeat it, in words that follow its size.
fn repetition(ir: &Ir, copy: Op, bytes: Option<u64>) -> String {
    let regions = copy.ancestors(ir).filter_map(|inner| inner.parent_region(ir));
    let loops =
        regions.filter(|&region| purlin_interfaces::is_loop_body(ir, region)).filter_map(|body| body.parent_op(ir));
    let trips = |outer: Op| outer.model::<dyn purlin_interfaces::LoopLike>(ir)?.trip_count(ir, outer);
    match (loops.map(trips).try_fold(1u64, |all, trips| Some(all.saturating_mul(trips?))), bytes) {
        (Some(1), _) => String::new(),
        (Some(times), Some(bytes)) => {
            format!(" {times} times, {} in all,", bytes_in_words(bytes.saturating_mul(times)))
        }
        (Some(times), None) => format!(" {times} times"),
        (None, _) => " in each iteration of a loop".to_owned(),
    }
}

/// Why a value that is copied to its place was not computed there, as far as the buffer that it is in shows.
fn why_elsewhere(ir: &Ir, copy: Op) -> (Location, &'static str) {
    let source = purlin_dataflow::view_root(ir, copy.operand(ir, 0));
    let target = purlin_dataflow::view_root(ir, copy.operand(ir, copy.operands(ir).len() - 1));
    let is_after = |op: Op, other: Op| {
        other.parent_block(ir).and_then(|block| block.ancestor_of(ir, op)).is_some_and(|op| other.is_before(ir, op))
    };
    let Some(allocation) = source.defining_op(ir).filter(|_| purlin_dataflow::is_allocation(ir, source)) else {
        return (source.location(ir), "it is not computed here: it already has this buffer");
    };
    let is_read = |op: &Op| crate::lifecycle::only_freed_by(ir, *op).is_none();
    if let Some(later) = source.users(ir).filter(is_read).find(|&user| is_after(user, copy)) {
        return (later.location(ir), "it needs a buffer of its own for this later use");
    }
    match target.defining_op(ir) {
        Some(place) if is_after(place, allocation) => (place.location(ir), "its place exists only from here on"),
        _ if allocation.parent_block(ir) != copy.parent_block(ir) => {
            (source.location(ir), "it is computed in another block")
        }
        _ => (source.location(ir), "it is computed here, while its place is still in use or has another layout"),
    }
}

fn explain(ir: &Ir, copy: Op) -> Diagnostic {
    let tensor = purlin_memref::types::tensor_of(ir, copy.operand(ir, 0).ty(ir));
    let size = tensor.byte_size(ir).map_or("a size known only at run time".to_owned(), bytes_in_words);
    let message = format!("copies {size} ({}){}", tensor.display(ir), repetition(ir, copy, tensor.byte_size(ir)));
    let mut remark = Diagnostic::new(Severity::Remark, copy.location(ir), message);
    let LocationData::Fused { metadata: Some(metadata), parts } = copy.location(ir).data(ir) else { return remark };
    let Some(because) = metadata.get(ir, MARK).and_then(|because| because.as_str(ir)) else { return remark };
    remark.message += &format!(" because {because}");
    if because.contains("not computed") {
        let (location, note) = why_elsewhere(ir, copy);
        remark = remark.with_note(location, note);
    }
    parts.iter().skip(1).fold(remark, |remark, part| match part.data(ir) {
        LocationData::Named { name, child } => remark.with_note(child, name.as_str(ir)),
        _ => remark,
    })
}
