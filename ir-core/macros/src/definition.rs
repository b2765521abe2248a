//! Emits a declaration's static `Signature` and `OpDef`s.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Error, Expr, ExprLit, Lit, Meta, Result};

use crate::Core;
use crate::declaration::{Arity, Declaration, Member, PropertyDecl, Rule, ValueDecl};
use crate::format::{self, Slot};

pub fn emit(declaration: &Declaration) -> Result<TokenStream> {
    let Declaration { view, body, .. } = declaration;
    let values = |values: &[ValueDecl]| values.iter().map(|decl| value(declaration, decl)).collect::<Result<Vec<_>>>();
    let (operands, results) = (values(&declaration.operands)?, values(&declaration.results)?);
    let mut properties: Vec<_> = body.properties.iter().map(property).collect();
    let mut segments_slot = quote!(None);
    if declaration.has_segments() {
        let (slot, name) = (properties.len(), format_ident!("operandSegmentSizes"));
        let kind = syn::parse_quote!(#Core::property::I32Array);
        properties.push(property(&PropertyDecl { name, kind, optional: false, default: None }));
        segments_slot = quote!(Some(#slot));
    }
    let regions = body.regions.iter().map(|region| {
        let (name, arity, blocks) = (region.name.to_string(), region.arity, &region.blocks);
        quote!(#Core::RegionDef { name: #name, arity: #arity, blocks: #Core::Blocks::#blocks })
    });
    let successors = body.successors.iter().map(|(_, arity)| arity);
    let (mut format, mut formatted_properties, mut assertions) = (quote!(None), Vec::new(), quote!());
    if let Some(text) = &body.format {
        let (table, spelled) = format::compile(declaration, text)?;
        format = quote!(Some(#table));
        formatted_properties
            .extend((0..properties.len()).map(|at| spelled.slots.contains(&Slot("Property", Some(at)))));
        assertions = crate::checks::check_format(declaration, text, &spelled)?;
    }
    let operand_counts = counts(declaration.operands.iter().map(|operand| operand.arity));
    let result_counts = counts(declaration.results.iter().map(|result| result.arity));
    let region_counts = counts(body.regions.iter().map(|region| region.arity));
    let successor_counts = counts(successors.clone().copied());
    let members = declaration.members.iter().map(|decl| member(declaration, decl));
    Ok(quote! {
        impl #view {
            const SIGNATURE: &'static #Core::Signature = {
                static SIGNATURE: #Core::Signature = #Core::Signature {
                    operands: &[#(#operands),*],
                    results: &[#(#results),*],
                    properties: &[#(#properties),*],
                    segments_slot: #segments_slot,
                    regions: &[#(#regions),*],
                    successors: &[#(#successors),*],
                    format: #format,
                    formatted_properties: &[#(#formatted_properties),*],
                    operand_counts: #operand_counts,
                    result_counts: #result_counts,
                    region_counts: #region_counts,
                    successor_counts: #successor_counts,
                };
                &SIGNATURE
            };
        }
        #(#members)*
        #assertions
    })
}

fn counts(arities: impl Iterator<Item = Arity> + Clone) -> TokenStream {
    let [fixed, optional, variadic] = [Arity::One, Arity::Optional, Arity::Variadic]
        .map(|wanted| arities.clone().filter(|arity| *arity == wanted).count() as u8);
    quote!(#Core::ArityCounts { fixed: #fixed, optional: #optional, variadic: #variadic })
}

fn value(declaration: &Declaration, value: &ValueDecl) -> Result<TokenStream> {
    let (name, arity, constraint) = (value.name.to_string(), value.arity, &value.constraint);
    let rule = match &value.rule {
        Rule::Free => quote!(Free),
        Rule::Inferred => quote!(Inferred),
        Rule::Derived(function, source) => {
            let slot = format::type_slot(declaration, &source.to_string()).ok_or_else(|| {
                Error::new(source.span(), format!("no operand, result or property is named `{source}`"))
            })?;
            quote!(Derived(#slot, #function))
        }
    };
    Ok(quote!(#Core::ValueDef { name: #name, arity: #arity, constraint: #constraint, rule: #Core::TypeRule::#rule }))
}

fn property(property: &PropertyDecl) -> TokenStream {
    let (name, kind, optional) = (property.name.to_string(), &property.kind, property.optional);
    let kind = quote!(<#kind as #Core::property::Property>);
    let default = property.default.as_ref().map_or(quote!(None), |value| quote!(Some(|ctx| #kind::write(ctx, #value))));
    quote!(#Core::PropertyDef { name: #name, kind: #kind::KIND, optional: #optional, default: #default })
}

fn member(family: &Declaration, member: &Member) -> TokenStream {
    let (family_view, view, name, doc) = (&family.view, &member.view, &member.name, doc_text(&member.docs));
    let traits = family.body.traits.iter().chain(&member.body.traits).map(|name| quote!(#Core::Traits::#name));
    let inherited = family.body.hooks.iter().filter(|(key, _)| member.body.hooks.iter().all(|(own, _)| own != key));
    let hooks = inherited.chain(&member.body.hooks).map(|(key, value)| quote!(#key: Some(#value)));
    quote! {
        impl #view {
            #[doc = concat!("The declaration of `", #name, "`.")]
            pub const DEF: &'static #Core::OpDef = {
                static DEF: #Core::OpDef = #Core::OpDef {
                    name: #name,
                    doc: #doc,
                    signature: #family_view::SIGNATURE,
                    traits: #Core::Traits::empty()#(.union(#traits))*,
                    hooks: #Core::Hooks { #(#hooks,)* ..#Core::Hooks::NONE },
                };
                &DEF
            };
        }
    }
}

fn doc_text(docs: &[Attribute]) -> String {
    let lines = docs.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(syn::MetaNameValue { value: Expr::Lit(ExprLit { lit: Lit::Str(line), .. }), .. }) => {
            Some(line.value().trim().to_owned())
        }
        _ => None,
    });
    lines.collect::<Vec<_>>().join("\n")
}
