//! `types!`: the definitions, the syntax and the views of types and attributes.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Ident, LitStr, Result, Token, braced};

use crate::Core;
use crate::declaration::{PropertyDecl, list, property, tokens_until, until_end};
use crate::format::PUNCTUATION;
use crate::view::rust_name;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Type,
    NamedType,
    Attr,
}

struct Declaration {
    docs: Vec<Attribute>,
    sort: Sort,
    view: Ident,
    name: LitStr,
    params: Vec<PropertyDecl>,
    format: Option<LitStr>,
    verify: Option<TokenStream>,
}

/// One step of a format.
enum Step {
    Literal(String),
    Param(usize),
    /// Steps that start with a literal, and are left out when the parameter has its default.
    Optional(usize, Vec<Step>),
}

pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let declarations = (|input: ParseStream| until_end(input, declaration)).parse2(input)?;
    let definitions = declarations.iter().map(emit).collect::<Result<Vec<_>>>()?;
    let registrations = declarations.iter().map(|Declaration { view, sort, .. }| match sort {
        Sort::Attr => quote!(ctx.register_attr(#view::DEF)),
        _ => quote!(ctx.register_type(#view::DEF)),
    });
    Ok(quote! {
        #(#definitions)*
        /// Registers the types and attributes that this module declares.
        pub fn register_types(ctx: &mut #Core::Context) { #(#registrations;)* }
    })
}

fn declaration(input: ParseStream) -> Result<Declaration> {
    let docs = input.call(Attribute::parse_outer)?;
    let keyword = Ident::parse_any(input)?;
    let sort = match keyword.to_string().as_str() {
        "type" => Sort::Type,
        "attr" => Sort::Attr,
        "named" => input.parse::<Token![type]>().map(|_| Sort::NamedType)?,
        _ => return Err(Error::new(keyword.span(), "expected `type`, `named type` or `attr`")),
    };
    let (view, name, params) = (input.parse()?, input.parse()?, list(input, property)?);
    if let Some(optional) = params.iter().find(|param| param.optional) {
        return Err(Error::new(
            optional.name.span(),
            format!("`{}` cannot be absent; give it a default", optional.name),
        ));
    }
    let mut declaration = Declaration { docs, sort, view, name, params, format: None, verify: None };
    if input.parse::<Option<Token![;]>>()?.is_none() {
        let fields;
        braced!(fields in input);
        while !fields.is_empty() {
            let key: Ident = fields.parse()?;
            fields.parse::<Token![:]>()?;
            match key.to_string().as_str() {
                "format" => declaration.format = Some(fields.parse()?),
                "verify" => declaration.verify = Some(tokens_until(&fields, Token![;])?),
                _ => return Err(Error::new(key.span(), "expected `format` or `verify`")),
            }
            fields.parse::<Token![;]>()?;
        }
    }
    Ok(declaration)
}

/// A named type's format is what stands between `<"name",` and `>`.
fn steps_of(declaration: &Declaration) -> Result<Vec<Step>> {
    let params = &declaration.params;
    let Some(format) = &declaration.format else {
        let literal = |text: &str| Step::Literal(text.to_owned());
        let mut steps: Vec<Step> =
            (0..params.len()).flat_map(|param| [literal(","), Step::Param(param)]).skip(1).collect();
        if declaration.sort != Sort::NamedType && !params.is_empty() {
            steps.insert(0, literal("<"));
            steps.push(literal(">"));
        }
        return Ok(steps);
    };
    let (text, mut spelled) = (format.value(), Vec::new());
    let mut rest = text.as_str();
    let steps = read_steps(&mut rest, params, &mut spelled).map_err(|problem| Error::new(format.span(), problem))?;
    if !rest.is_empty() {
        return Err(Error::new(format.span(), format!("expected a literal, a parameter or a group at \"{rest}\"")));
    }
    match params.iter().enumerate().find(|(position, _)| !spelled.contains(position)) {
        Some((_, lost)) => {
            Err(Error::new(lost.name.span(), format!("the format leaves out the parameter `{}`", lost.name)))
        }
        None => Ok(steps),
    }
}

fn read_steps(
    rest: &mut &str,
    params: &[PropertyDecl],
    spelled: &mut Vec<usize>,
) -> std::result::Result<Vec<Step>, String> {
    let mut steps = Vec::new();
    loop {
        *rest = rest.trim_start_matches([' ', '\n', '^']);
        if let Some((literal, after)) = rest.strip_prefix('`').and_then(|open| open.split_once('`')) {
            steps.push(Step::Literal(literal.to_owned()));
            *rest = after;
        } else if let Some(named) = rest.strip_prefix('$') {
            let name;
            (name, *rest) =
                named.split_at(named.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(named.len()));
            let position = params.iter().position(|param| param.name == name);
            let position = position.ok_or(format!("the format names `{name}`, which is not declared"))?;
            spelled.push(position);
            steps.push(Step::Param(position));
        } else if let Some(inside) = rest.strip_prefix('(') {
            *rest = inside;
            let before = spelled.len();
            let group = read_steps(rest, params, spelled)?;
            *rest = rest.strip_prefix(")?").ok_or("expected \")?\" after a group")?;
            match (&spelled[before..], group.first()) {
                (&[only], Some(Step::Literal(_))) if params[only].default.is_some() => {
                    steps.push(Step::Optional(only, group))
                }
                _ => return Err("a group needs a literal first, and one parameter, which has a default".to_owned()),
            }
        } else {
            return Ok(steps);
        }
    }
}

fn kind_of(param: &PropertyDecl) -> TokenStream {
    let kind = &param.kind;
    quote!(<#kind as #Core::property::Property>)
}

/// The attribute for a parameter's default, given a parser or printer `p`.
fn default_of(param: &PropertyDecl) -> TokenStream {
    let kind = kind_of(param);
    param.default.as_ref().map_or(quote!(#Core::Attr::UNIT), |default| quote!(#kind::write(p.ctx, #default)))
}

fn token_of(literal: &str) -> Option<Ident> {
    PUNCTUATION.iter().find(|(spelling, _)| *spelling == literal).map(|(_, token)| format_ident!("{token}"))
}

fn parse_code(steps: &[Step], params: &[PropertyDecl]) -> TokenStream {
    let code = steps.iter().map(|step| match step {
        Step::Literal(text) => match token_of(text) {
            Some(token) => quote!(p.expect(#Core::text::Token::#token)?;),
            None => quote!(p.expect_keyword(#text)?;),
        },
        Step::Param(position) => {
            let (kind, name) = (kind_of(&params[*position]), params[*position].name.to_string());
            quote!(params[#position] = #kind::KIND.parse_checked(p, #name)?;)
        }
        Step::Optional(_, group) => {
            let (inside, Some(Step::Literal(first))) = (parse_code(group, params), group.first()) else {
                return quote!();
            };
            quote!(if p.spelling() == #first { #inside })
        }
    });
    quote!(#(#code)*)
}

/// `wants_space` says whether a word or a parameter that comes next stands apart.
fn print_code(steps: &[Step], params: &[PropertyDecl], wants_space: &mut bool) -> TokenStream {
    let mut code = TokenStream::new();
    for step in steps {
        code.extend(match step {
            Step::Literal(text) => {
                let hugs = ["<", ">", "(", ")", "[", "]", "{", "}", ","].contains(&text.as_str());
                let spaced = if *wants_space && !hugs { format!(" {text}") } else { text.clone() };
                *wants_space = !["<", "(", "[", "{"].contains(&text.as_str());
                quote!(p.write(#spaced);)
            }
            Step::Param(position) => {
                let (kind, space) =
                    (kind_of(&params[*position]), if std::mem::replace(wants_space, true) { " " } else { "" });
                quote!(p.write(#space); (#kind::KIND.print)(p, params[#position]);)
            }
            Step::Optional(position, group) => {
                let (default, inside) = (default_of(&params[*position]), print_code(group, params, wants_space));
                quote!(if params[#position] != #default { #inside })
            }
        });
    }
    code
}

fn emit(declaration: &Declaration) -> Result<TokenStream> {
    let Declaration { docs, sort, view, name, params, .. } = declaration;
    let steps = steps_of(declaration)?;
    let (parse, print) = (parse_code(&steps, params), print_code(&steps, params, &mut false));
    let defaults = params.iter().map(default_of);
    let parse = quote!(|p| {
        let mut params = #Core::Params::from_slice(&[#(#defaults),*]);
        #parse
        Ok(params)
    });
    let print = quote!(|p, params| { #print });
    let verify = declaration.verify.clone().unwrap_or(quote!(|_, _| Ok(())));
    let handle = if *sort == Sort::Attr { quote!(#Core::Attr) } else { quote!(#Core::Type) };
    let (syntax, methods) = match sort {
        Sort::NamedType => named_parts(declaration, &parse, &print),
        _ => plain_parts(declaration, &handle, &parse, &print),
    };
    let role = match sort {
        Sort::Attr => quote! {
            impl #Core::property::Property for #view {
                const KIND: #Core::property::PropertyKind =
                    #Core::property::PropertyKind::new(concat!("a #", #name), |ctx, attr| Self::of(ctx, attr).is_some());
                type Value<'a> = Self;
                fn read(ctx: &#Core::Context, attr: #Core::Attr) -> Option<Self> { Self::of(ctx, attr) }
                fn write(_: &#Core::Context, view: Self) -> #Core::Attr { view.0 }
            }
        },
        _ => quote! {
            impl #view {
                /// Accepts these types, in the declaration of an op.
                #[allow(dead_code)]
                pub const CONSTRAINT: #Core::constraint::TypeConstraint =
                    #Core::constraint::TypeConstraint::new(concat!("a !", #name), |ctx, ty| Self::of(ctx, ty).is_some());
            }
        },
    };
    Ok(quote! {
        #(#docs)*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct #view(pub #handle);

        #[allow(dead_code, unused_mut, unused_variables, clippy::all)]
        impl #view {
            #[doc = concat!("The definition of `", #name, "`.")]
            pub const DEF: &'static #Core::ParametricDef = {
                static DEF: #Core::ParametricDef = #Core::ParametricDef { name: #name, #syntax };
                &DEF
            };
            const VERIFY: fn(&#Core::Context, Self) -> #Core::Result = #verify;

            /// The view, if this is one of these.
            pub fn of(ctx: &#Core::Context, handle: #handle) -> Option<Self> {
                handle.params(ctx, Self::DEF).map(|_| Self(handle))
            }

            fn verified(self, ctx: &#Core::Context) -> #Core::Result<Self> {
                Self::VERIFY(ctx, self).map(|()| self).map_err(|error| Self::DEF.blame(error))
            }

            #methods
        }

        #role
    })
}

/// The parameters of a constructor, and the attributes that they become.
fn constructor_parts(params: &[PropertyDecl]) -> (TokenStream, TokenStream, TokenStream) {
    let names: Vec<Ident> = params.iter().map(|param| rust_name("", &param.name)).collect();
    let kinds: Vec<TokenStream> = params.iter().map(kind_of).collect();
    (quote!(#(#names: #kinds::Value<'_>),*), quote!(#(#names),*), quote!(&[#(#kinds::write(ctx, #names)),*]))
}

/// The fields of the definition, and the methods of the view, for what its parameters identify.
fn plain_parts(
    Declaration { view, params, .. }: &Declaration,
    handle: &TokenStream,
    parse: &TokenStream,
    print: &TokenStream,
) -> (TokenStream, TokenStream) {
    let syntax = quote! {
        parse: |p| {
            let read: fn(&mut #Core::text::Parser) -> #Core::Result<#Core::Params> = #parse;
            let (start, params) = (p.here(), read(p)?);
            #view(#handle::dialect(p.ctx, #view::DEF, &params)).verified(p.ctx).map_err(|error| error.or_at(start))?;
            Ok(params)
        },
        print: #print,
    };
    let (parameters, arguments, attrs) = constructor_parts(params);
    let getters = params.iter().enumerate().map(|(position, param)| {
        let (getter, kind, doc) = (rust_name("", &param.name), kind_of(param), format!("`{}`.", param.name));
        quote! {
            #[doc = #doc]
            pub fn #getter(self, ctx: &#Core::Context) -> #kind::Value<'_> {
                let params = self.0.params(ctx, Self::DEF);
                params.and_then(|params| #kind::read(ctx, params[#position])).expect("the view is of its own kind")
            }
        }
    });
    let methods = quote! {
        /// The one with these parameters. It panics if they are not valid.
        #[track_caller]
        pub fn get(ctx: &#Core::Context, #parameters) -> #handle {
            match Self::try_get(ctx, #arguments) { Ok(valid) => valid, Err(error) => panic!("{error}") }
        }

        /// The one with these parameters, if they are valid.
        pub fn try_get(ctx: &#Core::Context, #parameters) -> #Core::Result<#handle> {
            Self(#handle::dialect(ctx, Self::DEF, #attrs)).verified(ctx).map(|view| view.0)
        }

        #(#getters)*
    };
    (syntax, methods)
}

/// The same for a type that its name identifies.
fn named_parts(
    Declaration { view, params, .. }: &Declaration,
    parse: &TokenStream,
    print: &TokenStream,
) -> (TokenStream, TokenStream) {
    let syntax = quote! {
        parse: |p| p.named_type(#view::DEF, #parse, |ctx, ty| #view(ty).verified(ctx).map(drop)),
        print: |p, name| p.named_type(#view::DEF, name, #print),
    };
    let (parameters, _, attrs) = constructor_parts(params);
    let getters = params.iter().enumerate().map(|(position, param)| {
        let (getter, kind, doc) =
            (rust_name("", &param.name), kind_of(param), format!("`{}`, once it is defined.", param.name));
        quote! {
            #[doc = #doc]
            pub fn #getter(self, ctx: &#Core::Context) -> Option<#kind::Value<'_>> {
                #kind::read(ctx, self.0.body(ctx)?[#position])
            }
        }
    });
    let methods = quote! {
        /// The type of this name, which need not be defined yet.
        pub fn named(ctx: &#Core::Context, name: &str) -> Self {
            Self(#Core::Type::dialect(ctx, Self::DEF, &[#Core::Attr::string(ctx, name)]))
        }

        /// The name.
        pub fn name(self, ctx: &#Core::Context) -> &str {
            self.0.params(ctx, Self::DEF).and_then(|params| params[0].as_str(ctx)).unwrap_or_default()
        }

        /// Gives the type its parameters. It fails if they are not valid, or if the type has others.
        pub fn define(self, ctx: &#Core::Context, #parameters) -> #Core::Result {
            self.0.define(ctx, #attrs, |ctx, ty| Self(ty).verified(ctx).map(drop))
        }

        #(#getters)*
    };
    (syntax, methods)
}
