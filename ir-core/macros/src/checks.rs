//! Refuses declarations whose text would not read back, and traits that an op cannot honour.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::{Error, Ident, LitStr, Result};

use crate::declaration::{Arity, Declaration, Rule, ValueDecl};
use crate::format::{Slot, Spelled, type_slot};

/// Checks the names and the traits.
pub fn check_parts(declaration: &Declaration) -> Result<()> {
    let body = &declaration.body;
    let values = declaration.operands.iter().chain(&declaration.results).map(|value| &value.name);
    let others = body.properties.iter().map(|property| &property.name).chain(body.regions.iter().map(|it| &it.name));
    let names: Vec<&Ident> = values.chain(others).chain(body.successors.iter().map(|(name, _)| name)).collect();
    if let Some((_, name)) = names.iter().enumerate().find(|(position, name)| names[..*position].contains(name)) {
        return Err(Error::new(name.span(), format!("`{name}` is declared twice")));
    }
    for member in &declaration.members {
        let traits = || body.traits.iter().chain(&member.body.traits);
        for name in traits() {
            if let Some(need) = unmet_need(declaration, &name.to_string()) {
                return Err(Error::new(
                    name.span(),
                    format!("`{name}` needs {need}, so `{}` cannot have it", member.view),
                ));
            }
        }
        if let Some((successor, _)) = body.successors.first().filter(|_| !traits().any(|name| name == "TERMINATOR")) {
            return Err(Error::new(
                successor.span(),
                format!("the successor `{successor}` needs the trait `TERMINATOR`"),
            ));
        }
    }
    Ok(())
}

/// What a trait needs that the op lacks.
fn unmet_need(declaration: &Declaration, name: &str) -> Option<&'static str> {
    let Declaration { operands, results, body, .. } = declaration;
    let are =
        |values: &[ValueDecl], count| values.len() == count && values.iter().all(|value| value.arity == Arity::One);
    let (is_met, need) = match name {
        "CONSTANT" => {
            (operands.is_empty() && are(results, 1) && body.regions.is_empty(), "one result, and no operand or region")
        }
        "COMMUTATIVE" => (
            operands.len() > 1 || operands.iter().any(|operand| operand.arity == Arity::Variadic),
            "two operands or more",
        ),
        "INVOLUTION" => (are(operands, 1) && are(results, 1), "one operand and one result"),
        "IDEMPOTENT" => {
            ((are(operands, 1) || are(operands, 2)) && are(results, 1), "one or two operands and one result")
        }
        "ELEMENTWISE" => (!operands.is_empty() && body.regions.is_empty(), "an operand, and no region"),
        "RETURN_LIKE" => (results.is_empty() && body.successors.is_empty(), "no result and no successor"),
        "SYMBOL" => (body.properties.iter().any(|property| property.name == "sym_name"), "a property `sym_name`"),
        "SYMBOL_TABLE" => (body.regions.len() == 1, "exactly one region"),
        "ISOLATED"
        | "NO_TERMINATOR"
        | "GRAPH_REGIONS"
        | "AFFINE_SCOPE"
        | "ALLOCATION_SCOPE"
        | "NO_REGION_ARGUMENTS"
        | "PARALLEL_REGION"
        | "RECURSIVELY_SPECULATABLE" => (!body.regions.is_empty(), "a region"),
        _ => return None,
    };
    if name == "CONSTANT" && is_met && body.properties.is_empty() {
        return Some("a property that holds the value");
    }
    (!is_met).then_some(need)
}

/// Checks that a format spells every part of the op. Whether a constraint accepts only one type is not known here,
/// so it returns assertions for the compiler to check.
pub fn check_format(declaration: &Declaration, format: &LitStr, spelled: &Spelled) -> Result<TokenStream> {
    let body = &declaration.body;
    let numbered = |variant, names: Vec<_>| (0..).map(move |position| Slot(variant, Some(position))).zip(names);
    let operands = numbered("Operand", declaration.operands.iter().map(|it| (&it.name, it.arity)).collect());
    let regions = numbered("Region", body.regions.iter().map(|it| (&it.name, it.arity)).collect());
    let successors = numbered("Successor", body.successors.iter().map(|(name, arity)| (name, *arity)).collect());
    for (slot, (name, arity)) in operands.chain(regions).chain(successors) {
        let what = slot.0.to_lowercase();
        let is_listed = slot.0 == "Operand" && spelled.slots.contains(&Slot("Operands", None));
        let problem = match spelled.slots.iter().filter(|other| **other == slot).count() + usize::from(is_listed) {
            0 => format!("the format leaves out the {what} `{name}`"),
            _ if spelled.custom.contains(&slot) => continue,
            1 if arity == Arity::One && slot.0 != "Region" && spelled.conditional.contains(&slot) => {
                format!("the format has the {what} `{name}`, which is not optional, only in an optional group")
            }
            _ => continue,
        };
        return Err(Error::new(name.span(), problem));
    }
    for (position, property) in body.properties.iter().enumerate() {
        let (slot, name) = (Slot("Property", Some(position)), &property.name);
        let is_required = !property.optional && property.default.is_none();
        if !spelled.has_attr_dict && !spelled.slots.contains(&slot) {
            return Err(Error::new(
                name.span(),
                format!("the format has no `attr-dict`, and loses the property `{name}`"),
            ));
        }
        if is_required && spelled.conditional.contains(&slot) && !spelled.custom.contains(&slot) {
            let problem =
                format!("the format has the property `{name}`, which is not optional, only in an optional group");
            return Err(Error::new(name.span(), problem));
        }
    }
    if !spelled.has_attr_dict {
        return Err(Error::new(format.span(), "the format needs `attr-dict`, or it loses the op's attributes"));
    }
    let values = declaration.operands.iter().chain(&declaration.results);
    Ok(values.filter_map(|value| type_assertion(declaration, spelled, value)).collect())
}

/// `None` if the format spells the value's type, or one that it follows from.
fn type_assertion(declaration: &Declaration, spelled: &Spelled, value: &ValueDecl) -> Option<TokenStream> {
    let (mut current, mut constraints) = (value, Vec::new());
    // Rules may refer to each other in a circle.
    for _ in 0..=declaration.operands.len() + declaration.results.len() {
        let slot = type_slot(declaration, &current.name.to_string())?;
        let whole = Slot(if slot.0 == "OperandType" { "OperandTypes" } else { "ResultTypes" }, None);
        if spelled.slots.contains(&slot) || spelled.slots.contains(&whole) {
            return None;
        }
        match &current.rule {
            Rule::Derived(_, source) => {
                // A source that is no value is a property, which has its type with it.
                current = declaration.operands.iter().chain(&declaration.results).find(|it| it.name == *source)?;
            }
            Rule::Inferred if slot.0 == "ResultType" && has_inference(declaration) => return None,
            _ => {
                constraints.push(&current.constraint);
                break;
            }
        }
    }
    let message = format!("the format leaves out the type of `{}`, and nothing else gives it", value.name);
    Some(
        quote_spanned!(value.name.span()=> #[allow(clippy::all)] const _: () = assert!(false #(|| #constraints.only.is_some())*, #message);),
    )
}

fn has_inference(declaration: &Declaration) -> bool {
    let infers = |body: &crate::declaration::Body| body.hooks.iter().any(|(hook, _)| hook == "infer");
    infers(&declaration.body) || declaration.members.iter().all(|member| infers(&member.body))
}
