//! The custom forms.

use purlin_interfaces::Mixed;
use purlin_ir::format::{parse_mixed_list, print_mixed_list};
use purlin_ir::text::{Argument, OpParser, OpPrinter, OperandRefs, ParseLists, PrintLists, RegionStyle, Token};
use purlin_ir::{Attr, Ir, Op, OpDef, OpState, Region, Result, Rewriter, Shape, Type, Types, Value, Values, ensure};

use crate::*;

/// Reads a region, and ends it with an empty `terminator` if the text leaves that out.
fn body(p: &mut OpParser, arguments: &[Argument], terminator: &'static OpDef) -> Result<Region> {
    let region = p.region(arguments)?;
    p.rw.ensure_terminator(region, terminator);
    Ok(region)
}

fn print_body(p: &mut OpPrinter, region: Region, with_terminator: bool) {
    p.write(" ");
    p.region(region, RegionStyle::BODY.with_terminator(with_terminator));
}

/// Prints ` -> (types)`, if there are values.
fn print_result_types(p: &mut OpPrinter, values: &[Value]) {
    if !values.is_empty() {
        p.write(" -> (");
        p.value_types(values);
        p.write(")");
    }
}

fn print_optional_arrow(p: &mut OpPrinter, op: Op) {
    let types = op.result_types(p.ir);
    if !types.is_empty() {
        p.arrow_types(&types);
    }
}

/// Reads `keyword(%a = %x) -> (types)` if it is next, adds the arguments, and returns their first values.
fn carried_values(p: &mut OpParser, keyword: &str, arguments: &mut Vec<Argument>, types: &mut Types) -> Result<Values> {
    if !p.eat_keyword(keyword) {
        return Ok(Values::new());
    }
    let (carried, inits) = p.assignments()?;
    p.expect(Token::Arrow)?;
    *types = p.function_results()?;
    bind(p, carried, &inits, types, arguments)
}

/// Gives arguments their types, adds them to `all`, and resolves their first values.
fn bind(
    p: &mut OpParser,
    arguments: Vec<Argument>,
    inits: &OperandRefs,
    types: &[Type],
    all: &mut Vec<Argument>,
) -> Result<Values> {
    ensure!(inits.len() == types.len(), "carries {} values, but lists {} types for them", inits.len(), types.len());
    for (mut argument, &ty) in arguments.into_iter().zip(types) {
        argument.ty = ty;
        all.push(argument);
    }
    p.resolve_all(inits, types)
}

fn print_carried_values(p: &mut OpPrinter, keyword: &str, arguments: &[Value], inits: &[Value]) {
    if !inits.is_empty() {
        p.write(keyword);
        p.assignments(arguments, inits);
        print_result_types(p, inits);
    }
}

pub(crate) fn parse_for(p: &mut OpParser, state: &mut OpState) -> Result {
    if p.eat_keyword("unsigned") {
        state.set_attr(p.ctx, "unsignedCmp", Attr::UNIT);
    }
    let mut arguments = vec![p.argument(false, false)?];
    p.expect(Token::Equal)?;
    let lower = p.operand()?;
    p.expect_keyword("to")?;
    let upper = p.operand()?;
    p.expect_keyword("step")?;
    let step = p.operand()?;
    let inits = carried_values(p, "iter_args", &mut arguments, &mut state.result_types)?;
    if p.eat(Token::Colon) {
        arguments[0].ty = p.ty()?;
    }
    state.operands = p.resolve_as(&[lower, upper, step], arguments[0].ty)?;
    state.operands.extend(inits);
    state.regions.push(body(p, &arguments, Yield::DEF)?);
    p.attr_dict(state)
}

pub(crate) fn print_for(p: &mut OpPrinter, op: Op) {
    let (ir, view) = (p.ir, For(op));
    let lead = if view.unsigned_cmp(ir) { " unsigned " } else { " " };
    let (variable, inits) = (view.induction_variable(ir), view.inits(ir));
    for (text, value) in
        [(lead, variable), (" = ", view.lower_bound(ir)), (" to ", view.upper_bound(ir)), (" step ", view.step(ir))]
    {
        p.write(text);
        p.value(value);
    }
    print_carried_values(p, " iter_args", view.iter_args(ir), inits);
    if variable.ty(ir) != Type::INDEX {
        p.write("  : ");
        p.ty(variable.ty(ir));
    }
    print_body(p, view.region(ir), !inits.is_empty());
    p.attr_dict(op, &["unsignedCmp"]);
}

pub(crate) fn parse_if(p: &mut OpParser, state: &mut OpState) -> Result {
    let condition = p.operand()?;
    state.operands.push(p.resolve(condition, Type::I1)?);
    state.result_types = p.optional_arrow_types()?;
    state.regions.push(body(p, &[], Yield::DEF)?);
    if p.eat_keyword("else") {
        state.regions.push(body(p, &[], Yield::DEF)?);
    }
    p.attr_dict(state)
}

pub(crate) fn print_if(p: &mut OpPrinter, op: Op) {
    let (ir, view) = (p.ir, If(op));
    p.write(" ");
    p.value(view.condition(ir));
    print_result_types(p, op.results(ir));
    print_body(p, view.then_region(ir), !op.results(ir).is_empty());
    if !view.else_region(ir).is_empty(ir) {
        p.write(" else");
        print_body(p, view.else_region(ir), !op.results(ir).is_empty());
    }
    p.attr_dict(op, &[]);
}

pub(crate) fn parse_while(p: &mut OpParser, state: &mut OpState) -> Result {
    let (carried, inits) = if p.at(Token::LParen) { p.assignments()? } else { Default::default() };
    p.expect(Token::Colon)?;
    let ((inputs, results), mut arguments) = (p.signature()?, Vec::new());
    (state.operands, state.result_types) = (bind(p, carried, &inits, &inputs, &mut arguments)?, results);
    state.regions.push(p.region(&arguments)?);
    p.expect_keyword("do")?;
    state.regions.push(p.region(&[])?);
    p.attr_dict_with_keyword(state)
}

pub(crate) fn print_while(p: &mut OpPrinter, op: Op) {
    let (ir, view) = (p.ir, While(op));
    if !view.inits(ir).is_empty() {
        p.write(" ");
        p.assignments(view.before(ir).arguments(ir), view.inits(ir));
    }
    p.write(" : ");
    p.function_type(&op.operand_types(ir), &op.result_types(ir));
    print_body(p, view.before(ir), true);
    p.write(" do ");
    p.region(view.after(ir), RegionStyle::WHOLE);
    p.attr_dict_with_keyword(op, &[]);
}

pub(crate) fn parse_execute_region(p: &mut OpParser, state: &mut OpState) -> Result {
    state.result_types = p.optional_arrow_types()?;
    if p.eat_keyword("no_inline") {
        state.set_attr(p.ctx, "no_inline", Attr::UNIT);
    }
    state.regions.push(p.region(&[])?);
    p.attr_dict(state)
}

pub(crate) fn print_execute_region(p: &mut OpPrinter, op: Op) {
    let (ir, view) = (p.ir, ExecuteRegion(op));
    print_optional_arrow(p, op);
    p.write(if view.no_inline(ir) { " no_inline" } else { "" });
    print_body(p, view.region(ir), true);
    p.attr_dict(op, &["no_inline"]);
}

pub(crate) fn parse_index_switch(p: &mut OpParser, state: &mut OpState) -> Result {
    let argument = p.operand()?;
    state.operands.push(p.resolve(argument, Type::INDEX)?);
    p.attr_dict(state)?;
    if p.eat(Token::Arrow) {
        state.result_types = p.type_list()?;
    }
    let mut cases = Shape::new();
    while p.eat_keyword("case") {
        cases.push(p.integer()?);
        state.regions.push(body(p, &[], Yield::DEF)?);
    }
    state.set_attr(p.ctx, "cases", Attr::int_array(p.ctx, Type::I64, &cases));
    p.expect_keyword("default")?;
    state.regions.insert(0, body(p, &[], Yield::DEF)?);
    Ok(())
}

pub(crate) fn print_index_switch(p: &mut OpPrinter, op: Op) {
    let (ir, view) = (p.ir, IndexSwitch(op));
    p.write(" ");
    p.value(view.argument(ir));
    p.attr_dict(op, &["cases"]);
    if !op.results(ir).is_empty() {
        p.write(" -> ");
        p.value_types(op.results(ir));
    }
    p.write(" ");
    for (case, &region) in view.cases(ir).iter().zip(view.case_regions(ir)) {
        p.newline();
        write!(p, "case {case}");
        print_body(p, region, true);
    }
    p.newline();
    p.write("default");
    let terminator = view.default_region(ir).entry(ir).last_op(ir);
    let says_something = |last: Op| !last.operands(ir).is_empty() || !last.discardable_attrs(ir).is_empty();
    print_body(p, view.default_region(ir), terminator.is_some_and(says_something));
}

/// Without regions, the attributes of an `scf.reduce` would be read as its first region.
pub(crate) fn reduce_is_unambiguous(ir: &Ir, op: Op) -> bool {
    !op.regions(ir).is_empty() || op.discardable_attrs(ir).is_empty()
}

/// What stands before the lower bounds, the upper bounds and the steps of a nest of loops.
const BOUND_WORDS: [&str; 3] = ["=", "to", "step"];

fn expect_bound_word(p: &mut OpParser, word: &str) -> Result {
    if word == "=" { p.expect(Token::Equal).map(drop) } else { p.expect_keyword(word) }
}

fn print_value_list(p: &mut OpPrinter, values: &[Value]) {
    p.delimited(" (", values, ")", |p, value| p.value(*value));
}

pub(crate) fn parse_parallel(p: &mut OpParser, state: &mut OpState) -> Result {
    let variables: Vec<Argument> = p.list(Token::LParen, |p| p.argument(false, false))?;
    for word in BOUND_WORDS {
        expect_bound_word(p, word)?;
        let bounds = p.operand_list(Token::LParen)?;
        // The generic form may hold surplus bounds, and what is printed for it must read back.
        ensure!(
            bounds.len() == variables.len() || (bounds.len() > variables.len() && word != "step"),
            "needs {} values after '{word}', found {}",
            variables.len(),
            bounds.len()
        );
        state.add_operands(&p.resolve_as(&bounds, Type::INDEX)?);
    }
    let inits = if p.eat_keyword("init") { p.operand_list(Token::LParen)? } else { OperandRefs::new() };
    state.result_types = p.optional_arrow_types()?;
    let inits = p.resolve_all(&inits, &state.result_types)?;
    state.add_operands(&inits);
    state.regions.push(body(p, &variables, Reduce::DEF)?);
    p.attr_dict(state)
}

pub(crate) fn print_parallel(p: &mut OpPrinter, op: Op) {
    let (ir, view) = (p.ir, Parallel(op));
    print_value_list(p, view.induction_variables(ir));
    for (group, word) in BOUND_WORDS.into_iter().enumerate() {
        write!(p, " {word}");
        print_value_list(p, op.operand_group(ir, group));
    }
    if !view.inits(ir).is_empty() {
        p.write(" init");
        print_value_list(p, view.inits(ir));
    }
    print_optional_arrow(p, op);
    print_body(p, view.region(ir), true);
    p.attr_dict(op, &[]);
}

/// The properties that hold the static lower bounds, upper bounds and steps of an `scf.forall`.
const STATIC_BOUNDS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

pub(crate) fn parse_forall(p: &mut OpParser, state: &mut OpState) -> Result {
    let mut arguments: Vec<Argument> = p.list(Token::LParen, |p| p.argument(false, false))?;
    let is_normalized = p.eat_keyword("in");
    for ((word, property), normal) in BOUND_WORDS.into_iter().zip(STATIC_BOUNDS).zip([Some(0), None, Some(1)]) {
        let mut operands = OperandRefs::new();
        if !is_normalized {
            expect_bound_word(p, word)?;
        }
        let statics = match normal.filter(|_| is_normalized) {
            Some(normal) => Shape::from_elem(normal, arguments.len()),
            None => parse_mixed_list(p, Token::LParen, |operand| operands.push(operand))?,
        };
        state.set_attr(p.ctx, property, Attr::int_array(p.ctx, Type::I64, &statics));
        state.add_operands(&p.resolve_as(&operands, Type::INDEX)?);
    }
    let outputs = carried_values(p, "shared_outs", &mut arguments, &mut state.result_types)?;
    state.add_operands(&outputs);
    let region = body(p, &arguments, InParallel::DEF)?;
    if let Some(terminator) = region.last_block(&p.rw).and_then(|block| block.last_op(&p.rw)?.cast::<InParallel>(&p.rw))
    {
        let insertions = terminator.region(&p.rw);
        ensure_block(&mut p.rw, insertions);
    }
    state.regions.push(region);
    p.attr_dict(state)
}

pub(crate) fn print_forall(p: &mut OpPrinter, op: Op) {
    let (ir, view) = (p.ir, Forall(op));
    print_value_list(p, view.induction_variables(ir));
    let bounds = view.bounds(ir);
    let is_all = |list: &[Mixed], wanted| list.iter().all(|bound| bound.constant(ir) == Some(wanted));
    if is_all(&bounds[0], 0) && is_all(&bounds[2], 1) {
        print_bounds(p, " in (", &bounds[1]);
    } else {
        for (word, list) in BOUND_WORDS.into_iter().zip(&bounds) {
            write!(p, " {word}");
            print_bounds(p, " (", list);
        }
    }
    print_carried_values(p, " shared_outs", view.shared_outs(ir), view.outputs(ir));
    print_body(p, view.region(ir), !op.results(ir).is_empty());
    p.attr_dict(op, &STATIC_BOUNDS);
}

fn ensure_block(rw: &mut Rewriter, region: Region) {
    if region.is_empty(rw) {
        rw.new_block(region, &[]);
    }
}

pub(crate) fn parse_in_parallel(p: &mut OpParser, state: &mut OpState) -> Result {
    let region = p.region(&[])?;
    ensure_block(&mut p.rw, region);
    state.regions.push(region);
    p.attr_dict(state)
}

pub(crate) fn print_in_parallel(p: &mut OpPrinter, op: Op) {
    print_body(p, op.region(p.ir, 0), true);
    p.attr_dict(op, &[]);
}

fn print_bounds(p: &mut OpPrinter, open: &str, bounds: &[Mixed]) {
    let (statics, values) = Mixed::split(bounds);
    print_mixed_list(p, open, &statics, &values, ")");
}
