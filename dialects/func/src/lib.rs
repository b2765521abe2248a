//! The `func` dialect: functions, calls and returns.
//!
//! ```
//! use purlin_ir::{Context, Ir, Type};
//! use purlin_func::{Call, Func, Return};
//!
//! let mut ctx = Context::new();
//! purlin_func::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse("func.func private @next(i32) -> i32")?;
//!
//! let rw = &mut ir.rewriter();
//! rw.at_end(module.region(rw, 0).entry(rw));
//! let wrapper = Func::create(rw, rw.name("wrapper"), &[Type::I32], &[Type::I32]);
//! let entry = wrapper.entry(rw).unwrap();
//! rw.at_end(entry);
//! let call = Call::build(rw, &[Type::I32], &[entry.argument(rw, 0)], rw.name("next"));
//! Return::build(rw, &[call.0.result(rw, 0)]);
//!
//! purlin_ir::verify(&ir, module)?;
//! assert!(module.to_text(&ir).contains("%0 = call @next(%arg0) : (i32) -> i32"));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod ops;

use std::ops::Range;

pub use ops::*;
use purlin_interfaces::{self as interfaces, Callable, Callee, PlainFunction, register_materializer};
use purlin_ir::property::{FlatSymbolRef, Property};
use purlin_ir::{Attr, Context, Ir, Op, Rewriter, Type, Value};
use purlin_passes::PatternSet;

/// Adds the dialect to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("func") {
        return;
    }
    ctx.register_ops(OPS);
    ctx.attach::<dyn Callable, Func>(&PlainFunction);
    ctx.attach_to::<dyn interfaces::Call>(&[Call::DEF, CallIndirect::DEF], &CallModel);
    register_materializer(ctx, "func", materialize);
    PatternSet::register_canonical(ctx, |set, ctx| set.add(ctx, call_constant_directly));
}

fn materialize(rw: &mut Rewriter, value: Attr, ty: Type) -> Option<Value> {
    let name = FlatSymbolRef::read(rw, value).filter(|_| ty.as_function(rw).is_some())?;
    Some(Constant::build(rw, ty, name).result(rw))
}

struct CallModel;

impl interfaces::Call for CallModel {
    fn callee(&self, ir: &Ir, op: Op) -> Callee {
        match op.cast::<CallIndirect>(ir) {
            Some(call) => Callee::Value(call.callee(ir)),
            None => Callee::Symbol(op.properties(ir)[0].expect("a verified call has a callee")),
        }
    }

    fn arguments(&self, ir: &Ir, op: Op) -> Range<usize> {
        usize::from(op.is::<CallIndirect>(ir))..op.operands(ir).len()
    }
}

fn call_constant_directly(rw: &mut Rewriter, call: CallIndirect) -> Option<()> {
    let callee = FlatSymbolRef::read(rw, call.callee(rw).constant(rw)?)?;
    let direct = rw.create(Call::state(rw, &call.0.result_types(rw), call.arguments(rw), callee));
    rw.replace_op_with(call.0, direct);
    Some(())
}
