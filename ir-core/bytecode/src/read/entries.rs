//! The tables of attributes and types, whose entries are decoded when they are first asked for.

use purlin_ir::text::{Parser, PrintOptions, Printer, Token};
use purlin_ir::{Attr, Context, Diagnostic, Location, MAX_NESTING, Resource, Result, SharedBytes, Type, bail, ensure};

use super::{Cursor, item};

#[derive(Clone, Copy)]
struct Entry<'a, T> {
    dialect: &'a str,
    bytes: Cursor<'a>,
    is_text: bool,
    decoded: Option<(T, Extent)>,
}

/// How deep an entry nests, and how many bytes it takes with each entry that it refers to spelled out.
#[derive(Clone, Copy, Default)]
struct Extent {
    height: usize,
    size: usize,
}

pub struct Entries<'a> {
    pub ctx: &'a Context,
    pub file: &'a SharedBytes,
    pub dialects: Vec<&'a str>,
    pub resources: Vec<Resource>,
    strings: Vec<&'a [u8]>,
    attrs: Vec<Entry<'a, Attr>>,
    types: Vec<Entry<'a, Type>>,
    /// How many entries are being decoded, each for the one before it.
    depth: usize,
    /// The extent of the parts read so far of the innermost of those.
    parts: Extent,
    /// How many more bytes may be copied or printed. Entries share parts, so that could be many times the file's size.
    budget: usize,
    most_size: usize,
}

impl<'a> Entries<'a> {
    pub fn new(ctx: &'a Context, file: &'a SharedBytes, strings: Vec<&'a [u8]>) -> Self {
        let most_size = purlin_ir::text::most_expanded_size((**file).as_ref().len());
        let (dialects, resources, attrs, types, parts) = Default::default();
        Self { ctx, file, dialects, resources, strings, attrs, types, depth: 0, parts, budget: most_size, most_size }
    }

    /// Finds where each entry lies.
    pub fn locate(&mut self, mut sizes: Cursor<'a>, mut data: Cursor<'a>) -> Result {
        let (attrs, types) = (sizes.count()?, sizes.count()?);
        self.attrs = self.locate_table(attrs, &mut sizes, &mut data)?;
        self.types = self.locate_table(types, &mut sizes, &mut data)?;
        Ok(())
    }

    fn locate_table<T>(
        &self,
        count: usize,
        sizes: &mut Cursor<'a>,
        data: &mut Cursor<'a>,
    ) -> Result<Vec<Entry<'a, T>>> {
        let mut table = Vec::with_capacity(count);
        while table.len() < count {
            let dialect = *item(&self.dialects, sizes.number()?, "dialect")?;
            for _ in 0..sizes.count()? {
                let (size, is_custom) = sizes.flagged()?;
                table.push(Entry { dialect, bytes: data.take(size)?, is_text: !is_custom, decoded: None });
            }
        }
        Ok(table)
    }

    pub fn spend(&mut self, bytes: usize) -> Result {
        ensure!(bytes <= self.budget, "spelled out, its shared parts take more than {} bytes", self.most_size);
        self.budget -= bytes;
        Ok(())
    }

    pub fn string(&mut self, index: u64) -> Result<&'a [u8]> {
        let string = *item(&self.strings, index, "string")?;
        self.parts.size += string.len();
        self.spend(string.len()).map(|()| string)
    }

    pub fn text(&mut self, index: u64) -> Result<&'a str> {
        str::from_utf8(self.string(index)?).or_else(|_| bail!("string {index} is a name, but is not UTF-8"))
    }

    /// Reads the number of an attribute.
    pub fn attr(&mut self, cursor: &mut Cursor) -> Result<Attr> {
        self.attr_at(cursor.number()?)
    }

    pub fn attr_at(&mut self, index: u64) -> Result<Attr> {
        self.resolve(
            |entries| &mut entries.attrs,
            index,
            "attribute",
            |entries, entry| match entry {
                Entry { is_text: true, mut bytes, .. } => entries.parse(bytes.terminated()?, |parser| parser.attr()),
                Entry { dialect: "builtin", mut bytes, .. } => entries.builtin_attr(&mut bytes),
                Entry { dialect, .. } => Err(own_encoding(dialect, "an attribute")),
            },
        )
    }

    /// Reads the number of a type.
    pub fn ty(&mut self, cursor: &mut Cursor) -> Result<Type> {
        self.type_at(cursor.number()?)
    }

    pub fn type_at(&mut self, index: u64) -> Result<Type> {
        self.resolve(
            |entries| &mut entries.types,
            index,
            "type",
            |entries, entry| match entry {
                Entry { is_text: true, mut bytes, .. } => entries.parse(bytes.terminated()?, |parser| parser.ty()),
                Entry { dialect: "builtin", mut bytes, .. } => entries.builtin_type(&mut bytes),
                Entry { dialect: "quant", mut bytes, .. } => entries.quantized_type(&mut bytes),
                Entry { dialect, .. } => Err(own_encoding(dialect, "a type")),
            },
        )
    }

    /// Reads the number of a location.
    pub fn location(&mut self, cursor: &mut Cursor) -> Result<Location> {
        Location::from_attr(self.ctx, self.attr(cursor)?)
            .map_or_else(|| bail!("it has another attribute for a location"), Ok)
    }

    fn resolve<T: Copy>(
        &mut self,
        table: for<'e> fn(&'e mut Self) -> &'e mut Vec<Entry<'a, T>>,
        index: u64,
        what: &str,
        decode: impl FnOnce(&mut Self, Entry<'a, T>) -> Result<T>,
    ) -> Result<T> {
        let entry = *item(table(self), index, what)?;
        let (value, extent) = match entry.decoded {
            Some(known) => known,
            None => {
                // An entry that refers to itself ends here too.
                ensure!(self.depth < MAX_NESTING, "{what} {index} nests more than {MAX_NESTING} levels deep");
                let outer = std::mem::replace(&mut self.parts, Extent { height: 0, size: entry.bytes.range().len() });
                self.depth += 1;
                let value = purlin_ir::with_stack(|| decode(self, entry))?;
                self.depth -= 1;
                let parts = std::mem::replace(&mut self.parts, outer);
                ensure!(parts.height < MAX_NESTING, "{what} {index} nests more than {MAX_NESTING} levels deep");
                ensure!(
                    parts.size <= self.most_size,
                    "spelled out, {what} {index} takes more than {} bytes",
                    self.most_size
                );
                *table(self)[index as usize].decoded.insert((value, Extent { height: parts.height + 1, ..parts }))
            }
        };
        self.parts =
            Extent { height: self.parts.height.max(extent.height), size: self.parts.size.saturating_add(extent.size) };
        Ok(value)
    }

    /// Reads all of a text.
    pub fn parse<T>(&self, text: &[u8], read: impl FnOnce(&mut Parser) -> Result<T>) -> Result<T> {
        let Ok(text) = str::from_utf8(text) else {
            bail!("it spells a type or an attribute in something other than UTF-8")
        };
        let mut parser = Parser::new(self.ctx, self.ctx.add_source("<bytecode>", text.to_owned()), 0..text.len());
        let value = read(&mut parser).and_then(|value| parser.expect(Token::End).map(|_| value));
        value.map_err(|error| Diagnostic::unlocated(&error.message))
    }

    /// Holds the entry that is being decoded to the rules of the text, by printing it and reading that.
    pub fn check<T>(
        &mut self,
        print: impl FnOnce(&mut Printer),
        read: impl FnOnce(&mut Parser) -> Result<T>,
    ) -> Result {
        self.spend(self.parts.size)?;
        let mut printer = Printer::new(self.ctx, PrintOptions { local_scope: true, ..PrintOptions::default() });
        print(&mut printer);
        self.parse(printer.into_text().to_string().as_bytes(), read).map(drop)
    }
}

pub fn own_encoding(dialect: &str, what: &str) -> Diagnostic {
    Diagnostic::unlocated(format!(
        "it has {what} in the '{dialect}' dialect's own encoding, which is not implemented here; \
         have its producer write text, with --mlir-print-op-generic"
    ))
}
