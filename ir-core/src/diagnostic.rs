//! Located errors, warnings and remarks.

use std::fmt;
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
#[derive(Clone, Debug)]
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
    /// A location, and its text.
    place: Option<(Location, String)>,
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
            place: None,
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
        match self.location?.place_in_file(ctx)? {
            LocationData::File { file, line, column, .. } => Some((file, line, column)),
            _ => None,
        }
    }

    /// Works out the file, line and column, so that `Display` can show them with no context. Errors that parsing, the
    /// verifier, a pipeline or an op gives have had this done.
    pub fn resolved(mut self, ctx: &Context) -> Self {
        let place = self.position(ctx).map(|(file, line, column)| format!("{}:{line}:{column}", file.as_str(ctx)));
        self.place = self.location.zip(place);
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.place {
            Some((location, place)) if self.location == Some(*location) => write!(f, "{place}: {}", self.message),
            _ => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Diagnostic {}

/// "; did you mean 'x'?" for the candidate nearest to a mistyped name, or nothing if none is near.
pub fn did_you_mean<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let near = candidates.into_iter().filter(|name| name.len().abs_diff(typed.len()) <= name.len());
    match near.map(|name| (strsim::damerau_levenshtein(typed, name), name)).min() {
        Some((distance, name)) if distance <= typed.len().div_ceil(3) => format!("; did you mean '{name}'?"),
        _ => String::new(),
    }
}
