//! The marks by which a named sequence says what it does to each argument.

use purlin_interfaces::{Function, Side};
use purlin_ir::{Attr, Diagnostic, Ir, Op, Rewriter, Severity, SymbolTables};

use crate::effects::consumers;
use crate::ops::NamedSequence;

/// The mark of an argument that a named sequence only reads.
pub(crate) const READONLY: &str = "transform.readonly";
/// The mark of an argument that a named sequence consumes.
pub(crate) const CONSUMED: &str = "transform.consumed";

/// Whether an argument of a named sequence has the attribute `mark`.
pub(crate) fn is_marked(ir: &Ir, sequence: Function, position: usize, mark: &str) -> bool {
    position < sequence.types(ir, Side::Arguments).len()
        && sequence.attrs(ir, Side::Arguments, position).get(ir, mark).is_some()
}

/// The named sequences in `root` that have a body.
fn definitions(ir: &Ir, root: Op) -> Vec<Function> {
    let sequences = root.walk(ir).filter(|op| op.is::<NamedSequence>(ir)).filter_map(|op| Function::of(ir, op));
    sequences.filter(|sequence| sequence.body(ir).is_some()).collect()
}

/// Marks each argument of each named sequence in `root` as its body treats it.
pub fn infer_effects(rw: &mut Rewriter, root: Op) {
    let mut symbols = SymbolTables::default();
    for sequence in definitions(rw, root) {
        let mut entries = sequence.entries(rw, Side::Arguments);
        for ((_, attrs), &argument) in entries.iter_mut().zip(sequence.arguments(rw)) {
            let mark = if consumers(rw, argument, &mut symbols).next().is_some() { CONSUMED } else { READONLY };
            let old = attrs.as_dictionary(rw).unwrap_or_default().iter().copied();
            let kept = old.filter(|(name, _)| ![CONSUMED, READONLY].contains(&name.as_str(rw)));
            *attrs = Attr::dictionary(rw, kept.chain([(rw.name(mark), Attr::UNIT)]));
        }
        sequence.set_entries(rw, Side::Arguments, &entries);
    }
}

/// A warning for each argument in `root` whose mark makes callers give up a handle that they could keep.
pub(crate) fn check_marks(ir: &Ir, root: Op) -> Vec<Diagnostic> {
    let (mut symbols, mut warnings) = (SymbolTables::default(), Vec::new());
    for sequence in definitions(ir, root) {
        for (position, &argument) in sequence.arguments(ir).iter().enumerate() {
            if is_marked(ir, sequence, position, CONSUMED) && consumers(ir, argument, &mut symbols).next().is_none() {
                let name = sequence.name(ir);
                let message = format!("argument {position} of @{name} is marked '{CONSUMED}', but no step consumes it");
                warnings.push(Diagnostic::new(Severity::Warning, sequence.op().location(ir), message));
            }
        }
    }
    warnings
}
