//! Located errors, warnings and remarks.

use std::fmt::{self, Write};
use std::ops::{Deref, DerefMut};

use crate::{Context, Location, LocationData, Name};

/// A result whose error is a located [`Diagnostic`].
pub type Result<T = (), E = Diagnostic> = std::result::Result<T, E>;

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The job failed.
    Error,
    /// The job went on, but the user should look.
    Warning,
    /// Information that the user asked for.
    Remark,
    /// Detail under another diagnostic.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["error", "warning", "remark", "note"][*self as usize])
    }
}

/// A message about a place in the IR. It is one pointer wide, which keeps `Result` cheap.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Diagnostic(Box<DiagnosticData>);

/// The parts of a [`Diagnostic`].
#[derive(Clone, Debug)]
pub struct DiagnosticData {
    /// How much it matters.
    pub severity: Severity,
    /// Where it applies. `None` leaves that to the parser, verifier or pass manager that called the failing code.
    pub location: Option<Location>,
    /// One line, with no full stop.
    pub message: String,
    /// Related places.
    pub notes: Vec<Diagnostic>,
}

impl Deref for Diagnostic {
    type Target = DiagnosticData;

    fn deref(&self) -> &DiagnosticData {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut DiagnosticData {
        &mut self.0
    }
}

/// Returns an error whose location the caller fills in: in a verifier or parser hook, that of the op.
#[macro_export]
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::Diagnostic::unlocated(format!($($message)+)))
    };
}

/// Does [`bail!`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            $crate::bail!($($message)+);
        }
    };
}

impl Diagnostic {
    /// A diagnostic of any severity.
    #[cold]
    pub fn new(severity: Severity, location: Location, message: impl Into<String>) -> Self {
        Self(Box::new(DiagnosticData {
            severity,
            location: Some(location),
            message: message.into(),
            notes: Vec::new(),
        }))
    }

    /// An error.
    pub fn error(location: Location, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, location, message)
    }

    /// An error whose location the caller fills in.
    #[cold]
    pub fn unlocated(message: impl Into<String>) -> Self {
        let mut error = Self::error(Location::UNKNOWN, message);
        error.location = None;
        error
    }

    /// Sets the location unless there is one.
    pub fn or_at(mut self, location: Location) -> Self {
        self.location.get_or_insert(location);
        self
    }

    /// Adds a note.
    pub fn with_note(mut self, location: Location, message: impl Into<String>) -> Self {
        self.notes.push(Self::new(Severity::Note, location, message));
        self
    }

    /// The file, line and column that the diagnostic is shown at.
    pub fn position(&self, ctx: &Context) -> Option<(Name, u32, u32)> {
        let mut pending = vec![self.location?];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(location) = pending.pop() {
            match location.data(ctx) {
                LocationData::File { file, line, column, .. } => return Some((file, line, column)),
                _ if !seen.insert(location) => {}
                LocationData::Named { child, .. } => pending.push(child),
                LocationData::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocationData::Fused { parts, .. } => pending.extend(parts.into_iter().rev()),
                LocationData::Unknown => {}
            }
        }
        None
    }

    /// `file:line:col: error: message`, the source line with a caret, and then the notes in the same form.
    pub fn render(&self, ctx: &Context, colour: bool) -> String {
        let paint =
            |code: &str, text: &str| if colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() };
        let position = self.position(ctx);
        let mut out = match position {
            Some((file, line, column)) => paint("1", &format!("{}:{line}:{column}: ", file.as_str(ctx))),
            None => String::new(),
        };
        let code = ["1;31", "1;35", "1;34", "1;36"][self.severity as usize];
        let message: String = self.message.chars().map(visible).collect();
        let _ = writeln!(out, "{} {}", paint(code, &format!("{}:", self.severity)), paint("1", &message));
        if let Some((file, line, column)) = position
            && let Some(text) =
                ctx.sources.iter().filter(|(_, source)| source.name == file).last().and_then(|(_, s)| s.line(line))
        {
            let (shown, indent) = excerpt(text, (column as usize).saturating_sub(1));
            let _ = writeln!(out, "{shown}\n{indent}{}", paint("1;32", "^"));
        }
        out.extend(self.notes.iter().map(|note| note.render(ctx, colour)));
        out
    }
}

/// Keeps control characters of the input away from the terminal.
fn visible(c: char) -> char {
    if c.is_control() && c != '\t' && c != '\n' { char::REPLACEMENT_CHARACTER } else { c }
}

/// The part of a line around a byte offset, and the blanks that put a caret under that byte.
fn excerpt(line: &str, offset: usize) -> (String, String) {
    const REACH: usize = 160;
    let offset = (0..=offset.min(line.len())).rev().find(|&at| line.is_char_boundary(at)).unwrap_or(0);
    let start = line[..offset].char_indices().rev().nth(REACH).map_or(0, |(at, _)| at);
    let end = line[offset..].char_indices().nth(REACH).map_or(line.len(), |(at, _)| offset + at);
    let before = format!("{}{}", if start > 0 { "..." } else { "" }, &line[start..offset]);
    let shown = format!("{before}{}{}", &line[offset..end], if end < line.len() { "..." } else { "" });
    (shown.chars().map(visible).collect(), before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect())
}

/// "; did you mean 'x'?" for the candidate nearest to a mistyped name, or nothing if none is near.
pub fn did_you_mean<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let near = candidates.into_iter().filter(|name| name.len().abs_diff(typed.len()) <= name.len());
    match near.map(|name| (strsim::damerau_levenshtein(typed, name), name)).min() {
        Some((distance, name)) if distance <= typed.len().div_ceil(3) => format!("; did you mean '{name}'?"),
        _ => String::new(),
    }
}
