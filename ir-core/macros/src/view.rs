//! Emits a declaration's typed views: accessors and builders.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Ident};

use crate::Core;
use crate::declaration::{Arity, Declaration, PropertyDecl, ValueDecl};

pub fn emit(declaration: &Declaration) -> TokenStream {
    let view = &declaration.view;
    let members = declaration.members.iter().map(|member| &member.view);
    let matches = quote!(::core::ptr::eq(def.signature, Self::SIGNATURE));
    let mut output = wrapper(&declaration.docs, view, quote!(#(#members::DEF),*), matches);
    let accessors = accessors(declaration);
    let Builder { parameters, arguments, statements } = builder(declaration);
    let (def_parameter, def_argument, def) = match declaration.is_family {
        true => (quote!(def: &'static #Core::OpDef,), quote!(def,), quote!(def)),
        false => (quote!(), quote!(), quote!(Self::DEF)),
    };
    output.extend(quote! {
        #[allow(dead_code, unused_variables, unused_mut, clippy::too_many_arguments, clippy::wrong_self_convention)]
        impl #view {
            #accessors

            /// The parts of such an op, to adjust before creating it.
            #[inline]
            pub fn state(ctx: &#Core::Context, #def_parameter #(#parameters),*) -> #Core::OpState {
                let mut state = #Core::OpState::new(#def);
                #(#statements)*
                state
            }

            /// Creates the op at the insertion point.
            #[inline]
            #[track_caller]
            pub fn build(rw: &mut #Core::Rewriter, #def_parameter #(#parameters),*) -> Self {
                Self(rw.create(Self::state(rw, #def_argument #(#arguments),*)))
            }

            /// Like `build`, but fails, and creates nothing, if the parts do not suit the op.
            #[inline]
            pub fn try_build(rw: &mut #Core::Rewriter, #def_parameter #(#parameters),*) -> #Core::Result<Self> {
                rw.try_create(Self::state(rw, #def_argument #(#arguments),*)).map(Self)
            }
        }
    });
    for member in declaration.members.iter().filter(|_| declaration.is_family) {
        let (docs, name) = (&member.docs, &member.view);
        output.extend(quote! {
            #(#docs)*
            #[derive(Clone, Copy, Debug)]
            pub struct #name(pub #view);

            impl ::core::ops::Deref for #name {
                type Target = #view;

                #[inline]
                fn deref(&self) -> &#view { &self.0 }
            }

            #[allow(dead_code, clippy::too_many_arguments)]
            impl #name {
                /// Creates the op at the insertion point.
                #[inline]
                #[track_caller]
                pub fn build(rw: &mut #Core::Rewriter, #(#parameters),*) -> Self {
                    Self(#view::build(rw, Self::DEF, #(#arguments),*))
                }

                /// Like `build`, but fails, and creates nothing, if the parts do not suit the op.
                #[inline]
                pub fn try_build(rw: &mut #Core::Rewriter, #(#parameters),*) -> #Core::Result<Self> {
                    #view::try_build(rw, Self::DEF, #(#arguments),*).map(Self)
                }
            }
        });
        output.extend(view_traits(
            name,
            quote!(Self::DEF),
            quote!(def == Self::DEF),
            quote!(#view(op)),
            quote!(view.0.0),
        ));
    }
    output
}

fn wrapper(docs: &[Attribute], view: &Ident, defs: TokenStream, matches: TokenStream) -> TokenStream {
    let traits = view_traits(view, defs, matches, quote!(op), quote!(view.0));
    quote! {
        #(#docs)*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct #view(pub #Core::Op);

        impl #view {
            /// The op behind the view.
            #[inline]
            #[allow(dead_code)]
            pub fn op(self) -> #Core::Op { self.0 }
        }

        #traits
    }
}

fn view_traits(
    view: &Ident,
    defs: TokenStream,
    matches: TokenStream,
    wrap: TokenStream,
    unwrap: TokenStream,
) -> TokenStream {
    quote! {
        impl #Core::OpView for #view {
            const DEFS: &'static [&'static #Core::OpDef] = &[#defs];

            #[inline]
            fn matches(def: &#Core::OpDef) -> bool { #matches }

            #[inline]
            fn wrap(op: #Core::Op) -> Self { Self(#wrap) }
        }

        impl ::core::convert::From<#view> for #Core::Op {
            #[inline]
            fn from(view: #view) -> Self { #unwrap }
        }
    }
}

/// `overflowFlags` as `overflow_flags`, raw where it is a keyword.
pub fn rust_name(prefix: &str, name: &Ident) -> Ident {
    let mut snake = prefix.to_owned();
    for c in name.to_string().chars() {
        snake.extend(c.is_ascii_uppercase().then_some('_'));
        snake.push(c.to_ascii_lowercase());
    }
    syn::parse_str(&snake).unwrap_or_else(|_| Ident::new_raw(&snake, name.span()))
}

/// The Rust type of `arity` many `item`s, and how a variable of that type becomes a slice.
fn shaped(arity: Arity, item: TokenStream, name: &Ident) -> (TokenStream, TokenStream) {
    match arity {
        Arity::One => (item, quote!(&[#name])),
        Arity::Optional => (quote!(::core::option::Option<#item>), quote!(#name.as_slice())),
        Arity::Variadic => (quote!(&[#item]), quote!(#name)),
    }
}

/// A getter for the `group`th of some declared names. `all` gives all their items, and `grouped` that name's.
fn getter(
    name: &Ident,
    arities: &[Arity],
    group: usize,
    item: TokenStream,
    all: TokenStream,
    grouped: TokenStream,
) -> TokenStream {
    let (method, doc) = (rust_name("", name), format!("`{name}`."));
    let at_fixed_position = arities[..group].iter().all(|arity| *arity == Arity::One);
    let body = match arities[group] {
        Arity::One if at_fixed_position => quote!(#all[#group]),
        Arity::One => quote!((#grouped)[0]),
        Arity::Optional => quote!((#grouped).first().copied()),
        Arity::Variadic => grouped,
    };
    let (output, _) = shaped(arities[group], item, name);
    quote!(#[doc = #doc] #[inline] pub fn #method(self, ir: &#Core::Ir) -> #output { #body })
}

fn accessors(declaration: &Declaration) -> TokenStream {
    let mut output = TokenStream::new();
    let value = quote!(#Core::Value);
    let arities = |values: &[ValueDecl]| values.iter().map(|value| value.arity).collect::<Vec<_>>();
    for (group, operand) in declaration.operands.iter().enumerate() {
        let (all, grouped) = (quote!(self.0.operands(ir)), quote!(self.0.operand_group(ir, #group)));
        output.extend(getter(&operand.name, &arities(&declaration.operands), group, value.clone(), all, grouped));
        let (setter, doc) = (rust_name("set_", &operand.name), format!("Sets `{}`.", operand.name));
        let (input, slice) = shaped(operand.arity, value.clone(), &format_ident!("value"));
        output.extend(quote! {
            #[doc = #doc]
            #[inline]
            pub fn #setter(self, rw: &mut #Core::Rewriter, value: #input) {
                rw.set_operand_group(self.0, #group, #slice)
            }
        });
    }
    for (group, result) in declaration.results.iter().enumerate() {
        let (all, grouped) = (quote!(self.0.results(ir)), quote!(self.0.result_group(ir, #group)));
        output.extend(getter(&result.name, &arities(&declaration.results), group, value.clone(), all, grouped));
    }
    let regions = declaration.body.regions.iter().map(|region| (&region.name, region.arity)).collect();
    let successors = declaration.body.successors.iter().map(|(name, arity)| (name, *arity)).collect();
    let lists: [(Vec<_>, _, _); 2] = [
        (regions, quote!(#Core::Region), quote!(self.0.regions(ir))),
        (successors, quote!(#Core::Block), quote!(self.0.successors(ir))),
    ];
    for (names, item, all) in lists {
        let arities: Vec<Arity> = names.iter().map(|(_, arity)| *arity).collect();
        for (group, (name, _)) in names.iter().enumerate() {
            output.extend(getter(name, &arities, group, item.clone(), all.clone(), quote!(&#all[#group..])));
        }
    }
    output.extend(declaration.body.properties.iter().enumerate().map(|(slot, decl)| property_accessors(slot, decl)));
    output
}

fn property_accessors(slot: usize, property: &PropertyDecl) -> TokenStream {
    let (name, kind) = (&property.name, &property.kind);
    let kind = quote!(<#kind as #Core::property::Property>);
    let read = quote!(self.0.properties(ir)[#slot].and_then(|attr| #kind::read(ir, attr)));
    let (value, written) = (quote!(#kind::Value<'_>), quote!(Some(#kind::write(rw, value))));
    let (ty, read, written) = match (&property.default, property.optional) {
        _ if property.is_unit() => (quote!(bool), quote!(#read.is_some()), quote!(value.then_some(#Core::Attr::UNIT))),
        (Some(default), _) => (value, quote!(#read.unwrap_or(#default)), written),
        (None, true) => {
            (quote!(::core::option::Option<#value>), read, quote!(value.map(|value| #kind::write(rw, value))))
        }
        (None, false) => (value, quote!(#read.expect("a verified op has its required properties")), written),
    };
    let (getter, setter) = (rust_name("", name), rust_name("set_", name));
    let (getter_doc, setter_doc) = (format!("`{name}`."), format!("Sets `{name}`."));
    quote! {
        #[doc = #getter_doc]
        #[inline]
        pub fn #getter(self, ir: &#Core::Ir) -> #ty { #read }

        #[doc = #setter_doc]
        #[inline]
        pub fn #setter(self, rw: &mut #Core::Rewriter, value: #ty) { rw.set_property(self.0, #slot, #written) }
    }
}

#[derive(Default)]
struct Builder {
    parameters: Vec<TokenStream>,
    arguments: Vec<Ident>,
    statements: Vec<TokenStream>,
}

impl Builder {
    /// Adds a parameter of `arity` many `item`s, which go to a method of the state as a slice.
    fn take(&mut self, name: Ident, arity: Arity, item: TokenStream, method: TokenStream) {
        let (ty, slice) = shaped(arity, item, &name);
        self.parameters.push(quote!(#name: #ty));
        self.statements.push(quote!(state.#method(#slice);));
        self.arguments.push(name);
    }
}

fn builder(declaration: &Declaration) -> Builder {
    let mut builder = Builder::default();
    if declaration.infers_results() {
        builder.statements.push(quote!(state.infer_results = true;));
    }
    for result in declaration.results.iter().filter(|_| !declaration.infers_results()) {
        let name = rust_name("type_of_", &result.name);
        builder.take(name, result.arity, quote!(#Core::Type), quote!(result_types.extend_from_slice));
    }
    for operand in &declaration.operands {
        builder.take(rust_name("", &operand.name), operand.arity, quote!(#Core::Value), quote!(add_operands));
    }
    for (slot, property) in declaration.body.properties.iter().enumerate() {
        if !property.optional && property.default.is_none() {
            let (name, kind) = (rust_name("", &property.name), &property.kind);
            let kind = quote!(<#kind as #Core::property::Property>);
            builder.parameters.push(quote!(#name: #kind::Value<'_>));
            builder.statements.push(quote!(state.properties[#slot] = Some(#kind::write(ctx, #name));));
            builder.arguments.push(name);
        }
    }
    for (name, arity) in &declaration.body.successors {
        builder.take(rust_name("", name), *arity, quote!(#Core::Block), quote!(successors.extend_from_slice));
    }
    builder
}
