//! The custom forms of the structured ops.

use purlin_ir::property::{I64Array, Property};
use purlin_ir::text::{OpParser, OpPrinter, ParseLists, PrintLists, RegionStyle, Token};
use purlin_ir::{Attr, Diagnostic, Ir, NamedAttr, Op, OpState, Result, Values, bail, ensure};

use crate::attrs::IteratorKind;
use crate::body::{Implied, add_implied_body, region_over};
use crate::ops::{Contract, Contraction, Elementwise, Generic};
use crate::structured::{Form, MEMOIZED_MAPS, Structured, default_maps};

pub(crate) fn parse_yield(p: &mut OpParser, state: &mut OpState) -> Result {
    let operands = p.operands()?;
    p.attr_dict(state)?;
    if !operands.is_empty() {
        let types = p.expect(Token::Colon).and_then(|_| p.type_list())?;
        state.operands = p.resolve_all(&operands, &types)?;
    }
    Ok(())
}

pub(crate) fn print_yield(p: &mut OpPrinter, op: Op) {
    let values = op.operands(p.ir);
    p.write(if values.is_empty() { "" } else { " " });
    p.values(values);
    p.attr_dict(op, &[]);
    p.write(if values.is_empty() { "" } else { " : " });
    p.value_types(values);
}

/// Reads `{attributes} ins(...) outs(...)`, each part optional, and returns the outputs.
fn parse_operands(p: &mut OpParser, state: &mut OpState) -> Result<Values> {
    if p.eat(Token::Less) {
        p.attr_dict(state)?;
        p.expect(Token::Greater)?;
    }
    p.attr_dict(state)?;
    let mut group = |keyword| {
        let mut values = Values::new();
        if p.eat_keyword(keyword) {
            p.expect(Token::LParen)?;
            values = p.typed_operands()?;
            p.expect(Token::RParen)?;
        }
        state.add_operands(&values);
        Ok(values)
    };
    group("ins").and_then(|_| group("outs"))
}

fn print_operands(p: &mut OpPrinter, op: Structured) {
    for (open, values) in [(" ins(", op.inputs(p.ir)), (" outs(", op.inits(p.ir))] {
        if !values.is_empty() {
            p.write(open);
            p.typed_values(values);
            p.write(")");
        }
    }
}

fn print_results(p: &mut OpPrinter, op: Op) {
    let types = op.result_types(p.ir);
    if !types.is_empty() {
        p.arrow_types(&types);
    }
}

/// Reads `name = attribute` into the property of that name, if it is next.
fn parse_named_property(p: &mut OpParser, state: &mut OpState, name: &str) -> Result {
    if state.def.signature.property_slot(name).is_some() && p.eat_keyword(name) {
        p.expect(Token::Equal)?;
        let value = p.attr()?;
        state.set_attr(p.ctx, name, value);
    }
    Ok(())
}

pub(crate) fn parse_named(p: &mut OpParser, state: &mut OpState) -> Result {
    if state.def == Elementwise::DEF && !p.at_keyword("kind") {
        return Err(p.expected("'kind'"));
    }
    if state.def == Contract::DEF && !p.at_keyword("indexing_maps") {
        return Err(p.error(format!("expected 'indexing_maps', found {}", p.found())));
    }
    parse_named_property(p, state, "kind")?;
    parse_named_property(p, state, "indexing_maps")?;
    parse_operands(p, state)?;
    p.attr_dict(state)?;
    state.result_types = p.optional_arrow_types()?;
    add_implied_body(&mut p.rw, state).map_err(|error| match state.operands.len() == num_operands(p, state) {
        true => error,
        false => error.or_at(p.here()),
    })
}

fn num_operands(p: &OpParser, state: &OpState) -> usize {
    Implied::of(&p.rw, state.def, |name| state.attr(p.ctx, name)).map_or(0, Implied::num_operands)
}

pub(crate) fn print_named(p: &mut OpPrinter, op: Op) {
    let ir = p.ir;
    let unusual_maps = || {
        let maps = op.attr(ir, "indexing_maps");
        maps.filter(|_| maps != default_maps(ir, op.def(ir), op.operands(ir), |_| None))
    };
    if op.is::<Elementwise>(ir) {
        for (prefix, value) in [(" kind=", op.attr(ir, "kind")), (" indexing_maps = ", unusual_maps())] {
            value.into_iter().for_each(|value| print_prefixed(p, prefix, value));
        }
        p.attr_dict(op, &["kind", "indexing_maps"]);
    } else if op.is::<Contraction>(ir) || op.is::<Contract>(ir) {
        unusual_maps().into_iter().for_each(|maps| print_prefixed(p, " indexing_maps = ", maps));
        p.attr_dict(op, &["indexing_maps", MEMOIZED_MAPS]);
    } else {
        p.attr_dict(op, &[MEMOIZED_MAPS]);
    }
    print_operands(p, Structured(op));
    print_results(p, op);
}

fn print_prefixed(p: &mut OpPrinter, prefix: &str, value: Attr) {
    p.write(prefix);
    p.attr(value);
}

pub(crate) fn parse_generic(p: &mut OpParser, state: &mut OpState) -> Result {
    let (ctx, at) = (p.ctx, p.here());
    let Some(entries) = p.attr()?.as_dictionary(ctx) else {
        return Err(Diagnostic::error(at, "expected a dictionary with 'indexing_maps' and 'iterator_types'"));
    };
    entries.iter().for_each(|(name, value)| state.set_attr(ctx, name.as_str(ctx), *value));
    // The custom form spells iterator kinds as strings.
    let Some(names) = state.attr(ctx, "iterator_types").and_then(|attr| attr.as_array(ctx)) else {
        return Err(Diagnostic::error(at, "expected an array named 'iterator_types' in this dictionary"));
    };
    let parallel = IteratorKind::write(ctx, IteratorKind::Parallel);
    let kinds = names.iter().map(|name| match name.as_str(ctx) {
        Some("parallel") => Ok(parallel),
        Some("reduction") => Ok(IteratorKind::write(ctx, IteratorKind::Reduction)),
        _ => Err(
            p.error(format!("expected \"parallel\" or \"reduction\" as an iterator type, found {}", name.display(ctx)))
        ),
    });
    state.set_attr(ctx, "iterator_types", Attr::array(ctx, kinds.collect::<Result<Vec<_>>>()?));
    parse_operands(p, state)?;
    if p.eat_keyword("attrs") {
        p.expect(Token::Equal)?;
        p.attr_dict(state)?;
    }
    state.regions.push(p.region(&[])?);
    state.result_types = p.optional_arrow_types()?;
    Ok(())
}

pub(crate) fn print_generic(p: &mut OpPrinter, op: Op) {
    let ir = p.ir;
    p.write(" {");
    if let Some(doc) = op.attr(ir, "doc") {
        print_prefixed(p, "doc = ", doc);
        p.write(", ");
    }
    p.delimited("indexing_maps = [", Generic(op).indexing_maps(ir), "]", |p, map| p.attr(*map));
    p.delimited(", iterator_types = [", Generic(op).iterator_types(ir), "]", |p, kind| {
        ["\"", kind.keyword(), "\""].into_iter().for_each(|text| p.write(text))
    });
    op.attr(ir, "library_call").into_iter().for_each(|name| print_prefixed(p, ", library_call = ", name));
    p.write("}");
    print_operands(p, Structured(op));
    if !op.discardable_attrs(ir).is_empty() {
        p.write(" attrs = ");
        p.attr_entries(op.discardable_attrs(ir));
    }
    p.write(" ");
    p.region(op.region(ir, 0), RegionStyle::WHOLE);
    print_results(p, op);
}

/// The arguments of a body in the order in which the short form passes them to its one op.
fn payload_operands(form: Form, arguments: &[purlin_ir::Value]) -> Values {
    let (init, inputs) = arguments.split_last().map_or((None, arguments), |(init, inputs)| (Some(init), inputs));
    init.filter(|_| matches!(form, Form::Reduce)).into_iter().chain(inputs).copied().collect()
}

/// Reads a `map`, `reduce`, `transpose` or `broadcast`, whose results follow from its inits.
pub(crate) fn parse_payload(p: &mut OpParser, state: &mut OpState) -> Result {
    let form = Form::of(state.def);
    let has_body = matches!(form, Form::Map | Form::Reduce);
    let payload = if has_body && p.eat(Token::LBrace) { Some(parse_short_form(p)?) } else { None };
    let outputs = parse_operands(p, state)?;
    ensure!(!outputs.is_empty(), "needs an init, as in 'outs(%init : type)'");
    state.result_types = p.rw.types_of(&outputs).into_iter().filter(|ty| ty.is_tensor(p.ctx)).collect();
    if let Some(property) = state.def.signature.properties.first() {
        p.expect_keyword(property.name)?;
        p.expect(Token::Equal)?;
        state.properties[0] = Some((I64Array::KIND.parse)(p)?);
    }
    p.attr_dict(state)?;
    let body = match payload {
        _ if !has_body => return add_implied_body(&mut p.rw, state),
        Some(mut payload) => region_over(&mut p.rw, &state.operands, |rw, arguments| {
            payload.operands = payload_operands(form, arguments);
            payload.result_types.extend(arguments.last().map(|init| init.ty(rw)));
            Ok(rw.create(payload).results(rw).into())
        })?,
        None => {
            let arguments: Vec<_> = p.list(Token::LParen, |p| p.argument(true, true))?;
            p.region(&arguments)?
        }
    };
    state.regions.push(body);
    Ok(())
}

/// Reads `name {attributes} }`.
fn parse_short_form(p: &mut OpParser) -> Result<OpState> {
    let name = p.keyword_or_string()?;
    let mut payload = match p.ctx.find_op_def(name.as_str(p.ctx)) {
        Some(def) => OpState::new(def),
        None if name.as_str(p.ctx).split_once('.').is_some_and(|(dialect, _)| !p.ctx.has_dialect(dialect)) => {
            OpState::unregistered(name)
        }
        None => bail!("names the unknown op '{}' as its body", name.as_str(p.ctx)),
    };
    p.attr_dict(&mut payload)?;
    p.expect(Token::RBrace)?;
    Ok(payload)
}

/// The one op of a body that the short form can spell.
fn short_form(ir: &Ir, op: Structured) -> Option<Op> {
    let body = op.body(ir);
    let payload =
        body.first_op(ir).filter(|first| first.next(ir) == body.last_op(ir) && first.regions(ir).is_empty())?;
    let operands = payload_operands(op.form(ir), body.arguments(ir));
    let is_plain = !operands.is_empty() && payload.operands(ir) == &operands[..] && payload.results(ir).len() == 1;
    (is_plain && op.yielded(ir) == payload.results(ir)).then_some(payload)
}

pub(crate) fn print_payload(p: &mut OpPrinter, op: Op) {
    let (ir, structured) = (p.ir, Structured(op));
    let has_body = matches!(structured.form(ir), Form::Map | Form::Reduce);
    let payload = short_form(ir, structured).filter(|_| has_body);
    if let Some(payload) = payload {
        let is_default =
            |(_, value): &NamedAttr| purlin_arith::FastMath::read(ir, *value).is_some_and(|flags| flags.is_empty());
        write!(p, " {{ {}", payload.name(ir));
        p.attr_entries(&payload.attrs(ir).into_iter().filter(|entry| !is_default(entry)).collect::<Vec<_>>());
        p.write(" }");
    }
    print_operands(p, structured);
    let list = op.def(ir).signature.properties.first().map(|property| property.name);
    if let (Some(name), [Some(values)]) = (list, op.properties(ir)) {
        write!(p, " {name} = ");
        (I64Array::KIND.print)(p, *values);
        p.write(" ");
    }
    p.attr_dict(op, list.as_slice());
    if has_body && payload.is_none() {
        p.indented(|p| {
            p.newline();
            p.delimited("(", structured.body(ir).arguments(ir), ") ", |p, argument| p.argument(*argument, &[]));
            p.region(op.region(ir, 0), RegionStyle::BODY);
        });
    }
}
