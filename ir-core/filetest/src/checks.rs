//! Matches `CHECK` comments against a text.

use std::collections::HashMap;
use std::ops::Range;

use regex_lite::Regex;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Anywhere,
    Next,
    Same,
    Not,
    Dag,
    Label,
}

#[derive(Clone, Copy)]
struct Check<'a> {
    kind: Kind,
    pattern: &'a str,
    line: usize,
}

/// Matches the `CHECK` comments of `test` against `output`. The error names the first that fails.
pub fn check_output(test: &str, output: &str) -> Result<(), String> {
    let checks = read_checks(test)?;
    let mut matcher = Matcher { output, position: 0, captures: HashMap::new(), forbidden: Vec::new() };
    let mut rest = &checks[..];
    while !rest.is_empty() {
        // The checks of one section may not stray past the next label, which is looked for first.
        let length = rest.iter().skip(1).position(|check| check.kind == Kind::Label).map_or(rest.len(), |at| at + 1);
        let (mut section, later) = rest.split_at(length);
        if section[0].kind == Kind::Label {
            matcher.run(&section[..1], output.len())?;
            section = &section[1..];
        }
        let end = match later.first() {
            Some(label) => matcher.expect(label, matcher.position..output.len())?.start,
            None => output.len(),
        };
        matcher.run(section, end)?;
        matcher.check_forbidden(end)?;
        rest = later;
    }
    Ok(())
}

fn read_checks(test: &str) -> Result<Vec<Check<'_>>, String> {
    let mut checks = Vec::new();
    for (line, text) in (1..).zip(test.lines()) {
        let Some((suffix, pattern)) = text.split_once("// CHECK").and_then(|(_, rest)| rest.split_once(':')) else {
            continue;
        };
        let count = suffix.strip_prefix("-COUNT-").and_then(|count| count.parse().ok());
        let kind = match suffix {
            "" => Kind::Anywhere,
            "-NEXT" => Kind::Next,
            "-SAME" => Kind::Same,
            "-NOT" => Kind::Not,
            "-DAG" => Kind::Dag,
            "-LABEL" => Kind::Label,
            _ if count.is_some() => Kind::Anywhere,
            _ => return Err(format!("line {line}: there is no directive CHECK{suffix}")),
        };
        if pattern.trim().is_empty() {
            return Err(format!("line {line}: the check is empty"));
        }
        checks.extend(std::iter::repeat_n(Check { kind, pattern: pattern.trim(), line }, count.unwrap_or(1)));
    }
    Ok(checks)
}

struct Matcher<'a> {
    output: &'a str,
    /// The end of the last match.
    position: usize,
    captures: HashMap<String, &'a str>,
    /// The `CHECK-NOT`s since the last match.
    forbidden: Vec<Check<'a>>,
}

impl<'a> Matcher<'a> {
    /// Matches checks in order, before `end`.
    fn run(&mut self, checks: &[Check<'a>], end: usize) -> Result<(), String> {
        for group in checks.chunk_by(|a, b| a.kind == Kind::Dag && b.kind == Kind::Dag) {
            let line_end = |from: usize| self.output[from..end].find('\n').map_or(end, |at| from + at);
            let found = match group[0].kind {
                Kind::Not => {
                    self.forbidden.push(group[0]);
                    continue;
                }
                Kind::Anywhere | Kind::Label => self.expect(&group[0], self.position..end)?,
                Kind::Same => self.expect(&group[0], self.position..line_end(self.position))?,
                Kind::Next => {
                    let start = end.min(line_end(self.position) + 1);
                    self.expect(&group[0], start..line_end(start))?
                }
                Kind::Dag => self.expect_in_any_order(group, end)?,
            };
            self.check_forbidden(found.start)?;
            self.position = found.end;
        }
        Ok(())
    }

    /// The range that covers a match for each check. No two matches overlap.
    fn expect_in_any_order(&mut self, group: &[Check], end: usize) -> Result<Range<usize>, String> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for check in group {
            let mut found = self.expect(check, self.position..end)?;
            while let Some(other) = taken.iter().find(|other| other.start < found.end && found.start < other.end) {
                found = self.expect(check, other.end..end)?;
            }
            taken.push(found);
        }
        Ok(taken.iter().fold(taken[0].clone(), |all, next| all.start.min(next.start)..all.end.max(next.end)))
    }

    fn check_forbidden(&mut self, end: usize) -> Result<(), String> {
        for check in std::mem::take(&mut self.forbidden) {
            if self.find(&check, self.position..end)?.is_some() {
                return Err(format!("line {}: found '{}', which CHECK-NOT forbids", check.line, check.pattern));
            }
        }
        Ok(())
    }

    fn expect(&mut self, check: &Check, range: Range<usize>) -> Result<Range<usize>, String> {
        let from = self.output[..range.start].matches('\n').count() + 1;
        let missing =
            || format!("line {}: did not find '{}' from line {from} of the output", check.line, check.pattern);
        self.find(check, range)?.ok_or_else(missing)
    }

    fn find(&mut self, check: &Check, range: Range<usize>) -> Result<Option<Range<usize>>, String> {
        let regex = self.compile(check.pattern).map_err(|problem| format!("line {}: {problem}", check.line))?;
        let Some(found) = regex.captures(&self.output[range.clone()]) else { return Ok(None) };
        for name in regex.capture_names().flatten() {
            self.captures.extend(found.name(name).map(|text| (name.to_owned(), text.as_str())));
        }
        Ok(found.get(0).map(|whole| range.start + whole.start()..range.start + whole.end()))
    }

    fn compile(&self, mut pattern: &str) -> Result<Regex, String> {
        let mut regex = String::from("(?m)");
        while let Some(next) = pattern.chars().next() {
            if let Some((inner, rest)) = pattern.strip_prefix("{{").and_then(|open| close(open, "}}")) {
                regex += &format!("(?:{inner})");
                pattern = rest;
            } else if let Some((name, definition, rest)) = variable(pattern) {
                regex += &match definition {
                    Some(inner) => format!("(?P<{name}>{inner})"),
                    None => {
                        regex_lite::escape(self.captures.get(name).ok_or(format!("no earlier check captures {name}"))?)
                    }
                };
                pattern = rest;
            } else if next.is_whitespace() {
                regex += "[ \\t]+";
                pattern = pattern.trim_start();
            } else {
                regex += &regex_lite::escape(&pattern[..next.len_utf8()]);
                pattern = &pattern[next.len_utf8()..];
            }
        }
        Regex::new(&regex).map_err(|error| format!("invalid regular expression: {error}"))
    }
}

/// The text before and after the first `closer` that is outside the brackets and braces of a regular expression.
fn close<'a>(text: &'a str, closer: &str) -> Option<(&'a str, &'a str)> {
    let (mut depth, mut is_escaped) = (0, false);
    for (at, c) in text.char_indices() {
        match c {
            _ if is_escaped => {}
            _ if depth == 0 && text[at..].starts_with(closer) => {
                return Some((&text[..at], &text[at + closer.len()..]));
            }
            '[' | '{' => depth += 1,
            ']' | '}' => depth -= 1,
            _ => {}
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    None
}

/// Splits `[[NAME]]` or `[[NAME:regex]]` off the front. Other double brackets, as in `[[0, 1], [2]]`, are plain text.
fn variable(pattern: &str) -> Option<(&str, Option<&str>, &str)> {
    let (inner, rest) = close(pattern.strip_prefix("[[")?, "]]")?;
    let (name, definition) = inner.split_once(':').map_or((inner, None), |(name, regex)| (name, Some(regex)));
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then_some((name, definition, rest))
}

#[cfg(test)]
mod tests {
    use super::check_output;

    const OUTPUT: &str = "f {\n  %1 = a [[0, 1]]\n  %2 = b %1\n}\ng {\n  %1 = c\n  %2 = c\n}\n";

    #[track_caller]
    fn check(directives: &[&str], problem: &str) {
        let test: String = directives.iter().map(|directive| format!("// CHECK{directive}\n")).collect();
        match check_output(&test, OUTPUT) {
            Ok(()) => assert_eq!(problem, ""),
            Err(found) => assert!(!problem.is_empty() && found.contains(problem), "{found}"),
        }
    }

    #[test]
    fn order_and_lines() {
        check(&[": = a", "-SAME: [[0,   1]]", "-NEXT: b"], "");
        check(&[": b", ": = a"], "line 2: did not find '= a'");
        check(&[": f", "-NEXT: b"], "did not find");
        check(&["-DAG: b", "-DAG: a", "-NEXT: }"], "");
        check(&["-DAG: a", "-DAG: a"], "did not find");
        check(&["-COUNT-2: c"], "");
        check(&["-COUNT-3: c"], "did not find");
    }

    #[test]
    fn labels_and_forbidden_text() {
        check(&["-LABEL: f", "-NOT: c", "-LABEL: g", ": c"], "");
        check(&["-LABEL: f", ": c", "-LABEL: g"], "line 2");
        check(&[": a", "-NOT: b", ": g"], "forbids");
        check(&[": g", "-NOT: c"], "forbids");
    }

    #[test]
    fn expressions_and_captures() {
        check(&[": %[[A:[0-9]+]] = {{[ab]{1}}}", ": b %[[A]]"], "");
        check(&[": [[A:%.]] = b", ": b [[A]]"], "did not find");
        check(&[": [[B]]"], "no earlier check captures B");
        check(&[": {{(}}"], "invalid regular expression");
        check(&["-ANY: a"], "there is no directive CHECK-ANY");
        check(&[":"], "empty");
    }
}
