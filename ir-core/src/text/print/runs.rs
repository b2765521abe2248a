//! Printing runs of a module's ops apart from each other, and joining their texts.

use std::sync::Arc;

use super::aliases::Alias;
use super::output::Shared;
use super::{Printer, Text};
use crate::Resource;

/// The text of some neighbouring ops, with holes for the aliases, whose numbers depend on all text before them.
pub(crate) struct PrintedRun {
    text: Text,
    aliases: Vec<Alias>,
    resources: Vec<Resource>,
}

impl Printer<'_> {
    /// Whether more than the numbers of aliases in the text depends on what is printed before it.
    pub(super) fn depends_on_earlier_text(&self) -> bool {
        self.builtin.aliases.has_skipped() || !self.builtin.distinct_numbers.is_empty()
    }

    pub(super) fn into_run(self) -> PrintedRun {
        let mut text = self.out;
        if text.holes.is_empty() && text.shared.is_empty() {
            text.plain.shrink_to_fit();
            text.shared.push((0, Shared::Text(Arc::new(std::mem::take(&mut text.plain)))));
        }
        PrintedRun { text, aliases: self.builtin.aliases.into_list(), resources: self.builtin.resources }
    }

    /// Prints what printing the run's ops here would.
    pub(super) fn splice(&mut self, run: &PrintedRun) {
        run.aliases.iter().for_each(|alias| self.adopt_alias(*alias));
        self.builtin.resources.extend(&run.resources);
        let (mut pieces, mut copied) = (run.text.shared.iter().peekable(), 0);
        let mut copy_to = |printer: &mut Self, end: usize| {
            while let Some((at, piece)) = pieces.next_if(|(at, _)| *at <= end) {
                printer.out.shared.push((printer.out.plain.len() + at - copied, piece.clone()));
            }
            printer.write(&run.text.plain[copied..end]);
            copied = end;
        };
        for &(at, alias) in &run.text.holes {
            copy_to(self, at);
            self.fill_hole(alias);
        }
        copy_to(self, run.text.plain.len());
    }
}
