//! Reads the macro's input.

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Ident, LitStr, Path, Result, Token, braced, bracketed, parenthesized, token};

use crate::Core;

pub struct Declarations(pub Vec<Declaration>);

/// A family, or a single op, which is a family whose one member is its own view.
pub struct Declaration {
    pub docs: Vec<Attribute>,
    pub view: Ident,
    pub is_family: bool,
    pub operands: Vec<ValueDecl>,
    pub results: Vec<ValueDecl>,
    pub body: Body,
    pub members: Vec<Member>,
}

pub struct Member {
    pub docs: Vec<Attribute>,
    pub view: Ident,
    pub name: LitStr,
    pub body: Body,
}

#[derive(Default)]
pub struct Body {
    pub properties: Vec<PropertyDecl>,
    pub regions: Vec<RegionDecl>,
    pub successors: Vec<(Ident, Arity)>,
    pub traits: Vec<Ident>,
    pub format: Option<LitStr>,
    pub hooks: Vec<(Ident, TokenStream)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

pub struct ValueDecl {
    pub name: Ident,
    pub arity: Arity,
    pub constraint: Path,
    pub rule: Rule,
}

pub enum Rule {
    Free,
    Inferred,
    Derived(Path, Ident),
}

pub struct PropertyDecl {
    pub name: Ident,
    pub kind: Path,
    pub optional: bool,
    pub default: Option<TokenStream>,
}

pub struct RegionDecl {
    pub name: Ident,
    pub arity: Arity,
    pub blocks: Ident,
}

impl PropertyDecl {
    pub fn is_unit(&self) -> bool {
        self.kind.is_ident("Unit")
    }
}

impl Declaration {
    /// Whether the sizes of the operand groups need a property of their own.
    pub fn has_segments(&self) -> bool {
        self.operands.iter().filter(|operand| operand.arity != Arity::One).count() > 1
    }

    /// Whether builders leave the result types to inference.
    pub fn infers_results(&self) -> bool {
        !self.results.is_empty() && self.results.iter().all(|result| !matches!(result.rule, Rule::Free))
    }
}

impl Parse for Declarations {
    fn parse(input: ParseStream) -> Result<Self> {
        until_end(input, declaration).map(Self)
    }
}

pub fn until_end<T>(input: ParseStream, item: fn(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    std::iter::from_fn(|| (!input.is_empty()).then(|| item(input))).collect()
}

pub fn list<T>(input: ParseStream, item: fn(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    let items;
    parenthesized!(items in input);
    Ok(items.parse_terminated(item, Token![,])?.into_iter().collect())
}

/// The tokens before the next `end` that is outside all brackets.
pub fn tokens_until(input: ParseStream, end: impl syn::parse::Peek) -> Result<TokenStream> {
    std::iter::from_fn(|| (!input.is_empty() && !input.peek(end)).then(|| input.parse::<TokenTree>())).collect()
}

fn declaration(input: ParseStream) -> Result<Declaration> {
    let docs = input.call(Attribute::parse_outer)?;
    let keyword: Ident = input.parse()?;
    if keyword != "op" && keyword != "family" {
        return Err(Error::new(keyword.span(), "expected `op` or `family`"));
    }
    let view: Ident = input.parse()?;
    let name: Option<LitStr> = if keyword == "op" { Some(input.parse()?) } else { None };
    let operands = list(input, value)?;
    let results = if input.parse::<Option<Token![->]>>()?.is_some() { list(input, value)? } else { Vec::new() };
    let body = body(input)?;
    let members = match name {
        Some(name) => vec![Member { docs: docs.clone(), view: view.clone(), name, body: Body::default() }],
        None => {
            let members;
            braced!(members in input);
            until_end(&members, member)?
        }
    };
    Ok(Declaration { docs, view, is_family: keyword == "family", operands, results, body, members })
}

fn member(input: ParseStream) -> Result<Member> {
    let (docs, view, name) = (input.call(Attribute::parse_outer)?, input.parse()?, input.parse()?);
    let body = if input.parse::<Option<Token![;]>>()?.is_some() { Body::default() } else { body(input)? };
    if body.format.is_some() || body.properties.len() + body.regions.len() + body.successors.len() > 0 {
        return Err(Error::new_spanned(name, "a member can add only traits and hooks"));
    }
    Ok(Member { docs, view, name, body })
}

fn body(input: ParseStream) -> Result<Body> {
    let fields;
    braced!(fields in input);
    let mut body = Body::default();
    while !fields.is_empty() {
        let key: Ident = fields.parse()?;
        fields.parse::<Token![:]>()?;
        match key.to_string().as_str() {
            "properties" => body.properties = list(&fields, property)?,
            "regions" => body.regions = list(&fields, region)?,
            "successors" => body.successors = list(&fields, |input| with_arity(input, Ident::parse))?,
            "format" => body.format = Some(fields.parse()?),
            "traits" => {
                body.traits.extend(syn::punctuated::Punctuated::<Ident, Token![|]>::parse_separated_nonempty(&fields)?)
            }
            _ => body.hooks.push((key, tokens_until(&fields, Token![;])?)),
        }
        fields.parse::<Token![;]>()?;
    }
    Ok(body)
}

/// `item`, `item?` or `[item]`.
fn with_arity<T>(input: ParseStream, item: fn(ParseStream) -> Result<T>) -> Result<(T, Arity)> {
    if input.peek(token::Bracket) {
        let inner;
        bracketed!(inner in input);
        return Ok((item(&inner)?, Arity::Variadic));
    }
    let item = item(input)?;
    Ok((item, if input.parse::<Option<Token![?]>>()?.is_some() { Arity::Optional } else { Arity::One }))
}

fn label(input: ParseStream) -> Result<Ident> {
    let name = Ident::parse_any(input)?.unraw();
    input.parse::<Token![:]>()?;
    Ok(name)
}

fn value(input: ParseStream) -> Result<ValueDecl> {
    let name = label(input)?;
    let (constraint, arity) = with_arity(input, Path::parse_mod_style)?;
    let rule = if input.parse::<Option<Token![=]>>()?.is_none() {
        Rule::Free
    } else if input.parse::<Option<Token![_]>>()?.is_some() {
        Rule::Inferred
    } else {
        let (function, source);
        function = Path::parse_mod_style(input)?;
        parenthesized!(source in input);
        Rule::Derived(function, Ident::parse_any(&source)?.unraw())
    };
    Ok(ValueDecl { name, arity, constraint, rule })
}

pub fn property(input: ParseStream) -> Result<PropertyDecl> {
    let name = label(input)?;
    let (kind, arity) = with_arity(input, Path::parse_mod_style)?;
    let default = input.parse::<Option<Token![=]>>()?.map(|_| tokens_until(input, Token![,])).transpose()?;
    Ok(PropertyDecl { name, optional: arity == Arity::Optional || kind.is_ident("Unit"), kind, default })
}

fn region(input: ParseStream) -> Result<RegionDecl> {
    let name = label(input)?;
    let (blocks, arity) = with_arity(input, Ident::parse)?;
    let variant = match blocks.to_string().as_str() {
        "any" => "Any",
        "block" => "One",
        "optional_block" => "AtMostOne",
        _ => return Err(Error::new(blocks.span(), "expected `any`, `block` or `optional_block`")),
    };
    Ok(RegionDecl { name, arity, blocks: Ident::new(variant, blocks.span()) })
}

impl quote::ToTokens for Arity {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let variant = quote::format_ident!("{}", format!("{self:?}"));
        tokens.extend(quote::quote!(#Core::Arity::#variant));
    }
}
