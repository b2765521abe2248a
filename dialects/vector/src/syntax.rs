//! The custom forms that a format string cannot express, other than those of transfers.

use purlin_ir::property::Property;
use purlin_ir::text::{OpParser, OpPrinter, Token};
use purlin_ir::{Attr, Context, Op, OpState, Point, Result, Values, bail, ensure};

use crate::verify::arithmetic::outer_type;
use crate::*;

const CONTRACT_PROPERTIES: [&str; 3] = ["indexing_maps", "iterator_types", "kind"];

/// The custom form spells an iterator type as a string.
fn iterator_from_string(ctx: &Context, item: Attr) -> Attr {
    let all = [IteratorType::Parallel, IteratorType::Reduction];
    let named = all.into_iter().find(|case| item.as_str(ctx) == Some(case.keyword()));
    named.map_or(item, |case| IteratorType::write(ctx, case))
}

pub(crate) fn parse_contract(p: &mut OpParser, state: &mut OpState) -> Result {
    let ctx = p.ctx;
    let Some(entries) = p.attr()?.as_dictionary(ctx) else { bail!("needs a dictionary with its indexing maps") };
    for &(name, value) in entries {
        let value = match value.as_array(ctx).filter(|_| name.as_str(ctx) == "iterator_types") {
            Some(items) => Attr::array(ctx, items.iter().map(|&item| iterator_from_string(ctx, item))),
            None => value,
        };
        state.set_attr(ctx, name.as_str(ctx), value);
    }
    let operands = p.operands()?;
    p.attr_dict(state)?;
    p.expect(Token::Colon)?;
    let mut types = p.type_list()?;
    p.expect_keyword("into")?;
    let result = p.ty()?;
    // An older form lists the accumulator's type too.
    types.truncate(2);
    types.push(result);
    ensure!(operands.len() == 3 && types.len() == 3, "needs two factors and an accumulator");
    state.operands = p.resolve_all(&operands, &types)?;
    state.result_types.push(result);
    Ok(())
}

pub(crate) fn print_contract(p: &mut OpPrinter, op: Op) {
    let ir = p.ir;
    let iterators = Contract(op).iterator_types(ir).into_iter().map(|case| Attr::string(ir, case.keyword()));
    let stored = CONTRACT_PROPERTIES.iter().filter_map(|name| Some((ir.name(name), op.attr(ir, name)?)));
    let spelled = Attr::dictionary(ir, stored.chain([(ir.name("iterator_types"), Attr::array(ir, iterators))]));
    p.write(" ");
    p.attr(spelled);
    p.write(" ");
    p.values(op.operands(ir));
    p.attr_dict(op, &CONTRACT_PROPERTIES);
    p.write(" : ");
    p.value_types(&op.operands(ir)[..2]);
    p.write(" into ");
    p.value_types(op.results(ir));
}

pub(crate) fn parse_outer_product(p: &mut OpParser, state: &mut OpState) -> Result {
    let operands = p.operands()?;
    p.attr_dict(state)?;
    let lhs = p.colon_type()?;
    p.expect(Token::Comma)?;
    let rhs = p.ty()?;
    ensure!(matches!(operands.len(), 2 | 3), "needs two factors, and at most one accumulator");
    let result = outer_type(p.ctx, lhs, rhs)?;
    state.operands = p.resolve_all(&operands, &[lhs, rhs, result][..operands.len()])?;
    state.result_types.push(result);
    Ok(())
}

pub(crate) fn print_outer_product(p: &mut OpPrinter, op: Op) {
    let ir = p.ir;
    p.write(" ");
    p.values(op.operands(ir));
    match OuterProduct(op).acc(ir) {
        Some(_) => p.attr_entries(&op.attrs(ir)),
        None => p.attr_dict(op, &["kind"]),
    }
    p.write(" : ");
    p.value_types(&op.operands(ir)[..2]);
}

pub(crate) fn parse_mask(p: &mut OpParser, state: &mut OpState) -> Result {
    let mask = p.operand()?;
    let passthru = if p.eat(Token::Comma) { Some(p.operand()?) } else { None };
    let region = p.region(&[])?;
    let block = region.first_block(&p.rw).unwrap_or_else(|| p.rw.new_block(region, &[]));
    let last = block.last_op(&p.rw);
    if !last.is_some_and(|last| last.is::<Yield>(&p.rw)) {
        let results = last.map_or_else(Values::new, |last| last.results(&p.rw).into());
        p.rw.at(Point::End(block), |rw| Yield::build(rw, &results));
    }
    state.regions.push(region);
    p.attr_dict(state)?;
    let mask_type = p.colon_type()?;
    state.result_types = p.optional_arrow_types()?;
    state.operands.push(p.resolve(mask, mask_type)?);
    if let Some(passthru) = passthru {
        let Some(&ty) = state.result_types.first() else { bail!("has a pass-through value, but no result") };
        state.operands.push(p.resolve(passthru, ty)?);
    }
    Ok(())
}

pub(crate) fn print_mask(p: &mut OpPrinter, op: Op) {
    let ir = p.ir;
    p.write(" ");
    p.values(op.operands(ir));
    p.write(" { ");
    op.region(ir, 0).ops(ir).take(1).for_each(|masked| p.op_without_results(masked));
    p.write(" }");
    p.attr_dict(op, &[]);
    p.write(" : ");
    p.value_types(&op.operands(ir)[..1]);
    if !op.results(ir).is_empty() {
        p.arrow_types(&op.result_types(ir));
    }
}
