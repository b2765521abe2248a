//! The options of a pass, spelled `name=value other-name`.

use std::str::FromStr;

use super::PassDef;
use crate::{Diagnostic, Result, bail, did_you_mean, ensure};

/// One option that a pass takes.
#[derive(Debug)]
pub struct PassOption {
    /// The name before the `=`.
    pub name: &'static str,
    /// The value when the option is not given.
    pub default: &'static str,
    /// One line for `--help`.
    pub help: &'static str,
}

impl PassOption {
    /// An option with its default and its line of help.
    pub const fn new(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self { name, default, help }
    }
}

/// The options given to one pass. Asking for one that the pass does not declare panics.
#[derive(Clone, Debug)]
pub struct Options {
    def: &'static PassDef,
    given: Vec<(&'static str, String)>,
}

/// Splits at each `separator` that is outside brackets and quotes.
pub(super) fn split_outside_brackets(text: &str, separator: impl Fn(char) -> bool) -> Result<Vec<&str>> {
    let (mut parts, mut start, mut closers) = (Vec::new(), 0, Vec::new());
    for (at, c) in text.char_indices() {
        match c {
            _ if closers.last() == Some(&c) => _ = closers.pop(),
            _ if matches!(closers.last(), Some('"' | '\'')) => {}
            '"' | '\'' => closers.push(c),
            '(' => closers.push(')'),
            '{' => closers.push('}'),
            '[' => closers.push(']'),
            ')' | '}' | ']' => bail!("'{text}' has a '{c}' that closes nothing"),
            _ if closers.is_empty() && separator(c) => {
                parts.push(text[start..at].trim());
                start = at + c.len_utf8();
            }
            _ => {}
        }
    }
    ensure!(closers.is_empty(), "'{text}' lacks a closing {}", closers[closers.len() - 1]);
    parts.push(text[start..].trim());
    parts.retain(|part| !part.is_empty());
    Ok(parts)
}

fn unwrapped(value: &str) -> &str {
    let inside = |(open, close)| value.strip_prefix(open)?.strip_suffix(close);
    [('"', '"'), ('\'', '\''), ('{', '}')].into_iter().find_map(inside).unwrap_or(value)
}

impl Options {
    /// Reads `name=value other-name`, where a bare name means `true`. For a pass that takes a `file`, a text that
    /// does not start with `option=` is the file, whatever it holds.
    pub fn parse(def: &'static PassDef, text: &str) -> Result<Self> {
        let text = unwrapped(text.trim()).trim();
        let is_declared = |name: &str| def.options.iter().any(|option| option.name == name);
        if is_declared("file") && !text.is_empty() && !text.split_once('=').is_some_and(|(name, _)| is_declared(name)) {
            return Ok(Self { def, given: vec![("file", text.to_owned())] });
        }
        let mut given = Vec::new();
        for part in split_outside_brackets(text, char::is_whitespace)? {
            let (name, value) = part.split_once('=').unwrap_or((part, "true"));
            let Some(option) = def.options.iter().find(|option| option.name == name) else {
                bail!(
                    "'{}' has no option '{name}'{}",
                    def.name,
                    did_you_mean(name, def.options.iter().map(|o| o.name))
                );
            };
            given.push((option.name, unwrapped(value).to_owned()));
        }
        Ok(Self { def, given })
    }

    /// Whether the option was given.
    pub fn is_given(&self, name: &str) -> bool {
        self.given.iter().any(|(given, _)| *given == name)
    }

    /// The option's text.
    #[track_caller]
    pub fn text(&self, name: &str) -> &str {
        let declared =
            self.def.options.iter().find(|option| option.name == name).expect("the pass declares the option");
        self.given.iter().rfind(|(given, _)| *given == name).map_or(declared.default, |(_, value)| value)
    }

    fn invalid(&self, name: &str, wanted: &str, found: &str) -> Diagnostic {
        Diagnostic::unlocated(format!("option '{name}' of '{}' expects {wanted}, found '{found}'", self.def.name))
    }

    /// An option that is on or off.
    pub fn flag(&self, name: &str) -> Result<bool> {
        match self.text(name) {
            "true" | "True" | "TRUE" | "1" => Ok(true),
            "false" | "False" | "FALSE" | "0" => Ok(false),
            other => Err(self.invalid(name, "true or false", other)),
        }
    }

    /// A number.
    pub fn number<T: FromStr>(&self, name: &str) -> Result<T> {
        self.text(name).parse().map_err(|_| self.invalid(name, "a number in its range", self.text(name)))
    }

    /// Items with commas between them.
    pub fn list<T: FromStr>(&self, name: &str) -> Result<Vec<T>> {
        let items = split_outside_brackets(self.text(name), |c| c == ',')?.into_iter().map(unwrapped);
        items.map(|item| item.parse().map_err(|_| self.invalid(name, "a list of numbers in its range", item))).collect()
    }

    /// The value beside the keyword that was given.
    pub fn choice<T: Copy>(&self, name: &str, cases: &[(&str, T)]) -> Result<T> {
        let text = self.text(name);
        cases.iter().find(|(keyword, _)| *keyword == text).map(|(_, value)| *value).ok_or_else(|| {
            let keywords: Vec<_> = cases.iter().map(|(keyword, _)| *keyword).collect();
            self.invalid(name, &format!("one of {}", keywords.join(", ")), text)
        })
    }
}
