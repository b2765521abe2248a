//! Emits a declaration's static `Signature` and `OpDef`s.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Error, Expr, ExprLit, Lit, Meta, Result};

use crate::declaration::{Arity, Declaration, Member, PropertyDecl, Rule, ValueDecl};
use crate::format;

pub fn emit(declaration: &Declaration) -> Result<TokenStream> {
    let Declaration { view, body, .. } = declaration;
    let values = |values: &[ValueDecl]| values.iter().map(|decl| value(declaration, decl)).collect::<Result<Vec<_>>>();
    let (operands, results) = (values(&declaration.operands)?, values(&declaration.results)?);
    let mut properties: Vec<_> = body.properties.iter().map(property).collect();
    let mut segments_slot = quote!(None);
    if declaration.has_segments() {
        let (slot, name) = (properties.len(), format_ident!("operandSegmentSizes"));
        let kind = syn::parse_quote!(::purlin_ir::property::I32Array);
        properties.push(property(&PropertyDecl { name, kind, optional: false, default: None }));
        segments_slot = quote!(Some(#slot));
    }
    let regions = body.regions.iter().map(|region| {
        let (name, arity, blocks) = (region.name.to_string(), region.arity, &region.blocks);
        quote!(::purlin_ir::RegionDef { name: #name, arity: #arity, blocks: ::purlin_ir::Blocks::#blocks })
    });
    let successors = body.successors.iter().map(|(_, arity)| arity);
    let (format, formatted_properties) = match &body.format {
        Some(text) => format::compile(declaration, text).map(|(table, mask)| (quote!(Some(#table)), mask))?,
        None => (quote!(None), 0),
    };
    let operand_counts = counts(declaration.operands.iter().map(|operand| operand.arity));
    let result_counts = counts(declaration.results.iter().map(|result| result.arity));
    let region_counts = counts(body.regions.iter().map(|region| region.arity));
    let successor_counts = counts(successors.clone().copied());
    let members = declaration.members.iter().map(|decl| member(declaration, decl));
    Ok(quote! {
        impl #view {
            const SIGNATURE: &'static ::purlin_ir::Signature = {
                static SIGNATURE: ::purlin_ir::Signature = ::purlin_ir::Signature {
                    operands: &[#(#operands),*],
                    results: &[#(#results),*],
                    properties: &[#(#properties),*],
                    segments_slot: #segments_slot,
                    regions: &[#(#regions),*],
                    successors: &[#(#successors),*],
                    format: #format,
                    formatted_properties: #formatted_properties,
                    operand_counts: #operand_counts,
                    result_counts: #result_counts,
                    region_counts: #region_counts,
                    successor_counts: #successor_counts,
                };
                &SIGNATURE
            };
        }
        #(#members)*
    })
}

fn counts(arities: impl Iterator<Item = Arity> + Clone) -> TokenStream {
    let [fixed, optional, variadic] = [Arity::One, Arity::Optional, Arity::Variadic]
        .map(|wanted| arities.clone().filter(|arity| *arity == wanted).count() as u8);
    quote!(::purlin_ir::ArityCounts { fixed: #fixed, optional: #optional, variadic: #variadic })
}

fn value(declaration: &Declaration, value: &ValueDecl) -> Result<TokenStream> {
    let (name, arity, constraint) = (value.name.to_string(), value.arity, &value.constraint);
    let rule = match &value.rule {
        Rule::Free => quote!(Free),
        Rule::Inferred => quote!(Inferred),
        Rule::Derived(function, source) => {
            let slot = format::type_slot(declaration, &source.to_string())
                .ok_or_else(|| Error::new(source.span(), "no operand, result or property has this name"))?;
            quote!(Derived(#slot, #function))
        }
    };
    Ok(
        quote!(::purlin_ir::ValueDef { name: #name, arity: #arity, constraint: #constraint, rule: ::purlin_ir::TypeRule::#rule }),
    )
}

fn property(property: &PropertyDecl) -> TokenStream {
    let (name, kind, optional) = (property.name.to_string(), &property.kind, property.optional);
    let kind = quote!(<#kind as ::purlin_ir::property::Property>);
    let default = property.default.as_ref().map_or(quote!(None), |value| quote!(Some(|ctx| #kind::write(ctx, #value))));
    quote!(::purlin_ir::PropertyDef { name: #name, kind: #kind::KIND, optional: #optional, default: #default })
}

fn member(family: &Declaration, member: &Member) -> TokenStream {
    let (family_view, view, name, doc) = (&family.view, &member.view, &member.name, doc_text(&member.docs));
    let traits = family.body.traits.iter().chain(&member.body.traits);
    let inherited = family.body.hooks.iter().filter(|(key, _)| member.body.hooks.iter().all(|(own, _)| own != key));
    let hooks = inherited.chain(&member.body.hooks).map(|(key, value)| quote!(#key: Some(#value)));
    quote! {
        impl #view {
            #[doc = concat!("The declaration of `", #name, "`.")]
            pub const DEF: &'static ::purlin_ir::OpDef = {
                static DEF: ::purlin_ir::OpDef = ::purlin_ir::OpDef {
                    name: #name,
                    doc: #doc,
                    signature: #family_view::SIGNATURE,
                    traits: ::purlin_ir::Traits::empty()#(.union(::purlin_ir::Traits::#traits))*,
                    hooks: ::purlin_ir::Hooks { #(#hooks,)* ..::purlin_ir::Hooks::NONE },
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
