//! Compiles an assembly format string to a table of directives, with its spaces decided.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Ident, LitStr};

use crate::Core;
use crate::declaration::Declaration;

/// A variant of `purlin_ir::format::Slot`, with its number if it has one.
#[derive(Clone, Copy, PartialEq)]
pub struct Slot(pub &'static str, pub Option<usize>);

impl ToTokens for Slot {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (variant, number) =
            (format_ident!("{}", self.0), self.1.map(Literal::usize_unsuffixed).map(|number| quote!((#number))));
        tokens.extend(quote!(#Core::format::Slot::#variant #number));
    }
}

fn find<'a>(variant: &'static str, mut names: impl Iterator<Item = &'a Ident>, name: &str) -> Option<Slot> {
    names.position(|declared| declared == name).map(|position| Slot(variant, Some(position)))
}

/// The slot that holds the type of an operand, a result or a typed property.
pub fn type_slot(declaration: &Declaration, name: &str) -> Option<Slot> {
    find("OperandType", declaration.operands.iter().map(|operand| &operand.name), name)
        .or_else(|| find("ResultType", declaration.results.iter().map(|result| &result.name), name))
        .or_else(|| find("Property", declaration.body.properties.iter().map(|property| &property.name), name))
}

/// What a format spells.
pub struct Spelled {
    pub slots: Vec<Slot>,
    pub conditional: Vec<Slot>,
    pub custom: Vec<Slot>,
    pub has_attr_dict: bool,
}

/// The table, and what it spells.
pub fn compile(declaration: &Declaration, format: &LitStr) -> syn::Result<(TokenStream, Spelled)> {
    let text = format.value();
    let mut compiler = Compiler {
        declaration,
        rest: &text,
        latest_name: "",
        wants_space: true,
        after_punctuation: false,
        slots: Vec::new(),
        anchors: None,
        has_attr_dict: false,
        conditional: Vec::new(),
        custom: Vec::new(),
    };
    let table = compiler.sequence().and_then(|table| compiler.expect("").map(|()| table));
    let table =
        table.map_err(|message| syn::Error::new(format.span(), format!("{message} at \"{}\"", compiler.rest)))?;
    let Compiler { slots, conditional, custom, has_attr_dict, .. } = compiler;
    Ok((table, Spelled { slots, conditional, custom, has_attr_dict }))
}

type Result<T> = std::result::Result<T, String>;

struct Compiler<'a> {
    declaration: &'a Declaration,
    rest: &'a str,
    latest_name: &'a str,
    wants_space: bool,
    after_punctuation: bool,
    /// Every slot named so far.
    slots: Vec<Slot>,
    /// The slots of the element that carried the open group's `^`.
    anchors: Option<Vec<Slot>>,
    has_attr_dict: bool,
    /// The slots that are printed only when something else is there.
    conditional: Vec<Slot>,
    /// The slots that hand-written syntax gets, which may also get them again to read them.
    custom: Vec<Slot>,
}

pub const PUNCTUATION: [(&str, &str); 18] = [
    ("(", "LParen"),
    (")", "RParen"),
    ("[", "LBracket"),
    ("]", "RBracket"),
    ("{", "LBrace"),
    ("}", "RBrace"),
    ("<", "Less"),
    (">", "Greater"),
    (",", "Comma"),
    (":", "Colon"),
    ("=", "Equal"),
    ("->", "Arrow"),
    ("+", "Plus"),
    ("-", "Minus"),
    ("*", "Star"),
    ("?", "Question"),
    ("|", "Bar"),
    ("...", "Ellipsis"),
];

impl<'a> Compiler<'a> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// The empty text stands for the end.
    fn expect(&mut self, text: &str) -> Result<()> {
        let found = self.eat(text) && (!text.is_empty() || self.rest.is_empty());
        found.then_some(()).ok_or_else(|| format!("expected \"{text}\""))
    }

    fn take_until(&mut self, end: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(end).unwrap_or(self.rest.len()));
        taken
    }

    fn name(&mut self) -> &'a str {
        self.latest_name = self.take_until(|c| !c.is_alphanumeric() && c != '_');
        self.latest_name
    }

    fn sequence(&mut self) -> Result<TokenStream> {
        let mut steps = Vec::new();
        while self.eat("") && !self.rest.is_empty() && !self.rest.starts_with([')', '|']) {
            let first_slot = self.slots.len();
            self.element(&mut steps)?;
            if self.eat("^") {
                self.anchors = Some(self.slots[first_slot..].to_vec());
            }
        }
        let steps = steps.iter().map(|step| quote!(#Core::format::Directive::#step));
        Ok(quote!(&[#(#steps),*]))
    }

    fn element(&mut self, steps: &mut Vec<TokenStream>) -> Result<()> {
        if self.eat("`") {
            let text = self.take_until(|c| c == '`');
            self.literal(text, steps);
            return self.expect("`");
        }
        let step = if self.eat("attr-dict") {
            let keyword = self.eat("-with-keyword");
            (self.after_punctuation, self.has_attr_dict) = (false, true);
            quote!(AttrDict { keyword: #keyword })
        } else if self.eat("(") {
            let group = self.optional_group()?;
            quote!(Optional(#group))
        } else if self.eat("oilist(") {
            self.clauses()?
        } else {
            let (step, prints) = self.item()?;
            if prints && (self.wants_space || !self.after_punctuation) {
                steps.push(quote!(Space));
            }
            if prints {
                (self.wants_space, self.after_punctuation) = (true, false);
            }
            step
        };
        steps.push(step);
        Ok(())
    }

    /// Brackets and commas hug their neighbours; other literals stand apart.
    fn literal(&mut self, text: &str, steps: &mut Vec<TokenStream>) {
        if matches!(text, "" | " " | "\n" | "\\n") {
            steps.extend((!text.is_empty()).then(|| if text == " " { quote!(Space) } else { quote!(Newline) }));
            (self.wants_space, self.after_punctuation) = (false, true);
            return;
        }
        let hugging = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
        if self.wants_space && (text.len() > 1 || !hugging.contains(text)) {
            steps.push(quote!(Space));
        }
        let punctuation = PUNCTUATION.iter().find(|(spelling, _)| *spelling == text);
        let token = format_ident!("{}", punctuation.map_or("Word", |(_, token)| token));
        steps.push(quote!(Literal(#Core::text::Token::#token, #text)));
        (self.wants_space, self.after_punctuation) = (!["<", "(", "{", "["].contains(&text), punctuation.is_some());
    }

    /// A step that spells parts of the op, and whether it prints anything.
    fn item(&mut self) -> Result<(TokenStream, bool)> {
        if self.eat("custom<") {
            let path: syn::Path = syn::parse_str(self.take_until(|c| c == '>')).map_err(|error| error.to_string())?;
            self.expect(">(")?;
            let mut slots = Vec::new();
            while !self.eat(")") {
                slots.push(self.slot()?);
                self.eat(",");
            }
            self.custom.extend(&slots);
            return Ok((quote!(Custom(&#path, &[#(#slots),*])), true));
        }
        if self.eat("functional-type(") {
            let (inputs, _, results, _) = (self.typed()?, self.expect(",")?, self.typed()?, self.expect(")")?);
            return Ok((quote!(FunctionalType(#inputs, #results)), true));
        }
        let qualified = self.eat("qualified(");
        let slot = self.slot()?;
        if qualified {
            self.expect(")")?;
        }
        Ok(match slot {
            Slot("Property", Some(number)) if qualified => (quote!(Qualified(#number as u16)), true),
            Slot("Property", Some(number)) => {
                (quote!(Item(#slot)), !self.declaration.body.properties[number].is_unit())
            }
            _ => (quote!(Item(#slot)), true),
        })
    }

    fn slot(&mut self) -> Result<Slot> {
        if self.eat("type(") {
            return self.typed().and_then(|slot| self.expect(")").map(|()| slot));
        }
        let Declaration { operands, body, .. } = self.declaration;
        let slot = if self.eat("operands") {
            Some(Slot("Operands", None))
        } else {
            self.expect("$")?;
            let name = self.name();
            find("Operand", operands.iter().map(|operand| &operand.name), name)
                .or_else(|| find("Property", body.properties.iter().map(|property| &property.name), name))
                .or_else(|| find("Region", body.regions.iter().map(|region| &region.name), name))
                .or_else(|| find("Successor", body.successors.iter().map(|(name, _)| name), name))
        };
        self.note(slot)
    }

    /// The argument of `type(...)`.
    fn typed(&mut self) -> Result<Slot> {
        let slot = if self.eat("operands") {
            Some(Slot("OperandTypes", None))
        } else if self.eat("results") {
            Some(Slot("ResultTypes", None))
        } else {
            self.expect("$")?;
            type_slot(self.declaration, self.name())
        };
        self.note(slot)
    }

    fn note(&mut self, slot: Option<Slot>) -> Result<Slot> {
        self.slots.extend(slot);
        slot.ok_or_else(|| format!("the format names `{}`, which is not declared,", self.latest_name))
    }

    fn optional_group(&mut self) -> Result<TokenStream> {
        let (outer, first_slot) = (self.anchors.take(), self.slots.len());
        let (before, then) = ((self.wants_space, self.after_punctuation), self.sequence()?);
        let anchors = std::mem::replace(&mut self.anchors, outer).ok_or("the group's first part needs an anchor, ^")?;
        self.expect(")")?;
        let mut otherwise = quote!(&[]);
        if !self.eat(":") {
            self.conditional.extend(self.slots[first_slot..].iter().filter(|slot| !anchors.contains(slot)));
        } else {
            (self.wants_space, self.after_punctuation) = before;
            (_, otherwise, _) = (self.expect("(")?, self.sequence()?, self.expect(")")?);
        }
        self.expect("?")?;
        Ok(quote!(#Core::format::Group { anchors: &[#(#anchors),*], then: #then, otherwise: #otherwise }))
    }

    fn clauses(&mut self) -> Result<TokenStream> {
        let mut groups = Vec::new();
        while groups.is_empty() || self.eat("|") {
            let (first_slot, then) = (self.slots.len(), self.sequence()?);
            let anchors = &self.slots[first_slot..];
            groups.push(quote!(#Core::format::Group { anchors: &[#(#anchors),*], then: #then, otherwise: &[] }));
        }
        self.expect(")")?;
        Ok(quote!(Clauses(&[#(#groups),*])))
    }
}
