//! Source files, which a context keeps so that diagnostics can quote them.

use std::sync::OnceLock;

use crate::entity::entity;
use crate::{Context, Entity, Location, Name, SharedText};

entity! {
    /// A file that was added to a context.
    SourceId
}

pub(crate) struct Source {
    pub name: Name,
    shared: SharedText,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn text(&self) -> &str {
        (*self.shared).as_ref()
    }

    fn line_starts(&self) -> &[usize] {
        let after_newlines = || memchr::memchr_iter(b'\n', self.text().as_bytes()).map(|at| at + 1);
        let first = if self.text().starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        self.line_starts.get_or_init(|| std::iter::once(first).chain(after_newlines()).collect())
    }

    /// Both count from 1; columns count bytes.
    pub fn line_and_column(&self, offset: usize) -> (u32, u32) {
        let line = self.line_starts().partition_point(|&start| start <= offset).max(1);
        (line as u32, offset.saturating_sub(self.line_starts()[line - 1]) as u32 + 1)
    }

    pub fn line(&self, line: u32) -> Option<&str> {
        let start = *self.line_starts().get((line as usize).checked_sub(1)?)?;
        Some(self.text()[start..].lines().next().unwrap_or_default())
    }
}

impl Context {
    /// Keeps a file's text for parsing and for diagnostics.
    pub fn add_source(&self, name: &str, text: String) -> SourceId {
        self.add_shared_source(name, std::sync::Arc::new(text))
    }

    /// Like [`Context::add_source`], for text that something else owns, such as a mapped file.
    pub fn add_shared_source(&self, name: &str, text: SharedText) -> SourceId {
        SourceId::at(self.sources.push(Source { name: self.name(name), shared: text, line_starts: OnceLock::new() }))
    }
}

impl SourceId {
    /// The file's name.
    pub fn name(self, ctx: &Context) -> Name {
        ctx.sources[self.index()].name
    }

    /// The file's text.
    pub fn text(self, ctx: &Context) -> &str {
        ctx.sources[self.index()].text()
    }

    pub(crate) fn shared_text(self, ctx: &Context) -> SharedText {
        ctx.sources[self.index()].shared.clone()
    }

    /// The place `offset` bytes into the file.
    pub fn location(self, offset: usize) -> Location {
        Location::in_source(self.index(), offset)
    }
}
