//! The macros of `purlin-ir`. They emit data and thin accessors; `purlin-ir`'s one engine does the work.

mod declaration;
mod definition;
mod format;
mod options;
mod view;

use proc_macro::TokenStream;
use quote::quote;

use declaration::Declarations;

/// Declares ops: their typed views, builders, syntax, verifier and result-type inference.
///
/// ```text
/// ops! {
///     /// Reads one element.
///     op Extract "tensor.extract" (tensor: RANKED_TENSOR, indices: [INDEX]) -> (result: ANY = element(tensor)) {
///         traits: PURE;
///         format: "$tensor `[` $indices `]` attr-dict `:` type($tensor)";
///         verify: verify_extract;
///     }
///
///     /// Two integers in, one out.
///     family Binary (lhs: INT_LIKE = same(result), rhs: INT_LIKE = same(result)) -> (result: INT_LIKE = same(lhs)) {
///         format: "$lhs `,` $rhs attr-dict `:` type($result)";
///     } {
///         /// Adds.
///         Add "toy.add" { traits: COMMUTATIVE; }
///         /// Subtracts.
///         Sub "toy.sub";
///     }
/// }
/// ```
///
/// | Part | Spelling |
/// |---|---|
/// | Operand, result | `name: CONSTRAINT`, `name: CONSTRAINT?` or `name: [CONSTRAINT]` |
/// | Its type rule | `= rule(other)` for a `fn(&Context, Type) -> Option<Type>`; `= _` for the constraint's only type or the `infer` hook |
/// | `properties` | `(a: Kind, b: Kind?, c: Kind = default, d: Kind? = default, e: Unit)`, under MLIR's names |
/// | `regions` | `(a: any, b: block, c: optional_block, d: [block])` |
/// | `successors` | `(a, [b])` |
/// | `traits` | Names of `Traits`, joined by `\|` |
/// | `format` | MLIR's assembly format. `custom<PATH>(...)` names a `static` or `const` `Custom` |
/// | Any field of `Hooks` | Its value, without the `Some` |
///
/// Each op gets a view `Name(pub Op)` with `DEF`, a getter per part, a setter per operand and property, and `build`.
/// That takes the result types (unless all have a rule), the operands, the required properties and the successors,
/// and leaves regions empty; `state` takes the same and returns the `OpState`. The members of a family dereference
/// to the family's view, whose `build` takes a member's `DEF`. `OPS` lists all declarations for registration.
#[proc_macro]
pub fn ops(input: TokenStream) -> TokenStream {
    let Declarations(declarations) = syn::parse_macro_input!(input);
    let mut output = proc_macro2::TokenStream::new();
    for declaration in &declarations {
        output.extend(definition::emit(declaration).unwrap_or_else(syn::Error::into_compile_error));
        output.extend(view::emit(declaration));
    }
    let members = declarations.iter().flat_map(|declaration| &declaration.members).map(|member| &member.view);
    quote! {
        #output
        /// The ops that this module declares.
        pub const OPS: &[&::purlin_ir::OpDef] = &[#(#members::DEF),*];
    }
    .into()
}

/// Makes each field an option of a pass. Its name is the field's, with dashes, and its help is the doc comment.
/// `#[option(name = "...", default = "...")]` sets another name, or the text that stands for a missing value.
#[proc_macro_derive(PassOptions, attributes(option))]
pub fn derive_pass_options(input: TokenStream) -> TokenStream {
    options::emit(&syn::parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}
