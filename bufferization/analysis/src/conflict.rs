//! Why an operand needs a new buffer, as data and in words.

use purlin_ir::{Diagnostic, Ir, Location, Use, Value};

/// Why an operand cannot be bufferized in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conflict {
    /// `write` would destroy contents that `read` needs later.
    ReadAfterWrite {
        /// The operand that is written.
        write: Use,
        /// The operand that is read.
        read: Use,
    },
    /// `write` would change a buffer that is not the function's to change.
    ReadOnly {
        /// The operand that is written.
        write: Use,
        /// The constant or argument.
        value: Value,
    },
    /// The operand would be a buffer from outside a loop that needs one of its own: to carry it to the next
    /// iteration, or to write to it in parallel.
    Shared {
        /// The yielded or written operand.
        needs_own: Use,
        /// A value that would share its buffer.
        value: Value,
    },
    /// The options ask for a new buffer before every write.
    Unanalysed,
}

impl Conflict {
    /// Words that can follow "because", and the places that they speak of.
    pub fn reason(self, ir: &Ir) -> (&'static str, Vec<(Location, &'static str)>) {
        let place = |operand: Use| operand.user(ir).location(ir);
        match self {
            Conflict::ReadAfterWrite { write, read } => (
                "its old contents are read after the write",
                vec![
                    (read.value(ir).location(ir), "the contents are defined here"),
                    (place(write), "this would overwrite them"),
                    (place(read), "and this reads them later"),
                ],
            ),
            Conflict::ReadOnly { write, value } => (
                "the buffer is read-only",
                vec![
                    (value.location(ir), "this constant or argument is not writable"),
                    (place(write), "this would write to it"),
                ],
            ),
            Conflict::Shared { needs_own, value } => (
                "a loop needs a buffer of its own",
                vec![
                    (value.location(ir), "this value would share the buffer"),
                    (place(needs_own), "this needs it alone"),
                ],
            ),
            Conflict::Unanalysed => ("the options ask for a copy before every write", Vec::new()),
        }
    }

    /// Adds the reason to an error.
    pub(crate) fn explain(self, ir: &Ir, mut error: Diagnostic) -> Diagnostic {
        let (because, notes) = self.reason(ir);
        error.message += &format!(", because {because}");
        notes.into_iter().fold(error, |error, (location, note)| error.with_note(location, note))
    }
}
