//! The options of a pass, spelled `name=value other-name`.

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

/// The options given to one pass.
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

    /// The options as the struct that declares them.
    pub fn read<T: PassOptions>(&self) -> Result<T> {
        T::read(self)
    }

    /// One option's value, or its default. [`PassOptions`] is the way to ask without spelling the name twice.
    pub fn get<T: OptionValue>(&self, name: &str) -> Result<T> {
        let pass = self.def.name;
        let Some(declared) = self.def.options.iter().find(|option| option.name == name) else {
            bail!("'{pass}' reads an option '{name}' that it does not declare");
        };
        let text = self.given.iter().rfind(|(given, _)| *given == name).map_or(declared.default, |(_, value)| value);
        T::parse(text).map_err(|wanted| {
            Diagnostic::unlocated(format!("option '{name}' of '{pass}' expects {wanted}, found '{text}'"))
        })
    }
}

/// The options that were given, as [`Options::parse`] reads them.
impl std::fmt::Display for Options {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        for (position, (name, value)) in self.given.iter().enumerate() {
            let (space, is_one_word) = (if position == 0 { "" } else { " " }, !value.contains(char::is_whitespace));
            if is_one_word { write!(f, "{space}{name}={value}")? } else { write!(f, "{space}{name}={{{value}}}")? }
        }
        Ok(())
    }
}

/// A struct with a field for each option of a pass. Derive it.
///
/// ```
/// use purlin_ir::pass::{PassDef, PassOptions, from_fn};
///
/// #[derive(PassOptions)]
/// struct UnrollOptions {
///     /// How many copies of the body to make.
///     #[option(default = "4")]
///     unroll_factor: u32,
///     /// Also unroll the outer loops.
///     #[option(name = "all")]
///     outer_loops: bool,
/// }
///
/// static UNROLL: PassDef = PassDef {
///     name: "unroll",
///     summary: "Unroll loops",
///     anchor: None,
///     options: UnrollOptions::DECLARED,
///     build: |_, options| {
///         let UnrollOptions { unroll_factor, outer_loops } = options.read()?;
///         from_fn(move |_rw, _root| Ok(_ = (unroll_factor, outer_loops)))
///     },
/// };
/// assert_eq!(UNROLL.options[0].name, "unroll-factor");
/// ```
pub trait PassOptions: Sized {
    /// The names, defaults and lines of help, for [`PassDef::options`].
    const DECLARED: &'static [PassOption];

    /// Reads each field.
    fn read(options: &Options) -> Result<Self>;
}

/// The type of an option. [`option_choices!`](crate::option_choices) makes an enum one.
pub trait OptionValue: Sized {
    /// The text that stands for an option that declares no default.
    const DEFAULT: &'static str = "";

    /// The value of a text, or else what was expected, such as "a number".
    fn parse(text: &str) -> Result<Self, String>;
}

impl OptionValue for bool {
    const DEFAULT: &'static str = "false";

    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "true" | "True" | "TRUE" | "1" => Ok(true),
            "false" | "False" | "FALSE" | "0" => Ok(false),
            _ => Err("true or false".to_owned()),
        }
    }
}

macro_rules! parsed_values {
    ($default:literal, $wanted:literal: $($ty:ty),*) => {$(
        impl OptionValue for $ty {
            const DEFAULT: &'static str = $default;

            fn parse(text: &str) -> Result<Self, String> {
                text.parse().map_err(|_| $wanted.to_owned())
            }
        }
    )*};
}

parsed_values!("0", "a number in its range": i32, i64, u32, u64, usize, f64);
parsed_values!("", "text": String, std::path::PathBuf);

/// `None` unless it is given.
impl<T: OptionValue> OptionValue for Option<T> {
    fn parse(text: &str) -> Result<Self, String> {
        if text.is_empty() { Ok(None) } else { T::parse(text).map(Some) }
    }
}

/// Items with commas between them.
impl<T: OptionValue> OptionValue for Vec<T> {
    fn parse(text: &str) -> Result<Self, String> {
        let items = split_outside_brackets(text, |c| c == ',').map_err(|_| "a list whose brackets match")?;
        let item = |item| T::parse(unwrapped(item)).map_err(|wanted| format!("a list in which each item is {wanted}"));
        items.into_iter().map(item).collect()
    }
}

/// Lets an enum be an option, with a keyword for each case: `option_choices!(Mode { "on" => On, "off" => Off })`.
/// The first is the default.
#[macro_export]
macro_rules! option_choices {
    ($ty:ty { $first:literal => $default:ident $(, $keyword:literal => $case:ident)* $(,)? }) => {
        impl $crate::pass::OptionValue for $ty {
            const DEFAULT: &'static str = $first;

            fn parse(text: &str) -> ::std::result::Result<Self, String> {
                match text {
                    $first => Ok(Self::$default),
                    $($keyword => Ok(Self::$case),)*
                    _ => Err(concat!("one of ", $first $(, ", ", $keyword)*).to_owned()),
                }
            }
        }
    };
}
