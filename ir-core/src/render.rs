//! Diagnostics as text for people.

use std::ops::Range;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Context, Diagnostic, Limit, Location, LocationData, Severity};

/// The calls that a diagnostic shows as "called from". Past it, the outer calls are left out.
const SHOWN_CALLS: Limit = Limit::new("shown-calls", 16);
/// How many bytes of a long line are shown on each side of the place.
const REACH: usize = 160;

impl Diagnostic {
    /// `file:line:col: error: message`, the source line with the place underlined, where inlined code was called from,
    /// and then the notes in the same form.
    pub fn render(&self, ctx: &Context, colour: bool) -> String {
        let (level, hue) = match self.severity {
            Severity::Error => (Level::ERROR, AnsiColor::Red),
            Severity::Warning => (Level::WARNING, AnsiColor::Magenta),
            Severity::Remark => (Level::INFO, AnsiColor::Blue),
            Severity::Note => (Level::NOTE, AnsiColor::Cyan),
        };
        let styles = [Style::new().bold(), hue.on_default().bold()];
        let [bold, tinted] = if colour { styles } else { Default::default() };
        // Tools match this line, so it has the form that compilers have always given it.
        let place = self.position(ctx).map(|(file, line, column)| format!("{}:{line}:{column}: ", file.as_str(ctx)));
        let (place, severity, message) = (visible(&place.unwrap_or_default()), self.severity, visible(&self.message));
        let mut out = format!("{bold}{place}{bold:#}{tinted}{severity}:{tinted:#} {bold}{message}{bold:#}\n");
        if let Some((line, text, range)) = self.location.and_then(|location| excerpt(ctx, location)) {
            let snippet = Snippet::source(&text).line_start(line).annotation(AnnotationKind::Primary.span(range));
            let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
            out += &renderer.term_width(4 * REACH).render(&[Group::with_level(level).element(snippet)]);
            out.push('\n');
        }
        let callers = self.location.map(|location| callers(ctx, location)).unwrap_or_default();
        out.extend(
            callers.into_iter().map(|at| Diagnostic::new(Severity::Note, at, "called from").render(ctx, colour)),
        );
        out.extend(self.notes.iter().map(|note| note.render(ctx, colour)));
        out
    }
}

/// The calls that inlined code came through, innermost first.
fn callers(ctx: &Context, location: Location) -> Vec<Location> {
    let (mut frames, mut pending) = (Vec::new(), vec![location]);
    while let Some(location) = pending.pop().filter(|_| SHOWN_CALLS.allows(frames.len())) {
        match location.data(ctx) {
            LocationData::CallSite { callee, caller } => pending.extend([caller, callee]),
            _ => frames.extend(location.place_in_file(ctx).map(|place| Location::new(ctx, place))),
        }
    }
    frames.into_iter().skip(1).collect()
}

/// Keeps control characters of the input away from the terminal.
fn visible(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\t' && c != '\n' { '?' } else { c }).collect()
}

/// The number of a location's line, the part of that line around it, and the bytes of that part to underline: the
/// location's own range if it has one, and else the token that starts there.
fn excerpt(ctx: &Context, location: Location) -> Option<(usize, String, Range<usize>)> {
    let LocationData::File { file, line, column, end_line, end_column } = location.place_in_file(ctx)? else {
        return None;
    };
    let text = ctx.sources.iter().filter(|(_, source)| source.name == file).last()?.1.line(line)?;
    let boundary = |at: usize| (0..=at.min(text.len())).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let start = boundary((column as usize).saturating_sub(1));
    let shown = boundary(start.saturating_sub(REACH))..boundary(start + REACH);
    let end = match (end_line, end_column) {
        _ if end_line > line => text.len(),
        _ if end_column > column => end_column as usize - 1,
        _ => crate::text::token_end(&text[..shown.end], start),
    };
    let ellipsis = |is_cut: bool| if is_cut { "..." } else { "" };
    let before = format!("{}{}", ellipsis(shown.start > 0), visible(&text[shown.start..start]));
    let (marked, after) = text[start..shown.end].split_at(boundary(end.clamp(start, shown.end)) - start);
    let (marked, after) = (visible(marked), visible(after));
    let range = before.len()..before.len() + marked.len();
    Some((line as usize, format!("{before}{marked}{after}{}", ellipsis(shown.end < text.len())), range))
}
