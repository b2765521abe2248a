//! `--verify-diagnostics`: compares diagnostics with comments such as `// expected-error @+1 {{text}}`.

use std::ops::Range;

use purlin_ir::{Context, Diagnostic, Location, Result, SourceId};
use regex_lite::Regex;

struct Expectation {
    severity: String,
    /// `None` for a diagnostic with no place.
    line: Option<u32>,
    text: String,
    /// For `expected-error-re`.
    pattern: Option<Regex>,
    written_at: Location,
}

/// An error for each expectation that no diagnostic meets and, if `strict`, for each diagnostic that none expects.
pub fn check_expected_diagnostics(
    ctx: &Context,
    source: SourceId,
    part: Range<usize>,
    found: &[Diagnostic],
    strict: bool,
) -> Vec<Diagnostic> {
    let expected = match read(ctx, source, part) {
        Ok(expected) => expected,
        Err(error) => return vec![error],
    };
    let (mut errors, mut met) = (Vec::new(), vec![false; expected.len()]);
    for diagnostic in found.iter().flat_map(|diagnostic| std::iter::once(diagnostic).chain(&diagnostic.notes)) {
        let (severity, line) = (diagnostic.severity.to_string(), diagnostic.position(ctx).map(|(_, line, _)| line));
        let matching = expected.iter().zip(&mut met).filter(|(expectation, _)| {
            let says = |text| {
                expectation
                    .pattern
                    .as_ref()
                    .map_or_else(|| str::contains(text, &expectation.text), |re| re.is_match(text))
            };
            expectation.line == line && expectation.severity == severity && says(&diagnostic.message)
        });
        match matching.min_by_key(|(_, met)| **met) {
            Some((_, met)) => *met = true,
            // Notes are worded and placed freely, so a file need not list them.
            None if !strict || severity == "note" => {}
            None => {
                let message = format!("unexpected {severity}: {}", diagnostic.message);
                errors.push(Diagnostic::error(diagnostic.location.unwrap_or_default(), message));
            }
        }
    }
    for (unmet, _) in expected.iter().zip(met).filter(|(_, met)| !met) {
        errors.push(Diagnostic::error(
            unmet.written_at,
            format!("expected {} \"{}\" was not produced", unmet.severity, unmet.text),
        ));
    }
    errors
}

fn read(ctx: &Context, source: SourceId, part: Range<usize>) -> Result<Vec<Expectation>> {
    let syntax = r"expected-(error|warning|remark|note)(-re)? *(?:@([+-]\d+|above|below|unknown))? *\{\{(.*)\}\}\s*$";
    let (syntax, text) = (Regex::new(syntax).expect("a valid pattern"), source.text(ctx));
    let mut expected: Vec<Expectation> = Vec::new();
    // `@above` and `@below` mean the nearest line that is not an expectation itself.
    let (mut last_plain_line, mut waiting) = (None, Vec::<usize>::new());
    let (first_line, mut offset) = (text[..part.start].matches('\n').count() as u32 + 1, part.start);
    for (number, line) in (first_line..).zip(text[part].split_inclusive('\n')) {
        let start = offset;
        offset += line.len();
        let Some(parts) = line.contains("expected-").then(|| syntax.captures(line)).flatten() else {
            waiting.drain(..).for_each(|position| expected[position].line = Some(number));
            last_plain_line = Some(number);
            continue;
        };
        let written_at = source.location(start + parts.get(0).map_or(0, |whole| whole.start()));
        let line = match parts.get(3).map_or("+0", |place| place.as_str()) {
            "above" => last_plain_line,
            "unknown" => None,
            "below" => {
                waiting.push(expected.len());
                None
            }
            distance => distance.parse().ok().and_then(|distance| number.checked_add_signed(distance)),
        };
        let pattern = parts.get(2).map(|_| to_pattern(&parts[4])).transpose();
        let pattern =
            pattern.map_err(|error| Diagnostic::error(written_at, format!("invalid regular expression: {error}")))?;
        expected.push(Expectation {
            severity: parts[1].to_owned(),
            line,
            text: parts[4].to_owned(),
            pattern,
            written_at,
        });
    }
    Ok(expected)
}

/// Text between `{{` and `}}` is a regular expression, and the rest is literal.
fn to_pattern(text: &str) -> Result<Regex, regex_lite::Error> {
    let pieces = text.split("{{").map(|piece| match piece.split_once("}}") {
        Some((pattern, literal)) => format!("({pattern}){}", regex_lite::escape(literal)),
        None => regex_lite::escape(piece),
    });
    Regex::new(&pieces.collect::<String>())
}
