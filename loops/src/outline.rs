//! Moving an op into a function of its own.

use purlin_func::{Call, Func, Return};
use purlin_interfaces::Function;
use purlin_ir::{Mapping, Name, Op, Result, Rewriter, SymbolTables, Traits, Type, Value, Values};
use purlin_scf::{ExecuteRegion, Yield};
use rustc_hash::FxHashSet;

/// Replaces an op that has one region, such as a loop, by a call of a new function that holds it. The function goes
/// before the one around the op, under `name` or a variant that is free. The call is in an `scf.execute_region`.
pub fn outline(rw: &mut Rewriter, op: Op, name: Name, symbols: &mut SymbolTables) -> Result<(Func, Call)> {
    let around = op.parent_op(rw).and_then(|parent| Function::around(rw, parent));
    let Some(around) = around.filter(|_| op.regions(rw).len() == 1 && !op.has(rw, Traits::TERMINATOR)) else {
        return Err(op.error(rw, "can only be outlined if it has one region and is in a function"));
    };
    let mut seen = FxHashSet::default();
    let used = op.walk_post_order(rw).flat_map(|nested| nested.operands(rw)).copied();
    let captured: Vec<Value> = used.filter(|&value| !value.is_defined_inside(rw, op) && seen.insert(value)).collect();
    let (inputs, results) = (rw.types_of(&captured), op.result_types(rw));

    rw.before(around.op());
    rw.location = op.location(rw);
    let function = Func::create(rw, name, &inputs, &results);
    let (name, entry) = (symbols.insert(rw, function.0), function.body(rw).entry(rw));
    let mut mapping = Mapping::of(&captured, entry.arguments(rw));
    rw.at_end(entry);
    // The function is easier to optimize if it knows its index constants.
    let constants = captured.iter().filter(|value| value.ty(rw) == Type::INDEX && value.constant_int(rw).is_some());
    for constant in constants.filter_map(|value| value.defining_op(rw)).collect::<Vec<_>>() {
        rw.clone_op(constant, &mut mapping);
    }
    let copy = rw.clone_op(op, &mut mapping);
    Return::build(rw, &Values::from_slice(copy.results(rw)));

    rw.before(op);
    let wrapper = ExecuteRegion::build(rw, &results);
    let block = rw.new_block(wrapper.region(rw), &[]);
    rw.at_end(block);
    let call = Call::build(rw, &results, &captured, name);
    Yield::build(rw, &Values::from_slice(call.results(rw)));
    rw.replace_op_with(op, wrapper);
    Ok((function, call))
}
