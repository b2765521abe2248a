//! The syntax and the checks of `func.func`, for any op that is written like it.
//!
//! Such an op has one region and the properties `sym_name`, `function_type`, `sym_visibility`, `arg_attrs` and
//! `res_attrs`. Use [`parse`], [`print()`] and [`verify`] as its hooks.

use super::{Argument, OpParser, OpPrinter, ParseLists, PrintLists, RegionStyle, Token};
use crate::{Attr, AttrHost, Diagnostic, Ir, NamedAttr, Op, OpState, Result, Type, Types, Visibility, bail, ensure};

/// The arguments or the results of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// What it takes.
    Arguments,
    /// What it returns.
    Results,
}

impl Side {
    /// The property that holds one dictionary per value of this side.
    pub fn attrs_property(self) -> &'static str {
        if self == Side::Arguments { "arg_attrs" } else { "res_attrs" }
    }
}

/// The properties that the signature spells.
const SPELLED: [&str; 5] = ["sym_visibility", "sym_name", "function_type", "arg_attrs", "res_attrs"];

/// The types of the arguments or results, and a dictionary for each.
type Annotated = (Types, Vec<Attr>);

/// Reads `private @name(%a: i32 {attributes}) -> (f32 {attributes}) attributes {...} { body }`.
pub fn parse(p: &mut OpParser, state: &mut OpState) -> Result {
    let ctx = p.ctx;
    if ["public", "private", "nested"].iter().any(|keyword| p.at_keyword(keyword)) {
        state.set_attr(ctx, "sym_visibility", Attr::string(ctx, p.bump()));
    }
    state.set_attr(ctx, "sym_name", Attr::string(ctx, p.symbol_name()?.as_str(ctx)));
    let mut named = Vec::new();
    let (inputs, argument_attrs) = parse_arguments(p, &mut named)?;
    let (results, result_attrs) = parse_results(p)?;
    state.set_attr(ctx, "function_type", Attr::of_type(ctx, Type::function(ctx, &inputs, &results)));
    for (name, dictionaries) in [("arg_attrs", argument_attrs), ("res_attrs", result_attrs)] {
        if dictionaries.iter().any(|&dictionary| dictionary != Attr::EMPTY_DICTIONARY) {
            state.set_attr(ctx, name, Attr::array(ctx, dictionaries));
        }
    }
    if p.eat_keyword("attributes") {
        let at = p.here();
        for (name, value) in p.dictionary_entries()? {
            let name = name.as_str(ctx);
            if SPELLED[..3].contains(&name) {
                return Err(Diagnostic::error(
                    at,
                    format!("'{name}' is part of the signature, and cannot be listed here"),
                ));
            }
            state.set_attr(ctx, name, value);
        }
    }
    if p.at(Token::LBrace) {
        let at = p.here();
        let body = p.region(&named)?;
        if body.is_empty(&p.rw) {
            return Err(Diagnostic::error(at, "a function's body cannot be empty; a declaration has no braces"));
        }
        state.regions.push(body);
    }
    Ok(())
}

/// Either all arguments have names, and go to `named`, or none has.
fn parse_arguments(p: &mut OpParser, named: &mut Vec<Argument>) -> Result<Annotated> {
    let mut have_names = None;
    p.list(Token::LParen, |p| {
        let has_name = p.at(Token::ValueName);
        if *have_names.get_or_insert(has_name) != has_name {
            return Err(p.error(format!("expected all arguments to have names or none, found {}", p.found())));
        }
        if has_name {
            let argument = p.argument(true, true)?;
            named.push(argument);
            return Ok((argument.ty, argument.attrs));
        }
        let annotated = (p.ty()?, p.optional_dictionary()?);
        if p.at_keyword("loc") {
            p.skip_location()?;
        }
        Ok(annotated)
    })
}

fn parse_results(p: &mut OpParser) -> Result<Annotated> {
    if !p.eat(Token::Arrow) {
        Ok(Annotated::default())
    } else if p.at(Token::LParen) {
        p.list(Token::LParen, |p| Ok((p.ty()?, p.optional_dictionary()?)))
    } else {
        Ok((Types::from_slice(&[p.ty()?]), Vec::new()))
    }
}

/// The types of the arguments and of the results, from the `function_type` property.
pub fn signature(ir: &Ir, op: Op) -> (&[Type], &[Type]) {
    op.attr(ir, "function_type").and_then(|ty| ty.as_type(ir)?.as_function(ir)).unwrap_or_default()
}

/// The attributes at one position of `arg_attrs` or `res_attrs`.
fn entries_at(ir: &Ir, dictionaries: Option<Attr>, position: usize) -> &[NamedAttr] {
    dictionaries.and_then(|all| all.as_array(ir)?.get(position)?.as_dictionary(ir)).unwrap_or_default()
}

/// Prints what [`parse`] reads.
pub fn print(p: &mut OpPrinter, op: Op) {
    let (ir, body) = (p.ir, op.region(p.ir, 0));
    p.write(" ");
    if let Some(visibility) = op.attr(ir, "sym_visibility").and_then(|visibility| visibility.as_str(ir)) {
        write!(p, "{visibility} ");
    }
    op.symbol_name(ir).into_iter().for_each(|name| p.symbol_name(name));
    let (inputs, results) = signature(ir, op);
    let (argument_attrs, result_attrs) = (op.attr(ir, "arg_attrs"), op.attr(ir, "res_attrs"));
    let annotated = |p: &mut OpPrinter, ty: Type, attrs: &[NamedAttr]| {
        p.ty(ty);
        p.attr_entries(attrs);
    };
    p.delimited("(", inputs.iter().enumerate(), ")", |p, (position, &ty)| match body.first_block(ir) {
        Some(entry) => p.argument(entry.argument(ir, position), entries_at(ir, argument_attrs, position)),
        None => annotated(p, ty, entries_at(ir, argument_attrs, position)),
    });
    if results.len() == 1 && entries_at(ir, result_attrs, 0).is_empty() {
        p.arrow_types(results);
    } else if !results.is_empty() {
        let result = |p: &mut OpPrinter, (position, &ty)| annotated(p, ty, entries_at(ir, result_attrs, position));
        p.delimited(" -> (", results.iter().enumerate(), ")", result);
    }
    p.attr_dict_with_keyword(op, &SPELLED[..]);
    if !body.is_empty(ir) {
        p.write(" ");
        p.region(body, RegionStyle::BODY);
    }
}

/// Checks the attributes of the arguments and results, and the body against the signature.
pub fn verify(ir: &Ir, op: Op) -> Result {
    let is_defined = !op.region(ir, 0).is_empty(ir);
    ensure!(is_defined || op.visibility(ir) != Visibility::Public, "has no body, so must be 'private' or 'nested'");
    verify_signature(ir, op)
}

/// Like [`verify`], but allows a public declaration.
pub fn verify_signature(ir: &Ir, op: Op) -> Result {
    let (inputs, results) = signature(ir, op);
    let sides = [(Side::Arguments, AttrHost::Argument, inputs.len()), (Side::Results, AttrHost::Result, results.len())];
    for (side, host, wanted) in sides {
        let property = side.attrs_property();
        let Some(dictionaries) = op.attr(ir, property).and_then(|all| all.as_array(ir)) else { continue };
        let found = dictionaries.len();
        ensure!(found == wanted, "needs {wanted} dictionaries in '{property}', found {found}");
        for attrs in dictionaries.iter().filter_map(|dictionary| dictionary.as_dictionary(ir)) {
            if let Some(name) = attrs.iter().map(|(name, _)| name.as_str(ir)).find(|name| !name.contains('.')) {
                bail!("needs a dialect's prefix on attributes of arguments and results, found '{name}'");
            }
            op.verify_attrs(ir, host, attrs)?;
        }
    }
    let Some(entry) = op.region(ir, 0).first_block(ir) else {
        return Ok(());
    };
    let found = ir.types_of(entry.arguments(ir));
    ensure!(
        found[..] == *inputs,
        "takes {}, but its body takes {}",
        ir.display_types(inputs),
        ir.display_types(&found)
    );
    Ok(())
}
