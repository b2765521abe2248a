//! Models for functions, returns and calls of any dialect.

use purlin_interfaces::{Call, Function, Side};
use purlin_ir::{Ir, Op, Result, Rewriter, Type, Types, Use, Value};

use crate::{BufferRoles, BufferTypes, Bufferizable, Buffers, OperandRole, Relation, Summaries, ValueRole};

/// For an op with a model of `Callable`.
pub struct FunctionModel;

/// For the op that returns from such a function.
pub struct ReturnModel;

/// For an op with a model of `Call` that names its callee.
pub struct CallModel;

/// The function that a value is an argument of.
fn function_of(ir: &Ir, value: Value) -> Option<Function> {
    Function::of(ir, value.argument_of(ir).filter(|block| block.is_entry(ir))?.parent_op(ir)?)
}

impl BufferRoles for FunctionModel {
    fn value_role(&self, ir: &Ir, summaries: &Summaries, value: Value) -> ValueRole {
        let read_only =
            function_of(ir, value).is_some_and(|function| !summaries.is_writable(ir, function, value.position(ir)));
        ValueRole { read_only, ..ValueRole::default() }
    }
}

impl Bufferizable for FunctionModel {
    fn buffer_type(&self, types: &BufferTypes, value: Value) -> Result<Option<Type>> {
        Ok(function_of(types, value).map(|function| types.signature(function, Side::Arguments)[value.position(types)]))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let Some(function) = Function::of(rw, op) else { purlin_ir::bail!("has no model of the Callable interface") };
        for side in [Side::Arguments, Side::Results] {
            let mut entries = function.entries(rw, side);
            for ((ty, attrs), buffer) in entries.iter_mut().zip(buffers.signature(function, side)) {
                let is_spent = |name: &str| name == "bufferization.writable" || name == "bufferization.buffer_layout";
                let kept =
                    attrs.as_dictionary(rw).unwrap_or_default().iter().filter(|(name, _)| !is_spent(name.as_str(rw)));
                (*ty, *attrs) = (*buffer, purlin_ir::Attr::dictionary(rw, kept.copied()));
            }
            function.set_entries(rw, side, &entries);
        }
        buffers.retype(rw, op)
    }
}

impl BufferRoles for ReturnModel {}

impl Bufferizable for ReturnModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let types: Types =
            Function::around(rw, op).map_or(&[][..], |function| function.types(rw, Side::Results)).into();
        buffers.convert_operands(rw, op.operand_uses(rw).zip(types));
        Ok(())
    }
}

fn first_argument(ir: &Ir, call: Op) -> usize {
    call.model::<dyn Call>(ir).map_or(0, |model| model.arguments(ir, call).start)
}

impl BufferRoles for CallModel {
    fn operand_role(&self, ir: &Ir, summaries: &Summaries, operand: Use) -> OperandRole {
        let op = operand.user(ir);
        let Some(summary) = summaries.callee(op).and_then(|callee| summaries.of(callee)) else {
            return OperandRole::read();
        };
        let argument = operand.position(ir) - first_argument(ir, op);
        let aliased = op
            .results(ir)
            .iter()
            .zip(&summary.results)
            .filter(|(_, result)| result.aliases.binary_search(&argument).is_ok());
        let relation = |result: &crate::ResultSummary| {
            if result.same_as == Some(argument) && result.aliases.len() == 1 { Relation::Same } else { Relation::Maybe }
        };
        let aliases = aliased
            .filter(|(value, _)| value.ty(ir).is_tensor(ir))
            .map(|(value, result)| (*value, relation(result)))
            .collect();
        OperandRole {
            reads: summary.reads[argument],
            writes: summary.writes[argument],
            aliases,
            ..OperandRole::default()
        }
    }

    fn value_role(&self, ir: &Ir, summaries: &Summaries, value: Value) -> ValueRole {
        let found = value
            .defining_op(ir)
            .and_then(|op| Some((op, &summaries.of(summaries.callee(op)?)?.results[value.position(ir)])));
        let Some((op, result)) = found else { return ValueRole { read_only: true, ..ValueRole::default() } };
        ValueRole {
            read_only: result.read_only,
            shares_with: result.shares_with.map(|other| op.result(ir, other)),
            undefined: false,
        }
    }
}

impl Bufferizable for CallModel {
    fn buffer_type(&self, types: &BufferTypes, value: Value) -> Result<Option<Type>> {
        let callee = value.defining_op(types).map(|call| types.callee(call)).transpose()?;
        Ok(callee.map(|callee| types.signature(callee, Side::Results)[value.position(types)]))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let Some(callee) = buffers.callee(op) else {
            purlin_ir::bail!("calls a function that is not bufferized with it")
        };
        let types = Types::from_slice(buffers.signature(callee, Side::Arguments));
        buffers.convert_operands(rw, op.operand_uses(rw).skip(first_argument(rw, op)).zip(types));
        buffers.retype(rw, op)
    }
}
