//! The text that a [`Printer`] builds, and its smallest pieces.

use std::sync::Arc;
use std::{fmt, io};

use super::BuiltinState;
use super::aliases::Aliased;
use crate::text::lexer::is_word;
use crate::{Blob, Context, Name};

/// How IR is printed. The fields are `mlir-opt`'s `--mlir-print-*` flags.
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    /// Print every op in the generic form.
    pub generic: bool,
    /// Print no aliases and no resources, so that the text of an op stands alone.
    pub local_scope: bool,
    /// Print locations.
    pub debug_info: bool,
    /// Leave out the data of constants that have more elements than this.
    pub elide_elements_above: Option<u64>,
}

/// Printed text. Large constants stay shared bytes until the text is written, so printing never holds their digits.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub(crate) plain: String,
    /// What is not copied until the text is written, each with its offset in `plain`.
    pub(super) shared: Vec<(usize, Shared)>,
    /// In the text of a run of ops: where the name of each alias belongs, once it has its number.
    pub(super) holes: Vec<(usize, Aliased)>,
}

#[derive(Clone, Debug)]
pub(super) enum Shared {
    /// Bytes to spell in hexadecimal.
    Hex(Blob),
    /// Ops that another printer has printed.
    Text(Arc<String>),
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Eq for Text {}

impl Text {
    /// Adds `other` at the end.
    pub fn append(&mut self, other: Text) {
        self.shared.extend(other.shared.into_iter().map(|(at, shared)| (at + self.plain.len(), shared)));
        self.plain += &other.plain;
    }

    /// Adds `other` at the start, in place.
    pub(crate) fn prepend(&mut self, other: Text) {
        self.shared.iter_mut().for_each(|(at, _)| *at += other.plain.len());
        self.shared.splice(..0, other.shared);
        self.plain.insert_str(0, &other.plain);
    }

    /// Writes the text in a few large pieces.
    pub fn write_to(&self, out: &mut impl io::Write) -> io::Result<()> {
        self.pieces(|piece| out.write_all(piece.as_bytes()))
    }

    fn pieces<E>(&self, mut write: impl FnMut(&str) -> Result<(), E>) -> Result<(), E> {
        let mut written = 0;
        for (at, shared) in &self.shared {
            write(&self.plain[written..*at])?;
            match shared {
                Shared::Hex(blob) => blob.spell(&mut write)?,
                Shared::Text(text) => write(text)?,
            }
            written = *at;
        }
        write(&self.plain[written..])
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.pieces(|piece| f.write_str(piece))
    }
}

/// Prints types, attributes and the text around them. `write!` works on it, and cannot fail.
pub struct Printer<'a> {
    /// The context of what is printed.
    pub ctx: &'a Context,
    /// How to print.
    pub options: PrintOptions,
    pub(crate) out: Text,
    pub(crate) builtin: BuiltinState,
}

impl<'a> Printer<'a> {
    /// A printer with no text yet.
    pub fn new(ctx: &'a Context, options: PrintOptions) -> Self {
        Self { ctx, options, out: Text::default(), builtin: BuiltinState::default() }
    }

    /// What has been printed.
    pub fn into_text(self) -> Text {
        self.out
    }

    /// What `print` prints, with no aliases and with large constants left out: text for a message.
    pub fn to_text(ctx: &'a Context, print: impl FnOnce(&mut Self)) -> String {
        let mut printer =
            Self::new(ctx, PrintOptions { local_scope: true, elide_elements_above: Some(16), ..Default::default() });
        print(&mut printer);
        printer.out.to_string()
    }

    /// Prints text as it is.
    #[inline]
    pub fn write(&mut self, text: &str) {
        self.out.plain.push_str(text);
    }

    /// The target of `write!`.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments) {
        fmt::write(&mut self.out.plain, arguments).expect("a `Display` implementation failed");
    }

    /// Prints an integer in decimal.
    #[inline]
    pub fn integer(&mut self, value: impl itoa::Integer) {
        self.write(itoa::Buffer::new().format(value));
    }

    /// Prints bytes as upper-case hexadecimal digits.
    pub(super) fn hex(&mut self, blob: &Blob) {
        self.out.shared.push((self.out.plain.len(), Shared::Hex(blob.clone())));
    }

    /// Prints a string literal, with everything but printable ASCII escaped.
    pub fn string(&mut self, bytes: impl AsRef<[u8]>) {
        self.write("\"");
        for &byte in bytes.as_ref() {
            match byte {
                b'\\' => self.write("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.plain.push(byte.into()),
                _ => write!(self, "\\{byte:02X}"),
            }
        }
        self.write("\"");
    }

    /// Prints a name bare if it reads back as one word, and otherwise as a string.
    pub fn keyword_or_string(&mut self, text: &str) {
        if is_word(text) { self.write(text) } else { self.string(text) }
    }

    /// Prints `@name`.
    pub fn symbol_name(&mut self, name: Name) {
        self.write("@");
        self.keyword_or_string(name.as_str(self.ctx));
    }
}

/// Comma-separated lists, for both [`Printer`] and the printer of ops.
pub trait PrintLists<'a>: Sized {
    /// The printer of plain text.
    fn printer(&mut self) -> &mut Printer<'a>;

    /// Prints the items with `, ` between them.
    fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.printer().write(", ");
            }
            print(self, item);
        }
    }

    /// Prints `open`, the separated items, and `close`.
    fn delimited<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        close: &str,
        print: impl FnMut(&mut Self, T),
    ) {
        self.printer().write(open);
        self.separated(items, print);
        self.printer().write(close);
    }
}

impl<'a> PrintLists<'a> for Printer<'a> {
    fn printer(&mut self) -> &mut Printer<'a> {
        self
    }
}
