//! `#[derive(PassOptions)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Expr, Field, Lit, LitStr, Result};

pub fn emit(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(&input.ident, "the options of a pass are a struct"));
    };
    let (declared, read): (Vec<_>, Vec<_>) = data.fields.iter().map(emit_field).collect::<Result<_>>()?;
    let name = &input.ident;
    Ok(quote! {
        impl purlin_ir::pass::PassOptions for #name {
            const DECLARED: &'static [purlin_ir::pass::PassOption] = &[#(#declared),*];

            fn read(options: &purlin_ir::pass::Options) -> purlin_ir::Result<Self> {
                Ok(Self { #(#read),* })
            }
        }
    })
}

/// The option's declaration, and the initializer of its field.
fn emit_field(field: &Field) -> Result<(TokenStream, TokenStream)> {
    let ident = field.ident.as_ref().ok_or_else(|| Error::new_spanned(field, "an option needs a name"))?;
    let ty = &field.ty;
    let mut name = ident.unraw().to_string().replace('_', "-");
    let mut default = quote!(<#ty as purlin_ir::pass::OptionValue>::DEFAULT);
    let mut help = String::new();
    for attr in &field.attrs {
        if attr.path().is_ident("option") {
            attr.parse_nested_meta(|meta| {
                let value: LitStr = meta.value()?.parse()?;
                match meta.path.require_ident()?.to_string().as_str() {
                    "name" => name = value.value(),
                    "default" => default = quote!(#value),
                    _ => return Err(meta.error("expected `name` or `default`")),
                }
                Ok(())
            })?;
        } else if attr.path().is_ident("doc")
            && let Expr::Lit(syn::ExprLit { lit: Lit::Str(line), .. }) = &attr.meta.require_name_value()?.value
        {
            help += &line.value();
        }
    }
    let help = help.trim().trim_end_matches('.');
    if help.is_empty() {
        return Err(Error::new_spanned(ident, format!("the option `{name}` needs a doc comment, which is its help")));
    }
    Ok((quote!(purlin_ir::pass::PassOption::new(#name, #default, #help)), quote!(#ident: options.get(#name)?)))
}
