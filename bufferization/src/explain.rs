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

fn explain(ir: &Ir, copy: Op) -> Diagnostic {
    let tensor = purlin_memref::types::tensor_of(ir, copy.operand(ir, 0).ty(ir));
    let size = tensor.byte_size(ir).map_or("a size known only at run time".to_owned(), bytes_in_words);
    let mut remark =
        Diagnostic::new(Severity::Remark, copy.location(ir), format!("copies {size} ({})", tensor.display(ir)));
    let LocationData::Fused { metadata: Some(metadata), parts } = copy.location(ir).data(ir) else { return remark };
    let Some(because) = metadata.get(ir, MARK).and_then(|because| because.as_str(ir)) else { return remark };
    remark.message += &format!(" because {because}");
    parts.iter().skip(1).fold(remark, |remark, part| match part.data(ir) {
        LocationData::Named { name, child } => remark.with_note(child, name.as_str(ir)),
        _ => remark,
    })
}
