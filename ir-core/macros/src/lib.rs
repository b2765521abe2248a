//! The macros of `purlin-ir`, which documents them. They emit data and thin accessors; its one engine does the work.

mod checks;
mod declaration;
mod definition;
mod format;
mod options;
mod parametric;
#[cfg(test)]
mod tests;
mod view;

use std::cell::RefCell;

use proc_macro::TokenStream;
use proc_macro2::TokenTree;
use quote::{ToTokens, quote};

use declaration::Declarations;

/// The path of `purlin-ir` for the macro's caller, who may reach it only through another crate.
struct Core;

thread_local! {
    /// The `$crate` that the running macro was given. It is cleared before the macro returns, as tokens do not outlive it.
    static CORE: RefCell<Option<TokenTree>> = const { RefCell::new(None) };
}

impl ToTokens for Core {
    fn to_tokens(&self, tokens: &mut proc_macro2::TokenStream) {
        CORE.with_borrow(|core| core.to_tokens(tokens));
    }
}

type Expand = fn(proc_macro2::TokenStream) -> syn::Result<proc_macro2::TokenStream>;

/// Runs a macro whose first token is the path of `purlin-ir`.
fn with_core(input: proc_macro2::TokenStream, expand: Expand) -> syn::Result<proc_macro2::TokenStream> {
    let mut tokens = input.into_iter();
    CORE.set(tokens.next());
    let output = expand(tokens.collect());
    CORE.take();
    output
}

fn expand_ops(input: proc_macro2::TokenStream) -> syn::Result<proc_macro2::TokenStream> {
    let Declarations(declarations) = syn::parse2(input)?;
    let mut output = proc_macro2::TokenStream::new();
    for declaration in &declarations {
        checks::check_parts(declaration)?;
        output.extend(definition::emit(declaration)?);
        output.extend(view::emit(declaration));
    }
    let members = declarations.iter().flat_map(|declaration| &declaration.members).map(|member| &member.view);
    Ok(quote! {
        #output
        /// The ops that this module declares.
        pub const OPS: &[&#Core::OpDef] = &[#(#members::DEF),*];
    })
}

/// See `purlin_ir::ops!`.
#[proc_macro]
pub fn ops(input: TokenStream) -> TokenStream {
    with_core(input.into(), expand_ops).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// See `purlin_ir::types!`.
#[proc_macro]
pub fn types(input: TokenStream) -> TokenStream {
    with_core(input.into(), parametric::expand).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes each field an option of a pass. Its name is the field's, with dashes, and its help is the doc comment.
/// `#[option(name = "...", default = "...")]` sets another name, or the text that stands for a missing value.
#[proc_macro_derive(PassOptions, attributes(option))]
pub fn derive_pass_options(input: TokenStream) -> TokenStream {
    options::emit(&syn::parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}
