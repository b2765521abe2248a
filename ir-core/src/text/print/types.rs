//! Printing types.

use super::aliases::{Aliased, Stem};
use super::attrs::TypeSuffix;
use super::{PrintLists, Printer};
use crate::{Attr, DYNAMIC, Signedness, Type, TypeData};

/// A tuple of more types than this gets an alias.
const LONGEST_PLAIN_TUPLE: usize = 16;

impl Printer<'_> {
    /// Prints a type.
    pub fn ty(&mut self, ty: Type) {
        if !self.builtin.named_types.is_empty() {
            return self.spell_type(ty);
        }
        if let Some((text, depth)) = self.builtin.type_texts.get(&ty) {
            self.builtin.aliases.depth = self.builtin.aliases.depth.max(*depth);
            return self.out.plain.push_str(text);
        }
        let is_long_tuple = matches!(ty.data(self.ctx), TypeData::Tuple(types) if types.len() > LONGEST_PLAIN_TUPLE);
        if is_long_tuple && self.alias(Aliased::Type(ty), Stem::Tuple) {
            return;
        }
        let (start, left_out) = (self.out.plain.len(), self.out.shared.len() + self.out.holes.len());
        let depth = self.measured(|printer| printer.spell_type(ty));
        if self.builtin.aliases.is_repeatable() && self.out.shared.len() + self.out.holes.len() == left_out {
            self.builtin.type_texts.insert(ty, (self.out.plain[start..].into(), depth));
        }
    }

    /// Prints types with commas between them.
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) {
        self.separated(types, Self::ty);
    }

    /// Prints ` -> results`, with parentheses unless there is one result that is not a function.
    pub fn arrow_types(&mut self, results: &[Type]) {
        self.write(" -> ");
        match results {
            [only] if only.as_function(self.ctx).is_none() => self.ty(*only),
            _ => self.delimited("(", results.iter().copied(), ")", Self::ty),
        }
    }

    /// Prints `(inputs) -> results`.
    pub fn function_type(&mut self, inputs: &[Type], results: &[Type]) {
        self.delimited("(", inputs.iter().copied(), ")", Self::ty);
        self.arrow_types(results);
    }

    /// Prints a size, stride or offset, which may be `?`.
    pub(super) fn static_or_dynamic(&mut self, value: i64) {
        if value == DYNAMIC { self.write("?") } else { self.integer(value) }
    }

    pub(super) fn spell_type(&mut self, ty: Type) {
        let ctx = self.ctx;
        match ty.data(ctx) {
            TypeData::Index => self.write("index"),
            TypeData::None => self.write("none"),
            TypeData::Float(format) => self.write(format.name()),
            TypeData::Integer { width, signedness } => {
                self.write(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.integer(*width);
            }
            TypeData::Complex(part) => self.delimited("complex<", [*part], ">", Self::ty),
            TypeData::Tuple(types) => self.delimited("tuple<", types.iter().copied(), ">", Self::ty),
            TypeData::Function { inputs, results } => self.function_type(inputs, results),
            TypeData::Vector { .. } => self.shaped_type("vector<", ty),
            TypeData::Tensor { .. } | TypeData::UnrankedTensor { .. } => self.shaped_type("tensor<", ty),
            TypeData::MemRef { .. } | TypeData::UnrankedMemRef { .. } => self.shaped_type("memref<", ty),
            TypeData::Dialect { def, params } => self.registered("!", def.name, |printer| (def.print)(printer, params)),
            TypeData::Opaque { dialect, body } => self.opaque("!", dialect.as_str(ctx), body.as_str(ctx)),
        }
    }

    fn shaped_type(&mut self, opening: &str, ty: Type) {
        let ctx = self.ctx;
        self.write(opening);
        if !ty.is_ranked(ctx) {
            self.write("*x");
        }
        for (dim, &size) in ty.shape(ctx).iter().enumerate() {
            match ty.scalable_dims(ctx).get(dim) {
                Some(true) => write!(self, "[{size}]"),
                _ => self.static_or_dynamic(size),
            }
            self.write("x");
        }
        self.ty(ty.element(ctx));
        self.type_parameter(ty.encoding(ctx), TypeSuffix::Always);
        self.type_parameter(ty.layout(ctx), TypeSuffix::Always);
        self.type_parameter(ty.memory_space(ctx), TypeSuffix::UnlessDefault);
        self.write(">");
    }

    fn type_parameter(&mut self, attr: Option<Attr>, suffix: TypeSuffix) {
        if let Some(attr) = attr {
            self.write(", ");
            self.attr_with_suffix(attr, suffix);
        }
    }

    /// Prints `!dialect.name<...>`, or `!dialect<name ...>` when `body` prints something not in angle brackets.
    pub(super) fn registered(&mut self, sigil: &str, name: &str, body: impl FnOnce(&mut Self)) {
        self.write(sigil);
        let start = self.out.plain.len();
        self.write(name);
        body(self);
        // The type of an attribute follows it, and is no part of its body.
        let is_short =
            |body: &str| has_short_form(body) || body.rsplit_once(" : ").is_some_and(|(body, _)| has_short_form(body));
        if let Some(dot) = name.find('.').filter(|dot| !is_short(&self.out.plain[start + dot + 1..])) {
            self.out.plain.replace_range(start + dot..=start + dot, "<");
            self.write(">");
        }
    }

    pub(super) fn opaque(&mut self, sigil: &str, dialect: &str, body: &str) {
        if has_short_form(body) {
            write!(self, "{sigil}{dialect}.{body}")
        } else {
            write!(self, "{sigil}{dialect}<{body}>")
        }
    }
}

/// Whether `body` is a name, or a name and then angle brackets.
fn has_short_form(body: &str) -> bool {
    let rest = body.trim_start_matches(|char: char| char.is_ascii_alphanumeric() || char == '.' || char == '_');
    body.starts_with(|char: char| char.is_ascii_alphabetic())
        && (rest.is_empty() || (rest.starts_with('<') && rest.ends_with('>')))
}
