//! The custom forms that a format string cannot express.

use std::fmt;

use purlin_ir::affine::{AffineExpr, AffineMap, Variable};
use purlin_ir::format::Custom;
use purlin_ir::number::{ApInt, Scalar};
use purlin_ir::property::{Int64, Property};
use purlin_ir::text::{
    OpParser, OpPrinter, OperandRef, OperandRefs, ParseLists, Parser, PrintLists, RegionStyle, Token,
};
use purlin_ir::{Attr, Op, OpState, Region, Result, Shape, Type, Value, Values, bail, ensure, property_kinds};

use crate::ops::{For, If, Parallel, Yield};
use crate::{AppliedMap, AtomicRmwKind};

property_kinds! {
    /// A keyword that is present or not. The generic form spells its absence as `false`.
    pub Flag "a unit attribute or false" -> bool,
        |_, attr| attr.as_bool().or((attr == Attr::UNIT).then_some(true)),
        |_, is_set| if is_set { Attr::UNIT } else { Attr::FALSE },
        { parse: |_| Ok(Attr::UNIT), print: |_, _| {}, storage: purlin_ir::property::Storage::Flag };
    /// How many results of a map belong to each loop.
    pub GroupSizes "a list of i32 elements" -> Shape,
        |ctx, attr| {
            attr.ty(ctx).filter(|ty| ty.element(ctx) == Type::I32 && ty.rank(ctx) == 1 && ty.shape(ctx)[0] < 1 << 16)?;
            attr.as_dense(ctx)?.iter().map(|size| size.as_int()?.to_i64()).collect()
        },
        |ctx, sizes| {
            let ty = Type::tensor(ctx, &[sizes.len() as i64], Type::I32);
            Attr::dense_from_scalars(ctx, ty, sizes.iter().map(|&size| Scalar::Int(ApInt::new(32, size))))
        };
    /// The step of each loop.
    pub Steps "an array of i64" -> Shape,
        |ctx, attr| attr.as_array(ctx)?.iter().map(|&step| Int64::read(ctx, step)).collect(),
        |ctx, steps| Attr::array(ctx, steps.iter().map(|&step| Int64::write(ctx, step)));
    /// How each result combines what the iterations yield.
    pub Reductions "an array of reduction kinds" -> Vec<AtomicRmwKind>,
        |ctx, attr| attr.as_array(ctx)?.iter().map(|&kind| AtomicRmwKind::read(ctx, kind)).collect(),
        |ctx, kinds| Attr::array(ctx, kinds.into_iter().map(|kind| AtomicRmwKind::write(ctx, kind)));
}

/// Reads `(%dims)[%symbols]` for a map or set with these inputs.
fn parse_inputs(p: &mut OpParser, num_dims: usize, num_symbols: usize) -> Result<OperandRefs> {
    let mut operands = p.operand_list(Token::LParen)?;
    let dims = operands.len();
    if p.at(Token::LBracket) {
        operands.extend(p.operand_list(Token::LBracket)?);
    }
    let symbols = operands.len() - dims;
    let matches = (dims, symbols) == (num_dims, num_symbols);
    ensure!(matches, "needs {num_dims} dimension and {num_symbols} symbol operands, found {dims} and {symbols}");
    Ok(operands)
}

fn print_inputs(p: &mut OpPrinter, operands: &[Value], num_dims: usize) {
    let (dims, symbols) = operands.split_at(num_dims.min(operands.len()));
    p.delimited("(", dims, ")", |p, dim| p.value(*dim));
    if !symbols.is_empty() {
        p.delimited("[", symbols, "]", |p, symbol| p.value(*symbol));
    }
}

/// `(%dims)[%symbols]`, after the map.
pub(crate) static MAP_OPERANDS: Custom = Custom {
    parse: |p, draft, slots| {
        let Some(map) = draft.state.properties[slots[1].index()].and_then(|attr| attr.as_map(p.ctx)) else {
            bail!("needs an affine map");
        };
        let operands = parse_inputs(p, map.num_dims(), map.num_symbols())?;
        operands.into_iter().for_each(|operand| draft.push_operand(slots[0], operand));
        Ok(())
    },
    print: |p, op, _| print_inputs(p, op.operands(p.ir), crate::MapOp(op).map(p.ir).num_dims()),
};

/// Turns the SSA names in expressions into the dimensions and symbols of a map.
#[derive(Default)]
struct NamedInputs {
    dims: OperandRefs,
    symbols: OperandRefs,
    /// The names of the current list of expressions. Within it, a name keeps the role of its first mention.
    mentioned: Vec<(OperandRef, AffineExpr)>,
}

impl NamedInputs {
    fn read(&mut self, p: &mut Parser, is_symbol: bool) -> Result<AffineExpr> {
        let operand = p.operand()?;
        let is_same = |other: &OperandRef| p.operand_key(*other) == p.operand_key(operand);
        if let Some((_, variable)) = self.mentioned.iter().find(|(other, _)| is_same(other)) {
            return Ok(variable.clone());
        }
        let list = if is_symbol { &mut self.symbols } else { &mut self.dims };
        let position = list.iter().position(is_same).unwrap_or(list.len());
        list.extend((position == list.len()).then_some(operand));
        let variable = if is_symbol { AffineExpr::symbol(position) } else { AffineExpr::dim(position) };
        self.mentioned.push((operand, variable.clone()));
        Ok(variable)
    }

    fn finish(self, results: Vec<AffineExpr>) -> (AffineMap, OperandRefs) {
        let map = AffineMap::new(self.dims.len(), self.symbols.len(), results);
        (map, self.dims.into_iter().chain(self.symbols).collect())
    }
}

struct Sink<'p, 'a>(&'p mut OpPrinter<'a>);

impl fmt::Write for Sink<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.write(text);
        Ok(())
    }
}

fn print_expr(p: &mut OpPrinter, expr: &AffineExpr, operands: &[Value], num_dims: usize) {
    let written = expr.write_with(&mut Sink(p), &mut |Sink(p), variable| {
        let is_symbol = matches!(variable, Variable::Symbol(_));
        p.write(if is_symbol { "symbol(" } else { "" });
        p.value(*operands.get(variable.operand_index(num_dims)).ok_or(fmt::Error)?);
        p.write(if is_symbol { ")" } else { "" });
        Ok(())
    });
    debug_assert!(written.is_ok(), "a verified op has an operand for each input");
}

/// `[%i + symbol(%n), 0]`.
pub(crate) static SUBSCRIPTS: Custom = Custom {
    parse: |p, draft, slots| {
        let (map, operands) = parse_subscripts(p)?;
        operands.into_iter().for_each(|operand| draft.push_operand(slots[0], operand));
        draft.set_property(slots[1], Attr::map(p.ctx, map));
        Ok(())
    },
    print: |p, op, slots| {
        let (map, operands) = (crate::Access(op).map(p.ir), op.slot_values(p.ir, slots[0]));
        print_subscripts(p, map, operands);
    },
};

pub(crate) fn parse_subscripts(p: &mut OpParser) -> Result<(AffineMap, OperandRefs)> {
    let mut inputs = NamedInputs::default();
    let results = p.affine_exprs_with(Token::LBracket, &mut |p, is_symbol| inputs.read(p, is_symbol))?;
    Ok(inputs.finish(results))
}

pub(crate) fn print_subscripts(p: &mut OpPrinter, map: &AffineMap, operands: &[Value]) {
    p.delimited("[", map.results(), "]", |p, expr| print_expr(p, expr, operands, map.num_dims()));
}

fn parse_body(p: &mut OpParser, arguments: &[purlin_ir::text::Argument]) -> Result<Region> {
    let region = p.region(arguments)?;
    p.rw.ensure_terminator(region, Yield::DEF);
    Ok(region)
}

/// Reads a bound of a `for`, which needs `prefix` if it has several results.
fn parse_bound(p: &mut OpParser, state: &mut OpState, prefix: &str) -> Result<Attr> {
    let has_prefix = p.eat_keyword(prefix);
    let (map, operands) = if p.at(Token::ValueName) {
        (AffineMap::symbol_identity(), [p.operand()?].into_iter().collect())
    } else {
        let (at, bound) = (p.here(), p.attr_with_type(Type::INDEX)?);
        match (bound.as_map(p.ctx), bound.as_i64(p.ctx)) {
            (Some(map), _) => (map.clone(), parse_inputs(p, map.num_dims(), map.num_symbols())?),
            (_, Some(constant)) => (AffineMap::constant(constant), OperandRefs::new()),
            _ => return Err(purlin_ir::Diagnostic::error(at, "expected an integer, a value or a map as a loop bound")),
        }
    };
    ensure!(has_prefix || map.num_results() < 2, "needs '{prefix}' before a bound that has several results");
    state.add_operands(&p.resolve_as(&operands, Type::INDEX)?);
    Ok(Attr::map(p.ctx, map))
}

fn print_bound(p: &mut OpPrinter, map: &AffineMap, operands: &[Value], prefix: &str) {
    match (map.results(), operands) {
        ([AffineExpr::Const(constant)], []) => p.integer(*constant),
        ([AffineExpr::Symbol(0)], [symbol]) => p.value(*symbol),
        (results, _) => {
            p.write(if results.len() == 1 { "" } else { prefix });
            let attr = Attr::map(p.ctx, map.clone());
            p.attr(attr);
            print_inputs(p, operands, map.num_dims());
        }
    }
}

pub(crate) fn parse_for(p: &mut OpParser, state: &mut OpState) -> Result {
    let mut arguments = vec![p.argument(false, false)?];
    p.expect(Token::Equal)?;
    let lower = parse_bound(p, state, "max")?;
    p.expect_keyword("to")?;
    let upper = parse_bound(p, state, "min")?;
    let step = if p.eat_keyword("step") { p.attr_with_type(Type::INDEX)? } else { Attr::int(p.ctx, Type::INDEX, 1) };
    ensure!(step.as_i64(p.ctx).is_some_and(|step| step > 0), "needs a positive step, found {}", step.display(p.ctx));
    state.properties[..3].copy_from_slice(&[lower, upper, step].map(Some));
    let mut inits = Values::new();
    if p.eat_keyword("iter_args") {
        let (carried, operands) = p.assignments()?;
        p.expect(Token::Arrow)?;
        state.result_types = p.function_results()?;
        inits = p.resolve_all(&operands, &state.result_types)?;
        arguments.extend(carried);
        arguments[1..].iter_mut().zip(&state.result_types).for_each(|(argument, &ty)| argument.ty = ty);
    }
    state.add_operands(&inits);
    state.regions.push(parse_body(p, &arguments)?);
    p.attr_dict(state)
}

fn print_results(p: &mut OpPrinter, op: Op) {
    let ir = p.ir;
    if !op.results(ir).is_empty() {
        p.delimited(" -> (", op.results(ir), ")", |p, result| p.ty(result.ty(ir)));
    }
}

fn print_body(p: &mut OpPrinter, op: Op, region: usize) {
    p.write(" ");
    p.region(op.region(p.ir, region), RegionStyle::BODY.with_terminator(!op.results(p.ir).is_empty()));
}

pub(crate) fn print_for(p: &mut OpPrinter, op: Op) {
    let (ir, view) = (p.ir, For(op));
    p.write(" ");
    p.value(view.induction_variable(ir));
    p.argument_location(view.induction_variable(ir));
    p.write(" = ");
    print_bound(p, view.lower_bound_map(ir), view.lower_operands(ir), "max ");
    p.write(" to ");
    print_bound(p, view.upper_bound_map(ir), view.upper_operands(ir), "min ");
    if view.step(ir) != 1 {
        write!(p, " step {}", view.step(ir));
    }
    if !view.inits(ir).is_empty() {
        p.write(" iter_args");
        p.assignments(view.carried_arguments(ir), view.inits(ir));
    }
    print_results(p, op);
    print_body(p, op, 0);
    p.attr_dict(op, &["lowerBoundMap", "upperBoundMap", "step"]);
}

pub(crate) fn parse_if(p: &mut OpParser, state: &mut OpState) -> Result {
    let condition = p.attr()?;
    let Some(set) = condition.as_set(p.ctx) else { bail!("needs an integer set, found {}", condition.display(p.ctx)) };
    let operands = parse_inputs(p, set.num_dims(), set.num_symbols())?;
    state.properties[0] = Some(condition);
    state.operands = p.resolve_as(&operands, Type::INDEX)?;
    state.result_types = p.optional_arrow_types()?;
    state.regions.push(parse_body(p, &[])?);
    state.regions.push(if p.eat_keyword("else") { parse_body(p, &[])? } else { p.rw.new_region() });
    p.attr_dict(state)
}

pub(crate) fn print_if(p: &mut OpPrinter, op: Op) {
    let (ir, view) = (p.ir, If(op));
    p.write(" ");
    op.properties(ir).iter().flatten().for_each(|condition| p.attr(*condition));
    print_inputs(p, view.arguments(ir), view.condition(ir).num_dims());
    if !op.results(ir).is_empty() {
        p.arrow_types(&op.result_types(ir));
    }
    print_body(p, op, 0);
    if !view.else_region(ir).is_empty(ir) {
        p.write(" else");
        print_body(p, op, 1);
    }
    p.attr_dict(op, &["condition"]);
}

/// Reads `(0, max(%i, 1))` into a map, its operands, and the number of results for each loop.
fn parse_bound_groups(p: &mut OpParser, state: &mut OpState, combiner: &str, side: &str) -> Result {
    let (mut inputs, mut results) = (NamedInputs::default(), Vec::new());
    let sizes: Shape = p.list(Token::LParen, |p| {
        inputs.mentioned.clear();
        let reader = &mut |p: &mut Parser, is_symbol| inputs.read(p, is_symbol);
        let group = if p.eat_keyword(combiner) {
            p.affine_exprs_with(Token::LParen, reader)?
        } else {
            vec![p.affine_expr_with(reader)?]
        };
        results.extend_from_slice(&group);
        Ok(group.len() as i64)
    })?;
    let (map, operands) = inputs.finish(results);
    state.operands.extend(p.resolve_as(&operands, Type::INDEX)?);
    state.set_attr(p.ctx, &format!("{side}BoundsMap"), Attr::map(p.ctx, map));
    state.set_attr(p.ctx, &format!("{side}BoundsGroups"), GroupSizes::write(p.ctx, sizes));
    Ok(())
}

fn print_bound_groups(p: &mut OpPrinter, open: &str, bounds: &[AppliedMap], combiner: &str) {
    p.delimited(open, bounds, ")", |p, AppliedMap { map, operands }| {
        let (open, close) = if map.num_results() == 1 { ("", "") } else { (combiner, ")") };
        p.delimited(open, map.results(), close, |p, expr| print_expr(p, expr, operands, map.num_dims()));
    });
}

pub(crate) fn parse_parallel(p: &mut OpParser, state: &mut OpState) -> Result {
    let arguments: Vec<_> = p.list(Token::LParen, |p| p.argument(false, false))?;
    p.expect(Token::Equal)?;
    parse_bound_groups(p, state, "max", "lower")?;
    p.expect_keyword("to")?;
    parse_bound_groups(p, state, "min", "upper")?;
    let steps = if p.eat_keyword("step") {
        p.list(Token::LParen, |p| p.integer())?
    } else {
        Shape::from_elem(1, arguments.len())
    };
    state.set_attr(p.ctx, "steps", Steps::write(p.ctx, steps));
    let kinds: Vec<_> =
        if p.eat_keyword("reduce") { p.list(Token::LParen, |p| (AtomicRmwKind::KIND.parse)(p))? } else { Vec::new() };
    state.set_attr(p.ctx, "reductions", Attr::array(p.ctx, kinds));
    state.result_types = p.optional_arrow_types()?;
    state.regions.push(parse_body(p, &arguments)?);
    p.attr_dict(state)
}

pub(crate) fn print_parallel(p: &mut OpPrinter, op: Op) {
    let (ir, view) = (p.ir, Parallel(op));
    p.delimited(" (", view.region(ir).arguments(ir), ")", |p, variable| p.value(*variable));
    print_bound_groups(p, " = (", &view.lower_bounds(ir), "max(");
    print_bound_groups(p, " to (", &view.upper_bounds(ir), "min(");
    let steps = view.steps(ir);
    if steps.iter().any(|&step| step != 1) {
        p.delimited(" step (", steps, ")", |p, step| p.integer(step));
    }
    if !op.results(ir).is_empty() {
        p.delimited(" reduce (", view.reductions(ir), ")", |p, kind| p.string(kind.keyword()));
    }
    print_results(p, op);
    print_body(p, op, 0);
    p.attr_entries(op.discardable_attrs(ir));
}
