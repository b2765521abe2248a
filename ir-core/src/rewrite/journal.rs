//! How listeners hear of changes: they read a journal, so no callback runs in the middle of a rewrite.

use crate::{Ir, Op, Rewriter, Value};

/// One change to the IR. By the time that it is read, the ops and values that it names may be erased.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// The op was created in a block, or moved to another place.
    Inserted(Op),
    /// The op's operands, successors, attributes, result types or regions changed.
    Modified(Op),
    /// [`Rewriter::replace_op`] replaced a result. The op's `Erased` follows those of all its results.
    Replaced {
        /// The op that is being replaced.
        op: Op,
        /// Its result.
        old: Value,
        /// What stands for that result now.
        new: Value,
    },
    /// The op was erased. Nested ops come before the op that held them.
    Erased(Op),
    /// The value lost a use.
    UseDropped(Value),
}

#[derive(Default)]
pub(crate) struct Journal {
    /// Kept only while someone listens.
    changes: Vec<Change>,
    /// How many changes came before `changes[0]`.
    dropped: usize,
    listeners: usize,
    revision: u64,
    pub blocks_removed: u64,
}

impl Journal {
    #[inline]
    pub fn record(&mut self, change: Change) {
        self.touch();
        if self.listeners > 0 {
            self.changes.push(change);
        }
    }

    #[inline]
    pub fn touch(&mut self) {
        self.revision += 1;
    }
}

/// A reader's position in the journal. Give it back to [`Rewriter::stop_listening`].
#[derive(Debug)]
#[must_use]
pub struct Listener {
    read: usize,
}

impl Rewriter<'_> {
    /// Starts to record changes for a new listener.
    pub fn listen(&mut self) -> Listener {
        let journal = &mut self.ir.journal;
        journal.listeners += 1;
        Listener { read: journal.dropped + journal.changes.len() }
    }

    /// The oldest change that the listener has not seen.
    #[inline]
    pub fn next_change(&mut self, listener: &mut Listener) -> Option<Change> {
        let journal = &mut self.ir.journal;
        let change = journal.changes.get(listener.read - journal.dropped).copied();
        if change.is_some() {
            listener.read += 1;
        } else if journal.listeners == 1 {
            journal.dropped = listener.read;
            journal.changes.clear();
        }
        change
    }

    /// Ends a listener.
    pub fn stop_listening(&mut self, _: Listener) {
        let journal = &mut self.ir.journal;
        journal.listeners -= 1;
        if journal.listeners == 0 {
            journal.changes.clear();
        }
    }
}

impl Ir {
    #[inline]
    pub(crate) fn note_modified(&mut self, op: Op) {
        self.journal.record(Change::Modified(op));
        self.outdate_analyses(Some(op));
    }

    /// A number that grows with every change, so that equal revisions mean equal IR.
    pub fn revision(&self) -> u64 {
        self.journal.revision
    }

    /// A number that grows when a block leaves its region, which no [`Change`] reports.
    pub fn block_revision(&self) -> u64 {
        self.journal.blocks_removed
    }
}
